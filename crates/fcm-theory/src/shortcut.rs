//! Fewer steps to fixed points that are proved unique.

use fcm_core::{Outcome, Simulator};

use crate::proof::any_clamps_test;
use crate::{System, Test};

/// A map that settles sooner gains less than the proof costs.
const LEAST_STEPS: usize = 25;
/// On larger maps only the test that needs no dense matrix is tried.
const MOST_DENSE: usize = 150;

/// The simulator, [assuming unique fixed points](Simulator::assuming_unique) if its baseline is slow and that can be
/// proved quickly. It is for work that needs many fixed points, and not the way to them.
///
/// ```
/// use fcm_core::{Map, Scenario, Settings, Simulator, activation::Tanh, rule::Classic};
///
/// let map = Map::from_rows(["A", "B", "C"], &[[0.0, 0.01, 0.0], [0.0, 0.0, 0.9], [0.0, 0.9, 0.0]])?;
/// let mut settings = Settings::new(Classic, Tanh::new(1.0));
/// settings.conventions.start = Some(1.0);
/// let (plain, scenario) = (Simulator::new(&map, &settings)?, Scenario::default().clamp(0, 1.0));
/// let slow = plain.run(&scenario)?;
/// let quick = fcm_theory::with_shortcuts(plain).run(&scenario)?;
/// assert!(3 * quick.steps < slow.steps && (quick.state[1] - slow.state[1]).abs() < 1e-7);
/// # Ok::<(), fcm_core::Error>(())
/// ```
pub fn with_shortcuts(simulator: Simulator<'_>) -> Simulator<'_> {
    let (map, baseline) = (simulator.map(), simulator.baseline());
    let is_slow = baseline.outcome == Outcome::FixedPoint && baseline.steps >= LEAST_STEPS;
    let hardest = if map.size() <= MOST_DENSE { Test::Sector } else { Test::LoopGain };
    let is_proved = || {
        let system = System::new(map, simulator.settings(), &[]);
        system.is_ok_and(|system| any_clamps_test(&system, hardest) > Some(Test::NoLoops))
    };
    if is_slow && is_proved() { simulator.assuming_unique() } else { simulator }
}
