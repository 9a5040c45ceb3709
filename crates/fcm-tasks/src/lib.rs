#![doc = include_str!("../README.md")]

pub mod aggregate;
pub mod check;
mod context;
pub mod convert;
pub mod describe;
pub mod elicit;
pub mod panel;
pub mod report;
pub mod sensitivity;
pub mod simulate;
pub mod uncertainty;
mod error;
pub mod forecast;
pub mod models;
mod note;
pub mod present;
pub mod reasoning;
pub mod registry;
pub mod scenario;

pub use context::Context;
pub use error::{About, Error, ErrorKind, Misuse, Result};
pub use note::{Note, NoteKind};
pub use registry::Registry;
