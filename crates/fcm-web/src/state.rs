//! A map as the page shows it.

use std::collections::{BTreeMap, BTreeSet};

use fcm_core::{Preset, SettingsSpec, Weights, activation, rule};
use fcm_io::MapFile;
use fcm_tasks::layout::BOX;
use fcm_tasks::present::decimals;
use fcm_tasks::reasoning::spelt_out;
use serde::Serialize;
use serde_json::{Value, json};

use crate::edit::WEIGHT_WORDS;

#[derive(Serialize)]
pub(crate) struct MapView<'a> {
    concepts: Vec<ConceptView<'a>>,
    edges: Vec<EdgeView<'a>>,
    lags: usize,
    scenarios: Vec<ScenarioView<'a>>,
    groups: &'a BTreeMap<u32, String>,
    info: &'a BTreeMap<String, String>,
    settings: SettingsSpec,
    preset: Option<Preset>,
}

#[derive(Serialize)]
struct ConceptView<'a> {
    id: &'a str,
    label: &'a str,
    position: [f64; 2],
    group: u32,
    preferred: f64,
    units: &'a str,
    notes: &'a str,
    bias: f64,
    /// The activation's, in the user's units.
    range: [f64; 2],
    decimals: u32,
}

#[derive(Serialize)]
struct EdgeView<'a> {
    from: &'a str,
    to: &'a str,
    lag: usize,
    /// The centre of a range.
    weight: f64,
    /// Those of a range.
    #[serde(skip_serializing_if = "Option::is_none")]
    parts: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<&'a str>,
}

#[derive(Serialize)]
struct ScenarioView<'a> {
    name: &'a str,
    clamps: Vec<(&'a str, f64)>,
    starts: Vec<(&'a str, f64)>,
    hidden: Vec<&'a str>,
    /// In words, if it has any of its own.
    settings: Option<String>,
}

/// What never changes, and the page should not spell for itself.
pub(crate) fn vocabulary() -> Value {
    json!({
        "box": BOX,
        "weight_words": WEIGHT_WORDS,
        "presets": Preset::ALL,
        "rules": rule::NAMES,
        "activations": activation::NAMES,
    })
}

impl<'a> MapView<'a> {
    pub(crate) fn of(file: &'a MapFile) -> Self {
        let settings = spelt_out(file.settings.clone());
        let id = |at: usize| file.map.concepts()[at].id.as_str();
        let by_id = |values: &[(usize, f64)]| values.iter().map(|&(at, v)| (id(at), v)).collect();
        let scenarios = file.scenarios.iter().map(|stored| ScenarioView {
            name: &stored.scenario.name,
            clamps: by_id(&stored.scenario.clamps),
            starts: by_id(&stored.scenario.starts),
            hidden: stored.hidden.iter().map(|&at| id(at)).collect(),
            settings: stored.settings.as_ref().map(ToString::to_string),
        });
        Self {
            concepts: concepts(file),
            edges: edges(file),
            lags: file.map.lags().len(),
            scenarios: scenarios.collect(),
            groups: &file.details.group_names,
            info: &file.details.info,
            preset: Preset::ALL.into_iter().find(|preset| preset.settings().spec() == settings),
            settings,
        }
    }
}

fn concepts(file: &MapFile) -> Vec<ConceptView<'_>> {
    // An activation of another program's cannot run here, but its map can still be drawn.
    let (low, high) = file.settings.resolve().map_or((0.0, 1.0), |known| known.activation.range());
    let views = file.map.concepts().iter().zip(decimals(&file.map)).enumerate();
    let views = views.map(|(at, (concept, decimals))| {
        let details = file.details.concepts.get(&at);
        ConceptView {
            id: &concept.id,
            label: &file.map.labels()[at],
            position: details.and_then(|details| details.position).unwrap_or_default(),
            group: details.map_or(0, |details| details.group),
            preferred: details.map_or(0.0, |details| details.preferred),
            units: details.map_or("", |details| &details.units),
            notes: details.map_or("", |details| &details.notes),
            bias: concept.bias,
            range: [low, high].map(|end| concept.scaling.to_user(end)),
            decimals,
        }
    });
    views.collect()
}

fn edges(file: &MapFile) -> Vec<EdgeView<'_>> {
    let lags = (1..).zip(file.map.lags());
    let weighted = lags.flat_map(|(lag, all)| all.pairs().into_iter().map(move |pair| (pair, lag)));
    let mut drawn: BTreeSet<_> = weighted.collect();
    for &pair in file.details.edges.keys() {
        // Details alone are an arrow that was drawn with weight 0.
        if drawn.range((pair, 0)..=(pair, usize::MAX)).next().is_none() {
            drawn.insert((pair, 1));
        }
    }
    let view = |((from, to), lag): ((usize, usize), usize)| {
        let (parts, details) =
            (file.map.lags()[lag - 1].get(from, to), file.details.edges.get(&(from, to)));
        EdgeView {
            from: &file.map.concepts()[from].id,
            to: &file.map.concepts()[to].id,
            lag,
            weight: Weights::centre(&parts),
            parts: (parts.first() != parts.last()).then_some(parts),
            confidence: details.map(|details| details.confidence),
            notes: details.map(|details| details.notes.as_str()),
        }
    };
    drawn.into_iter().map(view).collect()
}
