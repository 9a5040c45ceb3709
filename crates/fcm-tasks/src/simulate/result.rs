//! The results, as data and as a table.

use std::sync::Arc;

use fcm_analysis::amounts::Amounts;
use fcm_analysis::preference::PreferenceScore;
use fcm_analysis::report;
use fcm_core::{Map, Outcome, Run, Scenario};
use fcm_plot::{Block, Cell, ResultTable};
use fcm_theory::Ranges;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::NoteKind;
use crate::present::{ends, outcome_in_words};
use crate::reasoning::StatedSettings;

const MOST_RANKED: usize = 10;

/// A map's baseline and scenarios. Each list of values is in the order of the concepts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Simulation {
    /// Their names.
    pub concepts: Vec<String>,
    /// Their ids.
    pub ids: Vec<String>,
    /// How the map ran.
    pub settings: StatedSettings,
    /// The run without clamps or start values.
    pub baseline: ScenarioRun,
    /// One for each scenario.
    pub runs: Vec<ScenarioRun>,
    /// What a reader could misunderstand about the runs.
    #[serde(skip)]
    pub remarks: Vec<NoteKind>,
    /// What the values and ranges mean, if the weights are ranges.
    #[serde(skip)]
    pub ranges_in_words: Option<String>,
    #[serde(skip)]
    pub(super) map: Map,
    #[serde(skip)]
    pub(super) first_amounts: Option<Vec<f64>>,
    /// The scenarios with the highest scores, of all that ran.
    #[serde(skip)]
    pub(super) best: Vec<(String, PreferenceScore)>,
    #[serde(skip)]
    pub(super) outcome_of_centres: String,
}

/// One scenario's result.
#[derive(Clone, Debug, PartialEq)]
pub struct ScenarioRun {
    /// What was asked.
    pub scenario: Scenario,
    /// How and where it ended.
    pub run: Run,
    /// From the baseline.
    pub change: Vec<f64>,
    /// Every state, if that was asked for.
    pub trajectory: Option<Vec<Vec<f64>>>,
    /// If the weights are ranges.
    pub ranges: Option<Ranges>,
    /// If activations are changes.
    pub amounts: Option<Amounts>,
    /// If any direction is preferred. It is NaN if a run did not settle.
    pub score: Option<PreferenceScore>,
    pub(super) baseline: Arc<Run>,
    /// A baseline value within this of 0 has no percentage.
    pub(super) resolution: f64,
}

impl Simulation {
    /// A row for each run, or for each step of each run.
    pub fn table(&self) -> ResultTable {
        let runs = [&self.baseline].into_iter().chain(&self.runs);
        let rows = runs.flat_map(|run| {
            run.figures().map(|figures| run.texts().map(Cell::from).into_iter().chain(figures))
        });
        ResultTable::from_rows(self.headings(), rows)
    }

    /// The headings of [`table`](Self::table).
    pub fn headings(&self) -> Vec<String> {
        let (labels, has_steps) = (self.map.labels(), self.baseline.trajectory.is_some());
        let leading = ["name", "outcome", if has_steps { "step" } else { "steps" }, "period"];
        let mut headings = [&leading.map(String::from), labels].concat();
        if !has_steps {
            headings.extend(labels.iter().map(|label| format!("{label} change")));
            for label in labels.iter().filter(|_| self.baseline.ranges.is_some()) {
                headings.extend(["low", "high"].map(|end| format!("{label} change {end}")));
            }
            for what in ["amount", "summed change", "growth"]
                .iter()
                .filter(|_| self.first_amounts.is_some())
            {
                headings.extend(labels.iter().map(|label| format!("{label} {what}")));
            }
            headings.extend(self.baseline.score.map(|_| "score".into()));
        }
        headings
    }

    /// The ten scenarios that best serve the preferred states, if there are any.
    pub fn ranking(&self) -> Option<Block> {
        (!self.best.is_empty()).then(|| report::ranking(self.best.clone()))
    }

    pub(super) fn rank(&mut self, result: &ScenarioRun) {
        let Some(found) = result.score.filter(|found| !found.score.is_nan()) else { return };
        let place = self.best.partition_point(|(_, other)| other.score >= found.score);
        if place < MOST_RANKED {
            self.best.insert(place, (result.scenario.name.clone(), found));
            self.best.truncate(MOST_RANKED);
        }
    }
}

impl ScenarioRun {
    /// The change in percent, where the baseline is not about 0.
    pub fn percent_change(&self) -> Vec<Option<f64>> {
        self.run.percent_change_from(&self.baseline, self.resolution)
    }

    /// How it ended, and what its values mean if they are no equilibrium.
    pub fn outcome_in_words(&self) -> String {
        let meaning = match self.run.outcome {
            Outcome::Undecided if self.amounts.is_some() => {
                "; amounts are those of the steps that were run"
            }
            _ if self.amounts.as_ref().is_some_and(Amounts::is_settled) => "; the amounts settle",
            _ if self.amounts.is_some() => "; amounts keep growing or shrinking",
            _ if self.trajectory.is_some() => "",
            outcome => caveat(outcome),
        };
        outcome_in_words(&self.run) + meaning
    }

    /// The name and the outcome, with which each of its rows of [`Simulation::table`] begins.
    pub fn texts(&self) -> [&str; 2] {
        [&self.scenario.name, self.run.outcome.name()]
    }

    /// The rest of each of those rows. It is apart so that a row can be written without allocating.
    #[inline]
    pub fn figures(&self) -> impl Iterator<Item = impl Iterator<Item = Cell>> {
        let Self { run, change, trajectory, ranges, .. } = self;
        let (change, bounds) = match trajectory {
            Some(_) => (&[][..], &[][..]),
            None => (&change[..], ranges.as_ref().map_or(&[][..], |ranges| &ranges.change)),
        };
        let end = trajectory.is_none().then_some((run.steps, &run.state));
        trajectory.iter().flatten().enumerate().chain(end).map(move |(step, state)| {
            let leading = [step.into(), run.outcome.period().into()];
            let bounds = bounds.iter().flat_map(|bounds| [&bounds.low, &bounds.high]);
            let amounts =
                self.amounts.iter().filter(|_| trajectory.is_none()).flat_map(|amounts| {
                    let growth = (0..state.len())
                        .map(|at| amounts.growth.as_ref().map(|all| all[at]).into());
                    amounts
                        .amount
                        .iter()
                        .chain(&amounts.summed_change)
                        .map(Cell::from)
                        .chain(growth)
                });
            let score = self.score.filter(|_| trajectory.is_none()).map(|found| found.score.into());
            let states = state.iter().chain(change).chain(bounds).map(Cell::from);
            leading.into_iter().chain(states).chain(amounts).chain(score)
        })
    }
}

/// What the values of a run mean, if they are no equilibrium.
pub(super) fn caveat(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::FixedPoint => "",
        Outcome::Cycle { .. } => "; values are means over one period",
        Outcome::Undecided => "; values are the last step's, not an equilibrium",
    }
}

impl Serialize for ScenarioRun {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (run, mut record) = (&self.run, out.serialize_map(None)?);
        record.serialize_entry("name", &self.scenario.name)?;
        record.serialize_entry("outcome", run.outcome.name())?;
        record.serialize_entry("steps", &run.steps)?;
        record.serialize_entry("period", &run.outcome.period())?;
        record.serialize_entry("state", &run.state)?;
        record.serialize_entry("change", &self.change)?;
        record.serialize_entry("percent_change", &self.percent_change())?;
        if let Some(range) = &run.range {
            record.serialize_entry("low", &range.low)?;
            record.serialize_entry("high", &range.high)?;
        }
        if let Some(states) = &self.trajectory {
            record.serialize_entry("trajectory", states)?;
        }
        if let Some(ranges) = &self.ranges {
            record.serialize_entry("state_bounds", &ends(&ranges.state))?;
            record.serialize_entry("change_bounds", &ends(&ranges.change))?;
        }
        if let Some(amounts) = &self.amounts {
            record.serialize_entry("amounts", amounts)?;
        }
        if let Some(score) = &self.score {
            record.serialize_entry("preferred", score)?;
        }
        record.end()
    }
}
