//! What an `@attribute` line declares.

use std::collections::HashSet;

use fcm_data::Row;

use super::date_pattern::DatePattern;
use super::token::{self, Split, Token};
use crate::error::{quoted, quoted_list};
use crate::{ColumnKind, Error, Result};

pub(super) struct Attribute {
    pub(super) name: String,
    values: Values,
}

enum Values {
    Numeric,
    Nominal {
        listed: Vec<String>,
        allowed: HashSet<String>,
    },
    Text,
    /// Without a pattern, they are in ISO 8601 already.
    Dates(Option<DatePattern>),
}

impl Attribute {
    pub(super) fn parse(declaration: &str) -> Result<Self> {
        let (name, kind) = token::first(declaration, |c| c.is_whitespace() || c == '{')?;
        let (word, pattern) = token::first(kind, |c| c.is_whitespace() || c == '%')?;
        let values = match (word.text.to_ascii_lowercase().as_str(), kind.strip_prefix('{')) {
            _ if name.text.is_empty() => return Err(Error::malformed("the attribute has no name")),
            (_, Some(labels)) => nominal(labels)?,
            ("numeric" | "real" | "integer", _) => Values::Numeric,
            ("string", _) => Values::Text,
            ("date", _) => match token::first(pattern, |c| c == '%')?.0.text.as_str() {
                "" => Values::Dates(None),
                pattern => Values::Dates(Some(DatePattern::new(pattern)?)),
            },
            _ => {
                let message =
                    format!("the type {} is not numeric, nominal, string or date", quoted(kind));
                return Err(Error::malformed(message));
            }
        };
        Ok(Self { name: name.text, values })
    }

    pub(super) fn kind(&self) -> ColumnKind {
        match self.values {
            Values::Numeric => ColumnKind::Numbers,
            Values::Nominal { .. } | Values::Text => ColumnKind::Labels,
            Values::Dates(_) => ColumnKind::Dates,
        }
    }

    /// Adds what a sparse row means by leaving it out.
    pub(super) fn push_omitted(&self, row: &mut Row) {
        match &self.values {
            Values::Numeric => row.push_number(0.0),
            Values::Nominal { listed, .. } => {
                row.push_text(listed.first().map_or("", String::as_str))
            }
            Values::Text | Values::Dates(_) => row.push_text(""),
        }
    }

    pub(super) fn push(&self, Token { text, is_quoted }: &Token, row: &mut Row) -> Result<()> {
        match (&self.values, text.as_str(), is_quoted) {
            (_, "?", false) => row.push_text(""),
            (_, "", false) => {
                return Err(Error::malformed("a value is empty; write ? for a missing one"));
            }
            (Values::Numeric, ..) => match text.parse::<f64>() {
                Ok(number) if number.is_finite() => row.push_number(number),
                _ => row.push_text(text),
            },
            (Values::Nominal { listed, allowed }, ..) if !allowed.contains(text.trim()) => {
                let (text, name, listed) = (quoted(text), quoted(&self.name), quoted_list(listed));
                return Err(Error::malformed(format!(
                    "{text} is not among the values that {name} declares: {listed}"
                )));
            }
            (Values::Dates(Some(pattern)), ..) => row.push_text(&pattern.to_iso(text)?),
            _ => row.push_text(text),
        }
        Ok(())
    }
}

fn nominal(labels: &str) -> Result<Values> {
    let (mut tokens, _) = token::list(labels, Split::AtCommas)?;
    if tokens.len() == 1 {
        tokens = token::list(labels, Split::AtSpacesToo)?.0;
    }
    let listed: Vec<_> = tokens.into_iter().map(|token| token.text.trim().to_owned()).collect();
    Ok(Values::Nominal { allowed: listed.iter().cloned().collect(), listed })
}
