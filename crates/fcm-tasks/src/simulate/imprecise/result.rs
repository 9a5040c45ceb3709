//! The results, as data and in tables.

use fcm_core::{Map, Outcome};
use fcm_io::ImpreciseValue;
use fcm_plot::numbers::fixed;
use fcm_plot::{Block, Cell, ResultColumn, ResultTable, Style, cells};
use fcm_theory::imprecise::ImpreciseScenario;
use serde::Serialize;

use crate::present::{decimals, ending_in_words};
use crate::reasoning::StatedSettings;
use crate::simulate::result::caveat;

/// A grey or intuitionistic map's baseline and scenarios. Each list of values is in the order of the concepts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImpreciseSimulation {
    /// Their names.
    pub concepts: Vec<String>,
    /// Their ids.
    pub ids: Vec<String>,
    /// How the map ran.
    pub settings: StatedSettings,
    /// α, if the states are intervals.
    pub whitening: Option<f64>,
    /// The run without clamps or start values.
    pub baseline: ImpreciseResult,
    /// One for each scenario.
    pub runs: Vec<ImpreciseResult>,
    #[serde(skip)]
    pub(super) map: Map,
}

/// One scenario's result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImpreciseResult {
    /// The scenario's.
    pub name: String,
    /// `fixed-point`, `cycle` or `undecided`.
    pub outcome: &'static str,
    /// The number of steps taken.
    pub steps: usize,
    /// Of a cycle.
    pub period: Option<usize>,
    /// The fixed point, a cycle's mean over one period, or else the last state.
    #[serde(flatten)]
    pub state: ImpreciseState,
    /// Of the whitened value or the membership, from the baseline's.
    pub change: Vec<f64>,
    /// Every state, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trajectory: Option<Vec<ImpreciseState>>,
    #[serde(skip)]
    pub(super) ending: Outcome,
    #[serde(skip)]
    pub(super) given: ImpreciseScenario<ImpreciseValue>,
}

/// Every concept's value at one step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ImpreciseState {
    /// Intervals, in the user's units.
    Grey {
        /// Their lower ends.
        low: Vec<f64>,
        /// Their upper ends.
        high: Vec<f64>,
        /// α·low + (1 − α)·high.
        whitened: Vec<f64>,
        /// Their widths, as shares of the activation's range.
        greyness: Vec<f64>,
    },
    /// Intuitionistic pairs.
    Pairs {
        /// μ.
        membership: Vec<f64>,
        /// ν.
        non_membership: Vec<f64>,
        /// 1 − μ − ν.
        hesitancy: Vec<f64>,
    },
}

/// One of a state's lists.
struct Measure<'a> {
    key: &'static str,
    heading: &'static str,
    values: &'a [f64],
}

impl ImpreciseSimulation {
    /// A row for each concept in each run, or in each step of each run.
    pub fn table(&self) -> ResultTable {
        self.table_of(self.all_runs())
    }

    /// The same, a run at a time.
    pub fn tables(&self) -> impl Iterator<Item = ResultTable> {
        self.all_runs().map(|run| self.table_of([run].into_iter()))
    }

    /// For people: the settings, and a table for each run.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Text(format!("Settings: {}", self.settings))];
        blocks.push(Block::Text(self.meaning()));
        let mut add = |title: &str, run: &ImpreciseResult, change| {
            blocks.push(Block::Heading(format!("{title}: {}", run.outcome_in_words())));
            blocks.push(Block::Table(match &run.trajectory {
                Some(states) => self.steps(states),
                None => self.levels(run, change),
            }));
        };
        add("Baseline", &self.baseline, None);
        self.runs.iter().for_each(|run| add(run.name.trim(), run, Some(&run.change[..])));
        blocks
    }

    pub(super) fn all_runs(&self) -> impl Iterator<Item = &ImpreciseResult> {
        [&self.baseline].into_iter().chain(&self.runs)
    }

    fn meaning(&self) -> String {
        match self.whitening {
            Some(share) => format!(
                "The map is grey: its intervals hold every run that the inputs allow. Whitening is {share}."
            ),
            None => {
                "The map is intuitionistic: each state is a membership and a non-membership.".into()
            }
        }
    }

    fn table_of<'a>(&self, runs: impl Iterator<Item = &'a ImpreciseResult>) -> ResultTable {
        let has_steps = self.baseline.trajectory.is_some();
        let mut headings =
            vec!["name", "outcome", if has_steps { "step" } else { "steps" }, "period", "concept"];
        headings.extend(self.baseline.state.measures().iter().map(|measure| measure.key));
        headings.extend((!has_steps).then_some("change"));
        let mut rows = Vec::new();
        for run in runs {
            let end = (!has_steps).then_some((run.steps, &run.state));
            for (step, state) in run.trajectory.iter().flatten().enumerate().chain(end) {
                let measures = state.measures();
                for (at, label) in self.map.labels().iter().enumerate() {
                    let mut row = cells![&run.name, run.outcome, step, run.period, label];
                    row.extend(measures.iter().map(|measure| Cell::from(measure.values[at])));
                    row.extend((!has_steps).then(|| Cell::from(run.change[at])));
                    rows.push(row);
                }
            }
        }
        ResultTable::from_rows(headings, rows)
    }

    fn levels(&self, run: &ImpreciseResult, change: Option<&[f64]>) -> ResultTable {
        let decimals = decimals(&self.map);
        let column = |heading: &str, values: &[f64], plus| {
            // A share has no units.
            let places = |at: usize| if heading == "Greyness" { 4 } else { decimals[at] };
            let cells =
                values.iter().enumerate().map(|(at, &value)| fixed(value, places(at), plus));
            ResultColumn::new(heading, cells).styled(Style::Figures)
        };
        let mut columns = vec![ResultColumn::new("Concept", self.map.labels())];
        columns.extend(
            run.state.measures().iter().map(|measure| column(measure.heading, measure.values, "")),
        );
        columns.extend(change.map(|change| column("Change", change, "+")));
        let mut roles = vec![""; self.map.size()];
        run.given.starts.iter().for_each(|&(at, _)| roles[at] = "start set");
        run.given.clamps.iter().for_each(|&(at, _)| roles[at] = "clamped");
        columns.push(ResultColumn::new("", roles).styled(Style::Label));
        ResultTable::new(columns)
    }

    fn steps(&self, states: &[ImpreciseState]) -> ResultTable {
        let mut columns = vec![ResultColumn::new("Step", 0..states.len())];
        let mark = if self.whitening.is_some() { ".." } else { "/" };
        for (at, (label, decimals)) in self.map.labels().iter().zip(decimals(&self.map)).enumerate()
        {
            let cell = |state: &ImpreciseState| {
                let measures = state.measures();
                [0, 1].map(|end| fixed(measures[end].values[at], decimals, "")).join(mark)
            };
            columns.push(ResultColumn::new(label, states.iter().map(cell)).styled(Style::Figures));
        }
        ResultTable::new(columns)
    }
}

impl ImpreciseResult {
    /// How it ended, and what its values mean if they are no equilibrium.
    pub fn outcome_in_words(&self) -> String {
        let meaning = if self.trajectory.is_some() { "" } else { caveat(self.ending) };
        ending_in_words(self.ending, self.steps) + meaning
    }

    pub(super) fn is_decided(&self) -> bool {
        self.ending != Outcome::Undecided
    }
}

impl ImpreciseState {
    /// The one number that stands for each concept: its whitened value, or its membership.
    pub fn levels(&self) -> &[f64] {
        match self {
            Self::Grey { whitened: levels, .. } | Self::Pairs { membership: levels, .. } => levels,
        }
    }

    /// What a concept's value may be: its interval, or from its membership to 1 less its non-membership.
    pub(super) fn span(&self, at: usize) -> [f64; 2] {
        match self {
            Self::Grey { low, high, .. } => [low[at], high[at]],
            Self::Pairs { membership, non_membership, .. } => {
                [membership[at], 1.0 - non_membership[at]]
            }
        }
    }

    /// The two that define it come first.
    fn measures<'a>(&'a self) -> Vec<Measure<'a>> {
        let measure = |key, heading, values: &'a [f64]| Measure { key, heading, values };
        match self {
            Self::Grey { low, high, whitened, greyness } => vec![
                measure("low", "Low", low),
                measure("high", "High", high),
                measure("whitened", "Whitened", whitened),
                measure("greyness", "Greyness", greyness),
            ],
            Self::Pairs { membership, non_membership, hesitancy } => vec![
                measure("membership", "Membership", membership),
                measure("non_membership", "Non-membership", non_membership),
                measure("hesitancy", "Hesitancy", hesitancy),
            ],
        }
    }
}
