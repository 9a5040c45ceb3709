//! What the columns of a map's table hold, as the user says or as their headings do.

use std::str::FromStr;

use fcm_core::name_key;

use crate::error::quoted;
use crate::{Error, Result};

/// Headings under which text is taken to describe an edge or a concept, and to change nothing.
const REMARKS: [&str; 27] = [
    "author",
    "certainty",
    "citation",
    "comment",
    "confidence",
    "created",
    "date",
    "description",
    "evidence",
    "explanation",
    "id",
    "index",
    "justification",
    "note",
    "page",
    "quote",
    "rationale",
    "reason",
    "ref",
    "reference",
    "remark",
    "source",
    "theme",
    "topic",
    "uncertainty",
    "unit",
    "year",
];
/// Headings of columns that sort edges or concepts by subject or by look. They may still hold signs.
const TOPICS: [&str; 5] = ["category", "color", "colour", "label", "tag"];
const PEOPLE: [&str; 6] =
    ["person", "participant", "respondent", "stakeholder", "expert", "interviewee"];

/// The user's word on what a column holds. It is written `HEADING=ROLE`, as in `Farmer=map`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnRole {
    /// The column's heading or, if it has none, its number from 1.
    pub column: String,
    /// What it holds.
    pub role: MapRole,
}

/// What a column of a map's table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapRole {
    /// Each edge's cause.
    From,
    /// Each edge's effect.
    To,
    /// Each edge's weight.
    Weight,
    /// Each edge's sign.
    Sign,
    /// Whether each edge is directed, mutual or reversed.
    Direction,
    /// How many steps back each cause is read.
    Lag,
    /// Which map, or whose, each edge is in.
    Map,
    /// In a matrix, the names that its codes stand for.
    Name,
    /// Nothing that counts.
    Skip,
}

const ROLES: [(&str, MapRole); 10] = [
    ("from", MapRole::From),
    ("to", MapRole::To),
    ("weight", MapRole::Weight),
    ("sign", MapRole::Sign),
    ("direction", MapRole::Direction),
    ("lag", MapRole::Lag),
    ("map", MapRole::Map),
    ("person", MapRole::Map),
    ("name", MapRole::Name),
    ("skip", MapRole::Skip),
];

impl FromStr for ColumnRole {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.rsplit_once('=').and_then(|(column, role)| {
            let &(_, role) = ROLES.iter().find(|(name, _)| *name == name_key(role))?;
            Some(Self { column: column.trim().to_owned(), role })
        });
        parsed.ok_or_else(|| {
            let roles = ROLES.map(|(name, _)| name).join(", ");
            Error::malformed(format!("{} is not COLUMN=ROLE, with one of {roles}", quoted(text)))
        })
    }
}

/// The words of a heading, in lower case and with a space between them.
pub(crate) fn heading_key(heading: &str) -> String {
    name_key(&heading.replace(|mark: char| !mark.is_alphanumeric(), " "))
}

/// Whether a heading has one of these words, or its plural.
pub(crate) fn has_word(heading: &str, words: &[&str]) -> bool {
    let is_listed = |word: &str| words.contains(&word);
    (heading_key(heading).split(' '))
        .any(|word| is_listed(word) || word.strip_suffix('s').is_some_and(is_listed))
}

pub(crate) fn is_remark_heading(heading: &str) -> bool {
    has_word(heading, &REMARKS)
}

pub(super) fn is_topic_heading(heading: &str) -> bool {
    has_word(heading, &TOPICS)
}

pub(super) fn is_sign_heading(heading: &str) -> bool {
    has_word(heading, &["sign", "polarity"]) || heading == "+/-"
}

/// Whether it heads what each cause does to its effect.
pub(super) fn is_link_heading(heading: &str) -> bool {
    has_word(heading, &["relation", "relationship", "effect", "influence", "impact"])
}

/// Such as `Expert` or `participant_id`, but not `Stakeholder group`.
pub(super) fn is_person_heading(heading: &str) -> bool {
    let key = heading_key(heading);
    let suffix = PEOPLE.iter().find_map(|person| key.strip_prefix(person));
    suffix
        .is_some_and(|rest| ["", "id", "no", "nr", "number", "name", "code"].contains(&rest.trim()))
}
