//! Four families of learners on one noisy series, beside "same as the last step".

use fcm_learn::gradient::Gradient;
use fcm_learn::hebbian::Differential;
use fcm_learn::optimise::CmaEs;
use fcm_learn::regression::Ridge;
use fcm_learn::search::Search;
use fcm_learn::synthetic::{Sampling, random_map, sample};
use fcm_learn::{Learner, Result, Rmse, Setup, learn};

fn main() -> Result<()> {
    let (setup, sampling) =
        (Setup::default(), Sampling { runs: 40, steps: 3, noise: 0.01, seed: 1 });
    let series = sample(&random_map(6, 0.4, 1)?, &setup.settings, sampling)?;
    let learners: [&dyn Learner; 4] =
        [&Ridge::default(), &Gradient::default(), &Search::new(CmaEs), &Differential::default()];
    for learner in learners {
        let learned = learn(&series, &setup, learner)?;
        if let Some(held_out) = learned.held_out {
            let Rmse { map, last_step } = held_out.one_step.overall_errors();
            println!("{:8} held-out error {map:.4}, last step {last_step:.4}", learner.name());
        }
    }
    Ok(())
}
