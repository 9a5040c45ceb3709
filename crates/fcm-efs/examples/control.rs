//! Learns to drive a car out of a valley and to balance a pole, and prints a policy.

use fcm_efs::reinforcement::{
    ActorCritic, CartPole, Learning, MountainCar, QLearning, SwarmSearch,
};

fn main() -> fcm_efs::Result<()> {
    let car = SwarmSearch::default().train(&MountainCar)?;
    println!("{:.2}\nOut after {:.0} steps", car.rules(), -car.mean_return(&MountainCar, 100, 1));
    let poles = [QLearning::default().train(&CartPole)?, ActorCritic::default().train(&CartPole)?];
    println!("Steps balanced: {:?}", poles.map(|policy| policy.mean_return(&CartPole, 100, 1)));
    Ok(())
}
