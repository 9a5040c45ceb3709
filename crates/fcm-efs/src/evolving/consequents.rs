//! The ways in which a bank's consequents learn.

use super::bank::{Bank, PRIOR, Work};
use super::{Consequents, LocalRule, System};
use crate::Rls;
use crate::vector::{add_scaled, dot, with_intercept};

/// A rule with a smaller share of the firing learns nothing from a sample.
const LEAST_WEIGHT: f64 = 1e-4;

impl Bank {
    pub(super) fn adapt(&mut self, sample @ [inputs, targets]: [&[f64]; 2], system: &System) {
        self.measure(sample, system);
        let Work { weights, residuals, winner, terms, wanted, .. } = &mut self.work.0;
        with_intercept(terms, if system.is_first_order { inputs } else { &[] });
        let active =
            self.rules.iter_mut().zip(&*weights).filter(|&(_, weight)| *weight > LEAST_WEIGHT);
        match system.consequents {
            Consequents::Local | Consequents::Correntropy(_) => {
                let trust = match system.consequents {
                    Consequents::Correntropy(width) => (-0.5 * dot(residuals, residuals)
                        / (width * width * self.usual).max(1e-12))
                    .exp(),
                    _ => 1.0,
                };
                for (rule, weight) in active {
                    rule.consequents.forget(system.forgetting);
                    rule.consequents.update(terms, targets, trust * weight);
                }
            }
            Consequents::Gradient(rate) => {
                let step = rate / (dot(weights, weights) * dot(terms, terms));
                for (rule, weight) in active {
                    rule.consequents.coefficients_mut().zip(&*residuals).for_each(
                        |(row, residual)| add_scaled(row, step * weight * residual, terms),
                    );
                }
            }
            Consequents::Kalman(noise) => self.rules[*winner].filter(
                sample,
                residuals,
                [weights[*winner], noise],
                [terms, wanted],
            ),
            Consequents::Global => {
                wanted.clear();
                wanted.extend(weights.iter().flat_map(|&weight| {
                    terms.iter().map(move |term| if weight > 1e-12 { weight * term } else { 0.0 })
                }));
                let joint = joint(&mut self.joint, &mut self.rules, terms.len());
                joint.forget(system.forgetting);
                joint.update(wanted, targets, 1.0);
                for (slot, rule) in self.rules.iter_mut().enumerate() {
                    rule.consequents.coefficients_mut().zip(joint.coefficients()).for_each(
                        |(row, all)| row.copy_from_slice(&all[slot * terms.len()..][..terms.len()]),
                    );
                }
            }
            Consequents::Classes => {}
        }
        for (LocalRule { selection, consequents, region, .. }, &weight) in
            self.rules.iter_mut().zip(&*weights).filter(|&(_, weight)| *weight > LEAST_WEIGHT)
        {
            if let Some(selection) = selection {
                selection.observe(consequents, weight);
                selection.apply(consequents, &region.centre);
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
    /// One step of the extended Kalman filter. `terms` comes as 1 and any inputs.
    fn filter(
        &mut self,
        [inputs, targets]: [&[f64]; 2],
        residuals: &[f64],
        [weight, noise]: [f64; 2],
        [terms, wanted]: [&mut Vec<f64>; 2],
    ) {
        // Each output's lead over the system's, by which a change of the premise moves that.
        let leads = self
            .values(inputs)
            .zip(targets)
            .zip(residuals)
            .map(|((value, target), residual)| value - (target - residual));
        let (square, pull) =
            leads.zip(residuals).fold((0.0, 0.0), |(square, pull), (lead, residual)| {
                (square + lead * lead, pull + lead * residual)
            });
        terms.iter_mut().for_each(|term| *term *= weight);
        wanted.clear();
        wanted.extend(
            self.consequents
                .coefficients()
                .zip(residuals)
                .map(|(row, residual)| dot(row, terms) + residual),
        );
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
        gradient.extend(
            inputs
                .iter()
                .zip(self.centre())
                .zip(self.variances())
                .map(|((input, centre), variance)| (input - centre) / variance),
        );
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
