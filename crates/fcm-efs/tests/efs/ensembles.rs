//! Oversampling, unlabelled rows, boosting and layers.

use std::sync::Mutex;

use fcm_data::model::Targets;
use fcm_data::numeric::{Confusion, Standard};
use fcm_efs::evolving::System;
use fcm_efs::learners::{FwAdaBoost, Linear, Meefis, Oversampled, S3ofis, Sasyno, Sofis};
use fcm_efs::{Dataset, Estimator, Method, Online, Prediction, Predictor, Samples};

use crate::{assert_close, points, predict, saved};

fn labelled(points: &[[f64; 2]], class: impl Fn(&[f64; 2]) -> bool) -> Dataset {
    let labels = points.iter().map(|point| usize::from(class(point))).collect();
    Dataset::classes(Samples::from_rows(points).unwrap(), labels).unwrap()
}

fn accuracy(model: &impl Predictor, test: &Dataset) -> f64 {
    let predicted = model.classify(test.features()).unwrap();
    Confusion::of(test.labels().unwrap().iter().copied().zip(predicted)).accuracy()
}

/// The rows that the balanced data has, and the original lacks.
fn made_up(data: &Dataset, seed: u64) -> Vec<Vec<f64>> {
    let balanced = Sasyno { seed }.balance(data).unwrap();
    let is_new = |row: &&[f64]| data.features().rows().all(|other| other != *row);
    balanced.features().rows().filter(is_new).map(<[f64]>::to_vec).collect()
}

#[test]
fn sasyno_mixes_only_neighbours_with_the_noise_that_their_distances_give() {
    // The rare class is two pairs, 1 wide and 100 apart, so γ is 1.
    let rare = [[0.0, 5.0], [1.0, 5.0], [100.0, 5.0], [101.0, 5.0]];
    let data = labelled(&[&rare[..], &vec![[50.0, 0.0]; 4004]].concat(), |point| point[1] > 0.0);
    let made = made_up(&data, 1);
    assert!(made.len() == 4000 && made.iter().all(|row| row[1] == 5.0));
    let offsets = made.iter().map(|row| if row[0] > 50.0 { row[0] - 100.0 } else { row[0] });
    // With a uniform weight w, the mix has the variance 1/12, and the noise ¼ E[w² + (1 - w)²] = 1/6.
    let Standard { mean, deviation, .. } = Standard::of(offsets);
    assert_close(&[mean, deviation], &[0.5, 0.5], 0.02);
}

#[test]
fn sasyno_keeps_every_row_evens_the_classes_and_copies_flags() {
    for seed in 0..10 {
        let all: Vec<_> = points(80, seed).iter().map(|&[a, b]| [a, f64::from(b > 0.0)]).collect();
        let data = labelled(&all, |point| point[0] > 0.7);
        let common = data.labels().unwrap().iter().filter(|&&label| label == 0).count();
        let balanced = Sasyno { seed }.balance(&data).unwrap();
        assert_eq!(balanced.labels().unwrap().iter().sum::<usize>(), common);
        assert_eq!([balanced.rows(), made_up(&data, seed).len()], [2 * common, 2 * common - 80]);
        assert!(balanced.features().column(1).all(|flag| flag == 0.0 || flag == 1.0));
        assert!(
            made_up(&data, seed) == made_up(&data, seed)
                && made_up(&data, seed) != made_up(&data, 99)
        );
    }
}

#[test]
fn sasyno_repeats_a_lone_row_and_refuses_numbers() {
    let data = labelled(&[[0.5, 2.0], [1.5, 3.0], [2.5, 1.0], [9.0, 9.0]], |point| point[0] > 5.0);
    assert_eq!(Sasyno::default().balance(&data).unwrap().features().values()[6..], [9.0; 6]);
    let numbers = Dataset::new(data.features().clone(), Targets::Values(data.features().clone()));
    assert!(
        Sasyno::default()
            .balance(&numbers.unwrap())
            .unwrap_err()
            .to_string()
            .contains("only classes")
    );
}

/// Keeps the rows that it is fitted to.
#[derive(Clone, Debug)]
struct Recording<'a>(&'a Mutex<Vec<Dataset>>);

impl Estimator for Recording<'_> {
    type Model = <Method as Estimator>::Model;

    fn fit(&self, data: &Dataset) -> fcm_efs::Result<Self::Model> {
        self.0.lock().unwrap().push(data.clone());
        Method::new(Linear::default()).fit(data)
    }

    fn candidates(&self) -> Vec<Self> {
        vec![self.clone(), self.clone()]
    }
}

#[test]
fn tuning_oversamples_each_folds_training_rows_apart() {
    let (data, fits) = (labelled(&points(200, 1), |point| point[0] > 0.7), Mutex::default());
    let mut watch = |_| std::ops::ControlFlow::Continue(());
    Oversampled::choose(&Recording(&fits), Sasyno::default(), &data, &mut watch).unwrap();
    let (mut fits, from_all_rows) = (fits.into_inner().unwrap(), made_up(&data, 0));
    assert!(fits.pop() == Sasyno::default().balance(&data).ok() && fits.len() > 2);
    for fold in fits {
        assert_eq!(2 * fold.labels().unwrap().iter().sum::<usize>(), fold.rows());
        assert!(fold.features().rows().all(|row| from_all_rows.iter().all(|other| other != row)));
    }
}

#[test]
fn s3ofis_learns_an_unlabelled_row_only_if_its_nearest_prototypes_agree() {
    let known = [0.0, 1.0, 3.0, 10.0, 12.0, 13.0].map(|place| [place, 0.0]);
    let data = labelled(&known, |point| point[0] > 5.0);
    let learned = |place: f64| {
        let unlabelled = Samples::from_rows(&[[place, 0.0]]).unwrap();
        let data = data.clone().with_unlabelled(Some(unlabelled)).unwrap();
        S3ofis::default().fit(&data).unwrap().pseudo_labelled()
    };
    assert_eq!([-2.0, 4.0, 6.4, 6.6, 9.0].map(learned), [1, 1, 0, 0, 1]);
    for faulty in [&[0.0; 3][..], &[0.0, f64::NAN]] {
        let rows = Samples::from_fn(1, faulty.len(), |_, at| faulty[at]);
        assert!(data.clone().with_unlabelled(Some(rows)).is_err());
    }
}

#[test]
fn an_unlabelled_row_that_s3ofis_learns_moves_the_border() {
    let places = |all: &[f64]| Samples::from_fn(all.len(), 1, |row, _| all[row]);
    let data = Dataset::classes(places(&[0.0, 1.0, 3.0, 10.0, 12.0, 13.0]), vec![0, 0, 0, 1, 1, 1]);
    let classes = |unlabelled: &[f64]| {
        let data = data.clone().unwrap().with_unlabelled(Some(places(unlabelled))).unwrap();
        S3ofis::default().fit(&data).unwrap().classify(&places(&[6.0, 7.0, 8.0])).unwrap()
    };
    // It lies midway between the nearest prototypes: 3 and 10, then 5 and 10, then 3 and 8.5.
    assert_eq!([&[][..], &[5.0], &[8.5]].map(classes), [[0, 1, 1], [0, 0, 1], [1, 1, 1]]);
}

#[test]
fn boosting_mends_a_coarse_classifier() {
    let is_dark = |point: &[f64; 2]| (4.0 * point[0]).sin() * (4.0 * point[1]).sin() > 0.0;
    let [data, test] = [1, 2].map(|seed| labelled(&points(400, seed), is_dark));
    let [one, many] = [1, 20].map(|members| {
        FwAdaBoost { members, granularity: 2, ..FwAdaBoost::default() }.fit(&data).unwrap()
    });
    // The first member has even weights, so its α follows from its error on the training rows.
    let right = accuracy(&one, &data);
    assert_close(&[many.weights().next().unwrap()], &[(right / (1.0 - right)).ln()], 1e-9);
    let [one, many] = [one, many].map(|model| accuracy(&model, &test));
    assert!(many > one + 0.05, "{one} {many}");
}

#[test]
fn layers_equal_nine_members_that_are_wired_by_hand() {
    let member = Method::new(System::flexfis());
    let mut ensemble = Method::new(Meefis::of(member.clone())).start(4, 1).unwrap();
    let mut members = [2, 2, 2, 2, 3, 3, 3, 3, 4].map(|inputs| member.start(inputs, 1).unwrap());
    for (&[a, b], [c, d]) in points(200, 1).iter().zip(points(200, 2)) {
        let (row, target) = ([a, b, c, d], [a * b + c - d * d]);
        let mut inputs = vec![vec![a, b], vec![b, c], vec![c, d], vec![d, a]];
        let say = |at: usize, inputs: &[Vec<f64>]| {
            predict(&members[at], &inputs[at]).map_or(0.0, |values| values[0])
        };
        let first @ [p, q, r, s] = [0, 1, 2, 3].map(|at| say(at, &inputs));
        inputs.extend([vec![q, r, s], vec![p, r, s], vec![p, q, s], vec![p, q, r]]);
        inputs.push((4..8).map(|at| say(at, &inputs)).collect());

        let mut prediction = Prediction::default();
        let found =
            ensemble.predict(&row, &mut prediction).unwrap().map_or(0.0, |values| values[0]);
        assert_close(&[found], &[say(8, &inputs)], 1e-12);
        // Its printed rules, with their weights, are what the first layer says.
        let rules = ensemble.rules().rules;
        let values = rules.iter().map(|rule| rule.conclusions[0].1.value(&row).unwrap());
        let sum = values.zip(&prediction.weights).map(|(value, weight)| value * weight).sum();
        assert_close(&[sum], &[first.iter().sum()], 1e-9);

        ensemble.learn(&row, &target).unwrap();
        members
            .iter_mut()
            .zip(&inputs)
            .for_each(|(member, seen)| member.learn(seen, &target).unwrap());
    }
    assert!(saved(&ensemble).contains(&saved(&members[8])) && !ensemble.has_exact_rules());
}

#[test]
fn a_member_must_predict_numbers() {
    let ensemble = Method::new(Meefis::of(Method::new(Sofis::default())));
    assert!(ensemble.classifier(2, 2).unwrap_err().to_string().contains("predict numbers"));
}
