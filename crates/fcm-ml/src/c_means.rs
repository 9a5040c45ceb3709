//! Bezdek's fuzzy c-means.
//!
//! ```
//! use fcm_ml::Samples;
//! use fcm_ml::c_means::FuzzyCMeans;
//!
//! let rows = Samples::from_rows(&[[0.0, 0.1], [0.1, 0.0], [4.0, 4.1], [4.1, 4.0]])?;
//! let clusters = FuzzyCMeans::new(2).fit(&rows)?;
//! assert_ne!(clusters.nearest(&[0.0, 0.0]), clusters.nearest(&[4.0, 4.0]));
//! assert!(clusters.partition_coefficient(&rows) > 0.99);
//! # Ok::<(), fcm_ml::Error>(())
//! ```

use fcm_data::{Error, Random, Result, Samples, argmax};
use serde::{Deserialize, Serialize};

use crate::support::check_range;

const FUZZIFIERS: [f64; 2] = [1.01, 10.0];

/// Minimises `Σ membership^fuzzifier · distance²` over rows and clusters. Scale the columns first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FuzzyCMeans {
    /// How many centres there are, from 1 to 1,000.
    pub clusters: usize,
    /// From 1.01, which is nearly crisp, to 10. In many dimensions the usual 2 makes all centres coincide.
    pub fuzzifier: f64,
    /// The most updates of the centres.
    pub rounds: usize,
    /// It stops once no centre moves by more than this along any axis.
    pub tolerance: f64,
    /// Seeds the first centres.
    pub seed: u64,
}

/// The centres of fuzzy clusters, which give any point its memberships.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FuzzyClusters {
    centres: Samples,
    fuzzifier: f64,
}

/// What one update of the centres did.
pub(crate) struct Update {
    /// The longest move of any centre along any axis.
    pub(crate) moved: f64,
    /// For each centre, how many equally weighted rows its weighted mean is worth.
    pub(crate) effective_rows: Vec<f64>,
}

impl FuzzyCMeans {
    /// So many clusters, with a fuzzifier of 2.
    pub fn new(clusters: usize) -> Self {
        Self {
            clusters,
            fuzzifier: 2.0,
            rounds: 100,
            tolerance: 1e-4,
            seed: fcm_core::DEFAULT_SEED,
        }
    }

    /// Begins from rows that lie far apart, drawn as in k-means++.
    ///
    /// # Errors
    /// If there is no row, a setting is out of range, or the squared distances overflow.
    pub fn fit(&self, rows: &Samples) -> Result<FuzzyClusters> {
        check_range("clusters", self.clusters as f64, [1.0, 1000.0])?;
        check_range("fuzzifier", self.fuzzifier, FUZZIFIERS)?;
        if rows.is_empty() {
            return Err(Error::Empty("row"));
        }
        let found = self.refine(self.first_centres(rows), rows.values());
        found.is_consistent().then_some(found).ok_or(Error::Numerical)
    }

    /// Goes on from given centres. The rows lie end to end.
    pub(crate) fn refine(&self, centres: Samples, rows: &[f64]) -> FuzzyClusters {
        let mut clusters = FuzzyClusters::new(centres, self.fuzzifier);
        for _ in 0..self.rounds {
            if clusters.update(rows).moved <= self.tolerance {
                break;
            }
        }
        clusters
    }

    fn first_centres(&self, rows: &Samples) -> Samples {
        let mut random = Random::new(self.seed);
        let (mut chosen, mut gaps) = (vec![random.below(rows.len())], vec![f64::MAX; rows.len()]);
        while chosen.len() < self.clusters {
            let latest = rows.row(chosen[chosen.len() - 1]);
            for (gap, row) in gaps.iter_mut().zip(rows.rows()) {
                *gap = gap.min(squared_distance(row, latest));
            }
            let mut left = random.uniform() * gaps.iter().sum::<f64>();
            let drawn = gaps.iter().position(|gap| {
                left -= gap;
                left < 0.0
            });
            chosen.push(drawn.unwrap_or_else(|| argmax(&gaps)));
        }
        rows.pick(&chosen)
    }
}

impl FuzzyClusters {
    pub(crate) fn new(centres: Samples, fuzzifier: f64) -> Self {
        Self { centres, fuzzifier }
    }

    /// Moves each centre to the weighted mean of the rows, which lie end to end.
    pub(crate) fn update(&mut self, rows: &[f64]) -> Update {
        let [count, width] = self.centres.shape();
        let (mut grades, mut sums) = (vec![0.0; count], Samples::zeros(count, width));
        let (mut totals, mut squares) = (vec![0.0; count], vec![0.0; count]);
        for row in rows.chunks_exact(width) {
            set_memberships(row, self.centres.values(), self.fuzzifier, &mut grades);
            for (cluster, sum) in sums.rows_mut().enumerate() {
                let weight = power(grades[cluster], self.fuzzifier);
                sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
                totals[cluster] += weight;
                squares[cluster] += weight * weight;
            }
        }
        let mut update = Update { moved: 0.0, effective_rows: vec![0.0; count] };
        for cluster in (0..count).filter(|&cluster| squares[cluster] != 0.0) {
            for (value, sum) in self.centres.row_mut(cluster).iter_mut().zip(sums.row(cluster)) {
                let mean = sum / totals[cluster];
                update.moved = update.moved.max((mean - *value).abs());
                *value = mean;
            }
            update.effective_rows[cluster] = totals[cluster].powi(2) / squares[cluster];
        }
        update
    }

    /// A row for each cluster.
    pub fn centres(&self) -> &Samples {
        &self.centres
    }

    /// For each row, its membership in each cluster. They sum to 1.
    pub fn memberships(&self, rows: &Samples) -> Samples {
        let mut all = Samples::zeros(rows.len(), self.centres.len());
        for (row, grades) in rows.rows().zip(all.rows_mut()) {
            set_memberships(row, self.centres.values(), self.fuzzifier, grades);
        }
        all
    }

    /// The cluster whose centre is nearest; of equal ones, the first.
    pub fn nearest(&self, point: &[f64]) -> usize {
        let distance = |cluster: &usize| squared_distance(point, self.centres.row(*cluster));
        (0..self.centres.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }

    /// The rows' mean sum of squared memberships: 1 for crisp clusters, and 1 over their number if they coincide.
    pub fn partition_coefficient(&self, rows: &Samples) -> f64 {
        let grades = self.memberships(rows);
        grades.values().iter().map(|grade| grade * grade).sum::<f64>() / rows.len() as f64
    }

    /// Whether it could have been fitted, which one from a damaged file may not.
    pub fn is_consistent(&self) -> bool {
        !self.centres.is_empty()
            && self.centres.values().iter().all(|value| value.is_finite())
            && (FUZZIFIERS[0]..=FUZZIFIERS[1]).contains(&self.fuzzifier)
    }
}

/// The centres lie end to end. Those on which the point lies share it equally.
pub(crate) fn set_memberships(point: &[f64], centres: &[f64], fuzzifier: f64, grades: &mut [f64]) {
    let mut nearest = f64::MAX;
    for (grade, centre) in grades.iter_mut().zip(centres.chunks_exact(point.len())) {
        *grade = squared_distance(point, centre).clamp(f64::MIN_POSITIVE, f64::MAX);
        nearest = nearest.min(*grade);
    }
    let (exponent, mut total) = ((fuzzifier - 1.0).recip(), 0.0);
    for grade in &mut *grades {
        *grade = power(nearest / *grade, exponent);
        total += *grade;
    }
    grades.iter_mut().for_each(|grade| *grade /= total);
}

pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The usual fuzzifier needs no `powf`, which would take most of the time.
#[inline]
fn power(base: f64, exponent: f64) -> f64 {
    match exponent {
        1.0 => base,
        2.0 => base * base,
        _ => base.powf(exponent),
    }
}
