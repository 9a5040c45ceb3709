use super::{Form, Rule};
use crate::{Matrix, Result};

/// The coefficients of a rule that is linear in the weights. A concept's raw input is
/// `gain * Σ weight * (input - shift) + memory * its last value + constant + its bias`.
///
/// Code that changes weights at speed, such as a learner, uses these in place of [`Rule::form`].
///
/// ```
/// use fcm_core::rule::{Lowering, Rescaled};
///
/// let expected = Lowering { gain: 2.0, shift: 0.5, memory: 2.0, constant: -1.0, phi: 1.0 };
/// assert_eq!(Lowering::of(&Rescaled, 1)?, Some(expected));
/// # Ok::<(), fcm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lowering {
    /// Multiplies every weight.
    pub gain: f64,
    /// The input at which a weight has no effect.
    pub shift: f64,
    /// Multiplies the concept's last value.
    pub memory: f64,
    /// Is added whatever the weights.
    pub constant: f64,
    /// The share of the nonlinear part.
    pub phi: f64,
}

/// What a rule makes of a map of two concepts.
struct Probe {
    matrices: Vec<Matrix>,
    bias: Vec<f64>,
    phi: f64,
}

impl Lowering {
    /// Reads the coefficients off the rule's forms for two small maps, and confirms them on a third,
    /// so a rule needs nothing more than its `form`. `None` if it is not linear in the weights.
    ///
    /// # Errors
    /// If the rule refuses a map with this many lags.
    pub fn of(rule: &dyn Rule, lags: usize) -> Result<Option<Self>> {
        let empty = Probe::new(rule, lags, &|_, _| 0.0)?;
        let single = Probe::new(rule, lags, &|lag, cell| f64::from((lag, cell) == (0, 1)))?;
        let full = Probe::new(rule, lags, &arbitrary_weight)?;
        let (Some(empty), Some(single), Some(full)) = (empty, single, full) else {
            return Ok(None);
        };
        let (gain, constant) = (single.matrices[0].get(0, 1), empty.bias[1]);
        let shift = if gain == 0.0 { 0.0 } else { (constant - single.bias[1]) / gain };
        let memory = empty.matrices[0].get(0, 0);
        let lowering = Self { gain, shift, memory, constant, phi: empty.phi };
        Ok((lowering.misfit(full) < 1e-9).then_some(lowering))
    }

    /// How far the form of the arbitrary weights is from what these coefficients predict.
    fn misfit(&self, Probe { matrices, mut bias, .. }: Probe) -> f64 {
        let mut misfit = 0.0;
        for (lag, matrix) in matrices.iter().enumerate() {
            for cell in 0..4 {
                let (from, to, weight) = (cell / 2, cell % 2, arbitrary_weight(lag, cell));
                let memory = if lag == 0 && from == to { self.memory } else { 0.0 };
                misfit += (matrix.get(from, to) - self.gain * weight - memory).abs();
                bias[to] += self.gain * self.shift * weight;
            }
        }
        misfit + bias.iter().map(|bias| (bias - self.constant).abs()).sum::<f64>()
    }
}

impl Probe {
    /// `weight` takes a lag and a cell, counted row by row.
    fn new(
        rule: &dyn Rule,
        lags: usize,
        weight: &dyn Fn(usize, usize) -> f64,
    ) -> Result<Option<Self>> {
        let matrix = |lag| Matrix::dense(2, (0..4).map(|cell| weight(lag, cell)).collect());
        Ok(match rule.form((0..lags).map(matrix).collect::<Result<_>>()?)? {
            Form::Lowered { matrices, bias, phi } if matrices.len() == lags && bias.len() == 2 => {
                (lags > 0).then_some(Self { matrices, bias, phi })
            }
            _ => None,
        })
    }
}

fn arbitrary_weight(lag: usize, cell: usize) -> f64 {
    ((4 * lag + cell) as f64 + 0.5).cos()
}
