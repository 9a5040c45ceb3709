//! Four additions to fcm, through its public API alone. `tests/` shows each in use.

mod activation;
mod criterion;
mod learner;
mod rule;

pub use activation::Softsign;
pub use criterion::Forgotten;
pub use learner::Compass;
pub use rule::Damped;
