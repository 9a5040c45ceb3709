#![doc = include_str!("../README.md")]

mod changes;
mod constraints;
pub mod curved;
mod error;
#[cfg(feature = "federation")]
pub mod federation;
pub mod flow;
pub mod gradient;
pub mod hebbian;
mod holdout;
mod learner;
pub mod objective;
pub mod optimise;
pub mod partitioned;
mod prediction;
mod prior;
mod problem;
mod range;
pub mod regression;
pub mod revise;
mod rollout;
pub mod search;
pub mod solve;
mod summed;
pub mod synthetic;

pub use changes::Changes;
pub use constraints::Constraints;
pub use error::{Error, Result};
pub use fcm_data::observer::{Progress, Watch};
pub use fcm_data::{Bounds, Series};
pub use holdout::{HeldOut, LearnedMap, learn, learn_watched};
pub use learner::{Fit, FrontPoint, Learner, PriorUse, Remark};
pub use prediction::{PredictedRows, Rmse, predict};
pub use prior::{Drawn, Prior, Undrawn};
pub use problem::{Horizon, MAX_INPUTS, MAX_VALUES, Problem, Scale, Setup, columns_as_map};
pub use range::{ConceptRange, NamedRange};
