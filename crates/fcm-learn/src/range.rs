use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use fcm_core::name_key;
use fcm_data::{Bounds, Decimal, parse_number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::check;

/// A name with the values that it may take. It is read and serialised as text: `NAME=V`,
/// `NAME=LOW..HIGH`, `NAME>=V`, `NAME<=V`, `NAME=+` or `NAME=-`.
///
/// ```
/// let goal: fcm_learn::NamedRange = "Fish stock>=0.4".parse()?;
/// assert_eq!((goal.name.as_str(), goal.bounds.low()), ("Fish stock", 0.4));
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
pub struct NamedRange {
    /// A concept, found as by [`Map::find`](fcm_core::Map::find).
    pub name: String,
    /// Its values.
    pub bounds: Bounds,
}

impl NamedRange {
    /// This name within these bounds.
    pub fn new(name: impl Into<String>, bounds: Bounds) -> Self {
        Self { name: name.into(), bounds }
    }
}

impl FromStr for NamedRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) =
            text.rsplit_once('=').ok_or("write it as NAME=V, NAME=LOW..HIGH or NAME>=V")?;
        let (name, (low, high)) = match (name.strip_suffix('>'), name.strip_suffix('<')) {
            (Some(name), _) => (name, (value, "")),
            (_, Some(name)) => (name, ("", value)),
            _ => (name, value.split_once("..").unwrap_or((value, value))),
        };
        let end = |text: &str, open: f64| match text.trim() {
            "" => Ok(open),
            _ => parse_number(text, Decimal::Unknown).map_err(|why| format!("{text:?} {why}")),
        };
        let bounds = match value.trim() {
            "" => return Err("a value must follow the =".into()),
            "+" => Some(Bounds::POSITIVE),
            "-" => Some(Bounds::NEGATIVE),
            _ => Bounds::new(end(low, f64::NEG_INFINITY)?, end(high, f64::INFINITY)?),
        };
        Ok(Self::new(name, bounds.ok_or("the low end must come first")?))
    }
}

impl fmt::Display for NamedRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |end: f64| if end.is_finite() { end.to_string() } else { String::new() };
        write!(f, "{}={}..{}", self.name, end(self.bounds.low()), end(self.bounds.high()))
    }
}

impl From<NamedRange> for String {
    fn from(range: NamedRange) -> Self {
        range.to_string()
    }
}

impl TryFrom<String> for NamedRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// The least and the greatest value of a concept, as agreed before anyone looks at the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConceptRange {
    /// It is matched across letter case and spaces.
    pub concept: String,
    /// In the user's units.
    pub low: f64,
    /// Above `low`.
    pub high: f64,
}

impl ConceptRange {
    /// This concept from `low` to `high`.
    pub fn new(concept: impl Into<String>, [low, high]: [f64; 2]) -> Self {
        Self { concept: concept.into(), low, high }
    }

    /// For each name, its place among the ranges.
    ///
    /// # Errors
    /// A range that is empty or given twice, or [`Error::NoRange`].
    pub fn places(ranges: &[Self], names: &[String]) -> crate::Result<Vec<usize>> {
        let mut places = HashMap::new();
        for (place, Self { concept, low, high }) in ranges.iter().enumerate() {
            let what = format!("the width of the range of {concept:?}");
            check(&what, high - low, low < high, "above 0")?;
            if places.insert(name_key(concept), place).is_some() {
                return Err(
                    fcm_core::Error::SetTwice { what: "range", concept: concept.clone() }.into()
                );
            }
        }
        let place = |name: &String| places.get(&name_key(name)).copied();
        let lacking: Vec<_> = names.iter().filter(|name| place(name).is_none()).cloned().collect();
        if lacking.is_empty() {
            Ok(names.iter().filter_map(place).collect())
        } else {
            Err(Error::NoRange(lacking))
        }
    }

    /// What is still taken: noise or a new record may carry a value a quarter of the width past an end.
    pub(crate) fn tolerated(&self) -> [f64; 2] {
        let leeway = (self.high - self.low) / 4.0;
        [self.low - leeway, self.high + leeway]
    }

    pub(crate) fn check_value(&self, value: f64) -> crate::Result<()> {
        let [least, most] = self.tolerated();
        if (least..=most).contains(&value) {
            Ok(())
        } else {
            Err(Error::OutsideAgreedRange { range: self.clone(), value })
        }
    }
}
