//! Runs a map whose weights are intervals or triangles.

use fcm_analysis::fcmconfr::{self, State, Trajectory};
use fcm_core::{Map, Outcome, Run, Scenario, Settings};
use fcm_theory::{Interval, Ranges, enclose};

use crate::failure::Failure;

/// The map as it was read. The simulator runs the centres of its weights.
pub(super) struct Uncertain<'a> {
    pub(super) map: &'a Map,
    pub(super) is_fcmconfr: bool,
}

impl Uncertain<'_> {
    /// The ranges and, where it is not the simulator's, the run.
    pub(super) fn run(
        &self,
        settings: &Settings,
        scenario: &Scenario,
    ) -> Result<(Ranges, Option<Run>), Failure> {
        if !self.is_fcmconfr {
            return Ok((enclose(self.map, settings, scenario)?, None));
        }
        let (baseline, Trajectory { last, steps, is_settled, .. }) = (
            fcmconfr::run(self.map, settings, &Scenario::default())?.last,
            fcmconfr::run(self.map, settings, scenario)?,
        );
        let ends = |own: &State| {
            own[0]
                .iter()
                .zip(&own[own.len() - 1])
                .map(|(&low, &high)| Interval { low, high })
                .collect()
        };
        let ranges = Ranges {
            baseline: ends(&baseline),
            state: ends(&last),
            change: ends(&fcmconfr::change(&last, &baseline)),
        };
        let outcome = if is_settled { Outcome::FixedPoint } else { Outcome::Undecided };
        Ok((ranges, Some(Run { outcome, steps, state: fcmconfr::crisp(&last), range: None })))
    }

    pub(super) fn in_words(&self) -> String {
        let meaning = match self.is_fcmconfr {
            true => {
                "values and ranges are fcmconfr's, whose ranges do not hold every result that the weights allow"
            }
            false => {
                "values are for their centres, and the ranges hold every result that they allow"
            }
        };
        format!(
            "The weights are {}s: {meaning}.",
            if self.map.lags()[0].parts().len() == 3 { "triangle" } else { "interval" }
        )
    }
}

pub(super) fn ends(all: &[Interval]) -> Vec<[f64; 2]> {
    all.iter().map(|own| [own.low, own.high]).collect()
}
