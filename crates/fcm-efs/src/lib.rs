#![doc = include_str!("../README.md")]

mod affine;
mod any_learner;
pub mod boosted;
mod class_weights;
#[cfg(feature = "evolutionary")]
pub mod evolutionary;
pub mod evolving;
pub mod inference;
pub mod learners;
#[cfg(feature = "linfa")]
pub mod linfa;
mod method;
mod online;
pub mod reinforcement;
mod rls;
mod scaled;
#[cfg(feature = "evolutionary")]
mod search;
pub mod stream;
mod vector;

pub use affine::{Affine, Rescaling};
pub use any_learner::AnyLearner;
pub use fcm_data::model::{Dataset, Estimator, Predictor, Targets};
pub use fcm_data::{Error, Result, Samples};
pub use method::{Method, OnlineMethod, OnlineModel};
pub use online::{Dimensions, MAX_INPUTS, MAX_OUTPUTS, MAX_VALUE, Online, Prediction};
pub use rls::Rls;
pub use scaled::Scaled;
