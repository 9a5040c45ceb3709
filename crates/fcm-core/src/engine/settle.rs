//! Runs a tile until each of its runs has an outcome.
//!
//! Each step is compared with the one before, for fixed points, and with a snapshot, for cycles.
//! Snapshots are renewed at growing intervals, as in Brent's method, so no history is kept.

use std::ops::Range;

use super::batch::Ending;
use super::cycle::{Lap, SHARPNESS, Verdict};
use super::extrapolation::Extrapolation;
use super::lanes::narrow;
use super::tile::Tile;
use crate::Outcome;
use crate::simd::{Aligned, GROUP, close_lanes};

/// The fewest steps between two snapshots. Later they are a quarter of the steps so far apart.
const LEAST_INTERVAL: usize = 8;
const FIRST_SNAPSHOT: usize = 24;

/// When a run ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    /// A run has settled when no activation moves by more than this.
    pub tolerance: f64,
    /// A run that has not settled after this many steps is undecided. Cycles are recognised up to
    /// a period of about a seventh of it.
    pub max_steps: usize,
}

impl Default for Stop {
    fn default() -> Self {
        Self { tolerance: 1e-9, max_steps: 1000 }
    }
}

pub(super) struct Settler<'a> {
    tile: Tile<'a>,
    stop: Stop,
    snapshot: Aligned,
    /// All bits set for each lane whose run has no outcome yet.
    live: Vec<u64>,
    live_count: usize,
    /// Lanes that are walking a lap. The laps themselves are kept by run, for their storage.
    lapping: Vec<usize>,
    is_lapping: Vec<bool>,
    laps: Vec<Lap>,
    step_witnesses: Vec<usize>,
    snapshot_witnesses: Vec<usize>,
    lanes: Vec<usize>,
    stack: Vec<f64>,
    extrapolation: Option<Extrapolation>,
}

/// Where the results of one tile go.
pub(super) struct Results<'a> {
    pub(super) runs: Range<usize>,
    pub(super) size: usize,
    pub(super) states: &'a mut [f64],
    pub(super) endings: &'a mut [Ending],
}

impl<'a> Settler<'a> {
    /// `rows` is the number of concepts times the number of lags, and any clock.
    pub(super) fn new(
        tile: Tile<'a>,
        rows: usize,
        capacity: usize,
        stop: Stop,
        extrapolates: bool,
    ) -> Self {
        let width = capacity.next_multiple_of(GROUP);
        Self {
            tile,
            stop,
            snapshot: Aligned::zeros(rows * width),
            live: Vec::with_capacity(width),
            live_count: 0,
            lapping: Vec::with_capacity(width),
            is_lapping: vec![false; width],
            laps: vec![Lap::default(); width],
            step_witnesses: vec![0; width],
            snapshot_witnesses: vec![0; width],
            lanes: Vec::with_capacity(width),
            stack: vec![0.0; rows],
            extrapolation: extrapolates.then(|| Extrapolation::new(rows, width)),
        }
    }

    pub(super) fn settle(&mut self, mut results: Results<'_>) {
        self.tile.load(results.runs.clone());
        self.mark_all_live();
        self.lapping.clear();
        self.is_lapping.fill(false);
        // Most runs reach a fixed point soon, so the search for cycles begins a little later.
        let (mut snapshot_step, mut next_snapshot) =
            (None, FIRST_SNAPSHOT.min(self.stop.max_steps / 4).max(1));
        for step in 1..=self.stop.max_steps {
            self.tile.step();
            self.retire_fixed_points(step, &mut results);
            self.walk_laps(step, &mut results);
            if self.live_count == 0 {
                return;
            }
            // The later steps are plain, so a run that the jumps do not help still ends as it would have.
            if let Some(extrapolation) =
                self.extrapolation.as_mut().filter(|_| 2 * step <= self.stop.max_steps)
            {
                if extrapolation.follow(&mut self.tile, step) {
                    self.narrow_if_worthwhile();
                }
                next_snapshot = step + 1;
                continue;
            }
            if let Some(age @ 2..) = snapshot_step.map(|taken| step - taken) {
                self.begin_laps(age, &results);
            }
            if step == next_snapshot {
                (snapshot_step, next_snapshot) = (Some(step), step + LEAST_INTERVAL.max(step / 4));
                self.take_snapshot();
            }
            self.narrow_if_worthwhile();
        }
        for lane in 0..self.tile.runs().len() {
            if self.live[lane] != 0 {
                self.retire(lane, Outcome::Undecided, self.stop.max_steps, &mut results);
            }
        }
    }

    fn retire_fixed_points(&mut self, step: usize, results: &mut Results<'_>) {
        self.lanes.clear();
        let states = [self.tile.current(), self.tile.previous()];
        close_lanes(
            states,
            self.stop.tolerance,
            &self.live,
            &mut self.step_witnesses,
            &mut self.lanes,
        );
        for index in 0..self.lanes.len() {
            self.retire(self.lanes[index], Outcome::FixedPoint, step, results);
        }
    }

    fn begin_laps(&mut self, length: usize, results: &Results<'_>) {
        self.lanes.clear();
        let current = self.tile.current();
        let states = [current, &self.snapshot[..current.len()]];
        let tolerance = self.stop.tolerance.min(SHARPNESS);
        close_lanes(states, tolerance, &self.live, &mut self.snapshot_witnesses, &mut self.lanes);
        for &lane in &self.lanes {
            let slot = self.tile.runs()[lane] - results.runs.start;
            if !std::mem::replace(&mut self.is_lapping[slot], true) {
                self.tile.read(lane, &mut self.stack);
                self.laps[slot].begin(length, &self.stack, results.size);
                self.lapping.push(lane);
            }
        }
    }

    fn walk_laps(&mut self, step: usize, results: &mut Results<'_>) {
        for index in (0..self.lapping.len()).rev() {
            let lane = self.lapping[index];
            let slot = self.tile.runs()[lane] - results.runs.start;
            if self.live[lane] != 0 {
                self.tile.read(lane, &mut self.stack);
                match self.laps[slot].walk(&self.stack, self.stop.tolerance) {
                    Verdict::Unfinished => continue,
                    Verdict::NoCycle => {}
                    Verdict::Cycle { period } => {
                        // Clamps may hold all that outside causes move, and then only the clock turns.
                        let is_still =
                            self.tile.has_clock() && self.laps[slot].is_still(self.stop.tolerance);
                        let outcome =
                            if is_still { Outcome::FixedPoint } else { Outcome::Cycle { period } };
                        self.retire(lane, outcome, step, results);
                    }
                }
            }
            self.is_lapping[slot] = false;
            self.lapping.swap_remove(index);
        }
    }

    #[inline]
    fn retire(&mut self, lane: usize, outcome: Outcome, steps: usize, results: &mut Results<'_>) {
        let (slot, size) = (self.tile.runs()[lane] - results.runs.start, results.size);
        let state = &mut results.states[slot * size..][..size];
        let range = if let Outcome::Cycle { .. } = outcome {
            Some(Box::new(self.laps[slot].finish(state)))
        } else {
            self.tile.read(lane, state);
            None
        };
        results.endings[slot] = Ending { outcome, steps, range };
        self.live[lane] = 0;
        self.live_count -= 1;
    }

    /// Narrowing costs about as much as a step of a small map, so it waits for a real saving.
    fn narrow_if_worthwhile(&mut self) {
        let width = self.tile.width();
        if 4 * self.live_count.next_multiple_of(GROUP) > 3 * width {
            return;
        }
        self.lanes.clear();
        self.lanes.extend((0..width).filter(|&lane| self.live[lane] != 0));
        narrow(&mut self.snapshot[..self.tile.current().len()], width, &self.lanes);
        for lane in &mut self.lapping {
            *lane = self.lanes.partition_point(|kept| kept < lane);
        }
        self.tile.keep(&self.lanes);
        self.mark_all_live();
    }

    fn mark_all_live(&mut self) {
        self.live_count = self.tile.runs().len();
        self.live.clear();
        self.live.resize(self.live_count, u64::MAX);
        self.live.resize(self.tile.width(), 0);
    }

    fn take_snapshot(&mut self) {
        let current = self.tile.current();
        self.snapshot[..current.len()].copy_from_slice(current);
    }
}
