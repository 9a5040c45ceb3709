use fcm_core::{Batch, Concept, Engine, Map, Matrix, Run, Scenario, Simulator, Weights};

use crate::Result;
use crate::error::{check_concept, require};

/// FCMpy's continuous intervention: a further cause that keeps acting, from the baseline's final state on.
/// Its single-shot intervention is a [`Scenario`] with start values.
///
/// A concept that the settings hold stays held. In FCMpy, any impact on it sets it free.
#[derive(Clone, Debug, PartialEq)]
pub struct Intervention {
    /// Each concept that it acts on, with the weight of that edge.
    pub impacts: Vec<(usize, f64)>,
    /// The level at which it is held, from 0 to 1.
    pub effectiveness: f64,
}

impl Intervention {
    /// The run, in the user's units, that goes on from the end of another. The default scenario is the baseline.
    pub fn run(&self, simulator: &Simulator<'_>, before: &Scenario) -> Result<Run> {
        let (map, added) = (simulator.map(), simulator.map().size());
        require(
            (0.0..=1.0).contains(&self.effectiveness),
            "the effectiveness must be from 0 to 1",
        )?;
        self.impacts.iter().try_for_each(|own| check_concept(own.0, added))?;
        let widened = |(lag, own): (usize, &Matrix)| {
            let impacts = self
                .impacts
                .iter()
                .filter(|_| lag == 0)
                .map(|&(concept, weight)| (added, concept, weight));
            Matrix::sparse(added + 1, own.edges().chain(impacts)).map(Weights::from)
        };
        let lags =
            map.crisp_lags()?.into_iter().enumerate().map(widened).collect::<Result<_, _>>()?;
        let all = map.concepts().iter().cloned().chain([Concept::default()]);
        let wider = Map::new(
            all.enumerate().map(|(id, own)| Concept { id: id.to_string(), ..own }).collect(),
            lags,
        )?;

        let (usual, mut batch) =
            (simulator.batch(std::slice::from_ref(before))?, Batch::new(added + 1));
        let state = simulator
            .run(before)?
            .state
            .into_iter()
            .zip(map.concepts())
            .map(|(value, own)| own.scaling.to_activation(value));
        let level = [self.effectiveness];
        let clamps = [usual.clamps(0), &[(added, self.effectiveness)]].concat();
        batch.push_anchored(
            &state.chain(level).collect::<Vec<_>>(),
            &[usual.anchor(0), &level].concat(),
            &clamps,
        )?;
        let runs = Engine::new(&wider, simulator.settings())?
            .settle(&batch, simulator.settings().conventions.stop())?;
        let mut run = runs.iter().collect::<Vec<_>>().remove(0);
        for state in [&mut run.state]
            .into_iter()
            .chain(run.range.iter_mut().flat_map(|own| [&mut own.low, &mut own.high]))
        {
            state.pop();
            map.to_user_units(state);
        }
        Ok(run)
    }
}
