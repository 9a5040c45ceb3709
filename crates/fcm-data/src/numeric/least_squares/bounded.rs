//! Ridge regression within bounds, by the block principal pivoting of Júdice and Pires.

use faer::{Col, Mat, MatRef};

use super::{LEAST_PENALTY, RidgeSolver};
use crate::numeric::Cholesky;
use crate::{Bounds, Result};

/// How often a whole block may be exchanged without gain. After that, one input moves at a time,
/// which cannot cycle.
const BLOCK_TRIES: usize = 3;

/// One target's ridge regression.
#[derive(Clone, Copy, Debug)]
pub struct Quadratic<'a> {
    pub(super) gram: MatRef<'a, f64>,
    pub(super) cross: &'a [f64],
    pub(super) penalty: f64,
    pub(super) spared: Option<usize>,
    /// With it, a few pinned inputs cost little however many are free.
    pub(super) shared: Option<&'a RidgeSolver<'a>>,
}

impl<'a> Quadratic<'a> {
    /// The problem for these moments. The `spared` input is not penalised.
    pub fn new(
        gram: MatRef<'a, f64>,
        cross: &'a [f64],
        penalty: f64,
        spared: Option<usize>,
    ) -> Self {
        Self { gram, cross, penalty: penalty.max(LEAST_PENALTY), spared, shared: None }
    }

    /// The best coefficients within bounds.
    ///
    /// # Errors
    /// As [`Cholesky::new`].
    pub fn solve(&self, bounds: &[Bounds]) -> Result<Vec<f64>> {
        let (all, mut coefficients): (Vec<_>, _) =
            ((0..bounds.len()).collect(), vec![0.0; bounds.len()]);
        self.solve_by_free([&[], &all], &mut coefficients)?;
        self.confine(bounds, &mut coefficients)?;
        Ok(coefficients)
    }

    /// Replaces the solution without bounds by the best one within them.
    ///
    /// # Errors
    /// As [`Cholesky::new`].
    pub fn confine(&self, bounds: &[Bounds], coefficients: &mut [f64]) -> Result<()> {
        let is_outside = |values: &[f64], input: usize| !bounds[input].contains(values[input]);
        if !(0..bounds.len()).any(|input| is_outside(coefficients, input)) {
            return Ok(());
        }
        let unbounded = coefficients.to_vec();
        let mut is_pinned: Vec<_> = (0..bounds.len())
            .map(|at| bounds[at].is_fixed() || is_outside(&unbounded, at))
            .collect();
        let (mut fewest, mut tries) = (usize::MAX, BLOCK_TRIES);
        for _ in 0..50 + 10 * bounds.len() {
            let (pinned, free): (Vec<_>, Vec<_>) = (0..bounds.len()).partition(|&at| is_pinned[at]);
            pinned.iter().for_each(|&at| coefficients[at] = bounds[at].nearest(coefficients[at]));
            match self.shared {
                Some(ridge) if 2 * pinned.len() < free.len() => {
                    self.solve_by_pinned(ridge, [&pinned, &free], &unbounded, coefficients)?;
                }
                _ => self.solve_by_free([&pinned, &free], coefficients)?,
            }
            let is_wrong = |&at: &usize| match is_pinned[at] {
                false => is_outside(coefficients, at),
                true if bounds[at].is_fixed() => false,
                true if coefficients[at] == bounds[at].low() => {
                    self.slope(coefficients, at) < -1e-12
                }
                true => self.slope(coefficients, at) > 1e-12,
            };
            let wrong: Vec<_> = (0..bounds.len()).filter(is_wrong).collect();
            let moved = match wrong.len() {
                0 => break,
                count if count < fewest => {
                    (fewest, tries) = (count, BLOCK_TRIES);
                    &wrong[..]
                }
                _ if tries > 0 => {
                    tries -= 1;
                    &wrong[..]
                }
                count => &wrong[count - 1..],
            };
            moved.iter().for_each(|&at| is_pinned[at] ^= true);
        }
        coefficients
            .iter_mut()
            .zip(bounds)
            .for_each(|(value, bounds)| *value = bounds.nearest(*value));
        Ok(())
    }

    fn penalty_of(&self, input: usize) -> f64 {
        if self.spared == Some(input) { LEAST_PENALTY } else { self.penalty }
    }

    fn slope(&self, coefficients: &[f64], input: usize) -> f64 {
        let fitted: f64 = self.gram.col(input).iter().zip(coefficients).map(|(a, b)| a * b).sum();
        fitted + self.penalty_of(input) * coefficients[input] - self.cross[input]
    }

    fn solve_by_free(&self, [pinned, free]: [&[usize]; 2], coefficients: &mut [f64]) -> Result<()> {
        let mut rest = Col::from_fn(free.len(), |at| self.cross[free[at]]);
        for &input in pinned.iter().filter(|&&input| coefficients[input] != 0.0) {
            for (rest, &at) in rest.iter_mut().zip(free) {
                *rest -= self.gram[(at, input)] * coefficients[input];
            }
        }
        let entry = |row, column| {
            self.gram[(row, column)] + if row == column { self.penalty_of(row) } else { 0.0 }
        };
        let solved = solve_block(free, entry, rest)?;
        free.iter().zip(solved.iter()).for_each(|(&at, &value)| coefficients[at] = value);
        Ok(())
    }

    fn solve_by_pinned(
        &self,
        ridge: &RidgeSolver<'_>,
        [pinned, free]: [&[usize]; 2],
        unbounded: &[f64],
        coefficients: &mut [f64],
    ) -> Result<()> {
        let entry = |row, column| ridge.inverse_entry(row, column, self.spared);
        let moves =
            Col::from_fn(pinned.len(), |at| coefficients[pinned[at]] - unbounded[pinned[at]]);
        let forces = solve_block(pinned, entry, moves)?;
        free.iter().for_each(|&at| coefficients[at] = unbounded[at]);
        for (&input, force) in pinned.iter().zip(forces.iter()) {
            free.iter().for_each(|&at| coefficients[at] += force * entry(at, input));
        }
        Ok(())
    }
}

fn solve_block(
    inputs: &[usize],
    entry: impl Fn(usize, usize) -> f64,
    mut right: Col<f64>,
) -> Result<Col<f64>> {
    let lower = |row: usize, at: usize| if row < at { 0.0 } else { entry(inputs[row], inputs[at]) };
    let block = Mat::from_fn(inputs.len(), inputs.len(), lower);
    Cholesky::new(block.as_ref())?.solve(right.as_mat_mut());
    Ok(right)
}
