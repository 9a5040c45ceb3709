#![doc = include_str!("../README.md")]

mod activation_name;
pub mod baselines;
pub mod bias;
pub mod c_means;
mod cluster_centres;
mod correlation_map;
mod fcm_mp;
pub mod forecast;
mod frcn;
mod if_fcm;
mod inner;
pub mod labels;
mod layer;
#[cfg(feature = "linfa")]
pub mod linfa;
mod low_level;
mod ltcn;
mod network;
mod polynomial_weights;
pub mod rltcn;
mod rough;
pub mod stcn;
mod support;
pub mod svm;
mod svm_fcm;
mod szwed;
mod thresholds;
mod wavelet_map;
pub mod whole_series;

pub use cluster_centres::{ClusterCentres, ClusterCentresModel};
pub use correlation_map::{CorrelationMap, CorrelationModel, Edges};
pub use fcm_data::model::{Dataset, Estimator, ModelNames, Predictor, Shape, Targets, Tuned};
pub use fcm_data::{Error, Result, Samples};
pub use fcm_mp::{FcmMp, FcmMpModel};
pub use frcn::{Frcn, FrcnModel};
pub use if_fcm::{IfFcm, IfFcmModel};
pub use inner::Inner;
pub use low_level::{LowLevel, LowLevelModel, Outputs};
pub use ltcn::{Ltcn, LtcnModel};
pub use network::InnerMap;
pub use polynomial_weights::{PolynomialWeights, PolynomialWeightsModel};
pub use rltcn::{Rltcn, RltcnModel};
pub use rough::{Rcn, RcnModel, StreamlinedFrcn, StreamlinedFrcnModel};
pub use svm_fcm::{SvmFcm, SvmFcmModel};
pub use szwed::{Szwed, SzwedModel};
pub use wavelet_map::{WaveletMap, WaveletMapModel};
