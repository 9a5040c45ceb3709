//! How premises follow a sample that makes no rule.

use super::bank::{Bank, Work};
use super::{LocalRule, Movement, System};
use crate::vector::{add_scaled, approach, dot, softmax};

/// A rule with a smaller squared posterior share does not move.
const LEAST_POSTERIOR: f64 = 0.01;
/// The factor on the covariance of a rule that shrinks, and the fewest rules among which one does.
const SHRINKAGE: f64 = 0.98;
const FEWEST_TO_SHRINK: usize = 4;
/// A rule fires poorly beyond this squared distance in widths, times the root of the number of inputs.
const POOR_FIRING: f64 = 4.0;

impl Bank {
    pub(super) fn absorb(
        &mut self,
        sample @ [inputs, _]: [&[f64]; 2],
        number: f64,
        system: &System,
    ) {
        let (winner, mut weight) = (self.work.0.winner, 1.0);
        match system.movement {
            Movement::Posterior => return self.absorb_by_posterior(sample, number, system),
            Movement::Possibilistic => {
                let distance = self.rules[winner].mahalanobis(inputs) / inputs.len() as f64;
                weight = self.work.0.weights[winner].powi(2).midpoint((1.0 + distance).powi(-2));
            }
            Movement::Shrinking(most) => self.shrink(most),
            Movement::Widening(factor) => self.widen(inputs, factor),
            _ => {}
        }
        self.rules[winner].absorb(sample, [number, weight], system, &mut self.work.0.terms);
    }

    fn absorb_by_posterior(&mut self, sample: [&[f64]; 2], number: f64, system: &System) {
        let Work { logs, terms, wanted: shares, .. } = &mut self.work.0;
        shares.clear();
        shares.extend(self.rules.iter().zip(&*logs).map(|(rule, &log)| rule.log_posterior(log)));
        softmax(shares);
        for (rule, share) in self.rules.iter_mut().zip(&*shares) {
            if share * share > LEAST_POSTERIOR {
                rule.absorb(sample, [number, share * share], system, terms);
            }
        }
    }

    fn shrink(&mut self, most: f64) {
        let winner = self.work.0.winner;
        let log_volume = self.rules[winner].log_volume();
        let all: f64 = self.rules.iter().map(|rule| (rule.log_volume() - log_volume).exp()).sum();
        if self.rules.len() >= FEWEST_TO_SHRINK && all.recip() > most {
            self.rules[winner].region.scale(SHRINKAGE);
        }
    }

    fn widen(&mut self, inputs: &[f64], factor: f64) {
        let region = &self.rules[self.work.0.winner].region;
        if region.mahalanobis(inputs) > POOR_FIRING * (inputs.len() as f64).sqrt() {
            let worst = region.worst_axis(inputs);
            let centre = region.centre[worst];
            for rule in self.rules.iter_mut().filter(|rule| rule.centre()[worst] == centre) {
                rule.region.widen_axis(worst, factor);
            }
        }
    }
}

impl LocalRule {
    /// Follows the sample with this number, which counts by this weight.
    fn absorb(
        &mut self,
        [inputs, targets]: [&[f64]; 2],
        [number, weight]: [f64; 2],
        system: &System,
        offsets: &mut Vec<f64>,
    ) {
        self.support += weight;
        self.mean_win += weight * (number - self.mean_win) / self.support;
        offsets.clear();
        offsets.extend(inputs.iter().zip(self.centre()).map(|(input, centre)| input - centre));
        let share = weight / self.support;
        let (step, spread) = match system.movement {
            Movement::None | Movement::Widening(_) => (0.0, None),
            Movement::Spread => (0.0, Some([1.0 - share, share])),
            Movement::Mean
            | Movement::Possibilistic
            | Movement::Posterior
            | Movement::Shrinking(_) => (share, Some([1.0 - share, share * (1.0 - share)])),
            Movement::Participatory(rate) => {
                let step = rate
                    * (-0.5 * self.mahalanobis(inputs) * (1.0 - self.arousal()).max(0.0)).exp();
                (step, Some([1.0 - step, step * (1.0 - step)]))
            }
            Movement::Enclosing => {
                let distance = (dot(offsets, offsets) / offsets.len() as f64).sqrt();
                self.radius = self.radius.max(self.radius.midpoint(distance));
                (if distance > self.radius { 1.0 - self.radius / distance } else { 0.0 }, None)
            }
        };
        add_scaled(&mut self.region.centre, step, offsets);
        approach(&mut self.targets, targets, step);
        spread.into_iter().for_each(|shares| self.region.stretch(shares, offsets, system.premises));
        self.region.cap(system.max_width);
    }
}
