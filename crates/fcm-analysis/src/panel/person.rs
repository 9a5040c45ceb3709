//! One person of a panel, and their own map.

use fcm_core::{Map, Matrix, Weights};

use super::{CENTRE, LaggedEdge, Panel, Parts, matrix};
use crate::Result;

/// One map of a [`Panel`].
#[derive(Clone, Debug)]
pub struct Person {
    pub(super) name: String,
    pub(crate) weight: f64,
    pub(crate) group: usize,
    /// For each concept of their file, the panel's, unless that was dropped.
    pub(super) places: Vec<Option<usize>>,
    /// Sorted.
    pub(super) concepts: Vec<usize>,
    /// Those of them that have an edge.
    pub(super) named: Vec<usize>,
    /// By the index of the panel's edge, sorted.
    pub(crate) edges: Vec<(usize, Parts)>,
}

pub(super) fn distinct(concepts: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut concepts: Vec<_> = concepts.collect();
    concepts.sort_unstable();
    concepts.dedup();
    concepts
}

impl Person {
    /// What the map is called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How much it counts.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The panel's concept for the one at this index in the map that was given.
    pub fn place(&self, index: usize) -> Option<usize> {
        self.places.get(index).copied().flatten()
    }

    /// The panel's concepts that have an edge on it, sorted. Only these count as mentioned, since a matrix
    /// often has a row for every concept of the study.
    pub fn named(&self) -> &[usize] {
        &self.named
    }

    /// Whether a concept is among those.
    pub fn has(&self, concept: usize) -> bool {
        self.named.binary_search(&concept).is_ok()
    }

    pub(super) fn find_named(&mut self, edges: &[LaggedEdge]) {
        self.named =
            distinct(self.edges.iter().flat_map(|&(edge, _)| [edges[edge].from, edges[edge].to]));
    }

    /// The panel's concepts that it lists, with edges or without, sorted.
    pub fn concepts(&self) -> &[usize] {
        &self.concepts
    }

    /// The number of its edges.
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }
}

impl Panel {
    /// One person's map, with each weight's centre. Its concepts are their [`Person::concepts`].
    ///
    /// # Errors
    /// If they have no concept left.
    pub fn own_map(&self, person: &Person) -> Result<Map> {
        let place = |concept| person.concepts.partition_point(|&other| other < concept);
        let own = |&(edge, _): &(usize, Parts)| {
            let LaggedEdge { lag, from, to } = self.edges[edge];
            LaggedEdge { lag, from: place(from), to: place(to) }
        };
        let edges: Vec<_> = person.edges.iter().map(own).collect();
        let weights = || person.edges.iter().map(|(_, parts)| parts[CENTRE]);
        let lag = |lag| matrix(person.concepts.len(), lag, &edges, weights()).map(Weights::from);
        let concepts = person.concepts.iter().map(|&at| self.concepts[at].clone()).collect();
        Ok(Map::new(concepts, (0..self.lags).map(lag).collect::<Result<_>>()?)?)
    }

    /// Everyone's weights, by their centres, over all of the panel's concepts. Further lags are left out.
    ///
    /// # Errors
    /// If a person's weights are no valid matrix.
    pub fn matrices(&self) -> Result<Vec<Matrix>> {
        let of_person = |person: &Person| {
            let edges: Vec<_> = person.edges.iter().map(|&(edge, _)| self.edges[edge]).collect();
            matrix(
                self.concepts.len(),
                0,
                &edges,
                person.edges.iter().map(|(_, parts)| parts[CENTRE]),
            )
        };
        self.people.iter().map(of_person).collect()
    }
}
