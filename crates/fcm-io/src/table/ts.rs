//! The `.ts` files of the UCR and UEA archives, in which a line is a series, as a long table.
//!
//! Its columns are `series` and `step`, which count from 1; `value`, or `value 1`, `value 2` and so on; and
//! any `class` or `target`.

use fcm_data::Row;

use super::{ColumnKind, Sheet};
use crate::error::{Within, quoted};
use crate::{Error, Result, limits};

const SERIES: &str = "series";

/// What the lines above `@data` say.
#[derive(Default)]
struct Declarations<'a> {
    dimensions: Option<usize>,
    length: Option<usize>,
    has_unequal_lengths: bool,
    classes: Option<Vec<&'a str>>,
    has_target: bool,
}

/// A line of data.
struct Case<'a> {
    /// NaN is missing.
    dimensions: Vec<Vec<f64>>,
    label: Option<&'a str>,
}

pub(super) fn read(text: &str) -> Result<Sheet> {
    let mut lines = (1_usize..)
        .zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']));
    let mut declared = Declarations::read(&mut lines)?;
    let (mut sheet, mut row_number) =
        (Sheet { series_column: Some(SERIES), ..Sheet::default() }, 1);
    for (series, (number, line)) in (1_usize..).zip(lines) {
        let case = declared.case(line).within(format_args!("line {number}"))?;
        if series == 1 {
            let (names, kinds): (Vec<_>, _) = declared.columns().into_iter().unzip();
            sheet.declared = kinds;
            sheet.push(Row::from_cells(row_number, names))?;
        }
        for step in 0..case.dimensions.iter().map(Vec::len).max().unwrap_or(0) {
            row_number += 1;
            sheet.push(case.row(row_number, series, step, declared.has_target))?;
        }
    }
    match row_number {
        1 => Err(Error::malformed("there is no series below @data; the file is cut off")),
        _ => Ok(sheet),
    }
}

impl<'a> Declarations<'a> {
    fn read(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Self> {
        let mut declared = Self::default();
        for (number, line) in lines {
            if line.eq_ignore_ascii_case("@data") {
                return Ok(declared);
            }
            declared.add(line).within(format_args!("line {number}"))?;
        }
        Err(Error::malformed("there is no @data line; the file is cut off"))
    }

    fn add(&mut self, line: &'a str) -> Result<()> {
        let mut words = line.split_whitespace();
        let (keyword, value) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
        let expected = |what| Error::malformed(format!("expected {what}, found {}", quoted(line)));
        let flag = || value.to_ascii_lowercase().parse().map_err(|_| expected("true or false"));
        let count = || value.parse().map_err(|_| expected("a count"));
        match keyword.to_ascii_lowercase().as_str() {
            "@problemname" | "@missing" => {}
            "@timestamps" if flag()? => {
                return Err(Error::malformed(
                    "series with time stamps are not supported in this format; give them as a long table",
                ));
            }
            "@timestamps" => {}
            "@univariate" => self.dimensions = if flag()? { Some(1) } else { self.dimensions },
            "@dimension" | "@dimensions" => self.dimensions = Some(count()?),
            "@equallength" => self.has_unequal_lengths = !flag()?,
            "@serieslength" => self.length = Some(count()?),
            "@classlabel" => self.classes = flag()?.then(|| words.collect()),
            "@targetlabel" => self.has_target = flag()?,
            _ => return Err(expected("a declaration of the .ts format, or @data")),
        }
        match self.has_target && self.classes.is_some() {
            true => Err(Error::malformed("series cannot have both a class and a target")),
            false => Ok(()),
        }
    }

    fn columns(&self) -> Vec<(String, ColumnKind)> {
        let mut columns =
            vec![(SERIES.into(), ColumnKind::Labels), ("step".into(), ColumnKind::Numbers)];
        let count = self.dimensions.unwrap_or(1);
        let name = |number| if count == 1 { "value".into() } else { format!("value {number}") };
        columns.extend((1..=count).map(|number| (name(number), ColumnKind::Numbers)));
        columns.extend(self.classes.is_some().then(|| ("class".into(), ColumnKind::Labels)));
        columns.extend(self.has_target.then(|| ("target".into(), ColumnKind::Numbers)));
        columns
    }

    /// The first case settles the number of dimensions, if nothing has.
    fn case(&mut self, line: &'a str) -> Result<Case<'a>> {
        let (mut values, mut label) = (line, None);
        if self.has_target || self.classes.is_some() {
            let (before, last) = line.rsplit_once(':').ok_or_else(|| {
                Error::malformed("this series has no label after a colon; the file may be cut off")
            })?;
            (values, label) = (before, Some(self.label(last.trim())?));
        }
        let marks = values.bytes().filter(|byte| matches!(byte, b',' | b':')).count();
        limits::check("cells in the table", marks, limits::TABLE_CELLS)?;
        let dimension = |text: &str| text.split(',').map(number).collect::<Result<Vec<_>>>();
        let dimensions = values.split(':').map(dimension).collect::<Result<Vec<_>>>()?;
        let differs = |what, found, expected| {
            Err(Error::malformed(format!("expected {expected} {what}, found {found}")))
        };
        let expected = *self.dimensions.get_or_insert(dimensions.len());
        if dimensions.len() != expected {
            return differs("dimensions", dimensions.len(), expected);
        }
        if let Some(length) = self.length.filter(|_| !self.has_unequal_lengths)
            && let Some(other) = dimensions.iter().find(|values| values.len() != length)
        {
            return differs("values, as @seriesLength says", other.len(), length);
        }
        Ok(Case { dimensions, label })
    }

    /// A class is spelt as it was declared, and a missing label is empty.
    fn label(&self, text: &'a str) -> Result<&'a str> {
        let Some(classes) = &self.classes else {
            return number(text).map(|target| if target.is_nan() { "" } else { text });
        };
        let exact = classes.iter().find(|class| **class == text);
        match exact.or_else(|| classes.iter().find(|class| class.eq_ignore_ascii_case(text))) {
            Some(class) => Ok(class),
            None if text == "?" => Ok(""),
            None => Err(Error::malformed(format!(
                "{} is none of the classes that @classLabel lists",
                quoted(text)
            ))),
        }
    }
}

impl Case<'_> {
    /// A dimension that has ended is blank.
    fn row(&self, number: usize, series: usize, step: usize, has_target: bool) -> Row {
        let mut row = Row::new(number);
        row.push_text(&series.to_string());
        row.push_number((step + 1) as f64);
        for values in &self.dimensions {
            match values.get(step).filter(|value| !value.is_nan()) {
                Some(&value) => row.push_number(value),
                None => row.push_text(""),
            }
        }
        match self.label.map(|label| (label, label.parse())) {
            Some((_, Ok(target))) if has_target => row.push_number(target),
            Some((label, _)) => row.push_text(label),
            None => {}
        }
        row
    }
}

/// NaN for `?` and `NaN`.
fn number(text: &str) -> Result<f64> {
    let text = text.trim();
    let parsed = if text == "?" { Some(f64::NAN) } else { text.parse().ok() };
    parsed
        .filter(|number: &f64| !number.is_infinite())
        .ok_or_else(|| Error::malformed(format!("expected a number or ?, found {}", quoted(text))))
}
