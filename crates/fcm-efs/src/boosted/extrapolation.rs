//! Carries each curve on beyond the training rows, where rules alone would be level.

use super::effects::Grid;
use super::model::{ProductRule, RuleSum, Term, TermSet};

impl RuleSum {
    /// Adds a rule at each end of a curve that rises or falls steadily there. It goes on for one more width, at
    /// the lesser of the slopes of the two outer quarters, so that neither a step nor a plateau is carried on.
    pub(super) fn extrapolating(mut self) -> Self {
        for sum in 0..self.outputs.len() {
            for (feature, curve) in self.curves(sum).into_iter().enumerate() {
                let Grid::Numbers(values) = &curve.grid else { continue };
                let &[low, .., high] = &values[..] else { continue };
                let (width, at) = (high - low, |share: f64| {
                    effect_at(values, &curve.effects, low + share * (high - low))
                });
                let ends = [
                    (TermSet::Below([low - width, low]), [0.0, 0.25, 0.5].map(at)),
                    (TermSet::Above([high, high + width]), [1.0, 0.75, 0.5].map(at)),
                ];
                for (set, [end, inner, middle]) in ends {
                    let (last, before) = (end - inner, inner - middle);
                    if last.signum() == before.signum() && last != 0.0 && before != 0.0 {
                        let value = 4.0 * last.abs().min(before.abs()).copysign(last);
                        self.outputs[sum].rules.push(ProductRule {
                            terms: vec![self.terms.len() as u32],
                            value,
                            support: 0.0,
                        });
                        self.terms.push(Term { feature, set, mean: 0.0 });
                    }
                }
            }
        }
        self
    }
}

/// The height of a line through two or more points.
fn effect_at(values: &[f64], effects: &[f64], value: f64) -> f64 {
    let after = values.partition_point(|&other| other < value).clamp(1, values.len() - 1);
    let share = (value - values[after - 1]) / (values[after] - values[after - 1]);
    effects[after - 1] + share * (effects[after] - effects[after - 1])
}
