//! Scenarios by the names of concepts.

use fcm_core::{Map, Scenario, Simulator};
use serde::{Deserialize, Serialize};

use crate::{About, Result};

/// A number for something that has a name, such as a concept's level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    /// A concept's is matched across letter case and spaces.
    pub name: String,
    /// A concept's is in the user's units.
    pub value: f64,
}

impl Assignment {
    /// This value for this name.
    pub fn new(name: impl Into<String>, value: f64) -> Self {
        Self { name: name.into(), value }
    }
}

/// The `(concept, value)` of each assignment in a request's field.
pub(crate) fn resolve(
    map: &Map,
    field: &'static str,
    assignments: &[Assignment],
) -> Result<Vec<(usize, f64)>> {
    let find = |given: &Assignment| Ok((map.find(&given.name).about(field)?, given.value));
    assignments.iter().map(find).collect()
}

/// The scenario of a request's `clamp` and `set`, checked and named after them.
pub(crate) fn from_request(
    clamp: &[Assignment],
    set: &[Assignment],
    simulator: &Simulator<'_>,
) -> Result<Scenario> {
    let (map, labels) = (simulator.map(), simulator.map().labels());
    let (clamps, starts) = (resolve(map, "clamp", clamp)?, resolve(map, "set", set)?);
    let held = clamps.iter().map(|&(at, level)| format!("{} = {level}", labels[at]));
    let started = starts.iter().map(|&(at, value)| format!("{} starts at {value}", labels[at]));
    let name = held.chain(started).collect::<Vec<_>>().join(", ");
    let scenario = Scenario { name, starts, clamps };
    simulator.check(&scenario)?;
    Ok(scenario)
}
