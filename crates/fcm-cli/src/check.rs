//! `fcm check`.

use std::io::{self, Write};

use fcm_core::Outcome;
use fcm_plot::numbers::fixed;
use fcm_plot::{ResultColumn, ResultTable, Style, cells};
use fcm_tasks::check::{AttractorCounts, CheckRequest, Convergence, Remedy, short_lambda};
use fcm_tasks::present::decimals;
use fcm_theory::{Attractor, SweepPoint, Verdict};

use crate::args::{self, OutputFormat};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::plot::PlotFile;
use crate::print::{self, CsvRows};

/// JSON has them all.
const MOST_LISTED: usize = 10;
const MOST_TABULATED: usize = 3;
const LINE: usize = 88;

pub fn run(args: &args::Check, console: &Console) -> Result<(), Failure> {
    let reasoning = args.reasoning.request()?;
    let request = CheckRequest { clamp: args.clamp.clone(), sweep: args.sweep, reasoning };
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &[&args.map], console)?;
    let (file, source) = args.reading.open(&args.map, console)?;
    let found = console.perform(|context| request.run(&file, context))?;
    if let Some(plot) = plot {
        plot.save(console.perform(|_| found.chart(&source))?)?;
    }
    if matches!(args.shown.format, OutputFormat::Csv) {
        console.note(format!("settings: {}", found.settings_in_words()));
        return Ok(CsvRows::new(io::stdout().lock()).guarding_all_text().table(&found.table())?);
    }
    print::show(args.shown.format, &found, || found.table(), |out| text(out, &source, &found))
}

fn text(out: &mut dyn Write, source: &str, found: &Convergence) -> io::Result<()> {
    writeln!(out, "{}", print::map_in_words(source, &found.map))?;
    writeln!(out, "Settings: {}\n", printable(&found.settings_in_words()))?;
    for part in found.paragraphs() {
        paragraph(out, part.heading, &printable(&part.text))?;
    }
    found
        .remedy()
        .into_iter()
        .try_for_each(|remedy| paragraph(out, "To change", &advice(remedy)))?;
    let attractors = &found.report.search.attractors;
    if found.report.proof.is_none() && !attractors.is_empty() {
        writeln!(out)?;
        print::table(out, &listed(attractors))?;
        if attractors.len() > MOST_LISTED {
            writeln!(out, "  and {} more", attractors.len() - MOST_LISTED)?;
        }
    }
    writeln!(out)?;
    print::table(out, &concepts(found))?;
    if !found.sweep.is_empty() {
        writeln!(out)?;
        print::table(out, &stretches(&found.sweep))?;
    }
    Ok(())
}

fn advice(remedy: Remedy) -> String {
    match remedy {
        Remedy::CheckEachScenario => {
            "Lambda is above the safe value, so check each scenario's clamps with --clamp.".into()
        }
        Remedy::AnchorStarts => {
            "Nothing; or use --rule quasi if start values should matter.".into()
        }
        Remedy::LowerLambda(safe) => format!(
            "For one sure result, use --lambda {} or less, or weaken that feedback. \
             --sweep shows where the behaviour changes.",
            short_lambda(safe)
        ),
        Remedy::ChangeActivation => "No bound on feedback is known for this activation. \
             With sigmoid or tanh, --lambda auto converges."
            .into(),
    }
}

fn paragraph(out: &mut dyn Write, heading: &str, words: &str) -> io::Result<()> {
    let (mut margin, mut line) = (format!("{heading}:"), String::new());
    for word in words.split(' ') {
        if !line.is_empty() && line.chars().count() + word.chars().count() > LINE {
            writeln!(out, "{:10}{}", std::mem::take(&mut margin), std::mem::take(&mut line))?;
        }
        line = format!("{line} {word}");
    }
    writeln!(out, "{margin:10}{line}")
}

fn listed(attractors: &[Attractor]) -> ResultTable {
    let rows = (1..=MOST_LISTED).zip(attractors).map(|(number, found)| match found.run.outcome {
        Outcome::Cycle { period } => {
            cells![number, format!("cycle of period {period}"), found.share]
        }
        _ => cells![number, "fixed point", found.share],
    });
    let styles = [Style::Figures, Style::Label, Style::Percent(1)];
    ResultTable::from_rows(["Attractor", "Kind", "Starts"], rows).styled(styles)
}

fn concepts(found: &Convergence) -> ResultTable {
    let (report, decimals) = (&found.report, decimals(&found.map));
    let column = |heading: &str, values: &[f64]| {
        let cells =
            values.iter().zip(&decimals).map(|(&value, &decimals)| fixed(value, decimals, ""));
        ResultColumn::new(heading, cells).styled(Style::Figures)
    };
    let (low, high): (Vec<_>, Vec<_>) =
        report.bounds.iter().map(|ends| (ends.low, ends.high)).unzip();
    let mut columns = vec![ResultColumn::new("Concept", found.map.labels())];
    columns.extend([column("At least", &low), column("At most", &high)]);
    // The attractors that make the verdict come first, even if few starts reach them.
    let mut shown: Vec<_> = (1..).zip(&report.search.attractors).collect();
    let wants_cycle = report.verdict == Verdict::Cycle;
    shown.sort_by_key(|(_, attractor)| attractor.run.range.is_some() != wants_cycle);
    for (number, Attractor { run, start, .. }) in shown.into_iter().take(MOST_TABULATED) {
        if report.proof.is_some() {
            columns.push(column("Baseline", &run.state));
        } else {
            let end = if run.range.is_some() { "Mean" } else { "End" };
            columns.push(column(&format!("Start {number}"), start));
            columns.push(column(&format!("{end} {number}"), &run.state));
        }
    }
    ResultTable::new(columns)
}

/// One row for each stretch of lambda with the same findings.
fn stretches(sweep: &[SweepPoint]) -> ResultTable {
    let findings = |point: &SweepPoint| (point.verdict, AttractorCounts::of(&point.search));
    let rows = sweep.chunk_by(|a, b| findings(a) == findings(b)).map(|stretch| {
        let [from, to] = [0, stretch.len() - 1].map(|at| short_lambda(stretch[at].lambda));
        let (verdict, counts) = findings(&stretch[0]);
        cells![from, to, verdict.name(), counts.fixed_points, counts.cycles]
    });
    let headings = ["Lambda from", "to", "Verdict", "Fixed points", "Cycles"];
    ResultTable::from_rows(headings, rows).styled([Style::Figures; 2])
}
