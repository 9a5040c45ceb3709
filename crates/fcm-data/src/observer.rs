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
