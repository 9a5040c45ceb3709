//! How far a map is from some statements, and the gradient of that at its fixed points.

use fcm_core::{Outcome, Scenario, Settings, Simulator};
use fcm_data::Bounds;

use super::editable::{Editable, Trial};
use super::{Expected, Statement};
use crate::Result;
use crate::error::{check_index, check_size};

/// In activation units, the least change that shows in four decimals.
pub(super) const VISIBLE: f64 = 5e-5;
/// A wrong change is turned into a right one of its own size, but within these.
const MARGINS: [f64; 2] = [0.001, 0.01];
const MOST_STATEMENTS: usize = 10_000;
const MOST_ADJOINT_STEPS: usize = 1000;

pub(super) struct Statements<'a> {
    pub(super) all: &'a [Statement],
    /// Each scenario once, the baseline first.
    scenarios: Vec<Scenario>,
    /// Each statement's place among those.
    pub(super) places: Vec<usize>,
    /// The values that meet each statement, in activation units.
    pub(super) wanted: Vec<Bounds>,
}

/// Where each scenario ends in activation units, and whether it has settled there.
pub(super) struct Ends {
    pub(super) states: Vec<Vec<f64>>,
    is_settled: Vec<bool>,
}

/// What the search draws one statement's value into, and the miss that costs as much as an edit of 1.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    bounds: Bounds,
    unit: f64,
}

impl<'a> Statements<'a> {
    pub(super) fn new(all: &'a [Statement], editable: &Editable<'_>) -> Result<Self> {
        check_size("statements", [all.len(), MOST_STATEMENTS], "revise in several rounds")?;
        let (mut scenarios, mut places, mut wanted) =
            (vec![Scenario::default()], Vec::new(), Vec::new());
        for Statement { scenario, concept, expected } in all {
            let other = if let Expected::MovesMoreThan(other) = expected { other } else { concept };
            check_index(*concept.max(other), editable.map.size())?;
            let mut scenario = Scenario { name: String::new(), ..scenario.clone() };
            [&mut scenario.starts, &mut scenario.clamps]
                .into_iter()
                .for_each(|values| values.sort_by_key(|value| value.0));
            places.push(
                scenarios.iter().position(|known| *known == scenario).unwrap_or(scenarios.len()),
            );
            scenarios.extend((places.last() == Some(&scenarios.len())).then_some(scenario));
            let scaling = editable.map.concepts()[*concept].scaling;
            let [low, high] = match *expected {
                Expected::Rises | Expected::MovesMoreThan(_) => [VISIBLE, f64::INFINITY],
                Expected::Falls => [f64::NEG_INFINITY, -VISIBLE],
                Expected::ChangesBy(by) => {
                    widened([by.low(), by.high()].map(|end| end / scaling.factor))
                }
                Expected::Ends(at) => {
                    widened([at.low(), at.high()].map(|end| scaling.to_activation(end)))
                }
            };
            wanted.push(Bounds::new(low, high).ok_or(fcm_data::Error::Numerical)?);
        }
        Ok(Self { all, scenarios, places, wanted })
    }

    pub(super) fn ends(&self, trial: &Trial, settings: &Settings) -> Result<Ends> {
        let mut ends = Ends { states: Vec::new(), is_settled: Vec::new() };
        if !self.all.is_empty() {
            let simulator = Simulator::new(&trial.map, settings)?;
            for run in [simulator.baseline().clone()]
                .into_iter()
                .chain(simulator.run_all(&self.scenarios[1..])?)
            {
                let each = run.state.iter().zip(trial.map.concepts());
                ends.states.push(
                    each.map(|(&value, concept)| concept.scaling.to_activation(value)).collect(),
                );
                ends.is_settled.push(run.outcome == Outcome::FixedPoint);
            }
        }
        Ok(ends)
    }

    /// What one statement speaks of, in activation units.
    pub(super) fn value(&self, at: usize, ends: &Ends) -> f64 {
        self.terms(at, ends)
            .iter()
            .map(|&(place, concept, factor)| factor * ends.states[place][concept])
            .sum()
    }

    pub(super) fn is_settled(&self, at: usize, ends: &Ends) -> bool {
        self.terms(at, ends).iter().all(|&(place, ..)| ends.is_settled[place])
    }

    pub(super) fn is_met(&self, at: usize, ends: &Ends) -> bool {
        self.is_settled(at, ends) && self.wanted[at].contains(self.value(at, ends))
    }

    /// Well inside what meets a statement. One that is met already is only kept from failing.
    pub(super) fn aim(&self, at: usize, ends: &Ends) -> Aim {
        let (wanted, now) = (self.wanted[at], self.value(at, ends));
        let (room, unit) =
            ((now - wanted.low()).abs().min((now - wanted.high()).abs()), MARGINS[1]);
        let (margin, unit) = match self.all[at].expected {
            Expected::ChangesBy(_) | Expected::Ends(_) => (MARGINS[0], unit),
            _ => (room.clamp(MARGINS[0], unit), room.clamp(MARGINS[0], unit)),
        };
        let margin =
            if wanted.contains(now) { margin.min(room / 2.0).max(VISIBLE / 2.0) } else { margin };
        let middle = || Bounds::exactly(wanted.low().midpoint(wanted.high())).unwrap_or(wanted);
        Aim {
            bounds: Bounds::new(wanted.low() + margin, wanted.high() - margin)
                .unwrap_or_else(middle),
            unit,
        }
    }

    /// How far one statement is from its aim, in that aim's unit.
    pub(super) fn miss(&self, at: usize, aim: Aim, ends: &Ends) -> f64 {
        let value = self.value(at, ends);
        (value - aim.bounds.nearest(value)) / aim.unit
    }

    /// The squared misses of the statements that have an aim. It adds their gradient.
    pub(super) fn loss(
        &self,
        aims: &[Option<Aim>],
        (editable, trial, ends): (&Editable<'_>, &Trial, &Ends),
        gradient: &mut [f64],
    ) -> f64 {
        let (mut loss, mut pulls) = (0.0, vec![vec![0.0; trial.map.size()]; ends.states.len()]);
        for (at, aim) in aims.iter().enumerate().filter_map(|(at, aim)| Some((at, (*aim)?))) {
            let miss = self.miss(at, aim, ends);
            loss += miss * miss;
            for (place, concept, factor) in self.terms(at, ends) {
                pulls[place][concept] += 2.0 * miss * factor / aim.unit;
            }
        }
        for ((pull, states), scenario) in pulls.iter().zip(&ends.states).zip(&self.scenarios) {
            if pull.iter().any(|&pull| pull != 0.0) {
                let raws = trial.raws(states).into_iter().enumerate();
                let mut slopes: Vec<_> = raws
                    .map(|(at, raw)| if editable.is_held[at] { 0.0 } else { trial.slope(at, raw) })
                    .collect();
                scenario.clamps.iter().for_each(|&(concept, _)| slopes[concept] = 0.0);
                editable.add_gradient(states, &by_raw_inputs(pull, &slopes, trial), gradient);
            }
        }
        loss
    }

    /// A statement's value is a sum of states: each with its scenario, its concept and its factor.
    fn terms(&self, at: usize, ends: &Ends) -> Vec<(usize, usize, f64)> {
        let (Statement { concept, expected, .. }, place) = (&self.all[at], self.places[at]);
        let change =
            |concept: usize, factor: f64| [(place, concept, factor), (0, concept, -factor)];
        let sign =
            |concept: usize| (ends.states[place][concept] - ends.states[0][concept]).signum();
        match *expected {
            Expected::Ends(_) => vec![(place, *concept, 1.0)],
            Expected::MovesMoreThan(other) => {
                [change(*concept, sign(*concept)), change(other, -sign(other))].concat()
            }
            _ => change(*concept, 1.0).into(),
        }
    }
}

/// No search hits one value exactly, so an interval is at least as wide as what does not show.
fn widened([low, high]: [f64; 2]) -> [f64; 2] {
    let lacking = (VISIBLE - (high - low) / 2.0).max(0.0);
    [low - lacking, high + lacking]
}

/// The whole derivative of a loss by each raw input at a fixed point, given its direct one by each state. The
/// series converges where that point attracts; elsewhere its first terms still show a way down.
fn by_raw_inputs(pulls: &[f64], slopes: &[f64], trial: &Trial) -> Vec<f64> {
    let size = |values: &[f64]| values.iter().fold(0.0, |most, value| value.abs().max(most));
    let mut term: Vec<_> = pulls.iter().zip(slopes).map(|(pull, slope)| pull * slope).collect();
    let (mut sum, first) = (vec![0.0; term.len()], size(&term));
    for _ in 0..MOST_ADJOINT_STEPS {
        sum.iter_mut().zip(&term).for_each(|(sum, term)| *sum += term);
        let mut next = vec![0.0; term.len()];
        trial
            .entries
            .iter()
            .for_each(|&(from, to, entry)| next[from] += slopes[from] * entry * term[to]);
        term = next;
        if !(1e-12 * first < size(&term) && size(&term) < 1e3 * first) {
            break;
        }
    }
    sum
}
