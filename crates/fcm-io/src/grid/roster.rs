//! The concepts of an edge list. Names are typed anew in each row, so a slip would make a new one.

use std::collections::HashMap;

use fcm_core::name_key;
use fcm_data::Row;

use crate::error::{quoted, quoted_list};
use crate::{Error, Result, limits};

/// Comparing every pair of names is quadratic, and longer lists are not typed by hand.
const MOST_COMPARED: usize = 500;

#[derive(Default)]
pub(super) struct Roster {
    pub(super) names: Vec<String>,
    by_spelling: HashMap<String, usize>,
    by_key: HashMap<String, usize>,
    respelt: Vec<String>,
}

/// Names with the same key cannot be two concepts of one edge list.
pub(crate) fn loose_key(name: &str) -> String {
    name_key(name).trim_end_matches(['.', ',', ';', ':', ' ']).to_owned()
}

impl Roster {
    /// The concept that a cell names, which is added if it is new.
    pub(super) fn index(&mut self, row: &Row, column: usize) -> Result<usize> {
        let name = row.text(column);
        if let Some(&index) = self.by_spelling.get(name) {
            return Ok(index);
        }
        let index = *self.by_key.entry(loose_key(name)).or_insert(self.names.len());
        match self.names.get(index) {
            None => self.names.push(name.to_owned()),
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
        limits::check("concepts", self.names.len(), limits::CONCEPTS)?;
        Ok(index)
    }

    /// What the user should check, given the concepts at the ends of the edges.
    pub(super) fn notes(&self, ends: impl Iterator<Item = usize>) -> Vec<String> {
        let mut is_linked = vec![false; self.names.len()];
        ends.for_each(|concept| is_linked[concept] = true);
        let alone = self.names.iter().zip(is_linked).filter(|(_, is_linked)| !is_linked);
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

    fn lookalikes(&self) -> Vec<&String> {
        if self.names.len() > MOST_COMPARED {
            return Vec::new();
        }
        // Numbered or lettered names, such as "Zone 1" and "Zone B", differ on purpose.
        let is_word = |name: &&String| {
            let last = name.rsplit(' ').next().unwrap_or_default();
            (6..80).contains(&name.len()) && last.len() > 2 && !name.contains(char::is_numeric)
        };
        let words: Vec<_> = self.names.iter().filter(is_word).collect();
        let is_alike =
            |a: &str, b: &str| a.len().abs_diff(b.len()) <= 2 && strsim::osa_distance(a, b) == 1;
        words.iter().filter(|a| words.iter().any(|b| is_alike(a, b))).copied().collect()
    }
}
