//! The scores in tables for people.

use fcm_plot::{Block, Cell, ResultColumn, ResultTable, Style};

use super::{Comparison, Metrics, ModelScore, Scoreboard, labels};

const MOST_CLASSES_SHOWN: usize = 15;

impl Scoreboard {
    /// For people: the scores and, for a few classes, their confusion. `source` and `test` name the tables.
    pub fn blocks(&self, source: &str, test: &str) -> Vec<Block> {
        let mut blocks = vec![
            Block::Text(format!("{source}: {}", self.training)),
            Block::Text(format!("Tested on {}", self.tested_on(test))),
            Block::Table(scores(self)),
        ];
        let line = |(at, comparison): (usize, &Comparison)| {
            if at == 0 {
                Block::Heading(comparison.to_string())
            } else {
                Block::Text(comparison.to_string())
            }
        };
        blocks.extend(self.comparisons.iter().enumerate().map(line));
        if (1..=MOST_CLASSES_SHOWN).contains(&self.classes.len()) {
            let heading = format!("What {} took each class for:", self.scores[0].model);
            blocks.extend([Block::Heading(heading), Block::Table(confusion(self))]);
        }
        if !self.by_label.is_empty() {
            let heading = format!("How well {} gave each label:", self.scores[0].model);
            blocks.extend([Block::Heading(heading), Block::Table(labels::table(&self.by_label))]);
        }
        blocks
    }
}

fn scores(found: &Scoreboard) -> ResultTable {
    let (scores, metrics) = (&found.scores, found.scores[0].metrics.each());
    // Errors are in the target's units, and the rest are shares.
    let has_units = matches!(scores[0].metrics, Metrics::Values { .. });
    let style = |at| if has_units && at < 2 { Style::Significant } else { Style::Fixed(3) };
    let mut columns = vec![ResultColumn::new("Model", scores.iter().map(|score| &score.model))];
    if has_units && found.training.targets.len() > 1 {
        columns.insert(0, ResultColumn::new("Target", scores.iter().map(|score| &score.target)));
    }
    for (at, metric) in metrics.iter().enumerate() {
        let values = scores.iter().map(|score| score.metrics.each()[at].value);
        columns.push(ResultColumn::new(metric.heading, values).styled(style(at)));
    }
    let range = |score: &ModelScore| {
        let ends = ResultColumn::new("", score.by_fold?).styled(style(0));
        Some(format!("{} to {}", ends.text(0), ends.text(1)))
    };
    let ranges =
        ResultColumn::new(format!("{} by fold", metrics[0].heading), scores.iter().map(range));
    columns.extend((found.folds > 0).then(|| ranges.styled(Style::Figures)));
    ResultTable::new(columns)
}

fn confusion(found: &Scoreboard) -> ResultTable {
    let headings = ["Truly"].into_iter().chain(found.classes.iter().map(String::as_str));
    let rows = found.classes.iter().zip(&found.confusion).map(|(class, counts)| {
        [Cell::from(class)].into_iter().chain(counts.iter().map(|&count| count.into()))
    });
    ResultTable::from_rows(headings, rows)
}
