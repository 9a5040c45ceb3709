//! The bias map, against its authors' program and on data with known ties.

use fcm_data::Random;
use fcm_data::observer::unwatched;
use fcm_ml::Samples;
use fcm_ml::bias::{Bias, Feature};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::gap;

fn reference<T: DeserializeOwned>(pointer: &str) -> T {
    let all: Value = serde_json::from_str(include_str!("../fixtures/bias.json")).unwrap();
    serde_json::from_value(all.pointer(pointer).unwrap().clone()).unwrap()
}

fn matrix(pointer: &str) -> Samples {
    Samples::from_rows(&reference::<Vec<Vec<f64>>>(pointer)).unwrap()
}

fn association(first: Feature, second: Feature) -> f64 {
    Bias::default().fit(&[first, second]).unwrap().weights().row(0)[1]
}

#[test]
fn weights_and_runs_match_the_authors_program_but_for_its_batches() {
    let rows = matrix("/rows");
    let features: Vec<_> = (0..4).map(|at| Feature::Numbers(rows.column(at).collect())).collect();
    for run in ["/runs/0", "/runs/1", "/runs/2"] {
        let [phi, steps, alone, batched] =
            ["phi", "steps", "final", "final_if_batched"].map(|key| format!("{run}/{key}"));
        let settings = Bias { phi: reference(&phi), steps: reference(&steps), ..Bias::default() };
        let map = settings.fit(&features).unwrap();
        assert!(gap(map.weights().values(), matrix("/weights").values()) < 1e-12);
        let last = map.run(&reference::<Vec<Vec<f64>>>("/starts")).unwrap();
        assert!(gap(last.values(), matrix(&alone).values()) < 1e-12);
        assert!(gap(last.values(), matrix(&batched).values()) > 0.05);
    }
}

#[test]
fn cramers_v_matches_the_authors_program_but_for_yates_correction() {
    let codes = |name: &str| reference::<Vec<Option<u32>>>(&format!("/categories/{name}"));
    let ours = |a, b| association(Feature::Categories(codes(a)), Feature::Categories(codes(b)));
    let theirs = |pair: &str| reference::<f64>(&format!("/cramers_v/{pair}"));
    assert!(gap(&[ours("p", "r"), ours("r", "s")], &[theirs("pr"), theirs("rs")]) < 1e-12);
    // For two binary columns, the correction takes n/2 from |ad - bc|.
    let spread = |name| {
        let ones = codes(name).iter().flatten().sum::<u32>();
        f64::from(ones * (60 - ones)).sqrt()
    };
    for other in ["q", "p"] {
        let correction = 30.0 / (spread("p") * spread(other));
        assert!((ours("p", other) - correction - theirs(&format!("p{other}"))).abs() < 1e-12);
    }
    assert!((ours("p", "p") - 1.0).abs() < 1e-12);
}

#[test]
fn numbers_are_cut_into_clusters_so_that_a_tie_need_not_be_monotone() {
    let mut random = Random::new(1);
    let numbers = (0..90).map(|row| f64::from(row % 3) * 10.0 + 0.1 * random.signed()).collect();
    let is_middle = (0..90).map(|row| Some(u32::from(row % 3 == 1))).collect();
    let found = association(Feature::Numbers(numbers), Feature::Categories(is_middle));
    assert!((found - 1.0).abs() < 1e-12);
}

#[test]
fn a_pair_is_measured_on_the_rows_that_have_both_at_any_scale() {
    let first = Feature::Numbers(vec![1e150, 2e150, f64::NAN, 3e150, 9e150]);
    let second = Feature::Numbers(vec![3e-9, 1e-9, 7e-9, 2e-9, f64::NAN]);
    assert!((association(first, second) - 0.5).abs() < 1e-9);
}

#[test]
fn a_proxy_stands_out_from_the_shuffles_and_noise_rarely_does() {
    let (mut proxies, mut false_alarms) = (0, 0);
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let noise = Samples::from_fn(60, 5, |_, _| random.normal());
        let mut features: Vec<_> =
            (0..5).map(|at| Feature::Numbers(noise.column(at).collect())).collect();
        let stands_out = |features: &[Feature]| {
            let map = Bias { shuffles: 39, seed, ..Bias::default() }.fit(features).unwrap();
            let found = map.probe(0, &[vec![0.0, 1.0, 0.0, 0.0, 0.0]], unwatched()).unwrap();
            assert!(found.scores[0].shuffled > 0.0 && found.edges[0].is_none());
            found.edges.iter().flatten().map(|edge| edge.p <= 0.05).collect::<Vec<_>>()
        };
        false_alarms += usize::from(stands_out(&features).contains(&true));
        features[1] = Feature::Numbers(noise.rows().map(|row| 2.0 * row[0] + row[1]).collect());
        proxies += usize::from(stands_out(&features)[0]);
    }
    assert!(proxies == 40 && false_alarms <= 5, "{proxies} and {false_alarms}");
}

#[test]
fn bad_input_is_refused() {
    let column = |rows: usize| Feature::Numbers((0..rows).map(|row| row as f64).collect());
    let fit = |features: &[Feature]| Bias::default().fit(features);
    assert!(fit(&[column(9)]).is_err() && fit(&[column(9), column(8)]).is_err());
    assert!(fit(&vec![column(9); 301]).is_err());
    assert!(fit(&[column(3), Feature::Categories(vec![Some(u32::MAX); 3])]).is_err());
    let map = fit(&[column(9), column(9)]).unwrap();
    assert!(map.run(&[vec![1.0]]).is_err() && map.run(&[vec![0.0, 2.0]]).is_err());
    assert!(map.probe(2, &[vec![0.0, 1.0]], unwatched()).is_err());
}
