//! Finds the edge in a survey's heading, without the number and the wording of its question.

use std::collections::HashSet;

use fcm_core::name_key;

use super::SurveyOptions;
use crate::error::{quoted, shortened};
use crate::{Doubt, Error, Result};

const ARROWS: [&str; 10] = ["-->", "->", "==>", "=>", "–>", "—>", "→", "⟶", "⇒", "➔"];
/// What survey programs and people put between a question and its item.
const SEPARATORS: [&str; 6] = [" - ", " – ", " — ", " | ", ": ", "? "];

/// The edge that a heading such as `Cost (EUR) -> B (+)` names.
#[derive(Clone, Copy)]
pub(super) struct Edge<'a> {
    pub(super) from: &'a str,
    pub(super) to: &'a str,
    pub(super) sign: Option<char>,
    /// Whether it stands within a question, whose first words then come before the cause.
    is_asked: bool,
}

impl<'a> Edge<'a> {
    pub(super) fn parse(heading: &'a str) -> Option<Self> {
        let (from, rest) = split_at_arrow(bracketed(heading).unwrap_or(heading))?;
        // Whatever follows the sign belongs to the question.
        let signed = rest.rmatch_indices('(').find_map(|(at, _)| {
            let sign = match rest[at + 1..].split_once(')')?.0.trim() {
                "+" => '+',
                "-" | "−" | "–" => '-',
                _ => return None,
            };
            Some((&rest[..at], Some(sign)))
        });
        let (to, sign) = signed.unwrap_or((rest, None));
        Some(Self { from: from.trim(), to: to.trim(), sign, is_asked: heading.ends_with('?') })
    }

    pub(super) fn check_is_one_edge(&self, heading: &str) -> Result<()> {
        if self.from.ends_with('<')
            || [self.from, self.to].iter().any(|end| split_at_arrow(end).is_some())
        {
            let message = format!("{} is not one edge; give each a column", quoted(heading));
            return Err(Error::malformed(message));
        }
        Ok(())
    }
}

/// Takes question numbers and stems off the causes. The effects have neither, so they show what
/// belongs to a name.
pub(super) fn strip_questions(edges: &mut [Edge], options: &SurveyOptions) -> Result<()> {
    if options.whole_headings {
        return Ok(());
    }
    let effects: HashSet<_> = edges.iter().map(|edge| name_key(edge.to)).collect();
    strip_numbers(edges, &effects);
    for edge in edges.iter_mut() {
        let rest = options.stems.iter().find_map(|stem| edge.from.strip_prefix(stem.trim()));
        edge.from =
            rest.map_or(edge.from, |rest| rest.trim_start_matches([' ', '-', '–', ':', '|']));
    }
    if options.stems.is_empty() { strip_stems(edges, &effects) } else { Ok(()) }
}

fn strip_numbers(edges: &mut [Edge], effects: &HashSet<String>) {
    let is_numbered = |name| split_number(name).is_some_and(|number| number.is_marked);
    // Where effects are numbered too, the numbers are the concepts' codes.
    if edges.iter().any(|edge| is_numbered(edge.to)) {
        return;
    }
    // A bare number may be a year or an amount, unless each heading has the next one.
    let values: Option<Vec<usize>> =
        edges.iter().map(|edge| split_number(edge.from)?.label.parse().ok()).collect();
    let counts_up = values.is_some_and(|values| {
        values.len() > 1
            && values[0] < 100
            && values.is_sorted_by(|a, b| b.checked_sub(*a) == Some(1))
    });
    for edge in edges.iter_mut().filter(|edge| !effects.contains(&name_key(edge.from))) {
        let number = split_number(edge.from).filter(|number| number.is_marked || counts_up);
        edge.from = number.map_or(edge.from, |number| number.rest);
    }
}

struct Number<'a> {
    label: &'a str,
    /// Whether a `Q` or a closing mark shows it to be a question's.
    is_marked: bool,
    rest: &'a str,
}

/// Such as `1.`, `(2)`, `3a)`, `b)`, `Q4_1:` or `5 -` at the beginning of a text.
fn split_number(text: &str) -> Option<Number<'_>> {
    let unprefixed = ["Question ", "Q", "q", "#"].iter().find_map(|mark| text.strip_prefix(mark));
    let (first, rest) = unprefixed.unwrap_or(text).split_once(' ')?;
    let label = first.trim_end_matches(['.', ')', ':', ']']).trim_start_matches(['(', '[']);
    let after_dash = rest.strip_prefix(['-', '–']).filter(|rest| rest.starts_with(' '));
    let is_letter = label.len() == 1 && first.ends_with(')');
    let is_label = (is_letter || label.contains(|digit: char| digit.is_ascii_digit()))
        && label.chars().filter(|mark| !mark.is_ascii_digit() && !"._".contains(*mark)).count()
            <= 1;
    let is_marked = unprefixed.is_some() || label != first || after_dash.is_some();
    is_label.then(|| Number { label, is_marked, rest: after_dash.unwrap_or(rest).trim() })
}

fn strip_stems(edges: &mut [Edge], effects: &HashSet<String>) -> Result<()> {
    let begins_an_effect = |stem: &str| {
        let stem = name_key(stem);
        effects.iter().any(|effect| effect.starts_with(&stem))
    };
    if let Some(stem) = shared_stem(edges).filter(|stem| !begins_an_effect(stem)) {
        let is_question = SEPARATORS.iter().any(|separator| stem.ends_with(separator));
        let joins_names =
            edges.iter().any(|edge| effects.contains(&name_key(&edge.from[stem.len()..])));
        let has_several_causes = edges.iter().any(|edge| edge.from != edges[0].from);
        if is_question && (has_several_causes || joins_names || stem.ends_with("? ")) {
            edges.iter_mut().for_each(|edge| edge.from = edge.from[stem.len()..].trim());
        } else if has_several_causes && (joins_names || edges.iter().all(|edge| edge.is_asked)) {
            return Err(Doubt::Stem(shortened(stem.trim())).into());
        }
    }
    // A stem that only some questions have shows by hiding a name that stands elsewhere.
    let mut names = effects.clone();
    names.extend(edges.iter().map(|edge| name_key(edge.from)));
    for edge in edges.iter().filter(|edge| !effects.contains(&name_key(edge.from))) {
        let mut ends = stem_ends(edge.from);
        if let Some(end) = ends.find(|&end| names.contains(&name_key(&edge.from[end..]))) {
            return Err(Doubt::Stem(shortened(edge.from[..end].trim())).into());
        }
    }
    Ok(())
}

/// What all causes begin with, up to its last separator or else its last space.
fn shared_stem<'a>(edges: &[Edge<'a>]) -> Option<&'a str> {
    let first = edges.first()?.from;
    let shared_by =
        |edge: &Edge| first.bytes().zip(edge.from.bytes()).take_while(|(a, b)| a == b).count();
    let shared = &first[..first.floor_char_boundary(edges.iter().map(shared_by).min()?)];
    let end = stem_ends(shared).max().or_else(|| Some(shared.rfind(' ')? + 1))?;
    Some(&shared[..end])
}

fn stem_ends(text: &str) -> impl Iterator<Item = usize> {
    let found = SEPARATORS.iter().flat_map(move |separator| text.match_indices(separator));
    found.map(|(at, separator)| at + separator.len())
}

/// The row of a grid question, as in `How strong? [A -> B (+)]`.
fn bracketed(heading: &str) -> Option<&str> {
    let (inner, mut depth) = (heading.strip_suffix(']')?, 0);
    let opens_it = |&(_, mark): &(usize, char)| {
        depth += i64::from(mark == ']') - i64::from(mark == '[');
        depth < 0
    };
    let (start, _) = inner.char_indices().rev().find(opens_it)?;
    Some(&inner[start + 1..]).filter(|row| split_at_arrow(row).is_some())
}

fn split_at_arrow(text: &str) -> Option<(&str, &str)> {
    ARROWS.iter().find_map(|arrow| text.split_once(arrow))
}
