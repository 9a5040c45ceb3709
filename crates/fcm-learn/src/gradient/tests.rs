//! Every gradient against central differences.

use fcm_core::activation::{GeneralisedSigmoid, Sigmoid, Tanh};
use fcm_core::rule::{Classic, Extended, Quasi, Rescaled};
use fcm_core::{Settings, Step};
use fcm_data::{Bounds, Series};

use super::Penalties;
use super::descent::{LossFunction, fold};
use super::nonsynaptic::{ShapeLoss, generalised};
use super::synaptic::WeightLoss;
use crate::optimise::Random;
use crate::rollout::Windows;
use crate::{Horizon, Problem, Setup};

/// Every rule, activation, order, horizon and choice of bias, on runs of unequal length.
fn problems() -> Vec<Problem> {
    let skewed = GeneralisedSigmoid { lambda: 1.5, offset: 0.1, skew: 2.0, lower: 0.0 };
    let all = [
        Settings::new(Classic, Sigmoid::new(2.0)),
        Settings::new(Extended { k1: 0.7, k2: 0.4 }, Tanh { lambda: 0.8, offset: 0.2 }),
        Settings::new(Rescaled, Sigmoid::new(1.0)),
        Settings::new(Quasi { phi: 0.6 }, Tanh::new(1.3)),
        Settings::new(Quasi { phi: 0.8 }, skewed),
    ];
    let random = &mut Random::new(1);
    let runs = [5, 9, 4].map(|rows| (0..3 * rows).map(|_| random.uniform()).collect());
    let series = Series::from_runs(["A", "B", "C"], runs).unwrap();
    let mut problems = Vec::new();
    for (settings, horizon) in all.iter().flat_map(|settings| {
        [Horizon::OneStep, Horizon::Steps(3), Horizon::FreeRunning]
            .map(|horizon| (settings.clone(), horizon))
    }) {
        for (order, has_bias) in [(1, true), (1, false), (3, true), (2, false)] {
            let setup =
                Setup { settings: settings.clone(), order, horizon, has_bias, ..Setup::default() };
            problems.push(Problem::new(&series, &setup).unwrap());
        }
    }
    problems
}

fn assert_gradient(loss: &mut dyn LossFunction, mut point: Vec<f64>) {
    let (mut exact, mut unused) = (point.clone(), point.clone());
    loss.evaluate(&point, &mut exact);
    assert!(exact.iter().any(|slope| slope.abs() > 1e-4));
    for at in 0..point.len() {
        let middle = point[at];
        let [below, above] = [-1e-6, 1e-6].map(|step| {
            point[at] = middle + step;
            loss.evaluate(&point, &mut unused)
        });
        point[at] = middle;
        let estimate = (above - below) / 2e-6;
        assert!((estimate - exact[at]).abs() < 1e-8, "{at}: {estimate} against {}", exact[at]);
    }
}

#[test]
fn the_gradient_by_weights_and_levels_is_exact() {
    let random = &mut Random::new(2);
    for problem in problems() {
        let windows = problem.windows(problem.horizon).unwrap();
        for penalties in
            [Penalties::default(), Penalties { l1: 0.01, l2: 0.02, total_variation: 0.03 }]
        {
            let mut point: Vec<_> =
                (0..problem.bounds.len() + 3).map(|_| random.signed()).collect();
            // Inside the smoothed parts of both magnitudes.
            (point[0], point[1]) = (2e-4, 7e-4);
            assert_gradient(&mut WeightLoss::new(&problem, &windows, penalties), point);
        }
    }
}

#[test]
fn the_gradient_by_activation_shapes_is_exact() {
    let random = &mut Random::new(3);
    for problem in problems() {
        let weights: Vec<_> = problem.bounds.iter().map(|_| 2.0 * random.signed()).collect();
        let fit = problem.fit(&weights, &[0.1, -0.2, 0.3]).unwrap();
        let step = Step::new(&fit.map, &fit.settings).unwrap();
        let shared = generalised(fit.settings.activation.as_ref()).unwrap();
        let windows = problem.windows(problem.horizon).unwrap();
        let open_ended = Windows::open_ended(problem.series(), problem.order(), 20);
        for settling in [0.0, 0.7] {
            let mut loss = ShapeLoss::new(shared, &step, &windows, (&open_ended, settling));
            assert_gradient(&mut loss, (0..9).map(|_| 0.5 * random.signed()).collect());
        }
    }
}

#[test]
fn stand_ins_stay_within_bounds_and_have_the_right_slope() {
    let narrow = Bounds::new(0.2, 0.5).unwrap();
    for bounds in [Bounds::FREE, Bounds::ZERO, Bounds::POSITIVE, Bounds::NEGATIVE, narrow] {
        for stand_in in (-20..20).map(|step| 0.137 * f64::from(step)) {
            let (value, slope) = fold(stand_in, bounds);
            let estimate =
                (fold(stand_in + 1e-6, bounds).0 - fold(stand_in - 1e-6, bounds).0) / 2e-6;
            assert!(
                bounds.contains(value) && (estimate - slope).abs() < 1e-7,
                "{bounds} at {stand_in}"
            );
        }
    }
}
