use fcm_core::{Concept, Map, Scaling, Settings};
use fcm_learn::federation::Refusal;
use fcm_learn::federation::blind::{Aggregation, FederatedMap, Federation, Rounds, SiteMap};
use fcm_learn::optimise::ParticleSwarm;
use fcm_learn::search::{Budget, Search};
use fcm_learn::synthetic::map_with_causes;
use fcm_learn::{Problem, Result, Setup};

use crate::federation::{RIDGE, refusal, site, terms};
use crate::{fitted, unscaled, weights};

fn combined(by: Aggregation, maps: &[Map]) -> Result<FederatedMap> {
    let sites: Vec<_> = maps
        .iter()
        .zip(["a", "b", "c"].into_iter().cycle())
        .map(|(map, name)| SiteMap::new(name, map))
        .collect();
    Federation { by, bad_sites: None }.combine(&sites, &Setup::default().settings)
}

fn edge(names: [&str; 2], weight: f64) -> Map {
    Map::from_rows(names, &[[0.0, weight], [0.0, 0.0]]).unwrap()
}

fn weight_error(found: &Map, truth: &Map) -> f64 {
    weights(found).iter().zip(weights(truth)).map(|(a, b)| (a - b).abs()).sum::<f64>()
        / truth.size().pow(2) as f64
}

#[test]
fn each_rule_gives_what_a_hand_calculation_does() {
    let maps = [0.1, 0.2, 0.25, 0.6, 9.0].map(|weight| edge(["A", "B"], weight));
    let rules = [
        (Aggregation::Mean, 2.03),
        (Aggregation::Median, 0.25),
        (Aggregation::Trimmed, 0.35),
        (Aggregation::Krum, 0.2),
    ];
    for (by, expected) in rules {
        assert!((weights(&combined(by, &maps).unwrap().map)[1] - expected).abs() < 1e-12, "{by:?}");
    }
    let weighed =
        [SiteMap { weight: 3.0, ..SiteMap::new("a", &maps[0]) }, SiteMap::new("b", &maps[3])];
    assert!(
        (weights(&Federation::default().combine(&weighed, &Settings::default()).unwrap().map)[1]
            - 0.225)
            .abs()
            < 1e-12
    );
    assert_eq!(
        refusal(combined(Aggregation::Krum, &maps[..4])),
        Refusal::TooManyBadSites { rule: "Krum", sites: 4, bad: 1, needed: 5 }
    );
}

#[test]
fn an_edge_is_averaged_where_both_ends_are_and_is_unknown_where_none_has_both() {
    let maps = [edge(["A", "B"], 0.8), edge(["b", "a"], 0.0), edge(["B", "C"], -0.5)];
    let joint = combined(Aggregation::Mean, &maps).unwrap();
    assert_eq!(weights(&joint.map), [0.0, 0.4, 0.0, 0.0, 0.0, -0.5, 0.0, 0.0, 0.0]);
    assert_eq!(
        (joint.unknown().collect::<Vec<_>>(), joint.support[1][1]),
        (vec![(0, 2), (2, 0)], 3)
    );

    let (mut concepts, lags) = maps[2].clone().into_parts();
    concepts[0] = Concept { scaling: Scaling { offset: 0.0, factor: 2.0 }, ..concepts[0].clone() };
    let scaled = [maps[0].clone(), Map::new(concepts, lags).unwrap()];
    assert_eq!(
        refusal(combined(Aggregation::Mean, &scaled)).to_string(),
        "b does not go with a: it scales \"B\" by another range"
    );
}

#[test]
fn a_concept_keeps_its_level_when_it_gains_another_sites_cause() {
    let maps = [(["A", "C"], 2.0), (["B", "C"], 3.0)].map(|(names, weight)| {
        let mut map = edge(names, weight);
        map.set_bias("2", -weight / 2.0).map(|()| map).unwrap()
    });
    assert_eq!(combined(Aggregation::Mean, &maps).unwrap().map.concepts()[1].bias, -2.5);
}

#[test]
fn the_median_withstands_two_bad_sites_of_ten_and_the_mean_does_not() {
    let mut errors = [0.0; 4];
    for seed in 1..=10 {
        let truth = map_with_causes(20, 3, seed).unwrap();
        let sent = |number: u64| {
            let (concepts, lags) =
                fitted(&RIDGE, &site(&truth, 10, 100 * seed + number), &unscaled())
                    .map
                    .into_parts();
            Map::new(
                concepts,
                vec![
                    lags[0].parts()[0]
                        .map(|weight| if number < 2 { -5.0 * weight } else { weight })
                        .unwrap()
                        .into(),
                ],
            )
            .unwrap()
        };
        let maps: Vec<_> = (0..10).map(sent).collect();
        let rules =
            [Aggregation::Mean, Aggregation::Median, Aggregation::Trimmed, Aggregation::Krum];
        for (error, by) in errors.iter_mut().zip(rules) {
            *error += weight_error(&combined(by, &maps).unwrap().map, &truth) / 10.0;
        }
    }
    let [mean, median, trimmed, krum] = errors;
    assert!(mean > 0.15 && median < 0.08 && trimmed < 0.08 && krum < 0.13, "{errors:?}");
}

#[test]
fn a_search_begins_at_the_mean_of_the_maps_that_have_each_edge() {
    let series = site(&map_with_causes(3, 1, 1).unwrap(), 5, 1);
    let starts = vec![
        edge(["1", "2"], 0.8),
        edge(["2", "1"], 0.0),
        edge(["3", "other"], 0.5),
        edge(["2", "3"], -0.6),
    ];
    let start = Problem::new(&series, &Setup { starts, ..unscaled() }).unwrap().start();
    assert_eq!(start, [0.0, 0.0, 0.0, 0.4, 0.0, 0.0, 0.0, -0.6, 0.0]);
}

#[test]
fn rounds_carry_short_searches_to_the_true_map() {
    let truth = map_with_causes(5, 2, 1).unwrap();
    let (sites, setup) = (
        [1, 2, 3].map(|seed| site(&truth, 20, seed)),
        Setup { ranges: terms(&truth).ranges, ..unscaled() },
    );
    let swarm = Search {
        budget: Budget { evaluations: Some(300), decomposes: true },
        ..Search::new(ParticleSwarm::default())
    };
    for blends in [false, true] {
        let error = |count| {
            weight_error(
                &Rounds { count, blends, ..Rounds::default() }
                    .learn(&sites, &setup, &swarm)
                    .unwrap()
                    .map,
                &truth,
            )
        };
        assert!(error(20) < error(1) / 2.0, "{} and {}", error(20), error(1));
    }
}
