//! Scores a particle on many rows at once, with the arithmetic of the model's own inference.

use fcm_data::Samples;
use fcm_data::numeric::vectorised;

use crate::learners::AlmmoModel;
use crate::vector::{Cloud, least};

const LANES: usize = 16;

type Lanes = [f64; LANES];

pub(super) struct Scoring<'a> {
    rows: &'a Samples,
    inputs: usize,
    /// For each block of rows, each input's values.
    blocks: Vec<Lanes>,
}

impl<'a> Scoring<'a> {
    pub(super) fn new(rows: &'a Samples, inputs: usize) -> Self {
        let lanes = |at: usize| {
            std::array::from_fn(|lane| {
                rows.row((at / inputs * LANES + lane).min(rows.len() - 1))[at % inputs]
            })
        };
        Self { rows, inputs, blocks: (0..rows.len().div_ceil(LANES) * inputs).map(lanes).collect() }
    }

    /// Gives the model a particle's coefficients and the cells of its centres, and moves those to the cells'
    /// means. `None` if a cell is empty.
    pub(super) fn place(&self, model: &mut AlmmoModel, position: &mut [f64]) -> Option<()> {
        let (inputs, columns) = (self.inputs, position.len() / model.rules.len());
        model.rules.iter_mut().for_each(|rule| rule.cloud = Cloud::empty(inputs));
        let mut distances = Vec::new();
        for (block, rows) in self.blocks() {
            distances.clear();
            distances.extend(
                position.chunks_exact(columns).map(|centre| squared_distances(block, centre)),
            );
            for (lane, row) in rows.enumerate() {
                let nearest = least(distances.iter().map(|lanes| lanes[lane])).0;
                model.rules[nearest].cloud.add(&row[..inputs]);
            }
        }
        model.rules.iter().all(|rule| rule.cloud.count > 0.0).then_some(())?;
        for (rule, entries) in model.rules.iter_mut().zip(position.chunks_exact_mut(columns)) {
            entries[..inputs].copy_from_slice(&rule.cloud.centre);
            for (to, from) in rule.consequents.coefficients_mut().flatten().zip(&entries[inputs..])
            {
                *to = *from;
            }
        }
        Some(())
    }

    pub(super) fn squared_error(&self, model: &AlmmoModel) -> f64 {
        let (mut weights, mut sum) = (vec![[0.0; LANES]; model.rules.len()], 0.0);
        let mut values = vec![[0.0; LANES]; self.rows.width() - self.inputs];
        for (block, rows) in self.blocks() {
            for (weights, rule) in weights.iter_mut().zip(&model.rules) {
                *weights = squared_distances(block, &rule.cloud.centre)
                    .map(|distance| model.density.at(&rule.cloud, distance));
            }
            normalise_lanes(&mut weights);
            values.fill([0.0; LANES]);
            for (weights, rule) in weights.iter().zip(&model.rules) {
                for (values, plane) in values.iter_mut().zip(rule.consequents.coefficients()) {
                    let heights = heights(block, plane);
                    (0..LANES).for_each(|lane| values[lane] += weights[lane] * heights[lane]);
                }
            }
            for (lane, row) in rows.enumerate() {
                let errors = values
                    .iter()
                    .zip(&row[self.inputs..])
                    .map(|(values, target)| values[lane] - target);
                sum += errors.map(|error| error * error).sum::<f64>();
            }
        }
        sum
    }

    fn blocks(&self) -> impl Iterator<Item = (&[Lanes], impl Iterator<Item = &[f64]>)> {
        let width = self.rows.width();
        let rows =
            self.rows.values().chunks(LANES * width).map(move |rows| rows.chunks_exact(width));
        self.blocks.chunks_exact(self.inputs).zip(rows)
    }
}

/// As [`normalise`](crate::vector::normalise), for each lane.
fn normalise_lanes(weights: &mut [Lanes]) {
    let add =
        |totals: Lanes, weights: &Lanes| std::array::from_fn(|lane| totals[lane] + weights[lane]);
    let (totals, equal) = (weights.iter().fold([0.0; LANES], add), (weights.len() as f64).recip());
    let factors = totals.map(f64::recip);
    for weights in weights {
        *weights = std::array::from_fn(|lane| {
            if totals[lane] > 1e-300 { weights[lane] * factors[lane] } else { equal }
        });
    }
}

fn squared_distances(block: &[Lanes], centre: &[f64]) -> Lanes {
    sums(block, centre, |value, centre| (centre - value) * (centre - value))
}

/// Of a hyperplane, which is an intercept and slopes.
fn heights(block: &[Lanes], plane: &[f64]) -> Lanes {
    sums(block, &plane[1..], |value, slope| slope * value).map(|sum| plane[0] + sum)
}

fn sums(block: &[Lanes], parameters: &[f64], term: impl Fn(f64, f64) -> f64) -> Lanes {
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (values, &parameter) in block.iter().zip(parameters) {
                for lane in 0..LANES {
                    sums[lane] += term(values[lane], parameter);
                }
            }
            sums
        },
    )
}

#[cfg(test)]
mod tests {
    use fcm_data::Random;
    use fcm_data::observer::unwatched;

    use super::*;
    use crate::learners::Almmo;
    use crate::vector::squared_distance;
    use crate::{Online, OnlineMethod, Prediction};

    #[test]
    fn the_error_is_that_of_the_models_own_predictions() {
        let mut random = Random::new(3);
        let rows = Samples::from_fn(75, 6, |_, _| random.signed());
        let model = Almmo::default().fit_rows(&rows, 4, unwatched()).unwrap();
        let square = |row: &[f64]| {
            let mut prediction = Prediction::default();
            prediction.reset(2);
            model.infer(&row[..4], &mut prediction);
            squared_distance(&prediction.values, &row[4..])
        };
        assert!(model.rule_count() > 1);
        assert_eq!(
            Scoring::new(&rows, 4).squared_error(&model),
            rows.rows().map(square).sum::<f64>()
        );
    }
}
