//! What is known of one column while a stream runs.

use fcm_data::numeric::update_moments;
use serde::{Deserialize, Serialize};

use crate::vector::pool_moments;

/// A deviation counts as at least the range over this, so that rare values do not become huge.
const MOST_DEVIATIONS: f64 = 20.0;
/// So many far targets are real, if no more than so many rows lie between them.
pub(super) const REAL_PEAKS: usize = 3;
const PEAK_GAP: f64 = 1000.0;
/// The range of fewer values says little of what is far.
const TELLING_VALUES: f64 = 20.0;

/// The running moments and range of one column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Monitor {
    pub(super) count: f64,
    pub(super) mean: f64,
    squares: f64,
    range: [f64; 2],
    /// Which of its ends are no row's values. Blurring those again would widen the range with every save.
    #[serde(default, skip_serializing_if = "is_unblurred")]
    blurred: [bool; 2],
    pub(super) outliers_in_a_row: u8,
    pub(super) last_outlier: f64,
    /// The far values that have lately come, each unlike the one before, and the count at the last of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    peaks: Option<(u8, f64)>,
}

impl Monitor {
    pub(super) fn add(&mut self, value: f64) {
        if value.is_nan() {
            return;
        }
        self.widen([value; 2], [false; 2]);
        update_moments(value, &mut self.count, &mut self.mean, &mut self.squares);
    }

    /// Takes in the values that another has seen.
    pub(super) fn pool(&mut self, other: &Self) {
        if other.count > 0.0 {
            self.widen(other.range, other.blurred);
            let moments = [other.count, other.mean, other.squares];
            pool_moments(moments, &mut self.count, &mut self.mean, &mut self.squares);
        }
    }

    fn widen(&mut self, range: [f64; 2], blurred: [bool; 2]) {
        let is_beyond = [range[0] < self.range[0], range[1] > self.range[1]];
        for end in (0..2).filter(|&end| is_beyond[end] || self.count == 0.0) {
            (self.range[end], self.blurred[end]) = (range[end], blurred[end]);
        }
    }

    /// Whether the column has only had one other value.
    pub(super) fn is_first_change(&self, value: f64) -> bool {
        self.count >= TELLING_VALUES && self.range[0] == self.range[1] && value != self.range[0]
    }

    /// Counts a far value. Returns whether such values keep coming on its side, which makes it a part of the range.
    /// A code for a fault is the same each time, so a repeated value counts only with a cause.
    pub(super) fn recurs(&mut self, value: f64, has_cause: bool) -> bool {
        let is_alike = (value > self.mean) == (self.last_outlier > self.mean);
        let recent = self.peaks.filter(|&(_, at)| is_alike && self.count - at <= PEAK_GAP);
        let is_new = has_cause || value != self.last_outlier;
        let peaks = recent.map_or(0, |peaks| peaks.0).saturating_add(u8::from(is_new));
        let is_real = usize::from(peaks) >= REAL_PEAKS;
        self.peaks = (!is_real).then_some((peaks, self.count));
        is_real
    }

    /// Widens the range to whole deviations from the mean, so that its ends are no row's values.
    pub(super) fn blur(&mut self) {
        if let Some(step) =
            self.deviation().map(|_| (self.squares / self.count).sqrt()).filter(|&step| step > 0.0)
        {
            let [low, high] = self.range.map(|end| (end - self.mean) / step);
            let steps = [(low - 0.1).floor(), (high + 0.1).ceil()];
            for end in (0..2).filter(|&end| !self.blurred[end]) {
                self.range[end] = self.mean + steps[end] * step;
            }
            self.blurred = [true; 2];
        }
        self.last_outlier = 0.0;
    }

    /// `None` while the column varies only by rounding.
    pub(super) fn deviation(&self) -> Option<f64> {
        let span = self.range[1] - self.range[0];
        (span > (1e-13 * self.mean.abs()).max(1e-150))
            .then(|| (self.squares / self.count).sqrt().max(span / MOST_DEVIATIONS))
    }

    /// The deviation, or more if the range would span more than so many of it.
    pub(super) fn unit(&self, max_range: Option<f64>) -> Option<f64> {
        let least = max_range.map_or(0.0, |units| (self.range[1] - self.range[0]) / units);
        self.deviation().map(|deviation| deviation.max(least))
    }

    /// How far a value lies outside the range, in ranges. It is 0 for a column that has not varied.
    pub(super) fn excess(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        let distance = (value - high).max(low - value);
        if distance > 0.0 && self.count >= TELLING_VALUES && self.deviation().is_some() {
            distance / (high - low)
        } else {
            0.0
        }
    }
}

fn is_unblurred(ends: &[bool; 2]) -> bool {
    *ends == [false; 2]
}

#[test]
fn only_an_end_that_is_a_rows_value_is_blurred() {
    let mut monitor = Monitor::default();
    [-1.0, 1.0].into_iter().for_each(|value| monitor.add(value));
    for _ in 0..3 {
        monitor.blur();
        assert_eq!(monitor.range, [-2.0, 2.0]);
    }
    // The mean becomes 1, and the deviation √(8/3).
    monitor.add(3.0);
    monitor.blur();
    assert_eq!(monitor.range[0], -2.0);
    assert!((monitor.range[1] - 1.0 - 2.0 * (8.0_f64 / 3.0).sqrt()).abs() < 1e-12);
}
