//! Scores as a table, CSV, JSON and a chart.

use std::io::{self, Write};

use fcm_data::pipeline::{Evaluation, Tally};
use fcm_io::spreadsheet_text;
use fcm_plot::{Bar, BarChart, Caption, Panel};
use serde_json::{Map, Value, json};

use super::Findings;
use crate::console::printable;
use crate::plot::title;
use crate::text::{self, Column, fixed, significant};

const MOST_CLASSES_SHOWN: usize = 15;
const MOST_PANELS: usize = 9;

/// One model's scores on one target.
struct Line<'a> {
    model: &'a str,
    target: usize,
    scores: [f64; 3],
    /// The least and greatest first score of any fold.
    range: Option<[f64; 2]>,
}

impl Findings {
    fn has_classes(&self) -> bool {
        matches!(self.results[0].1.overall, Tally::Classes { .. })
    }

    /// The scores' headings and keys.
    fn score_names(&self) -> [(&'static str, &'static str); 3] {
        match self.has_classes() {
            true => [("Accuracy", "accuracy"), ("Kappa", "kappa"), ("Macro F1", "f1")],
            false => [("RMSE", "rmse"), ("MAE", "mae"), ("R²", "r2")],
        }
    }

    fn lines(&self) -> Vec<Line<'_>> {
        let each = (0..self.targets.len())
            .flat_map(|target| self.results.iter().map(move |own| (target, own)));
        each.map(|(target, (model, own))| line(model, own, target)).collect()
    }
}

fn line<'a>(model: &'a str, evaluation: &Evaluation, target: usize) -> Line<'a> {
    let scores = |tally: &Tally| match tally {
        Tally::Classes { confusion, .. } => {
            [confusion.accuracy(), confusion.kappa(), confusion.macro_f1()]
        }
        Tally::Values(all) => {
            [all[target].rmse(), all[target].mae(), all[target].r_squared().unwrap_or(f64::NAN)]
        }
    };
    let firsts = evaluation.folds.iter().map(|own| [scores(own)[0]; 2]);
    let range = firsts.reduce(|range, own| [range[0].min(own[0]), range[1].max(own[1])]);
    Line { model, target, scores: scores(&evaluation.overall), range }
}

pub(super) fn print(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    writeln!(out, "{}: {}\nTested on {}\n", findings.source, findings.about[0], findings.about[1])?;
    let (lines, names) = (findings.lines(), findings.score_names());
    let shown = |at: usize, value: f64| match value {
        _ if value.is_nan() => String::new(),
        _ if findings.has_classes() || at == 2 => fixed(value, 3, ""),
        _ => significant(value),
    };
    let mut columns = vec![Column::text("Model", lines.iter().map(|own| own.model.to_owned()))];
    if findings.targets.len() > 1 {
        columns.insert(
            0,
            Column::text(
                "Target",
                lines.iter().map(|own| printable(&findings.targets[own.target]).into_owned()),
            ),
        );
    }
    columns.extend(
        (0..3).map(|at| {
            Column::numbers(names[at].0, lines.iter().map(|own| shown(at, own.scores[at])))
        }),
    );
    let ranges: Vec<_> = lines
        .iter()
        .filter_map(|own| own.range)
        .map(|ends| ends.map(|own| shown(0, own)).join(" to "))
        .collect();
    if !ranges.is_empty() {
        columns.push(Column::numbers(&format!("{} by fold", names[0].0), ranges.into_iter()));
    }
    text::print(out, &columns)?;

    let (model, evaluation) = &findings.results[0];
    match &evaluation.overall {
        Tally::Classes { names, confusion } if names.len() <= MOST_CLASSES_SHOWN => {
            writeln!(out, "\nWhat {model} took each class for:")?;
            let counts = |(said, name): (usize, &String)| {
                Column::numbers(
                    &printable(name),
                    (0..names.len()).map(|truth| confusion.count(truth, said).to_string()),
                )
            };
            let truly = Column::text("Truly", names.iter().map(|own| printable(own).into_owned()));
            text::print(
                out,
                &[truly]
                    .into_iter()
                    .chain(names.iter().enumerate().map(counts))
                    .collect::<Vec<_>>(),
            )
        }
        _ => Ok(()),
    }
}

pub(super) fn json(findings: &Findings) -> Value {
    let line = |own: &Line<'_>| {
        let names = findings.score_names().map(|own| own.1.to_owned());
        let mut line: Map<_, _> = names.into_iter().zip(own.scores.map(Value::from)).collect();
        line.extend(
            [
                ("model", json!(own.model)),
                ("target", json!(findings.targets[own.target])),
                ("by_fold", json!(own.range)),
            ]
            .map(|(key, own)| (key.into(), own)),
        );
        line
    };
    let mut all = json!({"split": findings.split, "roles": findings.roles, "scores": findings.lines().iter().map(line).collect::<Vec<_>>()});
    if let Tally::Classes { names, confusion } = &findings.results[0].1.overall {
        let row = |truth: usize| {
            (0..names.len()).map(|said| confusion.count(truth, said)).collect::<Vec<_>>()
        };
        (all["classes"], all["confusion"]) = (json!(names), (0..names.len()).map(row).collect());
    }
    all
}

pub(super) fn csv(out: &mut impl Write, findings: &Findings) -> csv::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(
        ["model", "target"].into_iter().chain(findings.score_names().map(|own| own.1)),
    )?;
    for Line { model, target, scores, .. } in findings.lines() {
        let scores = scores.map(|own| Some(own).filter(|own| !own.is_nan()));
        out.serialize((model, spreadsheet_text(&findings.targets[target]), scores))?;
    }
    Ok(out.flush()?)
}

/// Targets have different units, so several are compared by R².
pub(super) fn chart(findings: &Findings) -> BarChart {
    let (lines, score) = (findings.lines(), if findings.targets.len() > 1 { 2 } else { 0 });
    let bar = |own: &Line<'_>| match own.range.filter(|_| score == 0) {
        Some([low, high]) => Bar::Ranged { value: own.scores[0], low, high },
        None => Bar::Value(own.scores[score]),
    };
    let panel = |(name, lines): (&String, &[Line<'_>])| {
        Panel::new(name, findings.score_names()[score].0, lines.iter().map(bar).collect())
    };
    let panels = findings
        .targets
        .iter()
        .zip(lines.chunks(findings.results.len()))
        .take(MOST_PANELS)
        .map(panel)
        .collect();
    let mut notes = vec![format!("Tested on {}.", findings.about[1])];
    notes.extend(
        (score == 0 && lines[0].range.is_some())
            .then(|| "Each line runs from the worst fold to the best.".into()),
    );
    let labels = findings.results.iter().map(|own| own.0.clone()).collect();
    BarChart {
        caption: Caption { title: title("Scores", &findings.source), notes },
        labels,
        panels,
    }
}
