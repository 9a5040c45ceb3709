//! Series from a known map, to test learners on.

use fcm_core::{Batch, Engine, Map, Matrix, Settings};
use fcm_data::Series;

use crate::Result;
use crate::optimise::Random;

/// How to sample a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    /// The number of runs, each from a uniform random start.
    pub runs: usize,
    /// The steps in each.
    pub steps: usize,
    /// The standard deviation of the noise on each observed activation.
    pub noise: f64,
    /// Seeds the starts and the noise.
    pub seed: u64,
}

/// A map without self-loops, where each other edge exists with probability `density`. Magnitudes are
/// uniform from 0.1 to 1, and either sign is as likely.
///
/// # Errors
/// A size that no map can have.
pub fn random_map(size: usize, density: f64, seed: u64) -> Result<Map> {
    let (mut random, mut edges) = (Random::new(seed), Vec::new());
    for (from, to) in (0..size).flat_map(|from| (0..size).map(move |to| (from, to))) {
        if from != to && random.uniform() < density {
            edges.push((from, to, (0.1 + 0.9 * random.uniform()).copysign(random.signed())));
        }
    }
    Ok(Map::unnamed(Matrix::sparse(size, edges)?)?)
}

/// A map without self-loops, where each concept has so many causes. Magnitudes are uniform from 0.2 to 1, and
/// either sign is as likely.
///
/// # Errors
/// A size that no map can have.
pub fn map_with_causes(size: usize, causes: usize, seed: u64) -> Result<Map> {
    let (mut random, mut edges) = (Random::new(seed), Vec::new());
    for to in 0..size {
        for from in random.permutation(size).into_iter().filter(|&from| from != to).take(causes) {
            edges.push((from, to, (0.2 + 0.8 * random.uniform()).copysign(random.signed())));
        }
    }
    Ok(Map::unnamed(Matrix::sparse(size, edges)?)?)
}

/// Runs of the map, in the user's units.
///
/// # Errors
/// No runs, or a map that cannot run under these settings.
pub fn sample(map: &Map, settings: &Settings, sampling: Sampling) -> Result<Series> {
    let (engine, (low, high)) = (Engine::new(map, settings)?, settings.activation.range());
    // Another stream than a map's of the same seed.
    let mut random = Random::new(!sampling.seed);
    let starts = (0..sampling.runs * map.size()).map(|_| low + (high - low) * random.uniform());
    let (batch, mut runs) = (Batch::from_starts(map.size(), starts.collect())?, Vec::new());
    for run in 0..sampling.runs {
        let mut states = engine.trajectory(&batch, run, sampling.steps)?;
        for state in &mut states {
            state.iter_mut().for_each(|value| *value += sampling.noise * random.normal());
            map.to_user_units(state);
        }
        runs.push(states.concat());
    }
    Ok(Series::from_runs(map.labels(), runs)?)
}
