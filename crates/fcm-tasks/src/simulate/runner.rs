//! From the simulator's runs to results, with ranges where the weights are intervals or triangles.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use fcm_analysis::amounts::Amounts;
use fcm_analysis::fcmconfr::{self, RangedState};
use fcm_analysis::preference::PreferenceScore;
use fcm_core::{Map, Outcome, Run, Scenario, Simulator};
use fcm_theory::{Interval, Ranges, enclose};

use super::{ScenarioRun, Simulation};
use crate::Result;
use crate::present::outcome_in_words;
use crate::reasoning::StatedSettings;

#[derive(Debug)]
pub(super) struct Runner<'a> {
    pub(super) simulator: Simulator<'a>,
    /// The map as it was read, if its weights are ranges. The simulator runs their centres.
    pub(super) ranged: Option<Cow<'a, Map>>,
    pub(super) is_fcmconfr: bool,
    pub(super) keeps_steps: bool,
    pub(super) preferred: Vec<(usize, f64)>,
    /// Those at the start, if activations are changes.
    pub(super) amounts: Option<Vec<f64>>,
    /// Whether it provably does without clamps, once that has been asked.
    pub(super) forgets_start: OnceLock<bool>,
}

impl Runner<'_> {
    /// The simulation before any scenario has run.
    pub(super) fn baseline(&self) -> Result<Simulation> {
        let (simulator, map) = (&self.simulator, self.simulator.map());
        Ok(Simulation {
            concepts: map.concepts().iter().map(|concept| concept.name.clone()).collect(),
            ids: map.concepts().iter().map(|concept| concept.id.clone()).collect(),
            settings: StatedSettings::new(map, simulator.settings()).nudged(simulator.is_nudged()),
            baseline: self.baseline_run()?,
            runs: Vec::new(),
            best: Vec::new(),
            remarks: Vec::new(),
            ranges_in_words: self.ranged.as_ref().map(|map| self.ranges_in_words(map)),
            map: map.clone(),
            first_amounts: self.amounts.clone(),
            outcome_of_centres: outcome_in_words(simulator.baseline()),
        })
    }

    pub(super) fn baseline_run(&self) -> Result<ScenarioRun> {
        self.complete(Scenario::new("baseline"), self.simulator.baseline().clone(), None)
    }

    /// Without a `baseline`, the run is the baseline.
    pub(super) fn complete(
        &self,
        scenario: Scenario,
        run: Run,
        baseline: Option<&Arc<Run>>,
    ) -> Result<ScenarioRun> {
        let (simulator, settings) = (&self.simulator, self.simulator.settings());
        let needs_steps = self.keeps_steps || self.amounts.is_some();
        let trajectory =
            needs_steps.then(|| simulator.trajectory(&scenario, run.steps)).transpose()?;
        let amounts = self.amounts.as_ref().zip(trajectory.as_ref());
        let amounts = amounts.map(|(first, states)| {
            Amounts::of(first, &run, states, settings.conventions.tolerance)
        });
        let (run, ranges) = match &self.ranged {
            None => (run, None),
            Some(map) if self.is_fcmconfr => self.as_fcmconfr(map, &scenario)?,
            Some(map) => (run, Some(enclose(map, settings, &scenario)?)),
        };
        // A baseline that is only as far from 0 as the run is from settling has no percentage.
        let resolution = (100.0 * settings.conventions.tolerance).clamp(1e-9, 0.01);
        let baseline = baseline.map_or_else(|| Arc::new(run.clone()), Arc::clone);
        let (change, trajectory) =
            (run.change_from(&baseline), trajectory.filter(|_| self.keeps_steps));
        let effects = amounts.as_ref().map_or(&change, |amounts| &amounts.summed_change);
        let mut score = PreferenceScore::of(simulator.map(), &self.preferred, effects);
        if run.outcome == Outcome::Undecided || baseline.outcome == Outcome::Undecided {
            score = score.map(|_| PreferenceScore { score: f64::NAN, better: 0, worse: 0 });
        }
        Ok(ScenarioRun {
            scenario,
            run,
            change,
            trajectory,
            ranges,
            amounts,
            score,
            baseline,
            resolution,
        })
    }

    fn as_fcmconfr(&self, map: &Map, scenario: &Scenario) -> Result<(Run, Option<Ranges>)> {
        let settings = self.simulator.settings();
        let baseline = fcmconfr::run(map, settings, &Scenario::default())?.last;
        let run = fcmconfr::run(map, settings, scenario)?;
        let intervals = |parts: &RangedState| {
            let ends = parts[0].iter().zip(&parts[parts.len() - 1]);
            ends.map(|(&low, &high)| Interval { low, high }).collect()
        };
        let ranges = Ranges {
            baseline: intervals(&baseline),
            state: intervals(&run.last),
            change: intervals(&fcmconfr::change(&run.last, &baseline)),
        };
        let outcome = if run.is_settled { Outcome::FixedPoint } else { Outcome::Undecided };
        let state = fcmconfr::crisp(&run.last);
        Ok((Run { outcome, steps: run.steps, state, range: None }, Some(ranges)))
    }

    fn ranges_in_words(&self, map: &Map) -> String {
        let kind = if map.lags()[0].parts().len() == 3 { "triangles" } else { "intervals" };
        let meaning = if self.is_fcmconfr {
            "and ranges are fcmconfr's, whose ranges do not hold every result that the weights allow"
        } else {
            "are for their centres, and the ranges hold every result that they allow"
        };
        format!("The weights are {kind}: values {meaning}.")
    }
}
