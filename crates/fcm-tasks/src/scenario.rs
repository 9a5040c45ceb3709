//! Scenarios by the names of concepts.

use std::collections::BTreeMap;
use std::fmt::Display;

use fcm_core::{Map, Scenario, Simulator};
use fcm_io::{Details, Input, ScenarioColumns, ScenarioReader};
use serde::{Deserialize, Serialize};

use crate::{About, Context, ErrorKind, Misuse, NoteKind, Result};

const MOST_COMBINATIONS: usize = 1 << 20;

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
    let map = simulator.map();
    let (clamps, starts) = (resolve(map, "clamp", clamp)?, resolve(map, "set", set)?);
    let scenario = named(Scenario { name: String::new(), starts, clamps }, map);
    simulator.check(&scenario)?;
    Ok(scenario)
}

fn named(scenario: Scenario, map: &Map) -> Scenario {
    Scenario { name: name_of(&scenario.clamps, &scenario.starts, map), ..scenario }
}

/// What a scenario with these values is called.
pub(crate) fn name_of<T: Display>(
    clamps: &[(usize, T)],
    starts: &[(usize, T)],
    map: &Map,
) -> String {
    let labels = map.labels();
    let held = clamps.iter().map(|(at, level)| format!("{} = {level}", labels[*at]));
    let started = starts.iter().map(|(at, value)| format!("{} starts at {value}", labels[*at]));
    held.chain(started).collect::<Vec<_>>().join(", ")
}

/// Every scenario in which each concept of a request's `combine` is free or at one of its levels, with the
/// blanks filled from `shared`.
pub(crate) fn combinations<'a>(
    combine: &[Assignment],
    shared: Scenario,
    has_other_scenarios: bool,
    simulator: &'a Simulator<'_>,
) -> Result<Queue<'a>> {
    if has_other_scenarios {
        return Err(Misuse::CombinationsBesideOthers).about("combine");
    }
    let mut choices: Vec<(usize, Vec<f64>)> = Vec::new();
    for (concept, level) in resolve(simulator.map(), "combine", combine)? {
        simulator.check(&Scenario::default().clamp(concept, level)).about("combine")?;
        match choices.iter_mut().find(|(other, _)| *other == concept) {
            Some((_, levels)) => levels.extend((!levels.contains(&level)).then_some(level)),
            None => choices.push((concept, vec![level])),
        }
    }
    let count =
        choices.iter().fold(1_usize, |count, (_, levels)| count.saturating_mul(levels.len() + 1));
    if count > MOST_COMBINATIONS {
        return Err(ErrorKind::TooManyScenarios(MOST_COMBINATIONS)).about("combine");
    }
    // With nothing else given, the combination in which all are free is the baseline.
    let numbers = usize::from(shared.is_empty())..count;
    let estimated_len = Some(numbers.len() as u64);
    let scenarios = numbers.map(move |mut number| {
        let mut scenario = Scenario::default();
        for (concept, levels) in &choices {
            let choice = number % (levels.len() + 1);
            scenario.clamps.extend(choice.checked_sub(1).map(|at| (*concept, levels[at])));
            number /= levels.len() + 1;
        }
        scenario.fill_from(&shared);
        named(scenario, simulator.map())
    });
    Ok(Queue::of(scenarios, estimated_len))
}

/// The directions that a request's `prefer` gives or, without any, those that are stored.
pub(crate) fn preferred(
    map: &Map,
    details: &Details,
    prefer: &[Assignment],
) -> Result<Vec<(usize, f64)>> {
    let mut given = BTreeMap::new();
    for (at, preference) in resolve(map, "prefer", prefer)? {
        if given.insert(at, preference).is_some() {
            let concept = map.labels()[at].clone();
            return Err(fcm_core::Error::SetTwice { what: "preference", concept }).about("prefer");
        }
    }
    if given.is_empty() {
        given.extend(details.concepts.iter().map(|(&at, concept)| (at, concept.preferred)));
    }
    Ok(given.into_iter().filter(|&(_, preference)| preference != 0.0).collect())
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
    next: NextScenario<'a>,
    estimated_len: Option<u64>,
}

/// Puts the next scenario in the place of an old one, if there is any.
type NextScenario<'a> = Box<dyn FnMut(&mut Scenario) -> Result<bool> + 'a>;

impl<'a> Queue<'a> {
    pub(crate) fn of(
        mut scenarios: impl Iterator<Item = Scenario> + 'a,
        estimated_len: Option<u64>,
    ) -> Self {
        let next = move |old: &mut Scenario| Ok(scenarios.next().map(|next| *old = next).is_some());
        Self { next: Box::new(next), estimated_len }
    }

    /// Puts at most so many of the next in the memory of a chunk. Returns whether there were any.
    pub(crate) fn refill(&mut self, chunk: &mut Vec<Scenario>, most: usize) -> Result<bool> {
        for count in 0..most {
            chunk.resize_with(chunk.len().max(count + 1), Scenario::default);
            if !(self.next)(&mut chunk[count])? {
                chunk.truncate(count);
                self.next = Box::new(|_| Ok(false));
                break;
            }
        }
        Ok(!chunk.is_empty())
    }

    /// At most so many of the first.
    pub(crate) fn first(mut self, most: usize) -> Result<Vec<Scenario>> {
        let mut first = Vec::new();
        self.refill(&mut first, most).map(|_| first)
    }

    /// How far the work is after so many runs, the baseline among them.
    pub(crate) fn share(&self, runs: usize) -> f64 {
        self.estimated_len.map_or(0.0, |all| (runs as f64 / (all + 1) as f64).min(1.0))
    }
}

impl ScenarioTable {
    /// A table of clamps.
    pub fn of_clamps(input: Input) -> Self {
        Self { input, sheet: None, columns: ScenarioColumns::Clamps }
    }

    /// Matches its header to a map's concepts.
    pub(crate) fn open(self, map: &Map, context: &mut Context<'_>) -> Result<ScenarioReader> {
        let reader = ScenarioReader::open(self.input, self.sheet.as_deref(), map, self.columns)?;
        for note in reader.notes() {
            context
                .note(NoteKind::ScenarioTable { place: reader.place().into(), note: note.clone() });
        }
        Ok(reader)
    }

    /// Its scenarios, with their blanks filled from `shared`.
    pub(crate) fn read<'a>(
        self,
        shared: Scenario,
        simulator: &'a Simulator<'_>,
        context: &mut Context<'_>,
    ) -> Result<Queue<'a>> {
        let mut reader = self.open(simulator.map(), context)?;
        let (place, estimated_len) = (reader.place().to_owned(), reader.estimated_len());
        let next = move |scenario: &mut Scenario| {
            let Some(line) = reader.read_into(scenario)? else { return Ok(false) };
            scenario.fill_from(&shared);
            let in_row = |error| ErrorKind::within(format!("{place}: row {line}"), error);
            simulator.check(scenario).map_err(in_row)?;
            Ok(true)
        };
        Ok(Queue { next: Box::new(next), estimated_len })
    }
}
