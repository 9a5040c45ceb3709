//! A scenario's run beside its baseline.

use fcm_core::{Outcome, Run};

#[derive(Clone, Copy)]
pub(crate) struct Comparison<'a> {
    pub(crate) baseline: &'a Run,
    pub(crate) run: &'a Run,
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(baseline: &'a Run, run: &'a Run) -> Self {
        Self { baseline, run }
    }

    /// That of the less settled run.
    pub(crate) fn outcome(self) -> Outcome {
        match (self.baseline.outcome, self.run.outcome) {
            (_, Outcome::Undecided) => Outcome::Undecided,
            (Outcome::FixedPoint, other) | (other, _) => other,
        }
    }

    /// Each concept's change, unless a run is undecided.
    pub(crate) fn settled_change(self) -> Option<Vec<f64>> {
        (self.outcome() != Outcome::Undecided).then(|| self.run.change_from(self.baseline))
    }

    /// The same, with NaN for none.
    pub(crate) fn change(self) -> Vec<f64> {
        self.settled_change().unwrap_or_else(|| vec![f64::NAN; self.run.state.len()])
    }
}
