//! Each part on a stream that is built to set it off, and on one that is not.

use std::sync::{Arc, Mutex};

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use fcm_data::Random;
use fcm_efs::evolving::criteria::*;
use fcm_efs::evolving::named::Denfis;
use fcm_efs::evolving::{
    Consequents, EvolvingModel, Movement, Premises, Reduction, System, SystemSettings, Width,
};
use fcm_efs::{Online, OnlineMethod, Prediction};

use crate::{assert_close, points, prequential, saved};

type Rows = Vec<([f64; 1], f64)>;

/// Rows around each `(centre, target)` in turn, with a slope of 0.
fn visits(places: &[(f64, f64)], count: usize) -> Rows {
    (0..count)
        .map(|at| {
            (
                [places[at % places.len()].0 + 0.1 * (at as f64 * 2.4).sin()],
                places[at % places.len()].1,
            )
        })
        .collect()
}

fn learned(system: &System, rows: &Rows) -> EvolvingModel {
    let mut model = system.start(1, 1).unwrap();
    rows.iter().for_each(|(inputs, target)| model.learn(inputs, &[*target]).unwrap());
    model
}

fn fixed() -> System {
    System { movement: Movement::None, ..System::default() }
}

#[test]
fn each_adding_criterion_fires_on_its_stream_only() {
    let after = |first: &Rows, then: &[(f64, f64)]| -> Rows {
        first.iter().copied().chain(then.iter().map(|&(input, target)| ([input], target))).collect()
    };
    let (still, noisy): (Rows, Rows) = (
        vec![([0.0], 1.0); 30],
        (0..30).map(|at| ([0.0], 1.0 + 0.1 * f64::from(at % 2))).collect(),
    );
    let shifted = after(&vec![([0.0], 1.0)], &[(2.0, 1.0); 3]);
    let cases: [(Arc<dyn Criterion>, Rows, Rows); 12] = [
        (Arc::new(Potential), shifted.clone(), after(&still, &[(2.0, 1.0)])),
        (
            Arc::new(Density { is_joint: false }),
            after(&still, &[(2.0, 1.0)]),
            after(&still, &[(0.0, 9.0)]),
        ),
        (Arc::new(Density { is_joint: true }), after(&still, &[(0.0, 9.0)]), still.clone()),
        (Arc::new(Distance(1.0)), after(&still, &[(1.1, 1.0)]), after(&still, &[(0.9, 9.0)])),
        (Arc::new(JointDistance(1.0)), after(&still, &[(0.0, 2.5)]), after(&still, &[(0.0, 2.3)])),
        (Arc::new(Reach(1.0)), after(&still, &[(2.1, 1.0)]), after(&still, &[(1.9, 1.0)])),
        (
            Arc::new(Vigilance(2.0)),
            after(&still, &[(1.1, 1.0)]),
            after(&still[..1].to_vec(), &[(1.9, 1.0)]),
        ),
        (
            Arc::new(All(vec![Arc::new(Aroused), Arc::new(Outside)])),
            after(&still, &[(1.0, 1.0); 3]),
            after(&still, &[(1.0, 1.0), (1.0, 1.0), (0.9, 1.0)]),
        ),
        (Arc::new(Incoherence(0.5)), after(&still, &[(0.0, 1.6)]), after(&still, &[(5.0, 1.4)])),
        (Arc::new(Error(3.0)), after(&noisy, &[(0.0, 2.0)]), after(&noisy, &[(5.0, 1.2)])),
        (Arc::new(Firing(0.1)), after(&still, &[(1.1, 1.0)]), after(&still, &[(1.0, 9.0)])),
        (
            Arc::new(Contribution(0.5)),
            after(&still, &[(2.0, 2.0)]),
            after(&still, &[(9.0, 1.3), (0.01, 5.0)]),
        ),
    ];
    for (adding, trigger, calm) in cases {
        let counts = [trigger, calm]
            .map(|rows| learned(&System { adding: adding.clone(), ..fixed() }, &rows).rule_count());
        assert_eq!(counts, [2, 1], "{adding:?}");
    }
}

#[test]
fn a_near_sample_of_high_potential_replaces_and_a_far_one_adds() {
    let rows = |place: f64| -> Rows {
        [0.0].into_iter().chain([place; 3]).map(|input| ([input], 0.0)).collect()
    };
    let [near, far] = [0.5, 9.0].map(|place| {
        learned(
            &System { replacing: Some(Arc::new(PotentialGain(100.0))), ..System::ets() },
            &rows(place),
        )
    });
    assert_eq!((near.rule_count(), near.local_rules().next().unwrap().centre()), (1, &[0.5][..]));
    assert_eq!((far.rule_count(), learned(&System::ets(), &rows(9.0)).rule_count()), (1, 2));
}

#[test]
fn each_merging_criterion_fires_on_its_stream_only() {
    let sloped = |slope: f64| -> Rows {
        visits(&[(0.0, 0.0), (4.0, 0.0)], 400)
            .iter()
            .map(|(inputs, _)| (*inputs, slope * (inputs[0] - 2.0).abs()))
            .collect()
    };
    let (near, far) =
        (visits(&[(0.0, 0.0), (0.45, 0.0)], 400), visits(&[(0.0, 0.0), (4.0, 3.0)], 400));
    let cases: [(Arc<dyn Criterion>, Rows, Rows); 4] = [
        (Arc::new(Compatible(1.2)), near.clone(), far.clone()),
        (Arc::new(Overlap(0.8)), near, far.clone()),
        (Arc::new(Angle(10.0)), sloped(0.05), sloped(1.0)),
        (Arc::new(Proximity(0.5)), sloped(0.0), far),
    ];
    for (merging, trigger, calm) in cases {
        // Only the second sample may add a rule, so that a merge lasts.
        let system = System {
            adding: Arc::new(At(2.0)),
            merging: Some(Arc::new(All(vec![Arc::new(Mature(300.0)), merging.clone()]))),
            ..fixed()
        };
        assert_eq!(
            [trigger, calm].map(|rows| learned(&system, &rows).rule_count()),
            [1, 2],
            "{merging:?}"
        );
    }
}

#[derive(Debug)]
struct At(f64);

impl Criterion for At {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        now.number == self.0
    }
}

#[test]
fn each_pruning_criterion_fires_on_its_stream_only() {
    let places = [(0.0, 1.0), (3.0, -1.0), (6.0, 2.0), (9.0, 1.0)];
    let (busy, abandoned) =
        (visits(&places, 600), [visits(&places, 4), visits(&places[1..], 600)].concat());
    let idle = visits(&[(0.0, 0.0), places[1], places[2], places[3]], 600);
    let cases: [(Arc<dyn Criterion>, &Rows); 5] = [
        (Arc::new(Age(1.3)), &abandoned),
        (Arc::new(Utility(0.05)), &abandoned),
        (Arc::new(Population(0.01)), &abandoned),
        (Arc::new(Importance(0.01)), &abandoned),
        (Arc::new(Influence(0.05)), &idle),
    ];
    for (pruning, trigger) in cases {
        let system = System {
            pruning: Some(Arc::new(All(vec![Arc::new(At(600.0)), pruning.clone()]))),
            ..fixed()
        };
        let first = [trigger, &busy]
            .map(|rows| learned(&system, rows).local_rules().next().unwrap().centre()[0].round());
        assert_eq!(first, [3.0, 0.0], "{pruning:?}");
    }
}

#[test]
fn a_large_rule_that_fits_badly_is_split() {
    let rows = |bend: f64| -> Rows {
        let wide = |at: usize| 0.7 * (at as f64 * 2.4).sin();
        (0..900)
            .map(|at| {
                if at % 3 == 0 {
                    ([5.0 + at as f64 % 9.0], 0.1 * wide(at))
                } else {
                    ([wide(at)], bend * wide(at).abs())
                }
            })
            .collect()
    };
    let system = System {
        adding: Arc::new(Distance(2.0)),
        splitting: Some(Arc::new(All(vec![Arc::new(Mature(500.0)), Arc::new(Unfit(1.0))]))),
        ..System::default()
    };
    let [mut bent, flat] = [3.0, 0.0].map(|bend| learned(&system, &rows(bend)));
    assert_eq!([bent.rule_count(), flat.rule_count()], [5, 4]);
    assert!(prequential(&mut bent, &rows(3.0), 300) < 0.25);
}

#[derive(Debug, Default)]
struct Scatters(Mutex<Vec<f64>>);

impl Criterion for Scatters {
    fn holds(&self, _: usize, now: &Situation<'_>) -> bool {
        self.0.lock().unwrap().push(now.scatter(now.inputs, now.targets));
        false
    }
}

#[test]
fn scatter_mean_covariance_and_volume_equal_their_direct_values() {
    let (rows, spy): (Vec<_>, _) = (
        points(200, 1)
            .iter()
            .map(|point| [2.0 * point[0], point[0] + point[1], point[1]])
            .collect(),
        Arc::new(Scatters::default()),
    );
    let mut model = System {
        premises: Premises::Ellipsoid,
        adding: spy.clone(),
        width: Width::Fixed(3.0),
        ..System::default()
    }
    .start(2, 1)
    .unwrap();
    rows.iter().for_each(|row| model.learn(&row[..2], &row[2..]).unwrap());
    let direct = |at: usize| {
        rows[..at]
            .iter()
            .map(|row| (0..3).map(|axis| (row[axis] - rows[at][axis]).powi(2)).sum::<f64>())
            .sum::<f64>()
            / at as f64
    };
    assert_close(&spy.0.lock().unwrap(), &(1..200).map(direct).collect::<Vec<_>>(), 1e-12);

    let (rule, mean) = (
        model.local_rules().next().unwrap(),
        [0, 1].map(|axis| rows.iter().map(|row| row[axis]).sum::<f64>() / 200.0),
    );
    let entry = |a: usize, b: usize| {
        (rows.iter().map(|row| (row[a] - mean[a]) * (row[b] - mean[b])).sum::<f64>()
            + 9.0 * f64::from(a == b))
            / 200.0
    };
    let determinant = entry(0, 0) * entry(1, 1) - entry(0, 1).powi(2);
    assert_close(
        &[rule.centre(), rule.variances()].concat(),
        &[mean[0], mean[1], entry(0, 0), entry(1, 1)],
        1e-12,
    );
    let found = [
        rule.log_volume(),
        rule.mahalanobis(&[mean[0] + 1.0, mean[1] + 1.0]),
        rule.mean_win(),
        rule.arousal(),
    ];
    assert_close(
        &found[..3],
        &[
            0.5 * determinant.ln(),
            (entry(0, 0) + entry(1, 1) - 2.0 * entry(0, 1)) / determinant,
            100.5,
        ],
        1e-10,
    );
    assert_close(&found[3..], &[0.95_f64.powi(20)], 1e-12);
}

#[test]
fn firing_error_and_importance_equal_their_direct_sums() {
    let rows = visits(&[(0.0, 1.0), (1.0, -1.0), (0.4, 0.5)], 90);
    let (mut model, mut sums) = (learned(&fixed(), &rows[..2].to_vec()), [0.0; 3]);
    for (inputs, target) in &rows[2..] {
        let mut prediction = Prediction::default();
        let square = (target - model.predict(inputs, &mut prediction).unwrap().unwrap()[0]).powi(2);
        let without =
            (target - model.local_rules().next().unwrap().values(inputs).next().unwrap()).powi(2);
        sums = [
            sums[0] + prediction.weights[1],
            sums[1] + prediction.weights[1] * square,
            sums[2] + without - square,
        ];
        model.learn(inputs, &[*target]).unwrap();
    }
    let second = model.local_rules().nth(1).unwrap();
    assert_close(
        &[second.firing(), second.error(), second.importance()],
        &[sums[0], sums[1] / sums[0], sums[2]],
        1e-9,
    );
}

#[test]
fn a_ball_grows_just_enough() {
    let model = learned(
        &System { adding: Arc::new(Reach(9.0)), ..System::denfis() },
        &[0.0, 1.0, 0.8, -2.0].map(|input| ([input], 0.0)).into(),
    );
    let rule = model.local_rules().next().unwrap();
    assert_close(&[rule.centre()[0], rule.radius()], &[-0.5, 1.5], 1e-15);
}

#[test]
fn global_rls_solves_the_stacked_problem() {
    let rows = [
        vec![([-1.0], 0.0), ([1.0], 0.0)],
        points(100, 2).iter().map(|point| ([point[0]], point[0].abs())).collect(),
    ]
    .concat();
    let model = learned(
        &System { adding: Arc::new(At(2.0)), consequents: Consequents::Global, ..fixed() },
        &rows,
    );
    let terms = Mat::from_fn(rows.len(), 4, |row, at| {
        let second = if row == 0 { 0.0 } else { (1.0 + (-8.0 * rows[row].0[0]).exp()).recip() };
        [1.0 - second, second][at / 2] * [1.0, rows[row].0[0]][at % 2]
    });
    let gram = terms.transpose() * &terms + Mat::<f64>::identity(4, 4) * 1e-3;
    let direct = gram
        .llt(Side::Lower)
        .unwrap()
        .solve(terms.transpose() * Mat::from_fn(rows.len(), 1, |row, _| rows[row].1));
    let found: Vec<_> = model
        .local_rules()
        .flat_map(|rule| rule.consequents().coefficients().flatten())
        .copied()
        .collect();
    assert_close(&found, direct.col_as_slice(0), 1e-9);
}

#[test]
fn every_premise_learns_with_every_consequent() {
    let rows: Vec<_> = points(2500, 3)
        .iter()
        .map(|point| (point.map(|value| 2.0 * value), (3.0 * point[0]).sin() * point[1]))
        .collect();
    for premises in [
        Premises::Gaussian,
        Premises::Cauchy,
        Premises::Triangular,
        Premises::Ellipsoid,
        Premises::Cloud,
        Premises::Hyperplane,
    ] {
        let kalman = (premises == Premises::Cloud).then_some(Consequents::Kalman(1e-4));
        for consequents in [
            Consequents::Local,
            Consequents::Global,
            Consequents::Correntropy(3.0),
            Consequents::Gradient(0.5),
        ]
        .into_iter()
        .chain(kalman)
        {
            let mut model = System {
                premises,
                consequents,
                adding: Arc::new(Distance(0.6)),
                ..System::default()
            }
            .start(2, 1)
            .unwrap();
            // A linear model misses by 0.37.
            let error = prequential(&mut model, &rows, 500);
            assert!(error < 0.2, "{premises:?} {consequents:?}: {error}");
        }
    }
}

#[test]
fn correntropy_resists_outliers() {
    let rows: Rows = (0..2000)
        .zip(points(2000, 4))
        .map(|(at, point)| ([point[0]], point[0] + if at % 50 == 25 { 20.0 } else { 0.0 }))
        .collect();
    let miss = |consequents| {
        (crate::predict(&learned(&System { consequents, ..System::default() }, &rows), &[0.0])
            .unwrap()[0])
            .abs()
    };
    assert!(miss(Consequents::Correntropy(2.0)) < 0.2 * miss(Consequents::Local));
}

#[test]
fn an_input_is_dropped_only_if_it_has_no_effect() {
    for (reduction, effect) in [Reduction::PerRule, Reduction::PerSystem]
        .into_iter()
        .flat_map(|reduction| [(reduction, 0.0), (reduction, 0.5)])
    {
        let mut model = System { reduction, ..System::default() }.start(2, 1).unwrap();
        points(1000, 5).iter().zip(points(1000, 6)).for_each(|(point, noise)| {
            model.learn(point, &[point[0] + effect * point[1] + 0.01 * noise[0]]).unwrap()
        });
        let slopes =
            model.local_rules().next().unwrap().consequents().coefficients().next().unwrap();
        assert!(
            (slopes[2] == 0.0) == (effect == 0.0) && (slopes[1] - 1.0).abs() < 0.02,
            "{reduction:?}: {slopes:?}"
        );
    }
}

#[test]
fn a_projection_compresses_many_inputs_and_the_rules_still_give_the_predictions() {
    let mut random = Random::new(7);
    let rows: Vec<([f64; 40], f64)> = points(1500, 7)
        .iter()
        .map(|point| {
            (
                std::array::from_fn(|at| {
                    point[at % 2] * (at as f64).cos() + 0.01 * random.normal()
                }),
                point[0] - point[1],
            )
        })
        .collect();
    let (mut model, mut prediction) = (
        System { reduction: Reduction::Projection(0), ..System::jecfs() }.start(40, 1).unwrap(),
        Prediction::default(),
    );
    assert!(
        prequential(&mut model, &rows, 300) < 0.05
            && model.local_rules().all(|rule| rule.centre().len() == 12)
    );
    let expected = model.predict(&rows[0].0, &mut prediction).unwrap().unwrap().to_vec();
    let values = model
        .rules()
        .rules
        .into_iter()
        .map(|rule| rule.conclusions[0].1.value(&rows[0].0).unwrap());
    assert_close(
        &[values.zip(prediction.weights).map(|(value, weight)| value * weight).sum()],
        &expected,
        1e-9,
    );
}

#[test]
fn a_changed_system_reloads_with_its_change() {
    let pruning = All(vec![Arc::new(Mature(20.0)), Arc::new(Not(Not(Population(0.1))))]);
    let changed = System { pruning: Some(Arc::new(pruning)), ..System::denfis() };
    let counts = [System::denfis(), changed].map(|system| {
        let text = saved(&learned(&system, &visits(&[(0.0, 1.0), (5.0, 0.0)], 10)));
        let mut model: EvolvingModel = serde_json::from_str(&text).unwrap();
        prequential(&mut model, &visits(&[(0.0, 1.0)], 100), 1);
        model.rule_count()
    });
    assert_eq!(counts, [2, 1]);
}

#[test]
fn a_criterion_of_ones_own_is_not_saved_without_settings() {
    let system = System { adding: Arc::new(Not(At(3.0))), ..System::denfis() };
    let model = learned(&system, &visits(&[(0.0, 1.0), (2.0, 0.0)], 10));
    let refusal = serde_json::to_string(&model).unwrap_err().to_string();
    assert!(refusal.contains("Not(At(3.0)) cannot be saved"), "{refusal}");
    let state = serde_json::from_str(&saved(model.state())).unwrap();
    assert_eq!(system.resume(state).unwrap().state(), model.state());
}

#[derive(Debug, serde::Serialize, schemars::JsonSchema)]
struct AddsOnce {
    sample: f64,
}

impl SystemSettings for AddsOnce {
    fn system(&self) -> System {
        System { adding: Arc::new(At(self.sample)), ..System::denfis() }
    }
}

#[test]
fn settings_make_their_criterion_again_and_no_others_stand_in() {
    let settings = AddsOnce { sample: 3.0 };
    let mut model = settings.start(1, 1).unwrap();
    model.learn(&[0.0], &[1.0]).unwrap();
    let file = serde_json::value::to_raw_value(&model).unwrap();
    assert!(Denfis::default().load(&file).is_err() && System::denfis().load(&file).is_err());
    let mut model = settings.load(&file).unwrap();
    let counts = [9.0, 0.0, 20.0].map(|input| {
        model.learn(&[input], &[1.0]).unwrap();
        model.rule_count()
    });
    assert_eq!(counts, [1, 2, 2]);
}
