#![doc = include_str!("../README.md")]

mod bounds;
mod error;
mod fault;
mod frame;
pub mod model;
mod note;
pub mod numeric;
pub mod observer;
pub mod params;
pub mod pipeline;
mod random;
pub mod ranking;
pub mod resume;
mod samples;
pub mod schema;
pub mod series;
pub mod statistics;
mod text;

pub use bounds::Bounds;
pub use error::{Cause, Error, Result, TooLarge};
pub use fault::Fault;
pub use frame::{CellKind, Cells, Column, Frame, Labels, Values};
pub use note::Note;
pub use numeric::scaler::Scaler;
pub use random::Random;
pub use samples::{Samples, argmax, spread_indices};
pub use series::{Series, SeriesRun, TimeStep, Timeline};
pub use text::date::{DateOrder, looks_like_date, parse_date};
pub use text::number::{Decimal, NumberError, looks_like_number, parse_number};
pub use text::row::{CellError, Place, Row};
pub use text::table::Table;
