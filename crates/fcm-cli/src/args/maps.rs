//! The arguments of the commands for one map.

use std::path::{Path, PathBuf};

use clap::Args;
use fcm_io::{Input, ScenarioColumns};
use fcm_tasks::panel::Scenarios;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::simulate::{ImpreciseAssignment, ImpreciseRequest};

use super::{
    Assignment, ChartFlags, People, Reading, Reasoning, Shown, assignment, number, plot_help,
    preference,
};
use crate::failure::Failure;

#[derive(Args)]
pub struct OneMap {
    /// A matrix or edge list (CSV, TSV, XLSX), an .mmp file or fcm's JSON; - is standard input
    pub map: PathBuf,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub reasoning: Reasoning,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct ScenarioInputs {
    /// Hold a concept at a level; may be repeated
    #[arg(long, value_name = "NAME=V", value_parser = assignment, allow_hyphen_values = true)]
    pub clamp: Vec<Assignment>,

    /// Start a concept at a value, and leave it free; may be repeated
    #[arg(long, value_name = "NAME=V", value_parser = assignment, allow_hyphen_values = true)]
    pub set: Vec<Assignment>,

    #[command(flatten)]
    combinations: Combinations,
}

#[derive(Args)]
pub struct Combinations {
    /// Run all combinations of these clamps, each on or off; may be repeated, also for one concept
    #[arg(long, value_name = "NAME=V", value_parser = assignment, allow_hyphen_values = true)]
    pub combine: Vec<Assignment>,
}

impl ScenarioInputs {
    pub fn request(&self) -> Scenarios {
        Scenarios {
            clamp: self.clamp.clone(),
            set: self.set.clone(),
            combine: self.combinations.combine.clone(),
        }
    }
}

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the changes, or with --trajectory the steps")))]
#[command(mut_arg("paths", |paths| paths.help(
    "A matrix or edge list (CSV, TSV, XLSX), an .mmp file or fcm's JSON; - is standard input. \
     With several, or a folder, each map runs on its own"
)))]
pub struct Simulate {
    /// Hold a concept at a level, within LOW..HIGH, or at the pair MU/NU; may be repeated
    #[arg(long, value_name = "NAME=V", allow_hyphen_values = true)]
    clamp: Vec<ImpreciseAssignment>,

    /// Start a concept at such a value, and leave it free; may be repeated
    #[arg(long, value_name = "NAME=V", allow_hyphen_values = true)]
    set: Vec<ImpreciseAssignment>,

    #[command(flatten)]
    pub combinations: Combinations,

    /// A table with a row of clamps for each scenario; blank is free
    #[arg(long, value_name = "FILE", group = "table")]
    pub scenarios: Option<PathBuf>,

    /// A table with a row of start values for each run
    #[arg(long, value_name = "FILE", group = "table")]
    pub starts: Option<PathBuf>,

    /// The sheet of the --scenarios or --starts workbook
    /// [default: the first that names a concept and is no map]
    #[arg(long, value_name = "SHEET", requires = "table")]
    pub scenario_sheet: Option<String>,

    /// Run only this stored scenario, by name or by number from 1; may be repeated
    #[arg(long, value_name = "SCENARIO", conflicts_with = "table")]
    pub stored: Vec<String>,

    /// Show every step of each run
    #[arg(long)]
    pub trajectory: bool,

    /// Run every map of the file, as for several files or a folder
    #[arg(long)]
    pub each: bool,

    /// Which way a concept should go, to score the scenarios by: up, down or a signed weight; may be repeated
    /// [default: as the map stores]
    #[arg(long, value_name = "NAME=WAY", value_parser = preference, allow_hyphen_values = true)]
    pub prefer: Vec<Assignment>,

    /// Take --set as a relative change that spreads, and show where amounts end; it runs from 0 under the
    /// classic rule with exp-norm
    #[arg(long)]
    pub amounts: bool,

    /// The same, with this amount at the start; may be repeated [default: 1]
    #[arg(long, value_name = "NAME=R", value_parser = assignment)]
    pub amount: Vec<Assignment>,

    /// Keep each state as an interval, and show its greyness; LOW..HIGH in a flag implies it
    #[arg(long)]
    grey: bool,

    /// The same, and whiten to A * low + (1 - A) * high [default: 0.5]
    #[arg(long, value_name = "A", value_parser = number, allow_negative_numbers = true)]
    whitening: Option<f64>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub figure: ChartFlags,

    #[command(flatten)]
    pub reasoning: Reasoning,

    #[command(flatten)]
    pub people: People,
}

impl Simulate {
    /// The scenarios, for a run in which each state is one number.
    pub fn scenarios(&self) -> Result<Scenarios, Failure> {
        let crisp = |given: &[ImpreciseAssignment]| -> Option<Vec<_>> {
            given.iter().map(ImpreciseAssignment::crisp).collect()
        };
        match (crisp(&self.clamp), crisp(&self.set)) {
            (Some(clamp), Some(set)) if !self.grey && self.whitening.is_none() => {
                Ok(Scenarios { clamp, set, combine: self.combinations.combine.clone() })
            }
            _ => Err(Failure::Usage(
                "intervals and pairs are for one map; choose it with --sheet, or write one with fcm aggregate".into(),
            )),
        }
    }

    /// The request, in case the map is to run as a grey or an intuitionistic one.
    pub fn imprecise(&self) -> Result<ImpreciseRequest, Failure> {
        Ok(ImpreciseRequest {
            clamp: self.clamp.clone(),
            set: self.set.clone(),
            stored: self.stored.clone(),
            trajectory: self.trajectory,
            grey: self.grey,
            whitening: self.whitening,
            reasoning: self.reasoning.request()?,
        })
    }

    pub fn table_path(&self) -> Option<&Path> {
        self.scenarios.as_deref().or(self.starts.as_deref())
    }

    /// That file's table.
    pub fn table(&self, input: Input) -> ScenarioTable {
        let columns =
            if self.starts.is_some() { ScenarioColumns::Starts } else { ScenarioColumns::Clamps };
        ScenarioTable { input, sheet: self.scenario_sheet.clone(), columns }
    }
}

#[derive(Args)]
#[command(mut_arg(
    "plot",
    plot_help("Draw the bounds step by step, or with --sweep the attractors")
))]
pub struct Check {
    /// Hold a concept at a level; may be repeated
    #[arg(long, value_name = "NAME=V", value_parser = assignment, allow_hyphen_values = true)]
    pub clamp: Vec<Assignment>,

    /// Also check 50 values of lambda, up to MAX [default: 5]
    #[arg(long, value_name = "MAX", num_args = 0..=1, default_missing_value = "5", value_parser = sweep_end)]
    pub sweep: Option<f64>,

    /// Under a discrete activation, give every attractor and its exact basin as the CSV and the plot
    #[arg(long)]
    pub basins: bool,

    /// Under a discrete activation, search from sampled starts instead of following every state
    #[arg(long, conflicts_with = "basins")]
    pub sample: bool,

    #[command(flatten)]
    pub common: OneMap,
}

#[derive(Args)]
pub struct Convert {
    /// The map to read; - is standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,

    /// The file to write: .json, .csv, .tsv, .xlsx, .mmp, .graphml or .dot; - is standard output
    #[arg(value_name = "OUT")]
    pub output: PathBuf,

    /// The format to write [default: OUT's extension]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = fcm_io::Format::extensions())]
    pub to: Option<String>,

    /// Write an edge list instead of a matrix
    #[arg(long)]
    pub edges: bool,

    /// Write even if the format cannot hold the model's bias, lags, scaling or weight ranges,
    /// or if OUT holds something other than a map
    #[arg(long)]
    pub force: bool,

    #[command(flatten)]
    pub reasoning: Reasoning,

    #[command(flatten)]
    pub reading: Reading,
}

fn sweep_end(text: &str) -> Result<f64, String> {
    Some(number(text)?)
        .filter(|end| (1e-6..=1e6).contains(end))
        .ok_or("give a lambda from 1e-6 to 1e6".into())
}
