//! Runs a map's baseline and scenarios.

mod chart;
mod remarks;
mod result;
mod runner;
mod tables;

use std::ops::ControlFlow;

use fcm_core::{Preset, Scenario, SettingsSpec, Simulator, name_key};
use fcm_data::observer::report;
use fcm_io::{MapFile, StoredScenario};
use remarks::Remarks;
pub use result::{ScenarioRun, Simulation};
use runner::Runner;
use serde::{Deserialize, Serialize};
pub use tables::RunTables;

use crate::reasoning::Reasoning;
use crate::scenario::{self, Assignment, Queue, ScenarioTable};
use crate::{About, Context, ErrorKind, Misuse, NoteKind, Result};

/// Which scenarios to run. With none, and no table, they are those that the map's file stores.
///
/// ```
/// use fcm_tasks::{Context, scenario::Assignment, simulate::SimulateRequest};
///
/// let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
/// let request = SimulateRequest { clamp: vec![Assignment::new("nets", 1.0)], ..Default::default() };
/// let simulation = request.run(&fcm_io::MapFile::new(map), None, &mut Context::default())?;
/// assert!(simulation.runs[0].change[1] < 0.0);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SimulateRequest {
    /// Concepts to hold. With `set` they make one scenario or, beside others, fill the blanks of each.
    pub clamp: Vec<Assignment>,
    /// Concepts to start at a value, and leave free.
    pub set: Vec<Assignment>,
    /// Stored scenarios, by name or by number from 1. A table takes their place.
    pub stored: Vec<String>,
    /// Whether to keep every step of each run.
    pub trajectory: bool,
    /// How the map runs.
    pub reasoning: Reasoning,
}

impl SimulateRequest {
    /// Runs the scenarios, and keeps every result.
    ///
    /// # Errors
    /// For an unknown concept or scenario, a value out of range, a faulty row of the table, or stored
    /// scenarios that differ in their settings.
    pub fn run(
        &self,
        file: &MapFile,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<Simulation> {
        let each = &mut |_: &Simulation, _: &ScenarioRun| ControlFlow::Continue(());
        let simulation = self.run_keeping(usize::MAX, file, table, context, each)?;
        simulation.remarks.iter().for_each(|remark| context.note(remark.clone()));
        Ok(simulation)
    }

    /// Hands each result to `each`, until that breaks, so that any number of them fits in memory. The
    /// simulation keeps only as many as its chart needs. Its `remarks` are not made notes, so that
    /// they can follow the last result.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_each(
        &self,
        file: &MapFile,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
        each: &mut dyn FnMut(&Simulation, &ScenarioRun) -> ControlFlow<()>,
    ) -> Result<Simulation> {
        self.run_keeping(chart::MOST_SCENARIOS + 1, file, table, context, each)
    }

    fn run_keeping(
        &self,
        most_kept: usize,
        file: &MapFile,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
        each: &mut dyn FnMut(&Simulation, &ScenarioRun) -> ControlFlow<()>,
    ) -> Result<Simulation> {
        self.reasoning.check()?;
        let stored = self.chosen_stored(file, table.is_some(), context)?;
        let mut spec = self.common_settings(file, &stored)?;
        let map = self.reasoning.impose(&file.map, &mut spec, context)?;
        let centred = map.crisp_lags().is_err().then(|| map.centred()).transpose()?;
        let is_fcmconfr = centred.is_some() && self.reasoning.preset == Some(Preset::Fcmconfr);
        if is_fcmconfr && self.trajectory {
            return Err(Misuse::TrajectoryOfCentres).about("trajectory");
        }
        let settings = spec.resolve().about("map")?;
        let simulator =
            &Simulator::new(centred.as_ref().unwrap_or(&map), &settings).about("map")?;
        let ranged = centred.is_some().then_some(&*map);
        let runner = Runner { simulator, ranged, is_fcmconfr, keeps_steps: self.trajectory };
        let mut simulation = runner.baseline()?;

        let shared = scenario::from_request(&self.clamp, &self.set, simulator)?;
        let is_start_forgotten = context.wants_notes()
            && remarks::is_start_forgotten(self, &stored, table.as_ref(), &shared, simulator)?;
        let Queue { scenarios, estimated_len } = match table {
            Some(table) => table.read(shared, simulator, context)?,
            None => listed(&stored, shared, simulator)?,
        };
        let (mut scenarios, mut remarks) = (scenarios.fuse(), Remarks::new(simulator));
        loop {
            let chunk =
                scenarios.by_ref().take(simulator.chunk_size()).collect::<Result<Vec<_>>>()?;
            if chunk.is_empty() {
                break;
            }
            for (run, scenario) in simulator.run_all(&chunk)?.into_iter().zip(chunk) {
                let result = runner.complete(scenario, run, Some(&simulation.baseline.baseline))?;
                remarks.observe(&result.scenario, &result.run);
                let is_enough = each(&simulation, &result).is_break();
                simulation.runs.extend((simulation.runs.len() < most_kept).then_some(result));
                if is_enough {
                    return Ok(simulation);
                }
            }
            let done = estimated_len.map_or(0.0, |all| remarks.runs as f64 / (all + 1) as f64);
            report(context.watch(), done.min(1.0))?;
        }
        simulation.remarks = remarks.notes(is_start_forgotten).collect();
        Ok(simulation)
    }

    /// The stored scenarios that were asked for; all of them if nothing else was.
    fn chosen_stored<'a>(
        &self,
        file: &'a MapFile,
        has_table: bool,
        context: &mut Context<'_>,
    ) -> Result<Vec<&'a StoredScenario>> {
        if has_table || !(self.stored.is_empty() && self.clamp.is_empty() && self.set.is_empty()) {
            let found = self.stored.iter().map(|wanted| find_stored(&file.scenarios, wanted));
            return Ok(found.collect::<Result<Vec<_>>>()?.concat());
        }
        let (empty, chosen): (Vec<_>, Vec<_>) =
            file.scenarios.iter().partition(|stored| stored.scenario.is_empty());
        for stored in empty {
            context.note(NoteKind::EmptyScenario(stored.scenario.name.clone()));
        }
        if chosen.is_empty() {
            context.note(NoteKind::OnlyBaseline);
        }
        Ok(chosen)
    }

    /// One result has one baseline, so its scenarios must agree on their settings.
    fn common_settings(&self, file: &MapFile, stored: &[&StoredScenario]) -> Result<SettingsSpec> {
        let Some(first) = stored.first() else { return Ok(self.reasoning.apply(&file.settings)) };
        let settings_of = |stored: &StoredScenario| {
            self.reasoning.apply(stored.settings.as_ref().unwrap_or(&file.settings))
        };
        let spec = settings_of(first);
        let Some(other) = stored.iter().find(|other| settings_of(other) != spec) else {
            return Ok(spec);
        };
        let [first, other] = [first, other].map(|stored| stored.scenario.name.clone());
        Err(ErrorKind::ScenariosDisagree(first, other)).about("map")
    }
}

/// The stored scenarios with their blanks filled from `shared`, or else that alone.
fn listed(
    stored: &[&StoredScenario],
    shared: Scenario,
    simulator: &Simulator<'_>,
) -> Result<Queue<'static>> {
    let mut scenarios: Vec<_> = stored.iter().map(|stored| stored.scenario.clone()).collect();
    for scenario in &mut scenarios {
        scenario.fill_from(&shared);
        let named = |error| ErrorKind::within(format!("scenario {:?}", scenario.name), error);
        simulator.check(scenario).map_err(named).about("map")?;
    }
    scenarios.extend((scenarios.is_empty() && !shared.is_empty()).then_some(shared));
    let estimated_len = Some(scenarios.len() as u64);
    Ok(Queue { scenarios: Box::new(scenarios.into_iter().map(Ok)), estimated_len })
}

fn find_stored<'a>(all: &'a [StoredScenario], wanted: &str) -> Result<Vec<&'a StoredScenario>> {
    let is_named = |stored: &&StoredScenario| name_key(&stored.scenario.name) == name_key(wanted);
    let mut found: Vec<_> = all.iter().filter(is_named).collect();
    if found.is_empty() {
        let index = wanted.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        found.extend(index.and_then(|index| all.get(index)));
    }
    if found.is_empty() {
        let known = all.iter().map(|stored| stored.scenario.name.clone()).collect();
        return Err(ErrorKind::UnknownScenario { name: wanted.into(), known }).about("stored");
    }
    Ok(found)
}
