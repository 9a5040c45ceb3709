//! The arguments of `stream`.

use std::path::PathBuf;

use clap::Args;
use fcm_data::pipeline::TaskKind;
use fcm_efs::stream::MAX_LAG;
use fcm_tasks::stream::{ColumnLags, StreamRequest};

use super::params::{ParamFlags, Shorthand, Shorthands};
use super::{OutputFormat, Resuming, TableFlags, choice};

#[derive(Args)]
pub struct Stream {
    /// Rows in CSV, TSV, XLSX or ARFF; - is standard input, which is answered line by line
    pub data: PathBuf,

    /// The column to predict, by heading or number; repeat it for several numeric ones
    #[arg(long, required_unless_present = "resume", value_name = "COLUMN")]
    pub target: Vec<String>,

    /// The learner, of those that `fcm models` lists for stream [default: short-rules]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,

    #[command(flatten)]
    pub params: ParamFlags<Self>,

    /// Save the model here, as it learns and at the end; the rows that resuming needs go into MODEL.rows
    #[arg(short, long, value_name = "MODEL")]
    pub output: Option<PathBuf>,

    /// Go on from a model that this command saved; -o may name the same file
    #[arg(long, value_name = "MODEL")]
    pub resume: Option<PathBuf>,

    #[command(flatten)]
    pub resuming: Resuming,

    /// Save after every N rows [default: every five seconds]
    #[arg(long, value_name = "N", requires = "output", value_parser = clap::value_parser!(u64).range(1..))]
    pub checkpoint: Option<u64>,

    /// A column to copy into the result, such as the time; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub copy: Vec<String>,

    /// How to print the results; a table has only the final scores
    #[arg(long, value_enum, default_value = "csv", ignore_case = true)]
    pub format: OutputFormat,

    /// At the end, draw the predictions, errors and rule count in an .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,

    /// Seeds the models that search
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,

    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing the inputs")]
pub struct Inputs {
    /// Also use the target's last N values
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1000))]
    pub lags: Option<u16>,

    /// Also use a column's value so many rows ago, as in Flow=1,6,12; may be repeated
    #[arg(long, value_name = "COLUMN=N,..", value_parser = lag)]
    pub lag: Vec<ColumnLags>,

    /// Use the previous row, target included, in place of the row's own values
    #[arg(long)]
    pub past_only: bool,

    /// A column to leave out; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub ignore: Vec<String>,

    /// A column to use, though it looks like an ID or a clock; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub keep: Vec<String>,

    /// What the target is [default: text, and a few whole numbers that are not counts, are classes]
    #[arg(long, value_parser = choice([("classification", TaskKind::Classification), ("regression", TaskKind::Regression)]))]
    pub task: Option<TaskKind>,

    #[command(flatten)]
    pub table: TableFlags,
}

impl Stream {
    /// Without the learner's settings.
    pub fn request(&self) -> StreamRequest {
        StreamRequest {
            targets: self.target.clone(),
            model: self.model.clone(),
            seed: self.seed,
            lags: self.inputs.lags,
            column_lags: self.inputs.lag.clone(),
            past_only: self.inputs.past_only,
            ignore: self.inputs.ignore.clone(),
            keep: self.inputs.keep.clone(),
            task: self.inputs.task,
            spelling: self.inputs.table.spelling(),
            known_rows: self.resuming.known_rows,
            copy: self.copy.clone(),
            ..StreamRequest::default()
        }
    }
}

impl Shorthands for Stream {
    fn all() -> Vec<Shorthand> {
        super::fuzzy::shorthands()
    }
}

fn lag(text: &str) -> Result<ColumnLags, String> {
    let advice = || format!("write it as COLUMN=N, such as Flow=1,6, with N from 1 to {MAX_LAG}");
    let (column, lags) = text.rsplit_once('=').ok_or_else(advice)?;
    let lag = |text: &str| text.trim().parse().ok().filter(|lag| (1..=MAX_LAG).contains(lag));
    let lags = lags.split(',').map(lag).collect::<Option<_>>().ok_or_else(advice)?;
    Ok(ColumnLags { column: column.to_owned(), lags })
}
