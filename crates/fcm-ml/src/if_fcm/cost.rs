//! What IF-FCM minimises, and its gradient through the runs.

use std::array::from_fn;

use fcm_data::{Samples, spread_indices};
use fcm_learn::gradient::LossFunction;
use rayon::prelude::*;

use super::reasoning::{LANES, Lanes, MOST_STATES, Run, SparseMap, add_products, add_scaled};

/// The share of the cost that is the classes' error. The rest is for changes, late ones most.
const ERROR_SHARE: f64 = 0.8;

/// The cost of a map's parameters on some rows.
pub(super) struct Cost {
    map: SparseMap,
    tiles: Vec<Tile>,
}

struct Tile {
    start: Vec<Lanes>,
    /// Each class's indicator.
    targets: Vec<Lanes>,
    /// Each row's share in the cost, which is 0 in a spare lane.
    shares: Lanes,
}

impl Cost {
    /// Takes evenly spread rows of each class, about `most` in all. Every class has the same share.
    pub(super) fn new(map: SparseMap, rows: &Samples, labels: &[usize], most: usize) -> Self {
        let (classes, mut picked, mut shares) = (map.biases.len(), Vec::new(), Vec::new());
        for class in 0..classes {
            let members: Vec<_> = (0..rows.len()).filter(|&row| labels[row] == class).collect();
            let places = spread_indices(members.len(), most.div_ceil(classes));
            picked.extend(places.iter().map(|&at| members[at]));
            shares.resize(picked.len(), ((classes * places.len()) as f64).recip());
        }
        let tile = |(picked, shares): (&[usize], &[f64])| Tile {
            start: map.start(rows.pick(picked).values(), rows.width()),
            targets: (0..classes)
                .map(|class| {
                    from_fn(|lane| f64::from(labels[picked[lane % picked.len()]] == class))
                })
                .collect(),
            shares: from_fn(|lane| shares.get(lane).copied().unwrap_or(0.0)),
        };
        let tiles = picked.chunks(LANES).zip(shares.chunks(LANES)).map(tile).collect();
        Self { map, tiles }
    }

    pub(super) fn value(&self, point: &[f64]) -> f64 {
        let mut map = self.map.clone();
        map.load(point);
        self.tiles.iter().map(|tile| tile.cost(&map.run(tile.start.clone()))).sum()
    }
}

impl LossFunction for Cost {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self.map.load(point);
        let part = |tile: &Tile| {
            let run = self.map.run(tile.start.clone());
            (tile.cost(&run), tile.gradient(&self.map, &run))
        };
        let parts: Vec<_> = self.tiles.par_iter().map(part).collect();
        gradient.fill(0.0);
        for (_, slopes) in &parts {
            gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        }
        parts.iter().map(|(cost, _)| cost).sum()
    }
}

impl Tile {
    fn cost(&self, run: &Run) -> f64 {
        let mut costs = [0.0; LANES];
        for (lane, cost) in costs.iter_mut().enumerate() {
            let losses = self.errors(run, lane).map(|error| self.loss(error).0);
            *cost = self.error_factor(lane) * losses.sum::<f64>();
        }
        for step in 1..run.states.len() {
            let mut squares = [0.0; LANES];
            for (now, before) in run.states[step].iter().zip(&run.states[step - 1]) {
                let changes = from_fn(|lane| now[lane] - before[lane]);
                add_products(&mut squares, &changes, &changes);
            }
            add_products(&mut costs, &self.change_factors(run, step), &squares);
        }
        costs.iter().sum()
    }

    /// The slopes by the map's parameters, with each row's number of steps held.
    fn gradient(&self, map: &SparseMap, run: &Run) -> Vec<f64> {
        let (size, first_class) = (self.start.len(), self.start.len() - self.targets.len());
        let mut by_weight = vec![[0.0; LANES]; map.edges.len()];
        let (mut by_bias, mut by_phi) = (vec![[0.0; LANES]; map.biases.len()], [0.0; LANES]);
        let mut by_state = vec![[0.0; LANES]; size];
        for step in (1..run.states.len()).rev() {
            for lane in (0..LANES).filter(|&lane| run.ends[lane] == step) {
                let each = by_state[first_class..].iter_mut().zip(self.errors(run, lane));
                each.for_each(|(slopes, error)| {
                    slopes[lane] += self.error_factor(lane) * self.loss(error).1
                });
            }
            let (state, before) = (&run.states[step], &run.states[step - 1]);
            let ((raw, factors), mut by_before) = (&run.inputs[step - 1], vec![[0.0; LANES]; size]);
            let (change_factors, mut along) = (self.change_factors(run, step), [0.0; LANES]);
            for at in 0..size {
                let (slopes, state, before) = (&mut by_state[at], &state[at], &before[at]);
                let (raw, start, by_before) = (&raw[at], &self.start[at], &mut by_before[at]);
                for lane in 0..LANES {
                    by_before[lane] = 2.0 * change_factors[lane] * (before[lane] - state[lane]);
                    slopes[lane] -= by_before[lane];
                    along[lane] += slopes[lane] * raw[lane] * factors[lane];
                    by_phi[lane] -= slopes[lane] * start[lane];
                }
            }
            add_scaled(&mut by_phi, 1.0, &along);
            // Lengthening the raw inputs changes nothing, so the slope along them drops out.
            for (slopes, raw) in by_state.iter_mut().zip(raw) {
                for lane in 0..LANES {
                    let across = slopes[lane] - along[lane] * raw[lane] * factors[lane];
                    slopes[lane] = map.phi * factors[lane] * across;
                }
            }
            let by_raw = std::mem::replace(&mut by_state, by_before);
            for (&(from, to, weight), by_weight) in map.edges.iter().zip(&mut by_weight) {
                add_products(by_weight, &before[from], &by_raw[to]);
                add_scaled(&mut by_state[from], weight, &by_raw[to]);
            }
            by_bias
                .iter_mut()
                .zip(&by_raw[first_class..])
                .for_each(|(sums, slopes)| add_scaled(sums, 1.0, slopes));
        }
        by_weight.iter().chain(&by_bias).chain([&by_phi]).map(|lanes| lanes.iter().sum()).collect()
    }

    /// Each class's last activation, less its indicator.
    fn errors(&self, run: &Run, lane: usize) -> impl Iterator<Item = f64> {
        let outputs = run.last_state(lane).skip(self.start.len() - self.targets.len());
        outputs.zip(&self.targets).map(move |(output, targets)| output - targets[lane])
    }

    /// An error's loss and slope. With over two classes, outputs of 0 have the least absolute error of nearly
    /// any map, so the error is squared there.
    fn loss(&self, error: f64) -> (f64, f64) {
        match self.targets.len() {
            ..=2 => (error.abs(), error.signum()),
            _ => (error * error, 2.0 * error),
        }
    }

    fn error_factor(&self, lane: usize) -> f64 {
        ERROR_SHARE * self.shares[lane] / self.targets.len() as f64
    }

    /// The factor on each row's squared changes in a step.
    fn change_factors(&self, run: &Run, step: usize) -> Lanes {
        let count = (self.start.len() * (MOST_STATES - 1)) as f64;
        let factor = (1.0 - ERROR_SHARE) * 2.0 * (step as f64 / MOST_STATES as f64) / count;
        from_fn(|lane| if step <= run.ends[lane] { factor * self.shares[lane] } else { 0.0 })
    }
}

#[test]
fn the_gradient_is_exact() {
    let edges =
        [(0, 1), (1, 2), (2, 0), (0, 3), (1, 4), (2, 3), (4, 1)].map(|(from, to)| (from, to, 0.0));
    let rows = Samples::from_fn(20, 3, |i, j| ((7 * i + 3 * j) as f64).sin().abs());
    for classes in [2, 3] {
        let map = SparseMap { edges: edges.into(), biases: vec![0.0; classes], phi: 0.0 };
        let labels: Vec<_> = (0..20).map(|row| (row % 3).min(classes - 1)).collect();
        let point = (0..7 + classes).map(|at| (at as f64).cos()).chain([0.6]).collect();
        crate::support::assert_gradient(&mut Cost::new(map, &rows, &labels, 100), point);
    }
}

#[test]
fn the_cost_is_that_of_a_run_by_hand() {
    // The feature falls from 1 to 0.5 and the first class rises to 0.5 in one step, and there they stay.
    let map = SparseMap { edges: vec![(0, 1, 1.0)], biases: vec![0.0; 2], phi: 0.5 };
    let cost = Cost::new(map.clone(), &Samples::from_fn(2, 1, |_, _| 1.0), &[0, 1], 2);
    let (error, changes) = ((0.5 + 1.5) / 4.0, 2.0 * 0.01 * (0.25 + 0.25) / (3.0 * 99.0));
    assert!((cost.value(&map.parameters()) - (0.8 * error + 0.2 * changes)).abs() < 1e-15);
}
