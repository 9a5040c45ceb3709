//! A few dozen runs that go through their steps together.

use std::ops::Range;

use super::batch::{Batch, EdgeChange};
use super::kernel::Kernel;
use super::lanes::{narrow, read_lane, write_lane};
use crate::simd::{Aligned, GROUP};

/// States are stored concept by concept, with one lane of each row for each run. With several lags
/// the older states follow as further rows, so that one step of the stack is first-order.
#[derive(Debug)]
pub(super) struct Tile<'a> {
    kernel: &'a Kernel,
    batch: &'a Batch,
    /// The batch's run in each lane. Lanes beyond these only pad the row.
    runs: Vec<usize>,
    width: usize,
    current: Aligned,
    previous: Aligned,
    anchor: Aligned,
    /// Positions in `current`, with the level held there.
    clamps: Vec<(usize, f64)>,
    /// With positions in place of concepts.
    changes: Vec<EdgeChange>,
    scratch: Aligned,
}

impl<'a> Tile<'a> {
    /// Room for `capacity` runs. Nothing grows after this but the lists of clamps and changes, on loading.
    pub(super) fn new(kernel: &'a Kernel, batch: &'a Batch, capacity: usize) -> Self {
        let width = capacity.next_multiple_of(GROUP);
        Self {
            kernel,
            batch,
            runs: Vec::with_capacity(capacity),
            width: 0,
            current: Aligned::zeros(kernel.rows() * width),
            previous: Aligned::zeros(kernel.rows() * width),
            anchor: Aligned::zeros(if kernel.uses_anchor() { kernel.size * width } else { 0 }),
            clamps: Vec::new(),
            changes: Vec::new(),
            scratch: Aligned::zeros(kernel.scratch_len(width)),
        }
    }

    pub(super) fn load(&mut self, runs: Range<usize>) {
        self.width = runs.len().next_multiple_of(GROUP);
        self.runs.clear();
        self.runs.extend(runs.clone());
        for lane in 0..self.width {
            let run = (runs.start + lane).min(runs.end - 1);
            write_lane(&mut self.current, self.width, lane, self.batch.start(run));
            if self.kernel.uses_anchor() {
                write_lane(&mut self.anchor, self.width, lane, self.batch.anchor(run));
            }
        }
        // Before step 0, a run is taken to have stood at its start.
        let state = self.kernel.size * self.width;
        for lag in 1..self.kernel.lags {
            self.current.copy_within(..state, lag * state);
        }
        let clock = self.kernel.lags * state..self.stack_len();
        self.current[clock].fill(0.0);
        self.place_runs();
    }

    pub(super) fn step(&mut self) {
        std::mem::swap(&mut self.current, &mut self.previous);
        let (state, stack) = (self.kernel.size * self.width, self.stack_len());
        let (next, older) = self.current[..stack].split_at_mut(state);
        self.kernel.step(
            &self.previous[..stack],
            &self.anchor,
            &self.changes,
            next,
            &mut self.scratch,
        );
        let (older, clock) = older.split_at_mut((self.kernel.lags - 1) * state);
        older.copy_from_slice(&self.previous[..older.len()]);
        if let Some(period) = self.kernel.period() {
            clock.fill((self.previous[stack - self.width] + 1.0) % period as f64);
        }
        for &(at, level) in &self.clamps {
            next[at] = level;
        }
    }

    /// Drops every lane but `kept`, which ascend, and narrows the rows to fit.
    pub(super) fn keep(&mut self, kept: &[usize]) {
        let (state, stack) = (self.kernel.size * self.width, self.stack_len());
        narrow(&mut self.current[..stack], self.width, kept);
        if self.kernel.uses_anchor() {
            narrow(&mut self.anchor[..state], self.width, kept);
        }
        kept.iter().enumerate().for_each(|(lane, &old)| self.runs[lane] = self.runs[old]);
        self.runs.truncate(kept.len());
        self.width = kept.len().next_multiple_of(GROUP);
        self.place_runs();
    }

    pub(super) fn runs(&self) -> &[usize] {
        &self.runs
    }

    pub(super) fn has_clock(&self) -> bool {
        self.kernel.period().is_some()
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn current(&self) -> &[f64] {
        &self.current[..self.stack_len()]
    }

    pub(super) fn current_mut(&mut self) -> &mut [f64] {
        let stack = self.stack_len();
        &mut self.current[..stack]
    }

    pub(super) fn previous(&self) -> &[f64] {
        &self.previous[..self.stack_len()]
    }

    /// Copies as many rows of a lane as `state` holds.
    pub(super) fn read(&self, lane: usize, state: &mut [f64]) {
        read_lane(&self.current, self.width, lane, state);
    }

    fn stack_len(&self) -> usize {
        self.kernel.rows() * self.width
    }

    fn place_runs(&mut self) {
        self.clamps.clear();
        self.changes.clear();
        for (lane, &run) in self.runs.iter().enumerate() {
            let place = |concept: usize| concept * self.width + lane;
            let clamps = self.batch.clamps(run).iter();
            self.clamps.extend(clamps.map(|&(concept, level)| (place(concept), level)));
            self.changes.extend(self.batch.changes(run).map(|change| EdgeChange {
                from: place(change.from),
                to: place(change.to),
                ..change
            }));
        }
    }
}
