//! Keeps a daily pattern in its place across a clock change, where it follows the clock and not the sun.

use std::ops::Range;

use crate::Samples;

/// A clock change among a series' steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct ClockChange {
    /// The first step on the new clock.
    pub(super) step: usize,
    /// The steps by which the clock went forward.
    pub(super) shift: isize,
}

/// Whether the values have a daily pattern that an hour's shift would spoil, and no change shows it to keep to UTC.
pub(super) fn follows_clock(
    values: &Samples,
    day: usize,
    hour: usize,
    changes: &[ClockChange],
) -> bool {
    // How much the steps differ from those so many rows earlier, with each column in its own units.
    let misfit = |rows: Range<usize>, lag: usize| -> Vec<f64> {
        let of_column = |column: usize| {
            let step = |row: usize| values.row(row)[column] - values.row(row - hour)[column];
            let rows = rows.start.max(lag + hour)..rows.end.min(values.len());
            rows.map(|row| (step(row) - step(row - lag)).powi(2))
                .filter(|square| !square.is_nan())
                .sum()
        };
        (0..values.width()).map(of_column).collect()
    };
    let is_better = |first: &[f64], second: &[f64], margin: f64| {
        let logs = first.iter().zip(second).map(|(a, b)| ((b + 1e-12 * a) / (a + 1e-12 * b)).ln());
        logs.filter(|log| !log.is_nan()).sum::<f64>() > margin.ln() * first.len() as f64
    };
    let all = day + 2 * hour..values.len();
    let keeps_to_utc = |change: &ClockChange| {
        let (rows, local) =
            (change.step..change.step + day - hour, day.saturating_add_signed(-change.shift));
        is_better(&misfit(rows.clone(), day), &misfit(rows, local), 1.5)
    };
    is_better(&misfit(all.clone(), day), &misfit(all, day + hour), 1.2)
        && 2 * changes.iter().filter(|change| keeps_to_utc(change)).count() < changes.len().max(1)
}

/// The rows as a local day has them: the hour that spring skips is missing, and that of autumn comes once.
pub(super) fn on_local_days(rows: &Samples, changes: &[ClockChange]) -> Samples {
    let mut sources: Vec<_> = (0..rows.len()).map(Some).collect();
    for &ClockChange { step, shift } in changes.iter().rev() {
        let first = step.saturating_add_signed(shift.min(0));
        let end = (first + shift.min(0).unsigned_abs()).min(sources.len());
        sources.splice(first..end, vec![None; shift.max(0).unsigned_abs()]);
    }
    Samples::from_fn(sources.len(), rows.width(), |row, at| {
        sources[row].map_or(f64::NAN, |row| rows.row(row)[at])
    })
}
