//! The results in tables for people.

use fcm_analysis::amounts::Amounts;
use fcm_core::{Map, Run};
use fcm_plot::numbers::{fixed, significant};
use fcm_plot::{Cell, ResultColumn, ResultTable, Style};
use fcm_theory::Interval;

use super::ScenarioRun;
use crate::present::decimals;

/// Makes a table for each run of one map as it comes, in the user's units.
#[derive(Clone, Debug)]
pub struct RunTables<'a> {
    map: &'a Map,
    decimals: Vec<u32>,
    /// Ten to the power of those.
    units: Vec<f64>,
    /// The concepts, as the table at hand lists them.
    order: Vec<usize>,
    /// The memory of an earlier table's names.
    names: Vec<Cell>,
}

impl<'a> RunTables<'a> {
    /// For the runs of this map.
    pub fn new(map: &'a Map) -> Self {
        let decimals = decimals(map);
        let units = decimals.iter().map(|&decimals| 10_u64.pow(decimals) as f64).collect();
        Self { map, decimals, units, order: (0..map.size()).collect(), names: Vec::new() }
    }

    /// Takes back one of its tables, whose memory then serves the next.
    pub fn recycle(&mut self, table: ResultTable) {
        self.names =
            table.columns.into_iter().next().map(|column| column.cells).unwrap_or_default();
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
        let mut columns = vec![self.concepts()];
        columns.push(self.numbers("Baseline", &baseline.run.state, Style::Fixed));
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
        let rank = |(at, change): (usize, &f64)| {
            let (size, unit) = (change.abs(), self.units[at]);
            let printed =
                if size * unit < 1e15 { (size * unit + 0.5) as i64 as f64 / unit } else { size };
            u128::from(!printed.to_bits()) << 64 | at as u128
        };
        let mut ranks: Vec<_> = change.iter().enumerate().map(rank).collect();
        ranks.sort_unstable();
        self.order.iter_mut().zip(ranks).for_each(|(at, rank)| *at = rank as u64 as usize);

        let mut roles = vec![None; change.len()];
        scenario.starts.iter().for_each(|&(at, _)| roles[at] = Some("start set"));
        scenario.clamps.iter().for_each(|&(at, _)| roles[at] = Some("clamped"));
        let percent = |at: usize| percent_change[at].map_or_else(|| "n/a".into(), Cell::Number);
        let mut columns = Vec::with_capacity(9);
        columns.extend([
            self.concepts(),
            self.numbers("Baseline", &baseline.state, Style::Fixed),
            self.numbers("Scenario", &run.state, Style::Fixed),
            self.numbers("Change", change, Style::Signed),
            self.figures("%", percent).styled(Style::Signed(1)),
        ]);
        columns
            .extend(ranges.as_ref().map(|ranges| self.bounds("Possible change", &ranges.change)));
        columns.extend(self.swing("Baseline range", baseline));
        columns.extend(self.swing("Scenario range", run));
        columns.push(self.figures("", |at| roles[at]).styled(Style::Label));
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
            self.concepts(),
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

    fn figures<T: Into<Cell>>(&self, heading: &str, cell: impl Fn(usize) -> T) -> ResultColumn {
        ResultColumn::new(heading, self.order.iter().map(|&at| cell(at))).styled(Style::Figures)
    }

    fn concepts(&mut self) -> ResultColumn {
        let mut cells = std::mem::take(&mut self.names);
        cells.resize(self.order.len(), Cell::Empty);
        for (cell, &at) in cells.iter_mut().zip(&self.order) {
            match cell {
                Cell::Text(name) => name.clone_from(&self.map.labels()[at]),
                _ => *cell = Cell::from(&self.map.labels()[at]),
            }
        }
        ResultColumn { name: "Concept".into(), cells, style: Style::Label }
    }

    /// A column has one style, so concepts in units of different sizes are written out here.
    fn numbers(&self, heading: &str, values: &[f64], style: fn(u32) -> Style) -> ResultColumn {
        let first = self.decimals[0];
        if self.decimals.iter().all(|&decimals| decimals == first) {
            return self.figures(heading, |at| values[at]).styled(style(first));
        }
        let plus = if let Style::Signed(_) = style(first) { "+" } else { "" };
        self.figures(heading, |at| fixed(values[at], self.decimals[at], plus))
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
