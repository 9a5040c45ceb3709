//! Learns from rows that lie in partitions, perhaps on many machines, by moments that add up.
//!
//! The map is the one that [`learn`](crate::learn) gives for all the rows together, up to rounding. Where they
//! are cut changes no bit: sums are taken over fixed chunks of rows, and added as integers.
//!
//! ```
//! use std::sync::Arc;
//! use fcm_learn::partitioned::{Answer, Job, Outline, Partitions, learn_partitioned};
//! use fcm_learn::synthetic::{Sampling, random_map, sample};
//! use fcm_learn::{Result, Setup, regression::Ridge};
//!
//! /// Each run of a series is a partition.
//! #[derive(Debug)]
//! struct Runs(fcm_learn::Series);
//!
//! impl Partitions for Runs {
//!     fn ask(&self, jobs: Vec<Job>) -> Result<Answer> {
//!         let mut answers = jobs.iter().map(|job| job.answer(&self.0.runs()[job.partition()].values));
//!         answers.try_fold(Answer::default(), |all, more| all.merged(more?))
//!     }
//! }
//!
//! let (setup, sampling) = (Setup::default(), Sampling { runs: 40, steps: 3, noise: 0.01, seed: 1 });
//! let series = sample(&random_map(4, 0.5, 1)?, &setup.settings, sampling)?;
//! let mut outline = Outline::new(series.names().to_vec(), series.lengths().collect());
//! series.runs().iter().for_each(|run| outline.push_partition(run.values.len() / 4, &run.values));
//! let watch = fcm_data::observer::unwatched();
//! let learned = learn_partitioned(outline, Arc::new(Runs(series)), &setup, &Ridge::default(), watch)?;
//! assert!(learned.held_out.unwrap().iter().all(|rmse| rmse.map < rmse.last_step));
//! # Ok::<(), fcm_learn::Error>(())
//! ```

mod answer;
mod job;
mod outline;
mod steps;

use std::fmt::Debug;
use std::sync::Arc;

pub use answer::Answer;
use fcm_data::Series;
use fcm_data::observer::step;
pub use job::Job;
use job::Question;
pub use outline::{Outline, TAIL_ROWS};
pub(crate) use steps::PartitionedSteps;

use crate::changes::{Method, wanders};
use crate::error::{check, check_size};
use crate::holdout::{training_lengths, with_remarks};
use crate::{Changes, Error, Fit, Learner, Problem, Remark, Result, Rmse, Setup, Watch};

/// The most concepts times lags. The sums grow with their square.
pub const MAX_INPUTS: usize = 300;

/// Whatever holds the rows.
pub trait Partitions: Debug + Send + Sync {
    /// Has each job [answered](Job::answer) by its partition, and [merges](Answer::merged) the answers in any order.
    ///
    /// # Errors
    /// Any of a job's, or of the way there.
    fn ask(&self, jobs: Vec<Job>) -> Result<Answer>;
}

/// A map that was learned from partitions, and how well its method predicted.
#[derive(Clone, Debug, PartialEq)]
pub struct PartitionedFit {
    /// Fitted to all rows.
    pub fit: Fit,
    /// Each concept's errors one step ahead, in its own units, unless no rows were held out. A free run would
    /// have to go through the partitions one by one, so there is none.
    pub held_out: Option<Vec<Rmse>>,
}

/// The rows, and the way to them.
#[derive(Debug)]
struct Rows {
    outline: Outline,
    partitions: Arc<dyn Partitions>,
}

/// As [`learn_watched`](crate::learn_watched). It passes over the rows up to seven times, or three without a test.
///
/// # Errors
/// Also for what needs the rows in one place: a learner that does not [take moments](Learner::takes_moments), a
/// rule that leans on each run's start, values at the ends of the activation's range, and learning on changes.
pub fn learn_partitioned(
    outline: Outline,
    partitions: Arc<dyn Partitions>,
    setup: &Setup,
    learner: &dyn Learner,
    watch: Watch<'_>,
) -> Result<PartitionedFit> {
    let share = setup.holdout;
    check("the held-out share", share, (0.0..=0.9).contains(&share), "from 0 to 0.9")?;
    let inputs = outline.names.len().saturating_mul(setup.order);
    check_size("concepts times lags", [inputs, MAX_INPUTS], "use fewer columns or a lower order")?;
    if !learner.takes_moments() || setup.changes == Changes::Always {
        return Err(Error::Unsupported(
            "this needs all rows in one place; from partitions, levels are learned by ridge, lasso, \
             elastic-net, mcp, bayesian-ridge, bounded-least-squares or max-entropy",
        ));
    }
    outline.check(setup.order)?;
    let rows = Arc::new(Rows { outline, partitions });
    let lengths = &rows.outline.run_lengths;
    let (method, whole) = (Method { learner, setup, resamples: setup.resamples }, lengths);
    let problem = rows.problem(whole, method)?;

    let kept = training_lengths(lengths, setup);
    let rounds = 1 + usize::from(kept.is_some());
    let test = |kept: &Vec<usize>| {
        let method = Method { resamples: 0, ..method };
        let fit = method.fit_problem(&rows.problem(kept, method)?, &mut step(watch, 0, rounds))?;
        rows.errors_after(kept, &finished(fit)?, setup.order)
    };
    let held_out = kept.as_ref().map(test).transpose()?;
    let fit = finished(method.fit_problem(&problem, &mut step(watch, rounds - 1, rounds))?)?;
    let mut fit = with_remarks(fit, &problem, learner)?;
    fit.remarks.extend((held_out.is_none() && share > 0.0).then_some(Remark::NothingHeldOut));
    Ok(PartitionedFit { fit, held_out })
}

pub(crate) fn finished(fit: Fit) -> Result<Fit> {
    if fit.is_cancelled { Err(fcm_data::Error::Cancelled.into()) } else { Ok(fit) }
}

impl Rows {
    /// Asks about those rows of each run that lie in its range.
    fn ask(
        &self,
        ranges: impl Iterator<Item = std::ops::Range<usize>>,
        question: Question,
    ) -> Result<Answer> {
        self.partitions.ask(self.outline.jobs(ranges, &question))
    }

    /// The problem of the first rows of each run.
    fn problem(self: &Arc<Self>, lengths: &[usize], method: Method<'_>) -> Result<Problem> {
        let (names, origin) = (&self.outline.names, self.outline.last_row().to_vec());
        let extent = self.ask(lengths.iter().map(|&rows| 0..rows), Question::Extent { origin })?;
        // Scalings and constants follow from the ranges alone.
        let ends =
            [0, 1].into_iter().flat_map(|end| extent.ranges.iter().map(move |range| range[end]));
        let problem = Problem::new(&Series::from_runs(names, [ends.collect()])?, method.setup)?;

        let runs = || lengths.iter().copied().filter(|&rows| rows > 0);
        if method.setup.changes == Changes::Auto && method.may_learn_changes(runs(), &problem) {
            let size = [runs().count(), runs().sum()];
            let motions = extent.steps_and_spreads(lengths);
            if let Some(column) = motions.iter().position(|&motion| wanders(size, motion)) {
                return Err(Error::WandersInPartitions(names[column].clone()));
            }
        }
        let summed = PartitionedSteps::summed(Arc::clone(self), lengths, &problem)?;
        Ok(problem.with_summed_rows(summed))
    }

    /// Of the rows that follow the first ones of each run.
    fn errors_after(&self, kept: &[usize], fit: &Fit, order: usize) -> Result<Vec<Rmse>> {
        let ranges = || {
            kept.iter().zip(&self.outline.run_lengths).map(|(&kept, &rows)| kept.max(order)..rows)
        };
        let question = Question::Errors { map: fit.map.clone(), settings: fit.settings.spec() };
        let (squares, count) = (self.ask(ranges(), question)?.sums(0), ranges().flatten().count());
        let errors = |(concept, squares): (&fcm_core::Concept, &[f64; 2])| {
            let [map, last_step] =
                squares.map(|sum| concept.scaling.factor * (sum / count as f64).sqrt());
            Rmse { map, last_step }
        };
        Ok(fit.map.concepts().iter().zip(squares.as_chunks().0).map(errors).collect())
    }
}
