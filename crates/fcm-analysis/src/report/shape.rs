//! A map's structure, for reading.

use fcm_core::Map;
use fcm_plot::numbers::counted;
use fcm_plot::{Block, cells};

use super::words::{arrows, signed};
use crate::sensitivity::by_size;
use crate::structure::{ConceptRole, Structure};
use crate::walks::{Loops, Walk};

const MOST_ROWS: usize = 10;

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
