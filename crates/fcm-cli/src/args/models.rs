//! The arguments of `fit`, `predict`, `evaluate` and `explain`.

use std::path::PathBuf;

use std::sync::LazyLock;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use fcm_core::{Named, activation};
use fcm_data::pipeline::TaskKind;

use super::learn::choice;
use super::reading::WeightReading;
use super::{OutputFormat, Shown, TableFlags, number, plot_help};

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw each column's relevance")))]
pub struct Fit {
    /// The model to write, as JSON
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub training: Training,
}

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the scores")))]
pub struct Evaluate {
    /// Test on this table, and not by cross-validation
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,

    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = 5, conflicts_with = "test")]
    #[arg(value_parser = clap::value_parser!(u16).range(2..=1000))]
    pub folds: u16,

    /// A model to set beside it and the trivial one; may be repeated
    /// [default: lda or linear, and up to 20,000 rows also linear-svm, knn and tree]
    #[arg(long, value_name = "MODEL", value_enum, ignore_case = true, hide_possible_values = true)]
    pub baseline: Vec<AnyName>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub training: Training,
}

#[derive(Args)]
pub struct Predict {
    /// A model that `fcm fit` or `fcm stream` saved, or a text file of rules
    pub model: PathBuf,

    /// A table with the model's columns, in any order; - is standard input
    pub data: PathBuf,

    /// A column to copy into the result, such as an ID; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub copy: Vec<String>,

    /// How to print the results
    #[arg(long, value_enum, default_value = "csv", ignore_case = true)]
    pub format: OutputFormat,

    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the relevance, or the first rows' contributions")))]
pub struct Explain {
    /// A model that `fcm fit`, `stream` or `forecast` saved, or a text file of rules
    pub model: PathBuf,

    /// A table whose rows to explain; - is standard input
    pub data: Option<PathBuf>,

    /// Only this row of the data, counted from 1 below the header; may be repeated
    /// [default: all, or in a table the first five]
    #[arg(long, value_name = "N", requires = "data", value_parser = clap::value_parser!(u32).range(1..))]
    pub row: Vec<u32>,

    /// Write the model's inner map as JSON, for `fcm simulate`, or its rules as text, to edit
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Args)]
pub struct Training {
    /// A table in CSV, TSV, XLSX or ARFF; - is standard input
    pub data: PathBuf,

    /// The column to predict, by heading or number; repeat it for several numeric ones
    #[arg(long, required = true, value_name = "COLUMN")]
    pub target: Vec<String>,

    /// The kind of model
    #[arg(long, value_enum, default_value = "rltcn", ignore_case = true)]
    pub model: AnyName,

    /// Choose among several settings, by validation within the training rows
    #[arg(long)]
    pub tune: bool,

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
    pub table: TableFlags,

    #[command(flatten)]
    pub flags: ModelFlags,

    /// The sheet of the prior's workbook
    #[arg(long, value_name = "SHEET", requires = "prior")]
    pub prior_sheet: Option<String>,

    #[command(flatten)]
    pub weights: WeightReading,

    #[command(flatten)]
    pub fuzzy: super::params::ParamFlags<super::Stream>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "For some models")]
pub struct ModelFlags {
    /// An expert's inner map, for rltcn, ltcn, fcm-mp, svm-fcm and correlation-map
    #[arg(long, value_name = "MAP")]
    pub prior: Option<PathBuf>,

    /// For rltcn, begin from the settings of the Python package ltcn
    #[arg(long)]
    pub package: bool,

    /// For rltcn, solve the read-out by a pseudoinverse
    #[arg(long, conflicts_with = "penalty")]
    pub pseudoinverse: bool,

    /// The hidden concepts of rltcn [default: 300]
    #[arg(long, value_name = "N")]
    pub hidden: Option<usize>,

    /// The activation of rltcn [default: tanh]
    #[arg(long, value_parser = |name: &str| activation::built_in(&Named::new(name)).map(|own| own.named()))]
    pub activation: Option<Named>,

    /// The steps of the inner map
    #[arg(long, value_name = "N")]
    pub steps: Option<usize>,

    /// The share of each step that does not come from the row [default: 0.8]
    #[arg(long, value_parser = number, allow_negative_numbers = true)]
    pub phi: Option<f64>,

    /// The penalty on the weights of rltcn or szwed
    #[arg(long, value_name = "P", value_parser = number, allow_negative_numbers = true)]
    pub penalty: Option<f64>,

    /// The steps of descent for ltcn and szwed [default: 150]
    #[arg(long, value_name = "N")]
    pub iterations: Option<usize>,

    /// The method of `fcm learn` that trains class-per-output and thresholds [default: ridge]
    #[arg(long)]
    pub method: Option<String>,

    /// For svm-fcm and correlation-map, keep only the strongest edges
    #[arg(long, conflicts_with = "prior")]
    pub strongest: bool,

    /// The cost C of an SVM [default: 1]
    #[arg(long, value_name = "C", value_parser = number, allow_negative_numbers = true)]
    pub cost: Option<f64>,

    /// The narrowness of a Gaussian kernel, for kernel-svm [default: 1] or svm-fcm [default: linear]
    #[arg(long, value_parser = number, allow_negative_numbers = true)]
    pub gamma: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ModelName {
    /// Recurrence-aware long-term cognitive network; the best first choice
    Rltcn,
    /// A map with learned activations, for numbers
    Ltcn,
    /// A map with a pseudoinverse read-out, for numbers
    FcmMp,
    /// A fully connected map that is trained by gradients, for classes
    Szwed,
    /// A map with an output for each class
    ClassPerOutput,
    /// A map with one output, cut into classes
    Thresholds,
    /// Fuzzy-rough cognitive network, for classes
    Frcn,
    /// A map of correlations, whose output feeds an SVM
    SvmFcm,
    /// That map alone
    CorrelationMap,
    /// Linear support vector machine
    #[value(alias = "svm")]
    LinearSvm,
    /// Support vector machine with a Gaussian kernel
    #[value(alias = "rbf-svm")]
    KernelSvm,
    /// Ten weighted nearest neighbours
    Knn,
    /// Linear discriminant analysis, for classes
    Lda,
    /// Decision tree of up to 101 leaves
    Tree,
    /// Ridge regression
    Linear,
    /// The most common class, or the mean
    #[value(aliases = ["majority", "mean"])]
    Trivial,
}

/// A model of either library.
#[derive(Clone, Copy, PartialEq)]
pub enum AnyName {
    Map(ModelName),
    Fuzzy(&'static str),
}

impl ValueEnum for AnyName {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<AnyName>> = LazyLock::new(|| {
            let maps = ModelName::value_variants().iter().copied().map(AnyName::Map);
            maps.chain(crate::models::any::fuzzy_names().map(AnyName::Fuzzy)).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Map(own) => own.to_possible_value(),
            Self::Fuzzy(name) => Some(PossibleValue::new(name)),
        }
    }
}

impl AnyName {
    pub fn name(self) -> String {
        self.to_possible_value().map(|own| own.get_name().to_owned()).unwrap_or_default()
    }
}
