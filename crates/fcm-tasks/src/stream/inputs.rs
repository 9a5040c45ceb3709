//! Settles what a stream learns from, by the request and the schema of its first rows.

use fcm_data::pipeline::TaskKind;
use fcm_data::schema::{Field, Hints, Inferred, Role, Schema};
use fcm_data::{Note, Values};
use fcm_efs::stream::{Lagged, Layout};
use fcm_io::StreamReader;

use super::StreamRequest;
use super::columns::{flag, positions};
use crate::{About, ErrorKind, Misuse, Result};

/// Fewer first rows than this do not show that a column is empty.
const TELLING_ROWS: usize = 10;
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
            is_beginning: self.has_more_rows || !table.is_all_read(),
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
        let (used, notes) = usable_columns(inferred, &targets, &positions(table, &self.keep)?)?;
        let has_classes = inferred.task == Some(TaskKind::Classification);
        let layout = Layout { has_classes, ..self.layout(table, &used, &targets)? };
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
) -> Result<(Vec<usize>, Vec<Note>)> {
    let (mut used, mut notes) = (Vec::new(), inferred.notes.clone());
    // Summaries are reported as they come.
    notes.retain(|note| !matches!(note, Note::Summary { .. } | Note::Footer { .. }));
    for (index, column) in inferred.frame.columns().iter().enumerate() {
        let is_target = targets.contains(&column.position);
        let unused =
            why_unused(inferred, index, kept.contains(&column.position)).filter(|_| !is_target);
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

/// The role for which a column is no input of a model that reads only numbers.
fn why_unused(table: &Inferred, index: usize, is_kept: bool) -> Option<Role> {
    let (field, values, rows) =
        (&table.schema.fields[index], &table.frame.columns()[index].values, table.frame.rows());
    let known = (0..rows).filter(|&row| !values.is_missing(row)).count();
    let is_flag = |level: &String| flag(level).is_some();
    let is_stamp = field.range.is_some_and(|range| range.low > EARLIEST_STAMP);
    match (values, field.role) {
        (Values::Numbers(_), _) if is_kept => None,
        // A row without all of its inputs is lost.
        _ if 4 * known < rows && rows >= TELLING_ROWS => Some(Role::Empty),
        (Values::Labels(labels), _) if labels.levels().iter().all(is_flag) => None,
        (Values::Numbers(_), Role::Time) if is_stamp => Some(Role::Time),
        (Values::Numbers(_), role) if role.is_informative() || role == Role::Empty => None,
        (_, role) => Some(role),
    }
}

fn headings(table: &StreamReader, positions: &[usize]) -> Vec<String> {
    positions.iter().map(|&position| table.names()[position].clone()).collect()
}
