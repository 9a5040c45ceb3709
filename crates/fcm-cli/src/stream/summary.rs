//! A stream's scores so far.

use std::io::{self, Write};

use fcm_efs::Online;
use fcm_efs::stream::Stream;
use serde_json::{Value, json};

use crate::console::printable;
use crate::text::{self, Column, counted, significant};

pub fn measure(stream: &Stream) -> &'static str {
    if stream.layout().has_classes { "Accuracy" } else { "RMSE" }
}

pub fn rivals(stream: &Stream) -> [&str; 3] {
    [stream.model().learner().name(), "last value", "plain RLS"]
}

/// Each rival's measure on one target. They are NaN until a row has been scored.
pub fn scores(stream: &Stream, target: usize) -> [f64; 3] {
    stream.errors()[target]
        .map(|own| if stream.layout().has_classes { 1.0 - own.mae() } else { own.rmse() })
}

pub fn counts(stream: &Stream) -> String {
    let (rows, rules) =
        (counted(stream.counts()[0] as usize, "row"), counted(stream.model().rule_count(), "rule"));
    format!("{} has learned {rows}, and has {rules}", rivals(stream)[0])
}

/// One sentence for each target that has scores.
pub fn sentences(stream: &Stream) -> impl Iterator<Item = String> {
    stream.layout().targets.iter().enumerate().filter(|_| stream.counts()[1] > 0).map(
        |(at, name)| {
            let [own, last, plain] = scores(stream, at).map(significant);
            format!(
                "{} on {name}: {own}; the last value has {last}, and plain RLS {plain}",
                measure(stream)
            )
        },
    )
}

pub fn print(out: &mut impl Write, stream: &Stream, place: &str) -> io::Result<()> {
    writeln!(out, "{}: {}", printable(place), counts(stream))?;
    if stream.counts()[1] == 0 {
        return Ok(());
    }
    let target = |(at, name): (usize, &String)| {
        Column::numbers(
            &format!("{} on {}", measure(stream), printable(name)),
            scores(stream, at).into_iter().map(significant),
        )
    };
    let names = Column::text("Model", rivals(stream).into_iter().map(String::from));
    text::print(
        out,
        &[names]
            .into_iter()
            .chain(stream.layout().targets.iter().enumerate().map(target))
            .collect::<Vec<_>>(),
    )
}

pub fn json(stream: &Stream, faults: u64, roles: Value) -> Value {
    let targets = &stream.layout().targets;
    json!({
        "models": rivals(stream),
        "targets": targets,
        "measure": measure(stream).to_lowercase(),
        "scores": (0..targets.len()).map(|at| scores(stream, at)).collect::<Vec<_>>(),
        "learned": stream.counts()[0],
        "scored": stream.counts()[1],
        "roles": roles,
        "unusable": faults,
        "rules": stream.model().rule_count(),
    })
}
