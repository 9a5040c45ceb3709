//! Weka's ARFF, dense or sparse, as a table with a header.

use fcm_data::Row;

use super::Sheet;
use crate::error::{Within, quoted};
use crate::{ColumnKind, Error, Result};

struct Attribute {
    name: String,
    kind: ColumnKind,
    /// What a sparse row means by leaving it out.
    zero: String,
}

/// A text without its quotes, and whether it had any.
type Token = (String, bool);

pub(super) fn read(text: &str) -> Result<Sheet> {
    let lines = (1..)
        .zip(text.lines().map(str::trim))
        .filter(|own| !own.1.is_empty() && !own.1.starts_with('%'));
    let (mut attributes, mut sheet) = (Vec::new(), Sheet::default());
    for (number, line) in lines {
        let place = format_args!("row {number}");
        if !sheet.declared.is_empty() {
            sheet.push(data_row(number, line, &attributes).within(place)?)?;
            continue;
        }
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match keyword.to_ascii_lowercase().as_str() {
            "@relation" => {}
            "@attribute" => attributes.push(attribute(rest.trim()).within(place)?),
            "@data" if !attributes.is_empty() => {
                sheet.push(Row::from_cells(number, attributes.iter().map(|own| &own.name)))?;
                sheet.declared = attributes.iter().map(|own| own.kind).collect();
            }
            _ => {
                return Err(Error::malformed(format!(
                    "expected @attribute, found {}",
                    quoted(line)
                ))
                .within(place));
            }
        }
    }
    if sheet.declared.is_empty() {
        return Err(Error::malformed("there is no @data line; the file is cut off"));
    }
    Ok(sheet)
}

fn attribute(declaration: &str) -> Result<Attribute> {
    let ((name, _), kind) = token(declaration, |c| c.is_whitespace() || c == '{')?;
    let word = kind.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let (kind, zero) = match (word.as_str(), kind.strip_prefix('{')) {
        _ if name.is_empty() => return Err(Error::malformed("the attribute has no name")),
        (_, Some(values)) => (ColumnKind::Labels, token(values, |c| c == ',' || c == '}')?.0.0),
        ("numeric" | "real" | "integer", _) => (ColumnKind::Numbers, "0".into()),
        ("string" | "date", _) => (ColumnKind::Labels, String::new()),
        _ => {
            let message =
                format!("the type {} is not numeric, nominal, string or date", quoted(kind));
            return Err(Error::malformed(message));
        }
    };
    Ok(Attribute { name, kind, zero })
}

fn data_row(number: usize, line: &str, attributes: &[Attribute]) -> Result<Row> {
    let cells = match line.strip_prefix('{') {
        Some(sparse) => sparse_cells(sparse, attributes)?,
        None => dense_cells(line)?,
    };
    if cells.len() != attributes.len() {
        let (found, expected) = (cells.len(), attributes.len());
        return Err(Error::malformed(format!(
            "there are {found} values for {expected} attributes"
        )));
    }
    let mut row = Row::new(number);
    for ((text, is_quoted), attribute) in cells.iter().zip(attributes) {
        match text.parse::<f64>() {
            Ok(value) if attribute.kind == ColumnKind::Numbers && value.is_finite() => {
                row.push_number(value)
            }
            _ if text.is_empty() && !is_quoted => {
                return Err(Error::malformed("a value is empty; write ? for a missing one"));
            }
            _ => row.push_text(text),
        }
    }
    Ok(row)
}

fn dense_cells(mut rest: &str) -> Result<Vec<Token>> {
    let mut cells = Vec::new();
    while !rest.is_empty() && !rest.starts_with('%') {
        let (cell, after) = token(rest, |c| matches!(c, ',' | '\t' | '%'))?;
        cells.push(cell);
        rest = after.strip_prefix(',').unwrap_or(after).trim_start();
    }
    Ok(cells)
}

fn sparse_cells(mut rest: &str, attributes: &[Attribute]) -> Result<Vec<Token>> {
    let mut cells: Vec<_> = attributes.iter().map(|own| (own.zero.clone(), true)).collect();
    while !rest.trim_start().starts_with('}') {
        let ((index, _), after) = token(rest, char::is_whitespace)?;
        let cell = index.parse::<usize>().ok().and_then(|at| cells.get_mut(at));
        let wrong = || {
            Error::malformed(format!(
                "expected an attribute's index or }}, found {}",
                quoted(&index)
            ))
        };
        (*cell.ok_or_else(wrong)?, rest) = token(after, |c| c == ',' || c == '}')?;
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
    match rest.trim_start()[1..].trim_start().chars().next() {
        None | Some('%') => Ok(cells),
        _ => Err(Error::malformed("weights on rows are not supported")),
    }
}

/// The first token, and what follows it.
fn token(text: &str, is_end: impl Fn(char) -> bool) -> Result<(Token, &str)> {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (own, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
        return Ok(((own.trim_end().to_owned(), false), rest.trim_start()));
    };
    let (mut own, mut chars) = (String::new(), text[1..].chars());
    while let Some(next) = chars.next() {
        match next {
            _ if next == quote => return Ok(((own, true), chars.as_str().trim_start())),
            '\\' => own.extend(chars.next().map(|c| if "nrt".contains(c) { ' ' } else { c })),
            _ => own.push(next),
        }
    }
    Err(Error::malformed("a quote is never closed"))
}
