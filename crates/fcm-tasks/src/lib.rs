#![doc = include_str!("../README.md")]

pub mod aggregate;
pub mod check;
mod context;
pub mod convert;
pub mod describe;
pub mod elicit;
mod error;
pub mod forecast;
pub mod learn;
pub mod models;
mod note;
pub mod panel;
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
pub use note::{Note, NoteKind};
pub use registry::Registry;
