//! Shows how much a model relies on each column.

use std::io::{self, Write};
use std::path::Path;

use fcm_data::pipeline::Pipeline;
use fcm_io::spreadsheet_text;
use fcm_plot::{Bar, BarChart, Caption, Panel};
use serde_json::{Value, json};

use crate::console::printable;
use crate::models::any::Model;
use crate::plot::title;
use crate::text::{self, Column, counted, fixed};

const MOST_SHOWN: usize = 30;

/// Each column with its share, the greatest first.
fn ranked(pipeline: &Pipeline<Model>) -> Vec<(&str, f64)> {
    let mut all: Vec<_> =
        pipeline.columns().map(|own| own.0).zip(pipeline.relevance().iter().copied()).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all
}

pub(super) fn print(out: &mut impl Write, pipeline: &Pipeline<Model>) -> io::Result<()> {
    let all = ranked(pipeline);
    let shown = || all.iter().take(MOST_SHOWN);
    let columns = [
        Column::text("Column", shown().map(|own| printable(own.0).into_owned())),
        Column::numbers("Relevance", shown().map(|own| fixed(100.0 * own.1, 1, "") + "%")),
    ];
    text::print(out, &columns)?;
    if all.len() > MOST_SHOWN {
        writeln!(out, "  and {}", counted(all.len() - MOST_SHOWN, "lesser column"))?;
    }
    Ok(())
}

pub(super) fn json(pipeline: &Pipeline<Model>) -> Value {
    json!({
        "model": pipeline.model().name(),
        "targets": pipeline.target_names(),
        "classes": pipeline.classes(),
        "columns": pipeline.columns().map(|own| own.0).collect::<Vec<_>>(),
        "relevance": pipeline.relevance(),
    })
}

pub(super) fn csv(out: &mut impl Write, pipeline: &Pipeline<Model>) -> csv::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(["column", "relevance"])?;
    ranked(pipeline)
        .into_iter()
        .try_for_each(|(name, share)| out.serialize((spreadsheet_text(name), share)))?;
    Ok(out.flush()?)
}

pub(super) fn chart(pipeline: &Pipeline<Model>, path: &Path) -> BarChart {
    let (labels, bars) = ranked(pipeline)
        .into_iter()
        .take(MOST_SHOWN)
        .map(|own| (own.0.to_owned(), Bar::Value(100.0 * own.1)))
        .unzip();
    let notes = vec![
        "Each column's share in how far the scores move when it takes another row's value.".into(),
    ];
    let caption = Caption { title: title("Relevance", &path.display().to_string()), notes };
    BarChart {
        caption,
        labels,
        panels: vec![Panel::new(pipeline.target_names().join(", "), "percent", bars)],
    }
}
