//! The concepts of an edge list. Names are typed anew in each row, so a slip would make a new one.

use std::collections::HashMap;

use fcm_core::{Concept, name_key};
use fcm_data::Row;

use crate::error::{quoted, quoted_list};
use crate::map::request::{ConceptList, Listed};
use crate::words::is_cell_error;
use crate::{Details, Error, Result, limits};

/// Comparing every pair of names is quadratic, and longer lists are not typed by hand.
const MOST_COMPARED: usize = 500;

#[derive(Default)]
pub(super) struct Roster<'a> {
    list: Option<&'a ConceptList>,
    members: Vec<Listed>,
    /// From a place in `list` to one in `members`.
    by_entry: HashMap<usize, usize>,
    by_spelling: HashMap<String, usize>,
    by_key: HashMap<String, usize>,
    respelt: Vec<String>,
}

/// Names with the same key cannot be two concepts of one edge list.
pub(crate) fn loose_key(name: &str) -> String {
    name_key(name).trim_end_matches(['.', ',', ';', ':', ' ']).to_owned()
}

impl<'a> Roster<'a> {
    pub(super) fn new(list: Option<&'a ConceptList>) -> Self {
        Self { list, ..Self::default() }
    }

    /// Adds every concept of the list, in its order.
    pub(super) fn add_listed(&mut self) {
        if let Some(list) = self.list {
            (0..list.entries.len()).for_each(|entry| _ = self.listed(list, entry));
        }
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    pub(super) fn name(&self, index: usize) -> &str {
        &self.members[index].concept.name
    }

    /// The concept that a cell names, which is added if it is new.
    pub(super) fn index(&mut self, row: &Row, column: usize) -> Result<usize> {
        let name = row.text(column);
        if let Some(list) = self.list
            && let Some(entry) = list.find(name)
        {
            return Ok(self.listed(list, entry));
        }
        if let Some(&index) = self.by_spelling.get(name) {
            return Ok(index);
        }
        if is_cell_error(name) {
            let message =
                format!("{} is a spreadsheet's error, not a name; correct it", quoted(name));
            return Err(Error::malformed(message).within(row.place(column)));
        }
        let index = *self.by_key.entry(loose_key(name)).or_insert(self.members.len());
        match self.members.get(index).map(|member| &member.concept.name) {
            None => self.members.push(Listed { concept: Concept::new("", name), position: None }),
            Some(first) if name_key(first) == name_key(name) => self.respelt.push(name.to_owned()),
            Some(first) => {
                let (name, first) = (quoted(name), quoted(first));
                let message = format!(
                    "{name} differs from {first} only in punctuation; spell them alike, or rename one"
                );
                return Err(Error::malformed(message).within(row.place(column)));
            }
        }
        self.by_spelling.insert(name.to_owned(), index);
        limits::check("concepts", self.len(), limits::CONCEPTS)?;
        Ok(index)
    }

    /// The concepts, with IDs from 1, and their positions.
    pub(super) fn finish(self) -> (Vec<Concept>, Details) {
        let (mut concepts, mut details) = (Vec::new(), Details::default());
        for (index, Listed { concept, position }) in self.members.into_iter().enumerate() {
            concepts.push(Concept { id: (index + 1).to_string(), ..concept });
            if position.is_some() {
                details.concepts.entry(index).or_default().position = position;
            }
        }
        (concepts, details)
    }

    /// What the user should check, given the concepts at the ends of the edges.
    pub(super) fn notes(&self, ends: impl Iterator<Item = usize>) -> Vec<String> {
        let mut is_linked = vec![false; self.len()];
        ends.for_each(|concept| is_linked[concept] = true);
        let alone = self.names().zip(is_linked).filter(|(_, is_linked)| !is_linked);
        let lists = [
            (
                "names that differ only in case or spaces are one concept",
                self.respelt.iter().collect(),
            ),
            ("these concepts have no edges", alone.map(|(name, _)| name).collect()),
            ("these names differ by one letter, and are separate concepts", self.lookalikes()),
        ];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        lists.map(|(words, names)| format!("{words}: {}", quoted_list(&names))).collect()
    }

    fn listed(&mut self, list: &ConceptList, entry: usize) -> usize {
        *self.by_entry.entry(entry).or_insert_with(|| {
            let member = list.entries[entry].clone();
            let index =
                *self.by_key.entry(loose_key(&member.concept.name)).or_insert(self.members.len());
            // An edge may have named it by its label already.
            if self.by_spelling.get(&member.concept.name) == Some(&index) {
                return index;
            }
            self.members.push(member);
            self.members.len() - 1
        })
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.members.iter().map(|member| &member.concept.name)
    }

    fn lookalikes(&self) -> Vec<&String> {
        if self.len() > MOST_COMPARED {
            return Vec::new();
        }
        // Numbered or lettered names, such as "Zone 1" and "Zone B", differ on purpose.
        let is_word = |name: &&String| {
            let last = name.rsplit(' ').next().unwrap_or_default();
            (6..80).contains(&name.len()) && last.len() > 2 && !name.contains(char::is_numeric)
        };
        let words: Vec<_> = self.names().filter(is_word).collect();
        let is_alike =
            |a: &str, b: &str| a.len().abs_diff(b.len()) <= 2 && strsim::osa_distance(a, b) == 1;
        words.iter().filter(|a| words.iter().any(|b| is_alike(a, b))).copied().collect()
    }
}
