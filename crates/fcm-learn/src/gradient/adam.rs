use argmin::core::{CostFunction, Error, Gradient, IterState, KV, Problem, Solver, State};
use fcm_data::Bounds;

type DescentState = IterState<Vec<f64>, Vec<f64>, (), (), (), f64>;

/// Kingma and Ba's Adam as an argmin solver, with each step projected into bounds. The rate falls
/// along a cosine to 0 at the state's `max_iters`, so that the last steps come to rest.
#[derive(Clone, Debug)]
pub struct Adam {
    rate: f64,
    bounds: Vec<Bounds>,
    /// The running mean of each gradient, and of its square.
    moments: Vec<[f64; 2]>,
}

impl Adam {
    /// A solver whose first steps have about the size `rate`, with bounds for every parameter.
    pub fn new(rate: f64, bounds: Vec<Bounds>) -> Self {
        Self { rate, moments: vec![[0.0; 2]; bounds.len()], bounds }
    }
}

impl<O> Solver<O, DescentState> for Adam
where
    O: CostFunction<Param = Vec<f64>, Output = f64>
        + Gradient<Param = Vec<f64>, Gradient = Vec<f64>>,
{
    fn name(&self) -> &str {
        "adam"
    }

    fn init(
        &mut self,
        problem: &mut Problem<O>,
        state: DescentState,
    ) -> Result<(DescentState, Option<KV>), Error> {
        let start = state.get_param().filter(|start| start.len() == self.bounds.len());
        let cost = problem
            .cost(start.ok_or_else(|| Error::msg("Adam needs a start within its bounds"))?)?;
        Ok((state.cost(cost), None))
    }

    fn next_iter(
        &mut self,
        problem: &mut Problem<O>,
        mut state: DescentState,
    ) -> Result<(DescentState, Option<KV>), Error> {
        const DECAYS: [f64; 2] = [0.9, 0.99];
        let mut point = state.take_param().ok_or_else(|| Error::msg("Adam has lost its point"))?;
        let (gradient, steps) = (problem.gradient(&point)?, state.get_iter() as f64);
        let turn = std::f64::consts::PI * steps / state.get_max_iters() as f64;
        let (rate, correction) = (
            self.rate * turn.cos().midpoint(1.0),
            DECAYS.map(|decay| 1.0 - decay.powf(steps + 1.0)),
        );
        let each = point.iter_mut().zip(gradient).zip(self.moments.iter_mut().zip(&self.bounds));
        for ((value, slope), ([mean, square], bounds)) in each {
            // A long free run can make a gradient overflow.
            let slope = if slope.abs() < 1e100 { slope } else { 0.0 };
            *mean += (1.0 - DECAYS[0]) * (slope - *mean);
            *square += (1.0 - DECAYS[1]) * (slope * slope - *square);
            let step = *mean / correction[0] / ((*square / correction[1]).sqrt() + 1e-14);
            *value = bounds.nearest(*value - rate * step);
        }
        let cost = problem.cost(&point)?;
        Ok((state.param(point).cost(cost), None))
    }
}
