//! Classes and clusters of whole series.

use fcm_data::Random;
use fcm_data::observer::unwatched;
use fcm_ml::Samples;
use fcm_ml::c_means::FuzzyCMeans;
use fcm_ml::whole_series::{
    Decision, NearestSeries, SeriesClassifier, SeriesClustering, SeriesEstimator, SeriesMaps,
    SeriesPredictor, WholeSeries, adjusted_rand_index, louvain,
};

use crate::{gap, uniform};

fn series(values: &[f64]) -> WholeSeries {
    Samples::new(1, values.to_vec()).unwrap().into()
}

fn small_maps() -> SeriesMaps {
    SeriesMaps { concepts: vec![3, 6], ..SeriesMaps::default() }
}

/// Saw teeth that rise or fall, of any phase and length. Both classes have the same values.
fn saws(count: usize, seed: u64) -> (Vec<WholeSeries>, Vec<usize>) {
    let mut random = Random::new(seed);
    let saw = |number: usize| {
        let (phase, length) = (random.uniform(), 30 + random.below(30));
        let way = [0.13, -0.13][number % 2];
        let value =
            |step: usize, _| (phase + way * step as f64).rem_euclid(1.0) + 0.02 * random.normal();
        (WholeSeries::from(Samples::from_fn(length, 1, value)), number % 2)
    };
    (0..count).map(saw).unzip()
}

#[test]
fn a_series_that_alternates_has_the_map_that_ridge_gives_by_hand() {
    // Each of two concepts is fully on in half of the moves, and the next logits are ±ln 99.
    let settings = SeriesMaps { concepts: vec![2], ridge: 0.1, ..SeriesMaps::default() };
    let (_, weights) = settings.fit(&[series(&[0.0, 1.0].repeat(6))], unwatched()).unwrap();
    let weight = 99_f64.ln() * 0.5 / (0.5 + 0.1);
    assert!(gap(weights.values(), &[-weight, weight, weight, -weight]) < 1e-9);
}

#[test]
fn no_move_is_learned_across_a_gap() {
    let (all, _) = saws(4, 1);
    let (concepts, _) = small_maps().fit(&all, unwatched()).unwrap();
    let stretch = &all[0].stretches[0];
    let twice =
        WholeSeries { stretches: vec![stretch.clone(), stretch.pick(&[5]), stretch.clone()] };
    assert!(gap(&concepts.weights(&twice).unwrap(), &concepts.weights(&all[0]).unwrap()) < 1e-9);
}

#[test]
fn every_decision_tells_the_way_that_time_runs_in_any_unit() {
    use Decision::*;
    let in_other_units = |all: &[WholeSeries]| -> Vec<_> {
        let moved =
            |one: &WholeSeries| series(&Vec::from_iter(one.rows().map(|row| 1e6 * row[0] - 3e7)));
        all.iter().map(moved).collect()
    };
    for (seed, decision) in (0..).zip([MapWeights, NearestMap, ClassMaps, SeriesMaps].repeat(2)) {
        let ((training, labels), (test, truths)) = (saws(8, seed), saws(20, 100 + seed));
        let classifier = SeriesClassifier { decision, maps: small_maps() };
        let model = classifier.fit(&training, &labels).unwrap();
        assert_eq!(model.predict(&test).unwrap(), truths, "{decision:?}");
        let scores = model.scores(&test, unwatched()).unwrap();
        let other = classifier.fit(&in_other_units(&training), &labels).unwrap();
        let other_scores = other.scores(&in_other_units(&test), unwatched()).unwrap();
        assert!(gap(scores.values(), other_scores.values()) < 1e-6, "{decision:?}");
        assert_eq!(model.scores(&test[3..4], unwatched()).unwrap().row(0), scores.row(3));
    }
}

#[test]
fn the_baseline_stretches_a_series_and_takes_squared_distances() {
    let training = [series(&[0.0, 1.0, 2.0, 3.0, 4.0]), series(&[1.0; 5])];
    let model = NearestSeries {}.fit(&training, &[0, 1]).unwrap();
    let scores = model.scores(&[series(&[0.0, 2.0, 4.0])], unwatched()).unwrap();
    assert!(gap(scores.values(), &[0.0, -15.0]) < 1e-12);
}

#[test]
fn clusters_by_maps_find_the_classes_and_those_by_values_do_not() {
    let (all, labels) = saws(40, 3);
    let clustering = SeriesClustering { clusters: Some(2), neighbours: None, maps: small_maps() };
    let [maps, values] =
        [clustering.by_maps(&all, unwatched()), clustering.by_values(&all, unwatched())]
            .map(|found| adjusted_rand_index(&found.unwrap().of_series, &labels));
    assert!(maps == 1.0 && values < 0.3, "{maps} and {values}");
}

#[test]
fn silhouettes_and_typical_series_are_those_by_hand() {
    let all = [0.0, 1.0, 3.0, 10.0, 12.0].map(|level| series(&[level; 3]));
    let clustering = SeriesClustering { neighbours: Some(1), ..SeriesClustering::default() };
    let found = clustering.by_values(&all, unwatched()).unwrap();
    assert_eq!((&found.of_series[..], found.typical[0]), (&[0, 0, 0, 1, 1][..], 1));
    let expected =
        [2.0 / 11.0, 1.5 / 10.0, 2.5 / 8.0, 6.0 / 26.0, 6.0 / 32.0].map(|ratio| 1.0 - ratio);
    assert!(gap(&found.silhouettes, &expected) < 1e-9);
}

#[test]
fn louvain_parts_two_triangles_and_joins_the_small_cliques_of_a_long_ring() {
    let found = louvain(6, &[[0, 1], [1, 2], [0, 2], [3, 4], [4, 5], [3, 5], [2, 3]]);
    assert_eq!(found.of_node, [0, 0, 0, 1, 1, 1]);
    assert!((found.modularity - 5.0 / 14.0).abs() < 1e-12);
    // Lone triangles have 3/4 - 1/30. Only a second level, which moves whole triangles, does better.
    let triangle = |at: usize| {
        [[0, 1], [1, 2], [0, 2], [2, 3]].map(|ends| ends.map(|end| (3 * at + end) % 90))
    };
    let ring = louvain(90, &(0..30).flat_map(triangle).collect::<Vec<_>>());
    assert!(ring.modularity > 0.79, "{}", ring.modularity);
}

#[test]
fn the_adjusted_rand_index_is_that_by_hand() {
    let index = |other: [usize; 4]| adjusted_rand_index(&[0, 0, 1, 1], &other);
    let found = [[5, 5, 2, 2], [0, 0, 1, 2], [0, 1, 0, 1], [0; 4]].map(index);
    assert!(gap(&found, &[1.0, 4.0 / 7.0, -0.5, 0.0]) < 1e-12);
}

#[test]
fn each_c_means_centre_is_the_mean_weighted_by_its_memberships() {
    for (seed, fuzzifier) in [(1, 2.0), (2, 1.3)] {
        let rows = uniform(60, 2, seed);
        let settings =
            FuzzyCMeans { fuzzifier, rounds: 2000, tolerance: 1e-11, ..FuzzyCMeans::new(3) };
        let found = settings.fit(&rows).unwrap();
        let grades = found.memberships(&rows);
        for (cluster, centre) in found.centres().rows().enumerate() {
            let weights = || grades.column(cluster).map(|grade| grade.powf(fuzzifier));
            let sum =
                |at| weights().zip(rows.column(at)).map(|(weight, x)| weight * x).sum::<f64>();
            assert!(gap(centre, &[0, 1].map(|at| sum(at) / weights().sum::<f64>())) < 1e-8);
        }
    }
}

#[test]
fn flat_series_are_scored_and_bad_ones_refused() {
    let classifier = SeriesClassifier { maps: small_maps(), ..SeriesClassifier::default() };
    let flat = [series(&[1.0; 4]), series(&[1.0; 9])];
    let model = classifier.fit(&flat, &[0, 1]).unwrap();
    let scores = model.scores(&[series(&[1e300, -1e300, 0.0])], unwatched()).unwrap();
    assert!(gap(scores.values(), &[0.5, 0.5]) < 1e-9);
    for bad in [series(&[1.0, 2.0]), uniform(5, 2, 1).into(), WholeSeries::default()] {
        assert!(model.predict(std::slice::from_ref(&bad)).is_err());
        assert!(classifier.fit(&[flat[0].clone(), bad], &[0, 1]).is_err());
    }
    assert!(classifier.fit(&flat, &[1, 1]).is_err() && classifier.fit(&flat, &[0]).is_err());
    assert!(classifier.fit(&[], &[]).is_err());
}
