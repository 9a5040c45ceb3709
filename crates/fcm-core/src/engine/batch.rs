use crate::error::{check_finite, check_index, check_len};
use crate::{CycleRange, Error, Outcome, Result, Run};

/// Runs for an [`Engine`](super::Engine): each has a start state and clamps, in activation units.
#[derive(Clone, Debug)]
pub struct Batch {
    size: usize,
    starts: Vec<f64>,
    /// Empty for as long as every run's a⁰ is its start.
    anchors: Vec<f64>,
    clamps: Vec<(usize, f64)>,
    /// Where each run's clamps end.
    clamp_ends: Vec<usize>,
    /// Each with its run, in the order of the runs.
    changes: Vec<(usize, EdgeChange)>,
}

/// How one run's [`Step`](crate::Step) differs from the engine's, in one edge of the first lag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeChange {
    /// The cause.
    pub from: usize,
    /// The effect.
    pub to: usize,
    /// What is added to the edge's entry in the step's matrix.
    pub weight: f64,
    /// What is added to the effect's bias.
    pub bias: f64,
}

/// The results of a [`Batch`], in its order. An engine gives activations, and a simulator the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Runs {
    pub(super) size: usize,
    pub(super) states: Vec<f64>,
    pub(super) endings: Vec<Ending>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Ending {
    pub(super) outcome: Outcome,
    pub(super) steps: usize,
    pub(super) range: Option<Box<CycleRange>>,
}

impl Batch {
    /// An empty batch for a map of `size` concepts.
    pub fn new(size: usize) -> Self {
        Self {
            size,
            starts: vec![],
            anchors: vec![],
            clamps: vec![],
            clamp_ends: vec![],
            changes: vec![],
        }
    }

    pub(crate) fn with_capacity(size: usize, runs: usize) -> Self {
        Self {
            starts: Vec::with_capacity(size * runs),
            clamp_ends: Vec::with_capacity(runs),
            ..Self::new(size)
        }
    }

    /// Runs without clamps, from start states that lie end to end.
    ///
    /// # Errors
    /// If the values are not whole states, or not finite.
    pub fn from_starts(size: usize, starts: Vec<f64>) -> Result<Self> {
        let runs = starts.len().div_ceil(size.max(1));
        check_len("start values", runs * size, starts.len())?;
        check_values(&starts)?;
        Ok(Self { starts, clamp_ends: vec![0; runs], ..Self::new(size) })
    }

    /// Adds a run whose `(concept, level)` clamps hold from step 0.
    ///
    /// # Errors
    /// If the state has another size, a clamp names no concept, or a value is not finite.
    pub fn push(&mut self, start: &[f64], clamps: &[(usize, f64)]) -> Result<()> {
        let first = self.starts.len();
        self.push_anchored(start, start, clamps)?;
        clamps.iter().for_each(|&(concept, level)| self.starts[first + concept] = level);
        Ok(())
    }

    /// Adds a run that begins exactly at `first`, has `anchor` for the a⁰ of its step, and is
    /// clamped after each step. Of two clamps on one concept, the later wins.
    ///
    /// # Errors
    /// As for [`push`](Self::push).
    pub fn push_anchored(
        &mut self,
        first: &[f64],
        anchor: &[f64],
        clamps: &[(usize, f64)],
    ) -> Result<()> {
        for state in [first, anchor] {
            check_len("start values", self.size, state.len())?;
            check_values(state)?;
        }
        for &(concept, level) in clamps {
            check_index(concept, self.size)?;
            check_finite(|| "a clamp".into(), level)?;
        }
        if !self.anchors.is_empty() || first != anchor {
            self.anchors.extend_from_slice(&self.starts[self.anchors.len()..]);
            self.anchors.extend_from_slice(anchor);
        }
        self.starts.extend_from_slice(first);
        self.clamps.extend_from_slice(clamps);
        self.clamp_ends.push(self.clamps.len());
        Ok(())
    }

    /// Changes an edge for the last run alone, so that many variants of a map can share its weights.
    ///
    /// # Errors
    /// If there is no run or no such concept, or an amount is not finite.
    pub fn change_edge(&mut self, change: EdgeChange) -> Result<()> {
        let run = self
            .len()
            .checked_sub(1)
            .ok_or_else(|| Error::invalid("the number of runs", 0.0, "at least 1"))?;
        check_index(change.from.max(change.to), self.size)?;
        check_finite(|| "an edge's change".into(), change.weight + change.bias)?;
        self.changes.push((run, change));
        Ok(())
    }

    /// Every run begins at this state, and keeps its a⁰.
    pub(crate) fn move_starts(&mut self, state: &[f64]) {
        let starts = std::mem::replace(&mut self.starts, state.repeat(self.clamp_ends.len()));
        if self.anchors.is_empty() {
            self.anchors = starts;
        }
    }

    pub(super) fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    pub(super) fn changes(&self, run: usize) -> impl Iterator<Item = EdgeChange> {
        let later = &self.changes[self.changes.partition_point(|&(other, _)| other < run)..];
        later.iter().take_while(move |&&(other, _)| other == run).map(|&(_, change)| change)
    }

    /// The number of runs.
    pub fn len(&self) -> usize {
        self.clamp_ends.len()
    }

    /// Whether there are no runs.
    pub fn is_empty(&self) -> bool {
        self.clamp_ends.is_empty()
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// The state in which a run begins. Like indexing, it panics if there is no such run.
    pub fn start(&self, run: usize) -> &[f64] {
        &self.starts[run * self.size..][..self.size]
    }

    /// A run's a⁰. Like indexing, it panics if there is no such run.
    pub fn anchor(&self, run: usize) -> &[f64] {
        let anchors = if self.anchors.is_empty() { &self.starts } else { &self.anchors };
        &anchors[run * self.size..][..self.size]
    }

    /// A run's clamps. Like indexing, it panics if there is no such run.
    pub fn clamps(&self, run: usize) -> &[(usize, f64)] {
        let start = run.checked_sub(1).map_or(0, |before| self.clamp_ends[before]);
        &self.clamps[start..self.clamp_ends[run]]
    }
}

impl Runs {
    /// The state of each run, as [`Run::state`] describes it.
    pub fn states(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.states.chunks_exact(self.size)
    }

    /// The outcome of each run.
    pub fn outcomes(&self) -> impl ExactSizeIterator<Item = Outcome> {
        self.endings.iter().map(|ending| ending.outcome)
    }

    /// The steps that each run took.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = usize> {
        self.endings.iter().map(|ending| ending.steps)
    }

    /// Changes each state, and both ends of each cycle's range.
    pub fn each_state(&mut self, change: impl Fn(&mut [f64])) {
        self.states.chunks_exact_mut(self.size).for_each(&change);
        for range in self.endings.iter_mut().filter_map(|ending| ending.range.as_mut()) {
            change(&mut range.low);
            change(&mut range.high);
        }
    }

    /// A copy of each whole result.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Run> {
        self.states().zip(&self.endings).map(|(state, ending)| Run {
            outcome: ending.outcome,
            steps: ending.steps,
            state: state.to_vec(),
            range: ending.range.as_deref().cloned(),
        })
    }
}

fn check_values(values: &[f64]) -> Result<()> {
    // One pass without a branch, which vectorises.
    match values.iter().fold(true, |all, value| all & value.is_finite()) {
        true => Ok(()),
        false => {
            values.iter().try_for_each(|&value| check_finite(|| "a start value".into(), value))
        }
    }
}
