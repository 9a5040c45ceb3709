use faer::linalg::solvers::Solve;
use faer::{Mat, MatRef, Side};
use fcm_data::Random;
use fcm_efs::Rls;

use crate::assert_close;

#[test]
fn one_step_gives_the_outer_product() {
    let mut rls = Rls::new(2, 1, 10.0);
    rls.update(&[1.0, 1.0], &[1.0], 1.0);
    assert_close(
        rls.covariance(),
        &[110.0, -100.0, -100.0, 110.0].map(|entry| entry / 21.0),
        1e-14,
    );
}

#[test]
fn it_solves_the_weighted_and_forgetting_ridge_problem() {
    let mut random = Random::new(1);
    for (size, forgetting) in (1..=13).flat_map(|size| [(size, 1.0), (size, 0.99)]) {
        let mut rls = Rls::new(size, 2, 10.0);
        let (mut gram, mut cross) =
            (Mat::<f64>::identity(size, size) * 0.1, Mat::<f64>::zeros(size, 2));
        for _ in 0..200 {
            let terms: Vec<_> = (0..size).map(|_| random.normal()).collect();
            let (targets, weight) = ([random.normal(), terms[0]], random.uniform());
            rls.forget(forgetting);
            rls.update(&terms, &targets, weight);
            gram = Mat::from_fn(size, size, |a, b| {
                forgetting * gram[(a, b)] + weight * terms[a] * terms[b]
            });
            cross = Mat::from_fn(size, 2, |a, b| {
                forgetting * cross[(a, b)] + weight * terms[a] * targets[b]
            });
        }
        let direct = gram.llt(Side::Lower).unwrap().solve(&cross);
        rls.coefficients()
            .enumerate()
            .for_each(|(at, row)| assert_close(row, direct.col_as_slice(at), 1e-10));
    }
}

#[test]
fn silence_under_forgetting_does_not_wind_the_covariance_up() {
    let (mut rls, mut random) = (Rls::new(3, 1, 1000.0), Random::new(2));
    for row in 0..20_500 {
        let x = if row < 20_000 { 0.0 } else { random.normal() };
        rls.forget(0.95);
        // The last term never speaks, and must not stop the others from forgetting.
        rls.update(&[1.0, x, 0.0], &[if row < 20_200 { x } else { -3.0 * x }], 1.0);
        assert!(rls.covariance().iter().all(|entry| entry.abs() <= 2000.0));
    }
    assert_close(rls.coefficients().next().unwrap(), &[0.0, -3.0, 0.0], 1e-4);
}

#[test]
fn a_million_updates_keep_the_covariance_symmetric_and_positive() {
    for forgetting in [1.0, 0.98] {
        let (mut rls, mut random) = (Rls::new(4, 1, 1000.0), Random::new(3));
        for _ in 0..1_000_000 {
            let (a, b) = (random.signed(), random.signed());
            rls.forget(forgetting);
            rls.update(
                &[1.0, a, 100.0 * b, a + 1e-3 * random.signed()],
                &[a - b],
                random.uniform(),
            );
        }
        let covariance = MatRef::from_row_major_slice(rls.covariance(), 4, 4);
        assert!(covariance == covariance.transpose() && covariance.llt(Side::Lower).is_ok());
        assert!((rls.coefficients().next().unwrap()[2] + 0.01).abs() < 1e-6);
    }
}
