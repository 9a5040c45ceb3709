//! How a sample becomes a rule.

use super::bank::{Bank, PRIOR, Plan, Work};
use super::projection::Compression;
use super::region::Region;
use super::{Inheritance, LocalRule, Reduction, System, Width};
use crate::Rls;
use crate::learners::selection::Selection;
use crate::vector::least;

/// A set along one input.
#[derive(Clone, Copy)]
struct Set {
    centre: f64,
    variance: f64,
}

impl Bank {
    /// Returns `false`, unchanged, if the rule would only repeat another's shared sets.
    pub(super) fn add(
        &mut self,
        sample @ [inputs, targets]: [&[f64]; 2],
        number: f64,
        plan: &Plan<'_>,
    ) -> bool {
        let system = plan.system;
        let Some(region) = self.first_region(inputs, system) else { return false };
        let consequents = self.first_consequents(sample, system);
        let compression = match system.reduction {
            Reduction::RuleProjection(seed) => {
                Compression::new(&consequents, inputs, seed.wrapping_add(number as u64))
            }
            _ => None,
        };
        self.rules.push(LocalRule {
            region,
            targets: targets.to_vec(),
            origin: plan.origin.to_vec(),
            radius: 0.0,
            support: 1.0,
            born: number,
            mean_win: number,
            firing: 0.0,
            error: 0.0,
            importance: 0.0,
            activity: 1.0,
            influence: 0.0,
            last_share: 0.0,
            cofiring: Vec::new(),
            violations: 0,
            consequents,
            compression,
            filter: system.has_kalman_filter().then(|| Rls::new(inputs.len() + 1, 1, 0.01)),
            selection: (system.reduction == Reduction::PerRule)
                .then(|| Selection::new(inputs.len())),
            slot: None,
        });
        true
    }

    fn first_region(&self, inputs: &[f64], system: &System) -> Option<Region> {
        let round = |width: f64| Some(Region::new(inputs, width, system.premises));
        match system.width {
            Width::Fixed(width) => round(width),
            Width::Reach(width) | Width::Inherited(width) if self.rules.is_empty() => round(width),
            Width::LaterReach(_) if self.rules.is_empty() => round(1.0),
            Width::Reach(share) | Width::LaterReach(share) => {
                round(share * self.nearest(inputs).1.sqrt().max(0.1))
            }
            Width::Inherited(_) => Region::like(inputs, self.rules.iter().map(|rule| &rule.region)),
            Width::SharedByDistance { near, least } => self.sharing(
                inputs,
                |value, set| (value - set.centre).abs(),
                near,
                |gap| if gap.is_finite() { gap.max(least) } else { least },
            ),
            Width::SharedByMembership { membership, width } => self.sharing(
                inputs,
                |value, set| (value - set.centre).powi(2) / set.variance,
                -2.0 * membership.ln(),
                |_| width,
            ),
        }
    }

    /// Along each input, the set with the least `gap` if that is at most `near`, and otherwise a new one whose
    /// `width` follows from that gap. `None` if a rule has just these sets.
    fn sharing(
        &self,
        inputs: &[f64],
        gap: impl Fn(f64, Set) -> f64,
        near: f64,
        width: impl Fn(f64) -> f64,
    ) -> Option<Region> {
        let chosen = |input: usize| {
            let set = |rule: &LocalRule| Set {
                centre: rule.centre()[input],
                variance: rule.variances()[input],
            };
            let value = inputs[input];
            match least(self.rules.iter().map(|rule| gap(value, set(rule)))) {
                (rule, gap) if gap <= near && rule < self.rules.len() => set(&self.rules[rule]),
                (_, gap) => Set { centre: value, variance: width(gap).powi(2) },
            }
        };
        let repeats = |rule: &LocalRule| {
            (0..inputs.len()).all(|input| chosen(input).centre == rule.centre()[input])
        };
        let sets = (0..inputs.len()).map(chosen).map(|set| (set.centre, set.variance));
        (!self.rules.iter().any(repeats)).then(|| Region::of_sets(sets))
    }

    fn first_consequents(&self, [inputs, targets]: [&[f64]; 2], system: &System) -> Rls {
        let Work { logs, weights, residuals, winner, .. } = &self.work.0;
        if let (Inheritance::Winner, Some(rule)) = (system.inheritance, self.rules.get(*winner)) {
            return rule.consequents.clone();
        }
        let prior = if system.has_kalman_filter() { 1.0 } else { PRIOR };
        let terms = if system.is_first_order { inputs.len() + 1 } else { 1 };
        let mut consequents = Rls::new(terms, targets.len(), prior);
        let each = consequents.coefficients_mut().zip(targets).zip(residuals);
        if system.inheritance == Inheritance::Exact {
            // The new rule fires at 1, and the old ones pull away from the target by their sum.
            let others: f64 = logs.iter().map(|log| log.exp()).sum();
            each.for_each(|((row, target), residual)| {
                row[0] = target + (residual * others).clamp(-1.0, 1.0)
            });
        } else if system.is_first_order {
            let weighted = self.rules.iter().zip(weights);
            weighted.for_each(|(rule, &weight)| consequents.blend(weight, &rule.consequents));
        } else {
            each.for_each(|((row, &target), _)| row[0] = target);
        }
        consequents
    }
}
