//! The schemes that move premises along the error's gradient, together with the consequents.

use super::LocalRule;
use super::bank::{Bank, Work, firing_above};
use super::consequents::LEAST_WEIGHT;
use crate::vector::{add_scaled, dot};

/// Premises descend at this share of the consequents' rate.
const PREMISE_RATE: f64 = 0.1;
/// No step changes the logarithm of a width by more, or a centre by more widths.
const MOST_STEP: f64 = 0.1;

impl Bank {
    /// With the variances of the parameters' random steps, and of the targets' noise.
    pub(super) fn filter_winner(&mut self, sample: [&[f64]; 2], variances: [f64; 2]) {
        self.rules[self.work.0.winner].filter(sample, variances, &mut self.work.0);
    }

    /// One step down the gradient of half the squared error.
    pub(super) fn backpropagate(&mut self, sample @ [inputs, _]: [&[f64]; 2], rate: f64) {
        let Work { weights, residuals, terms, .. } = &self.work.0;
        for (rule, share) in firing_above(LEAST_WEIGHT, &mut self.rules, weights) {
            let pull = PREMISE_RATE * rate * share * rule.lead(sample, residuals).1;
            for (axis, input) in inputs.iter().enumerate() {
                let width = rule.variances()[axis].sqrt();
                let widths = (input - rule.centre()[axis]) / width;
                let bounded = |step: f64| step.clamp(-MOST_STEP, MOST_STEP);
                rule.region.centre[axis] += width * bounded(pull * widths / (width * width));
                rule.region.widen_axis(axis, bounded(pull * widths * widths).exp());
            }
            for (row, residual) in rule.consequents.coefficients_mut().zip(residuals) {
                add_scaled(row, rate * share * residual / dot(terms, terms), terms);
            }
        }
    }
}

impl LocalRule {
    /// Its values' lead over the system's, by which a change of its firing moves those: the sum of the leads'
    /// squares, and of their products with the residuals.
    fn lead(&self, [inputs, targets]: [&[f64]; 2], residuals: &[f64]) -> (f64, f64) {
        let each = self.values(inputs).zip(targets).zip(residuals);
        each.fold((0.0, 0.0), |(square, pull), ((value, target), residual)| {
            let lead = value - (target - residual);
            (square + lead * lead, pull + lead * residual)
        })
    }

    /// One step of the winner's extended Kalman filter. The terms come as 1 and any inputs.
    fn filter(
        &mut self,
        [inputs, targets]: [&[f64]; 2],
        [noise, variance]: [f64; 2],
        work: &mut Work,
    ) {
        let weight = work.weights[work.winner];
        let Work { residuals, terms, wanted, .. } = work;
        let (square, pull) = self.lead([inputs, targets], residuals);
        terms.iter_mut().for_each(|term| *term *= weight);
        wanted.clear();
        let rows = self.consequents.coefficients().zip(&*residuals);
        wanted.extend(rows.map(|(row, residual)| dot(row, terms) + residual));
        self.consequents.add_process_noise(noise);
        self.consequents.update(terms, wanted, variance.recip());

        // All outputs' gradients point the same way, so they make one observation.
        self.log_firing_gradient(inputs, terms);
        let Some(filter) = self.filter.as_mut().filter(|_| square > 1e-12) else { return };
        filter.add_process_noise(noise / 100.0);
        filter.update(terms, &[pull / square / weight], square * weight * weight / variance);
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
    use super::super::bank::{Outcome, Plan};
    use super::super::{Consequents, Premises, System};
    use super::{Bank, PREMISE_RATE};
    use crate::{Online, OnlineMethod};

    #[test]
    fn backpropagation_follows_finite_differences() {
        let (rate, sample): (_, [&[f64]; 2]) = (1e-3, [&[0.4, 0.1], &[0.3]]);
        let system = System {
            is_first_order: false,
            consequents: Consequents::Backpropagation(rate),
            ..System::default()
        };
        let (mut bank, plan) = (
            Bank::new(2, 1),
            Plan { system: &system, has_room: true, confidence_bound: 6.0, origin: &[] },
        );
        bank.evolve([&[0.0, -0.5], &[1.0]], &plan);
        bank.evolve([&[1.2, 0.7], &[-1.0]], &plan);
        // The constant, and along the second input the centre and the logarithm of the width.
        let parameters = |bank: &Bank| {
            let rule = &bank.rules[1];
            [rule.values(&[]).sum(), rule.centre()[1], 0.5 * rule.variances()[1].ln()]
        };
        let loss = |parameter: usize, step: f64| {
            let mut moved = bank.clone();
            let rule = &mut moved.rules[1];
            match parameter {
                0 => rule.consequents.coefficients_mut().for_each(|row| row[0] += step),
                1 => rule.region.centre[1] += step,
                _ => rule.region.widen_axis(1, step.exp()),
            }
            moved.measure(sample, &system);
            0.5 * moved.work.0.residuals[0].powi(2)
        };
        let mut stepped = bank.clone();
        stepped.work.0.outcome = Outcome::Absorbed;
        stepped.adapt(sample, &system);
        for (at, rate) in [rate, PREMISE_RATE * rate, PREMISE_RATE * rate].into_iter().enumerate() {
            let slope = (loss(at, 1e-6) - loss(at, -1e-6)) / 2e-6;
            let step = (parameters(&stepped)[at] - parameters(&bank)[at]) / rate;
            assert!(slope.abs() > 0.01 && (step + slope).abs() < 1e-7, "{step} {slope}");
        }
    }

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
