//! What is open: one map, and the people's maps if it was combined from them.

use std::borrow::Cow;

use fcm_core::{Map, Weights};
use fcm_data::TooLarge;
use fcm_io::{Format, Input, MapFile, ReadOptions, read_map};
use fcm_tasks::panel::CombinedMaps;
use serde::{Deserialize, Serialize};

use crate::people::{People, combine};
use crate::{Error, Result};

/// The most concepts that the editor takes.
pub const MAX_CONCEPTS: usize = fcm_analysis::MAX_CONCEPTS;
/// The most edges that it takes, which are those of a full matrix of 500 concepts.
pub const MAX_EDGES: usize = 250_000;

/// All that is needed to open a document again. The default is the empty one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Snapshot {
    /// The map as fcm's JSON, or nothing if it has no concept.
    pub text: String,
    /// Each person's name and map, if it was combined from several.
    pub people: Vec<(String, String)>,
}

#[derive(Debug, Default)]
pub(crate) struct Document {
    /// A map has a concept at least, so the empty page has none.
    pub(crate) file: Option<MapFile>,
    /// The stored form of `file`.
    pub(crate) text: String,
    pub(crate) people: Option<People>,
    /// Whose map is shown in place of the combined one.
    pub(crate) person: Option<usize>,
}

impl Document {
    pub(crate) fn restore(snapshot: Snapshot) -> Result<Self> {
        let read = |(name, text): &(String, String)| Ok((name.clone(), from_text(text)?));
        let files = snapshot.people.iter().map(read).collect::<Result<Vec<_>>>()?;
        let people = (!files.is_empty()).then(|| People::new(files)).transpose()?;
        let mut document = Self { people, ..Self::default() };
        document.load(snapshot.text)?;
        Ok(document)
    }

    /// Takes the map that a stored form holds.
    pub(crate) fn load(&mut self, text: String) -> Result<()> {
        self.file = (!text.is_empty()).then(|| from_text(&text)).transpose()?;
        self.text = text;
        Ok(())
    }

    pub(crate) fn show(&mut self, person: Option<usize>) -> Result<()> {
        let count = self.people.as_ref().map_or(0, |people| people.files.len());
        if let Some(person) = person.filter(|&person| person >= count) {
            return Err(Error::NoSuch("person", person));
        }
        self.person = person;
        Ok(())
    }

    /// The map itself, or the shown person's part in it.
    pub(crate) fn shown(&self) -> Result<Cow<'_, MapFile>> {
        let file = self.file.as_ref().ok_or(Error::NoConcept)?;
        Ok(match self.people.as_ref().zip(self.person) {
            Some((people, person)) => Cow::Owned(people.part_in(person, file)?),
            None => Cow::Borrowed(file),
        })
    }

    /// A form of the shown map as the tasks for many maps take it: with its people for as long as it is
    /// their combination, and otherwise alone.
    pub(crate) fn with_people(&self, shown: &MapFile) -> Result<CombinedMaps> {
        let people = self.people.as_ref().filter(|_| self.person.is_none());
        match people.and_then(|people| people.combined.annotated_by(shown)) {
            Some(maps) => Ok(maps),
            None => combine(vec![("map".into(), shown.clone())], &mut crate::question::context()),
        }
    }
}

pub(crate) fn to_text(file: &MapFile) -> Result<String> {
    check_size(&file.map)?;
    Ok(String::from_utf8_lossy(&Format::Json.write(file)?).into_owned())
}

fn from_text(text: &str) -> Result<MapFile> {
    let file = read_map(Input::from_bytes("the map", text), &ReadOptions::default())?.file;
    check_size(&file.map)?;
    Ok(file)
}

pub(crate) fn check_size(map: &Map) -> Result<()> {
    TooLarge::check("concepts in the editor", map.size(), MAX_CONCEPTS)?;
    let count = |weights: &Weights| weights.parts().iter().map(|part| part.edge_count()).max();
    let edges = map.straight_lags()?.iter().filter_map(count).sum();
    Ok(TooLarge::check("edges in the editor", edges, MAX_EDGES)?)
}
