//! Other tools' results.

use fcm_analysis::agreement::Agreement;
use fcm_analysis::sensitivity::Intervention;
use fcm_analysis::structure::{ConceptRole, Structure};
use fcm_analysis::uncertainty::{Distribution, Uncertainty};
use fcm_analysis::{Absent, Average, Pooling, fcmconfr};
use fcm_core::{Preset, Scenario, Settings, Simulator};
use serde_json::Value;

use crate::{assert_close, dense, golden, items, map_of, numbers, panel, settings};

fn parts(value: &Value) -> Vec<Vec<f64>> {
    match value.is_array() {
        true => vec![numbers(value)],
        false => ["weights", "lower", "mode", "upper"]
            .iter()
            .filter_map(|key| value.get(key))
            .map(numbers)
            .collect(),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmconfrs_aggregates_match_except_where_it_drops_an_upper_end_of_0() {
    let (all, mut wrong) = (golden("fcmconfr_aggregate"), 0);
    for case in items(&all["cases"]) {
        let maps: Vec<_> =
            items(case.get("maps").unwrap_or(&all["simple_sample_maps"][text(&case["kind"])]))
                .iter()
                .map(parts)
                .collect();
        let average = if case["fun"] == "mean" { Average::Mean } else { Average::Median };
        let absent = if case["include_zeros"] == true { Absent::Zero } else { Absent::Skip };
        let found = dense(
            &panel(maps.iter().cloned().map(map_of))
                .aggregate(Pooling { average, absent })
                .unwrap(),
        );
        for (part, expected) in parts(&case["result"]).iter().enumerate() {
            for (at, &expected) in expected.iter().enumerate() {
                let mut drawn: Vec<_> = maps
                    .iter()
                    .filter(|map| map.iter().any(|part| part[at] != 0.0))
                    .map(|map| map[part][at])
                    .collect();
                drawn.sort_by(f64::total_cmp);
                let is_wrong = absent == Absent::Skip && part > 0 && drawn.contains(&0.0);
                let right = || {
                    if average == Average::Mean {
                        drawn.iter().sum::<f64>() / drawn.len() as f64
                    } else {
                        drawn[drawn.len() / 2].midpoint(drawn[(drawn.len() - 1) / 2])
                    }
                };
                assert_close(
                    &[found[part][at]],
                    &[if is_wrong { right() } else { expected }],
                    1e-12,
                );
                wrong += usize::from((found[part][at] - expected).abs() > 1e-12);
            }
        }
    }
    assert!(wrong > 0);
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmconfrs_runs_match() {
    let all = golden("fcmconfr_inference");
    assert_eq!(items(&all["cases"]).len(), 60);
    for case in items(&all["cases"]) {
        let (map, reasoning) = (
            map_of(parts(&all["maps"][text(&case["map"])])),
            settings(text(&case["rule"]), text(&case["squash"]), numbers(&case["lambda"])[0]),
        );
        let settings =
            Settings { conventions: Preset::Fcmconfr.settings().conventions, ..reasoning };
        let clamps = numbers(&case["clamp"])
            .into_iter()
            .enumerate()
            .filter(|&(_, level)| level != 0.0)
            .collect();
        let scenario = Scenario {
            clamps,
            starts: numbers(&case["initial"]).into_iter().enumerate().collect(),
            ..Scenario::default()
        };
        let [baseline, run] = [&Scenario::default(), &scenario]
            .map(|scenario| fcmconfr::run(&map, &settings, scenario).unwrap());
        assert_eq!(case["scenario_steps"], run.steps);
        let mut found = if case["point_of_inference"] == "peak" { run.peak } else { run.last };
        if !scenario.clamps.is_empty() {
            found = fcmconfr::change(&found, &baseline.last);
            // For a clamped concept it reports the level, where we report the change.
            found
                .iter_mut()
                .for_each(|part| scenario.clamps.iter().for_each(|&(at, level)| part[at] = level));
        }
        assert_close(&found.concat(), &parts(&case["inference"]).concat(), 1e-12);
    }
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmconfrs_monte_carlo_matches_within_sampling_error_and_its_interval_is_far_too_narrow() {
    let group = panel(
        items(&golden("fcmconfr_aggregate")["simple_sample_maps"]["conventional"])
            .iter()
            .map(|map| map_of(parts(map))),
    );
    let settings = Settings {
        conventions: Preset::Fcmconfr.settings().conventions,
        ..settings("extended", "sigmoid", 1.0)
    };
    let people = Uncertainty {
        pooling: Pooling::default().with_other_absent(),
        samples: 5000,
        ..Uncertainty::default()
    };
    let edges = Uncertainty {
        varies_people: false,
        varies_weights: true,
        distribution: Distribution::Empirical,
        ..people
    };
    let [people, edges] = [people, edges].map(|plan| {
        plan.run(&group, &settings, &[Scenario::default().clamp(0, 1.0)]).unwrap().remove(0)
    });
    for (at, row) in
        items(&golden("fcmconfr_monte_carlo")["cases"]["simple_conventional"]["summary"])
            .iter()
            .enumerate()
            .skip(1)
    {
        let [mean, low, high] =
            ["expected_value", "0.025_CI", "0.975_CI"].map(|key| numbers(&row[key])[0]);
        assert_close(&[edges.mean[at]], &[mean], high - low);
    }
    // Plain percentiles give -0.069 and -0.037. The upper tail is the long one, so that end lies further out.
    assert_close(&[people.low[6]], &[-0.069], 0.004);
    assert!((-0.037..-0.031).contains(&people.high[6]), "{}", people.high[6]);
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmpys_interventions_match_except_where_it_frees_a_driver() {
    let mut freed = 0;
    for case in items(&golden("fcmpy_interventions")["cases"]) {
        let (weights, initial) = (numbers(&case["weights"]), numbers(&case["initial"]));
        let (map, start) = (
            map_of(vec![weights.clone()]),
            Scenario {
                starts: initial.iter().copied().enumerate().collect(),
                ..Scenario::default()
            },
        );
        let simulator = Simulator::new(&map, &Preset::Fcmpy.settings()).unwrap();
        assert_close(&simulator.run(&start).unwrap().state, &numbers(&case["baseline"]), 1e-12);
        for intervention in items(&case["interventions"]) {
            let named = |value: &Value| {
                value
                    .as_object()
                    .unwrap()
                    .iter()
                    .map(|(name, level)| (map.find(name).unwrap(), numbers(level)[0]))
                    .collect::<Vec<_>>()
            };
            let Some(impacts) = intervention["spec"].get("impact").map(named) else {
                let mut shot = Scenario {
                    starts: named(&intervention["spec"]["initial_state"]),
                    ..Scenario::default()
                };
                shot.fill_from(&start);
                assert_close(
                    &simulator.run(&shot).unwrap().state,
                    &numbers(&intervention["equilibrium"]),
                    1e-12,
                );
                continue;
            };
            let driver = impacts.iter().map(|&(concept, _)| concept).find(|&at| {
                weights.iter().skip(at).step_by(map.size()).all(|&weight| weight == 0.0)
            });
            let found = Intervention {
                impacts,
                effectiveness: numbers(&intervention["spec"]["effectiveness"])[0],
            }
            .run(&simulator, &start)
            .unwrap()
            .state;
            match driver.inspect(|_| freed += 1) {
                Some(at) => assert_eq!(found[at], initial[at]),
                None => assert_close(&found, &numbers(&intervention["equilibrium"]), 1e-12),
            }
        }
    }
    assert_eq!(freed, 2);
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmappers_indices_match_except_for_its_hierarchys_factor() {
    let all = golden("fcmapper");
    for case in items(&all["cases"]) {
        let (map, indices) = (map_of(vec![numbers(&case["weights"])]), &case["matrix_indices"]);
        let structure = Structure::of(&map).unwrap();
        let counts = [
            structure.edges,
            structure.self_loops,
            structure.count(ConceptRole::Driver),
            structure.count(ConceptRole::Receiver),
            structure.count(ConceptRole::Isolated),
            structure.count(ConceptRole::Ordinary),
        ];
        assert_eq!(
            counts,
            [
                "connections",
                "self loops",
                "transmitters",
                "receivers",
                "no connections",
                "ordinary"
            ]
            .map(|key| numbers(&indices[format!("Number of {key}")])[0] as usize)
        );
        assert_close(
            &[structure.density, structure.hierarchy / (map.size() + 1) as f64],
            &["Connection density", "Hierarchy"].map(|key| numbers(&indices[key])[0]),
            1e-12,
        );
        assert_eq!(structure.complexity, indices["Complexity (R/T)"].as_f64());
        let degrees: Vec<_> = (0..3)
            .flat_map(|at| {
                structure.concepts.iter().map(move |concept| {
                    [concept.in_degree, concept.out_degree, concept.centrality][at]
                })
            })
            .collect();
        assert_close(
            &degrees,
            &["Indegree", "Outdegree", "Centrality"]
                .map(|key| numbers(&case["concept_indices"][key]))
                .concat(),
            1e-12,
        );
        let settings = fcm_core::Preset::Fcmapper.settings();
        let (simulator, run) = (Simulator::new(&map, &settings).unwrap(), &case["scenario"]);
        assert_close(&simulator.baseline().state, &numbers(&run["baseline"]), 1e-8);
        let scenario = Scenario::default()
            .clamp(numbers(&run["clamp_index"])[0] as usize, numbers(&run["clamp_value"])[0]);
        assert_close(
            &simulator.advance(&[scenario], 49).unwrap()[0],
            &numbers(&run["scenario"]),
            1e-12,
        );
    }
    let both = panel(["a", "b"].map(|key| map_of(vec![numbers(&all["combine"][key])])));
    assert_close(
        &dense(&both.aggregate(Pooling::default().with_other_absent()).unwrap())[0],
        &numbers(&all["combine"]["result"]),
        1e-12,
    );
    assert_eq!(all["combine"]["similarity"]["Jaccard"], Agreement::of(&both).shared_concepts[0][1]);
}
