//! The table of nodes that Gephi and Kumu keep beside their edges.

use std::collections::HashMap;

use fcm_core::Concept;
use fcm_data::Row;

use crate::error::{Within, quoted};
use crate::headings::{has_word, heading_key};
use crate::{Error, Input, Result, TableReader, limits};

/// Concepts that an edge list may refer to by ID. It also adds those that have no edges.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConceptList {
    pub(crate) entries: Vec<Listed>,
    by_id: HashMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listed {
    pub(crate) concept: Concept,
    pub(crate) position: Option<[f64; 2]>,
}

/// Reads a table with a column `Label` or `Name`, and perhaps one headed `Id`.
///
/// # Errors
/// If the file is damaged or too large, has neither column, or repeats an id.
pub fn read_concept_list(input: Input) -> Result<ConceptList> {
    let name = input.name.clone();
    let table = TableReader::open(input, None)?.into_table()?;
    let none = || Error::malformed("a list of concepts needs a column \"Label\" or \"Name\"");
    ConceptList::from_rows(table.rows()).and_then(|list| list.ok_or_else(none)).within(name)
}

impl ConceptList {
    /// Whether a workbook's sheet is meant as such a list, by its name or by Gephi's header.
    pub(crate) fn is_sheet(name: &str, rows: &[Row]) -> bool {
        let has = |heading| column(rows, heading).is_some();
        has_word(name, &["node", "element", "vertices"])
            || ["concepts", "concept list"].contains(&heading_key(name).as_str())
            || (has("id") && has("label"))
    }

    /// `None` if no column holds names.
    pub(crate) fn from_rows(rows: &[Row]) -> Result<Option<Self>> {
        let Some(label) = column(rows, "label").or(column(rows, "name")) else { return Ok(None) };
        let (id, mut list) = (column(rows, "id").unwrap_or(label), Self::default());
        for row in &rows[1..] {
            let mut texts = [row.text(id), row.text(label)].into_iter().filter(|t| !t.is_empty());
            let Some(key) = texts.next() else { continue };
            let listed =
                Listed { concept: Concept::new(key, texts.next().unwrap_or(key)), position: None };
            list.push(listed).within(row.place(id))?;
        }
        Ok(Some(list))
    }

    pub(crate) fn push(&mut self, listed: Listed) -> Result<()> {
        let id = listed.concept.id.trim();
        if self.by_id.insert(id.to_owned(), self.entries.len()).is_some() {
            return Err(Error::malformed(format!("{} is listed twice; keep one", quoted(id))));
        }
        self.entries.push(listed);
        limits::check("concepts", self.entries.len(), limits::CONCEPTS)
    }

    pub(crate) fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id.trim()).copied()
    }
}

fn column(rows: &[Row], heading: &str) -> Option<usize> {
    rows.first()?.filled().find(|(_, text)| heading_key(text) == heading).map(|(column, _)| column)
}
