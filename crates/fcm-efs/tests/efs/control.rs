//! Controllers, and what every reinforcement learner must do.

use fcm_data::Random;
use fcm_data::params::Params;
use fcm_efs::inference::{FuzzySet, RuleBase};
use fcm_efs::reinforcement::{
    AnyPolicy, Aric, CartPole, Controller, Environment, Garic, LEARNERS, Listing, MountainCar,
};
use serde_json::{Value, json};

use crate::{assert_close, saved};

/// Ten targets in turn. One control should rise with the target, and the other fall.
#[derive(Clone, Copy)]
struct Aim {
    range: [f64; 2],
    reward_unit: f64,
    state_size: usize,
}

const AIM: Aim = Aim { range: [8.0, 24.0], reward_unit: 1.0, state_size: 1 };

impl Environment for Aim {
    fn senses(&self) -> Vec<(String, [f64; 2])> {
        vec![("target".into(), self.range)]
    }

    fn actions(&self) -> Vec<String> {
        vec!["near".into(), "far".into()]
    }

    fn max_steps(&self) -> usize {
        10
    }

    fn start(&self, random: &mut Random) -> Vec<f64> {
        vec![self.range[0] + random.uniform() * (self.range[1] - self.range[0]); self.state_size]
    }

    fn step(&self, state: &mut [f64], action: usize, random: &mut Random) -> (f64, bool) {
        self.steer(state, &[[0.0, 1.0], [1000.0, 0.0]][action], random)
    }

    fn controls(&self) -> Vec<(String, [f64; 2])> {
        vec![("power".into(), [0.0, 1000.0]), ("brake".into(), [0.0, 1.0])]
    }

    fn steer(&self, state: &mut [f64], controls: &[f64], random: &mut Random) -> (f64, bool) {
        assert!((0.0..=1000.0).contains(&controls[0]) && (0.0..=1.0).contains(&controls[1]));
        let wanted = (state[0] - self.range[0]) / (self.range[1] - self.range[0]);
        let miss = (controls[0] / 1000.0 - wanted).powi(2) + (1.0 - controls[1] - wanted).powi(2);
        state[0] = self.start(random)[0];
        (-self.reward_unit * miss, false)
    }
}

/// It has only the methods that an environment must have. The last action pays, and the first costs.
struct ListedOnly;

impl Environment for ListedOnly {
    fn senses(&self) -> Vec<(String, [f64; 2])> {
        AIM.senses()
    }

    fn actions(&self) -> Vec<String> {
        ["down", "stay", "up"].map(Into::into).to_vec()
    }

    fn max_steps(&self) -> usize {
        10
    }

    fn start(&self, random: &mut Random) -> Vec<f64> {
        AIM.start(random)
    }

    fn step(&self, _: &mut [f64], action: usize, _: &mut Random) -> (f64, bool) {
        ([-1.0, 0.0, 1.0][action], false)
    }
}

fn settings(values: Value) -> Params {
    serde_json::from_value(values).unwrap()
}

fn controllers() -> impl Iterator<Item = &'static Listing> {
    LEARNERS.iter().filter(|learner| learner.is_continuous)
}

fn controller(learner: &Listing, values: Value, environment: &impl Environment) -> Controller {
    match learner.train(&settings(values), environment) {
        Ok(AnyPolicy::Continuous(controller)) => controller,
        other => panic!("{}: {other:?}", learner.name),
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: fcm_efs::Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

/// With its printed rules, read back.
fn assert_balances(name: &str) {
    let learner = Listing::find(name).unwrap();
    let learned = controller(learner, json!({}), &CartPole);
    let read = Controller::new(learned.rules().to_string().parse().unwrap()).unwrap();
    assert_eq!(
        read.act(&[0.1, -0.2, 0.03, 0.4]).unwrap(),
        learned.act(&[0.1, -0.2, 0.03, 0.4]).unwrap()
    );
    let steps = read.mean_return(&CartPole, 20, 1 << 40).unwrap();
    assert!(steps >= 195.0, "{name} lasts {steps} steps");
}

#[test]
fn aric_and_garic_balance_the_pole() {
    assert_balances("aric");
    assert_balances("garic");
}

#[test]
fn rfalcon_facrln_and_ifrl_balance_the_pole() {
    assert_balances("rfalcon");
    assert_balances("facrln");
    assert_balances("ifrl");
}

#[test]
fn the_ant_colony_balances_the_pole() {
    let policy = Listing::find("ant-colony").unwrap().train(&Params::new(), &CartPole).unwrap();
    assert!(policy.mean_return(&CartPole, 20, 1 << 40).unwrap() >= 195.0);
}

/// Each control's best constant misses by 1/12 a step, and the best choice of its two ends by as much.
#[test]
fn controllers_set_two_controls_better_than_any_constant_or_listed_action() {
    for learner in controllers() {
        let gain = controller(learner, json!({}), &AIM).mean_return(&AIM, 100, 9).unwrap();
        assert!(gain > -0.5 * 20.0 / 12.0, "{}: {gain}", learner.name);
    }
}

#[test]
fn a_controller_takes_the_nearest_action_of_an_environment_that_only_lists_them() {
    let steer = |value| ListedOnly.steer(&mut [0.0], &[value], &mut Random::new(0)).0;
    assert_eq!([0.4, 0.6, 1.4, 2.0].map(steer), [-1.0, 0.0, 0.0, 1.0]);
    for learner in controllers() {
        let gain = controller(learner, json!({}), &ListedOnly).mean_return(&ListedOnly, 20, 9);
        assert!(gain.unwrap() > 9.0, "{}", learner.name);
    }
}

#[test]
fn the_built_in_actions_are_values_of_their_controls() {
    let (mut pole, mut car, random) = ([0.0; 4], [0.0, 0.01], &mut Random::new(0));
    CartPole.steer(&mut pole, &[5.0], random);
    MountainCar.steer(&mut car, &[0.5], random);
    assert_close(
        &[&pole[..], &car].concat(),
        &[0.0, 4.0 / 41.0, 0.0, -6.0 / 41.0, 0.008, 0.008],
        1e-12,
    );
}

#[test]
fn the_units_of_senses_and_rewards_change_nothing() {
    let other = Aim { range: AIM.range.map(|end| end / 1024.0), reward_unit: 4096.0, ..AIM };
    for learner in controllers() {
        let [first, second] =
            [AIM, other].map(|aim| controller(learner, json!({ "episodes": 25 }), &aim));
        assert_close(&first.act(&[13.0]).unwrap(), &second.act(&[13.0 / 1024.0]).unwrap(), 1e-9);
    }
}

#[test]
fn the_seed_decides_the_policy_and_saving_keeps_it() {
    for learner in LEARNERS {
        let train = |seed: u64| {
            learner.train(&settings(json!({ "episodes": 3, "seed": seed })), &CartPole).unwrap()
        };
        let policy = train(u64::MAX);
        assert!(policy == train(u64::MAX) && policy != train(1), "{}", learner.name);
        assert_eq!(serde_json::from_str::<AnyPolicy>(&saved(&policy)).unwrap(), policy);
        assert_refused(policy.mean_return(&MountainCar, 1, 0), "senses");
    }
}

#[test]
fn no_learner_passes_its_cap_on_rules() {
    for name in ["rfalcon", "facrln", "ifrl"] {
        let count = |cap: usize| {
            let values = json!({ "episodes": 20, "max_rules": cap });
            controller(Listing::find(name).unwrap(), values, &CartPole).rules().rules.len()
        };
        assert!(count(3) <= 3 && count(100) > 3, "{name}");
    }
    for name in ["aric", "garic"] {
        let learned =
            Listing::find(name).unwrap().train(&settings(json!({ "max_rules": 15 })), &CartPole);
        assert_refused(learned, "max_rules is 15");
    }
}

#[test]
fn faults_of_an_environment_or_a_setting_are_named() {
    let faulty = [
        (Aim { range: [3.0, 3.0], ..AIM }, "the range of \"target\""),
        (Aim { range: [0.0, f64::INFINITY], ..AIM }, "the range of \"target\""),
        (Aim { reward_unit: f64::NAN, ..AIM }, "NaN for the reward"),
        (Aim { state_size: 0, ..AIM }, "a state of 0"),
    ];
    for learner in LEARNERS {
        for (environment, cause) in &faulty {
            assert_refused(learner.train(&Params::new(), environment), cause);
        }
        assert_refused(learner.train(&settings(json!({ "episodes": -1 })), &AIM), "episodes is -1");
        assert_refused(learner.train(&settings(json!({ "epochs": 1 })), &AIM), "epochs");
    }
    assert_refused(Listing::find("garlic"), "garic");
}

/// Each setting is at random its default or an end of its range.
#[test]
fn extreme_settings_give_controls_within_range_or_a_refusal() {
    let (mut random, mut learned) = (Random::new(5), 0);
    for learner in controllers().collect::<Vec<_>>().repeat(12) {
        let mut values = settings(json!({ "episodes": 6 }));
        for param in learner.settings().iter().filter(|param| param.name != "episodes") {
            let admitted = [0.0, 0.001, 0.01, 0.05, 0.9999, 1.0, 2.0, 4.0, 7.0, 10.0]
                .map(|value| param.admit(&json!(value)).ok());
            let mut admitted = admitted.into_iter().flatten();
            let value = [admitted.next(), admitted.next_back(), None][random.below(3)].clone();
            values.extend(value.map(|value| (param.name.clone(), value)));
        }
        match learner.train(&values, &AIM) {
            Ok(policy) => {
                learned += usize::from(policy.mean_return(&AIM, 3, 0).unwrap().is_finite())
            }
            refused => assert_refused(refused, "max_rules"),
        }
    }
    assert!(learned > 40, "{learned}");
}

/// Its power is the wrong way round, and its brake indifferent.
const POOR_RULES: &str = "
    input Target
      small: falling 8 24
      large: rising 8 24
    output Power
      little: falling 100 300
      much: rising 700 900
    output Brake
      off: falling 0.1 0.3
      hard: rising 0.7 0.9
    IF Target is small THEN Power is much
    IF Target is small THEN Power is little WITH 0.2
    IF Target is large THEN Power is little
    IF Target is large THEN Power is much WITH 0.2
    IF Target is small THEN Brake is hard
    IF Target is large THEN Brake is off";

#[test]
fn garic_mends_given_rules_by_their_sets_and_aric_by_their_weights() {
    let given: RuleBase = POOR_RULES.parse().unwrap();
    let gain = |controller: &Controller| controller.mean_return(&AIM, 50, 9).unwrap();
    let before = gain(&Controller::new(given.clone()).unwrap());
    let garic = Garic::default().tune(&given, &AIM).unwrap();
    let aric = Aric::default().tune(&given, &AIM).unwrap();
    assert!(
        gain(&garic).min(gain(&aric)) > before / 3.0,
        "{before} {} {}",
        gain(&garic),
        gain(&aric)
    );

    assert_eq!(garic.rules().rules, given.rules);
    let corners = |rules: &RuleBase| -> Vec<f64> {
        let terms = rules.inputs.iter().chain(&rules.outputs).flat_map(|variable| &variable.terms);
        terms.map(|(_, set)| set).flat_map(FuzzySet::corners).collect()
    };
    assert_close(&corners(aric.rules()), &corners(&given), 1e-9);
    assert!(aric.rules().rules[0].weight < aric.rules().rules[1].weight);
}

#[test]
fn rules_that_cannot_be_tuned_or_run_are_refused() {
    let with = |old: &str, new: &str| POOR_RULES.replace(old, new).parse::<RuleBase>().unwrap();
    for (rules, cause) in [
        (with("Target", "Goal"), "the environment's senses are [\"target\"]"),
        (with("falling 8 24", "gaussian 8 4"), "the term \"small\""),
        (with("is large THEN Brake", "is not small THEN Brake"), "rule 6 cannot be tuned"),
    ] {
        assert_refused(Garic::default().tune(&rules, &AIM), cause);
        assert_refused(Aric::default().tune(&rules, &AIM), cause);
    }
    let given: RuleBase = POOR_RULES.parse().unwrap();
    assert_refused(
        Listing::find("ifrl").unwrap().tune(&Params::new(), &given, &AIM),
        "its own rules",
    );
    assert_refused(
        Controller::new(with("output Brake", "output Brake; otherwise = previous")),
        "no memory",
    );

    let controller = Controller::new(given).unwrap();
    assert!(controller.act(&[f64::NAN]).is_err() && controller.act(&[1.0, 2.0]).is_err());
    let damaged = saved(&controller).replace("\"term\":1", "\"term\":9");
    assert!(serde_json::from_str::<AnyPolicy>(&damaged).is_err());
}
