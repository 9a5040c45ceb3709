use fcm_core::activation::{Bivalent, Sigmoid, Tanh};
use fcm_core::rule::Classic;
use fcm_core::{Map, Scaling, Scenario, Settings, Simulator};
use fcm_learn::Bounds;
use fcm_learn::optimise::Random;
use fcm_learn::solve::{Lever, Question, Solution};
use fcm_learn::synthetic::random_map;

fn exactly(concept: usize, value: f64) -> (usize, Bounds) {
    (concept, Bounds::exactly(value).unwrap())
}

fn pair() -> Map {
    Map::from_rows(["A", "B"], &[[0.0, 1.0], [0.0, 0.0]]).unwrap()
}

fn solved(map: &Map, settings: &Settings, question: &Question) -> Solution {
    question.solve(&Simulator::new(map, settings).unwrap()).unwrap()
}

#[test]
fn one_edge_is_solved_by_the_logit() {
    let classic = Settings::new(Classic, Sigmoid::new(1.0));
    let ask = |goal, lever| solved(&pair(), &classic, &Question::new(vec![goal], vec![lever]));
    let reached = ask(exactly(1, 0.7), Lever::clamp(0));
    assert!(reached.is_reached && (reached.levels[0] - (0.7_f64 / 0.3).ln()).abs() < 1e-7);

    let capped =
        ask(exactly(1, 0.7), Lever { bounds: Bounds::new(0.0, 0.5).unwrap(), ..Lever::clamp(0) });
    assert_eq!((capped.is_reached, capped.is_inert, capped.levels[0]), (false, false, 0.5));
    assert!((capped.misses[0] - (1.0 / (1.0 + (-0.5_f64).exp()) - 0.7)).abs() < 1e-12);

    // A range is met with the least change, and the classic rule forgets a start.
    let at_least = ask((1, Bounds::new(0.7, f64::INFINITY).unwrap()), Lever::clamp(0));
    assert!(at_least.is_reached && (at_least.levels[0] - reached.levels[0]).abs() < 1e-3);
    assert!(ask(exactly(1, 0.7), Lever::start(0)).is_inert);
    let at_step_one =
        Question { step: Some(1), ..Question::new(vec![exactly(1, 0.7)], vec![Lever::start(0)]) };
    assert!((solved(&pair(), &classic, &at_step_one).levels[0] - reached.levels[0]).abs() < 1e-7);
}

#[test]
fn goals_that_some_levels_produce_are_reached_again() {
    for seed in 0..40 {
        let (map, random) = (random_map(10, 0.5, seed).unwrap(), &mut Random::new(seed));
        let settings =
            Settings { activation: std::sync::Arc::new(Sigmoid::new(2.0)), ..Settings::default() };
        let simulator = Simulator::new(&map, &settings).unwrap();
        let hidden = Scenario::default()
            .clamp(0, random.uniform())
            .clamp(1, random.uniform())
            .set(2, random.uniform());
        let state = simulator.run(&hidden).unwrap().state;
        let goals = (5..7 + seed as usize % 3).map(|at| exactly(at, state[at])).collect();
        let found = Question::new(goals, vec![Lever::clamp(0), Lever::clamp(1), Lever::start(2)])
            .solve(&simulator)
            .unwrap();
        assert!(found.is_reached, "seed {seed}: {:?}", found.misses);
        assert_eq!(simulator.run(&found.scenario).unwrap(), found.run);
    }
}

#[test]
fn the_nearest_miss_is_no_worse_than_a_fine_grid() {
    for seed in 0..10 {
        let (map, settings) = (random_map(6, 0.7, seed).unwrap(), Settings::default());
        let simulator = Simulator::new(&map, &settings).unwrap();
        let grid = (0..41 * 41).map(|at| {
            Scenario::default()
                .clamp(0, f64::from(at / 41) / 40.0)
                .clamp(1, f64::from(at % 41) / 40.0)
        });
        let miss = |state: &[f64]| (state[3] - 0.55).hypot(state[4] - 0.45).hypot(state[5] - 0.6);
        let best = simulator
            .run_all(&grid.collect::<Vec<_>>())
            .unwrap()
            .iter()
            .map(|run| miss(&run.state))
            .fold(1.0, f64::min);
        let question = Question::new(
            vec![exactly(3, 0.55), exactly(4, 0.45), exactly(5, 0.6)],
            vec![Lever::clamp(0), Lever::clamp(1)],
        );
        assert!(miss(&question.solve(&simulator).unwrap().run.state) <= best + 1e-7, "seed {seed}");
    }
}

#[test]
fn steps_cycles_and_scalings_are_handled() {
    let question = Question::new(vec![exactly(1, 0.0)], vec![Lever::clamp(0)]);
    let mut stepped = Settings::new(Classic, Bivalent);
    stepped.conventions.start = Some(1.0);
    let given = Question { step: Some(1), levers: vec![Lever::start(0)], ..question.clone() };
    assert!(solved(&pair(), &stepped, &given).is_reached);

    // B and C circle around 0 whatever A does, and a mean of 0 is not a state of 0.
    let circling =
        Map::from_rows(["A", "B", "C"], &[[0., 0., 0.], [0., 0., 1.], [0., -1., 0.]]).unwrap();
    assert!(!solved(&circling, &Settings::new(Classic, Tanh::new(3.0)), &question).is_reached);

    let (mut concepts, lags) = pair().into_parts();
    concepts[0].scaling = Scaling { offset: 100.0, factor: 400.0 };
    let scaled = solved(&Map::new(concepts, lags).unwrap(), &Settings::default(), &question);
    assert_eq!((scaled.ranges[0], scaled.levels[0]), (Bounds::new(200.0, 400.0).unwrap(), 200.0));
}

#[test]
fn goals_that_some_levels_give_are_reached_even_where_the_activation_is_flat() {
    let mut settings =
        fcm_core::Settings::new(fcm_core::rule::Classic, fcm_core::activation::Tanh::new(3.0));
    settings.conventions.start = Some(1.0);
    let (mut random, mut tried, mut reached) = (fcm_data::Random::new(5), 0, 0);
    for _ in 0..150 {
        let weights = (0..64).map(|at| {
            if at / 8 < at % 8 && random.uniform() < 0.8 { random.signed() } else { 0.0 }
        });
        let map =
            fcm_core::Map::unnamed(fcm_core::Matrix::dense(8, weights.collect()).unwrap()).unwrap();
        let simulator = Simulator::new(&map, &settings).unwrap();
        let levels =
            fcm_core::Scenario::default().clamp(0, random.signed()).clamp(1, random.signed());
        let state = simulator.run(&levels).unwrap().state;
        if state[6].abs().max(state[7].abs()) > 0.999 {
            let goals = [6, 7].map(|at| (at, Bounds::exactly(state[at]).unwrap())).into();
            let found = Question::new(goals, vec![Lever::clamp(0), Lever::clamp(1)])
                .solve(&simulator)
                .unwrap();
            (tried, reached) = (tried + 1, reached + usize::from(found.is_reached));
        }
    }
    assert!(tried > 40 && reached == tried, "{reached} of {tried}");
}

/// So many levers take their slopes from the adjoint.
#[test]
fn many_levers_in_their_own_units_reach_what_some_levels_give() {
    let mut random = Random::new(6);
    let weights = (0..40 * 40).map(|_| 0.5 * random.signed()).collect();
    let plain = Map::unnamed(fcm_core::Matrix::dense(40, weights).unwrap()).unwrap();
    let mut concepts = plain.concepts().to_vec();
    for (at, concept) in concepts.iter_mut().enumerate() {
        concept.scaling = Scaling { factor: [1000.0, 0.01][at % 2], ..concept.scaling };
    }
    let (map, settings) = (Map::new(concepts, plain.lags().to_vec()).unwrap(), Settings::default());
    let level = |at: usize| map.concepts()[at].scaling.to_user(0.3 + 0.4 * random.uniform());
    let known =
        Scenario { clamps: (2..36).zip((2..36).map(level)).collect(), ..Scenario::default() };
    let state = Simulator::new(&map, &settings).unwrap().run(&known).unwrap().state;
    let question = Question::new(
        vec![exactly(0, state[0]), exactly(1, state[1])],
        (2..36).map(Lever::clamp).collect(),
    );
    assert!(solved(&map, &settings, &question).is_reached);
}
