use faer::Mat;
use fcm_data::numeric::{pseudoinverse, spectral_radius};
use fcm_data::{Result, Samples};
use fcm_learn::optimise::Random;
use serde::{Deserialize, Serialize};

use super::MOST_ORIGINS;
use crate::forecast::Past;
use crate::support::{check_range, leave_vectors};

const SETS: usize = 5;
/// The spectral radius of each lag's weights, and the length of its biases.
const GAIN: f64 = 0.5;

/// The randomised high-order map, for each column alone. It is built from a description alone.
///
/// Values belong to five triangular sets on an even grid. Several small maps of those sets have random
/// weights, and each gives one defuzzified value. Only their linear combination is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Randomised {
    /// From 1 to 100.
    pub order: usize,
    /// From 1 to 200.
    pub maps: usize,
    /// Whether values count from the window's last one.
    pub removes_level: bool,
    /// Seeds the weights.
    pub seed: u64,
}

/// A fitted [`Randomised`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RandomisedModel {
    removes_level: bool,
    /// A row for each concept of each map: the weights of each lag's sets, and then its bias.
    weights: Samples,
    /// Each column's first centre, and the step between centres.
    grids: Vec<[f64; 2]>,
    /// For each column: the weight of each map, and then the intercept.
    readouts: Samples,
}

impl Randomised {
    /// Twenty maps, from the last value.
    pub fn new(order: usize) -> Self {
        Self { order, maps: 20, removes_level: true, seed: fcm_core::DEFAULT_SEED }
    }

    pub(in crate::forecast) fn fit(&self, past: Past<'_>) -> Result<RandomisedModel> {
        check_range("the order", self.order as f64, [1.0, 100.0])?;
        check_range("the number of maps", self.maps as f64, [1.0, 200.0])?;
        let past = past.window(past.rows(), past.rows().min(self.order + MOST_ORIGINS));
        // A read-out needs several rows for each map.
        let maps = self.maps.min((past.rows() - self.order).div_ceil(6));
        let readouts = Samples::from_fn(past.width, maps + 1, |_, _| 0.0);
        let mut model = RandomisedModel {
            removes_level: self.removes_level,
            weights: self.draw(maps)?,
            grids: Vec::new(),
            readouts,
        };
        let windows: Vec<_> =
            (self.order..past.rows()).map(|origin| past.window(origin, self.order)).collect();
        for column in 0..past.width {
            let values =
                windows.iter().flat_map(|&own| own.column(column).map(move |value| (own, value)));
            let values = values.map(|(own, value)| value - model.level(own, column));
            let (low, high) =
                values.fold((f64::MAX, f64::MIN), |(low, high), own| (low.min(own), high.max(own)));
            model
                .grids
                .push([low, if high > low { (high - low) / (SETS - 1) as f64 } else { 1.0 }]);
            leave_vectors();
            let outputs: Vec<_> = windows.iter().map(|&own| model.outputs(own, column)).collect();
            let inputs = Mat::from_fn(windows.len(), maps + 1, |row, at| {
                outputs[row].get(at).copied().unwrap_or(1.0)
            });
            let targets = Mat::from_fn(windows.len(), 1, |row, _| {
                past.at(self.order + row, column) - model.level(windows[row], column)
            });
            let found = pseudoinverse(inputs.as_ref(), targets.as_ref(), 1e-5)?;
            model.readouts.values_mut()[column * (maps + 1)..][..=maps]
                .copy_from_slice(found.col_as_slice(0));
        }
        Ok(model)
    }

    fn draw(&self, maps: usize) -> Result<Samples> {
        let (mut random, width) = (Random::new(self.seed), SETS * self.order + 1);
        let mut all = Samples::from_fn(maps * SETS, width, |_, _| 0.0);
        for (rows, lag) in
            (0..maps).flat_map(|map| (0..self.order).map(move |lag| (map * SETS * width, lag)))
        {
            let [weights, biases] =
                [SETS, 1].map(|columns| Mat::from_fn(SETS, columns, |_, _| random.signed()));
            let radius = spectral_radius(weights.as_ref())?.max(1e-9);
            for (to, row) in all.values_mut()[rows..].chunks_mut(width).take(SETS).enumerate() {
                (0..SETS)
                    .for_each(|from| row[lag * SETS + from] = GAIN * weights[(from, to)] / radius);
                row[width - 1] += GAIN * biases[(to, 0)] / biases.norm_l2();
            }
        }
        Ok(all)
    }
}

impl RandomisedModel {
    pub(in crate::forecast) fn shape(&self) -> Option<[usize; 2]> {
        let ([concepts, terms], columns) = (self.weights.shape(), self.grids.len());
        (terms % SETS == 1
            && concepts % SETS == 0
            && self.readouts.shape() == [columns, concepts / SETS + 1])
        .then_some([columns, terms / SETS])
    }

    pub(in crate::forecast) fn next(&self, window: Past<'_>, next: &mut [f64]) {
        for (column, (next, readout)) in next.iter_mut().zip(self.readouts.rows()).enumerate() {
            let terms = self.outputs(window, column).into_iter().chain([1.0]).zip(readout);
            *next =
                self.level(window, column) + terms.map(|(own, weight)| own * weight).sum::<f64>();
        }
    }

    fn level(&self, window: Past<'_>, column: usize) -> f64 {
        if self.removes_level { window.last(column) } else { 0.0 }
    }

    /// Each map's defuzzified value, as a place on the grid.
    fn outputs(&self, window: Past<'_>, column: usize) -> Vec<f64> {
        let ([first, step], level) = (self.grids[column], self.level(window, column));
        let places = window
            .column(column)
            .map(|own| ((own - level - first) / step).clamp(0.0, (SETS - 1) as f64));
        let grades = places.flat_map(|place| {
            (0..SETS).map(move |set| (1.0 - (place - set as f64).abs()).max(0.0))
        });
        let grades: Vec<_> = grades.chain([1.0]).collect();
        let sigmoid = |weights: &[f64]| {
            1.0 / (1.0 + (-weights.iter().zip(&grades).map(|(a, b)| a * b).sum::<f64>()).exp())
        };
        let states: Vec<_> = self.weights.rows().map(sigmoid).collect();
        let centre = |own: &[f64]| {
            own.iter().enumerate().map(|(set, own)| set as f64 * own).sum::<f64>()
                / own.iter().sum::<f64>().max(1.0)
        };
        states.chunks(SETS).map(centre).collect()
    }
}
