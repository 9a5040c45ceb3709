//! Finds words in and around a matrix which suggest that its columns are the causes. They only
//! ever raise a doubt, which the user settles.

use fcm_core::name_key;
use fcm_data::{Place, Row};

use crate::error::shortened;
use crate::{Doubt, Error, Result};

/// Each is a word or, with a `*`, how one begins.
const CAUSES: [&str; 18] = [
    "from",
    "cause",
    "causes",
    "causa",
    "source*",
    "driver*",
    "sender*",
    "origin",
    "origen",
    "transmitter*",
    "influencing",
    "affecting",
    "impacting",
    "independent",
    "ursache*",
    "von",
    "oorzaak",
    "de",
];
const EFFECTS: [&str; 20] = [
    "to",
    "effect*",
    "effet*",
    "efecto*",
    "efeito*",
    "target*",
    "receiver*",
    "response*",
    "outcome*",
    "destin*",
    "influenced",
    "affected",
    "impacted",
    "caused",
    "dependent",
    "wirkung*",
    "nach",
    "gevolg",
    "vers",
    "consequence*",
];
const FILLERS: [&str; 13] = [
    "is",
    "are",
    "on",
    "vs",
    "id",
    "name*",
    "x",
    "concept*",
    "node*",
    "variable*",
    "factor*",
    "component*",
    "by",
];

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Cause,
    Effect,
    Rows,
    Columns,
    Filler,
    Other,
}

/// Where a matrix lies among a table's rows.
pub(super) struct Surroundings<'a> {
    pub(super) above: &'a [Row],
    pub(super) header: Option<&'a Row>,
    pub(super) body: &'a [Row],
    /// The first column of weights.
    pub(super) left: usize,
}

impl Surroundings<'_> {
    pub(super) fn check_rows_are_causes(&self) -> Result<()> {
        match self.in_corner().or_else(|| self.over_columns()).or_else(|| self.beside_rows()) {
            Some((place, text)) => {
                Err(Error::from(Doubt::Orientation(shortened(text))).within(place))
            }
            None => Ok(()),
        }
    }

    fn in_corner(&self) -> Option<(Place, &str)> {
        let header = self.header?;
        let mut corner = header.filled().take_while(|&(column, _)| column < self.left);
        let (column, text) = corner.find(|(_, text)| {
            pairs_columns_with_causes(text)
                || is_effect_first(text)
                || label(text) == Some(Word::Effect)
        })?;
        Some((header.place(column), text))
    }

    fn over_columns(&self) -> Option<(Place, &str)> {
        self.above.iter().find_map(|row| {
            let mut spanning = row.filled().filter(|&(column, _)| column >= self.left).peekable();
            let first = spanning.peek().copied();
            let banner =
                first.filter(|_| spanning.all(|(_, text)| label(text) == Some(Word::Cause)));
            let states_it = |text: &str| {
                pairs_columns_with_causes(text) || plain_words(text) == [Word::Effect, Word::Cause]
            };
            let statement = || row.filled().find(|(_, text)| states_it(text));
            banner.or_else(statement).map(|(column, text)| (row.place(column), text))
        })
    }

    fn beside_rows(&self) -> Option<(Place, &str)> {
        // The column next to the weights holds the concepts' names.
        (0..self.left.saturating_sub(1)).find_map(|column| {
            let mut filled = self.body.iter().filter(|row| !row.text(column).is_empty()).peekable();
            let first = *filled.peek()?;
            (filled.all(|row| label(row.text(column)) == Some(Word::Effect)))
                .then(|| (first.place(column), first.text(column)))
        })
    }
}

/// A corner is written `rows \ columns`. Where its words are unknown, either could be the cause.
fn is_effect_first(corner: &str) -> bool {
    let Some((rows, columns)) = corner.split_once(['\\', '/', '|', '\n']) else {
        return plain_words(corner) == [Word::Effect, Word::Cause];
    };
    let end =
        |text| words(text).into_iter().find(|word| matches!(word, Word::Cause | Word::Effect));
    // A slash is also in dates and titles, so there each side must be one word.
    let is_unknown = |text: &str| match corner.contains('\\') {
        true => text.contains(char::is_alphabetic) && words(text).contains(&Word::Other),
        false => text.trim().chars().all(char::is_alphabetic) && words(text) == [Word::Other],
    };
    match (end(rows), end(columns)) {
        // Words such as "rows" outrank the order.
        _ if words(corner).iter().any(|word| matches!(word, Word::Rows | Word::Columns)) => false,
        (Some(Word::Cause), _) | (None, Some(Word::Effect)) => false,
        (Some(_), _) | (_, Some(_)) => true,
        (None, None) => {
            name_key(rows) != name_key(columns) && is_unknown(rows) && is_unknown(columns)
        }
    }
}

/// As in `rows: effects`, `cause →` or `influence of column on row`.
fn pairs_columns_with_causes(text: &str) -> bool {
    let words = words(text);
    let first = |wanted: [Word; 2]| words.iter().copied().find(|word| wanted.contains(word));
    // Between two words, an arrow leads from the one to the other, and marks no axis.
    let is_flow = !text.contains('↓')
        && text.split_once('→').is_some_and(|(before, after)| {
            before.contains(char::is_alphabetic) && after.contains(char::is_alphabetic)
        });
    let is_passive = name_key(text).split(' ').any(|word| word == "by");
    let has_both_axes = words.contains(&Word::Rows) && words.contains(&Word::Columns);
    match (first([Word::Rows, Word::Columns]), first([Word::Cause, Word::Effect])) {
        (None, _) => false,
        _ if is_flow && !words.contains(&Word::Rows) => false,
        // "Influenced by →" points at the causes.
        (Some(axis), Some(Word::Effect)) if is_passive && !has_both_axes => axis == Word::Columns,
        (Some(axis), Some(end)) => (axis == Word::Columns) == (end == Word::Cause),
        (Some(axis), None) => has_both_axes && (axis == Word::Columns) != is_passive,
    }
}

/// The end that a text names, if it says nothing else.
fn label(text: &str) -> Option<Word> {
    match plain_words(text)[..] {
        [end @ (Word::Cause | Word::Effect)] => Some(end),
        _ => None,
    }
}

fn plain_words(text: &str) -> Vec<Word> {
    words(text).into_iter().filter(|&word| word != Word::Filler).collect()
}

fn words(text: &str) -> Vec<Word> {
    // The effect of something is said of a cause.
    let key = name_key(text).replace("effects of", "cause").replace("effect of", "cause");
    let key = key.replace('↓', " row ").replace('→', " column ");
    let is_in = |word: &str, list: &[&str]| {
        list.iter()
            .any(|entry| entry.strip_suffix('*').map_or(word == *entry, |s| word.starts_with(s)))
    };
    let classify = |word: &str| match word {
        "row" | "rows" => Word::Rows,
        "col" | "cols" | "column" | "columns" => Word::Columns,
        _ if is_in(word, &CAUSES) => Word::Cause,
        _ if is_in(word, &EFFECTS) => Word::Effect,
        _ if is_in(word, &FILLERS) => Word::Filler,
        _ => Word::Other,
    };
    key.split(|mark: char| !mark.is_alphanumeric())
        .filter(|w| !w.is_empty())
        .map(classify)
        .collect()
}
