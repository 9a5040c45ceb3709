//! Prints and draws a backtest's scores.

use std::io::{self, Write};

use fcm_io::{History, spreadsheet_text};
use fcm_ml::forecast::Backtest;
use fcm_plot::{Bar, BarChart, Caption, Panel};
use serde_json::{Value, json};

use crate::args::{Forecast, OutputFormat};
use crate::console::printable;
use crate::failure::{Failure, csv_to_io};
use crate::plot::{PlotFile, title};
use crate::text::{self, Column, counted, significant};

pub(super) fn report(
    out: &mut impl Write,
    args: &Forecast,
    (history, found): (&History, &Backtest),
    plot: Option<PlotFile<'_>>,
) -> Result<(), Failure> {
    if let Some(plot) = plot {
        plot.save(chart(history, found).to_svg())?;
    }
    Ok(match args.shown.format {
        OutputFormat::Table => print(out, history, found, args.interval),
        OutputFormat::Csv => csv(out, history, found).map_err(csv_to_io),
        OutputFormat::Json => writeln!(out, "{}", json(history, found)),
    }?)
}

fn labels(found: &Backtest) -> impl Iterator<Item = String> {
    let each = found.scores.iter().enumerate();
    each.map(|(at, own)| format!("{}{}", if at == 0 { "chosen: " } else { "" }, own.0))
}

/// Each model's RMSE in one column, over that of the last value.
fn ratios(found: &Backtest, column: usize) -> impl Iterator<Item = f64> {
    let naive = found.scores[1].1[column][0];
    found
        .scores
        .iter()
        .map(move |own| if own.1[column][0] == naive { 1.0 } else { own.1[column][0] / naive })
}

fn print(
    out: &mut impl Write,
    history: &History,
    found: &Backtest,
    percent: f64,
) -> io::Result<()> {
    let (rows, origins) =
        (counted(history.values.len(), "row"), counted(found.origins.len(), "origin"));
    writeln!(out, "{}: {rows}", printable(&history.place))?;
    writeln!(
        out,
        "Chosen on the first {} rows, and tested from {origins} after them",
        found.origins[0]
    )?;
    for (at, name) in history.names.iter().enumerate() {
        writeln!(
            out,
            "\n{}: the {percent}% intervals held {:.0}%",
            printable(name),
            100.0 * found.coverage[at]
        )?;
        let scores = |kind: usize| found.scores.iter().map(move |own| significant(own.1[at][kind]));
        let columns = [
            Column::text("Model", labels(found)),
            Column::numbers("RMSE", scores(0)),
            Column::numbers("MAE", scores(1)),
            Column::numbers(
                "RMSE / last value's",
                ratios(found, at).map(|own| format!("{own:.2}")),
            ),
        ];
        text::print(out, &columns)?;
    }
    Ok(())
}

fn csv(out: &mut impl Write, history: &History, found: &Backtest) -> csv::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(["column", "model", "chosen", "rmse", "mae"])?;
    for (column, name) in history.names.iter().enumerate() {
        for (at, (model, scores)) in found.scores.iter().enumerate() {
            let [rmse, mae] = scores[column];
            out.serialize((spreadsheet_text(name), model.name(), at == 0, rmse, mae))?;
        }
    }
    Ok(out.flush()?)
}

fn json(history: &History, found: &Backtest) -> Value {
    let column = |(column, name): (usize, &String)| {
        let scores = found.scores.iter().map(|(model, own)| json!({"model": model.name(), "rmse": own[column][0], "mae": own[column][1]}));
        json!({"name": name, "coverage": found.coverage[column], "scores": scores.collect::<Vec<_>>()})
    };
    json!({"roles": crate::table_advice::roles(&history.schema), "origins": found.origins.len(), "columns": history.names.iter().enumerate().map(column).collect::<Vec<_>>()})
}

fn chart(history: &History, found: &Backtest) -> BarChart {
    let panel = |(at, name)| Panel::new(name, "", ratios(found, at).map(Bar::Value).collect());
    BarChart {
        caption: Caption {
            title: title("Backtest", &history.place),
            notes: vec!["RMSE over that of the last value. Shorter is better.".into()],
        },
        labels: labels(found).collect(),
        panels: history.names.iter().enumerate().map(panel).collect(),
    }
}
