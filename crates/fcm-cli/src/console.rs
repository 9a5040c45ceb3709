//! What the general flags govern: how files are opened, and the notes, errors and progress that go
//! to standard error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use fcm_io::{Input, TextOptions};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::Cli;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// A damaged file can give a note for each edge.
const MOST_NOTES: usize = 20;

pub struct Console {
    is_quiet: bool,
    is_forced: bool,
    text: Option<TextOptions>,
}

/// A bar that appears once the work has proved long, and leaves no trace.
pub struct Progress {
    bar: Option<ProgressBar>,
    /// When to show it; `None` if never.
    due: Option<Instant>,
    total: Option<u64>,
    done: u64,
}

impl Console {
    pub const fn new(is_quiet: bool) -> Self {
        Self { is_quiet, is_forced: false, text: None }
    }

    pub fn for_command(cli: &Cli) -> Self {
        let text =
            TextOptions { encoding: cli.encoding.unwrap_or_default(), separator: cli.separator };
        Self { is_quiet: cli.quiet, is_forced: cli.force, text: Some(text) }
    }

    /// Opens a table or a map with the user's encoding and separator. `-` is standard input.
    pub fn open(&self, path: &Path) -> fcm_io::Result<Input> {
        Ok(Input::open(path)?.with_text_options(self.text_options()))
    }

    pub fn text_options(&self) -> TextOptions {
        self.text.unwrap_or_default()
    }

    pub fn is_forced(&self) -> bool {
        self.is_forced
    }

    pub fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    pub fn note(&self, message: impl Display) {
        if !self.is_quiet {
            say("note", message);
        }
    }

    pub fn notes(&self, messages: &[impl Display]) {
        messages.iter().take(MOST_NOTES).for_each(|message| self.note(message));
        if messages.len() > MOST_NOTES {
            self.note(format!("and {} more notes", messages.len() - MOST_NOTES));
        }
    }

    /// Notes on the file at `place`.
    pub fn notes_in(&self, place: &str, messages: &[impl Display]) {
        self.notes(
            &messages.iter().map(|message| format!("{place}: {message}")).collect::<Vec<_>>(),
        );
    }

    pub fn error(&self, message: impl Display) {
        say("error", message);
    }

    /// A bar for work whose results are printed as they come. On a terminal those are their own
    /// progress, and would tear it.
    pub fn progress_beside_results(&self, total: Option<u64>) -> Progress {
        let mut progress = self.progress(total);
        progress.due.take_if(|_| io::stdout().is_terminal());
        progress
    }

    /// Shows a spinner during work that reports no progress.
    pub fn while_busy<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut progress = self.progress(None);
        if progress.due.take().is_some() {
            let style =
                ProgressStyle::with_template("{spinner} {elapsed}").expect("the template is valid");
            progress
                .bar
                .insert(ProgressBar::no_length().with_style(style))
                .enable_steady_tick(PATIENCE / 2);
        }
        work()
    }

    pub fn progress(&self, total: Option<u64>) -> Progress {
        let is_shown = !self.is_quiet && io::stderr().is_terminal();
        Progress { bar: None, due: is_shown.then(|| Instant::now() + PATIENCE), total, done: 0 }
    }
}

impl Progress {
    pub fn advance(&mut self) {
        self.done += 1;
        self.show(match self.total {
            Some(_) => "{wide_bar} {human_pos} done, {eta} left",
            None => "{spinner} {human_pos} done",
        });
    }

    /// Moves to a share of the total, with a few words beside the bar.
    pub fn reach(&mut self, share: f64, words: impl FnOnce() -> String) {
        let done = (share * self.total.unwrap_or(0) as f64) as u64;
        let has_moved = std::mem::replace(&mut self.done, done) != done;
        self.show("{wide_bar} {percent}%, {eta} left{msg}");
        if let Some(bar) = self.bar.as_ref().filter(|_| has_moved) {
            bar.set_message(words());
        }
    }

    fn show(&mut self, template: &str) {
        if self.due.take_if(|due| Instant::now() >= *due).is_some() {
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            let bar = self.total.map_or_else(ProgressBar::no_length, ProgressBar::new);
            self.bar = Some(bar.with_style(style));
        }
        if let Some(bar) = &self.bar {
            bar.set_position(self.done);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// A damaged file that makes a library panic gets one message: the error that names it.
pub fn hide_contained_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !fcm_io::is_panic_contained() {
            report(panic);
        }
    }));
}

/// A user's text without the control characters that would move the cursor or break a table.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) {
        text.replace(char::is_control, " ").into()
    } else {
        text.into()
    }
}

fn say(kind: &str, message: impl Display) {
    // If standard error is gone too, there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string()));
}
