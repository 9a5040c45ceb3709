//! Linear regression for many targets at once.

mod bayesian;
mod bounded;
mod elastic_net;
mod moments;
mod ridge;
mod validation;

pub use bayesian::bayesian_ridge;
pub use bounded::Quadratic;
pub use elastic_net::ElasticNetSolver;
pub use moments::Moments;
pub use ridge::{RidgeSolver, solve_ridge};
pub use validation::{PenaltySearch, Trial, validation_blocks};

/// No penalty is below this, so that inputs which repeat each other still give finite coefficients.
/// It suits inputs whose mean square is about 1.
pub const LEAST_PENALTY: f64 = 1e-10;
