//! Tells when the relation has changed, by a cumulative sum of the evidence in the errors.

use serde::{Deserialize, Serialize};

use super::loss::{LEAST_NOISE, Loss};
use super::{Memory, error_rate};
use crate::vector::dot;

/// The evidence counts once the usual error rests on so many rows.
const LEAST_AGE: f64 = 30.0;
/// A change is taken to multiply the variance of a number's error by this.
const VARIANCE_RATIO: f64 = 4.0;
/// A squared error counts as at most so many usual ones: in the evidence, and in the usual error itself.
const MOST_SURPRISE: f64 = 16.0;
const MOST_CREEP: f64 = 6.0;
/// The evidence that sounds it for numbers. It is high, since real errors come in bursts.
const NUMBER_EVIDENCE: f64 = 45.0;
/// Chance seldom gives this much, so a change is dated from here, and no row from before it is kept.
const NUMBER_ONSET: f64 = 5.0;
/// The evidence that sounds it for classes. There it grows with the logarithm of the age, so that false alarms grow ever rarer.
const CLASS_EVIDENCE: f64 = 6.5;
/// A change is taken to spoil this share of the classes that were right. At least so many are usually wrong.
const MORE_WRONG: f64 = 0.15;
const LEAST_WRONG: f64 = 0.02;
/// So many last rows lie on new ground if an input's mean is two deviations from that of the earlier ones.
const LAST_ROWS: usize = 10;
const ROWS_BETWEEN: usize = 20;
const LEAST_EARLIER_ROWS: usize = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Alarm {
    /// The usual squared error, or the share of wrong classes.
    pub(super) usual: f64,
    /// The log of the likelihood ratio for a change, since it was last 0.
    evidence: f64,
    /// The rows since the onset of that change.
    rows: f64,
}

impl Alarm {
    /// Takes a row's squared error, or 1 for a wrong class. If it sounds, it gives the rows since the change.
    pub(super) fn hear(&mut self, loss: Loss, error: f64, age: f64) -> Option<usize> {
        let is_young = age < LEAST_AGE;
        let (evidence, threshold, counted) = match loss {
            Loss::Squares => {
                let usual = self.usual.max(LEAST_NOISE);
                let surprise = (error / usual).min(MOST_SURPRISE);
                let evidence = surprise * (1.0 - VARIANCE_RATIO.recip()) - VARIANCE_RATIO.ln();
                let counted = if is_young { error } else { error.min(MOST_CREEP * usual) };
                (evidence / 2.0, NUMBER_EVIDENCE, counted)
            }
            Loss::CrossEntropy => {
                let usual = self.usual.clamp(LEAST_WRONG, 0.9);
                let changed = usual + MORE_WRONG * (1.0 - usual);
                let ratio =
                    if error > 0.0 { changed / usual } else { (1.0 - changed) / (1.0 - usual) };
                (ratio.ln(), CLASS_EVIDENCE + 1.5 * (age / 1000.0).ln_1p(), error)
            }
        };
        self.usual += error_rate(age) * (counted - self.usual);
        self.evidence = if is_young { 0.0 } else { (self.evidence + evidence).max(0.0) };
        let onset = if loss == Loss::Squares { NUMBER_ONSET } else { 0.0 };
        self.rows = if self.evidence > onset { self.rows + 1.0 } else { 0.0 };
        (self.evidence > threshold).then(|| {
            self.evidence = 0.0;
            std::mem::take(&mut self.rows) as usize
        })
    }
}

/// Whether the last rows lie where the earlier ones do not, so that those may still hold.
pub(super) fn is_new_ground(memory: &Memory, inputs: usize) -> bool {
    let is_far = |input: usize| {
        let values: Vec<_> = memory.rows().rev().map(|row| row[input]).collect();
        let Some(earlier) = values.get(LAST_ROWS + ROWS_BETWEEN..) else { return false };
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let (centre, count) = (mean(earlier), earlier.len());
        let variance = dot(earlier, earlier) / count as f64 - centre * centre;
        let distance = mean(&values[..LAST_ROWS]) - centre;
        // One row of a rare level moves the mean by many deviations, so most of the rows must be far.
        let far =
            values[..LAST_ROWS].iter().filter(|&value| (value - centre).powi(2) > variance + 1e-9);
        count > LEAST_EARLIER_ROWS
            && distance.powi(2) > 4.0 * variance
            && 2 * far.count() >= LAST_ROWS
    };
    (0..inputs).any(is_far)
}
