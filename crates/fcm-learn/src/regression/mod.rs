//! Linear regression of each concept's raw input on the states before it.
//!
//! The activation is inverted, so one solve gives the best weights for single steps. Inputs and
//! targets are standardised first, and penalties apply to the standardised weights.

mod adaptive;
mod concave;
mod design;
mod entropy;
mod prune;
mod resampling;
mod solvers;
mod validation;

pub use adaptive::AdaptiveLoss;
pub use concave::MinimaxConcave;
use design::Design;
pub(crate) use design::{is_collinear, raw_targets};
pub use entropy::MaximumEntropy;
use fcm_data::{Bounds, params};
pub(crate) use resampling::confidence;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use validation::Validator;

use crate::error::check;
use crate::{Fit, Horizon, Learner, Problem, Progress, Remark, Result, Watch};

/// The default learner. It minimises `mean squared error + penalty * Σ weight²`, and spares each
/// concept's weight on its own last value: that a series persists is no sign of overfitting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ridge {
    /// With none, it is chosen by validation over whole runs, or over blocks of rows.
    #[serde(serialize_with = "params::optional_number")]
    #[schemars(range(min = 0, max = 1e12))]
    pub penalty: Option<f64>,
    /// Whether to drop the edges that validation does not need.
    pub prunes: bool,
}

/// Minimises `mean squared error / 2 + penalty * (l1_share * Σ|w| + (1 - l1_share) * Σw² / 2)`, and
/// spares each concept's weight on its own last value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ElasticNet {
    /// With none, it is chosen by validation over whole runs, or over blocks of rows.
    #[serde(serialize_with = "params::optional_number")]
    #[schemars(range(min = 0, max = 1e12))]
    pub penalty: Option<f64>,
    /// The share of the penalty that is on magnitudes. At 1 it is the lasso.
    #[schemars(range(min = 0, max = 1))]
    pub l1_share: f64,
}

/// Ridge regression where each concept takes the penalty of greatest evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct BayesianRidge;

/// Least squares without a penalty. Of equally good weights it takes the smallest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pseudoinverse;

/// Least squares where the weights that have no bound of their own keep within ±`limit`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BoundedLeastSquares {
    /// The largest magnitude of a weight that has no other bound.
    #[schemars(range(max = 1e12), extend("exclusiveMinimum" = 0))]
    pub limit: f64,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { penalty: None, prunes: true }
    }
}

impl Learner for Ridge {
    fn name(&self) -> &'static str {
        "ridge"
    }

    fn is_regression(&self) -> bool {
        true
    }

    fn takes_moments(&self) -> bool {
        true
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        self.fit_design(&Design::new(problem, problem.bounds())?, watch)
    }
}

impl Ridge {
    fn fit_design(&self, design: &Design<'_>, watch: Watch<'_>) -> Result<Fit> {
        let mut validator = Validator::new(design, self.penalty.is_none() || self.prunes, watch);
        let penalty = self.penalty.map_or_else(|| validator.ridge_penalty(), Ok)?;
        let dense = solvers::ridge(design.all(), &design.bounds, penalty)?;
        let pruned = match self.prunes {
            true => prune::prune(&mut validator, &dense, penalty)?,
            false => None,
        };
        let mut fit = finish(design, pruned.as_ref().unwrap_or(&dense.coefficients))?;
        fit.strengths = design.strengths(&dense.coefficients)?;
        Ok(validator.describe(fit, penalty, self.penalty.is_none()))
    }
}

impl ElasticNet {
    /// The lasso, with its penalty chosen by validation.
    pub const LASSO: Self = Self { penalty: None, l1_share: 1.0 };
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self { penalty: None, l1_share: 0.5 }
    }
}

impl Learner for ElasticNet {
    fn name(&self) -> &'static str {
        if self.l1_share == 1.0 { "lasso" } else { "elastic-net" }
    }

    fn is_regression(&self) -> bool {
        true
    }

    fn takes_moments(&self) -> bool {
        true
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let share = self.l1_share;
        params::check(self)?;
        let design = Design::new(problem, problem.bounds())?;
        let mut validator = Validator::new(&design, self.penalty.is_none(), watch);
        let (penalty, mut coefficients) = match self.penalty {
            Some(penalty) => (penalty, design.zeros()),
            None => {
                validator.along_path(share.max(0.01), 2, |moments, penalty, coefficients| {
                    // Far finer than the penalty is enough to compare penalties.
                    let net = solvers::net(penalty, share, 0.003 * penalty * share.max(0.01));
                    solvers::elastic_net(moments, &design.bounds, net, coefficients)
                })?
            }
        };
        if penalty * share == 0.0 {
            // Coordinate descent would crawl where one solve is exact.
            coefficients = solvers::ridge(design.all(), &design.bounds, penalty)?.coefficients;
        } else {
            let net = solvers::net(penalty, share, 1e-7);
            solvers::elastic_net(design.all(), &design.bounds, net, &mut coefficients)?;
        }
        Ok(validator.describe(finish(&design, &coefficients)?, penalty, self.penalty.is_none()))
    }
}

impl Learner for BayesianRidge {
    fn name(&self) -> &'static str {
        "bayesian-ridge"
    }

    fn is_regression(&self) -> bool {
        true
    }

    fn takes_moments(&self) -> bool {
        true
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let design = Design::new(problem, problem.bounds())?;
        finish(&design, &solvers::bayesian_ridge(&design)?).map(|fit| reported(fit, watch))
    }
}

impl Learner for Pseudoinverse {
    fn name(&self) -> &'static str {
        "pseudoinverse"
    }

    fn is_regression(&self) -> bool {
        true
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let design = Design::new(problem, problem.bounds())?;
        finish(&design, &solvers::least_squares(&design)?).map(|fit| reported(fit, watch))
    }
}

impl Default for BoundedLeastSquares {
    fn default() -> Self {
        Self { limit: 1.0 }
    }
}

impl Learner for BoundedLeastSquares {
    fn name(&self) -> &'static str {
        "bounded-least-squares"
    }

    fn takes_moments(&self) -> bool {
        true
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        let bounds = closed(problem.bounds(), self.limit)?;
        let design = Design::new(problem, &bounds)?;
        finish(&design, &solvers::ridge(design.all(), &design.bounds, 0.0)?.coefficients)
            .map(|fit| reported(fit, watch))
    }
}

/// Every place at which validation or resampling cuts the steps, in runs that end at these places from 0.
pub(crate) fn block_edges(run_ends: &[usize]) -> Vec<usize> {
    let blocks = [validation::blocks(run_ends), resampling::blocks(run_ends)].concat();
    let mut edges: Vec<_> =
        blocks.iter().map(|block| block.end).chain([0]).chain(run_ends.last().copied()).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// A fit of one solve can only be cancelled at its end.
fn reported(fit: Fit, watch: Watch<'_>) -> Fit {
    Fit { is_cancelled: watch(Progress { done: 1.0, loss: None }).is_break(), ..fit }
}

/// The bounds with each open end closed at ±`limit`, or that far past the other end.
pub(crate) fn closed(bounds: &[Bounds], limit: f64) -> Result<Vec<Bounds>> {
    check("the largest weight", limit, limit > 0.0 && limit <= 1e12, "above 0, and at most 1e12")?;
    let close = |&open: &Bounds| {
        let (low, high) = (open.low(), open.high());
        let least = if high > -limit { -limit } else { high - limit };
        let most = if low < limit { limit } else { low + limit };
        let finite_or = |end: f64, other: f64| if end.is_finite() { end } else { other };
        Bounds::new(finite_or(low, least), finite_or(high, most)).unwrap_or(open)
    };
    Ok(bounds.iter().map(close).collect())
}

fn finish(design: &Design<'_>, coefficients: &faer::Mat<f64>) -> Result<Fit> {
    let mut fit = design.fit(coefficients)?;
    fit.strengths = design.strengths(coefficients)?;
    fit.remarks.extend((design.clipped > 0).then_some(Remark::Clipped { values: design.clipped }));
    let is_one_step = design.problem.horizon.steps() == Horizon::OneStep.steps();
    fit.remarks.extend((!is_one_step).then_some(Remark::OneStepOnly));
    Ok(fit)
}
