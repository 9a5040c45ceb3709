//! Learning with a test on rows that the learner never saw.

use fcm_core::{Map, Settings, Step};
use fcm_data::Series;
use fcm_data::numeric::root_mean_square;

use crate::error::check;
use crate::problem::{check_lengths, in_activation_units};
use crate::regression::is_collinear;
use crate::rollout::{Rollout, Windows};
use crate::{Fit, Horizon, Learner, Problem, Progress, Remark, Result, Setup, Watch};

/// A map, and how well its method predicted.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The map to keep.
    pub fit: Fit,
    /// The test, unless no rows were held out.
    pub held_out: Option<HeldOut>,
    /// Whether `fit` was fitted afresh to all rows after the test.
    pub is_refitted: bool,
}

/// The predictions of a map that was scaled, tuned and fitted without the rows that it predicts.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOut {
    /// Each row from the observed rows before it.
    pub one_step: Prediction,
    /// Each run's rows from the last ones before them.
    pub free_running: Prediction,
}

/// Predicted rows beside the observed ones. All lie end to end, in order and in the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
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

/// Fits a map without the last `share` of the data, and tests it there. Of five or more runs, whole
/// ones are held out; otherwise the end of each.
///
/// The map is then fitted again to all rows, unless the learner is random or `watch` has cancelled.
pub fn learn(
    series: &Series,
    setup: &Setup,
    learner: &dyn Learner,
    share: f64,
    watch: Watch<'_>,
) -> Result<Learned> {
    check("the held-out share", share, (0.0..=0.9).contains(&share), "from 0 to 0.9")?;
    // Faults in any row are found before any time is spent.
    let whole = Problem::new(series, setup)?;
    if !learner.needs_steps() && whole.steps() == 0 {
        let fit = learner.fit_watched(&whole, watch)?;
        return Ok(Learned { fit, held_out: None, is_refitted: false });
    }
    check_lengths(series, setup.order)?;
    let kept = training_lengths(series, setup.order, share);
    if series.lengths().eq(kept.iter().copied()) {
        let mut fit = with_remarks(learner.fit_watched(&whole, watch)?, &whole, learner)?;
        fit.remarks.extend((share > 0.0).then_some(Remark::NothingHeldOut));
        return Ok(Learned { fit, held_out: None, is_refitted: false });
    }
    let training = Problem::new(&series.heads(&kept)?, setup)?;
    let rounds = if learner.is_random() { 1.0 } else { 2.0 };
    let mut fit_round = |problem: &Problem, round: f64| {
        let overall = |own: Progress| Progress { done: (round + own.done) / rounds, ..own };
        learner.fit_watched(problem, &mut |progress| watch(overall(progress)))
    };
    let mut tested = fit_round(&training, 0.0)?;
    let test = |horizon| predict(&tested.map, &tested.settings, series, horizon, &kept);
    let held_out = Some(HeldOut {
        one_step: test(Horizon::OneStep)?,
        free_running: test(Horizon::FreeRunning)?,
    });
    if !tested.is_cancelled && !learner.is_random() {
        let refitted = fit_round(&whole, 1.0)?;
        if !refitted.is_cancelled {
            let fit = with_remarks(refitted, &whole, learner)?;
            return Ok(Learned { fit, held_out, is_refitted: true });
        }
        tested.is_cancelled = true;
    }
    Ok(Learned { fit: with_remarks(tested, &training, learner)?, held_out, is_refitted: false })
}

/// What a map predicts for a series whose columns are its concepts. In each run, the first
/// `skipped[run]` rows are not predicted, and neither are those that its lags need.
pub fn predict(
    map: &Map,
    settings: &Settings,
    series: &Series,
    horizon: Horizon,
    skipped: &[usize],
) -> Result<Prediction> {
    let (step, size) = (Step::new(map, settings)?, map.size());
    if series.width() != size {
        let (what, found) = ("columns, one for each concept", series.width());
        return Err(fcm_core::Error::Shape { what, expected: size, found }.into());
    }
    if settings.activation.couples_concepts() {
        return Err(crate::Error::NotSmooth(settings.activation.named().name));
    }
    let (order, scaled) = (step.matrices().len(), in_activation_units(series, map.concepts())?);
    let windows =
        Windows::new(&scaled, order, horizon, |run| skipped.get(run).map_or(0, |own| *own));
    let mut rollout = Rollout::new(&windows, 0..size, step.phi());
    rollout.load(&step);
    rollout.forward(|block, rows| {
        block.chunks_mut(rows).zip(step.activations()).for_each(|(own, f)| f.apply(own));
    });

    let places =
        (0..windows.steps()).flat_map(|at| (0..windows.running(at)).map(move |own| (own, at)));
    let mut places: Vec<_> = places.collect();
    places.sort_unstable_by_key(|&(window, at)| (windows.origins[window], at));
    let factors = map.concepts().iter().map(|concept| concept.scaling.factor).collect();
    let (rows, observed, predicted, unchanged) = Default::default();
    let mut all = Prediction { rows, observed, predicted, unchanged, factors };
    for (window, at) in places {
        let (run, first) = windows.origins[window];
        let row = |row: usize| &series.runs()[run].values[row * size..][..size];
        all.rows.push((run, first + at));
        all.observed.extend(row(first + at));
        all.unchanged.extend(row(first - 1));
        let concepts = map.concepts().iter().enumerate();
        all.predicted
            .extend(concepts.map(|(i, own)| own.scaling.to_user(rollout.column(at, i)[window])));
    }
    Ok(all)
}

impl Prediction {
    /// For each concept, the root mean squared error of the map and of the trivial prediction.
    pub fn errors(&self) -> Vec<[f64; 2]> {
        let size = self.factors.len();
        let rmse = |guesses: &[f64], concept: usize| {
            let factor = self.factors[concept];
            let pairs = guesses.iter().zip(&self.observed).skip(concept).step_by(size);
            factor * root_mean_square(pairs.map(|(guess, observed)| (guess - observed) / factor))
        };
        (0..size).map(|at| [rmse(&self.predicted, at), rmse(&self.unchanged, at)]).collect()
    }

    /// The same two errors over all concepts, in activation units so that no column's units prevail.
    pub fn overall_errors(&self) -> [f64; 2] {
        let errors = self.errors();
        [0, 1].map(|which| {
            root_mean_square(errors.iter().zip(&self.factors).map(|(pair, f)| pair[which] / f))
        })
    }
}

fn with_remarks(mut fit: Fit, problem: &Problem, learner: &dyn Learner) -> Result<Fit> {
    let mut remarks = if learner.needs_steps() { problem.remarks() } else { Vec::new() };
    let has_enough = !remarks.iter().any(|own| matches!(own, Remark::TooFewSteps { .. }));
    if learner.needs_steps() && has_enough && is_collinear(problem)? {
        remarks.push(Remark::Collinear);
    }
    fit.remarks.splice(0..0, remarks);
    Ok(fit)
}

/// How many rows of each run to learn from.
fn training_lengths(series: &Series, order: usize, share: f64) -> Vec<usize> {
    let mut kept: Vec<_> = series.lengths().collect();
    let mut wanted = share * kept.iter().map(|rows| rows - order).sum::<usize>() as f64;
    let last = kept.len() - 1;
    // Whole runs, if the last is not far more than is wanted.
    if last >= 4 && (kept[last] - order) as f64 <= 2.0 * wanted {
        for rows in kept[1..].iter_mut().rev() {
            let steps = (*rows - order) as f64;
            if steps > 2.0 * wanted {
                break;
            }
            (wanted, *rows) = (wanted - steps, 0);
        }
        return kept;
    }
    kept.iter().map(|&rows| rows - (share * (rows - order) as f64) as usize).collect()
}
