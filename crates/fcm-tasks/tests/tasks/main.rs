//! Each task through its public API, on data in memory.

mod conformance;
mod downstream;
mod forecast;
mod frames;
mod fuzzy;
mod kernels;
mod learn;
mod maps;
mod partitions;
mod reloading;
mod tables;
