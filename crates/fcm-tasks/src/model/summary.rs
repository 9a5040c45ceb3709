use fcm_plot::numbers::counted;
use fcm_plot::{Bar, BarChart, Block, Caption, Panel, ResultTable, Style, cells};
use serde::Serialize;

use super::Model;
use crate::present::title;

/// What a model predicts, and how much it relies on each column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ModelSummary {
    /// Its name in the registry.
    pub model: String,
    /// The columns that it predicts.
    pub targets: Vec<String>,
    /// Its classes, unless it is a regressor.
    pub classes: Option<Vec<String>>,
    /// Whether its targets are yes/no labels.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_labels: bool,
    /// The columns that it reads.
    pub columns: Vec<String>,
    /// Each one's share in moving the training rows' scores.
    pub relevance: Vec<f64>,
}

impl Model {
    /// What it predicts, and from what.
    pub fn summary(&self) -> ModelSummary {
        ModelSummary {
            model: self.name().into(),
            targets: self.pipeline.target_names().to_vec(),
            classes: self.pipeline.classes().map(<[_]>::to_vec),
            has_labels: self.pipeline.answers().is_some(),
            columns: self.pipeline.columns().map(|(name, _)| name.into()).collect(),
            relevance: self.pipeline.relevance().to_vec(),
        }
    }
}

impl ModelSummary {
    /// The most columns that people are shown.
    pub const MOST_SHOWN: usize = 30;

    /// Each column with its relevance, the greatest first.
    pub fn ranked(&self) -> Vec<(&String, f64)> {
        let mut ranked: Vec<_> = self.columns.iter().zip(self.relevance.iter().copied()).collect();
        ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        ranked
    }

    /// Such as `Bloom (2 classes)`.
    pub fn targets_in_words(&self) -> String {
        targets_in_words(&self.targets, self.classes.as_ref().map(Vec::len), self.has_labels)
    }

    /// A row for each column, the most relevant first.
    pub fn table(&self) -> ResultTable {
        let rows = self.ranked().into_iter().map(|(name, share)| cells![name, share]);
        ResultTable::from_rows(["column", "relevance"], rows)
    }

    /// For people: the most relevant columns.
    pub fn blocks(&self) -> Vec<Block> {
        let rows = self
            .ranked()
            .into_iter()
            .take(Self::MOST_SHOWN)
            .map(|(name, share)| cells![name, share]);
        let table = ResultTable::from_rows(["Column", "Relevance"], rows);
        let mut blocks = vec![Block::Table(table.styled([Style::Label, Style::Percent(1)]))];
        if let rest @ 1.. = self.columns.len().saturating_sub(Self::MOST_SHOWN) {
            blocks.push(Block::Text(format!("  and {}", counted(rest, "lesser column"))));
        }
        blocks
    }

    /// A bar for each column. `source` names the model in the title.
    pub fn chart(&self, source: &str) -> BarChart {
        let shown = self.ranked().into_iter().take(Self::MOST_SHOWN);
        let (labels, bars) =
            shown.map(|(name, share)| (name.clone(), Bar::Value(100.0 * share))).unzip();
        let note = "Each column's share in moving the scores of the training rows.";
        let caption = Caption { title: title("Relevance", source), notes: vec![note.into()] };
        BarChart {
            caption,
            labels,
            panels: vec![Panel::new(self.targets.join(", "), "percent", bars)],
        }
    }
}

pub(crate) fn targets_in_words(
    targets: &[String],
    classes: Option<usize>,
    has_labels: bool,
) -> String {
    let noun = if has_labels { "label" } else { "number" };
    let kind =
        classes.map_or_else(|| counted(targets.len(), noun), |count| format!("{count} classes"));
    format!("{} ({kind})", targets.join(", "))
}
