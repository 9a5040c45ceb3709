use fcm_core::activation::{Sigmoid, Tanh};
use fcm_core::rule::{Classic, Extended, Quasi, Rescaled};
use fcm_core::{Concept, Map, Matrix, Settings, Simulator};
use fcm_learn::flow::{Filtered, liang_kleeman};
use fcm_learn::gradient::Gradient;
use fcm_learn::optimise::Random;
use fcm_learn::regression::{BayesianRidge, BoundedLeastSquares, ElasticNet, Pseudoinverse, Ridge};
use fcm_learn::synthetic::random_map;
use fcm_learn::{Horizon, Learner, Problem, Series, Setup, predict};

use crate::{distance, edges, fitted, runs, unscaled, weights};

const UNPENALISED: Ridge = Ridge { penalty: Some(0.0), prunes: true };

#[test]
fn noise_free_runs_recover_a_hundred_concepts() {
    for density in [0.1, 1.0] {
        let truth = random_map(100, density, 1).unwrap();
        let series = runs(&truth, &unscaled(), 200, 5, 0.0);
        for learner in [&UNPENALISED as &dyn Learner, &Pseudoinverse] {
            let error = distance(&fitted(learner, &series, &unscaled()).map, &truth);
            assert!(error < 1e-6, "{learner:?} at density {density}: {error}");
        }
    }
}

#[test]
fn every_rule_activation_and_order_is_recovered_with_its_bias() {
    let all = [
        Settings::new(Classic, Tanh { lambda: 0.7, offset: 0.1 }),
        Settings::new(Extended { k1: 0.8, k2: 0.5 }, Sigmoid::new(2.0)),
        Settings::new(Rescaled, Sigmoid::new(1.0)),
        Settings::new(Quasi { phi: 0.7 }, Tanh::new(1.0)),
    ];
    for (settings, order, has_bias) in
        all.iter().flat_map(|settings| [(settings, 1, false), (settings, 2, true)])
    {
        let mut concepts = Concept::numbered(["1", "2", "3", "4"]);
        concepts[1].bias = if has_bias { 0.3 } else { 0.0 };
        let lags =
            (0..order).flat_map(|lag| random_map(4, 0.7, lag as u64).unwrap().into_parts().1);
        let truth = Map::new(concepts, lags.collect()).unwrap();
        let setup = Setup { settings: settings.clone(), order, has_bias, ..unscaled() };
        let series = runs(&truth, &setup, 60, 5, 0.0);
        let learners: [(&dyn Learner, _); 5] = [
            (&Pseudoinverse, 1e-8),
            (&Ridge::default(), 1e-4),
            (&BoundedLeastSquares::default(), 1e-4),
            (&BayesianRidge, 0.01),
            (&Gradient::default(), 0.01),
        ];
        for (learner, allowed) in learners {
            let error = distance(&fitted(learner, &series, &setup).map, &truth);
            assert!(error < allowed, "{learner:?}, {}, order {order}: {error}", settings.spec());
        }
    }
}

#[test]
fn pruning_and_the_lasso_find_the_true_edges_in_noise() {
    let truth = random_map(15, 0.2, 2).unwrap();
    let series = runs(&truth, &unscaled(), 300, 2, 0.005);
    let (truly, dense) = (weights(&truth), Ridge { prunes: false, ..Ridge::default() });
    assert_eq!(edges(&fitted(&dense, &series, &unscaled()).map), 225);
    for (learner, most_false) in [(&Ridge::default() as &dyn Learner, 4), (&ElasticNet::LASSO, 110)]
    {
        let found = weights(&fitted(learner, &series, &unscaled()).map);
        let pairs = || found.iter().zip(&truly);
        assert!(pairs().all(|(found, truly)| (found - truly).abs() < 0.03), "{learner:?}");
        let false_edges = pairs().filter(|&(&found, &truly)| found != 0.0 && truly == 0.0).count();
        assert!(false_edges <= most_false, "{learner:?}: {false_edges}");
    }
}

#[test]
fn the_saved_map_runs_in_the_users_units_whatever_they_are() {
    let series = runs(&random_map(4, 0.6, 3).unwrap(), &unscaled(), 30, 4, 0.01);
    let units = [(1e9, 0.0), (1e-6, 0.0), (1.0, 1e6), (3.0, -7.0)];
    let convert = |values: &[f64]| -> Vec<f64> {
        values
            .iter()
            .zip(units.iter().cycle())
            .map(|(value, (by, plus))| value * by + plus)
            .collect()
    };
    let other =
        Series::from_runs(series.names(), series.runs().iter().map(|run| convert(&run.values)))
            .unwrap();
    let [plain, scaled] =
        [&series, &other].map(|series| fitted(&Ridge::default(), series, &Setup::default()));
    assert!(distance(&plain.map, &scaled.map) < 1e-6);

    // The engine, from a run's first row, against the learner's own free run.
    let start = other.runs()[0].values[..4].iter().copied().enumerate().collect();
    let scenario = fcm_core::Scenario { starts: start, ..Default::default() };
    let states =
        Simulator::new(&scaled.map, &scaled.settings).unwrap().trajectory(&scenario, 4).unwrap();
    let predicted =
        predict(&plain.map, &plain.settings, &series, Horizon::FreeRunning, &[]).unwrap().predicted;
    for ((engine, predicted), (by, _)) in
        states[1..].concat().iter().zip(convert(&predicted)).zip(units.iter().cycle())
    {
        assert!(((engine - predicted) / by).abs() < 1e-7);
    }
}

#[test]
fn rows_are_never_paired_across_runs() {
    let series = runs(&random_map(3, 1.0, 4).unwrap(), &unscaled(), 20, 2, 0.01);
    let backwards =
        Series::from_runs(series.names(), series.runs().iter().rev().map(|run| run.values.clone()));
    let [a, b] = [&series, &backwards.unwrap()]
        .map(|series| fitted(&Pseudoinverse, series, &unscaled()).map);
    assert!(distance(&a, &b) < 1e-10);
}

#[test]
fn values_at_the_ends_of_the_range_give_a_finite_map() {
    let series =
        Series::from_runs(["A", "B"], [vec![0., 1., 1., 0.5, 0., 1., 1., 0., 0., 1., 1., 0.2]])
            .unwrap();
    let fit = fitted(&Pseudoinverse, &series, &unscaled());
    assert!(weights(&fit.map).iter().all(|weight| weight.abs() < 100.0));
    assert!(fit.remarks[0].to_string().starts_with("8 values lie at or past an end"));
}

/// B follows A, and C is noise.
fn driven() -> Series {
    let (random, mut values) = (&mut Random::new(5), vec![0.0; 3]);
    for _ in 0..400 {
        let [a, b] = [values[values.len() - 3], values[values.len() - 2]];
        values.extend([
            0.6 * a + random.normal(),
            0.5 * a + 0.3 * b + random.normal(),
            random.normal(),
        ]);
    }
    Series::from_runs(["A", "B", "C"], [values]).unwrap()
}

#[test]
fn the_information_flow_is_liangs_formula_for_two_series() {
    let rows: Vec<_> = driven().rows().map(|row| [row[0], row[1]]).collect();
    let series = Series::from_runs(["A", "B"], [rows.concat()]).unwrap();
    let flows = liang_kleeman(&Problem::new(&series, &Setup::default()).unwrap()).unwrap();

    let columns: [Vec<f64>; 3] = [
        rows[..400].iter().map(|row| row[1]).collect(),
        rows[..400].iter().map(|row| row[0]).collect(),
        rows.windows(2).map(|pair| pair[1][1] - pair[0][1]).collect(),
    ];
    let mean = |at: usize| columns[at].iter().sum::<f64>() / 400.0;
    let c = |i: usize, j: usize| {
        (0..400).map(|t| (columns[i][t] - mean(i)) * (columns[j][t] - mean(j))).sum::<f64>()
    };
    let determinant = c(0, 0) * c(1, 1) - c(0, 1).powi(2);
    let expected =
        (c(0, 0) * c(0, 1) * c(1, 2) - c(0, 1).powi(2) * c(0, 2)) / (c(0, 0) * determinant);
    assert!((flows.rates[0].get(0, 1) - expected).abs() < 1e-9);
    // The score is the t statistic of the partial correlation.
    let partial = (c(0, 0) * c(1, 2) - c(0, 1) * c(0, 2)).powi(2)
        / (determinant * (c(0, 0) * c(2, 2) - c(0, 2).powi(2)));
    assert!((flows.scores[0].get(0, 1) - (399.0 * partial / (1.0 - partial)).sqrt()).abs() < 1e-6);
}

#[test]
fn the_filter_leaves_only_the_real_edge() {
    let filtered = Filtered { learner: Box::new(Pseudoinverse), confidence: 0.99 };
    let map = fitted(&filtered, &driven(), &Setup::default()).map;
    let matrix: &Matrix = map.crisp_lags().unwrap()[0];
    let between: Vec<_> =
        matrix.edges().filter(|edge| edge.0 != edge.1).map(|edge| (edge.0, edge.1)).collect();
    assert_eq!(between, [(0, 1)]);
}
