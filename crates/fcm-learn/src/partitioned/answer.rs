//! What partitions say of their rows, in a form that merges.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Result;

/// Exact sums count in 2⁻⁸⁰ths, which leaves room for totals up to 1e14.
const UNIT: f64 = (1_u128 << 80) as f64;

/// The answer to one [`Job`](super::Job), or to several together. The default says nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Each column's least and greatest value.
    pub(super) ranges: Vec<[f64; 2]>,
    /// Lists of sums by the question's own numbering. As integers they add up alike in any order.
    sums: BTreeMap<usize, Vec<i128>>,
    /// For each column, its squared steps; and its squares, less what the means of whole runs explain.
    pub(super) motion: Vec<[f64; 2]>,
    /// Each column's sum, in the runs that no one partition holds whole.
    pub(super) cut_runs: BTreeMap<usize, Vec<f64>>,
}

impl Answer {
    /// Both answers to one question, as one.
    ///
    /// # Errors
    /// If a sum overflows.
    pub fn merged(mut self, other: Self) -> Result<Self> {
        if self.ranges.is_empty() {
            (self.ranges, self.motion) = (other.ranges, other.motion);
        } else {
            for ([low, high], [least, most]) in self.ranges.iter_mut().zip(other.ranges) {
                (*low, *high) = (low.min(least), high.max(most));
            }
            let terms = other.motion.as_flattened();
            self.motion
                .as_flattened_mut()
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += term);
        }
        for (run, terms) in other.cut_runs {
            let sums = self.cut_runs.entry(run).or_insert_with(|| vec![0.0; terms.len()]);
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        for (list, terms) in other.sums {
            self.add_exactly(list, terms.into_iter().map(Some))?;
        }
        Ok(self)
    }

    pub(super) fn add(&mut self, list: usize, terms: impl Iterator<Item = f64>) -> Result<()> {
        self.add_exactly(
            list,
            terms.map(|term| (term.abs() < 1e14).then_some((term * UNIT) as i128)),
        )
    }

    /// Empty if nothing was added to that list.
    pub(super) fn sums(&self, list: usize) -> Vec<f64> {
        self.sums.get(&list).into_iter().flatten().map(|&sum| sum as f64 / UNIT).collect()
    }

    /// For each column, its squared steps, and its squares around each run's mean.
    pub(super) fn steps_and_spreads(&self, run_lengths: &[usize]) -> Vec<[f64; 2]> {
        let mut motion = self.motion.clone();
        for (&run, sums) in &self.cut_runs {
            for ([_, spread], sum) in motion.iter_mut().zip(sums) {
                *spread -= sum * sum / run_lengths[run] as f64;
            }
        }
        motion
    }

    fn add_exactly(
        &mut self,
        list: usize,
        terms: impl Iterator<Item = Option<i128>>,
    ) -> Result<()> {
        let sums = self.sums.entry(list).or_default();
        for (at, term) in terms.enumerate() {
            sums.resize(sums.len().max(at + 1), 0);
            let sum = term.and_then(|term| sums[at].checked_add(term));
            sums[at] = sum.ok_or(fcm_data::Error::Numerical)?;
        }
        Ok(())
    }
}
