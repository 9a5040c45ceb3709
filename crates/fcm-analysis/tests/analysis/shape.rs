use fcm_analysis::structure::{ConceptRole, Structure};
use fcm_analysis::walks::{MAX_LOOPS, loops, loops_through, paths_of_change, strongest_paths};
use fcm_data::Random;

use crate::{assert_close, map_of, random_weights};

/// The gain of every way on from a path to `end`, by brute force.
fn gains(weights: &[f64], path: &[usize], end: usize, least: usize) -> Vec<f64> {
    let (size, last) = (weights.len().isqrt(), path[path.len() - 1]);
    let onward = |next: usize| match weights[last * size + next] {
        0.0 => Vec::new(),
        weight if next == end => vec![weight],
        _ if path.contains(&next) => Vec::new(),
        weight => gains(weights, &[path, &[next]].concat(), end, least)
            .iter()
            .map(|gain| gain * weight)
            .collect(),
    };
    let mut all: Vec<_> = (least..size).flat_map(onward).collect();
    all.sort_by(|a, b| b.abs().total_cmp(&a.abs()));
    all
}

#[test]
fn loops_and_paths_equal_those_of_brute_force() {
    let mut random = Random::new(1);
    for _ in 0..50 {
        let weights = random_weights(6, 0.5, &mut random);
        let (map, mut all) = (
            map_of(vec![weights.clone()]),
            (0..6).flat_map(|first| gains(&weights, &[first], first, first)).collect::<Vec<_>>(),
        );
        all.sort_by(|a, b| b.abs().total_cmp(&a.abs()));
        let found = loops(&map).unwrap();
        assert_eq!(
            (found.balancing, found.up_to),
            (all.iter().filter(|&&gain| gain < 0.0).count(), None)
        );
        assert_close(
            &found.strongest.iter().map(|walk| walk.gain).collect::<Vec<_>>(),
            &all[..all.len().min(100)],
            1e-12,
        );
        let sorted = |mut gains: Vec<f64>| {
            gains.sort_by(f64::total_cmp);
            gains
        };
        let through = loops_through(&map, 3).unwrap().strongest;
        assert!(through.iter().all(|walk| walk.concepts[0] == 3));
        let through = sorted(through.iter().map(|walk| walk.gain).collect());
        assert_close(&through, &sorted(gains(&weights, &[3], 3, 0)), 1e-12);
        let (found, all) = (strongest_paths(&map, 0, 5, 4).unwrap(), gains(&weights, &[0], 5, 0));
        assert_close(
            &found.iter().map(|walk| walk.gain).collect::<Vec<_>>(),
            &all[..all.len().min(4)],
            1e-12,
        );
    }
}

#[test]
fn a_change_comes_by_paths_that_pass_no_held_concept() {
    // 0 acts on 3 directly, and more strongly through 1. 2 acts on 3 too.
    let mut weights = vec![0.0; 16];
    (weights[1], weights[3], weights[4 + 3], weights[8 + 3]) = (1.0, 0.2, 0.9, -0.5);
    let map = map_of(vec![weights]);
    let paths = |held: &[(usize, f64)]| -> Vec<_> {
        let found = paths_of_change(&map, held, 3, 5).unwrap();
        found.into_iter().map(|path| path.concepts).collect()
    };
    assert_eq!(paths(&[(0, 0.5)]), [vec![0, 1, 3], vec![0, 3]]);
    assert_eq!(paths(&[(0, 0.5), (1, 0.0), (2, 0.1)]), [vec![0, 3], vec![2, 3]]);
    assert_eq!(paths(&[(0, 0.1), (1, 0.0), (2, 0.5)]), [vec![2, 3], vec![0, 3]]);
    assert!(paths(&[(0, 0.5), (3, 0.2)]).is_empty());
}

#[test]
fn the_loops_of_a_full_map_are_counted_up_to_a_length() {
    let map = map_of(vec![vec![1.0; 900]]);
    let found = loops(&map).unwrap();
    assert_eq!((found.reinforcing, found.up_to), (30 + 435 + 30 * 29 * 28 / 3, Some(3)));
    assert!(found.reinforcing < MAX_LOOPS && strongest_paths(&map, 0, 1, 10).unwrap().len() == 10);
}

#[test]
fn indices_match_a_hand_calculation() {
    let order =
        Structure::of(&map_of(vec![(0..25).map(|at| f64::from(at % 5 > at / 5)).collect()]))
            .unwrap();
    assert_close(
        &[order.hierarchy, order.density, order.complexity.unwrap()],
        &[1.0, 0.4, 1.0],
        1e-15,
    );
    // Two equally short ways lead from the first concept to the last.
    let diamond = Structure::of(&map_of(vec![vec![
        0.0, 0.5, -0.5, 0.1, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0,
    ]]))
    .unwrap();
    assert_close(
        &[diamond.concepts[1].betweenness, diamond.concepts[0].closeness],
        &[0.5 / 6.0, (1.0 + 1.0 / 3.0) / 3.0],
        1e-15,
    );
    assert_eq!(
        diamond.concepts.iter().map(|concept| concept.role).collect::<Vec<_>>(),
        [ConceptRole::Driver, ConceptRole::Ordinary, ConceptRole::Ordinary, ConceptRole::Receiver]
    );
}
