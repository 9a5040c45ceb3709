//! Ways to turn one column into several concepts, and back.

use fcm_data::Result;
use serde::{Deserialize, Serialize};

use super::emd;
use crate::support::check_range;

/// Sifting needs several swings to work on.
const EMD_WINDOW: usize = 32;

/// How a high-order map turns each column into concepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concepts {
    /// The column itself.
    Columns,
    /// So many levels of the causal Haar wavelet, from 1 to 10, and the smooth rest.
    Haar(usize),
    /// So many empirical modes, from 1 to 10, and the residue. Built from a description alone.
    Modes(usize),
    /// Its memberships in so many clusters of fuzzy c-means, from 2 to 30. Built from a description alone.
    Clusters(usize),
}

/// [`Concepts`], fitted to one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Splitter {
    concepts: Concepts,
    /// The clusters' centres, if it has any.
    centres: Vec<f64>,
}

impl Concepts {
    /// The forecaster's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Columns => "hfcm",
            Self::Haar(_) => "wavelet-hfcm",
            Self::Modes(_) => "emd-hfcm",
            Self::Clusters(_) => "cmeans-hfcm",
        }
    }

    /// The concepts of one column.
    pub(super) fn count(self) -> Result<usize> {
        match self {
            Self::Columns => Ok(1),
            Self::Haar(parts) | Self::Modes(parts) => {
                check_range("the number of parts", parts as f64, [1.0, 10.0]).map(|()| parts + 1)
            }
            Self::Clusters(count) => {
                check_range("the number of clusters", count as f64, [2.0, 30.0]).map(|()| count)
            }
        }
    }

    /// The rows that give the concepts of the last `order`.
    pub(super) fn look_back(self, order: usize) -> usize {
        match self {
            Self::Haar(levels) => order.saturating_add((1 << levels.min(20)) - 1),
            Self::Modes(_) => order.saturating_add(EMD_WINDOW),
            Self::Columns | Self::Clusters(_) => order,
        }
    }
}

impl Splitter {
    pub(super) fn new(concepts: Concepts, values: &[f64]) -> Self {
        let centres = if let Concepts::Clusters(count) = concepts {
            c_means(values, count)
        } else {
            Vec::new()
        };
        Self { concepts, centres }
    }

    pub(super) fn is_for(&self, concepts: Concepts) -> bool {
        self.concepts == concepts
            && self.centres.len()
                == if let Concepts::Clusters(count) = concepts { count } else { 0 }
    }

    /// Each concept along a window. A wavelet's values hold only where the window reaches back far enough.
    pub(super) fn split(&self, mut values: Vec<f64>) -> Vec<Vec<f64>> {
        let mut parts = Vec::new();
        match self.concepts {
            Concepts::Columns => {}
            Concepts::Haar(levels) => parts.extend((0..levels).map(|level| {
                let detail: Vec<_> = (0..values.len())
                    .map(|at| (values[at] - values[at.saturating_sub(1 << level)]) / 2.0)
                    .collect();
                values.iter_mut().zip(&detail).for_each(|(own, detail)| *own -= detail);
                detail
            })),
            Concepts::Modes(count) => parts.extend((0..count).map(|_| emd::take_mode(&mut values))),
            Concepts::Clusters(count) => {
                let all: Vec<_> =
                    values.iter().map(|&own| memberships(own, &self.centres)).collect();
                return (0..count)
                    .map(|cluster| all.iter().map(|own| own[cluster]).collect())
                    .collect();
            }
        }
        parts.push(values);
        parts
    }

    /// The value that these concepts stand for.
    pub(super) fn join(&self, parts: &[f64]) -> f64 {
        if self.centres.is_empty() {
            return parts.iter().sum();
        }
        let shares = || parts.iter().map(|own| own.max(1e-12));
        shares().zip(&self.centres).map(|(share, centre)| share * centre).sum::<f64>()
            / shares().sum::<f64>()
    }
}

/// With the usual fuzzifier of 2, from centres that are evenly spread.
fn c_means(values: &[f64], count: usize) -> Vec<f64> {
    let (low, high) =
        values.iter().fold((f64::MAX, f64::MIN), |(low, high), &own| (low.min(own), high.max(own)));
    let mut centres: Vec<_> =
        (0..count).map(|at| low + (high - low) * (at as f64 + 0.5) / count as f64).collect();
    for _ in 0..50 {
        let mut sums = vec![[0.0; 2]; count];
        for &value in values {
            let each = sums.iter_mut().zip(memberships(value, &centres));
            each.for_each(|(sum, share)| {
                *sum = [sum[0] + share * share * value, sum[1] + share * share]
            });
        }
        centres
            .iter_mut()
            .zip(sums)
            .filter(|own| own.1[1] > 0.0)
            .for_each(|(centre, [sum, weight])| *centre = sum / weight);
    }
    centres
}

fn memberships(value: f64, centres: &[f64]) -> Vec<f64> {
    let apart = || centres.iter().map(|centre| (value - centre).abs().max(1e-300));
    let nearest = apart().fold(f64::MAX, f64::min);
    let total: f64 = apart().map(|own| (nearest / own).powi(2)).sum();
    apart().map(|own| (nearest / own).powi(2) / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_haar_wavelet_matches_a_hand_calculation() {
        let parts = Splitter::new(Concepts::Haar(2), &[]).split(vec![1.0, 3.0, 8.0, 4.0]);
        assert_eq!(parts.iter().map(|own| own[3]).collect::<Vec<_>>(), [-2.0, 2.0, 4.0]);
    }

    #[test]
    fn c_means_finds_two_groups() {
        let splitter = Splitter::new(Concepts::Clusters(2), &[0.9, 1.0, 1.1, 4.9, 5.0, 5.1]);
        assert!(
            (splitter.centres[0] - 1.0).abs() < 1e-3 && (splitter.centres[1] - 5.0).abs() < 1e-3
        );
        assert!((splitter.split(vec![2.0])[0][0] - 0.9).abs() < 1e-3);
    }
}
