//! `fcm uncertainty`, `sensitivity` and `report`, which run scenarios.

use std::io::{self, Write};

use fcm_plot::{Block, ResultTable};
use fcm_tasks::FileKind;
use fcm_tasks::panel::Study;
use fcm_tasks::present::title;
use fcm_tasks::report::{ReportRequest, provenance};
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::sensitivity::{InterventionRequest, SensitivityRequest};
use fcm_tasks::uncertainty::UncertaintyRequest;
use serde::Serialize;

use super::Gathered;
use crate::args::{self, Maps, Questions, Reasoning, Shown};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{OutputFile, has_extension};
use crate::print;

pub fn uncertainty(args: &args::Uncertainty, console: &Console) -> Result<(), Failure> {
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let plot = args.shown.plot(&read.inputs(), console)?;
    let request = UncertaintyRequest {
        scenarios: args.questions.request(),
        sampling: args.sampling.request(),
    };
    let found = console.perform(|context| request.run(&read.maps, table, context))?;
    plot.draw(|| found.chart(&read.source))?;
    let header = format!("{}\n{}", header(&read, &found.study), found.method_in_words());
    show(&args.shown, &header, &found, || found.table(), || found.blocks(), console)
}

pub fn sensitivity(args: &args::Sensitivity, console: &Console) -> Result<(), Failure> {
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let plot = args.shown.plot(&read.inputs(), console)?;
    if !args.impact.is_empty() {
        let (impact, effectiveness) = (args.impact.clone(), args.effectiveness);
        let request = InterventionRequest { impact, effectiveness };
        let found = console.perform(|context| request.run(&read.maps, context))?;
        plot.draw(|| found.chart(&read.source))?;
        let header = header(&read, &found.study);
        return show(&args.shown, &header, &found, || found.table(), || found.blocks(), console);
    }
    let request =
        SensitivityRequest { scenarios: args.questions.request(), target: args.target.clone() };
    let found = console.perform(|context| request.run(&read.maps, table, context))?;
    plot.draw(|| found.chart(&read.source))?;
    let header = header(&read, &found.study);
    show(&args.shown, &header, &found, || found.table(), || found.blocks(), console)
}

pub fn report(args: &args::Report, console: &Console) -> Result<(), Failure> {
    if !has_extension(&args.output, &["html", "htm"]) {
        return Err(Failure::Usage(format!("-o {}: end it in .html", args.output.display())));
    }
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let output = OutputFile::new(&args.output, FileKind::Page, &read.inputs(), console)?;
    let (paths, first) = (&args.maps.paths, std::path::absolute(&args.maps.paths[0])?);
    let source = first.parent().filter(|_| paths.len() > 1).unwrap_or(&first).display().to_string();
    let request = ReportRequest {
        title: args.title.clone().unwrap_or_else(|| title("Fuzzy cognitive map", &source)),
        scenarios: args.questions.request(),
        target: args.target.clone(),
        sampling: args.sampling.request(),
        provenance: provenance(concat!("fcm ", env!("CARGO_PKG_VERSION")), &read.loaded, paths),
    };
    let report = console.perform(|context| request.run(&read.maps, table, context))?;
    output.write(report.page.to_html().as_bytes())?;
    let header = header(&read, &report.study);
    Ok(writeln!(io::stdout(), "{header}\nSaved to {}", args.output.display())?)
}

fn read(
    maps: &Maps,
    questions: &Questions,
    reasoning: &Reasoning,
    console: &Console,
) -> Result<(Gathered, Option<ScenarioTable>), Failure> {
    let path = questions.scenarios.as_deref();
    let mut read = Gathered::read(maps, reasoning.request()?, path, false, console)?;
    path.iter().for_each(|path| console.name_input("scenarios", path.display()));
    let table = path.map(|path| read.loaded.open(path)).transpose()?.map(ScenarioTable::of_clamps);
    Ok((read, table))
}

fn header(read: &Gathered, study: &Study) -> String {
    format!("{}\nSettings: {}", read.in_words(), study.settings)
}

fn show(
    shown: &Shown,
    header: &str,
    found: &impl Serialize,
    table: impl FnOnce() -> ResultTable,
    blocks: impl FnOnce() -> Vec<Block>,
    console: &Console,
) -> Result<(), Failure> {
    // CSV has no room for how its numbers came about.
    if shown.is_csv() {
        header.lines().skip(1).for_each(|line| console.note(line));
    }
    print::show(shown.format, found, table, |out| print::blocks(out, header, &blocks()))
}
