//! Tests of the public API.

mod activations;
mod curves;
mod edits;
mod engine;
mod maps;
mod outcomes;
mod reference;
mod scenarios;

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "found {found:?}, expected {expected:?}");
}

fn unnamed<R: AsRef<[f64]>>(rows: &[R]) -> fcm_core::Map {
    fcm_core::Map::unnamed(fcm_core::Matrix::from_rows(rows).unwrap()).unwrap()
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}
