use std::collections::BTreeMap;

use fcm_core::{Activation, Error, Map, Result, Scenario, Settings, Simulator, Step, Weights};

use crate::Interval;

/// A map's lowered step with its clamps: the thing that theorems speak of. It is in activation
/// units, and covers every start within the activation's range.
///
/// With interval or triangular weights it covers every choice of weights within their ranges.
#[derive(Clone, Debug)]
pub struct System {
    /// For uncertain weights, the step of their means.
    pub(crate) step: Step,
    /// The edges into each concept.
    pub(crate) incoming: Vec<Vec<Edge>>,
    pub(crate) bias: Vec<Interval>,
    /// The level of a clamp, or all the levels at which a concept that keeps its start may be held.
    pub(crate) held: Vec<Option<Interval>>,
    /// Where each concept may be at step 0.
    pub(crate) initial: Vec<Interval>,
    /// What each concept's a⁰ may be.
    pub(crate) anchor: Vec<Interval>,
    /// The a⁰ of the baseline.
    pub(crate) baseline_start: Vec<f64>,
    pub(crate) is_crisp: bool,
    /// Whether nothing is known of the activation but its range.
    pub(crate) is_opaque: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) cause: usize,
    /// From 0.
    pub(crate) lag: usize,
    pub(crate) weight: Interval,
}

impl System {
    /// A map under its settings, with `(concept, level)` clamps in the user's units.
    ///
    /// For uncertain weights, each lowered weight and bias must move one way only as the weights
    /// rise, as under the built-in rules.
    ///
    /// # Errors
    /// If the rule has no lowered form, or a setting or a clamp is out of range.
    pub fn new(map: &Map, settings: &Settings, clamps: &[(usize, f64)]) -> Result<Self> {
        let is_crisp = map.crisp_lags().is_ok();
        let means = collapsed(map, mean)?;
        let mut system = Self::from_step(Step::new(&means, settings)?);
        if !is_crisp {
            let lowest = Step::new(&collapsed(map, |parts| parts[0])?, settings)?;
            let highest = Step::new(&collapsed(map, |parts| parts[parts.len() - 1])?, settings)?;
            system.span(&lowest, &highest);
            // Other activations, such as exp-norm, may change with the weights.
            system.is_opaque |= !settings.activation.named().parameters.contains_key("lambda");
        }

        let scenario = Scenario { clamps: clamps.to_vec(), ..Scenario::default() };
        let mut unrun = settings.clone();
        unrun.conventions.max_steps = 0;
        let batch = Simulator::new(&means, &unrun)?.batch(&[Scenario::default(), scenario])?;
        system.baseline_start = batch.anchor(0).to_vec();
        for (anchor, &start) in system.anchor.iter_mut().zip(batch.anchor(0)) {
            *anchor = anchor.hull(Interval::point(start));
        }
        system.initial.clone_from(&system.anchor);
        let sources = batch.clamps(0);
        let has_cause = causes_of(map);
        for &(source, _) in sources.iter().filter(|held| is_crisp || !has_cause[held.0]) {
            system.held[source] = Some(system.anchor[source]);
        }
        for &(concept, level) in &batch.clamps(1)[sources.len()..] {
            system = system.clamp(concept, level)?;
            if !settings.conventions.clamp_at_start {
                system.initial[concept] = system.anchor[concept].hull(Interval::point(level));
            }
        }
        Ok(system)
    }

    /// A step without clamps.
    pub fn from_step(step: Step) -> Self {
        let mut incoming = vec![Vec::new(); step.size()];
        for (lag, matrix) in step.matrices().iter().enumerate() {
            for (cause, effect, weight) in matrix.edges() {
                incoming[effect].push(Edge { cause, lag, weight: Interval::point(weight) });
            }
        }
        let ranges: Vec<_> = step.activations().map(range).collect();
        let is_opaque = step.activations().any(|activation| activation.couples_concepts());
        Self {
            incoming,
            bias: step.bias().iter().copied().map(Interval::point).collect(),
            held: vec![None; step.size()],
            baseline_start: ranges.iter().map(|range| range.middle()).collect(),
            initial: ranges.clone(),
            anchor: ranges,
            is_crisp: true,
            is_opaque,
            step,
        }
    }

    /// The same system with a concept held at `level`, in activation units, from step 0.
    ///
    /// # Errors
    /// If there is no such concept, or the level is not finite.
    pub fn clamp(mut self, concept: usize, level: f64) -> Result<Self> {
        if concept >= self.size() {
            return Err(Error::Index { index: concept, concepts: self.size() });
        }
        if !level.is_finite() {
            return Err(Error::invalid("a clamp", level, "a finite number"));
        }
        self.initial[concept] = Interval::point(level);
        self.held[concept] = Some(self.initial[concept]);
        Ok(self)
    }

    /// The same system for the baseline's a⁰ alone, wherever the state begins.
    #[must_use]
    pub(crate) fn anchored(mut self) -> Self {
        for (concept, &start) in self.baseline_start.iter().enumerate() {
            self.anchor[concept] = Interval::point(start);
            if self.held[concept].is_some_and(|held| held.width() > 0.0) {
                self.held[concept] = Some(Interval::point(start));
            }
        }
        self
    }

    /// The number of concepts, clamped ones included.
    pub fn size(&self) -> usize {
        self.step.size()
    }

    /// Whether a run's start keeps acting on it: through the a⁰ of the quasi-nonlinear rule, or
    /// through concepts that are held at their start.
    pub fn remembers_start(&self) -> bool {
        self.held.iter().zip(&self.anchor).any(|(held, anchor)| match held {
            Some(level) => level.width() > 0.0,
            None => self.step.phi() < 1.0 && anchor.width() > 0.0,
        })
    }

    /// Whether the step is a plain function of the last state, so that signs can be reasoned with.
    pub(crate) fn is_first_order_and_crisp(&self) -> bool {
        self.is_crisp && self.step.matrices().len() == 1
    }

    /// The range of a concept's next value, given that of `f` there.
    pub(crate) fn blend(&self, concept: usize, activation: Interval) -> Interval {
        let phi = self.step.phi();
        self.held[concept]
            .unwrap_or_else(|| activation.scaled(phi) + self.anchor[concept].scaled(1.0 - phi))
    }

    /// How fast a concept's next value can move with a raw input in `raw`; infinite if unknown.
    pub(crate) fn slopes(&self, concept: usize, raw: Interval) -> Interval {
        let (activation, phi) = (self.step.activation(concept), self.step.phi());
        if self.held[concept].is_some() || phi == 0.0 {
            return Interval::point(0.0);
        }
        match activation.slope_range(raw.low, raw.high) {
            _ if self.is_opaque => Interval::ALL,
            Some((low, high)) => Interval { low, high }.scaled(phi),
            None if self.image(concept, raw).width() == 0.0 => Interval::point(0.0),
            None => Interval::ALL,
        }
    }

    /// The range of `f` over raw inputs in `raw`.
    pub(crate) fn image(&self, concept: usize, raw: Interval) -> Interval {
        let activation = self.step.activation(concept);
        if self.is_opaque || !activation.is_monotone() || !raw.width().is_finite() {
            return range(activation);
        }
        let mut ends = [raw.low, raw.high];
        activation.apply(&mut ends);
        Interval::between(ends[0], ends[1])
    }

    fn span(&mut self, lowest: &Step, highest: &Step) {
        let mut weights = vec![BTreeMap::new(); self.size()];
        for (end, step) in [lowest, highest].into_iter().enumerate() {
            for (lag, matrix) in step.matrices().iter().enumerate() {
                for (cause, effect, weight) in matrix.edges() {
                    weights[effect].entry((lag, cause)).or_insert([0.0; 2])[end] = weight;
                }
            }
        }
        let edge = |((lag, cause), [a, b]): (_, [f64; 2])| Edge {
            cause,
            lag,
            weight: Interval::between(a, b),
        };
        self.incoming =
            weights.into_iter().map(|edges| edges.into_iter().map(edge).collect()).collect();
        let biases = lowest.bias().iter().zip(highest.bias());
        self.bias = biases.map(|(&a, &b)| Interval::between(a, b)).collect();
        self.is_crisp = false;
    }
}

pub(crate) fn range(activation: &dyn Activation) -> Interval {
    let (low, high) = activation.range();
    Interval { low, high }
}

pub(crate) fn mean(parts: &[f64]) -> f64 {
    parts.iter().sum::<f64>() / parts.len() as f64
}

pub(crate) fn collapsed(map: &Map, choose: fn(&[f64]) -> f64) -> Result<Map> {
    let lags = map.lags().iter().map(|weights| weights.collapse(choose).map(Weights::from));
    Map::new(map.concepts().to_vec(), lags.collect::<Result<_>>()?)
}

/// Whether each concept has an incoming edge, even one whose mean is 0.
fn causes_of(map: &Map) -> Vec<bool> {
    let mut has_cause = vec![false; map.size()];
    let edges = map.lags().iter().flat_map(Weights::parts).flat_map(|part| part.edges());
    edges.for_each(|(_, effect, _)| has_cause[effect] = true);
    has_cause
}
