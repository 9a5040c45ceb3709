use fcm_data::Samples;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decomposition, SearchSpace};
use crate::c_means::{FuzzyCMeans, set_memberships};

/// A value's memberships in the clusters of fuzzy c-means, with the usual fuzzifier of 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CMeans {
    /// The clusters of each column. Validation chooses them, unless they are given.
    #[schemars(range(min = 2, max = 30))]
    pub clusters: usize,
}

impl Decomposition for CMeans {
    fn count(self) -> usize {
        self.clusters
    }

    fn learned_count(self) -> usize {
        self.clusters
    }

    fn learn(self, _rows: &[f64], values: &[f64]) -> fcm_data::Result<Vec<f64>> {
        let low = values.iter().copied().fold(f64::MAX, f64::min);
        let high = values.iter().copied().fold(f64::MIN, f64::max);
        let evenly = |cluster| low + (high - low) * (cluster as f64 + 0.5) / self.clusters as f64;
        let first = Samples::from_fn(self.clusters, 1, |cluster, _| evenly(cluster));
        let c_means = FuzzyCMeans { rounds: 50, tolerance: 0.0, ..FuzzyCMeans::new(self.clusters) };
        Ok(c_means.refine(first, values).centres().values().to_vec())
    }

    fn split(self, window: Vec<f64>, centres: &[f64]) -> Vec<Vec<f64>> {
        let rows: Vec<_> = window.iter().map(|&value| memberships(value, centres)).collect();
        (0..self.clusters).map(|cluster| rows.iter().map(|row| row[cluster]).collect()).collect()
    }

    fn join(self, concepts: &[f64], centres: &[f64]) -> f64 {
        let grades = || concepts.iter().map(|grade| grade.max(1e-12));
        grades().zip(centres).map(|(grade, centre)| grade * centre).sum::<f64>()
            / grades().sum::<f64>()
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        (vec![Self { clusters: 5 }, Self { clusters: 10 }], &[1, 2, 5])
    }
}

fn memberships(value: f64, centres: &[f64]) -> Vec<f64> {
    let mut grades = vec![0.0; centres.len()];
    set_memberships(&[value], centres, 2.0, &mut grades);
    grades
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn c_means_finds_two_groups() {
        let c_means = CMeans { clusters: 2 };
        let centres = c_means.learn(&[], &[0.9, 1.0, 1.1, 4.9, 5.0, 5.1]).unwrap();
        assert!((centres[0] - 1.0).abs() < 1e-3 && (centres[1] - 5.0).abs() < 1e-3);
        assert!((c_means.split(vec![2.0], &centres)[0][0] - 0.9).abs() < 1e-3);
    }
}
