#![doc = include_str!("../README.md")]

mod bounds;
mod date;
mod error;
mod frame;
pub mod least_squares;
pub mod model;
mod number;
pub mod pipeline;
mod random;
pub mod ranking;
mod row;
mod samples;
mod scaler;
mod series;
mod spacing;
pub mod statistics;
mod table;
mod timeline;

pub use bounds::Bounds;
pub use date::{DateOrder, looks_like_date, parse_date};
pub use error::{Error, Result};
pub use frame::{Column, Frame, Labels, Values};
pub use number::{Decimal, NumberError, looks_like_number, parse_number};
pub use random::Random;
pub use row::{CellError, Place, Row};
pub use samples::{Samples, argmax, spread_indices};
pub use scaler::Scaler;
pub use series::{Series, SeriesRun};
pub use spacing::Spacing;
pub use table::Table;
pub use timeline::{Step, Timeline};
