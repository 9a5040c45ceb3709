//! Runs a map's baseline and scenarios.

mod chart;
mod each;
mod imprecise;
mod remarks;
mod result;
mod runner;
mod states;
mod tables;

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::OnceLock;

pub use each::{EachRequest, EachRun, EachSimulation};
use fcm_core::{Map, Preset, Scenario, SettingsSpec, Simulator, name_key};
use fcm_data::observer::report;
use fcm_io::{Details, MapFile, StoredScenario};
pub use imprecise::{
    ImpreciseAssignment, ImpreciseRequest, ImpreciseResult, ImpreciseSimulation, ImpreciseState,
};
use remarks::Remarks;
pub use result::{ScenarioRun, Simulation};
use runner::Runner;
use serde::{Deserialize, Serialize};
pub use states::{PreparedMap, States};
pub use tables::RunTables;

use crate::figure::MOST_SCENARIOS;
use crate::reasoning::Reasoning;
use crate::scenario::{self, Assignment, Queue, ScenarioTable};
use crate::{About, Context, ErrorKind, Misuse, NoteKind, Result};

const RESULTS_AT_ONCE: usize = 1024;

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
    /// Clamps to run in all combinations: each concept free, and at each of its levels here.
    pub combine: Vec<Assignment>,
    /// Stored scenarios, by name or by number from 1. A table takes their place.
    pub stored: Vec<String>,
    /// Whether to keep every step of each run.
    pub trajectory: bool,
    /// Which way concepts should go: up for a number above 0, whose size says how much that matters. By
    /// default it is what the file stores. With any, each scenario gets a score.
    pub prefer: Vec<Assignment>,
    /// Whether activations are relative changes of amounts. Unless `reasoning` says otherwise, the map then
    /// runs from 0 under the classic rule with exp-norm. Those two settings always give amounts.
    pub amounts: bool,
    /// The amounts at the start, which are 1 by default. Any of them implies `amounts`.
    pub amount: Vec<Assignment>,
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
        let each = &mut |_: &Simulation, _: &[ScenarioRun]| ControlFlow::Continue(());
        let simulation = self.run_keeping(usize::MAX, file, table, context, each)?;
        simulation.remarks.iter().for_each(|remark| context.note(remark.clone()));
        Ok(simulation)
    }

    /// Hands the results to `each`, some at a time, until that breaks, so that any number of them fits in memory. The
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
        each: &mut dyn FnMut(&Simulation, &[ScenarioRun]) -> ControlFlow<()>,
    ) -> Result<Simulation> {
        self.run_keeping(MOST_SCENARIOS + 1, file, table, context, each)
    }

    fn run_keeping(
        &self,
        most_kept: usize,
        file: &MapFile,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
        each: &mut dyn FnMut(&Simulation, &[ScenarioRun]) -> ControlFlow<()>,
    ) -> Result<Simulation> {
        self.reasoning.check()?;
        let stored = self.chosen_stored(file, table.is_some(), context)?;
        let spec = self.common_settings(file, &stored)?;
        let runner = self.runner(Cow::Borrowed(&file.map), &file.details, spec, context)?;
        let queued = self.queue(&runner, &stored, table, context)?;
        Self::run_queue(&runner, queued, most_kept, context, each)
    }

    fn run_queue(
        runner: &Runner<'_>,
        (mut queue, mut remarks): (Queue<'_>, Remarks<'_>),
        most_kept: usize,
        context: &mut Context<'_>,
        each: &mut dyn FnMut(&Simulation, &[ScenarioRun]) -> ControlFlow<()>,
    ) -> Result<Simulation> {
        let mut simulation = runner.baseline()?;
        let (mut chunk, mut results) = (Vec::new(), Vec::new());
        // Steps take much memory, and ranges much time.
        let at_once =
            if runner.keeps_steps || runner.ranged.is_some() { 1 } else { RESULTS_AT_ONCE };
        while queue.refill(&mut chunk, runner.simulator.chunk_size())? {
            let runs = runner.simulator.settle(&chunk)?;
            let mut pending = runs.iter().zip(chunk.iter_mut().map(std::mem::take)).peekable();
            while pending.peek().is_some() {
                for (run, scenario) in pending.by_ref().take(at_once) {
                    let result =
                        runner.complete(scenario, run, Some(&simulation.baseline.baseline))?;
                    remarks.observe(&result.scenario, result.run.outcome);
                    simulation.rank(&result);
                    results.push(result);
                }
                let is_enough = each(&simulation, &results).is_break();
                simulation.runs.extend(results.drain(..).take(most_kept - simulation.runs.len()));
                if is_enough {
                    return Ok(simulation);
                }
                report(context.watch(), queue.share(remarks.runs))?;
            }
        }
        simulation.remarks = remarks.notes().collect();
        Ok(simulation)
    }

    /// All that the scenarios share. It does not depend on `clamp`, `set` and `combine`.
    fn runner<'a>(
        &self,
        mut map: Cow<'a, Map>,
        details: &Details,
        mut spec: SettingsSpec,
        context: &mut Context<'_>,
    ) -> Result<Runner<'a>> {
        if let Cow::Owned(changed) = self.reasoning.impose(&map, &mut spec, context)? {
            map = Cow::Owned(changed);
        }
        let has_ranges = matches!(map.crisp_lags(), Err(fcm_core::Error::NotCrisp(_)));
        let centred = has_ranges.then(|| map.centred()).transpose()?;
        let is_fcmconfr = centred.is_some() && self.reasoning.preset == Some(Preset::Fcmconfr);
        if is_fcmconfr && self.trajectory {
            return Err(Misuse::TrajectoryOfCentres).about("trajectory");
        }
        let settings = spec.resolve().about("map")?;
        let (simulator, ranged) = match (centred, map) {
            (Some(centred), map) => (Simulator::owning(centred, &settings), Some(map)),
            (None, Cow::Owned(map)) => (Simulator::owning(map, &settings), None),
            (None, Cow::Borrowed(map)) => (Simulator::new(map, &settings), None),
        };
        let simulator = simulator.about("map")?;
        Ok(Runner {
            preferred: scenario::preferred(simulator.map(), details, &self.prefer)?,
            amounts: self.first_amounts(&simulator)?,
            simulator,
            ranged,
            is_fcmconfr,
            keeps_steps: self.trajectory,
            forgets_start: OnceLock::new(),
        })
    }

    /// The scenarios that are to run, and what watches them.
    fn queue<'a>(
        &self,
        runner: &'a Runner<'_>,
        stored: &[&StoredScenario],
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<(Queue<'a>, Remarks<'a>)> {
        let simulator = &runner.simulator;
        let shared = scenario::from_request(&self.clamp, &self.set, simulator)?;
        let is_start_forgotten = context.wants_notes()
            && runner.amounts.is_none()
            && remarks::is_start_forgotten(self, stored, table.as_ref(), &shared, runner)?;
        let queue = match table {
            _ if !self.combine.is_empty() => scenario::combinations(
                &self.combine,
                shared,
                table.is_some() || !stored.is_empty(),
                simulator,
            )?,
            Some(table) => table.read(shared, simulator, context)?,
            None => listed(stored, shared, simulator)?,
        };
        Ok((queue, Remarks::new(simulator, is_start_forgotten)))
    }

    fn wants_amounts(&self) -> bool {
        self.amounts || !self.amount.is_empty()
    }

    /// Each concept's amount at the start, if activations are changes.
    fn first_amounts(&self, simulator: &Simulator<'_>) -> Result<Option<Vec<f64>>> {
        let (map, settings) = (simulator.map(), simulator.settings());
        let is_possible = settings.activation.range().0 < 0.0
            && map.concepts().iter().all(|concept| concept.scaling.is_identity());
        let is_usual = settings.rule.named().name == "classic"
            && settings.activation.named().name == "exp-norm";
        if self.wants_amounts() && !is_possible {
            return Err(Misuse::NoAmounts).about("amounts");
        }
        let mut amounts = vec![1.0; map.size()];
        scenario::resolve(map, "amount", &self.amount)?
            .into_iter()
            .for_each(|(at, amount)| amounts[at] = amount);
        Ok((is_possible && (is_usual || self.wants_amounts())).then_some(amounts))
    }

    /// The stored scenarios that were asked for; all of them if nothing else was.
    fn chosen_stored<'a>(
        &self,
        file: &'a MapFile,
        has_table: bool,
        context: &mut Context<'_>,
    ) -> Result<Vec<&'a StoredScenario>> {
        let has_inputs =
            [&self.clamp, &self.set, &self.combine].iter().any(|inputs| !inputs.is_empty());
        if has_table || has_inputs || !self.stored.is_empty() {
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
        let mut reasoning = self.reasoning.clone();
        if self.wants_amounts() {
            reasoning.rule.get_or_insert_with(|| "classic".into());
            reasoning.activation.get_or_insert_with(|| "exp-norm".into());
            reasoning.start.get_or_insert(0.0);
        }
        let Some(first) = stored.first() else { return Ok(reasoning.apply(&file.settings)) };
        let settings_of = |stored: &StoredScenario| {
            reasoning.apply(stored.settings.as_ref().unwrap_or(&file.settings))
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
    Ok(Queue::of(scenarios.into_iter(), estimated_len))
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
