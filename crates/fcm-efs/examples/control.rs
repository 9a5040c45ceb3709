//! Learns to drive a car out of a valley and to balance a pole, and prints a policy and a controller.

use fcm_efs::reinforcement::{
    ActorCritic, CartPole, Garic, Learning, MountainCar, QLearning, SwarmSearch,
};

fn main() -> fcm_efs::Result<()> {
    let car = SwarmSearch::default().train(&MountainCar)?;
    println!("{:.2}\nOut after {:.0} steps", car.rules(), -car.mean_return(&MountainCar, 100, 1));
    let poles = [QLearning::default().train(&CartPole)?, ActorCritic::default().train(&CartPole)?];
    println!("Steps balanced: {:?}", poles.map(|policy| policy.mean_return(&CartPole, 100, 1)));
    let pole = Garic::default().train(&CartPole)?;
    let steps = pole.mean_return(&CartPole, 100, 1)?;
    println!("\n{:.2}\nSteps balanced by a continuous force: {steps:.0}", pole.rules());
    Ok(())
}
