//! Finds the steps of a column that are unlike all others, and tells those that are undone from those that last.

use fcm_data::statistics::{correlation, nth_largest};

use super::adjustment::{Adjustment, middle};

/// An odd step is so many times the median one. For normal steps that is 4.4 standard deviations.
const TIMES_MEDIAN: f64 = 6.5;
/// It is also so many times any step that is common, and a new level so many times any that has lasted.
const TIMES_COMMON: f64 = 2.0;
const TIMES_PRECEDENT: f64 = 1.5;
/// Steps undo each other if neighbours have a correlation below this.
const NOISY: f64 = -0.2;
/// The steps to either side that show how large they are just there.
const NEARBY: usize = 12;
/// Fewer values do not show what is usual.
const LEAST_VALUES: usize = 12;

/// The steps between the values of a column that are not missing, without its season and its drift.
pub(super) struct Steps<'a> {
    values: &'a [f64],
    season: usize,
    settled: usize,
    /// The row of each value.
    rows: Vec<usize>,
    /// The step that leads to each. The first is 0.
    steps: Vec<f64>,
    adjustment: Adjustment,
    adjusted: Vec<f64>,
    limit: f64,
}

/// A new level.
#[derive(Clone, Copy)]
pub(super) struct Jump {
    /// Its first row.
    pub(super) row: usize,
    /// In that row.
    pub(super) size: f64,
    /// The value that this row would have had without it.
    pub(super) expected: f64,
    /// The size of an ordinary step.
    pub(super) noise: f64,
}

impl<'a> Steps<'a> {
    pub(super) fn of(values: &'a [f64], season: usize, settled: usize) -> Self {
        // With two seasons, a wild value would be its counterpart's only index.
        let adjustment = if values.len() >= 3 * season {
            Adjustment::of(values, season)
        } else {
            Adjustment::none(values.len())
        };
        let adjusted = adjustment.remove(values);
        let rows: Vec<_> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
        let pairs = || {
            rows.windows(2)
                .map(|pair| (adjusted[pair[1]] - adjusted[pair[0]], (pair[1] - pair[0]) as f64))
        };
        let drift = middle(pairs().map(|(step, gap)| step / gap), &mut Vec::new()).unwrap_or(0.0);
        let steps: Vec<_> =
            [0.0].into_iter().chain(pairs().map(|(step, gap)| step - drift * gap)).collect();
        let limit = limit(&steps[1..], rows.iter().map(|&row| adjusted[row]));
        Self { values, season, settled, rows, steps, adjustment, adjusted, limit }
    }

    /// The rows of outliers that last at most `patience` values, and the one new level, if there is one.
    pub(super) fn judge(&self, patience: usize, follows_last: bool) -> (Vec<usize>, Option<Jump>) {
        let (mut outliers, mut lasting, mut at) = (Vec::new(), Vec::new(), 1);
        let mut ordinary = 0.0_f64;
        while at < self.rows.len() {
            let left = self.rows.len() - at;
            let (lasts, is_odd) = (self.lasts(at, patience), self.is_odd(at));
            // A shop that is closed for a few days has not found a new level.
            let is_closed =
                || left < patience && self.rows[at..].iter().all(|&row| self.values[row] == 0.0);
            let passing = match lasts {
                _ if !is_odd => None,
                None if !follows_last && (left == 1 || is_closed()) => Some(left),
                lasts => lasts,
            };
            match passing {
                Some(count) => {
                    outliers.extend(
                        self.rows[at..at + count].iter().filter(|&&row| row >= self.settled),
                    );
                    at += count;
                }
                None if is_odd && self.is_return(at, patience) => {}
                None if is_odd => lasting.push(at),
                None if lasts.is_none() && self.steps[at - 1] * self.steps[at] >= 0.0 => {
                    ordinary = ordinary.max(self.steps[at].abs())
                }
                None => {}
            }
            at += 1;
        }
        let jump = lasting.split_last().filter(|&(&last, earlier)| {
            let precedent = earlier.iter().map(|&at| self.steps[at].abs()).fold(ordinary, f64::max);
            self.steps[last].abs() > TIMES_PRECEDENT * precedent
                && self.rows[last] >= self.settled
                && last > 1
        });
        (outliers, jump.map(|(&at, _)| self.jump(at)))
    }

    fn is_odd(&self, at: usize) -> bool {
        let (size, row) = (self.steps[at].abs(), self.rows[at]);
        if size <= self.limit {
            return false;
        }
        let nearby =
            &self.steps[at.saturating_sub(NEARBY).max(1)..self.steps.len().min(at + NEARBY + 1)];
        let usual = middle(nearby.iter().map(|step| step.abs()), &mut Vec::new()).unwrap_or(0.0);
        // What comes again a season later belongs to the season, and so may what has had no chance to.
        let others = [row.checked_sub(self.season), Some(row + self.season)].into_iter().flatten();
        let mut others = others.filter(|other| (1..self.values.len()).contains(other)).peekable();
        let is_alike = |other| {
            self.rows
                .binary_search(&other)
                .is_ok_and(|other| (0.5..2.0).contains(&(self.steps[other] / self.steps[at])))
        };
        let is_seasonal = self.season > 1 && (others.peek().is_none() || others.any(is_alike));
        size > TIMES_MEDIAN * usual && !is_seasonal
    }

    /// How many values pass before this step is undone, if that is soon.
    fn lasts(&self, at: usize, patience: usize) -> Option<usize> {
        let mut away = self.steps[at];
        let is_back = |step: &f64| {
            away += step;
            away / self.steps[at] < 0.35
        };
        Some(1 + self.steps[at + 1..].iter().take(patience).position(is_back)?)
    }

    /// Whether this step only undoes the last few, as after a holiday that did not stand out.
    fn is_return(&self, at: usize, patience: usize) -> bool {
        let mut away = self.steps[at];
        self.steps[..at].iter().rev().take(patience).any(|step| {
            away += step;
            (away / self.steps[at]).abs() < 0.35
        })
    }

    /// Its size is that between the few values to either side.
    fn jump(&self, at: usize) -> Jump {
        let sums = |steps: &mut dyn Iterator<Item = &f64>| {
            let mut sum = 0.0;
            let sums = steps.take(2).map(|step| {
                sum += step;
                sum
            });
            middle([0.0].into_iter().chain(sums), &mut Vec::new()).unwrap_or(0.0)
        };
        let (before, after) =
            (sums(&mut self.steps[1..at].iter().rev()), sums(&mut self.steps[at + 1..].iter()));
        let row = self.rows[at];
        let expected = self.adjustment.restore(row, self.adjusted[row] - self.steps[at] - before);
        Jump {
            row,
            size: self.adjustment.restore(row, self.adjusted[row] + after) - expected,
            expected,
            noise: middle(self.steps[1..].iter().map(|step| step.abs()), &mut Vec::new())
                .unwrap_or(0.0),
        }
    }
}

/// The size from which a step between these values may be odd.
fn limit(steps: &[f64], values: impl Iterator<Item = f64> + Clone) -> f64 {
    if steps.len() + 1 < LEAST_VALUES {
        return f64::INFINITY;
    }
    let sizes = || steps.iter().map(|step| step.abs());
    // What happens in more than a few rows is part of the series.
    let common = nth_largest(sizes(), (steps.len() / 20).max(4)).unwrap_or(0.0);
    let rounding = 1e-9 * values.clone().map(f64::abs).fold(0.0, f64::max);
    let usual = middle(sizes(), &mut Vec::new()).unwrap_or(0.0);
    let limit = (TIMES_MEDIAN * usual).max(TIMES_COMMON * common).max(rounding);
    // Where steps are not undone as noise is, a large one is news, unless it is half the whole range.
    let tamed = || steps.iter().map(|step| step.clamp(-common, common));
    let end = |side: f64| nth_largest(values.clone().map(|value| side * value), 2).unwrap_or(0.0);
    if correlation(tamed(), tamed().skip(1)).r < NOISY {
        limit
    } else {
        limit.max(end(1.0).midpoint(end(-1.0)))
    }
}

impl Jump {
    /// Adds the jump, or multiplies by it if that makes the rows after it clearly more like a season earlier.
    /// Returns how far the other way would differ, for each unit by which a value lies above the present one.
    pub(super) fn move_earlier_rows(&self, values: &mut [f64], season: usize) -> f64 {
        let (earlier, later) = values.split_at_mut(self.row);
        let factor = 1.0 + self.size / self.expected;
        let pairs = || {
            earlier[earlier.len().saturating_sub(season)..]
                .iter()
                .zip(&*later)
                .filter(|(a, b)| !a.is_nan() && !b.is_nan())
        };
        let roughness = |moved: &dyn Fn(f64) -> f64| {
            let gaps: Vec<_> = pairs().map(|(&before, after)| after - moved(before)).collect();
            gaps.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f64>()
        };
        let is_positive =
            self.expected > 0.0 && earlier.iter().all(|value| value.is_nan() || *value >= 0.0);
        let multiplies = is_positive
            && factor >= 0.0
            && earlier.len() >= season
            && roughness(&|value| value * factor) + 3.0 * self.noise
                < roughness(&|value| value + self.size);
        earlier.iter_mut().for_each(|value| {
            *value = if multiplies { *value * factor } else { *value + self.size }
        });
        match multiplies {
            true => factor.max(0.25).recip() - 1.0,
            false if is_positive => factor.clamp(0.0, 4.0) - 1.0,
            false => 0.0,
        }
    }
}
