//! `fcm_theory::enclose` against simulation.

use fcm_core::{Map, Outcome, Scenario, Settings, Simulator};
use fcm_data::Random;
use fcm_theory::enclose;

use crate::{assert_close, dense, map_of, random_settings, random_weights, settings};

fn sampled(map: &Map, is_corner: bool, random: &mut Random) -> Map {
    let parts = dense(map);
    let mut share = || if is_corner { random.below(2) as f64 } else { random.uniform() };
    map_of(vec![
        parts[0].iter().zip(&parts[1]).map(|(low, high)| low + share() * (high - low)).collect(),
    ])
}

#[test]
fn every_sampled_maps_result_is_enclosed() {
    let (mut random, mut checked) = (Random::new(1), 0);
    for case in 0..400 {
        let (size, settings) = (2 + random.below(6), random_settings(&mut random));
        let lower = random_weights(size, 0.4, &mut random);
        let upper = lower
            .iter()
            .map(|&weight| {
                if weight < 0.0 && random.below(4) == 0 {
                    0.0
                } else {
                    weight + 0.4 * random.uniform() * f64::from(weight != 0.0)
                }
            })
            .collect();
        let map = map_of(vec![lower, upper]);
        let scenario = [
            Scenario::default().clamp(0, random.uniform()),
            Scenario::default().set(0, 0.9),
            Scenario::default().clamp(1, -1.0).set(0, 0.0),
        ][case % 3]
            .clone();
        let found = enclose(&map, &settings, &scenario).unwrap();
        for sample in 0..20 {
            let drawn = sampled(&map, sample % 2 == 0, &mut random);
            let simulator = Simulator::new(&drawn, &settings).unwrap();
            let (baseline, run) = (simulator.baseline(), simulator.run(&scenario).unwrap());
            if baseline.outcome == Outcome::Undecided || run.outcome == Outcome::Undecided {
                continue;
            }
            for (values, ranges) in [
                (&baseline.state, &found.baseline),
                (&run.state, &found.state),
                (&run.change_from(baseline), &found.change),
            ] {
                // A run stops up to about a hundred tolerances short of its limit.
                let is_inside = values
                    .iter()
                    .zip(ranges)
                    .all(|(&value, range)| range.low - 1e-6 <= value && value <= range.high + 1e-6);
                assert!(
                    is_inside,
                    "case {case}: {values:?} in {ranges:?} under {}",
                    settings.spec()
                );
            }
            checked += 1;
        }
    }
    assert!(checked > 6000, "{checked}");
}

#[test]
fn a_range_travels_along_a_chain_and_an_unreached_concept_stays() {
    let chain = |weight| vec![0.0, weight, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    let map = map_of(vec![chain(0.2), chain(0.8)]);
    let found =
        enclose(&map, &settings("classic", "tanh", 1.0), &Scenario::default().clamp(0, 1.0))
            .unwrap();
    assert_close(
        &[found.change[2].low, found.change[2].high],
        &[0.2_f64, 0.8].map(|weight| weight.tanh().tanh()),
        1e-9,
    );
    let found = enclose(&map, &Settings::default(), &Scenario::default().clamp(2, 1.0)).unwrap();
    assert!(
        found.state[1].width() > 0.01 && [found.change[1].low, found.change[1].high] == [0.0; 2]
    );
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn enclosures_of_fcmconfrs_large_maps_are_not_much_wider_than_samples() {
    let path = format!(
        "{}/data/maps/fcmconfr/large_ivfn_edges.csv",
        std::env::var("FCM_REFERENCE_DIR").unwrap()
    );
    let text = std::fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<_>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let mut names: Vec<_> = rows.iter().flat_map(|row| [row[1], row[2]]).collect();
    names.sort_unstable();
    names.dedup();
    let (index, mut random) = (|name| names.binary_search(&name).unwrap(), Random::new(1));
    for (number, settings) in (1..=5).flat_map(|number| {
        [
            Settings::default(),
            settings("classic", "sigmoid", 1.0),
            settings("extended", "sigmoid", 1.0),
        ]
        .map(|settings| (number, settings))
    }) {
        let mut parts = vec![vec![0.0; names.len().pow(2)]; 2];
        for row in rows.iter().filter(|row| row[0] == number.to_string()) {
            (0..2).for_each(|part| {
                parts[part][index(row[1]) * names.len() + index(row[2])] =
                    row[3 + part].parse().unwrap()
            });
        }
        let (map, scenario) =
            (map_of(parts), Scenario::default().clamp(index("A:Guidance.docs"), 1.0));
        let mut hull = vec![[f64::MAX, f64::MIN]; names.len()];
        for drawn in (0..500).map(|_| sampled(&map, true, &mut random)) {
            let simulator = Simulator::new(&drawn, &settings).unwrap();
            let change = simulator.run(&scenario).unwrap().change_from(simulator.baseline());
            hull.iter_mut()
                .zip(change)
                .for_each(|(ends, value)| *ends = [ends[0].min(value), ends[1].max(value)]);
        }
        let found = enclose(&map, &settings, &scenario).unwrap().change;
        let mut ratios: Vec<_> = found
            .iter()
            .zip(&hull)
            .filter(|(_, [low, high])| high - low > 1e-7)
            .map(|(range, hull)| range.width() / (hull[1] - hull[0]))
            .collect();
        ratios.sort_by(f64::total_cmp);
        println!("map {number}, {}: {:.2}", settings.rule.named().name, ratios[ratios.len() / 2]);
        // Each concept's own memory widens the ranges under the extended rule, as docs/scenarios.md says.
        let most = if settings.rule.named().name == "extended" { 5.0 } else { 3.0 };
        assert!(ratios[0] > 0.99 && ratios[ratios.len() / 2] <= most);
    }
}
