use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use fcm_io::SeriesOptions;
use fcm_learn::{Drawn, Horizon, Scale, Undrawn};

use super::ranges::ranged;
use super::reading::WeightReading;
use super::{
    Assignment, Ranged, Reasoning, Shown, TableFlags, assignment, column_choice, number, plot_help,
};

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the fit, the loss and any front")))]
pub struct Learn {
    /// Tables with a column for each concept and a row for each step; - is standard input
    #[arg(required = true)]
    pub series: Vec<PathBuf>,

    /// The map to write; only .json holds its bias and scaling
    #[arg(short, long, value_name = "MAP")]
    pub output: Option<PathBuf>,

    /// How to learn
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub method: Method,

    /// How many past steps act on the next
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub order: u8,

    /// The error to minimise: one-step, free-running, or a number of free steps
    #[arg(long, default_value = "one-step", value_parser = horizon)]
    pub error: Horizon,

    /// Fit each column into the middle half of the activation's range, or take it as it is
    #[arg(long, default_value = "middle", value_parser = choice([("middle", Scale::Middle), ("none", Scale::None)]))]
    pub scale: Scale,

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
    pub flags: MethodFlags,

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

    /// What is kept of the prior's edges [default: sign; free for nhl and ahl]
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
    pub edge: Vec<Ranged>,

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

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "For some methods")]
pub struct MethodFlags {
    /// The penalty of ridge, lasso, elastic-net or an --objective [default: chosen by validation]
    #[arg(long, value_name = "P", value_parser = number, allow_negative_numbers = true)]
    pub penalty: Option<f64>,

    /// Keep the edges of ridge that validation does not need
    #[arg(long)]
    pub no_prune: bool,

    /// The share of elastic-net's penalty that is on magnitudes [default: 0.5]
    #[arg(long, value_name = "SHARE", value_parser = number)]
    pub l1_share: Option<f64>,

    /// For lbfgs and adam, the penalty on the weights' magnitudes
    #[arg(long, value_name = "P", value_parser = number)]
    pub l1: Option<f64>,

    /// For lbfgs and adam, the penalty on their squares
    #[arg(long, value_name = "P", value_parser = number)]
    pub l2: Option<f64>,

    /// For lbfgs and adam, the penalty on differences between neighbouring causes
    #[arg(long, value_name = "P", value_parser = number)]
    pub total_variation: Option<f64>,

    /// For nonsynaptic, how much to reward convergence, such as 1 [default: 0]
    #[arg(long, value_name = "FACTOR", value_parser = number)]
    pub settling: Option<f64>,

    /// The most steps of a descent [default: 1000], or rounds of nhl and ahl [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    pub iterations: Option<u32>,

    /// The learning rate [default: 0.05 for adam, 0.1 for dhl, 0.01 for nhl and ahl]
    #[arg(long, value_name = "R", value_parser = number)]
    pub rate: Option<f64>,

    /// The share of each weight that fades in a round [default: 0 for nhl, 0.03 for ahl]
    #[arg(long, value_name = "SHARE", value_parser = number)]
    pub decay: Option<f64>,

    /// For nhl and ahl, the range that a concept should reach; may be repeated
    #[arg(long, value_name = "NAME=LOW..HIGH", value_parser = ranged)]
    pub goal: Vec<Ranged>,

    /// The candidates that each search scores [default: 100 for each gene, and at least 15000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub evaluations: Option<u32>,

    /// The size of a search's generations
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(4..=5000))]
    pub population: Option<u16>,

    /// Search all weights at once, and not each concept's apart
    #[arg(long)]
    pub whole_map: bool,

    /// What a search minimises [default: mse; bic for soga]
    #[arg(long, value_enum, ignore_case = true)]
    pub objective: Option<ObjectiveName>,

    /// Under --objective mae, how much a concept counts; may be repeated [default: 1]
    #[arg(long, value_name = "NAME=V", value_parser = assignment)]
    pub importance: Vec<Assignment>,

    /// Take the best map of nsga2's front with at most so many edges [default: the best by BIC]
    #[arg(long, value_name = "N")]
    pub max_edges: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Method {
    /// Regression that drops needless edges; fast, and the best first choice
    #[default]
    Ridge,
    /// Regression that sets weights to 0
    Lasso,
    /// Between ridge and lasso
    ElasticNet,
    /// Regression where each concept finds its own penalty
    BayesianRidge,
    /// Least squares without a penalty
    #[value(alias = "pinv")]
    Pseudoinverse,
    /// Least squares with weights from -1 to 1
    BoundedLeastSquares,
    /// Exact gradients and L-BFGS
    #[value(alias = "l-bfgs")]
    Lbfgs,
    /// Exact gradients and Adam
    Adam,
    /// Keeps the prior's weights, and fits each concept's activation
    Nonsynaptic,
    /// Real-coded genetic algorithm
    #[value(alias = "ga")]
    Rcga,
    /// Differential evolution
    De,
    /// Particle swarm
    Pso,
    /// Covariance matrix adaptation
    CmaEs,
    /// Artificial bee colony
    Abc,
    /// A genetic algorithm that also selects the edges
    Soga,
    /// The front of error against the number of edges
    #[value(alias = "nsga-ii")]
    Nsga2,
    /// Differential Hebbian learning
    Dhl,
    /// Nonlinear Hebbian learning, which tunes the prior toward --goal
    Nhl,
    /// Active Hebbian learning, likewise
    Ahl,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ObjectiveName {
    /// Mean squared error
    Mse,
    /// Mean absolute error, with --importance
    Mae,
    /// Mean squared error, times a factor for each edge
    Bic,
    /// Mean squared error plus --penalty times the density
    Density,
    /// Mean absolute error, raised by --penalty for density and for weak edges
    ScaledMae,
    /// Squared error plus --penalty times the squared weights
    Ridge,
    /// Squared error plus --penalty times a mix of magnitudes and squares
    ElasticNet,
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
            splits_at_gaps: self.split_at_gaps,
        }
    }
}

/// A parser for a library's enum, which knows nothing of clap.
pub(super) fn choice<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let find =
        move |name: String| choices.iter().find(|own| own.0 == name).unwrap_or(&choices[0]).1;
    PossibleValuesParser::new(choices.map(|own| own.0)).map(find)
}

fn horizon(text: &str) -> Result<Horizon, &'static str> {
    match (text.to_ascii_lowercase().as_str(), text.parse()) {
        ("one-step", _) | (_, Ok(1)) => Ok(Horizon::OneStep),
        ("free-running", _) => Ok(Horizon::FreeRunning),
        (_, Ok(steps @ 2..)) => Ok(Horizon::Steps(steps)),
        _ => Err("give one-step, free-running, or a number of steps"),
    }
}

fn edge(text: &str) -> Result<Ranged, String> {
    let form = "write it in quotes as \"FROM->TO=V\", where V is a number, +, - or LOW..HIGH";
    if text.contains("->") && text.contains('=') { ranged(text) } else { Err(form.into()) }
}
