//! An output's sets, measured once at the points between which they are taken as straight.

use std::sync::OnceLock;

use super::{Aggregation, TNorm, Variable};

/// The equal steps at which an output set is measured, besides its terms' corners.
const STEPS: usize = 1000;
/// The degrees that all outputs of a rule base keep. Beyond that they are measured for each row.
const MOST_KEPT: usize = 20_000_000;

#[derive(Debug)]
pub(super) struct Outline<'a> {
    output: &'a Variable,
    most_kept: usize,
    measured: OnceLock<Measured>,
}

#[derive(Debug)]
struct Measured {
    values: Vec<f64>,
    /// For each term, its degree at each value.
    degrees: Vec<OnceLock<Vec<f64>>>,
}

impl<'a> Outline<'a> {
    /// For one of so many outputs. Nothing is measured until it is needed.
    pub(super) fn new(output: &'a Variable, outputs: usize) -> Self {
        Self { output, most_kept: MOST_KEPT / outputs, measured: OnceLock::new() }
    }

    /// The `[value, degree]` points of these terms, each cut at its degree, and then joined.
    pub(super) fn joined(
        &self,
        cuts: impl Iterator<Item = (usize, f64, TNorm)>,
        aggregation: Aggregation,
    ) -> Vec<[f64; 2]> {
        let Measured { values, degrees } = self.measured.get_or_init(|| self.measure());
        let (mut joined, is_kept) =
            (vec![0.0; values.len()], values.len() * degrees.len() <= self.most_kept);
        for (term, strength, implication) in cuts {
            let (set, passing) = (&self.output.terms[term].1, OnceLock::new());
            let own = if is_kept { &degrees[term] } else { &passing };
            let own =
                own.get_or_init(|| values.iter().map(|&value| set.membership(value)).collect());
            for (sum, &degree) in joined.iter_mut().zip(own) {
                *sum = aggregation.apply(*sum, implication.apply(strength, degree));
            }
        }
        values.iter().zip(joined).map(|(&value, degree)| [value, degree]).collect()
    }

    fn measure(&self) -> Measured {
        let [low, high] = self.output.reach().unwrap_or_default();
        // A point just beside each corner keeps an upright side upright.
        let corners = self.output.terms.iter().flat_map(|(_, set)| set.corners());
        let mut values: Vec<_> =
            corners.flat_map(|corner| [corner.next_down(), corner, corner.next_up()]).collect();
        values.extend((0..=STEPS).map(|step| low + (high - low) * step as f64 / STEPS as f64));
        values.retain(|value| (low..=high).contains(value));
        values.sort_unstable_by(f64::total_cmp);
        Measured { values, degrees: self.output.terms.iter().map(|_| OnceLock::new()).collect() }
    }
}
