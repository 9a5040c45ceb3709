use std::ops::Range;

use fcm_core::rule::Form;
use fcm_core::{Matrix, Settings};

use super::Problem;
use crate::error::check;
use crate::{Error, Fit, Result};

/// How a rule turns weights into a concept's raw input:
/// `gain * Σ weight * (input - shift) + memory * own last value + constant + bias`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lowering {
    pub(crate) gain: f64,
    pub(crate) shift: f64,
    pub(crate) memory: f64,
    pub(crate) constant: f64,
    pub(crate) phi: f64,
}

impl Lowering {
    /// Reads the form off the rule's answers for two small maps, and confirms it on a third. So a
    /// rule from another crate can be learned with nothing more than its `form`.
    pub(super) fn of(settings: &Settings, order: usize) -> Result<Self> {
        let name = || settings.rule.named().name;
        let lower = |weight: &dyn Fn(usize, usize) -> f64| {
            let lag = |lag| Matrix::dense(2, (0..4).map(|at| weight(lag, at)).collect());
            match settings.rule.form((0..order).map(lag).collect::<Result<_, _>>()?)? {
                Form::Lowered { matrices, bias, phi }
                    if (matrices.len(), bias.len()) == (order, 2) =>
                {
                    Ok((matrices, bias, phi))
                }
                _ => Err(Error::NotLinear(name())),
            }
        };
        let (empty, constants, phi) = lower(&|_, _| 0.0)?;
        let (single, biases, _) = lower(&|lag, at| f64::from((lag, at) == (0, 1)))?;
        let gain = single[0].get(0, 1);
        check("the rule's share for the weights", gain * phi, gain * phi > 0.0, "above 0")?;
        let (memory, constant) = (empty[0].get(0, 0), constants[1]);
        let own = Self { gain, shift: (constant - biases[1]) / gain, memory, constant, phi };

        let weight = |lag: usize, at: usize| ((4 * lag + at) as f64 + 0.5).cos();
        let (matrices, mut biases, _) = lower(&weight)?;
        let mut misfit = 0.0;
        for (lag, at) in (0..order).flat_map(|lag| (0..4).map(move |at| (lag, at))) {
            let memory = if lag == 0 && at % 3 == 0 { memory } else { 0.0 };
            misfit += (matrices[lag].get(at / 2, at % 2) - gain * weight(lag, at) - memory).abs();
            biases[at % 2] += gain * own.shift * weight(lag, at);
        }
        misfit += biases.iter().map(|bias| (bias - constant).abs()).sum::<f64>();
        if misfit < 1e-9 { Ok(own) } else { Err(Error::NotLinear(name())) }
    }
}

/// Searches and gradients work on weights and *levels*. A level is a concept's raw input when all
/// inputs are at their means, less the one that gives its own mean. Unlike a bias it need not change
/// with the weights, which makes both far easier to find. Without a bias, levels count for nothing.
impl Problem {
    /// The input at which a weight has no effect.
    pub(crate) fn centre(&self, concept: usize) -> f64 {
        if self.has_bias { self.means[concept] } else { self.lowering.shift }
    }

    /// The raw input that gives this share of the activation's range.
    pub(crate) fn raw_at(&self, share: f64) -> f64 {
        let (low, high) = self.settings().activation.range();
        let raw = &mut [low + share * (high - low)];
        self.settings().activation.inverse(raw);
        raw[0]
    }

    /// The weight that passes a change on unchanged, in the middle of the activation's range.
    pub(crate) fn unit_weight(&self) -> f64 {
        let (low, high) = self.settings().activation.range();
        (self.raw_at(0.501) - self.raw_at(0.499)) / (0.002 * (high - low) * self.lowering.gain)
    }

    /// Fills the lowered step's matrix and bias for some effects, from their weights and levels.
    pub(crate) fn lower(
        &self,
        effects: Range<usize>,
        [weights, levels]: [&[f64]; 2],
        matrix: &mut [f64],
        biases: &mut [f64],
    ) {
        let Lowering { gain, memory, .. } = self.lowering;
        matrix.iter_mut().zip(weights).for_each(|(entry, weight)| *entry = gain * weight);
        for (at, effect) in effects.enumerate() {
            let column = &mut matrix[at * self.inputs()..][..self.inputs()];
            biases[at] = self.base(effect, levels[at]) - self.sum_at_centres(column);
            column[effect] += memory;
        }
    }

    /// The fit with these weights and levels.
    pub(crate) fn fit_at_levels(&self, weights: &[f64], levels: &[f64]) -> Result<Fit> {
        let Lowering { gain, shift, constant, .. } = self.lowering;
        let bias = |(effect, weights): (usize, &[f64])| {
            let moved = shift * weights.iter().sum::<f64>() - self.sum_at_centres(weights);
            if self.has_bias {
                self.base(effect, levels[effect]) - constant + gain * moved
            } else {
                0.0
            }
        };
        self.fit(weights, &weights.chunks(self.inputs()).enumerate().map(bias).collect::<Vec<_>>())
    }

    fn base(&self, effect: usize, level: f64) -> f64 {
        if !self.has_bias {
            return self.lowering.constant;
        }
        let ((low, high), mean) = (self.settings().activation.range(), self.means[effect]);
        let usual = self.raw_at(((mean - low) / (high - low)).clamp(0.001, 0.999));
        usual - self.lowering.memory * mean + level
    }

    fn sum_at_centres(&self, column: &[f64]) -> f64 {
        let lags = column.chunks(self.size());
        lags.map(|lag| lag.iter().enumerate().map(|(at, w)| w * self.centre(at)).sum::<f64>()).sum()
    }
}
