//! The results in tables for people.

use fcm_analysis::amounts::Amounts;
use fcm_core::{Map, Run};
use fcm_plot::numbers::{fixed, significant};
use fcm_plot::{ResultColumn, ResultTable, Style};
use fcm_theory::Interval;

use super::ScenarioRun;
use crate::present::decimals;

/// Makes a table for each run of one map as it comes, in the user's units.
#[derive(Clone, Debug)]
pub struct RunTables<'a> {
    map: &'a Map,
    decimals: Vec<u32>,
    /// The concepts, as the table at hand lists them.
    order: Vec<usize>,
}

impl<'a> RunTables<'a> {
    /// For the runs of this map.
    pub fn new(map: &'a Map) -> Self {
        Self { map, decimals: decimals(map), order: (0..map.size()).collect() }
    }

    /// A row for each step of a run, if they were kept.
    pub fn steps(&self, result: &ScenarioRun) -> Option<ResultTable> {
        let states = result.trajectory.as_ref()?;
        let mut columns = vec![ResultColumn::new("Step", 0..states.len())];
        for (at, label) in self.map.labels().iter().enumerate() {
            let values = states.iter().map(|state| state[at]);
            columns.push(ResultColumn::new(label, values).styled(Style::Fixed(self.decimals[at])));
        }
        Some(ResultTable::new(columns))
    }

    /// Where the baseline ends.
    pub fn levels(&mut self, baseline: &ScenarioRun) -> ResultTable {
        self.order.sort_unstable();
        let mut columns = vec![self.labels("Concept", |at| self.map.labels()[at].clone())];
        columns.push(self.numbers("Baseline", &baseline.run.state));
        columns
            .extend(baseline.ranges.as_ref().map(|ranges| self.bounds("Possible", &ranges.state)));
        columns.extend(self.swing("Range", &baseline.run));
        ResultTable::new(columns)
    }

    /// A scenario beside the baseline, the greatest change first.
    pub fn changes(&mut self, result: &ScenarioRun) -> ResultTable {
        if let Some(amounts) = &result.amounts {
            return self.amounts(amounts);
        }
        let ScenarioRun { scenario, run, change, ranges, baseline, .. } = result;
        let percent_change = result.percent_change();
        // Sorting the printed sizes keeps rounding noise from shuffling equal changes.
        let shown: Vec<_> =
            (0..change.len()).map(|at| fixed(change[at], self.decimals[at], "+")).collect();
        let sizes: Vec<_> = shown.iter().map(|text| text.parse().map_or(0.0, f64::abs)).collect();
        self.order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]).then(a.cmp(&b)));

        let mut roles = vec![""; change.len()];
        scenario.starts.iter().for_each(|&(at, _)| roles[at] = "start set");
        scenario.clamps.iter().for_each(|&(at, _)| roles[at] = "clamped");
        let mut columns = vec![
            self.labels("Concept", |at| self.map.labels()[at].clone()),
            self.numbers("Baseline", &baseline.state),
            self.numbers("Scenario", &run.state),
            self.figures("Change", |at| shown[at].clone()),
            self.figures("%", |at| percent_change[at].map_or("n/a".into(), |by| fixed(by, 1, "+"))),
        ];
        columns
            .extend(ranges.as_ref().map(|ranges| self.bounds("Possible change", &ranges.change)));
        columns.extend(self.swing("Baseline range", baseline));
        columns.extend(self.swing("Scenario range", run));
        columns.push(self.labels("", |at| roles[at].into()));
        ResultTable::new(columns)
    }

    fn amounts(&mut self, found: &Amounts) -> ResultTable {
        let Amounts { summed_change, amount, growth } = found;
        self.order.sort_by(|&a, &b| {
            summed_change[b].abs().total_cmp(&summed_change[a].abs()).then(a.cmp(&b))
        });
        let shown = |amount: f64| {
            if (0.01..1e9).contains(&amount.abs()) {
                fixed(amount, 4, "")
            } else {
                significant(amount)
            }
        };
        let mut columns = vec![
            self.labels("Concept", |at| self.map.labels()[at].clone()),
            self.figures("Summed change", |at| fixed(summed_change[at], 4, "+")),
            self.figures(if found.is_settled() { "Amount" } else { "Last amount" }, |at| {
                shown(amount[at])
            }),
        ];
        let growth = growth.as_ref().filter(|_| !found.is_settled());
        columns.extend(
            growth.map(|growth| {
                self.figures("% in each step", |at| fixed(100.0 * growth[at], 2, "+"))
            }),
        );
        ResultTable::new(columns)
    }

    fn figures(&self, heading: &str, cell: impl Fn(usize) -> String) -> ResultColumn {
        ResultColumn::new(heading, self.order.iter().map(|&at| cell(at))).styled(Style::Figures)
    }

    fn labels(&self, heading: &str, cell: impl Fn(usize) -> String) -> ResultColumn {
        self.figures(heading, cell).styled(Style::Label)
    }

    fn numbers(&self, heading: &str, values: &[f64]) -> ResultColumn {
        self.figures(heading, |at| fixed(values[at], self.decimals[at], ""))
    }

    fn swing(&self, heading: &str, run: &Run) -> Option<ResultColumn> {
        let range = run.range.as_ref()?;
        Some(self.figures(heading, |at| {
            match [range.low[at], range.high[at]].map(|end| fixed(end, self.decimals[at], "")) {
                [low, high] if low == high => String::new(),
                [low, high] => format!("{low} to {high:>7}"),
            }
        }))
    }

    fn bounds(&self, heading: &str, all: &[Interval]) -> ResultColumn {
        self.figures(heading, |at| {
            let [low, high] =
                [all[at].low, all[at].high].map(|end| fixed(end, self.decimals[at], ""));
            format!("{low} to {high:>7}")
        })
    }
}
