//! What the words of a heading say of its column.

use fcm_core::name_key;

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
const NAME_HEADINGS: [&str; 6] = ["name", "scenario", "scenario name", "run", "id", "label"];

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

pub(crate) fn is_topic_heading(heading: &str) -> bool {
    has_word(heading, &TOPICS)
}

pub(crate) fn is_sign_heading(heading: &str) -> bool {
    has_word(heading, &["sign", "polarity"]) || heading == "+/-"
}

/// Whether it heads what each cause does to its effect.
pub(crate) fn is_link_heading(heading: &str) -> bool {
    has_word(heading, &["relation", "relationship", "effect", "influence", "impact"])
}

/// Such as `Expert` or `participant_id`, but not `Stakeholder group`.
pub(crate) fn is_person_heading(heading: &str) -> bool {
    let key = heading_key(heading);
    let suffix = PEOPLE.iter().find_map(|person| key.strip_prefix(person));
    suffix
        .is_some_and(|rest| ["", "id", "no", "nr", "number", "name", "code"].contains(&rest.trim()))
}

/// Whether a column with this heading names scenarios.
pub(crate) fn is_name_heading(heading: &str) -> bool {
    NAME_HEADINGS.contains(&name_key(heading).as_str())
}
