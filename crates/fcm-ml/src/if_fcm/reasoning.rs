//! The quasi-nonlinear rule with `unit-norm`, on several rows side by side.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

/// The rows that run together.
pub(super) const LANES: usize = 16;
/// The most states of a run, its start among them.
pub(super) const MOST_STATES: usize = 100;
const TOLERANCE: f64 = 1e-5;

/// One concept's value in each row.
pub(super) type Lanes = [f64; LANES];

/// A map of features and then classes. Its parameters are the weights, the biases and φ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SparseMap {
    /// Each is `(from, to, weight)`.
    pub(super) edges: Vec<(usize, usize, f64)>,
    /// Those of the classes.
    pub(super) biases: Vec<f64>,
    pub(super) phi: f64,
}

/// It goes on until its last row has settled, but each row counts only up to its own end.
pub(super) struct Run {
    /// From the start on.
    pub(super) states: Vec<Vec<Lanes>>,
    /// For each step, the raw inputs and 1 over their length.
    pub(super) inputs: Vec<(Vec<Lanes>, Lanes)>,
    /// The index of each row's last state.
    pub(super) ends: [usize; LANES],
}

impl SparseMap {
    pub(super) fn parameters(&self) -> Vec<f64> {
        let weights = self.edges.iter().map(|edge| edge.2);
        weights.chain(self.biases.iter().copied()).chain([self.phi]).collect()
    }

    pub(super) fn load(&mut self, parameters: &[f64]) {
        let weights = self.edges.iter_mut().map(|edge| &mut edge.2);
        let places = weights.chain(&mut self.biases).chain([&mut self.phi]);
        places.zip(parameters).for_each(|(place, &value)| *place = value);
    }

    /// The start of up to [`LANES`] rows of so many features, end to end. Spare lanes repeat rows.
    pub(super) fn start(&self, rows: &[f64], width: usize) -> Vec<Lanes> {
        let features = (0..width).map(|at| from_fn(|lane| rows[(lane * width + at) % rows.len()]));
        features.chain(self.biases.iter().map(|_| [0.0; LANES])).collect()
    }

    pub(super) fn run(&self, start: Vec<Lanes>) -> Run {
        let mut run =
            Run { states: vec![start], inputs: Vec::new(), ends: [MOST_STATES - 1; LANES] };
        let mut step = 0;
        while run.ends.iter().any(|&end| end > step) {
            let (start, state) = (&run.states[0], &run.states[step]);
            let (raw, factors) = self.inputs(state);
            let (mut next, mut changes) = (raw.clone(), [0.0; LANES]);
            for ((next, start), state) in next.iter_mut().zip(start).zip(state) {
                for lane in 0..LANES {
                    next[lane] =
                        self.phi * factors[lane] * next[lane] + (1.0 - self.phi) * start[lane];
                    let change = (next[lane] - state[lane]).abs();
                    changes[lane] = if change > changes[lane] { change } else { changes[lane] };
                }
            }
            step += 1;
            let settled =
                run.ends.iter_mut().zip(changes).filter(|(_, change)| *change < TOLERANCE);
            settled.for_each(|(end, _)| *end = step.min(*end));
            run.states.push(next);
            run.inputs.push((raw, factors));
        }
        run
    }

    fn inputs(&self, state: &[Lanes]) -> (Vec<Lanes>, Lanes) {
        let mut raw = vec![[0.0; LANES]; state.len() - self.biases.len()];
        raw.extend(self.biases.iter().map(|&bias| [bias; LANES]));
        self.edges
            .iter()
            .for_each(|&(from, to, weight)| add_scaled(&mut raw[to], weight, &state[from]));
        let mut squares = [0.0; LANES];
        raw.iter().for_each(|values| add_products(&mut squares, values, values));
        (raw, squares.map(|square| if square > 1e-200 { square.sqrt().recip() } else { 0.0 }))
    }
}

impl Run {
    pub(super) fn last_state(&self, lane: usize) -> impl Iterator<Item = f64> {
        self.states[self.ends[lane]].iter().map(move |values| values[lane])
    }
}

#[inline]
pub(super) fn add_scaled(sums: &mut Lanes, factor: f64, values: &Lanes) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

#[inline]
pub(super) fn add_products(sums: &mut Lanes, a: &Lanes, b: &Lanes) {
    sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b);
}
