use faer::MatRef;
use fcm_data::observer::unwatched;
use fcm_data::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Design, closed, finish, reported, solvers};
use crate::gradient::{Descent, LossFunction};
use crate::{Fit, Learner, Problem, Result, Watch};

/// Bounded least squares with a reward for entropy. It minimises `mean squared error + penalty * Σ p ln p`, where
/// `p = (weight / limit + 1) / 2`. That is convex, so it has one solution even where many maps fit equally well.
/// The reward is greatest at `p = 1/e`, so a weight that the data leave open comes out at about -0.26 of the limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MaximumEntropy {
    /// The factor on the entropy, beside the error of standardised values.
    #[schemars(range(min = 0, max = 1e12))]
    pub penalty: f64,
    /// The largest magnitude of a weight that has no other bound.
    #[schemars(range(max = 1e12), extend("exclusiveMinimum" = 0))]
    pub limit: f64,
}

/// The loss of one concept's standardised weights.
struct EntropyLoss<'a> {
    gram: MatRef<'a, f64>,
    cross: &'a [f64],
    square: f64,
    penalty: f64,
    /// Where each one's `p` is 1.
    reaches: Vec<f64>,
}

impl Default for MaximumEntropy {
    fn default() -> Self {
        Self { penalty: 0.01, limit: 1.0 }
    }
}

impl Learner for MaximumEntropy {
    fn name(&self) -> &'static str {
        "max-entropy"
    }

    fn takes_moments(&self) -> bool {
        true
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        let bounds = closed(problem.bounds(), self.limit)?;
        let design = Design::new(problem, &bounds)?;
        let moments = design.all();
        let mut coefficients = solvers::ridge(moments, &design.bounds, 0.0)?.coefficients;
        solvers::each_effect(&mut coefficients, &design.bounds, |effect, bounds, column| {
            let reach = |input: usize| {
                let limit = self.limit * design.coefficient_per_weight(input, effect);
                limit.max(-bounds[input].low()).max(bounds[input].high())
            };
            let mut loss = EntropyLoss {
                gram: moments.gram.as_ref(),
                cross: moments.cross.col_as_slice(effect),
                square: moments.squares[effect],
                penalty: self.penalty,
                reaches: (0..bounds.len()).map(reach).collect(),
            };
            let found = Descent::default().minimise(&mut loss, column, bounds, unwatched());
            column.copy_from_slice(&found.map_err(|_| fcm_data::Error::Numerical)?.point);
            Ok(())
        })?;
        let fit = Fit { penalty: Some(self.penalty), ..finish(&design, &coefficients)? };
        Ok(reported(fit, watch))
    }
}

impl LossFunction for EntropyLoss<'_> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let mut loss = self.square;
        for (input, (&value, slope)) in point.iter().zip(gradient).enumerate() {
            let fitted = self.gram.col(input).iter().zip(point).map(|(g, w)| g * w).sum::<f64>();
            let share = (value / self.reaches[input]).midpoint(1.0).max(1e-12);
            // With 1/e for each weight, the loss is never below 0.
            let entropy = share * share.ln() + (-1.0_f64).exp();
            loss += value * (fitted - 2.0 * self.cross[input]) + self.penalty * entropy;
            *slope = 2.0 * (fitted - self.cross[input])
                + self.penalty * (share.ln() + 1.0) / (2.0 * self.reaches[input]);
        }
        loss
    }
}
