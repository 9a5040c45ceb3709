//! Changes and amounts: an activation is a relative change, and each step multiplies an amount by one
//! plus that change. Built from a description; the update and its reading are ours.

use fcm_core::{Outcome, Run};
use serde::Serialize;

/// A run's amounts, with a value for each concept.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Amounts {
    /// The changes of all steps, from step 0 on.
    pub summed_change: Vec<f64>,
    /// After the last step.
    pub amount: Vec<f64>,
    /// The share by which each amount goes on growing in a step, over a period if the run is a cycle.
    /// It is 0 for one that has settled, and the list is `None` if the run is undecided.
    pub growth: Option<Vec<f64>>,
}

impl Amounts {
    /// From the amounts at the `start`, a run, its `states` from step 0 on, and its tolerance.
    ///
    /// ```
    /// use fcm_analysis::amounts::Amounts;
    /// use fcm_core::{Outcome, Run};
    ///
    /// let run = Run { outcome: Outcome::FixedPoint, steps: 2, state: vec![0.0], range: None };
    /// let found = Amounts::of(&[10.0], &run, &[vec![0.5], vec![-0.5], vec![0.0]], 1e-9);
    /// assert_eq!((found.amount, found.growth), (vec![7.5], Some(vec![0.0])));
    /// ```
    pub fn of(start: &[f64], run: &Run, states: &[Vec<f64>], tolerance: f64) -> Self {
        let factor = |states: &[Vec<f64>], at: usize| {
            states
                .iter()
                .filter_map(|state| state.get(at))
                .map(|change| 1.0 + change)
                .product::<f64>()
        };
        let period = run.outcome.period().unwrap_or(1).min(states.len());
        // A dying change is still many tolerances from 0 when its steps fall below one.
        let growth = |at: usize| {
            let growth =
                factor(&states[states.len() - period..], at).powf((period as f64).recip()) - 1.0;
            if growth.abs() <= (1e3 * tolerance).min(0.005) { 0.0 } else { growth }
        };
        let (concepts, is_decided) = (0..start.len(), run.outcome != Outcome::Undecided);
        let sum = |at| {
            states.iter().filter_map(|state| state.get(at)).fold(0.0, |sum, change| sum + change)
        };
        Self {
            summed_change: concepts.clone().map(sum).collect(),
            amount: concepts.clone().map(|at| start[at] * factor(states, at)).collect(),
            growth: is_decided.then(|| concepts.map(growth).collect()),
        }
    }

    /// Whether every amount has stopped moving.
    pub fn is_settled(&self) -> bool {
        self.growth.as_ref().is_some_and(|growth| growth.iter().all(|&growth| growth == 0.0))
    }
}
