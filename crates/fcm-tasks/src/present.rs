//! What the charts and tables of several tasks share.

use std::path::Path;

use fcm_core::{Map, Outcome, Run};
use fcm_plot::numbers::counted;
use fcm_plot::{Bar, BarChart, Caption, Panel};
use fcm_theory::Interval;

const MOST_BARS: usize = 40;

/// A chart is passed on, so its title names the source without its folders.
pub fn title(what: &str, source: &str) -> String {
    format!("{what}: {}", Path::new(source).file_name().unwrap_or_default().display())
}

/// The `most` concepts with the largest sizes, largest first. The caption owns up to the rest.
pub fn largest(sizes: &[f64], most: usize, caption: &mut Caption) -> Vec<usize> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    if order.len() > most {
        let note = format!("The {most} of {} concepts that vary most are drawn.", order.len());
        caption.notes.push(note);
        order.truncate(most);
    }
    order
}

/// For each concept, enough decimals to show four of its activation in the user's units.
pub fn decimals(map: &Map) -> Vec<u32> {
    let factors = map.concepts().iter().map(|concept| concept.scaling.factor);
    factors.map(|factor| (4.0 - factor.log10().floor()).clamp(0.0, 17.0) as u32).collect()
}

/// How a run ended, and after how many steps.
pub fn outcome_in_words(run: &Run) -> String {
    ending_in_words(run.outcome, run.steps)
}

pub(crate) fn ending_in_words(outcome: Outcome, steps: usize) -> String {
    let steps = counted(steps, "step");
    match outcome {
        Outcome::FixedPoint => format!("fixed point after {steps}"),
        Outcome::Cycle { period } => format!("cycle of period {period}, found after {steps}"),
        Outcome::Undecided => format!("undecided after {steps}"),
    }
}

/// Intervals as results serialise them.
pub(crate) fn ends(intervals: &[Interval]) -> Vec<[f64; 2]> {
    intervals.iter().map(|interval| [interval.low, interval.high]).collect()
}

/// A list of phrases that may hold commas themselves.
pub fn listed(phrases: &[impl ToString]) -> String {
    phrases.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

/// A bar for each of the largest values of some edges, which come with their ends and their lag from 1.
pub(crate) fn weight_bars<'a>(
    title: String,
    notes: Vec<String>,
    measure: &str,
    edges: impl Iterator<Item = ([&'a str; 2], usize, f64)>,
) -> BarChart {
    let (mut edges, mut caption): (Vec<_>, _) = (edges.collect(), Caption { title, notes });
    edges.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
    match edges.len() {
        0 => caption.notes.push("There are none.".into()),
        1..=MOST_BARS => {}
        all => caption.notes.push(format!("The largest {MOST_BARS} of {all} are drawn.")),
    }
    edges.truncate(MOST_BARS);
    let label = |&edge: &([&str; 2], usize, f64)| match edge {
        (ends, 1, _) => ends.join(" → "),
        (ends, lag, _) => format!("{}, lag {lag}", ends.join(" → ")),
    };
    let bars = edges.iter().map(|edge| Bar::Value(edge.2)).collect();
    BarChart {
        caption,
        labels: edges.iter().map(label).collect(),
        panels: vec![Panel::new("", measure, bars)],
    }
}
