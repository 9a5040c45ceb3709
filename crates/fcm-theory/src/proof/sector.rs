//! The sector test: a quadratic Lyapunov function for all slopes within their ranges.
//!
//! The gap between two runs follows e′ = S·G·e, where the diagonal S lies within C ± R. That is the
//! linear system e′ = C·G·e with a disturbance no larger than R·G·e. It dies out if the gain from the
//! disturbance back to its own bound is below 1, which a Riccati iteration proves.

use faer::{Col, Mat, Side};

use super::loops::Group;
use super::norm::{balance, is_positive_definite, rescaled};

/// How far above its fixed point the Riccati iteration aims, so that it ends with room to spare.
const SLACK: f64 = 1e-3;
/// The number of steps over which the gain is estimated.
const HORIZON: usize = 16;

struct Sector {
    matrix: Mat<f64>,
    centres: Vec<f64>,
    radii: Vec<f64>,
    /// T = D / R, the weight of each concept's disturbance.
    multipliers: Vec<f64>,
}

/// Tries the balancing P first, and then tunes it.
pub(crate) fn passes(group: &Group) -> bool {
    let steepest = group.steepest();
    let radii: Vec<_> = (group.slopes.iter().zip(&steepest))
        .map(|(slopes, steepest)| (slopes.width() / 2.0).max(1e-6 * steepest))
        .collect();
    let sector = Sector {
        matrix: group.matrix(),
        centres: group.slopes.iter().map(|slopes| slopes.middle()).collect(),
        multipliers: steepest
            .iter()
            .zip(&radii)
            .map(|(d, r)| if *r > 0.0 { d / r } else { 1.0 })
            .collect(),
        radii,
    };
    let balanced = balance(&sector.matrix, &steepest);
    // The estimate is a lower bound, so it only spares hopeless iterations and never proves.
    let (tuned, gain) = sector.tune(balanced.clone());
    let rounds = if group.size() > 300 { 20 } else { 100 };
    gain < 1.0
        && (sector.has_lyapunov_matrix(&tuned, rounds)
            || sector.has_lyapunov_matrix(&balanced, rounds))
}

impl Sector {
    /// Iterates X ← F(X) + εI, where F(X) = AᵀXA + AᵀX(T − X)⁻¹XA + Q, until X − F(X) is positive
    /// definite. Here K = P·G·P⁻¹, A = C·K and Q = KᵀRTRK.
    fn has_lyapunov_matrix(&self, scales: &[f64], rounds: usize) -> bool {
        let size = scales.len();
        let linear = rescaled(&self.matrix, scales, &self.centres);
        let bound = rescaled(&self.matrix, scales, &self.output_gains());
        let slack = SLACK * Mat::<f64>::identity(size, size);
        let cost = bound.transpose() * &bound;
        let mut x = &cost + &slack;
        for _ in 0..rounds {
            let mut room = -&x;
            (0..size).for_each(|at| room[(at, at)] += self.multipliers[at] * (1.0 - 1e-7));
            let Ok(factor) = room.llt(Side::Lower) else { return false };
            let mut pushed = &x * &linear;
            let steady = linear.transpose() * &pushed;
            factor.L().solve_lower_triangular_in_place(&mut pushed);
            let next = steady + pushed.transpose() * &pushed + &cost;
            if is_positive_definite(&x - &next, 1e-9 * (1.0 + x.norm_max())) {
                return true;
            }
            x = next + &slack;
        }
        false
    }

    /// Lowers the gain by power iteration on a sequence of disturbances: a concept whose bound gets
    /// more energy than its disturbance brought is scaled down. Returns P and the gain with it.
    fn tune(&self, mut scales: Vec<f64>) -> (Vec<f64>, f64) {
        let size = scales.len();
        // Any sequence that favours no frequency will do to begin with.
        let mut input =
            Mat::from_fn(size, HORIZON, |i, t| ((1 + i + t * size) as f64).powi(2).sin());
        let mut gain = f64::INFINITY;
        for round in 0..40 {
            input /= input.norm_l2();
            let (output, back) =
                self.there_and_back(&rescaled(&self.matrix, &scales, &vec![1.0; size]), &input);
            gain = output.norm_l2();
            let length = back.norm_l2();
            if !(length > 0.0 && length.is_finite()) || (round > 8 && gain > 1.6) {
                break;
            }
            let pace = 0.4 / (1.0 + f64::from(round) / 8.0);
            for (at, scale) in scales.iter_mut().enumerate().filter(|_| round >= 3) {
                let share = |signal: &Mat<f64>, total: f64| signal.row(at).norm_l2() / total + 1e-2;
                *scale *= (share(&back, length) / share(&output, gain)).powf(pace);
            }
            input = back;
        }
        (scales, gain)
    }

    /// The response to the disturbances `input`, and the adjoint system's response to that.
    fn there_and_back(&self, matrix: &Mat<f64>, input: &Mat<f64>) -> (Mat<f64>, Mat<f64>) {
        let (size, out_gains) = (input.nrows(), self.output_gains());
        let in_gains: Vec<_> = self.multipliers.iter().map(|t| t.sqrt().recip()).collect();
        let (mut output, mut back) = (input.clone(), input.clone());
        let (mut gap, mut raw) = (Col::<f64>::zeros(size), Col::<f64>::zeros(size));
        for time in 0..HORIZON {
            (0..size)
                .for_each(|i| gap[i] = self.centres[i] * raw[i] + in_gains[i] * input[(i, time)]);
            raw = matrix * &gap;
            (0..size).for_each(|i| output[(i, time)] = out_gains[i] * raw[i]);
        }
        gap.fill(0.0);
        for time in (0..HORIZON).rev() {
            (0..size)
                .for_each(|i| raw[i] = self.centres[i] * gap[i] + out_gains[i] * output[(i, time)]);
            gap = matrix.transpose() * &raw;
            (0..size).for_each(|i| back[(i, time)] = in_gains[i] * gap[i]);
        }
        (output, back)
    }

    /// √T·R.
    fn output_gains(&self) -> Vec<f64> {
        self.radii.iter().zip(&self.multipliers).map(|(r, t)| r * t.sqrt()).collect()
    }
}
