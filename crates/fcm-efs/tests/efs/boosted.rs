//! Boosted rules on data whose effects are known.

use fcm_data::Random;
use fcm_data::pipeline::Feature;
use fcm_efs::boosted::{BoostedRules, Grid, RuleSum};
use fcm_efs::inference::RuleBase;
use fcm_efs::{Dataset, Estimator, Predictor, Samples, Targets};

const LEVELS: [f64; 4] = [-1.5, 0.0, 0.5, 1.0];

/// Three numbers from -1 to 1, and a category of four levels.
fn rows(count: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    Samples::from_fn(
        count,
        4,
        |_, at| if at == 3 { random.below(4) as f64 } else { random.signed() },
    )
}

fn raw(features: Samples, targets: Targets) -> Dataset {
    Dataset::raw(features, vec![None, None, None, Some(4)], targets).unwrap()
}

fn numbers(features: Samples, noise: f64, truth: impl Fn(&[f64]) -> f64) -> Dataset {
    let mut random = Random::new(99);
    let values = Samples::from_fn(features.len(), 1, |row, _| {
        truth(features.row(row)) + noise * random.normal()
    });
    raw(features, Targets::Values(values))
}

fn classes(features: Samples, count: usize, label: impl FnMut(&[f64]) -> usize) -> Dataset {
    let (labels, names) = (
        features.rows().map(label).collect(),
        (0..count).map(|class| format!("c{class}")).collect(),
    );
    raw(features, Targets::Classes { labels, names })
}

fn additive(x: &[f64]) -> f64 {
    (3.0 * x[0]).sin() + f64::from(x[1] > 0.3) + LEVELS[x[3] as usize]
}

fn joint(x: &[f64]) -> f64 {
    2.0 * x[0] * x[1] + x[2] * LEVELS[x[3] as usize] * f64::from(x[0] > 0.0)
}

fn quick() -> BoostedRules {
    BoostedRules { rounds: 60, ..BoostedRules::default() }
}

fn score(model: &RuleSum, row: &[f64]) -> f64 {
    model.predict(&Samples::from_fn(1, row.len(), |_, at| row[at])).unwrap().row(0)[0]
}

fn points(grid: &Grid) -> Vec<f64> {
    match grid {
        Grid::Numbers(numbers) => numbers.clone(),
        Grid::Levels(count) => (0..*count).map(|level| level as f64).collect(),
    }
}

fn with(row: &[f64], at: usize, value: f64) -> Vec<f64> {
    [&row[..at], &[value], &row[at + 1..]].concat()
}

#[test]
fn curves_and_contributions_recover_known_effects() {
    let model = BoostedRules::default().fit(&numbers(rows(3000, 1), 0.2, additive)).unwrap();
    let effects: [fn(f64) -> f64; 4] = [
        |x| (3.0 * x).sin(),
        |x| f64::from(x > 0.3) - 0.35,
        |_| 0.0,
        |level| LEVELS[level as usize],
    ];
    for (curve, effect) in model.curves(0).iter().zip(effects) {
        let pairs = points(&curve.grid)
            .into_iter()
            .zip(&curve.effects)
            .filter(|(x, _)| (x - 0.3).abs() > 0.03);
        pairs.for_each(|(x, found)| assert!((found - effect(x)).abs() < 0.12, "at {x}: {found}"));
    }
    assert!(model.shares(0).curves > 0.995 && model.shares(0).pairs.is_empty());
    let row = [0.5, -0.7, 0.9, 3.0];
    let parts = model.contributions(&Samples::from_rows(&[row]).unwrap()).unwrap().remove(0);
    (0..4).for_each(|at| {
        assert!((parts.row(at)[0] - effects[at](row[at])).abs() < 0.07, "{parts:?}")
    });
}

#[test]
fn a_surface_recovers_a_product_and_holds_its_share() {
    let data = numbers(rows(6000, 1), 0.1, |x| x[2] + 3.0 * x[0] * x[1]);
    let model = BoostedRules { conditions: 2, ..BoostedRules::default() }.fit(&data).unwrap();
    // The variances are 1/3 and 9 * 1/9.
    let (shares, pair) = (model.shares(0), model.shares(0).pairs[0]);
    assert!((shares.curves - 0.25).abs() < 0.06 && (pair.share - 0.75).abs() < 0.06, "{shares:?}");
    assert_eq!(pair.features.iter().sum::<usize>(), 1);
    let surface = model.surface(0, [0, 1]);
    for (x, effects) in points(&surface.grids[0]).into_iter().zip(&surface.effects) {
        for (y, effect) in points(&surface.grids[1]).into_iter().zip(effects) {
            assert!((effect - 3.0 * x * y).abs() < 0.35, "at {x}, {y}: {effect}");
        }
    }
}

#[test]
fn short_rules_have_no_joint_effects_of_more_columns() {
    // The alternating sum over a box's corners is 0 unless all of its sides act together.
    let joint_effect = |model: &RuleSum, sides: usize| {
        let corner = |bits: usize| {
            let row: Vec<_> = (0..4)
                .map(|at| {
                    if at < sides && bits >> at & 1 == 1 { 0.0 } else { [0.8, -0.6, 0.7, 2.0][at] }
                })
                .collect();
            score(model, &row) * if bits.count_ones().is_multiple_of(2) { 1.0 } else { -1.0 }
        };
        (0..1 << sides).map(corner).sum::<f64>().abs()
    };
    let data = numbers(rows(800, 1), 0.05, |x| 4.0 * x[0] * x[1] * (1.0 + x[2]));
    for conditions in 1..=3 {
        let model = BoostedRules { conditions, ..quick() }.fit(&data).unwrap();
        assert!(joint_effect(&model, conditions + 1) < 1e-12);
        assert!(conditions == 1 || joint_effect(&model, conditions) > 1e-3);
    }
}

/// On a full grid the features are independent, so the training rows are the background of Shapley's game.
#[test]
fn contributions_are_shapleys_values_and_an_unknown_is_the_mean() {
    let grid = Samples::from_fn(500, 4, |row, at| {
        if at == 3 { (row / 125) as f64 } else { (row / [1, 5, 25][at] % 5) as f64 / 2.0 - 1.0 }
    });
    let model = quick().fit(&numbers(grid.clone(), 0.1, joint)).unwrap();
    let row = [0.8, -0.3, 0.6, 0.0];
    let worth = |known: usize| {
        let mixed = Samples::from_fn(grid.len(), 4, |other, at| {
            if known >> at & 1 == 1 { row[at] } else { grid.row(other)[at] }
        });
        model.predict(&mixed).unwrap().means()[0]
    };
    let worths: Vec<_> = (0..16).map(worth).collect();
    let parts = model.contributions(&Samples::from_rows(&[row]).unwrap()).unwrap().remove(0);
    for at in 0..4 {
        let gain = |known: usize| {
            [0.25, 1.0 / 12.0, 1.0 / 12.0, 0.25][known.count_ones() as usize]
                * (worths[known | 1 << at] - worths[known])
        };
        let shapley: f64 = (0..16).filter(|known| known >> at & 1 == 0).map(gain).sum();
        assert!((parts.row(at)[0] - shapley).abs() < 1e-5, "{at}: {shapley} in {parts:?}");
        assert!((score(&model, &with(&row, at, f64::NAN)) - worths[15 ^ 1 << at]).abs() < 1e-5);
    }
    assert!((score(&model, &with(&row, 3, 17.0)) - worths[7]).abs() < 1e-5);
}

/// With blanks that mean something, and two features that go together.
fn untidy(count: usize, seed: u64) -> Samples {
    let mut features = rows(count, seed);
    for (at, row) in features.rows_mut().enumerate() {
        (row[0], row[2]) = (if at % 7 == 0 { f64::NAN } else { row[0] }, row[1] + 0.3 * row[2]);
    }
    features
}

fn of_each_kind() -> [Dataset; 3] {
    let truth = |x: &[f64]| if x[0].is_nan() { 2.0 + x[1] } else { joint(x) };
    [
        numbers(untidy(400, 1), 0.1, truth),
        classes(untidy(400, 1), 2, |x| usize::from(truth(x) > 0.1)),
        classes(untidy(400, 1), 3, |x| usize::from(truth(x) > -0.2) + usize::from(truth(x) > 0.4)),
    ]
}

#[test]
fn contributions_add_up_from_the_training_rows_mean() {
    for data in of_each_kind() {
        let model = quick().fit(&data).unwrap();
        let (base, scores) =
            (model.mean_scores().unwrap(), model.predict(data.features()).unwrap());
        base.iter()
            .zip(scores.means())
            .for_each(|(base, mean)| assert!((base - mean).abs() < 1e-5));
        for (parts, scores) in
            model.contributions(data.features()).unwrap().iter().zip(scores.rows())
        {
            (0..base.len()).for_each(|at| {
                assert!((base[at] + parts.column(at).sum::<f64>() - scores[at]).abs() < 1e-10)
            });
        }
    }
}

#[test]
fn the_rule_base_gives_the_same_sums_through_its_text() {
    let named = |name: &str| Feature {
        name: name.into(),
        column: name.into(),
        levels: None,
        date_part: None,
    };
    let levels = Some(["if", "", "a \"b\", c", "A \"b\", c"].map(Into::into).into());
    let features =
        [named("x"), named("Wind (m/s)"), named("X"), Feature { levels, ..named("Shore") }];
    let mut new = untidy(40, 2);
    new.values_mut()[5..8].copy_from_slice(&[2.5, f64::NAN, f64::NAN]);
    for data in of_each_kind() {
        let model = quick().fit(&data).unwrap();
        let base: RuleBase = model.rule_base(&features).to_string().parse().unwrap();
        for (row, scores) in new.rows().zip(model.predict(&new).unwrap().rows()) {
            let sums = base.infer(row).unwrap();
            model
                .summed_outputs()
                .for_each(|at| assert!((sums[at].unwrap() - scores[at]).abs() < 1e-10));
        }
    }
}

#[test]
fn a_monotone_effect_never_turns_back() {
    for seed in 0..6 {
        // The truth does turn back, so the data pulls against the constraint.
        let truth = |x: &[f64]| {
            (4.0 * x[0]).sin() + x[0] * x[2] + (3.0 * x[1]).cos() * (1.0 + x[0]) + x[0] * x[3]
        };
        let data = match seed % 2 {
            0 => numbers(rows(300, seed), 0.3, truth),
            _ => classes(rows(300, seed), 2, |x| usize::from(truth(x) > 0.3)),
        };
        let model =
            BoostedRules { rising: vec!["X1".into()], falling: vec!["x2".into()], ..quick() }
                .fit(&data)
                .unwrap();
        let mut moved = 0.0;
        for (row, (at, sign)) in rows(40, 50).rows().zip([(0, 1.0), (1, -1.0)].into_iter().cycle())
        {
            let line = Samples::from_fn(200, 4, |step, other| {
                if other == at { step as f64 / 25.0 - 4.0 } else { row[other] }
            });
            let scores: Vec<_> =
                model.predict(&line).unwrap().column(model.summed_outputs().start).collect();
            assert!(
                scores.windows(2).all(|pair| sign * (pair[1] - pair[0]) > -1e-7),
                "{seed}: {row:?}"
            );
            moved += (scores[199] - scores[0]).abs() / 40.0;
        }
        assert!(moved > 0.5, "{seed}: {moved}");
    }
}

#[test]
fn weights_count_as_so_many_rows() {
    // The rows say nothing, so only the weighted mean can be learned.
    let features = Samples::from_fn(400, 4, |_, _| 1.0);
    let values = Samples::from_fn(400, 1, |row, _| [0.0, 10.0, 1e6, 0.0][row % 4]);
    let weights = (0..400).map(|row| [1.0, 6.0, 0.0, 1.0][row % 4]).collect();
    let data = raw(features.clone(), Targets::Values(values)).weighted(Some(weights)).unwrap();
    assert!((score(&quick().fit(&data).unwrap(), &[1.0; 4]) - 7.5).abs() < 0.05);

    let values = Samples::from_fn(400, 1, |row, _| [0.0, 1.0, 500.0, -1.0][row % 4]);
    let weights = (0..400).map(|row| if row % 4 == 2 { 1e-6 } else { 1.0 }).collect();
    let model = quick()
        .fit(&raw(features.clone(), Targets::Values(values)).weighted(Some(weights)).unwrap())
        .unwrap();
    assert!(model.held_out_errors().unwrap()[0].interval(0.0, 0.0, 0.9)[1] < 1.1);

    let mut turn = 0..;
    let data = classes(features, 2, |_| usize::from(turn.next().unwrap() % 5 == 0));
    for (given, odds) in [(vec![], 0.25), (vec!["Balanced"], 1.0), (vec!["c1:8,c0:0.5"], 4.0)] {
        let settings =
            BoostedRules { class_weights: given.into_iter().map(Into::into).collect(), ..quick() };
        let found = -score(&settings.fit(&data).unwrap(), &[1.0; 4]);
        assert!((found - f64::ln(odds)).abs() < 0.06, "{found} against {odds}");
    }
}

#[test]
fn a_steady_curve_goes_on_beyond_the_training_rows_and_a_step_or_plateau_does_not() {
    let mut features = rows(1000, 1);
    features.rows_mut().for_each(|row| row[0] = (2.0 * row[0]).exp().powi(2));
    let truth = |x: &[f64]| x[0] + 20.0 * x[1].min(0.2) + 10.0 * f64::from(x[2] > 0.8);
    let model = BoostedRules::default().fit(&numbers(features, 0.3, truth)).unwrap();
    for row in
        [[90.0, 0.0, 0.0, 0.0], [1.0, 2.5, 0.0, 0.0], [1.0, -2.5, 0.0, 0.0], [1.0, 0.0, 2.5, 0.0]]
    {
        assert!(
            (score(&model, &row) - truth(&row)).abs() < 3.0,
            "{row:?}: {}",
            score(&model, &row)
        );
    }
}

#[test]
fn settings_that_name_what_is_not_there_are_refused() {
    let [numbers, two, three] = of_each_kind();
    let list = |name: &str| vec![name.to_owned()];
    for (settings, data, part) in [
        (BoostedRules { rising: list("x9"), ..quick() }, &numbers, "\"x9\""),
        (BoostedRules { rising: list("x4"), ..quick() }, &numbers, "a column of numbers"),
        (
            BoostedRules { rising: list("x1"), falling: list("x1"), ..quick() },
            &two,
            "not also rising",
        ),
        (BoostedRules { falling: list("x1"), ..quick() }, &three, "more than two classes"),
        (BoostedRules { class_weights: list("balanced"), ..quick() }, &numbers, "holds numbers"),
        (BoostedRules { class_weights: list("c7:2"), ..quick() }, &two, "CLASS:WEIGHT"),
        (BoostedRules { class_weights: list("c1:-2"), ..quick() }, &two, "CLASS:WEIGHT"),
    ] {
        let error = settings.fit(data).unwrap_err().to_string();
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn intervals_hold_their_share_where_the_noise_is_small_and_where_it_is_large() {
    let noisy = |seed| {
        let (features, mut random) = (rows(4000, seed), Random::new(seed + 10));
        let values = Samples::from_fn(4000, 1, |row, _| {
            (1.5 * features.row(row)[0] + 0.3 * random.normal()).exp()
        });
        raw(features, Targets::Values(values))
    };
    let (model, test) = (quick().fit(&noisy(1)).unwrap(), noisy(2));
    let (errors, predicted) =
        (&model.held_out_errors().unwrap()[0], model.predict(test.features()).unwrap());
    for side in [-1.0, 1.0] {
        let rows: Vec<_> =
            (0..4000).filter(|&row| side * test.features().row(row)[0] > 0.0).collect();
        let holds = |&&row: &&usize| {
            let [low, high] = errors.interval(predicted.row(row)[0], 0.0, 0.9);
            (low..=high).contains(&test.output(row, 0))
        };
        let share = rows.iter().filter(holds).count() as f64 / rows.len() as f64;
        assert!((0.87..=0.93).contains(&share), "{side}: {share}");
    }
}

#[test]
fn any_small_table_gives_finite_scores_and_explanations() {
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let (count, kinds) = (2 + random.below(40), [(); 3].map(|()| random.below(6)));
        let features = Samples::from_fn(count, 4, |_, at| match kinds.get(at) {
            _ if random.below(6) == 0 => f64::NAN,
            None => random.below(4) as f64,
            Some(0) => f64::NAN,
            Some(1) => random.below(2) as f64,
            Some(2) => 1e9 + 1e-6 * random.normal(),
            Some(3) => (60.0 * random.normal()).exp().min(1e149),
            Some(4) => 1e-300 * random.normal(),
            Some(_) => 7.0,
        });
        let mut turn = 0..;
        let data = match seed % 3 {
            0 => numbers(features, 10_f64.powi(random.below(200) as i32 - 100), |_| 0.0),
            more => classes(features, count.min(1 + more as usize), |_| {
                turn.next().unwrap() % count.min(1 + more as usize)
            }),
        };
        let model = quick().fit(&data).unwrap_or_else(|error| panic!("{seed}: {error}"));
        let model: RuleSum = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        let parts = model.contributions(data.features()).unwrap();
        let all = parts
            .iter()
            .flat_map(Samples::values)
            .copied()
            .chain(model.curves(0).into_iter().flat_map(|curve| curve.effects));
        assert!(
            all.chain(model.scores(data.features()).values().to_vec()).all(f64::is_finite),
            "{seed}"
        );
    }
}
