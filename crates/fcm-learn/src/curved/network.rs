//! One tanh layer beside a linear part, with its exact gradient.

use std::ops::Range;

use fcm_core::Activation;
use fcm_core::activation::Tanh;

/// `Σ output * (tanh(Σ weight * cause + bias) - tanh(bias)) + Σ coefficient * term`, which is 0 where all
/// columns are. Its parameters are each unit's weights, bias and output, and then the coefficients.
#[derive(Clone)]
pub(super) struct Network<'a> {
    pub(super) units: usize,
    /// The columns that the units read.
    pub(super) causes: Vec<&'a [f64]>,
    /// The columns of the linear part.
    pub(super) terms: Vec<&'a [f64]>,
    pub(super) targets: &'a [f64],
}

/// One unit's parameters.
pub(super) struct Unit<'a> {
    pub(super) weights: &'a [f64],
    pub(super) bias: f64,
    pub(super) output: f64,
}

impl Network<'_> {
    /// How many parameters the units have together.
    pub(super) fn hidden_parameters(&self) -> usize {
        self.units * (self.causes.len() + 2)
    }

    pub(super) fn each_unit<'p>(
        &self,
        point: &'p [f64],
    ) -> impl Iterator<Item = Unit<'p>> + use<'p> {
        let count = self.causes.len();
        let unit = move |own: &'p [f64]| Unit {
            weights: &own[..count],
            bias: own[count],
            output: own[count + 1],
        };
        point[..self.hidden_parameters()].chunks(count + 2).map(unit)
    }

    /// The mean squared error on some rows.
    pub(super) fn error(&self, point: &[f64], rows: &Range<usize>) -> f64 {
        let (_, misses) = self.forward(point, rows);
        dot(&misses, &misses) / rows.len() as f64
    }

    /// That error plus `decay` times the summed squared parameters. Fills in the gradient.
    pub(super) fn loss(
        &self,
        point: &[f64],
        rows: &Range<usize>,
        decay: f64,
        gradient: &mut [f64],
    ) -> f64 {
        let (mut hidden, misses) = self.forward(point, rows);
        let (count, missed) = (self.causes.len(), misses.iter().sum::<f64>());
        let (of_units, of_terms) = gradient.split_at_mut(self.hidden_parameters());
        let each = self.each_unit(point).zip(&mut hidden).zip(of_units.chunks_mut(count + 2));
        for ((Unit { bias, output, .. }, values), slopes) in each {
            let at_rest = bias.tanh();
            slopes[count + 1] = dot(values, &misses) - at_rest * missed;
            for (value, miss) in values.iter_mut().zip(&misses) {
                *value = miss * output * (1.0 - *value * *value);
            }
            slopes[count] = values.iter().sum::<f64>() - missed * output * (1.0 - at_rest.powi(2));
            for (slope, cause) in slopes.iter_mut().zip(&self.causes) {
                *slope = dot(values, &cause[rows.clone()]);
            }
        }
        for (slope, term) in of_terms.iter_mut().zip(&self.terms) {
            *slope = dot(&misses, &term[rows.clone()]);
        }
        let share = (rows.len() as f64).recip();
        for (slope, parameter) in gradient.iter_mut().zip(point) {
            *slope = 2.0 * (share * *slope + decay * parameter);
        }
        share * dot(&misses, &misses) + decay * dot(point, point)
    }

    /// Each unit's tanh in each row, and the prediction less the target.
    fn forward(&self, point: &[f64], rows: &Range<usize>) -> (Vec<Vec<f64>>, Vec<f64>) {
        let add_columns = |sums: &mut [f64], factors: &[f64], columns: &[&[f64]]| {
            for (factor, column) in factors.iter().zip(columns) {
                sums.iter_mut().zip(&column[rows.clone()]).for_each(|(sum, x)| *sum += factor * x);
            }
        };
        let mut misses: Vec<_> = self.targets[rows.clone()].iter().map(|target| -target).collect();
        add_columns(&mut misses, &point[self.hidden_parameters()..], &self.terms);
        let unit = |Unit { weights, bias, output }: Unit<'_>| {
            let (mut values, at_rest) = (vec![bias; rows.len()], bias.tanh());
            add_columns(&mut values, weights, &self.causes);
            Tanh::new(1.0).apply(&mut values);
            misses.iter_mut().zip(&values).for_each(|(miss, x)| *miss += output * (x - at_rest));
            values
        };
        let hidden = self.each_unit(point).map(unit).collect();
        (hidden, misses)
    }
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use fcm_data::Random;

    use super::Network;

    #[test]
    fn the_gradient_agrees_with_differences() {
        for seed in 0..20 {
            let mut random = Random::new(seed);
            let (units, causes, terms) = (random.below(4), random.below(4), 1 + random.below(3));
            let mut draw = |count| Vec::from_iter((0..count).map(|_| random.normal()));
            let columns: Vec<_> = (0..=causes + terms).map(|_| draw(30)).collect();
            let columns: Vec<_> = columns.iter().map(Vec::as_slice).collect();
            let network = Network {
                units,
                causes: columns[1..=causes].to_vec(),
                terms: columns[causes + 1..].to_vec(),
                targets: columns[0],
            };
            let point = draw(network.hidden_parameters() + terms);
            let (mut gradient, mut unused) = (point.clone(), point.clone());
            network.loss(&point, &(3..25), 0.01, &mut gradient);
            for (at, slope) in gradient.iter().enumerate() {
                let mut moved = |by: f64| {
                    let mut point = point.clone();
                    point[at] += by;
                    network.loss(&point, &(3..25), 0.01, &mut unused)
                };
                let difference = (moved(1e-6) - moved(-1e-6)) / 2e-6;
                assert!((difference - slope).abs() < 1e-7, "{seed}, {at}: {difference}, {slope}");
            }
        }
    }
}
