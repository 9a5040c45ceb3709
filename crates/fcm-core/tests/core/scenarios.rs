use fcm_core::activation::{Sigmoid, Tanh};
use fcm_core::rule::{Classic, Quasi, Rescaled};
use fcm_core::{Error, Map, Outcome, Preset, Scaling, Scenario, Settings, Simulator};

use crate::{assert_close, sigmoid, unnamed};

fn classic() -> Settings {
    Settings::new(Classic, Sigmoid::new(1.0))
}

fn a_causes_b() -> Map {
    unnamed(&[[0.0, 1.0], [0.0, 0.0]])
}

#[test]
fn effects_follow_the_arrows() {
    let map = a_causes_b();
    let simulator = Simulator::new(&map, &classic()).unwrap();
    let change = |concept| {
        let run = simulator.run(&Scenario::default().clamp(concept, 1.0)).unwrap();
        run.change_from(simulator.baseline())
    };
    assert_close(&change(0), &[0.5, 0.1086], 5e-5);
    assert_eq!(change(1)[0], 0.0);
}

#[test]
fn clamps_go_to_their_concepts_in_any_order_and_zero_is_held() {
    let map = unnamed(&[[0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [1.0, 1.0, 0.0]]);
    for preset in Preset::ALL {
        let simulator = Simulator::new(&map, &preset.settings()).unwrap();
        let run = simulator.run(&Scenario::default().clamp(2, 0.0).clamp(0, 1.0)).unwrap();
        assert_eq!((run.state[0], run.state[2]), (1.0, 0.0));
    }
}

#[test]
fn clamps_hold_from_step_zero_unless_the_preset_says_otherwise() {
    let map = a_causes_b();
    let steps = |settings: Settings| {
        let simulator = Simulator::new(&map, &settings).unwrap();
        simulator.trajectory(&Scenario::default().clamp(0, 0.2), 1).unwrap().concat()
    };
    assert_close(&steps(classic()), &[0.2, 0.5, 0.2, sigmoid(0.2)], 1e-15);
    let late = steps(Preset::MentalModeler.settings());
    assert_close(&late, &[1.0, 1.0, 0.2, sigmoid(1.0)], 1e-15);
}

#[test]
fn under_the_default_rule_the_start_keeps_a_say() {
    let map = a_causes_b();
    let simulator = Simulator::new(&map, &Settings::default()).unwrap();
    let run = simulator.run(&Scenario::default().set(0, 1.0)).unwrap();
    assert_close(&run.state, &[0.6, 0.8 * sigmoid(0.6) + 0.1], 1e-15);
}

#[test]
fn bad_scenarios_are_refused() {
    let map = a_causes_b();
    let simulator = Simulator::new(&map, &classic()).unwrap();
    let error = |scenario| simulator.run(&scenario).unwrap_err();
    let none = Scenario::default;
    let message = error(none().clamp(1, 50.0)).to_string();
    assert_eq!(message, r#"the clamp of "2" is 50; it must be from -1 to 1"#);
    assert!(matches!(error(none().set(0, f64::NAN)), Error::Invalid { .. }));
    assert!(matches!(error(none().clamp(2, 0.0)), Error::Index { .. }));
    assert!(matches!(error(none().clamp(0, 0.0).clamp(0, 1.0)), Error::SetTwice { .. }));
}

#[test]
fn clamps_and_results_are_in_the_users_units() {
    let (mut concepts, lags) = a_causes_b().into_parts();
    concepts[0].scaling = Scaling { offset: 10.0, factor: 20.0 };
    concepts[1].scaling = Scaling { offset: -100.0, factor: 1000.0 };
    let map = Map::new(concepts, lags).unwrap();
    let simulator = Simulator::new(&map, &classic()).unwrap();
    let run = simulator.run(&Scenario::default().clamp(0, 25.0)).unwrap();
    assert_close(&run.state, &[25.0, 1000.0 * sigmoid(0.75) - 100.0], 1e-12);
    assert!(simulator.run(&Scenario::default().clamp(0, 31.0)).is_err());
}

#[test]
fn a_percentage_of_a_zero_baseline_is_undefined() {
    let (mut concepts, lags) = a_causes_b().into_parts();
    concepts[1].bias = 0.5;
    let map = Map::new(concepts, lags).unwrap();
    let simulator = Simulator::new(&map, &Settings::new(Classic, Tanh::new(1.0))).unwrap();
    let run = simulator.run(&Scenario::default().clamp(0, 1.0)).unwrap();
    assert_eq!(run.change_from(simulator.baseline())[0], 1.0);
    let percent = run.percent_change_from(simulator.baseline(), 1e-9);
    assert_eq!(percent[0], None);
    assert_close(&[percent[1].unwrap()], &[100.0 * (1.5_f64.tanh() / 0.5_f64.tanh() - 1.0)], 1e-10);
}

#[test]
fn only_an_unstable_default_start_is_nudged() {
    let map = unnamed(&[[1.0, 0.0], [0.0, 0.0]]);
    let stable = Simulator::new(&map, &Settings::new(Classic, Tanh::new(0.9))).unwrap();
    assert!(!stable.is_nudged());
    assert_eq!(stable.baseline().state, [0.0, 0.0]);

    let mut settings = Settings::new(Quasi::default(), Tanh::new(2.0));
    let unstable = Simulator::new(&map, &settings).unwrap();
    assert!(unstable.is_nudged());
    let state = &unstable.baseline().state;
    assert!(state[0].abs() > 0.6);
    assert_close(state, &[0.8 * (2.0 * state[0]).tanh(), 0.0], 1e-8);
    assert_eq!(unstable.run(&Scenario::default().set(0, 0.0)).unwrap().state, [0.0, 0.0]);

    settings.conventions.start = Some(0.0);
    let given = Simulator::new(&map, &settings).unwrap();
    assert!(!given.is_nudged());
    assert_eq!(given.baseline().state, [0.0, 0.0]);

    let rescaled = Settings::new(Rescaled, Sigmoid::new(2.0));
    assert!(Simulator::new(&map, &rescaled).unwrap().is_nudged());
}

#[test]
fn streaming_keeps_the_order_and_can_be_cancelled() {
    let map = a_causes_b();
    let simulator = Simulator::new(&map, &classic()).unwrap();
    let level = |index: u32| f64::from(index % 1000) / 1000.0;
    let endless = (0..).map(|index| Ok(Scenario::default().clamp(0, level(index))));
    let mut seen = 0;
    let result: Result<(), Box<dyn std::error::Error>> = simulator.run_each(endless, |_, run| {
        assert_eq!((run.outcome, run.state[0]), (Outcome::FixedPoint, level(seen)));
        seen += 1;
        if seen < 40_000 { Ok(()) } else { Err("enough".into()) }
    });
    assert_eq!((seen, result.unwrap_err().to_string()), (40_000, "enough".into()));
}
