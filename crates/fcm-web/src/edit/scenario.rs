//! Edits of the stored scenarios.

use fcm_core::{Simulator, name_key};
use fcm_io::{MapFile, StoredScenario};
use serde::Deserialize;

use super::free_name;
use crate::{Error, Result};

/// A change to one scenario, with the variant's name in snake case as its `op`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum ScenarioEdit {
    /// Names must differ by more than letter case and spaces.
    Rename { name: String },
    /// Clamps a concept or, without a level, frees it.
    Hold { id: String, level: Option<f64> },
    /// Gives a concept a start value or, without a level, the usual one.
    Start { id: String, level: Option<f64> },
    /// Leaves a concept out of the scenario's chart, or puts it back.
    Hide { id: String, is_hidden: bool },
    /// Drops the scenario's own settings for the map's.
    ShareSettings,
}

impl ScenarioEdit {
    pub(super) fn apply(self, file: &mut MapFile, index: usize) -> Result<()> {
        let mut stored = find(file, index)?.clone();
        match self {
            Self::Rename { name } => {
                let others = names(file).enumerate().filter(|&(other, _)| other != index);
                stored.scenario.name =
                    free_name("scenario", &name, others.map(|(_, name)| name))?.into();
            }
            Self::Hold { id, level } => {
                set(&mut stored.scenario.clamps, file.map.index_of(&id)?, level);
                level.map(|_| check(file, &stored)).transpose()?;
            }
            Self::Start { id, level } => {
                set(&mut stored.scenario.starts, file.map.index_of(&id)?, level);
                level.map(|_| check(file, &stored)).transpose()?;
            }
            Self::Hide { id, is_hidden } => {
                let at = file.map.index_of(&id)?;
                stored.hidden.retain(|&other| other != at);
                stored.hidden.extend(is_hidden.then_some(at));
                stored.hidden.sort_unstable();
            }
            Self::ShareSettings => stored.settings = None,
        }
        file.scenarios[index] = stored;
        Ok(())
    }
}

pub(super) fn add(file: &mut MapFile, name: Option<String>, copy: Option<usize>) -> Result<()> {
    let mut stored = copy.map(|index| find(file, index)).transpose()?.cloned().unwrap_or_default();
    let is_taken = |name: &str| names(file).any(|other| name_key(other) == name_key(name));
    stored.scenario.name = match name.as_deref().unwrap_or(&stored.scenario.name).trim() {
        "" => numbered("Scenario", file.scenarios.len() + 1, is_taken),
        taken if is_taken(taken) => numbered(taken, 2, is_taken),
        free => free.into(),
    };
    file.scenarios.push(stored);
    Ok(())
}

pub(super) fn remove(file: &mut MapFile, index: usize) -> Result<()> {
    find(file, index)?;
    file.scenarios.remove(index);
    Ok(())
}

pub(crate) fn find(file: &MapFile, index: usize) -> Result<&StoredScenario> {
    file.scenarios.get(index).ok_or(Error::NoSuch("scenario", index))
}

/// Sets or removes a concept's value. They stay in the concepts' order, as Mental Modeler has them.
pub(crate) fn set(values: &mut Vec<(usize, f64)>, concept: usize, value: Option<f64>) {
    values.retain(|&(other, _)| other != concept);
    values.extend(value.map(|value| (concept, value)));
    values.sort_by_key(|&(concept, _)| concept);
}

/// Refuses settings or levels that the map cannot run with, without running it.
pub(super) fn check(file: &MapFile, stored: &StoredScenario) -> Result<()> {
    let mut settings = stored.settings.as_ref().unwrap_or(&file.settings).resolve()?;
    settings.conventions.max_steps = 1;
    Ok(Simulator::owning(file.map.centred()?, &settings)?.check(&stored.scenario)?)
}

fn names(file: &MapFile) -> impl Iterator<Item = &str> {
    file.scenarios.iter().map(|stored| stored.scenario.name.as_str())
}

/// The stem with the least number from `first` on that makes a new name.
fn numbered(stem: &str, first: usize, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = (first..).map(|number| format!("{stem} {number}"));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
