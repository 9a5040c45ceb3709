use clap::Args;
use fcm_learn::{Bounds, NamedRange};
use fcm_tasks::solve::{LeverKind, SolveRequest};

use super::maps::OneMap;
use super::{Assignment, assignment, choice, plot_help};
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw what the levers change")))]
pub struct Solve {
    /// Where a concept should end: NAME=V, NAME=LOW..HIGH, NAME>=V or NAME<=V; may be repeated
    #[arg(long, required = true, value_name = "NAME=V", allow_hyphen_values = true)]
    pub goal: Vec<NamedRange>,

    /// A concept whose level may be chosen, perhaps within a range; may be repeated
    #[arg(long, required = true, value_name = "NAME[=LOW..HIGH]", value_parser = lever)]
    pub lever: Vec<NamedRange>,

    /// Whether the levers are held at their levels, or only start there
    #[arg(long, default_value = "clamp", ignore_case = true)]
    #[arg(value_parser = choice([("clamp", LeverKind::Clamp), ("start", LeverKind::Start)]))]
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
    pub common: OneMap,
}

impl Solve {
    pub fn request(&self) -> Result<SolveRequest, Failure> {
        let (goal, lever) = (self.goal.clone(), self.lever.clone());
        let (clamp, set, reasoning) =
            (self.clamp.clone(), self.set.clone(), self.common.reasoning.request()?);
        Ok(SolveRequest { goal, lever, by: self.by, step: self.step, clamp, set, reasoning })
    }
}

/// A bare name allows any level.
fn lever(text: &str) -> Result<NamedRange, String> {
    if text.contains('=') { text.parse() } else { Ok(NamedRange::new(text, Bounds::FREE)) }
}
