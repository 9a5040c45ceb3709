//! Holt and Winters' recursions, for several sets of rates side by side.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::pattern::{Form, Pattern};

/// Each row waits for the one before, so only several sets of rates fill the processor's vectors.
pub(super) const LANES: usize = 8;
type Lanes = [f64; LANES];

/// How far each part moves with an error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rates {
    pub(super) level: f64,
    pub(super) slope: f64,
    pub(super) season: f64,
    /// The share of the slope that is left after a step.
    pub(super) damping: f64,
    /// The share of the whole window's slope that it starts with.
    pub(super) first_slope: f64,
}

/// A window's values, ready for any rates.
pub(super) struct Input<'a> {
    /// NaN where they were not seen.
    seen: &'a [f64],
    pattern: &'a Pattern,
    adjusted: Vec<f64>,
    /// Of the least-squares line through the adjusted values.
    slope: f64,
    /// Their level at the end.
    last: f64,
}

/// The states after the last row.
pub(super) struct States {
    level: Lanes,
    slope: Lanes,
    damping: Lanes,
    season: Vec<Lanes>,
    form: Form,
    rows: usize,
    /// The weighted squares of the errors one step ahead.
    pub(super) squares: Lanes,
}

impl<'a> Input<'a> {
    pub(super) fn new(seen: &'a [f64], stand_in: f64, pattern: &'a Pattern) -> Self {
        let adjusted = pattern.adjust(seen);
        let points = || (0..).map(f64::from).zip(&adjusted).filter(|(_, value)| !value.is_nan());
        let count = points().count().max(1) as f64;
        let middle = points().map(|(time, _)| time).sum::<f64>() / count;
        let spread: f64 = points().map(|(time, _)| (time - middle).powi(2)).sum();
        let slope =
            points().map(|(time, value)| (time - middle) * value).sum::<f64>() / spread.max(0.5);
        let last = adjusted.iter().copied().rfind(|value| !value.is_nan()).unwrap_or(stand_in);
        Self { seen, pattern, adjusted, slope, last }
    }

    /// Runs up to [`LANES`] sets of rates. A row that was not seen teaches nothing, and keeps its place.
    pub(super) fn run(&self, rates: &[Rates], weights: &[f64]) -> States {
        let lanes =
            |of: fn(&Rates) -> f64| -> Lanes { from_fn(|lane| of(&rates[lane % rates.len()])) };
        let [alpha, beta, gamma, damping] =
            [lanes(|r| r.level), lanes(|r| r.slope), lanes(|r| r.season), lanes(|r| r.damping)];
        let (mut level, mut slope) = self.start(alpha, beta, lanes(|r| r.first_slope));
        let mut season: Vec<Lanes> =
            self.pattern.indices.iter().map(|&index| [index; LANES]).collect();
        let (mut squares, form) = ([0.0; LANES], self.pattern.form);
        for (row, (place, &value)) in (0..season.len()).cycle().zip(self.seen).enumerate() {
            slope = from_fn(|at| damping[at] * slope[at]);
            level = from_fn(|at| level[at] + slope[at]);
            if value.is_nan() {
                continue;
            }
            let (index, weight) = (&mut season[place], weights.get(row).copied().unwrap_or(1.0));
            let (errors, of_level): (Lanes, Lanes);
            if form == Form::Multiplicative {
                errors = from_fn(|at| value - level[at] * index[at]);
                of_level = from_fn(|at| errors[at] / index[at]);
                // Near a level of 0 the ratio says nothing, so it is kept within bounds.
                let ratio: Lanes =
                    from_fn(|at| errors[at] / (level[at].abs().max(errors[at].abs()) + 1e-300));
                *index = from_fn(|at| (index[at] + gamma[at] * ratio[at]).max(0.01));
            } else {
                errors = from_fn(|at| value - level[at] - index[at]);
                of_level = errors;
                *index = from_fn(|at| index[at] + gamma[at] * errors[at]);
            }
            level = from_fn(|at| level[at] + alpha[at] * of_level[at]);
            slope = from_fn(|at| slope[at] + beta[at] * of_level[at]);
            squares = from_fn(|at| squares[at] + weight * errors[at] * errors[at]);
        }
        States { level, slope, damping, season, form, rows: self.seen.len(), squares }
    }

    /// The level and slope before the first row, by smoothing backwards to it.
    fn start(&self, alpha: Lanes, beta: Lanes, first_slope: Lanes) -> (Lanes, Lanes) {
        let mut slope = first_slope.map(|share| share * self.slope);
        let (mut level, mut count) = ([self.last; LANES], 0.0);
        for &value in self.adjusted.iter().rev() {
            if !value.is_nan() {
                count += 1.0;
                let errors: Lanes = from_fn(|at| value - level[at]);
                // The first values count as in a plain mean.
                let least = 1.0 / count;
                level = from_fn(|at| level[at] + alpha[at].max(least) * errors[at]);
                slope = from_fn(|at| slope[at] - beta[at] * errors[at]);
            }
            level = from_fn(|at| level[at] - slope[at]);
        }
        (level, slope)
    }
}

impl States {
    /// The mean forecast of the first `count` sets of rates, step after step.
    pub(super) fn forecasts(self, count: usize) -> impl Iterator<Item = f64> {
        let Self { mut level, mut slope, damping, season, form, rows, .. } = self;
        (rows..).map(move |row| {
            slope = from_fn(|at| damping[at] * slope[at]);
            level = from_fn(|at| level[at] + slope[at]);
            let pairs = level.iter().zip(&season[row % season.len()]).take(count);
            let value = |(level, index): (&f64, &f64)| {
                if form == Form::Multiplicative { level * index } else { level + index }
            };
            pairs.map(value).sum::<f64>() / count as f64
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_smoothing_matches_a_hand_calculation_and_skips_a_hole() {
        let rates = Rates { level: 0.5, slope: 0.0, season: 0.0, damping: 1.0, first_slope: 0.0 };
        let pattern = Pattern::absent();
        // Backwards the level goes 8, 5 and 4.5, and forwards 4.25, 3.125 and 5.5625.
        let states = Input::new(&[4.0, 2.0, f64::NAN, 8.0], 0.0, &pattern).run(&[rates], &[]);
        assert_eq!(states.squares[0], 0.25 + 2.25 * 2.25 + 4.875 * 4.875);
        assert_eq!(states.forecasts(1).take(2).collect::<Vec<_>>(), [5.5625; 2]);
    }
}
