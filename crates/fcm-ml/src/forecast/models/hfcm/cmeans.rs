use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decomposition, SearchSpace};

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
        let mut centres: Vec<_> = (0..self.clusters).map(evenly).collect();
        for _ in 0..50 {
            let (mut sums, mut weights) = (vec![0.0; self.clusters], vec![0.0; self.clusters]);
            for &value in values {
                for (cluster, grade) in memberships(value, &centres).into_iter().enumerate() {
                    sums[cluster] += grade * grade * value;
                    weights[cluster] += grade * grade;
                }
            }
            for cluster in (0..self.clusters).filter(|&cluster| weights[cluster] > 0.0) {
                centres[cluster] = sums[cluster] / weights[cluster];
            }
        }
        Ok(centres)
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
    let distances = || centres.iter().map(|centre| (value - centre).abs().max(1e-300));
    let nearest = distances().fold(f64::MAX, f64::min);
    let mut grades: Vec<_> = distances().map(|distance| (nearest / distance).powi(2)).collect();
    let total: f64 = grades.iter().sum();
    grades.iter_mut().for_each(|grade| *grade /= total);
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
