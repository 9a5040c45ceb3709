//! A stream at work, one row at a time.

use std::collections::{BTreeMap, HashSet};

use fcm_data::resume::{LedgerEntry, Overlap};
use fcm_data::schema::{Inferred, Role, RunningTotals, Totals};
use fcm_data::{Decimal, Note, Row};
use fcm_efs::Online;
use fcm_efs::stream::{Stream, Trace, Truth};
use fcm_io::StreamReader;
use fcm_plot::{Cell, XyChart};

use super::chart::{self, Point};
use super::columns::{Columns, RowFault, headings_for, positions};
use super::guesses::{SecondLook, TargetCheck};
use super::record::Record;
use super::tally::{Tally, Topic};
use super::{Checkpoint, StreamMeasure, StreamRequest, StreamSummary, resume};
use crate::present::title;
use crate::{About, Context, ErrorKind, NoteKind, Result};

/// So many classes get a column for their probability.
const MOST_CLASSES: usize = 20;

/// A model that is being given a table's rows. Its memory does not grow with their number.
pub struct Session {
    checkpoint: Checkpoint,
    columns: Columns,
    roles: BTreeMap<String, Role>,
    overlap: Overlap,
    summary_rows: SummaryRows,
    counts: RowCounts,
    pub(super) trace: Trace<Point>,
    headings: Vec<String>,
    copied: Vec<usize>,
    /// Those that have a column for their probability.
    classes: Vec<String>,
    tally: Tally,
    second_look: Option<SecondLook>,
    /// Only where the target's kind was guessed.
    target_check: Option<TargetCheck>,
    record: Record,
    /// Whether the model was given the last row.
    is_stepped: bool,
    /// The last row's copied cells, and then any results.
    line: Vec<Cell>,
}

/// What became of the rows that a session was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowCounts {
    /// All of them.
    pub given: u64,
    /// Those that could not be used.
    pub unusable: u64,
    /// Those that a resumed model had learned before.
    pub known: u64,
}

/// Tells the rows that sum up others.
struct SummaryRows {
    /// Those that the first rows show.
    lines: HashSet<usize>,
    /// `None` if the user wants every row learned.
    totals: Option<RunningTotals>,
    numbers: Vec<f64>,
}

impl Session {
    pub(super) fn new(
        request: &StreamRequest,
        checkpoint: Checkpoint,
        table: &StreamReader,
        inferred: Option<Inferred>,
    ) -> Result<Self> {
        let (layout, source) = (checkpoint.stream.layout(), checkpoint.stream.source());
        let columns = Columns::find(&checkpoint.stream, table, &request.spelling, true)?;
        let overlap = resume::overlap(&checkpoint.stream, &columns, table, request.known_rows)
            .map_err(resume::in_data)?;
        let copied = positions(table, &request.copy)?;
        let score = StreamMeasure::of(layout).to_string().to_lowercase();
        let (of_last, of_rls) = (format!("{score}_last_value"), format!("{score}_rls"));
        let figures = ["prediction", "actual", &score, &of_last, &of_rls];
        let classes = first_classes(&checkpoint.stream, inferred.as_ref());
        let headings = (copied.iter().map(|&position| table.names()[position].clone()))
            .chain(figures.iter().flat_map(|figure| headings_for(figure, &layout.targets)))
            .chain(["rules".into()])
            .chain(checkpoint.stream.model().has_probabilities().then(|| "probability".into()))
            .chain(classes.iter().map(|class| format!("probability {class}")));
        let schema = inferred.as_ref().map_or(&source.schema, |inferred| &inferred.schema);
        Ok(Self {
            headings: headings.collect(),
            roles: schema.roles(),
            summary_rows: SummaryRows::new(inferred.as_ref(), request.spelling.totals),
            counts: RowCounts::default(),
            trace: Trace::new(chart::MOST_POINTS),
            record: Record::default(),
            is_stepped: false,
            line: Vec::new(),
            checkpoint,
            columns,
            overlap,
            copied,
            classes,
            tally: Tally::default(),
            second_look: None,
            target_check: None,
        })
    }

    pub(super) fn checking(
        self,
        second_look: Option<SecondLook>,
        target_check: Option<TargetCheck>,
    ) -> Self {
        Self { second_look, target_check, ..self }
    }

    /// Predicts a row, and then learns it. `decimal` is the mark that the table has shown so far. A row that cannot be
    /// used changes nothing. Notes are counted, and wait for [`tell`](Self::tell) or [`conclude`](Self::conclude).
    ///
    /// # Errors
    /// If a resumed model has learned the row with other values, or cannot tell; or if the target proves not to be of
    /// the kind that the first rows suggested.
    pub fn step(&mut self, row: &Row, decimal: Decimal) -> Result<()> {
        if !self.look_again(row)? {
            self.learn(row, decimal)?;
        }
        let Some(check) = &mut self.target_check else { return Ok(()) };
        let stream = &self.checkpoint.stream;
        let has_word = stream.learned() == 0 && self.columns.has_word_for_number(row, decimal);
        check.after(stream, self.record.truth(), has_word, row.line())
    }

    /// Returns whether it has begun again, and learned all rows up to this one.
    fn look_again(&mut self, row: &Row) -> Result<bool> {
        let Some(mut look) = self.second_look.take() else { return Ok(false) };
        let revision = look.add(row, &self.checkpoint.stream);
        let has_begun_again = revision.is_some();
        if let Some((column, stream)) = revision {
            let (table, counts) = (look.table(), self.counts);
            self.columns = Columns::find(&stream, table, &look.request().spelling, true)?;
            self.roles.extend(stream.source().schema.roles());
            (self.checkpoint.stream, self.trace) = (stream, Trace::new(chart::MOST_POINTS));
            (self.summary_rows.totals, self.tally) = (
                self.summary_rows.totals.take().map(|_| RunningTotals::default()),
                Tally::default(),
            );
            self.counts = RowCounts::default();
            table.first_rows().try_for_each(|row| self.learn(row, table.decimal()))?;
            self.counts = RowCounts { given: counts.given + 1, ..counts };
            let kind = NoteKind::BeganAgain { column, line: row.line() };
            self.tally.add(Topic::BeganAgain, || crate::Note { argument: Some("data"), kind });
        }
        self.second_look = Some(look).filter(|look| !look.is_over());
        Ok(has_begun_again)
    }

    fn learn(&mut self, row: &Row, decimal: Decimal) -> Result<()> {
        self.begin_line(Some(row));
        let (line, stream) = (row.line(), &self.checkpoint.stream);
        if let Err(fault) =
            self.columns.read(row, decimal, stream, &mut self.record, &mut self.tally)
        {
            self.refuse(fault);
        } else if self.summary_rows.has(row, &self.record) {
            let kind = NoteKind::SummaryRowNotUsed { line };
            self.tally.add(Topic::Summary, || crate::Note { argument: Some("data"), kind });
            self.counts.unusable += 1;
        } else {
            let entry = self.columns.entry(&self.record);
            let is_known = match entry {
                Some(entry) => self.overlap.is_known(entry, line).map_err(resume::in_data)?,
                None => self.overlap.is_within(self.record.time),
            };
            if is_known {
                self.counts.known += 1;
            } else if let Err(error) =
                self.checkpoint.stream.step(&self.record.values(), self.record.truth())
            {
                self.refuse(RowFault::Refused { line, error });
            } else {
                self.remember(entry, line);
            }
        }
        self.counts.given += 1;
        Ok(())
    }

    /// Counts a record that its reader could not read, so that it keeps its line in the results.
    pub fn skip(&mut self, error: &fcm_io::Error) {
        self.begin_line(None);
        self.refuse(RowFault::unreadable(error));
        self.counts.given += 1;
    }

    /// Tells the notes that are the first of their kind, as when a live stream pauses.
    pub fn tell(&mut self, context: &mut Context<'_>) {
        self.tally.tell(false, context);
    }

    /// The heading of each cell of a [`line`](Self::line).
    pub fn headings(&self) -> &[String] {
        &self.headings
    }

    /// The last row's copied cells, predictions and targets, the scores and the rule count after it, and any
    /// probabilities: of the predicted class, and of each that the first rows showed.
    pub fn line(&mut self) -> &[Cell] {
        let (stream, cells) = (&self.checkpoint.stream, &mut self.line);
        let (layout, first) = (stream.layout(), self.copied.len());
        cells.resize(first, Cell::Empty);
        let known = |&value: &f64| Cell::from((!value.is_nan()).then_some(value));
        match stream.prediction().filter(|_| self.is_stepped) {
            Some(_) if layout.has_classes => cells.push(stream.predicted_class().into()),
            Some(values) => cells.extend(values.iter().map(known)),
            None => cells.resize(first + layout.targets.len(), Cell::Empty),
        }
        match self.record.truth() {
            Truth::Values(values) if self.is_stepped => cells.extend(values.iter().map(known)),
            Truth::Class(name) if self.is_stepped => cells.push(name.into()),
            _ => cells.resize(first + 2 * layout.targets.len(), Cell::Empty),
        }
        let (measure, errors) = (StreamMeasure::of(layout), stream.errors().iter());
        cells.extend(errors.clone().map(|errors| measure.score(&errors.model).into()));
        cells.extend(errors.clone().map(|errors| measure.score(&errors.last_value).into()));
        cells.extend(errors.map(|errors| measure.score(&errors.rls).into()));
        cells.push(stream.model().rule_count().into());
        if let Some(all) = stream.probabilities().filter(|_| self.is_stepped) {
            cells.push(all.iter().copied().fold(0.0, f64::max).into());
            let of = |class: &String| {
                stream.class(class).and_then(|class| all.get(class)).copied().unwrap_or(0.0)
            };
            cells.extend(self.classes.iter().map(|class| Cell::from(of(class))));
        }
        cells.resize(self.headings.len(), Cell::Empty);
        cells
    }

    /// Says that the table has no more rows.
    ///
    /// # Errors
    /// If it ended amid rows of which a resumed model cannot tell whether it knows them.
    pub fn end_of_rows(&mut self) -> Result<()> {
        self.overlap.finish().map_err(resume::in_data)
    }

    /// Tells the notes that are left, and how many rows were passed over.
    ///
    /// # Errors
    /// If no row could be used or learned, unless the session was interrupted.
    pub fn conclude(&mut self, is_interrupted: bool, context: &mut Context<'_>) -> Result<()> {
        self.tally.tell(true, context);
        let RowCounts { given, unusable, known } = self.counts;
        match given {
            _ if is_interrupted => {}
            0 => return Err(ErrorKind::NoStreamRows).about("data"),
            _ if given == unusable => return Err(ErrorKind::NoUsableRow).about("data"),
            _ => self.checkpoint().map(drop)?,
        }
        let passed_over = (known > 0).then_some(Note::KnownRows { count: known as usize });
        context.notes_about("data", passed_over);
        if unusable > 0 {
            context.note(NoteKind::UnusableRows { unusable, given });
        }
        context.notes_about(
            "params",
            self.checkpoint.stream.check_class_names().err().map(NoteKind::ClassNeverCame),
        );
        Ok(())
    }

    /// What became of the rows so far.
    pub fn counts(&self) -> RowCounts {
        self.counts
    }

    /// The model as it stands, to save or to predict with.
    ///
    /// # Errors
    /// If it has learned no row.
    pub fn checkpoint(&self) -> Result<&Checkpoint> {
        let has_learned = self.checkpoint.stream.learned() > 0;
        has_learned.then_some(&self.checkpoint).ok_or(ErrorKind::NoRowLearned).about("data")
    }

    /// The scores so far.
    pub fn summary(&self) -> StreamSummary {
        StreamSummary::new(&self.checkpoint, self.roles.clone(), self.counts.unusable)
    }

    /// The first target's predictions, their errors, the running score and the rule count.
    pub fn chart(&self, source: &str) -> XyChart {
        chart::draw(&self.trace, &self.checkpoint.stream, &self.summary(), title("Stream", source))
    }

    fn begin_line(&mut self, row: Option<&Row>) {
        self.is_stepped = false;
        self.line.clear();
        self.line
            .extend(self.copied.iter().map(|&position| row.map(|row| row.text(position)).into()));
    }

    fn refuse(&mut self, fault: RowFault) {
        self.tally.add(Topic::UnusableRow, || fault.note(NoteKind::RowNotUsed));
        self.counts.unusable += 1;
    }

    /// Enters a row that the model was given in the ledger, the columns' ranges and the chart.
    fn remember(&mut self, entry: Option<LedgerEntry>, line: usize) {
        let (stream, record) = (&mut self.checkpoint.stream, &self.record);
        entry.into_iter().for_each(|entry| stream.source_mut().ledger.record(entry));
        if let Some(index) = stream.glitch() {
            let column = stream.layout().columns.iter().chain(&stream.layout().targets).nth(index);
            let kind = || NoteKind::Glitch { line, column: column.cloned().unwrap_or_default() };
            self.tally
                .add(Topic::Glitch(index), || crate::Note { argument: Some("data"), kind: kind() });
        } else {
            let fields = stream.source_mut().schema.fields.iter_mut();
            fields.zip(record.numbers()).for_each(|(field, number)| field.widen(number));
            self.columns.widen(record);
        }
        self.is_stepped = true;
        self.trace.offer(|| Point::new(self.counts.given + 1, stream, record.truth()));
    }
}

/// The classes that a model with probabilities knows, and then those of the table's first rows.
fn first_classes(stream: &Stream, inferred: Option<&Inferred>) -> Vec<String> {
    if !stream.model().has_probabilities() {
        return Vec::new();
    }
    let mut classes = stream.output_names().to_vec();
    if let Some(column) = inferred.and_then(|inferred| {
        inferred
            .frame
            .find(&stream.layout().targets[0])
            .ok()
            .map(|index| &inferred.frame.columns()[index])
    }) {
        let labels = column.values.as_labels();
        classes
            .extend(labels.levels().iter().filter(|label| stream.class(label).is_none()).cloned());
    }
    classes.truncate(MOST_CLASSES);
    classes
}

impl RowCounts {
    /// Those that the model was given.
    pub fn used(&self) -> u64 {
        self.given - self.unusable - self.known
    }
}

impl SummaryRows {
    fn new(inferred: Option<&Inferred>, totals: Option<Totals>) -> Self {
        let line = |note: &Note| if let Note::Summary { line } = note { Some(*line) } else { None };
        Self {
            lines: inferred.iter().flat_map(|inferred| &inferred.notes).filter_map(line).collect(),
            totals: (totals != Some(Totals::Keep)).then(RunningTotals::default),
            numbers: Vec::new(),
        }
    }

    fn has(&mut self, row: &Row, record: &Record) -> bool {
        self.numbers.clear();
        self.numbers.extend(record.numbers());
        let is_total = |totals: &mut RunningTotals| totals.is_total(row.text(0), &self.numbers);
        self.lines.contains(&row.line()) || self.totals.as_mut().is_some_and(is_total)
    }
}
