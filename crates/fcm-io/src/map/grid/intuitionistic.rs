//! The second number that an intuitionistic map has for each edge, and the weight that the two make.

use fcm_core::{Concept, Matrix, SettingsSpec, Weights};

use super::columns::WEIGHT;
use crate::error::{Within, quoted};
use crate::headings::heading_key;
use crate::{Error, Result, WeightRange};

/// Words of a heading, such as `degree of membership`, that do not tell which degree it is.
const FILLERS: [&str; 9] =
    ["degree", "degrees", "edge", "grade", "index", "margin", "of", "value", "weight"];

/// What qualifies an edge's weight.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Degree {
    /// h, which makes the weight w·(1 − h).
    Hesitancy,
    /// ν, beside a weight that is the membership μ. The pair becomes the interval from μ to 1 − ν.
    NonMembership,
}

impl Degree {
    pub(super) fn is_hesitancy(heading: &str) -> bool {
        is_called(heading, &["hesitancy", "hesitation", "hesitance"], &["h", "π", "pi"])
    }

    pub(super) fn is_membership(heading: &str) -> bool {
        is_called(heading, &["membership", "μ", "mu"], &["μ", "mu"])
    }

    pub(super) fn is_non_membership(heading: &str) -> bool {
        is_called(heading, &["nonmembership", "ν", "nu"], &["ν", "nu", "γ", "v"])
    }

    /// The degree that one of a workbook's sheets holds, with the names of the weights' sheet and of that one.
    pub(super) fn among_sheets(names: &[String]) -> Option<(Self, [String; 2])> {
        let find = |is: fn(&str) -> bool| names.iter().find(|name| is(name)).cloned();
        let (degree, sheet) = (find(Self::is_non_membership)
            .map(|name| (Self::NonMembership, name)))
        .or_else(|| Some((Self::Hesitancy, find(Self::is_hesitancy)?)))?;
        let is_weights = |name: &str| WEIGHT.contains(&heading_key(name).as_str());
        // Mu and Nu may be people, but a hesitancy can only belong to the one other sheet.
        let is_only_other = degree == Self::Hesitancy && names.len() == 2;
        let other = names.iter().find(|name| is_only_other && **name != sheet).cloned();
        Some((degree, [find(Self::is_membership).or_else(|| find(is_weights)).or(other)?, sheet]))
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Hesitancy => "hesitancy",
            Self::NonMembership => "non-membership",
        }
    }

    /// Those that a file with this degree implies.
    pub(super) fn settings(self) -> SettingsSpec {
        match self {
            Self::Hesitancy => SettingsSpec::default(),
            Self::NonMembership => SettingsSpec::intuitionistic(),
        }
    }

    pub(super) fn note(self, place: &str) -> String {
        match self {
            Self::Hesitancy => {
                format!("{place} gave each edge's hesitancy h, so its weight is w·(1 − h)")
            }
            Self::NonMembership => {
                format!("{place} gave the non-memberships, so the map is intuitionistic")
            }
        }
    }

    /// Refuses weights of so many parts, on this scale, if they cannot be memberships.
    pub(super) fn check(self, part_count: usize, range: WeightRange) -> Result<()> {
        let message = match self {
            Self::NonMembership if part_count > 1 => {
                "a non-membership goes with one membership, and not with a lower and an upper weight"
            }
            Self::NonMembership if range == WeightRange::Largest => {
                "memberships cannot be scaled by the largest; give the end of their scale"
            }
            _ => return Ok(()),
        };
        Err(Error::malformed(message))
    }

    /// Qualifies one weight, whose unused parts are 0. A non-membership is on the weights' scale.
    pub(super) fn apply(self, value: f64, range: WeightRange, parts: &mut [f64; 3]) -> Result<()> {
        let refusal = |allowed: String| {
            Err(fcm_core::Error::invalid(format!("the {}", self.name()), value, allowed).into())
        };
        if self == Self::Hesitancy {
            parts.iter_mut().for_each(|part| *part *= 1.0 - value);
            return if (0.0..=1.0).contains(&value) {
                Ok(())
            } else {
                refusal("from 0 to 1".into())
            };
        }
        let (membership, whole) =
            (parts[0].abs(), if let WeightRange::Scale(end) = range { end } else { 1.0 });
        // Decimals that add up to 1 can pass it by a rounding error.
        if value < 0.0 || membership + value > whole * (1.0 + 1e-12) {
            return refusal(format!(
                "from 0 to {whole} less the membership, which is {membership}"
            ));
        }
        let most = (whole - value).max(membership);
        *parts = if parts[0] < 0.0 { [-most, -membership, 0.0] } else { [membership, most, 0.0] };
        Ok(())
    }

    /// The weights of two matrices. A blank is read as 0, so where both have 0 there is no edge.
    pub(super) fn of_matrices(
        self,
        weights: &Matrix,
        degrees: &Matrix,
        range: WeightRange,
        concepts: &[Concept],
    ) -> Result<Option<Weights>> {
        let unweighted = degrees.edges().filter(|&(from, to, _)| weights.get(from, to) == 0.0);
        let mut parts = vec![Vec::new(); if self == Self::Hesitancy { 1 } else { 2 }];
        for (from, to, _) in weights.edges().chain(unweighted) {
            let (cause, effect) = (quoted(&concepts[from].name), quoted(&concepts[to].name));
            let mut weight = [weights.get(from, to), 0.0, 0.0];
            self.apply(degrees.get(from, to), range, &mut weight)
                .within(format_args!("the edge from {cause} to {effect}"))?;
            parts.iter_mut().zip(weight).for_each(|(edges, part)| edges.push((from, to, part)));
        }
        let parts = parts.into_iter().map(|edges| Matrix::sparse(concepts.len(), edges));
        Ok(Weights::from_parts(parts.collect::<Result<_, _>>()?))
    }
}

/// Whether a heading is one of these names, perhaps with fillers and followed by one of these symbols.
fn is_called(heading: &str, names: &[&str], symbols: &[&str]) -> bool {
    let key = heading_key(heading);
    let words: String = key.split(' ').filter(|word| !FILLERS.contains(word)).collect();
    let mut rests = names.iter().filter_map(|name| words.strip_prefix(name));
    rests.any(|rest| rest.is_empty() || symbols.contains(&rest))
}
