//! How people's maps and results differ, for reading.

use fcm_core::{Map, Scenario};
use fcm_plot::numbers::counted;
use fcm_plot::{Block, Caption, Mark, Panel as ChartPanel, Vertical, XyChart, XySeries, cells};

use super::words::{arrows, listed, signed};
use crate::agreement::{Agreement, Votes};
use crate::individual::{OwnResults, Tally};
use crate::mentions::Accumulation;
use crate::{Disclosure, Panel, Pooling, Result};

const MOST_ROWS: usize = 10;

/// How many edges people drew, and why the combined `map` lacks some.
///
/// # Errors
/// As for [`Panel::aggregate`].
pub fn edge_counts(map: &Map, panel: &Panel, pooling: Pooling) -> Result<String> {
    let count = |map: &Map| map.lags().iter().map(|weights| weights.pairs().len()).sum::<usize>();
    let (drawn, pooled, kept) =
        (panel.edges().len(), count(&panel.aggregate(pooling)?), count(map));
    let cancelled = count(&panel.aggregate(Pooling::default())?).max(pooled);
    let reasons = [
        (drawn - cancelled, "cancelled out"),
        (cancelled - pooled, "came to 0 as they were combined"),
        (pooled.saturating_sub(kept), "fell below the threshold"),
    ];
    let reasons: Vec<_> = reasons
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!("{count} {why}"))
        .collect();
    let drawn = format!("People drew {}", counted(drawn, "different edge"));
    Ok(match reasons.is_empty() {
        true => format!("{drawn}."),
        false => format!("{drawn}. The combined map has {kept}, since {}.", reasons.join(" and ")),
    })
}

/// The clusters of similar maps and the most disputed edges and, if people may be named, each map's likeness
/// to the others.
pub fn agreement(
    map: &Map,
    panel: &Panel,
    agreement: &Agreement,
    disclosure: Disclosure,
) -> Vec<Block> {
    let (people, Agreement { edges, clusters, .. }) = (panel.people(), agreement);
    let mean = (0..people.len()).map(|at| agreement.mean_similarity(at)).sum::<f64>()
        / people.len() as f64;
    let disputed = edges.iter().filter(|edge| edge.positive.min(edge.negative) > 0).count();
    let lone = edges.iter().filter(|edge| edge.positive + edge.negative == 1).count();
    let mut blocks = vec![
        Block::Text(format!(
            "{disputed} of the edges that they drew had both signs, and {lone} came from one person alone."
        )),
        Block::Text(format!(
            "Two maps have a mean similarity of {mean:.2}, where 1 is the same map and 0 is no shared edge."
        )),
    ];
    blocks.extend(clusters_in_words(panel, clusters, disclosure).into_iter().map(Block::Text));
    let is_shown = |edge: &&Votes| match disclosure {
        Disclosure::Named => edge.deviation > 1e-6,
        Disclosure::Anonymous => {
            edge.positive.min(edge.negative) > 0 && disclosure.allows(edge.positive + edge.negative)
        }
    };
    let rows = edges.iter().filter(is_shown).take(MOST_ROWS).map(|edge| {
        let undrawn = people.len() - edge.positive - edge.negative;
        let [least, most] = edge.range.map(|weight| signed(weight, 2));
        cells![
            arrows(map, [edge.from, edge.to]),
            edge.positive,
            edge.negative,
            undrawn,
            least,
            most
        ]
    });
    let headings = ["Most disputed edges", "Raises", "Lowers", "Not drawn", "Least", "Most"];
    // The least and the most are single people's weights.
    if disclosure == Disclosure::Anonymous {
        blocks.push(Block::table(&headings[..4], 1..4, rows));
        return blocks;
    }
    blocks.push(Block::table(&headings, 1..6, rows));
    let rows = people.iter().enumerate().map(|(at, person)| {
        let cluster = 1 + clusters.iter().position(|cluster| cluster.contains(&at)).unwrap_or(0);
        let similarity = format!("{:.2}", agreement.mean_similarity(at));
        cells![person.name(), person.named().len(), person.edge_count(), cluster, similarity]
    });
    let headings = ["Map", "Concepts", "Edges", "Cluster", "Similarity to the others"];
    blocks.push(Block::table(&headings, 1..5, rows));
    blocks
}

fn clusters_in_words(
    panel: &Panel,
    clusters: &[Vec<usize>],
    disclosure: Disclosure,
) -> Vec<String> {
    let shown: Vec<_> =
        clusters.iter().filter(|cluster| disclosure.allows(cluster.len())).collect();
    let named = |(number, cluster): (usize, &&Vec<usize>)| {
        format!(
            "Cluster {number}: {}.",
            listed(cluster.iter().map(|&at| panel.people()[at].name()), 15)
        )
    };
    match disclosure {
        Disclosure::Named if shown.len() < 2 => {
            vec!["The maps fall into no clear clusters.".into()]
        }
        Disclosure::Named => (1..).zip(&shown).map(named).collect(),
        Disclosure::Anonymous if shown.len() < 2 => {
            vec!["The maps do not divide into clear clusters of three or more.".into()]
        }
        Disclosure::Anonymous => {
            let sizes = listed(shown.iter().map(|cluster| cluster.len().to_string()), usize::MAX);
            vec![format!(
                "There are {} clusters of similar maps, of these sizes: {sizes}.",
                shown.len()
            )]
        }
    }
}

/// Counts which way some concepts go on people's own maps, under one of the scenarios that they ran.
pub fn tally(map: &Map, concepts: &[usize], people: &[OwnResults], scenario: usize) -> Block {
    let tallies: Vec<_> = concepts.iter().map(|&at| Tally::of(people, scenario, at)).collect();
    let rows = concepts.iter().zip(&tallies).map(|(&at, tally)| {
        let Tally { rises, falls, stays, not_in_map, unsettled } = *tally;
        cells![&map.labels()[at], rises, falls, stays, not_in_map, unsettled]
    });
    let headings =
        ["On people's own maps", "Rises", "Falls", "Stays", "Not in their map", "Unsettled"];
    let width = if tallies.iter().any(|tally| tally.unsettled > 0) { 6 } else { 5 };
    Block::table(&headings[..width], 1..width, rows)
}

/// How many maps lack a scenario's concepts, if any does.
pub(crate) fn lacking_in_words(
    asked: &Scenario,
    people: &[OwnResults],
    scenario: usize,
) -> Option<String> {
    let runs = || people.iter().map(|results| &results.runs[scenario]);
    let all = runs().filter(|run| run.outcome.is_none()).count();
    let some = runs().filter(|run| !run.lacks.is_empty()).count() - all;
    let what = if asked.clamps.len() + asked.starts.len() > 1 {
        "all of its concepts"
    } else {
        "its concept"
    };
    let clauses = [(all, what), (some, "some of its concepts, and run with the others")];
    let clause = |(count, what): (usize, &str)| {
        (count > 0).then(|| format!("Maps that lack {what}: {count} of {}.", people.len()))
    };
    Some(clauses.into_iter().filter_map(clause).collect::<Vec<_>>().join(" "))
        .filter(|text| !text.is_empty())
}

/// What one more map would add.
pub fn accumulation_in_words(panel: &Panel) -> String {
    let [concepts, edges] = Accumulation::of_panel(panel).map(|found| found.next);
    format!("One more map would add about {concepts:.1} new concepts and {edges:.1} new edges.")
}

/// How the numbers of concepts and of edges grow with the maps.
pub fn accumulation_chart(panel: &Panel, title: String) -> XyChart {
    let plot = |(found, what): (Accumulation, &str)| {
        let points = (1..).zip(found.curve).map(|(maps, count)| [f64::from(maps), count]);
        let line =
            XySeries { mark: Mark::Line, points: [[0.0; 2]].into_iter().chain(points).collect() };
        ChartPanel::new(what, format!("one more map would add about {:.1}", found.next), vec![line])
    };
    let note = "Each curve is the mean over all orders in which the maps could have come. \
                Where it has levelled off, more interviews would add little.";
    XyChart {
        caption: Caption { title, notes: vec![note.into()] },
        x_label: "maps".into(),
        vertical: Vertical::Own,
        abreast: 1,
        labels: Vec::new(),
        panels: Accumulation::of_panel(panel)
            .into_iter()
            .zip(["Different concepts", "Different edges"])
            .map(plot)
            .collect(),
    }
}
