#![doc = include_str!("../README.md")]

pub mod aggregate;
pub mod check;
mod context;
pub mod convert;
pub mod describe;
pub mod elicit;
mod error;
pub mod evaluate;
pub mod explain;
pub mod fit;
pub mod forecast;
pub mod learn;
mod model;
pub mod models;
mod note;
pub mod panel;
pub mod predict;
pub mod present;
pub mod reasoning;
pub mod registry;
pub mod report;
pub mod rules;
pub mod scenario;
pub mod sensitivity;
pub mod simulate;
pub mod solve;
pub mod stream;
pub mod uncertainty;

pub use context::Context;
pub use error::{About, Error, ErrorKind, Misuse, Result};
pub use model::{FileKind, Model, ModelSummary, Saved, SavedFiles, TableSource};
pub use note::{Note, NoteKind};
pub use registry::Registry;
