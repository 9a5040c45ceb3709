//! What the survey times, and the command for it.

use std::fmt;
use std::process::Command;

use anyhow::{Result, bail};
use fcm_tasks::Registry;
use fcm_tasks::registry::Kind;
use serde::Serialize;

use super::inputs::Inputs;
use super::timing::Timing;
use crate::measure::fcm;

/// Each task, with its command line. `series` is `fit --series`.
const TASKS: [(&str, &str); 25] = [
    ("simulate", "simulate sparse.csv --scenarios scenarios.csv --format csv"),
    ("check", "check map.csv"),
    ("solve", "solve map.csv --goal c1=0.99 --lever c0 --lever c3 --lever c4"),
    ("revise", "revise map.csv -o out.json"),
    ("convert", "convert map.csv out.xlsx"),
    ("describe", "describe panel.csv --by team"),
    ("aggregate", "aggregate panel.csv --by team -o out.json"),
    ("uncertainty", "uncertainty panel.csv --by team --clamp c0=1"),
    ("sensitivity", "sensitivity panel.csv --by team --clamp c0=1"),
    ("compare", "compare panel.csv --by team --clamp c0=1"),
    ("report", "report panel.csv --by team --clamp c0=1 -o out.html"),
    ("elicit", "elicit survey.csv -o out.json"),
    ("learn", "learn run.csv"),
    ("share", "share run.csv --ranges ranges.csv --reveal-rows -o out.json"),
    ("federate", "federate -o out.json"),
    ("fit", "fit TABLE --target y -o out.json"),
    ("predict", "predict model.json test.csv"),
    ("evaluate", "evaluate TABLE --target y"),
    ("explain", "explain model.json test.csv --format csv"),
    ("fill", "fill blanks.csv"),
    ("bias", "bias TABLE --protected y"),
    ("series", "fit trips.csv --series trip --target y -o out.json"),
    ("cluster", "cluster trips.csv --series trip --target y"),
    ("forecast", "forecast history.csv --horizon 12"),
    ("stream", "stream TABLE --target y"),
];
/// Fits and predicts, as a peer does.
const TEST: (&str, &str) = ("test", "evaluate TABLE --target y --test test.csv --baseline trivial");
const WITH_PEERS: [&str; 7] =
    ["knn", "kernel-svm", "linear-svm", "lda", "tree", "forest", "linear"];
pub const STATEMENT: &str = "c0=1: c1 changes by >=0.01";
pub const GOAL: &str = "c1=0.6..0.7";

#[derive(Clone, Copy, Serialize)]
pub struct Job {
    pub task: &'static str,
    pub entry: Option<&'static str>,
    pub form: Form,
}

/// What an entry needs beyond its task's plain input, which for tables has classes.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Plain,
    Numbers,
    Ordered,
    Prior,
    Goal,
}

impl Job {
    pub fn all() -> Vec<Self> {
        let job = |task, entry| Self { task, entry, form: Form::Plain };
        let mut jobs: Vec<_> = TASKS.map(|(task, _)| job(task, None)).into();
        jobs.extend(WITH_PEERS.map(|entry| job(TEST.0, Some(entry))));
        for listing in Registry::built_in().listings() {
            let task = |kind: &Kind| match kind {
                Kind::Fit => "fit",
                Kind::Stream => "stream",
                Kind::Forecast => "forecast",
                Kind::Series => "series",
                Kind::Learn => "learn",
            };
            jobs.extend(listing.kinds().iter().map(|kind| job(task(kind), Some(listing.name()))));
        }
        jobs
    }

    /// Takes on the first form that is not refused, and times that.
    pub fn find_form(&mut self, inputs: &Inputs) -> Result<Timing> {
        let mut outcome = Timing::of(self, inputs);
        for form in [Form::Numbers, Form::Ordered, Form::Prior, Form::Goal] {
            if outcome.is_err() {
                self.form = form;
                outcome = Timing::of(self, inputs).or(outcome);
            }
        }
        outcome
    }

    pub fn has_peer(&self) -> bool {
        self.task == TEST.0
    }

    /// The square, where the result has a figure for each pair of columns or concepts.
    pub fn power_of_columns(&self) -> u32 {
        1 + u32::from(
            ["convert", "learn", "share", "sensitivity", "report", "bias", "fill"]
                .contains(&self.task),
        )
    }

    pub fn command(&self, inputs: &Inputs) -> Result<Command> {
        let Some((_, line)) = TASKS.iter().chain([&TEST]).find(|(task, _)| *task == self.task)
        else {
            bail!("there is no task {}", self.task)
        };
        let table = if self.form == Form::Numbers { "numbers.csv" } else { "classes.csv" };
        let mut command = fcm()?;
        command.current_dir(&inputs.folder).args(line.replace("TABLE", table).split(' '));
        command.args(["--threads", "1", "--force"]);
        if let Some(entry) = self.entry {
            command.args([if self.task == "learn" { "--method" } else { "--model" }, entry]);
        }
        match (self.task, self.form) {
            ("revise", _) => command.args(["--expect", STATEMENT]),
            ("federate", _) => command.args(inputs.sites.iter().map(|(name, _)| name)),
            (_, Form::Ordered) => command.args(["--split", "blocked"]),
            (_, Form::Prior) => command.args(["--prior", "prior.csv"]),
            (_, Form::Goal) => command.args(["--prior", "prior.csv", "--goal", GOAL]),
            _ => &mut command,
        };
        Ok(command)
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.task, self.entry) {
            (_, Some(entry)) if self.has_peer() => write!(f, "`{entry}`"),
            (task, Some(entry)) => write!(f, "`{task}` by `{entry}`"),
            (task, None) => write!(f, "`{task}`"),
        }
    }
}
