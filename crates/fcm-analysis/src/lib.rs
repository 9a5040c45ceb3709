#![doc = include_str!("../README.md")]

pub mod agreement;
pub mod amounts;
mod comparison;
pub mod consonance;
mod error;
pub mod fcmconfr;
mod graph;
pub mod groups;
pub mod individual;
mod lanes;
pub mod mentions;
mod panel;
mod pooling;
pub mod preference;
pub mod reduction;
pub mod reference;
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

pub use error::{Error, MAX_CONCEPTS, MAX_GROUPS, MAX_MAPS, Result};
pub use panel::{LaggedEdge, Panel, Person};
pub use pooling::{Absent, Average, Disclosure, Pooling, thinned};
pub use synonyms::{Synonyms, near_duplicates};
pub use variants::{Variant, Variants};
