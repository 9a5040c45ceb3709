//! Scenarios' results, their intervals and their drivers, for reading.

use std::collections::HashSet;

use fcm_core::{Map, Scenario};
use fcm_plot::numbers::counted;
use fcm_plot::{Bar, BarChart, Block, Caption, Mark, Panel, Vertical, XyChart, XySeries};

use super::words::{arrows, change, listed, signed};
use crate::individual::LEAST_CHANGE;
use crate::sensitivity::{Alternative, Sensitivity, Sweep, by_size};
use crate::uncertainty::{Direction, Estimate};

const MOST_ROWS: usize = 10;

/// The concepts that a scenario leaves free and that it changes, or may, the most changed first.
pub(super) fn moved(map: &Map, scenario: &Scenario, estimate: &Estimate) -> Vec<usize> {
    let Estimate { change, low, high, .. } = estimate;
    let size = |values: &[f64], at: usize| values[at].abs() / map.concepts()[at].scaling.factor;
    let is_moved = |at| [change, low, high].iter().any(|values| size(values, at) >= LEAST_CHANGE);
    let mut moved: Vec<_> =
        (0..map.size()).filter(|&at| !is_clamped(scenario, at) && is_moved(at)).collect();
    moved.sort_by(|&a, &b| by_size(size(change, a), size(change, b)));
    moved
}

fn is_clamped(scenario: &Scenario, concept: usize) -> bool {
    scenario.clamps.iter().any(|&(clamped, _)| clamped == concept)
}

fn direction_in_words(direction: Direction) -> &'static str {
    match direction {
        Direction::Rises => "rises",
        Direction::Falls => "falls",
        Direction::Unsure => "unsure",
        Direction::Unsettled => "unsettled",
        Direction::NoVerdict => "no verdict",
    }
}

/// One scenario's changes and intervals, for at most so many concepts.
pub fn estimate(map: &Map, scenario: &Scenario, estimate: &Estimate, most: usize) -> Vec<Block> {
    let (moved, mut blocks) = (moved(map, scenario, estimate), unsettled(estimate.outcome));
    if estimate.cycles + estimate.undecided > 0 {
        let [cycles, undecided] =
            [estimate.cycles, estimate.undecided].map(|count| counted(count, "sample"));
        blocks.push(Block::Text(format!(
            "{cycles} ended in a cycle, and count by its mean. \
             {undecided} did not settle, and are left out."
        )));
    }
    let rows = moved.iter().take(most).map(|&at| {
        let [middle, low, high] = [&estimate.change, &estimate.low, &estimate.high]
            .map(|values| change(map, at, values[at]));
        let [low, high] =
            if estimate.has_interval { [low, high] } else { ["n/a", "n/a"].map(String::from) };
        [
            map.labels()[at].clone(),
            middle,
            low,
            high,
            direction_in_words(estimate.direction(at)).into(),
        ]
    });
    blocks.push(Block::table(&["Concept", "Change", "Low", "High", "Direction"], 1..4, rows));
    let (lesser, still) =
        (moved.len().saturating_sub(most), map.size() - scenario.clamps.len() - moved.len());
    for (count, words) in [(lesser, "change less"), (still, "do not change")] {
        blocks.extend((count > 0).then(|| Block::Text(format!("Concepts that {words}: {count}."))));
    }
    blocks
}

/// The rows of a chart of scenarios: the `chosen` concepts, or else the `most` that change most. `rankings`
/// has, for each scenario, the concepts that it moves, largest first. They take turns, so that a weak
/// scenario is not crowded out. The caption owns up to the rest.
pub fn changing_most(
    rankings: &[Vec<usize>],
    chosen: &[usize],
    most: usize,
    caption: &mut Caption,
) -> Vec<usize> {
    if !chosen.is_empty() {
        return chosen.to_vec();
    }
    let (ranks, mut seen) = (0..rankings.iter().map(Vec::len).max().unwrap_or(0), HashSet::new());
    let in_turn = ranks.flat_map(|rank| rankings.iter().filter_map(move |moved| moved.get(rank)));
    let mut shown: Vec<_> = in_turn.copied().filter(|&at| seen.insert(at)).collect();
    caption.notes.extend(match shown.len() {
        0 => Some("No free concept changes.".into()),
        count => (count > most).then(|| {
            format!("Of {count} concepts that change, the {most} that change most are drawn.")
        }),
    });
    shown.truncate(most);
    shown
}

/// The changes with their intervals, in a panel for each scenario. See [`changing_most`] for the rows.
pub fn estimate_chart(
    map: &Map,
    scenarios: &[Scenario],
    all: &[Estimate],
    mut caption: Caption,
    chosen: &[usize],
    most: usize,
) -> BarChart {
    let drawn = || scenarios.iter().zip(all);
    let rankings: Vec<_> =
        drawn().map(|(scenario, estimate)| moved(map, scenario, estimate)).collect();
    let shown = changing_most(&rankings, chosen, most, &mut caption);
    let panel = |(scenario, estimate): (&Scenario, &Estimate)| {
        let bar = |&at: &usize| match estimate.direction(at) {
            _ if is_clamped(scenario, at) => Bar::Remark("clamped".into()),
            Direction::Unsettled => Bar::Remark("unsettled".into()),
            Direction::NoVerdict => Bar::Value(estimate.change[at]),
            _ => Bar::Ranged {
                value: estimate.change[at],
                low: estimate.low[at],
                high: estimate.high[at],
            },
        };
        Panel::new(&estimate.name, "change from the baseline", shown.iter().map(bar).collect())
    };
    let panels = drawn().map(panel).collect();
    BarChart { caption, labels: shown.iter().map(|&at| map.labels()[at].clone()).collect(), panels }
}

/// The levers, edges, inputs and settings that drive a result.
pub fn sensitivity(map: &Map, scenario: &Scenario, found: &Sensitivity) -> Vec<Block> {
    let (target, number) = (&map.labels()[found.target], |value| change(map, found.target, value));
    let mut blocks = vec![Block::Text(match scenario.is_empty() {
        _ if found.result.is_nan() => format!("{target} has no result to trace."),
        true => format!(
            "{target} settles at {} in the baseline.",
            number(found.result).trim_start_matches('+')
        ),
        false => format!("{target} changes by {} under {}.", number(found.result), scenario.name),
    })];
    blocks.extend(unsettled(found.outcome));
    let is_felt = |value: f64| value.is_nan() || number(value).starts_with(['+', '-']);
    let named = |&(at, value): &(usize, f64)| [map.labels()[at].clone(), number(value)];
    if found.shares.len() > 1 {
        let headings = ["The scenario's input", "Its share (Shapley)"];
        blocks.push(Block::table(&headings, 1..2, found.shares.iter().map(named)));
    }
    let levers = found.levers.iter().filter(|&&(_, effect)| is_felt(effect)).take(MOST_ROWS);
    let headings = ["Concept, clamped from lowest to highest", &format!("Moves {target} by")];
    blocks.push(Block::table(&headings, 1..2, levers.map(named)));
    let edges =
        found.edges.iter().filter(|edge| is_felt(edge.influence)).take(MOST_ROWS).map(|edge| {
            [arrows(map, [edge.from, edge.to]), signed(edge.weight, 2), number(edge.influence)]
        });
    blocks.push(Block::table(&["Edge", "Weight", "Adds to the result"], 1..3, edges));
    let others = found.alternatives.iter().map(|other| {
        let Alternative { name, outcome, change, conclusions, overturned } = other;
        let kept = format!("{} of {conclusions}", conclusions - overturned.len());
        let overturned = listed(overturned.iter().map(|&at| &map.labels()[at]), 3);
        [name.clone(), outcome.replace('-', " "), number(change[found.target]), kept, overturned]
    });
    blocks.push(Block::table(
        &["With", "Outcome", "Result", "Directions kept", "Not kept"],
        2..4,
        others,
    ));
    blocks
}

/// How the target, and the concepts that move most, follow each swept clamp.
pub fn sweep_chart(map: &Map, found: &Sensitivity, title: String) -> XyChart {
    let Sensitivity { target, sweeps, .. } = found;
    let changes = || sweeps.iter().flat_map(|sweep| &sweep.changes);
    let size = |at: usize| changes().map(|change| change[at].abs()).fold(0.0, f64::max);
    let is_other = |at| at != *target && sweeps.iter().all(|sweep| sweep.concept != at);
    let mut shown: Vec<_> =
        (0..map.size()).filter(|&at| is_other(at) && size(at) > LEAST_CHANGE).collect();
    shown.sort_by(|&a, &b| by_size(size(a), size(b)));
    shown.truncate(4);
    shown.insert(0, *target);
    let panel = |Sweep { concept, levels, changes }: &Sweep| {
        let lines = shown.iter().map(|&at| {
            let points = levels.iter().zip(changes).map(|(&level, change)| [level, change[at]]);
            XySeries { mark: Mark::Line, points: points.collect() }
        });
        Panel::new(&map.labels()[*concept], "change from the baseline", lines.collect())
    };
    let note =
        "Each panel clamps its concept at eleven levels. Runs that did not settle are left out.";
    XyChart {
        caption: Caption { title, notes: vec![note.into()] },
        x_label: "level of the clamp".into(),
        vertical: Vertical::Shared,
        abreast: if sweeps.len() == 3 { 3 } else { 2 },
        labels: shown.iter().map(|&at| map.labels()[at].clone()).collect(),
        panels: sweeps.iter().map(panel).collect(),
    }
}

fn unsettled(outcome: &str) -> Vec<Block> {
    let meaning = match outcome {
        "cycle" => "ends in a cycle, so its values are means over one period",
        "undecided" => {
            "did not settle, so its changes are those of the last step, and no equilibrium"
        }
        _ => return Vec::new(),
    };
    vec![Block::Text(format!("The map {meaning}."))]
}
