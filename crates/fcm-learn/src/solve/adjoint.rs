//! Implicit differentiation: how one concept's fixed point moves with every clamp, for the cost of one run.

use fcm_core::{Simulator, Step};

/// The slopes are good enough once no step changes them by more.
const TOLERANCE: f64 = 1e-9;

pub(super) struct Adjoint {
    step: Step,
    /// `(cause, effect, weight)` of all lags, which are alike at a fixed point.
    edges: Vec<(usize, usize, f64)>,
    max_steps: usize,
}

impl Adjoint {
    /// `None` for a map that has no lowered step, or whose activation couples its concepts.
    pub(super) fn of(simulator: &Simulator<'_>) -> Option<Self> {
        let settings = simulator.settings();
        let step = Step::new(simulator.map(), settings)
            .ok()
            .filter(|_| !settings.activation.couples_concepts())?;
        let edges = step.matrices().iter().flat_map(|matrix| matrix.edges()).collect();
        Some(Self { step, edges, max_steps: settings.conventions.max_steps })
    }

    /// For each goal, its slope by the level of each clamped concept, all in activation units. `None` if the
    /// activation has no derivative, or the iteration does not settle.
    pub(super) fn slopes(
        &self,
        fixed_point: &[f64],
        clamps: &[(usize, f64)],
        goals: impl Iterator<Item = usize>,
    ) -> Option<Vec<Vec<f64>>> {
        let mut gains = self.step.bias().to_vec();
        self.edges.iter().for_each(|&(from, to, weight)| gains[to] += weight * fixed_point[from]);
        for (gain, activation) in gains.iter_mut().zip(self.step.activations()) {
            activation.derivative(std::slice::from_mut(gain))?;
            *gain *= self.step.phi();
        }
        clamps.iter().for_each(|&(concept, _)| gains[concept] = 0.0);
        let gained = self.edges.iter().map(|&(from, to, weight)| (from, to, weight * gains[to]));
        let jacobian: Vec<_> = gained.filter(|edge| edge.2 != 0.0).collect();
        goals.map(|goal| self.pulled_back(&jacobian, goal)).collect()
    }

    /// Solves μ = e + Jμ, where e marks the goal.
    fn pulled_back(&self, jacobian: &[(usize, usize, f64)], goal: usize) -> Option<Vec<f64>> {
        let (mut slopes, mut next) = (vec![0.0; self.step.size()], vec![0.0; self.step.size()]);
        for _ in 0..self.max_steps {
            next.fill(0.0);
            next[goal] = 1.0;
            jacobian.iter().for_each(|&(from, to, gain)| next[from] += gain * slopes[to]);
            if next.iter().zip(&slopes).all(|(new, old)| (new - old).abs() <= TOLERANCE) {
                return Some(next);
            }
            std::mem::swap(&mut slopes, &mut next);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use fcm_core::{Map, Matrix, Scenario, Settings};

    use super::*;
    use crate::optimise::Random;

    #[test]
    fn the_slopes_match_central_differences() {
        let mut random = Random::new(4);
        let map =
            Map::unnamed(Matrix::dense(9, (0..81).map(|_| random.signed()).collect()).unwrap())
                .unwrap();
        let mut settings = Settings::default();
        settings.conventions.tolerance = 1e-14;
        let simulator = Simulator::new(&map, &settings).unwrap();
        let state = |level: f64| {
            simulator.run(&Scenario::default().clamp(2, level).clamp(5, 0.9)).unwrap().state
        };
        let adjoint = Adjoint::of(&simulator).unwrap();
        let slopes = adjoint.slopes(&state(0.3), &[(2, 0.3), (5, 0.9)], 0..9).unwrap();
        for (goal, slopes) in slopes.iter().enumerate() {
            let estimate = (state(0.3 + 1e-5)[goal] - state(0.3 - 1e-5)[goal]) / 2e-5;
            assert!(
                (slopes[2] - estimate).abs() < 1e-8,
                "{goal}: {} against {estimate}",
                slopes[2]
            );
        }
    }
}
