//! `fcm explain` for a saved forecaster.

use std::io::{self, BufWriter, Write};

use fcm_io::native::Document;
use fcm_io::spreadsheet_text;
use fcm_ml::forecast::Influence;
use fcm_plot::{Bar, BarChart, Caption, Panel};
use serde_json::json;

use super::Saved;
use crate::args::{Explain, OutputFormat};
use crate::console::printable;
use crate::failure::{Failure, csv_to_io};
use crate::plot::{PlotFile, title};
use crate::text::{self, Column, fixed};

const MOST_SHOWN: usize = 15;
const MEANING: &str = "How far the next value moves with a past one, in standard deviations";

pub fn run(args: &Explain, document: &Document, plot: Option<PlotFile<'_>>) -> Result<(), Failure> {
    if args.data.is_some() || args.output.is_some() {
        return Err(Failure::Usage(
            "a forecaster is explained without a table and without -o".into(),
        ));
    }
    let Saved { names, outlook, .. } = Saved::load(document, &args.model)?;
    let all = outlook.influences()?;
    let shown = &all[..all.len().min(MOST_SHOWN)];
    if let Some(plot) = plot {
        let label = |own: &Influence| {
            format!("{}, {} back, on {}", names[own.cause], own.lag, names[own.effect])
        };
        let chart = BarChart {
            caption: Caption {
                title: title("Strongest influences", &args.model.to_string_lossy()),
                notes: vec![format!("{MEANING}.")],
            },
            labels: shown.iter().map(label).collect(),
            panels: vec![Panel::new(
                "Slope",
                "",
                shown.iter().map(|own| Bar::Value(own.slope)).collect(),
            )],
        };
        plot.save(chart.to_svg())?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match args.shown.format {
        OutputFormat::Table => {
            writeln!(
                out,
                "Model: {}\n{MEANING} (the strongest {} of {}):",
                outlook.forecaster(),
                shown.len(),
                all.len()
            )?;
            let name = |at: usize| printable(&names[at]).into_owned();
            let columns = [
                Column::text("Cause", shown.iter().map(|own| name(own.cause))),
                Column::numbers("Lag", shown.iter().map(|own| own.lag.to_string())),
                Column::text("Effect", shown.iter().map(|own| name(own.effect))),
                Column::numbers("Slope", shown.iter().map(|own| fixed(own.slope, 3, "+"))),
            ];
            text::print(&mut out, &columns)?;
        }
        OutputFormat::Csv => {
            let mut out = csv::Writer::from_writer(&mut out);
            out.write_record(["cause", "lag", "effect", "slope"]).map_err(csv_to_io)?;
            for own in &all {
                let [cause, effect] =
                    [own.cause, own.effect].map(|at| spreadsheet_text(&names[at]));
                out.serialize((cause, own.lag, effect, own.slope)).map_err(csv_to_io)?;
            }
            out.flush()?;
        }
        OutputFormat::Json => {
            let each = all.iter().map(|own| json!({"cause": names[own.cause], "lag": own.lag, "effect": names[own.effect], "slope": own.slope}));
            writeln!(out, "{}", json!({"influences": each.collect::<Vec<_>>()}))?;
        }
    }
    Ok(out.flush()?)
}
