//! How people's maps differ. A range of weights counts as its centre.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::panel::CENTRE;
use crate::pooling::Pool;
use crate::{LaggedEdge, Panel, Person, Pooling};

/// Groups count as real from this mean silhouette on.
const LEAST_SILHOUETTE: f64 = 0.25;
const MOST_CLUSTERS: usize = 8;

/// How a panel's maps agree.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// For each two people, the cosine of their weights: 1 for the same map, 0 for no shared edge.
    pub similarity: Vec<Vec<f64>>,
    /// For each two, their shared concepts over all of theirs (Jaccard).
    pub shared_concepts: Vec<Vec<f64>>,
    /// People with similar maps, the largest group first. There is one group unless others stand out: they
    /// come from average linkage, and need a mean silhouette of 0.25.
    pub clusters: Vec<Vec<usize>>,
    /// The edges that someone drew: first those whose sign is most disputed, and then by their deviation.
    pub edges: Vec<Votes>,
}

/// What people said of one edge.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Votes {
    /// The cause.
    pub from: usize,
    /// The effect.
    pub to: usize,
    /// How many drew it with a positive weight.
    pub positive: usize,
    /// How many with a negative one.
    pub negative: usize,
    /// The least and greatest weight that was drawn.
    pub range: [f64; 2],
    /// The standard deviation over everyone, with 0 for those who did not draw it.
    pub deviation: f64,
}

impl Agreement {
    /// Compares a panel's maps.
    ///
    /// ```
    /// use fcm_analysis::{Panel, Synonyms, agreement::Agreement};
    ///
    /// let drawn = |weight| fcm_core::Map::from_rows(["A", "B"], &[[0.0, weight], [0.0, 0.0]]);
    /// let panel = Panel::new([("Ann", drawn(0.5)?), ("Bo", drawn(-1.0)?)], &Synonyms::default())?;
    /// assert_eq!(Agreement::of(&panel).similarity[0][1], -1.0);
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    pub fn of(panel: &Panel) -> Self {
        let people = panel.people();
        let sets: Vec<HashSet<_>> =
            people.iter().map(|person| person.concepts().iter().collect()).collect();
        let jaccard = |set: &HashSet<_>| {
            let share = |other: &HashSet<_>, shared: usize| {
                shared as f64 / (set.len() + other.len() - shared).max(1) as f64
            };
            sets.iter().map(|other| share(other, set.intersection(other).count())).collect()
        };
        let similarity = similarity(panel);
        let (clusters, shared_concepts) =
            (clusters(&similarity), sets.par_iter().map(jaccard).collect());
        let (mut edges, minority) =
            (votes(panel), |votes: &Votes| votes.positive.min(votes.negative));
        edges.sort_by(|a, b| {
            minority(b).cmp(&minority(a)).then(b.deviation.total_cmp(&a.deviation))
        });
        Self { similarity, shared_concepts, clusters, edges }
    }

    /// A person's mean similarity to the others.
    pub fn mean_similarity(&self, person: usize) -> f64 {
        let row = &self.similarity[person];
        (row.iter().sum::<f64>() - row[person]) / (row.len() - 1).max(1) as f64
    }
}

/// For each two people, the cosine of their weights.
pub(crate) fn similarity(panel: &Panel) -> Vec<Vec<f64>> {
    let centres = |person: &Person| {
        Vec::from_iter(person.edges.iter().map(|&(edge, parts)| (edge, parts[CENTRE])))
    };
    let people: Vec<_> = panel.people().iter().map(centres).collect();
    let with_earlier = |at: usize| {
        let mut weights = vec![0.0; panel.edges().len()];
        people[at].iter().for_each(|&(edge, weight)| weights[edge] = weight);
        let product = |other: &Vec<(usize, f64)>| {
            other.iter().map(|&(edge, weight)| weights[edge] * weight).sum()
        };
        people[..=at].iter().map(product).collect()
    };
    let products: Vec<Vec<f64>> = (0..people.len()).into_par_iter().map(with_earlier).collect();
    let cosine = |a: usize, b: usize| {
        let cosine = products[a.max(b)][a.min(b)] / (products[a][a] * products[b][b]).sqrt();
        // Adding 0 removes the sign of a negative zero.
        if cosine.is_finite() { cosine + 0.0 } else { 0.0 }
    };
    (0..people.len()).map(|a| (0..people.len()).map(|b| cosine(a, b)).collect()).collect()
}

/// What people said of each of the panel's edges, in its order.
pub fn votes(panel: &Panel) -> Vec<Votes> {
    let (pool, count) = (Pool::new(panel, Pooling::default()), panel.people().len() as f64);
    let votes = |(edge, &LaggedEdge { from, to, .. })| {
        let drawn: Vec<_> = pool.centres(edge).iter().map(|vote| vote.value).collect();
        let [mean, square] =
            [1, 2].map(|power| drawn.iter().map(|weight| weight.powi(power)).sum::<f64>() / count);
        let [positive, negative] =
            [1.0, -1.0].map(|sign| drawn.iter().filter(|&weight| sign * weight > 0.0).count());
        let (range, deviation) =
            ([drawn[0], drawn[drawn.len() - 1]], (square - mean * mean).max(0.0).sqrt());
        Votes { from, to, positive, negative, range, deviation }
    };
    panel.edges().iter().enumerate().map(votes).collect()
}

fn clusters(similarity: &[Vec<f64>]) -> Vec<Vec<usize>> {
    let mut groups: Vec<_> = (0..similarity.len()).map(|person| vec![person]).collect();
    let mut links = similarity.to_vec();
    let (mut best, mut best_score) = (vec![groups.concat()], LEAST_SILHOUETTE);
    while groups.len() > 2 {
        let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let Some((a, b)) = pairs.min_by(|x, y| links[y.1][y.0].total_cmp(&links[x.1][x.0])) else {
            break;
        };
        let share = groups[b].len() as f64 / (groups[a].len() + groups[b].len()) as f64;
        for other in (0..groups.len()).filter(|&other| other != a && other != b) {
            links[a][other] += share * (links[b][other] - links[a][other]);
            links[other][a] = links[a][other];
        }
        links.remove(b);
        links.iter_mut().for_each(|row| _ = row.remove(b));
        let joining = groups.remove(b);
        groups[a].extend(joining);
        let score =
            if groups.len() <= MOST_CLUSTERS { silhouette(&groups, similarity) } else { 0.0 };
        if score >= best_score {
            (best, best_score) = (groups.clone(), score);
        }
    }
    best.iter_mut().for_each(|group| group.sort_unstable());
    best.sort_by_key(|group| std::cmp::Reverse(group.len()));
    best
}

/// A person who is alone in a group scores 0.
fn silhouette(groups: &[Vec<usize>], similarity: &[Vec<f64>]) -> f64 {
    let distance = |person: usize, group: &Vec<usize>| {
        let others = group.iter().filter(|&&other| other != person);
        others.clone().map(|&other| 1.0 - similarity[person][other]).sum::<f64>()
            / others.count() as f64
    };
    let score = |group: &Vec<usize>, person: usize| {
        let (within, others) =
            (distance(person, group), groups.iter().filter(|other| *other != group));
        let nearest = others.map(|other| distance(person, other)).fold(2.0, f64::min);
        (nearest - within) / nearest.max(within).max(0.01)
    };
    let shared = groups.iter().filter(|group| group.len() > 1);
    let scores = shared.flat_map(|group| group.iter().map(move |&person| score(group, person)));
    scores.sum::<f64>() / similarity.len() as f64
}
