//! A loss that resists outliers.

use faer::{Mat, Scale};
use fcm_data::numeric::{Moments, product};
use fcm_data::params;
use fcm_data::statistics::median;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Design, Ridge, solvers};
use crate::{Fit, Learner, Problem, Result, Watch};

const ROUNDS: usize = 40;

/// Ridge regression in which a residual e costs `(1 + s) e² / (|e| + s)`: a square while it is small, and
/// a magnitude when it is large. For each concept, s is 1.48 times the median size of the residuals of least squares.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AdaptiveLoss {
    /// With none, it is chosen by validation over whole runs, or over blocks of rows.
    #[serde(serialize_with = "params::optional_number")]
    #[schemars(range(min = 0, max = 1e12))]
    pub penalty: Option<f64>,
    /// Whether to drop the edges that validation does not need.
    pub prunes: bool,
}

impl Default for AdaptiveLoss {
    fn default() -> Self {
        Self { penalty: None, prunes: true }
    }
}

impl Learner for AdaptiveLoss {
    fn name(&self) -> &'static str {
        "adaptive-loss"
    }

    fn is_regression(&self) -> bool {
        true
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        let mut design = Design::new(problem, problem.bounds())?;
        let penalty = self.penalty.unwrap_or_else(|| design.light_penalty());
        design.replace_targets(&pseudo_observations(&design, penalty)?);
        Ridge { penalty: self.penalty, prunes: self.prunes }.fit_design(&design, watch)
    }
}

/// Targets whose least-squares fit is the one of least loss. Each lies at its prediction plus the loss's
/// slope there, which is bounded. Unlike weights for the rows, they leave all concepts one matrix of moments.
fn pseudo_observations(design: &Design<'_>, penalty: f64) -> Result<Mat<f64>> {
    let (inputs, targets, mut moments) =
        (design.inputs(), design.targets(), Moments::clone(design.all()));
    let (rows, mut sizes, mut adjusted) = (inputs.nrows(), Vec::new(), targets.to_owned());
    let mut levels = vec![0.0; targets.ncols()];
    for round in 1..=ROUNDS {
        let predicted = product(
            inputs,
            solvers::ridge(&moments, &design.bounds, penalty)?.coefficients.as_ref(),
        );
        for (effect, level) in levels.iter_mut().enumerate() {
            let residual = |row: usize| targets[(row, effect)] - predicted[(row, effect)] - *level;
            if round == 1 {
                sizes.push(
                    (1.48 * median((0..rows).map(|row| residual(row).abs())).unwrap_or(0.0))
                        .max(1e-12),
                );
            }
            let size = sizes[effect];
            let nearness = |row: usize| size / (residual(row).abs() + size);
            // At the end, the loss's mean curvature gives the residuals the spread that tests of edges expect.
            let curvature = if round < ROUNDS {
                1.0
            } else {
                (0..rows).map(|row| nearness(row).powi(3)).sum::<f64>() / rows as f64
            };
            for row in 0..rows {
                let slope = residual(row) * nearness(row) * (1.0 + nearness(row)) / 2.0;
                adjusted[(row, effect)] = predicted[(row, effect)] + *level + slope / curvature;
            }
            *level = if design.problem.has_bias {
                adjusted.col(effect).sum() / rows as f64
            } else {
                0.0
            };
        }
        moments.cross =
            product(inputs.transpose(), adjusted.as_ref()) * Scale((rows as f64).recip());
    }
    Ok(adjusted)
}
