#![doc = include_str!("../README.md")]

pub mod agreement;
mod comparison;
mod error;
pub mod fcmconfr;
mod graph;
mod lanes;
mod panel;
mod pooling;
#[cfg(feature = "report")]
pub mod report;
pub mod sensitivity;
pub mod structure;
#[cfg(feature = "survey")]
pub mod survey;
mod synonyms;
pub mod uncertainty;
mod variants;
pub mod walks;

pub use error::{Error, MAX_CONCEPTS, MAX_MAPS, Result};
pub use panel::{LaggedEdge, Panel, Person};
pub use pooling::{Absent, Average, Pooling};
pub use synonyms::{Synonyms, near_duplicates};
pub use variants::{Variant, Variants};
