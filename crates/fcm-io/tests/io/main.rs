//! Tests of the public API.

mod edge_lists;
mod edits;
mod frames;
mod history;
mod intuitionistic;
mod limits;
mod matrices;
mod mmp;
mod native;
mod output;
mod round_trips;
mod scenarios;
mod series;
mod workbooks;

use fcm_core::Map;
use fcm_io::{Input, LoadedMap, ReadOptions, read_map};
use proptest::test_runner::{Config, RngSeed};

fn try_load(name: &str, bytes: impl Into<Vec<u8>>) -> fcm_io::Result<LoadedMap> {
    read_map(Input::from_bytes(name, bytes), &ReadOptions::default())
}

#[track_caller]
fn load(name: &str, bytes: impl Into<Vec<u8>>) -> LoadedMap {
    try_load(name, bytes).unwrap_or_else(|error| panic!("{error}"))
}

/// Asserts that reading fails with a message that has all of `parts`.
#[track_caller]
fn assert_refused(name: &str, bytes: impl Into<Vec<u8>>, parts: &[&str]) {
    let message = try_load(name, bytes).expect_err("the file should be refused").to_string();
    assert!(message.starts_with(name), "{message}");
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

/// The map that most tests spell in other ways.
fn fish() -> Map {
    Map::from_rows(["Fish", "Algae"], &[[0.0, -0.5], [0.125, 0.0]]).unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
