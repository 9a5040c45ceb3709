//! The unit of distance, and the parts by which the older systems follow their papers.

use std::sync::Arc;

use fcm_data::numeric::Errors;
use fcm_data::{Random, Samples};
use fcm_efs::evolving::criteria::Distance;
use fcm_efs::evolving::named::Denfis;
use fcm_efs::evolving::{Consequents, Movement, System, Unit};
use fcm_efs::{Affine, Method, Online, OnlineMethod, Prediction, Rescaling};

use super::{learned, noisy, rule, then, value};
use crate::{assert_close, points, predict, prequential};

#[test]
fn long_tails_do_not_fill_the_cap() {
    let mut random = Random::new(1);
    let mut row = || ([(); 3].map(|()| random.normal() * random.normal()), 0.0);
    let rows: Vec<_> = (0..3000).map(|_| row()).collect();
    let [by_range, by_deviation] = [Unit::QuarterRange, Unit::Deviation].map(|unit| {
        let mut model = Method::new(System { unit, ..System::cefns() }).regressor(3, 1).unwrap();
        prequential(&mut model, &rows, 1);
        model.rule_count()
    });
    assert!(by_range < 60 && by_deviation == 100, "{by_range} {by_deviation}");
}

#[test]
fn the_kalman_filter_takes_its_noise_from_the_errors() {
    let rows = [noisy(3000), vec![(0.0, 1.2); 20]].concat();
    let [adaptive, plain] = [Consequents::AdaptiveKalman(1e-4), Consequents::Kalman(1e-4)]
        .map(|consequents| value(&learned(&System { consequents, ..System::safis() }, &rows), 0.0));
    // The steady gain is about the root of the two variances' ratio: 0.1 and 0.01.
    let expected = [0.095_f64, 0.01].map(|gain| 1.2 - 0.2 * (1.0 - gain).powi(20));
    assert_close(&[adaptive, plain], &expected, 0.005);
}

#[test]
fn a_capped_ellipsoid_cannot_swallow_a_smooth_series() {
    let rows: Vec<_> = (0..2000).map(|at| (f64::from(at) / 200.0, 0.0)).collect();
    let capped = learned(&System::enfm(), &rows);
    assert!(capped.local_rules().all(|rule| rule.variances()[0] <= 0.25 + 1e-12));
    let wide = |max_width| {
        let system = System {
            max_width,
            adding: System::epfm().adding,
            movement: Movement::Mean,
            ..System::enfm()
        };
        learned(&system, &rows).rule_count()
    };
    assert!(wide(None) == 1 && wide(Some(0.4)) > 4);
}

#[test]
fn panfis_adds_rules_for_a_slight_bend() {
    let rows: Vec<_> =
        points(2000, 1).iter().map(|&[a, b]| ([2.0 * a, 2.0 * b], a + 0.1 * a * b)).collect();
    // A plane misses by 0.033.
    assert!(prequential(&mut System::panfis().start(2, 1).unwrap(), &rows, 300) < 0.005);
}

#[test]
fn gs_efs_allows_a_new_rule_sixteen_times_the_distance_and_hands_on_its_shape() {
    let first = learned(&System::gs_efs(), &[(0.0, 1.0)]);
    let reach = 0.5 * 16.0 * 0.35;
    assert_eq!(
        [0.99, 1.01].map(|share| then(&first, &[(share * reach, 1.0)]).rule_count()),
        [1, 2]
    );

    let system = System { adding: Arc::new(Distance(3.0)), ..System::gs_efs() };
    let mut model = system.start(2, 1).unwrap();
    points(100, 2)
        .iter()
        .for_each(|&[a, b]| model.learn(&[0.4 * a, 0.3 * a + 0.2 * b], &[a]).unwrap());
    model.evolve(&[9.0, 9.0], &[0.0]);
    let (old, new) = (rule(&model, 0), rule(&model, 1));
    let beside = [old.centre()[0] + 1.0, old.centre()[1] - 1.0];
    assert_close(&[new.mahalanobis(&[10.0, 8.0])], &[old.mahalanobis(&beside)], 1e-6);
    assert_eq!(new.consequents(), old.consequents());
}

#[test]
fn jecfs_tunes_a_matrix_for_each_rule_until_half_the_inputs_serve() {
    let mut random = Random::new(3);
    let slopes = [(); 20].map(|()| random.signed());
    let mut row = || {
        let inputs = [(); 20].map(|()| random.normal());
        (inputs, inputs.iter().zip(slopes).map(|(input, slope)| input * slope).sum())
    };
    let rows: Vec<_> = (0..4000).map(|_| row()).collect();
    let mut model = System { max_rules: 3, ..System::jecfs() }.start(20, 1).unwrap();
    // Ten fixed mixtures of twenty unrelated inputs would leave half of the variance, an error of about 1.8.
    let error = prequential(&mut model, &rows, 300);
    assert!(error < 0.2 && rule(&model, 0).centre().len() == 20, "{error}");

    let changes = [Affine { origin: 3.0, gain: 0.5, image: 1.0 }; 20];
    let mut moved = model.clone();
    assert!(moved.rescale(Rescaling { inputs: &changes, outputs: &changes[..1] }));
    let inputs = rows[0].0.map(|input| changes[0].apply(input));
    let target = predict(&moved, &inputs).unwrap();
    moved.learn(&inputs, &target).unwrap();
    let other = rows[1].0.map(|input| changes[0].apply(input));
    assert_close(
        &predict(&moved, &other).unwrap(),
        &[changes[0].apply(predict(&model, &rows[1].0).unwrap()[0])],
        0.05,
    );
}

#[test]
fn a_global_rls_keeps_what_it_knows_in_new_units() {
    let change = [Affine { origin: 1.0, gain: 2.0, image: 0.0 }];
    let rows: Vec<_> = points(400, 4).iter().map(|&[a, b]| (2.0 * a, a * a + 0.1 * b)).collect();
    let system = System {
        consequents: Consequents::Global,
        movement: Movement::None,
        max_rules: 3,
        ..System::default()
    };
    let mut moved = learned(&system, &rows[..390]);
    moved.rescale(Rescaling { inputs: &change, outputs: &change });
    let later: Vec<_> = rows[390..]
        .iter()
        .map(|&(input, target)| (change[0].apply(input), change[0].apply(target)))
        .collect();
    let expected = change[0].apply(value(&learned(&system, &rows), 0.3));
    assert_close(&[value(&then(&moved, &later), change[0].apply(0.3))], &[expected], 1e-9);
}

#[test]
fn denfis_asks_its_three_nearest_rules_and_stays_near_the_targets_range() {
    let rows: Vec<_> = (0..5).map(|at| (f64::from(at), f64::from(at))).collect();
    let (model, mut prediction) =
        (learned(&System::denfis(), &rows.repeat(20)), Prediction::default());
    model.predict(&[1.2], &mut prediction).unwrap();
    let gaussians = [1.2_f64, 0.2, 0.8].map(|distance| (-0.5 * (distance / 0.435).powi(2)).exp());
    let shares = gaussians.map(|own| own / gaussians.iter().sum::<f64>());
    assert_close(&prediction.weights, &[&shares[..], &[0.0; 2]].concat(), 1e-12);

    // Where the Gaussians vanish, the weights are 1 less the distance in widened ranges of 4.4.
    model.predict(&[6.2], &mut prediction).unwrap();
    assert_close(&prediction.weights, &[0.0, 0.0, 0.2, 1.2, 2.2].map(|own| own / 3.6), 1e-12);
    assert_close(&prediction.values, &[4.0 + 0.05 * 4.0], 1e-12);
}

/// Kasabov and Song's Table II has an NDEI of 0.276 with 58 rules, for a forgetting factor that it does not give.
#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn denfis_spans_its_published_figure() {
    let folder = std::path::PathBuf::from(std::env::var_os("FCM_REFERENCE_DIR").unwrap());
    let [training, test] = ["train", "test"].map(|part| {
        let text = std::fs::read_to_string(
            folder.join(format!("data/streams/mackey-glass-palm-{part}.csv")),
        )
        .unwrap();
        let cells = text.lines().skip(1).flat_map(|line| line.split(','));
        Samples::new(5, cells.map(|cell| cell.trim().parse().unwrap()).collect()).unwrap()
    });
    // A threshold of 0.06 of the widened range.
    let errors = [0.9, 0.98, 1.0].map(|forgetting| {
        let settings = Denfis { max_radius: 0.264, width: 0.261, forgetting, ..Denfis::default() };
        let mut model = Method::new(settings).regressor(4, 1).unwrap();
        training.rows().for_each(|row| model.learn(&row[..4], &row[4..]).unwrap());
        assert!((52..=64).contains(&model.rule_count()), "{}", model.rule_count());
        Errors::of(test.rows().map(|row| (row[4], predict(&model, &row[..4]).unwrap()[0]))).ndei()
    });
    assert!(
        errors[0] < 0.276 && (errors[1] / 0.276 - 1.0).abs() < 0.05 && errors[2] > 0.276,
        "{errors:?}"
    );
}
