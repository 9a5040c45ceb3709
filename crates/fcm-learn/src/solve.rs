//! Inverse simulation: the clamps or start values that bring concepts to their goals.
//!
//! ```
//! use fcm_core::{Map, Settings, Simulator};
//! use fcm_learn::Bounds;
//! use fcm_learn::solve::{Lever, Question};
//!
//! let map = Map::from_rows(["Rain", "Harvest"], &[[0.0, 0.9], [0.0, 0.0]])?;
//! let simulator = Simulator::new(&map, &Settings::default())?;
//! let goal = |value| Question::new(vec![(1, Bounds::exactly(value).unwrap())], vec![Lever::clamp(0)]);
//! assert!(goal(0.65).solve(&simulator)?.is_reached);
//!
//! let nearest = goal(0.9).solve(&simulator)?;
//! assert_eq!((nearest.is_reached, nearest.levels[0]), (false, 1.0));
//! # Ok::<(), fcm_learn::Error>(())
//! ```

use faer::{Mat, MatRef};
use fcm_core::{Outcome, Run, Scenario, Simulator};
use fcm_data::Bounds;
use fcm_data::numeric::{Quadratic, gram, product};

use crate::error::{check, check_index, check_size};
use crate::optimise::Random;
use crate::{Error, Result};

const MOST_LEVERS: usize = 1000;
/// If the levers' present levels lead nowhere: how many random ones are tried, and how many refined.
const SAMPLES: usize = 256;
const REFINED: usize = 8;
const MOST_STEPS: usize = 100;
/// Each step tries these dampings at once, relative to the strongest lever's effect.
const DAMPINGS: [f64; 8] = [1e-9, 1e-6, 1e-4, 1e-2, 0.1, 1.0, 10.0, 1e3];

/// Goals, and the levers that may be used to reach them. Values are in the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// Each goal concept with the values that will do.
    pub goals: Vec<(usize, Bounds)>,
    /// What may be changed.
    pub levers: Vec<Lever>,
    /// Clamps and start values that hold in any case.
    pub given: Scenario,
    /// The step at which the goals count. By default they count at the fixed point.
    pub step: Option<usize>,
}

/// A concept whose level may be chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lever {
    /// Its index.
    pub concept: usize,
    /// Whether it is held at that level, or only starts there.
    pub is_clamp: bool,
    /// Its allowed levels. An open end is the end of the activation's range or, for a concept that is
    /// scaled, of the middle half, which is where a learned map has seen data.
    pub bounds: Bounds,
}

/// The best levels that were found.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// Whether every goal is met, by a run that has settled. If not, this is the nearest that a
    /// search from many starts came: strong evidence, but no proof.
    pub is_reached: bool,
    /// Each lever's level. Of many that would do, the search favours those near `before`.
    pub levels: Vec<f64>,
    /// The `[low, high]` that each lever was kept within.
    pub ranges: Vec<[f64; 2]>,
    /// How far each goal concept ends above its goal or, if negative, below.
    pub misses: Vec<f64>,
    /// Whether no level that was tried moved any goal concept.
    pub is_inert: bool,
    /// The given scenario with the levers added.
    pub scenario: Scenario,
    /// Its run, and the run of the given scenario alone.
    pub run: Run,
    /// See `run`.
    pub before: Run,
}

struct Solver<'a> {
    question: &'a Question,
    simulator: &'a Simulator<'a>,
    ranges: Vec<[f64; 2]>,
    /// The miss, in activation units, that counts as none.
    tolerance: f64,
}

/// Levers as shares of their ranges, and where they lead.
#[derive(Clone)]
struct Trial {
    shares: Vec<f64>,
    run: Run,
    /// In activation units, so that goals in different units can be weighed.
    misses: Vec<f64>,
    /// Unsettled runs rank behind all others, then by the sum of squared misses.
    rank: (bool, f64),
}

impl Lever {
    /// A concept to hold at any level.
    pub fn clamp(concept: usize) -> Self {
        Self { concept, is_clamp: true, bounds: Bounds::FREE }
    }

    /// A concept to start at any value.
    pub fn start(concept: usize) -> Self {
        Self { is_clamp: false, ..Self::clamp(concept) }
    }
}

impl Question {
    /// A question about the fixed point, with nothing else given.
    pub fn new(goals: Vec<(usize, Bounds)>, levers: Vec<Lever>) -> Self {
        Self { goals, levers, given: Scenario::default(), step: None }
    }

    /// Searches by damped Gauss-Newton steps within the bounds: first from where the levers are, then
    /// from seeded random levels.
    pub fn solve(&self, simulator: &Simulator<'_>) -> Result<Solution> {
        let solver = Solver::new(self, simulator)?;
        let before = solver.runs(std::slice::from_ref(&self.given))?.remove(0);
        let start = simulator.trajectory(&self.given, 0)?.remove(0);
        let share = |(lever, &[low, high]): (&Lever, &[f64; 2])| {
            let now = if lever.is_clamp { &before.state } else { &start }[lever.concept];
            if low < high { ((now - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 }
        };
        let present = self.levers.iter().zip(&solver.ranges).map(share).collect();
        let mut best = solver.refine(solver.try_all(vec![present])?.remove(0))?;
        let mut is_inert = false;
        if !solver.is_reached(&best) {
            let mut samples = solver.try_all(solver.scattered())?;
            is_inert = samples
                .iter()
                .all(|own| solver.moves(own, &best).all(|by| by.abs() <= solver.tolerance));
            samples.sort_by(|a, b| a.rank.0.cmp(&b.rank.0).then(a.rank.1.total_cmp(&b.rank.1)));
            for sample in samples.into_iter().take(if is_inert { 0 } else { REFINED }) {
                let refined = solver.refine(sample)?;
                if refined.rank < (best.rank.0, best.rank.1 * (1.0 - 1e-6))
                    && !solver.is_reached(&best)
                {
                    best = refined;
                }
            }
        }
        let miss =
            |&(at, goal): &(usize, Bounds)| best.run.state[at] - goal.nearest(best.run.state[at]);
        Ok(Solution {
            is_reached: solver.is_reached(&best),
            levels: solver.levels(&best.shares).collect(),
            misses: self.goals.iter().map(miss).collect(),
            scenario: solver.scenario(&best.shares),
            ranges: solver.ranges,
            run: best.run,
            is_inert,
            before,
        })
    }
}

impl<'a> Solver<'a> {
    fn new(question: &'a Question, simulator: &'a Simulator<'a>) -> Result<Self> {
        let (map, (low, high)) = (simulator.map(), simulator.settings().activation.range());
        if question.goals.is_empty() || question.levers.is_empty() {
            return Err(Error::Unsupported("there must be at least one goal and one lever"));
        }
        check_size("levers", [question.levers.len(), MOST_LEVERS], "choose fewer")?;
        for (at, &(concept, _)) in question.goals.iter().enumerate() {
            check_index(concept, map.size())?;
            if question.goals[..at].iter().any(|other| other.0 == concept) {
                let concept = map.labels()[concept].clone();
                return Err(fcm_core::Error::SetTwice { what: "goal", concept }.into());
            }
        }
        let mut ranges = Vec::new();
        for &Lever { concept, bounds, .. } in &question.levers {
            check_index(concept, map.size())?;
            let scaling = map.concepts()[concept].scaling;
            let margin = if scaling.is_identity() { 0.0 } else { (high - low) / 4.0 };
            let end = |own: f64, usual| {
                if own.is_finite() { own } else { bounds.nearest(scaling.to_user(usual)) }
            };
            ranges.push([end(bounds.low(), low + margin), end(bounds.high(), high - margin)]);
        }
        let steps = question.step.unwrap_or(0);
        check("the step", steps as f64, steps <= 10_000, "at most 10,000")?;
        let settled =
            if question.step.is_some() { 0.0 } else { simulator.settings().conventions.tolerance };
        let own = Self { question, simulator, ranges, tolerance: settled.max(1e-7) };
        for end in [0.0, 1.0] {
            simulator.check(&own.scenario(&vec![end; own.ranges.len()]))?;
        }
        Ok(own)
    }

    fn levels(&self, shares: &[f64]) -> impl Iterator<Item = f64> {
        let level = |(share, &[low, high]): (&f64, &[f64; 2])| {
            ((1.0 - share) * low + share * high).clamp(low, high)
        };
        shares.iter().zip(&self.ranges).map(level)
    }

    fn scenario(&self, shares: &[f64]) -> Scenario {
        let add = |scenario: Scenario, (lever, level): (&Lever, f64)| match lever.is_clamp {
            true => scenario.clamp(lever.concept, level),
            false => scenario.set(lever.concept, level),
        };
        self.question.levers.iter().zip(self.levels(shares)).fold(self.question.given.clone(), add)
    }

    /// Half of the values lie at an end, where the most that can be done usually is.
    fn scattered(&self) -> Vec<Vec<f64>> {
        let mut random = Random::new(self.simulator.settings().conventions.seed);
        let mut share =
            |sample: usize| (0.5 + random.signed() * [0.5, 4.0][sample % 2]).clamp(0.0, 1.0);
        (0..SAMPLES).map(|sample| self.ranges.iter().map(|_| share(sample)).collect()).collect()
    }

    fn runs(&self, scenarios: &[Scenario]) -> Result<Vec<Run>> {
        let Some(steps) = self.question.step else { return Ok(self.simulator.run_all(scenarios)?) };
        let run = |state| Run { outcome: Outcome::Undecided, steps, state, range: None };
        Ok(self.simulator.advance(scenarios, steps)?.into_iter().map(run).collect())
    }

    fn try_all(&self, all: Vec<Vec<f64>>) -> Result<Vec<Trial>> {
        let runs =
            self.runs(&all.iter().map(|shares| self.scenario(shares)).collect::<Vec<_>>())?;
        let trial = |(shares, run): (Vec<f64>, Run)| {
            let miss = |&(at, goal): &(usize, Bounds)| {
                (run.state[at] - goal.nearest(run.state[at])) / self.factor(at)
            };
            let misses: Vec<_> = self.question.goals.iter().map(miss).collect();
            let is_unsettled = self.question.step.is_none() && run.outcome != Outcome::FixedPoint;
            Trial {
                rank: (is_unsettled, misses.iter().map(|own| own * own).sum()),
                shares,
                run,
                misses,
            }
        };
        Ok(all.into_iter().zip(runs).map(trial).collect())
    }

    fn factor(&self, concept: usize) -> f64 {
        self.simulator.map().concepts()[concept].scaling.factor
    }

    /// How far each goal concept ends above where it does in `base`.
    fn moves(&self, own: &Trial, base: &Trial) -> impl Iterator<Item = f64> {
        self.question
            .goals
            .iter()
            .map(|&(at, _)| (own.run.state[at] - base.run.state[at]) / self.factor(at))
    }

    fn is_reached(&self, trial: &Trial) -> bool {
        !trial.rank.0 && trial.misses.iter().all(|miss| miss.abs() <= self.tolerance)
    }

    fn refine(&self, mut best: Trial) -> Result<Trial> {
        for _ in 0..MOST_STEPS {
            if best.rank.1.sqrt() <= self.tolerance / 100.0 {
                break;
            }
            let trials = self.try_all(self.steps_from(&best)?)?.into_iter();
            let better = trials.filter(|own| own.rank < (best.rank.0, best.rank.1 * (1.0 - 1e-9)));
            match better.reduce(|best, own| {
                if own.rank < (best.rank.0, best.rank.1 * 0.999) { own } else { best }
            }) {
                Some(better) => best = better,
                None => break,
            }
        }
        Ok(best)
    }

    /// The damped steps that a linear model of the goals suggests, within the bounds.
    fn steps_from(&self, base: &Trial) -> Result<Vec<Vec<f64>>> {
        // A run stops within its tolerance, so a smaller nudge would measure mostly that.
        let nudge =
            |lever: usize| self.tolerance.sqrt().min(0.1).copysign(0.5 - base.shares[lever]);
        let nudged = |lever: usize| {
            let mut shares = base.shares.clone();
            shares[lever] += nudge(lever);
            shares
        };
        let mut slopes = Mat::zeros(base.misses.len(), base.shares.len());
        for (lever, trial) in
            self.try_all((0..base.shares.len()).map(nudged).collect())?.iter().enumerate()
        {
            // A goal that is met with room to spare holds nothing back.
            let counts = |goal: usize| base.misses[goal] != 0.0 || trial.misses[goal] != 0.0;
            for (goal, moved) in self.moves(trial, base).enumerate().filter(|own| counts(own.0)) {
                slopes[(goal, lever)] = moved / nudge(lever);
            }
        }
        let strongest = slopes.col_iter().map(|own| own.norm_l2()).fold(1e-12, f64::max);
        slopes *= faer::Scale(strongest.recip());
        let wanted: Vec<_> = base.misses.iter().map(|miss| -miss / strongest).collect();
        let cross =
            product(slopes.transpose(), MatRef::from_column_major_slice(&wanted, wanted.len(), 1));
        let (gram, room) = (gram(slopes.as_ref()), |&own: &f64| Bounds::new(-own, 1.0 - own));
        let room: Vec<_> =
            base.shares.iter().map(|own| room(own).unwrap_or(Bounds::ZERO)).collect();
        let step = |damping: f64| {
            let step =
                Quadratic::new(gram.as_ref(), cross.col_as_slice(0), damping, None).solve(&room)?;
            Ok(base
                .shares
                .iter()
                .zip(step)
                .map(|(own, step)| (own + step).clamp(0.0, 1.0))
                .collect())
        };
        DAMPINGS.into_iter().map(step).collect()
    }
}
