//! Hebbian rules, for comparison with older work.
//!
//! None of them minimises a prediction error, so the FCM survey leaves them out of its taxonomy of
//! learning. Use them to repeat a study, and a regression to predict. All learn first-order maps.

use fcm_core::rule::Lowering;
use fcm_data::Bounds;

use crate::error::{check, check_index};
use crate::{Error, Fit, Learner, Problem, Progress, Remark, Result, Watch};

/// Differential Hebbian learning: an edge moves toward 1 when a change of its cause is followed by a
/// like change of its effect, and toward -1 when by an opposite one. The rate falls from `rate` to
/// near 0 over the series. It is built from descriptions of Dickerson and Kosko's rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Differential {
    /// From 0 to 1; 0.1 by default.
    pub rate: f64,
}

/// Nonlinear Hebbian learning, as FCMpy computes it. It tunes the prior's edges until a run from the
/// series' first row meets the goals: `w = keep * w + rate * effect * (cause - |w| * effect)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Nonlinear {
    /// η; 0.01 by default.
    pub rate: f64,
    /// γ; 1 by default.
    pub keep: f64,
    /// When to stop.
    pub goals: Goals,
}

/// Active Hebbian learning, as FCMpy computes it. Concepts fire group by group, and each then tunes
/// all its outgoing weights that may change: `w = (1 - decay) * w + rate * cause * (effect - w * cause)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Active {
    /// η; 0.01 by default.
    pub rate: f64,
    /// γ; 0.03 by default.
    pub decay: f64,
    /// For group k from 1, the rate is multiplied by `exp(-k * fading[0])` and the decay by
    /// `exp(-k * fading[1])`. Both are 0 by default.
    pub fading: [f64; 2],
    /// The concepts that fire together, in order. If empty, each fires alone.
    pub groups: Vec<Vec<usize>>,
    /// When to stop.
    pub goals: Goals,
}

/// Learning stops once the goal concepts lie in their ranges, have just come nearer to the middles of
/// those, and hardly move.
#[derive(Clone, Debug, PartialEq)]
pub struct Goals {
    /// Each goal concept with its finite range, in the user's units.
    pub ranges: Vec<(usize, Bounds)>,
    /// The move, in activation units, that counts as none; 0.002 by default.
    pub tolerance: f64,
    /// The most rounds; 100 by default.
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
        Self { rate: 0.01, keep: 1.0, goals: Goals::default() }
    }
}

impl Default for Active {
    fn default() -> Self {
        Self {
            rate: 0.01,
            decay: 0.03,
            fading: [0.0; 2],
            groups: Vec::new(),
            goals: Goals::default(),
        }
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

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        check_shares(problem, &[("the learning rate", self.rate)])?;
        problem.check_steps()?;
        let (size, steps, mut weights) = (problem.size(), problem.steps() as f64, problem.start());
        let direction = |from: f64, to: f64| if from == to { 0.0 } else { (to - from).signum() };
        let triples = problem
            .series()
            .runs()
            .iter()
            .flat_map(|run| run.values.windows(3 * size).step_by(size));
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

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        check_shares(
            problem,
            &[("the learning rate", self.rate), ("the share that is kept", self.keep)],
        )?;
        let size = problem.size();
        Tuning::new(problem, &self.goals)?.run(watch, |own| {
            for at in 0..size * size {
                let (weight, cause, effect) =
                    (own.weights[at], own.state[at % size], own.state[at / size]);
                if weight != 0.0 {
                    own.set(
                        at,
                        self.keep * weight + self.rate * effect * (cause - weight.abs() * effect),
                    );
                }
            }
            let next = (0..size).map(|concept| own.next(concept)).collect();
            let before = std::mem::replace(&mut own.state, next);
            own.has_arrived(&before)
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

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        check_shares(problem, &[("the learning rate", self.rate), ("the decay", self.decay)])?;
        self.fading
            .iter()
            .try_for_each(|&own| check("the fading", own, own >= 0.0, "0 or more"))?;
        let size = problem.size();
        self.groups.iter().flatten().try_for_each(|&concept| check_index(concept, size))?;
        let alone: Vec<_> = (0..size).map(|concept| vec![concept]).collect();
        let groups = if self.groups.is_empty() { &alone } else { &self.groups };
        Tuning::new(problem, &self.goals)?.run(watch, |own| {
            (1..).zip(groups).any(|(position, group): (u32, _)| {
                let faded = |which: usize| (-f64::from(position) * self.fading[which]).exp();
                let (rate, decay, before) =
                    (self.rate * faded(0), self.decay * faded(1), own.state.clone());
                for &concept in group {
                    own.state[concept] = own.next(concept);
                }
                for (&from, to) in group.iter().flat_map(|from| (0..size).map(move |to| (from, to)))
                {
                    let (weight, cause, effect) =
                        (own.weights[to * size + from], own.state[from], own.state[to]);
                    if from != to {
                        own.set(
                            to * size + from,
                            (1.0 - decay) * weight + rate * cause * (effect - weight * cause),
                        );
                    }
                }
                own.has_arrived(&before)
            })
        })
    }

    fn needs_steps(&self) -> bool {
        false
    }
}

impl<'a> Tuning<'a> {
    fn new(problem: &'a Problem, goals: &'a Goals) -> Result<Self> {
        let (weights, biases) = (problem.start(), problem.prior_biases()?);
        let (map, mut ranges) = (problem.fit(&weights, &biases)?.map, Vec::new());
        for &(concept, range) in &goals.ranges {
            check_index(concept, problem.size())?;
            let width = range.high() - range.low();
            check("the width of a goal's range", width, width > 0.0, "finite and above 0")?;
            let scaling = map.concepts()[concept].scaling;
            ranges
                .push((concept, [range.low(), range.high()].map(|end| scaling.to_activation(end))));
        }
        if ranges.is_empty() {
            return Err(Error::Unsupported(
                "this method needs a range for at least one goal concept",
            ));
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
            is_cancelled =
                watch(Progress { done: losses.len() as f64 / rounds as f64, loss: Some(loss) })
                    .is_break();
        }
        let remarks = (!has_arrived)
            .then_some(Remark::GoalsNotMet { rounds: losses.len() })
            .into_iter()
            .collect();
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

fn check_shares(problem: &Problem, shares: &[(&str, f64)]) -> Result<()> {
    check("the order", problem.order() as f64, problem.order() == 1, "1 for a Hebbian rule")?;
    shares
        .iter()
        .try_for_each(|&(what, own)| check(what, own, (0.0..=1.0).contains(&own), "from 0 to 1"))
}
