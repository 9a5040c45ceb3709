//! A set of rules, and the stages by which a sample changes it.

use serde::{Deserialize, Serialize};

use super::region::Region;
use super::{LocalRule, Premises, Reduction, Situation, System, Width};
use crate::Rls;
use crate::learners::selection::Selection;
use crate::vector::{Cloud, Scratch, from_logarithms, least, normalise, squared_distance};

pub(super) const PRIOR: f64 = 1000.0;
/// How fast a hyperplane's firing falls, from the nearest to the furthest.
const HYPERPLANE_FALLOFF: f64 = 10.0;
/// The usual error is a mean over about so many samples.
const ERROR_MEMORY: f64 = 500.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bank {
    pub(super) rules: Vec<LocalRule>,
    /// Of the inputs and of the targets so far.
    pub(super) clouds: [Cloud; 2],
    /// The mean squared error, lately.
    pub(super) usual: f64,
    pub(super) joint: Option<Rls>,
    #[serde(skip)]
    pub(super) work: Scratch<Work>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Work {
    /// The logarithm of each rule's firing, and its share.
    pub(super) logs: Vec<f64>,
    pub(super) weights: Vec<f64>,
    /// The targets minus the system's values.
    pub(super) residuals: Vec<f64>,
    pub(super) winner: usize,
    pub(super) terms: Vec<f64>,
    pub(super) wanted: Vec<f64>,
}

/// A system with what follows from the size of its data.
pub(super) struct Plan<'a> {
    pub(super) system: &'a System,
    /// Whether the bank may have one more rule.
    pub(super) has_room: bool,
    /// The squared distance in widths within which 95% of a rule's samples lie.
    pub(super) confidence_bound: f64,
    pub(super) origin: &'a [f64],
}

impl Bank {
    pub(super) fn new(inputs: usize, outputs: usize) -> Self {
        Self {
            rules: Vec::new(),
            clouds: [inputs, outputs].map(Cloud::empty),
            usual: 0.0,
            joint: None,
            work: Scratch::default(),
        }
    }

    /// The rule with the nearest centre, and the square of its distance.
    fn nearest(&self, inputs: &[f64]) -> (usize, f64) {
        least(self.rules.iter().map(|rule| squared_distance(rule.centre(), inputs)))
    }

    /// Appends the logarithm of each rule's firing.
    pub(super) fn log_firing(&self, inputs: &[f64], premises: Premises, logs: &mut Vec<f64>) {
        if premises != Premises::Hyperplane {
            return logs
                .extend(self.rules.iter().map(|rule| rule.region.log_firing(inputs, premises)));
        }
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

    /// Finds the firing, the winner and the residuals for a sample.
    pub(super) fn measure(&mut self, [inputs, targets]: [&[f64]; 2], system: &System) {
        let mut work = std::mem::take(&mut self.work.0);
        work.logs.clear();
        self.log_firing(inputs, system.premises, &mut work.logs);
        work.winner = least(work.logs.iter().map(|log| -log)).0;
        work.weights.clone_from(&work.logs);
        from_logarithms(&mut work.weights);
        normalise(&mut work.weights);
        work.residuals.clear();
        work.residuals.extend_from_slice(targets);
        for (rule, weight) in firing_above(1e-12, &self.rules, &work.weights) {
            rule.consequents.add_values(inputs, -weight, &mut work.residuals);
        }
        self.work.0 = work;
    }

    pub(super) fn evolve(&mut self, sample @ [inputs, targets]: [&[f64]; 2], plan: &Plan<'_>) {
        let system = plan.system;
        self.measure(sample, system);
        let (winner, number) = (self.work.0.winner, self.clouds[0].count + 1.0);
        if let Some(rule) = self.rules.get_mut(winner) {
            rule.note_violation(rule.mahalanobis(inputs) > plan.confidence_bound);
        }
        let now = self.situation(sample, number, plan);
        let is_new = self.rules.is_empty() || system.adding.holds(winner, &now);
        let is_replacing = is_new
            && !self.rules.is_empty()
            && system.replacing.as_ref().is_some_and(|replacing| replacing.holds(winner, &now));
        self.update_statistics(sample, number);
        if is_replacing {
            let rule = &mut self.rules[winner];
            rule.region.centre.copy_from_slice(inputs);
            rule.targets.copy_from_slice(targets);
            (rule.born, rule.firing) = (number, 0.0);
        }
        if is_new && !is_replacing && (plan.has_room || self.rules.is_empty()) {
            self.add(sample, number, plan);
        } else {
            self.rules[winner].absorb(sample, number, system, &mut self.work.0.terms);
            self.reshape(sample, number, plan);
        }
        self.clouds.iter_mut().zip(sample).for_each(|(cloud, point)| cloud.add(point));
    }

    fn situation<'a>(
        &'a self,
        [inputs, targets]: [&'a [f64]; 2],
        number: f64,
        plan: &Plan<'_>,
    ) -> Situation<'a> {
        let Work { logs, residuals, winner, .. } = &self.work.0;
        Situation {
            inputs,
            targets,
            rules: &self.rules,
            winner: *winner,
            number,
            residuals,
            usual_error: self.usual.sqrt(),
            confidence_bound: plan.confidence_bound,
            logs,
            clouds: &self.clouds,
            log_volume: Default::default(),
        }
    }

    fn update_statistics(&mut self, [inputs, targets]: [&[f64]; 2], number: f64) {
        let Work { weights, residuals, .. } = &self.work.0;
        let square = crate::vector::dot(residuals, residuals);
        self.usual += (square - self.usual) / number.min(ERROR_MEMORY);
        for (rule, weight) in firing_above(1e-12, &mut self.rules, weights) {
            // A rule that fires alone is worth as much as its values.
            let has_company = weight < 1.0 - 1e-9;
            let without = |((value, target), residual): ((f64, &f64), &f64)| match has_company {
                true => (target - (target - residual - weight * value) / (1.0 - weight)).powi(2),
                false => target * target,
            };
            rule.importance +=
                rule.values(inputs).zip(targets).zip(residuals).map(without).sum::<f64>() - square;
            rule.firing += weight;
            rule.error += weight / rule.firing * (square - rule.error);
        }
    }

    /// A new rule's: the system's consequents at the sample, or the targets if it has no slopes.
    fn first_consequents(&self, [inputs, targets]: [&[f64]; 2], system: &System) -> Rls {
        let prior = if system.has_kalman_filter() { 1.0 } else { PRIOR };
        let terms = if system.is_first_order { inputs.len() + 1 } else { 1 };
        let mut consequents = Rls::new(terms, targets.len(), prior);
        if system.is_first_order {
            let weighted = self.rules.iter().zip(&self.work.0.weights);
            weighted.for_each(|(rule, &weight)| consequents.blend(weight, &rule.consequents));
        } else {
            consequents.coefficients_mut().zip(targets).for_each(|(row, &target)| row[0] = target);
        }
        consequents
    }

    fn add(&mut self, sample @ [inputs, targets]: [&[f64]; 2], number: f64, plan: &Plan<'_>) {
        let (system, (_, nearest)) = (plan.system, self.nearest(inputs));
        let width = match system.width {
            Width::Fixed(width) => width,
            Width::Reach(share) if nearest.is_finite() => share * nearest.sqrt().max(0.1),
            Width::Reach(share) => share,
        };
        self.rules.push(LocalRule {
            region: Region::new(inputs, width, system.premises),
            targets: targets.to_vec(),
            origin: plan.origin.to_vec(),
            radius: 0.0,
            support: 1.0,
            born: number,
            mean_win: number,
            firing: 0.0,
            error: 0.0,
            importance: 0.0,
            violations: 0,
            consequents: self.first_consequents(sample, system),
            filter: system.has_kalman_filter().then(|| Rls::new(inputs.len() + 1, 1, 0.01)),
            selection: (system.reduction == Reduction::PerRule)
                .then(|| Selection::new(inputs.len())),
            slot: None,
        });
    }

    /// Makes at most one change, so that each criterion sees rules and firing that belong together.
    fn reshape(&mut self, sample: [&[f64]; 2], number: f64, plan: &Plan<'_>) {
        let (System { merging, pruning, splitting, .. }, now) =
            (plan.system, self.situation(sample, number, plan));
        let winner = now.winner;
        let find = |criterion: &Option<std::sync::Arc<dyn super::Criterion>>| {
            let criterion = criterion.as_ref()?;
            (0..self.rules.len()).find(|&rule| rule != winner && criterion.holds(rule, &now))
        };
        if let Some(other) = find(merging) {
            let other_rule = self.rules[other].clone();
            self.rules[winner].merge(&other_rule);
            self.rules.remove(other);
        } else if let Some(stale) = find(pruning) {
            self.rules.remove(stale);
        } else if plan.has_room
            && splitting.as_ref().is_some_and(|splitting| splitting.holds(winner, &now))
        {
            let half = self.rules[winner].split(number);
            self.rules.push(half);
        }
    }
}

/// Each rule whose weight is above `least`, with that weight.
pub(super) fn firing_above<R>(
    least: f64,
    rules: impl IntoIterator<Item = R>,
    weights: &[f64],
) -> impl Iterator<Item = (R, f64)> {
    rules.into_iter().zip(weights.iter().copied()).filter(move |&(_, weight)| weight > least)
}
