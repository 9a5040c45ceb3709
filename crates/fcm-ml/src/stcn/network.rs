//! The network's steps, and how each is learned.

use fcm_data::{Random, Result, Samples};
use rayon::prelude::*;

use super::curve::Curve;
use super::table::Table;

/// Fixed weights, and each concept's activation at each step so far.
pub(super) struct Network<'a> {
    table: &'a Table,
    /// A row for each concept, with the weights into it.
    incoming: Samples,
    steps: Vec<Vec<Curve>>,
}

/// A row on its way through the network. Its known cells are held, so only its blanks move.
pub(super) struct Run {
    pub(super) blanks: Vec<usize>,
    /// What the known cells send to each blank.
    evidence: Vec<f64>,
    /// Each blank's value so far.
    pub(super) state: Vec<f64>,
}

/// The run of a row in which one known cell was hidden. That is its first blank.
pub(super) struct Trial {
    run: Run,
    truth: f64,
}

/// Trials for each column.
pub(super) type Trials = Vec<Vec<Trial>>;

impl<'a> Network<'a> {
    pub(super) fn new(table: &'a Table, incoming: Samples) -> Self {
        Self { table, incoming, steps: Vec::new() }
    }

    /// Each column is hidden in up to `most` of these rows, which must be in a random order.
    pub(super) fn trials(&self, rows: &[usize], most: usize, seed: u64) -> Trials {
        let of_column = |column: usize| {
            let mut random = Random::branch(seed, column as u64);
            let cells = rows.iter().map(|&row| (row, self.table.cells.row(row)[column]));
            let trial = |(row, truth)| Trial {
                run: self.start(row, self.table.blanks_with(row, column, &mut random)),
                truth,
            };
            cells.filter(|(_, cell)| !cell.is_nan()).take(most).map(trial).collect()
        };
        (0..self.incoming.len()).into_par_iter().map(of_column).collect()
    }

    /// Fits every concept's activation for one more step, and takes that step. Earlier ones stay as they are.
    pub(super) fn learn_step(&mut self, trials: &mut Trials) -> Result<()> {
        let fit = |trials: &Vec<Trial>| {
            Curve::fit(trials.iter().map(|trial| (self.raw(&trial.run, 0), trial.truth)).collect())
        };
        let curves = trials.par_iter().map(fit).collect::<Result<_>>()?;
        self.steps.push(curves);
        self.take_last_step(trials);
        Ok(())
    }

    pub(super) fn take_last_step(&self, trials: &mut Trials) {
        let Some(curves) = self.steps.last() else { return };
        trials.par_iter_mut().for_each(|trials| {
            trials.iter_mut().for_each(|trial| self.step(curves, &mut trial.run));
        });
    }

    /// A row's real blanks, after every step.
    pub(super) fn fill(&self, row: usize) -> Run {
        let cells = self.table.cells.row(row);
        let mut run = self.start(row, (0..cells.len()).filter(|&at| cells[at].is_nan()).collect());
        // A row that tells nothing keeps the means.
        if run.blanks.len() < cells.len() {
            self.steps.iter().for_each(|curves| self.step(curves, &mut run));
        }
        run
    }

    /// Blanks start at their means.
    fn start(&self, row: usize, blanks: Vec<usize>) -> Run {
        let mut known = self.table.cells.row(row).to_vec();
        blanks.iter().for_each(|&at| known[at] = 0.0);
        let evidence =
            |&at: &usize| known.iter().zip(self.incoming.row(at)).map(|(a, w)| a * w).sum();
        Run {
            evidence: blanks.iter().map(evidence).collect(),
            state: vec![0.0; blanks.len()],
            blanks,
        }
    }

    /// The input of one of a run's blanks.
    fn raw(&self, run: &Run, blank: usize) -> f64 {
        let weights = self.incoming.row(run.blanks[blank]);
        let others = run.blanks.iter().zip(&run.state).map(|(&from, value)| weights[from] * value);
        run.evidence[blank] + others.sum::<f64>()
    }

    fn step(&self, curves: &[Curve], run: &mut Run) {
        let next = |(blank, &column): (usize, &usize)| {
            let [low, high] = self.table.ranges[column];
            curves[column].at(self.raw(run, blank)).clamp(low, high)
        };
        run.state = run.blanks.iter().enumerate().map(next).collect();
    }
}

impl Trial {
    /// The hidden value, and the network's estimate of it.
    pub(super) fn outcome(&self) -> (f64, f64) {
        (self.truth, self.run.state[0])
    }
}
