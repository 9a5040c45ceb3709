use anyhow::Result;
use fcm_data::params::Params;
use fcm_efs::reinforcement::{CartPole, LEARNERS, Listing, MountainCar};
use rayon::prelude::*;

use super::grid::Grid;
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "control",
    about: "Each [reinforcement learner](control.md) with its defaults and seeds 0 to 9. A policy is\n\
        scored by its mean over 100 episodes that it has not seen. It balances the pole if that is at least 195 of 200 steps. On the\n\
        mountain, 200 steps mean that the car never got out, and it climbs if the mean is below 195. The first seed's policies are left as rule files.",
    is_quick: false,
    run,
};

const SEEDS: u64 = 10;
/// The seed of the test episodes.
const FRESH: u64 = 1 << 40;

/// How the policies of one seed did.
struct Outcome {
    steps_balanced: f64,
    pole_rules: f64,
    steps_climbing: f64,
}

fn run(output: &Output) -> Result<Report> {
    let mut grid = Grid::new(
        EXPERIMENT.name,
        "Learner",
        &[
            ("Seeds that balance", 0),
            ("Steps balanced", 1),
            ("Rules for the pole", 0),
            ("Seeds that climb", 0),
            ("Steps up the mountain", 1),
        ],
    );
    for learner in LEARNERS {
        let scores = scores(learner, &Params::new(), Some(output))?;
        grid.push(format!("`{}`", learner.name), scores);
    }
    let untrained = Params::from_iter([("episodes".into(), 0.into())]);
    grid.push("always the first action", scores(Listing::find("q-learning")?, &untrained, None)?);
    Ok(grid.into())
}

fn scores(learner: &Listing, settings: &Params, output: Option<&Output>) -> Result<[f64; 5]> {
    let score = |seed: u64| {
        let mut settings = settings.clone();
        settings.insert("seed".into(), seed.into());
        let pole = learner.train(&settings, &CartPole)?;
        let car = learner.train(&settings, &MountainCar)?;
        if let Some(output) = output.filter(|_| seed == 0) {
            for (task, policy) in [("cart-pole", &pole), ("mountain-car", &car)] {
                let name = format!("{}-{task}.txt", learner.name);
                output.write(&name, &format!("{:.3}", policy.rules()))?;
            }
        }
        Ok(Outcome {
            steps_balanced: pole.mean_return(&CartPole, 100, FRESH)?,
            pole_rules: pole.rules().rules.len() as f64,
            steps_climbing: -car.mean_return(&MountainCar, 100, FRESH)?,
        })
    };
    let by_seed = (0..SEEDS).into_par_iter().map(score).collect::<Result<Vec<_>>>()?;
    let sum = |figure: fn(&Outcome) -> f64| by_seed.iter().map(figure).sum::<f64>();
    Ok([
        sum(|seed| f64::from(seed.steps_balanced >= 195.0)),
        sum(|seed| seed.steps_balanced) / SEEDS as f64,
        sum(|seed| seed.pole_rules) / SEEDS as f64,
        sum(|seed| f64::from(seed.steps_climbing < 195.0)),
        sum(|seed| seed.steps_climbing) / SEEDS as f64,
    ])
}
