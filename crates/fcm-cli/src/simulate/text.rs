//! Results as aligned text.

use std::io::{self, Write};

use fcm_core::{Map, Outcome, Run};
use fcm_plot::numbers::fixed;
use fcm_plot::{ResultColumn, ResultTable, Style};
use fcm_tasks::present::{decimals, outcome_in_words};
use fcm_tasks::simulate::{ScenarioRun, Simulation};
use fcm_theory::Interval;

use super::Printer;
use crate::console::printable;
use crate::print;

pub(super) struct TextPrinter<'a, W> {
    source: &'a str,
    map: &'a Map,
    decimals: Vec<u32>,
    /// The concepts, as the table at hand lists them.
    order: Vec<usize>,
    out: W,
}

impl<'a, W: Write> TextPrinter<'a, W> {
    pub(super) fn new(source: &'a str, map: &'a Map, out: W) -> Self {
        Self { source, map, decimals: decimals(map), order: (0..map.size()).collect(), out }
    }

    /// How a run ended and, if they were kept, its steps.
    fn headline(&mut self, title: &str, result: &ScenarioRun) -> io::Result<()> {
        let meaning = match result.run.outcome {
            Outcome::FixedPoint => "",
            _ if result.trajectory.is_some() => "",
            Outcome::Cycle { .. } => "; values are means over one period",
            Outcome::Undecided => "; values are the last step's, not an equilibrium",
        };
        writeln!(self.out, "{}: {}{meaning}", printable(title), outcome_in_words(&result.run))?;
        let Some(states) = &result.trajectory else { return Ok(()) };
        let mut columns = vec![ResultColumn::new("Step", 0..states.len())];
        for (at, label) in self.map.labels().iter().enumerate() {
            let values = states.iter().map(|state| state[at]);
            columns.push(ResultColumn::new(label, values).styled(Style::Fixed(self.decimals[at])));
        }
        print::table(&mut self.out, &ResultTable::new(columns))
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

    fn levels(&self, baseline: &ScenarioRun) -> ResultTable {
        let mut columns = vec![self.labels("Concept", |at| self.map.labels()[at].clone())];
        columns.push(self.numbers("Baseline", &baseline.run.state));
        columns
            .extend(baseline.ranges.as_ref().map(|ranges| self.bounds("Possible", &ranges.state)));
        columns.extend(self.swing("Range", &baseline.run));
        ResultTable::new(columns)
    }

    fn changes(&mut self, baseline: &Run, result: &ScenarioRun) -> ResultTable {
        let ScenarioRun { scenario, run, change, percent_change, ranges, .. } = result;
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
}

impl<W: Write> Printer for TextPrinter<'_, W> {
    fn begin(&mut self, simulation: &Simulation) -> io::Result<()> {
        writeln!(self.out, "{}", print::map_in_words(self.source, self.map))?;
        writeln!(self.out, "Settings: {}", simulation.settings)?;
        simulation.ranges_in_words.iter().try_for_each(|words| writeln!(self.out, "{words}"))?;
        self.headline("Baseline", &simulation.baseline)
    }

    fn scenario(&mut self, simulation: &Simulation, result: &ScenarioRun) -> io::Result<()> {
        writeln!(self.out)?;
        let name = result.scenario.name.trim();
        self.headline(if name.is_empty() { "Scenario" } else { name }, result)?;
        if result.trajectory.is_some() {
            return Ok(());
        }
        let changes = self.changes(&simulation.baseline.run, result);
        print::table(&mut self.out, &changes)
    }

    fn end(&mut self, simulation: &Simulation) -> io::Result<()> {
        if simulation.runs.is_empty() && simulation.baseline.trajectory.is_none() {
            let levels = self.levels(&simulation.baseline);
            print::table(&mut self.out, &levels)?;
        }
        self.out.flush()
    }
}
