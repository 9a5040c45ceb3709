//! What was learned, for reading.

use std::io::{self, Write};

use fcm_learn::{HeldOut, Horizon};

use super::Findings;
use crate::console::printable;
use crate::text::{self, Column, counted, fixed, significant};

const MOST_CONCEPTS: usize = 30;
const MOST_EDGES: usize = 20;

pub(super) fn print(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let Findings { source, series, learned, .. } = findings;
    let counts = [
        (series.width(), "concept"),
        (series.runs().len(), "run"),
        (series.lengths().sum(), "row"),
    ];
    writeln!(
        out,
        "{}: {}",
        printable(source),
        counts.map(|(count, noun)| counted(count, noun)).join(", ")
    )?;
    writeln!(out, "Method: {}", method_in_words(findings))?;
    writeln!(out, "Settings: {}", findings.settings_in_words())?;
    if let Some(held_out) = &learned.held_out {
        errors(out, findings, held_out)?;
    }
    if !learned.fit.front.is_empty() {
        let front = || learned.fit.front.iter();
        let mark = |own: &fcm_learn::FrontPoint| {
            if own.map == learned.fit.map { "chosen" } else { "" }.to_owned()
        };
        writeln!(out, "\nThe front, with the RMSE on the training rows in activation units:")?;
        let columns = [
            Column::numbers("Edges", front().map(|own| own.edges.to_string())),
            Column::numbers("RMSE", front().map(|own| significant(own.error.sqrt()))),
            Column::text("", front().map(mark)),
        ];
        text::print(out, &columns)?;
    }
    edges(out, findings)
}

fn method_in_words(findings: &Findings) -> String {
    let Findings { setup, method, learned, .. } = findings;
    let concepts = learned.fit.map.concepts();
    let error = match setup.horizon {
        Horizon::OneStep => String::new(),
        Horizon::Steps(steps) => format!(", error over {steps} free steps"),
        Horizon::FreeRunning => ", free-running error".to_owned(),
    };
    format!(
        "{method}{}, order {}{error}, {}, {}",
        learned
            .fit
            .penalty
            .map(|own| format!(" (penalty {})", significant(own)))
            .unwrap_or_default(),
        setup.order,
        if concepts.iter().any(|own| own.bias != 0.0) { "with a bias" } else { "no bias" },
        if concepts.iter().all(|own| own.scaling.is_identity()) { "not scaled" } else { "scaled" },
    )
}

fn errors(out: &mut impl Write, findings: &Findings, held_out: &HeldOut) -> io::Result<()> {
    let labels = findings.learned.fit.map.labels().iter().map(|own| printable(own).into_owned());
    let mut rows: Vec<_> = labels.zip(held_out.one_step.errors()).collect();
    rows.truncate(if rows.len() > MOST_CONCEPTS { 0 } else { rows.len() });
    let overall = held_out.one_step.overall_errors();
    rows.push(("All, in activation units".into(), overall));
    rows.push(("All, running freely".into(), held_out.free_running.overall_errors()));
    let ratio = |[ours, trivial]: [f64; 2]| {
        if trivial > 0.0 { fixed(ours / trivial, 2, "") } else { String::new() }
    };
    writeln!(
        out,
        "\nRMSE on {}, beside \"same as the last step\":",
        counted(held_out.one_step.rows.len(), "held-out row")
    )?;
    let columns = [
        Column::text("Concept", rows.iter().map(|own| own.0.clone())),
        Column::numbers("Map", rows.iter().map(|own| significant(own.1[0]))),
        Column::numbers("Last step", rows.iter().map(|own| significant(own.1[1]))),
        Column::numbers("Ratio", rows.iter().map(|own| ratio(own.1))),
    ];
    text::print(out, &columns)?;
    if overall[0] >= overall[1] {
        writeln!(out, "The map predicts no better than the last step does.")?;
    }
    Ok(())
}

fn edges(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let (learned, labels) = (&findings.learned, findings.learned.fit.map.labels());
    let (loops, mut between): (Vec<_>, Vec<_>) =
        findings.edges().partition(|edge| edge.1 == edge.2);
    let rows = if learned.held_out.is_some() && !learned.is_refitted {
        "as tested"
    } else {
        "fitted to all rows"
    };
    let (count, loops) = (counted(between.len(), "edge"), counted(loops.len(), "self-loop"));
    let strongest = if between.len() > MOST_EDGES {
        format!("; the strongest {MOST_EDGES}")
    } else {
        String::new()
    };
    let end = if between.is_empty() { "." } else { ":" };
    writeln!(out, "\nThe map, {rows}, has {loops} and {count} between concepts{strongest}{end}")?;
    between.sort_by(|a, b| b.3.abs().total_cmp(&a.3.abs()));
    between.truncate(MOST_EDGES);
    let name = |concept: usize| printable(&labels[concept]).into_owned();
    let mut columns = vec![
        Column::text("From", between.iter().map(|edge| name(edge.1))),
        Column::text("To", between.iter().map(|edge| name(edge.2))),
        Column::numbers("Weight", between.iter().map(|edge| fixed(edge.3, 3, "+"))),
    ];
    if findings.setup.order > 1 {
        columns.push(Column::numbers("Lag", between.iter().map(|edge| edge.0.to_string())));
    }
    if between.is_empty() { Ok(()) } else { text::print(out, &columns) }
}
