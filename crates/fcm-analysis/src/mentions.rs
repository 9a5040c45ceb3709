//! How often each concept and edge is named, and whether more interviews would add any.

use serde::Serialize;

use crate::{Panel, Person};

/// How many people have each concept and edge, in the panel's order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each holds a count for each of them")]
pub struct Mentions {
    pub concepts: Vec<usize>,
    pub edges: Vec<usize>,
}

/// How the number of concepts, or of edges, grows with the number of maps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Accumulation {
    /// For one map, two maps and so on: the mean over all orders in which the maps could have come.
    pub curve: Vec<f64>,
    /// How many one more map is expected to add: those named once, over the number of maps (Good-Turing).
    pub next: f64,
}

impl Mentions {
    /// Counts a panel's.
    pub fn of(panel: &Panel) -> Self {
        Self::among(panel, |_| true)
    }

    /// Counts those of some of its people.
    pub fn among(panel: &Panel, counts: impl Fn(&Person) -> bool) -> Self {
        let mut concepts = vec![0; panel.concepts().len()];
        let mut edges = vec![0; panel.edges().len()];
        for person in panel.people().iter().filter(|person| counts(person)) {
            person.named().iter().for_each(|&concept| concepts[concept] += 1);
            person.edges.iter().for_each(|&(edge, _)| edges[edge] += 1);
        }
        Self { concepts, edges }
    }
}

impl Accumulation {
    /// That of a panel's concepts, and that of its edges.
    pub fn of_panel(panel: &Panel) -> [Self; 2] {
        let Mentions { concepts, edges } = Mentions::of(panel);
        [concepts, edges].map(|mentions| Self::of(&mentions, panel.people().len()))
    }

    /// From how many of the `maps` name each thing.
    ///
    /// ```
    /// let found = fcm_analysis::mentions::Accumulation::of(&[2, 1, 1], 2);
    /// assert_eq!((found.curve, found.next), (vec![2.0, 3.0], 1.0));
    /// ```
    pub fn of(mentions: &[usize], maps: usize) -> Self {
        // By the number of mentions: how many such things the maps so far are expected to have missed.
        let mut missed = vec![0.0; maps + 2];
        mentions.iter().for_each(|&count| missed[count.min(maps)] += 1.0);
        let next = missed[1] / maps.max(1) as f64;
        let after = |taken: usize| {
            let left = (maps - taken) as f64;
            for (count, missed) in missed.iter_mut().enumerate() {
                *missed *= (left - count as f64).max(0.0) / left;
            }
            mentions.len() as f64 - missed.iter().sum::<f64>()
        };
        Self { curve: (0..maps).map(after).collect(), next }
    }
}
