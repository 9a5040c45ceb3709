use std::ops::ControlFlow;

use fcm_core::{Map, Matrix, Outcome, Scenario, Simulator};
use fcm_theory::{check_watched, safe_lambda, with_shortcuts};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{assert_close, pair, settings};

#[test]
fn shortcuts_reach_the_same_fixed_points_in_fewer_steps() {
    let (random, mut plain_steps, mut quick_steps) = (&mut ChaCha8Rng::seed_from_u64(1), 0, 0);
    for case in 0..60 {
        let (size, least) = (random.random_range(2..25), [-1.0, 0.0][case % 2]);
        let weights = (0..size * size).map(|_| random.random_range(least..1.0)).collect();
        let map = Map::unnamed(Matrix::dense(size, weights).unwrap()).unwrap();
        let (rule, activation) =
            [("classic", "tanh"), ("quasi", "tanh"), ("rescaled", "sigmoid")][case % 3];
        let safe = safe_lambda(&map, &settings(rule, activation, 1.0)).unwrap().unwrap();
        let mut settings = settings(rule, activation, 0.95 * safe);
        settings.conventions.start = Some(0.6);
        let draw = |at: usize| {
            Scenario::default()
                .clamp(at % size, random.random())
                .set((at + 1) % size, random.random())
        };
        let scenarios: Vec<_> = (0..20).map(draw).collect();
        let plain = Simulator::new(&map, &settings).unwrap();
        let expected = plain.run_all(&scenarios).unwrap();
        let quick = with_shortcuts(plain);
        let found = quick.run_all(&scenarios).unwrap();
        for ((run, expected), scenario) in found.iter().zip(expected).zip(&scenarios) {
            assert_eq!((run.outcome, expected.outcome), (Outcome::FixedPoint, Outcome::FixedPoint));
            assert_close(&run.state, &expected.state, 1e-7);
            assert_eq!(run, &quick.run(scenario).unwrap(), "a run depends on its neighbours");
            (plain_steps, quick_steps) = (plain_steps + expected.steps, quick_steps + run.steps);
        }
    }
    assert!(3 * quick_steps < 2 * plain_steps, "{quick_steps} against {plain_steps}");
}

/// From the baseline, which is on the upper branch, the scenario would stay there.
#[test]
fn a_map_with_two_fixed_points_takes_no_shortcut() {
    let (map, mut settings) = (pair(1.0), settings("classic", "tanh", 1.1));
    settings.conventions.start = Some(1.0);
    let simulator = with_shortcuts(Simulator::new(&map, &settings).unwrap());
    assert!(simulator.baseline().steps > 50 && simulator.baseline().state[0] > 0.4);
    assert!(simulator.run(&Scenario::default().set(0, -0.1).set(1, -0.1)).unwrap().state[0] < -0.4);
}

#[test]
fn a_check_can_be_cancelled() {
    let found = check_watched(&pair(1.0), &settings("classic", "tanh", 2.0), &[], &mut |_| {
        ControlFlow::Break(())
    });
    assert_eq!(found.unwrap(), None);
}
