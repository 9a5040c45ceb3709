//! What the general flags govern: how files are opened, and the notes, errors and progress that go
//! to standard error.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;

use fcm_io::{Input, TextOptions};
use fcm_tasks::{Context, ErrorKind, Note, Registry};

use crate::advice::Use;
use crate::args::{Cli, Command};
use crate::failure::Failure;
use crate::progress::TaskBar;
use crate::{advice, interrupt};

/// A damaged file can give a note for each edge.
const MOST_NOTES: usize = 20;

pub struct Console<'a> {
    registry: &'a Registry,
    is_quiet: bool,
    is_forced: bool,
    text: TextOptions,
    table_use: Use,
    /// The file behind each of a task's inputs.
    files: RefCell<HashMap<&'static str, String>>,
}

impl<'a> Console<'a> {
    pub fn for_command(cli: &Cli, registry: &'a Registry) -> Self {
        let text =
            TextOptions { encoding: cli.encoding.unwrap_or_default(), separator: cli.separator };
        let table_use = match cli.command {
            Command::Fit(_) | Command::Evaluate(_) | Command::Fill(_) => Use::Training,
            Command::Cluster(_) | Command::Bias(_) => Use::Training,
            Command::Stream(_) => Use::Stream,
            Command::Learn(_) | Command::Share(_) => Use::Learning,
            Command::Forecast(_) => Use::Forecast,
            _ => Use::NewRows,
        };
        let files = RefCell::default();
        Self { registry, is_quiet: cli.quiet, is_forced: cli.force, text, table_use, files }
    }

    /// The same, without notes or progress.
    pub fn quiet(&self) -> Self {
        Self { is_quiet: true, files: self.files.clone(), ..*self }
    }

    pub fn registry(&self) -> &'a Registry {
        self.registry
    }

    /// Lets messages about one of a task's inputs name its file. Any other argument is named as its flag.
    pub fn name_input(&self, argument: &'static str, file: impl Display) {
        self.files.borrow_mut().insert(argument, file.to_string());
    }

    /// Runs a task, and shows its notes and its progress. It is cancelled once a Ctrl-C has been caught.
    pub fn perform<T>(
        &self,
        task: impl FnOnce(&mut Context<'_>) -> fcm_tasks::Result<T>,
    ) -> Result<T, Failure> {
        let bar = self.task_bar();
        let observer = |progress: fcm_data::observer::Progress| {
            bar.report(progress);
            if interrupt::is_interrupted() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let listener = |notes: &[Note]| bar.suspend(|| self.task_notes(notes));
        let mut context = self.context().watched_by(observer).heard_by(listener);
        task(&mut context).map_err(|error| self.failure(error))
    }

    /// Shows the time that passes while a file is read, or other work is done that reports nothing.
    pub fn wait_for<T>(&self, work: impl FnOnce() -> T) -> T {
        let _bar = self.task_bar();
        work()
    }

    /// As [`perform`](Self::perform), for a task whose results are printed as they come. On a terminal
    /// those are their own progress, and would tear a bar.
    pub fn perform_beside_results<T>(
        &self,
        task: impl FnOnce(&mut Context<'_>) -> fcm_tasks::Result<T>,
    ) -> Result<T, Failure> {
        match io::stdout().is_terminal() {
            true => task(&mut self.context()).map_err(|error| self.failure(error)),
            false => self.perform(task),
        }
    }

    /// For a task that goes on while its results are printed, and so shows no bar of its own.
    pub fn context(&self) -> Context<'_> {
        let context = Context::new(self.registry).wanting_notes(!self.is_quiet);
        context.heard_by(|notes| self.task_notes(notes))
    }

    /// A task's error, with its file or flag, and with the flag that settles it.
    pub fn failure(&self, error: impl Into<fcm_tasks::Error>) -> Failure {
        let fcm_tasks::Error { argument, kind } = error.into();
        let table_use = if argument == Some("test") { Use::NewRows } else { self.table_use };
        let message =
            format!("{}{kind}{}", self.prefix(argument), advice::for_error(&kind, table_use));
        match *kind {
            ErrorKind::Misuse(_) => Failure::Usage(message),
            _ => Failure::Input(message),
        }
    }

    fn task_notes(&self, notes: &[Note]) {
        let advised =
            |Note { argument, kind }: &Note| self.prefix(*argument) + &advice::note_in_words(kind);
        self.notes(&notes.iter().map(advised).collect::<Vec<_>>());
    }

    fn prefix(&self, argument: Option<&'static str>) -> String {
        argument.map_or_else(String::new, |argument| match self.files.borrow().get(argument) {
            Some(file) => format!("{file}: "),
            None if argument == "params" => "--param: ".into(),
            None => format!("--{}: ", argument.replace('_', "-")),
        })
    }

    pub fn task_bar(&self) -> TaskBar {
        if self.is_quiet || !io::stderr().is_terminal() {
            return TaskBar::hidden();
        }
        let keeps_best = self.table_use == Use::Learning && interrupt::is_caught();
        TaskBar::shown(if keeps_best { "; Ctrl-C keeps the best map so far" } else { "" })
    }

    /// Opens a table or a map with the user's encoding and separator. `-` is standard input.
    pub fn open(&self, path: &Path) -> fcm_io::Result<Input> {
        Ok(Input::open(path)?.with_text_options(self.text_options()))
    }

    pub fn text_options(&self) -> TextOptions {
        self.text
    }

    pub fn is_forced(&self) -> bool {
        self.is_forced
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
