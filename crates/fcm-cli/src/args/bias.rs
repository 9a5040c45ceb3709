//! The arguments of `bias`.

use std::path::PathBuf;

use clap::Args;
use fcm_ml::bias::Bias as Settings;
use fcm_tasks::bias::BiasRequest;

use super::{Assignment, Shown, TableFlags, assignment, number, plot_help};

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the associations and scores beside their control")))]
pub struct Bias {
    /// A table with a row for each person; - is standard input
    pub data: PathBuf,

    /// A column that should not matter, such as sex or age; may be repeated
    #[arg(long, required = true, value_name = "COLUMN")]
    protected: Vec<String>,

    /// Also score a run in which this column starts at this level, from 0 to 1; may be repeated
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = assignment)]
    set: Vec<Assignment>,

    /// The share of the nonlinear part in each step
    #[arg(long, default_value_t = Settings::default().phi, value_parser = number, allow_negative_numbers = true)]
    phi: f64,

    /// The steps of each run
    #[arg(long, value_name = "N", default_value_t = Settings::default().steps)]
    steps: usize,

    /// How often the protected column is shuffled for the control, from 19
    #[arg(long, value_name = "N", default_value_t = Settings::default().shuffles)]
    shuffles: usize,

    /// Seeds the shuffles
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,

    #[command(flatten)]
    pub shown: Shown,

    /// A column to leave out; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    ignore: Vec<String>,

    /// A column to use, though it looks like an ID; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    keep: Vec<String>,

    /// A column whose numbers are categories; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    categorical: Vec<String>,

    #[command(flatten)]
    pub table: TableFlags,
}

impl Bias {
    pub fn request(&self) -> BiasRequest {
        let &Self { phi, steps, shuffles, seed, .. } = self;
        BiasRequest {
            protected: self.protected.clone(),
            set: self.set.clone(),
            settings: Settings { phi, steps, shuffles, seed },
            ignore: self.ignore.clone(),
            keep: self.keep.clone(),
            categorical: self.categorical.clone(),
            spelling: self.table.spelling(),
        }
    }
}
