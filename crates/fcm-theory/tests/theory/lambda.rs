use fcm_core::{Concept, Map, Matrix, Weights};
use fcm_theory::{MAX_LAMBDA, auto_lambda, near_linear_lambda, safe_lambda};

use crate::{assert_close, pair, settings, unnamed};

#[test]
fn the_estimate_sums_incoming_weights_and_drops_no_row() {
    let estimates = |map: &Map| {
        ["sigmoid", "tanh"].map(|activation| {
            near_linear_lambda(map, &settings("classic", activation, 1.0)).unwrap().unwrap()
        })
    };
    let three_causes = unnamed(&[[0., 0., 0., 1.], [0., 0., 0., 1.], [0., 0., 0., 1.], [0.; 4]]);
    assert_close(&estimates(&three_causes), &[1.317 / (3.0 * 0.789), 1.0 / 3.0], 1e-12);
    assert_close(&estimates(&pair(-0.5)), &[1.317 / (0.5 * 0.789), 2_f64.sqrt()], 1e-12);
    let cancelling = unnamed(&[[0.0, 1.0, -1.0], [0.1, 0.0, 0.0], [0.0, 0.1, 0.0]]);
    assert_close(&estimates(&cancelling), &[1.317 / (1.1 * 0.789), 2.02_f64.sqrt().recip()], 1e-12);
}

#[test]
fn the_safe_value_follows_the_rule() {
    // For a symmetric pair, the bound from its largest eigenvalue is exact.
    let cases = [
        ("classic", "sigmoid", 4.0 / 0.5),
        ("classic", "tanh", 1.0 / 0.5),
        ("extended", "tanh", 1.0 / 1.5),
        ("rescaled", "sigmoid", 4.0 / 3.0),
        ("quasi", "sigmoid", 4.0 / (0.8 * 0.5)),
    ];
    for (rule, activation, limit) in cases {
        let safe = safe_lambda(&pair(0.5), &settings(rule, activation, 7.0)).unwrap().unwrap();
        assert!(0.997 * limit < safe && safe < limit, "{rule}, {activation}: {safe}");
    }
    let extended = settings("extended", "tanh", 1.0);
    assert_eq!(auto_lambda(&pair(0.2), &extended).unwrap(), Some(0.832));
}

#[test]
fn uncertain_weights_are_averaged_for_the_estimate_and_not_for_safety() {
    let parts =
        [0.0, 1.0].map(|weight| Matrix::from_rows(&[[0.0, weight], [weight, 0.0]]).unwrap());
    let map =
        Map::new(Concept::numbered(["A", "B"]), vec![Weights::from_parts(parts.into()).unwrap()])
            .unwrap();
    let tanh = settings("classic", "tanh", 1.0);
    assert_close(&[near_linear_lambda(&map, &tanh).unwrap().unwrap()], &[2_f64.sqrt()], 1e-12);
    assert_eq!(safe_lambda(&map, &tanh).unwrap(), Some(0.999));
}

#[test]
fn maps_without_loops_and_activations_without_a_slope_get_sensible_answers() {
    let sigmoid = settings("classic", "sigmoid", 1.0);
    assert_eq!(auto_lambda(&pair(0.0), &sigmoid).unwrap(), Some(MAX_LAMBDA));
    assert_eq!(
        safe_lambda(&unnamed(&[[0.0, 1.0], [0.0, 0.0]]), &sigmoid).unwrap(),
        Some(MAX_LAMBDA)
    );
    assert_eq!(
        safe_lambda(&pair(0.0), &settings("rescaled", "sigmoid", 1.0)).unwrap(),
        Some(1.998)
    );
    assert_eq!(auto_lambda(&pair(1.0), &settings("classic", "step", 1.0)).unwrap(), None);
    assert!(safe_lambda(&pair(1e200), &sigmoid).unwrap() < Some(4e-200));
    for weight in [1e-300, 1e200] {
        assert!(
            auto_lambda(&pair(weight), &sigmoid)
                .unwrap()
                .is_some_and(|l| l > 0.0 && l <= MAX_LAMBDA)
        );
    }
}
