use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::ranges::{perhaps_ranged, ranged};
use super::{Assignment, Ranged, Reading, Reasoning, Shown, assignment, plot_help};

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw what the levers change")))]
pub struct Solve {
    /// A matrix or edge list (CSV, TSV, XLSX), an .mmp file or fcm's JSON; - is standard input
    pub map: PathBuf,

    /// Where a concept should end: NAME=V, NAME=LOW..HIGH, NAME>=V or NAME<=V; may be repeated
    #[arg(long, required = true, value_name = "NAME=V", value_parser = ranged, allow_hyphen_values = true)]
    pub goal: Vec<Ranged>,

    /// A concept whose level may be chosen, perhaps within a range; may be repeated
    #[arg(long, required = true, value_name = "NAME[=LOW..HIGH]", value_parser = perhaps_ranged)]
    pub lever: Vec<Ranged>,

    /// Whether the levers are held at their levels, or only start there
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub by: LeverKind,

    /// Meet the goals at this step [default: at the fixed point]
    #[arg(long, value_name = "N")]
    pub step: Option<usize>,

    /// Hold another concept at a level; may be repeated
    #[arg(long, value_name = "NAME=V", value_parser = assignment, allow_hyphen_values = true)]
    pub clamp: Vec<Assignment>,

    /// Start another concept at a value; may be repeated
    #[arg(long, value_name = "NAME=V", value_parser = assignment, allow_hyphen_values = true)]
    pub set: Vec<Assignment>,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    pub reasoning: Reasoning,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum LeverKind {
    #[default]
    Clamp,
    Start,
}

impl Solve {
    pub fn is_by_clamp(&self) -> bool {
        self.by == LeverKind::Clamp
    }
}
