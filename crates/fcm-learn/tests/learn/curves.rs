use fcm_core::curves::Curves;
use fcm_core::{Named, Scenario, Simulator, rule};
use fcm_data::Random;
use fcm_learn::curved::{Dfcm, RuleEdges};
use fcm_learn::synthetic::random_map;
use fcm_learn::{
    Bounds, Constraints, Error, Fit, Horizon, Learner, Problem, Remark, Series, Setup, learn,
    predict,
};

use crate::{runs, unscaled};

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// A and B are noise. `raw` gives C's input from their last values and its own row, before noise of 0.02.
fn driven(rows: usize, raw: impl Fn(f64, f64, usize) -> f64) -> Series {
    let (mut random, mut values) = (Random::new(3), vec![0.5; 3]);
    for row in 1..rows {
        let c = raw(values[3 * row - 3], values[3 * row - 2], row) + 0.02 * random.normal();
        values.extend([0.5 + 0.45 * random.signed(), 0.5 + 0.45 * random.signed(), sigmoid(c)]);
    }
    Series::from_runs(["A", "B", "C"], [values]).unwrap()
}

fn trough_and_line(a: f64, b: f64, _: usize) -> f64 {
    8.0 * (a - 0.5).powi(2) - 2.0 * b
}

fn fit(learner: &dyn Learner, series: &Series, setup: &Setup) -> Fit {
    learner.fit(&Problem::new(series, setup).unwrap()).unwrap()
}

fn c_under_clamps(fit: &Fit, a: f64, b: f64) -> f64 {
    let scenario = Scenario::new("").clamp(0, a).clamp(1, b);
    Simulator::new(&fit.map, &fit.settings).unwrap().run(&scenario).unwrap().state[2]
}

/// Each edge's cause, effect and number of rules.
fn edges(curves: &Curves) -> Vec<[usize; 3]> {
    curves.edges().map(|(edge, to)| [edge.from, to, edge.rules.len()]).collect()
}

#[test]
fn rule_edges_bend_only_the_edge_that_bends() {
    let fit = fit(&RuleEdges::default(), &driven(300, trough_and_line), &unscaled());
    let curves = fit.map.curves().unwrap();
    assert_eq!(edges(curves), [[0, 2, 3], [1, 2, 1]]);
    let [trough, line] = &curves.responses[2].edges[..] else { panic!() };
    // The slope is 16 (a - 0.5), and a - 0.5 is uniform within ±0.45.
    assert!(trough.mean_slope.abs() < 0.5 && (trough.mean_magnitude - 3.6).abs() < 0.3);
    assert!((line.mean_slope + 2.0).abs() < 0.02);
    // By least squares without noise, three rules miss this parabola by up to 0.008.
    for a in [0.1, 0.3, 0.5, 0.9] {
        assert!((c_under_clamps(&fit, a, 0.2) - sigmoid(trough_and_line(a, 0.2, 0))).abs() < 0.01);
    }
}

#[test]
fn rule_edges_of_a_straight_map_are_its_weights() {
    let truth = random_map(5, 0.4, 2).unwrap();
    let fit = fit(&RuleEdges::default(), &runs(&truth, &unscaled(), 60, 2, 0.0), &unscaled());
    let (curves, weights) = (fit.map.curves().unwrap(), truth.crisp_lags().unwrap()[0]);
    assert_eq!(curves.edges().count(), weights.edge_count());
    for (edge, to) in curves.edges() {
        let miss = edge.mean_slope - weights.get(edge.from, to);
        assert!(edge.rules.len() == 1 && miss.abs() < 1e-5, "{edge:?}");
    }
}

#[test]
fn dfcm_learns_causes_that_act_only_together() {
    let raw = |a: f64, b: f64, _| 8.0 * (a - 0.5) * (b - 0.5);
    let series = driven(300, raw);
    let deep = fit(&Dfcm::default(), &series, &unscaled());
    let causes = deep.map.curves().unwrap().responses[2].edges.iter().map(|edge| edge.from);
    assert!(causes.eq([0, 1]));
    for (a, b) in [(0.2, 0.2), (0.2, 0.8), (0.8, 0.2), (0.8, 0.8)] {
        assert!((c_under_clamps(&deep, a, b) - sigmoid(raw(a, b, 0))).abs() < 0.01);
    }
    let error = |fit: &Fit| {
        predict(&fit.map, &fit.settings, &series, Horizon::OneStep, &[]).unwrap().errors()[2].map
    };
    assert!(error(&fit(&RuleEdges::default(), &series, &unscaled())) > 10.0 * error(&deep));
}

#[test]
fn dfcm_tells_outside_causes_from_edges() {
    let season = |row: usize| (std::f64::consts::TAU * row as f64 / 10.0).cos();
    let series = driven(300, |a, _, row| a + 0.7 * season(row));
    let fit = fit(&Dfcm { period: Some(10), ..Dfcm::default() }, &series, &unscaled());
    let curves = fit.map.curves().unwrap();
    assert_eq!(edges(curves), [[0, 2, 0]]);
    assert!(curves.responses[..2].iter().all(|response| response.outside.is_empty()));
    let simulator = Simulator::new(&fit.map, &fit.settings).unwrap();
    let states = simulator.trajectory(&Scenario::new("").clamp(0, 0.3), 12).unwrap();
    for (row, state) in states.iter().enumerate().skip(1) {
        assert!((state[2] - sigmoid(0.3 + 0.7 * season(row))).abs() < 0.01, "{row}");
    }
}

#[test]
fn a_bounded_edge_is_straight_and_a_forbidden_one_absent() {
    let constraints = Constraints::default().edge(0, 2, Bounds::ZERO).edge(
        1,
        2,
        Bounds::new(-1.5, -1.0).unwrap(),
    );
    let (series, setup) = (driven(200, trough_and_line), Setup { constraints, ..unscaled() });
    for learner in [&RuleEdges::default() as &dyn Learner, &Dfcm::default()] {
        let fit = fit(learner, &series, &setup);
        let response = &fit.map.curves().unwrap().responses[2];
        assert!(response.edges.iter().all(|edge| edge.from != 0));
        let at = response.edges.iter().position(|edge| edge.from == 1).unwrap();
        for level in [0.1, 0.9] {
            assert!((-1.5..-1.45).contains(&response.slopes(|_| level)[at]), "{}", learner.name());
        }
        assert_eq!(fit.remarks, [Remark::BoundedEdgesAreStraight { edges: 1 }]);
    }
}

/// The data need no bias under the rule that makes them, so a curve must not need a hidden one.
#[test]
fn under_every_rule_a_map_is_learned_and_predicts_as_the_engine_runs_it() {
    let learners: [&dyn Learner; 2] = [
        &RuleEdges { prunes: false, ..RuleEdges::default() },
        &Dfcm { prunes: false, period: Some(3), iterations: 150, ..Dfcm::default() },
    ];
    for (seed, name) in (0..).zip(rule::NAMES) {
        let mut setup = Setup { has_bias: seed % 2 == 1, ..unscaled() };
        setup.settings.rule = rule::built_in(&Named::new(name)).unwrap();
        let series = runs(&random_map(3, 0.8, seed).unwrap(), &setup, 60, 3, 0.0);
        for learner in learners {
            let Fit { map, settings, .. } = fit(learner, &series, &setup);
            let free = predict(&map, &settings, &series, Horizon::FreeRunning, &[]).unwrap();
            assert!(free.overall_errors().map < 0.003, "{name}: {:?}", free.overall_errors());
            let first = series.rows().next().unwrap().iter().enumerate();
            let start = first.fold(Scenario::default(), |start, (at, &value)| start.set(at, value));
            let states = Simulator::new(&map, &settings).unwrap().trajectory(&start, 3).unwrap();
            let gaps =
                states[1..].iter().flatten().zip(&free.predicted).map(|(a, b)| (a - b).abs());
            assert!(gaps.fold(0.0, f64::max) < 1e-12, "{name}");
        }
    }
}

#[test]
fn a_cause_is_found_at_its_lag() {
    let series = driven(200, trough_and_line);
    let rows: Vec<_> = series.rows().collect();
    let late = rows.windows(2).flat_map(|pair| [pair[1][0], pair[1][1], pair[0][2]]);
    let late = Series::from_runs(["A", "B", "C"], [late.collect::<Vec<_>>()]).unwrap();
    for learner in [&RuleEdges::default() as &dyn Learner, &Dfcm::default()] {
        let learned = learn(&late, &Setup { order: 2, ..unscaled() }, learner).unwrap();
        let response = &learned.fit.map.curves().unwrap().responses[2];
        assert!(response.edges.iter().map(|edge| (edge.from, edge.lag)).eq([(0, 2), (1, 2)]));
        assert!(learned.held_out.unwrap().one_step.errors()[2].map < 0.01);
    }
}

#[test]
fn too_many_causes_are_refused() {
    let problem = Problem::new(&driven(50, trough_and_line), &Setup { order: 34, ..unscaled() });
    assert!(matches!(Dfcm::default().fit(&problem.unwrap()), Err(Error::TooLarge(_))));
}
