use std::sync::Arc;

use fcm_core::{Concept, Map, Matrix, Named, Settings, Weights, activation, rule};
use fcm_learn::regression::Pseudoinverse;
use fcm_learn::synthetic::random_map;
use fcm_learn::{Bounds, Constraints, Drawn, Error, Learner, Prior, Problem, Setup, Undrawn};

use crate::{fitted, runs, unscaled, weights};

#[test]
fn a_prior_is_matched_by_name_and_gives_signs_weights_or_intervals() {
    let truth =
        Map::from_rows(["A", "B", "C"], &[[0.2, 0.8, 0.4], [-0.6, 0.0, 0.5], [0.3, 0.0, 0.0]])
            .unwrap();
    let series = runs(&truth, &unscaled(), 40, 3, 0.0);
    let learned = |prior| {
        weights(&fitted(&Pseudoinverse, &series, &Setup { prior: Some(prior), ..unscaled() }).map)
    };
    // B to A is drawn with the wrong sign, and A to B not at all.
    let sketch = Map::from_rows(["b", " A"], &[[0.0, 0.9], [0.0, 0.0]]).unwrap();
    let signed = learned(Prior::new(sketch.clone()));
    assert_eq!([signed[1], signed[3]], [0.0; 2]);
    assert!(signed[0] != 0.0 && (signed[5] - 0.5).abs() < 1e-6);
    let fixed = learned(Prior { map: sketch, drawn: Drawn::Weight, undrawn: Undrawn::Free });
    assert!(fixed[3] == 0.9 && (fixed[1] - 0.8).abs() < 1e-6);

    let [lower, upper] = [0.1, 0.5].map(|weight| Matrix::sparse(2, [(0, 1, weight)]).unwrap());
    let vague =
        Map::new(Concept::numbered(["A", "B"]), vec![Weights::Interval { lower, upper }]).unwrap();
    assert!((learned(Prior::new(vague))[1] - 0.5).abs() < 1e-12);
}

#[test]
fn impossible_setups_are_refused_by_name() {
    let series = runs(&random_map(3, 0.5, 1).unwrap(), &unscaled(), 2, 3, 0.0);
    let refusal = |setup| {
        Problem::new(&series, &setup).and_then(|problem| Pseudoinverse.fit(&problem)).unwrap_err()
    };
    let constrained = |constraints| refusal(Setup { constraints, ..unscaled() }).to_string();
    let half = Bounds::exactly(-0.5).unwrap();
    assert_eq!(
        constrained(Constraints::default().edges(None, Some(1), Bounds::POSITIVE).edge(2, 1, half)),
        r#"the edge from "3" to "2" cannot be both at least 0 and -0.5"#
    );
    assert!(
        constrained(Constraints::default().within(0.2).edge(0, 1, half))
            .contains("from -0.2 to 0.2")
    );
    assert!(constrained(Constraints::default().edge(0, 7, half)).contains("index 7"));
    assert!(matches!(refusal(Setup { order: 4, ..unscaled() }), Error::ShortRun { rows: 4, .. }));
    let stranger = Prior::new(Map::from_rows(["X"], &[[0.0]]).unwrap());
    assert!(matches!(
        refusal(Setup { prior: Some(stranger), ..unscaled() }),
        Error::PriorConcept { .. }
    ));
    for name in ["bivalent", "unit-norm", "exp-norm"] {
        let settings = Settings {
            activation: activation::built_in(&Named::new(name)).unwrap(),
            ..Settings::default()
        };
        assert_eq!(refusal(Setup { settings, ..unscaled() }), Error::NotSmooth(name.into()));
    }

    #[derive(Debug)]
    struct Squaring;
    impl rule::Rule for Squaring {
        fn named(&self) -> Named {
            Named::new("squaring")
        }
        fn form(&self, lags: Vec<Matrix>) -> fcm_core::Result<rule::Form> {
            Ok(rule::Form::unbiased(vec![lags[0].map(|concept| concept * concept)?], 1.0))
        }
    }
    let settings = Settings { rule: Arc::new(Squaring), ..Settings::default() };
    assert_eq!(refusal(Setup { settings, ..unscaled() }), Error::NotLinear("squaring".into()));
}
