//! Runs grey maps, whose states are intervals, and intuitionistic ones, whose states are pairs.

mod chart;
mod questions;
mod result;
mod runner;

use fcm_data::observer::report;
use fcm_io::MapFile;
pub use questions::ImpreciseAssignment;
use questions::Question;
pub use result::{ImpreciseResult, ImpreciseSimulation, ImpreciseState};
use runner::Runner;
use serde::{Deserialize, Serialize};

use super::SimulateRequest;
use crate::reasoning::{Lambda, Reasoning};
use crate::scenario::ScenarioTable;
use crate::{About, Context, Misuse, NoteKind, Result};

/// Which scenarios to run with two numbers for each concept: pairs under the intuitionistic rule, and
/// otherwise intervals. With none, and no table, they are those that the map's file stores.
///
/// ```
/// use fcm_tasks::{Context, simulate::ImpreciseRequest};
///
/// let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
/// let request = ImpreciseRequest { clamp: vec!["Nets=0.7..1".parse()?], ..Default::default() };
/// let simulation = request.run(&fcm_io::MapFile::new(map), None, &mut Context::default())?;
/// assert!(simulation.runs[0].change[1] < 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImpreciseRequest {
    /// Concepts to hold. With `set` they make one scenario or, beside others, fill the blanks of each.
    pub clamp: Vec<ImpreciseAssignment>,
    /// Concepts to start at a value, and leave free.
    pub set: Vec<ImpreciseAssignment>,
    /// Stored scenarios, by name or by number from 1. A table takes their place.
    pub stored: Vec<String>,
    /// Whether to keep every step of each run.
    pub trajectory: bool,
    /// Whether intervals are wanted, whatever the values are.
    pub grey: bool,
    /// α, by which an interval is whitened to α·low + (1 − α)·high; 0.5 by default. It implies `grey`.
    pub whitening: Option<f64>,
    /// How the map runs.
    pub reasoning: Reasoning,
}

impl ImpreciseRequest {
    /// Whether this request or this file asks for more than a [`SimulateRequest`] can give.
    pub fn is_called_for(&self, file: &MapFile) -> bool {
        self.wants_intervals()
            || self.clamp.iter().chain(&self.set).any(|given| given.crisp().is_none())
            || self.reasoning.apply(&file.settings).is_intuitionistic()
    }

    /// Runs the baseline and the scenarios.
    ///
    /// # Errors
    /// For an unknown concept or scenario, a value that is out of range or of the other kind, a faulty row of
    /// the table, more than 10,000 scenarios, or settings under which such a map cannot run.
    pub fn run(
        &self,
        file: &MapFile,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<ImpreciseSimulation> {
        self.reasoning.check()?;
        let (stored, reasoning) = (self.stored.clone(), self.reasoning.clone());
        let choice = SimulateRequest { stored, reasoning, ..SimulateRequest::default() };
        let has_others = table.is_some() || !self.clamp.is_empty() || !self.set.is_empty();
        let stored = choice.chosen_stored(file, has_others, context)?;
        let mut spec = choice.common_settings(file, &stored)?;
        if spec.is_intuitionistic() && self.reasoning.lambda == Some(Lambda::Auto) {
            return Err(Misuse::MustBe("a number under the intuitionistic rule")).about("lambda");
        }
        if spec.is_intuitionistic() && self.wants_intervals() {
            return Err(Misuse::PairsAreNotGrey).about("grey");
        }
        let map = self.reasoning.impose(&file.map, &mut spec, context)?;
        let runner = Runner::new(&map, &spec, self.whitening, self.trajectory)?;
        let shared = Question::of_request(self, &map)?;
        let questions = match table {
            Some(table) => questions::of_table(table, &shared, &map, context)?,
            None => questions::of_stored(&stored, shared),
        };

        let mut simulation = runner.baseline()?;
        for question in &questions {
            simulation.runs.push(runner.run(question, Some(&simulation.baseline))?);
            report(context.watch(), simulation.runs.len() as f64 / questions.len() as f64)?;
        }
        let undecided = simulation.all_runs().filter(|run| !run.is_decided()).count();
        if undecided > 0 {
            context.note(NoteKind::Unsettled { undecided, runs: questions.len() + 1 });
        }
        Ok(simulation)
    }

    fn wants_intervals(&self) -> bool {
        self.grey || self.whitening.is_some()
    }
}
