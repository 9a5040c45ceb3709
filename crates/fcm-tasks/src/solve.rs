//! Finds the clamps, or the start values, that bring concepts to their goals.
//!
//! ```
//! use fcm_core::Map;
//! use fcm_io::MapFile;
//! use fcm_tasks::{Context, solve::SolveRequest};
//!
//! let file = MapFile::new(Map::from_rows(["Rain", "Harvest"], &[[0.0, 0.9], [0.0, 0.0]])?);
//! let (goal, lever) = (vec!["Harvest=0.65".parse()?], vec!["Rain=0..1".parse()?]);
//! let request = SolveRequest { goal, lever, ..Default::default() };
//! assert!(request.run(&file, &mut Context::default())?.reached);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use fcm_core::{Map, Outcome, Scenario, Simulator};
use fcm_data::Bounds;
use fcm_io::MapFile;
use fcm_learn::NamedRange;
use fcm_learn::solve::{Lever, Question, Solution};
use fcm_plot::numbers::fixed;
use fcm_plot::{Bar, BarChart, Block, Caption, Panel, ResultColumn, ResultTable, Style, cells};
use serde::{Deserialize, Serialize};

use crate::present::{decimals, largest, title};
use crate::reasoning::{Reasoning, StatedSettings};
use crate::scenario::{Assignment, resolve};
use crate::{About, Context, Result};

const MOST_BARS: usize = 40;

/// Goals, and the levers that may be used to reach them. Values are in the user's units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SolveRequest {
    /// Where concepts should end.
    pub goal: Vec<NamedRange>,
    /// The concepts whose levels may be chosen, and within what.
    pub lever: Vec<NamedRange>,
    /// How the levers act.
    pub by: LeverKind,
    /// The step at which the goals count. By default they count at the fixed point.
    pub step: Option<usize>,
    /// Other concepts that are held at a level.
    pub clamp: Vec<Assignment>,
    /// Other concepts' start values.
    pub set: Vec<Assignment>,
    /// How the map runs.
    pub reasoning: Reasoning,
}

/// How a lever acts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeverKind {
    /// It is held at its level.
    #[default]
    Clamp,
    /// It only starts there.
    Start,
}

/// The best levels that were found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SolveResult {
    /// The map's concepts.
    pub concepts: Vec<String>,
    /// How it ran.
    pub settings: StatedSettings,
    /// Whether every goal is met.
    pub reached: bool,
    /// In the request's order.
    pub levers: Vec<LeverLevel>,
    /// In the request's order.
    pub goals: Vec<GoalValue>,
    /// How the run ended, unless the goals count at a step.
    pub outcome: Option<&'static str>,
    /// Where each concept ends.
    pub state: Vec<f64>,
    /// How far that is from the run without levers.
    pub change: Vec<f64>,
    /// Whether the goals were reached, and if not, why.
    #[serde(skip)]
    pub verdict: SolveVerdict,
    /// The levers' levels with the request's other clamps or start values.
    #[serde(skip)]
    levels: Vec<(usize, f64)>,
    /// Each concept's units for one unit of activation, if any is scaled.
    #[serde(skip)]
    factors: Option<Vec<f64>>,
}

/// The level of one lever.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "`low` and `high` are what the level was kept within")]
pub struct LeverLevel {
    pub concept: String,
    #[serde(skip)]
    pub index: usize,
    pub by: LeverKind,
    pub level: f64,
    pub low: f64,
    pub high: f64,
}

/// Where one goal concept ends.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "`low` and `high` are its goal")]
pub struct GoalValue {
    pub concept: String,
    #[serde(skip)]
    pub index: usize,
    pub low: f64,
    pub high: f64,
    /// Its value without the levers.
    #[serde(skip)]
    pub before: f64,
    pub value: f64,
    /// How far it ends above its goal or, if negative, below.
    pub miss: f64,
}

/// Whether the goals were reached, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message explains it")]
pub enum SolveVerdict {
    #[error("Reached at step {0}.")]
    ReachedAtStep(usize),
    #[error("Reached, at a fixed point.")]
    Reached,
    #[error(
        "Out of reach: no levels were found at which the map settles. \
         The nearest run is a cycle of period {0}, shown by its mean."
    )]
    Cycle(usize),
    #[error(
        "Out of reach: no levels were found at which the map settles. \
         The values shown are only the last state."
    )]
    Undecided,
    #[error("Out of reach: these start values have no effect on the goals.")]
    InertStarts,
    #[error("Out of reach: these levers have no effect on the goals.")]
    InertLevers,
    #[error("Out of reach. This is the nearest that a search from many starts came.")]
    Nearest,
}

impl SolveRequest {
    /// Searches for the levers' levels. A goal out of reach is a result, and no error.
    ///
    /// # Errors
    /// A name that is no concept's, settings under which the map cannot run, or those of
    /// [`Question::solve`].
    pub fn run(&self, file: &MapFile, context: &mut Context<'_>) -> Result<SolveResult> {
        let (map, settings) = self.reasoning.configure(file, context)?;
        let question = self.question(&map)?;
        let simulator = fcm_theory::with_shortcuts(Simulator::new(&map, &settings).about("map")?);
        let solution = question.solve_watched(&simulator, context.watch())?;

        let Solution { run, before, scenario, .. } = &solution;
        let lever = |at: usize| {
            let (index, range) = (question.levers[at].concept, solution.ranges[at]);
            let (concept, level) = (map.labels()[index].clone(), solution.levels[at]);
            LeverLevel { concept, index, by: self.by, level, low: range.low(), high: range.high() }
        };
        let goal = |(&(index, wanted), &miss): (&(usize, Bounds), &f64)| {
            let (concept, low, high) = (map.labels()[index].clone(), wanted.low(), wanted.high());
            let (before, value) = (before.state[index], run.state[index]);
            GoalValue { concept, index, low, high, before, value, miss }
        };
        let scalings = || map.concepts().iter().map(|concept| concept.scaling);
        let is_scaled = scalings().any(|scaling| !scaling.is_identity());
        Ok(SolveResult {
            concepts: map.labels().to_vec(),
            settings: StatedSettings::new(&map, &settings),
            reached: solution.is_reached,
            levers: (0..question.levers.len()).map(lever).collect(),
            goals: question.goals.iter().zip(&solution.misses).map(goal).collect(),
            outcome: self.step.is_none().then(|| run.outcome.name()),
            state: run.state.clone(),
            change: run.change_from(before),
            verdict: self.verdict(&solution),
            levels: match self.by {
                LeverKind::Clamp => scenario.clamps.clone(),
                LeverKind::Start => scenario.starts.clone(),
            },
            factors: is_scaled.then(|| scalings().map(|scaling| scaling.factor).collect()),
        })
    }

    fn question(&self, map: &Map) -> Result<Question> {
        let find = |field, ranges: &[NamedRange]| -> Result<Vec<_>> {
            ranges
                .iter()
                .map(|range| Ok((map.find(&range.name).about(field)?, range.bounds)))
                .collect()
        };
        let (starts, clamps) =
            (resolve(map, "set", &self.set)?, resolve(map, "clamp", &self.clamp)?);
        let lever =
            |(concept, bounds)| Lever { concept, is_clamp: self.by == LeverKind::Clamp, bounds };
        Ok(Question {
            goals: find("goal", &self.goal)?,
            levers: find("lever", &self.lever)?.into_iter().map(lever).collect(),
            given: Scenario { name: String::new(), starts, clamps },
            step: self.step,
        })
    }

    fn verdict(&self, solution: &Solution) -> SolveVerdict {
        match (self.step, solution.run.outcome) {
            (Some(step), _) if solution.is_reached => SolveVerdict::ReachedAtStep(step),
            _ if solution.is_reached => SolveVerdict::Reached,
            (None, Outcome::Cycle { period }) => SolveVerdict::Cycle(period),
            (None, Outcome::Undecided) => SolveVerdict::Undecided,
            _ if solution.is_inert && self.by == LeverKind::Start => SolveVerdict::InertStarts,
            _ if solution.is_inert => SolveVerdict::InertLevers,
            _ => SolveVerdict::Nearest,
        }
    }
}

impl SolveResult {
    /// The levels as one row of a file of scenarios or, for start values, of starts.
    pub fn table(&self) -> ResultTable {
        let name = ResultColumn::new("name", [if self.reached { "reached" } else { "nearest" }]);
        let level = |&(at, level): &(usize, f64)| ResultColumn::new(&self.concepts[at], [level]);
        ResultTable::new([name].into_iter().chain(self.levels.iter().map(level)))
    }

    /// For people: the levers and the goals, in the units of the `map` that was solved.
    pub fn blocks(&self, map: &Map) -> Vec<Block> {
        let decimals = decimals(map);
        let styles = [Style::Label, Style::Figures, Style::Figures, Style::Figures];
        let lever = |&LeverLevel { ref concept, index, level, low, high, .. }: &LeverLevel| {
            let limit = if level == low || level == high { "at its limit" } else { "" };
            let [level, low, high] = [level, low, high].map(|end| fixed(end, decimals[index], ""));
            cells![concept, level, low, high, limit]
        };
        let is_held = self.levers.iter().all(|lever| lever.by == LeverKind::Clamp);
        let headings = ["Lever", if is_held { "Hold at" } else { "Start at" }, "Least", "Most", ""];
        let levers = ResultTable::from_rows(headings, self.levers.iter().map(lever));

        let goal = |goal: &GoalValue| {
            let wanted = Bounds::new(goal.low, goal.high).map(|wanted| wanted.to_string());
            let places = decimals[goal.index];
            let [before, after] = [goal.before, goal.value].map(|value| fixed(value, places, ""));
            let miss = match fixed(goal.miss, places, "+") {
                // Beside "out of reach", a miss must not read as none.
                text if !self.reached && text.parse() == Ok(0.0) && goal.miss.abs() > 1e-9 => {
                    format!("{:+.1e}", goal.miss)
                }
                text => text,
            };
            cells![&goal.concept, wanted, before, after, miss]
        };
        let headings = ["Goal", "Wanted", "Before", "After", "Miss"];
        let goals = ResultTable::from_rows(headings, self.goals.iter().map(goal));
        let goals = goals.styled(styles.into_iter().chain([Style::Figures]));
        vec![Block::Table(levers.styled(styles)), Block::Table(goals)]
    }

    /// What the levers change. The first note of its caption is the verdict.
    pub fn chart(&self, source: &str) -> BarChart {
        let mut notes = vec![self.verdict.to_string(), format!("With {}.", self.settings)];
        let mut changes = self.change.clone();
        if let Some(factors) = &self.factors {
            changes.iter_mut().zip(factors).for_each(|(change, factor)| *change /= factor);
            notes.push(
                "Changes are in activation units, since the concepts' own units differ.".into(),
            );
        }
        let mut caption = Caption { title: title("What the levers change", source), notes };
        let sizes: Vec<_> = changes.iter().map(|change| change.abs()).collect();
        let shown = largest(&sizes, MOST_BARS, &mut caption);
        let label = |&at: &usize| match &self.concepts[at] {
            name if self.levers.iter().any(|lever| lever.index == at) => format!("{name} (lever)"),
            name if self.goals.iter().any(|goal| goal.index == at) => format!("{name} (goal)"),
            name => name.clone(),
        };
        let bars = shown.iter().map(|&at| Bar::Value(changes[at])).collect();
        let heading = if self.reached { "Reached" } else { "Out of reach" };
        let panels = vec![Panel::new(heading, "change from the run without levers", bars)];
        BarChart { caption, labels: shown.iter().map(label).collect(), panels }
    }
}
