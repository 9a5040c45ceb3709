//! The arguments of `cluster`, and those that `fit`, `evaluate` and `predict` have for whole series.

use std::path::PathBuf;

use clap::Args;
use fcm_ml::whole_series::{SeriesClustering, SeriesMaps};
use fcm_tasks::whole_series::{ClusterRequest, SeriesColumns};

use super::{Shown, TableFlags, column_choice, plot_help};

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw each cluster's typical series")))]
pub struct Cluster {
    /// A table with a row for each step of each series, or a .ts file; - is standard input
    pub data: PathBuf,

    /// The most clusters [default: as many as are found]
    #[arg(long, value_name = "N")]
    clusters: Option<usize>,

    /// How many others each series is joined to; fewer give smaller clusters [default: up to 10]
    #[arg(long, value_name = "N")]
    neighbours: Option<usize>,

    /// The number of concepts in each of a series' maps [default: 3,5,8,12,16]
    #[arg(long, value_name = "N,..", value_delimiter = ',')]
    concepts: Option<Vec<usize>>,

    /// A column of known classes, to compare the clusters with
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,

    /// Seeds the search for concepts
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    series: SeriesFlags,

    /// A column to leave out; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Whole series")]
    ignore: Vec<String>,

    /// A column that is a variable, whatever it looks like; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Whole series")]
    keep: Vec<String>,

    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Args)]
pub struct SeriesFlags {
    /// The column that names each row's series, so that a series is one example; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Whole series")]
    pub series: Vec<String>,

    /// The column of times, or none to take the rows as equal steps [default: recognised]
    #[arg(long, value_name = "COLUMN", help_heading = "Whole series")]
    pub time: Option<String>,
}

impl SeriesFlags {
    pub fn columns(&self, ignore: &[String], keep: &[String], table: &TableFlags) -> SeriesColumns {
        SeriesColumns {
            series: self.series.clone(),
            time: column_choice(self.time.as_deref()),
            ignore: ignore.to_vec(),
            keep: keep.to_vec(),
            spelling: table.spelling(),
        }
    }

    pub fn are_given(&self) -> bool {
        !self.series.is_empty() || self.time.is_some()
    }
}

impl Cluster {
    pub fn request(&self) -> ClusterRequest {
        let usual = SeriesMaps::default();
        let maps = SeriesMaps {
            concepts: self.concepts.clone().unwrap_or(usual.concepts),
            seed: self.seed.unwrap_or(usual.seed),
            ..usual
        };
        ClusterRequest {
            target: self.target.clone(),
            clustering: SeriesClustering {
                neighbours: self.neighbours,
                clusters: self.clusters,
                maps,
            },
            columns: self.series.columns(&self.ignore, &self.keep, &self.table),
        }
    }
}
