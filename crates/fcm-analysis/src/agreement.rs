//! How people's maps differ. A range of weights counts as its centre.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::pooling::Pool;
use crate::{Panel, Person, Pooling};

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
    pub fn of(panel: &Panel) -> Self {
        let people = panel.people();
        let cosines = |own: &Person| {
            let mut weights = vec![0.0; panel.edges().len()];
            own.edges.iter().for_each(|&(edge, parts)| weights[edge] = parts[1]);
            let square = |own: &Person| own.edges.iter().map(|edge| edge.1[1].powi(2)).sum::<f64>();
            let (size, product) = (square(own), |other: &Person| {
                other.edges.iter().map(|edge| weights[edge.0] * edge.1[1]).sum::<f64>()
            });
            let cosine = |other| {
                Some(product(other) / (size * square(other)).sqrt()).filter(|own| own.is_finite())
            };
            people.iter().map(|other| cosine(other).unwrap_or(0.0) + 0.0).collect()
        };
        let sets: Vec<HashSet<_>> =
            people.iter().map(|own| own.places().iter().collect()).collect();
        let jaccard = |own: &HashSet<_>| {
            let share = |other: &HashSet<_>, shared: usize| {
                shared as f64 / (own.len() + other.len() - shared) as f64
            };
            sets.iter().map(|other| share(other, own.intersection(other).count())).collect()
        };
        let similarity: Vec<_> = people.par_iter().map(cosines).collect();
        Self {
            clusters: clusters(&similarity),
            shared_concepts: sets.par_iter().map(jaccard).collect(),
            similarity,
            edges: votes(panel),
        }
    }

    /// A person's mean similarity to the others.
    pub fn typicality(&self, person: usize) -> f64 {
        let row = &self.similarity[person];
        (row.iter().sum::<f64>() - row[person]) / (row.len() - 1).max(1) as f64
    }
}

fn votes(panel: &Panel) -> Vec<Votes> {
    let (pool, count) = (Pool::new(panel, Pooling::default()), panel.people().len() as f64);
    let votes = |(edge, &[_, from, to]): (usize, &[usize; 3])| {
        let all: Vec<_> = pool.centres(edge).iter().map(|own| own.0).collect();
        let [mean, square] =
            [1, 2].map(|power| all.iter().map(|own| own.powi(power)).sum::<f64>() / count);
        let [positive, negative] =
            [1.0, -1.0].map(|sign| all.iter().filter(|&own| sign * own > 0.0).count());
        Votes {
            from,
            to,
            positive,
            negative,
            range: [all[0], all[all.len() - 1]],
            deviation: (square - mean * mean).max(0.0).sqrt(),
        }
    };
    let mut all: Vec<_> = panel.edges().iter().enumerate().map(votes).collect();
    all.sort_by(|a, b| {
        b.positive
            .min(b.negative)
            .cmp(&a.positive.min(a.negative))
            .then(b.deviation.total_cmp(&a.deviation))
    });
    all
}

fn clusters(similarity: &[Vec<f64>]) -> Vec<Vec<usize>> {
    let mut groups: Vec<_> = (0..similarity.len()).map(|person| vec![person]).collect();
    let (mut links, mut best) = (similarity.to_vec(), (LEAST_SILHOUETTE, vec![groups.concat()]));
    while groups.len() > 2 {
        let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let Some((a, b)) = pairs.min_by(|x, y| links[y.1][y.0].total_cmp(&links[x.1][x.0])) else {
            break;
        };
        let share = groups[b].len() as f64 / (groups[a].len() + groups[b].len()) as f64;
        for other in (0..groups.len()).filter(|&own| own != a && own != b) {
            links[a][other] += share * (links[b][other] - links[a][other]);
            links[other][a] = links[a][other];
        }
        links.remove(b);
        links.iter_mut().for_each(|row| _ = row.remove(b));
        let joining = groups.remove(b);
        groups[a].extend(joining);
        let score =
            if groups.len() <= MOST_CLUSTERS { silhouette(&groups, similarity) } else { 0.0 };
        if score >= best.0 {
            best = (score, groups.clone());
        }
    }
    best.1.iter_mut().for_each(|group| group.sort_unstable());
    best.1.sort_by_key(|group| std::cmp::Reverse(group.len()));
    best.1
}

/// A person who is alone in a group scores 0.
fn silhouette(groups: &[Vec<usize>], similarity: &[Vec<f64>]) -> f64 {
    let distance = |person: usize, group: &Vec<usize>| {
        let others = group.iter().filter(|&&other| other != person);
        others.clone().map(|&other| 1.0 - similarity[person][other]).sum::<f64>()
            / others.count() as f64
    };
    let score = |own: &Vec<usize>, person: usize| {
        let (within, nearest) = (
            distance(person, own),
            groups
                .iter()
                .filter(|group| *group != own)
                .map(|group| distance(person, group))
                .fold(2.0, f64::min),
        );
        (nearest - within) / nearest.max(within).max(0.01)
    };
    groups
        .iter()
        .filter(|own| own.len() > 1)
        .flat_map(|own| own.iter().map(move |&person| score(own, person)))
        .sum::<f64>()
        / similarity.len() as f64
}
