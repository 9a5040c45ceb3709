//! The words of an ARFF line.

use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Token {
    /// Without its quotes.
    pub(super) text: String,
    pub(super) is_quoted: bool,
}

/// What ends a value that has no quotes. Weka ends it at a space, but files that people type have
/// spaces inside values and commas between them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    AtCommas,
    AtSpacesToo,
}

/// The values up to a brace or a comment, and what is left from there.
pub(super) fn list(text: &str, split: Split) -> Result<(Vec<Token>, &str)> {
    let is_end =
        |c| matches!(c, ',' | '\t' | '%' | '{' | '}') || (c == ' ' && split == Split::AtSpacesToo);
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() && !rest.starts_with(['%', '{', '}']) {
        let (token, after) = first(rest, is_end)?;
        tokens.push(token);
        rest = after.strip_prefix(',').unwrap_or(after).trim_start();
    }
    Ok((tokens, rest))
}

/// The first token, and what follows it.
pub(super) fn first(text: &str, is_end: impl Fn(char) -> bool) -> Result<(Token, &str)> {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (word, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
        return Ok((
            Token { text: word.trim_end().to_owned(), is_quoted: false },
            rest.trim_start(),
        ));
    };
    let (mut inner, mut chars) = (String::new(), text[1..].chars());
    while let Some(next) = chars.next() {
        match next {
            _ if next == quote => {
                return Ok((Token { text: inner, is_quoted: true }, chars.as_str().trim_start()));
            }
            '\\' => inner.extend(chars.next().map(|c| if "nrt".contains(c) { ' ' } else { c })),
            _ => inner.push(next),
        }
    }
    Err(Error::malformed("a quote is never closed"))
}
