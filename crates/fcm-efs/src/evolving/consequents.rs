//! The ways in which a bank's consequents learn.

use super::bank::{Bank, PRIOR, Work, firing_above};
use super::{Consequents, LocalRule, System};
use crate::Rls;
use crate::vector::{add_scaled, dot, with_intercept};

/// A rule with a smaller share of the firing learns nothing from a sample.
const LEAST_WEIGHT: f64 = 1e-4;

impl Bank {
    pub(super) fn adapt(&mut self, sample @ [inputs, targets]: [&[f64]; 2], system: &System) {
        self.measure(sample, system);
        with_intercept(&mut self.work.0.terms, if system.is_first_order { inputs } else { &[] });
        match system.consequents {
            Consequents::Local => self.update_locally(targets, system.forgetting, 1.0),
            Consequents::Correntropy(width) => {
                let square = dot(&self.work.0.residuals, &self.work.0.residuals);
                let trust = (-0.5 * square / (width * width * self.usual).max(1e-12)).exp();
                self.update_locally(targets, system.forgetting, trust);
            }
            Consequents::Gradient(rate) => self.descend(rate),
            Consequents::Kalman(noise) => {
                self.rules[self.work.0.winner].filter(sample, noise, &mut self.work.0)
            }
            Consequents::Global => self.update_globally(targets, system.forgetting),
            Consequents::Classes => {}
        }
        for (rule, weight) in firing_above(LEAST_WEIGHT, &mut self.rules, &self.work.0.weights) {
            if let Some(selection) = &mut rule.selection {
                selection.observe(&rule.consequents, weight);
                selection.apply(&mut rule.consequents, &rule.region.centre);
            }
        }
    }

    fn update_locally(&mut self, targets: &[f64], forgetting: f64, trust: f64) {
        for (rule, weight) in firing_above(LEAST_WEIGHT, &mut self.rules, &self.work.0.weights) {
            rule.consequents.forget(forgetting);
            rule.consequents.update(&self.work.0.terms, targets, trust * weight);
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

    fn update_globally(&mut self, targets: &[f64], forgetting: f64) {
        let Work { weights, terms, wanted: all_terms, .. } = &mut self.work.0;
        all_terms.clear();
        all_terms.extend(weights.iter().flat_map(|&weight| {
            terms.iter().map(move |term| if weight > 1e-12 { weight * term } else { 0.0 })
        }));
        let joint = joint(&mut self.joint, &mut self.rules, terms.len());
        joint.forget(forgetting);
        joint.update(all_terms, targets, 1.0);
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

impl LocalRule {
    /// One step of the winner's extended Kalman filter. The terms come as 1 and any inputs.
    fn filter(&mut self, [inputs, targets]: [&[f64]; 2], noise: f64, work: &mut Work) {
        let weight = work.weights[work.winner];
        let Work { residuals, terms, wanted, .. } = work;
        let (mut square, mut pull) = (0.0, 0.0);
        for ((value, target), residual) in self.values(inputs).zip(targets).zip(&*residuals) {
            // The output's lead over the system's, by which a change of the premise moves that.
            let lead = value - (target - residual);
            (square, pull) = (square + lead * lead, pull + lead * residual);
        }
        terms.iter_mut().for_each(|term| *term *= weight);
        wanted.clear();
        let rows = self.consequents.coefficients().zip(&*residuals);
        wanted.extend(rows.map(|(row, residual)| dot(row, terms) + residual));
        self.consequents.add_process_noise(noise);
        self.consequents.update(terms, wanted, 1.0);

        // All outputs' gradients point the same way, so they make one observation.
        self.log_firing_gradient(inputs, terms);
        let Some(filter) = self.filter.as_mut().filter(|_| square > 1e-12) else { return };
        filter.add_process_noise(noise / 100.0);
        filter.update(terms, &[pull / square / weight], square * weight * weight);
        for step in filter.coefficients_mut() {
            self.region.widen(step[0].clamp(-0.5, 0.5).exp());
            add_scaled(&mut self.region.centre, 1.0, &step[1..]);
            step.fill(0.0);
        }
    }

    /// With respect to the logarithm of its width, and then to its centre.
    fn log_firing_gradient(&self, inputs: &[f64], gradient: &mut Vec<f64>) {
        gradient.clear();
        gradient.push(self.mahalanobis(inputs));
        let axes = inputs.iter().zip(self.centre()).zip(self.variances());
        gradient.extend(axes.map(|((input, centre), variance)| (input - centre) / variance));
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Premises, System};
    use crate::{Online, OnlineMethod};

    #[test]
    fn the_filters_gradient_matches_finite_differences() {
        let mut model = System::safis().start(2, 1).unwrap();
        model.learn(&[0.3, -0.2], &[1.0]).unwrap();
        let (rule, point, mut gradient) =
            (model.local_rules().next().unwrap(), [0.7, 0.4], Vec::new());
        rule.log_firing_gradient(&point, &mut gradient);
        for (at, expected) in gradient.into_iter().enumerate() {
            let mut moved = rule.region.clone();
            if at == 0 {
                moved.widen(1e-7_f64.exp())
            } else {
                moved.centre[at - 1] += 1e-7
            }
            let found = (moved.log_firing(&point, Premises::Cloud)
                - rule.region.log_firing(&point, Premises::Cloud))
                / 1e-7;
            assert!((found - expected).abs() < 1e-5, "{found} {expected}");
        }
    }
}
