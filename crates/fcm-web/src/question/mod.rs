//! What can be asked of a map. Each answer is a task's, on the map that is shown.

mod export;
mod structure;
mod what_if;

use std::sync::LazyLock;

pub use export::FileFormat;
use fcm_io::{MapFile, StoredScenario};
use fcm_tasks::simulate::SimulateRequest;
use fcm_tasks::{Context, Registry};
use serde::Deserialize;
use serde_json::Value;
pub use what_if::Range;
pub(crate) use what_if::Runner;

use crate::Result;
use crate::document::Document;
use crate::edit::scenario;

/// A question, with the variant's name in snake case as its `about`. Concepts are named by id.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "about", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Question {
    /// The baseline and the scenario, as `fcm simulate` gives them.
    Run,
    /// The same for every stored scenario.
    Comparison,
    /// The scenario's intervals, as `fcm uncertainty` gives them.
    Intervals,
    /// The verdict of `fcm check` under the scenario's clamps or, if that alone is unproved, without them.
    Convergence,
    /// The strongest paths from the scenario's clamps to a concept.
    Why { id: String },
    /// The levels at which `fcm solve` would hold the levers, beside the scenario's other clamps.
    Goal { goals: Vec<Range>, levers: Vec<Range> },
    /// The measures and loops of `fcm describe`.
    Structure,
    /// The loops through one concept.
    Loops { id: String },
    /// Each format that can be written, with what it cannot hold.
    Formats,
    /// The map in a format, whatever that cannot hold.
    File { format: FileFormat },
    /// The map as SVG.
    Drawing { title: String },
    /// The changes as SVG: the scenario's or, without one, those of all. Only a scenario's has intervals.
    Chart { title: String, has_intervals: bool },
    /// The page of `fcm report`, on the stored scenarios.
    Report { title: String },
}

impl Question {
    pub(crate) fn answer(
        self,
        document: &Document,
        runner: &mut Runner,
        index: Option<usize>,
        held: Option<(String, f64)>,
    ) -> Result<Value> {
        let shown = document.shown()?;
        let mut stored = index
            .map(|index| scenario::find(&shown, index))
            .transpose()?
            .cloned()
            .unwrap_or_default();
        if let Some((id, level)) = held {
            scenario::set(&mut stored.scenario.clamps, shown.map.index_of(&id)?, Some(level));
        }
        let alone = || with_only(&shown, &stored);
        match self {
            Self::Run => what_if::run(&alone(), runner),
            Self::Comparison => {
                let each = shown
                    .scenarios
                    .iter()
                    .map(|stored| what_if::run(&with_only(&shown, stored), runner));
                each.collect()
            }
            Self::Intervals => what_if::intervals(document, &alone()),
            Self::Convergence => what_if::convergence(&alone()),
            Self::Why { id } => structure::why(&alone(), &id, runner),
            Self::Goal { goals, levers } => what_if::goal(&alone(), &goals, &levers),
            Self::Structure => structure::measures(&shown.map),
            Self::Loops { id } => structure::loops_through(&shown.map, &id),
            Self::Formats => Ok(export::formats(document.file.as_ref().unwrap_or(&shown))),
            Self::File { format } => {
                export::file(document.file.as_ref().unwrap_or(&shown), &format)
            }
            Self::Drawing { title } => export::drawing(document, &shown, title),
            Self::Chart { title, has_intervals } => {
                let figure = export::figure(&shown, &stored.hidden, title);
                let svg = match index {
                    Some(_) if has_intervals => {
                        what_if::estimates(document, &alone())?.chart(&figure, "")
                    }
                    Some(_) => runner.simulate(&alone())?.chart(&figure, ""),
                    None => SimulateRequest::default()
                        .run(&shown, None, &mut context())?
                        .chart(&figure, ""),
                };
                Ok(svg?.into())
            }
            Self::Report { title } => export::report(document, &shown, title),
        }
    }
}

/// No task of the editor's uses a model, and without them the offline file is much smaller.
pub(crate) fn context() -> Context<'static> {
    static NO_MODELS: LazyLock<Registry> = LazyLock::new(Registry::empty);
    Context::new(&NO_MODELS)
}

/// The map with just this scenario, and under its settings.
fn with_only(file: &MapFile, stored: &StoredScenario) -> MapFile {
    MapFile {
        map: file.map.clone(),
        settings: stored.settings.as_ref().unwrap_or(&file.settings).clone(),
        scenarios: vec![StoredScenario { settings: None, ..stored.clone() }],
        details: file.details.clone(),
    }
}
