//! The forest and the perceptron.

use fcm_data::numeric::Errors;
use fcm_ml::baselines::{Forest, Mlp, Tree};
use fcm_ml::{Dataset, Error, Estimator, Predictor, Samples};

use crate::{accuracy, classes, uniform, values};

fn rmse(model: &impl Predictor, data: &Dataset) -> f64 {
    let predicted = model.predict(data.features()).unwrap();
    Errors::of(data.outputs().column(0).zip(predicted.column(0))).rmse()
}

#[test]
fn a_row_is_learned_by_the_trees_whose_sample_drew_it() {
    let rows = Samples::from_fn(20, 1, |row, _| row as f64);
    let data = values(rows, |row| [f64::from(row[0] == 7.0)]);
    let model = Forest { trees: 2000, ..Forest::default() }.fit(&data).unwrap();
    let share = model.predict(data.features()).unwrap().row(7)[0];
    assert!((share - (1.0 - 0.95_f64.powi(20))).abs() < 0.03, "{share}");
}

#[test]
fn a_forest_beats_one_full_tree_on_noise_and_stays_within_its_targets() {
    for seed in 0..5 {
        let noisy = |seed| {
            let mut random = fcm_data::Random::new(seed + 50);
            values(uniform(300, 3, seed), |row| [row[0] + row[1] + 0.3 * random.normal()])
        };
        let (training, test) = (noisy(seed), noisy(seed + 10));
        let forest = Forest { seed, ..Forest::default() }.fit(&training).unwrap();
        let tree = Tree { leaves: 1000 }.fit(&training).unwrap();
        assert!(rmse(&tree, &training) < 1e-4 && rmse(&forest, &test) < 0.85 * rmse(&tree, &test));
        let far = forest.predict(&Samples::from_fn(1, 3, |_, _| 100.0)).unwrap().row(0)[0];
        assert!(far <= training.outputs().ranges()[0][1]);
    }
}

#[test]
fn a_split_looks_at_other_features_if_its_own_are_constant() {
    let plain = uniform(100, 1, 1);
    let rows = Samples::from_fn(100, 30, |row, at| if at == 11 { plain.row(row)[0] } else { 1.0 });
    let data = classes(rows, |row| usize::from(row[11] > 0.0));
    let stump = Forest { trees: 1, features: Some(1), ..Forest::default() };
    assert!(accuracy(&stump.fit(&data).unwrap(), &data) > 0.95);
}

#[test]
fn a_perceptron_learns_a_wave_and_an_interaction() {
    let small = Mlp { hidden: 10, iterations: 200, ..Mlp::default() };
    let wave = |seed| values(uniform(200, 1, seed), |row| [500.0 + 100.0 * (4.0 * row[0]).sin()]);
    assert!(rmse(&small.fit(&wave(1)).unwrap(), &wave(2)) < 3.0);
    let xor = |seed| classes(uniform(300, 2, seed), |row| usize::from(row[0] * row[1] > 0.0));
    assert!(accuracy(&small.fit(&xor(1)).unwrap(), &xor(2)) > 0.93);
}

#[test]
fn stopping_early_keeps_a_perceptron_from_learning_noise() {
    let noise = |seed| {
        let mut random = fcm_data::Random::new(seed + 50);
        values(uniform(100, 5, seed), |_| [random.normal()])
    };
    let [early, late] = [true, false].map(|stops_early| {
        let settings = Mlp { hidden: 20, iterations: 200, stops_early, ..Mlp::default() };
        rmse(&settings.fit(&noise(1)).unwrap(), &noise(2))
    });
    assert!(early < 1.2 && late > 1.4, "{early} and {late}");
}

#[test]
fn models_that_are_too_large_are_refused() {
    let data = values(uniform(6000, 1, 1), |row| [row[0]]);
    let forest = Forest { trees: 10_000, ..Forest::default() };
    assert!(matches!(forest.fit(&data), Err(Error::TooLarge(_))));
    let perceptron = Mlp { hidden: 1000, layers: 3, ..Mlp::default() };
    assert!(matches!(perceptron.fit(&data), Err(Error::TooLarge(_))));
}
