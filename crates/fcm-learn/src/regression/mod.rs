//! Linear regression of each concept's raw input on the states before it.
//!
//! The activation is inverted, so one solve gives the best weights for single steps. Inputs and
//! targets are standardised first, and penalties apply to the standardised weights.

mod design;
mod prune;
mod solvers;
mod validation;

use design::Design;
pub(crate) use design::is_collinear;
use fcm_data::Bounds;
use validation::Validator;

use crate::error::{check, check_penalty};
use crate::{Fit, Horizon, Learner, Problem, Remark, Result, Watch};

/// The default learner. It minimises `mean squared error + penalty * Σ weight²`, and spares each
/// concept's weight on its own last value: that a series persists is no sign of overfitting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ridge {
    /// From 0 on. By default it is chosen by validation over whole runs, or over blocks of rows.
    pub penalty: Option<f64>,
    /// Whether to drop the edges that validation does not need, as by default.
    pub prunes: bool,
}

/// Minimises `mean squared error / 2 + penalty * (l1_share * Σ|w| + (1 - l1_share) * Σw² / 2)`, and
/// spares each concept's weight on its own last value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElasticNet {
    /// From 0 on. By default it is chosen as for [`Ridge`].
    pub penalty: Option<f64>,
    /// From 0 to 1, where it is the lasso; 0.5 by default.
    pub l1_share: f64,
}

/// Ridge regression where each concept takes the penalty of greatest evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BayesianRidge;

/// Least squares without a penalty. Of equally good weights it takes the smallest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pseudoinverse;

/// Least squares where the weights that have no bound of their own keep within ±`limit`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundedLeastSquares {
    /// Above 0; 1 by default.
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

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        check_penalty("the penalty", self.penalty.unwrap_or(0.0))?;
        let design = Design::new(problem, problem.bounds())?;
        let mut validator = Validator::new(&design, watch);
        let penalty = self.penalty.map_or_else(|| validator.ridge_penalty(), Ok)?;
        let dense = solvers::ridge(design.all(), &design.bounds, penalty)?;
        let pruned = match self.prunes {
            true => prune::prune(&mut validator, &dense, penalty)?,
            false => None,
        };
        let mut fit = finish(&design, pruned.as_ref().unwrap_or(&dense.coefficients))?;
        fit.strengths = design.strengths(&dense.coefficients)?;
        Ok(validator.describe(fit, penalty))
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

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let share = self.l1_share;
        check_penalty("the penalty", self.penalty.unwrap_or(0.0))?;
        check("the L1 share", share, (0.0..=1.0).contains(&share), "from 0 to 1")?;
        let design = Design::new(problem, problem.bounds())?;
        let mut validator = Validator::new(&design, watch);
        let (penalty, mut coefficients) = match self.penalty {
            Some(penalty) => (penalty, design.zeros()),
            None => validator.elastic_penalty(share)?,
        };
        if penalty * share == 0.0 {
            // Coordinate descent would crawl where one solve is exact.
            coefficients = solvers::ridge(design.all(), &design.bounds, penalty)?.coefficients;
        } else {
            solvers::elastic_net(
                design.all(),
                &design.bounds,
                [penalty, share, 1e-7],
                &mut coefficients,
            );
        }
        Ok(validator.describe(finish(&design, &coefficients)?, penalty))
    }
}

impl Learner for BayesianRidge {
    fn name(&self) -> &'static str {
        "bayesian-ridge"
    }

    fn fit_watched(&self, problem: &Problem, _: Watch<'_>) -> Result<Fit> {
        let design = Design::new(problem, problem.bounds())?;
        finish(&design, &solvers::bayesian_ridge(&design)?)
    }
}

impl Learner for Pseudoinverse {
    fn name(&self) -> &'static str {
        "pseudoinverse"
    }

    fn fit_watched(&self, problem: &Problem, _: Watch<'_>) -> Result<Fit> {
        let design = Design::new(problem, problem.bounds())?;
        finish(&design, &solvers::least_squares(&design)?)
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

    fn fit_watched(&self, problem: &Problem, _: Watch<'_>) -> Result<Fit> {
        let bounds = closed(problem.bounds(), self.limit)?;
        let design = Design::new(problem, &bounds)?;
        finish(&design, &solvers::ridge(design.all(), &design.bounds, 0.0)?.coefficients)
    }
}

/// The bounds with each open end closed at ±`limit`, or that far past the other end.
pub(crate) fn closed(bounds: &[Bounds], limit: f64) -> Result<Vec<Bounds>> {
    check("the largest weight", limit, limit > 0.0 && limit <= 1e12, "above 0, and at most 1e12")?;
    let close = |own: &Bounds| {
        let (low, high) = (own.low(), own.high());
        let least = if high > -limit { -limit } else { high - limit };
        let most = if low < limit { limit } else { low + limit };
        Bounds::new(
            if low.is_finite() { low } else { least },
            if high.is_finite() { high } else { most },
        )
    };
    Ok(bounds.iter().map(|own| close(own).unwrap_or(*own)).collect())
}

fn finish(design: &Design<'_>, coefficients: &faer::Mat<f64>) -> Result<Fit> {
    let mut fit = design.fit(coefficients)?;
    fit.strengths = design.strengths(coefficients)?;
    fit.remarks.extend((design.clipped > 0).then_some(Remark::Clipped { values: design.clipped }));
    let is_one_step = design.problem.horizon.steps() == Horizon::OneStep.steps();
    fit.remarks.extend((!is_one_step).then_some(Remark::OneStepOnly));
    Ok(fit)
}
