//! How sure a scenario's result is.

use fcm_analysis::report;
use fcm_analysis::uncertainty::{Distribution, Estimate, Sample, Uncertainty};
use fcm_plot::{Block, Caption, ResultTable, cells};
use serde::{Deserialize, Serialize};

use crate::figure::{Figure, MOST_ROWS, MOST_SCENARIOS, first_scenarios};
use crate::panel::{CombinedMaps, Scenarios, Study};
use crate::scenario::ScenarioTable;
use crate::{Context, Misuse, NoteKind, Result};

/// Which scenarios to give intervals for, and how.
///
/// ```
/// # use fcm_tasks::{Context, panel::PanelRequest};
/// # let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
/// # let files = vec![("Ann".into(), fcm_io::MapFile::new(map))];
/// # let maps = PanelRequest::default().run(files, &mut Context::default())?;
/// let mut request = fcm_tasks::uncertainty::UncertaintyRequest::default();
/// request.scenarios.clamp.push(fcm_tasks::scenario::Assignment::new("Nets", 1.0));
/// assert!(request.run(&maps, None, &mut Context::default())?.runs[0].high[1] < 0.0);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UncertaintyRequest {
    /// What is asked.
    pub scenarios: Scenarios,
    /// How the intervals are drawn.
    pub sampling: Resampling,
}

/// How intervals are drawn. What is `None` is as in [`Uncertainty`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resampling {
    /// What is drawn anew in each sample: by default the people or, for one map, its weights.
    pub vary: Vec<Varied>,
    /// Of weights and starts. Unless starts vary, it makes the weights vary.
    pub distribution: Option<Distribution>,
    /// The half-width around a weight or start. It makes the weights vary in the same way.
    pub spread: Option<f64>,
    /// How many samples to draw.
    pub samples: Option<usize>,
    /// The intervals' coverage, from 0 to 1.
    pub level: Option<f64>,
}

/// What can be drawn anew in each sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "`Uncertainty` explains each")]
pub enum Varied {
    People,
    Weights,
    Starts,
}

/// Each scenario's changes, with intervals.
#[derive(Clone, Debug, Serialize)]
pub struct Estimates {
    /// What was run.
    #[serde(flatten)]
    pub study: Study,
    /// How the intervals were drawn.
    pub sampling: Uncertainty,
    /// One for each scenario.
    pub runs: Vec<Estimate>,
}

impl UncertaintyRequest {
    /// Runs the scenarios on many variants of the combined map.
    ///
    /// # Errors
    /// [`Misuse::NoScenario`], or for a faulty scenario, or sampling that does not suit the maps.
    pub fn run(
        &self,
        maps: &CombinedMaps,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<Estimates> {
        let (study, sampling) = self.plan(maps, table, context)?;
        let runs = sampling.run_watched(
            &study.panel,
            &study.resolved,
            &study.scenarios,
            context.watch(),
        )?;
        Ok(Estimates::new(study, sampling, runs))
    }

    /// Draws one of so many equal parts of the samples, counted from 0, for [`join`](Self::join).
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn draw_part(
        &self,
        maps: &CombinedMaps,
        table: Option<ScenarioTable>,
        [part, parts]: [usize; 2],
        context: &mut Context<'_>,
    ) -> Result<Vec<Sample>> {
        let (study, sampling) = self.plan(maps, table, context)?;
        let [first, end] =
            [part, part + 1].map(|part| part.saturating_mul(sampling.samples) / parts.max(1));
        Ok(sampling.draw(
            &study.panel,
            &study.resolved,
            &study.scenarios,
            first..end,
            context.watch(),
        )?)
    }

    /// What [`run`](Self::run) gives, from the samples of all parts in their order.
    ///
    /// # Errors
    /// Also if those are another request's.
    pub fn join(
        &self,
        maps: &CombinedMaps,
        table: Option<ScenarioTable>,
        samples: &[Sample],
        context: &mut Context<'_>,
    ) -> Result<Estimates> {
        let (study, sampling) = self.plan(maps, table, context)?;
        let runs = sampling.estimates(&study.panel, &study.resolved, &study.scenarios, samples)?;
        Ok(Estimates::new(study, sampling, runs))
    }

    fn plan(
        &self,
        maps: &CombinedMaps,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<(Study, Uncertainty)> {
        let study = Study::new(maps, &self.scenarios, table, context)?;
        if study.scenarios.is_empty() {
            return Err(Misuse::NoScenario.into());
        }
        let sampling = self.sampling.resolve(&study, context);
        Ok((study, sampling))
    }
}

impl Resampling {
    pub(crate) fn resolve(&self, study: &Study, context: &mut Context<'_>) -> Uncertainty {
        let (panel, usual) = (&study.panel, Uncertainty::default());
        let is_shaped = self.distribution.is_some() || self.spread.is_some();
        let (is_default, is_alone) =
            (self.vary.is_empty() && !is_shaped, panel.people().len() == 1);
        let varies_starts = self.vary.contains(&Varied::Starts);
        let lacks_disagreement = is_default && is_alone && panel.is_crisp();
        let sampling = Uncertainty {
            varies_people: self.vary.contains(&Varied::People) || (is_default && !is_alone),
            varies_weights: self.vary.contains(&Varied::Weights)
                || (is_shaped && !varies_starts)
                || lacks_disagreement,
            varies_starts,
            distribution: self.distribution.unwrap_or(usual.distribution),
            spread: self.spread.unwrap_or(usual.spread),
            samples: self.samples.unwrap_or(usual.samples),
            level: self.level.unwrap_or(usual.level),
            pooling: study.summary.pooling,
        };
        let notes = [
            lacks_disagreement.then_some(NoteKind::WeightsVaried),
            (is_shaped && !panel.is_crisp()).then_some(NoteKind::RangesKeepTheirWidth),
            sampling.caveat(panel).map(NoteKind::FewMaps),
        ];
        // Without a scenario nothing is sampled.
        notes
            .into_iter()
            .flatten()
            .filter(|_| !study.scenarios.is_empty())
            .for_each(|note| context.note(note));
        sampling
    }
}

impl Estimates {
    fn new(study: Study, sampling: Uncertainty, runs: Vec<Estimate>) -> Self {
        Self { study, sampling, runs: runs.into_iter().map(Estimate::withholding).collect() }
    }

    /// How the intervals were drawn, or why there are none.
    pub fn method_in_words(&self) -> String {
        match self.sampling.caveat(&self.study.panel) {
            Some(caveat) => format!("No intervals: {caveat}"),
            None => self.sampling.in_words(&self.study.panel),
        }
    }

    /// A row for each concept in each scenario.
    pub fn table(&self) -> ResultTable {
        let rows = self.runs.iter().flat_map(|run| {
            self.study.map.labels().iter().enumerate().map(move |(at, concept)| {
                let (change, low, high) = (run.change[at], run.low[at], run.high[at]);
                cells![
                    &run.name,
                    concept,
                    change,
                    low,
                    high,
                    run.outcome,
                    run.cycles,
                    run.undecided
                ]
            })
        });
        let headings =
            ["name", "concept", "change", "low", "high", "outcome", "cycles", "undecided"];
        ResultTable::from_rows(headings, rows)
    }

    /// Words and tables for people.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for (scenario, run) in self.study.scenarios.iter().zip(&self.runs) {
            blocks.push(Block::Heading(run.name.clone()));
            blocks.extend(report::estimate(&self.study.map, scenario, run, usize::MAX));
        }
        blocks
    }

    /// The largest changes with their intervals, as SVG. `source` names the maps.
    ///
    /// # Errors
    /// For an unknown concept.
    pub fn chart(&self, figure: &Figure, source: &str) -> Result<String> {
        let Study { map, scenarios, resolved, .. } = &self.study;
        let method = match self.runs.len() {
            _ if !self.runs[0].has_interval => self.method_in_words(),
            ..=3 => format!("The lines are {}", self.method_in_words()),
            _ => format!(
                "A change is in brackets if its interval holds 0. These are {}",
                self.method_in_words()
            ),
        };
        let mut notes = vec![method + ".", format!("Settings: {}", resolved.spec())];
        notes.extend(first_scenarios(self.runs.len()));
        let caption = Caption { title: figure.title("Uncertainty", source), notes };
        let (drawn, chosen) =
            (&scenarios[..scenarios.len().min(MOST_SCENARIOS)], figure.chosen(map)?);
        Ok(report::estimate_chart(map, drawn, &self.runs, caption, &chosen, MOST_ROWS)
            .to_compact_svg())
    }
}
