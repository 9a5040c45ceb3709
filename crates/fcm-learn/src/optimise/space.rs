use argmin::core::{CostFunction, Problem};
use fcm_data::Random;
use rayon::prelude::*;

use crate::{Error, Result};

/// The box that a solver searches, and how it begins.
#[derive(Clone, Debug, PartialEq)]
pub struct Space {
    ends: Vec<[f64; 2]>,
    /// A point in the unit cube, and how far around it the first generation lies.
    start: Option<(Vec<f64>, f64)>,
    seed: u64,
    is_parallel: bool,
}

/// Stretches candidates over the box and scores them, in buffers that it keeps.
pub(super) struct Scorer {
    space: Space,
    pub(super) random: Random,
    points: Vec<Vec<f64>>,
}

impl Space {
    /// A box from each dimension's finite `[low, high]`. The first generation covers all of it.
    ///
    /// # Errors
    /// No dimensions, or ends that are not finite and in order.
    pub fn new(ends: Vec<[f64; 2]>) -> Result<Self> {
        let is_valid = |&[low, high]: &[f64; 2]| low <= high && (high - low).is_finite();
        if ends.is_empty() || !ends.iter().all(is_valid) {
            let needed = "a box needs dimensions, each with finite ends in order";
            return Err(Error::Unsupported(needed));
        }
        Ok(Self { ends, start: None, seed: fcm_core::DEFAULT_SEED, is_parallel: true })
    }

    /// Makes the first generation hold `point`, and lie within `spread` of the box's width of it.
    #[must_use]
    pub fn around(mut self, point: &[f64], spread: f64) -> Self {
        let start =
            |(at, &ends): (usize, _)| point.get(at).map_or(0.5, |&value| share(value, ends));
        self.start = Some((self.ends.iter().enumerate().map(start).collect(), spread));
        self
    }

    /// Sets the seed.
    #[must_use]
    pub fn seeded(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Scores on the calling thread, which is quicker where a generation takes microseconds.
    #[must_use]
    pub fn on_one_thread(self) -> Self {
        Self { is_parallel: false, ..self }
    }

    /// The number of dimensions.
    pub fn dimensions(&self) -> usize {
        self.ends.len()
    }

    /// Points of the box in the unit cube, end to end.
    pub(super) fn shares_of(&self, points: &[f64]) -> Vec<f64> {
        points
            .iter()
            .zip(self.ends.iter().cycle())
            .map(|(&value, &ends)| share(value, ends))
            .collect()
    }

    pub(super) fn stretch(&self, shares: &[f64], point: &mut [f64]) {
        for ((value, share), &[low, high]) in point.iter_mut().zip(shares).zip(&self.ends) {
            *value = (low + share * (high - low)).min(high);
        }
    }
}

impl Scorer {
    pub(super) fn new(space: Space, size: usize) -> Self {
        let points = vec![vec![0.0; space.dimensions()]; size];
        Self { random: Random::new(space.seed), points, space }
    }

    pub(super) fn space(&self) -> &Space {
        &self.space
    }

    /// A candidate of the last generation, in the box.
    pub(super) fn point(&self, index: usize) -> &[f64] {
        &self.points[index]
    }

    /// Draws the first generation.
    pub(super) fn scatter(&mut self, candidates: &mut [f64]) {
        let Some((start, spread)) = &self.space.start else {
            return candidates.fill_with(|| self.random.uniform());
        };
        for (index, candidate) in candidates.chunks_exact_mut(start.len()).enumerate() {
            let spread = if index == 0 { 0.0 } else { *spread };
            for (share, start) in candidate.iter_mut().zip(start) {
                *share = start + spread * self.random.signed();
            }
        }
    }

    pub(super) fn score<O>(
        &mut self,
        problem: &mut Problem<O>,
        candidates: &mut [f64],
        costs: &mut [O::Output],
    ) -> Result<(), argmin::core::Error>
    where
        O: CostFunction<Param = Vec<f64>, Output: Send> + Sync,
    {
        let within = |share: f64| if share > 0.0 { share.min(1.0) } else { 0.0 };
        candidates.iter_mut().for_each(|share| *share = within(*share));
        for (shares, point) in candidates.chunks(self.space.dimensions()).zip(&mut self.points) {
            self.space.stretch(shares, point);
        }
        problem.bulk_problem("cost_count", costs.len(), |function| {
            let score =
                |(cost, point): (&mut O::Output, _)| function.cost(point).map(|c| *cost = c);
            if self.space.is_parallel {
                costs.par_iter_mut().zip(&self.points).try_for_each(score)
            } else {
                costs.iter_mut().zip(&self.points).try_for_each(score)
            }
        })
    }
}

fn share(value: f64, [low, high]: [f64; 2]) -> f64 {
    if low < high { (value - low) / (high - low) } else { 0.5 }
}
