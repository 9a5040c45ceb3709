//! Turns one column into cells, and a cell into features.
//!
//! A cell is one number: the value itself, the index of a level, or a date's seconds. It is NaN for a
//! blank, and for a level that training did not show.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::DatePart;
use crate::model::LEAST_BLANKS;
use crate::schema::{Case, DateFormat, Field, LabelIndex, Notation};
use crate::{Column, DateOrder, Error, Labels, Result, Timeline, Values};

/// A model that needs an indicator for each level gets so many, of the most common.
pub(super) const MOST_INDICATORS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Encoder {
    /// With `has_flag`, training had enough blanks to learn what one means.
    Number { name: String, median: f64, has_flag: bool },
    /// Each level with its share in training. A blank is the level "".
    Category { name: String, levels: Vec<(String, f64)> },
    /// Each part with its mean.
    Date {
        name: String,
        order: Option<DateOrder>,
        parts: Vec<(DatePart, f64)>,
        #[serde(default)]
        has_flag: bool,
    },
}

/// One of a model's features.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// What it is called.
    pub name: String,
    /// The column that it is made from.
    pub column: String,
    /// If its values are the indices of levels, their names. A blank's is empty.
    pub levels: Option<Vec<String>>,
    /// If that column holds dates, what it takes of them.
    pub date_part: Option<DatePart>,
}

/// A column of a table, as one encoder reads it.
pub(super) enum CellReader<'a> {
    Numbers(&'a [f64]),
    /// With the cell of each of the table's labels, and that of a blank.
    Labels(std::borrow::Cow<'a, Labels>, Vec<f64>, f64),
    Dates(&'a [Option<jiff::civil::DateTime>]),
}

impl Encoder {
    pub(super) fn fit(column: &Column, field: &Field, rows: &[usize], is_raw: bool) -> Self {
        let name = column.name.clone();
        // Where a flag is rare, an unconstrained model can give it any weight. A common blank is an answer, as in
        // a box that was not ticked.
        let least_blanks = LEAST_BLANKS.max(if is_raw { 0 } else { rows.len() / 5 });
        match (&column.values, &field.notation) {
            (Values::Dates(all), Notation::Date(format)) => {
                let dates: Vec<_> = rows.iter().filter_map(|&row| all[row]).collect();
                let sum = |part: DatePart| {
                    dates.iter().map(|&date| part.of(Timeline::seconds(date))).sum::<f64>()
                };
                let with_mean = |part| (part, sum(part) / dates.len().max(1) as f64);
                let parts =
                    DatePart::useful_for(&dates, is_raw).into_iter().map(with_mean).collect();
                let has_flag = is_raw && rows.len() - dates.len() >= least_blanks;
                Self::Date { name, order: format.order, parts, has_flag }
            }
            (Values::Numbers(numbers), _) => {
                let cells = rows.iter().map(|&row| numbers[row]);
                let mut known: Vec<_> = cells.filter(|number| !number.is_nan()).collect();
                let (has_flag, middle) =
                    (rows.len() - known.len() >= least_blanks, known.len() / 2);
                let median = match known.is_empty() {
                    true => 0.0,
                    false => *known.select_nth_unstable_by(middle, f64::total_cmp).1,
                };
                Self::Number { name, median, has_flag }
            }
            (values, _) => {
                let mut levels =
                    level_shares(&values.as_labels(), field.case(), rows, least_blanks);
                levels.truncate(if is_raw { usize::MAX } else { MOST_INDICATORS });
                Self::Category { name, levels }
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

    /// Whether a cell is nothing that the model has learned.
    pub(super) fn is_unknown(&self, cell: f64) -> bool {
        match self {
            Self::Number { has_flag, .. } | Self::Date { has_flag, .. } => {
                cell.is_nan() && !has_flag
            }
            Self::Category { .. } => cell.is_nan(),
        }
    }

    pub(super) fn width(&self, is_raw: bool) -> usize {
        match self {
            Self::Date { parts, .. } => parts.len(),
            _ if is_raw => 1,
            Self::Number { has_flag, .. } => 1 + usize::from(*has_flag),
            Self::Category { levels, .. } => levels.len(),
        }
    }

    pub(super) fn features(&self, is_raw: bool) -> Vec<Feature> {
        let column = self.name();
        let named = |name| Feature { name, column: column.into(), levels: None, date_part: None };
        match self {
            Self::Number { .. } => {
                let names = [column.into(), format!("{column} is missing")];
                names.into_iter().take(self.width(is_raw)).map(named).collect()
            }
            Self::Category { levels, .. } if is_raw => {
                let levels = Some(levels.iter().map(|(level, _)| level.clone()).collect());
                vec![Feature { levels, ..named(column.into()) }]
            }
            Self::Category { levels, .. } => {
                levels.iter().map(|(level, _)| named(format!("{column}={level}"))).collect()
            }
            Self::Date { parts, .. } => {
                let column = if is_raw { column.into() } else { column.to_lowercase() };
                let feature = |&(part, _): &(DatePart, f64)| Feature {
                    levels: (part == DatePart::Weekday)
                        .then(|| DatePart::WEEKDAYS.map(Into::into).into()),
                    date_part: Some(part),
                    ..named(format!("{column}: {}", part.name()))
                };
                parts.iter().map(feature).collect()
            }
        }
    }

    pub(super) fn reader<'a>(&self, column: &'a Column, case: Case) -> Result<CellReader<'a>> {
        Ok(match self {
            Self::Number { .. } => {
                CellReader::Numbers(column.values.numbers().ok_or(Error::Damaged)?)
            }
            Self::Date { .. } => CellReader::Dates(column.values.dates().ok_or(Error::Damaged)?),
            Self::Category { levels, .. } => {
                let labels = column.values.as_labels();
                let index = LabelIndex::new(levels.iter().map(|(level, _)| level.as_str()), case);
                let cell = |label: &str| index.find(label).map_or(f64::NAN, |level| level as f64);
                let cells = labels.levels().iter().map(|label| cell(label)).collect();
                CellReader::Labels(labels, cells, cell(""))
            }
        })
    }

    /// Writes a cell's features. Unless they are raw, a blank number gets `likely` or else the median, and
    /// an unknown level or date the training rows' means.
    pub(super) fn write(
        &self,
        cell: f64,
        likely: impl Fn() -> Option<f64>,
        is_raw: bool,
        features: &mut [f64],
    ) {
        match self {
            Self::Date { parts, .. } => {
                for (feature, &(part, mean)) in features.iter_mut().zip(parts) {
                    *feature = if cell.is_nan() && !is_raw { mean } else { part.of(cell) };
                }
            }
            _ if is_raw => features[0] = cell,
            Self::Number { median, .. } => {
                features.fill(f64::from(cell.is_nan()));
                features[0] = if cell.is_nan() { likely().unwrap_or(*median) } else { cell };
            }
            Self::Category { levels, .. } => {
                for (level, (feature, (_, share))) in features.iter_mut().zip(levels).enumerate() {
                    *feature = if cell.is_nan() { *share } else { f64::from(level as f64 == cell) };
                }
            }
        }
    }
}

impl CellReader<'_> {
    pub(super) fn cell(&self, row: usize) -> f64 {
        match self {
            Self::Numbers(numbers) => numbers[row],
            Self::Labels(labels, cells, blank) => {
                labels.codes()[row].map_or(*blank, |code| cells[code as usize])
            }
            Self::Dates(dates) => dates[row].map_or(f64::NAN, Timeline::seconds),
        }
    }
}

/// The most common first.
fn level_shares(
    labels: &Labels,
    case: Case,
    rows: &[usize],
    least_blanks: usize,
) -> Vec<(String, f64)> {
    let mut by_code = vec![0; labels.levels().len() + 1];
    rows.iter()
        .for_each(|&row| by_code[labels.codes()[row].map_or(0, |code| 1 + code as usize)] += 1);
    // Spellings that differ only in case are one level, which goes by its most common one.
    let spellings = [""].into_iter().chain(labels.levels().iter().map(String::as_str));
    let mut counted: Vec<_> = spellings.zip(by_code).filter(|&(_, count)| count > 0).collect();
    counted.sort_by_key(|&(spelling, count)| (std::cmp::Reverse(count), spelling));
    let mut levels = HashMap::new();
    for (spelling, count) in counted {
        levels.entry(case.key(spelling)).or_insert((spelling, 0)).1 += count;
    }
    let mut levels: Vec<_> = levels.into_iter().collect();
    // Beside only one other level, a blank is all that the column says.
    if levels.len() > 2 {
        levels.retain(|(key, (_, count))| !key.is_empty() || *count >= least_blanks);
    }
    levels.sort_by(|(a, (_, of_a)), (b, (_, of_b))| of_b.cmp(of_a).then(a.cmp(b)));
    levels
        .into_iter()
        .map(|(_, (name, count))| (name.into(), count as f64 / rows.len() as f64))
        .collect()
}
