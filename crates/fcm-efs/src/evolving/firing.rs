//! How a bank's rules fire, which of them wins, and what they predict together.

use super::bank::{Bank, firing_above};
use super::{Premises, System, Winner};
use crate::vector::{from_logarithms, least, normalise, squared_distance};

/// How fast a hyperplane's firing falls, from the nearest to the furthest.
const HYPERPLANE_FALLOFF: f64 = 10.0;
/// DENFIS widens each range by this share at both ends, so its range of 0 to 1 spans this many units.
const MARGIN: f64 = 0.05;
const WIDENED_RANGE: f64 = 4.0 * (1.0 + 2.0 * MARGIN);
/// Below this sum, the nearest rules' Gaussians have vanished.
const VANISHED: f64 = 1e-4;

impl Bank {
    /// The rule with the nearest centre, and the square of its distance.
    pub(super) fn nearest(&self, inputs: &[f64]) -> (usize, f64) {
        least(self.rules.iter().map(|rule| squared_distance(rule.centre(), inputs)))
    }

    /// Appends the logarithm of each rule's firing.
    pub(super) fn log_firing(&self, inputs: &[f64], premises: Premises, logs: &mut Vec<f64>) {
        let first = logs.len();
        if premises == Premises::Hyperplane {
            return self.log_firing_of_hyperplanes(inputs, logs);
        }
        logs.extend(self.rules.iter().map(|rule| rule.region.log_firing(inputs, premises)));
        if let Premises::Nearest(count) = premises {
            self.keep_nearest(count, inputs, &mut logs[first..]);
        }
    }

    fn log_firing_of_hyperplanes(&self, inputs: &[f64], logs: &mut Vec<f64>) {
        let (first, (nearest, _)) = (logs.len(), self.nearest(inputs));
        let stand_in = || self.rules[nearest].values(inputs);
        logs.extend(self.rules.iter().map(|rule| rule.gap(inputs, stand_in())));
        let furthest = logs[first..].iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        logs[first..].iter_mut().for_each(|log| *log *= -HYPERPLANE_FALLOFF / furthest);
        // Rules with one hyperplane would tie, and none could then become local.
        for (_, log) in logs[first..].iter_mut().enumerate().filter(|&(rule, _)| rule != nearest) {
            *log -= HYPERPLANE_FALLOFF / 2.0;
        }
    }

    fn keep_nearest(&self, count: usize, inputs: &[f64], logs: &mut [f64]) {
        let next_below = |bound: f64| {
            logs.iter().copied().filter(|&log| log < bound).fold(f64::NEG_INFINITY, f64::max)
        };
        let bound = (0..count.min(logs.len())).fold(f64::INFINITY, |bound, _| next_below(bound));
        logs.iter_mut().filter(|log| **log < bound).for_each(|log| *log = f64::NEG_INFINITY);
        let kept = logs.iter().filter(|log| log.is_finite());
        if kept.map(|log| log.exp()).sum::<f64>() < VANISHED {
            for (log, rule) in logs.iter_mut().zip(&self.rules).filter(|(log, _)| log.is_finite()) {
                *log = nearness(rule.centre(), inputs).ln();
            }
        }
    }

    /// Turns the logarithms of the rules' firing into their shares.
    pub(super) fn share_out(&self, logs: &mut [f64], system: &System) {
        if system.recurrence > 0.0 {
            let most = logs.iter().copied().fold(f64::MIN, f64::max);
            let present = |log: f64| (log.max(f64::MIN) - most).exp();
            let total: f64 = logs.iter().copied().map(present).sum();
            for (log, rule) in logs.iter_mut().zip(&self.rules) {
                // The last sample may be long past, so a rule's memory fades with its mean firing.
                let kept = rule.last_share * (log.min(0.0) / rule.centre().len() as f64).exp();
                *log = (1.0 - system.recurrence) * present(*log) / total + system.recurrence * kept;
            }
        } else {
            from_logarithms(logs);
        }
        normalise(logs);
    }

    /// Adds the values of the rules whose share is above `least`, times that share and the `sign`.
    #[inline]
    pub(super) fn add_values(
        &self,
        inputs: &[f64],
        shares: &[f64],
        [least, sign]: [f64; 2],
        sums: &mut [f64],
    ) {
        for (rule, share) in firing_above(least, &self.rules, shares) {
            if self.ranges.is_empty() {
                rule.consequents.add_values(inputs, sign * share, sums);
                continue;
            }
            for ((sum, value), [low, high]) in
                sums.iter_mut().zip(rule.values(inputs)).zip(&self.ranges)
            {
                let margin = MARGIN * (high - low);
                *sum += sign * share * value.max(low - margin).min(high + margin);
            }
        }
    }

    /// Finds the firing, the winner and the residuals for a sample.
    pub(super) fn measure(&mut self, sample @ [inputs, targets]: [&[f64]; 2], system: &System) {
        let mut work = std::mem::take(&mut self.work.0);
        work.logs.clear();
        self.log_firing(inputs, system.premises, &mut work.logs);
        let (rules, logs) = (self.rules.iter(), work.logs.iter());
        (work.winner, _) = match system.winner {
            Winner::Firing => least(logs.map(|log| -log)),
            Winner::Posterior => {
                least(rules.zip(logs).map(|(rule, log)| -rule.log_posterior(*log)))
            }
            Winner::Fit => least(rules.map(|rule| rule.misfit(sample, self.usual))),
        };
        work.weights.clone_from(&work.logs);
        self.share_out(&mut work.weights, system);
        work.residuals.clear();
        work.residuals.extend_from_slice(targets);
        self.add_values(inputs, &work.weights, [1e-12, -1.0], &mut work.residuals);
        self.work.0 = work;
    }
}

/// 1 less the distance as a share of the range. It stays above 0, so that some rule always answers.
pub(super) fn nearness(centre: &[f64], inputs: &[f64]) -> f64 {
    let distance = (squared_distance(centre, inputs) / inputs.len() as f64).sqrt();
    (1.0 - distance / WIDENED_RANGE).max(0.01)
}
