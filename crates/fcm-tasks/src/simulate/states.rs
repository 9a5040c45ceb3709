//! Where many scenarios end, in a few blocks of memory.

use fcm_core::{Outcome, Scenario};
use fcm_data::Cells;
use fcm_data::observer::report;
use fcm_io::MapFile;

use super::{Prepared, SimulateRequest, Simulation};
use crate::scenario::ScenarioTable;
use crate::{Context, Result};

/// So many scenarios for each thread still lie in its cache when they are run.
const CHUNK_FOR_EACH_THREAD: usize = 768;

/// Each scenario's state and outcome, as a [`Simulation`] has them.
#[derive(Clone, Debug)]
pub struct States {
    /// The simulation without its scenarios.
    pub baseline: Simulation,
    /// Each scenario's name.
    pub names: Cells,
    /// How each ended.
    pub outcomes: Vec<Outcome>,
    /// After how many steps.
    pub steps: Vec<usize>,
    /// Where, end to end.
    pub states: Vec<f64>,
}

impl SimulateRequest {
    /// As [`run`](Self::run), for a caller who wants only the states. It allocates nothing for each scenario.
    ///
    /// # Errors
    /// The same.
    pub fn run_states(
        &self,
        file: &MapFile,
        table: Option<ScenarioTable>,
        context: &mut Context<'_>,
    ) -> Result<States> {
        self.prepare(file, table, context, |prepared, context| {
            let Prepared { runner, simulation, mut queue, mut remarks } = prepared;
            let (names, outcomes, steps, states) = Default::default();
            let mut all = States { baseline: simulation, names, outcomes, steps, states };
            let most = runner
                .simulator
                .chunk_size()
                .min(CHUNK_FOR_EACH_THREAD * rayon::current_num_threads());
            let mut chunk = Vec::new();
            while queue.refill(&mut chunk, most)? {
                chunk.iter().for_each(|scenario| all.names.push(&scenario.name));
                let first = all.outcomes.len();
                all.add(&runner, &chunk)?;
                chunk
                    .iter()
                    .zip(&all.outcomes[first..])
                    .for_each(|(scenario, &outcome)| remarks.observe(scenario, outcome));
                report(context.watch(), queue.share(remarks.runs))?;
            }
            remarks.notes().for_each(|remark| context.note(remark));
            Ok(all)
        })
    }
}

impl States {
    fn add(&mut self, runner: &super::Runner<'_>, scenarios: &[Scenario]) -> Result<()> {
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
