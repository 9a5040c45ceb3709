//! Scenarios by the names of concepts.

use fcm_core::{Map, Scenario, Simulator};
use fcm_io::{Input, ScenarioColumns, ScenarioReader};
use serde::{Deserialize, Serialize};

use crate::{About, Context, ErrorKind, NoteKind, Result};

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

/// A table with a scenario in each row. It is read as its scenarios run, so it may be of any length.
pub struct ScenarioTable {
    /// Its bytes.
    pub input: Input,
    /// In a workbook. By default it is the first that names a concept and is no map.
    pub sheet: Option<String>,
    /// Whether its numbers are clamps or start values.
    pub columns: ScenarioColumns,
}

/// Checked scenarios, in the order in which they run.
pub(crate) struct Queue<'a> {
    pub(crate) scenarios: Box<dyn Iterator<Item = Result<Scenario>> + 'a>,
    pub(crate) estimated_len: Option<u64>,
}

impl ScenarioTable {
    /// A table of clamps.
    pub fn of_clamps(input: Input) -> Self {
        Self { input, sheet: None, columns: ScenarioColumns::Clamps }
    }

    /// Its scenarios, with their blanks filled from `shared`.
    pub(crate) fn read<'a>(
        self,
        shared: Scenario,
        simulator: &'a Simulator<'_>,
        context: &mut Context<'_>,
    ) -> Result<Queue<'a>> {
        let reader =
            ScenarioReader::open(self.input, self.sheet.as_deref(), simulator.map(), self.columns)?;
        let (place, estimated_len) = (reader.place().to_owned(), reader.estimated_len());
        for note in reader.notes() {
            context.note(NoteKind::ScenarioTable { place: place.clone(), note: note.clone() });
        }
        let scenarios = reader.map(move |row| {
            let (line, mut scenario) = row?;
            scenario.fill_from(&shared);
            let in_row = |error| ErrorKind::within(format!("{place}: row {line}"), error);
            simulator.check(&scenario).map_err(in_row)?;
            Ok(scenario)
        });
        Ok(Queue { scenarios: Box::new(scenarios), estimated_len })
    }
}
