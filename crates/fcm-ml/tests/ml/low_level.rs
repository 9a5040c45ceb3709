//! Cluster centres, polynomial weights and the wavelet map.

use fcm_ml::{
    ClusterCentres, Error, Estimator, PolynomialWeights, Predictor, Rltcn, Samples, WaveletMap,
};

use crate::{accuracy, classes, gap, uniform, values};

#[test]
fn centres_are_the_classes_mean_outputs() {
    // The line fits each indicator exactly, so the outputs are σ(2) and σ(−2).
    let rows = Samples::new(1, vec![3.0, 3.0, 7.0]).unwrap();
    let data = classes(rows, |row| usize::from(row[0] > 5.0));
    let model = ClusterCentres { penalty: 1e-10 }.fit(&data).unwrap();
    let (high, low) = (0.880_797_078, 0.119_202_922);
    assert!(gap(model.centres().values(), &[high, low, low, high]) < 1e-8);
}

#[test]
fn a_centre_finds_the_middle_class_that_least_squares_masks() {
    let thirds = |seed| classes(uniform(300, 1, seed), |row| (1.5 * (row[0] + 1.0)) as usize);
    assert!(accuracy(&Rltcn::linear().fit(&thirds(1)).unwrap(), &thirds(2)) < 0.8);
    assert!(accuracy(&ClusterCentres::default().fit(&thirds(1)).unwrap(), &thirds(2)) > 0.93);
}

#[test]
fn polynomial_weights_recover_any_quadratic() {
    for seed in 0..10 {
        let factors = uniform(4, 4, seed);
        let quadratic = |row: &[f64]| {
            let inputs = [row[0], row[1], row[2], 1.0];
            [(0..16).map(|at| factors.values()[at] * inputs[at / 4] * inputs[at % 4]).sum::<f64>()]
        };
        let [training, test] = [100, 200].map(|at| values(uniform(80, 3, seed + at), quadratic));
        let model = PolynomialWeights::default().fit(&training).unwrap();
        let predicted = model.predict(test.features()).unwrap();
        assert!(gap(predicted.values(), test.outputs().values()) < 0.005, "{seed}");
    }
}

#[test]
fn polynomial_weights_drop_products_that_only_fit_noise() {
    // There are 231 terms, and the class depends on one.
    let data = |seed| classes(uniform(250, 20, seed), |row| usize::from(row[0] > 0.0));
    let [chosen, least] = [None, Some(1e-4)]
        .map(|penalty| accuracy(&PolynomialWeights { penalty }.fit(&data(1)).unwrap(), &data(2)));
    assert!(chosen > 0.88 && least < 0.8, "{chosen} and {least}");
}

#[test]
fn polynomial_weights_refuse_too_many_unknowns() {
    let wide = classes(uniform(6001, 110, 1), |row| usize::from(row[0] > 0.0));
    assert!(matches!(PolynomialWeights::default().fit(&wide), Err(Error::TooLarge(_))));
}

#[test]
fn a_wavelet_finds_a_class_between_two_parts_of_another() {
    for seed in 0..5 {
        let band = |seed| {
            classes(uniform(300, 2, seed), |row| usize::from((row[0] + row[1] - 0.1).abs() < 0.55))
        };
        let (training, test) = (band(seed), band(seed + 100));
        assert!(accuracy(&ClusterCentres::default().fit(&training).unwrap(), &test) < 0.7);
        let found = accuracy(&WaveletMap::default().fit(&training).unwrap(), &test);
        assert!(found > 0.93, "{seed}: {found}");
    }
}
