//! The built-in forecasters.

mod autoregression;
mod hfcm;
mod lstcn;
mod naive;
mod randomised;

pub use autoregression::{Autoregression, AutoregressionModel};
pub use hfcm::{CMeans, Decomposition, Emd, Haar, Hfcm, HfcmModel, Regression, Undivided};
pub use lstcn::{Level, Lstcn, LstcnModel, PriorWeights, Transfer};
pub use naive::{LastValue, NaiveModel, SeasonalNaive};
pub use randomised::{RandomisedHfcm, RandomisedHfcmModel};
