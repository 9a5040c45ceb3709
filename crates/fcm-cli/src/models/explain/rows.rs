//! Why a model scored each row as it did.

use std::io::{self, Write};
use std::path::Path;

use fcm_data::model::Predictor;
use fcm_data::pipeline::Pipeline;
use fcm_data::{Frame, Samples, argmax};
use fcm_io::{FrameReader, spreadsheet_text};
use fcm_plot::{Bar, BarChart, Caption, Panel};
use rayon::prelude::*;
use serde_json::json;

use crate::args::{Explain, OutputFormat};
use crate::console::{Console, printable};
use crate::failure::{Failure, csv_to_io};
use crate::models::any::Model;
use crate::models::tables::{Also, NewRows};
use crate::plot::{PlotFile, largest, title};
use crate::text::{self, Column, significant};

const ROWS_IN_A_TABLE: usize = 5;
const MOST_COLUMNS: usize = 12;
const MOST_PANELS: usize = 6;

/// One score of one row: the predicted class's, or a target's.
struct Account<'a> {
    row: usize,
    output: &'a str,
    probability: Option<f64>,
    base: f64,
    score: f64,
    shares: Vec<f64>,
}

pub(super) fn explain(
    out: &mut impl Write,
    args: &Explain,
    (pipeline, path): (&Pipeline<Model>, &Path),
    plot: Option<PlotFile<'_>>,
    console: &Console,
) -> Result<(), Failure> {
    let reader = FrameReader::open_with(console.open(path)?, &args.table.options())?;
    let table = NewRows::read(pipeline, reader, &args.table, Also::Copies(&[]), console)?;
    let encoded = table.encode(pipeline, console)?;
    let (place, frame) = (&table.place, &encoded.frame);
    let rows = chosen(args, frame.rows(), place, console)?;
    let (base, mut progress, mut accounts) =
        (pipeline.base_scores()?, console.progress(Some(rows.len() as u64)), Vec::new());
    for chunk in rows.chunks(64) {
        let each = chunk
            .par_iter()
            .map(|&row| accounts_of(pipeline, &base, row, encoded.features.row(row)));
        accounts.extend(each.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        chunk.iter().for_each(|_| progress.advance());
    }
    drop(progress);

    let names: Vec<_> = pipeline.columns().map(|own| own.0).collect();
    if let Some(plot) = plot {
        plot.save(chart(&accounts, &names, place).to_svg())?;
    }
    match args.shown.format {
        OutputFormat::Table => accounts
            .iter()
            .enumerate()
            .try_for_each(|(at, own)| own.print(out, at == 0, &names, frame))?,
        OutputFormat::Csv => csv(out, &accounts, &names).map_err(csv_to_io)?,
        OutputFormat::Json => {
            let row = |own: &Account<'_>| {
                let Account { row, output, probability, base, score, shares } = own;
                json!({"row": row + 1, "output": output, "probability": probability, "base": base, "score": score, "contributions": shares})
            };
            writeln!(
                out,
                "{}",
                json!({"columns": names, "rows": accounts.iter().map(row).collect::<Vec<_>>()})
            )?;
        }
    }
    Ok(())
}

/// The rows to explain, of so many.
pub(super) fn chosen(
    args: &Explain,
    count: usize,
    place: &str,
    console: &Console,
) -> Result<Vec<usize>, Failure> {
    let mut rows: Vec<_> = args.row.iter().map(|&own| own as usize - 1).collect();
    if let Some(row) = rows.iter().find(|&&row| row >= count) {
        return Err(Failure::at(place, format!("there is no row {} among its {}", row + 1, count)));
    } else if rows.is_empty() {
        let is_cut = matches!(args.shown.format, OutputFormat::Table) && count > ROWS_IN_A_TABLE;
        rows.extend(0..if is_cut { ROWS_IN_A_TABLE } else { count });
        is_cut.then(|| console.note("these are the first rows; choose others with --row N, or take all with --format csv"));
    }
    Ok(rows)
}

fn accounts_of<'a>(
    pipeline: &'a Pipeline<Model>,
    base: &[f64],
    row: usize,
    features: &[f64],
) -> fcm_data::Result<Vec<Account<'a>>> {
    let scores = pipeline.model().predict(&Samples::from_rows(&[features])?)?;
    let (shares, mut chances) = (pipeline.contributions(features)?, scores.row(0).to_vec());
    let has_chances =
        pipeline.classes().is_some() && pipeline.model().to_probabilities(&mut chances);
    let account = |at: usize| Account {
        row,
        output: &pipeline.output_names()[at],
        probability: has_chances.then_some(chances[at]),
        base: base[at],
        score: scores.row(0)[at],
        shares: shares.column(at).collect(),
    };
    let is_shown = |&at: &usize| pipeline.classes().is_none() || at == argmax(scores.row(0));
    Ok((0..base.len()).filter(is_shown).map(account).collect())
}

impl Account<'_> {
    fn heading(&self) -> String {
        let chance =
            self.probability.map(|own| format!(", with probability {}", text::fixed(own, 2, "")));
        format!("Row {}: {}{}", self.row + 1, printable(self.output), chance.unwrap_or_default())
    }

    fn print(
        &self,
        out: &mut impl Write,
        is_first: bool,
        names: &[&str],
        frame: &Frame,
    ) -> io::Result<()> {
        writeln!(out, "{}{}", if is_first { "" } else { "\n" }, self.heading())?;
        let mut order: Vec<_> = (0..names.len()).collect();
        order.sort_by(|&a, &b| self.shares[b].abs().total_cmp(&self.shares[a].abs()));
        let value = |name: &str| {
            frame.columns().iter().find(|own| own.name == name).map(|own| own.values.text(self.row))
        };
        let mut lines = vec![("An average row".to_owned(), String::new(), self.base)];
        let line = |&at: &usize| {
            (names[at].to_owned(), value(names[at]).unwrap_or_default(), self.shares[at])
        };
        lines.extend(order.iter().take(MOST_COLUMNS).map(line));
        if let Some(rest) = order.get(MOST_COLUMNS..).filter(|rest| !rest.is_empty()) {
            lines.push((
                format!("{} more", rest.len()),
                String::new(),
                rest.iter().map(|&at| self.shares[at]).sum(),
            ));
        }
        lines.push(("This row".into(), String::new(), self.score));
        let size = self.shares.iter().fold(1e-12, |most: f64, own| most.max(own.abs()));
        let decimals = (2.0 - size.log10().floor()).clamp(0.0, 12.0) as u32;
        let sign = |at: usize| if at == 0 || at + 1 == lines.len() { "" } else { "+" };
        let columns = [
            Column::text("", lines.iter().map(|own| printable(&own.0).into_owned())),
            Column::numbers("Value", lines.iter().map(|own| printable(&own.1).into_owned())),
            Column::numbers(
                "Score",
                lines.iter().enumerate().map(|(at, own)| text::fixed(own.2, decimals, sign(at))),
            ),
        ];
        text::print(out, &columns)
    }
}

fn csv(out: &mut impl Write, accounts: &[Account<'_>], names: &[&str]) -> csv::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    let headings = ["row", "output", "score", "base"].iter().chain(names);
    out.write_record(headings.map(|own| spreadsheet_text(own).into_owned()))?;
    for own in accounts {
        out.serialize((
            own.row + 1,
            spreadsheet_text(own.output),
            own.score,
            own.base,
            &own.shares,
        ))?;
    }
    Ok(out.flush()?)
}

fn chart(accounts: &[Account<'_>], names: &[&str], source: &str) -> BarChart {
    let accounts = &accounts[..accounts.len().min(MOST_PANELS)];
    let notes = vec!["What each column adds to the score of an average row.".into()];
    let mut caption = Caption { title: title("Contributions", source), notes };
    let sizes: Vec<_> =
        (0..names.len()).map(|at| accounts.iter().map(|own| own.shares[at].abs()).sum()).collect();
    let shown = largest(&sizes, MOST_COLUMNS, &mut caption);
    let panel = |own: &Account<'_>| {
        let sum = format!("from {} to {}", significant(own.base), significant(own.score));
        Panel::new(own.heading(), sum, shown.iter().map(|&at| Bar::Value(own.shares[at])).collect())
    };
    BarChart {
        caption,
        labels: shown.iter().map(|&at| names[at].to_owned()).collect(),
        panels: accounts.iter().map(panel).collect(),
    }
}
