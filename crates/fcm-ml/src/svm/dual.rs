//! A linear SVM by dual coordinate descent with shrinking, after Hsieh and others (2008).
//!
//! That method needs a penalty on the bias. Here the penalty is around a centre, which then moves to
//! the bias that was found, so the result is the usual SVM's.

use fcm_data::Samples;
use fcm_learn::optimise::Random;

use super::{Machine, TUBE};

/// The margins may break their conditions by this much.
const TOLERANCE: f64 = 0.01;
/// The work is capped at this many visits of each row, and in any case allows ten million.
const MOST_VISITS: usize = 300;

struct DualDescent<'a> {
    all: &'a Samples,
    machine: &'a Machine,
    c: f64,
    weights: Vec<f64>,
    bias: f64,
    /// Each row's signed coefficient, and its squared length with the bias's 1.
    duals: Vec<[f64; 2]>,
    random: Random,
}

/// The weights and the bias.
pub(super) fn solve(all: &Samples, machine: &Machine, c: f64) -> (Vec<f64>, f64) {
    let duals =
        machine.rows.iter().map(|&row| [0.0, 1.0 + dot(all.row(row), all.row(row))]).collect();
    let (weights, count) = (vec![0.0; all.width()], machine.rows.len());
    let mut descent =
        DualDescent { all, machine, c, weights, bias: 0.0, duals, random: Random::new(0) };
    let (mut visits, mut tolerance) = ((MOST_VISITS * count).max(10_000_000), 1.0);
    loop {
        descent.converge(tolerance, &mut visits);
        let pull: f64 = descent.duals.iter().map(|&[alpha, _]| alpha).sum();
        if visits == 0 || (tolerance <= TOLERANCE && pull.abs() <= TOLERANCE) {
            return (descent.weights, descent.bias);
        }
        descent.bias += pull;
        tolerance = (tolerance / 4.0).max(TOLERANCE);
    }
}

impl DualDescent<'_> {
    fn converge(&mut self, tolerance: f64, visits: &mut usize) {
        let count = self.duals.len();
        let (mut order, mut active, mut worst): (Vec<_>, _, _) =
            ((0..count).collect(), count, f64::INFINITY);
        loop {
            (0..active).for_each(|at| order.swap(at, at + self.random.below(active - at)));
            let (had_every_row, mut at, mut violation) = (active == count, 0, 0.0_f64);
            *visits = visits.saturating_sub(active.max(1));
            while at < active {
                let excess = self.visit(order[at]);
                // A row that is pressed firmly against a bound is set aside until the rest are done.
                if excess < -worst {
                    active -= 1;
                    order.swap(at, active);
                } else {
                    (at, violation) = (at + 1, violation.max(excess));
                }
            }
            worst = violation;
            if *visits == 0 || (violation <= tolerance && had_every_row) {
                return;
            } else if violation <= tolerance {
                (active, worst) = (count, f64::INFINITY);
            }
        }
    }

    /// Gives one row its best coefficient. Returns how far it broke its condition or, below 0, how
    /// firmly it keeps it.
    fn visit(&mut self, at: usize) -> f64 {
        let (row, wanted, [alpha, square]) =
            (self.all.row(self.machine.rows[at]), self.machine.wanted[at], self.duals[at]);
        let [low, high] = self.machine.bounds(at, self.c);
        let tube = if self.machine.is_regression { TUBE } else { 0.0 };
        let residual = wanted - dot(row, &self.weights) - self.bias;
        let edge = |is_inward: bool| if is_inward { -tube } else { tube };
        let up = if alpha < high { residual - edge(alpha < 0.0) } else { f64::NEG_INFINITY };
        let down = if alpha > low { -residual - edge(alpha > 0.0) } else { f64::NEG_INFINITY };
        if up.max(down) > 1e-12 {
            let pull = residual + square * alpha;
            let next = ((pull.abs() - tube).max(0.0).copysign(pull) / square).clamp(low, high);
            self.weights
                .iter_mut()
                .zip(row)
                .for_each(|(weight, value)| *weight += (next - alpha) * value);
            (self.bias, self.duals[at][0]) = (self.bias + next - alpha, next);
        }
        up.max(down)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
