//! One evolving engine, put together from parts, and the review's systems as compositions of them.
//!
//! Each sample passes the stages of the review's Figure 2. A [`Criterion`] decides at each, and any type of
//! yours can be one:
//!
//! ```
//! use std::sync::Arc;
//!
//! use fcm_efs::evolving::{Criterion, Situation, System};
//! use fcm_efs::{Method, Online};
//!
//! #[derive(Debug)]
//! struct Lonely;
//!
//! impl Criterion for Lonely {
//!     fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
//!         now.rules[rule].support() < 3.0 && now.lifetime(rule) > 100.0
//!     }
//! }
//!
//! let system = System { name: "mine".into(), pruning: Some(Arc::new(Lonely)), ..System::flexfis() };
//! let mut model = Method::new(system).regressor(1, 1)?;
//! model.learn(&[0.5], &[1.0])?;
//! # Ok::<(), fcm_efs::Error>(())
//! ```
//!
//! A model is saved with its system's parts. One with a criterion of yours needs [`SystemSettings`].
//!
//! All of this is built from descriptions of the papers, and none of it was compared with its authors' programs.
//! Distances and widths are for scaled data, in which a range of 0 to 1 in the papers is four [units](Unit).

mod bank;
mod birth;
mod consequents;
pub mod criteria;
mod firing;
mod history;
mod merging;
mod model;
mod movement;
pub mod named;
mod parts;
mod premise_learning;
mod projection;
mod region;
mod rule;
mod settings;
mod system;

pub use criteria::{Criterion, Situation};
pub(crate) use merging::Mergeable;
pub use merging::{Merging, Unmergeable};
pub use model::{EvolvingModel, EvolvingState};
pub use parts::{Consequents, Inheritance, Movement, Premises, Reduction, Unit, Width, Winner};
pub use rule::LocalRule;
pub use settings::SystemSettings;
pub use system::System;
