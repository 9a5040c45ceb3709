//! Which samples make a rule, and which are learned at all.

use fcm_data::Samples;
use fcm_data::observer::unwatched;
use fcm_efs::evolving::named::Efumo;
use fcm_efs::evolving::{System, SystemSettings};
use fcm_efs::learners::Efunn;
use fcm_efs::{Online, OnlineMethod};

use super::{centres, learned, noisy, rule, then, value};
use crate::assert_close;

#[test]
fn mcfis_discards_reserves_learns_or_adds() {
    let model = learned(&System::mcfis(), &[(0.0, 1.0)]);
    let after = |row| then(&model, &[row]);
    for unlearned in [(0.0, 1.005), (0.0, 1.03)] {
        assert_eq!(
            (rule(&after(unlearned), 0).support(), value(&after(unlearned), 0.0)),
            (1.0, 1.0)
        );
    }
    // The constant has a variance of 0.5 by then, and the noise one of 0.52.
    assert_close(&[value(&after((0.0, 1.2)), 0.0)], &[1.0 + 0.2 * 0.5 / 1.02], 1e-4);
    assert_eq!([(0.7, 1.2), (0.7, 1.5), (0.3, 1.5)].map(|row| after(row).rule_count()), [1, 2, 1]);
    // The old rule fires at exp(-0.98) there, which the new constant makes up for.
    let constant = rule(&after((0.7, 1.5)), 1).values(&[]).sum();
    assert_close(&[constant], &[1.5 + 0.5 * (-0.98_f64).exp()], 1e-9);
}

#[test]
fn mcfis_raises_its_threshold_to_the_errors_that_made_rules() {
    let far: Vec<_> = (0..10).map(|at| (10.0 * f64::from(at), 3.0 * f64::from(at % 2))).collect();
    let added = |rows: &[(f64, f64)]| {
        let model = learned(&System::mcfis(), rows);
        then(&model, &[(500.0, value(&model, 500.0) + 0.4)]).rule_count() - model.rule_count()
    };
    assert_eq!([added(&far[..1]), added(&far)], [1, 0]);
}

#[test]
fn mcfis_returns_to_reserved_samples_at_the_end_of_a_table() {
    let rows = [[0.0, 1.0], [0.0, 1.03], [0.0, 2.0]];
    let fitted = System::mcfis().fit_rows(&Samples::from_rows(&rows).unwrap(), 1, unwatched());
    let streamed = learned(&System::mcfis(), &rows.map(Into::into));
    assert_eq!([&streamed, &fitted.unwrap()].map(|model| rule(model, 0).support()), [2.0, 3.0]);
}

#[test]
fn efumo_waits_for_three_far_samples_in_a_row() {
    let (model, far, near) = (learned(&System::efumo(), &noisy(2000)), (3.0, 1.0), (0.0, 1.0));
    let counts = [&[far, far, far][..], &[far, far, near, far, far]];
    assert_eq!(counts.map(|rows| then(&model, rows).rule_count()), [2, 1]);
    let hasty = Efumo { run: 1, ..Efumo::default() }.system();
    assert_eq!(then(&learned(&hasty, &noisy(50)), &[far]).rule_count(), 2);
}

#[test]
fn epfm_adds_only_beside_a_winner_with_support_and_hardly_moves_for_an_atypical_sample() {
    let [young, old] =
        [5, 20].map(|count| then(&learned(&System::epfm(), &noisy(count)), &[(3.0, 1.0)]));
    assert_eq!([young.rule_count(), old.rule_count()], [1, 2]);
    // Its share is 1 and its typicality 1/(1 + 9/0.35²), where a plain mean would move half way.
    let weight = (1.0 + (1.0_f64 + 9.0 / 0.1225).powi(-2)) / 2.0;
    let moved = learned(&System::epfm(), &[(0.0, 1.0), (3.0, 1.0)]);
    assert_close(&centres(&moved), &[3.0 * weight / (1.0 + weight)], 1e-12);
}

#[test]
fn rmcefs_adds_for_neither_a_small_error_nor_an_outlier_and_does_not_learn_that() {
    let model = learned(&System::rmcefs(), &noisy(3000));
    let counts = [1.01, 1.2, 9.0].map(|target| then(&model, &[(2.0, target)]).rule_count());
    assert_eq!(counts, [1, 2, 1]);
    let pull = |system: System| {
        let model = learned(&system, &noisy(300));
        value(&then(&model, &[(0.0, 4.0)]), 0.0) - value(&model, 0.0)
    };
    assert!(pull(System::rmcefs()) < 0.001 * pull(System::esafis()));
}

#[test]
fn scfnn_needs_both_poor_firing_and_a_large_error() {
    let model = learned(&System::scfnn(), &noisy(1000));
    let counts = [(2.0, 2.0), (2.0, 1.0), (0.1, 2.0)].map(|row| then(&model, &[row]).rule_count());
    assert_eq!(counts, [2, 1, 1]);
}

#[test]
fn sefs_and_efs_slat_add_more_readily_under_strain() {
    for (system, firing) in [(System::sefs(), 0.48_f64), (System::efs_slat(), 0.58)] {
        let calm = learned(&system, &noisy(2000));
        let strained = then(&calm, &[(0.0, 2.0), (0.0, 0.0)].repeat(5));
        let counts = [calm, strained].map(|model| {
            let place = (-2.0 * firing.ln() * rule(&model, 0).variances()[0]).sqrt();
            then(&model, &[(place, 3.0)]).rule_count()
        });
        assert_eq!(counts, [1, 2], "{}", system.name);
    }
}

#[test]
fn infur_discards_at_most_three_outliers_in_a_row() {
    let model = learned(&System::infur(), &noisy(3000));
    let rising = [2.0, 3.0, 5.0, 9.0].map(|target| (0.0, target + 1.0));
    assert_eq!(rule(&then(&model, &rising[..3]), 0).consequents(), rule(&model, 0).consequents());
    assert_eq!(then(&model, &rising).rule_count(), model.rule_count() + 1);
}

#[test]
fn infur_tells_apart_two_lines_over_the_same_inputs() {
    let row = |at: usize| {
        let input = 0.5 * (at as f64 * 2.4).sin();
        (input, if at < 500 || at.is_multiple_of(2) { input } else { 1.0 - input })
    };
    let rows: Vec<_> = (0..3000).map(row).collect();
    let has_line = |system: System, slope: f64| {
        let model = learned(&system, &rows);
        let mut slopes = model.local_rules().flat_map(|rule| rule.consequents().coefficients());
        slopes.any(|line| (line[1] - slope).abs() < 0.1)
    };
    assert!(has_line(System::infur(), 1.0) && has_line(System::infur(), -1.0));
    assert!(!has_line(System::enfm(), -1.0));
}

#[test]
fn esafis_keeps_new_rules_further_apart_at_first() {
    let [early, late] =
        [2, 400].map(|count| then(&learned(&System::esafis(), &noisy(count)), &[(0.7, 2.0)]));
    assert_eq!([early.rule_count(), late.rule_count()], [1, 2]);
    // The old rule fires at 0.78, so the new one's share is 0.56, and an error of 0.08 falls short of 0.05.
    let model = learned(&System::esafis(), &noisy(400));
    assert_eq!([1.08, 1.1].map(|target| then(&model, &[(0.7, target)]).rule_count()), [1, 2]);
}

#[test]
fn genefis_adds_only_while_the_error_rises() {
    let model = learned(&System::genefis(), &noisy(1000));
    assert_eq!([2.0, 1.0].map(|target| then(&model, &[(1.0, target)]).rule_count()), [2, 1]);
}

#[test]
fn spatfis_adds_when_one_input_alone_is_uncovered() {
    let count = |last: [f64; 2]| {
        let mut model = System::spatfis().start(2, 1).unwrap();
        [[0.0, 0.0], [3.0, 3.0], last].iter().for_each(|row| model.learn(row, &[1.0]).unwrap());
        model.rule_count()
    };
    // The corner is far from both rules, but each of its inputs lies in a set.
    assert_eq!([count([0.0, 3.0]), count([0.0, 1.5])], [2, 3]);
}

#[test]
fn efunn_adds_for_either_low_activation_or_an_error_and_else_moves_its_winner() {
    let after = |settings: Efunn, rows: &[(f64, f64)]| {
        let mut model = settings.start(1, 1).unwrap();
        rows.iter().for_each(|&(input, target)| model.learn(&[input], &[target]).unwrap());
        model
    };
    let second = |row| after(Efunn::default(), &[(0.0, 0.0), row]);
    assert_eq!([(0.3, 0.0), (0.0, 0.3), (0.1, 0.1)].map(|row| second(row).rule_count()), [2, 2, 1]);
    // The activation is 0.95, and the rate 0.1.
    assert_close(&[value(&second((0.1, 0.1)), 0.0)], &[0.1 * 0.95 * 0.1], 1e-12);
    // A value beyond the triangles widens them, and the first rule keeps its place.
    let wide = after(Efunn::default(), &[(1.0, 1.5), (50.0, -30.0)]);
    assert_close(&[value(&wide, 1.0), value(&wide, 50.0)], &[1.5, -30.0], 1e-9);

    let closing = [vec![(0.0, 0.0), (0.25, 0.0)], vec![(0.1, 0.0); 30]].concat();
    let counts = [0.05, 0.01]
        .map(|max_radius| after(Efunn { max_radius, ..Efunn::default() }, &closing).rule_count());
    assert_eq!(counts, [1, 2]);
    assert_eq!(after(Efunn { grace: 20.0, ..Efunn::default() }, &closing).rule_count(), 1);
}
