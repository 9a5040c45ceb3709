//! Chooses the columns that tell each row's time.

use jiff::civil::DateTime;

use crate::schema::roles::{are_whole, counter_step, cycle, is_unnamed, time_rank, time_word};
use crate::schema::{ColumnChoice, Inferred, Notation, Role};
use crate::statistics::median;
use crate::text::date::{UNDATED, offset_minutes};
use crate::{Column, DateOrder, Error, Fault, Frame, Result, Timeline, Values, parse_date};

/// Text under a heading such as "date" with more values than these is meant as a time.
const MOST_NAMES: usize = 12;

/// When each row was observed.
pub(super) struct Clock<'a> {
    frame: &'a Frame,
    /// Together they give the time, such as a date and a time of day.
    pub(super) columns: Vec<usize>,
    /// Dates count in [`Timeline::seconds`].
    pub(super) times: Vec<f64>,
    pub(super) are_dates: bool,
    is_fiscal: bool,
}

/// The columns that could tell the time.
struct Candidates<'a> {
    table: &'a Inferred,
    indices: Vec<usize>,
}

impl<'a> Clock<'a> {
    /// The clock of a table, if it has one. Only the `free` columns are looked at, unless one is named.
    pub(super) fn find(
        table: &'a Inferred,
        choice: &ColumnChoice,
        free: &[usize],
    ) -> Result<Option<Self>> {
        let candidates = Candidates { table, indices: free.to_vec() };
        let columns = match choice {
            ColumnChoice::Absent => None,
            ColumnChoice::Named(name) => Some(vec![table.frame.find(name)?]),
            ColumnChoice::Recognised => match candidates.calendar().or_else(|| candidates.single())
            {
                None => candidates.refuse_unknown_order().map(|()| None)?,
                found => found,
            },
        };
        columns.map(|columns| Self::new(table, columns)).transpose()
    }

    /// A row whose time is lacking or unreadable gets NaN, so [`check`](Self::check) it.
    pub(super) fn new(table: &'a Inferred, columns: Vec<usize>) -> Result<Self> {
        columns.iter().try_for_each(|&index| table.check_notation(index).map(drop))?;
        let is_fiscal = matches!(table.schema.fields[columns[0]].notation, Notation::Date(format) if format.has_fiscal_years);
        let clock =
            Self { frame: &table.frame, columns, times: Vec::new(), are_dates: true, is_fiscal };
        if let (Some(numbers), 1) =
            (table.frame.columns()[clock.columns[0]].values.numbers(), clock.columns.len())
        {
            return Ok(Self { times: numbers.to_vec(), are_dates: false, ..clock });
        }
        let time = |row| clock.date(row).map_or(f64::NAN, Timeline::seconds);
        Ok(Self { times: (0..table.frame.rows()).map(time).collect(), ..clock })
    }

    /// Refuses a table in which some row has no time that tells its order.
    pub(super) fn check(&self, table: &Inferred) -> Result<()> {
        self.columns.iter().try_for_each(|&index| table.check_order(index).map(drop))?;
        self.faulty_rows().next().map_or(Ok(()), |(_, error)| Err(error))
    }

    pub(super) fn faulty_rows(&self) -> impl Iterator<Item = (usize, Error)> {
        (0..self.times.len()).filter(|&row| self.times[row].is_nan()).map(|row| {
            let is_blank = self.parts().any(|part| part.values.is_missing(row));
            (
                row,
                self.error_at(
                    row,
                    if is_blank {
                        Fault::NoTime
                    } else {
                        Fault::NotADate { found: self.text(row) }
                    },
                ),
            )
        })
    }

    /// The minutes by which each row's time is written ahead of UTC in the `source` table. It is empty if
    /// the first has no offset, or if all are midnights, which stand for their days.
    pub(super) fn offsets(&self, source: &Frame) -> Vec<i16> {
        let column = &source.columns()[self.columns[self.columns.len() - 1]];
        let written = || self.frame.rows_in(source).map(|row| column.values.text(row));
        let are_days = self.times.iter().all(|time| time.is_nan() || time % 86_400.0 == 0.0);
        if !self.are_dates
            || are_days
            || written().next().and_then(|text| offset_minutes(&text)).is_none()
        {
            return Vec::new();
        }
        written().map(|text| offset_minutes(&text).unwrap_or(0)).collect()
    }

    /// The first time as the `source` table writes it, if it is a fiscal year.
    pub(super) fn fiscal_example(&self, source: &Frame) -> Option<String> {
        let text =
            source.columns()[self.columns[0]].values.text(self.frame.rows_in(source).next()?);
        self.is_fiscal.then_some(text)
    }

    fn parts(&self) -> impl Iterator<Item = &'a Column> {
        self.columns.iter().map(|&index| &self.frame.columns()[index])
    }

    /// Joins a row's parts: a date or a year with its finer units, and then a time of day.
    fn date(&self, row: usize) -> Option<DateTime> {
        let (mut written, mut day, mut seconds) = (String::new(), None, 0.0);
        for part in self.parts() {
            match (&part.values, time_word(&part.name)) {
                (Values::Dates(dates), _) if day.is_none() && written.is_empty() => {
                    day = Some(dates[row]?)
                }
                (Values::Dates(dates), _) => {
                    seconds += dates[row]?.duration_since(UNDATED.into()).as_secs_f64()
                }
                (values, _) if values.is_missing(row) => return None,
                (Values::Numbers(hours), Some("hour")) => seconds += 3600.0 * hours[row],
                (Values::Numbers(minutes), Some("minute")) => seconds += 60.0 * minutes[row],
                (values, word) => {
                    let letter = [("quarter", "Q"), ("doy", "D"), ("week", "W")]
                        .into_iter()
                        .find(|(unit, _)| Some(*unit) == word);
                    let letter = letter
                        .filter(|_| values.numbers().is_some())
                        .map_or("", |(_, letter)| letter);
                    written += &format!(" {letter}{}", values.text(row));
                }
            }
        }
        let day = day.or_else(|| parse_date(&written, DateOrder::YearFirst))?;
        day.checked_add(jiff::SignedDuration::try_from_secs_f64(seconds).ok()?).ok()
    }

    pub(super) fn name(&self) -> String {
        let names = self.parts().map(|part| part.name.as_str()).filter(|name| !is_unnamed(name));
        names.collect::<Vec<_>>().join(" ")
    }

    pub(super) fn text(&self, row: usize) -> String {
        self.parts().map(|part| part.excerpt(row)).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn error_at(&self, row: usize, fault: Fault) -> Error {
        self.frame.error_at(&self.frame.columns()[self.columns[0]], row, fault)
    }

    /// These rows, oldest first.
    pub(super) fn sorted(&self, rows: &[usize]) -> Vec<usize> {
        let mut sorted = rows.to_vec();
        sorted.sort_by(|&a, &b| self.times[a].total_cmp(&self.times[b]));
        sorted
    }

    pub(super) fn repeated(&self, earlier: usize, row: usize, differs: bool) -> Error {
        let line = self.frame.lines()[earlier];
        self.error_at(row, Fault::RepeatedTime { time: self.text(row), line, differs })
    }

    pub(super) fn uneven(&self, earlier: usize, row: usize) -> Error {
        self.error_at(row, Fault::UnevenTime { from: self.text(earlier), to: self.text(row) })
    }
}

/// The column that tells the time of a stream which begins with these rows, if any. It refuses a time that
/// only falls and, if the model `uses_past` rows, any order of rows that the time or a counter contradicts.
pub fn stream_time(table: &Inferred, keep: &[String], uses_past: bool) -> Result<Option<usize>> {
    let is_free = |index: &usize| {
        !keep.contains(&table.schema.fields[*index].name)
            && !table.targets.contains(index)
            && table.check_notation(*index).is_ok()
    };
    let candidates =
        Candidates { table, indices: (0..table.schema.fields.len()).filter(is_free).collect() };
    let Some(index) = candidates.dates(false).or_else(|| candidates.time()) else {
        return if uses_past { candidates.refuse_unknown_order().map(|()| None) } else { Ok(None) };
    };
    let column = candidates.column(index);
    let time = |row: usize| match &column.values {
        Values::Dates(dates) => dates[row].map(Timeline::seconds),
        values => Some(values.numbers()?[row]).filter(|time| !time.is_nan()),
    };
    let times: Vec<_> = (0..table.frame.rows()).filter_map(|row| Some((row, time(row)?))).collect();
    let falls: Vec<_> = times.windows(2).filter(|pair| pair[1].1 < pair[0].1).collect();
    let rises = times.windows(2).filter(|pair| pair[1].1 > pair[0].1).count();
    // Without lags, a table that is sorted by a year of sale or of birth is as good as any.
    let is_reversed = rises == 0
        && (uses_past || candidates.calendar().is_some() || 2 * falls.len() > times.len());
    match falls.first() {
        Some([(earlier, _), (row, _)]) if is_reversed || (uses_past && 2 * falls.len() > rises) => {
            let fault =
                Fault::FallingTime { from: column.excerpt(*earlier), to: column.excerpt(*row) };
            Err(table.frame.error_at(column, *row, fault))
        }
        _ => Ok(Some(index)),
    }
}

impl Candidates<'_> {
    fn column(&self, index: usize) -> &Column {
        &self.table.frame.columns()[index]
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        self.indices
            .iter()
            .copied()
            .filter(move |&index| self.table.schema.fields[index].role == role)
    }

    fn dates(&self, times_only: bool) -> Option<usize> {
        self.with_role(Role::Time).find(|&index| {
            matches!(self.table.schema.fields[index].notation, Notation::Date(format) if format.has_times_only == times_only)
        })
    }

    fn headed(&self, word: &str) -> Option<usize> {
        let is_headed = |column: &Column| {
            time_word(&column.name) == Some(word) && column.values.dates().is_none()
        };
        self.with_role(Role::Time).find(|&index| is_headed(self.column(index)))
    }

    /// A date, or a year with a finer unit, and any time of day.
    fn calendar(&self) -> Option<Vec<usize>> {
        let mut parts = Vec::from_iter(self.dates(false));
        if parts.is_empty() && self.headed("year").or(self.headed("yr")).is_none() {
            return self.year_and_month();
        } else if parts.is_empty() {
            parts.push(self.headed("year").or(self.headed("yr"))?);
            parts.push(
                ["month", "quarter", "doy", "week"]
                    .into_iter()
                    .find_map(|unit| self.headed(unit))?,
            );
            parts.extend(self.headed("month").and(self.headed("day")));
        }
        let dates = self.column(parts[0]).values.dates().unwrap_or_default();
        if dates.iter().flatten().all(|date| *date == date.start_of_day()) {
            match (self.dates(true), self.headed("hour")) {
                (Some(time), _) => parts.push(time),
                (None, Some(hour)) => parts.extend([hour].into_iter().chain(self.headed("minute"))),
                (None, None) => {}
            }
        }
        Some(parts)
    }

    /// Two columns, under any headings, that together count the months.
    fn year_and_month(&self) -> Option<Vec<usize>> {
        let within = |low: f64, high: f64| {
            self.indices.iter().filter_map(move |&index| {
                let numbers = self.column(index).values.numbers()?;
                (numbers.iter().all(|number| (low..=high).contains(number)) && are_whole(numbers))
                    .then_some((index, numbers))
            })
        };
        let mut pairs = within(1700.0, 2200.0)
            .take(3)
            .flat_map(|year| within(1.0, 12.0).map(move |month| (year, month)));
        pairs.find_map(|((year, years), (month, months))| {
            let counted: Vec<_> =
                years.iter().zip(months).map(|(year, month)| 12.0 * year + month).collect();
            (counter_step(&counted)?.abs() == 1.0).then(|| vec![year, month])
        })
    }

    /// The best of the times that can order the rows on their own.
    fn time(&self) -> Option<usize> {
        let rank = |&index: &usize| {
            let column = self.column(index);
            (column.values.dates().is_none(), time_rank(&column.name).unwrap_or(usize::MAX))
        };
        self.with_role(Role::Time)
            .filter(|&index| !wraps_around(self.column(index)))
            .min_by_key(rank)
    }

    /// That time or, failing it, a column that counts the rows, which shows gaps and new runs.
    fn single(&self) -> Option<Vec<usize>> {
        let counts = |&index: &usize| {
            self.column(index).values.numbers().and_then(counter_step) == Some(1.0)
        };
        let counter = || self.with_role(Role::Id).chain(self.with_role(Role::Counter)).find(counts);
        self.time().or_else(counter).map(|index| vec![index])
    }

    /// Without a clock the rows stand in the file's order, which no other column may contradict. An index
    /// without a heading is what is left of another order, as in a data frame that was sorted.
    fn refuse_unknown_order(&self) -> Result<()> {
        let frame = &self.table.frame;
        for &index in &self.indices {
            let (column, role) = (self.column(index), self.table.schema.fields[index].role);
            let fault = match &column.values {
                Values::Labels(labels)
                    if time_word(&column.name).is_some() && labels.levels().len() > MOST_NAMES =>
                {
                    Fault::UnreadTime { found: column.excerpt(0) }
                }
                Values::Labels(labels)
                    if role == Role::Id
                        && years_fall(labels.levels().iter().map(|text| year_in(text))) =>
                {
                    Fault::UnreadTime { found: column.excerpt(0) }
                }
                Values::Numbers(numbers) if self.indices.len() > 1 && !is_unnamed(&column.name) => {
                    match (role, counter_step(numbers)) {
                        (Role::Counter, None) | (Role::Counter | Role::Id, Some(..0.0)) => {
                            Fault::UnclearOrder { column: column.title() }
                        }
                        (Role::Number, _) if counts_down(numbers) => {
                            Fault::UnclearOrder { column: column.title() }
                        }
                        _ => continue,
                    }
                }
                _ => continue,
            };
            return Err(frame.error_at(column, 0, fault));
        }
        Ok(())
    }
}

/// Whether whole numbers fall as years do, or mostly by one step, as dates in any digits do.
fn counts_down(numbers: &[f64]) -> bool {
    let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let is_usual = |usual: f64| {
        usual < 0.0 && 4 * steps().filter(|&step| step == usual).count() >= 3 * numbers.len()
    };
    are_whole(numbers)
        && (median(steps()).is_some_and(is_usual)
            || years_fall(numbers.iter().map(|&number| Some(number))))
}

fn years_fall(years: impl Iterator<Item = Option<f64>>) -> bool {
    let years: Option<Vec<_>> =
        years.map(|year| year.filter(|year| (1700.0..=2200.0).contains(year))).collect();
    years.is_some_and(|years| {
        years.first() > years.last()
            && years.windows(2).all(|pair| (0.0..=1.0).contains(&(pair[0] - pair[1])))
    })
}

/// The first four digits that stand alone in a text, as in a date in another language.
fn year_in(text: &str) -> Option<f64> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 4)?.parse().ok()
}

/// Whether it is a month or a time of day that passes its last value in mid-run, and so cannot order rows.
fn wraps_around(column: &Column) -> bool {
    fn wraps<T: PartialOrd>(all: &[T]) -> bool {
        let falls = all.windows(2).filter(|pair| pair[1] < pair[0]).count();
        4 * falls <= all.len() && all.iter().any(|value| *value < all[0])
    }
    match &column.values {
        Values::Numbers(numbers) => cycle(&column.name).is_some() && wraps(numbers),
        Values::Dates(times) => wraps(times),
        _ => true,
    }
}
