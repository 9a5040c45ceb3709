//! Learns maps whose edges [bend](fcm_core::curves).
//!
//! As in a regression, the activation is inverted, and each concept is fitted alone to single steps. An edge
//! that may not be there is left out. One with any other bound is a straight line, whose slope keeps to it.
//!
//! ```
//! use fcm_learn::curved::RuleEdges;
//! use fcm_learn::{Series, Setup, learn};
//!
//! // The logistic map: a population grows most at half of what the land can bear.
//! let values = std::iter::successors(Some(0.3), |x: &f64| Some(3.9 * x * (1.0 - x)));
//! let series = Series::from_runs(["Moths"], [values.take(100).collect::<Vec<_>>()])?;
//! let learned = learn(&series, &Setup::default(), &RuleEdges::default())?;
//! let errors = learned.held_out.unwrap().one_step.errors();
//! assert!(errors[0].map < 0.05 * errors[0].last_step);
//! # Ok::<(), fcm_learn::Error>(())
//! ```

mod dfcm;
mod network;
mod rule_edges;
mod steps;
mod stepwise;

use std::cell::Cell;
use std::ops::ControlFlow;

pub use dfcm::Dfcm;
use fcm_core::Map;
use fcm_core::curves::{Curves, Response};
use fcm_data::observer::step;
pub use rule_edges::RuleEdges;
use steps::Steps;

use crate::{Fit, Horizon, Progress, Remark, Result, Watch};

/// The most concepts times lags.
pub const MAX_INPUTS: usize = 100;
/// The most steps times concepts times lags.
pub const MAX_VALUES: usize = 5_000_000;

/// The engine recognises a cycle of up to a seventh of its step limit, and a run must first settle into it.
const LEAST_TURNS: usize = 20;

/// The map of what `respond` finds for each concept. Those that a cancelled fit never reached get only the
/// edges that their bounds demand.
fn fit_each(
    steps: &Steps<'_>,
    period: Option<usize>,
    watch: Watch<'_>,
    respond: &dyn Fn(usize, Watch<'_>) -> Result<Response>,
) -> Result<Fit> {
    let (problem, is_cancelled) = (steps.problem, Cell::new(false));
    let latched = &mut |progress| {
        is_cancelled.set(is_cancelled.get() || watch(progress).is_break());
        if is_cancelled.get() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let (mut concepts, mut responses) = (problem.concepts().to_vec(), Vec::new());
    for (effect, concept) in concepts.iter_mut().enumerate() {
        let watch = &mut step(latched, effect, problem.size());
        let response = match watch(Progress { done: 0.0, loss: None }) {
            ControlFlow::Continue(()) => respond(effect, watch)?,
            ControlFlow::Break(()) => steps.demanded(effect),
        };
        concept.bias = steps.bias(effect, &response, period);
        responses.push(steps.measured(effect, response));
    }
    let period = period.filter(|_| responses.iter().any(|response| !response.outside.is_empty()));
    let mut settings = problem.settings().clone();
    let limit = &mut settings.conventions.max_steps;
    *limit = period.map_or(*limit, |period| (*limit).max(LEAST_TURNS * period));
    let map = Map::curved(concepts, Curves { lags: problem.order(), period, responses })?;
    Ok(Fit { remarks: remarks(steps), is_cancelled: is_cancelled.get(), ..Fit::new(map, settings) })
}

fn remarks(&Steps { problem, clipped, .. }: &Steps<'_>) -> Vec<Remark> {
    let edges = problem.bounds().iter().filter(|&&bounds| steps::is_straight(bounds)).count();
    let wandering = match Remark::on_wandering(problem.series()) {
        Some(Remark::WandersInRanges { concepts }) => Some(Remark::CurvesOfLevels { concepts }),
        _ => None,
    };
    let all = [
        (clipped > 0).then_some(Remark::Clipped { values: clipped }),
        (problem.horizon() != Horizon::OneStep).then_some(Remark::OneStepOnly),
        (edges > 0).then_some(Remark::BoundedEdgesAreStraight { edges }),
        wandering,
    ];
    all.into_iter().flatten().collect()
}
