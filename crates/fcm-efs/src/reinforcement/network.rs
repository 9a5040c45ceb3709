//! The neural network of ARIC and GARIC (after Anderson): linear in the state, plus a layer of sigmoid units.

use fcm_data::Random;

use super::trials::fade;
use crate::vector::{add_scaled, dot};

/// The hidden weights start large enough to bend the units within the senses' ranges.
const FIRST_REACH: f64 = 6.0;
/// The hidden weights' rate, as a multiple of the output weights'. It makes up for a sigmoid's greatest slope of ¼.
const HIDDEN_RATE: f64 = 4.0;

#[derive(Clone)]
pub(super) struct Network {
    /// For each hidden unit, its bias and then a weight for each sense.
    hidden: Vec<Vec<f64>>,
    /// For the hidden units, a constant, and the senses.
    output: Vec<f64>,
    traces: Vec<f64>,
}

impl Network {
    pub(super) fn new(senses: usize, units: usize, random: &mut Random) -> Self {
        let reach = FIRST_REACH / (senses as f64).sqrt();
        let unit = |_| (0..=senses).map(|_| reach * random.signed()).collect();
        let zeros = vec![0.0; units + 1 + senses];
        Self { hidden: (0..units).map(unit).collect(), output: zeros.clone(), traces: zeros }
    }

    pub(super) fn begin(&mut self) {
        self.traces.fill(0.0);
    }

    pub(super) fn value(&self, state: &[f64]) -> f64 {
        self.features(state).zip(&self.output).map(|(feature, weight)| feature * weight).sum()
    }

    /// Moves its value at a state by about `step`, and at earlier states as far as their traces last.
    pub(super) fn learn(&mut self, state: &[f64], step: f64, trace_decay: f64) {
        let features: Vec<_> = self.features(state).collect();
        for ((weights, &centred), &output) in
            self.hidden.iter_mut().zip(&features).zip(&self.output)
        {
            // The output weight's sign stands for the weight, so that a unit learns while that is still small.
            let slope = (1.0 - centred * centred) / 4.0;
            let change = HIDDEN_RATE * step * slope * output.signum();
            weights[0] += change;
            add_scaled(&mut weights[1..], change, state);
        }
        fade(&mut self.traces, trace_decay);
        add_scaled(&mut self.traces, dot(&features, &features).recip(), &features);
        add_scaled(&mut self.output, step, &self.traces);
    }

    /// Each sigmoid is centred on 0, which keeps it apart from the constant.
    fn features<'a>(&'a self, state: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let unit = |weights: &Vec<f64>| 2.0 * sigmoid(weights[0] + dot(&weights[1..], state)) - 1.0;
        self.hidden.iter().map(unit).chain([1.0]).chain(state.iter().copied())
    }
}

pub(super) fn sigmoid(value: f64) -> f64 {
    (1.0 + (-value).exp()).recip()
}

#[cfg(test)]
mod tests {
    use fcm_data::Random;

    use super::super::differences::{RATE, assert_ascends};
    use super::{HIDDEN_RATE, Network};
    use crate::vector::dot;

    /// An output weight's sign stands for it, which is exact at ±½, as a centred sigmoid has twice the slope.
    #[test]
    fn hidden_weights_follow_the_gradient_of_the_value() {
        let mut network = Network::new(2, 3, &mut Random::new(2));
        network.output[..3].copy_from_slice(&[0.5, -0.5, 0.5]);
        assert_ascends(
            &network,
            |network| network.hidden.iter_mut().flatten().collect(),
            Network::value,
            |network, state| network.learn(state, RATE / HIDDEN_RATE, 0.0),
        );
    }

    #[test]
    fn output_weights_follow_it_too_in_units_of_its_length() {
        assert_ascends(
            &Network::new(2, 3, &mut Random::new(2)),
            |network| network.output.iter_mut().collect(),
            Network::value,
            |network, state| {
                let features: Vec<_> = network.features(state).collect();
                network.learn(state, RATE * dot(&features, &features), 0.0);
            },
        );
    }
}
