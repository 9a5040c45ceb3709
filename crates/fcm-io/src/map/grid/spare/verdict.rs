//! Judges one spare column. It is skipped only if its values, or a heading such as `notes`, show
//! that it carries no sign, direction, lag or person.

use std::collections::{HashMap, HashSet};

use fcm_core::name_key;
use fcm_data::{Decimal, Row, looks_like_number, parse_number};

use crate::error::shortened;
use crate::headings::{
    has_word, heading_key, is_link_heading, is_person_heading, is_remark_heading, is_sign_heading,
    is_topic_heading,
};
use crate::map::grid::columns::Columns;
use crate::map::grid::direction::{Direction, is_direction_heading};
use crate::table::counts_up;
use crate::words::{Sign, is_blank, is_dash};
use crate::{Doubt, WordScale};

/// Signs, even with grades of strength, take no more values than this.
const MOST_CODES: usize = 12;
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
    pub(super) columns: &'a Columns,
    pub(super) sign_words: &'a WordScale,
    /// Whether no weight is negative and no column is known to hold the signs.
    pub(super) lacks_signs: bool,
    pub(super) panel: Panel,
}

/// Whether a spare column could be what divides the list into people's maps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Panel {
    /// One map is wanted, or something else divides them.
    RuledOut,
    /// The caller takes one map or many, so the values must look like people's.
    Possible,
    /// The caller has no use for a lone map, so any column of names will do.
    Expected,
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
    /// How many edges have each pair of a text and a sign. Long lists have few such pairs.
    counts: HashMap<(&'a str, Sign), usize>,
}

impl<'a> SpareColumn<'a> {
    pub(super) fn new(evidence: &'a Evidence<'a>, header: &'a Row, column: usize) -> Self {
        let mut counts = HashMap::new();
        for edge in &evidence.edges {
            *counts.entry((edge.row.text(column), edge.sign)).or_default() += 1;
        }
        let texts: HashSet<_> = counts.keys().map(|&(text, _)| text).collect();
        let (blanks, values): (Vec<_>, _) = texts.into_iter().partition(|text| is_blank(text));
        let has_blanks = !blanks.is_empty();
        Self { evidence, column, heading: header.text(column), values, has_blanks, counts }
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
            } else if self.may_hold_lags() {
                self.unclear(Doubt::LagColumn)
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
        let sign = |text: &str| self.evidence.sign_words.sign(text);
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
            (false, false) => contradicts() || self.is_coded(MOST_CODES) || self.is_verb(),
        }
    }

    /// Whether it says how each cause acts, as one that holds only `hinders` does.
    fn is_verb(&self) -> bool {
        let Columns { from, to, .. } = *self.evidence.columns;
        let joins_ends = from + 1 == self.column && self.column + 1 == to;
        self.kinds() == 1 && self.is_short() && (joins_ends || is_link_heading(self.heading))
    }

    fn may_hold_directions(&self) -> bool {
        is_direction_heading(self.heading) || self.names_a_direction()
    }

    /// By their values, lags are like counts or ratings. One delay for all edges is just the step.
    fn may_hold_lags(&self) -> bool {
        has_word(self.heading, &["lag", "delay"]) && self.kinds() > 1 && self.has_digits()
    }

    fn may_hold_people(&self) -> bool {
        if is_person_heading(self.heading) {
            return self.kinds() > 1 && !self.is_constant_within_maps();
        }
        let describes_edges = is_topic_heading(self.heading)
            || is_link_heading(self.heading)
            || has_word(self.heading, &["type"]);
        // In a first column, a name may stand only at the top of its person's rows.
        let is_filled = !self.has_blanks || self.column == 0;
        if !is_filled || self.values.len() < 2 || describes_edges {
            return false;
        }
        match self.evidence.panel {
            Panel::RuledOut => false,
            Panel::Possible => {
                let leads = self.column < self.evidence.columns.from && !self.is_numeric();
                !self.is_remark() && (leads || self.has_blocks()) && self.could_name_people()
            }
            Panel::Expected if self.is_remark() => self.credits_people(),
            Panel::Expected => self.could_name_people(),
        }
    }

    /// A count or a rating does not come in blocks, nor count up from row to row.
    fn could_name_people(&self) -> bool {
        if !self.is_numeric() {
            return self.is_short();
        }
        let is_row_number = has_word(self.heading, &["no", "nr", "number", "row", "edge"]);
        let texts = self.evidence.edges.iter().map(|edge| edge.row.text(self.column));
        (self.is_whole() && self.has_blocks()) || (!is_row_number && counts_up(texts))
    }

    /// Under a heading such as `Source`, people repeat, and unlike citations they have no year.
    fn credits_people(&self) -> bool {
        let has_year = |text: &&str| {
            let mut numbers = text.split(|mark: char| !mark.is_ascii_digit());
            text.contains(' ') && numbers.any(|number| number.len() == 4)
        };
        has_word(self.heading, &["id", "source", "author"])
            && self.repeats()
            && self.is_short()
            && !self.values.iter().any(has_year)
    }

    /// Whether values repeat, and all rows with the same value lie together.
    fn has_blocks(&self) -> bool {
        let is_same =
            |a: &WeightedRow, b: &WeightedRow| a.row.text(self.column) == b.row.text(self.column);
        self.repeats() && self.evidence.edges.chunk_by(is_same).count() == self.kinds()
    }

    fn repeats(&self) -> bool {
        self.kinds() < self.evidence.edges.len()
    }

    /// Whether it holds codes, in any language, as a direction would: two, or three of which most
    /// edges have the same. Codes that just follow the weights' signs change nothing.
    fn sorts_edges(&self) -> bool {
        if self.is_remark() || is_topic_heading(self.heading) {
            return false;
        }
        let is_switch = self.kinds() == 2
            && self.values.iter().all(|text| ["0", "1"].contains(text))
            && !self.describes_maps();
        let mut signs = HashMap::new();
        (is_switch || self.is_coded(2) || (self.is_coded(3) && self.has_majority()))
            && !(self.repeats()
                && self.cells().all(|(text, sign)| *signs.entry(text).or_insert(sign) == sign))
    }

    fn has_majority(&self) -> bool {
        let count = |text| {
            let counts =
                [Sign::Positive, Sign::Negative].map(|sign| self.counts.get(&(text, sign)));
            counts.into_iter().flatten().sum::<usize>()
        };
        self.cells().any(|(text, _)| 2 * count(text) > self.evidence.edges.len())
    }

    /// Whether it varies from edge to edge, among at most so many short texts.
    fn is_coded(&self, most_kinds: usize) -> bool {
        (2..=most_kinds).contains(&self.kinds())
            && self.is_short()
            && !self.has_digits()
            && !self.describes_maps()
    }

    fn names_a_direction(&self) -> bool {
        self.values.iter().any(|text| Direction::named(text).is_some())
    }

    /// Whether it says something of each person, such as their group, and not of each edge.
    fn describes_maps(&self) -> bool {
        let Some(map) = self.evidence.columns.map else { return false };
        let maps: HashSet<_> = self.evidence.edges.iter().map(|edge| edge.row.text(map)).collect();
        maps.len() < self.evidence.edges.len() && self.is_constant_within_maps()
    }

    fn is_constant_within_maps(&self) -> bool {
        let mut first = HashMap::new();
        self.evidence.edges.iter().all(|WeightedRow { row, .. }| {
            let map = self.evidence.columns.map.map(|map| name_key(row.text(map)));
            *first.entry(map).or_insert(row.text(self.column)) == row.text(self.column)
        })
    }

    /// Each text once for each sign that its edges have.
    fn cells(&self) -> impl Iterator<Item = (&'a str, Sign)> {
        self.counts.keys().copied()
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

    fn has_digits(&self) -> bool {
        self.values.iter().all(|text| text.contains(char::is_numeric))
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
