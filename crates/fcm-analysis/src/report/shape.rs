//! A map's structure, and how maps differ, for reading.

use fcm_core::Map;
use fcm_plot::numbers::counted;
use fcm_plot::{Block, Caption, Link, Network, Node, cells};

use super::words::{arrows, listed, signed};
use crate::agreement::Agreement;
use crate::graph::Graph;
use crate::sensitivity::by_size;
use crate::structure::{ConceptRole, Structure};
use crate::walks::{Loops, Walk};
use crate::{Panel, Result};

const MOST_ROWS: usize = 10;
const MOST_DRAWN: usize = 120;
const MOST_LINKS: usize = 1500;

/// The indices, and the `most` concepts with the highest centrality.
pub fn structure(map: &Map, structure: &Structure, most: usize) -> Vec<Block> {
    let roles = [
        (ConceptRole::Driver, "driver"),
        (ConceptRole::Receiver, "receiver"),
        (ConceptRole::Ordinary, "ordinary concept"),
        (ConceptRole::Isolated, "isolated concept"),
    ];
    let counts = roles.map(|(role, noun)| (structure.count(role), noun)).into_iter();
    let roles: Vec<_> =
        counts.filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)).collect();
    let Structure { concepts, edges, density, hierarchy, complexity, .. } = structure;
    let complexity =
        complexity.map_or("undefined, as there is no driver".into(), |ratio| format!("{ratio:.2}"));
    let mut order: Vec<_> = concepts.iter().zip(map.labels()).collect();
    order.sort_by(|(a, _), (b, _)| by_size(a.centrality, b.centrality));
    let rows = order.into_iter().take(most).map(|(of, name)| {
        let indices = [of.in_degree, of.out_degree, of.centrality, of.betweenness, of.closeness];
        [name.clone(), of.role.name().into()]
            .into_iter()
            .chain(indices.map(|index| format!("{index:.2}")))
    });
    let (size, edges) = (counted(map.size(), "concept"), counted(*edges, "edge"));
    let headings = ["Concept", "Role", "In", "Out", "Centrality", "Betweenness", "Closeness"];
    let mut blocks = vec![
        Block::Text(format!("{size} and {edges}: {}.", roles.join(", "))),
        Block::Text(format!(
            "Density {density:.3}, hierarchy {hierarchy:.3}, complexity {complexity}."
        )),
        Block::table(&headings, 2..7, rows),
    ];
    blocks.extend(
        (map.size() > most)
            .then(|| Block::Text(format!("These are the {most} most central concepts."))),
    );
    blocks
}

/// How many loops there are, and the strongest.
pub fn loops(map: &Map, loops: &Loops) -> Vec<Block> {
    let Loops { strongest, reinforcing, balancing, up_to } = loops;
    let count = counted(reinforcing + balancing, "feedback loop");
    let kinds = format!("{reinforcing} reinforcing, {balancing} balancing");
    let words = match up_to.map(|most| counted(most, "concept")) {
        None if strongest.is_empty() => {
            return vec![Block::Text("There is no feedback loop.".into())];
        }
        None => format!("{count}: {kinds}."),
        Some(most) => {
            format!("{count} of up to {most}: {kinds}. Longer ones are too many to count.")
        }
    };
    let rows = strongest.iter().take(MOST_ROWS).map(|Walk { concepts, gain }| {
        let kind = if *gain > 0.0 { "reinforcing" } else { "balancing" };
        cells![
            signed(*gain, 3),
            kind,
            arrows(map, concepts.iter().chain(concepts.first()).copied())
        ]
    });
    vec![Block::Text(words), Block::table(&["Gain", "Kind", "Strongest loops"], 0..1, rows)]
}

/// Paths with their gains.
pub fn paths(map: &Map, paths: &[Walk]) -> Block {
    let row = |path: &Walk| [signed(path.gain, 3), arrows(map, path.concepts.iter().copied())];
    match paths {
        [] => Block::Text("No path leads from the one concept to the other.".into()),
        _ => Block::table(&["Gain", "Strongest paths"], 0..1, paths.iter().map(row)),
    }
}

/// The groups of similar maps, the most disputed edges, and each map's likeness to the others.
pub fn agreement(map: &Map, panel: &Panel, agreement: &Agreement) -> Vec<Block> {
    let (people, Agreement { edges, clusters, .. }) = (panel.people(), agreement);
    let mean = (0..people.len()).map(|at| agreement.mean_similarity(at)).sum::<f64>()
        / people.len() as f64;
    let disputed = edges.iter().filter(|edge| edge.positive.min(edge.negative) > 0).count();
    let lone = edges.iter().filter(|edge| edge.positive + edge.negative == 1).count();
    let mut blocks = vec![
        Block::Text(format!(
            "Two maps have a mean similarity of {mean:.2}, where 1 is the same map and 0 is no shared edge."
        )),
        Block::Text(format!(
            "Of {}, {disputed} had both signs, and {lone} came from one person alone.",
            counted(edges.len(), "edge")
        )),
    ];
    let groups = (1..).zip(clusters).map(|(number, group)| {
        let names = listed(group.iter().map(|&at| people[at].name()), 15);
        Block::Text(format!("Group {number}: {names}."))
    });
    match clusters.len() {
        1 => blocks.push(Block::Text("The maps fall into no clear groups.".into())),
        _ => blocks.extend(groups),
    }
    let rows = edges.iter().filter(|edge| edge.deviation > 1e-6).take(MOST_ROWS).map(|edge| {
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
    blocks.push(Block::table(&headings, 1..6, rows));
    let rows = people.iter().enumerate().map(|(at, person)| {
        let group = 1 + clusters.iter().position(|group| group.contains(&at)).unwrap_or(0);
        let similarity = format!("{:.2}", agreement.mean_similarity(at));
        cells![person.name(), person.concepts().len(), person.edge_count(), group, similarity]
    });
    let headings = ["Map", "Concepts", "Edges", "Group", "Similarity to the others"];
    blocks.push(Block::table(&headings, 1..5, rows));
    blocks
}

/// The map as a drawing. Its concepts keep their positions if they all have one. Those in `marked` stand out.
///
/// # Errors
/// For more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS) concepts.
pub fn network(
    map: &Map,
    positions: &[Option<[f64; 2]>],
    marked: &[usize],
    title: String,
) -> Result<Network> {
    let (graph, mut sizes, mut notes) = (Graph::new(map)?, vec![0.0; map.size()], Vec::new());
    graph.edges().for_each(|(from, to, weight)| {
        [from, to].into_iter().for_each(|at| sizes[at] += weight.abs())
    });
    let mut shown: Vec<_> = (0..map.size()).collect();
    shown.sort_by(|&a, &b| {
        marked.contains(&b).cmp(&marked.contains(&a)).then(by_size(sizes[a], sizes[b]))
    });
    shown.truncate(MOST_DRAWN);
    shown.sort_unstable();
    let link = |(from, to, weight)| {
        let [from, to] = [from, to].map(|concept| shown.binary_search(&concept).ok());
        Some(Link { from: from?, to: to?, weight })
    };
    let mut links: Vec<_> = graph.edges().filter_map(link).collect();
    links.sort_by(|a, b| by_size(a.weight, b.weight));
    let legend = "A solid blue arrow raises its effect, and a dashed orange one lowers it.";
    notes.push(format!("{legend} The thicker, the stronger."));
    if map.size() > MOST_DRAWN {
        notes.push(format!("The {MOST_DRAWN} most central of {} concepts are drawn.", map.size()));
    }
    if links.len() > MOST_LINKS {
        notes.push(format!("The {MOST_LINKS} strongest of their edges are drawn."));
    }
    links.truncate(MOST_LINKS);
    let node = |&at: &usize| Node {
        label: map.labels()[at].clone(),
        position: positions.get(at).copied().flatten(),
        is_marked: marked.contains(&at),
    };
    let nodes = shown.iter().map(node).collect();
    Ok(Network { caption: Caption { title, notes }, nodes, links })
}
