use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decomposition, SearchSpace};

/// The details of the causal Haar wavelet, and the smooth rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Haar {
    /// The wavelet's levels. Validation chooses them, unless they are given.
    #[schemars(range(min = 1, max = 10))]
    #[serde(alias = "haar")]
    pub levels: usize,
}

impl Decomposition for Haar {
    fn count(self) -> usize {
        self.levels + 1
    }

    fn lead_in(self) -> usize {
        (1 << self.levels.min(20)) - 1
    }

    fn split(self, mut rest: Vec<f64>, _learned: &[f64]) -> Vec<Vec<f64>> {
        let mut concepts = Vec::new();
        for level in 0..self.levels {
            let difference = |row: usize| (rest[row] - rest[row.saturating_sub(1 << level)]) / 2.0;
            let details: Vec<_> = (0..rest.len()).map(difference).collect();
            rest.iter_mut().zip(&details).for_each(|(value, detail)| *value -= detail);
            concepts.push(details);
        }
        concepts.push(rest);
        concepts
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        ((1..=5).map(|levels| Self { levels }).collect(), &[2, 3, 5, 8])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_haar_wavelet_matches_a_hand_calculation() {
        let concepts = Haar { levels: 2 }.split(vec![1.0, 3.0, 8.0, 4.0], &[]);
        assert_eq!(concepts.iter().map(|concept| concept[3]).collect::<Vec<_>>(), [-2.0, 2.0, 4.0]);
    }
}
