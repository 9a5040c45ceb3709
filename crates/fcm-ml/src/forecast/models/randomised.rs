use faer::Mat;
use fcm_data::numeric::{pseudoinverse, spectral_radius};
use fcm_data::{Random, Result, Samples};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hfcm::{MOST_ORIGINS, from_last_value};
use crate::forecast::{ForecastModel, ForecastShape, Forecaster, Past, SearchSpace};
use crate::support::leave_vectors;

const SETS: usize = 5;
/// The spectral radius of each lag's weights, and the length of its biases.
const GAIN: f64 = 0.5;

/// The randomised high-order map, for each column alone. It is built from a description alone.
///
/// Values belong to five triangular sets on an even grid. Several small maps of those sets have random
/// weights, and each gives one defuzzified value. Only their linear combination is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RandomisedHfcm {
    /// How many past rows act. Validation chooses it, unless it is given.
    #[schemars(range(min = 1, max = 100))]
    pub order: usize,
    /// How many random maps there are.
    #[schemars(range(min = 1, max = 200))]
    pub maps: usize,
    /// Whether values count from the window's last one. Validation chooses it, unless it is given.
    pub removes_level: bool,
    /// Seeds the weights.
    pub seed: u64,
}

/// A fitted [`RandomisedHfcm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RandomisedHfcmModel {
    removes_level: bool,
    /// A row for each concept of each map: the weights of each lag's sets, and then its bias.
    weights: Samples,
    grids: Vec<Grid>,
    /// For each column: the weight of each map, and then the intercept.
    readouts: Samples,
}

/// The centres of one column's sets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Grid {
    first: f64,
    step: f64,
}

impl Default for RandomisedHfcm {
    fn default() -> Self {
        Self { order: 2, maps: 20, removes_level: true, seed: fcm_core::DEFAULT_SEED }
    }
}

impl Forecaster for RandomisedHfcm {
    type Model = RandomisedHfcmModel;

    fn look_back(&self) -> usize {
        self.order
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<RandomisedHfcmModel> {
        let Self { order, removes_level, .. } = *self;
        let past = past.tail(order + MOST_ORIGINS);
        let windows: Vec<_> =
            (order..past.rows()).map(|origin| past.window(origin, order)).collect();
        // A read-out needs several rows for each map.
        let maps = self.maps.min(windows.len().div_ceil(6));
        let mut model = RandomisedHfcmModel {
            removes_level,
            weights: self.draw_weights(maps)?,
            grids: (0..past.width()).map(|column| self.grid(&windows, column)).collect(),
            readouts: Samples::from_fn(past.width(), maps + 1, |_, _| 0.0),
        };
        for column in 0..past.width() {
            leave_vectors();
            let rows = past.seen_rows(order, column..column + 1);
            let windows: Vec<_> = rows.iter().map(|&row| windows[row - order]).collect();
            let outputs: Vec<_> =
                windows.iter().map(|&window| model.outputs(window, column)).collect();
            let inputs = Mat::from_fn(windows.len(), maps + 1, |row, map| {
                outputs[row].get(map).copied().unwrap_or(1.0)
            });
            let targets = Mat::from_fn(windows.len(), 1, |row, _| {
                past.at(rows[row], column) - windows[row].level(column, removes_level)
            });
            let readout = pseudoinverse(inputs.as_ref(), targets.as_ref(), 1e-5)?;
            model.readouts.values_mut()[column * (maps + 1)..][..=maps]
                .copy_from_slice(readout.col_as_slice(0));
        }
        Ok(model)
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        let orders = space.sizes(&[1, 2, 3, 5, 8], |season| vec![season + 1], 25);
        let both =
            |order| [true, false].map(|removes_level| Self { order, removes_level, ..*self });
        orders.into_iter().flat_map(both).collect()
    }

    fn details(&self) -> String {
        format!("order {}{}", self.order, from_last_value(self.removes_level))
    }
}

impl RandomisedHfcm {
    fn grid(&self, windows: &[Past<'_>], column: usize) -> Grid {
        let values = windows.iter().flat_map(|window| {
            window.column(column).map(|value| value - window.level(column, self.removes_level))
        });
        let (low, high) =
            (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        Grid { first: low, step: if high > low { (high - low) / (SETS - 1) as f64 } else { 1.0 } }
    }

    fn draw_weights(&self, maps: usize) -> Result<Samples> {
        let (mut random, width) = (Random::new(self.seed), SETS * self.order + 1);
        let mut all = Samples::from_fn(maps * SETS, width, |_, _| 0.0);
        for map in all.values_mut().chunks_mut(SETS * width) {
            for lag in 0..self.order {
                let [weights, biases] =
                    [SETS, 1].map(|columns| Mat::from_fn(SETS, columns, |_, _| random.signed()));
                let radius = spectral_radius(weights.as_ref())?.max(1e-9);
                for (to, row) in map.chunks_mut(width).enumerate() {
                    for from in 0..SETS {
                        row[lag * SETS + from] = GAIN * weights[(from, to)] / radius;
                    }
                    row[width - 1] += GAIN * biases[(to, 0)] / biases.norm_l2();
                }
            }
        }
        Ok(all)
    }
}

impl ForecastModel for RandomisedHfcmModel {
    fn shape(&self) -> Option<ForecastShape> {
        let (concepts, terms, columns) =
            (self.weights.len(), self.weights.width(), self.grids.len());
        let is_consistent = terms % SETS == 1
            && concepts % SETS == 0
            && self.readouts.shape() == [columns, concepts / SETS + 1];
        is_consistent.then_some(ForecastShape::new(columns, terms / SETS))
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        for (column, (next, readout)) in next.iter_mut().zip(self.readouts.rows()).enumerate() {
            let terms = self.outputs(window, column).into_iter().chain([1.0]).zip(readout);
            *next = window.level(column, self.removes_level)
                + terms.map(|(output, weight)| output * weight).sum::<f64>();
        }
    }
}

impl RandomisedHfcmModel {
    /// Each map's defuzzified value, as a place on the grid.
    fn outputs(&self, window: Past<'_>, column: usize) -> Vec<f64> {
        let (grid, level) = (self.grids[column], window.level(column, self.removes_level));
        let grades = window.column(column).flat_map(|value| {
            let place = ((value - level - grid.first) / grid.step).clamp(0.0, (SETS - 1) as f64);
            (0..SETS).map(move |set| (1.0 - (place - set as f64).abs()).max(0.0))
        });
        let grades: Vec<_> = grades.chain([1.0]).collect();
        let sigmoid = |weights: &[f64]| {
            1.0 / (1.0 + (-weights.iter().zip(&grades).map(|(a, b)| a * b).sum::<f64>()).exp())
        };
        let states: Vec<_> = self.weights.rows().map(sigmoid).collect();
        let centroid = |states: &[f64]| {
            states.iter().enumerate().map(|(set, state)| set as f64 * state).sum::<f64>()
                / states.iter().sum::<f64>().max(1.0)
        };
        states.chunks(SETS).map(centroid).collect()
    }
}
