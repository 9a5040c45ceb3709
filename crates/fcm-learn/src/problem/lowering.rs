use std::ops::Range;

use fcm_core::Settings;
use fcm_core::rule::Lowering;

use super::Problem;
use crate::error::check;
use crate::{Error, Fit, Result};

/// The rule's coefficients, if weights can be learned under it.
pub(crate) fn learnable(settings: &Settings, order: usize) -> Result<Lowering> {
    let lowering = Lowering::of(settings.rule.as_ref(), order)?
        .ok_or_else(|| Error::NotLinear(settings.rule.named().name))?;
    let share = lowering.gain * lowering.phi;
    check("the rule's share for the weights", share, share > 0.0, "above 0")?;
    Ok(lowering)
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

    /// The middle of the activation's range.
    pub(crate) fn middle(&self) -> f64 {
        let (low, high) = self.settings().activation.range();
        low.midpoint(high)
    }

    /// As [`unit_weight`](Self::unit_weight), for changes so small that the activation is straight.
    pub(crate) fn straight_weight(&self) -> f64 {
        let (low, high) = self.settings().activation.range();
        let slope = (self.raw_at(0.5 + 1e-5) - self.raw_at(0.5 - 1e-5)) / (2e-5 * (high - low));
        // Any excess would grow at every step.
        f64::from(slope as f32)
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
