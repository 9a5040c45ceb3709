//! Whether the start values that a user gave provably make no difference.

use fcm_core::{Result, Scenario, Simulator};
use fcm_io::StoredScenario;
use fcm_theory::{System, Test, certify, certify_for_any_clamps, passes_on_box};

use crate::args::Simulate;

pub(super) const NOTE: &str = "this map provably forgets its start, so start values do not change \
    where a run ends; hold a concept with --clamp, or let the start keep a say with --rule quasi";

/// On larger maps only the quickest test is tried, so that a note never holds up a result.
const MOST_CERTIFIED: usize = 200;

pub(super) fn is_proved(
    args: &Simulate,
    stored: &[StoredScenario],
    shared: &Scenario,
    simulator: &Simulator<'_>,
) -> Result<bool> {
    let has_stored_starts = stored.iter().any(|stored| !stored.scenario.starts.is_empty());
    let has_common_start = args.reasoning.start.is_some();
    if !(has_common_start
        || has_stored_starts
        || args.starts.is_some()
        || !shared.starts.is_empty())
    {
        return Ok(false);
    }
    let system = |clamps| System::new(simulator.map(), simulator.settings(), clamps);
    let is_small = simulator.map().size() <= MOST_CERTIFIED;
    let forgets = |system: System| match is_small {
        _ if system.remembers_start() => false,
        true => certify(&system).proof.is_some(),
        false => passes_on_box(&system, Test::LoopGain, 50),
    };
    if args.scenarios.is_some() || !stored.is_empty() {
        let system = system(&[])?;
        return Ok(is_small
            && !system.remembers_start()
            && certify_for_any_clamps(&system).is_some());
    }
    Ok(forgets(system(&shared.clamps)?) && (!has_common_start || forgets(system(&[])?)))
}
