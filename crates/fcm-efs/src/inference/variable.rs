//! Inputs and outputs.

use fcm_data::pipeline::DatePart;
use serde::{Deserialize, Serialize};

use super::write::Digits;
use super::{FuzzySet, OwnOperators};
use crate::Affine;

/// An input or output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its named sets.
    pub terms: Vec<(String, FuzzySet)>,
    /// Where its values lie, and an output is defuzzified. By default, wherever its terms reach.
    pub range: Option<[f64; 2]>,
    /// If an input is a category, its levels. Its value is then one's index. A blank's name is empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// Each term's degree where an input is blank or an unknown level, which is NaN. With none, that is refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknown_degrees: Vec<f64>,
    /// If an input is made from a table's dates, how.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<DateSource>,
    /// If an input is 1 for one level of a table's column and otherwise 0, which.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub indicator: Option<Indicator>,
    /// Whether a value outside the range counts as its nearer end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_clamped: bool,
    /// What a blank input counts as.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blank_value: Option<f64>,
    /// What an output is where no rule fires.
    #[serde(default, skip_serializing_if = "Fallback::is_blank")]
    pub fallback: Fallback,
    /// An output's own aggregation, defuzzifier or combination.
    #[serde(default, skip_serializing_if = "OwnOperators::is_empty")]
    pub operators: OwnOperators,
}

/// A part of the dates in a table's column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DateSource {
    /// The column.
    pub column: String,
    /// The part.
    pub part: DatePart,
}

/// One level of a table's column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Indicator {
    /// The column.
    pub column: String,
    /// The level. A blank's name is empty.
    pub level: String,
}

/// What an output is where no rule fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fallback {
    /// It has no value.
    #[default]
    Blank,
    /// This value.
    Value(f64),
    /// Its last value or, before the first, any that is given here.
    Previous(Option<f64>),
    /// Shepard's mean of the rules' conclusions, by the inverse squared distance to their premises' peaks.
    Interpolate,
}

impl Fallback {
    fn is_blank(&self) -> bool {
        *self == Self::Blank
    }
}

impl Variable {
    /// A variable without terms.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Whether it may be blank or unknown.
    pub fn takes_unknown(&self) -> bool {
        !self.unknown_degrees.is_empty() || self.blank_value.is_some()
    }

    /// Its range, or else the span of its terms.
    pub fn reach(&self) -> Option<[f64; 2]> {
        let widen = |[low, high]: [f64; 2], corner: f64| [low.min(corner), high.max(corner)];
        let corners = || self.terms.iter().flat_map(|(_, set)| set.corners());
        self.range
            .or_else(|| Some(corners().fold([f64::MAX, f64::MIN], widen)))
            .filter(|[low, high]| low <= high)
    }

    /// Names each Gaussian or sigmoid term after its centre, as in `above 3.2`.
    pub(crate) fn name_terms_by_place(&mut self) {
        let names = self.names_by_place();
        self.terms.iter_mut().zip(names).for_each(|(term, name)| term.0 = name);
    }

    /// A value as the rules see it.
    pub(super) fn admit(&self, value: f64) -> f64 {
        let value = self.blank_value.filter(|_| value.is_nan()).unwrap_or(value);
        self.range.filter(|_| self.is_clamped).map_or(value, |[low, high]| value.clamp(low, high))
    }

    pub(super) fn degree(&self, term: usize, value: f64) -> f64 {
        match (&self.terms[term].1, self.unknown_degrees.get(term)) {
            (set, Some(&degree)) if value.is_nan() && *set != FuzzySet::Blank => degree,
            (set, _) => set.membership(value),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        let has_levels = |set: &FuzzySet| match set {
            FuzzySet::Among(levels) => {
                levels.iter().all(|&level| (level as usize) < self.levels.len())
            }
            _ => true,
        };
        self.terms.iter().all(|(_, set)| set.is_valid() && has_levels(set))
            && self.range.is_none_or(|[low, high]| low < high && (high - low).is_finite())
            && [0, self.terms.len()].contains(&self.unknown_degrees.len())
            && self.unknown_degrees.iter().all(|degree| (0.0..=1.0).contains(degree))
    }

    pub(super) fn rescale(&mut self, change: &Affine) {
        let is_named_by_place = self.terms.iter().map(|term| &term.0).eq(&self.names_by_place());
        self.terms.iter_mut().for_each(|term| term.1.rescale(change));
        // Beside a large origin, the ends of a narrow range can round to one number.
        self.range = self
            .range
            .map(|ends| ends.map(|end| change.apply(end)))
            .filter(|[low, high]| low < high);
        if is_named_by_place {
            self.name_terms_by_place();
        }
    }

    fn names_by_place(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (_, set) in &self.terms {
            let name = match *set {
                FuzzySet::Gaussian([centre, width]) => {
                    format!("about {}", Digits(Some(3)).beside(centre, 10.0 * width))
                }
                FuzzySet::Sigmoid([_, slope]) if self.indicator.is_some() => {
                    (slope > 0.0).to_string()
                }
                FuzzySet::Sigmoid([centre, slope]) => {
                    let side = if slope > 0.0 { "above" } else { "below" };
                    format!("{side} {}", Digits(Some(3)).beside(centre, 50.0 / slope))
                }
                _ => set.parts().0.into(),
            };
            let unique = if names.contains(&name) {
                format!("{name} set {}", names.len() + 1)
            } else {
                name
            };
            names.push(unique);
        }
        names
    }
}
