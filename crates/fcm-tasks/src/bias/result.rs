//! What a bias map shows. No figure stands without its control.

use fcm_ml::bias::{Bias, Control};
use fcm_plot::numbers::{counted, fixed};
use fcm_plot::{Bar, BarChart, Block, Caption, Panel, ResultTable, Style, cells};
use serde::Serialize;

use crate::present::title;

/// What every form of the result says of itself.
pub const CAVEAT: &str =
    "This describes association in the data. It shows no cause, and not whether a model is fair.";
const ON_SCORES: &str =
    "A score also rises through other columns' ties, so go by the association to find a proxy.";
const LEVEL: f64 = 0.05;
const MOST_COLUMNS_DRAWN: usize = 15;
const MOST_PROTECTED_DRAWN: usize = 2;

/// A table's bias map, and what it says of the protected columns.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BiasResult {
    /// [`CAVEAT`].
    pub caveat: &'static str,
    /// The number of rows.
    pub rows: usize,
    /// The run and its control.
    pub settings: Bias,
    /// In the table's order.
    pub protected: Vec<ProtectedColumn>,
    /// The columns that the map has.
    pub concepts: Vec<String>,
    /// The association of each with each.
    pub weights: Vec<Vec<f64>>,
}

/// What ties one protected column to the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ProtectedColumn {
    /// Its heading.
    pub column: String,
    /// Each unprotected column, the most associated first.
    pub features: Vec<Tie>,
    /// Its score from the start that was set, if any was.
    pub scenario: Option<Control>,
}

/// What ties one other column to a protected one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tie {
    /// Its heading.
    pub column: String,
    /// Their edge: the magnitude of Pearson's r, or Cramér's V.
    pub association: Control,
    /// The protected column's last activation, when this one alone starts at 1.
    pub score: Control,
}

impl Tie {
    /// Whether shuffles rarely give any column so strong an association.
    pub fn stands_out(&self) -> bool {
        self.association.p <= LEVEL
    }
}

impl BiasResult {
    /// A row for each association and each score.
    pub fn table(&self) -> ResultTable {
        let mut rows = Vec::new();
        for ProtectedColumn { column, features, scenario } in &self.protected {
            let edges =
                features.iter().map(|tie| ("association", Some(&tie.column), tie.association));
            let scores = features.iter().map(|tie| ("score", Some(&tie.column), tie.score));
            let all = edges.chain(scores).chain(scenario.map(|score| ("score", None, score)));
            rows.extend(all.map(
                |(figure, other, Control { value, shuffled, shuffled_high, p })| {
                    cells![column, figure, other, value, shuffled, shuffled_high, p]
                },
            ));
        }
        let headings = ["protected", "figure", "column", "value", "shuffled", "shuffled_high", "p"];
        ResultTable::from_rows(headings, rows)
    }

    /// For people: a table and a verdict for each protected column. `source` names the data.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let (rows, columns) = (counted(self.rows, "row"), counted(self.concepts.len(), "column"));
        let mut blocks = vec![
            Block::Text(format!("{source}: {rows}, {columns}")),
            Block::Finding(CAVEAT.into()),
        ];
        blocks.extend(self.protected.iter().flat_map(ProtectedColumn::blocks));
        let key = format!(
            "Shuffled is the mean of {} shuffles of the protected column, and p allows for the number of columns.",
            self.settings.shuffles
        );
        blocks.extend([Block::Heading(key), Block::Text(ON_SCORES.into())]);
        blocks
    }

    /// The associations and the scores, each with its control. `source` names the data.
    pub fn chart(&self, source: &str) -> BarChart {
        let first = self.protected.iter().take(1).flat_map(|protected| &protected.features);
        let columns: Vec<&String> = first.take(MOST_COLUMNS_DRAWN).map(|tie| &tie.column).collect();
        let shown = self.protected.iter().take(MOST_PROTECTED_DRAWN);
        let panels = shown.flat_map(|protected| protected.panels(&columns)).collect();
        let labels =
            columns.iter().flat_map(|&name| [name.clone(), format!("{name}, shuffled")]).collect();
        let control = "Shuffled is the mean with the protected column shuffled. Its line ends at what one shuffle in twenty reaches.";
        let mut notes = [control, ON_SCORES, CAVEAT].map(String::from).to_vec();
        if self.protected.len() > MOST_PROTECTED_DRAWN
            || self.concepts.len() > self.protected.len() + MOST_COLUMNS_DRAWN
        {
            notes.push("Not all columns are drawn.".into());
        }
        BarChart { caption: Caption { title: title("Bias map", source), notes }, labels, panels }
    }
}

impl ProtectedColumn {
    /// Each of these columns has two bars: its figure, and the control.
    fn panels(&self, columns: &[&String]) -> [Panel<Bar>; 2] {
        let mut bars = [Vec::new(), Vec::new()];
        for tie in
            columns.iter().filter_map(|&name| self.features.iter().find(|tie| tie.column == *name))
        {
            for (bars, figure) in bars.iter_mut().zip([tie.association, tie.score]) {
                let Control { value, shuffled, shuffled_high: high, .. } = figure;
                bars.extend([
                    Bar::Value(value),
                    Bar::Ranged { value: shuffled, low: shuffled, high },
                ]);
            }
        }
        let [associations, scores] = bars;
        [
            Panel::new(&self.column, "association", associations),
            Panel::new(&self.column, "score", scores),
        ]
    }

    fn blocks(&self) -> Vec<Block> {
        let proxies = self.features.iter().filter(|tie| tie.stands_out());
        let verdict = match &proxies.map(|tie| tie.column.as_str()).collect::<Vec<_>>()[..] {
            [] => format!("No column goes with {} more than chance would give", self.column),
            some => format!(
                "More than chance would give, {} goes with: {}",
                self.column,
                some.join("; ")
            ),
        };
        let rows = self.features.iter().map(|Tie { column, association: edge, score }| {
            cells![column, edge.value, edge.shuffled, edge.p, score.value, score.shuffled]
        });
        let headings = ["Column", "Association", "Shuffled", "p", "Score", "Shuffled"];
        let styles = [Style::Label].into_iter().chain([Style::Fixed(3); 5]);
        let table = ResultTable::from_rows(headings, rows).styled(styles);
        let scenario = self.scenario.map(|Control { value, shuffled, .. }| {
            let [value, shuffled] = [value, shuffled].map(|score| fixed(score, 3, ""));
            Block::Text(format!(
                "  From the start that was set, the score is {value}, and {shuffled} shuffled"
            ))
        });
        [Block::Heading(verdict), Block::Table(table)].into_iter().chain(scenario).collect()
    }
}
