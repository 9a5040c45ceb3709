//! The arguments of the commands for many maps.

use std::path::PathBuf;

use clap::Args;
use fcm_analysis::survey::{Aggregation, Defuzzifier, FuzzySet, TNorm, TermShape};
use fcm_analysis::uncertainty::Distribution;
use fcm_analysis::{Absent, Average};
use fcm_io::{CellRange, NaAnswer, Selection, SurveyOptions};
use fcm_tasks::panel::Scenarios;
use fcm_tasks::uncertainty::{Resampling, Varied};

use super::maps::ScenarioInputs;
use super::{Assignment, Reading, Reasoning, Shown, assignment, choice, number};

#[derive(Args)]
pub struct Maps {
    /// Map files, or folders of them. Each sheet of a workbook is a map, and so is each value of an edge
    /// list's "map" column
    #[arg(required = true, value_name = "MAP")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub combining: Combining,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Combining the maps")]
pub struct Combining {
    /// A table of names to merge: in each row, the name to keep and then the others
    #[arg(long, value_name = "FILE", visible_alias = "groups")]
    pub synonyms: Option<PathBuf>,

    /// The column of that table whose names are kept [default: by its heading, or else the first]
    #[arg(long, value_name = "COLUMN", requires = "synonyms")]
    pub merge_into: Option<String>,

    /// Merge the concepts of each named group that the files store, as Mental Modeler's do
    #[arg(long)]
    pub merge_groups: bool,

    /// How people's weights are averaged
    #[arg(long, default_value = "mean")]
    #[arg(value_parser = choice([("mean", Average::Mean), ("median", Average::Median)]))]
    pub average: Average,

    /// Whether an edge that someone did not draw counts as 0, or only those who drew it count
    /// [default: zero, but skip under --preset fcmconfr]
    #[arg(long, value_parser = choice([("zero", Absent::Zero), ("skip", Absent::Skip)]))]
    pub absent: Option<Absent>,

    /// How much a map counts, by its file's or sheet's name; may be repeated [default: 1]
    #[arg(long, value_name = "NAME=W", value_parser = assignment)]
    pub weight: Vec<Assignment>,

    /// The same, from a table with a name and a number in each row
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,
}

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
        Scenarios { clamp: self.inputs.clamp.clone(), set: self.inputs.set.clone() }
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
pub struct Describe {
    /// With --to, list the strongest paths from this concept
    #[arg(long, value_name = "NAME", requires = "to")]
    pub from: Option<String>,

    /// The concept where those paths end
    #[arg(long, value_name = "NAME", requires = "from")]
    pub to: Option<String>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub maps: Maps,
}

#[derive(Args)]
pub struct Aggregate {
    /// The map to write: .json, .csv, .tsv, .xlsx, .mmp, .graphml or .dot
    #[arg(short, long, value_name = "MAP")]
    pub output: PathBuf,

    /// Draw the map, in an .svg or .png file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,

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
    #[arg(conflicts_with_all = ["target", "clamp", "set", "scenarios"])]
    pub impact: Vec<Assignment>,

    /// How fully that intervention is carried out, from 0 to 1 [default: 1]
    #[arg(long, value_name = "E", value_parser = number, requires = "impact")]
    pub effectiveness: Option<f64>,

    #[command(flatten)]
    pub questions: Questions,

    #[command(flatten)]
    pub shown: Shown,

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

    /// Its heading [default: from the first file's name]
    #[arg(long)]
    pub title: Option<String>,

    /// The concept whose result is traced [default: the one that each scenario changes most]
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,

    #[command(flatten)]
    pub questions: Questions,

    #[command(flatten)]
    pub maps: Maps,

    #[command(flatten)]
    pub sampling: Sampling,

    #[command(flatten)]
    pub reasoning: Reasoning,
}

#[derive(Args)]
pub struct Elicit {
    /// Ratings in one of FCMpy's layouts: CSV, XLSX or JSON; - is standard input
    pub survey: PathBuf,

    /// The map to write: .json, .csv, .tsv, .xlsx, .mmp, .graphml or .dot
    #[arg(short, long, value_name = "MAP")]
    pub output: PathBuf,

    /// The shape of the terms VL, L, M, H and VH
    #[arg(long, default_value = "triangle", value_parser = choice([("triangle", TermShape::Triangle), ("trapezoid", TermShape::Trapezoid), ("gaussian", TermShape::Gaussian)]))]
    pub membership: TermShape,

    /// A term of your own, such as "+some: triangle 0 0.4 0.8"; may be repeated. It replaces one of that name
    #[arg(long, value_name = "NAME: SET", value_parser = term, allow_hyphen_values = true)]
    pub term: Vec<(String, FuzzySet)>,

    /// How a term is cut by its share of the experts: min is Mamdani's, and product Larsen's
    #[arg(long, default_value = "min", value_parser = choice(TNorm::ALL))]
    pub implication: TNorm,

    /// How the terms are joined
    #[arg(long, default_value = "max", value_parser = choice(Aggregation::ALL))]
    pub aggregation: Aggregation,

    /// How they become a weight
    #[arg(long, default_value = "centroid", value_parser = choice(Defuzzifier::ALL))]
    pub defuzzifier: Defuzzifier,

    /// Count as FCMpy does, where "no causality" does not weaken an edge
    #[arg(long, value_name = "TOOL", value_parser = ["fcmpy"], ignore_case = true)]
    pub preset: Option<String>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub reading: SurveyReading,
}

#[derive(Args)]
#[command(next_help_heading = "Reading the survey")]
pub struct SurveyReading {
    /// What the answer NA means [default: what the other answers show]
    #[arg(long, value_name = "MEANING", value_parser = choice([("blank", NaAnswer::Blank), ("no-causality", NaAnswer::NoCausality)]))]
    na: Option<NaAnswer>,

    /// The wording before the cause in headings; may be repeated [default: a question that all share]
    #[arg(long, value_name = "TEXT")]
    stem: Vec<String>,

    /// Take all that stands before an arrow as the cause's name, even a number
    #[arg(long, conflicts_with = "stem")]
    whole_headings: bool,

    /// Leave out a sheet; may be repeated
    #[arg(long, value_name = "NAME")]
    skip_sheet: Vec<String>,

    /// Leave out the column with this heading; may be repeated
    #[arg(long, value_name = "HEADING")]
    skip_column: Vec<String>,

    /// Leave out a row, such as a further one of the header; may be repeated
    #[arg(long, value_name = "N")]
    skip_row: Vec<usize>,

    /// Read only these cells of each table, such as B2:F40
    #[arg(long, value_name = "CELLS")]
    range: Option<CellRange>,

    /// Each edge has a row, and each expert a column
    #[arg(long)]
    transpose: bool,
}

impl SurveyReading {
    pub fn options(&self, usual_na: Option<NaAnswer>) -> SurveyOptions {
        SurveyOptions {
            selection: Selection { range: self.range, transpose: self.transpose },
            na: self.na.or(usual_na),
            stems: self.stem.clone(),
            whole_headings: self.whole_headings,
            skipped_sheets: self.skip_sheet.clone(),
            skipped_columns: self.skip_column.clone(),
            skipped_rows: self.skip_row.clone(),
        }
    }
}

fn level(text: &str) -> Result<f64, String> {
    let share = number(text).map(|level| if level > 1.0 { level / 100.0 } else { level })?;
    Some(share)
        .filter(|share| (0.1..1.0).contains(share))
        .ok_or("give a share such as 0.9, or a percentage such as 90".into())
}

fn term(text: &str) -> Result<(String, FuzzySet), String> {
    let (name, set) = text.rsplit_once(':').ok_or("write it as \"+some: triangle 0 0.4 0.8\"")?;
    Ok((name.trim().to_owned(), set.parse().map_err(|error| format!("{error}"))?))
}
