use fcm_core::{Map, Named, Settings, activation, rule};
use fcm_learn::federation::{Blocks, Refusal, Summary, Summing, Terms, Total};
use fcm_learn::regression::{
    BayesianRidge, BoundedLeastSquares, ElasticNet, MaximumEntropy, MinimaxConcave, Pseudoinverse,
    Ridge,
};
use fcm_learn::synthetic::{Sampling, map_with_causes, sample};
use fcm_learn::{
    Bounds, ConceptRange, Constraints, Error, Learner, Prior, Remark, Scale, Series, Setup,
};
use proptest::prelude::*;

use crate::{distance, fitted, weights};

pub const RIDGE: Ridge = Ridge { penalty: Some(0.01), prunes: false };
pub const REVEALING: Blocks = Blocks { folds: 5, may_reveal: true };

/// Runs of three steps from random starts, with noise of 0.01.
pub fn site(map: &Map, runs: usize, seed: u64) -> Series {
    let series =
        sample(map, &Setup::default().settings, Sampling { runs, steps: 3, noise: 0.01, seed })
            .unwrap();
    changed(&series, |_, value| value.clamp(0.02, 0.98))
}

/// Each value comes with its place among all.
pub fn changed(series: &Series, change: impl Fn(usize, f64) -> f64) -> Series {
    let mut places = 0..;
    let runs = series.runs().iter().map(|run| {
        run.values.iter().zip(&mut places).map(|(&value, at)| change(at, value)).collect()
    });
    Series::from_runs(series.names(), runs).unwrap()
}

pub fn terms(map: &Map) -> Terms {
    Terms::new(map.labels().iter().map(|name| ConceptRange::new(name, [0.0, 1.0])).collect())
}

pub fn pooled(sites: &[Series]) -> Series {
    Series::new(
        sites[0].names().to_vec(),
        sites.iter().flat_map(|site| site.runs().to_vec()).collect(),
    )
    .unwrap()
}

pub fn named(summaries: impl IntoIterator<Item = Summary>) -> Vec<(String, Summary)> {
    ('a'..).map(String::from).zip(summaries).collect()
}

pub fn total_of(sites: &[Series], terms: &Terms) -> Total {
    let summary = |site| Summing::of(site, terms).unwrap().finish(REVEALING, None).unwrap().0;
    Total::of(&named(sites.iter().map(summary))).unwrap()
}

pub fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> Refusal {
    match result {
        Err(Error::Federation(refusal)) => refusal,
        other => panic!("{other:?}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_joint_map_is_the_pooled_one(
        seed in 0..1000_u64,
        sizes in prop::collection::vec(8..120_usize, 1..5),
        rule in prop::sample::select(&rule::NAMES[..]),
        activation in prop::sample::select(&["sigmoid", "tanh"][..]),
        order in 1..3_usize,
        [has_bias, is_scaled, is_bounded] in any::<[bool; 3]>(),
    ) {
        // The names are not sorted, and the units differ.
        let (map, names, is_scaled) = (map_with_causes(4, 2, seed).unwrap(), ["Rain", "algae", "Fish", "Boats"], is_scaled || rule == "quasi");
        let unit = |column: usize| if is_scaled { [40.0, 0.001, 1.0, 3e6][column % 4] } else { 1.0 };
        let in_units = |(at, &runs): (usize, &usize)| {
            let series = changed(&site(&map, runs, seed + at as u64), |at, value| unit(at) * (value + f64::from(is_scaled)));
            Series::new(names.map(String::from).into(), series.runs().to_vec()).unwrap()
        };
        let sites: Vec<_> = sizes.iter().enumerate().map(in_units).collect();
        let range = |at: usize| ConceptRange::new(names[at], [0.0, 1.0].map(|end| unit(at) * (end + f64::from(is_scaled))));
        let (rule, activation) = (rule::built_in(&Named::new(rule)).unwrap(), activation::built_in(&Named::new(activation)).unwrap());
        let bounded = Constraints::default().edge(0, 1, Bounds::NEGATIVE).edge(2, 3, Bounds::exactly(0.3).unwrap()).within(0.9);
        let setup = Setup {
            settings: Settings { rule, activation, ..Settings::default() },
            scale: if is_scaled { Scale::Middle } else { Scale::None },
            constraints: if is_bounded { bounded } else { Constraints::default() },
            ranges: (0..4).map(range).collect(),
            order,
            has_bias,
            ..Setup::default()
        };
        let joint = total_of(&sites, &Terms::of(&setup)).learn(&setup, &RIDGE).unwrap().fit.map;
        let expected = fitted(&RIDGE, &pooled(&sites), &setup).map;
        prop_assert!(distance(&joint, &expected) < 1e-10, "{}", distance(&joint, &expected));
        prop_assert!(joint.concepts().iter().zip(expected.concepts()).all(|(a, b)| (&a.name, a.scaling) == (&b.name, b.scaling)));
    }
}

#[test]
fn every_regression_on_moments_gives_its_pooled_map_under_a_prior() {
    let map = map_with_causes(5, 2, 1).unwrap();
    let sites = [1, 2, 3].map(|seed| site(&map, 40, seed));
    let setup = Setup { prior: Some(Prior::new(map.clone())), ..terms(&map).setup().unwrap() };
    let (total, penalty) = (total_of(&sites, &terms(&map)), Some(0.01));
    let learners: [&dyn Learner; 5] = [
        &ElasticNet { penalty, l1_share: 0.5 },
        &MinimaxConcave { penalty, ..Default::default() },
        &BayesianRidge,
        &BoundedLeastSquares::default(),
        &MaximumEntropy::default(),
    ];
    for learner in learners {
        let joint = total.learn(&setup, learner).unwrap().fit.map;
        assert!(
            distance(&joint, &fitted(learner, &pooled(&sites), &setup).map) < 1e-6,
            "{}",
            learner.name()
        );
    }
    assert!(matches!(total.learn(&setup, &Pseudoinverse), Err(Error::Unsupported(_))));
    assert_eq!(
        refusal(total.learn(&Setup { order: 2, ..setup }, &RIDGE)),
        Refusal::Settled("order 1".into())
    );
}

#[test]
fn penalty_pruning_and_confidence_come_from_the_summaries_in_any_order() {
    let map = map_with_causes(10, 3, 1).unwrap();
    let terms = Terms { scale: Scale::None, ..terms(&map) };
    let mut summaries =
        named((1..=4).map(|seed| Summary::of(&site(&map, 90, seed), &terms).unwrap()));
    let setup = Setup { resamples: 20, ..terms.setup().unwrap() };
    let joint = Total::of(&summaries).unwrap().learn(&setup, &Ridge::default()).unwrap();
    let pairs: Vec<_> = weights(&joint.fit.map).into_iter().zip(weights(&map)).collect();
    assert!(pairs.iter().all(|&(found, truth)| (found - truth).abs() < 0.05));
    assert!(pairs.iter().filter(|&&(found, truth)| found != 0.0 && truth == 0.0).count() <= 2);
    assert!(joint.fit.validation.len() > 10 && joint.fit.remarks.is_empty());
    assert!(
        map.crisp_lags().unwrap()[0]
            .edges()
            .all(|(from, to, _)| joint.fit.confidence[0].get(from, to) == 1.0)
    );
    summaries.reverse();
    assert_eq!(Total::of(&summaries).unwrap().learn(&setup, &Ridge::default()).unwrap(), joint);
}

#[test]
fn the_held_out_error_is_that_of_a_map_without_the_last_fold_on_its_rows() {
    let map = map_with_causes(3, 2, 1).unwrap();
    // Runs of four steps fill one slice each, so the last of five folds is the last six of 30 runs.
    let series = sample(
        &map,
        &Setup::default().settings,
        Sampling { runs: 30, steps: 4, noise: 0.02, seed: 1 },
    )
    .unwrap();
    let setup = terms(&map).setup().unwrap();
    let found = total_of(std::slice::from_ref(&series), &terms(&map))
        .learn(&setup, &RIDGE)
        .unwrap()
        .held_out
        .unwrap();
    let trained = fitted(&RIDGE, &series.heads(&[5; 24]).unwrap(), &setup).map;
    let (level, matrix) = (|value: f64| 0.25 + value / 2.0, trained.crisp_lags().unwrap()[0]);
    let raw = |value: f64| (level(value) / (1.0 - level(value))).ln();
    for (effect, rmse) in found.errors.iter().enumerate() {
        let (mut ours, mut trivial) = (0.0, 0.0);
        for rows in series.runs()[24..].iter().flat_map(|run| run.values.windows(6).step_by(3)) {
            let input: f64 =
                (0..3).map(|cause| matrix.get(cause, effect) * level(rows[cause])).sum();
            ours +=
                (raw(rows[3 + effect]) - input - trained.concepts()[effect].bias).powi(2) / 24.0;
            trivial += (raw(rows[3 + effect]) - raw(rows[effect])).powi(2) / 24.0;
        }
        assert!(
            (rmse.map - ours.sqrt()).abs() < 1e-10
                && (rmse.last_step - trivial.sqrt()).abs() < 1e-10,
            "{rmse:?}"
        );
    }
    assert_eq!(found.steps, 24);
}

#[test]
fn sums_that_would_give_rows_away_are_refused_or_have_fewer_folds() {
    let (map, folds) = (map_with_causes(5, 2, 1).unwrap(), |summary: Result<Summary, Error>| {
        summary.unwrap().folds()
    });
    let of = |series: &Series| Summary::of(series, &terms(&map));
    assert_eq!(refusal(of(&site(&map, 7, 1))), Refusal::TooFewSteps { steps: 21, needed: 22 });
    assert_eq!([8, 16, 100].map(|runs| folds(of(&site(&map, runs, 1)))), [1, 2, 5]);

    // The third concept is a rare diagnosis.
    let flagged = |rows: &[usize]| {
        changed(&site(&map, 100, 1), |at, value| {
            if at % 5 == 2 { f64::from(rows.contains(&(at / 5))) } else { value }
        })
    };
    let stands_out = |is_run| Refusal::StandsOut { concept: "3".into(), is_run };
    assert_eq!(refusal(of(&flagged(&[201]))), stands_out(false));
    assert_eq!(refusal(of(&flagged(&[200, 201, 202, 203]))), stands_out(true));
    // One is only ever an input, and the other only a target.
    assert_eq!(refusal(of(&flagged(&[0, 399]))), stands_out(false));
    assert_eq!(folds(of(&flagged(&[1, 397]))), 1);
}

#[test]
fn one_patient_stands_out_wherever_the_run_lies_and_however_long_it_is() {
    let map = map_with_causes(5, 2, 1).unwrap();
    for (runs, steps) in [(12, 150), (45, 7), (45, 11), (200, 11), (60, 30)] {
        let sampling = Sampling { runs, steps, noise: 0.01, seed: 1 };
        let series = sample(&map, &Setup::default().settings, sampling).unwrap();
        for patient in [0, 1, runs / 5, runs / 2, runs - 1] {
            let flagged = changed(&series, |at, value| match at % 5 {
                2 => f64::from(at / 5 / (steps + 1) == patient),
                _ => value.clamp(0.0, 1.0),
            });
            let found = refusal(Summary::of(&flagged, &terms(&map)));
            assert_eq!(found, Refusal::StandsOut { concept: "3".into(), is_run: true });
        }
    }
}

#[test]
fn one_fold_still_gives_a_pruned_map_and_a_constant_gets_no_edge() {
    let map = map_with_causes(5, 1, 2).unwrap();
    let (terms, series) = (
        terms(&map),
        changed(&site(&map, 200, 1), |at, value| if at % 5 == 4 { 0.3 } else { value }),
    );
    let summary = Summing::of(&series, &terms)
        .unwrap()
        .finish(Blocks { folds: 1, may_reveal: false }, None)
        .unwrap()
        .0;
    let fit = Total::of(&named([summary]))
        .unwrap()
        .learn(&terms.setup().unwrap(), &Ridge::default())
        .unwrap()
        .fit;
    assert_eq!(fit.remarks, [Remark::Constant { concept: "5".into() }, Remark::NothingHeldOut]);
    let (found, truth) = (fit.map.crisp_lags().unwrap()[0], map.crisp_lags().unwrap()[0]);
    assert!(found.edges().all(|(from, to, _)| from < 4 && to < 4) && found.edge_count() <= 8);
    assert!(
        truth
            .edges()
            .filter(|edge| edge.0 < 4 && edge.1 < 4)
            .all(|(from, to, weight)| found.get(from, to) * weight > 0.0)
    );
}

#[test]
fn summaries_that_do_not_go_together_are_refused_by_name() {
    let map = map_with_causes(3, 1, 1).unwrap();
    let (usual, series) = (terms(&map), site(&map, 40, 2));
    let first = Summary::of(&site(&map, 40, 1), &usual).unwrap();
    let joined = |other: Summary| Total::of(&named([first.clone(), other]));
    let mut ranges = usual.ranges.clone();
    ranges[1].high = 2.0;
    let others = [
        (Terms { ranges, ..usual.clone() }, "its range of \"2\" is 0 to 2, not 0 to 1"),
        (Terms { order: 2, ..usual.clone() }, "it has order 2, not order 1"),
        (Terms { scale: Scale::None, ..usual.clone() }, "it has no scaling, not scaling"),
        (
            Terms { rule: Named::new("rescaled"), ..usual.clone() },
            "it has the rule rescaled, not the rule classic",
        ),
        (
            Terms { privacy: Some(fcm_learn::federation::Privacy::new(1.0)), ..usual.clone() },
            "it has noise for ε = 1, δ = 1e-6, not no noise",
        ),
    ];
    for (terms, difference) in others {
        assert_eq!(
            refusal(joined(Summary::of(&series, &terms).unwrap())).to_string(),
            format!("b does not go with a: {difference}")
        );
    }
    let wider = map_with_causes(4, 1, 1).unwrap();
    assert!(
        refusal(joined(Summary::of(&site(&wider, 40, 1), &terms(&wider)).unwrap()))
            .to_string()
            .ends_with("the further concept \"4\"")
    );
    assert_eq!(refusal(joined(first.clone())), Refusal::Twice("a".into(), "b".into()));
    let edited = serde_json::to_string(&Summary::of(&series, &usual).unwrap()).unwrap().replacen(
        "\"folds\":5",
        "\"folds\":4",
        1,
    );
    assert_eq!(
        refusal(joined(serde_json::from_str(&edited).unwrap())),
        Refusal::Damaged("b".into())
    );

    // Another order of the concepts is no difference.
    let turned = Terms { ranges: usual.ranges.iter().rev().cloned().collect(), ..usual.clone() };
    let sums = [turned, usual]
        .map(|terms| joined(Summary::of(&series, &terms).unwrap()).unwrap().sums().to_vec());
    assert_eq!(sums[0], sums[1]);
}

#[test]
fn a_value_far_outside_its_range_is_refused_at_a_site_as_in_the_pool() {
    let map = map_with_causes(3, 1, 1).unwrap();
    let series = changed(&site(&map, 40, 1), |at, value| if at == 100 { 1.3 } else { value });
    let expected =
        Error::OutsideAgreedRange { range: ConceptRange::new("2", [0.0, 1.0]), value: 1.3 };
    assert_eq!(Summary::of(&series, &terms(&map)).unwrap_err(), expected);
    assert_eq!(
        fcm_learn::learn(&series, &terms(&map).setup().unwrap(), &RIDGE).unwrap_err(),
        expected
    );
}
