//! Where scenarios end, for a program that runs many of them, at once or one after another.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use fcm_core::{Outcome, Run, Scenario, SettingsSpec};
use fcm_data::Cells;
use fcm_data::observer::report;
use fcm_io::{MapFile, StoredScenario};

use super::{Runner, SimulateRequest, Simulation};
use crate::scenario::ScenarioTable;
use crate::{Context, Result};

/// A run of so many multiplications ends before anyone would interrupt it.
const MOST_QUICK: usize = 100_000_000;

/// So many scenarios for each thread still lie in its cache when they are run.
const CHUNK_FOR_EACH_THREAD: usize = 768;

/// Each scenario's state and outcome, as a [`Simulation`] has them.
#[derive(Clone, Debug)]
pub struct States {
    /// The run without any scenario.
    pub baseline: Arc<Run>,
    /// Each scenario's name.
    pub names: Cells,
    /// How each ended.
    pub outcomes: Vec<Outcome>,
    /// After how many steps.
    pub steps: Vec<usize>,
    /// Where, end to end.
    pub states: Vec<f64>,
}

/// A map that keeps its last engine and baseline, for the next request that differs only in its scenarios.
///
/// ```
/// use fcm_tasks::simulate::{PreparedMap, SimulateRequest};
/// use fcm_tasks::{Context, scenario::Assignment};
///
/// let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
/// let map = PreparedMap::new(fcm_io::MapFile::new(map));
/// for level in [0.8, 1.0] {
///     let request = SimulateRequest { clamp: vec![Assignment::new("Nets", level)], ..Default::default() };
///     let found = map.run_states(&request, None, &mut Context::default())?;
///     assert!(found.states[1] < found.baseline.state[1]);
/// }
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Debug)]
pub struct PreparedMap {
    file: Arc<MapFile>,
    /// It is only ever tried, so that no call waits for another, not even in a forked child.
    last: Mutex<Option<Arc<Prepared>>>,
}

#[derive(Debug)]
struct Prepared {
    request: SimulateRequest,
    spec: SettingsSpec,
    runner: Runner<'static>,
    baseline: Arc<Run>,
}

impl PreparedMap {
    /// Nothing is prepared until the first request.
    pub fn new(file: impl Into<Arc<MapFile>>) -> Self {
        Self { file: file.into(), last: Mutex::default() }
    }

    /// Whether a request is for one scenario, on an engine that is ready and sure to end within a moment.
    pub fn is_quick(&self, request: &SimulateRequest) -> bool {
        let is_one = request.combine.is_empty()
            && request.stored.is_empty()
            && !(request.clamp.is_empty() && request.set.is_empty());
        is_one
            && self.last_for(request).is_some_and(|last| {
                let (map, settings) =
                    (last.runner.simulator.map(), last.runner.simulator.settings());
                let step = map.size().pow(2) * map.lags().len();
                step.saturating_mul(settings.conventions.max_steps) <= MOST_QUICK
            })
    }

    /// The map.
    pub fn file(&self) -> &MapFile {
        &self.file
    }

    /// As [`SimulateRequest::run`] without a table, but its `remarks` are not made notes.
    ///
    /// # Errors
    /// The same.
    pub fn run(&self, request: &SimulateRequest, context: &mut Context<'_>) -> Result<Simulation> {
        let (prepared, stored) = self.prepared_for(request, false, context)?;
        let queued = request.queue(&prepared.runner, &stored, None, context)?;
        let each = &mut |_: &_, _: &_| ControlFlow::Continue(());
        SimulateRequest::run_queue(&prepared.runner, queued, usize::MAX, context, each)
    }

    /// As [`SimulateRequest::run`], for a caller who wants only the states. It allocates nothing for each scenario.
    ///
    /// # Errors
    /// The same.
    pub fn run_states(
        &self,
        request: &SimulateRequest,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<States> {
        let (prepared, stored) = self.prepared_for(request, table.is_some(), context)?;
        let (runner, baseline) = (&prepared.runner, Arc::clone(&prepared.baseline));
        let (mut queue, mut remarks) = request.queue(runner, &stored, table, context)?;
        let (names, outcomes, steps, states) = Default::default();
        let mut all = States { baseline, names, outcomes, steps, states };
        let most =
            runner.simulator.chunk_size().min(CHUNK_FOR_EACH_THREAD * rayon::current_num_threads());
        let mut chunk = Vec::new();
        while queue.refill(&mut chunk, most)? {
            chunk.iter().for_each(|scenario| all.names.push(&scenario.name));
            let first = all.outcomes.len();
            all.add(runner, &chunk)?;
            chunk
                .iter()
                .zip(&all.outcomes[first..])
                .for_each(|(scenario, &outcome)| remarks.observe(scenario, outcome));
            report(context.watch(), queue.share(remarks.runs))?;
        }
        remarks.notes().for_each(|remark| context.note(remark));
        Ok(all)
    }

    fn prepared_for(
        &self,
        request: &SimulateRequest,
        has_table: bool,
        context: &mut Context<'_>,
    ) -> Result<(Arc<Prepared>, Vec<&StoredScenario>)> {
        let last = self.last_for(request);
        if last.is_none() {
            request.reasoning.check()?;
        }
        let stored = request.chosen_stored(&self.file, has_table, context)?;
        // Stored scenarios may have settings of their own.
        let prepared = match last.filter(|_| stored.is_empty()) {
            Some(last) => {
                request.reasoning.note_unused(&last.spec, context);
                last
            }
            None => {
                self.prepare(request, request.common_settings(&self.file, &stored)?, context)?
            }
        };
        if let (true, Ok(mut last)) = (stored.is_empty(), self.last.try_lock()) {
            *last = Some(Arc::clone(&prepared));
        }
        Ok((prepared, stored))
    }

    fn last_for(&self, request: &SimulateRequest) -> Option<Arc<Prepared>> {
        let last = self.last.try_lock().ok()?.clone()?;
        // Every field is named, so that a new one cannot be forgotten.
        let SimulateRequest {
            clamp: _,
            set: _,
            combine: _,
            stored: _,
            trajectory,
            prefer,
            amounts,
            amount,
            reasoning,
        } = &last.request;
        let asked = (
            &request.trajectory,
            &request.prefer,
            &request.amounts,
            &request.amount,
            &request.reasoning,
        );
        (asked == (trajectory, prefer, amounts, amount, reasoning)).then_some(last)
    }

    fn prepare(
        &self,
        request: &SimulateRequest,
        spec: SettingsSpec,
        context: &mut Context<'_>,
    ) -> Result<Arc<Prepared>> {
        let map = Cow::Owned(self.file.map.clone());
        let runner = request.runner(map, &self.file.details, spec.clone(), context)?;
        let baseline = runner.baseline_run()?.baseline;
        Ok(Arc::new(Prepared { request: request.clone(), spec, runner, baseline }))
    }
}

impl States {
    fn add(&mut self, runner: &Runner<'_>, scenarios: &[Scenario]) -> Result<()> {
        if runner.is_fcmconfr {
            for (run, scenario) in runner.simulator.run_all(scenarios)?.into_iter().zip(scenarios) {
                let run = runner.complete(scenario.clone(), run, None)?.run;
                self.outcomes.push(run.outcome);
                self.steps.push(run.steps);
                self.states.extend(run.state);
            }
        } else {
            let runs = runner.simulator.settle(scenarios)?;
            self.outcomes.extend(runs.outcomes());
            self.steps.extend(runs.steps());
            runs.states().for_each(|state| self.states.extend_from_slice(state));
        }
        Ok(())
    }
}
