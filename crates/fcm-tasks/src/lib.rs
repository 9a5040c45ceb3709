#![doc = include_str!("../README.md")]

mod context;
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
