use fcm_learn::{Fit, Learner, Problem, Progress, Result, Watch};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Moves one weight at a time, and halves its stride when no move helps.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Compass {
    /// How often to try every weight.
    #[schemars(range(min = 1, max = 100_000))]
    pub rounds: usize,
}

impl Learner for Compass {
    fn name(&self) -> &'static str {
        "compass"
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let (mut weights, biases) = (problem.start(), vec![0.0; problem.size()]);
        let (mut least, mut stride) = (problem.error(&weights, &biases)?, 0.5);
        for round in 1..=self.rounds {
            let before = least;
            for (at, bounds) in problem.bounds().iter().enumerate() {
                for step in [stride, -stride] {
                    let mut moved = weights.clone();
                    moved[at] = bounds.nearest(moved[at] + step);
                    let error = problem.error(&moved, &biases)?;
                    if error < least {
                        (weights, least) = (moved, error);
                    }
                }
            }
            if least == before {
                stride /= 2.0;
            }
            let done = round as f64 / self.rounds as f64;
            if watch(Progress { done, loss: Some(least) }).is_break() {
                return Ok(Fit { is_cancelled: true, ..problem.fit(&weights, &biases)? });
            }
        }
        problem.fit(&weights, &biases)
    }
}
