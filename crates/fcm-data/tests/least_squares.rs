//! Each solver is held to the conditions that define its optimum.

use faer::Mat;
use fcm_data::Bounds;
use fcm_data::numeric::{
    ElasticNetSolver, Quadratic, RidgeSolver, bayesian_ridge, gram, product, pseudoinverse,
};
use fcm_data::numeric::{
    Moments, PenaltySearch, Standard, add_gram, solve_ridge, validation_blocks,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn noise(rows: usize, columns: usize, seed: f64) -> Mat<f64> {
    Mat::from_fn(rows, columns, |i, j| {
        ((i * columns + j) as f64 * 12.9898 + seed).sin() * 43_758.545_3 % 1.0
    })
}

/// No coefficient can move, within its bounds, in a direction that lowers the cost.
fn assert_optimal(
    gram: &Mat<f64>,
    cross: &[f64],
    net: ElasticNetSolver,
    bounds: &[Bounds],
    found: &[f64],
) {
    for (at, &coefficient) in found.iter().enumerate() {
        let (l1, l2) = if net.spared == Some(at) { (0.0, 0.0) } else { (net.l1, net.l2) };
        let slope = (0..found.len()).map(|j| gram[(at, j)] * found[j]).sum::<f64>() - cross[at]
            + l2 * coefficient;
        let (up, down) = (
            slope + if coefficient >= 0.0 { l1 } else { -l1 },
            -slope + if coefficient <= 0.0 { l1 } else { -l1 },
        );
        assert!(bounds[at].contains(coefficient));
        assert!(
            (coefficient == bounds[at].high() || up > -1e-6)
                && (coefficient == bounds[at].low() || down > -1e-6),
            "{at}: {found:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn bounded_ridge_and_elastic_net_are_optimal(
        seed in 0.0..100.0,
        kinds in prop::collection::vec(0..9_usize, 12),
        rows in 8..40_usize,
        penalty in 0.001..0.3,
        spared in prop::option::of(0..12_usize),
    ) {
        let some = [Bounds::ZERO, Bounds::POSITIVE, Bounds::NEGATIVE, Bounds::new(0.1, 0.2).unwrap()];
        let bounds: Vec<_> = kinds.iter().map(|&kind| some.get(kind).copied().unwrap_or(Bounds::FREE)).collect();
        let (x, y) = (noise(rows, 12, seed), noise(rows, 1, -seed));
        let share = faer::Scale((rows as f64).recip());
        let (gram, cross) = (gram(x.as_ref()) * share, product(x.transpose(), y.as_ref()) * share);
        let (ridge, target_moments) = (RidgeSolver::new(gram.as_ref(), penalty).unwrap(), cross.col_as_slice(0));
        let as_net = ElasticNetSolver { l1: 0.0, l2: penalty, spared, tolerance: 1e-7 };

        let mut found = ridge.solve(cross.as_ref()).col_as_slice(0).to_vec();
        spared.into_iter().for_each(|input| ridge.spare(input, &mut found));
        assert_optimal(&gram, target_moments, as_net, &[Bounds::FREE; 12], &found);
        ridge.quadratic(target_moments, spared).confine(&bounds, &mut found).unwrap();
        assert_optimal(&gram, target_moments, as_net, &bounds, &found);
        let direct = Quadratic::new(gram.as_ref(), target_moments, penalty, spared).solve(&bounds).unwrap();
        assert_optimal(&gram, target_moments, as_net, &bounds, &direct);

        let net = ElasticNetSolver { l1: penalty / 5.0, l2: 0.01, ..as_net };
        net.solve(gram.as_ref(), target_moments, &bounds, &mut found);
        assert_optimal(&gram, target_moments, net, &bounds, &found);
    }
}

#[test]
fn split_products_equal_whole_ones() {
    let x = noise(900, 810, 1.0);
    assert!((gram(x.as_ref()) - x.transpose() * &x).norm_max() < 1e-10);
    assert!((product(x.as_ref(), x.transpose()) - &x * x.transpose()).norm_max() < 1e-10);
}

#[test]
fn the_pseudoinverse_shares_a_weight_between_twins() {
    let (x, y) = (faer::mat![[1.0, 1.0], [2.0, 2.0]], faer::mat![[3.0], [6.0]]);
    let found = pseudoinverse(x.as_ref(), y.as_ref(), 1e-13).unwrap();
    assert!((found - faer::mat![[1.5], [1.5]]).norm_max() < 1e-14);
}

#[test]
fn bayesian_ridge_matches_scikit_learn() {
    let x = Mat::from_fn(20, 3, |i, j| ((i * (j + 2)) as f64).sin());
    let y = Mat::from_fn(20, 1, |i, _| x[(i, 0)] - 0.5 * x[(i, 1)] + (7.0 * i as f64).cos());
    let share = faer::Scale(0.05);
    let (gram, cross) = (gram(x.as_ref()) * share, product(x.transpose(), y.as_ref()) * share);
    let (found, _) =
        bayesian_ridge(gram.as_ref(), cross.as_ref(), &[y.squared_norm_l2() / 20.0], 20).unwrap();
    // BayesianRidge(fit_intercept=False, tol=1e-14) of version 1.9.1.
    assert!(
        (found - faer::mat![[0.8658128847], [-0.4248259589], [0.0087653955]]).norm_max() < 1e-8
    );
}

#[test]
fn an_intercept_that_is_not_penalised_is_the_same_as_centring() {
    // y = 2x + 1 on x = 0, 1, 2, whose variance is 2/3. A penalty of as much halves the slope.
    let (rows, mut sums) = (faer::mat![[0., 1., 1.], [1., 3., 1.], [2., 5., 1.]], Mat::zeros(3, 3));
    add_gram(sums.as_mut(), rows.as_ref());
    let (centred, means) = Moments::centred(sums.as_ref(), &[1.0]);
    assert_eq!((means, centred.rows), (vec![1.0, 3.0], 3));
    assert!((centred.ridge(2.0 / 3.0).unwrap()[(0, 0)] - 1.0).abs() < 1e-12);

    let (gram, cross) = (faer::mat![[5.0, 0.0], [3.0, 3.0]], faer::mat![[13.0], [9.0]]);
    let found = solve_ridge(gram.as_ref(), cross.as_ref(), 2.0, 1).unwrap();
    assert!((found - faer::mat![[1.0], [2.0]]).norm_max() < 1e-12);
}

#[test]
fn validation_keeps_runs_whole_and_takes_the_first_best_penalty() {
    assert_eq!(validation_blocks(7, 2, &[]), [0..3, 3..7]);
    assert_eq!(validation_blocks(7, 2, &[0, 4, 7]), [0..4, 4..7]);
    let errors = [f64::NAN, 1.0, 1.0, 2.0, 3.0];
    let search = PenaltySearch::over(&[5.0, 4.0, 3.0, 2.0, 1.0], &|at| errors[at]);
    assert_eq!((search.best(), search.worse_in_a_row()), (Some(1), 2));
}

#[test]
fn both_ways_to_standardise_agree_and_survive_a_constant() {
    let (mut column, expected) = ([1.0, 5.0], Standard { mean: 3.0, deviation: 2.0 });
    assert_eq!(Standard::of(column.into_iter()), expected);
    assert_eq!((Standard::apply_to(&mut column, None), column), (expected, [-1.0, 1.0]));
    assert_eq!(Standard::of([-7.1; 9].into_iter()), Standard { mean: -7.1, deviation: 7.1 });
}
