//! Groups series that have no labels.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fcm_data::numeric::product;
use fcm_data::observer::{Watch, part, report};
use fcm_data::{Error, Result, Samples, argmax, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::concepts::stretch;
use super::euclidean::side_by_side;
use super::louvain::{louvain, renumbered};
use super::{SeriesMaps, WholeSeries};
use crate::c_means::squared_distance;
use crate::support::check_size;

/// Every pair is compared.
const MOST_SERIES: usize = 50_000;
const ROWS_AT_ONCE: usize = 256;

/// Joins each series to those with the nearest weights, and finds that graph's Louvain communities.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesClustering {
    /// How many others each series is joined to. By default it is the root of their number, up to 10.
    #[schemars(range(min = 1, max = 200))]
    pub neighbours: Option<usize>,
    /// The most clusters. Further ones are merged by Ward's criterion.
    #[schemars(range(min = 1))]
    pub clusters: Option<usize>,
    /// How each series is turned into maps.
    pub maps: SeriesMaps,
}

/// Which series belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct SeriesClusters {
    /// Each series' cluster, counted from 0 and from the largest.
    pub of_series: Vec<usize>,
    /// From -1 to 1: how much nearer each series is to the rest of its cluster than to the next cluster.
    pub silhouettes: Vec<f64>,
    /// For each cluster, the series nearest to its mean.
    pub typical: Vec<usize>,
}

impl SeriesClustering {
    /// Clusters series by their maps.
    ///
    /// # Errors
    /// As [`SeriesMaps::fit`], or for fewer than three series or more than 50,000.
    pub fn by_maps(&self, all: &[WholeSeries], watch: Watch<'_>) -> Result<SeriesClusters> {
        self.check(all)?;
        let (concepts, mut weights) = self.maps.fit(all, &mut part(watch, 0.0..0.6))?;
        let factors = concepts.balancing_factors(&weights);
        stretch(&mut weights, &factors);
        self.of_points(weights, &mut part(watch, 0.6..1.0))
    }

    /// The baseline: the same by the distance of [`NearestSeries`](super::NearestSeries).
    ///
    /// # Errors
    /// As [`by_maps`](Self::by_maps).
    pub fn by_values(&self, all: &[WholeSeries], watch: Watch<'_>) -> Result<SeriesClusters> {
        self.check(all)?;
        self.of_points(side_by_side(all)?, watch)
    }

    fn check(&self, all: &[WholeSeries]) -> Result<()> {
        params::check(self)?;
        if all.len() < 3 {
            return Err(Error::Unsupported("clustering needs three series or more".into()));
        }
        check_size("series to cluster", all.len(), MOST_SERIES)
    }

    fn of_points(&self, mut points: Samples, watch: Watch<'_>) -> Result<SeriesClusters> {
        // Distances come from products, which are accurate only near 0.
        let centre = points.means();
        for row in points.rows_mut() {
            row.iter_mut().zip(&centre).for_each(|(value, mean)| *value -= mean);
        }
        let neighbours = self.neighbours.unwrap_or(points.len().isqrt().min(10));
        let edges = nearest_edges(&points, neighbours, &mut part(watch, 0.0..0.5))?;
        let mut clusters = Cluster::all(&points, &louvain(points.len(), &edges).of_node);
        merge(&mut clusters, self.clusters.unwrap_or(usize::MAX));
        clusters.sort_by_key(|cluster| Reverse(cluster.members.len()));
        let mut of_series = vec![0; points.len()];
        for (number, cluster) in clusters.iter().enumerate() {
            cluster.members.iter().for_each(|&member| of_series[member] = number);
        }
        let silhouettes = silhouettes(&points, &of_series, &clusters, &mut part(watch, 0.5..1.0))?;
        let typical = clusters.iter().map(|cluster| cluster.typical(&points)).collect();
        Ok(SeriesClusters { of_series, silhouettes, typical })
    }
}

/// How well two groupings of the same things agree: 1 if they are the same, and about 0 by chance.
pub fn adjusted_rand_index(first: &[usize], second: &[usize]) -> f64 {
    let pairs_alike = |key: fn(usize, usize) -> (usize, usize)| {
        let mut counts = BTreeMap::<_, f64>::new();
        first.iter().zip(second).for_each(|(&a, &b)| *counts.entry(key(a, b)).or_default() += 1.0);
        counts.values().map(|count| count * (count - 1.0) / 2.0).sum::<f64>()
    };
    let (in_first, in_second) = (pairs_alike(|a, _| (a, 0)), pairs_alike(|_, b| (0, b)));
    let expected = in_first * in_second / pairs_alike(|_, _| (0, 0)).max(1.0);
    let room = in_first.midpoint(in_second) - expected;
    if room > 0.0 { (pairs_alike(|a, b| (a, b)) - expected) / room } else { 1.0 }
}

struct Cluster {
    members: Vec<usize>,
    mean: Vec<f64>,
}

impl Cluster {
    fn all(points: &Samples, labels: &[usize]) -> Vec<Self> {
        let (labels, count) = renumbered(labels);
        let mut members = vec![Vec::new(); count];
        labels.iter().enumerate().for_each(|(point, &label)| members[label].push(point));
        let cluster = |members: Vec<usize>| Self { mean: points.pick(&members).means(), members };
        members.into_iter().map(cluster).collect()
    }

    fn typical(&self, points: &Samples) -> usize {
        let nearness = |&member: &usize| -squared_distance(points.row(member), &self.mean);
        self.members[argmax(&self.members.iter().map(nearness).collect::<Vec<_>>())]
    }

    /// By how much merging the two raises the sum of squares within clusters.
    fn merging_cost(&self, other: &Self) -> f64 {
        let [a, b] = [self, other].map(|cluster| cluster.members.len() as f64);
        a * b / (a + b) * squared_distance(&self.mean, &other.mean)
    }

    fn absorb(&mut self, other: Self) {
        let share = other.members.len() as f64 / (self.members.len() + other.members.len()) as f64;
        self.mean.iter_mut().zip(other.mean).for_each(|(own, new)| *own += share * (new - *own));
        self.members.extend(other.members);
    }
}

/// Each cluster remembers its cheapest partner. Under Ward's criterion, merging two others cannot give a cheaper one.
fn merge(clusters: &mut Vec<Cluster>, most: usize) {
    if clusters.len() <= most {
        return;
    }
    let mut left: BTreeMap<_, _> = std::mem::take(clusters).into_iter().enumerate().collect();
    let mut partners = BTreeMap::<usize, (f64, usize)>::new();
    while left.len() > most {
        for (&id, cluster) in &left {
            partners.entry(id).or_insert_with(|| {
                let others = left.iter().filter(|(other, _)| **other != id);
                let costs = others.map(|(&other, with)| (cluster.merging_cost(with), other));
                costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::MAX, id))
            });
        }
        let cheapest = partners.iter().min_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
        let Some((&kept, &(_, gone))) = cheapest else { break };
        if let Some((other, cluster)) = left.remove(&gone).zip(left.get_mut(&kept)) {
            cluster.absorb(other);
        }
        partners
            .retain(|id, (_, partner)| ![*id, *partner].iter().any(|&x| x == kept || x == gone));
    }
    clusters.extend(left.into_values());
}

fn nearest_edges(points: &Samples, neighbours: usize, watch: Watch<'_>) -> Result<Vec<[usize; 2]>> {
    let (mut edges, neighbours) = (Vec::new(), neighbours.min(points.len() - 1));
    each_points_distances(points, watch, |point, distances| {
        let mut others: Vec<_> = (0..points.len()).filter(|&other| other != point).collect();
        let by_distance =
            |a: &usize, b: &usize| distances[*a].total_cmp(&distances[*b]).then(a.cmp(b));
        others.select_nth_unstable_by(neighbours - 1, by_distance);
        edges.extend(others[..neighbours].iter().map(|&other| [point, other]));
    })?;
    Ok(edges)
}

/// It is 0 for a point that is alone, and where there is one cluster.
fn silhouettes(
    points: &Samples,
    labels: &[usize],
    clusters: &[Cluster],
    watch: Watch<'_>,
) -> Result<Vec<f64>> {
    let mut all = vec![0.0; points.len()];
    each_points_distances(points, watch, |point, distances| {
        let sum = |cluster: &Cluster| cluster.members.iter().map(|&to| distances[to]).sum::<f64>();
        let own = &clusters[labels[point]];
        let within = sum(own) / (own.members.len() - 1) as f64;
        let others = clusters.iter().enumerate().filter(|(label, _)| *label != labels[point]);
        let means = others.map(|(_, other)| sum(other) / other.members.len() as f64);
        let next = means.fold(f64::INFINITY, f64::min);
        let silhouette = (next - within) / next.max(within);
        all[point] = if silhouette.is_finite() { silhouette } else { 0.0 };
    })?;
    Ok(all)
}

/// Hands over each point's distance to all, without holding those of every pair.
fn each_points_distances(
    points: &Samples,
    watch: Watch<'_>,
    mut visit: impl FnMut(usize, &[f64]),
) -> Result<()> {
    let squares: Vec<f64> = points.rows().map(|row| row.iter().map(|x| x * x).sum()).collect();
    for first in (0..points.len()).step_by(ROWS_AT_ONCE) {
        report(watch, first as f64 / points.len() as f64)?;
        let some = points.view().subrows(first, ROWS_AT_ONCE.min(points.len() - first));
        let mut products = product(points.view(), some.transpose());
        for point in first..first + some.nrows() {
            let distances = products.col_as_slice_mut(point - first);
            for (value, other) in distances.iter_mut().zip(&squares) {
                *value = (squares[point] + other - 2.0 * *value).max(0.0).sqrt();
            }
            distances[point] = 0.0;
            visit(point, distances);
        }
    }
    Ok(())
}
