//! What each column adds to a row's score.

use fcm_data::model::Predictor;
use fcm_data::observer::report;
use fcm_data::pipeline::Pipeline;
use fcm_data::schema::Spelling;
use fcm_data::{Frame, Samples, argmax};
use fcm_plot::numbers::{fixed, significant};
use fcm_plot::{Bar, BarChart, Caption, Cell, Panel, ResultTable, Style, cells};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::Also;
use crate::present::{largest, title};
use crate::registry::AnyModel;
use crate::{About, Context, ErrorKind, Model, NoteKind, Result, TableSource};

const MOST_COLUMNS: usize = 12;
const MOST_PANELS: usize = 6;
/// The observer hears after so many rows.
const BATCH: usize = 64;

/// Which rows to explain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExplainRequest {
    /// The rows.
    pub rows: RowChoice,
    /// How the table is written.
    pub spelling: Spelling,
}

/// Some of a table's rows. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RowChoice {
    /// Counted from 1 below the header.
    pub rows: Vec<usize>,
    /// If none is named, at most so many from the top.
    pub most: Option<usize>,
}

/// What each column adds to some rows' scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contributions {
    /// The model's columns.
    pub columns: Vec<String>,
    /// For each row, that of the predicted class, or one for each target.
    pub rows: Vec<RowContributions>,
    #[serde(skip)]
    frame: Frame,
}

/// How one score of one row comes about.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RowContributions {
    /// Counted from 1.
    pub row: usize,
    /// The class or target.
    pub output: String,
    /// The class's probability, if the model has those.
    pub probability: Option<f64>,
    /// The score of the average training row.
    pub base: f64,
    /// This row's score.
    pub score: f64,
    /// Each column's Shapley value. They add up from `base` to `score`.
    pub contributions: Vec<f64>,
}

impl ExplainRequest {
    /// Explains the chosen rows.
    ///
    /// # Errors
    /// As [`PredictRequest::run`](crate::predict::PredictRequest::run), and [`ErrorKind::NoSuchRow`].
    pub fn run<'a>(
        &self,
        model: &Model,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<Contributions> {
        self.explain(model.pipeline(), data.into(), context)
    }

    fn explain(
        &self,
        pipeline: &Pipeline<AnyModel>,
        data: TableSource<'_>,
        context: &mut Context<'_>,
    ) -> Result<Contributions> {
        let table = data.new_rows(pipeline, Also::Copies(&[]), &self.spelling, "data", context)?;
        let encoded = table.encode(pipeline, context)?;
        let chosen = self.rows.among(encoded.frame.rows(), context)?;
        let (base, mut rows) = (pipeline.base_scores()?, Vec::new());
        for (at, batch) in chosen.chunks(BATCH).enumerate() {
            report(context.watch(), (at * BATCH) as f64 / chosen.len() as f64)?;
            let each = batch
                .par_iter()
                .map(|&row| explain_row(pipeline, &base, row, encoded.features.row(row)));
            rows.extend(each.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        }
        let columns = pipeline.columns().map(|(name, _)| name.to_owned()).collect();
        Ok(Contributions { columns, rows, frame: encoded.frame })
    }
}

impl RowChoice {
    /// Their indices, from 0, in a table of `count` rows.
    ///
    /// # Errors
    /// [`ErrorKind::NoSuchRow`].
    pub fn among(&self, count: usize, context: &mut Context<'_>) -> Result<Vec<usize>> {
        if let Some(&row) = self.rows.iter().find(|row| !(1..=count).contains(row)) {
            return Err(ErrorKind::NoSuchRow { row, count }).about("data");
        } else if !self.rows.is_empty() {
            return Ok(self.rows.iter().map(|row| row - 1).collect());
        }
        let shown = self.most.map_or(count, |most| most.min(count));
        if shown < count {
            context.note(NoteKind::FirstRows);
        }
        Ok((0..shown).collect())
    }
}

impl Contributions {
    /// A row for each score, with a column for each of the model's.
    pub fn table(&self) -> ResultTable {
        let headings = ["row", "output", "score", "base"]
            .into_iter()
            .chain(self.columns.iter().map(String::as_str));
        let rows = self.rows.iter().map(|row| {
            cells![row.row, &row.output, row.score, row.base]
                .into_iter()
                .chain(row.contributions.iter().map(Cell::from))
        });
        ResultTable::from_rows(headings, rows)
    }

    /// For people: the way from the average row's score to one of the [`rows`](Self::rows)', largest step
    /// first.
    pub fn breakdown(&self, row: &RowContributions) -> ResultTable {
        let mut steps: Vec<_> =
            self.columns.iter().zip(row.contributions.iter().copied()).collect();
        steps.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
        let size = steps.iter().fold(1e-12, |most: f64, (_, step)| most.max(step.abs()));
        let decimals = (2.0 - size.log10().floor()).clamp(0.0, 12.0) as u32;
        let value = |name: &String| {
            let column = self.frame.columns().iter().find(|column| column.name == *name);
            column.map(|column| column.values.text(row.row - 1))
        };
        let (shown, rest) = steps.split_at(steps.len().min(MOST_COLUMNS));
        let mut lines = vec![cells!["An average row", "", fixed(row.base, decimals, "")]];
        lines.extend(shown.iter().map(|&(name, step)| cells![name, value(name), step]));
        if !rest.is_empty() {
            lines.push(cells![
                format!("{} more", rest.len()),
                "",
                rest.iter().map(|(_, step)| step).sum::<f64>()
            ]);
        }
        lines.push(cells!["This row", "", fixed(row.score, decimals, "")]);
        ResultTable::from_rows(["", "Value", "Score"], lines).styled([
            Style::Label,
            Style::Figures,
            Style::Signed(decimals),
        ])
    }

    /// A panel for each of the first rows. `source` names the table in the title.
    pub fn chart(&self, source: &str) -> BarChart {
        let rows = &self.rows[..self.rows.len().min(MOST_PANELS)];
        let notes = vec!["What each column adds to the score of an average row.".into()];
        let mut caption = Caption { title: title("Contributions", source), notes };
        let size = |column: usize| rows.iter().map(|row| row.contributions[column].abs()).sum();
        let sizes: Vec<_> = (0..self.columns.len()).map(size).collect();
        let shown = largest(&sizes, MOST_COLUMNS, &mut caption);
        let panel = |row: &RowContributions| {
            let way = format!("from {} to {}", significant(row.base), significant(row.score));
            let bars = shown.iter().map(|&column| Bar::Value(row.contributions[column]));
            Panel::new(row.heading(), way, bars.collect())
        };
        let labels = shown.iter().map(|&column| self.columns[column].clone()).collect();
        BarChart { caption, labels, panels: rows.iter().map(panel).collect() }
    }
}

impl RowContributions {
    /// Such as `Row 3: no, with probability 0.90`.
    pub fn heading(&self) -> String {
        let chance =
            self.probability.map(|share| format!(", with probability {}", fixed(share, 2, "")));
        format!("Row {}: {}{}", self.row, self.output, chance.unwrap_or_default())
    }
}

fn explain_row(
    pipeline: &Pipeline<AnyModel>,
    base: &[f64],
    row: usize,
    features: &[f64],
) -> fcm_data::Result<Vec<RowContributions>> {
    let scores = pipeline.model().predict(&Samples::from_rows(&[features])?)?;
    let (scores, contributions) = (scores.row(0), pipeline.contributions(features)?);
    let (is_classifier, mut shares) = (pipeline.classes().is_some(), scores.to_vec());
    let has_probabilities = is_classifier && pipeline.model().to_probabilities(&mut shares);
    let explained = |output: usize| RowContributions {
        row: row + 1,
        output: pipeline.output_names()[output].clone(),
        probability: has_probabilities.then_some(shares[output]),
        base: base[output],
        score: scores[output],
        contributions: contributions.column(output).collect(),
    };
    Ok((0..base.len())
        .filter(|&output| !is_classifier || output == argmax(scores))
        .map(explained)
        .collect())
}
