//! Terms that people can read: low, medium, high.

use super::FuzzySet;

/// The most terms of one variable.
pub(crate) const MOST_TERMS: usize = 7;

/// Triangles between rising peaks, from two to seven. The outer ones stay at 1, so that the degrees sum to 1 everywhere.
pub(crate) fn partition(peaks: &[f64]) -> Vec<(String, FuzzySet)> {
    let names: &[&str] = match peaks.len() {
        2 => &["low", "high"],
        3 => &["low", "medium", "high"],
        4 => &["low", "rather low", "rather high", "high"],
        5 => &["very low", "low", "medium", "high", "very high"],
        6 => &["very low", "low", "rather low", "rather high", "high", "very high"],
        _ => &["very low", "low", "rather low", "medium", "rather high", "high", "very high"],
    };
    let set = |at: usize| match at {
        0 => FuzzySet::Falling([peaks[0], peaks[1]]),
        _ if at + 1 == peaks.len() => FuzzySet::Rising([peaks[at - 1], peaks[at]]),
        _ => FuzzySet::Triangle([peaks[at - 1], peaks[at], peaks[at + 1]]),
    };
    names.iter().enumerate().map(|(at, &name)| (name.to_owned(), set(at))).collect()
}
