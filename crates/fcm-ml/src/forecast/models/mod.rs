//! The built-in forecasters.

mod autoregression;
mod hfcm;
mod intermittent;
mod lstcn;
mod naive;
mod randomised;
mod smoothing;

pub use autoregression::{Autoregression, AutoregressionModel};
pub use hfcm::{
    Autoencoder, CMeans, Decomposition, Emd, Ewt, Granules, GranulesModel, Haar, Hfcm, HfcmModel,
    Kernels, Regression, Undivided, VariationalModes, Vmd, VmdSweeps,
};
pub use intermittent::{Intermittent, IntermittentModel};
pub use lstcn::{Level, Lstcn, LstcnModel, PriorWeights, SharedLstcn, Transfer};
pub use naive::{LastValue, NaiveModel, SeasonalNaive};
pub use randomised::{RandomisedHfcm, RandomisedHfcmModel};
pub use smoothing::{Smoothing, SmoothingModel, Theta};
