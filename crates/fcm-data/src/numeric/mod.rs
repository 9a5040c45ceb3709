//! The numerical tools that all learners share: products, decompositions, least squares, scaling and scores.
//!
//! Inputs `X` and targets `Y` have a row for each sample. Coefficients have a row for each input and
//! a column for each target. Most solvers take only the [`Moments`] `gram = XᵀX / n` and
//! `cross = XᵀY / n`, so their cost does not grow with the rows. No solver centres or scales.
//! As in faer, matrices whose shapes do not fit are a programming error, and panic.
//!
//! faer's routines are generic, so each crate that calls one compiles it anew. The products and
//! decompositions here are not, and the other crates call these.
//!
//! ```
//! use fcm_data::Samples;
//! use fcm_data::numeric::Moments;
//!
//! let inputs = Samples::from_rows(&[[1.0], [-1.0]])?;
//! let targets = Samples::from_rows(&[[3.0], [-3.0]])?;
//! let slopes = Moments::of(inputs.view(), targets.view()).ridge(0.5)?;
//! assert!((slopes[(0, 0)] - 2.0).abs() < 1e-12);
//! # Ok::<(), fcm_data::Error>(())
//! ```

mod decompositions;
mod label_scores;
mod least_squares;
mod products;
pub(crate) mod scaler;
mod scores;
mod standard;
mod vectorised;

pub use decompositions::{Cholesky, SymmetricEigen, pseudoinverse, spectral_radius};
pub use label_scores::{LabelCounts, LabelScores};
pub use least_squares::*;
pub use products::{add_gram, add_product, gram, product, set_product};
pub use scores::{Confusion, Errors, root_mean_square};
pub use standard::{Standard, update_moments};
pub use vectorised::vectorised;
