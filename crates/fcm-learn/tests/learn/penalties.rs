//! Which edges the regressions keep, and how sure those are.

use fcm_core::{Map, Matrix};
use fcm_data::Random;
use fcm_learn::regression::{AdaptiveLoss, ElasticNet, MinimaxConcave, Ridge};
use fcm_learn::{Learner, Series, Setup, learn};

use crate::{fitted, runs, unscaled, weights};

/// Each concept has three causes, with magnitudes from 0.2 to 1.
fn generated(size: usize, seed: u64) -> Map {
    let (mut random, mut edges) = (Random::new(seed), Vec::new());
    for to in 0..size {
        let first = 1 + random.below(size - 3);
        edges.extend((first..first + 3).map(|step| {
            ((to + step) % size, to, (0.2 + 0.8 * random.uniform()).copysign(random.signed()))
        }));
    }
    Map::unnamed(Matrix::sparse(size, edges).unwrap()).unwrap()
}

/// How many true edges are missed, how many false ones kept, and the mean error of a weight.
fn compare(truth: &Map, found: &Map) -> (usize, usize, f64) {
    let pairs: Vec<_> = weights(truth).into_iter().zip(weights(found)).collect();
    let missed = pairs.iter().filter(|(truth, found)| *truth != 0.0 && *found == 0.0).count();
    let invented = pairs.iter().filter(|(truth, found)| *truth == 0.0 && *found != 0.0).count();
    (missed, invented, pairs.iter().map(|(a, b)| (a - b).abs()).sum::<f64>() / pairs.len() as f64)
}

#[test]
fn the_default_keeps_the_true_edges_of_200_noisy_steps() {
    let missed = |seed| {
        let (map, setup) = (generated(10, seed), Setup::default());
        compare(
            &map,
            &learn(&runs(&map, &setup, 50, 4, 0.01), &setup, &Ridge::default()).unwrap().fit.map,
        )
        .0
    };
    assert!((0..10).map(missed).sum::<usize>() <= 300 * 3 / 100);
}

#[test]
fn the_concave_penalty_keeps_far_fewer_false_edges_than_the_lasso() {
    let (map, setup) = (generated(40, 1), unscaled());
    let series = runs(&map, &setup, 40, 3, 0.01);
    let (concave, lasso) = (
        fitted(&MinimaxConcave::default(), &series, &setup),
        fitted(&ElasticNet::LASSO, &series, &setup),
    );
    let (concave, lasso) = (compare(&map, &concave.map), compare(&map, &lasso.map));
    assert!(
        concave.0 == 0 && 5 * concave.1 < lasso.1 && 2.0 * concave.2 < lasso.2,
        "{concave:?} {lasso:?}"
    );
}

#[test]
fn the_adaptive_loss_resists_wrong_values_and_costs_little_without() {
    let (map, setup, mut random) = (generated(10, 2), unscaled(), Random::new(2));
    let clean = runs(&map, &setup, 100, 3, 0.01);
    let mut spoil =
        |value: &f64| if random.uniform() < 0.02 { 0.02 + 0.96 * random.uniform() } else { *value };
    let spoilt = Series::from_runs(
        clean.names(),
        clean.runs().iter().map(|run| run.values.iter().map(&mut spoil).collect()),
    )
    .unwrap();
    let error =
        |learner: &dyn Learner, series| compare(&map, &fitted(learner, series, &setup).map).2;
    let (adaptive, plain) =
        (AdaptiveLoss { penalty: None, prunes: false }, Ridge { penalty: None, prunes: false });
    assert!(3.0 * error(&adaptive, &spoilt) < error(&plain, &spoilt));
    assert!(error(&adaptive, &clean) < 1.15 * error(&plain, &clean));
}

#[test]
fn true_edges_are_sure_and_chance_ones_are_not() {
    let (map, setup) = (generated(8, 3), Setup { resamples: 50, ..unscaled() });
    let fit =
        learn(&runs(&map, &setup, 100, 3, 0.01), &setup, &Ridge { penalty: None, prunes: false })
            .unwrap()
            .fit;
    let shares = weights(&map)
        .into_iter()
        .enumerate()
        .map(|(at, truth)| (truth != 0.0, fit.confidence[0].get(at / 8, at % 8)));
    let (real, chance): (Vec<_>, Vec<_>) = shares.partition(|(is_real, _)| *is_real);
    assert!(real.iter().all(|&(_, share)| share > 0.95));
    assert!(chance.iter().map(|(_, share)| share).sum::<f64>() / (chance.len() as f64) < 0.25);
}
