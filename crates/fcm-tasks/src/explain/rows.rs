//! What each column adds to a row's score.

use fcm_data::observer::report;
use fcm_data::pipeline::{Background, Pipeline, Records};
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
const BATCH: usize = 256;
/// A table needs so many rows to be its own background.
const LEAST_BACKGROUND: usize = 20;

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
    /// The rows whose mean score the contributions count from.
    pub background: BackgroundKind,
    /// For each row, that of the predicted class, or one for each target.
    pub rows: Vec<RowContributions>,
    #[serde(skip)]
    frame: Frame,
}

/// The rows that a row is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BackgroundKind {
    /// The training rows. The contributions are then exact.
    Training,
    /// The table that was given for it.
    Given,
    /// The table that is explained.
    Data,
    /// Rows that are made up of the training columns' usual values, where that table is small.
    Usual,
    /// The mean of the training rows' features, which is all that format version 1 holds.
    AverageRow,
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
    /// The background's mean score.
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
        self.explain(model.pipeline(), data.into(), None, context)
    }

    /// The same, for a model whose contributions are sampled, against the rows of another table, such as the
    /// one that it was fitted to.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_against<'a>(
        &self,
        model: &Model,
        data: impl Into<TableSource<'a>>,
        background: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<Contributions> {
        self.explain(model.pipeline(), data.into(), Some(background.into()), context)
    }

    fn explain(
        &self,
        pipeline: &Pipeline<AnyModel>,
        data: TableSource<'_>,
        given: Option<TableSource<'_>>,
        context: &mut Context<'_>,
    ) -> Result<Contributions> {
        let mut read = |table: TableSource<'_>, argument| {
            table
                .new_rows(pipeline, Also::Copies(&[]), &self.spelling, argument, context)?
                .records(pipeline, argument, context)
        };
        let records = read(data, "data")?;
        let given = given.map(|table| read(table, "background")).transpose()?;
        let chosen = self.rows.among(records.frame.rows(), context)?;
        let (kind, real) = choose_background(pipeline, &records, given.as_ref(), context);
        let (background, mut rows) = (pipeline.background(real)?, Vec::new());
        // Exact contributions are quickest for many rows at once, and sampled ones take a thread each.
        let (batch, together) =
            if kind == BackgroundKind::Training { (BATCH, BATCH) } else { (BATCH / 8, 1) };
        for (at, some) in chosen.chunks(batch).enumerate() {
            report(context.watch(), (at * batch) as f64 / chosen.len() as f64)?;
            let each = some
                .par_chunks(together)
                .map(|rows| explain_rows(pipeline, &background, &records.cells, rows));
            rows.extend(each.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        }
        let columns = pipeline.columns().map(|(name, _)| name.to_owned()).collect();
        Ok(Contributions { columns, background: kind, rows, frame: records.frame })
    }
}

/// With its rows, if they are real ones.
fn choose_background<'a>(
    pipeline: &Pipeline<AnyModel>,
    data: &'a Records,
    given: Option<&'a Records>,
    context: &mut Context<'_>,
) -> (BackgroundKind, Option<&'a Samples>) {
    match given {
        _ if pipeline.explains_itself() => {
            if given.is_some() {
                context.note(NoteKind::BackgroundUnused);
            }
            (BackgroundKind::Training, None)
        }
        Some(given) if !given.cells.is_empty() => (BackgroundKind::Given, Some(&given.cells)),
        _ if !pipeline.knows_usual_values() => {
            context.note(NoteKind::AverageBackground);
            (BackgroundKind::AverageRow, None)
        }
        _ if data.cells.len() >= LEAST_BACKGROUND => (BackgroundKind::Data, Some(&data.cells)),
        _ => (BackgroundKind::Usual, None),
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

    /// For people: the way from the background's mean score to one of the [`rows`](Self::rows)', largest step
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
        let mut lines = vec![cells![self.background.in_words(), "", fixed(row.base, decimals, "")]];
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
        let notes = vec![format!(
            "What each column adds to the score, from: {}.",
            self.background.in_words().to_lowercase()
        )];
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

impl BackgroundKind {
    fn in_words(self) -> &'static str {
        match self {
            Self::Training => "Mean of the training rows",
            Self::Given => "Mean of the background",
            Self::Data => "Mean of this table",
            Self::Usual => "Mean of usual rows",
            Self::AverageRow => "An average row",
        }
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

fn explain_rows(
    pipeline: &Pipeline<AnyModel>,
    background: &Background,
    cells: &Samples,
    rows: &[usize],
) -> fcm_data::Result<Vec<RowContributions>> {
    let cells = cells.pick(rows);
    let (predicted, mut explained) = (pipeline.predict(&cells)?, Vec::new());
    for (at, contributions) in pipeline.contributions_beyond(background, &cells)?.iter().enumerate()
    {
        let class = pipeline.classes().map(|_| argmax(predicted.ranking().row(at)));
        let outputs = class.map_or(0..contributions.width(), |class| class..class + 1);
        explained.extend(outputs.map(|output| RowContributions {
            row: rows[at] + 1,
            output: pipeline.output_names()[output].clone(),
            probability: predicted.probabilities.as_ref().map(|all| all.row(at)[output]),
            base: background.base()[output],
            score: predicted.scores.row(at)[output],
            contributions: contributions.column(output).collect(),
        }));
    }
    Ok(explained)
}
