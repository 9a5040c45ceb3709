//! Tests of groups, on panels whose truth is known.

use fcm_analysis::groups::{GroupComparison, GroupTest, PeopleMap};
use fcm_analysis::mentions::Accumulation;
use fcm_analysis::{Panel, Pooling};
use fcm_core::{Scenario, Settings};
use fcm_data::Random;
use rayon::prelude::*;

use crate::{assert_close, map_of, panel, random_weights};

fn grouped(people: Vec<Vec<f64>>, sizes: &[usize]) -> Panel {
    let mut panel = panel(people.into_iter().map(|weights| map_of(vec![weights])));
    let names = sizes.iter().enumerate().flat_map(|(group, &size)| vec![group.to_string(); size]);
    panel.set_groups(&names.collect::<Vec<_>>()).unwrap();
    panel
}

/// Each draws each true edge with this chance, and gets its weight right to within 0.2.
fn people(truth: &[f64], count: usize, chance: f64, random: &mut Random) -> Vec<Vec<f64>> {
    let mut drawn = |weight: f64| {
        if weight != 0.0 && random.uniform() < chance {
            weight + 0.2 * random.normal()
        } else {
            0.0
        }
    };
    (0..count).map(|_| truth.iter().map(|&weight| drawn(weight)).collect()).collect()
}

fn compare(
    panel: &Panel,
    permutations: usize,
    pooling: Pooling,
    scenarios: &[Scenario],
) -> GroupComparison {
    GroupTest { permutations, pooling }.run(panel, &Settings::default(), scenarios).unwrap()
}

fn share_of_panels<const N: usize>(
    count: u64,
    holds: impl Fn(&mut Random, u64) -> [bool; N] + Sync,
) -> [f64; N] {
    let all: Vec<_> = (0..count)
        .into_par_iter()
        .map(|number| holds(&mut Random::branch(7, number), number))
        .collect();
    std::array::from_fn(|at| all.iter().filter(|found| found[at]).count() as f64 / count as f64)
}

#[test]
fn without_a_true_difference_one_panel_in_twenty_shows_one() {
    let rates = share_of_panels(500, |random, number| {
        let sizes = [&[15, 15][..], &[6, 20], &[8, 5, 11]][number as usize % 3];
        let (truth, chance) = (random_weights(10, 0.3, random), [1.0, 0.3][number as usize % 2]);
        let panel = grouped(people(&truth, sizes.iter().sum(), chance, random), sizes);
        let found = compare(&panel, 399, Pooling::default(), &[Scenario::default().clamp(0, 1.0)]);
        let flags = |all: &[fcm_analysis::groups::Contrast]| {
            all.iter().any(|found| found.p.is_some_and(|p| p <= 0.05))
        };
        [
            found.p.unwrap() <= 0.05,
            flags(&found.edges),
            flags(&found.named) || flags(&found.centrality),
            flags(&found.results[0]),
        ]
    });
    println!("overall, edges, concepts, results: {rates:?}");
    assert!(
        (0.03..=0.07).contains(&rates[0]) && rates[1..].iter().all(|&rate| rate <= 0.07),
        "{rates:?}"
    );
}

#[test]
fn a_planted_difference_is_found_with_its_edge() {
    for density in [0.25, 1.0] {
        let [rate] = share_of_panels(200, |random, _| {
            let mut truth = random_weights(10, density, random);
            truth[1] = 0.2;
            let mut all = people(&truth, 30, 1.0, random);
            all[15..].iter_mut().for_each(|weights| weights[1] += 0.4);
            let panel = grouped(all, &[15, 15]);
            let edge =
                panel.edges().iter().position(|edge| (edge.from, edge.to) == (0, 1)).unwrap();
            let found = compare(&panel, 399, Pooling::default(), &[]);
            [found.p.unwrap() <= 0.05 && found.edges[edge].p.unwrap() <= 0.05]
        });
        println!("density {density}: {rate}");
        assert!(rate >= 0.9, "{rate}");
    }
}

/// With one edge, the test is that of the F ratio over all ways to deal the people, which this counts.
#[test]
fn p_is_the_share_of_all_dealings_that_differ_as_much() {
    let weights = [0.9, 0.0, 0.6, 0.5, 0.0, 0.4, 0.1, 0.3, 0.2, 0.0];
    for (sizes, pooling) in [
        (&[4, 6][..], Pooling::default()),
        (&[4, 3, 3], Pooling::default()),
        (&[4, 3, 3], Pooling::default().with_other_absent()),
    ] {
        let between = |groups: &[usize]| -> f64 {
            let of_group = |group| {
                let own = (0..10).filter(|&at| {
                    groups[at] == group && (pooling == Pooling::default() || weights[at] != 0.0)
                });
                own.clone().map(|at| weights[at]).sum::<f64>().powi(2) / own.count().max(1) as f64
            };
            (0..sizes.len()).map(of_group).sum()
        };
        let digits = |number: usize| {
            (0..10).map(|at| number / sizes.len().pow(at) % sizes.len()).collect::<Vec<_>>()
        };
        let fits = |groups: &Vec<usize>| {
            (0..sizes.len())
                .all(|at| groups.iter().filter(|&&group| group == at).count() == sizes[at])
        };
        let all: Vec<_> = (0..sizes.len().pow(10)).map(digits).filter(fits).collect();
        let observed = between(all.iter().find(|groups| groups.is_sorted()).unwrap());
        let exact = all.iter().filter(|groups| between(groups) >= observed - 1e-9).count() as f64
            / all.len() as f64;
        let found = compare(
            &grouped(weights.iter().map(|&weight| vec![weight]).collect(), sizes),
            40_000,
            pooling,
            &[],
        );
        assert_close(
            &[found.p.unwrap(), found.edges[0].p.unwrap()],
            &[exact; 2],
            4.0 * (exact / 40_000.0).sqrt(),
        );
    }
}

#[test]
fn a_group_of_one_is_shown_and_changes_no_test() {
    let random = &mut Random::new(3);
    let mut all = people(&random_weights(20, 0.5, random), 13, 0.6, random);
    let without = compare(&grouped(all.clone(), &[6, 7]), 999, Pooling::default(), &[]);
    all.push(all[0].iter().map(|weight| -weight).collect());
    let panel = grouped(all, &[6, 7, 1]);
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| compare(&panel, 999, Pooling::default(), &[]))
    };
    let with = on_threads(1);
    assert!(with == on_threads(3) && with.p == without.p && with.edges[0].values.len() == 3);
    assert_eq!(compare(&grouped(vec![vec![0.5]; 4], &[3, 1]), 99, Pooling::default(), &[]).p, None);
}

#[test]
fn the_share_between_groups_is_that_of_a_hand_calculation() {
    let found = compare(
        &grouped([0.1, 0.3, 0.7, 0.9].map(|weight| vec![weight]).into(), &[2, 2]),
        99,
        Pooling::default(),
        &[],
    );
    assert_close(&[found.explained.unwrap()], &[0.36 / 0.4], 1e-6);
    assert_close(&found.edges[0].values, &[0.2, 0.8], 1e-12);
}

#[test]
fn maps_of_two_edges_keep_their_distances_in_the_plane() {
    let angles = [0.1_f64, 0.9, 2.0, 4.0];
    let found = PeopleMap::of(&panel(
        angles.map(|angle| map_of(vec![vec![0.0, angle.cos(), angle.sin(), 0.0]])),
    ))
    .unwrap();
    for (a, b) in [(0, 1), (0, 3), (1, 2), (2, 3)] {
        let ([x, y], [other_x, other_y]) = (found.points[a], found.points[b]);
        assert_close(
            &[(x - other_x).hypot(y - other_y), found.shown],
            &[2.0 * ((angles[b] - angles[a]) / 2.0).sin(), 1.0],
            1e-9,
        );
    }
}

#[test]
fn the_accumulation_curve_is_the_mean_over_all_subsets_of_maps() {
    // For each concept, a bit for each of five maps that names it.
    let concepts = [0b11111_u32, 0b00001, 0b01010, 0b10110, 0b00100, 0];
    let mean = |size| {
        let subsets: Vec<_> = (0..32_u32).filter(|subset| subset.count_ones() == size).collect();
        let named =
            subsets.iter().map(|subset| concepts.iter().filter(|&maps| maps & subset != 0).count());
        named.sum::<usize>() as f64 / subsets.len() as f64
    };
    let found = Accumulation::of(&concepts.map(|maps| maps.count_ones() as usize), 5);
    assert_close(&found.curve, &[1, 2, 3, 4, 5].map(mean), 1e-12);
    assert_eq!(found.next, 0.4);
}
