//! The arguments of the commands that learn one map from many sites.

use std::path::PathBuf;

use clap::Args;
use fcm_learn::Scale;
use fcm_learn::federation::blind::Aggregation;
use fcm_tasks::federate::FederateRequest;
use fcm_tasks::merge::MergeRequest;
use fcm_tasks::share::{ShareRequest, SharedForm};

use super::learn::SeriesReading;
use super::{Assignment, OutputFormat, Reasoning, Shown, assignment, choice, number, plot_help};
use crate::failure::Failure;

#[derive(Args)]
pub struct Share {
    /// This site's tables, with a column for each concept and a row for each step; - is standard input
    #[arg(required = true)]
    pub series: Vec<PathBuf>,

    /// The concepts that all sites have agreed on, in a table with the columns concept, low and high
    #[arg(long, value_name = "FILE", required_unless_present = "key")]
    pub ranges: Option<PathBuf>,

    /// The summary to write, for `fcm learn`
    #[arg(short, long, value_name = "SUMMARY")]
    pub output: PathBuf,

    /// How to print what it holds
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,

    /// Add fresh noise, for differential privacy of each person; less is more private
    #[arg(long, value_name = "E", value_parser = number, allow_negative_numbers = true, help_heading = "Privacy")]
    epsilon: Option<f64>,

    /// That guarantee's delta [default: 1e-6]
    #[arg(long, value_name = "D", value_parser = number, allow_negative_numbers = true, help_heading = "Privacy")]
    delta: Option<f64>,

    /// The column that names each row's person [default: the one that names its run]
    #[arg(long, value_name = "COLUMN", help_heading = "Privacy")]
    person: Option<String>,

    /// Mask the sums, so that only the total can be read: this site's file from `fcm key` or `fcm deal`
    #[arg(long, value_name = "FILE", help_heading = "Masks (not audited)")]
    pub key: Option<PathBuf>,

    /// The other sites' public keys or, with a pad, the columns that they have masked
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Masks (not audited)")]
    pub peer: Vec<PathBuf>,

    /// A name that all sites give, and none has given before
    #[arg(long, value_name = "NAME", help_heading = "Masks (not audited)")]
    round: Option<String>,

    #[command(flatten)]
    pub form: Form,

    #[command(flatten)]
    pub reading: SeriesReading,
}

#[derive(Args)]
#[command(next_help_heading = "The kind of map, which all sites give alike")]
pub struct Form {
    /// How many past steps act on the next
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
    order: u8,

    /// Fit each range into the middle half of the activation's, or take the values as they are
    #[arg(long, default_value = "middle", value_parser = choice([("middle", Scale::Middle), ("none", Scale::None)]))]
    scale: Scale,

    /// The most folds of sums, by which the collector validates and tests; under a key, just so many
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,

    /// Do not refuse sums that give rows away; for made-up rows
    #[arg(long)]
    reveal_rows: bool,

    #[command(flatten)]
    reasoning: Reasoning,
}

#[derive(Args)]
pub struct Key {
    /// The site's name, for NAME.key and NAME.pub; or one of those files, to show its fingerprint
    pub name: PathBuf,

    /// How to print the fingerprint
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,
}

#[derive(Args)]
pub struct Deal {
    /// For each site, a table of its own concepts with the columns concept, low and high; SITE.csv gives SITE.pad
    #[arg(required = true, num_args = 2..)]
    pub ranges: Vec<PathBuf>,

    /// The number of rows that each site has, less the order for each run
    #[arg(long, value_name = "N")]
    pub steps: usize,

    /// The folder for the pads [default: the current one]
    #[arg(short, long, value_name = "FOLDER")]
    pub output: Option<PathBuf>,

    /// How to print the list of pads
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,

    #[command(flatten)]
    pub form: Form,
}

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the strongest edges")))]
pub struct Federate {
    /// The maps that the sites have learned, each with `fcm learn --ranges`; or their models, from `fcm stream -o`
    #[arg(required = true, num_args = 2.., value_name = "FILES")]
    pub maps: Vec<PathBuf>,

    /// The joint map or model to write
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// How an edge's weights are combined; all but the mean withstand bad sites
    #[arg(long, default_value = "mean", ignore_case = true, value_parser = choice([
        ("mean", Aggregation::Mean),
        ("median", Aggregation::Median),
        ("trimmed", Aggregation::Trimmed),
        ("krum", Aggregation::Krum),
    ]))]
    by: Aggregation,

    /// How many sites may be bad [default: a fifth, and at least one]
    #[arg(long, value_name = "N")]
    bad_sites: Option<usize>,

    /// How much a site's file counts in the mean, such as its score on training rows; may be repeated
    #[arg(long, value_name = "MAP=W", value_parser = assignment)]
    weight: Vec<Assignment>,

    /// Give each edge that no site can know the interval from -W to W, so that runs give ranges
    #[arg(long, value_name = "W", value_parser = number)]
    unknown_within: Option<f64>,

    /// For models: how much two sites' rules must overlap to become one; equal rules have 2 [default: 1.5]
    #[arg(long, value_name = "RATIO", value_parser = number)]
    pub overlap: Option<f64>,

    #[command(flatten)]
    pub shown: Shown,
}

impl Share {
    pub fn request(&self) -> Result<ShareRequest, Failure> {
        let (person, round) = (self.person.clone(), self.round.clone());
        Ok(ShareRequest {
            form: self.form.request()?,
            epsilon: self.epsilon,
            delta: self.delta,
            person,
            round,
        })
    }
}

impl Form {
    pub fn request(&self) -> Result<SharedForm, Failure> {
        let Self { order, scale, folds, reveal_rows, .. } = *self;
        Ok(SharedForm {
            order: order.into(),
            scale,
            folds,
            reveal_rows,
            reasoning: self.reasoning.request()?,
        })
    }
}

impl Federate {
    pub fn request(&self) -> FederateRequest {
        let Self { by, bad_sites, unknown_within, .. } = *self;
        FederateRequest { by, bad_sites, weight: self.weight.clone(), unknown_within }
    }

    pub fn merge_request(&self) -> Result<MergeRequest, Failure> {
        let for_maps = [
            ("by", self.by != Aggregation::Mean),
            ("bad-sites", self.bad_sites.is_some()),
            ("weight", !self.weight.is_empty()),
            ("unknown-within", self.unknown_within.is_some()),
            ("plot", self.shown.plot.is_some()),
        ];
        match for_maps.into_iter().find(|&(_, is_given)| is_given) {
            Some((flag, _)) => {
                Err(Failure::Usage(format!("--{flag} is for maps, and these are models")))
            }
            None => Ok(MergeRequest { overlap: self.overlap }),
        }
    }
}
