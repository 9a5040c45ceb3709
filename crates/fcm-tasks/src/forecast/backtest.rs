//! A backtest's scores, column by column.

use std::collections::BTreeMap;

use fcm_data::schema::Role;
use fcm_data::series::{Histories, History};
use fcm_data::statistics::median;
use fcm_ml::forecast::{Backtest, ColumnErrors};
use fcm_plot::numbers::counted;
use fcm_plot::{Bar, BarChart, Block, Caption, Panel, ResultTable, Style, cells};
use serde::Serialize;

use super::chart::MOST_PANELS;
use super::{BLEND, FailedSeries, each_series};
use crate::present::title;

/// How forecasts from past origins fared.
#[derive(Debug, Serialize)]
pub struct BacktestReport {
    /// What each column of the table was taken for.
    pub roles: BTreeMap<String, Role>,
    /// The percentage of values that the intervals should have held.
    #[serde(skip)]
    pub interval: f64,
    /// From how many origins the first variable was tested.
    pub origins: usize,
    /// The columns that name each series.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub series_columns: Vec<String>,
    /// The scores of each variable of each series.
    pub columns: Vec<ColumnBacktest>,
    /// The series that could not be tested.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<FailedSeries>,
}

/// One variable's scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnBacktest {
    /// What the columns that name its series hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub key: Vec<String>,
    /// Its heading.
    pub name: String,
    /// The share of its values that the chosen forecaster's intervals held.
    pub coverage: f64,
    /// The chosen forecaster's, and then the baselines'.
    pub scores: Vec<ForecasterScore>,
    #[serde(skip)]
    rows: usize,
    /// The rows on which every choice was made.
    #[serde(skip)]
    training_rows: usize,
    #[serde(skip)]
    origins: usize,
}

/// One forecaster's errors in one variable.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ForecasterScore {
    /// Its name, or [`BLEND`].
    pub model: &'static str,
    /// The root mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// Its RMSE over the last value's.
    #[serde(skip)]
    pub relative_rmse: f64,
    #[serde(skip)]
    label: String,
}

impl BacktestReport {
    pub(super) fn new(
        table: &Histories,
        columns: Vec<ColumnBacktest>,
        failed: Vec<FailedSeries>,
        interval: f64,
    ) -> Self {
        let (roles, series_columns) = (table.schema.roles(), table.learned.series.clone());
        Self { roles, interval, origins: columns[0].origins, series_columns, columns, failed }
    }

    /// For people: the table, which `source` names, how it was tested, and each column's scores. Many series
    /// are summed up.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let held = |coverage: f64| {
            format!("the {}% intervals held {:.0}%", self.interval, 100.0 * coverage)
        };
        if !self.series_columns.is_empty() {
            let coverages =
                self.columns.iter().map(|column| column.coverage).filter(|share| !share.is_nan());
            let coverage = coverages.clone().sum::<f64>() / coverages.count() as f64;
            let count = self.columns.chunk_by(|a, b| a.key == b.key).count();
            let rows = self.summary().into_iter().map(|(label, ratio)| cells![label, ratio]);
            return vec![
                Block::Text(format!("{source}: {count} series")),
                Block::Text("Each was chosen without its last quarter, and tested there".into()),
                Block::Heading(format!("On average, {}", held(coverage))),
                Block::Table(
                    ResultTable::from_rows(["Model", "Median RMSE / last value's"], rows)
                        .styled([Style::Label, Style::Fixed(2)]),
                ),
            ];
        }
        let ColumnBacktest { rows, training_rows, origins, .. } = self.columns[0];
        let tested = format!(
            "Chosen on the first {training_rows} rows, and tested from {} after them",
            counted(origins, "origin")
        );
        let mut blocks =
            vec![Block::Text(format!("{source}: {}", counted(rows, "row"))), Block::Text(tested)];
        for column in &self.columns {
            let heading = format!("{}: {}", column.name, held(column.coverage));
            blocks.extend([Block::Heading(heading), Block::Table(column.table())]);
        }
        blocks
    }

    /// A row for each variable and forecaster, after the columns that name the series.
    pub fn table(&self) -> ResultTable {
        let rows = self.columns.iter().flat_map(|column| {
            column.scores.iter().enumerate().map(|(at, score)| {
                let own = cells![&column.name, score.model, at == 0, score.rmse, score.mae];
                column.key.iter().map(Into::into).chain(own)
            })
        });
        let headings = self.series_columns.iter().map(String::as_str);
        ResultTable::from_rows(headings.chain(["column", "model", "chosen", "rmse", "mae"]), rows)
    }

    /// A panel of relative errors for each variable, or one of their medians if they are many or unlike.
    pub fn chart(&self, source: &str) -> BarChart {
        let labels = |column: &ColumnBacktest| {
            Vec::from_iter(column.scores.iter().map(|score| score.label.clone()))
        };
        let panel = |name: &str, ratios: Vec<f64>| {
            Panel::new(name, "", ratios.into_iter().map(Bar::Value).collect())
        };
        let own = |column: &ColumnBacktest| {
            panel(
                &each_series::title(&column.key, &column.name),
                column.scores.iter().map(|score| score.relative_rmse).collect(),
            )
        };
        let first = labels(&self.columns[0]);
        let (labels, panels) = if self.columns.len() <= MOST_PANELS
            && self.columns.iter().all(|column| labels(column) == first)
        {
            (first, self.columns.iter().map(own).collect())
        } else {
            let (labels, ratios): (Vec<_>, _) = self.summary().into_iter().unzip();
            (
                labels.into_iter().map(Into::into).collect(),
                vec![panel(&format!("The median of {}", self.columns.len()), ratios)],
            )
        };
        let notes = vec!["RMSE over that of the last value. Shorter is better.".into()];
        BarChart { caption: Caption { title: title("Backtest", source), notes }, labels, panels }
    }

    /// The median relative RMSE of what was chosen, and of each baseline.
    fn summary(&self) -> Vec<(&'static str, f64)> {
        let mut all: Vec<(_, Vec<f64>)> = Vec::new();
        for (at, score) in self.columns.iter().flat_map(|column| column.scores.iter().enumerate()) {
            let label = if at == 0 { "chosen" } else { score.model };
            match all.iter_mut().find(|(known, _)| *known == label) {
                Some((_, ratios)) => ratios.push(score.relative_rmse),
                None => all.push((label, vec![score.relative_rmse])),
            }
        }
        let middle = |ratios: Vec<f64>| {
            median(ratios.into_iter().filter(|ratio| !ratio.is_nan())).unwrap_or(f64::NAN)
        };
        all.into_iter().map(|(label, ratios)| (label, middle(ratios))).collect()
    }
}

impl ColumnBacktest {
    pub(super) fn all(backtest: &Backtest, part: &History) -> impl Iterator<Item = Self> {
        let Backtest { origins, chosen, baselines, coverage } = backtest;
        part.learned.names.iter().enumerate().map(move |(at, name)| {
            let naive = baselines[0].by_column[at].rmse;
            let labelled = [("chosen: ", chosen)]
                .into_iter()
                .chain(baselines.iter().map(|scores| ("", scores)));
            let scores = labelled.map(|(prefix, scores)| {
                let ColumnErrors { rmse, mae } = scores.by_column[at];
                let (model, label) = match &scores.forecasters[..] {
                    [only] => (only.name(), format!("{prefix}{only}")),
                    _ => (BLEND, format!("{prefix}{BLEND}")),
                };
                let relative_rmse = if rmse == naive { 1.0 } else { rmse / naive };
                ForecasterScore { model, rmse, mae, relative_rmse, label }
            });
            Self {
                key: part.learned.key.clone(),
                name: name.clone(),
                coverage: coverage[at],
                scores: scores.collect(),
                rows: part.values.len(),
                training_rows: origins[0],
                origins: origins.len(),
            }
        })
    }

    /// For people: a row for each forecaster, with its main settings.
    pub fn table(&self) -> ResultTable {
        let rows = self.scores.iter().map(|score| {
            cells![&score.label, score.rmse, score.mae, format!("{:.2}", score.relative_rmse)]
        });
        ResultTable::from_rows(["Model", "RMSE", "MAE", "RMSE / last value's"], rows).styled([
            Style::Label,
            Style::Significant,
            Style::Significant,
            Style::Figures,
        ])
    }
}
