//! What scenarios do on each person's own map.

use fcm_core::{Outcome, Scenario, Settings, Simulator};
use rayon::prelude::*;

use crate::comparison::Comparison;
use crate::error::check_limit;
use crate::{Panel, Person, Result};

/// A change of less than this, in activation units, is none.
pub const LEAST_CHANGE: f64 = 5e-5;
const MOST_VALUES: usize = 100_000_000;

/// One person's results.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnResults {
    /// For each of the panel's concepts, unless their map lacks it.
    pub baseline: Vec<Option<f64>>,
    /// One for each scenario.
    pub runs: Vec<OwnRun>,
}

/// One scenario on one person's map. It runs with those of its inputs that the map has.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnRun {
    /// The scenario's concepts that the map lacks.
    pub lacks: Vec<usize>,
    /// The worse outcome of the baseline and the scenario. `None` if the map lacks all of its concepts.
    pub outcome: Option<Outcome>,
    /// For each of the panel's concepts, unless the map lacks it or the scenario did not run.
    pub change: Vec<Option<f64>>,
}

/// On how many maps a concept goes each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each counts the maps on which the concept does so")]
pub struct Tally {
    pub rises: usize,
    pub falls: usize,
    pub stays: usize,
    /// The maps that lack the concept, or all of the scenario's.
    pub not_in_map: usize,
    pub unsettled: usize,
}

/// Runs the scenarios on each person's map.
///
/// ```
/// use fcm_analysis::{Panel, Synonyms, individual};
/// use fcm_core::{Map, Scenario, Settings};
///
/// let drawn = |cause| Map::from_rows([cause, "Fish"], &[[0.0, -0.5], [0.0, 0.0]]);
/// let panel = Panel::new([("Ann", drawn("Nets")?), ("Bo", drawn("Heat")?)], &Synonyms::default())?;
/// let results = individual::run(&panel, &Settings::default(), &[Scenario::new("Nets").clamp(0, 1.0)])?;
/// let tally = individual::Tally::of(&results, 0, 1);
/// assert_eq!((tally.falls, tally.stays, tally.not_in_map), (1, 0, 1));
/// # Ok::<(), fcm_analysis::Error>(())
/// ```
///
/// # Errors
/// For a scenario or settings that do not suit the maps, or more results than fit in memory.
pub fn run(panel: &Panel, settings: &Settings, scenarios: &[Scenario]) -> Result<Vec<OwnResults>> {
    let values = (panel.people().len() * panel.concepts().len()).saturating_mul(scenarios.len());
    check_limit("values in all runs", values, MOST_VALUES)?;
    panel.people().par_iter().map(|person| run_own(panel, person, settings, scenarios)).collect()
}

fn run_own(
    panel: &Panel,
    person: &Person,
    settings: &Settings,
    scenarios: &[Scenario],
) -> Result<OwnResults> {
    let place = |concept: usize| {
        person.concepts().binary_search(&concept).ok().filter(|_| person.has(concept))
    };
    let kept = |inputs: &[(usize, f64)]| {
        inputs.iter().filter_map(|&(concept, level)| Some((place(concept)?, level))).collect()
    };
    let own = |asked: &Scenario| Scenario {
        name: String::new(),
        clamps: kept(&asked.clamps),
        starts: kept(&asked.starts),
    };
    let (own, size): (Vec<_>, _) = (scenarios.iter().map(own).collect(), panel.concepts().len());
    let spread = |values: &[f64]| (0..size).map(|at| place(at).map(|own| values[own])).collect();
    let simulator = Simulator::owning(panel.own_map(person)?, settings)?;
    let result = |((asked, own), run): ((&Scenario, &Scenario), _)| {
        let inputs = asked.clamps.iter().chain(&asked.starts).map(|&(concept, _)| concept);
        let lacks: Vec<_> = inputs.filter(|&concept| !person.has(concept)).collect();
        if own.is_empty() && !lacks.is_empty() {
            return OwnRun { lacks, outcome: None, change: vec![None; size] };
        }
        let outcome = Some(Comparison::new(simulator.baseline(), run).outcome());
        OwnRun { lacks, outcome, change: spread(&run.change_from(simulator.baseline())) }
    };
    let runs = simulator.run_all(&own)?;
    let runs = scenarios.iter().zip(&own).zip(&runs).map(result).collect();
    Ok(OwnResults { baseline: spread(&simulator.baseline().state), runs })
}

impl OwnRun {
    /// A concept's change, unless there is none or a run did not settle.
    pub fn settled_change(&self, concept: usize) -> Option<f64> {
        self.change[concept].filter(|_| self.outcome != Some(Outcome::Undecided))
    }
}

impl Tally {
    /// Counts these people's results for one scenario and concept.
    pub fn of(results: &[OwnResults], scenario: usize, concept: usize) -> Self {
        let mut tally = Self::default();
        for run in results.iter().map(|results| &results.runs[scenario]) {
            *match (run.change[concept], run.settled_change(concept)) {
                (None, _) => &mut tally.not_in_map,
                (_, None) => &mut tally.unsettled,
                (_, Some(change)) if change >= LEAST_CHANGE => &mut tally.rises,
                (_, Some(change)) if change <= -LEAST_CHANGE => &mut tally.falls,
                _ => &mut tally.stays,
            } += 1;
        }
        tally
    }
}
