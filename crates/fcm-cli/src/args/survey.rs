//! The arguments of `fcm elicit`.

use std::path::PathBuf;

use clap::Args;
use fcm_analysis::survey::{Aggregation, Defuzzifier, FuzzySet, TNorm, TermShape};
use fcm_io::{CellRange, NaAnswer, Selection, SurveyOptions};

use super::{DrawingFlags, Shown, choice};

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
    pub figure: DrawingFlags,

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

fn term(text: &str) -> Result<(String, FuzzySet), String> {
    let (name, set) = text.rsplit_once(':').ok_or("write it as \"+some: triangle 0 0.4 0.8\"")?;
    Ok((name.trim().to_owned(), set.parse().map_err(|error| format!("{error}"))?))
}
