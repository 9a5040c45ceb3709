//! Each task through its public API, on data in memory.

mod forecast;
mod learn;
mod tables;

mod maps;
