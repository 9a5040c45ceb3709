//! The engine, under the classic rule with weights and starts drawn uniformly.

use std::fs;

use anyhow::{Result, ensure};
use fcm_core::activation::{Sigmoid, Tanh};
use fcm_core::rule::Classic;
use fcm_core::{Activation, Batch, Engine, Map, Matrix, Settings, Stop};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const SIZES: [usize; 4] = [10, 20, 100, 500];
const SCENARIOS: usize = 10_000;
const STEPS: usize = 50;

pub fn dense(peers: &Peers) -> Result<()> {
    let columns = ["Concepts", "fcm, ms", "NumPy, ms", "Speed-up"];
    print_header("Dense maps: 10,000 scenarios, 50 steps, sigmoid, one thread", &columns);
    SIZES.iter().try_for_each(|&size| Case::new(size, size, SCENARIOS)?.race(peers, "dense"))
}

pub fn sparse(peers: &Peers) -> Result<()> {
    let columns = ["Concepts", "fcm, ms", "scipy.sparse, ms", "Speed-up"];
    print_header(
        "10 edges from each concept: 1,000 scenarios, 50 steps, sigmoid, one thread",
        &columns,
    );
    Case::new(10_000, 10, 1000)?.race(peers, "sparse")
}

pub fn overheads() -> Result<()> {
    let columns =
        ["Concepts", "tanh / sigmoid", "Checks, moving", "Checks, settling", "Two threads"];
    print_header("The dense maps' extra time, and the speed-up of two threads", &columns);
    for size in SIZES {
        let case = Case::new(size, size, SCENARIOS)?;
        let (sigmoid, tanh) = (case.engine(Sigmoid::new(1.0))?, case.engine(Tanh::new(1.0))?);
        let mut best = [f64::INFINITY; 7];
        for _ in 0..ROUNDS {
            // Under tanh these runs keep moving. Under the sigmoid many settle and are retired.
            let round = [
                &[
                    case.plain(&sigmoid, 1, STEPS)?,
                    case.plain(&sigmoid, 2, STEPS)?,
                    case.plain(&tanh, 1, STEPS)?,
                ][..],
                &case.checked_and_plain(&tanh)?,
                &case.checked_and_plain(&sigmoid)?,
            ];
            best.iter_mut().zip(round.concat()).for_each(|(best, time)| *best = best.min(time));
        }
        let [sigmoid, two, tanh, moving, moving_plain, settling, settling_plain] = best;
        println!(
            "| {size} | {:.2}× | {:+.0}% | {:+.0}% | {:.2}× |",
            tanh / sigmoid,
            100.0 * (moving / moving_plain - 1.0),
            100.0 * (settling / settling_plain - 1.0),
            sigmoid / two
        );
    }
    Ok(())
}

pub fn random_map(size: usize, edges_each: usize, random: &mut ChaCha8Rng) -> Result<Map> {
    let mut edges = Vec::new();
    for from in 0..size {
        let mut effects = std::collections::BTreeSet::new();
        while effects.len() < edges_each {
            effects.insert(random.random_range(0..size));
        }
        edges.extend(effects.into_iter().map(|to| (from, to, random.random_range(-1.0..1.0))));
    }
    Ok(Map::unnamed(Matrix::sparse(size, edges)?)?)
}

struct Case {
    map: Map,
    batch: Batch,
}

impl Case {
    fn new(size: usize, edges_each: usize, scenarios: usize) -> Result<Self> {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let map = random_map(size, edges_each, random)?;
        let starts = (0..size * scenarios).map(|_| random.random()).collect();
        Ok(Self { map, batch: Batch::from_starts(size, starts)? })
    }

    fn engine(&self, activation: impl Activation + 'static) -> Result<Engine> {
        Ok(Engine::new(&self.map, &Settings::new(Classic, activation))?)
    }

    /// Seconds for each step of each run, without checks.
    fn plain(&self, engine: &Engine, threads: usize, steps: usize) -> Result<f64> {
        let (seconds, _) = best_time(threads, || engine.advance(&self.batch, steps))?;
        Ok(seconds / (steps * self.batch.len()) as f64)
    }

    /// The same with checks, and without them for as many steps as the runs took on average.
    fn checked_and_plain(&self, engine: &Engine) -> Result<[f64; 2]> {
        let stop = Stop { tolerance: 1e-9, max_steps: STEPS };
        let (seconds, runs) = best_time(1, || engine.settle(&self.batch, stop))?;
        let steps: usize = runs.iter().map(|run| run.steps).sum();
        Ok([seconds / steps as f64, self.plain(engine, 1, steps / self.batch.len())?])
    }

    /// Prints both times, once the peer has been seen to compute the same states.
    fn race(&self, peers: &Peers, kind: &str) -> Result<()> {
        let (folder, size) = (tempfile::tempdir()?, self.map.size());
        let edges = self.map.crisp_lags()?[0].edges().flat_map(|(i, j, w)| [i as f64, j as f64, w]);
        fs::write(folder.path().join("edges"), bytes(edges))?;
        let starts = (0..self.batch.len()).flat_map(|run| self.batch.start(run)).copied();
        fs::write(folder.path().join("starts"), bytes(starts))?;

        let engine = self.engine(Sigmoid::new(1.0))?;
        let args = [kind, &folder.path().to_string_lossy(), &size.to_string(), &STEPS.to_string()];
        let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            let (seconds, states) = best_time(1, || engine.advance(&self.batch, STEPS))?;
            ours = ours.min(seconds);
            theirs = theirs.min(peers.run("simulate.py", args)?.parse()?);
            let peer_states = fs::read(folder.path().join("states"))?;
            let peer_states =
                peer_states.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes));
            // Large maps are chaotic, so rounding errors grow over the steps.
            let agree = peer_states.zip(&states).filter(|(a, b)| (a - **b).abs() < 1e-5).count();
            ensure!(agree == states.len(), "the peer's states differ at {size} concepts");
        }
        println!("| {size} | {:.1} | {:.1} | {:.2}× |", 1e3 * ours, 1e3 * theirs, theirs / ours);
        Ok(())
    }
}

fn bytes(values: impl Iterator<Item = f64>) -> Vec<u8> {
    values.flat_map(f64::to_ne_bytes).collect()
}
