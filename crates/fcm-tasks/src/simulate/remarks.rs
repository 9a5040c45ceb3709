//! What a reader could misunderstand about a batch, said once however many runs it has.

use fcm_core::{Outcome, Scenario, Simulator};
use fcm_io::{ScenarioColumns, StoredScenario};
use fcm_theory::{System, Test, certify, certify_for_any_clamps, passes_on_box};

use super::{Runner, SimulateRequest};
use crate::curves::clamp_beyond_data;
use crate::scenario::ScenarioTable;
use crate::{NoteKind, Result};

/// On larger maps only the quickest test is tried, so that a note never holds up a result.
const MOST_CERTIFIED: usize = 200;

pub(super) struct Remarks<'a> {
    simulator: &'a Simulator<'a>,
    /// With the baseline.
    pub(super) runs: usize,
    undecided: usize,
    /// On the first clamp that is positive and yet below its baseline.
    lowering: Option<NoteKind>,
    /// On the first clamp that the activation itself could never reach.
    out_of_range: Option<NoteKind>,
    /// On the first clamp beyond the values that curves were learned from.
    unseen: Option<NoteKind>,
    is_start_forgotten: bool,
}

impl<'a> Remarks<'a> {
    pub(super) fn new(simulator: &'a Simulator<'a>, is_start_forgotten: bool) -> Self {
        let undecided = usize::from(simulator.baseline().outcome == Outcome::Undecided);
        Self {
            simulator,
            runs: 1,
            undecided,
            lowering: None,
            out_of_range: None,
            unseen: None,
            is_start_forgotten,
        }
    }

    pub(super) fn observe(&mut self, scenario: &Scenario, outcome: Outcome) {
        self.runs += 1;
        self.undecided += usize::from(outcome == Outcome::Undecided);
        let (map, settings) = (self.simulator.map(), self.simulator.settings());
        let (least, _) = settings.activation.range();
        for &(at, level) in &scenario.clamps {
            if self.out_of_range.is_none() && level < map.concepts()[at].scaling.to_user(least) {
                let (concept, activation) =
                    (map.labels()[at].clone(), settings.activation.named().name);
                self.out_of_range = Some(NoteKind::ClampOutOfRange { concept, level, activation });
            }
            if let (Some(curves), None) = (map.curves(), &self.unseen) {
                self.unseen = clamp_beyond_data(map, curves, at, level);
            }
            // It is Mental Modeler's slider, shown as + and -, that invites this mistake.
            let baseline = self.simulator.baseline().state[at];
            let is_below = 0.0 < level && level < baseline;
            if self.lowering.is_none() && is_below && !settings.conventions.clamp_at_start {
                let concept = map.labels()[at].clone();
                self.lowering = Some(NoteKind::ClampLowers { concept, level, baseline });
            }
        }
    }

    pub(super) fn notes(self) -> impl Iterator<Item = NoteKind> {
        let Self { simulator, runs, undecided, lowering, out_of_range, unseen, is_start_forgotten } =
            self;
        let nudged = simulator.is_nudged().then_some(NoteKind::Nudged);
        let unsettled = (undecided > 0).then_some(NoteKind::Unsettled { undecided, runs });
        let forgotten = is_start_forgotten.then_some(NoteKind::StartForgotten);
        [nudged, lowering, out_of_range, unseen, unsettled, forgotten].into_iter().flatten()
    }
}

/// Whether start values were given that provably make no difference.
pub(super) fn is_start_forgotten(
    request: &SimulateRequest,
    stored: &[&StoredScenario],
    table: Option<&ScenarioTable>,
    shared: &Scenario,
    Runner { simulator, forgets_start, .. }: &Runner<'_>,
) -> Result<bool> {
    let (columns, has_common_start) =
        (table.map(|table| table.columns), request.reasoning.start.is_some());
    let has_starts = has_common_start
        || stored.iter().any(|stored| !stored.scenario.starts.is_empty())
        || columns == Some(ScenarioColumns::Starts)
        || !shared.starts.is_empty();
    if !has_starts || simulator.map().curves().is_some() {
        return Ok(false);
    }
    let system = |clamps| System::new(simulator.map(), simulator.settings(), clamps);
    let is_small = simulator.map().size() <= MOST_CERTIFIED;
    if columns == Some(ScenarioColumns::Clamps) || !stored.is_empty() {
        let free = system(&[])?;
        return Ok(is_small && !free.remembers_start() && certify_for_any_clamps(&free).is_some());
    }
    let forgets = |system: System| match is_small {
        _ if system.remembers_start() => false,
        true => certify(&system).proof.is_some(),
        false => passes_on_box(&system, Test::LoopGain, 50),
    };
    let forgets_unclamped = || -> Result<bool> {
        let answer =
            forgets_start.get().map_or_else(|| system(&[]).map(forgets), |&known| Ok(known))?;
        Ok(*forgets_start.get_or_init(|| answer))
    };
    let is_clamped = !shared.clamps.is_empty();
    Ok(((is_clamped && !has_common_start) || forgets_unclamped()?)
        && (!is_clamped || forgets(system(&shared.clamps)?)))
}
