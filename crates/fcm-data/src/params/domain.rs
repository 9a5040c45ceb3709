//! The values that one setting takes.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use serde_json::{Value, json};

use crate::{Decimal, parse_number};

/// The least and the greatest value of a number.
pub type Limits = (Bound<f64>, Bound<f64>);

/// The values that a setting takes. It displays as words that can follow "it must be".
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Domain {
    /// `none`, as for an `Option`.
    None,
    /// `true` or `false`.
    Flag,
    /// A whole number.
    Whole(Limits),
    /// A finite number.
    Number(Limits),
    /// Any text.
    Text,
    /// This word: an enum's variant.
    Word(String),
    /// `WORD:VALUE`: a variant with its content.
    Tagged(String, Box<Self>),
    /// Several values, with commas between.
    List(Box<Self>),
    /// The first of these that fits.
    Either(Vec<Self>),
    /// Any JSON that the setting's type reads.
    Json,
}

impl Domain {
    /// From a JSON Schema, as schemars writes it.
    pub(super) fn of(schema: &Value) -> Self {
        let each = |key: &str, domain: &dyn Fn(&Value) -> Self| {
            schema[key].as_array().map(|all| Self::Either(all.iter().map(domain).collect()))
        };
        let word =
            |value: &Value| value.as_str().map_or(Self::None, |word| Self::Word(word.into()));
        (schema.get("const").map(word))
            .or_else(|| each("enum", &word))
            .or_else(|| each("oneOf", &Self::of))
            .or_else(|| each("anyOf", &Self::of))
            .or_else(|| each("type", &|name| Self::of_type(name, schema)))
            .unwrap_or_else(|| Self::of_type(&schema["type"], schema))
    }

    fn of_type(name: &Value, schema: &Value) -> Self {
        let bound = |included: &str, excluded: &str| {
            (schema[excluded].as_f64().map(Bound::Excluded))
                .or(schema[included].as_f64().map(Bound::Included))
                .unwrap_or(Bound::Unbounded)
        };
        let limits = (bound("minimum", "exclusiveMinimum"), bound("maximum", "exclusiveMaximum"));
        let only_field = (schema["properties"].as_object())
            .filter(|fields| fields.len() == 1 && schema["additionalProperties"] == false)
            .and_then(|fields| fields.iter().next());
        match (name.as_str().unwrap_or_default(), only_field) {
            ("null", _) => Self::None,
            ("boolean", _) => Self::Flag,
            ("integer", _) => Self::Whole(limits),
            ("number", _) => Self::Number(limits),
            ("string", _) => Self::Text,
            ("array", _) => Self::List(Self::of(&schema["items"]).into()),
            ("object", Some((tag, content))) => Self::Tagged(tag.clone(), Self::of(content).into()),
            _ => Self::Json,
        }
    }

    /// A value, or the text of one, in the form that serde reads. `None` if it is outside.
    pub fn admit(&self, value: &Value) -> Option<Value> {
        let text = value.as_str().map(str::trim);
        let is = |word: &str| text.is_some_and(|text| is_same_word(text, word));
        let number = || value.as_f64().or_else(|| parse_number(text?, Decimal::Unknown).ok());
        match self {
            Self::None => (value.is_null() || is("none")).then_some(Value::Null),
            Self::Flag => {
                (value.as_bool()).or_else(|| text?.to_lowercase().parse().ok()).map(Value::Bool)
            }
            Self::Whole(limits) => {
                let number =
                    number().filter(|number| number.fract() == 0.0 && limits.contains(number));
                // A seed has more digits than a float holds.
                let exact = value.as_u64().or_else(|| text?.parse().ok()).map(Value::from);
                number.and_then(|number| {
                    exact.or((number.abs() < 1e15).then(|| json!(number as i64)))
                })
            }
            Self::Number(limits) => {
                number().filter(|number| limits.contains(number)).map(Value::from)
            }
            Self::Text => value.is_string().then(|| value.clone()),
            Self::Word(word) => is(word).then(|| json!(word)),
            Self::Tagged(tag, content) => {
                let typed = text.and_then(|text| text.split_once(':'));
                let inner = match typed.filter(|(word, _)| is_same_word(word, tag)) {
                    Some((_, rest)) => json!(rest),
                    None => parsed(value).get(tag)?.clone(),
                };
                Some(json!({ tag: content.admit(&inner)? }))
            }
            Self::List(item) => item.admit_each(value),
            Self::Either(all) => all.iter().find_map(|domain| domain.admit(value)),
            Self::Json => Some(parsed(value)),
        }
    }

    fn admit_each(&self, list: &Value) -> Option<Value> {
        let items = match parsed(list) {
            Value::Array(items) => items,
            only => vec![only],
        };
        let one_or_several = |item: &Value| match self.admit(item) {
            Some(only) => Some(vec![only]),
            None => item.as_str()?.split(',').map(|part| self.admit(&json!(part))).collect(),
        };
        Some(items.iter().map(one_or_several).collect::<Option<Vec<_>>>()?.concat().into())
    }

    fn alternatives(&self) -> Vec<String> {
        match self {
            Self::Either(all) => all.iter().flat_map(Self::alternatives).collect(),
            only => vec![only.to_string()],
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Flag => f.write_str("true or false"),
            Self::Whole(limits) => write!(f, "a whole number{}", in_words(limits)),
            Self::Number(limits) => write!(f, "a number{}", in_words(limits)),
            Self::Text => f.write_str("text"),
            Self::Word(word) => f.write_str(word),
            Self::Tagged(tag, content) => write!(f, "{tag}:<{content}>"),
            Self::List(item) if **item == Self::Text => {
                f.write_str("text, or a JSON list of texts")
            }
            Self::List(item) => write!(f, "a list, each {item}"),
            Self::Json => f.write_str("JSON"),
            Self::Either(_) => match &self.alternatives()[..] {
                [first @ .., last] if !first.is_empty() => {
                    write!(f, "{} or {last}", first.join(", "))
                }
                all => f.write_str(&all.concat()),
            },
        }
    }
}

fn in_words(limits: &Limits) -> String {
    use Bound::{Excluded, Included, Unbounded};
    let figure = |number: f64| match number.abs() < 1e9 {
        true => super::as_typed(&json!(number)),
        false => format!("{number:e}"),
    };
    let low = match limits.0 {
        Included(low) => format!(" from {}", figure(low)),
        Excluded(low) => format!(" above {}", figure(low)),
        Unbounded => String::new(),
    };
    match *limits {
        (Included(_), Included(high)) => format!("{low} to {}", figure(high)),
        (_, Included(high)) => format!("{low} up to {}", figure(high)),
        (Unbounded, Excluded(high)) => format!(" below {}", figure(high)),
        (_, Excluded(high)) => format!("{low} and below {}", figure(high)),
        (_, Unbounded) => low,
    }
}

/// Text that spells a JSON object or array is taken as that.
fn parsed(value: &Value) -> Value {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

fn is_same_word(typed: &str, word: &str) -> bool {
    let letters = |text: &str| text.trim().replace(['_', '-'], "");
    letters(typed).eq_ignore_ascii_case(&letters(word))
}
