//! Scenarios whose values may be intervals or pairs: from a request, a map's file or a table.

use std::fmt;
use std::str::FromStr;

use fcm_core::{Map, Scenario};
use fcm_io::{ImpreciseValue, ScenarioColumns, StoredScenario};
use fcm_theory::imprecise::ImpreciseScenario;
use serde::{Deserialize, Serialize};

use super::ImpreciseRequest;
use crate::scenario::{Assignment, ScenarioTable, name_of};
use crate::{About, Context, ErrorKind, Result};

/// Every result is kept.
const MOST_SCENARIOS: usize = 10_000;

/// A concept's value. It is read and serialised as text: `NAME=V`, `NAME=LOW..HIGH` or `NAME=MU/NU`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ImpreciseAssignment {
    /// It is matched across letter case and spaces.
    pub name: String,
    /// In the user's units.
    pub value: ImpreciseValue,
}

#[derive(Clone, Default)]
pub(super) struct Question {
    pub(super) name: String,
    /// Where it was written, unless that is the request.
    pub(super) place: Option<String>,
    pub(super) values: ImpreciseScenario<ImpreciseValue>,
}

impl ImpreciseAssignment {
    /// The same, if its value is one number.
    pub fn crisp(&self) -> Option<Assignment> {
        match self.value {
            ImpreciseValue::Number(value) => Some(Assignment::new(&self.name, value)),
            _ => None,
        }
    }
}

impl FromStr for ImpreciseAssignment {
    type Err = String;

    /// A name may hold `=` itself, so the value is what follows the last one.
    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) =
            text.rsplit_once('=').ok_or("write it as NAME=VALUE, such as \"Fish stock=1\"")?;
        Ok(Self { name: name.into(), value: value.parse().map_err(|error| format!("{error}"))? })
    }
}

impl fmt::Display for ImpreciseAssignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

impl From<ImpreciseAssignment> for String {
    fn from(given: ImpreciseAssignment) -> Self {
        given.to_string()
    }
}

impl TryFrom<String> for ImpreciseAssignment {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl Question {
    /// That of `clamp` and `set`, named after them.
    pub(super) fn of_request(request: &ImpreciseRequest, map: &Map) -> Result<Self> {
        let resolve = |field, all: &[ImpreciseAssignment]| -> Result<Vec<_>> {
            all.iter().map(|given| Ok((map.find(&given.name).about(field)?, given.value))).collect()
        };
        let (clamps, starts) = (resolve("clamp", &request.clamp)?, resolve("set", &request.set)?);
        let name = name_of(&clamps, &starts, map);
        Ok(Self { name, place: None, values: ImpreciseScenario { starts, clamps } })
    }

    /// Adds the values of `shared` for the concepts that have none here.
    fn filled_from(mut self, shared: &Self) -> Self {
        let ImpreciseScenario { starts, clamps } = &mut self.values;
        for (values, shared) in [(starts, &shared.values.starts), (clamps, &shared.values.clamps)] {
            let is_blank = |(at, _): &&(usize, _)| values.iter().all(|(other, _)| other != at);
            let missing: Vec<_> = shared.iter().filter(is_blank).copied().collect();
            values.extend(missing);
        }
        self
    }
}

/// The stored scenarios with their blanks filled from `shared`, or else that alone.
pub(super) fn of_stored(stored: &[&StoredScenario], shared: Question) -> Vec<Question> {
    if stored.is_empty() && shared.values != ImpreciseScenario::default() {
        return vec![shared];
    }
    let numbers = |values: &[(usize, f64)]| {
        values.iter().map(|&(at, value)| (at, ImpreciseValue::Number(value))).collect()
    };
    let question = |Scenario { name, starts, clamps }: &Scenario| Question {
        name: name.clone(),
        place: Some(format!("scenario {name:?}")),
        values: ImpreciseScenario { starts: numbers(starts), clamps: numbers(clamps) },
    };
    stored.iter().map(|stored| question(&stored.scenario).filled_from(&shared)).collect()
}

/// A table's scenarios, with their blanks filled from `shared`.
pub(super) fn of_table(
    table: ScenarioTable,
    shared: &Question,
    map: &Map,
    context: &mut Context<'_>,
) -> Result<Vec<Question>> {
    let are_starts = table.columns == ScenarioColumns::Starts;
    let (mut reader, mut questions) = (table.open(map, context)?, Vec::new());
    loop {
        let mut values = ImpreciseScenario::default();
        let cells = if are_starts { &mut values.starts } else { &mut values.clamps };
        let Some((line, name)) = reader.read_imprecise(cells)? else { return Ok(questions) };
        if questions.len() == MOST_SCENARIOS {
            let error = ErrorKind::TooManyScenarios(MOST_SCENARIOS);
            return Err(ErrorKind::within(reader.place().into(), error).into());
        }
        let place = Some(format!("{}: row {line}", reader.place()));
        questions.push(Question { name, place, values }.filled_from(shared));
    }
}
