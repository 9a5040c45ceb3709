//! A set of rules, and the stages by which a sample changes it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::history::{ERROR_MEMORY, History};
use super::{Consequents, Criterion, LocalRule, Premises, Situation, System};
use crate::Rls;
use crate::vector::{Cloud, Scratch, dot};

pub(super) const PRIOR: f64 = 1000.0;
/// What a rule's activity, and its firing with others, keep from one sample to the next.
const ACTIVITY_KEPT: f64 = 0.997;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bank {
    pub(super) rules: Vec<LocalRule>,
    /// Of the inputs and of the targets so far.
    pub(super) clouds: [Cloud; 2],
    /// The mean squared error, lately.
    pub(super) usual: f64,
    #[serde(default)]
    pub(super) history: History,
    /// The least and greatest of each target, where the rules' values are held to them. Otherwise empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) ranges: Vec<[f64; 2]>,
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
    pub(super) outcome: Outcome,
    pub(super) terms: Vec<f64>,
    pub(super) wanted: Vec<f64>,
}

/// What became of the last sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Outcome {
    #[default]
    Absorbed,
    Added,
    Replaced,
    Reserved,
    Discarded,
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
            history: History::default(),
            ranges: Vec::new(),
            joint: None,
            work: Scratch::default(),
        }
    }

    pub(super) fn evolve(&mut self, sample @ [inputs, targets]: [&[f64]; 2], plan: &Plan<'_>) {
        let system = plan.system;
        self.measure(sample, system);
        let (winner, number) = (self.work.0.winner, self.clouds[0].count + 1.0);
        if let Some(rule) = self.rules.get_mut(winner) {
            rule.note_violation(rule.mahalanobis(inputs) > plan.confidence_bound);
        }
        let mut outcome = self.decide(sample, number, plan);
        self.update_statistics(sample, number, system);
        let is_learned = !matches!(outcome, Outcome::Reserved | Outcome::Discarded);
        if is_learned && system.consequents == Consequents::Nearness {
            self.update_by_nearness(sample, system);
        }
        if outcome == Outcome::Replaced {
            let rule = &mut self.rules[winner];
            rule.region.centre.copy_from_slice(inputs);
            rule.targets.copy_from_slice(targets);
            (rule.born, rule.firing) = (number, 0.0);
        }
        let error = dot(&self.work.0.residuals, &self.work.0.residuals).sqrt();
        if outcome == Outcome::Added && !self.add(sample, number, plan) {
            outcome = Outcome::Absorbed;
        }
        if outcome == Outcome::Added {
            self.history.adding.observe(error);
        } else if is_learned {
            self.history.learning.observe(error);
            self.absorb(sample, number, system);
            self.reshape(sample, number, plan);
        }
        self.work.0.outcome = outcome;
        self.clouds.iter_mut().zip(sample).for_each(|(cloud, point)| cloud.add(point));
    }

    fn decide(&mut self, sample: [&[f64]; 2], number: f64, plan: &Plan<'_>) -> Outcome {
        if self.rules.is_empty() {
            return Outcome::Added;
        }
        let (system, now) = (plan.system, self.situation(sample, number, plan));
        let is_discarded = holds_for_winner(&system.discarding, &now);
        let asks = !is_discarded && system.adding.holds(now.winner, &now);
        let is_new = asks && self.history.asked >= system.patience;
        let outcome = if is_discarded {
            Outcome::Discarded
        } else if is_new && holds_for_winner(&system.replacing, &now) {
            Outcome::Replaced
        } else if is_new && plan.has_room {
            Outcome::Added
        } else if holds_for_winner(&system.reserving, &now) {
            Outcome::Reserved
        } else {
            Outcome::Absorbed
        };
        let run = |count: usize, goes_on: bool| if goes_on { count.saturating_add(1) } else { 0 };
        self.history.asked = run(self.history.asked, asks && !is_new);
        self.history.discarded = run(self.history.discarded, is_discarded);
        outcome
    }

    fn situation<'a>(
        &'a self,
        [inputs, targets]: [&'a [f64]; 2],
        number: f64,
        plan: &Plan<'_>,
    ) -> Situation<'a> {
        let Work { logs, weights, residuals, winner, .. } = &self.work.0;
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
            shares: weights,
            history: &self.history,
            clouds: &self.clouds,
            log_volume: Default::default(),
            mean_population: Default::default(),
        }
    }

    fn update_statistics(&mut self, [inputs, targets]: [&[f64]; 2], number: f64, system: &System) {
        let Work { logs, weights, residuals, winner, .. } = &self.work.0;
        let square = dot(residuals, residuals);
        self.usual += (square - self.usual) / number.min(ERROR_MEMORY);
        self.history.observe(square.sqrt(), number);
        if let Premises::Nearest(_) = system.premises {
            self.ranges.resize(targets.len(), [f64::MAX, f64::MIN]);
            for ([low, high], &target) in self.ranges.iter_mut().zip(targets) {
                (*low, *high) = (low.min(target), high.max(target));
            }
        }
        // A sample that is far from all rules keeps none active.
        let mean_firing =
            logs.get(*winner).map_or(0.0, |log| (log.min(0.0) / inputs.len() as f64).exp());
        for (rule, &weight) in self.rules.iter_mut().zip(weights) {
            rule.activity = ACTIVITY_KEPT * rule.activity + weight * mean_firing;
            rule.influence *= 1.0 - ERROR_MEMORY.recip();
            if system.tracks_cofiring {
                rule.cofiring.resize(weights.len(), 0.0);
                let each = rule.cofiring.iter_mut().zip(weights);
                each.for_each(|(sum, other)| *sum = ACTIVITY_KEPT * *sum + weight * other);
            }
        }
        for (rule, weight) in firing_above(1e-12, &mut self.rules, weights) {
            let (without, size) = rule.absence([inputs, targets], residuals, weight);
            rule.importance += without - square;
            rule.influence += weight * size / ERROR_MEMORY;
            rule.firing += weight;
            rule.error += weight / rule.firing * (square - rule.error);
        }
    }

    /// Makes at most one change, so that each criterion sees rules and firing that belong together.
    fn reshape(&mut self, sample: [&[f64]; 2], number: f64, plan: &Plan<'_>) {
        let (System { merging, pruning, retiring, splitting, max_width, .. }, now) =
            (plan.system, self.situation(sample, number, plan));
        let winner = now.winner;
        let find = |criterion: &Option<Arc<dyn Criterion>>| {
            let criterion = criterion.as_ref()?;
            (0..self.rules.len()).find(|&rule| rule != winner && criterion.holds(rule, &now))
        };
        if let Some(other) = find(merging) {
            let other_rule = self.rules[other].clone();
            self.rules[winner].merge(&other_rule);
            self.rules[winner].region.cap(*max_width);
            self.remove(other);
        } else if let Some(stale) = find(pruning) {
            self.remove(stale);
        } else if self.rules.len() > 1 && holds_for_winner(retiring, &now) {
            self.remove(winner);
        } else if plan.has_room && holds_for_winner(splitting, &now) {
            let half = self.rules[winner].split(number);
            self.rules.push(half);
        }
    }

    fn remove(&mut self, index: usize) {
        self.rules.remove(index);
        for rule in self.rules.iter_mut().filter(|rule| index < rule.cofiring.len()) {
            rule.cofiring.remove(index);
        }
    }
}

fn holds_for_winner(criterion: &Option<Arc<dyn Criterion>>, now: &Situation<'_>) -> bool {
    criterion.as_ref().is_some_and(|criterion| criterion.holds(now.winner, now))
}

/// Each rule whose weight is above `least`, with that weight.
pub(super) fn firing_above<R>(
    least: f64,
    rules: impl IntoIterator<Item = R>,
    weights: &[f64],
) -> impl Iterator<Item = (R, f64)> {
    rules.into_iter().zip(weights.iter().copied()).filter(move |&(_, weight)| weight > least)
}
