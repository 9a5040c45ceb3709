use std::collections::BTreeMap;

use fcm_core::{Map, Scenario, SettingsSpec};
use serde::{Deserialize, Serialize};

use crate::Result;

/// A map with everything that a file can keep beside it.
#[derive(Clone, Debug, PartialEq)]
pub struct MapFile {
    /// The concepts and weights.
    pub map: Map,
    /// The settings that the file states, or that its format implies.
    pub settings: SettingsSpec,
    /// The scenarios that were saved with the map.
    pub scenarios: Vec<StoredScenario>,
    /// What describes the map without changing any result.
    pub details: Details,
}

/// A scenario that was saved with a map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredScenario {
    /// Its name, start values and clamps.
    pub scenario: Scenario,
    /// The settings that it was made under, if they are not the file's.
    pub settings: Option<SettingsSpec>,
    /// The concepts that Mental Modeler leaves out of its chart.
    pub hidden: Vec<usize>,
}

/// What describes a map without changing any result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// Such as `name`, `author` and `description`.
    pub info: BTreeMap<String, String>,
    /// The name of each group of concepts, by its number.
    pub group_names: BTreeMap<u32, String>,
    /// By concept index.
    pub concepts: BTreeMap<usize, ConceptDetails>,
    /// By `(cause, effect)`. An entry without a weight is an arrow that was drawn with weight 0.
    pub edges: BTreeMap<(usize, usize), EdgeDetails>,
}

/// What describes a concept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConceptDetails {
    /// Where it was drawn: `[x, y]` in pixels from the top left.
    #[serde(skip_serializing_if = "is_default")]
    pub position: Option<[f64; 2]>,
    /// The number of its group.
    #[serde(skip_serializing_if = "is_default")]
    pub group: u32,
    /// Whether it should rise (1) or fall (-1); 0 if either will do.
    #[serde(skip_serializing_if = "is_default")]
    pub preferred: f64,
    /// Mental Modeler's `actualState`.
    #[serde(skip_serializing_if = "is_default")]
    pub actual: f64,
    /// What it is measured in.
    #[serde(skip_serializing_if = "is_default")]
    pub units: String,
    /// Free text.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: String,
}

/// What describes an edge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EdgeDetails {
    /// How sure its author was; from -3 to 3 in Mental Modeler.
    #[serde(skip_serializing_if = "is_default")]
    pub confidence: f64,
    /// Free text.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: String,
}

impl MapFile {
    /// A map alone, with the default settings.
    pub fn new(map: Map) -> Self {
        Self {
            map,
            settings: SettingsSpec::default(),
            scenarios: vec![],
            details: Details::default(),
        }
    }

    /// The fields are public, so writers first make sure that every index names a concept.
    pub(crate) fn check_indices(&self) -> Result<()> {
        let in_scenarios = self.scenarios.iter().flat_map(|stored| {
            let values = stored.scenario.starts.iter().chain(&stored.scenario.clamps);
            values.map(|&(concept, _)| concept).chain(stored.hidden.iter().copied())
        });
        let in_edges = self.details.edges.keys().map(|&(from, to)| from.max(to));
        let mut indices = in_scenarios.chain(in_edges).chain(self.details.concepts.keys().copied());
        match indices.find(|&index| index >= self.map.size()) {
            Some(index) => Err(fcm_core::Error::Index { index, concepts: self.map.size() }.into()),
            None => Ok(()),
        }
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
