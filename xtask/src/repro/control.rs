use anyhow::Result;
use fcm_efs::reinforcement::{
    ActorCritic, CartPole, Learning, MountainCar, QLearning, SwarmSearch,
};
use rayon::prelude::*;

use super::grid::Grid;
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "control",
    about: "Each reinforcement learner with its defaults and ten seeds. A policy is scored by its mean over 100 episodes that it\n\
        has not seen. It balances the pole if that is at least 195 of 200 steps. On the mountain, 200 steps mean that the\n\
        car never got out. The first seed's policies are left as rule files.",
    is_quick: false,
    run,
};

const SEEDS: u64 = 10;
/// The seed of the test episodes.
const FRESH: u64 = 1 << 40;

/// The mean length of an episode under the policies of one seed.
struct EpisodeSteps {
    balanced: f64,
    climbing: f64,
}

fn run(output: &Output) -> Result<Report> {
    let mut grid = Grid::new(
        EXPERIMENT.name,
        "Learner",
        &[("Seeds that balance", 0), ("Steps balanced", 1), ("Steps up the mountain", 1)],
    );
    grid.push(
        "fuzzy Q-learning",
        scores("q-learning", output, |seed| QLearning { seed, ..QLearning::default() })?,
    );
    grid.push(
        "fuzzy actor-critic",
        scores("actor-critic", output, |seed| ActorCritic { seed, ..ActorCritic::default() })?,
    );
    grid.push(
        "swarm policy search",
        scores("swarm", output, |seed| SwarmSearch { seed, ..SwarmSearch::default() })?,
    );
    grid.push(
        "always the first action",
        scores("untrained", output, |seed| QLearning {
            seed,
            episodes: 0,
            ..QLearning::default()
        })?,
    );
    Ok(grid.into())
}

fn scores<L: Learning>(
    name: &str,
    output: &Output,
    learner: impl Fn(u64) -> L + Sync,
) -> Result<[f64; 3]> {
    let score = |seed: u64| {
        let (pole, car) = (learner(seed).train(&CartPole)?, learner(seed).train(&MountainCar)?);
        for (task, policy) in
            [("cart-pole", &pole), ("mountain-car", &car)].into_iter().filter(|_| seed == 0)
        {
            output.write(&format!("{name}-{task}.txt"), &format!("{:.3}", policy.rules()))?;
        }
        Ok(EpisodeSteps {
            balanced: pole.mean_return(&CartPole, 100, FRESH),
            climbing: -car.mean_return(&MountainCar, 100, FRESH),
        })
    };
    let by_seed = (0..SEEDS).into_par_iter().map(score).collect::<Result<Vec<_>>>()?;
    let mean =
        |task: fn(&EpisodeSteps) -> f64| by_seed.iter().map(task).sum::<f64>() / SEEDS as f64;
    let balancing = by_seed.iter().filter(|steps| steps.balanced >= 195.0).count();
    Ok([balancing as f64, mean(|steps| steps.balanced), mean(|steps| steps.climbing)])
}
