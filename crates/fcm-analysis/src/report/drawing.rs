//! Chooses the part of a map that is drawn.

use std::collections::HashMap;

use fcm_core::Map;
use fcm_plot::numbers::counted;
use fcm_plot::{Caption, Link, Network, Node};

use crate::error::check_concept;
use crate::graph::Graph;
use crate::groups::Group;
use crate::mentions::Mentions;
use crate::{Panel, Result};

/// What a reader can follow on one page.
const LEGIBLE: Budget = Budget { concepts: 36, edges: 56 };
/// What is drawn on request.
const MOST: Budget = Budget { concepts: 120, edges: 1500 };
const LEGEND: &str =
    "Solid blue arrows raise, and dashed orange ones lower. The thicker, the stronger.";

/// How a map is drawn. By default it is the best-supported part that is legible on a page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// Where each concept stands. They are used if every drawn concept has one.
    pub positions: Vec<Option<[f64; 2]>>,
    /// Each concept's index among `kind_names`, which gives it a colour.
    pub kinds: Vec<Option<usize>>,
    /// A name may be empty.
    pub kind_names: Vec<String>,
    /// The concepts that stand out, and are drawn in any case.
    pub marked: Vec<usize>,
    /// If there are any, just these concepts are drawn, with all edges among them.
    pub chosen: Vec<usize>,
    /// Whether to draw as much as possible, legible or not.
    pub is_whole: bool,
    /// Whether each arrow has its weight.
    pub shows_weights: bool,
    /// A last line for the caption.
    pub note: String,
}

#[derive(Clone, Copy)]
struct Budget {
    concepts: usize,
    edges: usize,
}

/// An edge with its claim to be drawn.
#[derive(Clone, Copy)]
struct Candidate {
    ends: [usize; 2],
    support: f64,
}

/// What is drawn. The concepts are sorted.
struct Part {
    concepts: Vec<usize>,
    edges: Vec<[usize; 2]>,
}

impl Drawing {
    /// A map's drawing. With the `panel` that it was combined from, edges that more people drew come first.
    ///
    /// # Errors
    /// For an unknown concept, or more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS).
    pub fn network(&self, map: &Map, panel: Option<&Panel>, title: String) -> Result<Network> {
        Ok(self.networks(&[(map, title)], panel)?.remove(0))
    }

    /// Each group's map, with the same concepts in the same places.
    ///
    /// # Errors
    /// As for [`network`](Self::network).
    pub fn group_networks(&self, groups: &[Group], panel: &Panel) -> Result<Vec<Network>> {
        let title =
            |group: &Group| format!("{}: {}", group.name, counted(group.members.len(), "map"));
        self.networks(
            &groups.iter().map(|group| (&group.map, title(group))).collect::<Vec<_>>(),
            Some(panel),
        )
    }

    fn networks(&self, maps: &[(&Map, String)], panel: Option<&Panel>) -> Result<Vec<Network>> {
        let Some((first, title)) = maps.first() else { return Ok(Vec::new()) };
        self.marked
            .iter()
            .chain(&self.chosen)
            .try_for_each(|&at| check_concept(at, first.size()))?;
        let graphs = maps.iter().map(|(map, _)| Graph::new(map)).collect::<Result<Vec<_>>>()?;
        let strongest = strongest_of(&graphs);
        let candidates = candidates(&strongest, panel);
        let is_free = self.is_whole || !self.chosen.is_empty();
        let mut budget = if is_free { MOST } else { LEGIBLE };
        let (part, shared) = loop {
            let part = self.choose(&candidates, first.size(), budget);
            let network = self.draw(first, &strongest, &part, title.clone());
            if is_free || budget.concepts <= 4 || network.fits_a_page() {
                break (part, network);
            }
            budget.concepts = part.concepts.len().min(budget.concepts).saturating_sub(2);
        };
        if maps.len() == 1 {
            return Ok(vec![shared]);
        }
        let (centres, weights) =
            (shared.centres(), shared.links.iter().map(|link| link.weight.abs()));
        let full_weight = weights.fold(0.0, f64::max);
        let network = |((map, title), graph): (&(&Map, String), &Graph)| {
            let mut network =
                Network { full_weight, ..self.draw(map, graph, &part, title.clone()) };
            network
                .nodes
                .iter_mut()
                .zip(&centres)
                .for_each(|(node, &centre)| node.position = Some(centre));
            network
        };
        Ok(maps.iter().zip(&graphs).map(network).collect())
    }

    /// The concepts with the most support, and the best edges among them. Each concept gets its best edge
    /// before any gets a second.
    fn choose(&self, candidates: &[Candidate], size: usize, budget: Budget) -> Part {
        let mut support = vec![0.0; size];
        for Candidate { ends, support: claim } in candidates {
            ends.iter().for_each(|&end| support[end] += claim);
        }
        let mut order: Vec<_> =
            (0..size).filter(|at| self.chosen.is_empty() || self.chosen.contains(at)).collect();
        order.sort_by(|&a, &b| support[b].total_cmp(&support[a]));
        // A marked concept is of little use without something that it acts on.
        let effect =
            |at: usize| candidates.iter().find(|edge| edge.ends[0] == at).map(|edge| edge.ends[1]);
        let effects: Vec<_> = self.marked.iter().filter_map(|&at| effect(at)).collect();
        order.sort_by_key(|at| (!self.marked.contains(at), !effects.contains(at)));
        let is_cut = order.len() > budget.concepts;
        order.truncate(budget.concepts);

        let mut among: Vec<_> = candidates
            .iter()
            .filter(|edge| edge.ends.iter().all(|end| order.contains(end)))
            .collect();
        let centrality = |edge: &Candidate| support[edge.ends[0]] + support[edge.ends[1]];
        among.sort_by(|a, b| {
            b.support.total_cmp(&a.support).then(centrality(b).total_cmp(&centrality(a)))
        });
        let mut is_linked = vec![false; size];
        let (first, further): (Vec<_>, Vec<_>) =
            among.iter().map(|edge| edge.ends).partition(|ends| {
                ends.map(|end| !std::mem::replace(&mut is_linked[end], true)).contains(&true)
            });
        order.retain(|&at| is_linked[at] || !is_cut || self.marked.contains(&at));
        order.sort_unstable();
        Part {
            concepts: order,
            edges: first.into_iter().chain(further).take(budget.edges).collect(),
        }
    }

    fn draw(&self, map: &Map, graph: &Graph, part: &Part, title: String) -> Network {
        let link = |&[from, to]: &[usize; 2]| {
            let &(_, weight) = graph.outgoing[from].iter().find(|&&(effect, _)| effect == to)?;
            let [from, to] = [from, to].map(|concept| part.concepts.binary_search(&concept).ok());
            Some(Link { from: from?, to: to?, weight })
        };
        let node = |&at: &usize| Node {
            label: map.labels()[at].clone(),
            position: self.positions.get(at).copied().flatten(),
            is_marked: self.marked.contains(&at),
            kind: self.kinds.get(at).copied().flatten(),
        };
        let (links, mut notes): (Vec<_>, _) =
            (part.edges.iter().filter_map(link).collect(), vec![LEGEND.to_owned()]);
        let [concepts, edges] =
            [map.size() - part.concepts.len(), graph.edges().count() - links.len()];
        if concepts + edges > 0 {
            let which = if self.chosen.is_empty() { "the best-supported" } else { "a chosen" };
            notes.push(format!(
                "This is {which} part. It leaves out {concepts} of {} and {edges} of {}, which count in all results.",
                counted(map.size(), "concept"),
                counted(graph.edges().count(), "edge")
            ));
        }
        notes.push(self.note.clone());
        Network {
            caption: Caption { title, notes },
            nodes: part.concepts.iter().map(node).collect(),
            links,
            kinds: self.kind_names.clone(),
            shows_weights: self.shows_weights,
            full_weight: 0.0,
        }
    }
}

/// Each edge at its strongest in any of the maps.
fn strongest_of(graphs: &[Graph]) -> Graph {
    let of_cause = |from: usize| {
        let mut edges: Vec<_> =
            graphs.iter().flat_map(|graph| graph.outgoing[from].iter().copied()).collect();
        edges.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.abs().total_cmp(&a.1.abs())));
        edges.dedup_by_key(|&mut (to, _)| to);
        edges
    };
    Graph { outgoing: (0..graphs[0].outgoing.len()).map(of_cause).collect() }
}

/// The best first. An edge's support is its strength, times the number of people who drew it.
fn candidates(graph: &Graph, panel: Option<&Panel>) -> Vec<Candidate> {
    let mentions =
        panel.into_iter().flat_map(|panel| panel.edges().iter().zip(Mentions::of(panel).edges));
    let people: HashMap<_, _> =
        mentions.map(|(edge, count)| ([edge.from, edge.to], count)).collect();
    let candidate = |(from, to, weight): (usize, usize, f64)| {
        let count = people.get(&[from, to]).copied().unwrap_or(1);
        Candidate { ends: [from, to], support: weight.abs() * count as f64 }
    };
    let mut all: Vec<_> = graph.edges().map(candidate).collect();
    all.sort_by(|a, b| b.support.total_cmp(&a.support));
    all
}
