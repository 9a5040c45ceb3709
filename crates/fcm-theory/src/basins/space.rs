//! Numbers the states of a map with a discrete activation, and computes each one's successor.

use super::{MAX_STATES, Unlisted};
use crate::System;

/// About how many successive states are stepped together. Their raw inputs stay in cache.
const BLOCK: usize = 4096;

/// A state's number has a digit for each concept that can vary, the first concept's lowest. With
/// several lags, those of the older steps follow.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct StateSpace {
    digits: Vec<Digit>,
    /// The value of each concept that has no digit, and 0 for the others.
    constants: Vec<f64>,
    lags: usize,
    states_per_lag: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct Digit {
    concept: usize,
    /// What each of its levels stands for, in activation units.
    values: Vec<f64>,
    /// By how much one level raises a state's number.
    stride: usize,
}

/// One digit at one lag, as a cause.
struct Place<'a> {
    values: &'a [f64],
    /// On each digit.
    weights: Vec<f64>,
}

impl StateSpace {
    pub(super) fn new(system: &System) -> Result<Self, Unlisted> {
        let (phi, lags) = (system.step.phi(), system.step.matrices().len());
        let counts: Option<Vec<_>> = system.step.activations().map(|f| f.levels()).collect();
        let counts = counts.filter(|counts| counts.iter().all(|&count| count >= 2));
        let counts = counts.ok_or(Unlisted::Continuous)?;
        if !system.is_crisp {
            return Err(Unlisted::UncertainWeights);
        }
        let constant = |at: usize| match system.held[at] {
            Some(clamp) if clamp.width() == 0.0 => Some(clamp.low),
            Some(_) => Some(system.baseline_start[at]),
            None => (phi == 0.0).then_some(system.baseline_start[at]),
        };
        let varying = || (0..system.size()).filter(|&at| constant(at).is_none());
        let log10 = lags as f64 * varying().map(|at| (counts[at] as f64).log10()).sum::<f64>();
        if log10 > (MAX_STATES as f64 + 0.5).log10() {
            return Err(Unlisted::TooManyStates { log10 });
        }

        let (mut digits, mut stride) = (Vec::new(), 1);
        for concept in varying() {
            let ((low, high), gaps) =
                (system.step.activation(concept).range(), (counts[concept] - 1) as f64);
            let value = |level: usize| {
                let level = (high * level as f64 + low * (gaps - level as f64)) / gaps;
                phi * level + (1.0 - phi) * system.baseline_start[concept]
            };
            let values = (0..counts[concept]).map(value).collect();
            digits.push(Digit { concept, values, stride });
            stride *= counts[concept];
        }
        let constants = (0..system.size()).map(|at| constant(at).unwrap_or(0.0)).collect();
        Ok(Self { digits, constants, lags, states_per_lag: stride })
    }

    pub(super) fn count(&self) -> usize {
        self.states_per_lag.pow(self.lags as u32)
    }

    /// The newest step of the state with this number, in activation units.
    pub(super) fn state(&self, number: u32) -> Vec<f64> {
        let mut state = self.constants.clone();
        for Digit { concept, values, stride } in &self.digits {
            state[*concept] = values[number as usize / stride % values.len()];
        }
        state
    }

    /// The number of each state's successor: the structure matrix L of the semi-tensor product, as a table.
    ///
    /// A raw input is the sum of a part from the low digits, which is tabulated once, and a part
    /// from the high ones, which a block of states shares. So it takes one addition.
    pub(super) fn successors(&self, system: &System) -> Vec<u32> {
        let (places, fixed_inputs) = self.causes(system);
        let fitting = (1..=places.len()).take_while(|&count| spelt(&places[..count]) <= BLOCK);
        let (low, high) = places.split_at(fitting.count());
        let block = spelt(low);
        let tables: Vec<_> = (0..self.digits.len()).map(|at| InputTable::new(low, at)).collect();

        let (mut successors, remembered) =
            (vec![0; self.count()], self.count() / self.states_per_lag);
        let (mut levels, mut numbers) = (vec![0.0; block], vec![0.0; block]);
        for (index, successors) in successors.chunks_mut(block).enumerate() {
            // The half makes the final cast round to the nearest.
            let mut shared = 0.5;
            numbers.fill(0.0);
            for (at, (digit, table)) in self.digits.iter().zip(&tables).enumerate() {
                let activation = system.step.activation(digit.concept);
                let (lowest, highest) = activation.range();
                let scale = (digit.stride * (digit.values.len() - 1)) as f64 / (highest - lowest);
                let offset = fixed_inputs[at] + input_from(high, index, at);
                let mut ends = [table.least + offset, table.greatest + offset];
                activation.apply(&mut ends);
                if activation.is_monotone() && ends[0] == ends[1] {
                    shared += (ends[0] - lowest) * scale;
                    continue;
                }
                levels.iter_mut().zip(&table.inputs).for_each(|(raw, input)| *raw = input + offset);
                activation.apply(&mut levels);
                numbers.iter_mut().zip(&levels).for_each(|(sum, level)| *sum += level * scale);
                shared -= lowest * scale;
            }
            for (successor, number) in successors.iter_mut().zip(&numbers) {
                *successor = ((number + shared) as u32).min(self.states_per_lag as u32 - 1);
            }
            if self.lags > 1 {
                for (successor, state) in successors.iter_mut().zip(index * block..) {
                    *successor += (state % remembered * self.states_per_lag) as u32;
                }
            }
        }
        successors
    }

    /// Each place of a state's number, and the raw input that each digit gets whatever the state.
    fn causes(&self, system: &System) -> (Vec<Place<'_>>, Vec<f64>) {
        let count = self.digits.len();
        let place = |at: usize| Place {
            values: &self.digits[at % count].values,
            weights: vec![0.0; count],
        };
        let mut places: Vec<_> = (0..self.lags * count).map(place).collect();
        let mut fixed_inputs = vec![0.0; count];
        for (effect, digit) in self.digits.iter().enumerate() {
            fixed_inputs[effect] = system.bias[digit.concept].low;
            for edge in &system.incoming[digit.concept] {
                match self.digits.binary_search_by_key(&edge.cause, |digit| digit.concept) {
                    Ok(cause) => places[edge.lag * count + cause].weights[effect] = edge.weight.low,
                    Err(_) => fixed_inputs[effect] += edge.weight.low * self.constants[edge.cause],
                }
            }
        }
        (places, fixed_inputs)
    }
}

/// What the low places give to one digit, for each state of a block.
struct InputTable {
    inputs: Vec<f64>,
    least: f64,
    greatest: f64,
}

impl InputTable {
    fn new(places: &[Place], effect: usize) -> Self {
        let inputs: Vec<_> =
            (0..spelt(places)).map(|number| input_from(places, number, effect)).collect();
        let least = inputs.iter().copied().fold(f64::INFINITY, f64::min);
        let greatest = inputs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Self { inputs, least, greatest }
    }
}

/// How many numbers these places can spell.
fn spelt(places: &[Place]) -> usize {
    places.iter().map(|place| place.values.len()).product()
}

/// What these places give to one digit, when they spell this number.
fn input_from(places: &[Place], mut number: usize, effect: usize) -> f64 {
    let mut input = 0.0;
    for Place { values, weights } in places {
        input += weights[effect] * values[number % values.len()];
        number /= values.len();
    }
    input
}
