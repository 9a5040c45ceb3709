//! A table with a row for each method. Its recorded figures are those in docs/reproduction.md.

use super::Report;
use super::claim::{Claim, Measured};

/// How far a figure may move, as a share, since another processor's rounding can tip a rule's birth.
const DRIFT: f64 = 0.03;

pub struct Grid {
    experiment: &'static str,
    decimals: Vec<usize>,
    text: String,
    claims: Vec<Claim>,
}

impl Grid {
    /// Each column has a heading and its decimals. One without decimals is not watched for drift.
    pub fn new(experiment: &'static str, corner: &str, columns: &[(&str, usize)]) -> Self {
        let headings: String = columns.iter().map(|(heading, _)| format!(" {heading} |")).collect();
        let text = format!("| {corner} |{headings}\n|---|{}\n", "---:|".repeat(columns.len()));
        Self {
            experiment,
            decimals: columns.iter().map(|&(_, decimals)| decimals).collect(),
            text,
            claims: Vec::new(),
        }
    }

    /// NaN stands for a figure that does not apply.
    pub fn push(&mut self, name: impl Into<String>, values: impl IntoIterator<Item = f64>) {
        let (start, mut cells) = (format!("| {} |", name.into()), String::new());
        let page =
            std::fs::read_to_string(crate::root().join("docs/reproduction.md")).unwrap_or_default();
        let section =
            page.split("\n## ").find(|section| section.lines().next() == Some(self.experiment));
        let row =
            section.into_iter().flat_map(str::lines).find_map(|line| line.strip_prefix(&start));
        let mut recorded =
            row.unwrap_or_default().split('|').map(|cell| cell.trim().parse::<f64>().ok());
        for (value, &decimals) in values.into_iter().zip(&self.decimals) {
            cells += &if value.is_nan() { " |".into() } else { format!(" {value:.decimals$} |") };
            if let Some(then) = recorded.next().flatten().filter(|_| decimals > 0) {
                self.claims.push(Claim::new(
                    &start,
                    "",
                    Measured::roughly(&[value], &[then], decimals, DRIFT),
                    None,
                ));
            }
        }
        self.text += &format!("{start}{cells}\n");
    }
}

impl From<Grid> for Report {
    fn from(grid: Grid) -> Self {
        Self { claims: grid.claims, table: grid.text }
    }
}
