use fcm_data::observer::unwatched;
use fcm_data::{Bounds, Result, Samples};
use fcm_learn::gradient::LossFunction;
use serde::{Deserialize, Serialize};

use crate::support::{leave_vectors, minimise, softmax};

/// Below about this score, its logarithm goes over into a straight line.
const FLOOR: f64 = 0.05;

/// Probabilities from ridge scores: the softmax of `linear * score + logarithmic * ln(score)`.
///
/// Such scores estimate probabilities already where classes overlap, and act like margins where they
/// do not. Both factors are at least 0, so the most probable class is the one with the greatest score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Calibration {
    linear: f64,
    logarithmic: f64,
}

/// The cross-entropy of the two factors.
struct CrossEntropy {
    /// Each score's two terms, row by row.
    terms: Vec<[f64; 2]>,
    labels: Vec<usize>,
}

impl Calibration {
    /// The scores must come from fits that did not see their rows.
    pub(super) fn fit(scores: &Samples, labels: impl Iterator<Item = usize>) -> Result<Self> {
        leave_vectors();
        let mut loss = CrossEntropy {
            terms: scores.values().iter().map(|&score| terms(score)).collect(),
            labels: labels.collect(),
        };
        let bounds =
            [Bounds::new(1e-3, f64::INFINITY).unwrap_or(Bounds::POSITIVE), Bounds::POSITIVE];
        let found = minimise(&mut loss, &[2.0, 0.7], &bounds, 30, unwatched())?;
        Ok(Self { linear: found[0], logarithmic: found[1] })
    }

    pub(super) fn apply(&self, scores: &mut [f64]) {
        for score in scores.iter_mut() {
            let [plain, logarithm] = terms(*score);
            *score = self.linear * plain + self.logarithmic * logarithm;
        }
        softmax(scores);
    }
}

fn terms(score: f64) -> [f64; 2] {
    [score, (score / FLOOR).asinh()]
}

impl LossFunction for CrossEntropy {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let (rows, classes) = (self.labels.len() as f64, self.terms.len() / self.labels.len());
        // As Platt does: even if every row is right, the next one may not be.
        let smoothing = 1.0 / (rows + 2.0);
        let (mut loss, mut shares) = (0.0, vec![0.0; classes]);
        gradient.fill(0.0);
        for (terms, &label) in self.terms.chunks(classes).zip(&self.labels) {
            let logit = |pair: &[f64; 2]| point[0] * pair[0] + point[1] * pair[1];
            shares.iter_mut().zip(terms).for_each(|(share, pair)| *share = logit(pair));
            softmax(&mut shares);
            let likeliest = fcm_data::argmax(&shares);
            loss += (logit(&terms[likeliest]) - shares[likeliest].ln()) / rows;
            for (class, (share, pair)) in shares.iter().zip(terms).enumerate() {
                let wanted =
                    if class == label { 1.0 - smoothing } else { smoothing / (classes - 1) as f64 };
                loss -= wanted * logit(pair) / rows;
                (0..2).for_each(|at| gradient[at] += (share - wanted) * pair[at] / rows);
            }
        }
        loss
    }
}

#[test]
fn the_gradient_is_exact() {
    let terms = [0.9, 0.2, -0.1, 0.3, 0.3, 0.4].map(terms).into();
    crate::support::assert_gradient(
        &mut CrossEntropy { terms, labels: vec![0, 1] },
        vec![1.5, 0.4],
    );
}
