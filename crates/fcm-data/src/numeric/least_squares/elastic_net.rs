use faer::{Col, ColRef, Mat, MatRef};

use super::LEAST_PENALTY;
use crate::Bounds;
use crate::numeric::Cholesky;

const MOST_SWEEPS: usize = 2000;

/// Minimises `mean squared error / 2 + l1 * Σ|c| + l2 * Σc² / 2` within bounds. Coordinate descent
/// finds the inputs that matter, and Newton steps among those spare it the crawl that correlated
/// inputs would cause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElasticNetSolver {
    /// The penalty on magnitudes, which sets coefficients to exactly 0.
    pub l1: f64,
    /// The penalty on squares.
    pub l2: f64,
    /// An input that is not penalised.
    pub spared: Option<usize>,
    /// It has converged when no coefficient would move the predictions by more than this.
    pub tolerance: f64,
}

/// The inputs that are being worked on, with their moments side by side.
struct Active {
    terms: Vec<Term>,
    gram: Mat<f64>,
    values: Vec<f64>,
    /// Each input's moment with the residual.
    rests: Vec<f64>,
}

/// One input's penalties and bounds.
#[derive(Clone, Copy)]
struct Term {
    l1: f64,
    l2: f64,
    bounds: Bounds,
}

impl ElasticNetSolver {
    /// Improves one target's coefficients in place, so that a nearby solution makes it quick.
    pub fn solve(
        &self,
        gram: MatRef<'_, f64>,
        cross: &[f64],
        bounds: &[Bounds],
        coefficients: &mut [f64],
    ) {
        coefficients
            .iter_mut()
            .zip(bounds)
            .for_each(|(value, bounds)| *value = bounds.nearest(*value));
        let term = |input: usize| {
            let share = f64::from(self.spared != Some(input));
            Term { l1: share * self.l1, l2: share * self.l2, bounds: bounds[input] }
        };
        let mut sweeps = 0;
        while sweeps < MOST_SWEEPS {
            let mut inputs: Vec<_> =
                (0..cross.len()).filter(|&at| coefficients[at] != 0.0).collect();
            let mut rests = ColRef::from_slice(cross).to_owned();
            for &input in &inputs {
                let value = coefficients[input];
                faer::zip!(&mut rests, gram.col(input))
                    .for_each(|faer::unzip!(rest, entry)| *rest -= entry * value);
            }
            let wants_in =
                |at: usize| term(at).best(gram[(at, at)], 0.0, rests[at]).abs() > self.tolerance;
            let mut entering: Vec<_> =
                (0..cross.len()).filter(|&at| coefficients[at] == 0.0 && wants_in(at)).collect();
            if entering.is_empty() && sweeps > 0 {
                return;
            }
            // Inputs that repeat each other all want in, though the strongest few will do.
            entering.sort_by(|&a, &b| rests[b].abs().total_cmp(&rests[a].abs()));
            entering.truncate(inputs.len().max(32));
            inputs.extend(entering);
            inputs.sort_unstable();
            let mut active = Active {
                terms: inputs.iter().map(|&at| term(at)).collect(),
                gram: Mat::from_fn(inputs.len(), inputs.len(), |i, j| gram[(inputs[i], inputs[j])]),
                values: inputs.iter().map(|&at| coefficients[at]).collect(),
                rests: inputs.iter().map(|&at| rests[at]).collect(),
            };
            // A Newton step costs about as much as this many sweeps.
            let period = 3 + inputs.len() / 30;
            for round in 1.. {
                sweeps += 1;
                if active.sweep() <= self.tolerance || sweeps >= MOST_SWEEPS {
                    break;
                } else if round % period == 0 {
                    active.newton_step();
                }
            }
            inputs.iter().zip(active.values).for_each(|(&at, value)| coefficients[at] = value);
        }
    }
}

impl Active {
    /// Returns the largest move of the predictions.
    fn sweep(&mut self) -> f64 {
        let mut largest = 0.0_f64;
        for (at, term) in self.terms.iter().enumerate() {
            let column = self.gram.col_as_slice(at);
            let next = term.best(column[at], self.values[at], self.rests[at]);
            let step = next - std::mem::replace(&mut self.values[at], next);
            if step != 0.0 {
                self.rests.iter_mut().zip(column).for_each(|(rest, entry)| *rest -= entry * step);
                largest = largest.max(step * step * column[at]);
            }
        }
        largest.sqrt()
    }

    /// A Newton step for the coefficients that are neither 0 nor on a bound. None changes its sign.
    fn newton_step(&mut self) {
        let (terms, values) = (&self.terms, &self.values);
        let is_inside =
            |at: usize| terms[at].bounds.low() < values[at] && values[at] < terms[at].bounds.high();
        let free: Vec<_> =
            (0..values.len()).filter(|&at| values[at] != 0.0 && is_inside(at)).collect();
        let curvature = Mat::from_fn(free.len(), free.len(), |i, j| {
            self.gram[(free[i], free[j])]
                + if i == j { terms[free[i]].l2 + LEAST_PENALTY } else { 0.0 }
        });
        let pull = |at: usize| {
            self.rests[at] - terms[at].l2 * values[at] - terms[at].l1.copysign(values[at])
        };
        let Ok(factor) = Cholesky::new(curvature.as_ref()) else { return };
        let mut direction = Col::from_fn(free.len(), |at| pull(free[at]));
        factor.solve(direction.as_mat_mut());
        for length in [1.0, 0.5, 0.2, 0.05] {
            let mut next = values.clone();
            for (&at, step) in free.iter().zip(direction.iter()) {
                let moved = values[at] + length * step;
                next[at] =
                    terms[at].bounds.nearest(if moved * values[at] < 0.0 && terms[at].l1 > 0.0 {
                        0.0
                    } else {
                        moved
                    });
            }
            let steps = Col::from_fn(values.len(), |at| next[at] - values[at]);
            let explained = &self.gram * &steps;
            let change = |at: usize| {
                steps[at] * (explained[at] / 2.0 - self.rests[at]) + terms[at].penalty(next[at])
                    - terms[at].penalty(values[at])
            };
            if free.iter().map(|&at| change(at)).sum::<f64>() < 0.0 {
                self.rests.iter_mut().zip(explained.iter()).for_each(|(rest, part)| *rest -= part);
                self.values = next;
                return;
            }
        }
    }
}

impl Term {
    /// The best value of the coefficient while the others stay.
    fn best(self, square: f64, value: f64, rest: f64) -> f64 {
        let pull = rest + square * value;
        let shrunk = (pull.abs() - self.l1).max(0.0).copysign(pull);
        self.bounds.nearest(if square > 1e-12 { shrunk / (square + self.l2) } else { 0.0 })
    }

    fn penalty(self, value: f64) -> f64 {
        self.l1 * value.abs() + self.l2 * value * value / 2.0
    }
}
