//! Weights as people type them.

use std::sync::LazyLock;

use fcm_core::{Map, Weight, Weights};
use fcm_data::{Decimal, parse_number};
use fcm_io::WordScale;

use crate::{Error, Result};

/// The strengths that words stand for.
pub(crate) const WEIGHT_WORDS: [(&str, f64); 4] =
    [("weak", 0.25), ("medium", 0.5), ("strong", 0.75), ("very strong", 1.0)];

pub(super) static SCALE: LazyLock<WordScale> = LazyLock::new(|| {
    let entries = WEIGHT_WORDS.map(|(word, strength)| format!("{word}={strength}"));
    entries.join(",").parse().unwrap_or_default()
});

/// The parts of a number, a signed word, or a range such as `0.2..0.6` or `0.2..0.5..0.6`.
pub(super) fn parse(text: &str) -> Result<Vec<f64>> {
    let part = |text: &str| {
        // No weight has thousands, so a lone point or comma is the decimal mark.
        let decimal = if text.contains(',') { Decimal::Comma } else { Decimal::Point };
        parse_number(text.trim(), decimal).ok().or_else(|| SCALE.value(text))
    };
    let dotted = text.replace("...", "..").replace('…', "..");
    let parts = dotted.split("..").map(part).collect::<Option<Vec<_>>>();
    let parts = parts.filter(|parts| parts.len() <= 3 && parts.is_sorted());
    parts.ok_or_else(|| Error::NoWeight(text.trim().chars().take(40).collect()))
}

pub(super) fn from_parts(parts: &[f64]) -> Weight {
    match *parts {
        [lower, upper] => Weight::Interval { lower, upper },
        [lower, mode, upper] => Weight::Triangular { lower, mode, upper },
        _ => Weight::Crisp(Weights::centre(parts)),
    }
}

/// A weight past ±1 is a slip, unless the map has such weights already, as a learned one may.
pub(super) fn check_range(map: &Map, parts: impl IntoIterator<Item = f64>) -> Result<()> {
    let is_past = |weight: &f64| weight.abs() > 1.0;
    let Some(past) = parts.into_iter().find(is_past) else { return Ok(()) };
    let mut edges = map.lags().iter().flat_map(Weights::parts).flat_map(|part| part.edges());
    if edges.any(|(_, _, weight)| is_past(&weight)) {
        Ok(())
    } else {
        Err(Error::WeightOutOfRange(past))
    }
}
