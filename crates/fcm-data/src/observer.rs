//! How every long call reports its progress, and is cancelled.
//!
//! A call that ends in `_watched` takes a [`Watch`]. Once that breaks, the call soon stops and fails as
//! cancelled, so that a part of a result never passes for the whole.
//!
//! ```
//! use std::ops::ControlFlow;
//! use fcm_data::observer::{Progress, report};
//!
//! let mut until_half = |progress: Progress| match progress.done < 0.5 {
//!     true => ControlFlow::Continue(()),
//!     false => ControlFlow::Break(()),
//! };
//! assert!(report(&mut until_half, 0.25).is_ok());
//! assert_eq!(report(&mut until_half, 0.75), Err(fcm_data::Error::Cancelled));
//! ```

use std::ops::{ControlFlow, Range};

use rayon::prelude::*;

use crate::{Error, Result};

/// Hears of progress, and may cancel. It is only ever called on the thread that made the call.
pub type Watch<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

/// How far a call has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// From 0 to 1. A call may finish early.
    pub done: f64,
    /// The least loss so far, if it has one.
    pub loss: Option<f64>,
}

/// The observer that never cancels.
pub fn unwatched() -> Watch<'static> {
    // A closure that captures nothing has no size, so nothing is allocated or leaked.
    Box::leak(Box::new(|_| ControlFlow::Continue(())))
}

/// Reports that this share of the work is done.
///
/// # Errors
/// [`Error::Cancelled`] if the observer breaks.
pub fn report(watch: Watch<'_>, done: f64) -> Result<()> {
    watch(Progress { done, loss: None }).continue_value().ok_or(Error::Cancelled)
}

/// The observer of a step that takes up this stretch of the whole work.
pub fn part(watch: Watch<'_>, stretch: Range<f64>) -> impl FnMut(Progress) -> ControlFlow<()> {
    move |progress| {
        let done = stretch.start + progress.done * (stretch.end - stretch.start);
        watch(Progress { done, ..progress })
    }
}

/// The observer of step `index`, from 0, among `count` equal ones.
pub fn step(
    watch: Watch<'_>,
    index: usize,
    count: usize,
) -> impl FnMut(Progress) -> ControlFlow<()> {
    part(watch, index as f64 / count as f64..(index + 1) as f64 / count as f64)
}

/// The results of `work` for 0 to `count`, on all threads, with about fifty reports.
///
/// # Errors
/// [`Error::Cancelled`] if the observer breaks.
pub fn map_watched<T: Send>(
    count: usize,
    work: impl Fn(usize) -> T + Sync,
    watch: Watch<'_>,
) -> Result<Vec<T>> {
    // A round ends with idle threads, so with several it gives each a few pieces.
    let threads = rayon::current_num_threads();
    let round = (count / 50).max(if threads == 1 { 1 } else { 4 * threads });
    let mut results = Vec::with_capacity(count);
    while results.len() < count {
        results.par_extend(
            (results.len()..count.min(results.len() + round)).into_par_iter().map(&work),
        );
        report(watch, results.len() as f64 / count as f64)?;
    }
    Ok(results)
}

/// Estimates the time that a call has left, from its reports. Times are seconds from any one moment.
///
/// ```
/// let mut countdown = fcm_data::observer::Countdown::default();
/// [(0.0, 0.0), (1.0, 0.25), (2.0, 0.5)].into_iter().for_each(|(now, done)| countdown.record(now, done));
/// assert_eq!(countdown.seconds_left(2.5), Some(1.5));
/// assert_eq!(countdown.seconds_left(5.0), None);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Countdown {
    /// Each time at which the share that is done rose, with that share.
    marks: Vec<(f64, f64)>,
}

impl Countdown {
    /// Hears a report.
    pub fn record(&mut self, now: f64, done: f64) {
        if self.marks.last().is_none_or(|&(_, before)| done >= before + 0.001) {
            self.marks.push((now, done));
        }
    }

    /// The greatest share that it has heard of.
    pub fn done(&self) -> f64 {
        self.marks.last().map_or(0.0, |&(_, done)| done)
    }

    /// By the pace of the later half of the time so far, as the stages of a call differ in theirs. `None` while there
    /// is no pace, or once the reports have stalled, since any figure would then be a guess.
    pub fn seconds_left(&self, now: f64) -> Option<f64> {
        let (&(last, done), earlier) = self.marks.split_last()?;
        let halfway = earlier.first()?.0.midpoint(now);
        let (since, before) =
            earlier[earlier.partition_point(|&(time, _)| time <= halfway).saturating_sub(1)];
        let (span, silence) = (last - since, now - last);
        let left = (1.0 - done) * span / (done - before) - silence;
        (left > 0.0 && silence <= span).then_some(left)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn countdown(reports: impl IntoIterator<Item = (f64, f64)>) -> Countdown {
        let mut countdown = Countdown::default();
        reports.into_iter().for_each(|(now, done)| countdown.record(now, done));
        countdown
    }

    #[test]
    fn a_slow_last_stage_is_judged_by_its_own_pace() {
        let slow = (0..=4).map(|second| (f64::from(second) + 0.1, 0.9 + 0.01 * f64::from(second)));
        let left = countdown([(0.0, 0.0)].into_iter().chain(slow)).seconds_left(4.1).unwrap();
        assert!((left - 6.0).abs() < 1e-9, "{left}");
    }

    #[test]
    fn nothing_is_promised_without_a_pace_or_after_the_last_report() {
        assert_eq!(countdown([]).seconds_left(1.0), None);
        assert_eq!(countdown([(0.0, 0.0), (1.0, 0.0)]).seconds_left(1.0), None);
        assert_eq!(countdown([(0.0, 0.0), (0.01, 0.001)]).seconds_left(1.0), None);
        assert_eq!(countdown([(0.0, 0.0), (1.0, 1.0)]).seconds_left(1.0), None);
    }

    #[test]
    fn watched_work_keeps_its_order_and_stops_when_told() {
        assert_eq!(map_watched(333, |at| at, unwatched()), Ok((0..333).collect()));
        assert_eq!(
            map_watched(333, |at| at, &mut |_| ControlFlow::Break(())),
            Err(Error::Cancelled)
        );
    }
}
