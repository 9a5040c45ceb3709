use fcm_data::Scaler;
use fcm_learn::optimise::Random;
use fcm_ml::svm::Svm;
use fcm_ml::{Dataset, Estimator, Predictor, Samples};
use linfa::traits::Fit;
use ndarray::{Array1, Array2};

use crate::{classes, gap, uniform, values};

fn records(data: &Dataset) -> Array2<f64> {
    let scaled = Scaler::standard(data.features(), 1.0).scaled(data.features());
    Array2::from_shape_vec(scaled.shape(), scaled.values().to_vec()).unwrap()
}

#[test]
fn our_linear_solver_finds_linfas_machine() {
    for (seed, c) in [(1, 1.0), (2, 0.05), (3, 10.0)] {
        let mut random = Random::new(seed);
        // Few rows are of the second class, so the bias is large.
        let data = classes(uniform(400, 4, seed), |row| {
            usize::from(row[0] + 0.5 * row[1] + 0.3 * random.normal() > 0.7)
        });
        let signs: Array1<_> = data.labels().unwrap().iter().map(|&label| label == 1).collect();
        let theirs = linfa_svm::Svm::<f64, bool>::params().pos_neg_weights(c, c).linear_kernel();
        let theirs = theirs.fit(&linfa::Dataset::new(records(&data), signs)).unwrap();
        let expected: Vec<_> = records(&data)
            .rows()
            .into_iter()
            .map(|row| theirs.weighted_sum(&row) - theirs.rho)
            .collect();
        let ours = Svm { cost: c, ..Svm::default() }.fit(&data).unwrap().scores(data.features());
        assert!(gap(&ours.column(1).collect::<Vec<_>>(), &expected) < 0.1, "C = {c}");
    }
}

#[test]
fn regression_matches_linfa_with_both_kernels() {
    let mut random = Random::new(1);
    let data =
        values(uniform(200, 3, 1), |row| [5.0 + row[0] - row[1] * row[2] + 0.1 * random.normal()]);
    let scaler = Scaler::standard(&data.outputs(), 1.0);
    let targets = Array1::from(scaler.scaled(&data.outputs()).values().to_vec());
    let theirs = linfa_svm::Svm::<f64, f64>::params().c_svr(1.0, Some(0.1)).gaussian_kernel(3.0);
    let theirs = theirs.fit(&linfa::Dataset::new(records(&data), targets.clone())).unwrap();
    let expected: Vec<_> = records(&data)
        .rows()
        .into_iter()
        .map(|row| scaler.unscale(0, theirs.weighted_sum(&row) - theirs.rho))
        .collect();
    let ours = Svm { gamma: Some(1.0), cost: 1.0 }.fit(&data).unwrap();
    assert!(gap(ours.scores(data.features()).values(), &expected) < 0.01);

    let theirs = linfa_svm::Svm::<f64, f64>::params().c_svr(1.0, Some(0.1)).linear_kernel();
    let theirs = theirs.fit(&linfa::Dataset::new(records(&data), targets)).unwrap();
    let weights = Array1::from(theirs.alpha.clone()).dot(&records(&data));
    let ours = Svm::default().fit(&data).unwrap();
    let (found, biases) = ours.linear_weights().unwrap();
    assert!(gap(found.values(), &weights.to_vec()) < 0.02 && (biases[0] + theirs.rho).abs() < 0.02);
}

/// The conditions of Karush, Kuhn and Tucker, on more rows than the kernel's cache holds columns for.
#[test]
fn a_large_kernel_machine_is_optimal() {
    let mut random = Random::new(2);
    let data = classes(uniform(10_100, 2, 2), |row| {
        usize::from(row[0] * row[1] + 0.6 * random.normal() > 0.1)
    });
    let model = Svm { gamma: Some(1.0), cost: 0.5 }.fit(&data).unwrap();
    let stored = serde_json::to_value(&model).unwrap();
    let [vectors, weights] = [&stored["kernel"][0], &stored["weights"]]
        .map(|part| serde_json::from_value::<Samples>(part.clone()).unwrap());
    assert!(vectors.len() > 5300 && weights.values().iter().sum::<f64>().abs() < 1e-9);
    let (rows, scores, mut supports) = (
        records(&data),
        model.scores(data.features()),
        vectors.rows().zip(weights.values()).peekable(),
    );
    for ((row, scores), &label) in
        rows.rows().into_iter().zip(scores.rows()).zip(data.labels().unwrap())
    {
        let weight = supports
            .next_if(|(vector, _)| row.as_slice() == Some(vector))
            .map_or(0.0, |(_, weight)| weight.abs());
        assert!(weight == 0.5 || scores[label] > 1.0 - 2e-3);
        assert!(weight == 0.0 || scores[label] < 1.0 + 2e-3);
    }
    assert!(supports.next().is_none());
}

#[test]
fn our_kernel_solver_finds_linfas_classifier() {
    for (seed, cost) in [(1, 1.0), (2, 0.01), (3, 30.0)] {
        let mut random = Random::new(seed);
        let data = classes(uniform(300, 4, seed), |row| {
            usize::from(row[0] * row[1] + 0.1 * random.normal() > 0.2)
        });
        let signs: Array1<_> = data.labels().unwrap().iter().map(|&label| label == 1).collect();
        let theirs =
            linfa_svm::Svm::<f64, bool>::params().pos_neg_weights(cost, cost).gaussian_kernel(4.0);
        let theirs = theirs.fit(&linfa::Dataset::new(records(&data), signs)).unwrap();
        let expected: Vec<_> = records(&data)
            .rows()
            .into_iter()
            .map(|row| theirs.weighted_sum(&row) - theirs.rho)
            .collect();
        let ours = Svm { cost, gamma: Some(1.0) }.fit(&data).unwrap().scores(data.features());
        assert!(gap(&ours.column(1).collect::<Vec<_>>(), &expected) < 0.01, "C = {cost}");
    }
}
