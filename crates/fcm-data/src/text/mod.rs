//! A table as its file spells it: rows of text, and the numbers and dates in their cells.

pub(crate) mod date;
pub(crate) mod fiscal;
pub(crate) mod number;
pub(crate) mod row;
pub(crate) mod table;
