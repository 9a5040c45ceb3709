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
    let columns = [
        "Concepts",
        "Scenarios",
        "Steps",
        "fcm, ms",
        "NumPy, ms",
        "JAX, ms",
        "Speed-up",
        "Of the peak",
    ];
    let peak = crate::peak::multiply_adds_a_second();
    let title = format!(
        "Dense maps under the sigmoid, on one thread, whose peak is {:.1} GFLOPS",
        2e-9 * peak
    );
    print_header(&title, &columns);
    for (size, scenarios) in [
        (10, SCENARIOS),
        (20, SCENARIOS),
        (67, SCENARIOS),
        (100, SCENARIOS),
        (500, 4800),
        (2000, 480),
    ] {
        let race = Case::new(size, size, scenarios)?
            .race(peers, [&["simulate.py", "dense"], &["simulate_jax.py"]])?;
        let Race { ours, theirs: [numpy, jax], most_steps, all_steps } = race;
        let share = (all_steps * size * size) as f64 / ours / peak;
        let times = [ours, numpy, jax].map(|seconds| format!("{:.1}", 1e3 * seconds)).join(" | ");
        println!(
            "| {size} | {scenarios} | {most_steps} | {times} | {:.2}× | {:.0}% |",
            numpy.min(jax) / ours,
            100.0 * share
        );
    }
    Ok(())
}

pub fn sparse(peers: &Peers) -> Result<()> {
    let columns = ["Concepts", "Steps", "fcm, ms", "scipy.sparse, ms", "Speed-up"];
    print_header("10 edges from each concept: 1,000 scenarios, sigmoid, one thread", &columns);
    let Race { ours, theirs: [scipy], most_steps, .. } =
        Case::new(10_000, 10, 1000)?.race(peers, [&["simulate.py", "sparse"]])?;
    println!(
        "| 10000 | {most_steps} | {:.1} | {:.1} | {:.2}× |",
        1e3 * ours,
        1e3 * scipy,
        scipy / ours
    );
    Ok(())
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

/// Seconds, and the steps of our runs.
struct Race<const PEERS: usize> {
    ours: f64,
    theirs: [f64; PEERS],
    most_steps: usize,
    all_steps: usize,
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

    /// Each rival is a script with its first arguments. It must compute the same states.
    fn race<const PEERS: usize>(
        &self,
        peers: &Peers,
        rivals: [&[&str]; PEERS],
    ) -> Result<Race<PEERS>> {
        let (folder, size) = (tempfile::tempdir()?, self.map.size());
        let edges = self.map.crisp_lags()?[0].edges().flat_map(|(i, j, w)| [i as f64, j as f64, w]);
        fs::write(folder.path().join("edges"), bytes(edges))?;
        let starts = (0..self.batch.len()).flat_map(|run| self.batch.start(run)).copied();
        fs::write(folder.path().join("starts"), bytes(starts))?;

        let engine = self.engine(Sigmoid::new(1.0))?;
        let mut race = Race {
            ours: f64::INFINITY,
            theirs: [f64::INFINITY; PEERS],
            most_steps: 0,
            all_steps: 0,
        };
        // The largest maps are chaotic, so rounding errors grow with each step.
        let stop =
            Stop { tolerance: 1e-9, max_steps: if size == 2000 { STEPS / 2 } else { STEPS } };
        for _ in 0..ROUNDS {
            let (seconds, runs) = best_time(1, || engine.settle(&self.batch, stop))?;
            race.ours = race.ours.min(seconds);
            (race.most_steps, race.all_steps) =
                (runs.steps().max().unwrap_or(0), runs.steps().sum());
            let args: [&str; 3] =
                [&folder.path().to_string_lossy(), &size.to_string(), &race.most_steps.to_string()];
            for (rival, best) in rivals.iter().zip(&mut race.theirs) {
                *best = best.min(peers.run(rival[0], rival[1..].iter().chain(&args))?.parse()?);
                let states = fs::read(folder.path().join("states"))?;
                let states = states.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes));
                let agree = states
                    .zip(runs.states().flatten())
                    .filter(|(a, b)| (a - **b).abs() < 1e-5)
                    .count();
                ensure!(
                    agree == size * self.batch.len(),
                    "the states of {} differ at {size} concepts",
                    rival[0]
                );
            }
        }
        Ok(race)
    }
}

fn bytes(values: impl Iterator<Item = f64>) -> Vec<u8> {
    values.flat_map(f64::to_ne_bytes).collect()
}
