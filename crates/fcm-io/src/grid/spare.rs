//! Judges the columns of an edge list that have no role yet. One is skipped only if its values, or
//! a heading such as `notes`, show that it carries no sign, direction or person.

use std::collections::{HashMap, HashSet};

use fcm_core::name_key;
use fcm_data::{Decimal, Row, looks_like_number, parse_number};

use super::direction::{Direction, is_direction_heading};
use super::roles::{
    has_word, heading_key, is_person_heading, is_remark_heading, is_sign_heading, is_topic_heading,
};
use crate::error::shortened;
use crate::table::counts_up;
use crate::words::{Sign, is_blank_mark, is_dash};
use crate::{Doubt, WordScale};

/// Signs, even with grades of strength, take no more values than this.
const MOST_CODES: usize = 12;
/// Forward, backward and both.
const DIRECTIONS: usize = 3;
/// A cell with more words is prose, and neither a code nor a name.
const MOST_WORDS: usize = 4;
/// How words begin that speak of a negative effect. They can only raise a doubt.
const NEGATIVE_STEMS: [&str; 9] =
    ["negat", "decreas", "reduc", "inhibit", "oppos", "invers", "lower", "subtract", "dampen"];

/// An edge with a weight other than 0.
pub(super) struct WeightedRow<'a> {
    pub(super) row: &'a Row,
    /// Of the weight as it is written.
    pub(super) sign: Sign,
}

/// What the whole list says that bears on each spare column.
pub(super) struct Evidence<'a> {
    pub(super) edges: Vec<WeightedRow<'a>>,
    pub(super) map: Option<usize>,
    pub(super) sign_words: &'a WordScale,
    /// Whether no weight is negative and no column is known to hold the signs.
    pub(super) lacks_signs: bool,
    /// Whether a panel is wanted, and this list is all that there is of it.
    pub(super) may_be_panel: bool,
}

pub(super) enum Verdict {
    Skip,
    Signs,
    Directions,
    Unclear(Doubt),
}

pub(super) struct SpareColumn<'a> {
    evidence: &'a Evidence<'a>,
    column: usize,
    heading: &'a str,
    /// Its distinct values that are not blank.
    values: Vec<&'a str>,
    has_blanks: bool,
}

impl<'a> SpareColumn<'a> {
    pub(super) fn new(evidence: &'a Evidence<'a>, header: &'a Row, column: usize) -> Self {
        let texts: HashSet<_> = evidence.edges.iter().map(|edge| edge.row.text(column)).collect();
        let (blanks, values): (Vec<_>, _) = texts.into_iter().partition(|text| is_blank(text));
        let has_blanks = !blanks.is_empty();
        Self { evidence, column, heading: header.text(column), values, has_blanks }
    }

    pub(super) fn verdict(&self) -> Verdict {
        if self.values.is_empty() || self.restates_signs() {
            return Verdict::Skip;
        }
        self.as_signs().or_else(|| self.as_directions()).unwrap_or_else(|| {
            if self.may_hold_signs() {
                self.unclear(Doubt::SignColumn)
            } else if self.may_hold_directions() {
                self.unclear(Doubt::DirectionColumn)
            } else if self.may_hold_people() {
                self.unclear(Doubt::MapColumn)
            } else if self.sorts_edges() {
                self.unclear(Doubt::KindColumn)
            } else {
                Verdict::Skip
            }
        })
    }

    /// The verdict on a column that holds nothing but signs.
    fn as_signs(&self) -> Option<Verdict> {
        let sign = |text: &str| sign_of(text, self.evidence.sign_words);
        let signs: Vec<_> = self.values.iter().map(|text| sign(text)).collect::<Option<_>>()?;
        if !signs.contains(&Sign::Negative) && !is_sign_heading(self.heading) {
            // Ones may just as well be ticks.
            return (!self.is_numeric()).then_some(Verdict::Skip);
        }
        let agrees =
            self.cells().all(|(text, weight)| sign(text).is_none_or(|sign| sign == weight));
        // A dash alone is also how people leave a cell empty.
        let is_dashes = !is_sign_heading(self.heading)
            && self.values.iter().all(|text| is_dash(text))
            && self.evidence.sign_words.value("-").is_none();
        let is_aside = self.is_remark() || !self.evidence.lacks_signs;
        Some(if agrees || (is_dashes && is_aside) || (self.is_numeric() && self.is_remark()) {
            Verdict::Skip
        } else if is_dashes || is_aside {
            self.unclear(Doubt::SignColumn)
        } else {
            Verdict::Signs
        })
    }

    /// The verdict on a column that holds nothing but directions.
    fn as_directions(&self) -> Option<Verdict> {
        let directions = self.values.iter().map(|text| Direction::of(text, self.heading));
        let directions: Vec<_> = directions.collect::<Option<_>>()?;
        // "Both" alone could answer any question.
        let is_plain = is_direction_heading(self.heading) || self.names_a_direction();
        Some(if directions.iter().all(|&direction| direction == Direction::Forward) {
            Verdict::Skip
        } else if is_plain && !self.is_remark() {
            Verdict::Directions
        } else {
            self.unclear(Doubt::DirectionColumn)
        })
    }

    /// Whether it speaks of a negative effect exactly where the weight is negative.
    fn restates_signs(&self) -> bool {
        self.cells().any(|(_, weight)| weight == Sign::Negative)
            && self
                .cells()
                .all(|(text, weight)| sounds_negative(text) == (weight == Sign::Negative))
            && !self.names_a_direction()
    }

    fn may_hold_signs(&self) -> bool {
        let contradicts =
            || self.cells().any(|(text, weight)| weight == Sign::Positive && sounds_negative(text));
        if !self.evidence.lacks_signs {
            return !self.is_remark() && self.is_short() && contradicts();
        }
        if is_sign_heading(self.heading) || asks_if_negative(self.heading) {
            return true;
        }
        match (self.is_remark(), self.is_numeric()) {
            (true, _) => contradicts(),
            (false, true) => {
                let is_switch = self.kinds() == 2 && self.is_whole() && !self.describes_maps();
                is_switch || self.numbers().any(|number| number < 0.0)
            }
            (false, false) => contradicts() || self.is_coded(MOST_CODES),
        }
    }

    fn may_hold_directions(&self) -> bool {
        is_direction_heading(self.heading) || self.names_a_direction()
    }

    fn may_hold_people(&self) -> bool {
        if is_person_heading(self.heading) {
            return self.kinds() > 1 && !self.is_constant_within_maps();
        }
        let describes_edges = is_topic_heading(self.heading) || has_word(self.heading, &["type"]);
        // In a first column, a name may stand only at the top of its person's rows.
        let is_filled = !self.has_blanks || self.column == 0;
        if !self.evidence.may_be_panel || !is_filled || self.values.len() < 2 || describes_edges {
            return false;
        }
        // An edge's ID does not repeat, and a count or a rating does not come in blocks.
        let edges = &self.evidence.edges;
        let blocks = edges.chunk_by(|a, b| a.row.text(self.column) == b.row.text(self.column));
        let repeats = self.kinds() < edges.len();
        let numbers_people = || {
            let is_row_number = has_word(self.heading, &["no", "nr", "number", "row", "edge"]);
            match repeats {
                true => self.is_whole() && blocks.count() == self.kinds(),
                false => !is_row_number && counts_up(self.cells().map(|(text, _)| text)),
            }
        };
        match (self.is_remark(), self.is_numeric()) {
            (true, _) => has_word(self.heading, &["id"]) && repeats,
            (false, true) => numbers_people(),
            (false, false) => self.is_short(),
        }
    }

    /// Whether it holds a few codes, in any language, that do not just follow the weights' signs.
    fn sorts_edges(&self) -> bool {
        let is_switch = self.kinds() == 2
            && self.values.iter().all(|text| ["0", "1"].contains(text))
            && !self.describes_maps();
        let mut signs = HashMap::new();
        (self.is_coded(DIRECTIONS) || is_switch)
            && !self.is_remark()
            && !is_topic_heading(self.heading)
            && !(self.kinds() < self.evidence.edges.len()
                && self.cells().all(|(text, sign)| *signs.entry(text).or_insert(sign) == sign))
    }

    /// Whether it varies from edge to edge, among at most so many short texts.
    fn is_coded(&self, most_kinds: usize) -> bool {
        (2..=most_kinds).contains(&self.kinds())
            && self.is_short()
            && !self.values.iter().all(|text| text.contains(char::is_numeric))
            && !self.describes_maps()
    }

    fn names_a_direction(&self) -> bool {
        self.values.iter().any(|text| Direction::named(text).is_some())
    }

    /// Whether it says something of each person, such as their group, and not of each edge.
    fn describes_maps(&self) -> bool {
        let Some(map) = self.evidence.map else { return false };
        let maps: HashSet<_> = self.evidence.edges.iter().map(|edge| edge.row.text(map)).collect();
        maps.len() < self.evidence.edges.len() && self.is_constant_within_maps()
    }

    fn is_constant_within_maps(&self) -> bool {
        let mut first = HashMap::new();
        self.evidence.edges.iter().all(|WeightedRow { row, .. }| {
            let map = self.evidence.map.map(|map| name_key(row.text(map)));
            *first.entry(map).or_insert(row.text(self.column)) == row.text(self.column)
        })
    }

    fn cells(&self) -> impl Iterator<Item = (&str, Sign)> {
        self.evidence.edges.iter().map(|edge| (edge.row.text(self.column), edge.sign))
    }

    fn numbers(&self) -> impl Iterator<Item = f64> {
        self.values.iter().filter_map(|text| parse_number(text, Decimal::Point).ok())
    }

    /// How many values it takes, with a blank as one.
    fn kinds(&self) -> usize {
        self.values.len() + usize::from(self.has_blanks)
    }

    fn is_numeric(&self) -> bool {
        self.values.iter().all(|text| looks_like_number(text))
    }

    fn is_whole(&self) -> bool {
        self.numbers().all(|number| number.fract() == 0.0)
    }

    fn is_short(&self) -> bool {
        self.values.iter().all(|text| text.split_whitespace().count() <= MOST_WORDS)
    }

    /// R and pandas number the rows in a first column without a heading.
    fn is_remark(&self) -> bool {
        let is_row_number = self.column == 0 && heading_key(self.heading).is_empty();
        (is_remark_heading(self.heading) || (is_row_number && self.is_numeric()))
            && !is_sign_heading(self.heading)
    }

    fn unclear(&self, doubt: fn(String) -> Doubt) -> Verdict {
        Verdict::Unclear(doubt(match self.heading {
            "" => (self.column + 1).to_string(),
            heading => shortened(heading),
        }))
    }
}

pub(super) fn sign_of(text: &str, sign_words: &WordScale) -> Option<Sign> {
    sign_words.value(text).map(Sign::of_number).or_else(|| Sign::of(text))
}

pub(super) fn is_blank(text: &str) -> bool {
    text.is_empty() || is_blank_mark(text)
}

fn asks_if_negative(heading: &str) -> bool {
    Sign::of(heading) == Some(Sign::Negative) || sounds_negative(heading)
}

fn sounds_negative(text: &str) -> bool {
    let has_stem = |word: &str| {
        let begins =
            |stem: &&str| word.get(..stem.len()).is_some_and(|s| s.eq_ignore_ascii_case(stem));
        NEGATIVE_STEMS.iter().any(begins)
    };
    text.split(|mark: char| !mark.is_alphabetic()).any(has_stem)
}
