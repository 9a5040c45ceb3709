//! Puts rows in order of time, and finds where the steps are uneven.

use jiff::civil::{DateTime, date};

const DAY: f64 = 86_400.0;
/// Months differ in length and loggers jitter, so a step may be this many times the usual one.
const SLACK: f64 = 1.34;

/// How some rows lie in time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spacing {
    /// The rows' indices, oldest first.
    pub order: Vec<usize>,
    /// The places in `order` whose row has the same time as the one before.
    pub repeats: Vec<usize>,
    /// The places in `order` whose row comes too soon or too late after the one before.
    pub gaps: Vec<usize>,
    /// Whether the rows are working days. Weekends and up to two holidays are then no gap.
    pub skips_weekends: bool,
}

impl Spacing {
    /// The spacing of finite times in any unit. The usual step is the median one.
    pub fn of_numbers(times: &[f64]) -> Self {
        Self::new(times, false)
    }

    /// The spacing of dates.
    pub fn of_dates(dates: &[DateTime]) -> Self {
        let seconds = |own: &DateTime| own.duration_since(date(1970, 1, 1).into()).as_secs_f64();
        let is_weekday = |own: &DateTime| own.weekday().to_monday_zero_offset() < 5;
        Self::new(&dates.iter().map(seconds).collect::<Vec<_>>(), dates.iter().all(is_weekday))
    }

    /// Whether the rows were in order already.
    pub fn is_sorted(&self) -> bool {
        self.order.is_sorted()
    }

    fn new(times: &[f64], is_weekdays: bool) -> Self {
        let mut order: Vec<_> = (0..times.len()).collect();
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let step = |place: usize| times[order[place]] - times[order[place - 1]];
        let (repeats, moves): (Vec<_>, Vec<_>) = (1..times.len()).partition(|&at| step(at) == 0.0);
        let mut steps: Vec<_> = moves.iter().map(|&place| step(place)).collect();
        steps.sort_by(f64::total_cmp);
        let usual = steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or(1.0);
        let is_daily = is_weekdays && (usual / DAY - 1.0).abs() < 0.05;
        let skips_weekends = is_daily && steps.last().is_some_and(|&most| most > 2.5 * DAY);
        let allowed = usual / SLACK..=usual * if skips_weekends { 5.1 } else { SLACK };
        let gaps = moves.into_iter().filter(|&place| !allowed.contains(&step(place))).collect();
        Self { order, repeats, gaps, skips_weekends }
    }
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    #[test]
    fn order_repeats_and_gaps_are_found() {
        let found = Spacing::of_numbers(&[5.0, 1.0, 2.0, 3.0, 2.0]);
        assert_eq!(
            (found.order, found.repeats, found.gaps),
            (vec![1, 2, 4, 3, 0], vec![2], vec![4])
        );
    }

    #[test]
    fn months_and_working_days_are_even() {
        let first = DateTime::from(date(2024, 1, 1));
        let months: Vec<_> = first.series(1.month()).take(30).collect();
        assert_eq!(Spacing::of_dates(&months).gaps, [0; 0]);
        let mut days: Vec<_> = first.series(1.day()).take(30).collect();
        days.remove(9);
        assert_eq!(Spacing::of_dates(&days).gaps, [9]);
        days.retain(|day| day.weekday().to_monday_zero_offset() < 5);
        let working = Spacing::of_dates(&days);
        assert!(working.skips_weekends && working.gaps.is_empty());
    }
}
