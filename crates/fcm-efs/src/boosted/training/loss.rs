//! What boosting minimises.

use std::ops::Range;

use super::chunk::{Chunk, ROWS, each, exp, greater, ln, total};

/// One problem's targets, with the rows' weights. A row that only pads a chunk weighs 0.
pub(super) struct Loss<'a> {
    pub(super) kind: Kind,
    /// A number in standard deviations from its mean, or a class's index.
    pub(super) targets: Vec<Chunk>,
    pub(super) weights: &'a [Chunk],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Squared,
    /// One score: the log-odds of the second class.
    Logistic,
    /// A score for each of so many classes.
    Softmax(usize),
}

/// For each output, a score for each row.
pub(super) type Scores = Vec<Vec<Chunk>>;

/// For one output and some rows: the loss's negative gradient and its second derivative, both weighted.
#[derive(Clone, Default)]
pub(super) struct Slopes {
    pub(super) residuals: Vec<Chunk>,
    pub(super) hessians: Vec<Chunk>,
}

impl Loss<'_> {
    pub(super) fn outputs(&self) -> usize {
        if let Kind::Softmax(classes) = self.kind { classes } else { 1 }
    }

    /// The best constant scores for these chunks.
    pub(super) fn intercepts(&self, chunks: &[usize]) -> Vec<f64> {
        let sum = |value: &dyn Fn(f32) -> f32| -> f64 {
            let weighted =
                |&at: &usize| each(|row| self.weights[at][row] * value(self.targets[at][row]));
            chunks.iter().map(|at| total(&weighted(at))).sum()
        };
        // Half a row keeps a class possible that only the held-out rows have.
        let log_count = |class: usize| {
            f64::from(ln(sum(&|target| f32::from(target == class as f32)) as f32 + 0.5))
        };
        match self.kind {
            Kind::Squared => vec![sum(&|target| target) / sum(&|_| 1.0).max(1e-9)],
            Kind::Logistic => vec![log_count(1) - log_count(0)],
            Kind::Softmax(classes) => {
                let logs: Vec<_> = (0..classes).map(log_count).collect();
                let mean = logs.iter().sum::<f64>() / classes as f64;
                logs.iter().map(|log| log - mean).collect()
            }
        }
    }

    /// Fills `slopes` for the `chunks`. `place` gives the index of the n-th of them among the `scores`.
    #[inline(always)]
    pub(super) fn slopes(
        &self,
        scores: &Scores,
        chunks: &[usize],
        place: impl Fn(usize) -> usize,
        slopes: &mut [Slopes],
    ) {
        for slopes in slopes.iter_mut() {
            slopes.residuals.resize(chunks.len(), [0.0; ROWS]);
            slopes.hessians.resize(chunks.len(), [0.0; ROWS]);
        }
        for (nth, &chunk) in chunks.iter().enumerate() {
            let (targets, weights, at) = (&self.targets[chunk], &self.weights[chunk], place(nth));
            let normaliser = self.log_normaliser(scores, at);
            for (output, (slopes, scores)) in slopes.iter_mut().zip(scores).enumerate() {
                let scores = &scores[at];
                if self.kind == Kind::Squared {
                    slopes.residuals[nth] = each(|row| weights[row] * (targets[row] - scores[row]));
                    slopes.hessians[nth] = *weights;
                    continue;
                }
                let class = if self.kind == Kind::Logistic { 1.0 } else { output as f32 };
                let chances = each(|row| exp(scores[row] - normaliser[row]));
                slopes.residuals[nth] =
                    each(|row| weights[row] * (f32::from(targets[row] == class) - chances[row]));
                slopes.hessians[nth] =
                    each(|row| weights[row] * greater(chances[row] * (1.0 - chances[row]), 1e-6));
            }
        }
    }

    /// The weighted sum of squared errors, or of log-losses. `scores` begin at the chunk `first`.
    #[inline(always)]
    pub(super) fn sum(&self, scores: &Scores, first: usize, chunks: Range<usize>) -> f64 {
        let mut sum = 0.0;
        for chunk in chunks {
            let (targets, at) = (&self.targets[chunk], chunk - first);
            let mut losses = self.log_normaliser(scores, at);
            for (output, scores) in scores.iter().enumerate() {
                let scores = &scores[at];
                losses = match self.kind {
                    Kind::Squared => {
                        each(|row| (targets[row] - scores[row]) * (targets[row] - scores[row]))
                    }
                    Kind::Logistic => each(|row| losses[row] - targets[row] * scores[row]),
                    Kind::Softmax(_) => each(|row| {
                        losses[row] - f32::from(targets[row] == output as f32) * scores[row]
                    }),
                };
            }
            sum += total(&each(|row| self.weights[chunk][row] * losses[row]));
        }
        sum
    }

    /// The logarithm of the sum of each class's `exp(score)`.
    #[inline(always)]
    fn log_normaliser(&self, scores: &Scores, at: usize) -> Chunk {
        let first = &scores[0][at];
        match self.kind {
            Kind::Squared => [0.0; ROWS],
            Kind::Logistic => {
                each(|row| greater(first[row], 0.0) + ln(1.0 + exp(-first[row].abs())))
            }
            Kind::Softmax(_) => {
                let (mut most, mut sums) = (*first, [0.0; ROWS]);
                for scores in scores {
                    let scores = &scores[at];
                    most = each(|row| greater(most[row], scores[row]));
                }
                for scores in scores {
                    let scores = &scores[at];
                    sums = each(|row| sums[row] + exp(scores[row] - most[row]));
                }
                each(|row| most[row] + ln(sums[row]))
            }
        }
    }
}
