//! What every learner of maps must do.

use std::ops::ControlFlow;

use fcm_core::{Map, Named, Settings, activation, rule};
use fcm_learn::flow::Filtered;
use fcm_learn::regression::Ridge;
use fcm_learn::synthetic::{Sampling, random_map, sample};
use fcm_learn::{
    Bounds, Constraints, Drawn, Error, Horizon, Learner, Prior, Problem, Remark, Scale, Series,
    Setup, Undrawn, learn, learn_watched,
};
use fcm_tasks::registry::Kind;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{Case, REGISTRY, cases, on_threads};

/// With little patience, and with every penalty at work.
fn learners() -> Vec<Box<dyn Learner>> {
    let common = json!({
        "evaluations": 200, "iterations": 15, "goal": "1=0.6..0.7",
        "l1": 1e-4, "l2": 1e-5, "total_variation": 1e-4, "settling": 0.1,
    });
    let variants = [
        ("adam", json!({"rate": 0.5})),
        ("nhl", json!({"iterations": 100})),
        ("ahl", json!({"iterations": 100})),
    ];
    let build = |case: &Case| REGISTRY.map_learner(case.name(), &case.params).unwrap();
    cases(Kind::Learn, &common, &variants).iter().map(build).collect()
}

fn runs(map: &Map, setup: &Setup, runs: usize, steps: usize, noise: f64) -> Series {
    sample(map, &setup.settings, Sampling { runs, steps, noise, seed: 1 }).unwrap()
}

/// Lag by lag, row by row. Of a curve it is the mean slope.
fn weights(map: &Map) -> Vec<f64> {
    let slopes = || map.lags().iter().map(|lag| lag.parts()[0]).collect();
    let lags = if map.curves().is_some() { slopes() } else { map.crisp_lags().unwrap() };
    let size = map.size();
    lags.iter().flat_map(|lag| (0..size * size).map(|at| lag.get(at / size, at % size))).collect()
}

fn with_free_prior(series: &Series) -> Setup {
    let map = random_map(series.width(), 0.5, 9).unwrap();
    Setup {
        prior: Some(Prior { map, drawn: Drawn::Free, undrawn: Undrawn::Free }),
        ..Setup::default()
    }
}

fn any_bounds() -> impl Strategy<Value = Bounds> {
    prop_oneof![
        Just(Bounds::FREE),
        Just(Bounds::ZERO),
        Just(Bounds::POSITIVE),
        Just(Bounds::NEGATIVE),
        (-2.0..2.0).prop_map(|weight| Bounds::exactly(weight).unwrap()),
        (-2.0..2.0, 0.0..1.0)
            .prop_map(|(low, width): (f64, f64)| Bounds::new(low, low + width).unwrap()),
        (-9.0..9.0).prop_map(|low| Bounds::new(low, f64::INFINITY).unwrap()),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_learner_honours_every_constraint(
        bounds in prop::collection::vec(any_bounds(), 9),
        seed in 0..1000_u64,
        rule in prop::sample::select(&rule::NAMES[..]),
        activation in prop::sample::select(&["sigmoid", "tanh"][..]),
        order in 1..3_usize,
        [has_bias, is_scaled, is_free] in any::<[bool; 3]>(),
    ) {
        let settings = Settings {
            rule: rule::built_in(&Named::new(rule)).unwrap(),
            activation: activation::built_in(&Named::new(activation)).unwrap(),
            ..Settings::default()
        };
        let bound = |known: Constraints, at: usize| known.edge(at / 3, at % 3, bounds[at]);
        let sketch = random_map(3, 0.7, seed + 1).unwrap();
        let setup = Setup {
            holdout: 0.0,
            settings,
            order,
            has_bias,
            scale: if is_scaled { Scale::Middle } else { Scale::None },
            horizon: if is_free { Horizon::FreeRunning } else { Horizon::OneStep },
            constraints: (0..9).fold(Constraints::default(), bound),
            prior: Some(Prior { map: sketch, drawn: Drawn::Free, undrawn: Undrawn::Free }),
            ..Setup::default()
        };
        let series = runs(&random_map(3, 0.8, seed).unwrap(), &setup, 4, 5, 0.02);
        let mut learners = learners();
        // The Hebbian rules, which fit no targets, learn only first-order maps.
        learners.retain(|learner| order == 1 || learner.fits_targets());
        learners.push(Box::new(Filtered { learner: Box::new(Ridge::default()), confidence: 0.9 }));
        for learner in learners {
            let fit = learner.fit(&Problem::new(&series, &setup).unwrap()).unwrap();
            for map in fit.front.iter().map(|point| &point.map).chain([&fit.map]) {
                for (at, weight) in weights(map).into_iter().enumerate() {
                    let allowed = bounds[at % 9];
                    let allowed = if at < 9 || allowed.contains(0.0) { allowed } else { Bounds::ZERO };
                    prop_assert!(allowed.contains(weight), "{}: {weight} is not {allowed}", learner.name());
                }
                prop_assert!(has_bias || map.concepts().iter().all(|concept| concept.bias == 0.0));
            }
        }
    }
}

#[test]
fn poor_data_gives_every_learner_a_finite_map_and_a_remark() {
    let few = Series::from_runs(["1", "2", "3"], [vec![0.1, 5.0, 0.3, 0.7, 5.0, 0.2]]).unwrap();
    for learner in learners() {
        let fit = learn(&few, &with_free_prior(&few), learner.as_ref()).unwrap().fit;
        assert!(weights(&fit.map).iter().all(|weight| weight.abs() < 100.0), "{}", learner.name());
        let expected = [
            Remark::Constant { concept: "2".into() },
            Remark::TooFewSteps { steps: 1, unknowns: 3 },
        ];
        assert!(!learner.needs_steps() || fit.remarks.starts_with(&expected), "{:?}", fit.remarks);
        assert!(fit.remarks.contains(&Remark::NothingHeldOut));
    }
}

#[test]
fn cancelling_keeps_the_best_map_so_far() {
    let series = runs(&random_map(3, 1.0, 1).unwrap(), &Setup::default(), 10, 3, 0.01);
    let problem = Problem::new(&series, &with_free_prior(&series)).unwrap();
    // These are one solve, which ends before a second report.
    let at_once = ["bayesian-ridge", "pseudoinverse", "bounded-least-squares", "max-entropy"];
    for learner in learners() {
        let mut calls = 0;
        let watch = &mut |_| {
            calls += 1;
            if calls < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let fit = learner.fit_watched(&problem, watch).unwrap();
        assert!(calls <= 2 && fit.is_cancelled == (calls == 2), "{}: {calls}", learner.name());
        assert_eq!(fit.is_cancelled, !at_once.contains(&learner.name()), "{}", learner.name());
    }
}

#[test]
fn a_cancelled_call_fails_as_cancelled() {
    let series = runs(&random_map(3, 1.0, 1).unwrap(), &Setup::default(), 10, 3, 0.01);
    let (setup, stop) = (with_free_prior(&series), &mut |_| ControlFlow::Break(()));
    for learner in learners() {
        let stopped = learn_watched(&series, &setup, learner.as_ref(), stop);
        assert!(matches!(stopped, Err(Error::Cancelled { .. })), "{}", learner.name());
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let series = runs(&random_map(16, 0.3, 1).unwrap(), &Setup::default(), 30, 4, 0.01);
    for horizon in [Horizon::OneStep, Horizon::FreeRunning] {
        let problem =
            Problem::new(&series, &Setup { horizon, ..with_free_prior(&series) }).unwrap();
        let maps = |threads| {
            on_threads(threads, || {
                learners()
                    .iter()
                    .map(|learner| learner.fit(&problem).unwrap().map)
                    .collect::<Vec<_>>()
            })
        };
        assert!(maps(1) == maps(3));
    }
}
