//! Finds an edge list's header, and the columns that it or the user names.

use fcm_data::{Row, looks_like_number};

use super::intuitionistic::Degree;
use super::layout;
use crate::error::{quoted, shortened};
use crate::headings::{heading_key, is_person_heading};
use crate::map::request::Choices;
use crate::table::TITLE_ROWS;
use crate::words::Sign;
use crate::{Doubt, Error, MapRole, Result, WordScale};

/// Headings come in pairs, since a column "source" beside "cause" and "effect" holds citations.
const ENDS: [[&str; 2]; 6] = [
    ["from", "to"],
    ["source", "target"],
    ["cause", "effect"],
    ["source node", "target node"],
    ["from concept", "to concept"],
    ["source concept", "target concept"],
];
pub(super) const WEIGHT: [&str; 5] = ["weight", "weights", "influence", "strength", "value"];

/// Which column holds what.
#[derive(Default)]
pub(super) struct Columns {
    /// `None` in a list of three columns without a header.
    pub(super) header: Option<usize>,
    pub(super) from: usize,
    pub(super) to: usize,
    /// The weight, or its parts from lowest to highest. Empty if the header names none.
    pub(super) parts: Vec<usize>,
    /// In an intuitionistic map, the column that qualifies the weight.
    pub(super) degree: Option<(Degree, usize)>,
    pub(super) sign: Option<usize>,
    pub(super) direction: Option<usize>,
    pub(super) lag: Option<usize>,
    pub(super) map: Option<usize>,
    pub(super) group: Option<usize>,
    pub(super) map_basis: MapBasis,
    is_weight_given: bool,
    /// The columns that the user has left out.
    left_out: Vec<usize>,
}

/// Why a column is taken to divide the edges into maps.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum MapBasis {
    /// The user says so.
    Given,
    #[default]
    MapHeading,
    /// A heading such as `expert`, which may also credit the edges of one map.
    PersonHeading,
}

impl Columns {
    pub(super) fn find(rows: &[Row], choices: &Choices) -> Option<Self> {
        let words = &choices.options.weight_words;
        let headed =
            (0..rows.len().min(TITLE_ROWS)).find_map(|at| Self::from_header(rows, at, choices));
        let is_edge = |row: &Row| {
            let is_name =
                |column| !row.text(column).is_empty() && !words.is_weight(row.text(column));
            row.filled().count() == 3 && is_name(0) && is_name(1) && words.is_weight(row.text(2))
        };
        match headed {
            // A matrix can have concepts named "cause" and "effect".
            Some(columns) if columns.is_matrix_header(rows, words) => None,
            None if !rows.is_empty() && rows.iter().all(is_edge) => {
                Some(Self { to: 1, parts: vec![2], ..Self::default() })
            }
            headed => headed,
        }
    }

    pub(super) fn body<'a>(&self, rows: &'a [Row]) -> &'a [Row] {
        &rows[self.header.map_or(0, |header| header + 1)..]
    }

    pub(super) fn used(&self) -> impl Iterator<Item = usize> {
        let degree = self.degree.map(|(_, column)| column);
        let optional = [degree, self.sign, self.direction, self.lag, self.map, self.group]
            .into_iter()
            .flatten();
        [self.from, self.to].into_iter().chain(self.parts.iter().copied()).chain(optional)
    }

    /// The columns that nothing has given a role yet.
    pub(super) fn spare(&self, header: &Row) -> Vec<usize> {
        let is_spare = |column: &usize| {
            self.used().all(|used| used != *column) && !self.left_out.contains(column)
        };
        (0..header.width()).filter(is_spare).collect()
    }

    /// Refuses a header in which a spare column has as good a claim to a role as the one that has it.
    pub(super) fn check_rivals(&self, header: &Row, body: &[Row]) -> Result<()> {
        let key = |column| heading_key(header.text(column));
        let is_weight = |column| WEIGHT.contains(&key(column).as_str());
        let weight = self.parts.first().copied();
        let weight = weight.filter(|&column| is_weight(column) || self.degree.is_some());
        // Gephi gives every edge the weight 1, whatever the user's own column holds.
        let is_settled = |column| {
            let is_one = |row: &Row| ["1", "1.0", ""].contains(&row.text(column));
            self.is_weight_given || (key(column) == WEIGHT[0] && !body.iter().all(is_one))
        };
        for column in self.spare(header).into_iter().filter(|&column| !key(column).is_empty()) {
            let name = header.text(column);
            let error = if self.used().any(|used| key(used) == key(column)) {
                Error::malformed(format!("the column {} comes twice; remove one", quoted(name)))
            } else if is_weight(column)
                && weight.is_some_and(|weight| !is_settled(weight))
                && body.iter().any(|row| is_strength(row.text(column)))
            {
                Doubt::WeightColumn(shortened(name)).into()
            } else {
                continue;
            };
            return Err(error.within(header.place(column)));
        }
        Ok(())
    }

    fn from_header(rows: &[Row], header: usize, choices: &Choices) -> Option<Self> {
        let (head, body) = (&rows[header], &rows[header + 1..]);
        let given = choices.roles_in(head);
        let with_role = |role| given.iter().filter(move |(_, other)| *other == role);
        let given_as = |role| with_role(role).next().map(|&(column, _)| column);
        let free =
            head.filled().filter(|(column, _)| given.iter().all(|(other, _)| other != column));
        let keys: Vec<_> = free.map(|(column, name)| (column, heading_key(name))).collect();
        let find = |name: &str| keys.iter().find(|(_, key)| key == name).map(|&(column, _)| column);
        let (from, to) = ENDS.iter().find_map(|[from, to]| {
            given_as(MapRole::From).or(find(from)).zip(given_as(MapRole::To).or(find(to)))
        })?;

        let has = |column: usize, is: fn(&str) -> bool| body.iter().any(|row| is(row.text(column)));
        let weights = || WEIGHT.iter().filter_map(|name| find(name));
        // Beside a strength, an "influence" may be just the sign.
        let is_signs = |column: usize| !has(column, is_strength) && !has(column, looks_like_number);
        let weight = weights().find(|&column| !is_signs(column)).or_else(|| weights().next());
        let headed =
            |is: fn(&str) -> bool| keys.iter().find(|(_, key)| is(key)).map(|&(column, _)| column);
        let non_membership = given_as(MapRole::NonMembership).or(headed(Degree::is_non_membership));
        let hesitancy = given_as(MapRole::Hesitancy).or(headed(Degree::is_hesitancy));
        // Beside both degrees, a hesitancy is only what they leave.
        let degree = (non_membership.map(|column| (Degree::NonMembership, column)))
            .or(hesitancy.map(|column| (Degree::Hesitancy, column)));
        let weight = degree.and(headed(Degree::is_membership)).or(weight);
        let parts = match (given_as(MapRole::Weight), find("lower"), find("upper")) {
            (None, lower @ Some(_), upper @ Some(_)) => [lower, find("mode"), upper],
            (given, ..) => [given.or(weight), None, None],
        };
        let map = given_as(MapRole::Map).or(find("map"));
        let person = (keys.iter().map(|&(column, _)| column))
            .find(|&column| is_person_heading(head.text(column)) && has(column, |t| !t.is_empty()));
        Some(Self {
            header: Some(header),
            from,
            to,
            parts: parts.into_iter().flatten().collect(),
            degree,
            sign: given_as(MapRole::Sign),
            direction: given_as(MapRole::Direction),
            lag: given_as(MapRole::Lag).or(find("lag")),
            map: map.or(person),
            group: given_as(MapRole::Group),
            map_basis: match (given_as(MapRole::Map), map) {
                (Some(_), _) => MapBasis::Given,
                (None, Some(_)) => MapBasis::MapHeading,
                (None, None) => MapBasis::PersonHeading,
            },
            is_weight_given: given_as(MapRole::Weight).is_some(),
            left_out: with_role(MapRole::Skip).map(|&(column, _)| column).collect(),
        })
    }

    fn is_matrix_header(&self, rows: &[Row], words: &WordScale) -> bool {
        let body = self.body(rows);
        let is_weight = |text: &str| text.is_empty() || words.is_weight(text);
        !body.is_empty()
            && body.iter().all(|row| is_weight(row.text(self.from)))
            && (layout::labelled(rows, words).is_some()
                || (self.parts.is_empty() && body.len() == rows[0].filled().count()))
    }
}

fn is_strength(text: &str) -> bool {
    !text.is_empty() && Sign::of(text).is_none()
}
