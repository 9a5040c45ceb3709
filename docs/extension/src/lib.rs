//! Additions to fcm, through its public API alone. `tests/` shows each in use.

mod activation;
mod classifier;
mod criterion;
mod forecaster;
mod learner;
mod rule;

pub use activation::Softsign;
pub use classifier::{Centroids, NearestCentroid};
pub use criterion::{ForgetfulDenfis, Forgotten};
pub use forecaster::{Drift, Slopes};
pub use learner::Compass;
pub use rule::Damped;
