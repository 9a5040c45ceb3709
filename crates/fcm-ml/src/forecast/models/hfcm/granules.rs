//! A map over trend granules: equal pieces of a column, each known by its level, slope and scatter.

use fcm_data::numeric::root_mean_square;
use fcm_data::{Result, Samples, params, spread_indices};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LaggedMap, Regression, from_last_value, scaled, scalings};
use crate::forecast::{ForecastModel, ForecastShape, Forecaster, Past, SearchSpace};

const CONCEPTS: usize = 3;
const MOST_WINDOWS: usize = 3000;

/// A high-order map that forecasts a whole line at each step, from the pieces that end at the origin.
/// One map serves each column alone. It is built from a description alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Granules {
    /// The rows in a piece. Validation chooses them, unless they are given.
    #[schemars(range(min = 2, max = 100))]
    pub piece: usize,
    /// How many past pieces act. Validation chooses it, unless it is given.
    #[schemars(range(min = 1, max = 100))]
    pub order: usize,
    /// Whether levels count from the last piece's. Validation chooses it, unless it is given.
    pub removes_level: bool,
}

/// Fitted [`Granules`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GranulesModel {
    settings: Granules,
    /// Each column's mean and unit.
    scalings: Vec<[f64; 2]>,
    map: LaggedMap,
}

impl Default for Granules {
    fn default() -> Self {
        Self { piece: 3, order: 4, removes_level: true }
    }
}

impl Granules {
    /// Counts the levels of granules, which lie end to end, from that of the map's last lag, and returns that.
    fn centre(&self, granules: &mut [f64]) -> f64 {
        let level = if self.removes_level { granules[CONCEPTS * (self.order - 1)] } else { 0.0 };
        granules.iter_mut().step_by(CONCEPTS).for_each(|own| *own -= level);
        level
    }

    fn granules(&self, window: Past<'_>, column: usize, scaling: [f64; 2]) -> Vec<f64> {
        scaled(window, column, scaling).chunks(self.piece).flat_map(granule).collect()
    }
}

/// The mean, the least-squares slope, and the deviation around that line.
fn granule(piece: &[f64]) -> [f64; CONCEPTS] {
    let points = || times(piece.len()).zip(piece);
    let level = piece.iter().sum::<f64>() / piece.len() as f64;
    let slope = points().map(|(time, value)| time * value).sum::<f64>()
        / times(piece.len()).map(|time| time * time).sum::<f64>();
    let scatter = root_mean_square(points().map(|(time, value)| value - level - slope * time));
    // Two rows lie on their line, but for rounding.
    [level, slope, if piece.len() > 2 { scatter } else { 0.0 }]
}

/// Counted from a piece's middle.
fn times(rows: usize) -> impl Iterator<Item = f64> {
    (0..rows).map(move |row| row as f64 - (rows - 1) as f64 / 2.0)
}

impl Forecaster for Granules {
    type Model = GranulesModel;

    fn look_back(&self) -> usize {
        self.piece.saturating_mul(self.order)
    }

    fn least_rows(&self, _horizon: usize) -> usize {
        self.look_back().saturating_add(self.piece).saturating_add(2)
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<GranulesModel> {
        let (past, rows) =
            (past.tail(self.least_rows(0) + super::MOST_ORIGINS), self.look_back() + self.piece);
        let scalings = scalings(past, self.removes_level);
        let ends =
            (0..past.width()).flat_map(|column| (rows..=past.rows()).map(move |end| (column, end)));
        let is_seen = |&(column, end): &(usize, usize)| {
            (end - self.piece..end).all(|row| past.is_seen(row, column))
        };
        let ends: Vec<_> = ends.filter(is_seen).collect();
        let run = |at: usize| {
            let (column, end) = ends[at];
            let mut granules = self.granules(past.window(end, rows), column, scalings[column]);
            self.centre(&mut granules);
            granules
        };
        let runs = spread_indices(ends.len(), MOST_WINDOWS).into_iter().map(run).collect();
        let map = LaggedMap::learn(runs, CONCEPTS, self.order, Regression::Ridge)?;
        Ok(GranulesModel { settings: *self, scalings, map })
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        let mut candidates = Vec::new();
        for piece in [2, 3, 6] {
            let seasonal = space
                .season
                .map(|season| season.div_ceil(piece) + 1)
                .filter(|&order| (5..=25).contains(&order));
            let orders = space
                .look_back
                .map_or_else(|| [2, 4].into_iter().chain(seasonal).collect(), |order| vec![order]);
            for order in orders {
                candidates.extend([true, false].map(|removes_level| Self {
                    piece,
                    order,
                    removes_level,
                }));
            }
        }
        candidates
    }

    fn details(&self) -> String {
        format!(
            "order {}, pieces of {}{}",
            self.order,
            self.piece,
            from_last_value(self.removes_level)
        )
    }
}

impl ForecastModel for GranulesModel {
    fn shape(&self) -> Option<ForecastShape> {
        params::check(&self.settings).ok()?;
        let shape = ForecastShape::new(self.scalings.len(), self.settings.look_back());
        self.map.has_shape(CONCEPTS, self.settings.order).then_some(shape)
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        next.copy_from_slice(self.forecast(&[window], 1).values());
    }

    fn forecast(&self, windows: &[Past<'_>], steps: usize) -> Samples {
        let (columns, settings) = (self.scalings.len(), &self.settings);
        let mut forecasts = Samples::zeros(windows.len(), steps * columns);
        for (forecast, &window) in forecasts.rows_mut().zip(windows) {
            for (column, &[mean, unit]) in self.scalings.iter().enumerate() {
                let (mut granules, mut base) =
                    (settings.granules(window, column, [mean, unit]), 0.0);
                let lines = std::iter::repeat_with(|| {
                    base += settings.centre(&mut granules);
                    let next = self.map.step(granules.clone());
                    let (level, slope) = (base + next[0], next[1]);
                    granules.drain(..CONCEPTS);
                    granules.extend(next);
                    times(settings.piece).map(move |time| mean + unit * (level + slope * time))
                });
                let cells = forecast.iter_mut().skip(column).step_by(columns);
                cells.zip(lines.flatten()).for_each(|(cell, value)| *cell = value);
            }
        }
        forecasts
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_granule_matches_a_hand_calculation() {
        // The line is 2, 3, 4, and the values miss it by -1, 2 and -1.
        assert_eq!(super::granule(&[1.0, 5.0, 3.0]), [3.0, 1.0, 2_f64.sqrt()]);
    }
}
