use std::path::PathBuf;

use clap::Args;
use fcm_io::SeriesOptions;
use fcm_learn::{Changes, Drawn, Horizon, NamedRange, Scale, Undrawn};
use fcm_tasks::learn::LearnRequest;
use fcm_tasks::registry::Kind;

use super::params::{ParamFlags, Shorthand, Shorthands};
use super::reading::WeightReading;
use super::{Reasoning, Shown, TableFlags, choice, column_choice, number, plot_help};
use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the fit, the loss, and any curves or front")))]
pub struct Learn {
    /// Tables with a column for each concept and a row for each step, or summaries from `fcm share`; - is standard input
    #[arg(required = true)]
    pub series: Vec<PathBuf>,

    /// The map to write; only .json holds its bias and scaling
    #[arg(short, long, value_name = "MAP")]
    pub output: Option<PathBuf>,

    /// How to learn: ridge, lasso, lbfgs, cma-es, nhl, or another that `fcm models` lists
    #[arg(long, value_name = "NAME", default_value = "ridge")]
    method: String,

    #[command(flatten)]
    params: ParamFlags<Self>,

    /// How many past steps act on the next
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub order: u8,

    /// The error to minimise: one-step, free-running, or a number of free steps
    #[arg(long, default_value = "one-step", value_parser = horizon)]
    pub error: Horizon,

    /// Fit each column into the middle half of the activation's range, or take it as it is
    #[arg(long, default_value = "middle", value_parser = choice([("middle", Scale::Middle), ("none", Scale::None)]))]
    pub scale: Scale,

    /// Scale by agreed ranges, and not by the columns' own: a table with the columns concept, low and high
    #[arg(long, value_name = "FILE")]
    pub ranges: Option<PathBuf>,

    /// Let a search or a descent go on from this map, as in a round of `fcm federate`; from their mean, if repeated
    #[arg(long, value_name = "MAP")]
    pub from: Vec<PathBuf>,

    /// Learn columns on their changes: those that wander or grow, all, or none
    #[arg(long, default_value = "auto")]
    #[arg(value_parser = choice([("auto", Changes::Auto), ("always", Changes::Always), ("never", Changes::Never)]))]
    pub changes: Changes,

    /// The resamples behind each edge's confidence; 0 for none [default: 50, or 20 for large maps]
    #[arg(long, value_name = "N")]
    pub resamples: Option<usize>,

    /// Give the concepts no bias
    #[arg(long)]
    pub no_bias: bool,

    /// The share of the data, from its end, on which the method is tested
    #[arg(long, value_name = "SHARE", default_value = "0.2", value_parser = number)]
    pub holdout: f64,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub reading: SeriesReading,

    #[command(flatten)]
    pub knowledge: Knowledge,

    #[command(flatten)]
    pub reasoning: Reasoning,
}

#[derive(Args)]
#[command(next_help_heading = "Reading the series")]
pub struct SeriesReading {
    /// The column that names each row's run; may be repeated
    #[arg(long, value_name = "COLUMN")]
    run: Vec<String>,

    /// The column that orders the rows, or "none" [default: dates, a counter, or a heading like "time"]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,

    /// A column to leave out; may be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,

    /// A column that is a variable, though it looks like a time or a run's number; may be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,

    /// End a run at a missing value, time or row, and begin another after it
    #[arg(long)]
    pub split_at_gaps: bool,

    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Args)]
#[command(next_help_heading = "What is known")]
pub struct Knowledge {
    /// An expert's map of some or all of the columns
    #[arg(long, value_name = "MAP")]
    pub prior: Option<PathBuf>,

    /// What is kept of the prior's edges [default: sign; free for nhl, ahl and curves]
    #[arg(long, requires = "prior")]
    #[arg(value_parser = choice([("sign", Drawn::Sign), ("weight", Drawn::Weight), ("free", Drawn::Free)]))]
    pub drawn: Option<Drawn>,

    /// What may become of the edges between concepts that it lacks [default: forbidden; free for ahl]
    #[arg(long, requires = "prior")]
    #[arg(value_parser = choice([("forbidden", Undrawn::Forbidden), ("free", Undrawn::Free)]))]
    pub undrawn: Option<Undrawn>,

    /// Bound an edge: "A->B=0", "A->B=0.5", "A->B=+", "A->B=-" or "A->B=0.2..0.6"; * is every other
    /// concept; may be repeated
    #[arg(long, value_name = "FROM->TO=V", value_parser = edge)]
    pub edge: Vec<NamedRange>,

    /// Keep every weight from -W to W
    #[arg(long, value_name = "W", value_parser = number)]
    pub max_weight: Option<f64>,

    /// Forbid each concept's edge to itself
    #[arg(long)]
    pub no_self_loops: bool,

    /// Allow only edges whose Liang-Kleeman flow is significant at this confidence, such as 0.99
    #[arg(long, value_name = "CONFIDENCE", value_parser = number)]
    pub filter: Option<f64>,

    /// The sheet of the prior's workbook
    #[arg(long, value_name = "SHEET", requires = "prior")]
    pub prior_sheet: Option<String>,

    #[command(flatten)]
    pub weights: WeightReading,
}

impl Learn {
    pub fn request(&self, console: &Console) -> Result<LearnRequest, Failure> {
        let method = console.registry().find(Kind::Learn, &self.method);
        let (method, known) = (method.map_err(|error| console.failure(error))?, &self.knowledge);
        Ok(LearnRequest {
            method: self.method.clone(),
            params: self.params.given(method, console)?,
            order: self.order.into(),
            error: self.error,
            scale: self.scale,
            no_bias: self.no_bias,
            holdout: self.holdout,
            changes: self.changes,
            resamples: self.resamples,
            skip_short_runs: self.reading.split_at_gaps,
            drawn: known.drawn,
            undrawn: known.undrawn,
            edge: known.edge.clone(),
            max_weight: known.max_weight,
            no_self_loops: known.no_self_loops,
            filter: known.filter,
            reasoning: self.reasoning.request()?,
        })
    }
}

impl Shorthands for Learn {
    fn all() -> Vec<Shorthand> {
        let mut all = vec![
            Shorthand::Switch("no-prune", "prunes", "false"),
            Shorthand::Switch("whole-map", "decomposes", "false"),
            Shorthand::Repeated("goal", "goal"),
            Shorthand::Repeated("importance", "importance"),
        ];
        all.extend(["penalty", "l1-share", "l1", "l2", "total-variation"].map(Shorthand::Same));
        all.extend(["settling", "iterations", "rate", "decay"].map(Shorthand::Same));
        all.extend(["evaluations", "population", "objective", "max-edges"].map(Shorthand::Same));
        all
    }
}

impl SeriesReading {
    pub fn options(&self) -> SeriesOptions {
        let time = column_choice(self.time.as_deref());
        let [runs, ignore, keep] = [&self.run, &self.ignore, &self.keep].map(Vec::clone);
        SeriesOptions {
            table: self.table.options(),
            spelling: self.table.spelling(),
            runs,
            time,
            ignore,
            keep,
            concepts: Vec::new(),
            splits_at_gaps: self.split_at_gaps,
        }
    }
}

fn horizon(text: &str) -> Result<Horizon, &'static str> {
    match (text.to_ascii_lowercase().as_str(), text.parse()) {
        ("one-step", _) | (_, Ok(1)) => Ok(Horizon::OneStep),
        ("free-running", _) => Ok(Horizon::FreeRunning),
        (_, Ok(steps @ 2..)) => Ok(Horizon::Steps(steps)),
        _ => Err("give one-step, free-running, or a number of steps"),
    }
}

pub(super) fn edge(text: &str) -> Result<NamedRange, String> {
    let form = "write it in quotes as \"FROM->TO=V\", where V is a number, +, - or LOW..HIGH";
    if text.contains("->") && text.contains('=') { text.parse() } else { Err(form.into()) }
}
