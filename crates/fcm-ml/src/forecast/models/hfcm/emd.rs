//! Empirical mode decomposition, with cubic spline envelopes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decomposition, SearchSpace};

/// A fixed count keeps the modes of neighbouring windows alike.
const SIFTS: usize = 6;

/// Empirical modes, and the residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Emd {
    /// The modes of each column. Validation chooses them, unless they are given.
    #[schemars(range(min = 1, max = 10))]
    pub modes: usize,
}

impl Decomposition for Emd {
    fn count(self) -> usize {
        self.modes + 1
    }

    /// Sifting needs several swings to work on.
    fn lead_in(self) -> usize {
        32
    }

    fn split(self, mut residue: Vec<f64>, _learned: &[f64]) -> Vec<Vec<f64>> {
        let mut concepts: Vec<_> = (0..self.modes).map(|_| take_mode(&mut residue)).collect();
        concepts.push(residue);
        concepts
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        (vec![Self { modes: 1 }, Self { modes: 2 }], &[2, 5, 8])
    }
}

/// Takes the fastest oscillation out of the values. It is 0 if they do not swing.
fn take_mode(values: &mut [f64]) -> Vec<f64> {
    let mut mode = values.to_vec();
    for sift in 0..SIFTS {
        match envelope(&mode, 1.0).zip(envelope(&mode, -1.0)) {
            Some((upper, lower)) => {
                (0..mode.len()).for_each(|at| mode[at] -= upper[at].midpoint(lower[at]));
            }
            None if sift == 0 => return vec![0.0; values.len()],
            None => break,
        }
    }
    values.iter_mut().zip(&mode).for_each(|(value, mode)| *value -= mode);
    mode
}

/// The spline through the maxima, or with `side` -1 the minima. At each end it keeps the nearest one's
/// height, unless the end itself lies further out.
fn envelope(values: &[f64], side: f64) -> Option<Vec<f64>> {
    // Peaks come without a pattern, so each value is written and only a peak is kept.
    let (mut knots, mut peaks) = (vec![(0, 0.0); values.len() / 2 + 2], 0);
    for (at, around) in (1..).zip(values.windows(3)) {
        knots[peaks + 1] = (at, around[1]);
        peaks += usize::from(
            (side * (around[1] - around[0]) > 0.0) & (side * (around[1] - around[2]) >= 0.0),
        );
    }
    if peaks == 0 {
        return None;
    }
    let end = |at: usize, nearest: f64| (at, side * (side * values[at]).max(side * nearest));
    (knots[0], knots[peaks + 1]) = (end(0, knots[1].1), end(values.len() - 1, knots[peaks].1));
    knots.truncate(peaks + 2);
    Some(natural_spline(&knots))
}

/// Its values at every whole position from the first knot, which is at 0, to the last.
fn natural_spline(knots: &[(usize, f64)]) -> Vec<f64> {
    let width = |at: usize| (knots[at + 1].0 - knots[at].0) as f64;
    let slope = |at: usize| (knots[at + 1].1 - knots[at].1) / width(at);
    // The tridiagonal system of the second derivatives, by elimination and substitution.
    let (mut ratios, mut bends) = (vec![0.0; knots.len()], vec![0.0; knots.len()]);
    for at in 1..knots.len() - 1 {
        let pivot = 2.0 * (width(at - 1) + width(at)) - width(at - 1) * ratios[at - 1];
        (ratios[at], bends[at]) = (
            width(at) / pivot,
            (6.0 * (slope(at) - slope(at - 1)) - width(at - 1) * bends[at - 1]) / pivot,
        );
    }
    (1..knots.len() - 1).rev().for_each(|at| bends[at] -= ratios[at] * bends[at + 1]);
    let bends = &bends;
    let piece = |at: usize| {
        let first_slope = slope(at) - width(at) * (2.0 * bends[at] + bends[at + 1]) / 6.0;
        let twist = (bends[at + 1] - bends[at]) / (6.0 * width(at));
        (0..knots[at + 1].0 - knots[at].0)
            .map(|step| step as f64)
            .map(move |x| knots[at].1 + x * (first_slope + x * (bends[at] / 2.0 + x * twist)))
    };
    let (length, last) = knots[knots.len() - 1];
    let mut values = Vec::with_capacity(length + 1);
    (0..knots.len() - 1).for_each(|at| values.extend(piece(at)));
    values.push(last);
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spline_matches_a_hand_calculation() {
        assert_eq!(
            natural_spline(&[(0, 0.0), (2, 1.0), (4, 0.0)]),
            [0.0, 0.6875, 1.0, 0.6875, 0.0]
        );
    }

    #[test]
    fn a_fast_wave_is_parted_from_a_slow_one() {
        let fast = |at: usize| (at as f64 * std::f64::consts::FRAC_PI_4).sin();
        let mut values: Vec<_> =
            (0..200).map(|at| fast(at) + 2.0 * (at as f64 / 15.0).sin()).collect();
        let mode = take_mode(&mut values);
        assert!((40..160).all(|at| (mode[at] - fast(at)).abs() < 0.05));
        assert_eq!(take_mode(&mut [1.0, 2.0, 4.0]), [0.0; 3]);
    }
}
