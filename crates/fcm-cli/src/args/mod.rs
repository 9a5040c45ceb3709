//! The command line, as plain data.

mod bias;
mod edit;
mod figure;
mod fill;
mod forecast;
mod fuzzy;
mod learn;
mod maps;
mod models;
mod panel;
pub mod params;
mod people;
mod reading;
mod reasoning;
mod revise;
mod sites;
mod solve;
mod stream;
mod survey;
mod table;
mod whole_series;

use std::path::{Path, PathBuf};

pub use bias::Bias;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
pub use edit::Edit;
use fcm_data::{Decimal, parse_number};
pub use fcm_tasks::scenario::Assignment;
pub use figure::{ChartFlags, DrawingFlags};
pub use fill::Fill;
pub use forecast::Forecast;
pub use learn::Learn;
pub use maps::{Check, Convert, Simulate};
pub use models::{Evaluate, Explain, Fit, Predict, Training};
pub use panel::{Aggregate, Compare, Describe, Questions, Report, Sensitivity, Uncertainty};
pub use people::{Combining, Maps, People};
pub use reading::Reading;
pub use reasoning::Reasoning;
pub use revise::Revise;
pub use sites::{Deal, Federate, Key, Share};
pub use solve::Solve;
pub use stream::Stream;
pub use survey::Elicit;
pub use table::{Resuming, TableFlags, column_choice};
pub use whole_series::{Cluster, SeriesFlags};

use crate::console::Console;
use crate::failure::Failure;
use crate::plot::PlotFile;

const FIRST_STEPS: &str = "\
To begin:
  fcm edit
  fcm example lake
  fcm simulate lake.csv --clamp \"Fertiliser use=0\"";

/// Run, check and learn fuzzy cognitive maps, and predict with them.
#[derive(Parser)]
#[command(name = "fcm", version, after_help = FIRST_STEPS, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// Print no notes and no progress
    #[arg(short, long, global = true, help_heading = "General")]
    pub quiet: bool,

    /// The encoding of text tables and maps, such as windows-1252 [default: UTF-8, or marked UTF-16]
    #[arg(long, global = true, value_name = "NAME", help_heading = "General")]
    pub encoding: Option<fcm_io::Encoding>,

    /// What separates the cells of text tables: a mark, tab, space or none [default: as the rows show]
    #[arg(long, global = true, value_name = "MARK", help_heading = "General")]
    pub separator: Option<fcm_io::Separator>,

    /// Let an output replace a file of another kind, or a trained stream model
    #[arg(long, global = true, help_heading = "General")]
    pub force: bool,

    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the built-in examples, or write one to the current folder
    Example(Example),
    /// Draw a map in the browser, and see each what-if at once
    Edit(Box<Edit>),
    /// Run a map's baseline and scenarios, or those of each person's
    Simulate(Box<Simulate>),
    /// Will a map converge, to what, and at which lambda?
    Check(Box<Check>),
    /// Write a map in another format
    Convert(Box<Convert>),
    /// Learn a map from time series, or from many sites' summaries
    Learn(Box<Learn>),
    /// Summarise one site's series, for a joint map without pooling the rows
    Share(Box<Share>),
    /// Make a site's key, so that only the total of the summaries can be read
    Key(Key),
    /// Deal pads to sites that hold different columns of the same rows
    Deal(Box<Deal>),
    /// Combine the maps or stream models that sites have learned
    Federate(Box<Federate>),
    /// Edit a map as little as it takes to meet an expert's statements, or targets
    Revise(Box<Revise>),
    /// Which clamps, or start values, reach a goal?
    Solve(Box<Solve>),
    /// Train a classifier or regressor
    Fit(Box<Fit>),
    /// Apply a saved model, or a rule base, to a table
    Predict(Predict),
    /// Score a model on rows that it has not seen, beside baselines
    Evaluate(Box<Evaluate>),
    /// Show what a saved model relies on, or why it decided on each row
    Explain(Explain),
    /// Fill in a table's missing numbers, and say how far to trust them
    Fill(Box<Fill>),
    /// Group whole series that move alike
    Cluster(Box<Cluster>),
    /// Which columns of a table go with a protected one, beyond chance?
    Bias(Box<Bias>),
    /// Forecast a time series, with intervals
    Forecast(Box<Forecast>),
    /// Predict each row as it arrives, then learn from it
    Stream(Box<Stream>),
    /// Show a map's structure and loops, and how several maps differ
    Describe(Box<Describe>),
    /// How do groups of people differ, or maps from a reference?
    Compare(Box<Compare>),
    /// Combine many maps into one
    Aggregate(Box<Aggregate>),
    /// Make a map from experts' linguistic ratings
    Elicit(Box<Elicit>),
    /// How sure is a scenario's result?
    Uncertainty(Box<Uncertainty>),
    /// Which concepts, edges and settings drive a result?
    Sensitivity(Box<Sensitivity>),
    /// Put one map or many, with scenarios, on one HTML page
    Report(Box<Report>),
    /// List the models and methods, or the settings of one
    Models(Models),
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Models {
    /// The model or method whose settings to list
    pub name: Option<String>,

    /// How to print the list
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,
}

#[derive(Args)]
pub struct Example {
    /// The example to write
    pub name: Option<String>,

    /// Replace a file of that name, even if it was edited
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum OutputFormat {
    #[default]
    Table,
    Csv,
    Json,
}

pub fn check_one_pipe(inputs: &[&Path]) -> Result<(), Failure> {
    match inputs.iter().filter(|&&path| path == Path::new("-")).count() {
        0 | 1 => Ok(()),
        _ => Err(Failure::Usage("only one file can come from standard input".into())),
    }
}

/// A name may hold `=` itself, so the value is what follows the last one.
fn assignment(text: &str) -> Result<Assignment, String> {
    let (name, value) =
        text.rsplit_once('=').ok_or("write it as NAME=VALUE, such as \"Fish stock=1\"")?;
    Ok(Assignment { name: name.to_owned(), value: number(value)? })
}

/// An assignment whose value may be `up` for 1, or `down` for -1.
fn preference(text: &str) -> Result<Assignment, String> {
    let (name, value) = text.rsplit_once('=').ok_or("write it as NAME=up or NAME=down")?;
    let value = match value.trim().to_lowercase().as_str() {
        "up" => 1.0,
        "down" => -1.0,
        other => number(other).map_err(|_| "give up, down or a signed number")?,
    };
    Ok(Assignment::new(name, value))
}

/// A parser for a library's enum, which knows nothing of clap.
fn choice<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |typed| {
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&typed)).unwrap_or(&choices[0]).1
    })
}

fn number(text: &str) -> Result<f64, String> {
    parse_number(text, Decimal::Unknown).map_err(|problem| format!("{text:?} {problem}"))
}

#[derive(Args)]
pub struct Shown {
    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,

    /// Draw them, in an .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

impl Shown {
    pub fn plot<'a>(
        &'a self,
        inputs: &[&Path],
        console: &'a Console,
    ) -> Result<PlotFile<'a>, Failure> {
        PlotFile::new(self.plot.as_deref(), inputs, console)
    }

    pub fn is_csv(&self) -> bool {
        matches!(self.format, OutputFormat::Csv)
    }
}

/// Words the help of `--plot` for one command.
fn plot_help(drawn: &'static str) -> impl FnOnce(clap::Arg) -> clap::Arg {
    move |flag| flag.help(format!("{drawn}, in an .svg, .png or .pdf file"))
}
