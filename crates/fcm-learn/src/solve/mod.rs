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

mod adjoint;

use adjoint::Adjoint;
use faer::Mat;
use fcm_core::{Outcome, Run, Scenario, Simulator};
use fcm_data::Bounds;
use fcm_data::numeric::{Quadratic, gram, product};
use fcm_data::observer::{Watch, report, unwatched};

use crate::error::{check, check_index, check_size};
use crate::optimise::Random;
use crate::{Error, Result};

const MOST_LEVERS: usize = 1000;
/// If the levers' present levels lead nowhere: how many random ones are tried, and how many refined.
const SAMPLES: usize = 256;
const REFINED: usize = 8;
/// On a map that does not settle, the first samples take about so many multiplications. If none of them
/// settles either, no more are tried.
const UNSETTLED_WORK: u64 = 1 << 34;
const LEAST_SAMPLES: usize = 16;
/// From so many levers for each goal, a run for each lever costs more than the adjoint.
const LEVERS_FOR_ADJOINT: usize = 16;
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
    /// What each lever was kept within.
    pub ranges: Vec<Bounds>,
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

#[derive(Clone)]
struct Solver<'a> {
    question: &'a Question,
    simulator: &'a Simulator<'a>,
    ranges: Vec<Bounds>,
    /// The miss, in activation units, that counts as none.
    tolerance: f64,
    /// How much each goal's miss counts in the loss.
    emphases: Vec<f64>,
    adjoint: Option<&'a Adjoint>,
}

/// Levers as shares of their ranges, and where they lead.
#[derive(Clone)]
struct Trial {
    shares: Vec<f64>,
    run: Run,
    /// In activation units, so that goals in different units can be weighed.
    misses: Vec<f64>,
    is_unsettled: bool,
    /// The sum of squared misses.
    loss: f64,
}

impl Trial {
    /// Whether its loss is below this share of the other's. Unsettled runs rank behind all others.
    fn beats(&self, other: &Self, share: f64) -> bool {
        (self.is_unsettled, self.loss) < (other.is_unsettled, other.loss * share)
    }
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
    ///
    /// # Errors
    /// No goal or no lever, one that is given twice, or a level outside the activation's range. A goal out
    /// of reach is no error.
    pub fn solve(&self, simulator: &Simulator<'_>) -> Result<Solution> {
        self.solve_watched(simulator, unwatched())
    }

    /// As [`solve`](Self::solve), with an observer.
    ///
    /// # Errors
    /// Also [`fcm_data::Error::Cancelled`].
    pub fn solve_watched(&self, simulator: &Simulator<'_>, watch: Watch<'_>) -> Result<Solution> {
        report(watch, 0.0)?;
        let suits_adjoint = self.step.is_none()
            && self.levers.iter().all(|lever| lever.is_clamp)
            && self.levers.len() >= LEVERS_FOR_ADJOINT * self.goals.len();
        let adjoint = suits_adjoint.then(|| Adjoint::of(simulator)).flatten();
        let solver = Solver { adjoint: adjoint.as_ref(), ..Solver::new(self, simulator)? };
        let before = match self.given.is_empty() && self.step.is_none() {
            true => simulator.baseline().clone(),
            false => solver.runs(std::slice::from_ref(&self.given))?.remove(0),
        };
        let start = simulator.trajectory(&self.given, 0)?.remove(0);
        let share = |(lever, range): (&Lever, &Bounds)| {
            let now = if lever.is_clamp { &before.state } else { &start }[lever.concept];
            let (low, high) = (range.low(), range.high());
            if low < high { ((now - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 }
        };
        let present = self.levers.iter().zip(&solver.ranges).map(share).collect();
        let mut best = solver.descend(solver.try_all(vec![present])?.remove(0))?;
        let is_inert = !solver.is_reached(&best) && !solver.restart(&mut best, watch)?;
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
            let end = |given: f64, usual| {
                if given.is_finite() { given } else { bounds.nearest(scaling.to_user(usual)) }
            };
            let (least, most) =
                (end(bounds.low(), low + margin), end(bounds.high(), high - margin));
            ranges.push(Bounds::new(least, most).ok_or(fcm_data::Error::Numerical)?);
        }
        let steps = question.step.unwrap_or(0);
        check("the step", steps as f64, steps <= 10_000, "at most 10,000")?;
        let settled =
            if question.step.is_some() { 0.0 } else { simulator.settings().conventions.tolerance };
        let solver = Self {
            question,
            simulator,
            ranges,
            tolerance: settled.max(1e-7),
            emphases: vec![1.0; question.goals.len()],
            adjoint: None,
        };
        for end in [0.0, 1.0] {
            simulator.check(&solver.scenario(&vec![end; solver.ranges.len()]))?;
        }
        Ok(solver)
    }

    fn levels(&self, shares: &[f64]) -> impl Iterator<Item = f64> {
        let level = |(share, range): (&f64, &Bounds)| {
            range.nearest((1.0 - share) * range.low() + share * range.high())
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
            let loss = misses
                .iter()
                .zip(&self.emphases)
                .map(|(miss, emphasis)| (miss * emphasis).powi(2))
                .sum();
            Trial { shares, run, misses, is_unsettled, loss }
        };
        Ok(all.into_iter().zip(runs).map(trial).collect())
    }

    fn factor(&self, concept: usize) -> f64 {
        self.simulator.map().concepts()[concept].scaling.factor
    }

    /// How far each goal concept ends above where it does in `base`.
    fn moves(&self, trial: &Trial, base: &Trial) -> impl Iterator<Item = f64> {
        let goals = self.question.goals.iter();
        goals.map(|&(at, _)| (trial.run.state[at] - base.run.state[at]) / self.factor(at))
    }

    fn is_reached(&self, trial: &Trial) -> bool {
        !trial.is_unsettled && trial.misses.iter().all(|miss| miss.abs() <= self.tolerance)
    }

    /// Such a run ends at no state that the levers could steer.
    fn is_undecided(&self, trial: &Trial) -> bool {
        trial.is_unsettled && trial.run.outcome == Outcome::Undecided
    }

    fn affordable_samples(&self) -> usize {
        let lags = self.simulator.map().lags().iter().flat_map(|weights| weights.parts());
        let edges: usize = lags.map(|matrix| matrix.edge_count()).sum();
        let run =
            (edges as u64).saturating_mul(self.simulator.settings().conventions.max_steps as u64);
        let count = (UNSETTLED_WORK / run.max(1)).min(SAMPLES as u64) as usize;
        (count - count % LEAST_SAMPLES).max(LEAST_SAMPLES)
    }

    /// Improves `best` from random levels. Returns whether any of them moved a goal concept.
    fn restart(&self, best: &mut Trial, watch: Watch<'_>) -> Result<bool> {
        report(watch, 0.1)?;
        let mut first = self.scattered();
        let others = first.split_off(if self.is_undecided(best) {
            self.affordable_samples()
        } else {
            SAMPLES
        });
        let mut samples = self.try_all(first)?;
        if !samples.iter().all(|sample| self.is_undecided(sample)) {
            samples.extend(self.try_all(others)?);
        }
        let is_still = |sample| self.moves(sample, best).all(|moved| moved.abs() <= self.tolerance);
        if samples.iter().all(is_still) {
            return Ok(false);
        }
        samples.sort_by(|a, b| a.is_unsettled.cmp(&b.is_unsettled).then(a.loss.total_cmp(&b.loss)));
        for (done, sample) in samples.into_iter().take(REFINED).enumerate() {
            report(watch, 0.3 + 0.7 * done as f64 / REFINED as f64)?;
            let refined = self.descend(sample)?;
            if refined.beats(best, 1.0 - 1e-6) && !self.is_reached(best) {
                *best = refined;
            }
        }
        Ok(true)
    }

    /// A goal on the flat end of its activation hardly shows in the loss beside the others, and the steps
    /// stall short of it. So a near miss is tried again, with each goal weighed by how slowly it moves.
    fn descend(&self, start: Trial) -> Result<Trial> {
        let best = self.refine(start)?;
        if self.is_reached(&best) || best.is_unsettled || best.misses.len() < 2 {
            return Ok(best);
        }
        let slopes = self.slopes(&best)?;
        let emphases = slopes
            .row_iter()
            .map(|goal| goal.norm_l2().clamp(self.tolerance, 1.0).recip())
            .collect();
        let evened = Self { emphases, ..self.clone() };
        let other = evened.refine(evened.try_all(vec![best.shares.clone()])?.remove(0))?;
        Ok(if self.is_reached(&other) { self.try_all(vec![other.shares])?.remove(0) } else { best })
    }

    fn refine(&self, mut best: Trial) -> Result<Trial> {
        for _ in 0..MOST_STEPS {
            if best.loss.sqrt() <= self.tolerance / 100.0 || self.is_undecided(&best) {
                break;
            }
            let trials = self.try_all(self.steps_from(&best)?)?.into_iter();
            let better = trials.filter(|trial| trial.beats(&best, 1.0 - 1e-9));
            match better.reduce(|best, trial| if trial.beats(&best, 0.999) { trial } else { best })
            {
                Some(better) => best = better,
                None => break,
            }
        }
        Ok(best)
    }

    /// How each goal concept moves with each lever.
    fn slopes(&self, base: &Trial) -> Result<Mat<f64>> {
        // A run stops within its tolerance, so a smaller nudge would measure mostly that.
        let nudge = |share: &f64| self.tolerance.sqrt().min(0.1).copysign(0.5 - share);
        let nudges: Vec<_> = base.shares.iter().map(nudge).collect();
        let moves = match self.implicit_moves(base, &nudges)? {
            Some(moves) => moves,
            None => self.measured_moves(base, &nudges)?,
        };
        Ok(Mat::from_fn(base.misses.len(), nudges.len(), |goal, lever| {
            let ((at, wanted), moved) = (self.question.goals[goal], moves[lever][goal]);
            let nudged = base.run.state[at] + moved * self.factor(at);
            // A goal that is met with room to spare holds nothing back.
            let counts = base.misses[goal] != 0.0 || wanted.nearest(nudged) != nudged;
            if counts { self.emphases[goal] * moved / nudges[lever] } else { 0.0 }
        }))
    }

    /// For each lever's nudge, how far each goal concept moves in a run.
    fn measured_moves(&self, base: &Trial, nudges: &[f64]) -> Result<Vec<Vec<f64>>> {
        let nudged = |(lever, nudge): (usize, &f64)| {
            let mut shares = base.shares.clone();
            shares[lever] += nudge;
            shares
        };
        let trials = self.try_all(nudges.iter().enumerate().map(nudged).collect())?;
        Ok(trials.iter().map(|trial| self.moves(trial, base).collect()).collect())
    }

    /// The same from the equation of the fixed point, where that can be differentiated.
    fn implicit_moves(&self, base: &Trial, nudges: &[f64]) -> Result<Option<Vec<Vec<f64>>>> {
        let Some(adjoint) = self.adjoint.filter(|_| !base.is_unsettled) else { return Ok(None) };
        let batch = self.simulator.batch(&[self.scenario(&base.shares)])?;
        let levels = self.simulator.map().concepts().iter().zip(&base.run.state);
        let state: Vec<_> =
            levels.map(|(concept, &level)| concept.scaling.to_activation(level)).collect();
        let goals = self.question.goals.iter().map(|&(at, _)| at);
        let Some(slopes) = adjoint.slopes(&state, batch.clamps(0), goals) else { return Ok(None) };
        let moves = |((lever, range), nudge): ((&Lever, &Bounds), &f64)| {
            let shift = nudge * (range.high() - range.low()) / self.factor(lever.concept);
            slopes.iter().map(|of_goal| of_goal[lever.concept] * shift).collect()
        };
        Ok(Some(self.question.levers.iter().zip(&self.ranges).zip(nudges).map(moves).collect()))
    }

    /// The damped steps that a linear model of the goals suggests, within the bounds.
    fn steps_from(&self, base: &Trial) -> Result<Vec<Vec<f64>>> {
        let mut slopes = self.slopes(base)?;
        let strongest = slopes.col_iter().map(|lever| lever.norm_l2()).fold(1e-12, f64::max);
        slopes *= faer::Scale(strongest.recip());
        let wanted = Mat::from_fn(base.misses.len(), 1, |goal, _| {
            -self.emphases[goal] * base.misses[goal] / strongest
        });
        let (gram, cross) = (gram(slopes.as_ref()), product(slopes.transpose(), wanted.as_ref()));
        let room = |&share: &f64| Bounds::new(-share, 1.0 - share).unwrap_or(Bounds::ZERO);
        let room: Vec<_> = base.shares.iter().map(room).collect();
        let step = |damping: f64| {
            let problem = Quadratic::new(gram.as_ref(), cross.col_as_slice(0), damping, None);
            let steps = base.shares.iter().zip(problem.solve(&room)?);
            Ok(steps.map(|(share, step)| (share + step).clamp(0.0, 1.0)).collect())
        };
        DAMPINGS.into_iter().map(step).collect()
    }
}
