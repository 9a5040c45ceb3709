//! `fcm report`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fcm_analysis::report::Report;

use super::study::Study;
use crate::args;
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::title;

pub fn run(args: &args::Report, console: &Console) -> Result<(), Failure> {
    if !args
        .output
        .extension()
        .is_some_and(|own| own.eq_ignore_ascii_case("html") || own.eq_ignore_ascii_case("htm"))
    {
        return Err(Failure::Usage(format!("-o {}: end it in .html", args.output.display())));
    }
    let study = Study::read(&args.maps, &args.questions, &args.reasoning, console)?;
    let Study { maps, settings, scenarios, .. } = &study;
    let output = OutputFile::new(&args.output, Kind::Page, &maps.inputs(), console)?;
    if scenarios.is_empty() {
        console.note("the report has no scenario; add one with --clamp NAME=VALUE");
    }
    // A report is passed on, so it names files without their folders.
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let paths: Vec<_> =
        maps.inputs().into_iter().chain(args.maps.paths.iter().map(PathBuf::as_path)).collect();
    let shortened = |note: &String| {
        let path = paths.iter().find(|own| note.starts_with(&own.display().to_string()));
        path.map_or(note.clone(), |own| note.replacen(&own.display().to_string(), &name(own), 1))
    };
    let first = std::path::absolute(&args.maps.paths[0])?;
    let quiet = console.quiet();
    let report = Report {
        title: args.title.clone().unwrap_or_else(|| {
            title(
                "Fuzzy cognitive map",
                &first
                    .parent()
                    .filter(|_| args.maps.paths.len() > 1)
                    .unwrap_or(&first)
                    .display()
                    .to_string(),
            )
        }),
        panel: &maps.panel,
        positions: &maps.positions(),
        settings,
        scenarios,
        uncertainty: study
            .plan(&args.sampling, if scenarios.is_empty() { &quiet } else { console }),
        target: study.find(args.target.as_deref())?,
        program: format!("fcm {}", env!("CARGO_PKG_VERSION")),
        inputs: &maps
            .loaded
            .files
            .iter()
            .map(|(path, checksum)| [name(path), checksum.clone()])
            .collect::<Vec<_>>(),
        notes: &maps.loaded.notes.iter().map(shortened).collect::<Vec<_>>(),
    };
    output.write(console.while_busy(|| report.page())?.to_html().as_bytes())?;
    Ok(writeln!(io::stdout(), "{}\nSaved to {}", study.in_words(), args.output.display())?)
}
