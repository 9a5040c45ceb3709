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
    ///
    /// # Errors
    /// For an unknown concept, an effectiveness out of range, or a faulty scenario.
    pub fn run(&self, simulator: &Simulator<'_>, before: &Scenario) -> Result<Run> {
        let (map, settings, added) =
            (simulator.map(), simulator.settings(), simulator.map().size());
        require(
            (0.0..=1.0).contains(&self.effectiveness),
            "the effectiveness must be from 0 to 1",
        )?;
        self.impacts.iter().try_for_each(|&(concept, _)| check_concept(concept, added))?;
        let wider = self.added_to(map)?;

        let (usual, mut batch) =
            (simulator.batch(std::slice::from_ref(before))?, Batch::new(added + 1));
        let (state, level) = (simulator.run(before)?.state, [self.effectiveness]);
        let start = map
            .concepts()
            .iter()
            .zip(state)
            .map(|(concept, value)| concept.scaling.to_activation(value));
        let (start, anchor) =
            (start.chain(level).collect::<Vec<_>>(), [usual.anchor(0), &level].concat());
        batch.push_anchored(
            &start,
            &anchor,
            &[usual.clamps(0), &[(added, self.effectiveness)]].concat(),
        )?;
        let runs = Engine::new(&wider, settings)?.settle(&batch, settings.conventions.stop())?;

        let mut run = runs.iter().collect::<Vec<_>>().remove(0);
        let extremes = run.range.iter_mut().flat_map(|range| [&mut range.low, &mut range.high]);
        for state in extremes.chain([&mut run.state]) {
            state.pop();
            map.to_user_units(state);
        }
        Ok(run)
    }

    /// The map with the intervention as its last concept.
    fn added_to(&self, map: &Map) -> Result<Map> {
        let added = map.size();
        let widened = |(lag, matrix): (usize, &Matrix)| {
            let impacts = self.impacts.iter().map(|&(concept, weight)| (added, concept, weight));
            Matrix::sparse(added + 1, matrix.edges().chain(impacts.filter(|_| lag == 0)))
                .map(Weights::from)
        };
        let lags =
            map.crisp_lags()?.into_iter().enumerate().map(widened).collect::<Result<_, _>>()?;
        let concepts = map.concepts().iter().cloned().chain([Concept::default()]).enumerate();
        let concepts = concepts.map(|(id, concept)| Concept { id: id.to_string(), ..concept });
        Ok(Map::new(concepts.collect(), lags)?)
    }
}
