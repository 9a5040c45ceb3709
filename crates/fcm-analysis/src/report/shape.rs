//! A map's structure, and how maps differ, for reading.

use fcm_core::Map;
use fcm_plot::{Block, Caption, Link, Network, Node};

use super::words::{arrows, counted, listed, signed};
use crate::agreement::{Agreement, Votes};
use crate::graph::Graph;
use crate::sensitivity::by_size;
use crate::structure::{Role, Standing, Structure};
use crate::walks::{Loops, Walk};
use crate::{Panel, Result};

const MOST_ROWS: usize = 10;
const MOST_DRAWN: usize = 120;
const MOST_LINKS: usize = 1500;

/// The indices, and the `most` concepts with the highest centrality.
pub fn structure(map: &Map, own: &Structure, most: usize) -> Vec<Block> {
    let roles = [
        (Role::Driver, "driver"),
        (Role::Receiver, "receiver"),
        (Role::Ordinary, "ordinary concept"),
        (Role::Isolated, "isolated concept"),
    ];
    let roles: Vec<_> = roles
        .iter()
        .filter(|role| own.count(role.0) > 0)
        .map(|role| counted(own.count(role.0), role.1))
        .collect();
    let complexity =
        own.complexity.map_or("undefined, as there is no driver".into(), |own| format!("{own:.2}"));
    let mut order: Vec<_> = own.concepts.iter().zip(map.labels()).collect();
    order.sort_by(|a, b| by_size(a.0.centrality, b.0.centrality));
    let row = |(own, name): &(&Standing, &String)| {
        let numbers =
            [own.in_degree, own.out_degree, own.centrality, own.betweenness, own.closeness]
                .map(|own| format!("{own:.2}"));
        [(*name).clone(), own.role.name().into()].into_iter().chain(numbers).collect()
    };
    let mut blocks = vec![
        Block::Text(format!(
            "{} and {}: {}.",
            counted(map.size(), "concept"),
            counted(own.edges, "edge"),
            roles.join(", ")
        )),
        Block::Text(format!(
            "Density {:.3}, hierarchy {:.3}, complexity {complexity}.",
            own.density, own.hierarchy
        )),
        Block::table(
            &["Concept", "Role", "In", "Out", "Centrality", "Betweenness", "Closeness"],
            2..7,
            order.iter().take(most).map(row),
        ),
    ];
    blocks.extend(
        (map.size() > most)
            .then(|| Block::Text(format!("These are the {most} most central concepts."))),
    );
    blocks
}

/// How many loops there are, and the strongest.
pub fn loops(map: &Map, own: &Loops) -> Vec<Block> {
    let count = counted(own.reinforcing + own.balancing, "feedback loop");
    let words = match own.up_to {
        None if own.strongest.is_empty() => {
            return vec![Block::Text("There is no feedback loop.".into())];
        }
        None => format!("{count}: {} reinforcing, {} balancing.", own.reinforcing, own.balancing),
        Some(most) => format!(
            "{count} of up to {}: {} reinforcing, {} balancing. Longer ones are too many to count.",
            counted(most, "concept"),
            own.reinforcing,
            own.balancing
        ),
    };
    let row = |own: &Walk| {
        let kind = if own.gain > 0.0 { "reinforcing" } else { "balancing" };
        vec![
            signed(own.gain, 3),
            kind.into(),
            arrows(map, own.concepts.iter().chain(own.concepts.first()).copied()),
        ]
    };
    vec![
        Block::Text(words),
        Block::table(
            &["Gain", "Kind", "Strongest loops"],
            0..1,
            own.strongest.iter().take(MOST_ROWS).map(row),
        ),
    ]
}

/// Paths with their gains.
pub fn paths(map: &Map, all: &[Walk]) -> Block {
    match all.is_empty() {
        true => Block::Text("No path leads from the one concept to the other.".into()),
        false => Block::table(
            &["Gain", "Strongest paths"],
            0..1,
            all.iter()
                .map(|own| vec![signed(own.gain, 3), arrows(map, own.concepts.iter().copied())]),
        ),
    }
}

/// The groups of similar maps, the most disputed edges, and each map's likeness to the others.
pub fn agreement(map: &Map, panel: &Panel, own: &Agreement) -> Vec<Block> {
    let people = panel.people();
    let mean = (0..people.len()).map(|at| own.typicality(at)).sum::<f64>() / people.len() as f64;
    let disputed = own.edges.iter().filter(|own| own.positive.min(own.negative) > 0).count();
    let lone = own.edges.iter().filter(|own| own.positive + own.negative == 1).count();
    let mut blocks = vec![
        Block::Text(format!(
            "Two maps have a mean similarity of {mean:.2}, where 1 is the same map and 0 is no shared edge."
        )),
        Block::Text(format!(
            "Of {}, {disputed} had both signs, and {lone} came from one person alone.",
            counted(own.edges.len(), "edge")
        )),
    ];
    let group = |(at, group): (usize, &Vec<usize>)| {
        Block::Text(format!(
            "Group {}: {}.",
            at + 1,
            listed(group.iter().map(|&at| people[at].name()), 15)
        ))
    };
    match own.clusters.len() {
        1 => blocks.push(Block::Text("The maps fall into no clear groups.".into())),
        _ => blocks.extend(own.clusters.iter().enumerate().map(group)),
    }
    let edge = |own: &Votes| {
        let counts = [own.positive, own.negative, people.len() - own.positive - own.negative]
            .map(|own| own.to_string());
        [arrows(map, [own.from, own.to])]
            .into_iter()
            .chain(counts)
            .chain(own.range.map(|own| signed(own, 2)))
            .collect()
    };
    let edges = own.edges.iter().filter(|own| own.deviation > 1e-6).take(MOST_ROWS).map(edge);
    blocks.push(Block::table(
        &["Most disputed edges", "Raises", "Lowers", "Not drawn", "Least", "Most"],
        1..6,
        edges,
    ));
    let person = |at: usize| {
        let counts = [
            people[at].places().len(),
            people[at].edge_count(),
            1 + own.clusters.iter().position(|own| own.contains(&at)).unwrap_or(0),
        ];
        [people[at].name().to_owned()]
            .into_iter()
            .chain(counts.map(|own| own.to_string()))
            .chain([format!("{:.2}", own.typicality(at))])
            .collect()
    };
    blocks.push(Block::table(
        &["Map", "Concepts", "Edges", "Group", "Similarity to the others"],
        1..5,
        (0..people.len()).map(person),
    ));
    blocks
}

/// The map as a drawing. Its concepts keep their positions if they all have one. Those in `marked` stand out.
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
        Some(Link {
            from: shown.binary_search(&from).ok()?,
            to: shown.binary_search(&to).ok()?,
            weight,
        })
    };
    let mut links: Vec<_> = graph.edges().filter_map(link).collect();
    links.sort_by(|a, b| by_size(a.weight, b.weight));
    notes.push("A solid blue arrow raises its effect, and a dashed orange one lowers it. The thicker, the stronger.".into());
    notes.extend(
        (map.size() > MOST_DRAWN).then(|| {
            format!("The {MOST_DRAWN} most central of {} concepts are drawn.", map.size())
        }),
    );
    notes.extend(
        (links.len() > MOST_LINKS)
            .then(|| format!("The {MOST_LINKS} strongest of their edges are drawn.")),
    );
    links.truncate(MOST_LINKS);
    let node = |&at: &usize| Node {
        label: map.labels()[at].clone(),
        position: positions.get(at).copied().flatten(),
        is_marked: marked.contains(&at),
    };
    Ok(Network {
        caption: Caption { title, notes },
        nodes: shown.iter().map(node).collect(),
        links,
    })
}
