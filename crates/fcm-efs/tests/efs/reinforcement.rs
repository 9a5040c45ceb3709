use fcm_data::Random;
use fcm_efs::inference::RuleBase;
use fcm_efs::reinforcement::{
    ActorCritic, CartPole, Environment, Learning, MountainCar, Policy, QLearning,
};

use crate::assert_close;

fn assert_balances_by_its_rules(policy: &Policy) {
    assert!(policy.mean_return(&CartPole, 100, 1 << 40) >= 195.0);
    let (rules, mut random) =
        (policy.rules().to_string().parse::<RuleBase>().unwrap(), Random::new(1));
    for state in (0..200).map(|_| [1.0, 1.0, 0.1, 1.0].map(|reach| reach * random.signed())) {
        assert_eq!(rules.classify(&state).unwrap(), Some(policy.act(&state)));
    }
}

#[test]
fn q_learning_and_the_actor_critic_balance_the_pole() {
    assert_balances_by_its_rules(&QLearning::default().train(&CartPole).unwrap());
    assert_balances_by_its_rules(&ActorCritic::default().train(&CartPole).unwrap());
}

#[cfg(feature = "evolutionary")]
#[test]
fn the_swarm_balances_the_pole_and_climbs_the_mountain() {
    let swarm =
        fcm_efs::reinforcement::SwarmSearch { generations: 15, episodes: 10, ..Default::default() };
    assert_balances_by_its_rules(&swarm.train(&CartPole).unwrap());
    assert!(swarm.train(&MountainCar).unwrap().mean_return(&MountainCar, 20, 9) > -160.0);
}

#[test]
fn one_step_of_each_environment_matches_a_hand_calculation() {
    let (mut pole, mut car, random) = ([0.0; 4], [0.0, 0.01], &mut Random::new(0));
    assert_eq!(
        (CartPole.step(&mut pole, 1, random), MountainCar.step(&mut car, 2, random)),
        ((1.0, false), (-1.0, false))
    );
    assert_close(
        &[&pole[..], &car].concat(),
        &[0.0, 8.0 / 41.0, 0.0, -12.0 / 41.0, 0.0085, 0.0085],
        1e-12,
    );
}
