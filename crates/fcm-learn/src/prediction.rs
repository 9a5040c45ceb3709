//! What a map predicts for a series, and how far that is off.

use fcm_core::curves::CurvedStep;
use fcm_core::{Map, Settings, Step};
use fcm_data::Series;
use fcm_data::numeric::root_mean_square;

use crate::problem::in_activation_units;
use crate::rollout::{Rollout, Windows};
use crate::{Horizon, Result};

/// Predicted rows beside the observed ones. All lie end to end, in order and in the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct PredictedRows {
    /// The run and the row of each.
    pub rows: Vec<(usize, usize)>,
    /// What the series holds.
    pub observed: Vec<f64>,
    /// What the map predicts.
    pub predicted: Vec<f64>,
    /// The trivial prediction: the last row that the map was shown.
    pub unchanged: Vec<f64>,
    /// Each concept's units for one unit of activation.
    factors: Vec<f64>,
}

/// Root mean squared errors on the same rows, or a list of those.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Rmse<T = f64> {
    /// The map's.
    #[serde(rename = "rmse")]
    pub map: T,
    /// That of the trivial prediction, "same as the last step".
    #[serde(rename = "last_step_rmse")]
    pub last_step: T,
}

/// What a map predicts for a series whose columns are its concepts. In each run, the first
/// `skipped[run]` rows are not predicted, and neither are those that its lags need.
///
/// # Errors
/// A series of another width, or settings under which the map takes no smooth step.
pub fn predict(
    map: &Map,
    settings: &Settings,
    series: &Series,
    horizon: Horizon,
    skipped: &[usize],
) -> Result<PredictedRows> {
    let size = map.size();
    if series.width() != size {
        let (what, found) = ("columns, one for each concept", series.width());
        return Err(fcm_core::Error::Shape { what, expected: size, found }.into());
    }
    if settings.activation.couples_concepts() {
        return Err(crate::Error::NotSmooth(settings.activation.named().name));
    }
    let (order, scaled) = (map.lags().len(), in_activation_units(series, map.concepts())?);
    let windows =
        Windows::new(&scaled, order, horizon, |run| skipped.get(run).copied().unwrap_or(0));
    let rollout = match CurvedStep::of(map, settings)? {
        Some(step) => Rollout::along_curves(&windows, &step)?,
        None => along_weights(&windows, &Step::new(map, settings)?),
    };

    let places = (0..windows.steps())
        .flat_map(|at| (0..windows.running(at)).map(move |window| (window, at)));
    let mut places: Vec<_> = places.collect();
    places.sort_unstable_by_key(|&(window, at)| (windows.origins[window], at));
    let factors = map.concepts().iter().map(|concept| concept.scaling.factor).collect();
    let (rows, observed, predicted, unchanged) = Default::default();
    let mut all = PredictedRows { rows, observed, predicted, unchanged, factors };
    for (window, at) in places {
        let (run, first) = windows.origins[window];
        let row = |row: usize| &series.runs()[run].values[row * size..][..size];
        all.rows.push((run, first + at));
        all.observed.extend(row(first + at));
        all.unchanged.extend(row(first - 1));
        let concepts = map.concepts().iter().enumerate();
        all.predicted.extend(
            concepts.map(|(i, concept)| concept.scaling.to_user(rollout.column(at, i)[window])),
        );
    }
    Ok(all)
}

fn along_weights<'a>(windows: &'a Windows, step: &Step) -> Rollout<'a> {
    let mut rollout = Rollout::new(windows, 0..step.size(), step.phi());
    rollout.load(step);
    rollout.forward(|block, rows| {
        block.chunks_mut(rows).zip(step.activations()).for_each(|(column, f)| f.apply(column));
    });
    rollout
}

impl PredictedRows {
    /// Each concept's errors, in its own units.
    pub fn errors(&self) -> Vec<Rmse> {
        let size = self.factors.len();
        let rmse = |guesses: &[f64], concept: usize| {
            let factor = self.factors[concept];
            let pairs = guesses.iter().zip(&self.observed).skip(concept).step_by(size);
            factor * root_mean_square(pairs.map(|(guess, observed)| (guess - observed) / factor))
        };
        let both =
            |at| Rmse { map: rmse(&self.predicted, at), last_step: rmse(&self.unchanged, at) };
        (0..size).map(both).collect()
    }

    /// The errors over all concepts, in activation units so that no column's units prevail.
    pub fn overall_errors(&self) -> Rmse {
        let errors = self.errors();
        let each = || errors.iter().zip(&self.factors);
        Rmse {
            map: root_mean_square(each().map(|(rmse, factor)| rmse.map / factor)),
            last_step: root_mean_square(each().map(|(rmse, factor)| rmse.last_step / factor)),
        }
    }
}
