//! `fcm check`.

mod advice;
mod chart;
mod machine;
mod table;

use std::io::{self, BufWriter, Write};

use fcm_core::{Map, Outcome, Settings};
use fcm_theory::{Report, Search, SweepPoint};

use crate::args::{Check, OutputFormat, resolve, source_name};
use crate::console::Console;
use crate::failure::{Failure, csv_to_io};
use crate::plot::PlotFile;
use crate::settings::settings_in_words;

const SWEEP_POINTS: u32 = 50;

/// Everything that is shown.
struct Findings {
    source: String,
    map: Map,
    settings: Settings,
    clamps: Vec<(usize, f64)>,
    report: Report,
    near_linear: Option<f64>,
    safe: Option<f64>,
    sweep: Vec<SweepPoint>,
}

pub fn run(args: &Check, console: &Console) -> Result<(), Failure> {
    args.reasoning.check()?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &[&args.map], console)?;
    let loaded = args.reading.load(&args.map, console)?;
    let source = source_name(&args.map, &loaded);
    let (mut map, mut spec) = (loaded.file.map, args.reasoning.apply(&loaded.file.settings));
    args.reasoning.impose(&mut map, &mut spec, console)?;
    if args.sweep.is_some() && !spec.activation.parameters.contains_key("lambda") {
        let name = spec.activation.name;
        return Err(Failure::Usage(format!("--sweep varies lambda, which {name} does not have")));
    }
    let clamps = resolve(&map, "--clamp", &args.clamp)?;

    let in_file = |error| Failure::at(&source, error);
    let settings = spec.resolve().map_err(in_file)?;
    let report = fcm_theory::check(&map, &settings, &clamps).map_err(in_file)?;
    let near_linear = fcm_theory::near_linear_lambda(&map, &settings)?;
    let safe = fcm_theory::safe_lambda(&map, &settings)?;
    let mut progress = console.progress(Some(SWEEP_POINTS.into()));
    let lambdas = args.sweep.into_iter().flat_map(|end| {
        (1..=SWEEP_POINTS).map(move |point| end * f64::from(point) / f64::from(SWEEP_POINTS))
    });
    let sweep =
        fcm_theory::sweep(&map, &settings, &clamps, lambdas).inspect(|_| progress.advance());
    let sweep = sweep.collect::<Result<_, _>>()?;
    drop(progress);

    let findings = Findings { source, map, settings, clamps, report, near_linear, safe, sweep };
    if let Some(plot) = plot {
        plot.save(chart::draw(&findings)?)?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match args.shown.format {
        OutputFormat::Table => table::print(&mut out, &findings)?,
        OutputFormat::Json => writeln!(out, "{}", machine::json(&findings))?,
        OutputFormat::Csv => {
            console.note(format!("settings: {}", findings.settings_in_words()));
            machine::csv(&mut out, &findings).map_err(csv_to_io)?;
        }
    }
    Ok(out.flush()?)
}

impl Findings {
    fn settings_in_words(&self) -> String {
        let labels = self.map.labels();
        let clamps = self.clamps.iter().map(|&(at, level)| format!(", {} = {level}", labels[at]));
        settings_in_words(&self.map, &self.settings) + &clamps.collect::<String>()
    }

    fn auto_lambda(&self) -> Option<f64> {
        Some(self.near_linear?.min(self.safe?))
    }
}

/// How many fixed points and how many cycles a search found.
fn counts(search: &Search) -> (usize, usize) {
    let points =
        search.attractors.iter().filter(|found| found.run.outcome == Outcome::FixedPoint).count();
    (points, search.attractors.len() - points)
}
