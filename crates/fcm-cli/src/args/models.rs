//! The arguments of `fit`, `predict`, `evaluate` and `explain`.

use std::path::{Path, PathBuf};

use clap::Args;
use fcm_data::pipeline::TaskKind;
use fcm_tasks::Misuse;
use fcm_tasks::evaluate::DEFAULT_FOLDS;
use fcm_tasks::explain::RowChoice;
use fcm_tasks::fit::{DEFAULT_MODEL, FitRequest};
use fcm_tasks::predict::Threshold;
use fcm_tasks::registry::Kind;

use super::params::{ParamFlags, Shorthand, Shorthands, model_flag};
use super::reading::WeightReading;
use super::{OutputFormat, SeriesFlags, Shown, TableFlags, choice, column_choice, plot_help};
use crate::console::Console;
use crate::failure::Failure;

/// A text table explains only the first rows, unless others are named.
const ROWS_IN_A_TABLE: usize = 5;

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw each column's relevance")))]
pub struct Fit {
    /// Cross-validate a regressor, so that `fcm predict --interval` works; boosted-rules, rltcn and linear need not
    #[arg(long)]
    pub intervals: bool,

    /// The model to write, as JSON
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub training: Training,
}

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the scores, and the calibration of the probabilities")))]
pub struct Evaluate {
    /// Test on this table, and not by cross-validation
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,

    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FOLDS, conflicts_with = "test")]
    pub folds: usize,

    /// A model to set beside it and the trivial one; may be repeated
    /// [default: lda or linear, and up to 20,000 rows also linear-svm, knn and tree]
    #[arg(long, value_name = "MODEL")]
    pub baseline: Vec<String>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub training: Training,
}

#[derive(Args)]
pub struct Predict {
    /// A model that `fcm fit` or `fcm stream` saved, or a rule base: fcm's own, FIS, FCL or FLL
    pub model: PathBuf,

    /// A table with the model's columns, in any order; - is standard input
    pub data: PathBuf,

    /// A column to copy into the result, such as an ID; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub copy: Vec<String>,

    /// Say this class wherever its probability is at least P. Of two classes, a bare P is for yes, true or 1,
    /// or else for a rare one
    #[arg(long, value_name = "[CLASS=]P", value_parser = threshold, allow_hyphen_values = true)]
    pub threshold: Option<Threshold>,

    /// Add the ends, low and high, of an interval that holds this percentage of the true numbers, such as 90
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    pub interval: Option<f64>,

    /// A rule base's answer where no rule fires: a number, interpolate, previous or blank [default: as its file says]
    #[arg(long, value_name = "ANSWER", allow_negative_numbers = true)]
    pub otherwise: Option<fcm_efs::inference::Fallback>,

    /// How to print the results
    #[arg(long, value_enum, default_value = "csv", ignore_case = true)]
    pub format: OutputFormat,

    #[command(flatten)]
    pub series: SeriesFlags,

    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Args)]
#[command(mut_arg(
    "plot",
    plot_help("Draw the curves and surfaces, or the relevance, or the first rows' contributions")
))]
pub struct Explain {
    /// A model that `fcm fit`, `stream` or `forecast` saved, or a rule base: fcm's own, FIS, FCL or FLL
    pub model: PathBuf,

    /// A table whose rows to explain; - is standard input
    pub data: Option<PathBuf>,

    /// Only this row of the data, counted from 1 below the header; may be repeated
    /// [default: all, or in a table the first five]
    #[arg(long, value_name = "N", requires = "data", value_parser = clap::value_parser!(u32).range(1..))]
    pub row: Vec<u32>,

    /// The table whose rows a row is compared with, where contributions are sampled [default: the data]
    #[arg(long, value_name = "FILE", requires = "data")]
    pub background: Option<PathBuf>,

    /// Write the model's rules as .txt, .fis or .fll, or its inner map as JSON, for `fcm simulate`
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Args)]
pub struct Training {
    /// A table in CSV, TSV, XLSX or ARFF, or whole series in a .ts file; - is standard input
    pub data: PathBuf,

    /// The column to predict, by heading or number; repeat it for several numbers or yes/no labels
    #[arg(long, required = true, value_name = "COLUMN")]
    pub target: Vec<String>,

    /// The model, of those that `fcm models` lists [default: boosted-rules; with --prior rltcn, and for series map-weights]
    #[arg(long)]
    pub model: Option<String>,

    #[command(flatten)]
    pub params: ParamFlags<Self>,

    /// An expert's inner map, for a model that takes one
    #[arg(long, value_name = "MAP")]
    pub prior: Option<PathBuf>,

    /// The sheet of the prior's workbook
    #[arg(long, value_name = "SHEET", requires = "prior")]
    pub prior_sheet: Option<String>,

    /// The column that holds each row's weight; --param class-weights=balanced weighs the classes
    #[arg(long, value_name = "COLUMN")]
    pub weight: Option<String>,

    /// Choose among several settings, by validation within the training rows
    #[arg(long)]
    pub tune: bool,

    /// Make up training rows of the rarer classes, until all are equally common (SASYNO)
    #[arg(long)]
    pub oversample: bool,

    /// Seeds the model, and shuffles stratified folds
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,

    /// A column to leave out; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    pub ignore: Vec<String>,

    /// A column to use, though it looks like an ID; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    pub keep: Vec<String>,

    /// A column whose numbers are categories; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    pub categorical: Vec<String>,

    /// What the target is [default: text, and a few whole numbers that are not counts, are classes]
    #[arg(long, help_heading = "Reading the table")]
    #[arg(value_parser = choice([("classification", TaskKind::Classification), ("regression", TaskKind::Regression)]))]
    pub task: Option<TaskKind>,

    /// The column that names subjects, whose rows are held out together, or none [default: recognised]
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    pub group: Option<String>,

    /// How rows are held out [default: by subject, or blocked if they follow their dates]
    #[arg(long = "split", value_name = "SPLIT", help_heading = "Reading the table")]
    #[arg(value_parser = choice([("stratified", false), ("blocked", true)]))]
    pub is_blocked: Option<bool>,

    #[command(flatten)]
    pub series: SeriesFlags,

    #[command(flatten)]
    pub table: TableFlags,

    #[command(flatten, next_help_heading = "Reading the prior")]
    pub weights: WeightReading,
}

impl Shorthands for Training {
    fn all() -> Vec<Shorthand> {
        let same = [
            "hidden",
            "activation",
            "steps",
            "phi",
            "penalty",
            "iterations",
            "method",
            "cost",
            "gamma",
        ];
        let switches = [
            Shorthand::Switch("package", "preset", "package"),
            Shorthand::Switch("pseudoinverse", "penalty", "pseudoinverse"),
            Shorthand::Switch("strongest", "edges", "strongest"),
        ];
        [&same.map(Shorthand::Same)[..], &switches, &super::fuzzy::shorthands()].concat()
    }
}

impl Training {
    pub fn inputs(&self) -> Vec<&Path> {
        [&self.data].into_iter().chain(&self.prior).map(AsRef::as_ref).collect()
    }

    /// Flags that speak of a map ask for the model that has one.
    fn implied_model(&self) -> &'static str {
        let of_map =
            ["hidden", "activation", "steps", "phi", "penalty", "package", "pseudoinverse"];
        let has_map =
            self.prior.is_some() || self.params.flags().any(|flag| of_map.contains(&flag));
        if has_map { "rltcn" } else { DEFAULT_MODEL }
    }

    pub fn request(&self, console: &Console) -> Result<FitRequest, Failure> {
        let name = self.model.as_deref().unwrap_or_else(|| self.implied_model());
        let model = console.perform(|_| console.registry().find(Kind::Fit, name))?;
        let mut params = self.params.given(model, console)?;
        if let Some(prior) = self.weights.prior(&self.prior, &self.prior_sheet, console)? {
            match model.expert_param(&prior.map) {
                Some((name, _)) if params.contains_key(&name) => {
                    return Err(console.failure(Misuse::RepeatedParam(name)));
                }
                Some(setting) => params.extend([setting]),
                None => console.note(format!("--prior has no effect with {}", model_flag(model))),
            }
        }
        Ok(FitRequest {
            target: self.target.clone(),
            model: name.into(),
            params,
            tune: self.tune,
            oversample: self.oversample,
            seed: self.seed,
            ignore: self.ignore.clone(),
            keep: self.keep.clone(),
            categorical: self.categorical.clone(),
            task: self.task,
            group: column_choice(self.group.as_deref()),
            weight: self.weight.clone(),
            repeats_rows: false,
            intervals: false,
            blocked: self.is_blocked,
            spelling: self.table.spelling(),
        })
    }
}

fn threshold(text: &str) -> Result<Threshold, &'static str> {
    let (class, number) =
        text.rsplit_once('=').map_or((None, text), |(class, number)| (Some(class.into()), number));
    let probability = fcm_data::parse_number(number, fcm_data::Decimal::Unknown);
    Ok(Threshold {
        class,
        probability: probability.map_err(|_| "write it as CLASS=P or P, such as yes=0.2")?,
    })
}

impl Explain {
    pub fn rows(&self) -> RowChoice {
        let most = matches!(self.shown.format, OutputFormat::Table).then_some(ROWS_IN_A_TABLE);
        RowChoice { rows: self.row.iter().map(|&row| row as usize).collect(), most }
    }
}
