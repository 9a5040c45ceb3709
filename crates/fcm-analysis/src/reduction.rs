//! Concepts with like edges, which could be merged. Built from a description of the reduction methods.

use std::collections::BTreeMap;

use fcm_core::Map;
use rayon::prelude::*;

use crate::Result;
use crate::error::require;
use crate::graph::Graph;

/// The distance up to which concepts are clustered, unless the caller knows better.
pub const USUAL_DISTANCE: f64 = 0.01;

/// For each two concepts: the mean of `((w_ik - w_jk)² + (w_ki - w_kj)²) / 8` over the other concepts `k`
/// that either is linked with. Counting the unlinked ones too would make any two concepts of a sparse map
/// alike. It is infinite if they share no neighbour.
///
/// # Errors
/// For more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS) concepts.
pub fn distances(map: &Map) -> Result<Vec<Vec<f64>>> {
    let mut links = vec![BTreeMap::<_, [f64; 2]>::new(); map.size()];
    for (from, to, weight) in Graph::new(map)?.edges() {
        links[from].entry(to).or_default()[0] = weight;
        links[to].entry(from).or_default()[1] = weight;
    }
    let links: Vec<Vec<_>> = links.into_iter().map(Vec::from_iter).collect();
    let row = |one: usize| {
        let mut own = vec![None; map.size()];
        links[one].iter().for_each(|&(other, weights)| own[other] = Some(weights));
        let distance = |two: usize| {
            let others = |of: usize| links[of].iter().filter(|(at, _)| *at != one && *at != two);
            let square = |[a, b]: [f64; 2]| a * a + b * b;
            let mut sum: f64 = others(one).map(|&(_, weights)| square(weights)).sum();
            let (mut count, mut shared) = (others(one).count(), 0);
            for &(at, [outgoing, incoming]) in others(two) {
                let [own_out, own_in] = own[at].unwrap_or_default();
                sum += square([own_out - outgoing, own_in - incoming]) - square([own_out, own_in]);
                *(if own[at].is_some() { &mut shared } else { &mut count }) += 1;
            }
            if shared == 0 { f64::INFINITY } else { sum.max(0.0) / 8.0 / count as f64 }
        };
        (0..map.size()).map(distance).collect()
    };
    Ok((0..map.size()).into_par_iter().map(row).collect())
}

/// Clusters of two concepts or more, by complete linkage: no two members are further apart than `within`.
///
/// ```
/// let rows = [[0.0, 0.0, 0.8], [0.0, 0.0, 0.7], [0.0; 3]];
/// let map = fcm_core::Map::from_rows(["Cod", "Eel", "Income"], &rows)?;
/// assert_eq!(fcm_analysis::reduction::clusters(&map, 0.01)?, [[0, 1]]);
/// # Ok::<(), fcm_analysis::Error>(())
/// ```
///
/// # Errors
/// As for [`distances`], or for a distance outside 0 to 1.
pub fn clusters(map: &Map, within: f64) -> Result<Vec<Vec<usize>>> {
    require((0.0..=1.0).contains(&within), "the distance must be from 0 to 1")?;
    let mut distances = distances(map)?;
    let mut clusters: Vec<_> = (0..map.size()).map(|concept| vec![concept]).collect();
    let pairs = (0..map.size()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let mut near: Vec<_> = pairs.collect();
    loop {
        // Merging never brings two clusters nearer.
        near.retain(|&(a, b)| {
            distances[a][b] <= within && !clusters[a].is_empty() && !clusters[b].is_empty()
        });
        let nearest =
            near.iter().min_by(|x, y| distances[x.0][x.1].total_cmp(&distances[y.0][y.1]));
        let Some(&(kept, joining)) = nearest else { break };
        let furthest: Vec<_> =
            distances[kept].iter().zip(&distances[joining]).map(|(a, b)| a.max(*b)).collect();
        distances.iter_mut().zip(&furthest).for_each(|(row, &distance)| row[kept] = distance);
        distances[kept] = furthest;
        let members = std::mem::take(&mut clusters[joining]);
        clusters[kept].extend(members);
    }
    clusters.retain(|cluster| cluster.len() > 1);
    clusters.iter_mut().for_each(|cluster| cluster.sort_unstable());
    Ok(clusters)
}
