//! Turns one column into features.

use std::collections::HashMap;
use std::f64::consts::TAU;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::reading::{as_labels, cell_error, dates, key};
use super::roles::Role;
use super::{Encoded, MAX_FEATURES, MAX_VALUES, find};
use crate::{Column, DateOrder, Error, Frame, Result, Samples};

/// Rarer categories than these share the features of an unseen one.
const MOST_CATEGORIES: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Encoder {
    /// The value, and a flag for a missing one if training had any.
    Number { name: String, median: f64, has_flag: bool },
    /// An indicator for each level. A missing value is the level "". Any other gets `shares`, the
    /// levels' shares in training, and so counts as average.
    Category { name: String, levels: Vec<(String, f64)> },
    /// Each part with its mean, which a missing date gets.
    Date { name: String, order: Option<DateOrder>, parts: Vec<(DatePart, f64)> },
}

/// The date itself is no feature: a model would learn single days by heart, and later ones lie
/// outside all that it has seen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum DatePart {
    Weekend,
    Morning,
    Midnight,
    Spring,
    Winter,
}

/// Where one column's features go, among those of all rows.
struct Sink<'a> {
    samples: &'a mut Samples,
    first: usize,
}

impl Encoder {
    pub(super) fn fit(frame: &Frame, column: &Column, role: Role, rows: &[usize]) -> Result<Self> {
        let name = column.name.clone();
        Ok(match (role, column.values.numbers()) {
            (Role::Date { .. }, _) => {
                let (all, order) = dates(frame, column, None)?;
                let dates: Vec<_> = rows.iter().filter_map(|&row| all[row]).collect();
                let mean = |part: DatePart| {
                    (
                        part,
                        dates.iter().map(|&own| part.of(own)).sum::<f64>()
                            / dates.len().max(1) as f64,
                    )
                };
                Self::Date {
                    name,
                    order,
                    parts: DatePart::useful_for(&dates).into_iter().map(mean).collect(),
                }
            }
            (Role::Number, Some(numbers)) => {
                let mut known: Vec<_> =
                    rows.iter().map(|&row| numbers[row]).filter(|own| !own.is_nan()).collect();
                let (has_flag, middle) = (known.len() < rows.len(), known.len() / 2);
                let median = if known.is_empty() {
                    0.0
                } else {
                    *known.select_nth_unstable_by(middle, f64::total_cmp).1
                };
                Self::Number { name, median, has_flag }
            }
            _ => {
                let (labels, mut counts) = (as_labels(&column.values), HashMap::<_, usize>::new());
                let keys: Vec<_> = labels.levels().iter().map(|own| key(own)).collect();
                for &row in rows {
                    *counts
                        .entry(labels.codes()[row].map_or("", |code| &keys[code as usize]))
                        .or_default() += 1;
                }
                let mut counts: Vec<_> = counts.into_iter().collect();
                counts.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(b.0)));
                let level = |&(level, count): &(&str, usize)| {
                    (level.to_owned(), count as f64 / rows.len() as f64)
                };
                Self::Category {
                    name,
                    levels: counts.iter().take(MOST_CATEGORIES).map(level).collect(),
                }
            }
        })
    }

    pub(super) fn name(&self) -> &str {
        let (Self::Number { name, .. } | Self::Category { name, .. } | Self::Date { name, .. }) =
            self;
        name
    }

    pub(super) fn is_numeric(&self) -> bool {
        matches!(self, Self::Number { .. })
    }

    pub(super) fn width(&self) -> usize {
        match self {
            Self::Number { has_flag, .. } => 1 + usize::from(*has_flag),
            Self::Category { levels, .. } => levels.len(),
            Self::Date { parts, .. } => parts.len(),
        }
    }

    pub(super) fn feature_names(&self) -> Vec<String> {
        match self {
            Self::Number { name, .. } => {
                [name.clone(), format!("{name} is missing")][..self.width()].to_vec()
            }
            Self::Category { name, levels } => {
                levels.iter().map(|own| format!("{name}={}", own.0)).collect()
            }
            Self::Date { name, parts, .. } => {
                parts.iter().map(|own| format!("{name}: {:?}", own.0).to_lowercase()).collect()
            }
        }
    }

    /// Returns a note on the values that it had to replace.
    fn encode(&self, frame: &Frame, rows: &[usize], sink: &mut Sink<'_>) -> Result<Option<String>> {
        let column = &frame.columns()[find(frame, self.name())?];
        let mut replaced = Vec::new();
        let treatment = match self {
            Self::Number { median, has_flag, .. } => {
                let text =
                    || cell_error(frame, column, rows[0], "is text, where the model needs numbers");
                let numbers = column.values.numbers().ok_or_else(text)?;
                for (at, &row) in rows.iter().enumerate() {
                    let is_missing = numbers[row].is_nan();
                    sink.put(at, 0, if is_missing { *median } else { numbers[row] });
                    (1..self.width()).for_each(|flag| sink.put(at, flag, f64::from(is_missing)));
                    replaced.extend((is_missing && !has_flag).then_some(row));
                }
                "missing values, which got the training median"
            }
            Self::Category { levels, .. } => {
                let labels = as_labels(&column.values);
                let index: HashMap<_, _> =
                    levels.iter().enumerate().map(|(at, own)| (own.0.as_str(), at)).collect();
                let found: Vec<_> =
                    labels.levels().iter().map(|own| index.get(key(own).as_str())).collect();
                for (at, &row) in rows.iter().enumerate() {
                    match labels.codes()[row]
                        .map_or_else(|| index.get(""), |code| found[code as usize])
                    {
                        Some(&level) => sink.put(at, level, 1.0),
                        None => {
                            levels
                                .iter()
                                .enumerate()
                                .for_each(|(level, own)| sink.put(at, level, own.1));
                            replaced.push(row);
                        }
                    }
                }
                "unseen, rare or missing categories, which count as average"
            }
            Self::Date { order, parts, .. } => {
                let dates = dates(frame, column, *order)?.0;
                for (at, &row) in rows.iter().enumerate() {
                    let each = parts
                        .iter()
                        .map(|&(part, mean)| dates[row].map_or(mean, |own| part.of(own)));
                    each.enumerate().for_each(|(part, value)| sink.put(at, part, value));
                    replaced.extend(dates[row].is_none().then_some(row));
                }
                "missing dates, which count as average"
            }
        };
        Ok(replaced.first().map(|&row| {
            let (text, line) = (column.values.text(row), frame.lines()[row]);
            format!(
                "column {:?} has {treatment}: {}, such as {text:?} in row {line}",
                self.name(),
                replaced.len()
            )
        }))
    }
}

pub(super) fn encode(columns: &[Encoder], frame: &Frame, rows: &[usize]) -> Result<Encoded> {
    let width: usize = columns.iter().map(Encoder::width).sum();
    for (what, found, limit) in
        [("features", width, MAX_FEATURES), ("values", width * rows.len(), MAX_VALUES)]
    {
        if found > limit {
            return Err(Error::TooLarge { what, found, limit });
        }
    }
    let (mut features, mut notes, mut first) =
        (Samples::from_fn(rows.len(), width, |_, _| 0.0), Vec::new(), 0);
    for column in columns.iter().filter(|_| !rows.is_empty()) {
        notes.extend(column.encode(frame, rows, &mut Sink { samples: &mut features, first })?);
        first += column.width();
    }
    Ok(Encoded { features, notes })
}

impl Sink<'_> {
    fn put(&mut self, row: usize, feature: usize, value: f64) {
        let at = row * self.samples.width() + self.first + feature;
        self.samples.values_mut()[at] = value;
    }
}

impl DatePart {
    /// The season needs most of a year, or it would stand for the date itself.
    fn useful_for(dates: &[DateTime]) -> Vec<Self> {
        let mut parts = vec![Self::Weekend];
        if dates.iter().any(|own| own.time() != dates[0].time()) {
            parts.extend([Self::Morning, Self::Midnight]);
        }
        let ends = dates.iter().min().zip(dates.iter().max());
        if ends.is_some_and(|(first, last)| last.duration_since(*first).as_hours() > 300 * 24) {
            parts.extend([Self::Spring, Self::Winter]);
        }
        parts
    }

    /// Each part but the weekend is a wave that peaks when its name says, in the north.
    fn of(self, date: DateTime) -> f64 {
        let day = TAU * (f64::from(date.hour()) + f64::from(date.minute()) / 60.0) / 24.0;
        let year = TAU * f64::from(date.day_of_year()) / f64::from(date.days_in_year());
        match self {
            Self::Weekend => f64::from(date.weekday().to_monday_zero_offset() >= 5),
            Self::Morning => day.sin(),
            Self::Midnight => day.cos(),
            Self::Spring => year.sin(),
            Self::Winter => year.cos(),
        }
    }
}
