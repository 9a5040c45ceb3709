//! What can be done to a map. Concepts are named by id.

mod edges;
mod paste;
pub(crate) mod scenario;
mod weight;

use std::collections::BTreeSet;

use fcm_core::{Concept, Map, Matrix, name_key};
use fcm_data::TooLarge;
use fcm_io::{ConceptDetails, MapFile};
use fcm_tasks::layout::arrange;
use fcm_tasks::reasoning::Reasoning;
pub use scenario::ScenarioEdit;
use serde::Deserialize;
pub(crate) use weight::WEIGHT_WORDS;

use crate::document::Document;
use crate::question::context;
use crate::{Error, MAX_CONCEPTS, Result};

/// One change, with the variant's name in snake case as its `op`. A field that is left out stays as it is.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Edit {
    /// A position is that of the box's top left corner. `cause` is the concept and the weight of a first
    /// edge to it.
    AddConcept { name: String, position: [f64; 2], cause: Option<(String, String)> },
    /// Names must differ by more than letter case and spaces.
    Rename { id: String, name: String },
    /// Puts a concept elsewhere.
    Move { id: String, position: [f64; 2] },
    /// Takes a concept out, with its edges and its part in each scenario.
    RemoveConcept { id: String },
    /// Sets what is known of a concept.
    Describe {
        id: String,
        notes: Option<String>,
        units: Option<String>,
        group: Option<u32>,
        preferred: Option<f64>,
        bias: Option<f64>,
    },
    /// Lays some concepts out anew, or all if none is named.
    Arrange { ids: Vec<String> },
    /// Draws an edge or changes its weight, which is typed: `0.5`, `-strong` or `0.2..0.6`. An edge of
    /// weight 0 stays drawn. The lag is 1 by default.
    SetEdge { from: String, to: String, lag: Option<usize>, weight: String },
    /// Takes an edge out.
    RemoveEdge { from: String, to: String, lag: Option<usize> },
    /// Makes the cause the effect.
    ReverseEdge { from: String, to: String, lag: Option<usize> },
    /// Sets what is known of an edge.
    DescribeEdge { from: String, to: String, confidence: Option<f64>, notes: Option<String> },
    /// Cells from a spreadsheet. Weights alone go to the row and column `at`, and a blank or 0 is no edge.
    /// A matrix with names, or an edge list, finds its concepts and adds the missing ones.
    Paste { text: String, at: Option<[String; 2]>, lag: Option<usize> },
    /// An empty name takes it away.
    NameGroup { group: u32, name: String },
    /// Sets the map's `name`, `author` or `description`.
    SetInfo { key: String, text: String },
    /// Overrides settings of the map, and of the scenarios that have their own.
    SetSettings { reasoning: Box<Reasoning> },
    /// Lets runs start in the middle of the activation's range again.
    ResetStart,
    /// Adds a scenario after the others: an empty one, or a copy. A name that is taken gets a number.
    AddScenario { name: Option<String>, copy: Option<usize> },
    /// Takes a scenario out.
    RemoveScenario { index: usize },
    /// Changes a scenario.
    Scenario { index: usize, change: ScenarioEdit },
}

/// A copy of the map that is being edited, so that a refused edit changes nothing.
pub(crate) struct Draft {
    pub(crate) file: Option<MapFile>,
    /// The ids of new concepts.
    pub(crate) created: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// The highest that a concept has had, of the map or of its people's.
    last_id: u64,
}

impl Edit {
    /// Whether it means the same whoever's map is shown.
    pub(crate) fn is_shared_by_people(&self) -> bool {
        use Edit::*;
        matches!(
            self,
            Move { .. }
                | Arrange { .. }
                | SetSettings { .. }
                | ResetStart
                | AddScenario { .. }
                | RemoveScenario { .. }
                | Scenario { .. }
        )
    }
}

impl Draft {
    pub(crate) fn of(document: &Document) -> Self {
        let combined = document.people.iter().map(|people| people.combined.map());
        let maps = document.file.iter().map(|file| &file.map).chain(combined);
        let ids = maps.flat_map(Map::concepts).filter_map(|concept| concept.id.parse::<u32>().ok());
        let last_id = ids.max().unwrap_or(0).into();
        Self { file: document.file.clone(), created: Vec::new(), notes: Vec::new(), last_id }
    }

    pub(crate) fn apply(&mut self, edit: Edit) -> Result<()> {
        match edit {
            Edit::AddConcept { name, position, cause } => {
                let at = self.add_concept(&name)?;
                let id = self.file()?.map.concepts()[at].id.clone();
                self.details(&id)?.position = Some(position);
                if let Some((from, weight)) = cause {
                    edges::set(self.file()?, [&from, &id], 1, &weight)?;
                }
            }
            Edit::Rename { id, name } => {
                let file = self.file()?;
                let at = file.map.index_of(&id)?;
                let others =
                    file.map.concepts().iter().enumerate().filter(|&(other, _)| other != at);
                let name = free_name("concept", &name, others.map(|(_, other)| &*other.name))?;
                file.rename_concept(&id, name)?;
            }
            Edit::Move { id, position } => self.details(&id)?.position = Some(position),
            Edit::RemoveConcept { id } => match self.file()? {
                last if last.map.size() == 1 && last.map.index_of(&id).is_ok() => self.file = None,
                file => _ = file.remove_concept(&id)?,
            },
            Edit::Describe { id, notes, units, group, preferred, bias } => {
                bias.map(|bias| self.file()?.set_bias(&id, bias).map_err(Error::from))
                    .transpose()?;
                let details = self.details(&id)?;
                update(&mut details.notes, notes);
                update(&mut details.units, units);
                update(&mut details.group, group);
                update(&mut details.preferred, preferred);
            }
            Edit::Arrange { ids } => {
                let file = self.file()?;
                let chosen = ids.iter().map(|id| file.map.index_of(id));
                let chosen = chosen.collect::<Result<BTreeSet<_>, _>>()?;
                let all = BTreeSet::from_iter(0..file.map.size());
                arrange(file, if chosen.is_empty() { &all } else { &chosen });
            }
            Edit::SetEdge { from, to, lag, weight } => {
                edges::set(self.file()?, [&from, &to], lag.unwrap_or(1), &weight)?;
            }
            Edit::RemoveEdge { from, to, lag } => {
                self.file()?.remove_edge(&from, &to, lag.unwrap_or(1))?;
            }
            Edit::ReverseEdge { from, to, lag } => {
                edges::reverse(self.file()?, [&from, &to], lag.unwrap_or(1))?;
            }
            Edit::DescribeEdge { from, to, confidence, notes } => {
                edges::describe(self.file()?, [&from, &to], confidence, notes)?;
            }
            Edit::Paste { text, at, lag } => paste::paste(self, &text, at, lag.unwrap_or(1))?,
            Edit::NameGroup { group, name } => {
                set_text(&mut self.file()?.details.group_names, group, name);
            }
            Edit::SetInfo { key, text } => set_text(&mut self.file()?.details.info, key, text),
            Edit::SetSettings { reasoning } => {
                reasoning.store_in(self.file()?, &mut context())?;
                scenario::check(self.file()?, &Default::default())?;
            }
            Edit::ResetStart => {
                let file = self.file()?;
                let own = file.scenarios.iter_mut().filter_map(|stored| stored.settings.as_mut());
                own.chain([&mut file.settings]).for_each(|spec| spec.conventions.start = None);
            }
            Edit::AddScenario { name, copy } => scenario::add(self.file()?, name, copy)?,
            Edit::RemoveScenario { index } => scenario::remove(self.file()?, index)?,
            Edit::Scenario { index, change } => change.apply(self.file()?, index)?,
        }
        Ok(())
    }

    fn file(&mut self) -> Result<&mut MapFile> {
        self.file.as_mut().ok_or(Error::NoConcept)
    }

    fn details(&mut self, id: &str) -> Result<&mut ConceptDetails> {
        let file = self.file()?;
        Ok(file.details.concepts.entry(file.map.index_of(id)?).or_default())
    }

    /// Gives its index.
    fn add_concept(&mut self, name: &str) -> Result<usize> {
        let concepts = self.file.as_ref().map_or(&[][..], |file| file.map.concepts());
        TooLarge::check("concepts in the editor", concepts.len() + 1, MAX_CONCEPTS)?;
        let name = free_name("concept", name, concepts.iter().map(|concept| &*concept.name))?;
        let concept = Concept::new(self.new_id(), name);
        Ok(match &mut self.file {
            Some(file) => file.add_concept(concept)?,
            None => {
                let map = Map::new(vec![concept], vec![Matrix::sparse(1, [])?.into()])?;
                self.file = Some(MapFile::new(map));
                0
            }
        })
    }

    fn new_id(&mut self) -> String {
        let is_taken = |id: &String| self.file.iter().any(|file| file.map.index_of(id).is_ok());
        let number = (self.last_id + 1..).find(|number| !is_taken(&number.to_string()));
        self.last_id = number.unwrap_or_default();
        self.created.push(self.last_id.to_string());
        self.last_id.to_string()
    }
}

fn update<T>(field: &mut T, new: Option<T>) {
    if let Some(new) = new {
        *field = new;
    }
}

fn set_text<K: Ord>(texts: &mut std::collections::BTreeMap<K, String>, key: K, text: String) {
    if text.trim().is_empty() {
        texts.remove(&key)
    } else {
        texts.insert(key, text)
    };
}

/// The name without outer spaces, unless it is empty or like another.
fn free_name<'a, 'b>(
    what: &'static str,
    name: &'a str,
    mut others: impl Iterator<Item = &'b str>,
) -> Result<&'a str> {
    let key = name_key(name);
    match others.find(|other| name_key(other) == key) {
        _ if key.is_empty() => Err(Error::EmptyName),
        Some(other) => Err(Error::NameTaken(what, other.into())),
        None => Ok(name.trim()),
    }
}
