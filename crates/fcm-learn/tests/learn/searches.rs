use fcm_core::activation::{GeneralisedSigmoid, Sigmoid, Tanh};
use fcm_core::rule::{Classic, Extended};
use fcm_core::{Map, Outcome, Settings, Simulator};
use fcm_learn::gradient::{Descent, Gradient, Nonsynaptic, Optimiser, Penalties};
use fcm_learn::objective::{
    Bic, Candidate, Combined, Elastic, Mae, Mse, Objective, Regularised, ScaledMae,
};
use fcm_learn::optimise::{BeeColony, CmaEs, DifferentialEvolution, Genetic, ParticleSwarm};
use fcm_learn::regression::Pseudoinverse;
use fcm_learn::search::{Budget, Front, Search};
use fcm_learn::synthetic::random_map;
use fcm_learn::{Constraints, Fit, Horizon, Learner, Prior, Series, Setup, learn, predict};

use crate::{distance, edges, fitted, golden, runs, unscaled, weights};

fn searches() -> [Search; 5] {
    [
        Search::new(Genetic::default()),
        Search::new(DifferentialEvolution::default()),
        Search::new(ParticleSwarm::default()),
        Search::new(CmaEs),
        Search::new(BeeColony::default()),
    ]
}

fn error(fit: &Fit, series: &Series, horizon: Horizon) -> f64 {
    predict(&fit.map, &fit.settings, series, horizon, &[]).unwrap().overall_errors().map
}

#[test]
fn objectives_match_a_hand_calculation() {
    let (squared, absolute, weights) = (&[0.04, 0.02], &[0.1, 0.3], &[0.0, -0.8, 0.4, 0.0]);
    let candidate = Candidate { first: 1, squared, absolute, rows: 10, weights };
    let cases: [(&dyn Objective, f64); 8] = [
        (&Mse, 0.03),
        (&Mae::default(), 0.2),
        (&Mae { importance: vec![9.0, 3.0] }, 0.3),
        (&Combined { error: 2.0, density: 0.1, weakness: 0.4 }, 0.06 + 0.05 + 0.3),
        (&ScaledMae { density: 0.2, weakness: 0.4 }, 0.2 * (0.4 + 0.1 + 0.3)),
        (&Regularised { error: 3.0, size: 0.5 }, 3.0 * 0.6 / 20.0 + 0.2),
        (&Elastic { penalty: 2.0, l1_share: 0.25 }, 0.6 + 2.0 * (0.3 + 0.6)),
        (&Bic, 0.03 * 20_f64.powf(0.1)),
    ];
    for (objective, expected) in cases {
        assert!((objective.cost(&candidate) - expected).abs() < 1e-12, "{objective:?}");
    }
}

#[test]
fn every_search_finds_a_small_map_and_reports_its_true_loss() {
    let truth = random_map(4, 0.6, 1).unwrap();
    let series = runs(&truth, &unscaled(), 12, 2, 0.0);
    for search in searches() {
        let fit = fitted(&search, &series, &unscaled());
        assert!(distance(&fit.map, &truth) < 0.01, "{search:?}");
        assert!(fit.losses.is_sorted_by(|a, b| a >= b));

        let setup = Setup { horizon: Horizon::FreeRunning, ..Setup::default() };
        let brief =
            Search { budget: Budget { evaluations: Some(500), ..Budget::default() }, ..search };
        let fit = fitted(&brief, &series, &setup);
        assert!(
            (error(&fit, &series, setup.horizon) - fit.losses.last().unwrap().sqrt()).abs() < 1e-12
        );
    }
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn every_search_halves_the_error_of_fcmpys_genetic_algorithm() {
    let cases = golden("fcmpy_rcga_baseline")["cases"].as_array().unwrap().clone();
    assert_eq!(cases.len(), 4);
    let (settings, constraints) =
        (Settings::new(Extended::default(), Sigmoid::new(1.0)), Constraints::default().within(1.0));
    let setup = Setup {
        settings,
        constraints,
        has_bias: false,
        horizon: Horizon::FreeRunning,
        ..unscaled()
    };
    for (case, search) in cases.iter().flat_map(|case| searches().map(|search| (case, search))) {
        let rows: Vec<Vec<f64>> = serde_json::from_value(case["data"].clone()).unwrap();
        let series =
            Series::from_runs((0..rows[0].len()).map(|at| at.to_string()), [rows.concat()])
                .unwrap();
        let fit = fitted(&search, &series, &setup);
        let rows_ahead = predict(&fit.map, &fit.settings, &series, setup.horizon, &[]).unwrap();
        let misses =
            rows_ahead.predicted.iter().zip(&rows_ahead.observed).map(|(a, b)| (a - b).abs());
        let ours = misses.sum::<f64>() / rows_ahead.observed.len() as f64;
        assert!(ours <= case["in_sample_mae"].as_f64().unwrap() / 2.0, "{search:?}: {ours}");
    }
}

#[test]
fn structure_searches_find_the_true_edges() {
    let truth = random_map(6, 0.3, 2).unwrap();
    let series = runs(&truth, &unscaled(), 100, 1, 0.002);
    let has_edges =
        |map: &Map| weights(map).iter().map(|&weight| weight != 0.0).collect::<Vec<_>>();
    for learner in [&Search::soga() as &dyn Learner, &Front::default()] {
        let fit = fitted(learner, &series, &unscaled());
        assert!(distance(&fit.map, &truth) < 0.02, "{learner:?}");
        assert!(edges(&fit.map) <= edges(&truth) + 2, "{learner:?}");
    }
    for decomposes in [true, false] {
        let budget = Budget { decomposes, evaluations: (!decomposes).then_some(60_000) };
        let fit = fitted(
            &Front { max_edges: Some(edges(&truth)), budget, ..Front::default() },
            &series,
            &unscaled(),
        );
        // One search of all 36 weights has no guarantee, which is why the default divides it. It may miss edges, but adds none.
        assert!(
            has_edges(&fit.map)
                .iter()
                .zip(has_edges(&truth))
                .all(|(&found, is_true)| is_true || !found)
        );
        let wrong =
            has_edges(&fit.map).iter().zip(has_edges(&truth)).filter(|(a, b)| *a != b).count();
        assert!(wrong <= if decomposes { 0 } else { 2 }, "{wrong} edges differ");
        assert!(
            fit.front
                .windows(2)
                .all(|pair| pair[0].edges < pair[1].edges && pair[0].error > pair[1].error)
        );
        for point in &fit.front {
            let on_front = Fit::new(point.map.clone(), fit.settings.clone());
            assert!(
                (error(&on_front, &series, Horizon::OneStep) - point.error.sqrt()).abs() < 1e-12
            );
            assert_eq!(edges(&point.map), point.edges);
        }
    }
}

#[test]
fn both_descents_recover_a_map_from_free_runs() {
    let truth = random_map(6, 0.5, 3).unwrap();
    let setup = Setup { horizon: Horizon::FreeRunning, ..unscaled() };
    let series = runs(&truth, &setup, 30, 5, 0.0);
    for optimiser in [Optimiser::Lbfgs, Optimiser::Adam] {
        let descent = Descent { optimiser, ..Descent::default() };
        let error = distance(
            &fitted(&Gradient { descent, ..Gradient::default() }, &series, &setup).map,
            &truth,
        );
        assert!(error < 1e-4, "{optimiser:?}: {error}");
    }
}

#[test]
fn the_free_running_error_sees_through_noise_on_the_inputs() {
    let truth = Map::from_rows(["A", "B"], &[[0.9, 0.3], [-0.3, 0.9]]).unwrap();
    let setup = Setup { settings: Settings::new(Classic, Tanh::new(1.0)), ..unscaled() };
    let series = runs(&truth, &setup, 60, 15, 0.1);
    let free = fitted(
        &Gradient::default(),
        &series,
        &Setup { horizon: Horizon::FreeRunning, ..setup.clone() },
    );
    assert!(
        distance(&free.map, &truth)
            < distance(&fitted(&Pseudoinverse, &series, &setup).map, &truth) / 2.0
    );
}

#[test]
fn penalties_give_zeros_and_equal_neighbours() {
    let truth = random_map(8, 0.25, 4).unwrap();
    let series = runs(&truth, &unscaled(), 100, 1, 0.005);
    let with = |penalties| {
        fitted(&Gradient { penalties, ..Gradient::default() }, &series, &unscaled()).map
    };
    let sparse = with(Penalties { l1: 2e-4, ..Penalties::default() });
    assert!(
        edges(&sparse) <= edges(&truth) + 3 && distance(&sparse, &truth) < 0.15,
        "{}",
        edges(&sparse)
    );
    let flat = weights(&with(Penalties { total_variation: 0.1, ..Penalties::default() }));
    assert!(flat.iter().zip(&flat[8..]).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[test]
fn nonsynaptic_learning_finds_the_shapes_and_keeps_the_weights() {
    let sketch =
        Map::from_rows(["A", "B", "C"], &[[0., 0.9, -0.5], [-0.8, 0., 0.7], [0.6, -0.9, 0.]])
            .unwrap();
    let (mut concepts, lags) = sketch.clone().into_parts();
    let shapes = [[4.0, 0.1, 1.0], [2.0, -0.3, 2.0], [3.0, 0.2, 0.5]];
    for (concept, shape) in concepts.iter_mut().zip(shapes) {
        concept.activation =
            ["lambda", "offset", "skew"].map(String::from).into_iter().zip(shape).collect();
    }
    let shared = GeneralisedSigmoid { lambda: 1.0, offset: 0.0, skew: 1.0, lower: 0.0 };
    let truth = Setup { settings: Settings::new(Classic, shared), ..unscaled() };
    let series = runs(&Map::new(concepts, lags).unwrap(), &truth, 40, 3, 0.0);
    let fit = fitted(
        &Nonsynaptic::default(),
        &series,
        &Setup { prior: Some(Prior::new(sketch.clone())), ..unscaled() },
    );
    assert_eq!(fit.map.lags(), sketch.lags());
    for (concept, shape) in fit.map.concepts().iter().zip(shapes) {
        assert!(
            concept.activation.values().zip(shape).all(|(a, b)| (a - b).abs() < 1e-3),
            "{concept:?}"
        );
    }
}

#[test]
fn the_settling_term_turns_a_cycle_into_a_fixed_point() {
    let sketch = Map::from_rows(["A", "B"], &[[0.0, 1.0], [-1.0, 0.0]]).unwrap();
    let setup = Setup {
        settings: Settings::new(Classic, Tanh::new(2.0)),
        prior: Some(Prior::new(sketch.clone())),
        holdout: 0.0,
        ..unscaled()
    };
    let series = runs(&sketch, &setup, 10, 4, 0.0);
    let outcome = |settling| {
        let learner = Nonsynaptic { settling, ..Nonsynaptic::default() };
        let fit = learn(&series, &setup, &learner).unwrap().fit;
        let scenario = fcm_core::Scenario::default().set(0, 0.5);
        Simulator::new(&fit.map, &fit.settings).unwrap().run(&scenario).unwrap().outcome
    };
    assert_eq!([outcome(0.0), outcome(1.0)], [Outcome::Cycle { period: 4 }, Outcome::FixedPoint]);
}
