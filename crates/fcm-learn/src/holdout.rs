//! Learning with a test on rows that the learner never saw.

use fcm_data::Series;
use fcm_data::observer::{step, unwatched};

use crate::changes::Method;
use crate::error::check;
use crate::problem::check_lengths;
use crate::regression::is_collinear;
use crate::{
    Error, Fit, Horizon, Learner, PredictedRows, Problem, Remark, Result, Setup, Watch, predict,
};

/// A map, and how well its method predicted.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnedMap {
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
    pub one_step: PredictedRows,
    /// Each run's rows from the last ones before them.
    pub free_running: PredictedRows,
}

/// Fits a map without the end of the data ([`Setup::holdout`]), and tests it there. Of five or more
/// runs, whole ones are held out; otherwise the end of each. The map is then fitted again to all rows,
/// unless the learner is random.
///
/// ```
/// use fcm_learn::synthetic::{Sampling, random_map, sample};
/// use fcm_learn::{Setup, learn, regression::Ridge};
///
/// let (setup, sampling) = (Setup::default(), Sampling { runs: 40, steps: 3, noise: 0.01, seed: 1 });
/// let series = sample(&random_map(4, 0.5, 1)?, &setup.settings, sampling)?;
/// let learned = learn(&series, &setup, &Ridge::default())?;
/// let rmse = learned.held_out.unwrap().one_step.overall_errors();
/// assert!(rmse.map < rmse.last_step);
/// # Ok::<(), fcm_learn::Error>(())
/// ```
///
/// # Errors
/// Those of [`Problem::new`] and of the learner, and [`Error::ShortRun`].
pub fn learn(series: &Series, setup: &Setup, learner: &dyn Learner) -> Result<LearnedMap> {
    learn_watched(series, setup, learner, unwatched())
}

/// As [`learn`], with an observer.
///
/// # Errors
/// Also [`Error::Cancelled`], which carries the best map so far.
pub fn learn_watched(
    series: &Series,
    setup: &Setup,
    learner: &dyn Learner,
    watch: Watch<'_>,
) -> Result<LearnedMap> {
    let share = setup.holdout;
    check("the held-out share", share, (0.0..=0.9).contains(&share), "from 0 to 0.9")?;
    // Faults in any row are found before any time is spent.
    let whole = Problem::new(series, setup)?;
    let untested = |fit| LearnedMap { fit, held_out: None, is_refitted: false };
    let learned = if !learner.needs_steps() && whole.steps() == 0 {
        untested(learner.fit_watched(&whole, watch)?)
    } else if let Some(kept) = checked_training_lengths(series, setup)? {
        Split { series, setup, kept, whole }.fit_and_test(learner, watch)?
    } else {
        let mut fit = with_remarks(
            Method { learner, setup, resamples: setup.resamples }.fit(series, &whole, watch)?,
            &whole,
            learner,
        )?;
        fit.remarks.extend((share > 0.0).then_some(Remark::NothingHeldOut));
        untested(fit)
    };
    if learned.fit.is_cancelled {
        Err(Error::Cancelled { best: learned.into() })
    } else {
        Ok(learned)
    }
}

struct Split<'a> {
    series: &'a Series,
    setup: &'a Setup,
    /// How many rows of each run are learned before the test.
    kept: Vec<usize>,
    whole: Problem,
}

impl Split<'_> {
    fn fit_and_test(&self, learner: &dyn Learner, watch: Watch<'_>) -> Result<LearnedMap> {
        let rounds = if learner.is_random() { 1 } else { 2 };
        let (setup, heads) = (self.setup, self.series.heads(&self.kept)?);
        let (training, resamples) =
            (Problem::new(&heads, setup)?, if learner.is_random() { setup.resamples } else { 0 });
        let mut tested = Method { learner, setup, resamples }.fit(
            &heads,
            &training,
            &mut step(watch, 0, rounds),
        )?;
        let test =
            |horizon| predict(&tested.map, &tested.settings, self.series, horizon, &self.kept);
        let (one_step, free_running) = (test(Horizon::OneStep)?, test(Horizon::FreeRunning)?);
        let held_out = Some(HeldOut { one_step, free_running });
        if !tested.is_cancelled && !learner.is_random() {
            let refitted = Method { learner, setup, resamples: setup.resamples }.fit(
                self.series,
                &self.whole,
                &mut step(watch, 1, rounds),
            )?;
            if !refitted.is_cancelled {
                let fit = with_remarks(refitted, &self.whole, learner)?;
                return Ok(LearnedMap { fit, held_out, is_refitted: true });
            }
            tested.is_cancelled = true;
        }
        let fit = with_remarks(tested, &training, learner)?;
        Ok(LearnedMap { fit, held_out, is_refitted: false })
    }
}

pub(crate) fn with_remarks(mut fit: Fit, problem: &Problem, learner: &dyn Learner) -> Result<Fit> {
    let mut remarks = if learner.needs_steps() { problem.remarks() } else { Vec::new() };
    let has_enough = !remarks.iter().any(|remark| matches!(remark, Remark::TooFewSteps { .. }));
    if learner.needs_steps() && has_enough && is_collinear(problem)? {
        remarks.push(Remark::Collinear);
    }
    fit.remarks.splice(0..0, remarks);
    Ok(fit)
}

fn checked_training_lengths(series: &Series, setup: &Setup) -> Result<Option<Vec<usize>>> {
    check_lengths(series, setup.order)?;
    Ok(training_lengths(&series.lengths().collect::<Vec<_>>(), setup))
}

/// How many rows of each run to learn from, unless that is all of them. Each run is longer than the order.
pub(crate) fn training_lengths(lengths: &[usize], setup: &Setup) -> Option<Vec<usize>> {
    let (order, share, mut kept) = (setup.order, setup.holdout, lengths.to_vec());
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
    } else {
        kept.iter_mut().for_each(|rows| *rows -= (share * (*rows - order) as f64) as usize);
    }
    (kept != lengths).then_some(kept)
}
