use std::fmt;
use std::str::FromStr;

use fcm_data::{Bounds, Decimal, parse_number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
