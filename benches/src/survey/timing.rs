//! Times a job in Rust, and listens to its reports of progress.

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::Result;
use fcm_data::observer::{Countdown, Progress};
use fcm_tasks::Context;

use super::inputs::Inputs;
use super::job::Job;

/// A job is cancelled after so many seconds.
const LIMIT: f64 = 6.0;
/// A quicker job is repeated for so long, as in Python.
const SECONDS_OF_REPEATS: f64 = 0.1;

pub struct Timing {
    seconds: f64,
    pub is_stopped: bool,
    /// The time of each report, with the share that was done.
    reports: Vec<(f64, f64)>,
}

impl Timing {
    pub fn of(job: &Job, inputs: &Inputs) -> Result<Self> {
        rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
            let (began, mut best) = (Instant::now(), Self::once(job, inputs)?);
            while began.elapsed().as_secs_f64() < SECONDS_OF_REPEATS {
                best.seconds = best.seconds.min(Self::once(job, inputs)?.seconds);
            }
            Ok(best)
        })
    }

    fn once(job: &Job, inputs: &Inputs) -> Result<Self> {
        let (start, mut reports, mut is_stopped) = (Instant::now(), Vec::new(), false);
        let observer = |progress: Progress| {
            let now = start.elapsed().as_secs_f64();
            reports.push((now, progress.done));
            is_stopped |= now > LIMIT;
            if is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outcome = inputs.perform(job, &mut Context::default().watched_by(observer));
        let seconds = start.elapsed().as_secs_f64();
        outcome.or_else(|error| if is_stopped { Ok(()) } else { Err(error) })?;
        Ok(Self { seconds, is_stopped, reports })
    }

    pub fn finished(&self) -> Option<f64> {
        (!self.is_stopped).then_some(self.seconds)
    }

    /// What it took or, if it was stopped, would have by its own estimate.
    pub fn whole(&self) -> f64 {
        self.seconds
            + if self.is_stopped { self.estimate_at(self.seconds).unwrap_or(0.0) } else { 0.0 }
    }

    /// The longest time without a report.
    pub fn silence(&self) -> f64 {
        let times = || self.reports.iter().map(|&(time, _)| time);
        [0.0]
            .into_iter()
            .chain(times())
            .zip(times().chain([self.seconds]))
            .map(|(a, b)| b - a)
            .fold(0.0, f64::max)
    }

    /// The seconds left that a user would have been shown.
    pub fn estimate_at(&self, now: f64) -> Option<f64> {
        let mut countdown = Countdown::default();
        self.reports
            .iter()
            .take_while(|&&(time, _)| time <= now)
            .for_each(|&(time, done)| countdown.record(time, done));
        countdown.seconds_left(now)
    }
}
