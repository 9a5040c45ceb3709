//! Sums in which no person has more weight than any other, which is what noise can hide.

use super::Privacy;
use super::coding::{Coding, FRACTION_BITS};
use super::noise::Noise;
use crate::Result;

/// A person's sums have a length of at most 2³⁰, as integers.
const GRID_BITS: u32 = 30;
const GRID: f64 = (1_u64 << GRID_BITS) as f64;
/// What each person adds to the last sum, so that the collector can tell roughly how many there are.
pub(super) const HEAD: f64 = 0.125;

#[derive(Clone, Debug)]
pub(super) struct People {
    /// Those of the person at hand, as in a block.
    pub(super) sums: Vec<f64>,
    total: Vec<i64>,
    /// How many of a block's first sums the fit needs. The others are spent on nothing.
    needed: usize,
    pub(super) count: usize,
}

impl People {
    pub(super) fn new(coding: &Coding) -> Self {
        let len = coding.block_len();
        Self {
            sums: vec![0.0; len],
            total: vec![0; len],
            needed: len - 1 - coding.size(),
            count: 0,
        }
    }

    /// Divides the person's sums by their length, and adds them to the total.
    pub(super) fn end_person(&mut self) {
        let sums = &self.sums[..self.needed];
        let mut lanes = [0.0; 8];
        for chunk in sums.chunks(lanes.len()) {
            lanes.iter_mut().zip(chunk).for_each(|(lane, sum)| *lane += sum * sum);
        }
        let length = lanes.iter().sum::<f64>().sqrt();
        if length.is_normal() {
            // The cast cuts toward 0, and the margin covers any rounding in the length.
            let factor = GRID * (1.0 - HEAD * HEAD).sqrt() * (1.0 - 1e-9) / length;
            self.total
                .iter_mut()
                .zip(sums)
                .for_each(|(total, sum)| *total += (sum * factor) as i64);
            self.total.last_mut().into_iter().for_each(|heads| *heads += (HEAD * GRID) as i64);
            self.count += 1;
        }
        self.sums.fill(0.0);
    }

    /// The total with fresh noise on every sum, as a block.
    pub(super) fn release(&self, privacy: Privacy) -> Result<Vec<i128>> {
        let mut noise = Noise::new((privacy.deviation()? * GRID).ceil() as u64)?;
        let noisy = |&sum: &i64| (i128::from(sum) + noise.sample()) << (FRACTION_BITS - GRID_BITS);
        Ok(self.total.iter().map(noisy).collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{Summing, Terms};
    use super::*;
    use crate::{ConceptRange, Scale};

    fn wild() -> impl Strategy<Value = f64> {
        let special = [0.0, 1.0, -1e308, 1e308, 5e-324, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
        prop_oneof![0.0..1.0, -1e9..1e9, prop::sample::select(special.to_vec())]
    }

    /// Each person has runs, and each run has rows of two values.
    fn total(terms: &Terms, people: &[Vec<Vec<[f64; 2]>>]) -> Vec<i64> {
        let mut summing = Summing::new(terms, &terms.names()).unwrap();
        for (at, run) in people.iter().flat_map(|runs| runs.iter().enumerate()) {
            summing.begin_run(at == 0).unwrap();
            summing.push(run.as_flattened()).unwrap();
        }
        summing.people().total.clone()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn one_person_moves_the_sums_by_at_most_one(
            people in prop::collection::vec(
                prop::collection::vec(prop::collection::vec([wild(), wild()], 1..150), 1..4), 1..4),
            place in any::<prop::sample::Index>(),
            order in 1..3_usize,
            rule in prop::sample::select(&fcm_core::rule::NAMES[..]),
            scale in prop::sample::select(&[Scale::Middle, Scale::None][..]),
        ) {
            let ranges = ["a", "b"].map(|name| ConceptRange::new(name, [0.0, 1.0])).into();
            let (rule, privacy) = (fcm_core::Named::new(rule), Some(Privacy::new(1.0)));
            let terms = Terms { order, scale, rule, privacy, ..Terms::new(ranges) };
            let mut others = people.clone();
            let absent = others.remove(place.index(people.len()));
            let moves = total(&terms, &people).into_iter().zip(total(&terms, &others));
            let square: i128 = moves.map(|(with, without)| i128::from(with - without).pow(2)).sum();
            prop_assert!(square <= 1 << (2 * GRID_BITS));
            let has_step = absent.iter().any(|run| run.len() > order);
            prop_assert_eq!((square as f64).sqrt() > 0.999 * GRID, has_step);
        }
    }
}
