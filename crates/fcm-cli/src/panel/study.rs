//! The commands that run scenarios on many maps.

use std::io::{self, Write};
use std::path::PathBuf;

use fcm_plot::numbers::counted;
use fcm_plot::{Block, ResultTable};
use fcm_tasks::FileKind;
use fcm_tasks::compare::CompareRequest;
use fcm_tasks::panel::Study;
use fcm_tasks::present::title;
use fcm_tasks::report::{ReportRequest, provenance};
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::sensitivity::{ImportanceRequest, InterventionRequest, SensitivityRequest};
use fcm_tasks::simulate::EachRequest;
use fcm_tasks::uncertainty::UncertaintyRequest;
use serde::Serialize;

use super::{Gathered, Gathering};
use crate::args::{self, Combining, Maps, Questions, Reasoning, Shown};
use crate::console::{Console, printable};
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
    plot.try_draw(|| console.perform(|_| found.chart(&args.figure.request(), &read.source)))?;
    let header = format!("{}\n{}", header(&read, &found.study), found.method_in_words());
    show(&args.shown, &header, &found, || found.table(), || found.blocks(), console)
}

pub fn sensitivity(args: &args::Sensitivity, console: &Console) -> Result<(), Failure> {
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let (plot, figure) = (args.shown.plot(&read.inputs(), console)?, args.figure.request());
    if args.importance {
        let found = console
            .perform(|context| ImportanceRequest { steps: args.steps }.run(&read.maps, context))?;
        plot.try_draw(|| console.perform(|_| found.chart(&figure, &read.source)))?;
        let header = header(&read, &found.study);
        return show(&args.shown, &header, &found, || found.table(), || found.blocks(), console);
    }
    if !args.impact.is_empty() {
        let (impact, effectiveness) = (args.impact.clone(), args.effectiveness);
        let request = InterventionRequest { impact, effectiveness };
        let found = console.perform(|context| request.run(&read.maps, context))?;
        plot.draw(|| found.chart(&figure, &read.source))?;
        let header = header(&read, &found.study);
        return show(&args.shown, &header, &found, || found.table(), || found.blocks(), console);
    }
    let request =
        SensitivityRequest { scenarios: args.questions.request(), target: args.target.clone() };
    let found = console.perform(|context| request.run(&read.maps, table, context))?;
    plot.draw(|| found.chart(&figure, &read.source))?;
    let header = header(&read, &found.study);
    show(&args.shown, &header, &found, || found.table(), || found.blocks(), console)
}

/// `fcm simulate` on each map, or on one of them with the concepts of all.
pub fn simulate(
    args: &args::Simulate,
    map: Option<String>,
    console: &Console,
) -> Result<(), Failure> {
    if args.trajectory || args.amounts || !args.amount.is_empty() || !args.stored.is_empty() {
        let message = "--trajectory, --stored and amounts are for one map; choose it with --sheet, or write one with fcm aggregate";
        return Err(Failure::Usage(message.into()));
    }
    let (combining, other) = (Combining::default(), args.table_path());
    let gathering = Gathering::new(&args.people, &combining, args.reasoning.request()?);
    let mut read =
        Gathering { other, reads_every_sheet: map.is_some(), ..gathering }.read(console)?;
    other.iter().for_each(|path| console.name_input("scenarios", path.display()));
    let table =
        other.map(|path| read.loaded.open(path)).transpose()?.map(|input| args.table(input));
    let plot = args.shown.plot(&read.inputs(), console)?;
    let (scenarios, figure) = (args.scenarios()?, args.figure.request());
    let request = EachRequest { scenarios, map, prefer: args.prefer.clone(), figure };
    let found = console.perform(|context| request.run(&read.maps, table, context))?;
    plot.draw(|| found.chart(&read.source))?;
    let (maps, concepts) = (&found.study.summary.maps, &found.study.summary.concepts);
    let size = format!(
        "{} with {} in all",
        counted(maps.len(), "map"),
        counted(concepts.len(), "concept")
    );
    let header = format!("{}: {size}\nSettings: {}", printable(&read.source), found.study.settings);
    show(&args.shown, &header, &found, || found.table(), || found.blocks(), console)
}

pub fn compare(args: &args::Compare, console: &Console) -> Result<(), Failure> {
    let figure = args.figure.request();
    if let Some(path) = &args.reference {
        let gathering =
            Gathering::new(&args.maps.people, &args.maps.combining, args.reasoning.request()?);
        let mut read = Gathering { other: Some(path), ..gathering }.read(console)?;
        let reference = args.maps.people.reading.reference(
            (path, read.loaded.open(path)?),
            &args.reference_sheet,
            console,
        )?;
        let plot = args.shown.plot(&read.inputs(), console)?;
        let header = format!(
            "{}\nReference: {}",
            read.in_words(),
            print::map_in_words(&path.display().to_string(), &reference.map)
        );
        let found = console.perform(|_| fcm_tasks::reference::run(&read.maps, reference.map))?;
        plot.draw(|| found.chart(&figure, &read.source))?;
        return show(&args.shown, &header, &found, || found.table(), || found.blocks(), console);
    }
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let plot = args.shown.plot(&read.inputs(), console)?;
    let request = CompareRequest {
        scenarios: args.questions.request(),
        permutations: args.permutations,
        figure,
    };
    let found = console.perform(|context| request.run(&read.maps, table, context))?;
    plot.try_draw(|| {
        console.perform(|_| found.chart(args.chart.unwrap_or_default(), &read.source))
    })?;
    let lead =
        if found.groups.results.is_empty() { read.in_words() } else { header(&read, &found.study) };
    let header = format!("{lead}\nTests: {} permutations of whole people\n", found.permutations);
    show(&args.shown, &header, &found, || found.table(), || found.blocks(), console)
}

pub fn report(args: &args::Report, console: &Console) -> Result<(), Failure> {
    if !has_extension(&args.output, &["html", "htm"]) {
        return Err(Failure::Usage(format!("-o {}: end it in .html", args.output.display())));
    }
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let output = OutputFile::new(&args.output, FileKind::Page, &read.inputs(), console)?;
    let (paths, source) = (&args.maps.people.paths, common_path(&args.maps.people.paths)?);
    let figure = args.figure.request();
    let request = ReportRequest {
        title: figure.title.clone().unwrap_or_else(|| title("Fuzzy cognitive map", &source)),
        scenarios: args.questions.request(),
        target: args.target.clone(),
        sampling: args.sampling.request(),
        permutations: args.permutations,
        prefer: args.prefer.clone(),
        names: args.names,
        figure,
        provenance: provenance(concat!("fcm ", env!("CARGO_PKG_VERSION")), &read.loaded, paths),
    };
    let report = console.perform(|context| request.run(&read.maps, table, context))?;
    output.write(report.page.to_html().as_bytes())?;
    let header = header(&read, &report.study);
    Ok(writeln!(io::stdout(), "{header}\nSaved to {}", args.output.display())?)
}

/// The file or folder that holds them all. One that holds only some may be named after a person.
fn common_path(paths: &[PathBuf]) -> io::Result<String> {
    let paths = paths.iter().map(std::path::absolute).collect::<io::Result<Vec<_>>>()?;
    let common =
        paths[0].ancestors().find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    Ok(common.map_or(String::new(), |path| path.display().to_string()))
}

fn read(
    maps: &Maps,
    questions: &Questions,
    reasoning: &Reasoning,
    console: &Console,
) -> Result<(Gathered, Option<ScenarioTable>), Failure> {
    let path = questions.scenarios.as_deref();
    let gathering = Gathering::new(&maps.people, &maps.combining, reasoning.request()?);
    let mut read = Gathering { other: path, ..gathering }.read(console)?;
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
