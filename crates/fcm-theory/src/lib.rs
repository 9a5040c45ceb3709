#![doc = include_str!("../README.md")]

mod attractors;
mod basins;
mod bounds;
mod check;
mod enclose;
pub mod ensemble;
pub mod imprecise;
mod interval;
mod lambda;
mod proof;
mod shortcut;
mod system;
pub mod theorems;

pub use attractors::{Attractor, AttractorSearch, find_attractors};
pub use basins::{Basin, Basins, MAX_STATES, Unlisted, find_basins};
pub use bounds::feasible_bounds;
pub use check::{ConvergenceReport, SweepPoint, Verdict, check, check_watched, sweep};
pub use enclose::{Ranges, enclose};
pub use interval::Interval;
pub use lambda::{MAX_LAMBDA, auto_lambda, near_linear_lambda, safe_lambda, with_lambda};
pub use proof::{Certificate, Proof, Test, certify, certify_for_any_clamps, passes_on_box};
pub use shortcut::with_shortcuts;
pub use system::System;
