//! Weka's ARFF, dense or sparse, as a table with a header.

mod attribute;
mod date_pattern;
mod token;

use attribute::Attribute;
use fcm_data::Row;
use token::{Split, Token};

use super::Sheet;
use crate::error::{Within, quoted};
use crate::{Error, Result};

/// A line of data.
struct Instance {
    /// `None` for what a sparse row leaves out.
    values: Vec<Option<Token>>,
    weight: f64,
}

pub(super) fn read(text: &str) -> Result<Sheet> {
    let mut lines = (1..)
        .zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('%'));
    let (header_line, attributes) = declarations(&mut lines)?;
    let mut sheet =
        Sheet { declared: attributes.iter().map(Attribute::kind).collect(), ..Sheet::default() };
    sheet.push(Row::from_cells(header_line, attributes.iter().map(|attribute| &attribute.name)))?;
    let mut first_weight = None;
    for (number, line) in lines {
        let place = format_args!("row {number}");
        let instance = Instance::parse(line, attributes.len()).within(place)?;
        if *first_weight.get_or_insert(instance.weight) != instance.weight {
            let message = "weights on rows are not supported, unless all are the same; remove them";
            return Err(Error::malformed(message).within(place));
        }
        sheet.push(instance.to_row(number, &attributes)?)?;
    }
    Ok(sheet)
}

/// The number of the `@data` line, and the attributes above it.
fn declarations<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Result<(usize, Vec<Attribute>)> {
    let mut attributes = Vec::new();
    for (number, line) in lines {
        let place = format_args!("row {number}");
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match keyword.to_ascii_lowercase().as_str() {
            "@relation" => {}
            "@attribute" => attributes.push(Attribute::parse(rest.trim()).within(place)?),
            "@data" if !attributes.is_empty() => return Ok((number, attributes)),
            _ => {
                let message = format!("expected @attribute, found {}", quoted(line));
                return Err(Error::malformed(message).within(place));
            }
        }
    }
    Err(Error::malformed("there is no @data line; the file is cut off"))
}

impl Instance {
    fn parse(line: &str, width: usize) -> Result<Self> {
        let (values, rest) = match line.strip_prefix('{') {
            Some(sparse) => sparse_values(sparse, width)?,
            None => dense_values(line, width)?,
        };
        Ok(Self { values, weight: weight(rest)? })
    }

    fn to_row(&self, number: usize, attributes: &[Attribute]) -> Result<Row> {
        let mut row = Row::new(number);
        for (column, (value, attribute)) in self.values.iter().zip(attributes).enumerate() {
            match value {
                Some(token) => attribute.push(token, &mut row).within(row.place(column))?,
                None => attribute.push_omitted(&mut row),
            }
        }
        Ok(row)
    }
}

/// The values, and what follows them.
fn dense_values(line: &str, width: usize) -> Result<(Vec<Option<Token>>, &str)> {
    let by_commas = token::list(line, Split::AtCommas)?;
    let found = by_commas.0.len();
    let (values, rest) =
        if found == width { by_commas } else { token::list(line, Split::AtSpacesToo)? };
    if values.len() != width {
        return Err(Error::malformed(format!("there are {found} values for {width} attributes")));
    }
    Ok((values.into_iter().map(Some).collect(), rest))
}

fn sparse_values(mut rest: &str, width: usize) -> Result<(Vec<Option<Token>>, &str)> {
    let mut values = vec![None; width];
    loop {
        if let Some(after) = rest.trim_start().strip_prefix('}') {
            return Ok((values, after));
        }
        let (index, after) = token::first(rest, char::is_whitespace)?;
        let Some(slot) = index.text.parse::<usize>().ok().and_then(|at| values.get_mut(at)) else {
            let found = quoted(&index.text);
            return Err(Error::malformed(format!(
                "expected an attribute's index or }}, found {found}"
            )));
        };
        let (value, after) = token::first(after, |c| c == ',' || c == '}')?;
        (*slot, rest) = (Some(value), after.strip_prefix(',').unwrap_or(after));
    }
}

/// What may follow a row's values: a weight in braces, and a comment.
fn weight(rest: &str) -> Result<f64> {
    let text = rest.split('%').next().unwrap_or_default().trim().trim_start_matches(',').trim();
    let braced = || text.strip_prefix('{')?.strip_suffix('}')?.trim().parse::<f64>().ok();
    let weight = if text.is_empty() { Some(1.0) } else { braced().filter(|&weight| weight > 0.0) };
    weight.ok_or_else(|| {
        Error::malformed(format!("expected the row's end or its weight, found {}", quoted(text)))
    })
}
