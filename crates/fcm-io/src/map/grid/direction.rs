//! Which way an edge of a list runs.

use crate::headings::{has_word, heading_key};
use crate::words::word_key;

/// Words that mean both ways wherever they stand.
const MUTUAL: [&str; 8] = [
    "mutual",
    "undirected",
    "bidirectional",
    "bi directional",
    "reciprocal",
    "symmetric",
    "two way",
    "both ways",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
    Both,
}

impl Direction {
    /// What a cell says. Under a heading such as `Mutual`, that may be just yes or no.
    pub(super) fn of(text: &str, heading: &str) -> Option<Self> {
        let asked = Self::named(heading);
        match word_key(text).as_str() {
            "" => Some(Self::Forward),
            "yes" | "y" | "true" | "1" | "x" => asked,
            "no" | "n" | "false" | "0" => {
                asked.map(|asked| if asked == Self::Forward { Self::Both } else { Self::Forward })
            }
            "both" => Some(Self::Both),
            _ => Self::named(text),
        }
    }

    /// What a text says by itself.
    pub(super) fn named(text: &str) -> Option<Self> {
        if text.contains(|digit: char| digit.is_ascii_digit()) {
            return None;
        }
        let shaft = |symbol| "-=\u{2013}\u{2014} ".contains(symbol);
        match (text.replace(shaft, "").as_str(), heading_key(text).trim_start_matches("is ")) {
            (">" | "→" | "⇒" | "⟶", _)
            | (_, "directed" | "forward" | "one way" | "unidirectional") => Some(Self::Forward),
            ("<" | "←" | "⇐" | "⟵", _) | (_, "backward" | "reversed") => Some(Self::Backward),
            ("<>" | "↔" | "⇔" | "⟷" | "⇄", _) => Some(Self::Both),
            (_, words) => MUTUAL.contains(&words).then_some(Self::Both),
        }
    }
}

pub(super) fn is_direction_heading(heading: &str) -> bool {
    has_word(heading, &["direction", "directionality", "arrow", "reverse"])
        || Direction::named(heading).is_some()
}
