//! Many whole series in one long table, each of which is one example.

use super::Calendar;
use super::arrange::{in_even_time, without_gaps};
use super::clock::Clock;
use super::runs::{grouped, in_blocks};
use super::variables::Columns;
use crate::model::Targets;
use crate::pipeline::TaskKind;
use crate::schema::roles::time_word;
use crate::schema::{ColumnChoice, Hints, Inferred, Role, Schema, Spelling, Totals};
use crate::{Column, Fault, Frame, Note, Result, Samples, Values};

/// If more than one step in so many is a gap, the times are uneven.
const STEPS_PER_GAP: usize = 5;

/// What a table of whole series cannot tell of itself. Columns go by name.
#[derive(Clone, Debug, Default)]
pub struct CollectionHints {
    /// How it is written.
    pub spelling: Spelling,
    /// The columns that together name each row's series. With none, the table is one series.
    pub series: Vec<String>,
    /// Which column orders the rows. With none, they are equal steps as they stand.
    pub time: ColumnChoice,
    /// The column with each series' class.
    pub class: Option<String>,
    /// The column with each series' subject.
    pub group: Option<String>,
    /// Columns that are variables, whatever they look like.
    pub keep: Vec<String>,
    /// The variables of an earlier table. This one must have them too, and its other columns do not count.
    pub variables: Option<Schema>,
}

/// A table's series.
///
/// ```
/// use fcm_data::series::{Collection, CollectionHints};
/// use fcm_data::{Frame, Values};
///
/// let trip = Values::Labels(["a", "b", "a", "b"].into_iter().collect());
/// let frame = Frame::new([("Trip", trip), ("Roll", Values::Numbers(vec![0.5, 7.0, 0.2, 9.5]))])?;
/// let hints = CollectionHints { series: vec!["Trip".into()], ..Default::default() };
/// let found = Collection::read(&frame, &hints)?;
/// assert_eq!(found.members[1].stretches[0].values(), [7.0, 9.5]);
/// # Ok::<(), fcm_data::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Collection {
    /// In the order of their first rows.
    pub members: Vec<Member>,
    /// The columns that are measured at each step.
    pub variables: Schema,
    /// The choice that orders a further table alike.
    pub time: ColumnChoice,
    /// What each of the table's columns is.
    pub schema: Schema,
    /// What was left out or assumed.
    pub notes: Vec<Note>,
}

/// One series of a [`Collection`].
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Its cells in the columns that name the series.
    pub key: Vec<String>,
    /// Its class, if any of its rows has one.
    pub class: Option<String>,
    /// Its subject, likewise.
    pub group: Option<String>,
    /// Its rows between gaps, oldest first, with a column for each variable.
    pub stretches: Vec<Samples>,
}

/// A table, and the rows of each of its series.
struct Grouped<'a> {
    table: &'a Inferred,
    series: Vec<Vec<usize>>,
}

impl Collection {
    /// Finds the series, their time and their variables. A missing value or time parts two stretches.
    ///
    /// # Errors
    /// If the order of the rows or their series is in doubt, a series has two classes, or a variable has a cell
    /// that is no number.
    pub fn read(source: &Frame, hints: &CollectionHints) -> Result<Self> {
        let table = hints.infer(source)?;
        let (frame, mut notes) = (&table.frame, table.notes.clone());
        let mut taken = Vec::new();
        for name in hints.describing() {
            taken.push(frame.find(name)?);
            notes.extend_from_slice(table.check(frame.find(name)?)?);
        }
        let keys = taken[..hints.series.len()].to_vec();
        let rows = Grouped::by(&table, &keys)?;

        let kept = hints.kept();
        let columns = Columns::new(&table, &kept, &hints.time)?;
        let clock = rows.clock(&columns, &taken)?;
        let stretches = match &clock {
            Some(clock) => rows.by_time(clock, source, &mut notes)?,
            None => rows.in_file_order(&keys, &mut notes)?,
        };
        taken.extend(clock.iter().flat_map(|clock| &clock.columns));
        let variables = match hints.variables {
            Some(_) => columns.kept.clone(),
            None => rows.variables(&columns, taken, &mut notes)?,
        };
        columns.check(&variables, &mut notes)?;
        notes.extend(hints.variables.iter().flat_map(|earlier| earlier.far_values(frame)));
        let stretches = without_gaps(frame, stretches, &variables, true, &mut notes)?;

        let time = match clock.as_ref().map(|clock| &clock.columns[..]) {
            None => ColumnChoice::Absent,
            Some(&[only]) => ColumnChoice::Named(columns.get(only).name.clone()),
            Some(_) => ColumnChoice::Recognised,
        };
        let mut members = rows.members(&keys, hints)?;
        rows.deal(&stretches, &variables, &mut members);
        let fields = variables.iter().map(|&index| table.schema.fields[index].clone()).collect();
        let schema = table.schema.clone();
        Ok(Self { members, variables: Schema { fields }, time, schema, notes })
    }

    /// The classes of the series that have one, in the order that a table's classes have. `name` is for messages.
    ///
    /// # Errors
    /// If there is only one class, or there are too many.
    pub fn classes(&self, name: &str) -> Result<Targets> {
        let labels = self.members.iter().filter_map(|member| member.class.as_deref()).collect();
        let column = Column { name: name.into(), position: 0, values: Values::Labels(labels) };
        crate::pipeline::targets::classes(&column, &Vec::from_iter(0..column.values.len()))
    }
}

impl CollectionHints {
    /// The columns that say something of a series as a whole, those that name it first.
    fn describing(&self) -> impl Iterator<Item = &String> {
        self.series.iter().chain(&self.class).chain(&self.group)
    }

    fn kept(&self) -> Vec<String> {
        match &self.variables {
            Some(earlier) => earlier.fields.iter().map(|field| field.name.clone()).collect(),
            None => self.keep.clone(),
        }
    }

    fn infer(&self, frame: &Frame) -> Result<Inferred> {
        let mut hints = Hints {
            spelling: self.spelling.clone(),
            targets: Vec::from_iter(self.class.clone()),
            task: Some(TaskKind::Classification),
            keep: self.describing().cloned().chain(self.kept()).collect(),
            group: ColumnChoice::Absent,
            is_series: true,
            ..Hints::default()
        };
        if let ColumnChoice::Named(time) = &self.time {
            hints.keep.push(time.clone());
        }
        // Among many series, one may well be called "Total".
        hints.spelling.totals = hints.spelling.totals.or(Some(Totals::KeepInPlace));
        match &self.variables {
            Some(earlier) => earlier.infer_further(frame, &hints),
            None => Schema::infer(frame, &hints),
        }
    }
}

impl<'a> Grouped<'a> {
    fn by(table: &'a Inferred, keys: &[usize]) -> Result<Self> {
        let frame = &table.frame;
        for column in keys.iter().map(|&index| &frame.columns()[index]) {
            if let Some(row) = (0..frame.rows()).find(|&row| column.values.is_missing(row)) {
                return Err(frame.error_at(column, row, Fault::NoSeries));
            }
        }
        Ok(Self { table, series: grouped(frame, keys)? })
    }

    fn column(&self, index: usize) -> &'a Column {
        &self.table.frame.columns()[index]
    }

    /// The first two rows of one series that differ in a column. Blanks differ from nothing.
    fn first_change(&self, index: usize) -> Option<[usize; 2]> {
        let values = &self.column(index).values;
        let differ = |a: usize, b: usize| match values {
            Values::Numbers(numbers) => numbers[a] != numbers[b],
            Values::Labels(labels) => labels.codes()[a] != labels.codes()[b],
            _ => values.text(a) != values.text(b),
        };
        self.series.iter().find_map(|rows| {
            let mut known = rows.iter().copied().filter(|&row| !values.is_missing(row));
            let first = known.next()?;
            Some([first, known.find(|&row| differ(first, row))?])
        })
    }

    /// Whether a column counts each series' steps or, under the heading of a time, rises in each.
    fn orders_steps(&self, index: usize) -> bool {
        let column = self.column(index);
        let Some(numbers) = column.values.numbers() else { return false };
        let of_series =
            |rows: &Vec<usize>| rows.iter().map(|&row| numbers[row]).collect::<Vec<_>>();
        let rises = |rows| of_series(rows).is_sorted_by(|a, b| a < b);
        let (mut steps, mut unit_steps) = (0, 0);
        for mut values in self.series.iter().map(of_series) {
            values.sort_unstable_by(f64::total_cmp);
            steps += values.len() - 1;
            unit_steps += values.windows(2).filter(|pair| pair[1] - pair[0] == 1.0).count();
        }
        10 * unit_steps > 9 * steps
            || (time_word(&column.name).is_some() && self.series.iter().all(rises))
    }

    fn clock(&self, columns: &Columns<'a>, taken: &[usize]) -> Result<Option<Clock<'a>>> {
        let mut clock = columns.clock(taken)?;
        if *columns.time == ColumnChoice::Recognised {
            let is_steady = |index: &usize| self.first_change(*index).is_none();
            // The day on which each was recorded orders none of its rows.
            if clock.as_ref().is_some_and(|clock| clock.columns.iter().all(is_steady)) {
                let steady = columns.free().filter(is_steady);
                clock = columns.clock(&Vec::from_iter(steady.chain(taken.iter().copied())))?;
            }
            let mut free = columns.free().filter(|index| !taken.contains(index));
            if clock.is_none()
                && let Some(index) = free.find(|&index| self.orders_steps(index))
            {
                clock = Some(Clock::new(self.table, vec![index])?);
            }
        }
        clock.iter().try_for_each(|clock| clock.check(self.table))?;
        Ok(clock)
    }

    /// The rows of each stretch, oldest first.
    fn by_time(
        &self,
        clock: &Clock<'_>,
        source: &Frame,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Vec<usize>>> {
        let (offsets, mut stretches) = (clock.offsets(source), Vec::new());
        let (mut gaps, mut is_reordered) = (Vec::new(), false);
        for rows in &self.series {
            let (sorted, times) = in_even_time(clock, &offsets, rows);
            if let Some(at) = times.windows(2).position(|pair| pair[0] == pair[1]) {
                return Err(clock.repeated(sorted[at], sorted[at + 1], false));
            }
            let mut first = 0;
            for end in Calendar::breaks(&times, clock.are_dates) {
                gaps.push([sorted[end - 1], sorted[end]]);
                stretches.push(sorted[std::mem::replace(&mut first, end)..end].to_vec());
            }
            stretches.push(sorted[first..].to_vec());
            is_reordered |= sorted != *rows;
        }
        if gaps.len() * STEPS_PER_GAP > self.table.frame.rows() {
            return Err(clock.uneven(gaps[0][0], gaps[0][1]));
        }
        notes.extend(is_reordered.then(|| Note::Sorted { column: clock.name() }));
        notes.extend(gaps.first().map(|_| Note::GapsInTime));
        Ok(stretches)
    }

    /// With no time to go by, a name that comes back may be another series', as trial 1 of the next person is.
    fn in_file_order(&self, keys: &[usize], notes: &mut Vec<Note>) -> Result<Vec<Vec<usize>>> {
        let steps = self.series.iter().flat_map(|rows| rows.windows(2));
        let back = steps.filter(|pair| pair[1] > pair[0] + 1).map(|pair| pair[1]).min();
        if let (Some(row), Some(&key)) = (back, keys.first())
            && in_blocks(self.series.clone()).len() > self.series.len()
        {
            return Err(self.table.frame.error_at(self.column(key), row, Fault::SeriesComesBack));
        }
        notes.push(Note::FileOrder);
        Ok(self.series.clone())
    }

    /// What is the same all through each series, or counts the rows, could only give a class away.
    fn variables(
        &self,
        columns: &Columns<'_>,
        mut taken: Vec<usize>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<usize>> {
        for index in columns.free().filter(|index| !taken.contains(index)).collect::<Vec<_>>() {
            let column = self.column(index).title();
            if self.first_change(index).is_none() {
                notes.push(Note::SameInSeries { column });
            } else if matches!(columns.role(index), Role::Counter | Role::Id)
                && self.column(index).values.numbers().is_some()
                || self.orders_steps(index)
            {
                notes.push(Note::NoVariable { column });
            } else {
                continue;
            }
            taken.push(index);
        }
        columns.variables(&taken, None, notes)
    }

    /// Each series' one value in a column.
    fn labels(&self, name: Option<&String>) -> Result<Vec<Option<String>>> {
        let Some(name) = name else { return Ok(vec![None; self.series.len()]) };
        let (frame, index) = (&self.table.frame, self.table.frame.find(name)?);
        let column = self.column(index);
        if let Some([first, row]) = self.first_change(index) {
            let (found, other) = (column.excerpt(row), column.excerpt(first));
            let fault = Fault::ChangesInSeries { found, other, line: frame.lines()[first] };
            return Err(frame.error_at(column, row, fault));
        }
        let label = |rows: &Vec<usize>| {
            let known = rows.iter().find(|&&row| !column.values.is_missing(row));
            known.map(|&row| column.values.text(row))
        };
        Ok(self.series.iter().map(label).collect())
    }

    /// They have no rows yet.
    fn members(&self, keys: &[usize], hints: &CollectionHints) -> Result<Vec<Member>> {
        let classes = self.labels(hints.class.as_ref())?;
        let groups = self.labels(hints.group.as_ref())?;
        let member = |((rows, class), group): ((&Vec<usize>, _), _)| Member {
            key: keys.iter().map(|&index| self.column(index).values.text(rows[0])).collect(),
            class,
            group,
            stretches: Vec::new(),
        };
        Ok(self.series.iter().zip(classes).zip(groups).map(member).collect())
    }

    /// Gives each stretch to its series.
    fn deal(&self, stretches: &[Vec<usize>], variables: &[usize], members: &mut [Member]) {
        let mut series_of_row = vec![0; self.table.frame.rows()];
        for (series, rows) in self.series.iter().enumerate() {
            rows.iter().for_each(|&row| series_of_row[row] = series);
        }
        let numbers: Vec<_> =
            variables.iter().filter_map(|&index| self.column(index).values.numbers()).collect();
        for rows in stretches {
            let cell = |step: usize, variable: usize| numbers[variable][rows[step]];
            let stretch = Samples::from_fn(rows.len(), numbers.len(), cell);
            members[series_of_row[rows[0]]].stretches.push(stretch);
        }
    }
}
