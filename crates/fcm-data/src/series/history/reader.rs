//! Tells a table's time, series and variables, and takes in its rows.

use std::collections::HashMap;

use super::rows::{Numbers, Rows, SeriesRows, Stamps};
use super::{Histories, HistoryHints, KnownColumn, Learned, SERIES_HEADING};
use crate::schema::{Case, ColumnChoice, Hints, Inferred, Notation, Schema, Totals};
use crate::series::clock::Clock;
use crate::series::variables::Columns;
use crate::{Error, Fault, Frame, Note, Result, TooLarge};

/// The heading of the time beside [`SERIES_HEADING`].
const TIME_HEADING: &str = "ds";

/// Reads a table piece by piece, so that a long one is never held as text. The first piece shows what its
/// columns are, and how they are written.
#[derive(Debug)]
pub struct HistoryReader {
    histories: Histories,
    hints: Hints,
    layout: Layout,
    /// Each series by its key as it was written, and by that in lower case.
    exact: HashMap<Vec<String>, usize>,
    folded: HashMap<Vec<String>, usize>,
}

/// The indices of the columns that are used.
#[derive(Debug, Default)]
struct Layout {
    keys: Vec<usize>,
    clock: Vec<usize>,
    variables: Vec<usize>,
    known: Vec<usize>,
}

impl HistoryHints {
    /// The hints with what an earlier table has settled, or with what these headings do.
    fn settled(&self, frame: &Frame) -> Self {
        let named = |name: &str| frame.find(name).is_ok().then(|| name.to_owned());
        let mut hints = Self { after: None, ..self.clone() };
        let Some(after) = &self.after else {
            // Under that heading a lone series may also number its rows.
            let repeats = |name: &String| {
                frame
                    .column(name)
                    .is_ok_and(|column| column.values.as_labels().levels().len() < frame.rows())
            };
            let usual =
                named(SERIES_HEADING).filter(|name| named(TIME_HEADING).is_some() || repeats(name));
            hints.series.extend(usual.filter(|_| self.series.is_empty()));
            if let (Some(name), ColumnChoice::Recognised, false) =
                (named(TIME_HEADING), &self.time, hints.series.is_empty())
            {
                hints.time = ColumnChoice::Named(name);
            }
            return hints;
        };
        if let Some(timeline) = after.parts.first().map(|part| &part.timeline) {
            hints.spelling.date_order = hints.spelling.date_order.or(timeline.order);
            hints.time = match &timeline.name {
                None => ColumnChoice::Absent,
                Some(name) => named(name).map_or(hints.time, ColumnChoice::Named),
            };
        }
        hints
            .spelling
            .not_missing
            .extend(after.schema.fields.iter().flat_map(|field| field.missing.except.clone()));
        let known = Some(after.known.iter().map(|column| column.name.clone()).collect());
        Self {
            columns: after.variables(),
            series: after.series.clone(),
            known,
            is_missing_zero: after.is_missing_zero,
            ..hints
        }
    }
}

impl Learned {
    /// The variables of all its parts, in the table's order.
    pub fn variables(&self) -> Vec<String> {
        let first = self.parts.iter().take_while(|part| part.key == self.parts[0].key);
        let mut names: Vec<_> = first.flat_map(|part| part.names.clone()).collect();
        names.sort_by_cached_key(|name| {
            self.schema.fields.iter().position(|field| field.name == *name)
        });
        names
    }
}

impl HistoryReader {
    /// Begins with a table's first piece, or with all of it.
    ///
    /// # Errors
    /// As [`histories`](super::histories).
    pub fn new(frame: &Frame, given: &HistoryHints) -> Result<Self> {
        let settled = given.settled(frame);
        let known = settled.known.clone().unwrap_or_default();
        let mut hints = Hints {
            spelling: settled.spelling.clone(),
            keep: [&settled.columns[..], &known].concat(),
            is_series: true,
            ..Hints::default()
        };
        // Among many series, one may well be called "Total".
        hints.spelling.totals =
            hints.spelling.totals.or((!settled.series.is_empty()).then_some(Totals::KeepInPlace));
        let table = read(frame, &hints, given.after.as_ref())?;
        let (mut notes, mut layout) = (table.notes.clone(), Layout::default());
        let clock = layout.find(&table, &settled, &mut notes)?;
        let (columns, fields) = (table.frame.columns(), &table.schema.fields);
        let numbers = |&index: &usize| Numbers {
            column: table.frame.place(&columns[index], 0).column,
            values: Vec::new(),
        };
        let order = layout.clock.iter().find_map(|&index| match fields[index].notation {
            Notation::Date(format) => format.order,
            _ => None,
        });
        let stamps = clock.map(|clock| Stamps {
            name: clock.name(),
            times: numbers(&layout.clock[0]),
            are_dates: clock.are_dates,
            offsets: Vec::new(),
            order,
            fiscal: clock.fiscal_example(frame),
        });
        let rows = Rows {
            are_empty_lines_missing: frame.headings().len() == 1,
            clock: stamps,
            variables: layout.variables.iter().map(numbers).collect(),
            known: layout.known.iter().map(numbers).collect(),
            ..Rows::default()
        };
        let learned = given.after.clone().unwrap_or_else(|| Learned {
            schema: Schema {
                fields: layout
                    .clock
                    .iter()
                    .chain(&layout.variables)
                    .map(|&index| fields[index].clone())
                    .collect(),
            },
            series: layout.keys.iter().map(|&index| columns[index].title()).collect(),
            known: layout.known.iter().map(|&index| KnownColumn::new(&columns[index])).collect(),
            is_missing_zero: settled.is_missing_zero,
            parts: Vec::new(),
        });
        if let (None, Some(name)) =
            (&rows.clock, learned.parts.first().and_then(|part| part.timeline.name.clone()))
        {
            return Err(Error::NoColumn(name));
        }
        notes.extend(rows.clock.is_none().then_some(Note::FileOrder));
        let names = if given.after.is_some() {
            settled.columns.clone()
        } else {
            layout.variables.iter().map(|&index| columns[index].title()).collect()
        };
        let may_have_plans =
            settled.known.is_none_or(|known| !known.is_empty()) && settled.columns.is_empty();
        let histories = Histories {
            names,
            schema: table.schema.clone(),
            notes,
            learned,
            may_have_plans,
            known_rows: settled.known_rows,
            rows,
        };

        hints.spelling.date_order = hints.spelling.date_order.or(order);
        hints.keep.extend(histories.names.iter().filter(|name| frame.find(name).is_ok()).cloned());
        let shown = layout.variables.iter().filter_map(|&index| {
            if let Notation::Number(format) = &fields[index].notation {
                Some(format.decimal)
            } else {
                None
            }
        });
        hints.spelling.decimal =
            hints.spelling.decimal.or(shown.into_iter().find(|mark| mark.is_settled()));
        let mut reader =
            Self { histories, hints, layout, exact: HashMap::new(), folded: HashMap::new() };
        for part in 0..reader.histories.learned.parts.len() {
            let series =
                reader.series(reader.histories.learned.parts[part].key.clone(), Case::Keep);
            reader.histories.rows.series[series].parts.push(part);
        }
        reader.take(frame, &table).map(|()| reader)
    }

    /// Adds the table's next piece, which has the same columns.
    ///
    /// # Errors
    /// If a column is written otherwise than before.
    pub fn push(&mut self, frame: &Frame) -> Result<()> {
        crate::error::check_len(
            "columns",
            self.histories.schema.fields.len(),
            frame.columns().len(),
        )?;
        let after = Some(&self.histories.learned).filter(|learned| !learned.parts.is_empty());
        let table = read(frame, &self.hints, after)?;
        for &index in &self.layout.variables {
            let column = &table.frame.columns()[index];
            let row = (0..table.frame.rows()).find(|&row| !column.values.is_missing(row));
            let fault = match (
                &self.histories.schema.fields[index].notation,
                &table.schema.fields[index].notation,
                row,
            ) {
                (Notation::Number(first), Notation::Number(now), Some(row))
                    if first.unit != now.unit =>
                {
                    Fault::OtherUnit {
                        found: column.excerpt(row),
                        unit: now.unit.clone(),
                        expected: first.unit.clone(),
                    }
                }
                (_, Notation::Number(_), _) => continue,
                _ => Fault::UnreadValue { found: column.excerpt(row.unwrap_or(0)) },
            };
            return Err(table.frame.error_at(column, row.unwrap_or(0), fault));
        }
        self.histories.notes.extend(table.notes.iter().cloned());
        self.take(frame, &table)
    }

    /// The series that the pieces hold.
    pub fn finish(self) -> Histories {
        let mut histories = self.histories;
        let rows = &mut histories.rows;
        if let Some(clock) = rows
            .clock
            .as_ref()
            .filter(|_| histories.learned.is_missing_zero && rows.series.len() > 1)
        {
            let (times, mut first_rows) = (&clock.times.values, HashMap::new());
            let has_value = |&row: &usize| {
                !times[row].is_nan()
                    && rows.variables.iter().any(|column| !column.values[row].is_nan())
            };
            (0..rows.count)
                .rev()
                .filter(has_value)
                .for_each(|row| _ = first_rows.insert(times[row].to_bits(), row));
            rows.shared_times = first_rows.into_values().collect();
            rows.shared_times.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        }
        histories
    }

    fn take(&mut self, source: &Frame, table: &Inferred) -> Result<()> {
        let (frame, first) = (&table.frame, self.histories.rows.count);
        TooLarge::check("rows", first + frame.rows(), u32::MAX as usize)?;
        let (series, mut faults) = (self.series_of_rows(table)?, Vec::new());
        let Histories { rows, learned, notes, .. } = &mut self.histories;
        let numbers = self
            .layout
            .known
            .iter()
            .filter(|&&index| frame.columns()[index].values.numbers().is_some());
        for &index in self.layout.variables.iter().chain(numbers) {
            faults.extend(table.faulty_rows(source, index)?);
            notes.extend(table.notes_on(index).iter().filter(|_| first == 0).cloned());
        }
        if let Some(stamps) = &mut rows.clock {
            let clock = Clock::new(table, self.layout.clock.clone())?;
            let offsets = clock.offsets(source);
            for &index in &self.layout.clock {
                faults.extend(table.faulty_rows(source, index)?);
            }
            faults.extend(clock.faulty_rows());
            if clock.are_dates != stamps.are_dates {
                return Err(clock.error_at(0, Fault::NotADate { found: clock.text(0) }));
            } else if !(offsets.is_empty() && stamps.offsets.is_empty()) {
                stamps.offsets.resize(first, 0);
                stamps.offsets.extend(offsets);
                stamps.offsets.resize(first + frame.rows(), 0);
            }
            stamps.times.values.extend(clock.times);
        }
        for (row, error) in faults {
            if self.layout.keys.is_empty() {
                return Err(error);
            }
            rows.series[series[row]].fault.get_or_insert(error.into());
        }
        for (numbers, &index) in rows.variables.iter_mut().zip(&self.layout.variables) {
            numbers.values.extend(frame.columns()[index].values.numbers().unwrap_or_default());
        }
        for ((numbers, known), &index) in
            rows.known.iter_mut().zip(&mut learned.known).zip(&self.layout.known)
        {
            numbers.values.extend(known.read(
                frame,
                &frame.columns()[index],
                !learned.parts.is_empty(),
            )?);
        }
        for ((row, series), &line) in (first..).zip(series).zip(frame.lines()) {
            rows.series[series].push(row as u32);
            if row == 0 || rows.line(row) != line {
                rows.line_jumps.push((row, line));
            }
        }
        rows.count += frame.rows();
        Ok(())
    }

    fn series_of_rows(&mut self, table: &Inferred) -> Result<Vec<usize>> {
        let (frame, keys) = (&table.frame, self.layout.keys.clone());
        keys.iter().try_for_each(|&index| table.check(index).map(drop))?;
        let labels: Vec<_> =
            keys.iter().map(|&index| frame.columns()[index].values.as_labels()).collect();
        let is_exact = keys.iter().any(|&index| table.schema.fields[index].case() == Case::Keep);
        let (mut found, mut all, mut codes) =
            (HashMap::<Vec<u32>, usize>::new(), Vec::new(), Vec::new());
        for row in 0..frame.rows() {
            codes.clear();
            for (labels, &index) in labels.iter().zip(&keys) {
                codes.push(labels.codes()[row].ok_or_else(|| {
                    frame.error_at(&frame.columns()[index], row, Fault::NoSeries)
                })?);
            }
            all.push(found.get(&codes).copied().unwrap_or_else(|| {
                let key = labels
                    .iter()
                    .zip(&codes)
                    .map(|(labels, &code)| labels.levels()[code as usize].clone());
                let series =
                    self.series(key.collect(), if is_exact { Case::Keep } else { Case::Ignore });
                found.insert(codes.clone(), series);
                series
            }));
        }
        Ok(all)
    }

    /// The series with this key, which may be new.
    fn series(&mut self, key: Vec<String>, case: Case) -> usize {
        let folded: Vec<_> = key.iter().map(|text| text.to_lowercase()).collect();
        let alike = || {
            self.folded.get(&folded).or(self.exact.get(&folded)).filter(|_| case == Case::Ignore)
        };
        if let Some(&series) = self.exact.get(&key).or_else(alike) {
            return series;
        }
        let all = &mut self.histories.rows.series;
        self.folded.extend((folded != key).then_some((folded, all.len())));
        self.exact.insert(key.clone(), all.len());
        all.push(SeriesRows { key, ..SeriesRows::default() });
        all.len() - 1
    }
}

impl Layout {
    fn find<'a>(
        &mut self,
        table: &'a Inferred,
        hints: &'a HistoryHints,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Clock<'a>>> {
        let find = |names: &[String]| {
            names.iter().map(|name| table.frame.find(name)).collect::<Result<Vec<_>>>()
        };
        (self.keys, self.known) =
            (find(&hints.series)?, find(hints.known.as_deref().unwrap_or_default())?);
        let columns = Columns::new(table, &hints.columns, &hints.time)?;
        let mut taken = [&self.keys[..], &self.known].concat();
        let clock = columns.clock(&taken)?;
        let is_lone = clock.is_none() && self.keys.is_empty();
        let turns = columns.turns().filter(|(index, _)| is_lone && !taken.contains(index));
        if let (Some((index, count)), ColumnChoice::Recognised) = (turns, &hints.time) {
            return Err(columns.unclear_runs(index, count));
        }
        self.clock = clock.as_ref().map_or_else(Vec::new, |clock| clock.columns.clone());
        taken.extend(&self.clock);
        self.variables = match &columns.kept[..] {
            [] => columns.variables(&taken, is_lone.then_some(1), notes)?,
            kept => kept.to_vec(),
        };
        taken.extend(&self.variables);
        if let Some((_, &twice)) =
            taken.iter().enumerate().find(|&(at, index)| taken[..at].contains(index))
        {
            return Err(Error::Unsupported(format!(
                "the column {:?} is named for two uses",
                columns.get(twice).title()
            )));
        }
        self.known.iter().try_for_each(|&index| table.check_notation(index).map(drop))?;
        columns.check_kinds(&self.variables).map(|()| clock)
    }
}

/// A continuation is written as the earlier table was.
fn read(frame: &Frame, hints: &Hints, after: Option<&Learned>) -> Result<Inferred> {
    let Some(after) = after else { return Schema::infer(frame, hints) };
    let present = after
        .schema
        .fields
        .iter()
        .map(|field| field.name.as_str())
        .filter(|name| frame.find(name).is_ok());
    after.schema.only(present).infer_further(frame, hints)
}
