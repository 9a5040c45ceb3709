#![doc = include_str!("../README.md")]

mod bytes;
mod document;
mod edit;
mod editor;
mod error;
mod history;
mod open;
pub mod page;
mod people;
mod question;
#[cfg(feature = "server")]
pub mod server;
mod state;
#[cfg(target_family = "wasm")]
mod wasm;

pub use bytes::Bytes;
pub use document::{MAX_CONCEPTS, MAX_EDGES, Snapshot};
pub use edit::{Edit, ScenarioEdit};
pub use editor::{Editor, MAX_MESSAGE_BYTES, Message};
pub use error::{Error, Result};
pub use open::{NamedFile, Reading, TypedReading};
pub use question::{FileFormat, Question, Range};
