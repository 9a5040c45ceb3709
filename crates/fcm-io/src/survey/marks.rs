//! A survey with, for each expert, a row for each edge and a mark under one term.

use std::collections::{BTreeMap, HashSet};

use fcm_core::name_key;
use serde_json::Value;

use super::Survey;
use crate::error::quoted;
use crate::words::is_blank_mark;
use crate::{Error, Result};

impl Survey {
    pub(super) fn add_json(
        &mut self,
        experts: BTreeMap<String, Vec<BTreeMap<String, Value>>>,
    ) -> Result<()> {
        self.experts = experts.len();
        for (expert, entries) in experts {
            let mut seen = HashSet::new();
            for (at, entry) in entries.iter().enumerate() {
                let cells: Vec<_> =
                    entry.iter().map(|(key, value)| (key.as_str(), cell_text(value))).collect();
                let end = |name: &str| {
                    let cell = cells.iter().find(|(key, _)| name_key(key) == name);
                    cell.map_or("", |(_, text)| text.as_str())
                };
                let marks = (cells.iter())
                    .filter(|(key, _)| !["from", "to"].contains(&name_key(key).as_str()))
                    .map(|(key, text)| (*key, text.as_str()));
                self.add_marks(
                    [end("from"), end("to")],
                    marks,
                    format!("{}: entry {}", quoted(&expert), at + 1),
                    &mut seen,
                )?;
            }
        }
        Ok(())
    }

    /// `marks` are each `(term, cell)` of one expert's row.
    pub(super) fn add_marks<'a>(
        &mut self,
        ends: [&str; 2],
        marks: impl Iterator<Item = (&'a str, &'a str)>,
        place: String,
        seen: &mut HashSet<[String; 2]>,
    ) -> Result<()> {
        let is_blank = |text: &str| {
            text.is_empty()
                || is_blank_mark(text)
                || text.parse() == Ok(0.0)
                || text.eq_ignore_ascii_case("false")
        };
        let is_mark = |text: &str| {
            text.parse() == Ok(1.0) || ["x", "true", "yes"].contains(&name_key(text).as_str())
        };
        let is_remark = |term: &str| {
            ["note", "notes", "comment", "comments", "remarks"].contains(&name_key(term).as_str())
        };
        let problem = match marks
            .filter(|(term, text)| !is_blank(text) && !is_remark(term))
            .collect::<Vec<_>>()[..]
        {
            [] => return Ok(()),
            ref all if let Some((term, text)) = all.iter().find(|(_, text)| !is_mark(text)) => {
                format!(
                    "{} under {} is no mark; beside From and To, each column is a term, and a 1 chooses it",
                    quoted(text),
                    quoted(term)
                )
            }
            [_] if !seen.insert(ends.map(name_key)) => {
                "the expert has rated this edge before".into()
            }
            [(term, _)] => return self.push(ends, term.into(), place),
            [(first, _), (second, _), ..] => {
                format!("both {} and {} are marked; keep one", quoted(first), quoted(second))
            }
        };
        Err(Error::malformed(problem).within(place))
    }
}

fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    }
}
