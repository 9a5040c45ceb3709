//! Boxes that hold every state.

use crate::{Interval, System};

/// The feasible activation bounds of Concepción and others, Eqs. 8 to 11 of the FCM survey: for
/// each step from 0 to `steps`, an interval for each concept that holds it whatever the start.
///
/// They use the rule's effective matrix and bias, and begin at the activation's whole range. Under
/// the quasi-nonlinear rule a⁰ ranges over it too. For an activation that is not monotone they stay
/// at that range. A box that closes proves one attractor; one that stays open proves nothing.
///
/// ```
/// use fcm_core::{Map, Settings, activation::Tanh, rule::Classic};
/// use fcm_theory::{System, feasible_bounds};
///
/// let map = Map::from_rows(["A", "B"], &[[0.0, 1.0], [1.0, 0.0]])?;
/// let system = System::new(&map, &Settings::new(Classic, Tanh::new(0.5)), &[])?;
/// assert!(feasible_bounds(&system, 20)[20][0].width() < 1e-5);
/// # Ok::<(), fcm_core::Error>(())
/// ```
pub fn feasible_bounds(system: &System, steps: usize) -> Vec<Vec<Interval>> {
    let mut boxes = vec![system.initial.clone()];
    for step in 0..steps {
        let next = |concept| {
            let raw = raw_range(system, concept, |lag| &boxes[step.saturating_sub(lag)]);
            system.blend(concept, system.image(concept, raw))
        };
        boxes.push((0..system.size()).map(next).collect());
    }
    boxes
}

/// A box that every run enters and never leaves, with the raw inputs that occur in it.
#[derive(Clone, Debug)]
pub(crate) struct Enclosure {
    pub(crate) state: Vec<Interval>,
    pub(crate) raw: Vec<Interval>,
}

impl Enclosure {
    pub(crate) fn new(system: &System) -> Self {
        let raw = (0..system.size()).map(|at| raw_range(system, at, |_| &system.initial)).collect();
        Self { state: system.initial.clone(), raw }
    }

    /// Takes up to `steps` steps of Eqs. 8 to 11, and stops early once they change nothing much.
    pub(crate) fn shrink(&mut self, system: &System, steps: usize) {
        for _ in 0..steps {
            if self.step(system) < 1e-13 {
                break;
            }
        }
    }

    /// Returns the most by which any raw range narrowed.
    pub(crate) fn step(&mut self, system: &System) -> f64 {
        for (concept, state) in self.state.iter_mut().enumerate() {
            *state = system.blend(concept, system.image(concept, self.raw[concept]));
        }
        let mut gain = 0.0_f64;
        for (concept, raw) in self.raw.iter_mut().enumerate() {
            let narrower = raw.meet(raw_range(system, concept, |_| &self.state));
            gain = gain.max(raw.width() - narrower.width());
            *raw = narrower;
        }
        gain
    }

    pub(crate) fn slopes(&self, system: &System) -> Vec<Interval> {
        self.raw.iter().enumerate().map(|(concept, &raw)| system.slopes(concept, raw)).collect()
    }
}

/// Eqs. 8 and 9, with room for rounding in the sum and in the activations that it adds up.
pub(crate) fn raw_range<'a>(
    system: &System,
    concept: usize,
    past: impl Fn(usize) -> &'a [Interval],
) -> Interval {
    let (edges, mut sum) = (&system.incoming[concept], system.bias[concept]);
    let mut size = sum.magnitude();
    for edge in edges {
        sum = sum + edge.weight * past(edge.lag)[edge.cause];
        size += edge.weight.magnitude();
    }
    sum.widened((edges.len() + 8) as f64 * f64::EPSILON * size)
}
