//! How premises begin, move and fire.

use std::sync::Arc;

use fcm_efs::evolving::criteria::Distance;
use fcm_efs::evolving::{EvolvingModel, Movement, System, Width, Winner};
use fcm_efs::{Online, OnlineMethod, Prediction};

use super::{centres, learned, noisy, rule, then};
use crate::assert_close;

fn in_the_plane(system: &System, rows: &[([f64; 2], f64)]) -> EvolvingModel {
    let mut model = system.start(2, 1).unwrap();
    rows.iter().for_each(|(inputs, target)| model.learn(inputs, &[*target]).unwrap());
    model
}

#[test]
fn sofnn_shares_a_near_set_and_widens_it_for_all_its_rules() {
    let mut rows = vec![([0.0, 0.0], 0.0), ([0.3, 3.0], 1.0)];
    let model = in_the_plane(&System::sofnn(), &rows);
    assert_eq!(
        (rule(&model, 1).centre(), rule(&model, 1).variances()),
        (&[0.0, 3.0][..], &[1.0, 9.0][..])
    );

    // With no error, poor firing makes no rule.
    rows.push(([4.0, 0.0], crate::predict(&model, &[4.0, 0.0]).unwrap()[0]));
    let model = in_the_plane(&System::sofnn(), &rows);
    let variances: Vec<_> =
        model.local_rules().flat_map(|rule| rule.variances()).copied().collect();
    assert_close(&variances, &[1.12 * 1.12, 1.0, 1.12 * 1.12, 9.0], 1e-12);
}

#[test]
fn no_two_rules_get_the_same_shared_sets() {
    let eager = System { adding: Arc::new(Distance(0.01)), ..System::sofnn() };
    assert_eq!(centres(&learned(&eager, &[(0.0, 0.0), (0.3, 5.0), (0.5, 5.0)])), [0.0, 0.5]);
}

#[test]
fn gsetsk_builds_a_grid_of_few_sets() {
    let corners = [[0.0, 0.0], [0.2, 2.0], [2.0, 0.1], [1.8, 2.3]].map(|corner| (corner, 1.0));
    let model = in_the_plane(&System::gsetsk(), &corners);
    let found: Vec<_> = model.local_rules().map(|rule| rule.centre()).collect();
    assert_eq!(found, [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0], [2.0, 2.0]]);
}

#[test]
fn scfnn_moves_its_sets_to_where_the_target_steps() {
    let rows: Vec<_> = (0..4000)
        .map(|at| (f64::from(at) * 2.4).sin())
        .map(|input| (input, f64::from(input > 0.3)))
        .collect();
    let model = learned(&System { max_rules: 2, ..System::scfnn() }, &[(-1.0, 0.0), (1.0, 1.0)]);
    let tuned = then(&model, &rows);
    // Fixed sets at -1 and 1 would cross at 0.
    assert!(
        super::value(&tuned, 0.2) < 0.5 && super::value(&tuned, 0.4) > 0.5,
        "{:?}",
        centres(&tuned)
    );
}

#[test]
fn enfm_moves_every_rule_by_its_squared_posterior_share() {
    let model = learned(&System::enfm(), &[(-0.5, 0.0), (0.5, 0.0), (0.0, 0.0)]);
    assert_close(&centres(&model), &[-0.4, 0.4], 1e-12);
    assert_close(&[rule(&model, 0).support(), rule(&model, 1).support()], &[1.25; 2], 1e-12);
}

#[test]
fn genefis_gives_a_sample_to_the_rule_with_the_greater_posterior() {
    let rows = [noisy(50), vec![(2.0, 1.0), (1.2, 1.0)]].concat();
    let supports = [Winner::Posterior, Winner::Firing].map(|winner| {
        let fixed = System {
            winner,
            width: Width::Fixed(0.5),
            movement: Movement::None,
            max_width: None,
            adding: Arc::new(Distance(1.5)),
            ..System::genefis()
        };
        rule(&learned(&fixed, &rows), 0).support()
    });
    assert_eq!(supports, [51.0, 50.0]);
}

#[test]
fn genefis_shrinks_a_winner_with_too_much_of_the_volume() {
    let rows = [0.0, 1.0, 2.0, 20.0, 20.0].map(|input| (input, 1.0));
    let [shrunk, plain] = [System::genefis().movement, Movement::Mean].map(|movement| {
        let system = System {
            movement,
            max_width: None,
            adding: Arc::new(Distance(0.9)),
            merging: None,
            ..System::genefis()
        };
        rule(&learned(&system, &rows), 3).variances()[0]
    });
    assert_close(&[shrunk], &[0.98 * plain], 1e-9);
}

#[test]
fn spatfis_remembers_the_last_sample_that_it_learned() {
    let shares = |last: f64, input: f64| {
        let fixed = System { movement: Movement::None, ..System::spatfis() };
        let (model, mut prediction) =
            (learned(&fixed, &[(-1.0, 0.0), (1.0, 0.0), (last, 0.0)]), Prediction::default());
        model.predict(&[input], &mut prediction).unwrap();
        prediction.weights[0]
    };
    let kept = 0.2 * (-0.5_f64 / 0.36).exp();
    assert_close(
        &[shares(-1.0, 0.0), shares(1.0, 0.0)],
        &[0.4 + kept, 0.4].map(|own| own / (0.8 + kept)),
        1e-3,
    );
    // A rule that no longer fires keeps nothing.
    assert!(shares(-1.0, 3.0) < 1e-6);
}
