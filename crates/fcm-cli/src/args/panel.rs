//! The arguments of the commands for many maps.

use std::path::PathBuf;

use clap::Args;
use fcm_analysis::uncertainty::Distribution;
use fcm_tasks::compare::GroupChart;
use fcm_tasks::panel::Scenarios;
use fcm_tasks::tabulate::TableKind;
use fcm_tasks::uncertainty::{Resampling, Varied};

use super::maps::ScenarioInputs;
use super::{
    Assignment, ChartFlags, DrawingFlags, Maps, Reasoning, Shown, assignment, choice, number,
    plot_help, preference,
};

const TABLES: [(&str, TableKind); 8] = [
    ("maps", TableKind::Maps),
    ("centralities", TableKind::Centralities),
    ("concepts", TableKind::Concepts),
    ("edges", TableKind::Edges),
    ("accumulation", TableKind::Accumulation),
    ("consonance", TableKind::Consonance),
    ("influence", TableKind::Influence),
    ("reduction", TableKind::Reduction),
];
const CHARTS: [(&str, GroupChart); 4] = [
    ("edges", GroupChart::Edges),
    ("results", GroupChart::Results),
    ("maps", GroupChart::Maps),
    ("people", GroupChart::People),
];

#[derive(Args)]
pub struct Questions {
    #[command(flatten)]
    inputs: ScenarioInputs,

    /// A table with a row of clamps for each scenario; blank is free [default: a lone map's stored scenarios]
    #[arg(long, value_name = "FILE")]
    pub scenarios: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Intervals")]
pub struct Sampling {
    /// What is drawn anew in each sample; several may be given [default: people, or for one map, weights]
    #[arg(long, value_delimiter = ',', ignore_case = true, value_name = "WHAT")]
    #[arg(value_parser = choice([("people", Varied::People), ("weights", Varied::Weights), ("starts", Varied::Starts)]))]
    pub vary: Vec<Varied>,

    /// Of weights and starts; "empirical" takes each edge from a random person. It implies --vary weights
    /// [default: uniform]
    #[arg(long, value_parser = choice([("uniform", Distribution::Uniform), ("triangular", Distribution::Triangular), ("beta", Distribution::Beta), ("empirical", Distribution::Empirical)]))]
    pub distribution: Option<Distribution>,

    /// The half-width around a weight or start, or Beta's standard deviation. It implies --vary weights
    /// [default: 0.1]
    #[arg(long, value_name = "S", value_parser = number)]
    pub spread: Option<f64>,

    /// How many samples to draw [default: 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    pub samples: Option<u32>,

    /// The intervals' coverage, as 0.9 or 90 [default: 95]
    #[arg(long, value_name = "P", value_parser = level)]
    pub level: Option<f64>,
}

impl Questions {
    pub fn request(&self) -> Scenarios {
        self.inputs.request()
    }
}

impl Sampling {
    pub fn request(&self) -> Resampling {
        let Self { ref vary, distribution, spread, samples, level } = *self;
        let (vary, samples) = (vary.clone(), samples.map(|count| count as usize));
        Resampling { vary, distribution, spread, samples, level }
    }
}

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the map, or with --table accumulation its curves")))]
pub struct Describe {
    /// With --to, list the strongest paths from this concept
    #[arg(long, value_name = "NAME", requires = "to")]
    pub from: Option<String>,

    /// The concept where those paths end
    #[arg(long, value_name = "NAME", requires = "from")]
    pub to: Option<String>,

    /// Print one whole table instead: each person's structure (maps) or centralities; how often concepts or
    /// edges are named; their accumulation; consonance or influence; or concepts to merge (reduction)
    #[arg(long, value_name = "NAME", value_parser = choice(TABLES), ignore_case = true, conflicts_with = "from")]
    pub table: Option<TableKind>,

    /// For --table reduction: how far apart the concepts of a cluster may be [default: 0.01]
    #[arg(long, value_name = "D", value_parser = number, requires = "table")]
    pub distance: Option<f64>,

    /// Leave out edges whose magnitude is at most this
    #[arg(long, value_name = "W", value_parser = number, allow_negative_numbers = true)]
    pub weight_threshold: Option<f64>,

    /// Drop the concepts that have no edge in the combined map
    #[arg(long)]
    pub drop_isolated: bool,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub figure: DrawingFlags,

    #[command(flatten)]
    pub maps: Maps,
}

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw what --chart names")))]
pub struct Compare {
    #[command(flatten)]
    pub questions: Questions,

    /// How often people are shuffled among the groups [default: 9999]
    #[arg(long, value_name = "N", value_parser = permutations)]
    pub permutations: Option<usize>,

    /// What --plot draws: the edges or results that differ most, each group's map, or the people by similarity
    /// [default: edges]
    #[arg(long, value_name = "NAME", value_parser = choice(CHARTS), ignore_case = true, requires = "plot")]
    pub chart: Option<GroupChart>,

    /// In place of all that, score each map, each group's and the combined one against this map
    #[arg(long, value_name = "MAP", conflicts_with_all = ["permutations", "chart", "clamp", "set", "combine", "scenarios", "show"])]
    pub reference: Option<PathBuf>,

    /// Which map of that file, if it has several
    #[arg(long, value_name = "SHEET", requires = "reference")]
    pub reference_sheet: Option<String>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub figure: DrawingFlags,

    #[command(flatten)]
    pub maps: Maps,

    #[command(flatten)]
    pub reasoning: Reasoning,
}

#[derive(Args)]
pub struct Aggregate {
    /// The map to write: .json, .csv, .tsv, .xlsx, .mmp, .graphml or .dot
    #[arg(short, long, value_name = "MAP")]
    pub output: PathBuf,

    /// Draw the map, in an .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,

    /// Drop the concepts that have no edge in the combined map
    #[arg(long)]
    pub drop_isolated: bool,

    /// Learn weights near the mean, under which the map runs as people's own do on average
    #[arg(long, conflicts_with_all = ["average", "absent"])]
    pub learn: bool,

    /// For --learn: from 0 for the mean to 1 for the runs alone [default: 0.5]
    #[arg(long, value_name = "A", value_parser = number, requires = "learn")]
    pub balance: Option<f64>,

    #[command(flatten)]
    pub figure: DrawingFlags,

    #[command(flatten)]
    pub maps: Maps,

    #[command(flatten)]
    pub reasoning: Reasoning,
}

#[derive(Args)]
pub struct Uncertainty {
    #[command(flatten)]
    pub questions: Questions,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub figure: ChartFlags,

    #[command(flatten)]
    pub maps: Maps,

    #[command(flatten)]
    pub sampling: Sampling,

    #[command(flatten)]
    pub reasoning: Reasoning,
}

#[derive(Args)]
pub struct Sensitivity {
    /// The concept whose result is traced [default: the one that the scenario changes most]
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,

    /// In place of all that, run an intervention that acts on a concept with this weight; may be repeated
    #[arg(long, value_name = "NAME=W", value_parser = assignment, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["target", "clamp", "set", "combine", "scenarios"])]
    pub impact: Vec<Assignment>,

    /// How fully that intervention is carried out, from 0 to 1 [default: 1]
    #[arg(long, value_name = "E", value_parser = number, requires = "impact")]
    pub effectiveness: Option<f64>,

    /// In place of all that, rate how much each concept's start matters to the others, step by step
    #[arg(long, conflicts_with_all = ["target", "clamp", "set", "combine", "scenarios", "impact"])]
    pub importance: bool,

    /// How many steps count for that [default: 10]
    #[arg(long, value_name = "N", requires = "importance")]
    pub steps: Option<usize>,

    #[command(flatten)]
    pub questions: Questions,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub figure: ChartFlags,

    #[command(flatten)]
    pub maps: Maps,

    #[command(flatten)]
    pub reasoning: Reasoning,
}

#[derive(Args)]
pub struct Report {
    /// The page to write, as .html
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,

    /// Name people, give each a row, and describe groups of fewer than three
    #[arg(long)]
    pub names: bool,

    /// Which way a concept should go, to score the scenarios by: up, down or a signed weight; may be repeated
    /// [default: as the maps store]
    #[arg(long, value_name = "NAME=WAY", value_parser = preference, allow_hyphen_values = true)]
    pub prefer: Vec<Assignment>,

    /// How often people are shuffled among their groups [default: 9999]
    #[arg(long, value_name = "N", value_parser = permutations)]
    pub permutations: Option<usize>,

    /// The concept whose result is traced [default: the one that each scenario changes most]
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,

    #[command(flatten)]
    pub questions: Questions,

    #[command(flatten)]
    pub figure: DrawingFlags,

    #[command(flatten)]
    pub maps: Maps,

    #[command(flatten)]
    pub sampling: Sampling,

    #[command(flatten)]
    pub reasoning: Reasoning,
}

fn level(text: &str) -> Result<f64, String> {
    let share = number(text).map(|level| if level > 1.0 { level / 100.0 } else { level })?;
    Some(share)
        .filter(|share| (0.1..1.0).contains(share))
        .ok_or("give a share such as 0.9, or a percentage such as 90".into())
}

fn permutations(text: &str) -> Result<usize, String> {
    let most = fcm_analysis::groups::MAX_PERMUTATIONS;
    text.parse()
        .ok()
        .filter(|count| (19..=most).contains(count))
        .ok_or(format!("give a whole number from 19 to {most}"))
}
