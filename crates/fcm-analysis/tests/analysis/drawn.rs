//! The tools for a drawn map without data, each against a calculation of its own.

use fcm_analysis::amounts::Amounts;
use fcm_analysis::consonance::StrongestWalks;
use fcm_analysis::sensitivity::DynamicImportance;
use fcm_analysis::{Panel, Pooling, Synonyms, reduction};
use fcm_core::activation::ExpNorm;
use fcm_core::rule::Classic;
use fcm_core::{Map, Scenario, Settings, Simulator};
use fcm_data::Random;

use crate::{assert_close, dense, map_of, random_settings, random_weights, settings};

fn amounts(map: &Map, pulse: f64) -> Amounts {
    let settings = Settings::new(Classic, ExpNorm::new(1.0));
    let (simulator, scenario) =
        (Simulator::new(map, &settings).unwrap(), Scenario::default().set(0, pulse));
    let run = simulator.run(&scenario).unwrap();
    Amounts::of(
        &vec![1.0; map.size()],
        &run,
        &simulator.trajectory(&scenario, run.steps).unwrap(),
        1e-9,
    )
}

/// The sums `s` solve `s (I - M) = a⁰`.
#[test]
fn linear_changes_sum_to_the_start_times_the_inverse() {
    let mut random = Random::new(1);
    for _ in 0..30 {
        let weights = random_weights(10, 0.6, &mut random);
        let found = amounts(&map_of(vec![weights.clone()]), 0.2);
        let start = (0..10).map(|to| {
            let size = (0..10).map(|from| weights[10 * from + to].abs()).sum::<f64>().max(1e-300);
            let passed =
                (0..10).map(|from| found.summed_change[from] * weights[10 * from + to] / size);
            found.summed_change[to] - passed.sum::<f64>()
        });
        assert_close(&start.collect::<Vec<_>>(), &[&[0.2][..], &[0.0; 9]].concat(), 1e-7);
        assert!(found.is_settled());
    }
}

#[test]
fn a_lasting_change_and_a_cycle_give_their_growth() {
    assert_close(&amounts(&map_of(vec![vec![0.5]]), 0.1).growth.unwrap(), &[0.1], 1e-12);
    let growth = amounts(&map_of(vec![vec![-0.5]]), 0.1).growth.unwrap();
    assert_close(&growth, &[(1.1_f64 * 0.9).sqrt() - 1.0], 1e-12);
}

#[test]
fn the_strongest_walks_are_those_of_a_search_step_by_step() {
    let mut random = Random::new(2);
    for _ in 0..30 {
        let weights = random_weights(6, 0.35, &mut random);
        let found = StrongestWalks::all(&map_of(vec![weights.clone()])).unwrap();
        for (cause, row) in found.iter().enumerate() {
            // For each concept, the greatest and least gain of the walks of the present length.
            let (mut now, mut best) = ([[0.0_f64; 2]; 6], [[0.0_f64; 2]; 6]);
            now[cause] = [1.0, 0.0];
            for _ in 0..13 {
                now = std::array::from_fn(|to| {
                    let gains =
                        (0..6).flat_map(|from| now[from].map(|gain| gain * weights[6 * from + to]));
                    gains.fold([0.0; 2], |[most, least], gain| [gain.max(most), gain.min(least)])
                });
                best = std::array::from_fn(|at| {
                    [best[at][0].max(now[at][0]), best[at][1].min(now[at][1])]
                });
            }
            let gains: Vec<_> =
                row.iter().flat_map(|walks| [walks.positive, walks.negative]).collect();
            assert_close(&gains, best.as_flattened(), 1e-12);
        }
    }
    let walks =
        StrongestWalks::all(&map_of(vec![vec![0.0, 0.8, -0.3, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0]]))
            .unwrap()[0][2];
    assert_close(
        &[walks.positive, walks.negative, walks.consonance(), walks.influence()],
        &[0.4, -0.3, 1.0 / 7.0, 0.4],
        1e-12,
    );
}

#[test]
fn shares_add_up_at_each_step_and_a_concept_without_effects_has_none() {
    let mut random = Random::new(3);
    for _ in 0..20 {
        let (mut settings, mut weights) =
            (random_settings(&mut random), random_weights(5, 0.7, &mut random));
        settings.conventions.start = Some(0.3);
        weights[20..].fill(0.0);
        let (map, plan) =
            (map_of(vec![weights]), DynamicImportance { steps: 4, starts: 5, orders: 3 });
        let start: Vec<_> = (0..5).map(|_| random.uniform()).collect();
        let simulator = Simulator::new(&map, &settings).unwrap();
        let moved =
            Scenario { starts: start.iter().copied().enumerate().collect(), ..Scenario::default() };
        let [with, without] =
            [moved, Scenario::default()].map(|run| simulator.trajectory(&run, 4).unwrap());
        for (step, shares) in (1..).zip(plan.shares(&map, &settings, &start).unwrap()) {
            let sums = (0..5).map(|effect| {
                shares.iter().skip(effect).step_by(5).sum::<f64>() + without[step][effect]
            });
            assert_close(&sums.collect::<Vec<_>>(), &with[step], 1e-12);
        }
        let found = plan.run(&map, &settings).unwrap().importance;
        assert_close(&[found.iter().sum(), found[4]], &[1.0, 0.0], 1e-12);
    }
}

#[test]
fn of_two_causes_the_stronger_is_as_much_more_important() {
    let map = map_of(vec![vec![0.0, 0.0, 0.3, 0.0, 0.0, -0.1, 0.0, 0.0, 0.0]]);
    let found =
        DynamicImportance::default().run(&map, &settings("classic", "sigmoid", 1.0)).unwrap();
    assert_close(&found.importance, &[0.75, 0.25, 0.0], 0.03);
    assert_eq!(found.by_step[0], found.importance);
}

#[test]
fn planted_clusters_are_found_and_merging_them_keeps_the_final_states() {
    let (mut random, mut squares) = (Random::new(4), [0.0; 2]);
    let mut found_all = 0;
    for _ in 0..20 {
        let wide = random_weights(5, 1.0, &mut random);
        let map = map_of(vec![
            (0..225).map(|at| wide[at / 45 * 5 + at % 15 / 3] + 0.05 * random.normal()).collect(),
        ]);
        let planted: Vec<Vec<_>> =
            (0..5).map(|group| (3 * group..3 * group + 3).collect()).collect();
        found_all +=
            usize::from(reduction::clusters(&map, reduction::USUAL_DISTANCE).unwrap() == planted);
        let names: Vec<Vec<_>> = planted
            .iter()
            .map(|group| group.iter().map(|&at| &map.labels()[at]).collect())
            .collect();
        let merged = Panel::new([("", map.clone())], &Synonyms::new(&names).unwrap()).unwrap();
        let summed = merged.aggregate(Pooling::default()).unwrap();
        let averaged = map_of(vec![dense(&summed)[0].iter().map(|weight| weight / 3.0).collect()]);
        let state =
            |map: &Map| Simulator::new(map, &Settings::default()).unwrap().baseline().state.clone();
        for (squares, reduced) in squares.iter_mut().zip([summed, averaged]) {
            let misses = state(&map)
                .chunks(3)
                .zip(state(&reduced))
                .map(|(members, level)| members.iter().sum::<f64>() / 3.0 - level)
                .collect::<Vec<_>>();
            *squares += misses.iter().map(|miss| miss * miss).sum::<f64>();
        }
    }
    let [summed, averaged] = squares.map(|squares| (squares / 100.0).sqrt());
    println!("{found_all} of 20 found; RMSE summed {summed:.4}, averaged {averaged:.4}");
    assert!(found_all >= 19 && summed < 0.002 && averaged > 0.08);
}

#[test]
fn concepts_of_a_sparse_map_are_not_alike_for_what_they_both_lack() {
    let mut weights = vec![0.0; 40 * 40];
    (1..40).for_each(|at| weights[40 * (at - 1) + at] = 0.8);
    assert!(
        reduction::clusters(&map_of(vec![weights]), reduction::USUAL_DISTANCE).unwrap().is_empty()
    );
}
