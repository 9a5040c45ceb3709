//! A backtest's scores, column by column.

use std::collections::BTreeMap;

use fcm_data::schema::Role;
use fcm_data::series::History;
use fcm_ml::forecast::{Backtest, ColumnErrors};
use fcm_plot::numbers::counted;
use fcm_plot::{Bar, BarChart, Block, Caption, Panel, ResultTable, Style, cells};
use serde::Serialize;

use crate::present::title;

/// How forecasts from past origins fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BacktestReport {
    /// What each column of the table was taken for.
    pub roles: BTreeMap<String, Role>,
    /// The rows on which every choice was made.
    #[serde(skip)]
    pub training_rows: usize,
    /// The percentage of values that the intervals should have held.
    #[serde(skip)]
    pub interval: f64,
    /// How many origins after those were tested.
    pub origins: usize,
    /// Each variable's scores.
    pub columns: Vec<ColumnBacktest>,
}

/// One variable's scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnBacktest {
    /// Its heading.
    pub name: String,
    /// The share of its values that the chosen forecaster's intervals held.
    pub coverage: f64,
    /// The chosen forecaster's, and then the baselines'.
    pub scores: Vec<ForecasterScore>,
}

/// One forecaster's errors in one variable.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ForecasterScore {
    /// Its name.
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
    /// For people: under a `heading`, how it was tested, and each column's scores.
    pub fn blocks(&self, heading: &str) -> Vec<Block> {
        let (rows, origins) = (self.training_rows, counted(self.origins, "origin"));
        let tested =
            format!("Chosen on the first {rows} rows, and tested from {origins} after them");
        let mut blocks = vec![Block::Text(heading.into()), Block::Text(tested)];
        for column in &self.columns {
            let (name, held) = (&column.name, 100.0 * column.coverage);
            let coverage = format!("{name}: the {}% intervals held {held:.0}%", self.interval);
            blocks.extend([Block::Heading(coverage), Block::Table(column.table())]);
        }
        blocks
    }

    pub(super) fn new(backtest: &Backtest, series: &History, interval: f64) -> Self {
        let Backtest { origins, chosen, baselines, coverage } = backtest;
        let column = |(at, name): (usize, &String)| {
            let naive = baselines[0].by_column[at].rmse;
            let labelled = [("chosen: ", chosen)]
                .into_iter()
                .chain(baselines.iter().map(|scores| ("", scores)));
            let scores = labelled.map(|(prefix, scores)| {
                let (ColumnErrors { rmse, mae }, forecaster) =
                    (scores.by_column[at], &scores.forecaster);
                let relative_rmse = if rmse == naive { 1.0 } else { rmse / naive };
                let label = format!("{prefix}{forecaster}");
                ForecasterScore { model: forecaster.name(), rmse, mae, relative_rmse, label }
            });
            ColumnBacktest { name: name.clone(), coverage: coverage[at], scores: scores.collect() }
        };
        let columns = series.names.iter().enumerate().map(column).collect();
        Self {
            roles: series.schema.roles(),
            training_rows: origins[0],
            interval,
            origins: origins.len(),
            columns,
        }
    }

    /// A row for each variable and forecaster.
    pub fn table(&self) -> ResultTable {
        let rows = self.columns.iter().flat_map(|column| {
            let scores = column.scores.iter().enumerate();
            scores.map(|(at, score)| {
                cells![&column.name, score.model, at == 0, score.rmse, score.mae]
            })
        });
        ResultTable::from_rows(["column", "model", "chosen", "rmse", "mae"], rows)
    }

    /// A panel of relative errors for each variable.
    pub fn chart(&self, source: &str) -> BarChart {
        let panel = |ColumnBacktest { name, scores, .. }: &ColumnBacktest| {
            Panel::new(
                name,
                "",
                scores.iter().map(|score| Bar::Value(score.relative_rmse)).collect(),
            )
        };
        let scores = self.columns.iter().take(1).flat_map(|column| &column.scores);
        let notes = vec!["RMSE over that of the last value. Shorter is better.".into()];
        BarChart {
            caption: Caption { title: title("Backtest", source), notes },
            labels: scores.map(|score| score.label.clone()).collect(),
            panels: self.columns.iter().map(panel).collect(),
        }
    }
}

impl ColumnBacktest {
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
