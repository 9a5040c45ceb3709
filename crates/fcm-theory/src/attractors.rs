//! Looks for attractors by running from many starts.

use std::ops::{ControlFlow, Range};

use fcm_core::{Batch, Engine, Outcome, Result, Run, Stop};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::System;

/// Runs settle far more closely than this, so that slow ones are not taken for different ones.
const SAME: f64 = 1e-5;
const TOLERANCE: f64 = 1e-10;
/// About the most multiplications between two reports of progress, unless 16 runs take more.
const WORK_AT_ONCE: u64 = 1 << 33;

/// Where some runs ended, in activation units.
#[derive(Clone, Debug, PartialEq)]
pub struct Attractor {
    /// The first run that reached it: a fixed point or a cycle.
    pub run: Run,
    /// Where that run began.
    pub start: Vec<f64>,
    /// That run's a⁰.
    pub anchor: Vec<f64>,
    /// The share of the starts that reached it.
    pub share: f64,
}

/// What [`find_attractors`] found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AttractorSearch {
    /// The most often reached first.
    pub attractors: Vec<Attractor>,
    /// The number of starts.
    pub starts: usize,
    /// The step limit of each run.
    pub max_steps: usize,
    /// The last states of the runs that did not settle.
    pub unsettled: Vec<Vec<f64>>,
}

/// Runs from `starts` states: both extremes, then seeded corners and inner points of the range by
/// turns. All have the baseline's a⁰. Uncertain weights take their means.
///
/// ```
/// use fcm_core::{Map, Settings, activation::Tanh, rule::Classic};
/// use fcm_theory::{System, find_attractors};
///
/// let map = Map::from_rows(["A", "B"], &[[0.0, 1.0], [1.0, 0.0]])?;
/// let system = System::new(&map, &Settings::new(Classic, Tanh::new(2.0)), &[])?;
/// assert!(find_attractors(&system, 16, 1)?.attractors.len() >= 2);
/// # Ok::<(), fcm_core::Error>(())
/// ```
///
/// # Errors
/// If the system's range of starts is not finite.
pub fn find_attractors(system: &System, starts: usize, seed: u64) -> Result<AttractorSearch> {
    let found = search(system, starts, seed, Anchor::Baseline, &mut |_| ControlFlow::Continue(()))?;
    Ok(found.unwrap_or_default())
}

/// What the runs of a search take for a⁰.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Baseline,
    OwnStart,
}

/// `None` if `watch`, which hears the share of the starts that are done, breaks.
pub(crate) fn search(
    system: &System,
    starts: usize,
    seed: u64,
    anchor: Anchor,
    watch: &mut dyn FnMut(f64) -> ControlFlow<()>,
) -> Result<Option<AttractorSearch>> {
    // Large maps get fewer steps, so that a search ends in seconds.
    let edges: usize = system.incoming.iter().map(Vec::len).sum();
    let step_work = (edges + 30 * system.size()) as u64;
    let max_steps = (60_000_000_000 / (step_work * starts as u64).max(1)).clamp(100, 5000);
    let at_once =
        (WORK_AT_ONCE / (step_work * max_steps).max(1)).max(1).next_multiple_of(16) as usize;
    let stop = Stop { tolerance: TOLERANCE, max_steps: max_steps as usize };

    let (engine, random) = (Engine::from_step(&system.step), &mut ChaCha8Rng::seed_from_u64(seed));
    let mut found =
        AttractorSearch { starts, max_steps: stop.max_steps, ..AttractorSearch::default() };
    for first in (0..starts).step_by(at_once) {
        if watch(first as f64 / starts as f64).is_break() {
            return Ok(None);
        }
        let batch = draw_starts(system, first..starts.min(first + at_once), anchor, random)?;
        for (index, run) in engine.settle(&batch, stop)?.iter().enumerate() {
            if run.outcome == Outcome::Undecided {
                found.unsettled.push(run.state);
            } else if let Some(known) =
                found.attractors.iter_mut().find(|known| is_same(&known.run, &run))
            {
                known.share += 1.0;
            } else {
                let (start, anchor) = (batch.start(index).to_vec(), batch.anchor(index).to_vec());
                found.attractors.push(Attractor { run, start, anchor, share: 1.0 });
            }
        }
    }
    found.attractors.iter_mut().for_each(|attractor| attractor.share /= starts as f64);
    found.attractors.sort_by(|a, b| b.share.total_cmp(&a.share));
    Ok(Some(found))
}

fn draw_starts(
    system: &System,
    numbers: Range<usize>,
    anchor: Anchor,
    random: &mut ChaCha8Rng,
) -> Result<Batch> {
    let mut batch = Batch::new(system.size());
    for index in numbers {
        let mut share = || match index {
            0 | 1 => 1.0 - index as f64,
            _ if index % 4 == 2 => f64::from(random.random::<bool>()),
            _ => random.random(),
        };
        let mut start: Vec<_> =
            system.initial.iter().map(|range| range.low + share() * range.width()).collect();
        let anchor = match anchor {
            Anchor::Baseline => system.baseline_start.clone(),
            Anchor::OwnStart => start.clone(),
        };
        let held = system.held.iter().enumerate().filter_map(|(at, held)| Some((at, (*held)?)));
        let clamps: Vec<_> =
            held.map(|(at, held)| (at, anchor[at].clamp(held.low, held.high))).collect();
        clamps.iter().for_each(|&(at, level)| start[at] = level);
        batch.push_anchored(&start, &anchor, &clamps)?;
    }
    Ok(batch)
}

/// Cycles count as one if they agree in period, mean and range.
fn is_same(a: &Run, b: &Run) -> bool {
    let is_near = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= SAME);
    let ranges = a.range.as_ref().zip(b.range.as_ref());
    a.outcome == b.outcome
        && is_near(&a.state, &b.state)
        && ranges.is_none_or(|(a, b)| is_near(&a.low, &b.low) && is_near(&a.high, &b.high))
}
