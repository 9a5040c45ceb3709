//! The findings in tables for people.

use fcm_core::Outcome;
use fcm_plot::numbers::fixed;
use fcm_plot::{Block, ResultColumn, ResultTable, Style, cells};
use fcm_theory::{Attractor, SweepPoint, Verdict};

use super::{AttractorCounts, Convergence, short_lambda};
use crate::present::decimals;

/// JSON has them all.
const MOST_LISTED: usize = 10;
const MOST_TABULATED: usize = 3;

impl Convergence {
    /// For people: the attractors if nothing is proved, where the concepts end, and any sweep.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks: Vec<_> =
            self.basins.iter().flat_map(|all| self.basin_blocks(all)).collect();
        if self.rests_on_basins {
            blocks.push(Block::Table(concepts(self, 0)));
            return blocks;
        }
        blocks.extend(
            self.basins.as_ref().map(|_| Block::Heading("With each start as its own a⁰".into())),
        );
        let attractors = &self.report.search.attractors;
        if self.report.proof.is_none() && !attractors.is_empty() {
            blocks.push(Block::Table(listed(attractors)));
            if attractors.len() > MOST_LISTED {
                blocks.push(Block::Text(format!("  and {} more", attractors.len() - MOST_LISTED)));
            }
        }
        blocks.push(Block::Table(concepts(self, MOST_TABULATED)));
        blocks.extend((!self.sweep.is_empty()).then(|| Block::Table(stretches(&self.sweep))));
        blocks
    }
}

pub(super) fn kind(outcome: Outcome) -> String {
    outcome.period().map_or("fixed point".into(), |period| format!("cycle of period {period}"))
}

fn listed(attractors: &[Attractor]) -> ResultTable {
    let rows = (1..=MOST_LISTED).zip(attractors);
    let rows = rows.map(|(number, found)| cells![number, kind(found.run.outcome), found.share]);
    let styles = [Style::Figures, Style::Label, Style::Percent(1)];
    ResultTable::from_rows(["Attractor", "Kind", "Starts"], rows).styled(styles)
}

fn concepts(found: &Convergence, most_attractors: usize) -> ResultTable {
    let (report, decimals) = (&found.report, decimals(&found.map));
    let column = |heading: &str, values: &[f64]| {
        let cells =
            values.iter().zip(&decimals).map(|(&value, &decimals)| fixed(value, decimals, ""));
        ResultColumn::new(heading, cells).styled(Style::Figures)
    };
    let (low, high): (Vec<_>, Vec<_>) =
        report.bounds.iter().map(|ends| (ends.low, ends.high)).unzip();
    let mut columns = vec![ResultColumn::new("Concept", found.map.labels())];
    columns.extend([column("At least", &low), column("At most", &high)]);
    // The attractors that make the verdict come first, even if few starts reach them.
    let mut shown: Vec<_> = (1..).zip(&report.search.attractors).collect();
    let wants_cycle = report.verdict == Verdict::Cycle;
    shown.sort_by_key(|(_, attractor)| attractor.run.range.is_some() != wants_cycle);
    for (number, Attractor { run, start, .. }) in shown.into_iter().take(most_attractors) {
        if report.proof.is_some() {
            columns.push(column("Baseline", &run.state));
        } else {
            let end = if run.range.is_some() { "Mean" } else { "End" };
            columns.push(column(&format!("Start {number}"), start));
            columns.push(column(&format!("{end} {number}"), &run.state));
        }
    }
    ResultTable::new(columns)
}

/// One row for each stretch of lambda with the same findings.
fn stretches(sweep: &[SweepPoint]) -> ResultTable {
    let findings = |point: &SweepPoint| (point.verdict, AttractorCounts::of(&point.search));
    let rows = sweep.chunk_by(|a, b| findings(a) == findings(b)).map(|stretch| {
        let [from, to] = [0, stretch.len() - 1].map(|at| short_lambda(stretch[at].lambda));
        let (verdict, counts) = findings(&stretch[0]);
        cells![from, to, verdict.name(), counts.fixed_points, counts.cycles]
    });
    let headings = ["Lambda from", "to", "Verdict", "Fixed points", "Cycles"];
    ResultTable::from_rows(headings, rows).styled([Style::Figures; 2])
}
