use fcm_core::{Map, Matrix, Preset, Scenario, Settings, Simulator};
use fcm_data::Random;
use fcm_learn::revise::{Expected, Obstacle, PROVED_FROM_STEP, Revised, Revision, Statement};
use fcm_learn::synthetic::map_with_causes;
use fcm_learn::{Bounds, Constraints, Error, Undrawn};

use crate::weights;

fn said(clamp: usize, concept: usize, expected: Expected) -> Statement {
    Statement { scenario: Scenario::default().clamp(clamp, 1.0), concept, expected }
}

fn revised(map: &Map, statements: Vec<Statement>) -> Revised {
    Revision { statements, ..Revision::default() }.apply(map, &Settings::default()).unwrap()
}

fn change(map: &Map, settings: &Settings, clamp: usize, concept: usize) -> f64 {
    let simulator = Simulator::new(map, settings).unwrap();
    simulator.run(&Scenario::default().clamp(clamp, 1.0)).unwrap().change_from(simulator.baseline())
        [concept]
}

/// Rain helps the harvest, and the pests that harm it. Nothing reaches the tax.
fn farm() -> Map {
    Map::from_rows(
        ["Rain", "Pests", "Harvest", "Tax"],
        &[[0.0, 0.9, 0.1, 0.0], [0.0, 0.0, -0.9, 0.0], [0.0; 4], [0.0, 0.0, -0.2, 0.0]],
    )
    .unwrap()
}

fn between(low: f64, high: f64) -> Bounds {
    Bounds::new(low, high).unwrap()
}

#[test]
fn true_changes_for_half_of_the_pairs_also_mend_the_other_half() {
    let (truth, settings) = (map_with_causes(8, 3, 1).unwrap(), Settings::default());
    let sketch = Map::unnamed(
        truth.crisp_lags().unwrap()[0].map(|weight| 0.5_f64.copysign(weight)).unwrap(),
    )
    .unwrap();
    let pairs: Vec<_> = Random::new(1)
        .permutation(64)
        .into_iter()
        .map(|pair| (pair / 8, pair % 8))
        .filter(|(a, b)| a != b)
        .collect();
    let true_change =
        |&(clamp, concept): &(usize, usize)| change(&truth, &settings, clamp, concept);
    let statement = |pair: &(usize, usize)| {
        said(pair.0, pair.1, Expected::ChangesBy(Bounds::exactly(true_change(pair)).unwrap()))
    };
    let found = revised(&sketch, pairs[..28].iter().map(statement).collect());
    let rmse = |map: &Map, pairs: &[(usize, usize)]| {
        fcm_data::numeric::root_mean_square(
            pairs.iter().map(|pair| change(map, &settings, pair.0, pair.1) - true_change(pair)),
        )
    };
    assert!(
        rmse(&found.map, &pairs[..28]) < 0.0008
            && found.verdicts.iter().all(|verdict| verdict.is_met)
    );
    assert!(rmse(&found.map, &pairs[28..]) < 0.8 * rmse(&sketch, &pairs[28..]));
    assert!(
        weights(&found.map)
            .iter()
            .zip(weights(&sketch))
            .all(|(&now, was)| now * was >= 0.0 && (was != 0.0 || now == 0.0) && now.abs() <= 1.0)
    );
}

#[test]
fn a_statement_is_met_by_a_small_edit_of_what_bears_on_it_and_one_that_holds_by_none() {
    let found = revised(&farm(), vec![said(0, 2, Expected::Rises)]);
    let edit = found.edits[0];
    assert!(
        change(&found.map, &Settings::default(), 0, 2) > 0.0
            && (edit.from, edit.to) == (0, 2)
            && edit.after < 0.25,
        "{found:?}"
    );
    assert!(found.edits.iter().all(|edit| edit.from != 3));
    let kept =
        revised(&farm(), vec![said(0, 2, Expected::Falls), said(0, 1, Expected::MovesMoreThan(2))]);
    assert!(
        kept.edits.is_empty()
            && weights(&kept.map) == weights(&farm())
            && kept.verdicts.iter().all(|verdict| verdict.was_met)
    );
}

#[test]
fn what_cannot_hold_is_named_and_costs_no_edit() {
    let cases = [
        (said(0, 0, Expected::Falls), Obstacle::Held),
        (said(0, 3, Expected::Rises), Obstacle::NoPath),
        (said(0, 1, Expected::Falls), Obstacle::OtherSign),
        (said(0, 2, Expected::Ends(between(1.5, 2.0))), Obstacle::OutOfRange),
        (said(3, 2, Expected::ChangesBy(between(-0.9, -0.8))), Obstacle::NotFound),
    ];
    for (statement, obstacle) in cases {
        let found = revised(&farm(), vec![statement]);
        assert_eq!((found.verdicts[0].obstacle, found.edits.len()), (Some(obstacle), 0));
    }
    let found = revised(&farm(), vec![said(0, 2, Expected::Rises), said(0, 2, Expected::Falls)]);
    assert_eq!(
        [0, 1].map(|at| found.verdicts[at].obstacle),
        [Some(Obstacle::Contradicts(1)), None]
    );
}

#[test]
fn bounds_new_edges_and_other_tools_settings_are_honoured() {
    for preset in ["mental-modeler", "fcmpy", "fcmconfr", "default"] {
        let (settings, statements) =
            (preset.parse::<Preset>().unwrap().settings(), vec![said(3, 1, Expected::Rises)]);
        let constraints = Constraints::default().edge(0, 2, Bounds::exactly(0.1).unwrap()).edge(
            3,
            1,
            between(0.0, 0.01),
        );
        let found =
            Revision { statements, constraints, undrawn: Undrawn::Free, ..Revision::default() }
                .apply(&farm(), &settings)
                .unwrap();
        let (matrix, verdict) = (found.map.crisp_lags().unwrap()[0], found.verdicts[0]);
        assert!(
            matrix.get(0, 2) == 0.1
                && (0.0..=0.01).contains(&matrix.get(3, 1))
                && (0..4).all(|at| matrix.get(at, at) == 0.0)
        );
        assert!(
            verdict.is_met && (verdict.after - change(&found.map, &settings, 3, 1)).abs() < 1e-12,
            "{preset}: {found:?}"
        );
    }
}

#[test]
fn proved_targets_hold_every_sampled_run_at_late_steps() {
    let (blank, settings) =
        (Map::unnamed(Matrix::sparse(8, []).unwrap()).unwrap(), Settings::default());
    for seed in 1..=5 {
        let mut random = Random::new(seed);
        let centres: Vec<_> = (0..8).map(|_| 0.5 + 0.2 * random.signed()).collect();
        let targets = |width: f64| {
            centres
                .iter()
                .map(|centre| between(centre - width / 2.0, centre + width / 2.0))
                .enumerate()
                .collect()
        };
        let revision = |width| Revision {
            targets: targets(width),
            undrawn: Undrawn::Free,
            ..Revision::default()
        };
        let found = revision(0.3).apply(&blank, &settings).unwrap();
        assert!(found.proofs.iter().all(|proof| proof.is_proved), "{seed}: {:?}", found.proofs);
        // Half of the starts lie in corners, where the runs go furthest.
        let mut start = |run: usize| {
            (0..8).fold(Scenario::default(), |start, at| {
                start.set(
                    at,
                    if run.is_multiple_of(2) { random.uniform() } else { random.uniform().round() },
                )
            })
        };
        let (starts, simulator): (Vec<_>, _) =
            ((0..2000).map(&mut start).collect(), Simulator::new(&found.map, &settings).unwrap());
        for state in [PROVED_FROM_STEP, 57]
            .into_iter()
            .flat_map(|steps| simulator.advance(&starts, steps).unwrap())
        {
            assert!((0..8).all(|at| found.proofs[at].range.contains(state[at])
                && (state[at] - centres[at]).abs() <= 0.15));
        }
        assert!(
            matches!(revision(0.15).apply(&blank, &settings), Err(Error::ImpossibleTarget { concept, .. }) if concept == "1")
        );
        let narrow = Revision {
            starts: (0..8).map(|at| (at, between(0.4, 0.6))).collect(),
            ..revision(0.15)
        };
        assert!(
            narrow.apply(&blank, &settings).unwrap().proofs.iter().all(|proof| proof.is_proved)
        );
    }
}

#[test]
fn a_target_that_the_edges_cannot_reach_is_not_proved() {
    let found = Revision { targets: vec![(3, between(0.7, 1.0))], ..Revision::default() }
        .apply(&farm(), &Settings::default())
        .unwrap();
    let range = found.proofs[0].range;
    assert!(
        !found.proofs[0].is_proved
            && found.edits.is_empty()
            && (range.low() - 0.4).abs() + (range.high() - 0.6).abs() < 1e-9,
        "{found:?}"
    );
}
