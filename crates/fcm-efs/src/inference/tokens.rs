//! The words, numbers and signs of one line of a rule base.

/// Words that end a name, unless it is in quotes.
pub(super) const KEYWORDS: [&str; 16] = [
    "if", "then", "and", "or", "is", "not", "near", "within", "by", "with", "always", "from",
    "input", "output", "classes", "set",
];
const SIGNS: &str = "(),:=+-*;";

#[derive(Clone, Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(String),
    Number(f64, &'a str),
    Sign(char),
}

/// What is left of a line. Errors are messages.
pub(super) struct Tokens<'a> {
    /// The next comes last.
    rest: Vec<Token<'a>>,
    /// In other tools' formats a name is one word, which may be one of our keywords.
    is_foreign: bool,
}

impl Token<'_> {
    fn is(&self, wanted: &str) -> bool {
        match self {
            Self::Word(word) => word.eq_ignore_ascii_case(wanted),
            Self::Sign(sign) => wanted.starts_with(*sign),
            _ => false,
        }
    }
}

impl<'a> Tokens<'a> {
    pub(super) fn of(line: &'a str) -> Result<Self, String> {
        let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
        while let Some(first) = rest.chars().next().filter(|&character| character != '#') {
            let (token, length) = match first {
                '"' => quoted(rest)?,
                '−' | '–' => (Token::Sign('-'), first.len_utf8()),
                _ if SIGNS.contains(first) => (Token::Sign(first), 1),
                _ => bare(rest),
            };
            tokens.push(token);
            rest = rest[length..].trim_start();
        }
        tokens.reverse();
        Ok(Self { rest: tokens, is_foreign: false })
    }

    pub(super) fn foreign(line: &'a str) -> Result<Self, String> {
        Ok(Self { is_foreign: true, ..Self::of(line)? })
    }

    pub(super) fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn end(&self) -> Result<(), String> {
        if self.is_empty() { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    /// Whether one of our own keywords is still to come.
    pub(super) fn has_keyword(&self, wanted: &str) -> bool {
        !self.is_foreign && self.rest.iter().any(|token| token.is(wanted))
    }

    pub(super) fn is_next(&self, wanted: &str) -> bool {
        self.rest.last().is_some_and(|token| token.is(wanted))
    }

    /// Takes a bracket, unless it holds only a name.
    pub(super) fn take_bracket_of_clause(&mut self) -> bool {
        let mut inside = self.rest.iter().rev().skip(1);
        self.is_next("(")
            && inside
                .find(|token| matches!(token, Token::Sign(_)) || token.is("is"))
                .is_none_or(|token| !token.is(")"))
            && self.take("(")
    }

    fn next_if(&mut self, is_wanted: impl Fn(&Token<'a>) -> bool) -> Option<Token<'a>> {
        self.rest.pop_if(|token| is_wanted(token))
    }

    /// Takes a keyword in any letter case, or a sign, if it comes next.
    pub(super) fn take(&mut self, wanted: &str) -> bool {
        self.next_if(|token| token.is(wanted)).is_some()
    }

    pub(super) fn expect(&mut self, wanted: &str) -> Result<(), String> {
        if self.take(wanted) { Ok(()) } else { Err(self.unexpected(&format!("{wanted:?}"))) }
    }

    pub(super) fn unexpected(&self, wanted: &str) -> String {
        let found = match self.rest.last() {
            None => return format!("expected {wanted} before the end of the line"),
            Some(Token::Sign(',')) => {
                return format!("expected {wanted}, found a comma; decimals take a point");
            }
            Some(Token::Sign(sign)) => sign.to_string(),
            Some(Token::Word(text) | Token::Number(_, text)) => (*text).to_owned(),
            Some(Token::Quoted(text)) => text.clone(),
        };
        format!("expected {wanted}, found {found:?}")
    }

    /// One word, even a keyword, in lower case.
    pub(super) fn word(&mut self) -> Result<String, String> {
        match self.next_if(|token| matches!(token, Token::Word(_))) {
            Some(Token::Word(word)) => Ok(word.to_lowercase()),
            _ => Err(self.unexpected("a word")),
        }
    }

    /// A text in quotes, or the words up to a keyword or sign.
    pub(super) fn name(&mut self) -> Result<String, String> {
        if let Some(Token::Quoted(name)) = self.next_if(|token| matches!(token, Token::Quoted(_))) {
            return Ok(name);
        }
        let (mut words, is_foreign) = (Vec::new(), self.is_foreign);
        let is_part = |token: &Token<'_>| {
            matches!(token, Token::Number(..))
                || matches!(token, Token::Word(word) if is_foreign || !is_keyword(word))
        };
        while let Some(Token::Word(word) | Token::Number(_, word)) = self.next_if(is_part) {
            words.push(word);
            if is_foreign {
                break;
            }
        }
        if words.is_empty() { Err(self.unexpected("a name")) } else { Ok(words.join(" ")) }
    }

    pub(super) fn unsigned(&mut self) -> Option<f64> {
        match self.next_if(|token| matches!(token, Token::Number(..))) {
            Some(Token::Number(number, _)) => Some(number),
            _ => None,
        }
    }

    /// -1 after a minus, and otherwise 1.
    pub(super) fn sign(&mut self) -> Option<f64> {
        if self.take("-") { Some(-1.0) } else { self.take("+").then_some(1.0) }
    }

    pub(super) fn number(&mut self) -> Result<f64, String> {
        let sign = self.sign().unwrap_or(1.0);
        self.unsigned().map(|size| sign * size).ok_or_else(|| self.unexpected("a number"))
    }

    /// Items up to a keyword or the line's end, with or without brackets and commas.
    pub(super) fn list<T>(
        &mut self,
        item: impl Fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let has_brackets = self.take("(");
        let mut items = vec![item(self)?];
        while !matches!(self.rest.last(), None | Some(Token::Sign(')')))
            && !matches!(self.rest.last(), Some(Token::Word(word)) if is_keyword(word))
        {
            let _ = self.take(",") || self.take(";");
            items.push(item(self)?);
        }
        if has_brackets { self.expect(")").map(|()| items) } else { Ok(items) }
    }
}

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// A doubled quote stands for one.
fn quoted(text: &str) -> Result<(Token<'_>, usize), String> {
    let mut end = 0;
    while text[end..].starts_with('"') {
        end += 2 + text[end + 1..].find('"').ok_or("a quote is never closed")?;
    }
    Ok((Token::Quoted(text[1..end - 1].replace("\"\"", "\"")), end))
}

/// A hyphen between two letters belongs to a word, and the sign of an exponent to its number.
fn bare(text: &str) -> (Token<'_>, usize) {
    let is_numeric = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    let is_inside = |at: usize, sign: char| match is_numeric {
        true => "+-".contains(sign) && text[..at].ends_with(['e', 'E']),
        false => {
            sign == '-'
                && text[..at].ends_with(char::is_alphabetic)
                && text[at + 1..].starts_with(char::is_alphabetic)
        }
    };
    let ends = |&(at, character): &(usize, char)| {
        character.is_whitespace()
            || "\"#−–".contains(character)
            || (SIGNS.contains(character) && !is_inside(at, character))
    };
    let word = &text[..text.char_indices().find(ends).map_or(text.len(), |(end, _)| end)];
    match word.parse::<f64>() {
        Ok(number) if is_numeric && number.is_finite() => (Token::Number(number, word), word.len()),
        _ => (Token::Word(word), word.len()),
    }
}
