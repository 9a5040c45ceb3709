//! When to add, replace, merge, prune or split a rule. A distance is a root mean square over its axes, so that one
//! threshold suits any number of inputs.

mod adding;
mod errors;
mod merging;
mod pruning;
pub(super) mod saved;

use std::cell::OnceCell;
use std::fmt::Debug;
use std::sync::Arc;

pub use adding::OnSample::{self, *};
pub use errors::OnError::{self, *};
pub use merging::OnPair::{self, *};
pub use pruning::OnLife::{self, *};
pub use saved::SavedCriterion;

use super::LocalRule;
use super::history::History;
use super::rule::LEAST_USUAL;
use crate::vector::{Cloud, squared_distance};

/// A condition on one rule. The same criterion may serve any stage of a [`System`](super::System).
pub trait Criterion: Debug + Send + Sync {
    /// Whether it holds for the rule with this index.
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool;

    /// What a file holds of it. By default it cannot be saved, and a system that has it is saved only through
    /// [`SystemSettings`](super::SystemSettings) that make it again.
    fn saved(&self) -> Option<SavedCriterion> {
        None
    }
}

/// What a [`Criterion`] sees. There is at least one rule.
#[derive(Clone, Debug)]
pub struct Situation<'a> {
    /// The sample's inputs.
    pub inputs: &'a [f64],
    /// Its targets.
    pub targets: &'a [f64],
    /// The rules. For a system with rules for each class, those of the sample's class.
    pub rules: &'a [LocalRule],
    /// The index of the one that wins the sample, which in most systems is the one that fires most.
    pub winner: usize,
    /// The sample's number, from 1.
    pub number: f64,
    /// Its targets minus the system's values.
    pub residuals: &'a [f64],
    /// The root mean square of the residuals' norm, over about the last 500 samples.
    pub usual_error: f64,
    /// The squared distance in widths within which 95% of a Gaussian rule's samples lie.
    pub confidence_bound: f64,
    pub(super) logs: &'a [f64],
    pub(super) shares: &'a [f64],
    pub(super) history: &'a History,
    pub(super) clouds: &'a [Cloud; 2],
    pub(super) log_volume: OnceCell<f64>,
    pub(super) mean_population: OnceCell<f64>,
}

/// Holds if all of its criteria do.
#[derive(Clone, Debug)]
pub struct All(pub Vec<Arc<dyn Criterion>>);

/// Holds if any of its criteria does.
#[derive(Clone, Debug)]
pub struct Any(pub Vec<Arc<dyn Criterion>>);

/// Holds if its criterion does not.
#[derive(Clone, Copy, Debug)]
pub struct Not<C>(pub C);

impl Situation<'_> {
    /// How strongly a rule fires, from 0 to 1.
    pub fn firing(&self, rule: usize) -> f64 {
        self.logs[rule].exp()
    }

    /// The geometric mean of a rule's firing along each input, so that one threshold suits any number of them.
    pub fn mean_firing(&self, rule: usize) -> f64 {
        (self.logs[rule].min(0.0) / self.inputs.len() as f64).exp()
    }

    /// A rule's share of the firing.
    pub fn share(&self, rule: usize) -> f64 {
        self.shares[rule]
    }

    /// A rule's own squared error in usual ones, plus the sample's squared distance from it in widths.
    pub fn misfit(&self, rule: usize) -> f64 {
        self.rules[rule].misfit([self.inputs, self.targets], self.usual_error.powi(2))
    }

    /// How the last 30 errors or so compare with the usual one, from 0 to 1. It is about 0.4 in calm times.
    pub fn strain(&self) -> f64 {
        1.0 - (-0.5 * self.history.recent / self.usual_error.powi(2).max(LEAST_USUAL)).exp()
    }

    /// The samples since a rule was made.
    pub fn lifetime(&self, rule: usize) -> f64 {
        self.number - self.rules[rule].born()
    }

    /// The norm of the residuals.
    pub fn error(&self) -> f64 {
        crate::vector::dot(self.residuals, self.residuals).sqrt()
    }

    /// The sample's distance from a rule's centre.
    pub fn distance(&self, rule: usize) -> f64 {
        (squared_distance(self.inputs, self.rules[rule].centre()) / self.inputs.len() as f64).sqrt()
    }

    /// The same, over the inputs and the targets.
    pub fn joint_distance(&self, rule: usize) -> f64 {
        let (rule, axes) = (&self.rules[rule], self.inputs.len() + self.targets.len());
        ((squared_distance(self.inputs, rule.centre())
            + squared_distance(self.targets, rule.targets()))
            / axes as f64)
            .sqrt()
    }

    /// The mean squared distance of a point from all earlier samples, which eTS's potential falls with. With no
    /// targets it is measured among the inputs alone.
    pub fn scatter(&self, inputs: &[f64], targets: &[f64]) -> f64 {
        self.clouds
            .iter()
            .zip([inputs, targets])
            .filter(|(_, point)| !point.is_empty())
            .map(|(cloud, point)| cloud.scatter + cloud.distance(point))
            .sum()
    }

    /// The logarithm of the sum of all rules' volumes.
    pub fn log_volume(&self) -> f64 {
        let add = |a: f64, b: f64| a.max(b) + (-(a - b).abs()).exp().ln_1p();
        *self
            .log_volume
            .get_or_init(|| self.rules.iter().map(LocalRule::log_volume).fold(f64::MIN, add))
    }
}

impl Criterion for All {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        self.0.iter().all(|criterion| criterion.holds(rule, now))
    }

    fn saved(&self) -> Option<SavedCriterion> {
        self.0
            .iter()
            .map(|criterion| criterion.saved())
            .collect::<Option<_>>()
            .map(SavedCriterion::All)
    }
}

impl Criterion for Any {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        self.0.iter().any(|criterion| criterion.holds(rule, now))
    }

    fn saved(&self) -> Option<SavedCriterion> {
        self.0
            .iter()
            .map(|criterion| criterion.saved())
            .collect::<Option<_>>()
            .map(SavedCriterion::Any)
    }
}

impl<C: Criterion> Criterion for Not<C> {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        !self.0.holds(rule, now)
    }

    fn saved(&self) -> Option<SavedCriterion> {
        Some(SavedCriterion::Not(self.0.saved()?.into()))
    }
}
