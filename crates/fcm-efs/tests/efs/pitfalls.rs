//! Small cases that break other tools.

use fcm_data::{Random, Samples, argmax};
use fcm_efs::inference::Conclusion;
use fcm_efs::learners::{Almmo, Almmo0, Linear, OfflineMethod, PsoAlmmo, Safl, Sofis};
use fcm_efs::{Method, Online, OnlineMethod};

use crate::{assert_close, points, predict, prequential};

#[test]
fn rules_are_in_the_callers_units() {
    let mut model = Method::new(Linear::default()).regressor(1, 1).unwrap();
    (0..2000).map(f64::from).for_each(|x| model.learn(&[500.0 + x], &[1000.0 + 2.0 * x]).unwrap());
    let Conclusion::Linear(coefficients) = &model.rules().rules[0].conclusions[0].1 else {
        panic!()
    };
    assert_close(coefficients, &[0.0, 2.0], 1e-3);
}

#[test]
fn a_point_far_from_every_prototype_gets_the_nearest_rule() {
    let mut model = Safl::default().start(2, 1).unwrap();
    points(3000, 3).iter().for_each(|point| model.learn(point, &[point[0]]).unwrap());
    assert_close(&predict(&model, &[1e3, 0.0]).unwrap(), &[1e3], 5.0);
}

#[test]
fn zero_vectors_tiny_classes_and_late_classes_are_learned() {
    for method in [Method::new(Almmo0::default()), Method::new(Sofis::default())] {
        let mut model = method.start(2, 3).unwrap();
        model.learn(&[0.0, 0.0], &[0.0, 1.0, 0.0]).unwrap();
        [[-9.0, 1.0], [-9.0, 1.1]]
            .iter()
            .for_each(|point| model.learn(point, &[0.0, 0.0, 1.0]).unwrap());
        points(400, 4).iter().for_each(|point| {
            model.learn(&point.map(|value| value + 5.0), &[1.0, 0.0, 0.0]).unwrap()
        });
        model.add_output();
        model.learn(&[1.0, -9.0], &[0.0, 0.0, 0.0, 1.0]).unwrap();
        let found = [[5.0, 5.0], [0.0, 0.0], [-9.0, 1.0], [1.0, -8.0]]
            .map(|point| argmax(&predict(&model, &point).unwrap()));
        assert!(found == [0, 1, 2, 3] && model.rules().check().is_ok(), "{method:?}: {found:?}");
    }
}

#[test]
fn the_default_follows_a_relation_that_turns_around() {
    let mut random = Random::new(5);
    let row = |(at, point): (usize, [f64; 2])| {
        (
            point,
            (3.0 * point[0]).sin() * if at < 4000 { 1.0 } else { -1.0 } + 0.05 * random.normal(),
        )
    };
    let rows: Vec<_> = points(5000, 5).into_iter().enumerate().map(row).collect();
    let error = prequential(&mut Method::default().regressor(2, 1).unwrap(), &rows, 500);
    assert!(error < 0.1, "{error}");
}

#[test]
fn a_glitch_is_left_out_and_a_shift_is_followed() {
    for place in [0, 40, 700] {
        let mut rows: Vec<_> =
            points(1500, 6).into_iter().map(|point| (point, point[0] + point[1])).collect();
        rows[place].0[0] = -9999.0;
        rows[place + 9].1 = 1e6;
        let mut model = Method::default().regressor(2, 1).unwrap();
        assert!(prequential(&mut model, &rows, 500) < 1e-3, "{place}");
        let moved: Vec<_> = points(1000, 7)
            .into_iter()
            .map(|point| ([point[0] + 500.0, point[1]], point[0] + point[1]))
            .collect();
        let error = prequential(&mut model, &moved, 300);
        // The mean would miss by 0.82, and the model from before the shift by 500.
        assert!(error < 0.01, "{place}: {error}");
    }
}

#[test]
fn input_selection_drops_only_an_input_without_effect() {
    let mut model = Almmo { selects_inputs: true, ..Almmo::default() }.start(3, 1).unwrap();
    for (point, noise) in points(4000, 8).iter().zip(points(4000, 9)) {
        model
            .learn(&[point[0], noise[0], point[1]], &[point[0] - 0.5 * point[1] + 0.05 * noise[1]])
            .unwrap();
    }
    let Conclusion::Linear(oldest) = &model.rules().rules[0].conclusions[0].1 else { panic!() };
    assert_close(oldest, &[0.0, 1.0, 0.0, -0.5], 0.02);
    assert_eq!(oldest[2], 0.0);
}

#[test]
fn the_swarm_improves_on_its_start() {
    let all = points(600, 10);
    let rows = Samples::from_fn(300, 3, |row, at| {
        [all[row][0], all[row][1], (3.0 * all[row][0]).sin()][at]
    });
    let [start, tuned] = [(1, 0), (20, 40)].map(|(particles, iterations)| {
        let model =
            PsoAlmmo { particles, iterations, ..PsoAlmmo::default() }.train(&rows, 2).unwrap();
        all[300..]
            .iter()
            .map(|point| (predict(&model, point).unwrap()[0] - (3.0 * point[0]).sin()).powi(2))
            .sum::<f64>()
    });
    assert!(tuned < 0.8 * start, "{start} {tuned}");
}

#[test]
fn a_dropout_is_undone_and_a_recurring_event_is_learned() {
    let mut rows: Vec<_> = points(2000, 11)
        .into_iter()
        .map(|point| ([point[0], 0.01 * point[1]], point[0] + 0.04 * point[1]))
        .collect();
    rows[500..540].iter_mut().for_each(|(_, target)| *target = -9999.0);
    let error = prequential(&mut Method::default().regressor(2, 1).unwrap(), &rows, 1450);
    assert!(error < 1e-3, "{error}");
    rows.iter_mut().skip(99).step_by(100).for_each(|row| *row = ([row.0[0], 5.0], row.0[0] + 50.0));
    let error = prequential(&mut Method::default().regressor(2, 1).unwrap(), &rows, 500);
    assert!(error < 0.2, "{error}");
}
