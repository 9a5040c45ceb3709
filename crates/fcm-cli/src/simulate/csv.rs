//! Results as CSV: a row for each run, or for each step of each run.

use std::io::{self, Write};

use fcm_io::spreadsheet_text;

use super::ranges::ends;
use super::{Context, Finished, Printer};
use crate::failure::csv_to_io;

pub(super) struct CsvPrinter<'a, W: Write> {
    context: &'a Context<'a>,
    out: csv::Writer<W>,
}

impl<'a, W: Write> CsvPrinter<'a, W> {
    pub(super) fn new(context: &'a Context<'a>, out: W) -> Self {
        Self { context, out: csv::WriterBuilder::new().has_headers(false).from_writer(out) }
    }

    fn header(&mut self) -> csv::Result<()> {
        let (labels, shows_steps) = (self.context.labels(), self.context.shows_steps);
        let leading = ["name", "outcome", if shows_steps { "step" } else { "steps" }, "period"];
        let changes = labels.iter().filter(|_| !shows_steps).map(|label| format!("{label} change"));
        let bounded = labels.iter().filter(|_| !shows_steps && self.context.uncertain.is_some());
        let changes = changes.chain(
            bounded.flat_map(|label| ["low", "high"].map(|end| format!("{label} change {end}"))),
        );
        let names =
            leading.map(String::from).into_iter().chain(labels.iter().cloned()).chain(changes);
        self.out.write_record(names.map(|name| spreadsheet_text(&name).into_owned()))
    }

    fn rows(&mut self, finished: &Finished<'_>) -> csv::Result<()> {
        let (name, run) = (spreadsheet_text(&finished.scenario.name), &*finished.run);
        let (outcome, period) = (run.outcome.name(), run.outcome.period());
        let Some(states) = &finished.trajectory else {
            let change = run.change_from(&self.context.baseline);
            let bounds: Vec<_> =
                finished.ranges.iter().flat_map(|own| ends(&own.change)).flatten().collect();
            return self
                .out
                .serialize((name, outcome, run.steps, period, &run.state, change, bounds));
        };
        let mut steps = states.iter().enumerate();
        steps
            .try_for_each(|(step, state)| self.out.serialize((&name, outcome, step, period, state)))
    }
}

impl<W: Write> Printer for CsvPrinter<'_, W> {
    fn begin(&mut self, baseline: &Finished<'_>, _: bool) -> io::Result<()> {
        self.header().and_then(|()| self.rows(baseline)).map_err(csv_to_io)
    }

    fn scenario(&mut self, finished: &Finished<'_>) -> io::Result<()> {
        self.rows(finished).map_err(csv_to_io)
    }

    fn end(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
