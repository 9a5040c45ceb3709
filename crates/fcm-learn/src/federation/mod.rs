//! Learns one map from many sites, none of which hands over a row.
//!
//! The sites agree on [`Terms`]. Each makes a [`Summary`] of sums, and their [`Total`] gives the map that
//! [`learn`](crate::learn) would give for all rows together. A summary may be [masked](SiteKey), so that only the
//! total can be read, and noisy, so that it is [private](Privacy) for each person. Sites that hold different
//! columns of the same rows use [`vertical`], and those that only exchange maps use [`blind`].
//!
//! The protocols for masks are built on established primitives, but have not been audited.
//!
//! ```
//! use fcm_learn::federation::{Summary, Terms, Total};
//! use fcm_learn::synthetic::{Sampling, random_map, sample};
//! use fcm_learn::{ConceptRange, Setup, regression::Ridge};
//!
//! let map = random_map(4, 0.5, 1)?;
//! let terms = Terms::new(map.labels().iter().map(|name| ConceptRange::new(name, [0.0, 1.0])).collect());
//! let mut summaries = Vec::new();
//! for seed in 1..=3 {
//!     let rows = sample(&map, &Setup::default().settings, Sampling { runs: 40, steps: 3, noise: 0.01, seed })?;
//!     summaries.push((format!("clinic {seed}"), Summary::of(&rows, &terms)?));
//! }
//! let joint = Total::of(&summaries)?.learn(&terms.setup()?, &Ridge::default())?;
//! assert!(joint.held_out.unwrap().errors.iter().all(|rmse| rmse.map < rmse.last_step));
//! # Ok::<(), fcm_learn::Error>(())
//! ```

pub mod blind;
mod coding;
mod joint;
mod mask;
mod noise;
mod people;
mod privacy;
mod refusal;
mod sealed;
mod slices;
mod steps;
mod summary;
mod terms;
mod total;
pub mod vertical;

pub use joint::{HeldOutSums, JointFit};
pub use mask::{Masking, PublicKey, SiteKey};
pub use privacy::Privacy;
pub use refusal::Refusal;
pub use summary::{Blocks, Counts, Summary, Summing};
pub use terms::Terms;
pub use total::Total;
