//! Hebbian rules, for comparison with older work.
//!
//! None of them minimises a prediction error, so the FCM survey leaves them out of its taxonomy of
//! learning. Use them to repeat a study, and a regression to predict. All learn first-order maps.

use fcm_core::rule::Lowering;
use fcm_data::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::check;
use crate::{Error, Fit, Learner, NamedRange, PriorUse, Problem, Progress, Remark, Result, Watch};

/// Differential Hebbian learning: an edge moves toward 1 when a change of its cause is followed by a
/// like change of its effect, and toward -1 when by an opposite one. The rate falls from `rate` to
/// near 0 over the series. It is built from descriptions of Dickerson and Kosko's rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Differential {
    /// The first learning rate.
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
}

/// Nonlinear Hebbian learning, as FCMpy computes it. It tunes the prior's edges until a run from the
/// series' first row meets the goals: `w = (1 - decay) * w + rate * effect * (cause - |w| * effect)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nonlinear {
    /// The learning rate, η.
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
    /// The share of each weight that fades in a round, 1 - γ.
    #[schemars(range(min = 0, max = 1))]
    pub decay: f64,
    /// When to stop.
    pub goals: Goals,
}

/// Active Hebbian learning, as FCMpy computes it. Concepts fire group by group, and each then tunes
/// all its outgoing weights that may change: `w = (1 - decay) * w + rate * cause * (effect - w * cause)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Active {
    /// The learning rate, η.
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
    /// The share of each weight that fades in a round, γ.
    #[schemars(range(min = 0, max = 1))]
    pub decay: f64,
    /// For group k from 1, the rate is multiplied by `exp(-k * rate_fading)`.
    #[schemars(range(min = 0))]
    pub rate_fading: f64,
    /// For group k from 1, the decay is multiplied by `exp(-k * decay_fading)`.
    #[schemars(range(min = 0))]
    pub decay_fading: f64,
    /// The concepts that fire together, in order. If empty, each fires alone.
    pub groups: Vec<Vec<String>>,
    /// When to stop.
    pub goals: Goals,
}

/// Learning stops once the goal concepts lie in their ranges, have just come nearer to the middles of
/// those, and hardly move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Goals {
    /// The finite range that a concept should reach, as NAME=LOW..HIGH in the user's units.
    #[serde(rename = "goal")]
    pub ranges: Vec<NamedRange>,
    /// The move, in activation units, that counts as none.
    #[serde(rename = "goal_tolerance")]
    #[schemars(range(min = 0))]
    pub tolerance: f64,
    /// The most rounds.
    #[serde(rename = "iterations")]
    #[schemars(range(min = 1, max = 100_000_000))]
    pub rounds: usize,
}

/// The prior's map, as it is tuned and run.
struct Tuning<'a> {
    problem: &'a Problem,
    weights: Vec<f64>,
    biases: Vec<f64>,
    anchor: &'a [f64],
    state: Vec<f64>,
    goals: &'a Goals,
    /// The goals' ranges in activation units.
    ranges: Vec<(usize, [f64; 2])>,
}

impl Default for Differential {
    fn default() -> Self {
        Self { rate: 0.1 }
    }
}

impl Default for Nonlinear {
    fn default() -> Self {
        Self { rate: 0.01, decay: 0.0, goals: Goals::default() }
    }
}

impl Default for Active {
    fn default() -> Self {
        let (groups, goals) = Default::default();
        Self { rate: 0.01, decay: 0.03, rate_fading: 0.0, decay_fading: 0.0, groups, goals }
    }
}

impl Default for Goals {
    fn default() -> Self {
        Self { ranges: Vec::new(), tolerance: 0.002, rounds: 100 }
    }
}

impl Learner for Differential {
    fn name(&self) -> &'static str {
        "dhl"
    }

    fn fits_targets(&self) -> bool {
        false
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        check_first_order(problem)?;
        problem.check_steps()?;
        let (size, steps, mut weights) = (problem.size(), problem.steps() as f64, problem.start());
        let direction = |from: f64, to: f64| if from == to { 0.0 } else { (to - from).signum() };
        let runs = problem.series().runs().iter();
        let triples = runs.flat_map(|run| run.values.windows(3 * size).step_by(size));
        let mut is_cancelled = false;
        for (step, rows) in triples.enumerate() {
            let rate = self.rate * (1.0 - step as f64 / (1.1 * steps));
            for (at, weight) in
                weights.iter_mut().enumerate().filter(|(at, _)| at / size != at % size)
            {
                let (cause, effect) = (&rows[at % size..], &rows[size + at / size..]);
                let (first, then) =
                    (direction(cause[0], cause[size]), direction(effect[0], effect[size]));
                *weight = problem.bounds[at]
                    .nearest(*weight + first.abs() * rate * (first * then - *weight));
            }
            is_cancelled = watch(Progress { done: step as f64 / steps, loss: None }).is_break();
            if is_cancelled {
                break;
            }
        }
        Ok(Fit { is_cancelled, ..problem.fit_at_levels(&weights, &vec![0.0; size])? })
    }
}

impl Learner for Nonlinear {
    fn name(&self) -> &'static str {
        "nhl"
    }

    fn check(&self) -> Result<()> {
        params::check(self)?;
        self.goals.check()
    }

    fn prior_use(&self) -> PriorUse {
        PriorUse::TunesDrawn
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        self.check()?;
        let size = problem.size();
        Tuning::new(problem, &self.goals)?.run(watch, |tuning| {
            for at in 0..size * size {
                let (cause, effect) = (tuning.state[at % size], tuning.state[at / size]);
                let weight = tuning.weights[at];
                if weight != 0.0 {
                    let gain = self.rate * effect * (cause - weight.abs() * effect);
                    tuning.set(at, (1.0 - self.decay) * weight + gain);
                }
            }
            let next = (0..size).map(|concept| tuning.next(concept)).collect();
            let before = std::mem::replace(&mut tuning.state, next);
            tuning.has_arrived(&before)
        })
    }

    fn needs_steps(&self) -> bool {
        false
    }
}

impl Learner for Active {
    fn name(&self) -> &'static str {
        "ahl"
    }

    fn check(&self) -> Result<()> {
        params::check(self)?;
        self.goals.check()
    }

    fn prior_use(&self) -> PriorUse {
        PriorUse::TunesAll
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        self.check()?;
        let concepts = |group: &Vec<String>| group.iter().map(|name| problem.find(name)).collect();
        let groups: Vec<Vec<usize>> = match self.groups.is_empty() {
            true => (0..problem.size()).map(|concept| vec![concept]).collect(),
            false => self.groups.iter().map(concepts).collect::<Result<_>>()?,
        };
        Tuning::new(problem, &self.goals)?.run(watch, |tuning| {
            (1..).zip(&groups).any(|(position, group)| self.fire(tuning, group, position))
        })
    }

    fn needs_steps(&self) -> bool {
        false
    }
}

impl Active {
    /// Returns whether the goals are met.
    fn fire(&self, tuning: &mut Tuning<'_>, group: &[usize], position: u32) -> bool {
        let faded = |fading: f64| (-f64::from(position) * fading).exp();
        let rate = self.rate * faded(self.rate_fading);
        let kept = 1.0 - self.decay * faded(self.decay_fading);
        let (size, before) = (tuning.state.len(), tuning.state.clone());
        for &concept in group {
            tuning.state[concept] = tuning.next(concept);
        }
        for &from in group {
            for to in (0..size).filter(|&to| to != from) {
                let (at, cause, effect) = (to * size + from, tuning.state[from], tuning.state[to]);
                let weight = tuning.weights[at];
                tuning.set(at, kept * weight + rate * cause * (effect - weight * cause));
            }
        }
        tuning.has_arrived(&before)
    }
}

impl Goals {
    fn check(&self) -> Result<()> {
        self.ranges.first().map(drop).ok_or(Error::NeedsSetting { what: "method", name: "goal" })
    }
}

impl<'a> Tuning<'a> {
    fn new(problem: &'a Problem, goals: &'a Goals) -> Result<Self> {
        check_first_order(problem)?;
        let (weights, biases) = (problem.start(), problem.prior_biases()?);
        let (map, mut ranges) = (problem.fit(&weights, &biases)?.map, Vec::new());
        for NamedRange { name, bounds } in &goals.ranges {
            let (concept, width) = (map.find(name)?, bounds.high() - bounds.low());
            check("the width of a goal's range", width, width > 0.0, "finite and above 0")?;
            let scaling = map.concepts()[concept].scaling;
            let ends = [bounds.low(), bounds.high()].map(|end| scaling.to_activation(end));
            ranges.push((concept, ends));
        }
        let anchor = &problem.series().runs()[0].values[..problem.size()];
        Ok(Self { problem, weights, biases, anchor, state: anchor.to_vec(), goals, ranges })
    }

    /// `round` returns whether the goals are met.
    fn run(mut self, watch: Watch<'_>, round: impl Fn(&mut Self) -> bool) -> Result<Fit> {
        let (rounds, mut losses) = (self.goals.rounds, Vec::new());
        let (mut has_arrived, mut is_cancelled) = (false, false);
        while !has_arrived && !is_cancelled && losses.len() < rounds {
            has_arrived = round(&mut self);
            let loss = self.distance(&self.state);
            losses.push(loss);
            let done = losses.len() as f64 / rounds as f64;
            is_cancelled = watch(Progress { done, loss: Some(loss) }).is_break();
        }
        let remarks =
            Vec::from_iter((!has_arrived).then_some(Remark::GoalsNotMet { rounds: losses.len() }));
        Ok(Fit { losses, is_cancelled, remarks, ..self.problem.fit(&self.weights, &self.biases)? })
    }

    fn set(&mut self, at: usize, weight: f64) {
        self.weights[at] = self.problem.bounds[at].nearest(weight);
    }

    fn next(&self, concept: usize) -> f64 {
        let Lowering { gain, shift, memory, constant, phi } = self.problem.lowering;
        let incoming = self.weights[concept * self.state.len()..].iter().zip(&self.state);
        let sum: f64 = incoming.map(|(weight, cause)| weight * (cause - shift)).sum();
        let raw =
            &mut [gain * sum + memory * self.state[concept] + constant + self.biases[concept]];
        self.problem.settings().activation.apply(raw);
        phi * raw[0] + (1.0 - phi) * self.anchor[concept]
    }

    fn distance(&self, state: &[f64]) -> f64 {
        let misses = self.ranges.iter().map(|&(at, [low, high])| state[at] - low.midpoint(high));
        misses.fold(0.0, f64::hypot)
    }

    fn has_arrived(&self, before: &[f64]) -> bool {
        let is_home = |&(at, [low, high]): &(usize, [f64; 2])| {
            (low..=high).contains(&self.state[at])
                && (self.state[at] - before[at]).abs() < self.goals.tolerance
        };
        self.distance(&self.state) < self.distance(before) && self.ranges.iter().all(is_home)
    }
}

fn check_first_order(problem: &Problem) -> Result<()> {
    check("the order", problem.order() as f64, problem.order() == 1, "1 for a Hebbian rule")
}
