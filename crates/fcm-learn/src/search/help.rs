//! What some strategies get between their generations.

use fcm_data::observer::unwatched;

use super::genome::Parts;
use super::{Searching, best};
use crate::Result;
use crate::gradient::{Descent, LossFunction, Penalties, WeightLoss};
use crate::optimise::Help;

/// The generations between two descents, and the steps of each.
const DESCENT_PERIOD: usize = 10;
const DESCENT_STEPS: usize = 10;
/// How many other tasks each hears from in a generation.
const MIGRANTS: usize = 4;

struct Counted<L> {
    loss: L,
    evaluations: usize,
}

pub(super) fn give(
    help: Help,
    drivers: &mut [Searching<'_>],
    parts: &Parts<'_>,
    generations: usize,
) -> Result<()> {
    match help {
        Help::Descent if generations.is_multiple_of(DESCENT_PERIOD) => polish(drivers, parts)?,
        Help::OtherTasks => migrate(drivers, parts, generations),
        _ => {}
    }
    Ok(())
}

/// Descends on the mean squared error. The strategy keeps the result only if its own objective gains.
fn polish(drivers: &mut [Searching<'_>], parts: &Parts<'_>) -> Result<()> {
    let start = parts.express(drivers.iter().map(best)).concat();
    let loss = WeightLoss::new(parts.problem, &parts.windows, Penalties::default());
    let (mut counted, descent) = (
        Counted { loss, evaluations: 0 },
        Descent { iterations: DESCENT_STEPS, ..Descent::default() },
    );
    let point = descent.minimise(&mut counted, &start, &parts.bounds()?, unwatched())?.point;
    let found = point.split_at(parts.problem.bounds().len());
    for (part, driver) in drivers.iter_mut().enumerate() {
        driver.solver.receive(&parts.genes([part, part], found.into()));
        driver.add_evaluations(counted.evaluations);
    }
    Ok(())
}

/// Each part hears of the best of a few others, which take turns.
fn migrate(drivers: &mut [Searching<'_>], parts: &Parts<'_>, generations: usize) {
    let ([weights, levels], count) = (parts.express(drivers.iter().map(best)), drivers.len());
    for (part, driver) in drivers.iter_mut().enumerate() {
        let other =
            |turn: usize| (part + 1 + (MIGRANTS * generations + turn) % (count - 1)) % count;
        let genes = |turn| parts.genes([part, other(turn)], [&weights, &levels]);
        driver.solver.receive(&(0..MIGRANTS.min(count - 1)).flat_map(genes).collect::<Vec<_>>());
    }
}

impl<L: LossFunction> LossFunction for Counted<L> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self.evaluations += 1;
        self.loss.evaluate(point, gradient)
    }
}
