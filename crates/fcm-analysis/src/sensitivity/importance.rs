//! Dynamic importance: Shapley values of the concepts' starts, for every state at every step. Built from a
//! description; the sampling is ours.

use fcm_core::rule::Lowering;
use fcm_core::{Batch, Engine, Map, Scenario, Settings, Simulator};
use fcm_data::Random;
use fcm_data::observer::{Watch, unwatched};
use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::error::{check_limit, report, require};

const MOST_CONCEPTS: usize = 500;
const MOST_STEPS: usize = 100;
/// The starts between two reports of progress.
const CHUNK: usize = 8;

/// How the Shapley values are estimated. The seed is that of the settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DynamicImportance {
    /// How many steps count. 10 by default.
    pub steps: usize,
    /// How many starts are drawn, evenly over the activation's range. 200 by default.
    pub starts: usize,
    /// In how many orders the concepts leave the background, for each start. 16 by default.
    pub orders: usize,
}

/// How much each concept's start matters to the other states.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Importance {
    /// For each concept. They sum to 1, unless no start has any effect.
    pub importance: Vec<f64>,
    /// The part of that from step 1, step 2 and so on.
    pub by_step: Vec<Vec<f64>>,
}

impl Default for DynamicImportance {
    fn default() -> Self {
        Self { steps: 10, starts: 200, orders: 16 }
    }
}

impl DynamicImportance {
    /// The mean size of each concept's shares. Under a rule that hands a concept's value on by itself, its
    /// share in its own state is left out.
    ///
    /// # Errors
    /// For a map with lags or over 500 concepts, more than 100 steps, or settings that do not suit it.
    pub fn run(&self, map: &Map, settings: &Settings) -> Result<Importance> {
        self.run_watched(map, settings, unwatched())
    }

    /// As [`run`](Self::run), with an observer.
    ///
    /// # Errors
    /// Also [`Cancelled`](crate::Error::Cancelled).
    pub fn run_watched(
        &self,
        map: &Map,
        settings: &Settings,
        watch: Watch<'_>,
    ) -> Result<Importance> {
        let (game, size) = (Game::new(self, map, settings)?, map.size());
        let lowering = Lowering::of(settings.rule.as_ref(), 1)?;
        let remembers = lowering.is_none_or(|rule| rule.memory != 0.0 || rule.phi < 1.0);
        let (low, high) = settings.activation.range();
        let sizes = |number: usize| {
            let random = &mut Random::branch(settings.conventions.seed, number as u64);
            let start: Vec<_> = (0..size).map(|_| low + (high - low) * random.uniform()).collect();
            let mut sizes = Vec::new();
            game.play(&start, random, |shares| {
                sizes.extend(shares.chunks(size).enumerate().map(|(concept, shares)| {
                    let is_own_left_out = remembers || game.held.contains(&concept);
                    let counted = (0..size).filter(|&effect| effect != concept || !is_own_left_out);
                    counted.fold(0.0, |sum, effect| sum + shares[effect].abs())
                }));
            })?;
            Ok(sizes)
        };
        let mut sums = vec![0.0; self.steps * size];
        for first in (0..self.starts).step_by(CHUNK) {
            let numbers = (first..self.starts.min(first + CHUNK)).into_par_iter();
            for sizes in numbers.map(sizes).collect::<Result<Vec<_>>>()? {
                sums.iter_mut().zip(sizes).for_each(|(sum, size)| *sum += size);
            }
            report(watch, first as f64 / self.starts as f64)?;
        }
        let total = sums.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let by_step: Vec<Vec<_>> =
            sums.chunks(size).map(|step| step.iter().map(|sum| sum / total).collect()).collect();
        let importance = (0..size).map(|at| by_step.iter().map(|step| step[at]).sum()).collect();
        Ok(Importance { importance, by_step })
    }

    /// For each step, each concept's share in each state, cause by cause. They sum to the difference between
    /// the run from this `start`, in activation units, and the run from the settings' own.
    ///
    /// # Errors
    /// As for [`run`](Self::run), or if the start lacks a value for some concept.
    pub fn shares(&self, map: &Map, settings: &Settings, start: &[f64]) -> Result<Vec<Vec<f64>>> {
        require(start.len() == map.size(), "a start needs a value for each concept")?;
        let (mut all, random) = (Vec::new(), &mut Random::new(settings.conventions.seed));
        Game::new(self, map, settings)?.play(start, random, |shares| all.push(shares.to_vec()))?;
        Ok(all)
    }
}

struct Game<'a> {
    plan: &'a DynamicImportance,
    engine: Engine,
    /// Where a concept starts until its turn comes.
    background: Vec<f64>,
    /// The concepts that keep their start.
    held: Vec<usize>,
}

impl<'a> Game<'a> {
    fn new(plan: &'a DynamicImportance, map: &Map, settings: &Settings) -> Result<Self> {
        require(map.lags().len() == 1, "dynamic importance is for maps without further lags")?;
        require(
            plan.steps.min(plan.starts).min(plan.orders) > 0,
            "there must be a step, a start and an order",
        )?;
        check_limit("concepts for dynamic importance", map.size(), MOST_CONCEPTS)?;
        check_limit("steps", plan.steps, MOST_STEPS)?;
        let map = &map.centred()?;
        let baseline = Simulator::new(map, settings)?.batch(&[Scenario::default()])?;
        let held = baseline.clamps(0).iter().map(|&(concept, _)| concept).collect();
        Ok(Self {
            plan,
            engine: Engine::new(map, settings)?,
            background: baseline.anchor(0).to_vec(),
            held,
        })
    }

    /// Hands each step's shares to `each`.
    fn play(&self, start: &[f64], random: &mut Random, mut each: impl FnMut(&[f64])) -> Result<()> {
        let size = start.len();
        let orders: Vec<_> = (0..self.plan.orders).map(|_| random.permutation(size)).collect();
        let mut anchors = Vec::with_capacity(orders.len() * (size + 1) * size);
        for order in &orders {
            let mut values = self.background.clone();
            anchors.extend_from_slice(&values);
            for &concept in order {
                values[concept] = start[concept];
                anchors.extend_from_slice(&values);
            }
        }
        let (mut states, mut shares) = (anchors.clone(), vec![0.0; size * size]);
        for _ in 0..self.plan.steps {
            let mut batch = Batch::new(size);
            for (state, anchor) in states.chunks(size).zip(anchors.chunks(size)) {
                let clamps: Vec<_> = self.held.iter().map(|&at| (at, anchor[at])).collect();
                batch.push_anchored(state, anchor, &clamps)?;
            }
            states = self.engine.advance(&batch, 1)?;
            shares.fill(0.0);
            for (order, runs) in orders.iter().zip(states.chunks((size + 1) * size)) {
                for (turn, &concept) in order.iter().enumerate() {
                    let (before, after) = runs[turn * size..].split_at(size);
                    for ((share, before), after) in
                        shares[concept * size..].iter_mut().zip(before).zip(after)
                    {
                        *share += (after - before) / orders.len() as f64;
                    }
                }
            }
            each(&shares);
        }
        Ok(())
    }
}
