//! Chooses a penalty by the error on rows that the fit did not see.

use std::ops::Range;

use serde::Serialize;

/// A penalty, and its error in validation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trial {
    /// The penalty.
    pub penalty: f64,
    /// Its error.
    pub error: f64,
}

/// The penalties that were tried. Try the greatest first, so that it wins a tie.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PenaltySearch {
    /// In the order of trying.
    pub trials: Vec<Trial>,
}

impl PenaltySearch {
    /// Tries all penalties. `error` gets the place of each.
    pub fn over(penalties: &[f64], error: &dyn Fn(usize) -> f64) -> Self {
        let trial = |(at, &penalty): (usize, &f64)| Trial { penalty, error: error(at) };
        Self { trials: penalties.iter().enumerate().map(trial).collect() }
    }

    /// The place of the first trial of least error, or `None` if no error is finite.
    pub fn best(&self) -> Option<usize> {
        let error = |at: usize| self.trials[at].error;
        let finite = (0..self.trials.len()).filter(|&at| error(at).is_finite());
        finite.reduce(|best, at| if error(at) < error(best) { at } else { best })
    }

    /// How many of the latest trials in a row are clearly worse than the best.
    pub fn worse_in_a_row(&self) -> usize {
        let Some(best) = self.best() else { return 0 };
        let least = self.trials[best].error;
        self.trials.iter().rev().take_while(|trial| trial.error > least * 1.0001).count()
    }
}

/// `count` blocks of consecutive rows, of about one size. Neighbouring rows are alike, so a block is made of
/// whole runs wherever one of the rising `run_ends` lies near its edge.
pub fn validation_blocks(rows: usize, count: usize, run_ends: &[usize]) -> Vec<Range<usize>> {
    let edge = |block: usize| {
        let (even, slack) = (block * rows / count, rows / count / 3);
        let after = run_ends.partition_point(|&end| end < even);
        let nearest =
            run_ends[after.saturating_sub(1)..].iter().take(2).min_by_key(|end| end.abs_diff(even));
        nearest.copied().filter(|end| end.abs_diff(even) <= slack).unwrap_or(even)
    };
    (0..count).map(|block| edge(block)..edge(block + 1)).collect()
}
