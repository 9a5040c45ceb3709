//! When rules merge, split and go.

use std::sync::Arc;

use fcm_efs::Online;
use fcm_efs::evolving::criteria::*;
use fcm_efs::evolving::{Movement, System, Width};

use super::{centres, learned, noisy, then};

/// Whether the system merges two fixed rules of width 1 that lie this far apart.
fn merges(system: System, offset: f64) -> bool {
    let fixed = System {
        width: Width::Fixed(1.0),
        max_width: None,
        movement: Movement::None,
        adding: Arc::new(Distance(0.01)),
        ..system
    };
    learned(&fixed, &[(0.0, 0.0), (offset, 0.0), (offset, 0.0)]).rule_count() == 1
}

#[test]
fn each_merges_within_the_offset_that_its_formula_gives() {
    let cases = [
        (System::leoa(), 0.5),
        (System::sefs(), (-4.0 * 0.9_f64.ln()).sqrt()),
        (System::enfm(), 0.7),
        (System::spatfis(), 0.3),
        (System::genefis(), 0.5),
        // With no error there is no strain.
        (System::efs_slat(), (-2.0 * 0.8_f64.ln()).sqrt()),
    ];
    for (system, offset) in cases {
        assert_eq!(
            [0.99, 1.01].map(|share| merges(system.clone(), share * offset)),
            [true, false],
            "{}",
            system.name
        );
    }
}

#[test]
fn a_mutual_distance_spares_a_narrow_rule_inside_a_wide_one() {
    let rows = [(0.0, 0.0), (0.5, 0.0), (0.5, 0.0)];
    let counts = [Mutual(1.0), Compatible(1.0)].map(|merging| {
        let system = System {
            width: Width::LaterReach(0.2),
            movement: Movement::None,
            adding: Arc::new(Distance(0.1)),
            merging: Some(Arc::new(merging)),
            ..System::default()
        };
        learned(&system, &rows).rule_count()
    });
    assert_eq!(counts, [2, 1]);
}

#[test]
fn efumo_merges_rules_that_fire_together() {
    let count = |later: &[(f64, f64)]| {
        let system = System {
            movement: Movement::None,
            adding: Arc::new(Distance(1.5)),
            patience: 0,
            pruning: None,
            splitting: None,
            ..System::efumo()
        };
        learned(&system, &[&[(-1.0, 0.0), (1.0, 3.0)], &later.repeat(200)[..]].concat())
            .rule_count()
    };
    assert_eq!([count(&[(0.01, 1.0), (-0.01, 1.0)]), count(&[(-1.0, 0.0), (1.0, 3.0)])], [1, 2]);
}

#[test]
fn efumo_splits_an_inaccurate_rule_and_prunes_a_deserted_one() {
    let wave = |at: usize| (at as f64 * 2.4).sin();
    let rows = |bend: f64| -> Vec<_> {
        let row = |at: usize| match at % 12 {
            0..3 => (0.5 * wave(at), bend * wave(at).abs()),
            _ => (9.0 + 0.3 * wave(at), 0.1 * wave(7 * at)),
        };
        (0..300).map(row).collect()
    };
    let system =
        System { adding: Arc::new(Distance(3.0)), patience: 0, merging: None, ..System::efumo() };
    assert_eq!([2.0, 0.0].map(|bend| learned(&system, &rows(bend)).rule_count()), [3, 2]);
    let deserted = [vec![(9.0, 1.0)], noisy(400)].concat();
    assert_eq!(centres(&learned(&system, &deserted)), [0.0]);
}

#[test]
fn a_newborn_rule_does_not_make_the_others_look_deserted() {
    let places: Vec<_> = (0..20).map(|at| (4.0 * f64::from(at), 0.0)).collect();
    let system =
        System { adding: Arc::new(Distance(3.0)), patience: 0, merging: None, ..System::efumo() };
    let newborns: Vec<_> = (1..=20).map(|at| (-4.0 * f64::from(at), 0.0)).collect();
    assert_eq!(learned(&system, &[places.repeat(30), newborns, places].concat()).rule_count(), 40);
}

#[test]
fn gsetsk_forgets_a_rule_when_its_potential_has_halved() {
    // 0.997 to the power of 231 is just below a half.
    let count = |rows: usize| {
        learned(&System::gsetsk(), &[vec![(9.0, 0.0)], noisy(rows)].concat()).rule_count()
    };
    assert_eq!([count(230), count(231)], [2, 1]);
}

#[test]
fn sefis_removes_a_winner_only_if_the_others_do_as_well() {
    let two = |far: f64| {
        let system =
            System { adding: Arc::new(Distance(1.0)), is_first_order: false, ..System::sefis() };
        let rows = [(0.0, 0.9), (0.0, 1.1), (3.0, far - 0.1), (3.0, far + 0.1)].repeat(100);
        let model = learned(&system, &rows);
        (model.rule_count(), centres(&then(&model, &[(0.0, super::value(&model, 0.0))])).len())
    };
    assert_eq!([two(1.0), two(4.0)], [(2, 1), (2, 2)]);
}

#[test]
fn influence_and_significance_prune_a_rule_whose_values_are_nothing() {
    for pruning in [RecentInfluence(0.005), Significance(0.005)] {
        let system = System {
            pruning: Some(Arc::new(All(vec![Arc::new(Mature(100.0)), Arc::new(pruning)]))),
            movement: Movement::None,
            is_first_order: false,
            ..System::default()
        };
        let counts = [0.0, 1.0]
            .map(|target| learned(&system, &[(0.0, target), (5.0, 1.0)].repeat(52)[..103]));
        assert_eq!(
            counts.map(|model| then(&model, &[(5.0, 1.0)]).rule_count()),
            [1, 2],
            "{pruning:?}"
        );
    }
}
