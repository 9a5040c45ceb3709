//! `fcm uncertainty`, `sensitivity` and `report`, which run scenarios.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fcm_analysis::report::{InputFile, Provenance};
use fcm_tasks::panel::Study;
use fcm_tasks::present::title;
use fcm_tasks::report::ReportRequest;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::sensitivity::{InterventionRequest, SensitivityRequest};
use fcm_tasks::uncertainty::UncertaintyRequest;

use super::Gathered;
use crate::args::{self, Maps, OutputFormat, Questions, Reasoning};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;
use crate::print;

pub fn uncertainty(args: &args::Uncertainty, console: &Console) -> Result<(), Failure> {
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &read.inputs(), console)?;
    let request = UncertaintyRequest {
        scenarios: args.questions.request(),
        sampling: args.sampling.request(),
    };
    let found = console.perform(|context| request.run(&read.maps, table, context))?;
    plot.iter().try_for_each(|plot| plot.save(found.chart(&read.source)))?;
    let header = format!("{}\n{}", header(&read, &found.study), found.method_in_words());
    note_beside_csv(args.shown.format, &header, console);
    let text = |out: &mut dyn Write| print::blocks(out, &header, &found.blocks());
    print::show(args.shown.format, &found, || found.table(), text)
}

pub fn sensitivity(args: &args::Sensitivity, console: &Console) -> Result<(), Failure> {
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &read.inputs(), console)?;
    if !args.impact.is_empty() {
        return intervene(args, &read, plot, console);
    }
    let request =
        SensitivityRequest { scenarios: args.questions.request(), target: args.target.clone() };
    let found = console.perform(|context| request.run(&read.maps, table, context))?;
    plot.iter().try_for_each(|plot| plot.save(found.chart(&read.source)))?;
    let header = header(&read, &found.study);
    note_beside_csv(args.shown.format, &header, console);
    let text = |out: &mut dyn Write| print::blocks(out, &header, &found.blocks());
    print::show(args.shown.format, &found, || found.table(), text)
}

fn intervene(
    args: &args::Sensitivity,
    read: &Gathered,
    plot: Option<PlotFile<'_>>,
    console: &Console,
) -> Result<(), Failure> {
    let request =
        InterventionRequest { impact: args.impact.clone(), effectiveness: args.effectiveness };
    let found = console.perform(|context| request.run(&read.maps, context))?;
    plot.iter().try_for_each(|plot| plot.save(found.chart(&read.source)))?;
    let header = header(read, &found.study);
    note_beside_csv(args.shown.format, &header, console);
    let text = |out: &mut dyn Write| print::blocks(out, &header, &found.blocks());
    print::show(args.shown.format, &found, || found.table(), text)
}

pub fn report(args: &args::Report, console: &Console) -> Result<(), Failure> {
    let extension = args.output.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "html" && extension != "htm" {
        return Err(Failure::Usage(format!("-o {}: end it in .html", args.output.display())));
    }
    let (read, table) = read(&args.maps, &args.questions, &args.reasoning, console)?;
    let output = OutputFile::new(&args.output, Kind::Page, &read.inputs(), console)?;
    let (paths, first) = (&args.maps.paths, std::path::absolute(&args.maps.paths[0])?);
    let source = first.parent().filter(|_| paths.len() > 1).unwrap_or(&first).display().to_string();
    let request = ReportRequest {
        title: args.title.clone().unwrap_or_else(|| title("Fuzzy cognitive map", &source)),
        scenarios: args.questions.request(),
        target: args.target.clone(),
        sampling: args.sampling.request(),
        provenance: provenance(&read, paths),
    };
    let report = console.perform(|context| request.run(&read.maps, table, context))?;
    output.write(report.page.to_html().as_bytes())?;
    let header = header(&read, &report.study);
    Ok(writeln!(io::stdout(), "{header}\nSaved to {}", args.output.display())?)
}

/// A report is passed on, so it names files without their folders.
fn provenance(read: &Gathered, given: &[PathBuf]) -> Provenance {
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let paths: Vec<_> =
        read.inputs().into_iter().chain(given.iter().map(PathBuf::as_path)).collect();
    let shortened = |note: &String| {
        let without =
            |path: &&Path| Some(name(path) + note.strip_prefix(&path.display().to_string())?);
        paths.iter().find_map(without).unwrap_or(note.clone())
    };
    let input =
        |(path, sum): &(PathBuf, String)| InputFile { name: name(path), sha256: sum.clone() };
    Provenance {
        program: format!("fcm {}", env!("CARGO_PKG_VERSION")),
        inputs: read.loaded.files.iter().map(input).collect(),
        notes: read.loaded.notes.iter().map(shortened).collect(),
    }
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

/// CSV has no room for how its numbers came about.
fn note_beside_csv(format: OutputFormat, header: &str, console: &Console) {
    if matches!(format, OutputFormat::Csv) {
        header.lines().skip(1).for_each(|line| console.note(line));
    }
}
