//! Louvain communities: nodes move to whichever neighbouring community most raises the modularity, and the
//! communities then become the nodes of a smaller graph, until nothing moves.

use std::collections::BTreeMap;

/// Groups of nodes with more edges inside than chance would give.
#[derive(Clone, Debug, PartialEq)]
pub struct Communities {
    /// Each node's community, counted from 0 in the order of first appearance.
    pub of_node: Vec<usize>,
    /// Newman's modularity.
    pub modularity: f64,
}

/// For each node, the weight to each neighbour. A loop counts from both its ends.
type Graph = Vec<BTreeMap<usize, f64>>;

/// The communities of an undirected graph. An edge that is listed twice counts twice, and one with an end
/// that is no node does not count.
pub fn louvain(nodes: usize, edges: &[[usize; 2]]) -> Communities {
    let mut graph: Graph = vec![BTreeMap::new(); nodes];
    for &[a, b] in edges.iter().filter(|ends| ends.iter().all(|&end| end < nodes)) {
        *graph[a].entry(b).or_default() += 1.0;
        *graph[b].entry(a).or_default() += 1.0;
    }
    let mut of_node: Vec<_> = (0..nodes).collect();
    loop {
        let (moved, count) = renumbered(&move_nodes(&graph));
        if count == graph.len() {
            return Communities { of_node, modularity: modularity_of_lone_nodes(&graph) };
        }
        of_node.iter_mut().for_each(|community| *community = moved[*community]);
        let mut smaller: Graph = vec![BTreeMap::new(); count];
        for (node, neighbours) in graph.iter().enumerate() {
            for (&other, weight) in neighbours {
                *smaller[moved[node]].entry(moved[other]).or_default() += weight;
            }
        }
        graph = smaller;
    }
}

/// The labels counted from 0 in the order of first appearance, and how many there are.
pub(super) fn renumbered(labels: &[usize]) -> (Vec<usize>, usize) {
    let mut numbers = BTreeMap::new();
    let mut number = |label: &usize| {
        let next = numbers.len();
        *numbers.entry(*label).or_insert(next)
    };
    (labels.iter().map(&mut number).collect(), numbers.len())
}

fn move_nodes(graph: &Graph) -> Vec<usize> {
    let degrees: Vec<f64> = graph.iter().map(|neighbours| neighbours.values().sum()).collect();
    let (total, mut community_degrees) = (degrees.iter().sum::<f64>(), degrees.clone());
    let (mut communities, mut has_moved): (Vec<_>, _) = ((0..graph.len()).collect(), true);
    while std::mem::take(&mut has_moved) {
        for (node, neighbours) in graph.iter().enumerate() {
            let mut links = BTreeMap::from([(communities[node], 0.0)]);
            for (&other, weight) in neighbours.iter().filter(|(other, _)| **other != node) {
                *links.entry(communities[other]).or_default() += weight;
            }
            community_degrees[communities[node]] -= degrees[node];
            // These are whole numbers, so ties are exact and every move is a real gain.
            let gain = |to: usize| links[&to] * total - community_degrees[to] * degrees[node];
            let better = |best, &to: &usize| if gain(to) > gain(best) { to } else { best };
            let best = links.keys().fold(communities[node], better);
            has_moved |= best != communities[node];
            communities[node] = best;
            community_degrees[best] += degrees[node];
        }
    }
    communities
}

fn modularity_of_lone_nodes(graph: &Graph) -> f64 {
    let total = graph.iter().flat_map(BTreeMap::values).sum::<f64>().max(1.0);
    let share = |(node, neighbours): (usize, &BTreeMap<usize, f64>)| {
        neighbours.get(&node).unwrap_or(&0.0) / total
            - (neighbours.values().sum::<f64>() / total).powi(2)
    };
    graph.iter().enumerate().map(share).sum()
}
