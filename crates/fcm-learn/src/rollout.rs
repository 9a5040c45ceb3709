//! Runs a candidate map along the data, forwards for its predictions and backwards for gradients.
//!
//! A *window* is a few observed rows and the stretch that follows them. All windows step together.
//! Each step is one block with a row for each window that is still running, and a column for each
//! effect. The longest windows come first, so the running ones are always the top rows.

use std::ops::Range;

use faer::{MatMut, MatRef};
use fcm_core::curves::CurvedStep;
use fcm_core::{Activation, Step};
use fcm_data::Series;
use fcm_data::numeric::add_product;

use crate::{Horizon, Result};

#[derive(Debug)]
pub(crate) struct Windows {
    size: usize,
    order: usize,
    /// The run and the first predicted row of each window.
    pub(crate) origins: Vec<(usize, usize)>,
    /// Where each step's rows begin among all predicted rows, and lastly their number.
    offsets: Vec<usize>,
    /// A column for each input.
    past: Vec<f64>,
    /// Each window's a⁰, which is its run's first row.
    anchors: Vec<f64>,
    /// The observed values of the predicted rows, block by block.
    pub(crate) targets: Vec<f64>,
}

/// A lowered step for some effects, and the states that it last gave. Unless the effects are all the
/// concepts, windows must be one step long.
#[derive(Debug)]
pub(crate) struct Rollout<'a> {
    pub(crate) windows: &'a Windows,
    effects: Range<usize>,
    phi: f64,
    /// Effect by effect, like the weights.
    pub(crate) matrix: Vec<f64>,
    pub(crate) biases: Vec<f64>,
    pub(crate) states: Vec<f64>,
    /// The raw inputs, if they are kept for a backward pass.
    raws: Vec<f64>,
}

impl Windows {
    /// Windows over each run's rows from `first(run)` on.
    pub(crate) fn new(
        series: &Series,
        order: usize,
        horizon: Horizon,
        first: impl Fn(usize) -> usize,
    ) -> Self {
        let stretches = series.lengths().enumerate().flat_map(|(run, rows)| {
            let starts = (first(run).max(order)..rows).step_by(horizon.steps());
            starts.map(move |row| (run, row, horizon.steps().min(rows - row)))
        });
        let mut windows = Self::from_stretches(series, order, stretches.collect());
        for step in 0..windows.steps() {
            let running = &windows.origins[..windows.running(step)];
            windows.targets.extend(gather(series, running, |row| row + step));
        }
        windows
    }

    /// Windows of `steps` steps from the beginning of each run, without targets.
    pub(crate) fn open_ended(series: &Series, order: usize, steps: usize) -> Self {
        let stretches = (0..series.runs().len()).map(|run| (run, order, steps));
        Self::from_stretches(series, order, stretches.collect())
    }

    fn from_stretches(series: &Series, order: usize, mut all: Vec<(usize, usize, usize)>) -> Self {
        all.sort_by_key(|&(_, _, steps)| std::cmp::Reverse(steps));
        let mut offsets = vec![0];
        for step in 0..all.first().map_or(0, |longest| longest.2) {
            offsets.push(offsets[step] + all.partition_point(|stretch| stretch.2 > step));
        }
        let origins: Vec<_> = all.into_iter().map(|(run, row, _)| (run, row)).collect();
        let past = (1..=order).flat_map(|lag| gather(series, &origins, |row| row - lag)).collect();
        let anchors = gather(series, &origins, |_| 0);
        Self { size: series.width(), order, origins, offsets, past, anchors, targets: Vec::new() }
    }

    /// The number of steps in the longest window.
    pub(crate) fn steps(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of predicted rows.
    pub(crate) fn rows(&self) -> usize {
        self.offsets[self.steps()]
    }

    pub(crate) fn running(&self, step: usize) -> usize {
        self.offsets[step + 1] - self.offsets[step]
    }

    /// A row for each window, and a column for each input.
    pub(crate) fn past(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.past, self.origins.len(), self.size * self.order)
    }

    pub(crate) fn into_past(self) -> Vec<f64> {
        self.past
    }

    pub(crate) fn anchors(&self, concept: usize) -> &[f64] {
        &self.anchors[concept * self.origins.len()..][..self.origins.len()]
    }

    pub(crate) fn targets(&self, step: usize, concept: usize) -> &[f64] {
        let rows = self.running(step);
        &self.targets[self.offsets[step] * self.size + concept * rows..][..rows]
    }

    fn block(&self, step: usize, columns: usize) -> Range<usize> {
        self.offsets[step] * columns..self.offsets[step + 1] * columns
    }

    /// The states `lag + 1` steps before `step`, observed or predicted.
    fn before<'a>(&'a self, step: usize, lag: usize, states: &'a [f64]) -> MatRef<'a, f64> {
        let all = match step.checked_sub(lag + 1) {
            Some(earlier) => {
                let block = &states[self.block(earlier, self.size)];
                MatRef::from_column_major_slice(block, self.running(earlier), self.size)
            }
            None => self.past().subcols((lag - step) * self.size, self.size),
        };
        all.subrows(0, self.running(step))
    }
}

impl<'a> Rollout<'a> {
    /// The states that a map whose edges bend gives. Nothing else of it can be used.
    pub(crate) fn along_curves(windows: &'a Windows, curved: &CurvedStep) -> Result<Self> {
        let (size, mut rollout) = (windows.size, Self::new(windows, 0..windows.size, 1.0));
        for (window, &(_, first_row)) in windows.origins.iter().enumerate() {
            let mut past: Vec<_> = windows.past().row(window).iter().copied().collect();
            let start: Vec<_> = (0..size).map(|at| windows.anchors(at)[window]).collect();
            for step in (0..windows.steps()).take_while(|&step| window < windows.running(step)) {
                let next = curved.advance(&past, &start, first_row + step)?;
                let block = &mut rollout.states[windows.block(step, size)];
                let columns = block.chunks_mut(windows.running(step));
                columns.zip(&next).for_each(|(column, &value)| column[window] = value);
                past.rotate_right(size);
                past[..size].copy_from_slice(&next);
            }
        }
        Ok(rollout)
    }

    pub(crate) fn new(windows: &'a Windows, effects: Range<usize>, phi: f64) -> Self {
        Self {
            matrix: vec![0.0; effects.len() * windows.size * windows.order],
            biases: vec![0.0; effects.len()],
            states: vec![0.0; effects.len() * windows.rows()],
            raws: Vec::new(),
            windows,
            effects,
            phi,
        }
    }

    /// Takes the matrix and the biases of a step for all concepts.
    pub(crate) fn load(&mut self, step: &Step) {
        let (size, order) = (self.windows.size, self.windows.order);
        for (lag, matrix) in step.matrices().iter().enumerate() {
            matrix
                .edges()
                .for_each(|(from, to, w)| self.matrix[(to * order + lag) * size + from] = w);
        }
        self.biases.copy_from_slice(step.bias());
    }

    /// The same, ready for [`backward`](Self::backward).
    pub(crate) fn reversible(self) -> Self {
        Self { raws: self.states.clone(), ..self }
    }

    /// Fills the states. `activate` gets a block, and the number of rows in it.
    pub(crate) fn forward(&mut self, activate: impl Fn(&mut [f64], usize)) {
        let (windows, columns) = (self.windows, self.effects.len());
        let matrix =
            MatRef::from_column_major_slice(&self.matrix, windows.size * windows.order, columns);
        for step in 0..windows.steps() {
            let (rows, span) = (windows.running(step), windows.block(step, columns));
            let (earlier, block) = self.states[..span.end].split_at_mut(span.start);
            block.chunks_exact_mut(rows).zip(&self.biases).for_each(|(raw, &bias)| raw.fill(bias));
            for lag in 0..windows.order {
                let raw = MatMut::from_column_major_slice_mut(block, rows, columns);
                let weights = matrix.subrows(lag * windows.size, windows.size);
                add_product(raw, windows.before(step, lag, earlier), weights);
            }
            if let Some(raws) = self.raws.get_mut(span) {
                raws.copy_from_slice(block);
            }
            activate(block, rows);
            if self.phi < 1.0 {
                for (column, effect) in block.chunks_exact_mut(rows).zip(self.effects.clone()) {
                    for (value, anchor) in column.iter_mut().zip(windows.anchors(effect)) {
                        *value = self.phi * *value + (1.0 - self.phi) * anchor;
                    }
                }
            }
        }
    }

    /// One effect's states at one step. Effects count from the first of this rollout's.
    pub(crate) fn column(&self, step: usize, effect: usize) -> &[f64] {
        let rows = self.windows.running(step);
        &self.states[self.windows.block(step, self.effects.len())][effect * rows..][..rows]
    }

    /// One effect's raw inputs at one step, in a [reversible](Self::reversible) rollout.
    pub(crate) fn raw_column(&self, step: usize, effect: usize) -> &[f64] {
        let rows = self.windows.running(step);
        &self.raws[self.windows.block(step, self.effects.len())][effect * rows..][..rows]
    }

    /// The states, observed or predicted, that act on one step at one lag. A row is a window.
    pub(crate) fn causes(&self, step: usize, lag: usize) -> MatRef<'_, f64> {
        self.windows.before(step, lag, &self.states)
    }

    /// Backpropagation through time, for all concepts. `pulls` comes as the loss's direct derivative
    /// by each state, and leaves as its whole derivative by each raw input. `through` does that for
    /// one block: it gets the raw inputs, the derivatives by the activations, and the number of rows.
    pub(crate) fn backward(
        &mut self,
        pulls: &mut [f64],
        mut through: impl FnMut(&mut [f64], &mut [f64], usize),
    ) {
        let (windows, size) = (self.windows, self.windows.size);
        let matrix = MatRef::from_column_major_slice(&self.matrix, size * windows.order, size);
        for step in (0..windows.steps()).rev() {
            let (rows, span) = (windows.running(step), windows.block(step, size));
            let (earlier, block) = pulls[..span.end].split_at_mut(span.start);
            block.iter_mut().for_each(|pull| *pull *= self.phi);
            through(&mut self.raws[span], block, rows);
            for lag in 0..windows.order.min(step) {
                let source = step - lag - 1;
                let pulled = &mut earlier[windows.block(source, size)];
                let pulled =
                    MatMut::from_column_major_slice_mut(pulled, windows.running(source), size);
                let block = MatRef::from_column_major_slice(block, rows, size);
                let weights = matrix.subrows(lag * size, size).transpose();
                add_product(pulled.subrows_mut(0, rows), block, weights);
            }
        }
    }

    /// [`backward`](Self::backward), where all concepts share one activation.
    pub(crate) fn pull_back(&mut self, pulls: &mut [f64], activation: &dyn Activation) {
        self.backward(pulls, |raws, pulls, _| {
            activation.derivative(raws);
            pulls.iter_mut().zip(raws).for_each(|(pull, slope)| *pull *= *slope);
        });
    }

    /// Adds the derivatives by the matrix and the biases, given those by the raw inputs.
    pub(crate) fn add_gradient(&self, pulls: &[f64], by_matrix: &mut [f64], by_bias: &mut [f64]) {
        let (windows, size) = (self.windows, self.windows.size);
        let mut by_matrix =
            MatMut::from_column_major_slice_mut(by_matrix, size * windows.order, size);
        for step in 0..windows.steps() {
            let (rows, block) = (windows.running(step), &pulls[windows.block(step, size)]);
            for (sum, column) in by_bias.iter_mut().zip(block.chunks_exact(rows)) {
                *sum += column.iter().sum::<f64>();
            }
            for lag in 0..windows.order {
                let sums = by_matrix.as_mut().subrows_mut(lag * size, size);
                let inputs = windows.before(step, lag, &self.states).transpose();
                let block = MatRef::from_column_major_slice(block, rows, size);
                add_product(sums, inputs, block);
            }
        }
    }

    /// The mean squared error of all concepts. `pulls` gets its derivative by each state.
    pub(crate) fn squared_error(&self, pulls: &mut [f64]) -> f64 {
        let (mut sum, count) = (0.0, self.states.len() as f64);
        for ((pull, state), target) in pulls.iter_mut().zip(&self.states).zip(&self.windows.targets)
        {
            sum += (state - target) * (state - target);
            *pull = (state - target) * (2.0 / count);
        }
        sum / count
    }
}

/// A block of the rows that `choose` picks, given each window's first predicted row.
fn gather(
    series: &Series,
    origins: &[(usize, usize)],
    choose: impl Fn(usize) -> usize,
) -> Vec<f64> {
    let (size, mut block) = (series.width(), vec![0.0; origins.len() * series.width()]);
    // A few rows at a time, so that both the reads and the writes stay in cache.
    for (chunk, origins_here) in origins.chunks(16).enumerate() {
        let row = |&(run, row): &(usize, usize)| &series.runs()[run].values[choose(row) * size..];
        let rows: Vec<_> = origins_here.iter().map(row).collect();
        for (concept, column) in block.chunks_exact_mut(origins.len()).enumerate() {
            column[16 * chunk..].iter_mut().zip(&rows).for_each(|(cell, row)| *cell = row[concept]);
        }
    }
    block
}
