//! The arguments of `forecast`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use fcm_ml::forecast::Outliers;

use super::params::{ParamFlags, Shorthand, Shorthands};
use super::reading::WeightReading;
use super::{Resuming, Shown, TableFlags, choice, number, plot_help};

#[rustfmt::skip]
const CHOICES: [&str; 15] = [
    "backtest", "model", "param", "look_back", "season", "regression", "prior", "column", "time",
    "series_columns", "known", "missing_as_zero", "outliers", "allow_negative", "share_lstcn",
];

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the forecast or the scores")))]
pub struct Forecast {
    /// A table with a row for each step, and a column for each variable; - is standard input
    pub series: PathBuf,

    /// How many rows to forecast
    #[arg(long, value_name = "H", required_unless_present = "resume", value_parser = steps())]
    pub horizon: Option<usize>,

    /// Score forecasts from the last quarter's origins beside baselines, in place of forecasting
    #[arg(long, conflicts_with = "output")]
    pub backtest: bool,

    /// The percentage of values that the intervals should hold, from 50 to 99.5
    #[arg(long, value_name = "PERCENT", default_value_t = 90.0, value_parser = percentage)]
    pub interval: f64,

    /// Save the model as JSON, for --resume and `fcm explain`
    #[arg(short, long, value_name = "MODEL")]
    pub output: Option<PathBuf>,

    /// Update a saved model with the series' new rows, and forecast from there
    #[arg(long, value_name = "MODEL", conflicts_with_all = CHOICES)]
    pub resume: Option<PathBuf>,

    #[command(flatten)]
    pub resuming: Resuming,

    #[command(flatten)]
    pub shown: Shown,

    /// The forecaster, as `fcm models` lists them [default: a blend]
    #[arg(long, value_name = "NAME", help_heading = "The model")]
    pub model: Option<String>,

    #[command(flatten, next_help_heading = "The model")]
    pub params: ParamFlags<Self>,

    /// The past rows that an LSTCN reads, or the order of the others [default: the best in validation]
    #[arg(long, value_name = "N", value_parser = steps(), help_heading = "The model")]
    pub look_back: Option<usize>,

    /// The rows in a season [default: from the dates, or else from the values]
    #[arg(long, value_name = "N", value_parser = steps(), help_heading = "The model")]
    pub season: Option<usize>,

    /// An expert's map of the columns, as the prior of an LSTCN
    #[arg(long, value_name = "MAP", conflicts_with = "model", help_heading = "The model")]
    pub prior: Option<PathBuf>,

    /// The sheet of the prior's workbook
    #[arg(long, value_name = "SHEET", requires = "prior", help_heading = "The model")]
    pub prior_sheet: Option<String>,

    /// Values unlike all others: resist them, follow one at the end as a new level, or keep all
    #[arg(long, default_value = "resist", help_heading = "The model")]
    #[arg(value_parser = choice([("resist", Outliers::Resist), ("follow", Outliers::Follow), ("keep", Outliers::Keep)]))]
    pub outliers: Outliers,

    /// Let a column that was never negative be forecast below 0
    #[arg(long, help_heading = "The model")]
    pub allow_negative: bool,

    /// Let one LSTCN learn from all series, in place of one for each
    #[arg(long, help_heading = "The model")]
    pub share_lstcn: bool,

    /// Seeds a randomised forecaster [default: 0]
    #[arg(long, value_name = "N", help_heading = "The model")]
    pub seed: Option<u64>,

    /// A column to forecast; may be repeated [default: every column of numbers]
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the series")]
    pub column: Vec<String>,

    /// The column that names each row's series, in a long file; may be repeated [default: unique_id]
    #[arg(long = "series", value_name = "COLUMN", help_heading = "Reading the series")]
    pub series_columns: Vec<String>,

    /// A column whose future is given in further rows, such as a promotion, or none; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the series")]
    pub known: Vec<String>,

    /// An absent time or a blank means zero, as a day without sales does
    #[arg(long, help_heading = "Reading the series")]
    pub missing_as_zero: bool,

    /// A column to leave out; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the series")]
    pub ignore: Vec<String>,

    /// The column of times, or none to take the rows as equal steps [default: recognised]
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the series")]
    pub time: Option<String>,

    #[command(flatten)]
    pub table: TableFlags,

    #[command(flatten, next_help_heading = "Reading the prior")]
    pub weights: WeightReading,
}

impl Shorthands for Forecast {
    fn all() -> Vec<Shorthand> {
        vec![Shorthand::Same("regression")]
    }
}

fn steps() -> RangedU64ValueParser<usize> {
    (1..=fcm_ml::forecast::MAX_STEPS as u64).into()
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent = number(text.trim_end_matches('%')).ok();
    percent
        .filter(|percent| (50.0..=99.5).contains(percent))
        .ok_or("give a percentage from 50 to 99.5")
}
