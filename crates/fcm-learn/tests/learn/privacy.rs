use fcm_data::ranking::auroc;
use fcm_learn::federation::{Privacy, Summary, Terms, Total};
use fcm_learn::regression::{ElasticNet, Ridge};
use fcm_learn::synthetic::map_with_causes;
use fcm_learn::{Error, Remark, Series, Setup};

use crate::federation::{site, terms, total_of};
use crate::{edges, weights};

/// ε, δ and the least deviation, by dp-accounting 0.7.0.
const CALIBRATION: [[f64; 3]; 15] = [
    [0.1, 1e-5, 30.74956613197769],
    [0.5, 1e-5, 7.0318266755825],
    [1.0, 1e-5, 3.7306316348159374],
    [3.0, 1e-5, 1.390593456674534],
    [8.0, 1e-5, 0.6002290721989517],
    [0.1, 1e-6, 36.304690426195194],
    [0.5, 1e-6, 8.057618480725024],
    [1.0, 1e-6, 4.224678889326822],
    [3.0, 1e-6, 1.543861417775444],
    [8.0, 1e-6, 0.6529353843582156],
    [0.1, 1e-9, 50.209818263015066],
    [0.5, 1e-9, 10.673896815080012],
    [1.0, 1e-9, 5.495266157238286],
    [3.0, 1e-9, 1.9437242635119703],
    [8.0, 1e-9, 0.7922370498040942],
];

fn private(terms: Terms, epsilon: f64) -> Terms {
    Terms { privacy: Some(Privacy::new(epsilon)), ..terms }
}

#[test]
fn the_deviation_is_that_of_dp_accounting_and_never_less() {
    for [epsilon, delta, expected] in CALIBRATION {
        let ratio = Privacy { epsilon, delta }.deviation().unwrap() / expected;
        assert!((1.0..1.0 + 1e-7).contains(&ratio), "{epsilon}, {delta}: {ratio}");
    }
    let compositions = [
        (vec![5.0; 10], 2.921600590426971),
        (vec![20.0; 100], 2.2540846502197405),
        (vec![10.0, 4.0], 1.1491772383237462),
    ];
    for (deviations, expected) in compositions {
        assert!((Privacy::composed(&deviations, 1e-6).epsilon - expected).abs() < 1e-7);
    }
    for (epsilon, delta) in [(0.0, 1e-6), (f64::NAN, 1e-6), (1.0, 0.0), (1.0, 0.5), (1e3, 1e-6)] {
        assert!(Privacy { epsilon, delta }.deviation().is_err());
    }
}

#[test]
fn every_sum_gets_fresh_noise_of_that_deviation() {
    let map = map_with_causes(50, 3, 1).unwrap();
    let (series, terms) = (site(&map, 5, 1), private(terms(&map), 1.0));
    let [first, second] = [(); 2].map(|()| total_of(std::slice::from_ref(&series), &terms));
    let apart: Vec<_> = first
        .sums()
        .iter()
        .zip(second.sums())
        .map(|(a, b)| (a - b) as f64 / 2_f64.powi(80))
        .collect();
    assert!(apart.len() > 3900 && !apart.contains(&0.0));
    // The estimate's own error is 1.1%.
    let deviation = (apart.iter().map(|x| x * x).sum::<f64>() / (2 * apart.len()) as f64).sqrt();
    assert!((deviation / 4.2247 - 1.0).abs() < 0.07, "{deviation}");
}

#[test]
fn nothing_but_the_noisy_sums_depends_on_the_rows() {
    let map = map_with_causes(3, 1, 1).unwrap();
    let wild = Series::from_runs(["3", "1", "2"], [vec![1e9, -4.0, 0.0, 7.0, 7.0, 7.0]]).unwrap();
    let [many, one] = [site(&map, 500, 1), wild].map(|series| {
        let mut sent =
            serde_json::to_value(Summary::of(&series, &private(terms(&map), 1.0)).unwrap())
                .unwrap();
        let lengths = ["numbers", "checksum"].map(|key| sent[key].take().as_str().unwrap().len());
        (sent, lengths)
    });
    assert_eq!(many, one);
}

#[test]
fn ten_thousand_people_show_the_edges_of_twenty_concepts_at_epsilon_one() {
    let (mut areas, mut false_edges) = (Vec::new(), 0);
    for seed in 1..=3 {
        let map = map_with_causes(20, 3, seed).unwrap();
        let terms = private(terms(&map), 1.0);
        let total = total_of(&[site(&map, 10_000, seed)], &terms);
        let joint = total.learn(&terms.setup().unwrap(), &Ridge::default()).unwrap();
        assert!(
            total.runs().abs_diff(10_000) < 250
                && total.steps().is_none()
                && joint.held_out.is_none()
        );
        let pairs = weights(&joint.fit.map).into_iter().zip(weights(&map)).enumerate();
        let cases: Vec<_> = pairs
            .filter(|(at, _)| at % 21 != 0)
            .map(|(_, (found, truth))| (found.abs(), truth != 0.0))
            .collect();
        false_edges += cases.iter().filter(|&&(found, is_edge)| found > 0.0 && !is_edge).count();
        areas.push(auroc(&cases).unwrap());
    }
    assert!(
        areas.iter().sum::<f64>() / 3.0 >= 0.98 && false_edges < 60,
        "{areas:?}, {false_edges}"
    );
}

#[test]
fn too_few_people_give_a_remark_and_hardly_an_edge() {
    let map = map_with_causes(20, 3, 1).unwrap();
    let terms = private(terms(&map), 1.0);
    let (total, setup): (Total, Setup) =
        (total_of(&[site(&map, 30, 1)], &terms), terms.setup().unwrap());
    let fit = total.learn(&setup, &Ridge::default()).unwrap().fit;
    assert!(
        fit.remarks
            .iter()
            .any(|remark| matches!(remark, Remark::TooFewPeople { needed: 4000, .. }))
    );
    assert!(edges(&fit.map) < 20, "{}", edges(&fit.map));
    assert!(matches!(
        total.learn(&setup, &ElasticNet::LASSO),
        Err(Error::NeedsSetting { name: "penalty", .. })
    ));
}
