//! The deep fuzzy cognitive map: a network for each concept, beside causes from outside the map.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};

use fcm_core::curves::{Curves, HiddenUnit, Response};
use fcm_data::numeric::Standard;
use fcm_data::observer::{part, step};
use fcm_data::{Bounds, Random, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::network::{Network, Unit};
use super::steps::is_straight;
use super::{Steps, fit_each};
use crate::gradient::{Descent, LossFunction};
use crate::{Fit, Learner, Problem, Result, Watch};

/// The last of so many equal parts of the steps is not trained on. It stops the training and judges the causes.
const PARTS: usize = 5;
/// Training stops after so many iterations without a lower error on those steps.
const PATIENCE: usize = 100;
/// A cause stays if twice the log-likelihood of those steps falls by this much without it.
const LEAST_EVIDENCE: f64 = 6.0;
/// An error below this share of the variance is no evidence of anything.
const LEAST_ERROR: f64 = 1e-6;
/// The most times that a concept is trained, each time without the causes that the last did not need.
const ROUNDS: usize = 4;

/// `a' = f(network(a) + u(t))`. Each concept has a network of one tanh layer, which reads all its causes
/// together. `u` stands for causes outside the map, and is a sum of waves with a given period.
///
/// L-BFGS minimises `mean squared error + penalty * Σ parameter²` on standardised values, and stops early on the
/// last fifth of the steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dfcm {
    /// The hidden units of each concept.
    #[schemars(range(min = 1, max = 64))]
    pub hidden: usize,
    /// After how many rows the outside causes repeat, counted from each run's first. With none, there are none.
    #[schemars(range(min = 2, max = 10_000))]
    pub period: Option<usize>,
    /// How many waves make up the outside causes: those that turn once in the period, twice, and so on.
    #[schemars(range(min = 1, max = 12))]
    pub harmonics: usize,
    /// The weight decay.
    #[schemars(range(min = 0, max = 1e6))]
    pub penalty: f64,
    /// The most steps of one training.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub iterations: usize,
    /// Whether to drop the causes that the last fifth of the steps does not need.
    pub prunes: bool,
}

/// The columns that all concepts share.
struct Training<'a> {
    settings: Dfcm,
    steps: &'a Steps<'a>,
    inputs: Vec<(Vec<f64>, Standard)>,
    /// The sine and the cosine of each harmonic.
    waves: Vec<Vec<f64>>,
    /// A column of ones, if there is a bias.
    level: Option<Vec<f64>>,
}

/// One concept's targets, and what may still act on them.
#[derive(Clone)]
struct Candidate<'a> {
    effect: usize,
    targets: &'a [f64],
    deviation: f64,
    /// The inputs that the network reads.
    bent: Vec<usize>,
    /// Those with bounds, which act beside it.
    straight: Vec<usize>,
    has_outside: bool,
}

/// A loss that remembers where the error on the later steps was least.
struct EarlyStopping<'a> {
    network: &'a Network<'a>,
    penalty: f64,
    earlier: Range<usize>,
    later: Range<usize>,
    best: Trained,
    idle_iterations: &'a Cell<usize>,
}

struct Trained {
    point: Vec<f64>,
    /// On the later steps.
    error: f64,
}

impl Default for Dfcm {
    fn default() -> Self {
        Self {
            hidden: 8,
            period: None,
            harmonics: 3,
            penalty: 1e-5,
            iterations: 1000,
            prunes: true,
        }
    }
}

impl Learner for Dfcm {
    fn name(&self) -> &'static str {
        "dfcm"
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        self.check()?;
        let steps = Steps::new(problem)?;
        let training = Training::new(*self, &steps);
        fit_each(&steps, self.period, watch, &|effect, watch| training.response(effect, watch))
    }

    fn check(&self) -> Result<()> {
        Ok(params::check(self)?)
    }

    fn learns_curves(&self) -> bool {
        true
    }
}

impl<'a> Training<'a> {
    fn new(settings: Dfcm, steps: &'a Steps<'a>) -> Self {
        let standardised = |input| {
            let mut column: Vec<_> = steps.input(input).collect();
            let standard = Standard::apply_to(&mut column, steps.fixed_centre());
            (column, standard)
        };
        let inputs = (0..steps.problem.inputs()).map(standardised).collect();
        let period = settings.period.unwrap_or(0);
        let mut waves = vec![Vec::new(); 2 * settings.harmonics.min(period / 2)];
        for row in steps.rows() {
            let values = waves.iter_mut().zip(Curves::waves(period, row).flatten());
            values.for_each(|(wave, value)| wave.push(value));
        }
        let level = steps.problem.has_bias().then(|| vec![1.0; steps.count()]);
        Self { settings, steps, inputs, waves, level }
    }

    fn response(&self, effect: usize, watch: Watch<'_>) -> Result<Response> {
        let ((targets, deviation), bounds) =
            (self.steps.standardised_targets(effect), self.steps.bounds(effect));
        let inputs = |is_kind: fn(Bounds) -> bool| {
            (0..bounds.len()).filter(|&input| is_kind(bounds[input])).collect()
        };
        let mut candidate = Candidate {
            effect,
            targets: &targets,
            deviation,
            bent: inputs(|bounds| bounds == Bounds::FREE),
            straight: inputs(is_straight),
            has_outside: !self.waves.is_empty(),
        };
        let bare = Candidate { bent: Vec::new(), ..candidate.clone() };
        let bare_error = self.train(&bare, &mut part(watch, 0.0..0.0))?.error;
        let mut trained = self.train(&candidate, &mut step(watch, 0, ROUNDS))?;
        for round in (1..ROUNDS).filter(|_| self.settings.prunes) {
            let Some(fewer) = self.pruned(&candidate, &trained, bare_error) else { break };
            (trained, candidate) = (self.train(&fewer, &mut step(watch, round, ROUNDS))?, fewer);
        }
        Ok(self.in_activation_units(&candidate, &trained.point))
    }

    /// Its terms are the straight inputs, any waves and any level.
    fn network<'n>(&'n self, candidate: &Candidate<'n>) -> Network<'n> {
        let column = |&input: &usize| &self.inputs[input].0[..];
        let others = self.waves.iter().filter(|_| candidate.has_outside).chain(&self.level);
        Network {
            units: if candidate.bent.is_empty() { 0 } else { self.settings.hidden },
            causes: candidate.bent.iter().map(column).collect(),
            terms: candidate.straight.iter().map(column).chain(others.map(Vec::as_slice)).collect(),
            targets: candidate.targets,
        }
    }

    fn train(&self, candidate: &Candidate<'_>, watch: Watch<'_>) -> Result<Trained> {
        let (network, idle_iterations) = (&self.network(candidate), &Cell::new(0));
        let (start, bounds) = self.start(candidate, network);
        let (earlier, later) = (0..self.steps.count() - self.later_count(), self.later());
        let best = Trained { error: network.error(&start, &later), point: start.clone() };
        let penalty = self.settings.penalty;
        let mut loss = EarlyStopping { network, penalty, earlier, later, best, idle_iterations };
        let until_idle = &mut |progress| {
            watch(progress)?;
            idle_iterations.set(idle_iterations.get() + 1);
            match idle_iterations.get() > PATIENCE {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        if bounds.iter().any(|bounds| !bounds.is_fixed()) {
            let descent = Descent { iterations: self.settings.iterations, ..Descent::default() };
            descent.minimise(&mut loss, &start, &bounds, until_idle)?;
        }
        Ok(loss.best)
    }

    /// The first parameters, and their bounds.
    fn start(&self, candidate: &Candidate<'_>, network: &Network<'_>) -> (Vec<f64>, Vec<Bounds>) {
        let seed = self.steps.problem.settings().conventions.seed;
        let (mut random, causes) =
            (Random::branch(seed, candidate.effect as u64), network.causes.len());
        let sizes = [vec![(causes as f64).sqrt().recip(); causes], vec![1.0, 0.1]].concat();
        let sizes = sizes.repeat(network.units).into_iter();
        let mut start: Vec<_> = sizes.map(|size| size * random.signed()).collect();
        let mut bounds = vec![Bounds::FREE; start.len() + network.terms.len()];
        for (scaled, &input) in bounds[start.len()..].iter_mut().zip(&candidate.straight) {
            let factor = self.inputs[input].1.deviation / candidate.deviation;
            *scaled = self.steps.bounds(candidate.effect)[input].scaled(factor);
        }
        start.extend(bounds[start.len()..].iter().map(|bounds| bounds.nearest(0.0)));
        (start, bounds)
    }

    /// The candidate without the causes whose absence the later steps would hardly show, if there are any.
    /// `bare_error` is that of the concept when it is trained with no network.
    fn pruned<'c>(
        &self,
        candidate: &Candidate<'c>,
        trained: &Trained,
        bare_error: f64,
    ) -> Option<Candidate<'c>> {
        let (zeros, network) = (vec![0.0; self.steps.count()], self.network(candidate));
        let is_clearly_worse = |error: f64| {
            let ratio = (error + LEAST_ERROR) / (trained.error + LEAST_ERROR);
            self.later_count() as f64 * ratio.ln() > LEAST_EVIDENCE
        };
        let is_needed = |causes: Range<usize>, terms: Range<usize>| {
            let mut without = network.clone();
            without.causes[causes].fill(&zeros);
            without.terms[terms].fill(&zeros);
            is_clearly_worse(without.error(&trained.point, &self.later()))
        };
        let (causes, first_wave) = (candidate.bent.len(), candidate.straight.len());
        // Units that fit noise cancel each other, so each cause may seem needed where all together are not.
        let has_network = is_clearly_worse(bare_error);
        let needed = (0..causes).filter(|&at| has_network && is_needed(at..at + 1, 0..0));
        let bent: Vec<_> = needed.map(|at| candidate.bent[at]).collect();
        let has_outside =
            candidate.has_outside && is_needed(0..0, first_wave..first_wave + self.waves.len());
        let is_smaller = bent.len() < causes || has_outside != candidate.has_outside;
        is_smaller.then(|| Candidate { bent, has_outside, ..candidate.clone() })
    }

    fn in_activation_units(&self, candidate: &Candidate<'_>, point: &[f64]) -> Response {
        let Candidate { effect, deviation, bent, straight, .. } = candidate;
        let network = self.network(candidate);
        let (slopes, others) = point[network.hidden_parameters()..].split_at(straight.len());
        let lines = straight.iter().zip(slopes).filter_map(|(&input, slope)| {
            self.steps.straight(input, *effect, slope * deviation / self.inputs[input].1.deviation)
        });
        let edges: Vec<_> =
            bent.iter().map(|&input| self.steps.edge(input, Vec::new())).chain(lines).collect();
        let unit = |Unit { weights, mut bias, output }: Unit<'_>| {
            let mut scaled = vec![0.0; edges.len()];
            for ((scaled, weight), &input) in scaled.iter_mut().zip(weights).zip(bent) {
                let Standard { mean, deviation } = self.inputs[input].1;
                (*scaled, bias) = (weight / deviation, bias - weight * mean / deviation);
            }
            HiddenUnit { weights: scaled, bias, output: output * deviation }
        };
        let waves = &others[..if candidate.has_outside { self.waves.len() } else { 0 }];
        let outside = waves.chunks(2).map(|wave| [wave[0] * deviation, wave[1] * deviation]);
        let network = network.each_unit(point).map(unit).collect();
        Response { edges, network, outside: outside.collect(), ..Response::default() }
    }

    fn later_count(&self) -> usize {
        self.steps.count() / PARTS
    }

    /// All steps, if they are too few to spare one.
    fn later(&self) -> Range<usize> {
        let count = self.steps.count();
        if count < PARTS { 0..count } else { count - self.later_count()..count }
    }
}

impl LossFunction for EarlyStopping<'_> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let error = self.network.error(point, &self.later);
        if error < self.best.error {
            self.best = Trained { point: point.to_vec(), error };
            self.idle_iterations.set(0);
        }
        self.network.loss(point, &self.earlier, self.penalty, gradient)
    }
}
