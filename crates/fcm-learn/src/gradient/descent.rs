//! Minimises a loss within bounds, by Adam or by argmin's L-BFGS.

use std::cell::RefCell;

use argmin::core::{CostFunction, Gradient, IterState, Solver, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use fcm_data::Bounds;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Adam;
use crate::error::check;
use crate::optimise::Driver;
use crate::{Error, Progress, Result, Watch};

/// A line search that needs more evaluations than this is lost in rounding.
const MOST_PROBES: usize = 60;
/// How sharply a one-sided bound turns a parameter back.
const ROUNDING: f64 = 0.1;

/// How to follow a gradient.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Descent {
    /// The method of descent.
    pub optimiser: Optimiser,
    /// The most steps. Each sees all rows.
    #[schemars(range(min = 1, max = 100_000_000))]
    pub iterations: usize,
    /// The size of Adam's first steps.
    #[schemars(range(max = 100), extend("exclusiveMinimum" = 0))]
    pub rate: f64,
}

/// A method of descent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// argmin's L-BFGS. It knows no bounds, so it moves unbounded stand-ins for the parameters.
    Lbfgs,
    /// [`Adam`].
    Adam,
}

/// A function with its exact gradient.
pub trait LossFunction {
    /// Returns the value at `point`, and fills in the gradient there.
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64;
}

/// Where a descent ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Descended {
    /// The best point.
    pub point: Vec<f64>,
    /// The least loss after each step.
    pub losses: Vec<f64>,
    /// Whether the watcher stopped it.
    pub is_cancelled: bool,
}

/// A loss as argmin asks for it: the value and the gradient apart, though one pass gives both.
struct Function<'a> {
    /// The bounds that the stand-ins map into. `None` if the solver keeps to them itself.
    folded: Option<&'a [Bounds]>,
    /// argmin's tolerances and first step suit a loss of about 1.
    scale: f64,
    last: RefCell<Evaluated<'a>>,
}

struct Evaluated<'a> {
    loss: &'a mut dyn LossFunction,
    asked: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
    probes: usize,
    /// The least value so far, and where. argmin drops its own record when a line search fails.
    best: (f64, Vec<f64>),
}

impl Default for Descent {
    fn default() -> Self {
        Self { optimiser: Optimiser::Lbfgs, iterations: 1000, rate: 0.05 }
    }
}

impl Descent {
    /// Minimises a loss that is never below 0, from `start` and within one bound for each parameter.
    ///
    /// # Errors
    /// A rate out of range, too few or too many bounds, or [`Error::Optimiser`].
    pub fn minimise(
        &self,
        loss: &mut dyn LossFunction,
        start: &[f64],
        bounds: &[Bounds],
        watch: Watch<'_>,
    ) -> Result<Descended> {
        if bounds.len() != start.len() {
            return Err(Error::Unsupported("there must be bounds for every parameter"));
        }
        let mut gradient = vec![0.0; start.len()];
        let scale = loss.evaluate(start, &mut gradient).max(1e-100).recip();
        let (asked, best) = (Vec::new(), (f64::INFINITY, Vec::new()));
        let last = RefCell::new(Evaluated { loss, asked, value: 0.0, gradient, probes: 0, best });
        match self.optimiser {
            Optimiser::Adam => {
                let rate = self.rate;
                let is_allowed = rate > 0.0 && rate <= 100.0;
                check("the learning rate", rate, is_allowed, "above 0, and at most 100")?;
                let function = Function { folded: None, scale, last };
                self.drive(&function, Adam::new(rate, bounds.to_vec()), start.to_vec(), watch)
            }
            Optimiser::Lbfgs => {
                let solver =
                    LBFGS::new(MoreThuenteLineSearch::new(), 20).with_tolerance_grad(1e-12);
                let solver = solver.and_then(|solver| solver.with_tolerance_cost(1e-15));
                let solver = solver.map_err(|error| Error::Optimiser(error.to_string()))?;
                let stand_ins =
                    start.iter().zip(bounds).map(|(&x, &bounds)| stand_in(x, bounds)).collect();
                let function = Function { folded: Some(bounds), scale, last };
                self.drive(&function, solver, stand_ins, watch)
            }
        }
    }

    fn drive<'a, 'b, S>(
        &self,
        function: &'a Function<'b>,
        solver: S,
        start: Vec<f64>,
        watch: Watch<'_>,
    ) -> Result<Descended>
    where
        S: Solver<&'a Function<'b>, IterState<Vec<f64>, Vec<f64>, (), (), (), f64>>,
    {
        let state = IterState::new().param(start.clone()).max_iters(self.iterations as u64);
        let (mut driver, mut losses) = (Driver::new(function, solver, state)?, Vec::new());
        let (mut goes_on, mut is_cancelled) = (true, false);
        while goes_on && !is_cancelled && losses.len() < self.iterations {
            function.last.borrow_mut().probes = 0;
            goes_on = match driver.step() {
                Err(_) if function.last.borrow().probes > 2 * MOST_PROBES => false,
                stepped => stepped?,
            };
            let loss = function.last.borrow().best.0 / function.scale;
            losses.push(loss);
            let done = losses.len() as f64 / self.iterations as f64;
            is_cancelled = watch(Progress { done, loss: Some(loss) }).is_break();
        }
        let (least, best) = &function.last.borrow().best;
        let point = function.unfolded(if least.is_finite() { best } else { &start });
        Ok(Descended { point, losses, is_cancelled })
    }
}

impl Function<'_> {
    fn unfolded(&self, asked: &[f64]) -> Vec<f64> {
        match self.folded {
            Some(bounds) => {
                asked.iter().zip(bounds).map(|(&x, &bounds)| fold(x, bounds).0).collect()
            }
            None => asked.to_vec(),
        }
    }

    fn at<T>(
        &self,
        asked: &[f64],
        read: impl Fn(&Evaluated<'_>) -> T,
    ) -> Result<T, argmin::core::Error> {
        let last = &mut *self.last.borrow_mut();
        last.probes += 1;
        if last.probes > 2 * MOST_PROBES {
            return Err(argmin::core::Error::msg("the line search does not end"));
        }
        if last.asked != asked {
            last.value = self.scale * last.loss.evaluate(&self.unfolded(asked), &mut last.gradient);
            for (at, slope) in last.gradient.iter_mut().enumerate() {
                *slope *=
                    self.scale * self.folded.map_or(1.0, |bounds| fold(asked[at], bounds[at]).1);
            }
            last.asked = asked.to_vec();
            if last.value < last.best.0 {
                last.best = (last.value, asked.to_vec());
            }
        }
        Ok(read(last))
    }
}

impl CostFunction for &Function<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, asked: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        self.at(asked, |last| last.value)
    }
}

impl Gradient for &Function<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, asked: &Vec<f64>) -> Result<Vec<f64>, argmin::core::Error> {
        self.at(asked, |last| last.gradient.clone())
    }
}

/// The parameter for a stand-in, and its slope. It touches each bound smoothly and turns back.
pub(super) fn fold(stand_in: f64, bounds: Bounds) -> (f64, f64) {
    let (low, high, half) = (bounds.low(), bounds.high(), bounds.high() / 2.0 - bounds.low() / 2.0);
    let distance = || stand_in.hypot(ROUNDING);
    let (value, slope) = match (low.is_finite(), high.is_finite()) {
        _ if bounds.is_fixed() => (low, 0.0),
        (true, true) => {
            (low.midpoint(high) + half * (stand_in / half).sin(), (stand_in / half).cos())
        }
        (true, false) => (low + (distance() - ROUNDING), stand_in / distance()),
        (false, true) => (high - (distance() - ROUNDING), -stand_in / distance()),
        (false, false) => (stand_in, 1.0),
    };
    (bounds.nearest(value), slope)
}

/// On a bound the slope is 0 and nothing would move, so the stand-in begins a little inside.
fn stand_in(value: f64, bounds: Bounds) -> f64 {
    let (low, high, half) = (bounds.low(), bounds.high(), bounds.high() / 2.0 - bounds.low() / 2.0);
    match (low.is_finite(), high.is_finite()) {
        _ if bounds.is_fixed() => 0.0,
        (true, true) => half * ((value - low.midpoint(high)) / half).clamp(-0.99, 0.99).asin(),
        (false, false) => value,
        _ => {
            let inside = (value - low).min(high - value).max(ROUNDING / 10.0);
            (inside * (inside + 2.0 * ROUNDING)).sqrt()
        }
    }
}
