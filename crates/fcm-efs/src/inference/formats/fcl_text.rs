//! The words and statements of FCL, which may run over several lines or share one.

use crate::inference::ParseError;
use crate::inference::builder::{Parsed, at_line};

/// The text, with only the line breaks of its comments.
pub(super) fn without_comments(text: &str) -> Result<String, ParseError> {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['(', '/', '#']) {
        kept.push_str(&rest[..at]);
        rest = &rest[at..];
        let marks = [("(*", "*)"), ("/*", "*/"), ("//", "\n"), ("#", "\n")];
        let Some((start, end)) = marks.into_iter().find(|(start, _)| rest.starts_with(start))
        else {
            kept.push_str(&rest[..1]);
            rest = &rest[1..];
            continue;
        };
        let length = match rest[start.len()..].find(end) {
            Some(inside) => start.len() + inside + end.len(),
            None if end == "\n" => rest.len(),
            None => {
                return Err(at_line(1 + kept.matches('\n').count())(
                    "the comment is never closed".into(),
                ));
            }
        };
        kept.push(' ');
        kept.extend(rest[..length].matches('\n'));
        rest = &rest[length..];
    }
    Ok(kept + rest)
}

/// What is left of a text.
pub(super) struct Cursor<'a> {
    rest: &'a str,
    /// The line at which `rest` begins.
    next_line: usize,
    /// The line at which the last word or statement began.
    line: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut cursor = Self { rest: text, next_line: 1, line: 1 };
        cursor.advance(0);
        cursor
    }

    /// The line of what was read last, or of what could not be.
    pub(super) fn line(&self) -> usize {
        self.line
    }

    pub(super) fn is_at_end(&mut self) -> bool {
        self.line = self.next_line;
        self.rest.is_empty()
    }

    /// Whether a word, in any letter case, or a sign comes next.
    pub(super) fn is_next(&self, wanted: &str) -> bool {
        match wanted.starts_with(is_in_word) {
            true => first_word(self.rest).eq_ignore_ascii_case(wanted),
            false => self.rest.starts_with(wanted),
        }
    }

    pub(super) fn take(&mut self, wanted: &str) -> bool {
        self.is_next(wanted).then(|| self.advance(wanted.len())).is_some()
    }

    pub(super) fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.take(wanted) { Ok(()) } else { Err(self.unexpected(&format!("{wanted:?}"))) }
    }

    pub(super) fn word(&mut self) -> Parsed<&'a str> {
        match first_word(self.rest).len() {
            0 => Err(self.unexpected("a word")),
            length => Ok(self.advance(length)),
        }
    }

    /// What stands between this sign and the next semicolon.
    pub(super) fn value(&mut self, sign: &str) -> Parsed<&'a str> {
        self.expect(sign)?;
        // A colon shows that the next statement has begun.
        let length = self.rest.find([';', ':']).filter(|&at| self.rest[at..].starts_with(';'));
        let is_initialised =
            sign == ":" && self.rest[first_word(self.rest).len()..].trim_start().starts_with(":=");
        let length = length.ok_or(match is_initialised {
            true => "an initial value is not supported; an output takes DEFAULT",
            false => "the statement does not end in a semicolon",
        })?;
        Ok(self.advance(length + 1)[..length].trim_end())
    }

    /// A rule's words, and whether a semicolon ended them. Without one, they end where the next rule or the
    /// block's end begins a line.
    pub(super) fn rule(&mut self) -> (&'a str, bool) {
        let ends = |&(at, mark): &(usize, &str)| {
            let next = first_word(self.rest[at + 1..].trim_start_matches([' ', '\t']));
            mark == ";"
                || ["RULE", "END_RULEBLOCK"].iter().any(|word| word.eq_ignore_ascii_case(next))
        };
        let (length, mark) =
            self.rest.match_indices([';', '\n']).find(ends).unwrap_or((self.rest.len(), ""));
        (&self.advance(length + mark.len())[..length], mark == ";")
    }

    /// Takes so many bytes, and the spaces after them.
    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = (&self.rest[..length], self.rest[length..].trim_start());
        self.line = self.next_line;
        self.next_line += self.rest[..self.rest.len() - rest.len()].matches('\n').count();
        self.rest = rest;
        taken
    }

    fn unexpected(&mut self, wanted: &str) -> String {
        match self.rest.split_whitespace().next() {
            Some(found) => {
                self.line = self.next_line;
                format!("expected {wanted}, found {:?}", found.chars().take(30).collect::<String>())
            }
            None => format!("expected {wanted} before the end of the file"),
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "_.".contains(character)
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|character| !is_in_word(character)).unwrap_or(text.len())]
}
