#![doc = include_str!("../README.md")]

mod number;
mod row;
mod table;

pub use number::{Decimal, NumberError, looks_like_number, parse_number};
pub use row::{CellError, Place, Row};
pub use table::Table;
