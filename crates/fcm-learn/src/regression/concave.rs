//! Zhang's minimax concave penalty.

use faer::Mat;
use fcm_data::numeric::Moments;
use fcm_data::{Bounds, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::solvers::each_effect;
use super::validation::{Validator, falling_penalties};
use super::{Design, finish};
use crate::{Fit, Learner, Problem, Result, Watch};

const MOST_SWEEPS: usize = 500;

/// Minimises `mean squared error / 2 + Σ ρ(w)`, where ρ begins as the lasso's `penalty * |w|` and levels off
/// at `|w| = concavity * penalty`. Strong edges are not shrunk, so it needs no weak ones to make up for
/// that. It spares each concept's weight on its own last value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MinimaxConcave {
    /// With none, it is chosen by validation over whole runs, or over blocks of rows.
    #[serde(serialize_with = "params::optional_number")]
    #[schemars(range(min = 0, max = 1e12))]
    pub penalty: Option<f64>,
    /// Zhang's γ. The greater it is, the more like the lasso.
    #[schemars(range(min = 1.1, max = 1e6))]
    pub concavity: f64,
}

impl Default for MinimaxConcave {
    fn default() -> Self {
        Self { penalty: None, concavity: 3.0 }
    }
}

impl Learner for MinimaxConcave {
    fn name(&self) -> &'static str {
        "mcp"
    }

    fn is_regression(&self) -> bool {
        true
    }

    fn takes_moments(&self) -> bool {
        true
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        let design = Design::new(problem, problem.bounds())?;
        let mut validator = Validator::new(&design, self.penalty.is_none(), watch);
        let roughly = |moments: &Moments, penalty: f64, coefficients: &mut Mat<f64>| {
            self.improve(moments, &design.bounds, [penalty, 0.003 * penalty], coefficients)
        };
        let penalty = self
            .penalty
            .map_or_else(|| Ok::<_, crate::Error>(validator.along_path(1.0, 3, roughly)?.0), Ok)?;
        // It is not convex, so the solution is the one that greater penalties lead to.
        let mut coefficients = design.zeros();
        for greater in falling_penalties(1.0).take_while(|&greater| greater > penalty) {
            roughly(design.all(), greater, &mut coefficients)?;
        }
        self.improve(design.all(), &design.bounds, [penalty, 1e-9], &mut coefficients)?;
        Ok(validator.describe(finish(&design, &coefficients)?, penalty, self.penalty.is_none()))
    }
}

impl MinimaxConcave {
    /// Coordinate descent, until no coefficient moves by more than the tolerance.
    fn improve(
        &self,
        moments: &Moments,
        bounds: &[Bounds],
        [penalty, tolerance]: [f64; 2],
        coefficients: &mut Mat<f64>,
    ) -> Result<()> {
        each_effect(coefficients, bounds, |effect, bounds, column| {
            let mut rests = moments.cross.col_as_slice(effect).to_vec();
            let take = |rests: &mut [f64], input: usize, step: f64| {
                let entries = moments.gram.col_as_slice(input).iter().filter(|_| step != 0.0);
                entries.zip(rests).for_each(|(entry, rest)| *rest -= entry * step);
            };
            (0..column.len())
                .filter(|&input| column[input] != 0.0)
                .for_each(|input| take(&mut rests, input, column[input]));
            for _ in 0..MOST_SWEEPS {
                let mut largest = 0.0_f64;
                for (input, value) in column.iter_mut().enumerate() {
                    let square = moments.gram[(input, input)];
                    let best = self.best(
                        rests[input] + square * *value,
                        square,
                        if input == effect { 0.0 } else { penalty },
                    );
                    let step = bounds[input].nearest(best) - *value;
                    if step != 0.0 {
                        take(&mut rests, input, step);
                        (*value, largest) = (bounds[input].nearest(best), largest.max(step.abs()));
                    }
                }
                if largest <= tolerance {
                    break;
                }
            }
            Ok(())
        })
    }

    /// One coefficient while the others stay. `square` is its input's mean square.
    fn best(&self, pull: f64, square: f64, penalty: f64) -> f64 {
        match pull.abs() {
            size if square < 1e-12 || size <= penalty => 0.0,
            size if size >= self.concavity * penalty * square => pull / square,
            size => (size - penalty).copysign(pull) / (square - self.concavity.recip()),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn firm_thresholding_matches_a_hand_calculation() {
        let best =
            |pull| super::MinimaxConcave { penalty: None, concavity: 2.0 }.best(pull, 1.0, 1.0);
        assert_eq!([0.9, -1.5, 2.0, 7.0].map(best), [0.0, -1.0, 2.0, 7.0]);
    }
}
