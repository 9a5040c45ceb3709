//! The random maps of the FCM survey's convergence experiment, and its test of uniqueness.

use fcm_core::{Batch, Map, Matrix, Result};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// One random map, with its starts.
#[derive(Clone, Debug)]
pub struct Member {
    /// From 2 to 20 concepts, with weights uniform in [-1, 1] and no self-loops.
    pub map: Map,
    /// The share of the possible edges that it has.
    pub density: f64,
    /// 100 starts, uniform in [0, 1].
    pub starts: Batch,
}

/// The ensemble's member with this index.
///
/// The survey asks for a tenth to all of the possible edges, and for an edge out of each concept.
/// Up to 10 concepts those conflict at the low end, so a smaller draw is raised to one edge for each.
pub fn member(seed: u64, index: u64) -> Result<Member> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(index);
    let size: usize = random.random_range(2..=20);
    let possible = size * (size - 1);
    let count = random.random_range(possible.div_ceil(10)..=possible).max(size);
    let (mut pairs, mut spare) = (Vec::new(), Vec::new());
    for from in 0..size {
        let first = (from + random.random_range(1..size)) % size;
        pairs.push((from, first));
        spare.extend((0..size).filter(|&to| to != from && to != first).map(|to| (from, to)));
    }
    pairs.extend_from_slice(spare.partial_shuffle(&mut random, count - size).0);
    let mut weights = vec![0.0; size * size];
    pairs
        .into_iter()
        .for_each(|(from, to)| weights[from * size + to] = random.random_range(-1.0..1.0));
    Ok(Member {
        map: Map::unnamed(Matrix::dense(size, weights)?)?,
        density: count as f64 / possible as f64,
        starts: Batch::from_starts(size, (0..100 * size).map(|_| random.random()).collect())?,
    })
}

/// The survey's test: whether all states, which lie end to end, are within 1e-4 of each other in
/// Euclidean distance.
pub fn all_agree(states: &[f64], size: usize) -> bool {
    let runs = || states.chunks_exact(size.max(1));
    let is_within = |a: &[f64], b: &[f64], distance: f64| {
        a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() < distance * distance
    };
    // Half the distance from one state settles it without comparing all pairs.
    runs().all(|run| is_within(states, run, 0.5e-4))
        || runs().all(|a| runs().all(|b| is_within(a, b, 1e-4)))
}
