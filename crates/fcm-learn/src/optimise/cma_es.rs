use faer::{ColMut, ColRef, Mat};
use fcm_data::numeric::{Cholesky, add_product, set_product};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy};

/// The covariance matrix adaptation evolution strategy, with Hansen's usual rates. Samples are
/// mirrored into the box, and a search that has shrunk to a point begins again elsewhere. Its time
/// and memory grow with the square of the dimensions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CmaEs;

struct Rates {
    /// For the better half of a generation, best first.
    weights: Vec<f64>,
    effective: f64,
    step_path: f64,
    damping: f64,
    shape_path: f64,
    rank_one: f64,
    rank_mu: f64,
}

struct Distribution {
    rates: Rates,
    mean: Vec<f64>,
    step: f64,
    covariance: Mat<f64>,
    /// The covariance's lower Cholesky factor, as of the last refresh.
    factor: Mat<f64>,
    step_path: Vec<f64>,
    shape_path: Vec<f64>,
    /// A column for each candidate: its normal draws, and those times the factor.
    draws: Mat<f64>,
    moves: Mat<f64>,
    /// The weighted moves and the path, whose outer products update the covariance.
    update: Mat<f64>,
    order: Vec<usize>,
    age: usize,
}

impl Strategy for CmaEs {
    fn name(&self) -> &'static str {
        "cma-es"
    }

    fn population(&self, dimensions: usize) -> usize {
        4 + (3.0 * (dimensions as f64).ln()) as usize
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        let best = first.point(first.best());
        let squares = first.points.iter().zip(best.iter().cycle()).map(|(a, b)| (a - b).powi(2));
        let spread = (squares.sum::<f64>() / first.points.len() as f64).sqrt();
        Box::new(Distribution::new(best.to_vec(), (spread / 2.0).max(1e-6), first.size()))
    }

    fn footprint(&self, dimensions: usize) -> usize {
        dimensions.saturating_mul(3 * dimensions)
    }
}

impl Rates {
    fn new(dimensions: f64, size: usize) -> Self {
        let weight = |rank: usize| ((size as f64 + 1.0) / 2.0 / rank as f64).ln();
        let total: f64 = (1..=size / 2).map(weight).sum();
        let weights: Vec<_> = (1..=size / 2).map(|rank| weight(rank) / total).collect();
        let effective = weights.iter().map(|weight| weight * weight).sum::<f64>().recip();
        let step_path = (effective + 2.0) / (dimensions + effective + 5.0);
        let rank_one = 2.0 / ((dimensions + 1.3).powi(2) + effective);
        let rank_mu =
            2.0 * (effective - 2.0 + effective.recip()) / ((dimensions + 2.0).powi(2) + effective);
        let excess = (((effective - 1.0) / (dimensions + 1.0)).sqrt() - 1.0).max(0.0);
        let share = effective / dimensions;
        Self {
            weights,
            effective,
            step_path,
            damping: 1.0 + 2.0 * excess + step_path,
            shape_path: (4.0 + share) / (dimensions + 4.0 + 2.0 * share),
            rank_one,
            rank_mu: rank_mu.min(1.0 - rank_one),
        }
    }
}

impl Distribution {
    fn new(mean: Vec<f64>, step: f64, size: usize) -> Self {
        let dimensions = mean.len();
        Self {
            rates: Rates::new(dimensions as f64, size),
            mean,
            step,
            covariance: Mat::identity(dimensions, dimensions),
            factor: Mat::identity(dimensions, dimensions),
            step_path: vec![0.0; dimensions],
            shape_path: vec![0.0; dimensions],
            draws: Mat::zeros(dimensions, size),
            moves: Mat::zeros(dimensions, size),
            update: Mat::zeros(dimensions, size / 2 + 1),
            order: Vec::new(),
            age: 0,
        }
    }

    /// The factor may lag a little, since the covariance changes slowly. Returns whether the distribution
    /// still has a usable size.
    fn refresh(&mut self) -> bool {
        let change = (self.rates.rank_one + self.rates.rank_mu) * self.mean.len() as f64;
        if self.age.is_multiple_of(change.recip().ceil() as usize) {
            let Ok(cholesky) = Cholesky::new(self.covariance.as_ref()) else { return false };
            self.factor.copy_from(cholesky.lower());
        }
        let widest = self.covariance.diagonal().column_vector().norm_max().sqrt();
        (1e-13..1e3).contains(&(self.step * widest))
    }
}

impl Population for Distribution {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        if !self.refresh() {
            let mean = self.mean.iter().map(|_| random.uniform()).collect();
            *self = Self::new(mean, 0.2, self.draws.ncols());
        }
        for index in 0..self.draws.ncols() {
            self.draws.col_as_slice_mut(index).fill_with(|| random.normal());
        }
        set_product(self.moves.as_mut(), self.factor.as_ref(), self.draws.as_ref());
        for (index, candidate) in candidates.chunks_exact_mut(self.mean.len()).enumerate() {
            let moved = self.mean.iter().zip(self.moves.col_as_slice(index));
            for (share, (mean, step)) in candidate.iter_mut().zip(moved) {
                *share = mirrored(mean + self.step * step);
            }
        }
    }

    fn accept(&mut self, scored: &Generation) {
        scored.rank(&mut self.order);
        self.age += 1;
        let (rates, dimensions) = (&self.rates, self.mean.len() as f64);
        let add_best = |sum: &mut [f64], columns: &Mat<f64>, factor: f64| {
            for (&index, weight) in self.order.iter().zip(&rates.weights) {
                let terms = sum.iter_mut().zip(columns.col_as_slice(index));
                terms.for_each(|(sum, value)| *sum += factor * weight * value);
            }
        };
        let follow = |path: &mut [f64], columns: &Mat<f64>, rate: f64, gate: f64| {
            path.iter_mut().for_each(|value| *value *= 1.0 - rate);
            add_best(path, columns, gate * (rate * (2.0 - rate) * rates.effective).sqrt());
        };
        add_best(&mut self.mean, &self.moves, self.step);
        follow(&mut self.step_path, &self.draws, rates.step_path, 1.0);
        let expected = dimensions.sqrt() * (1.0 - 0.25 / dimensions + dimensions.powi(-2) / 21.0);
        let length = ColRef::from_slice(&self.step_path).norm_l2() / expected;
        let warmth = (1.0 - (1.0 - rates.step_path).powf(2.0 * self.age as f64)).sqrt();
        // While the step grows quickly, the shape must not grow with it.
        let is_steady = length / warmth < 1.4 + 2.0 / (dimensions + 1.0);
        follow(&mut self.shape_path, &self.moves, rates.shape_path, f64::from(is_steady));
        self.step *= (rates.step_path / rates.damping * (length - 1.0)).min(1.0).exp();

        let best = self.order.iter().zip(&rates.weights);
        let terms = best.map(|(&at, weight)| (self.moves.col_as_slice(at), rates.rank_mu * weight));
        let terms = terms.chain([(&self.shape_path[..], rates.rank_one)]);
        for (column, (values, weight)) in self.update.col_iter_mut().zip(terms) {
            fill_scaled(column, values, weight.sqrt());
        }
        let held = f64::from(!is_steady) * rates.shape_path * (2.0 - rates.shape_path);
        self.covariance *= faer::Scale(1.0 - rates.rank_one * (1.0 - held) - rates.rank_mu);
        add_product(self.covariance.as_mut(), self.update.as_ref(), self.update.transpose());
    }
}

fn fill_scaled(column: ColMut<'_, f64>, values: &[f64], factor: f64) {
    column.iter_mut().zip(values).for_each(|(entry, value)| *entry = factor * value);
}

fn mirrored(value: f64) -> f64 {
    if (0.0..=1.0).contains(&value) { value } else { 1.0 - (value.rem_euclid(2.0) - 1.0).abs() }
}
