//! Intervals for a predicted number, from the errors on rows that were held out.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

/// The shares of the errors that lie beyond each stored quantile, on each side.
const TAILS: [f64; 10] = [0.0025, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25];
/// Errors often grow with the prediction, so rows of like predictions form bands of at least so many.
const BAND_ROWS: usize = 250;
const MOST_BANDS: usize = 8;

/// The quantiles of one target's errors, by the size of its prediction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HeldOutErrors(Vec<Band>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Band {
    /// The mean of its rows' predictions.
    centre: f64,
    /// For each of the [`TAILS`], the true value less the prediction.
    low: [f64; TAILS.len()],
    high: [f64; TAILS.len()],
}

impl HeldOutErrors {
    /// The least and the greatest share of values that an interval can be asked to hold.
    pub const COVERAGES: [f64; 2] = [0.5, 0.995];

    /// From `(true, predicted)` values, where no prediction's model had seen its row.
    pub fn of(mut pairs: Vec<(f64, f64)>) -> Self {
        pairs.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.total_cmp(&b.0)));
        // Equal predictions must share a band, or their order would sort the errors.
        let is_flat = pairs.get(pairs.len() / 4).map(|pair| pair.1)
            == pairs.get(3 * pairs.len() / 4).map(|pair| pair.1);
        let count = if is_flat { 1 } else { (pairs.len() / BAND_ROWS).clamp(1, MOST_BANDS) };
        let edge = |band: usize| match pairs.get(band * pairs.len() / count) {
            Some(first) => pairs.partition_point(|pair| pair.1 < first.1),
            None => pairs.len(),
        };
        let bands = (0..count).map(|band| &pairs[edge(band)..edge(band + 1)]);
        Self(bands.filter(|rows| !rows.is_empty()).map(Band::of).collect())
    }

    /// The ends that hold a share `coverage` of the true values. `spread` is the standard deviation that the
    /// prediction has besides, through unknown inputs.
    pub fn interval(&self, prediction: f64, spread: f64, coverage: f64) -> [f64; 2] {
        let tail = (1.0 - coverage.clamp(Self::COVERAGES[0], Self::COVERAGES[1])) / 2.0;
        let end = |side: fn(&Band) -> &[f64; TAILS.len()]| {
            let of_band = |band: &Band| interpolate(TAILS.into_iter().zip(*side(band)), tail);
            interpolate(self.0.iter().map(|band| (band.centre, of_band(band))), prediction)
        };
        let more = spread * Normal::standard().inverse_cdf(1.0 - tail);
        let [low, high] = [end(|band| &band.low).min(0.0), end(|band| &band.high).max(0.0)];
        [prediction - low.hypot(more), prediction + high.hypot(more)]
    }
}

impl Band {
    fn of(rows: &[(f64, f64)]) -> Self {
        let mut errors: Vec<_> = rows.iter().map(|(truth, predicted)| truth - predicted).collect();
        errors.sort_unstable_by(f64::total_cmp);
        // A new error falls into any of the n + 1 gaps between the others with equal chance.
        let ranked = || {
            (1..).map(|rank| f64::from(rank) / (rows.len() + 1) as f64).zip(errors.iter().copied())
        };
        Self {
            centre: rows.iter().map(|(_, predicted)| predicted / rows.len() as f64).sum(),
            low: TAILS.map(|tail| interpolate(ranked(), tail)),
            high: TAILS.map(|tail| interpolate(ranked(), 1.0 - tail)),
        }
    }
}

/// The height at `at` of the line through points that rise in x. It is level beyond them.
fn interpolate(points: impl Iterator<Item = (f64, f64)>, at: f64) -> f64 {
    let mut last = None;
    for (x, y) in points {
        match last {
            Some((before, height)) if at < x => {
                return height + (y - height) * ((at - before) / (x - before));
            }
            None if at < x => return y,
            _ => last = Some((x, y)),
        }
    }
    last.map_or(0.0, |(_, height)| height)
}

#[test]
fn an_interval_has_the_errors_ranks() {
    // 99 errors from -49 to 49: the 5th and the 95th of 100 gaps end at -45 and 45.
    let errors =
        HeldOutErrors::of((-49..=49).map(|error| (10.0 + f64::from(error), 10.0)).collect());
    let [low, high] = errors.interval(3.0, 0.0, 0.9);
    assert!((low + 42.0).abs() < 1e-9 && (high - 48.0).abs() < 1e-9, "{low} {high}");
    let [_, wider] = errors.interval(0.0, 60.0 / 1.644_853_627, 0.9);
    assert!((wider - 75.0).abs() < 1e-6, "{wider}");
}
