use std::sync::Arc;

use fcm_core::{Concept, Map, Matrix, Named, Settings, Weights, activation, rule};
use fcm_learn::flow::Filtered;
use fcm_learn::gradient::{Descent, Gradient, Nonsynaptic, Optimiser, Penalties};
use fcm_learn::hebbian::{Active, Differential, Goals, Nonlinear};
use fcm_learn::optimise::{BeeColony, CmaEs, DifferentialEvolution, Genetic, ParticleSwarm};
use fcm_learn::regression::{BayesianRidge, BoundedLeastSquares, ElasticNet, Pseudoinverse, Ridge};
use fcm_learn::search::{Budget, Front, Search};
use fcm_learn::synthetic::random_map;
use fcm_learn::{
    Bounds, Constraints, Drawn, Error, Horizon, Learner, Prior, Problem, Scale, Setup, Undrawn,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{fitted, runs, unscaled, weights};

/// Every learner, with little patience. The last three are Hebbian.
pub fn all_learners() -> Vec<Box<dyn Learner>> {
    let budget = Budget { evaluations: Some(200), ..Budget::default() };
    let descent = |optimiser| Descent { optimiser, iterations: 15, rate: 0.5 };
    let penalties = Penalties { l1: 1e-4, l2: 1e-5, total_variation: 1e-4 };
    let goals = Goals { ranges: vec!["1=0.6..0.7".parse().unwrap()], ..Goals::default() };
    let searches = [
        Search::new(Genetic::default()),
        Search::new(DifferentialEvolution::default()),
        Search::new(ParticleSwarm::default()),
        Search::new(CmaEs),
        Search::new(BeeColony::default()),
        Search::soga(),
    ];
    let mut all: Vec<Box<dyn Learner>> =
        searches.map(|search| Box::new(Search { budget, ..search }) as _).into();
    all.extend::<[Box<dyn Learner>; _]>([
        Box::new(Ridge::default()),
        Box::new(ElasticNet::LASSO),
        Box::new(ElasticNet::default()),
        Box::new(BayesianRidge),
        Box::new(Pseudoinverse),
        Box::new(BoundedLeastSquares::default()),
        Box::new(Gradient { descent: descent(Optimiser::Lbfgs), penalties }),
        Box::new(Gradient { descent: descent(Optimiser::Adam), penalties }),
        Box::new(Nonsynaptic { descent: descent(Optimiser::Lbfgs), settling: 0.1 }),
        Box::new(Front { budget, ..Front::default() }),
        Box::new(Differential::default()),
        Box::new(Nonlinear { goals: goals.clone(), ..Nonlinear::default() }),
        Box::new(Active { goals, ..Active::default() }),
    ]);
    all
}

fn any_bounds() -> impl Strategy<Value = Bounds> {
    prop_oneof![
        Just(Bounds::FREE),
        Just(Bounds::ZERO),
        Just(Bounds::POSITIVE),
        Just(Bounds::NEGATIVE),
        (-2.0..2.0).prop_map(|weight| Bounds::exactly(weight).unwrap()),
        (-2.0..2.0, 0.0..1.0)
            .prop_map(|(low, width): (f64, f64)| Bounds::new(low, low + width).unwrap()),
        (-9.0..9.0).prop_map(|low| Bounds::new(low, f64::INFINITY).unwrap()),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_learner_honours_every_constraint(
        bounds in prop::collection::vec(any_bounds(), 9),
        seed in 0..1000_u64,
        rule in prop::sample::select(&rule::NAMES[..]),
        activation in prop::sample::select(&["sigmoid", "tanh"][..]),
        order in 1..3_usize,
        [has_bias, is_scaled, is_free] in any::<[bool; 3]>(),
    ) {
        let settings = Settings {
            rule: rule::built_in(&Named::new(rule)).unwrap(),
            activation: activation::built_in(&Named::new(activation)).unwrap(),
            ..Settings::default()
        };
        let bound = |known: Constraints, at: usize| known.edge(at / 3, at % 3, bounds[at]);
        let sketch = random_map(3, 0.7, seed + 1).unwrap();
        let setup = Setup {
            holdout: 0.0,
            settings,
            order,
            has_bias,
            scale: if is_scaled { Scale::Middle } else { Scale::None },
            horizon: if is_free { Horizon::FreeRunning } else { Horizon::OneStep },
            constraints: (0..9).fold(Constraints::default(), bound),
            prior: Some(Prior { map: sketch, drawn: Drawn::Free, undrawn: Undrawn::Free }),
        };
        let series = runs(&random_map(3, 0.8, seed).unwrap(), &setup, 4, 5, 0.02);
        let mut learners = all_learners();
        learners.truncate(learners.len() - if order > 1 { 3 } else { 0 });
        learners.push(Box::new(Filtered { learner: Box::new(Ridge::default()), confidence: 0.9 }));
        for learner in learners {
            let fit = fitted(learner.as_ref(), &series, &setup);
            for map in fit.front.iter().map(|point| &point.map).chain([&fit.map]) {
                for (at, weight) in weights(map).into_iter().enumerate() {
                    let allowed = bounds[at % 9];
                    let allowed = if at < 9 || allowed.contains(0.0) { allowed } else { Bounds::ZERO };
                    prop_assert!(allowed.contains(weight), "{}: {weight} is not {allowed}", learner.name());
                }
                prop_assert!(has_bias || map.concepts().iter().all(|concept| concept.bias == 0.0));
            }
        }
    }
}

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
