//! Keeps a series' steps even while the clocks change.

use jiff::civil::Weekday;

use super::step::date_at;
use crate::statistics::median;

const HOUR: f64 = 3600.0;

/// Whether times in UTC have more even steps once these offsets, in minutes, make them local.
pub(in crate::series) fn follow_local_clock(times: &[f64], offsets: &[i16]) -> bool {
    let spans = |times: &[f64]| Vec::from_iter(times.windows(2).map(|pair| pair[1] - pair[0]));
    let (universal, local) = (spans(times), spans(&on_local_clock(times, offsets)));
    let changes = || (0..universal.len()).filter(|&at| universal[at] != local[at]);
    let kept: Vec<_> =
        (0..universal.len()).filter(|&at| universal[at] == local[at]).map(|at| local[at]).collect();
    let is_usual = |span: &f64| kept.contains(span) && *span > 0.0;
    // Where no change shows it, a series that pauses for more than two hours keeps local hours.
    match [&universal, &local]
        .map(|spans| changes().take(20).filter(|&at| is_usual(&spans[at])).count())
    {
        [universal, local] if universal != local => local > universal,
        _ => {
            local.iter().all(|&span| span > 0.0)
                && 50 * local.iter().filter(|&&span| span > 2.0 * HOUR).count()
                    > local.len().min(500)
        }
    }
}

pub(in crate::series) fn on_local_clock(times: &[f64], offsets: &[i16]) -> Vec<f64> {
    times.iter().zip(offsets).map(|(time, &minutes)| time + 60.0 * f64::from(minutes)).collect()
}

/// Sorted local times without offsets, as a clock would show them that is never changed. The hour that
/// comes twice in autumn gets two places, and the one that spring skips gets none. Of equal times the
/// earlier must come first. The result is not sorted where an hour has several steps.
pub(in crate::series) fn without_changes(times: &[f64]) -> Vec<f64> {
    let spans = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&span| span > 0.0);
    let step = median(spans).filter(|&step| step <= HOUR && HOUR % step == 0.0);
    let Some(step) = step else { return times.to_vec() };
    let (in_hour, mut shift, mut even) =
        ((HOUR / step) as usize, 0.0, Vec::with_capacity(times.len()));
    while let Some(&time) = times.get(even.len()) {
        let (at, rest) = (even.len(), &times[even.len()..]);
        let before = |back: usize| at.checked_sub(back).map(|earlier| times[earlier]);
        let is_twice =
            |pair: usize| rest.get(2 * pair..2 * pair + 2) == Some(&[time + pair as f64 * step; 2]);
        if is_twice(0)
            && is_change(time, false)
            && (1..in_hour).all(is_twice)
            && !is_twice(in_hour)
            && (at < 2 || before(1) != before(2))
        {
            even.extend(
                rest[..2 * in_hour]
                    .iter()
                    .zip([shift, shift + HOUR].iter().cycle())
                    .map(|(time, shift)| time + shift),
            );
            shift += HOUR;
            continue;
        } else if before(1) == Some(time - step - HOUR) && is_change(time - HOUR, true) {
            shift -= HOUR;
        }
        even.push(time + shift);
    }
    even
}

/// Whether clocks go forward, or back, at this hour somewhere: early on a Sunday, in spring or autumn.
fn is_change(time: f64, is_forward: bool) -> bool {
    let Some(date) =
        date_at(time).filter(|date| date.weekday() == Weekday::Sunday && time % HOUR == 0.0)
    else {
        return false;
    };
    let (day, hour) = ((date.month(), date.day()), date.hour());
    match is_forward {
        true => {
            (1..=2).contains(&hour)
                && (((3, 8)..=(4, 7)).contains(&day) || ((9, 24)..=(10, 7)).contains(&day))
        }
        false => {
            (1..=3).contains(&hour)
                && (((3, 25)..=(4, 7)).contains(&day) || ((10, 25)..=(11, 7)).contains(&day))
        }
    }
}
