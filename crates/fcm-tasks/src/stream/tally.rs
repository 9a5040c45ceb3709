//! Counts the notes that row after row would repeat.

use std::collections::BTreeMap;

use crate::{Context, Note, NoteKind};

/// So many rows that cannot be used are each named.
const ROWS_NAMED: usize = 5;

/// What several notes are all about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    UnusableRow,
    Summary,
    BeganAgain,
    NoRuleFired,
    Fallback,
    /// In the column at this position.
    Missing(usize),
    Unreadable(usize),
    /// In the layout's column or target with this index.
    Glitch(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Tally(BTreeMap<Topic, Counted>);

#[derive(Debug, Default)]
struct Counted {
    /// The first notes, and how many of them have been told.
    notes: Vec<Note>,
    told: usize,
    /// The later ones that have not been told.
    more: u64,
}

impl Tally {
    /// The note is made only if it is among the first on its topic.
    pub(crate) fn add(&mut self, topic: Topic, note: impl FnOnce() -> Note) {
        let counted = self.0.entry(topic).or_default();
        match counted.notes.len() < if topic == Topic::UnusableRow { ROWS_NAMED } else { 1 } {
            true => counted.notes.push(note()),
            false => counted.more += 1,
        }
    }

    /// Tells the notes that are new. At the end it also tells how often the others came again.
    pub(crate) fn tell(&mut self, is_end: bool, context: &mut Context<'_>) {
        let mut all = Vec::new();
        for Counted { notes, told, more } in self.0.values_mut() {
            let first = if is_end && *more > 0 { notes.len() - 1 } else { notes.len() }.min(*told);
            all.extend_from_slice(&notes[first..]);
            *told = notes.len();
            if let Some(last) = all.last_mut().filter(|_| is_end && *more > 0) {
                last.kind = NoteKind::Repeated {
                    note: last.kind.clone().into(),
                    more: std::mem::take(more),
                };
            }
        }
        if !all.is_empty() {
            context.tell(all);
        }
    }
}
