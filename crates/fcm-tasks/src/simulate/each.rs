//! Runs scenarios on each person's own map.

use fcm_analysis::individual::{self, LEAST_CHANGE, OwnResults};
use fcm_analysis::preference::PreferenceScore;
use fcm_analysis::report::{self, changing_most};
use fcm_core::Outcome;
use fcm_plot::numbers::{counted, fixed};
use fcm_plot::{Bar, BarChart, Block, Caption, Cell, Panel, ResultTable, cells};
use serde::{Deserialize, Serialize};

use crate::figure::{Figure, MOST_ROWS, MOST_SCENARIOS, first_scenarios};
use crate::panel::{CombinedMaps, Scenarios, Study, map_lookup};
use crate::present::decimals;
use crate::scenario::{Assignment, ScenarioTable, preferred};
use crate::{About, Context, ErrorKind, Misuse, Result};

/// The concepts that a scenario's table for people has a column for, and that its tally has a row for.
const MOST_COLUMNS: usize = 5;
const MOST_TALLIED: usize = 10;
const NOT_IN_MAP: &str = "not-in-map";

/// Which scenarios to run on each map of a panel. A scenario runs with those of its concepts that a map has.
///
/// ```
/// use fcm_tasks::{Context, panel::PanelRequest, scenario::Assignment, simulate::EachRequest};
///
/// let drawn = |cause| fcm_core::Map::from_rows([cause, "Fish"], &[[0.0, -0.5], [0.0, 0.0]]).map(fcm_io::MapFile::new);
/// let files = vec![("Ann".into(), drawn("Nets")?), ("Bo".into(), drawn("Heat")?)];
/// let (maps, mut request) = (PanelRequest::default().run(files, &mut Context::default())?, EachRequest::default());
/// request.scenarios.clamp.push(Assignment::new("Nets", 1.0));
/// assert_eq!(request.run(&maps, None, &mut Context::default())?.runs[1].lacks, ["Nets"]);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EachRequest {
    /// What is asked.
    pub scenarios: Scenarios,
    /// Only this map's results, by its name. The scenarios may still name the others' concepts.
    pub map: Option<String>,
    /// As in [`SimulateRequest`](super::SimulateRequest).
    pub prefer: Vec<Assignment>,
    /// What the text and the chart show.
    pub figure: Figure,
}

/// Each scenario on each map.
#[derive(Clone, Debug, Serialize)]
pub struct EachSimulation {
    /// What was run.
    #[serde(flatten)]
    pub study: Study,
    /// Scenario by scenario.
    pub runs: Vec<EachRun>,
    #[serde(skip)]
    results: Vec<OwnResults>,
    #[serde(skip)]
    chosen: Vec<usize>,
    #[serde(skip)]
    figure: Figure,
}

/// One scenario on one map. A concept that the map lacks has no values.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EachRun {
    /// The map's name.
    pub map: String,
    /// Its author's, if people are in groups.
    pub group: Option<String>,
    /// The scenario's.
    pub name: String,
    /// The worse of the baseline's and the scenario's, or `not-in-map` if the map lacks all of its concepts.
    pub outcome: &'static str,
    /// The scenario's concepts that the map lacks.
    pub lacks: Vec<String>,
    /// For each concept.
    pub baseline: Vec<Option<f64>>,
    /// From the baseline.
    pub change: Vec<Option<f64>>,
    /// If any direction is preferred, and the run settled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preferred: Option<PreferenceScore>,
}

impl EachRequest {
    /// Runs the scenarios.
    ///
    /// # Errors
    /// [`Misuse::NoScenario`], or for a concept that no map has, an unknown map, or a faulty scenario.
    pub fn run(
        &self,
        maps: &CombinedMaps,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<EachSimulation> {
        let study = Study::new(maps, &self.scenarios, table, context)?;
        if study.scenarios.is_empty() {
            return Err(Misuse::NoScenario.into());
        }
        let Study { panel, map, scenarios, resolved, .. } = &study;
        let unknown = |name: &String| ErrorKind::UnknownMap {
            name: name.clone(),
            nearest: maps.files[0].0.clone(),
        };
        let only = self
            .map
            .as_ref()
            .map(|name| map_lookup(&maps.files)(name).ok_or_else(|| unknown(name)));
        let (only, wanted) =
            (only.transpose().about("sheet")?, preferred(map, &maps.details(), &self.prefer)?);
        let everyone =
            panel.people().iter().zip(individual::run(panel, resolved, scenarios)?).enumerate();
        let (people, results): (Vec<_>, Vec<_>) = everyone
            .filter(|(at, _)| only.is_none_or(|only| only == *at))
            .map(|(_, found)| found)
            .unzip();
        let mut runs = Vec::new();
        for (at, scenario) in scenarios.iter().enumerate() {
            for (person, OwnResults { baseline, runs: own }) in people.iter().zip(&results) {
                let changes: Vec<_> =
                    own[at].change.iter().map(|change| change.unwrap_or(0.0)).collect();
                let is_settled =
                    own[at].outcome.is_some_and(|outcome| outcome != Outcome::Undecided);
                runs.push(EachRun {
                    map: person.name().into(),
                    group: panel.group_of(person).cloned(),
                    name: scenario.name.clone(),
                    outcome: own[at].outcome.map_or(NOT_IN_MAP, Outcome::name),
                    lacks: own[at]
                        .lacks
                        .iter()
                        .map(|&concept| map.labels()[concept].clone())
                        .collect(),
                    baseline: baseline.clone(),
                    change: own[at].change.clone(),
                    preferred: PreferenceScore::of(map, &wanted, &changes).filter(|_| is_settled),
                });
            }
        }
        let chosen = self.figure.chosen(map)?;
        Ok(EachSimulation { study, runs, results, chosen, figure: self.figure.clone() })
    }
}

impl EachSimulation {
    /// A row for each map in each scenario, and a column for each concept's baseline and for its change.
    pub fn table(&self) -> ResultTable {
        let (labels, has_groups) = (self.study.map.labels(), !self.study.panel.groups().is_empty());
        let has_scores = self.runs.iter().any(|run| run.preferred.is_some());
        let rows = self.runs.iter().map(|run| {
            let whose = [&run.map].into_iter().chain(&run.group).map(Cell::from);
            let values = run.change.iter().chain(&run.baseline).map(|&value| Cell::from(value));
            let score = Cell::from(run.preferred.map(|found| found.score));
            whose
                .chain(cells![&run.name, run.outcome, run.lacks.join("; ")])
                .chain(values)
                .chain([score])
        });
        let leading = ["map"]
            .into_iter()
            .chain(has_groups.then_some("group"))
            .chain(["name", "outcome", "lacks"]);
        let values = ["change", "baseline"]
            .into_iter()
            .flat_map(|what| labels.iter().map(move |label| format!("{label} {what}")));
        ResultTable::from_rows(
            leading.map(String::from).chain(values).chain(has_scores.then(|| "score".into())),
            rows,
        )
    }

    /// Words and tables for people.
    pub fn blocks(&self) -> Vec<Block> {
        let (map, mut blocks) = (&self.study.map, Vec::new());
        let decimals = decimals(map);
        for (at, (scenario, runs)) in
            self.study.scenarios.iter().zip(self.runs.chunks(self.results.len())).enumerate()
        {
            let moved = if self.chosen.is_empty() { self.moved(at) } else { self.chosen.clone() };
            let shown = &moved[..moved.len().min(MOST_COLUMNS.max(self.chosen.len()))];
            let has_scores = runs.iter().any(|run| run.preferred.is_some());
            let row = |run: &EachRun| {
                let change = |&at: &usize| {
                    run.change[at].map_or("n/a".into(), |change| fixed(change, decimals[at], "+"))
                };
                let score = has_scores.then(|| {
                    run.preferred.map_or("n/a".into(), |found| fixed(found.score, 4, "+"))
                });
                [run.map.clone()]
                    .into_iter()
                    .chain(shown.iter().map(change))
                    .chain(score)
                    .chain([run.remark()])
                    .collect::<Vec<_>>()
            };
            let concepts = shown
                .iter()
                .map(|&at| map.labels()[at].as_str())
                .chain(has_scores.then_some("Score"));
            let headings: Vec<_> =
                ["Change on the map of"].into_iter().chain(concepts).chain([""]).collect();
            blocks.push(Block::Heading(scenario.name.clone()));
            blocks.push(Block::table(&headings, 1..headings.len() - 1, runs.iter().map(row)));
            if runs.len() > 1 {
                blocks.push(report::tally(
                    map,
                    &moved[..moved.len().min(MOST_TALLIED.max(self.chosen.len()))],
                    &self.results,
                    at,
                ));
            }
        }
        blocks
    }

    /// Each change's mean and range over the maps that have it, as SVG. `source` names the maps.
    pub fn chart(&self, source: &str) -> String {
        let scenarios = &self.study.scenarios[..self.study.scenarios.len().min(MOST_SCENARIOS)];
        let mut notes = vec![match scenarios.len() {
            ..=3 => "A bar is the mean over the maps that have the concept, and a line runs from the least to the greatest.",
            _ => "Each is the mean over the maps that have the concept. It is in brackets unless all move one way.",
        }.to_owned()];
        notes.extend(first_scenarios(self.study.scenarios.len()));
        let mut caption =
            Caption { title: self.figure.title("Change on people's own maps", source), notes };
        let rankings: Vec<_> = (0..scenarios.len()).map(|at| self.moved(at)).collect();
        let shown = changing_most(&rankings, &self.chosen, MOST_ROWS, &mut caption);
        let panel = |at: usize| {
            let bar = |&concept: &usize| match &self.changes(at, concept)[..] {
                _ if scenarios[at].clamps.iter().any(|&(clamped, _)| clamped == concept) => {
                    Bar::Remark("clamped".into())
                }
                [] => Bar::Remark("n/a".into()),
                all => Bar::Ranged {
                    value: all.iter().sum::<f64>() / all.len() as f64,
                    low: all.iter().copied().fold(f64::MAX, f64::min),
                    high: all.iter().copied().fold(f64::MIN, f64::max),
                },
            };
            let count = self.results.iter().filter(|own| own.runs[at].outcome.is_some()).count();
            Panel::new(
                format!("{} ({})", scenarios[at].name, counted(count, "map")),
                "change from the baseline",
                shown.iter().map(bar).collect(),
            )
        };
        let labels = shown.iter().map(|&at| self.study.map.labels()[at].clone()).collect();
        BarChart { caption, labels, panels: (0..scenarios.len()).map(panel).collect() }
            .to_compact_svg()
    }

    fn changes(&self, scenario: usize, concept: usize) -> Vec<f64> {
        self.results.iter().filter_map(|own| own.runs[scenario].settled_change(concept)).collect()
    }

    /// The free concepts that a scenario moves on some map, by their summed movement.
    fn moved(&self, scenario: usize) -> Vec<usize> {
        let clamps = &self.study.scenarios[scenario].clamps;
        let free = (0..self.study.map.size())
            .filter(|&at| clamps.iter().all(|&(clamped, _)| clamped != at));
        let size = |at| {
            self.changes(scenario, at)
                .iter()
                .map(|change| change.abs())
                .filter(|&size| size >= LEAST_CHANGE)
                .sum::<f64>()
        };
        let mut sizes: Vec<_> =
            free.map(|at| (at, size(at))).filter(|&(_, size)| size > 0.0).collect();
        sizes.sort_by(|a, b| b.1.total_cmp(&a.1));
        sizes.into_iter().map(|(at, _)| at).collect()
    }
}

impl EachRun {
    fn remark(&self) -> String {
        let lacks =
            (!self.lacks.is_empty()).then(|| format!("not in this map: {}", self.lacks.join(", ")));
        let outcome = (![NOT_IN_MAP, Outcome::FixedPoint.name()].contains(&self.outcome))
            .then(|| self.outcome.into());
        outcome.into_iter().chain(lacks).collect::<Vec<String>>().join("; ")
    }
}
