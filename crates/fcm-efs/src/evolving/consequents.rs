//! The ways in which a bank's consequents learn.

use super::bank::{Bank, Outcome, PRIOR, Work, firing_above};
use super::firing::nearness;
use super::rule::LEAST_USUAL;
use super::{Consequents, LocalRule, System};
use crate::Rls;
use crate::vector::{add_scaled, dot, with_intercept};

/// A rule with a smaller share of the firing learns nothing from a sample.
pub(super) const LEAST_WEIGHT: f64 = 1e-4;

impl Bank {
    pub(super) fn adapt(&mut self, sample @ [_, targets]: [&[f64]; 2], system: &System) {
        let outcome = self.work.0.outcome;
        if matches!(outcome, Outcome::Reserved | Outcome::Discarded) {
            return;
        }
        self.measure(sample, system);
        self.set_terms(sample, system);
        let is_new = outcome == Outcome::Added;
        match system.consequents {
            Consequents::Local => self.update_locally(sample, system.forgetting, 1.0),
            Consequents::Correntropy(width) => {
                self.update_locally(sample, system.forgetting, self.correntropy(width));
            }
            Consequents::Global => self.update_globally(targets, system.forgetting, 1.0),
            Consequents::GlobalCorrentropy(width) => {
                self.update_globally(targets, system.forgetting, self.correntropy(width));
            }
            Consequents::Winner => {
                let winner = if is_new { self.rules.len() - 1 } else { self.work.0.winner };
                self.rules[winner].consequents.forget(system.forgetting);
                self.rules[winner].consequents.update(&self.work.0.terms, targets, 1.0);
            }
            // The other rules learned the sample before they moved.
            Consequents::Nearness if is_new && self.rules.len() == 1 => {
                self.update_by_nearness(sample, system);
            }
            Consequents::Gradient(rate) => self.descend(rate),
            Consequents::Backpropagation(rate) if !is_new => self.backpropagate(sample, rate),
            Consequents::Kalman(noise) => self.filter_winner(sample, [noise, 1.0]),
            Consequents::AdaptiveKalman(noise) => {
                self.filter_winner(sample, [noise, self.usual.max(LEAST_USUAL)]);
            }
            Consequents::Nearness | Consequents::Backpropagation(_) | Consequents::Classes => {}
        }
        if system.recurrence > 0.0 {
            let each = self.rules.iter_mut().zip(&self.work.0.weights);
            each.for_each(|(rule, &weight)| rule.last_share = weight);
        }
        for (rule, weight) in firing_above(LEAST_WEIGHT, &mut self.rules, &self.work.0.weights) {
            if let Some(selection) = &mut rule.selection {
                selection.observe(&rule.consequents, weight);
                selection.apply(&mut rule.consequents, &rule.region.centre);
            }
        }
    }

    fn set_terms(&mut self, [inputs, _]: [&[f64]; 2], system: &System) {
        with_intercept(&mut self.work.0.terms, if system.is_first_order { inputs } else { &[] });
    }

    /// A Gaussian of the system's error, of this width in usual errors.
    fn correntropy(&self, width: f64) -> f64 {
        let square = dot(&self.work.0.residuals, &self.work.0.residuals);
        (-0.5 * square / (width * width * self.usual).max(1e-12)).exp()
    }

    fn update_locally(&mut self, sample @ [_, targets]: [&[f64]; 2], forgetting: f64, trust: f64) {
        let Work { weights, terms, wanted: scratch, .. } = &mut self.work.0;
        for (rule, weight) in firing_above(LEAST_WEIGHT, &mut self.rules, weights) {
            if let Some(compression) = &mut rule.compression {
                compression.learn(sample, [trust * weight, forgetting], scratch);
                compression.expand_into(&mut rule.consequents);
            } else {
                rule.consequents.forget(forgetting);
                rule.consequents.update(terms, targets, trust * weight);
            }
        }
    }

    pub(super) fn update_by_nearness(
        &mut self,
        sample @ [inputs, targets]: [&[f64]; 2],
        system: &System,
    ) {
        self.set_terms(sample, system);
        for (rule, _) in firing_above(0.0, &mut self.rules, &self.work.0.weights) {
            let weight = nearness(rule.centre(), inputs);
            rule.consequents.forget(system.forgetting);
            rule.consequents.update(&self.work.0.terms, targets, weight);
        }
    }

    fn descend(&mut self, rate: f64) {
        let Work { weights, residuals, terms, .. } = &self.work.0;
        let step = rate / (dot(weights, weights) * dot(terms, terms));
        for (rule, weight) in firing_above(LEAST_WEIGHT, &mut self.rules, weights) {
            for (row, residual) in rule.consequents.coefficients_mut().zip(residuals) {
                add_scaled(row, step * weight * residual, terms);
            }
        }
    }

    fn update_globally(&mut self, targets: &[f64], forgetting: f64, trust: f64) {
        let Work { weights, terms, wanted: all_terms, .. } = &mut self.work.0;
        all_terms.clear();
        all_terms.extend(weights.iter().flat_map(|&weight| {
            terms.iter().map(move |term| if weight > 1e-12 { weight * term } else { 0.0 })
        }));
        let joint = joint(&mut self.joint, &mut self.rules, terms.len());
        joint.forget(forgetting);
        joint.update(all_terms, targets, trust);
        for (slot, rule) in self.rules.iter_mut().enumerate() {
            for (row, all) in rule.consequents.coefficients_mut().zip(joint.coefficients()) {
                row.copy_from_slice(&all[slot * terms.len()..][..terms.len()]);
            }
        }
    }
}

/// The global RLS, rebuilt if the rules have changed. Those that stay keep their covariance.
fn joint<'a>(joint: &'a mut Option<Rls>, rules: &mut [LocalRule], size: usize) -> &'a mut Rls {
    let is_current = |rls: &Rls| {
        rls.size() == rules.len() * size
            && rules.iter().enumerate().all(|(slot, rule)| rule.slot == Some(slot))
    };
    let old = joint.take_if(|rls| !is_current(rls));
    joint.get_or_insert_with(|| {
        let mut new = Rls::new(rules.len() * size, rules[0].targets.len(), PRIOR);
        let places: Vec<_> = rules
            .iter()
            .flat_map(|rule| (0..size).map(|term| Some(rule.slot? * size + term)))
            .collect();
        old.iter().for_each(|old| new.inherit(old, &places));
        for (slot, rule) in rules.iter_mut().enumerate() {
            new.coefficients_mut()
                .zip(rule.consequents.coefficients())
                .for_each(|(all, row)| all[slot * size..][..size].copy_from_slice(row));
            rule.slot = Some(slot);
        }
        new
    })
}
