//! The findings as text.

use std::io::{self, Write};

use fcm_core::Outcome;
use fcm_theory::{Attractor, Verdict};

use super::{Findings, advice, counts};
use crate::console::printable;
use crate::text::{self, Column, decimals, fixed, map_in_words};

/// JSON has them all.
const MOST_LISTED: usize = 10;
const MOST_TABULATED: usize = 3;
const LINE: usize = 88;

pub(super) fn print(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    writeln!(out, "{}", map_in_words(&findings.source, &findings.map))?;
    writeln!(out, "Settings: {}\n", printable(&findings.settings_in_words()))?;
    for (heading, words) in advice::paragraphs(findings) {
        paragraph(out, heading, &printable(&words))?;
    }
    let (report, attractors) = (&findings.report, &findings.report.search.attractors);
    if report.proof.is_none() && !attractors.is_empty() {
        writeln!(out)?;
        list(out, attractors)?;
    }
    writeln!(out)?;
    concepts(out, findings)?;
    if !findings.sweep.is_empty() {
        writeln!(out)?;
        sweep(out, findings)?;
    }
    Ok(())
}

fn paragraph(out: &mut impl Write, heading: &str, words: &str) -> io::Result<()> {
    let (mut margin, mut line) = (format!("{heading}:"), String::new());
    for word in words.split(' ') {
        if !line.is_empty() && line.chars().count() + word.chars().count() > LINE {
            writeln!(out, "{:10}{}", std::mem::take(&mut margin), std::mem::take(&mut line))?;
        }
        line = format!("{line} {word}");
    }
    writeln!(out, "{margin:10}{line}")
}

fn list(out: &mut impl Write, attractors: &[Attractor]) -> io::Result<()> {
    let listed = || attractors.iter().take(MOST_LISTED);
    let kind = |found: &Attractor| match found.run.outcome {
        Outcome::Cycle { period } => format!("cycle of period {period}"),
        _ => "fixed point".to_owned(),
    };
    let columns = [
        Column::numbers("Attractor", (1..).zip(listed()).map(|(number, _)| format!("{number}"))),
        Column::text("Kind", listed().map(kind)),
        Column::numbers("Starts", listed().map(|found| fixed(100.0 * found.share, 1, "") + "%")),
    ];
    text::print(out, &columns)?;
    if attractors.len() > MOST_LISTED {
        writeln!(out, "  and {} more", attractors.len() - MOST_LISTED)?;
    }
    Ok(())
}

fn concepts(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let (report, decimals) = (&findings.report, decimals(&findings.map));
    let column = |heading: &str, values: &[f64]| {
        Column::numbers(
            heading,
            values.iter().zip(&decimals).map(|(&value, &own)| fixed(value, own, "")),
        )
    };
    let (low, high): (Vec<_>, Vec<_>) = report.bounds.iter().map(|own| (own.low, own.high)).unzip();
    let mut columns = vec![
        Column::text("Concept", findings.map.labels().iter().map(|label| printable(label).into())),
        column("At least", &low),
        column("At most", &high),
    ];
    // The attractors that make the verdict come first, even if few starts reach them.
    let mut shown: Vec<_> = (1..).zip(&report.search.attractors).collect();
    let wants_cycle = report.verdict == Verdict::Cycle;
    shown.sort_by_key(|(_, found)| found.run.range.is_some() != wants_cycle);
    for (number, found) in shown.into_iter().take(MOST_TABULATED) {
        if report.proof.is_some() {
            columns.push(column("Baseline", &found.run.state));
        } else {
            columns.push(column(&format!("Start {number}"), &found.start));
            let end = if found.run.range.is_some() { "Mean" } else { "End" };
            columns.push(column(&format!("{end} {number}"), &found.run.state));
        }
    }
    text::print(out, &columns)
}

/// One row for each stretch of λ with the same findings.
fn sweep(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let is_alike = |a: &fcm_theory::SweepPoint, b: &fcm_theory::SweepPoint| {
        a.verdict == b.verdict && counts(&a.search) == counts(&b.search)
    };
    let stretches = || findings.sweep.chunk_by(is_alike);
    let columns = [
        Column::numbers("Lambda from", stretches().map(|own| advice::short(own[0].lambda))),
        Column::numbers("to", stretches().map(|own| advice::short(own[own.len() - 1].lambda))),
        Column::text("Verdict", stretches().map(|own| own[0].verdict.name().to_owned())),
        Column::numbers(
            "Fixed points",
            stretches().map(|own| counts(&own[0].search).0.to_string()),
        ),
        Column::numbers("Cycles", stretches().map(|own| counts(&own[0].search).1.to_string())),
    ];
    text::print(out, &columns)
}
