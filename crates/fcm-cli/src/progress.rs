//! The progress bar on standard error.

use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use fcm_data::observer::{Countdown, Progress};
use fcm_plot::numbers::significant;
use indicatif::{HumanDuration, ProgressBar, ProgressState, ProgressStyle};

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// The time that a task has taken or, once it reports that, its share done. It leaves no trace.
pub struct TaskBar {
    bar: ProgressBar,
    countdown: Arc<Mutex<Countdown>>,
}

impl TaskBar {
    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), countdown: Arc::default() }
    }

    /// The `advice` follows the time left.
    pub fn shown(advice: &'static str) -> Self {
        let shown =
            Self { bar: ProgressBar::new(1000).with_prefix(advice), countdown: Arc::default() };
        shown.set_template("{time}");
        shown.bar.enable_steady_tick(PATIENCE / 2);
        shown
    }

    pub fn report(&self, Progress { done, loss }: Progress) {
        if self.bar.is_hidden() {
            return;
        }
        let (elapsed, position) = (self.bar.elapsed(), (done * 1000.0) as u64);
        self.countdown
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .record(elapsed.as_secs_f64(), done);
        if position > self.bar.position() && elapsed > PATIENCE {
            self.set_template("{wide_bar} {percent}%, {time}{msg}{prefix}");
            self.bar.set_message(
                loss.map_or_else(String::new, |loss| format!(", loss {}", significant(loss))),
            );
            self.bar.set_position(position);
        }
    }

    /// Takes the bar away while something else is written.
    pub fn suspend(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }

    fn set_template(&self, template: &str) {
        let countdown = Arc::clone(&self.countdown);
        let time = move |state: &ProgressState, out: &mut dyn Write| {
            let (countdown, elapsed) =
                (countdown.lock().unwrap_or_else(PoisonError::into_inner), state.elapsed());
            let _ = match countdown.seconds_left(elapsed.as_secs_f64()) {
                _ if elapsed <= PATIENCE => Ok(()),
                Some(left) => write!(
                    out,
                    "{:#} left",
                    HumanDuration(Duration::from_secs(left.ceil() as u32 as u64))
                ),
                None => write!(out, "{}s so far", elapsed.as_secs()),
            };
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        self.bar.set_style(style.with_key("time", time));
    }
}

impl Drop for TaskBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
