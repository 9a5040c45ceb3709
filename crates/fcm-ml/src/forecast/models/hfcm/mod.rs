//! High-order maps, whose concepts are parts of a series.

mod autoencoder;
mod cmeans;
mod decomposition;
mod emd;
mod ewt;
mod granules;
mod kernel;
mod map;
mod spectrum;
mod vmd;
mod wavelet;

pub use autoencoder::Autoencoder;
pub use cmeans::CMeans;
pub use decomposition::{Decomposition, Undivided};
pub use emd::Emd;
pub use ewt::Ewt;
use fcm_data::numeric::Standard;
use fcm_data::{Result, params, spread_indices};
pub use granules::{Granules, GranulesModel};
pub use kernel::Kernels;
use map::LaggedMap;
pub use map::Regression;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use vmd::{VariationalModes, Vmd, VmdSweeps};
pub use wavelet::Haar;

use crate::forecast::{ForecastModel, ForecastShape, Forecaster, Past, SearchSpace};
use crate::support::check_size;

/// A fit takes the last origins, up to this many, and up to this many values in all.
pub(super) const MOST_ORIGINS: usize = 20_000;
const MOST_VALUES: usize = 10_000_000;
/// A map that columns share learns from so many of their windows.
const SHARED_WINDOWS: usize = 1000;
/// The concepts of more columns than these are too many for one map to learn from a series.
const MOST_JOINT_COLUMNS: usize = 4;

/// A map of order k under tanh, which predicts its concepts one step ahead. Further steps read the
/// forecasts back. Each origin's window is turned into concepts on its own, so that in training too
/// they come from the past alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hfcm<D = Undivided> {
    /// How each column becomes concepts.
    pub concepts: D,
    /// How many past rows act. Validation chooses it, unless it is given.
    #[schemars(range(min = 1, max = 100))]
    pub order: usize,
    /// How the weights are learned.
    pub regression: Regression,
    /// Whether values count from the window's last one; if not, forecasts cannot go far outside the
    /// range that the map has seen. Validation chooses it, unless it is given.
    pub removes_level: bool,
    /// Whether one small map serves each column alone. If not, all columns' concepts form one map. Unless it
    /// is given, that is so for more than four columns that are split.
    #[serde(default)]
    pub shares_weights: bool,
}

/// A fitted [`Hfcm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HfcmModel<D> {
    settings: Hfcm<D>,
    /// One for each column of the map.
    splitters: Vec<Splitter>,
    #[serde(flatten)]
    map: LaggedMap,
    /// If the columns share the map, each one's mean and unit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scalings: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Splitter {
    #[serde(rename = "centres")]
    learned: Vec<f64>,
}

impl<D: Decomposition> Hfcm<D> {
    /// A map of all columns that is learned by ridge, from the last value.
    pub fn new(concepts: D, order: usize) -> Self {
        Self {
            concepts,
            order,
            regression: Regression::Ridge,
            removes_level: true,
            shares_weights: false,
        }
    }

    /// One map for several series of one width.
    fn fit_to_all(&self, all: &[Past<'_>], most_windows: usize) -> Result<HfcmModel<D>> {
        let (width, order, look_back) = (all[0].width(), self.order, self.look_back());
        let splitters =
            (0..width).map(|column| self.splitter(all, column)).collect::<Result<Vec<_>>>()?;
        let origins = all.iter().flat_map(|&past| {
            past.seen_rows(look_back, 0..width).into_iter().map(move |origin| (past, origin))
        });
        let origins: Vec<_> = origins.collect();
        let run = |at: usize| {
            let (past, origin) = origins[at];
            let (window, later) =
                (past.window(origin, look_back), past.window(origin + 1, look_back));
            let causes = self.states(&splitters, window, window, order);
            [causes, self.states(&splitters, later, window, 1)].concat()
        };
        let runs = spread_indices(origins.len(), most_windows).into_par_iter().map(run).collect();
        let map = LaggedMap::learn(runs, self.concepts.count() * width, order, self.regression)?;
        Ok(HfcmModel { settings: *self, splitters, map, scalings: Vec::new() })
    }

    fn splitter(&self, all: &[Past<'_>], column: usize) -> Result<Splitter> {
        let all = || spread_indices(all.len(), 4).into_iter().map(|at| all[at]);
        let rows: Vec<_> = all().flat_map(|past| past.column(column)).collect();
        let steps =
            || all().flat_map(|past| past.differences(column)).flat_map(|step| [step, -step]);
        let values = if self.removes_level { steps().collect() } else { rows.clone() };
        Ok(Splitter { learned: self.concepts.learn(&rows, &values)? })
    }

    /// The concepts of a window's last `rows` rows, end to end, counted from the level of `origin`.
    fn states(
        &self,
        splitters: &[Splitter],
        window: Past<'_>,
        origin: Past<'_>,
        rows: usize,
    ) -> Vec<f64> {
        let split = |(column, splitter): (usize, &Splitter)| {
            let level = origin.level(column, self.removes_level);
            let values = window.column(column).map(|value| value - level).collect();
            self.concepts.split(values, &splitter.learned)
        };
        let concepts: Vec<_> = splitters.iter().enumerate().flat_map(split).collect();
        (window.rows() - rows..window.rows())
            .flat_map(|row| concepts.iter().map(move |concept| concept[row]))
            .collect()
    }
}

impl<D: Decomposition> Forecaster for Hfcm<D> {
    type Model = HfcmModel<D>;

    fn look_back(&self) -> usize {
        self.order.saturating_add(self.concepts.lead_in())
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<HfcmModel<D>> {
        let size = self.concepts.count() * if self.shares_weights { 1 } else { past.width() };
        check_size("concepts times lags", size * self.order, 2000)?;
        let past =
            past.tail(self.look_back() + MOST_ORIGINS.min(MOST_VALUES / (size * (self.order + 1))));
        if !self.shares_weights {
            return self.fit_to_all(&[past], usize::MAX);
        }
        let scalings = scalings(past, self.removes_level);
        let alone = |(column, &scaling)| {
            (
                scaled(past, column, scaling),
                (0..past.rows()).map(|row| !past.is_seen(row, column)).collect(),
            )
        };
        let columns: Vec<(_, Vec<_>)> = scalings.iter().enumerate().map(alone).collect();
        let all: Vec<_> =
            columns.iter().map(|(values, unseen)| Past { values, width: 1, unseen }).collect();
        Ok(HfcmModel { scalings, ..self.fit_to_all(&all, SHARED_WINDOWS)? })
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        let ((decompositions, orders), mut candidates) = (D::candidates(space), Vec::new());
        let is_wide = space.columns > MOST_JOINT_COLUMNS;
        for order in space.sizes(orders, |season| vec![season + 1], 25) {
            for &concepts in &decompositions {
                let shares_weights = is_wide && concepts.count() > 1;
                let inputs =
                    concepts.count() * order * if shares_weights { 1 } else { space.columns };
                // Where there is a choice, a map with more inputs is slow to learn and hardly ever wins.
                if inputs <= 125 || candidates.is_empty() || space.look_back.is_some() {
                    let variant = |removes_level| Self {
                        concepts,
                        order,
                        removes_level,
                        shares_weights,
                        ..*self
                    };
                    candidates.extend([true, false].map(variant));
                }
            }
        }
        candidates
    }

    fn details(&self) -> String {
        let level = from_last_value(self.removes_level);
        let shared = if self.shares_weights { ", each column alone" } else { "" };
        format!("order {}, look-back {}{level}{shared}", self.order, self.look_back())
    }
}

impl<D: Decomposition> ForecastModel for HfcmModel<D> {
    fn shape(&self) -> Option<ForecastShape> {
        params::check(&self.settings).ok()?;
        let (Hfcm { concepts, order, .. }, width) = (self.settings, self.splitters.len());
        let is_consistent = self.map.has_shape(concepts.count() * width, order)
            && self
                .splitters
                .iter()
                .all(|splitter| splitter.learned.len() == concepts.learned_count())
            && (self.scalings.is_empty() || width == 1);
        is_consistent
            .then(|| ForecastShape::new(width.max(self.scalings.len()), self.settings.look_back()))
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        if self.scalings.is_empty() {
            return self.step(window, next);
        }
        for (column, (next, &[mean, unit])) in next.iter_mut().zip(&self.scalings).enumerate() {
            let values = &scaled(window, column, [mean, unit]);
            self.step(Past { values, width: 1, unseen: &[] }, std::slice::from_mut(next));
            *next = mean + unit * *next;
        }
    }
}

impl<D: Decomposition> HfcmModel<D> {
    fn step(&self, window: Past<'_>, next: &mut [f64]) {
        let Hfcm { concepts, order, removes_level, .. } = self.settings;
        let values = self.map.step(self.settings.states(&self.splitters, window, window, order));
        for (column, parts) in values.chunks(concepts.count()).enumerate() {
            let joined = concepts.join(parts, &self.splitters[column].learned);
            next[column] = window.level(column, removes_level) + joined;
        }
    }
}

/// Each column's mean, and the deviation of its steps or of its values.
fn scalings(past: Past<'_>, of_steps: bool) -> Vec<[f64; 2]> {
    let scaling = |(column, Standard { mean, deviation })| {
        let steps = fcm_data::numeric::root_mean_square(past.differences(column));
        [mean, if of_steps && steps > 0.0 { steps } else { deviation }]
    };
    past.standards().enumerate().map(scaling).collect()
}

fn scaled(past: Past<'_>, column: usize, [mean, unit]: [f64; 2]) -> Vec<f64> {
    past.column(column).map(|value| (value - mean) / unit).collect()
}

pub(super) fn from_last_value(is_so: bool) -> &'static str {
    if is_so { ", from the last value" } else { "" }
}
