//! Maps whose states have two numbers for each concept: grey maps, and intuitionistic ones.
//!
//! Both run on fcm-core's engine, as a map of twice the size with a step of its own. So they settle, cycle
//! and obey clamps just as crisp maps do.

mod grey;
mod intuitionistic;

use std::sync::Arc;

use fcm_core::activation::Bivalent;
use fcm_core::rule::{CustomStep, Form};
use fcm_core::{Batch, Concept, Engine, Map, Matrix, Named, Outcome, Result, Rule, Settings, Stop};
pub use grey::GreySimulator;
pub use intuitionistic::{IntuitionisticSimulator, Pair};

/// Start values and clamps by concept index, each an [`Interval`](crate::Interval) or a [`Pair`].
#[derive(Clone, Debug, PartialEq)]
pub struct ImpreciseScenario<T> {
    /// Concepts that start at another value than the rest, and are then free to move.
    pub starts: Vec<(usize, T)>,
    /// Concepts that are held.
    pub clamps: Vec<(usize, T)>,
}

/// The result of one run.
#[derive(Clone, Debug, PartialEq)]
pub struct ImpreciseRun<T> {
    /// How it ended, by both numbers of each concept.
    pub outcome: Outcome,
    /// The number of steps taken.
    pub steps: usize,
    /// The fixed point, a cycle's mean over one period, or else the last state.
    pub state: Vec<T>,
}

/// The baseline.
impl<T> Default for ImpreciseScenario<T> {
    fn default() -> Self {
        Self { starts: Vec::new(), clamps: Vec::new() }
    }
}

/// Steps states in which concept `c` has the values `2c` and `2c + 1`.
#[derive(Debug)]
struct DoubledEngine {
    engine: Engine,
    stop: Stop,
}

/// How one run begins.
struct Launch {
    first: Vec<[f64; 2]>,
    anchor: Vec<[f64; 2]>,
    /// Of two on one concept, the later wins.
    clamps: Vec<(usize, [f64; 2])>,
}

#[derive(Debug)]
struct GivenStep(Arc<dyn CustomStep>);

impl DoubledEngine {
    fn new(map: &Map, step: impl CustomStep + 'static, stop: Stop) -> Result<Self> {
        let size = 2 * map.size();
        let lags = vec![Matrix::sparse(size, [])?.into(); map.lags().len()];
        let doubled = Map::new(Concept::numbered(vec![""; size]), lags)?;
        // The step does not ask for this activation.
        let settings = Settings::new(GivenStep(Arc::new(step)), Bivalent);
        Ok(Self { engine: Engine::new(&doubled, &settings)?, stop })
    }

    /// `value` makes a concept's value of its index and its two numbers.
    fn run<T>(
        &self,
        launch: &Launch,
        value: impl Fn(usize, [f64; 2]) -> T,
    ) -> Result<ImpreciseRun<T>> {
        let run =
            self.engine.settle(&launch.batch()?, self.stop)?.iter().collect::<Vec<_>>().remove(0);
        Ok(ImpreciseRun {
            outcome: run.outcome,
            steps: run.steps,
            state: values(&run.state, value),
        })
    }

    fn trajectory<T>(
        &self,
        launch: &Launch,
        steps: usize,
        value: impl Fn(usize, [f64; 2]) -> T,
    ) -> Result<Vec<Vec<T>>> {
        let states = self.engine.trajectory(&launch.batch()?, 0, steps)?;
        Ok(states.into_iter().map(|state| values(&state, &value)).collect())
    }
}

impl Launch {
    fn batch(&self) -> Result<Batch> {
        let both =
            |&(at, [first, second]): &(usize, [f64; 2])| [(2 * at, first), (2 * at + 1, second)];
        let clamps: Vec<_> = self.clamps.iter().flat_map(both).collect();
        let mut batch = Batch::new(2 * self.first.len());
        batch.push_anchored(self.first.as_flattened(), self.anchor.as_flattened(), &clamps)?;
        Ok(batch)
    }
}

impl Rule for GivenStep {
    fn named(&self) -> Named {
        Named::new("doubled")
    }

    fn form(&self, _: Vec<Matrix>) -> Result<Form> {
        Ok(Form::Custom(Arc::clone(&self.0)))
    }
}

fn values<T>(state: &[f64], value: impl Fn(usize, [f64; 2]) -> T) -> Vec<T> {
    state.as_chunks().0.iter().enumerate().map(|(at, &both)| value(at, both)).collect()
}
