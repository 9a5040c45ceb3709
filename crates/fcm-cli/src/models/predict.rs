//! `fcm predict`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use fcm_plot::ResultTable;
use fcm_tasks::Saved;
use fcm_tasks::predict::{PredictRequest, for_people};
use fcm_tasks::rules::RuleModel;

use super::{open_rows, open_saved, open_table, whole_series};
use crate::args::{OutputFormat, Predict, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::print::{self, CsvRows};

pub fn run(args: &Predict, console: &Console) -> Result<(), Failure> {
    check_one_pipe(&[&args.model, &args.data])?;
    let saved = open_saved(&args.model, console)?;
    if args.otherwise.is_some() && !matches!(saved, Saved::Rules(RuleModel::Rules(_))) {
        return Err(Failure::Usage("--otherwise needs a rule base".into()));
    }
    if args.series.are_given() && !matches!(saved, Saved::Series(_)) {
        return Err(Failure::Usage("--series and --time need a classifier of whole series".into()));
    }
    let table = match saved {
        Saved::Model(model) => {
            let (copy, threshold) = (args.copy.clone(), args.threshold.clone());
            let request = PredictRequest {
                copy,
                threshold,
                interval: args.interval,
                spelling: args.table.spelling(),
            };
            let (data, _) = open_table("data", &args.data, &args.table.options(), console)?;
            console.perform(|context| request.run(&model, data, context))?.table()
        }
        Saved::Rules(_) if args.threshold.is_some() || args.interval.is_some() => {
            return Err(Failure::Usage(
                "--threshold and --interval need a model that `fcm fit` saved".into(),
            ));
        }
        Saved::Rules(mut rules) => {
            args.otherwise.into_iter().for_each(|fallback| rules.set_fallback(fallback));
            let (mut rows, spelling) =
                (open_rows(&args.data, &args.table, console)?, args.table.spelling());
            console.perform(|context| rules.predict(&mut rows, &args.copy, &spelling, context))?
        }
        Saved::Series(model) => whole_series::predict(args, &model, console)?,
        Saved::Forecaster(_) => return Err(crate::forecast::predict(&args.model)),
    };
    let out = &mut BufWriter::new(io::stdout().lock());
    match args.format {
        OutputFormat::Csv => CsvRows::new(&mut *out).table(&table)?,
        OutputFormat::Table => print::table(out, &for_people(table))?,
        OutputFormat::Json => print_json(out, &table)?,
    }
    Ok(out.flush()?)
}

/// A line for each row, so that a long result is never held twice.
fn print_json(out: &mut impl Write, table: &ResultTable) -> io::Result<()> {
    write!(out, "{{\"rows\":[")?;
    for row in 0..table.rows() {
        let cells: BTreeMap<_, _> =
            table.columns.iter().map(|column| (&column.name, column.cell(row))).collect();
        out.write_all(if row == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &cells)?;
    }
    writeln!(out, "\n]}}")
}
