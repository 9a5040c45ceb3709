//! `fcm predict`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use fcm_plot::{Cell, ResultTable, Style};
use fcm_tasks::Saved;
use fcm_tasks::predict::PredictRequest;

use super::{by_rules, open_saved, open_table};
use crate::args::{OutputFormat, Predict, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::print;

pub fn run(args: &Predict, console: &Console) -> Result<(), Failure> {
    check_one_pipe(&[&args.model, &args.data])?;
    let table = match open_saved(&args.model, console)? {
        Saved::Model(model) => {
            let request =
                PredictRequest { copy: args.copy.clone(), spelling: args.table.spelling() };
            let (data, _) = open_table("data", &args.data, &args.table.options(), console)?;
            console.perform(|context| request.run(&model, data, context))?.table()
        }
        Saved::Rules(rules) => {
            by_rules::predict(rules, &args.data, &args.copy, &args.table, console)?
        }
        Saved::Forecaster(_) => return Err(crate::forecast::predict(&args.model)),
    };
    let out = &mut BufWriter::new(io::stdout().lock());
    match args.format {
        OutputFormat::Csv => print::csv(out, &table)?,
        OutputFormat::Table => print::table(out, &for_people(table))?,
        OutputFormat::Json => print_json(out, &table)?,
    }
    Ok(out.flush()?)
}

/// Classes stand to the left, and a missing prediction is spelt out.
fn for_people(mut table: ResultTable) -> ResultTable {
    for column in table.columns.iter_mut().filter(|column| column.style == Style::Significant) {
        if column.cells.iter().any(|cell| matches!(cell, Cell::Text(_))) {
            column.style = Style::Label;
        }
        column
            .cells
            .iter_mut()
            .filter(|cell| **cell == Cell::Empty)
            .for_each(|cell| *cell = "none".into());
    }
    table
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
