//! Scenarios' results, their intervals and their drivers, for reading.

use fcm_core::{Map, Scenario};
use fcm_plot::{Bar, BarChart, Block, Caption, Mark, Panel, Series, Vertical, XyChart};

use super::words::{arrows, change, counted, listed, signed};
use crate::sensitivity::{Alternative, Influence, Sensitivity, Sweep, by_size};
use crate::uncertainty::Estimate;

const MOST_ROWS: usize = 10;
const MOST_BARS: usize = 20;
const MOST_PANELS: usize = 6;

/// The concepts that a scenario leaves free and that it changes, or may, the most changed first.
pub(super) fn moved(map: &Map, scenario: &Scenario, own: &Estimate) -> Vec<usize> {
    let size = |at: usize, value: f64| value.abs() / map.concepts()[at].scaling.factor;
    let is_moved = |&at: &usize| {
        [own.change[at], own.low[at], own.high[at]].iter().any(|&own| size(at, own) >= 5e-5)
    };
    let mut all: Vec<_> = (0..map.size())
        .filter(|&at| scenario.clamps.iter().all(|own| own.0 != at))
        .filter(is_moved)
        .collect();
    all.sort_by(|&a, &b| by_size(size(a, own.change[a]), size(b, own.change[b])));
    all
}

pub(super) fn direction(own: &Estimate, concept: usize) -> &'static str {
    match (own.low[concept] > 1e-9, own.high[concept] < -1e-9) {
        _ if own.outcome == "undecided" || own.low[concept].is_nan() => "unsettled",
        (true, _) => "rises",
        (_, true) => "falls",
        _ => "unsure",
    }
}

/// One scenario's changes and intervals, for at most so many concepts.
pub fn estimate(map: &Map, scenario: &Scenario, own: &Estimate, most: usize) -> Vec<Block> {
    let (moved, mut blocks) = (moved(map, scenario, own), unsettled(own.outcome));
    if own.cycles + own.undecided > 0 {
        let [cycles, undecided] = [own.cycles, own.undecided].map(|own| counted(own, "sample"));
        blocks.push(Block::Text(format!("{cycles} ended in a cycle, and count by its mean. {undecided} did not settle, and are left out.")));
    }
    let row = |&at: &usize| {
        let numbers = [own.change[at], own.low[at], own.high[at]].map(|own| change(map, at, own));
        [map.labels()[at].clone()]
            .into_iter()
            .chain(numbers)
            .chain([direction(own, at).into()])
            .collect()
    };
    blocks.push(Block::table(
        &["Concept", "Change", "Low", "High", "Direction"],
        1..4,
        moved.iter().take(most).map(row),
    ));
    let (lesser, still) =
        (moved.len().saturating_sub(most), map.size() - scenario.clamps.len() - moved.len());
    let rest = [(lesser, "Concepts that change less"), (still, "Concepts that do not change")];
    blocks.extend(
        rest.iter()
            .filter(|own| own.0 > 0)
            .map(|(count, words)| Block::Text(format!("{words}: {count}."))),
    );
    blocks
}

/// The largest changes with their intervals, in a panel for each of the first scenarios.
pub fn estimate_chart(
    map: &Map,
    scenarios: &[Scenario],
    all: &[Estimate],
    mut caption: Caption,
) -> BarChart {
    let each: Vec<_> = scenarios
        .iter()
        .zip(all)
        .take(MOST_PANELS)
        .map(|(scenario, own)| moved(map, scenario, own))
        .collect();
    let mut shown = Vec::new();
    for &at in (0..map.size()).flat_map(|rank| each.iter().filter_map(move |own| own.get(rank))) {
        shown.extend((!shown.contains(&at)).then_some(at));
    }
    caption.notes.extend((shown.len() > MOST_BARS).then(|| {
        format!("The {MOST_BARS} of {} concepts that change most are drawn.", shown.len())
    }));
    shown.truncate(MOST_BARS);
    let panel = |(scenario, own): (&Scenario, &Estimate)| {
        let bar = |&at: &usize| match scenario.clamps.iter().any(|own| own.0 == at) {
            true => Bar::Remark("clamped".into()),
            _ if own.outcome == "undecided" || own.low[at].is_nan() => {
                Bar::Remark("unsettled".into())
            }
            _ => Bar::Ranged { value: own.change[at], low: own.low[at], high: own.high[at] },
        };
        Panel::new(&own.name, "change from the baseline", shown.iter().map(bar).collect())
    };
    let panels = scenarios.iter().zip(all).take(MOST_PANELS).map(panel).collect();
    BarChart { caption, labels: shown.iter().map(|&at| map.labels()[at].clone()).collect(), panels }
}

/// The levers, edges, inputs and settings that drive a result.
pub fn sensitivity(map: &Map, scenario: &Scenario, own: &Sensitivity) -> Vec<Block> {
    let (target, number) = (&map.labels()[own.target], |value| change(map, own.target, value));
    let mut blocks = vec![Block::Text(match scenario.is_empty() {
        _ if own.result.is_nan() => format!("{target} has no result to trace."),
        true => format!(
            "{target} settles at {} in the baseline.",
            number(own.result).trim_start_matches('+')
        ),
        false => format!("{target} changes by {} under {}.", number(own.result), scenario.name),
    })];
    blocks.extend(unsettled(own.outcome));
    let is_felt = |value: f64| value.is_nan() || number(value).starts_with(['+', '-']);
    let named = |&(at, value): &(usize, f64)| vec![map.labels()[at].clone(), number(value)];
    if own.shares.len() > 1 {
        blocks.push(Block::table(
            &["The scenario's input", "Its share (Shapley)"],
            1..2,
            own.shares.iter().map(named),
        ));
    }
    let levers = own.levers.iter().filter(|own| is_felt(own.1)).take(MOST_ROWS).map(named);
    blocks.push(Block::table(
        &["Concept, clamped from lowest to highest", &format!("Moves {target} by")],
        1..2,
        levers,
    ));
    let edge = |own: &Influence| {
        vec![arrows(map, [own.from, own.to]), signed(own.weight, 2), number(own.influence)]
    };
    blocks.push(Block::table(
        &["Edge", "Weight", "Adds to the result"],
        1..3,
        own.edges.iter().filter(|own| is_felt(own.influence)).take(MOST_ROWS).map(edge),
    ));
    let other = |other: &Alternative| {
        let kept =
            format!("{} of {}", other.conclusions - other.overturned.len(), other.conclusions);
        let overturned = listed(other.overturned.iter().map(|&at| &map.labels()[at]), 3);
        vec![
            other.name.clone(),
            other.outcome.replace('-', " "),
            number(other.change[own.target]),
            kept,
            overturned,
        ]
    };
    blocks.push(Block::table(
        &["With", "Outcome", "Result", "Directions kept", "Not kept"],
        2..4,
        own.alternatives.iter().map(other),
    ));
    blocks
}

/// How the target, and the concepts that move most, follow each swept clamp.
pub fn sweep_chart(map: &Map, own: &Sensitivity, title: String) -> XyChart {
    let size = |at: usize| {
        own.sweeps.iter().flat_map(|own| &own.changes).map(|own| own[at].abs()).fold(0.0, f64::max)
    };
    let mut shown: Vec<_> = (0..map.size())
        .filter(|&at| {
            at != own.target && size(at) > 5e-5 && own.sweeps.iter().all(|own| own.concept != at)
        })
        .collect();
    shown.sort_by(|&a, &b| by_size(size(a), size(b)));
    shown.truncate(4);
    shown.insert(0, own.target);
    let panel = |own: &Sweep| {
        let line = |&at: &usize| Series {
            mark: Mark::Line,
            points: own
                .levels
                .iter()
                .zip(&own.changes)
                .map(|(&level, own)| [level, own[at]])
                .collect(),
        };
        Panel::new(
            &map.labels()[own.concept],
            "change from the baseline",
            shown.iter().map(line).collect(),
        )
    };
    XyChart {
        caption: Caption { title, notes: vec!["Each panel clamps its concept at eleven levels. Runs that did not settle are left out.".into()] },
        x_label: "level of the clamp".into(),
        vertical: Vertical::Shared,
        abreast: if own.sweeps.len() == 3 { 3 } else { 2 },
        labels: shown.iter().map(|&at| map.labels()[at].clone()).collect(),
        panels: own.sweeps.iter().map(panel).collect(),
    }
}

fn unsettled(outcome: &str) -> Vec<Block> {
    match outcome {
        "cycle" => vec![Block::Text("The map ends in a cycle, so its values are means over one period.".into())],
        "undecided" => vec![Block::Text("The map did not settle, so its changes are those of the last step, and no equilibrium.".into())],
        _ => Vec::new(),
    }
}
