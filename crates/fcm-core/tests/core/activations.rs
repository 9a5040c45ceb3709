use fcm_core::activation::{self, GeneralisedSigmoid, Sigmoid, Tanh, Trivalent, UnitNorm};
use fcm_core::{Activation, Error, Named};

use crate::assert_close;

fn applied(activation: &dyn Activation, raw: &[f64]) -> Vec<f64> {
    let mut values = raw.to_vec();
    activation.apply(&mut values);
    values
}

fn smooth() -> [Box<dyn Activation>; 3] {
    let skewed = GeneralisedSigmoid { lambda: 1.5, offset: 0.1, skew: 0.15_f64.exp(), lower: -1.0 };
    [
        Box::new(Sigmoid { lambda: 2.5, offset: 0.3 }),
        Box::new(Tanh { lambda: 0.7, offset: -0.2 }),
        Box::new(skewed),
    ]
}

#[test]
fn derivatives_agree_with_finite_differences_and_inverses_undo() {
    let raw = [-3.0, -0.2, 0.0, 0.3, 1.7];
    for activation in smooth() {
        let at = |shift: f64| applied(&*activation, &raw.map(|x| x + shift));
        let expected: Vec<_> =
            at(1e-6).iter().zip(at(-1e-6)).map(|(a, b)| (a - b) / 2e-6).collect();
        let mut slopes = raw;
        activation.derivative(&mut slopes).unwrap();
        assert_close(&slopes, &expected, 1e-9);

        let mut values = at(0.0);
        activation.inverse(&mut values).unwrap();
        assert_close(&values, &raw, 1e-12);
    }
}

#[test]
fn slope_ranges_are_the_extremes_of_the_derivative() {
    for activation in smooth() {
        for (low, high) in [(-2.0, 1.0), (0.5, 2.0), (-3.0, -1.0)] {
            let mut slopes: Vec<_> =
                (0..=3000).map(|i| low + (high - low) * f64::from(i) / 3000.0).collect();
            activation.derivative(&mut slopes).unwrap();
            slopes.sort_by(f64::total_cmp);
            let (least, most) = activation.slope_range(low, high).unwrap();
            assert_close(&[least, most], &[slopes[0], slopes[3000]], 1e-9);
        }
    }
    let everywhere = Sigmoid::new(2.0).slope_range(f64::NEG_INFINITY, f64::INFINITY);
    assert_eq!(everywhere, Some((0.0, 0.5)));
    assert_eq!(Trivalent.slope_range(-1.0, 1.0), None);
}

#[test]
fn the_generalised_sigmoid_is_the_published_one() {
    let (lambda, h, q, v) = (2.0_f64, 0.3, 1.7_f64, 0.4);
    let raw = [-2.0, 0.0, 0.4, 3.0];
    let published = raw.map(|r: f64| (1.0 + q * (-lambda * (r - h)).exp()).powf(-1.0 / v));
    let ours = GeneralisedSigmoid { lambda, offset: h + q.ln() / lambda, skew: v, lower: 0.0 };
    assert_close(&applied(&ours, &raw), &published, 1e-14);
    assert_eq!(applied(&ours, &[-1e308, 1e308]), [0.0, 1.0]);
    assert_eq!(ours.slope_range(f64::NEG_INFINITY, f64::INFINITY).unwrap().0, 0.0);
}

#[test]
fn a_sum_that_is_zero_on_paper_is_a_tie() {
    assert_eq!(applied(&Trivalent, &[0.1 + 0.2 - 0.3, 1e-9, -1e-9]), [0.0, 1.0, -1.0]);
}

#[test]
fn unit_norm_survives_extreme_lengths() {
    for scale in [1e-300, 1.0, 1e300] {
        assert_close(&applied(&UnitNorm, &[3.0 * scale, -4.0 * scale]), &[0.6, -0.8], 1e-15);
    }
    assert_eq!(applied(&UnitNorm, &[0.0, 0.0]), [0.0, 0.0]);
}

#[test]
fn k_valued_rounds_to_the_nearest_level_and_ties_go_down() {
    let five = activation::KValued { levels: 5.0, lower: -1.0 };
    let inputs = [-7.0, -0.75, -0.74, 0.1 + 0.2 - 0.05, 0.26, 0.75, 1e300];
    assert_eq!(applied(&five, &inputs), [-1.0, -1.0, -0.5, 0.0, 0.5, 0.5, 1.0]);
    for (name, value) in [("levels", 1.0), ("levels", 2.5), ("levels", f64::NAN), ("lower", 0.5)] {
        assert!(activation::built_in(&Named::new("k-valued").with(name, value)).is_err());
    }
}

#[test]
fn every_activation_resolves_from_its_saved_form() {
    for name in activation::NAMES {
        let saved = activation::built_in(&Named::new(name.to_uppercase())).unwrap().named();
        assert_eq!(saved.name, name);
        assert_eq!(activation::built_in(&saved).unwrap().named(), saved);
    }
}

#[test]
fn bad_names_and_parameters_are_refused() {
    let error = |named: Named| activation::built_in(&named).unwrap_err();
    assert!(matches!(error(Named::new("relu")), Error::UnknownName { .. }));
    assert!(matches!(error(Named::new("tanh").with("lamda", 2.0)), Error::UnknownParameter { .. }));
    for lambda in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(error(Named::new("tanh").with("lambda", lambda)), Error::Invalid { .. }));
    }
}
