//! The arguments of `fill`.

use std::path::PathBuf;

use clap::Args;
use fcm_tasks::fill::{FillRequest, Stcn, Weights};

use super::{Shown, TableFlags, choice, plot_help};

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw each column's error beside its mean's")))]
#[command(mut_arg("format", |flag| {
    flag.help("What to print: csv is the filled table, table its errors, and json those with each new cell. With -o, the default is table")
        .default_value("csv")
        .default_value_if("output", clap::builder::ArgPredicate::IsPresent, "table")
}))]
pub struct Fill {
    /// A table in CSV, TSV, XLSX or ARFF; - is standard input
    pub data: PathBuf,

    /// The filled table to write, as text
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Which slopes between the columns are the weights [default: those with the least held-out error]
    #[arg(long, value_name = "KIND", value_parser = choice([
        ("pairwise", Weights::Pairwise),
        ("shrunk", Weights::Shrunk),
        ("partial", Weights::Partial),
    ]))]
    weights: Option<Weights>,

    /// The network's most steps
    #[arg(long, value_name = "N", default_value_t = Stcn::default().steps)]
    steps: usize,

    /// Seeds which cells are hidden
    #[arg(long, value_name = "N", default_value_t = Stcn::default().seed)]
    seed: u64,

    #[command(flatten)]
    pub shown: Shown,

    /// A column to pass through, neither filled nor learned from; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    ignore: Vec<String>,

    /// A column of numbers to fill, though it looks like an ID or a time; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    keep: Vec<String>,

    /// A column whose numbers are categories, and so are not filled; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Reading the table")]
    categorical: Vec<String>,

    #[command(flatten)]
    pub table: TableFlags,
}

impl Fill {
    pub fn request(&self) -> FillRequest {
        FillRequest {
            ignore: self.ignore.clone(),
            keep: self.keep.clone(),
            categorical: self.categorical.clone(),
            network: Stcn { weights: self.weights, steps: self.steps, seed: self.seed },
            spelling: self.table.spelling(),
        }
    }
}
