//! What the charts and tables of several tasks share.

use std::path::Path;

use fcm_core::{Map, Outcome, Run};
use fcm_plot::Caption;
use fcm_plot::numbers::counted;
use fcm_theory::Interval;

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
    let steps = counted(run.steps, "step");
    match run.outcome {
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
