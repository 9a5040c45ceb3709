//! Models that give a row several labels at once.
//!
//! The labels are a dataset's targets, as 0 and 1. A score of at least
//! [`LABEL_THRESHOLD`](fcm_data::pipeline::LABEL_THRESHOLD) is a yes.
//!
//! ```
//! use fcm_ml::labels::Pgcm;
//! use fcm_ml::{Dataset, Estimator, Predictor, Samples, Targets};
//!
//! let sizes = Samples::from_fn(60, 1, |row, _| row as f64);
//! let labels = Samples::from_fn(60, 2, |row, at| f64::from([row >= 20, row < 40][at]));
//! let model = Pgcm::default().fit(&Dataset::new(sizes, Targets::Values(labels))?)?;
//! let middling = model.predict(&Samples::from_rows(&[[30.0]])?)?;
//! assert!(middling.values().iter().all(|&score| score > 0.5));
//! # Ok::<(), fcm_ml::Error>(())
//! ```

mod ml_ltcn;
mod pgcm;
mod prototypes;
mod steps;
mod validation;

pub use ml_ltcn::{MlLtcn, MlLtcnModel};
pub use pgcm::{Pgcm, PgcmModel, Topology};
