//! Turns one column into features.

use std::collections::HashMap;
use std::f64::consts::TAU;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::{MAX_FEATURES, MAX_VALUES};
use crate::schema::{Case, DateFormat, Field, LabelIndex, Notation, Schema};
use crate::{
    Column, DateOrder, Error, Frame, Note, Replacement, Result, Samples, Timeline, Values,
};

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

/// What a model sees of a date.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum DatePart {
    Weekend,
    Morning,
    Midnight,
    Spring,
    Winter,
    /// The date itself, in years.
    Trend,
}

/// Where one column's features go, among those of all rows.
struct Sink<'a> {
    samples: &'a mut Samples,
    first: usize,
}

impl Encoder {
    pub(super) fn fit(column: &Column, field: &Field, rows: &[usize]) -> Self {
        let name = column.name.clone();
        match (&column.values, &field.notation) {
            (Values::Dates(all), Notation::Date(format)) => {
                let dates: Vec<_> = rows.iter().filter_map(|&row| all[row]).collect();
                let sum = |part: DatePart| dates.iter().map(|&date| part.of(date)).sum::<f64>();
                let with_mean = |part| (part, sum(part) / dates.len().max(1) as f64);
                let parts = DatePart::useful_for(&dates).into_iter().map(with_mean).collect();
                Self::Date { name, order: format.order, parts }
            }
            (Values::Numbers(numbers), _) => {
                let mut known: Vec<_> = rows
                    .iter()
                    .map(|&row| numbers[row])
                    .filter(|number| !number.is_nan())
                    .collect();
                let (has_flag, middle) = (known.len() < rows.len(), known.len() / 2);
                let median = if known.is_empty() {
                    0.0
                } else {
                    *known.select_nth_unstable_by(middle, f64::total_cmp).1
                };
                Self::Number { name, median, has_flag }
            }
            (values, _) => {
                let (labels, mut counts) = (values.as_labels(), HashMap::<_, usize>::new());
                let keys: Vec<_> =
                    labels.levels().iter().map(|level| field.case().key(level)).collect();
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
        }
    }

    /// How its column is read by a model that has no schema.
    pub(super) fn plain_field(&self) -> Field {
        match self {
            Self::Number { name, .. } => Field::numbers(name),
            Self::Category { name, .. } => Field::new(name, Notation::Label(Case::Ignore)),
            Self::Date { name, order, .. } => Field::new(
                name,
                Notation::Date(DateFormat { order: *order, ..DateFormat::default() }),
            ),
        }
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
                levels.iter().map(|(level, _)| format!("{name}={level}")).collect()
            }
            Self::Date { name, parts, .. } => {
                parts.iter().map(|(part, _)| format!("{name}: {part:?}").to_lowercase()).collect()
            }
        }
    }

    /// Returns a note on the values that it had to replace.
    fn encode(
        &self,
        frame: &Frame,
        case: Case,
        rows: &[usize],
        sink: &mut Sink<'_>,
    ) -> Result<Option<Note>> {
        let column = frame.column(self.name())?;
        let mut replaced = Vec::new();
        let by = match self {
            Self::Number { median, has_flag, .. } => {
                let numbers = column.values.numbers().ok_or(Error::Damaged)?;
                for (at, &row) in rows.iter().enumerate() {
                    let is_missing = numbers[row].is_nan();
                    sink.put(at, 0, if is_missing { *median } else { numbers[row] });
                    (1..self.width()).for_each(|flag| sink.put(at, flag, f64::from(is_missing)));
                    replaced.extend((is_missing && !has_flag).then_some(row));
                }
                Replacement::Median
            }
            Self::Category { levels, .. } => {
                let labels = column.values.as_labels();
                let index = LabelIndex::new(levels.iter().map(|(level, _)| level.as_str()), case);
                let found: Vec<_> = labels.levels().iter().map(|label| index.find(label)).collect();
                let missing = index.find("");
                for (at, &row) in rows.iter().enumerate() {
                    if let Some(level) =
                        labels.codes()[row].map_or(missing, |code| found[code as usize])
                    {
                        sink.put(at, level, 1.0);
                    } else {
                        levels
                            .iter()
                            .enumerate()
                            .for_each(|(level, (_, share))| sink.put(at, level, *share));
                        replaced.push(row);
                    }
                }
                Replacement::AverageCategory
            }
            Self::Date { parts, .. } => {
                let dates = column.values.dates().ok_or(Error::Damaged)?;
                for (at, &row) in rows.iter().enumerate() {
                    let each = parts
                        .iter()
                        .map(|&(part, mean)| dates[row].map_or(mean, |date| part.of(date)));
                    each.enumerate().for_each(|(part, value)| sink.put(at, part, value));
                    replaced.extend(dates[row].is_none().then_some(row));
                }
                Replacement::AverageDate
            }
        };
        Ok(replaced.first().map(|&row| Note::Replaced {
            column: column.title(),
            by,
            count: replaced.len(),
            found: column.excerpt(row),
            line: frame.lines()[row],
        }))
    }
}

/// The features of some rows of a frame that has been read by `schema`.
pub(super) fn encode(
    columns: &[Encoder],
    schema: &Schema,
    frame: &Frame,
    rows: &[usize],
) -> Result<(Samples, Vec<Note>)> {
    let width: usize = columns.iter().map(Encoder::width).sum();
    crate::TooLarge::check("features", width, MAX_FEATURES)?;
    crate::TooLarge::check("values", width * rows.len(), MAX_VALUES)?;
    let (mut features, mut notes, mut first) =
        (Samples::from_fn(rows.len(), width, |_, _| 0.0), Vec::new(), 0);
    for column in columns.iter().filter(|_| !rows.is_empty()) {
        let case = schema.field(column.name()).map_or(Case::Ignore, Field::case);
        let sink = &mut Sink { samples: &mut features, first };
        notes.extend(column.encode(frame, case, rows, sink)?);
        first += column.width();
    }
    Ok((features, notes))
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
        if dates.iter().any(|date| date.time() != dates[0].time()) {
            parts.extend([Self::Morning, Self::Midnight]);
        }
        let ends = dates.iter().min().zip(dates.iter().max());
        if ends.is_some_and(|(first, last)| last.duration_since(*first).as_hours() > 300 * 24) {
            parts.extend([Self::Spring, Self::Winter]);
        }
        parts.extend(
            ends.is_some_and(|(first, last)| first.date() != last.date()).then_some(Self::Trend),
        );
        parts
    }

    /// Each part but the weekend and the trend is a wave that peaks when its name says, in the north.
    fn of(self, date: DateTime) -> f64 {
        let day = TAU * (f64::from(date.hour()) + f64::from(date.minute()) / 60.0) / 24.0;
        let year = TAU * f64::from(date.day_of_year()) / f64::from(date.days_in_year());
        match self {
            Self::Weekend => f64::from(date.weekday().to_monday_zero_offset() >= 5),
            Self::Morning => day.sin(),
            Self::Midnight => day.cos(),
            Self::Spring => year.sin(),
            Self::Winter => year.cos(),
            Self::Trend => 1970.0 + Timeline::seconds(date) / (365.2425 * 86_400.0),
        }
    }
}
