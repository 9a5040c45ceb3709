//! Results as aligned text.

use std::io::{self, Write};

use fcm_core::{Outcome, Run};

use fcm_theory::Interval;

use super::{Context, Finished, Printer, outcome_in_words};
use crate::console::printable;
use crate::text::{Column, decimals, fixed, map_in_words, print};

pub(super) struct TablePrinter<'a, W> {
    context: &'a Context<'a>,
    decimals: Vec<u32>,
    out: W,
}

impl<'a, W: Write> TablePrinter<'a, W> {
    pub(super) fn new(context: &'a Context<'a>, out: W) -> Self {
        Self { context, decimals: decimals(context.simulator.map()), out }
    }

    fn headline(&mut self, title: &str, run: &Run) -> io::Result<()> {
        let meaning = match run.outcome {
            Outcome::FixedPoint => "",
            _ if self.context.shows_steps => "",
            Outcome::Cycle { .. } => "; values are means over one period",
            Outcome::Undecided => "; values are the last step's, not an equilibrium",
        };
        writeln!(self.out, "{}: {}{meaning}", printable(title), outcome_in_words(run))
    }

    fn number(&self, concept: usize, value: f64) -> String {
        fixed(value, self.decimals[concept], "")
    }

    fn numbers(&self, heading: &str, order: &[usize], values: &[f64]) -> Column {
        Column::numbers(heading, order.iter().map(|&at| self.number(at, values[at])))
    }

    fn concepts(&self, order: &[usize]) -> Column {
        Column::text(
            "Concept",
            order.iter().map(|&at| printable(&self.context.labels()[at]).into()),
        )
    }

    fn range(&self, heading: &str, order: &[usize], run: &Run) -> Option<Column> {
        let range = run.range.as_ref()?;
        let cell =
            |&at: &usize| match [range.low[at], range.high[at]].map(|end| self.number(at, end)) {
                [low, high] if low == high => String::new(),
                [low, high] => format!("{low} to {high:>7}"),
            };
        Some(Column::numbers(heading, order.iter().map(cell)))
    }

    fn bounds(&self, heading: &str, order: &[usize], all: &[Interval]) -> Column {
        let cell = |&at: &usize| {
            format!("{} to {:>7}", self.number(at, all[at].low), self.number(at, all[at].high))
        };
        Column::numbers(heading, order.iter().map(cell))
    }

    fn steps(&mut self, states: &[Vec<f64>]) -> io::Result<()> {
        let mut columns =
            vec![Column::numbers("Step", (0..states.len()).map(|step| step.to_string()))];
        for (at, label) in self.context.labels().iter().enumerate() {
            let values = states.iter().map(|state| self.number(at, state[at]));
            columns.push(Column::numbers(&printable(label), values));
        }
        print(&mut self.out, &columns)
    }

    fn changes(&mut self, finished: &Finished<'_>) -> io::Result<()> {
        let (run, baseline) = (&*finished.run, &self.context.baseline);
        let (change, percent) = (run.change_from(baseline), self.context.percent_change(run));
        // Sorting the printed sizes keeps rounding noise from shuffling equal changes.
        let mut order: Vec<_> = (0..change.len()).collect();
        let shown: Vec<_> =
            order.iter().map(|&at| fixed(change[at], self.decimals[at], "+")).collect();
        let sizes: Vec<_> = shown.iter().map(|text| text.parse().map_or(0.0, f64::abs)).collect();
        order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));

        let mut roles = vec![""; change.len()];
        finished.scenario.starts.iter().for_each(|&(at, _)| roles[at] = "start set");
        finished.scenario.clamps.iter().for_each(|&(at, _)| roles[at] = "clamped");
        let percent = |&at: &usize| percent[at].map_or("n/a".into(), |p| fixed(p, 1, "+"));
        let columns = [
            Some(self.concepts(&order)),
            Some(self.numbers("Baseline", &order, &baseline.state)),
            Some(self.numbers("Scenario", &order, &run.state)),
            Some(Column::numbers("Change", order.iter().map(|&at| shown[at].clone()))),
            Some(Column::numbers("%", order.iter().map(percent))),
            finished.ranges.as_ref().map(|own| self.bounds("Possible change", &order, &own.change)),
            self.range("Baseline range", &order, baseline),
            self.range("Scenario range", &order, run),
            Some(Column::text("", order.iter().map(|&at| roles[at].to_owned()))),
        ];
        print(&mut self.out, &columns.into_iter().flatten().collect::<Vec<_>>())
    }
}

impl<W: Write> Printer for TablePrinter<'_, W> {
    fn begin(&mut self, baseline: &Finished<'_>, is_alone: bool) -> io::Result<()> {
        let map =
            self.context.uncertain.as_ref().map_or(self.context.simulator.map(), |own| own.map);
        writeln!(self.out, "{}", map_in_words(&self.context.source, map))?;
        writeln!(self.out, "Settings: {}", self.context.settings_in_words())?;
        self.context
            .uncertain
            .iter()
            .try_for_each(|own| writeln!(self.out, "{}", own.in_words()))?;
        self.headline("Baseline", &baseline.run)?;
        if let Some(states) = &baseline.trajectory {
            self.steps(states)?;
        } else if is_alone {
            let order: Vec<_> = (0..map.size()).collect();
            let mut columns =
                vec![self.concepts(&order), self.numbers("Baseline", &order, &baseline.run.state)];
            columns.extend(
                baseline.ranges.as_ref().map(|own| self.bounds("Possible", &order, &own.state)),
            );
            columns.extend(self.range("Range", &order, &baseline.run));
            print(&mut self.out, &columns)?;
        }
        Ok(())
    }

    fn scenario(&mut self, finished: &Finished<'_>) -> io::Result<()> {
        writeln!(self.out)?;
        let name = finished.scenario.name.trim();
        self.headline(if name.is_empty() { "Scenario" } else { name }, &finished.run)?;
        match &finished.trajectory {
            Some(states) => self.steps(states),
            None => self.changes(finished),
        }
    }

    fn end(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
