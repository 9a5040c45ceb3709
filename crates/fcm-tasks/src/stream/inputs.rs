//! Settles what a stream learns from, by the request and the schema of its first rows.

use fcm_data::pipeline::TaskKind;
use fcm_data::schema::{Field, Hints, Inferred, Role, Schema};
use fcm_data::{Labels, Note, Values};
use fcm_efs::stream::{ColumnKind, Lagged, Layout};
use fcm_io::StreamReader;

use super::StreamRequest;
use super::columns::{flag, positions};
use crate::{About, ErrorKind, Misuse, Result};

/// Fewer first labels than this do not tell a category from an ID.
const TELLING_LABELS: usize = 100;
/// Times from here on are dates, as a spreadsheet's days since 1900 or as seconds since 1970.
const EARLIEST_STAMP: f64 = 20_000.0;

/// What a table's first rows show.
pub(super) struct Choice {
    pub(super) layout: Layout,
    /// Of the layout's columns, its targets and any time.
    pub(super) schema: Schema,
    pub(super) notes: Vec<Note>,
}

impl StreamRequest {
    /// The schema of a table's first rows.
    pub(super) fn infer(
        &self,
        table: &StreamReader,
        targets: &[String],
        task: Option<TaskKind>,
    ) -> Result<Inferred> {
        let (targets, ignored) = (positions(table, targets)?, positions(table, &self.ignore)?);
        let mut kept = positions(table, &self.keep)?;
        kept.retain(|position| !ignored.contains(position));
        let is_repeated = |index: usize| targets[..index].contains(&targets[index]);
        if (0..targets.len()).any(|index| is_repeated(index) || ignored.contains(&targets[index])) {
            return Err(Misuse::TargetInUse.into());
        }
        let hints = Hints {
            spelling: table.named_in(&self.spelling)?,
            targets: headings(table, &targets),
            task,
            keep: headings(table, &kept),
            is_beginning: self.is_beginning(table),
            ..Hints::default()
        };
        Schema::infer(&table.preview(&ignored)?, &hints).about("data")
    }

    /// The column of times, after a check that the rows follow it.
    pub(super) fn time(
        &self,
        table: &StreamReader,
        inferred: &Inferred,
        layout: &Layout,
    ) -> Result<Option<usize>> {
        let kept = headings(table, &positions(table, &self.keep)?);
        fcm_data::series::stream_time(inferred, &kept, layout.depth() > 0).about("data")
    }

    pub(super) fn choose_inputs(
        &self,
        table: &StreamReader,
        inferred: &Inferred,
        targets: &[String],
    ) -> Result<Choice> {
        let targets = positions(table, targets)?;
        let (used, notes) = usable_columns(
            inferred,
            &targets,
            &positions(table, &self.keep)?,
            self.is_beginning(table),
        )?;
        let has_classes = inferred.task == Some(TaskKind::Classification);
        let mut layout = Layout { has_classes, ..self.layout(table, &used, &targets)? };
        layout.kinds = self.kinds(table, inferred, &layout)?;
        let time =
            self.time(table, inferred, &layout)?.map(|index| &inferred.schema.fields[index].name);
        // The ranges grow with the rows, so that they do not depend on how many came first.
        let field = |name: &String| Field {
            range: None,
            ..inferred.schema.field(name).cloned().unwrap_or_else(|| Field::numbers(name))
        };
        let fields = layout.columns.iter().chain(&layout.targets).chain(time).map(field).collect();
        Ok(Choice { schema: Schema { fields }, layout, notes })
    }

    pub(super) fn is_beginning(&self, table: &StreamReader) -> bool {
        self.has_more_rows || !table.is_all_read()
    }

    /// A column of numbers begins with its first value, however many rows could be looked at.
    fn kinds(
        &self,
        table: &StreamReader,
        inferred: &Inferred,
        layout: &Layout,
    ) -> Result<Vec<ColumnKind>> {
        let values = |name: &String| {
            inferred
                .frame
                .columns()
                .iter()
                .find(|column| column.name == *name)
                .map(|column| &column.values)
        };
        let kind = |name: &String| match values(name) {
            Some(Values::Labels(labels)) if !are_flags(labels) => ColumnKind::Category,
            Some(values) if values.is_empty() || values.is_missing(0) => ColumnKind::Unseen,
            _ => ColumnKind::Numbers,
        };
        let mut kinds: Vec<_> = layout.columns.iter().map(kind).collect();
        if layout.inputs.iter().all(|input| kinds.get(input.column) == Some(&ColumnKind::Unseen)) {
            let has_values = |name: &String| {
                inferred.schema.field(name).is_some_and(|field| field.role != Role::Empty)
            };
            let first = layout
                .columns
                .iter()
                .position(has_values)
                .or(self.is_beginning(table).then_some(0));
            kinds[first.ok_or(ErrorKind::NoStreamInputs).about("data")?] = ColumnKind::Numbers;
        }
        Ok(if kinds.iter().all(|&kind| kind == ColumnKind::Numbers) { Vec::new() } else { kinds })
    }

    /// `used` and `targets` are positions in the table.
    fn layout(&self, table: &StreamReader, used: &[usize], targets: &[usize]) -> Result<Layout> {
        let least_lag = usize::from(self.past_only);
        let mut inputs: Vec<_> =
            used.iter().map(|&column| Lagged { column, lag: least_lag }).collect();
        let lags = self.lags.map_or(least_lag, usize::from);
        for &column in targets {
            inputs.extend((1..=lags).map(|lag| Lagged { column, lag }));
        }
        for asked in &self.column_lags {
            let column = table.find(&asked.column)?;
            inputs.extend(asked.lags.iter().map(|&lag| Lagged { column, lag }));
        }
        if inputs.is_empty() {
            return Err(ErrorKind::NoStreamInputs).about("data");
        }
        let mut columns: Vec<_> = inputs.iter().map(|input| input.column).collect();
        columns.retain(|column| !targets.contains(column));
        columns.sort_unstable();
        columns.dedup();
        // From positions in the table to indices in the layout.
        for Lagged { column, .. } in &mut inputs {
            *column = columns.iter().chain(targets).position(|other| other == column).unwrap_or(0);
        }
        inputs.sort_unstable();
        inputs.dedup();
        Ok(Layout { inputs, ..Layout::new(headings(table, &columns), headings(table, targets)) })
    }
}

/// The positions of the columns that can be inputs, and notes on all.
fn usable_columns(
    inferred: &Inferred,
    targets: &[usize],
    kept: &[usize],
    is_beginning: bool,
) -> Result<(Vec<usize>, Vec<Note>)> {
    let (mut used, mut notes) = (Vec::new(), inferred.notes.clone());
    // Summaries are reported as they come.
    notes.retain(|note| !matches!(note, Note::Summary { .. } | Note::Footer { .. }));
    for (index, column) in inferred.frame.columns().iter().enumerate() {
        let is_target = targets.contains(&column.position);
        let unused = why_unused(inferred, index, kept.contains(&column.position), is_beginning)
            .filter(|_| !is_target);
        match unused {
            Some(role) => notes.push(Note::LeftOut { column: column.name.clone(), role }),
            None => used.extend((!is_target).then_some(column.position)),
        }
        if unused.is_none() || column.values.numbers().is_some() {
            notes.extend_from_slice(inferred.check_notation(index).about("data")?);
        }
    }
    Ok((used, notes))
}

/// The role for which a column is no input.
fn why_unused(table: &Inferred, index: usize, is_kept: bool, is_beginning: bool) -> Option<Role> {
    let (field, values) = (&table.schema.fields[index], &table.frame.columns()[index].values);
    let is_stamp = field.range.is_some_and(|range| range.low > EARLIEST_STAMP);
    let is_untold = is_beginning && table.frame.rows() < TELLING_LABELS;
    match (values, field.role) {
        (Values::Numbers(_) | Values::Labels(_), _) if is_kept => None,
        (Values::Labels(labels), Role::Id) if is_untold || are_flags(labels) => None,
        (Values::Numbers(_), Role::Time) if is_stamp => Some(Role::Time),
        (Values::Numbers(_) | Values::Labels(_), role) if role.is_informative() => None,
        (_, Role::Empty) => None,
        (_, role) => Some(role),
    }
}

fn are_flags(labels: &Labels) -> bool {
    labels.levels().iter().all(|level| flag(level).is_some())
}

fn headings(table: &StreamReader, positions: &[usize]) -> Vec<String> {
    positions.iter().map(|&position| table.names()[position].clone()).collect()
}
