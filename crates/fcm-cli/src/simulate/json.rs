//! Results as one JSON object, with each run on a line of its own.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::ranges::ends;
use super::{Context, Finished, Printer};
use crate::settings::settings_as_json;

pub(super) struct JsonPrinter<'a, W> {
    context: &'a Context<'a>,
    out: W,
    has_runs: bool,
}

#[derive(Serialize)]
struct RunRecord<'a> {
    name: &'a str,
    outcome: &'a str,
    steps: usize,
    period: Option<usize>,
    state: &'a [f64],
    change: Vec<f64>,
    percent_change: Vec<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    low: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    high: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trajectory: Option<&'a [Vec<f64>]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_bounds: Option<Vec<[f64; 2]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change_bounds: Option<Vec<[f64; 2]>>,
}

impl<'a, W: Write> JsonPrinter<'a, W> {
    pub(super) fn new(context: &'a Context<'a>, out: W) -> Self {
        Self { context, out, has_runs: false }
    }

    fn run(&mut self, finished: &Finished<'_>) -> io::Result<()> {
        let run = &*finished.run;
        let record = RunRecord {
            name: &finished.scenario.name,
            outcome: run.outcome.name(),
            steps: run.steps,
            period: run.outcome.period(),
            state: &run.state,
            change: run.change_from(&self.context.baseline),
            percent_change: self.context.percent_change(run),
            low: run.range.as_ref().map(|range| &range.low[..]),
            high: run.range.as_ref().map(|range| &range.high[..]),
            trajectory: finished.trajectory.as_deref(),
            state_bounds: finished.ranges.as_ref().map(|own| ends(&own.state)),
            change_bounds: finished.ranges.as_ref().map(|own| ends(&own.change)),
        };
        Ok(serde_json::to_writer(&mut self.out, &record)?)
    }

    fn settings(&self) -> Value {
        let simulator = &self.context.simulator;
        let mut settings = settings_as_json(simulator.map(), simulator.settings());
        settings["nudged"] = self.context.simulator.is_nudged().into();
        settings
    }
}

impl<W: Write> Printer for JsonPrinter<'_, W> {
    fn begin(&mut self, baseline: &Finished<'_>, _: bool) -> io::Result<()> {
        let concepts = self.context.simulator.map().concepts();
        let names: Value = concepts.iter().map(|concept| concept.name.as_str()).collect();
        let ids: Value = concepts.iter().map(|concept| concept.id.as_str()).collect();
        let settings = self.settings();
        write!(
            self.out,
            "{{\"concepts\":{names},\n\"ids\":{ids},\n\"settings\":{settings},\n\"baseline\":"
        )?;
        self.run(baseline)?;
        self.out.write_all(b",\n\"runs\":[")
    }

    fn scenario(&mut self, finished: &Finished<'_>) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_runs, true);
        self.out.write_all(if is_first { b"\n" } else { b",\n" })?;
        self.run(finished)
    }

    fn end(&mut self) -> io::Result<()> {
        self.out.write_all(b"\n]}\n")?;
        self.out.flush()
    }
}
