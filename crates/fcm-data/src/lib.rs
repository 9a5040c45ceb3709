#![doc = include_str!("../README.md")]

mod bounds;
mod date;
mod error;
mod fault;
mod frame;
pub mod model;
mod note;
mod number;
pub mod numeric;
pub mod observer;
pub mod params;
pub mod pipeline;
mod random;
pub mod ranking;
pub mod resume;
mod row;
mod samples;
pub mod schema;
pub mod series;
pub mod statistics;
mod table;

pub use bounds::Bounds;
pub use date::{DateOrder, looks_like_date, parse_date};
pub use error::{Cause, Error, Result, TooLarge};
pub use fault::Fault;
pub use frame::{CellKind, Cells, Column, Frame, Labels, Values};
pub use note::{Note, Replacement};
pub use number::{Decimal, NumberError, looks_like_number, parse_number};
pub use numeric::scaler::Scaler;
pub use random::Random;
pub use row::{CellError, Place, Row};
pub use samples::{Samples, argmax, spread_indices};
pub use series::{Series, SeriesRun, Step, Timeline};
pub use table::Table;
