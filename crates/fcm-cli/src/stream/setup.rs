//! Settles what a stream learns from, by the flags and the schema of its first rows.

use fcm_data::pipeline::TaskKind;
use fcm_data::schema::{Field, Hints, Inferred, Role, Schema};
use fcm_data::{Note, Values};
use fcm_efs::stream::{Lagged, Layout, Stream};
use fcm_io::StreamReader;

use super::columns::flag;
use crate::args::{self, Inputs};
use crate::console::Console;
use crate::failure::Failure;
use crate::table_advice::{self, Use};

/// Fewer first rows than this do not show that a column is empty.
const TELLING_ROWS: usize = 10;
/// Times from here on are dates, as a spreadsheet's days since 1900 or as seconds since 1970.
const EARLIEST_STAMP: f64 = 20_000.0;

/// What a table's first rows show.
pub struct Choice {
    pub layout: Layout,
    /// Of the layout's columns, its targets and any time.
    schema: Schema,
    notes: Vec<Note>,
}

/// The schema of a table's first rows.
pub fn infer(
    reader: &StreamReader,
    targets: &[String],
    args: &Inputs,
    task: Option<TaskKind>,
) -> Result<Inferred, Failure> {
    let find = |names: &[String]| {
        names.iter().map(|name| reader.find(name)).collect::<Result<Vec<_>, _>>()
    };
    let (targets, ignored, kept) = (find(targets)?, find(&args.ignore)?, find(&args.keep)?);
    if targets
        .iter()
        .enumerate()
        .any(|(at, target)| ignored.contains(target) || targets[..at].contains(target))
    {
        return Err(Failure::Usage("a target is named twice, or also ignored".into()));
    }
    let names = |columns: &[usize]| {
        columns
            .iter()
            .filter(|at| !ignored.contains(at))
            .map(|&at| reader.names()[at].clone())
            .collect()
    };
    let hints = Hints {
        spelling: reader.named_in(&args.table.spelling())?,
        targets: names(&targets),
        task,
        keep: names(&kept),
        is_beginning: !reader.is_all_read(),
        ..Hints::default()
    };
    Schema::infer(&reader.preview(&ignored)?, &hints)
        .map_err(|error| Use::Stream.failure(reader.place(), &error))
}

/// The column of times, after a check that the rows follow it.
pub fn time(
    table: &Inferred,
    reader: &StreamReader,
    args: &Inputs,
    uses_past: bool,
) -> Result<Option<usize>, Failure> {
    let kept = args.keep.iter().map(|name| Ok(reader.names()[reader.find(name)?].clone()));
    let time =
        fcm_data::series::stream_time(table, &kept.collect::<fcm_io::Result<Vec<_>>>()?, uses_past);
    time.map_err(|error| Use::Stream.failure(reader.place(), &error))
}

/// A new stream.
pub fn begin(
    args: &args::Stream,
    reader: &StreamReader,
    console: &Console,
) -> Result<(Stream, Inferred), Failure> {
    let (name, mut flags) = (args.model.unwrap_or_default(), args.flags.clone());
    let method = name.method(&mut flags, args.seed.unwrap_or(fcm_core::DEFAULT_SEED));
    flags.note_unused(&format!("--model {}", name.name()), console);
    let task = args.inputs.task.or(method.needs_classes().then_some(TaskKind::Classification));
    let table = infer(reader, &args.target, &args.inputs, task)?;
    let Choice { layout, schema, notes } = choose(&table, reader, &args.target, &args.inputs)?;
    table_advice::note(reader.place(), &notes, console);
    let mut stream =
        Stream::new(layout, &method).map_err(|error| Failure::at(reader.place(), error))?;
    stream.source_mut().schema = schema;
    Ok((stream, table))
}

pub fn choose(
    table: &Inferred,
    reader: &StreamReader,
    targets: &[String],
    args: &Inputs,
) -> Result<Choice, Failure> {
    let find = |names: &[String]| {
        names.iter().map(|name| reader.find(name)).collect::<Result<Vec<_>, _>>()
    };
    let (targets, kept) = (find(targets)?, find(&args.keep)?);
    // Summaries are reported as they come.
    let mut notes: Vec<_> = table
        .notes
        .iter()
        .filter(|note| !matches!(note, Note::Summary { .. } | Note::Footer { .. }))
        .cloned()
        .collect();
    let mut used = Vec::new();
    for (index, column) in table.frame.columns().iter().enumerate() {
        let is_target = targets.contains(&column.position);
        match why_unused(table, index, kept.contains(&column.position)).filter(|_| !is_target) {
            Some(role) => notes.push(Note::LeftOut { column: column.name.clone(), role }),
            None => used.extend((!is_target).then_some(column.position)),
        }
        if is_target || used.contains(&column.position) || column.values.numbers().is_some() {
            notes.extend_from_slice(
                table
                    .check_notation(index)
                    .map_err(|error| Use::Stream.failure(reader.place(), &error))?,
            );
        }
    }
    let has_classes = table.task == Some(TaskKind::Classification);
    let layout = layout(reader, &used, &targets, has_classes, args)?;
    let time = time(table, reader, args, layout.inputs.iter().any(|input| input.lag > 0))?;
    // The ranges grow with the rows, so that they do not depend on how many came first.
    let field = |name: &String| Field {
        range: None,
        ..table.schema.field(name).cloned().unwrap_or_else(|| Field::numbers(name))
    };
    let names = layout
        .columns
        .iter()
        .chain(&layout.targets)
        .chain(time.map(|index| &table.schema.fields[index].name));
    Ok(Choice { schema: Schema { fields: names.map(field).collect() }, layout, notes })
}

/// The role for which a column is no input of a model that reads only numbers.
fn why_unused(table: &Inferred, index: usize, is_kept: bool) -> Option<Role> {
    let (field, values, rows) =
        (&table.schema.fields[index], &table.frame.columns()[index].values, table.frame.rows());
    let known = (0..rows).filter(|&row| !values.is_missing(row)).count();
    match (values, field.role) {
        (Values::Numbers(_), _) if is_kept => None,
        // A row without all of its inputs is lost.
        _ if 4 * known < rows && rows >= TELLING_ROWS => Some(Role::Empty),
        (Values::Labels(labels), _)
            if labels.levels().iter().all(|level| flag(level).is_some()) =>
        {
            None
        }
        (Values::Numbers(_), Role::Time)
            if field.range.is_some_and(|range| range.low > EARLIEST_STAMP) =>
        {
            Some(Role::Time)
        }
        (Values::Numbers(_), role) if role.is_informative() || role == Role::Empty => None,
        (_, role) => Some(role),
    }
}

/// `used` and `targets` are positions in the table.
fn layout(
    reader: &StreamReader,
    used: &[usize],
    targets: &[usize],
    has_classes: bool,
    args: &Inputs,
) -> Result<Layout, Failure> {
    let mut wanted: Vec<_> =
        used.iter().map(|&position| (position, usize::from(args.past_only))).collect();
    let lags = args.lags.map_or(usize::from(args.past_only), usize::from);
    wanted.extend(targets.iter().flat_map(|&target| (1..=lags).map(move |lag| (target, lag))));
    for (name, steps) in &args.lag {
        let position = reader.find(name)?;
        wanted.extend(steps.iter().map(|&lag| (position, lag)));
    }
    if wanted.is_empty() {
        let advice = "no column is left to learn from; to predict the target from its own past, add --lags N";
        return Err(Failure::at(reader.place(), advice));
    }
    let mut columns: Vec<_> = wanted
        .iter()
        .map(|(position, _)| *position)
        .filter(|position| !targets.contains(position))
        .collect();
    columns.sort_unstable();
    columns.dedup();
    let index =
        |position| columns.iter().chain(targets).position(|&other| other == position).unwrap_or(0);
    let mut inputs: Vec<_> =
        wanted.into_iter().map(|(position, lag)| Lagged { column: index(position), lag }).collect();
    inputs.sort_unstable();
    inputs.dedup();
    let names =
        |positions: &[usize]| positions.iter().map(|&at| reader.names()[at].clone()).collect();
    Ok(Layout { columns: names(&columns), targets: names(targets), has_classes, inputs })
}
