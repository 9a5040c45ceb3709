//! Rule bases that were learned apart become one.

use std::sync::Arc;

use fcm_efs::evolving::criteria::Distance;
use fcm_efs::evolving::{Merging, Movement, System, Unmergeable};
use fcm_efs::learners::{Almmo, Efunn, Linear, Sofis};
use fcm_efs::stream::{Layout, Stream, Truth};
use fcm_efs::{Method, Online, OnlineModel, Prediction};
use serde_json::value::to_raw_value;

use crate::{assert_close, points, predict, prequential};

type Rows = Vec<([f64; 2], f64)>;

fn curve([a, b]: [f64; 2]) -> f64 {
    (1.5 * a).sin() + 0.5 * b
}

/// Rows of the curve, whose first input lies within 1 of `middle`.
fn rows(count: usize, middle: f64, seed: u64) -> Rows {
    let points = points(count, seed).into_iter().map(|[a, b]| [a + middle, b]);
    points.map(|point| (point, curve(point))).collect()
}

fn taught<M: Online>(mut model: M, rows: &Rows) -> M {
    rows.iter().for_each(|(point, target)| model.learn(point, &[*target]).unwrap());
    model
}

fn site(method: &Method, rows: &Rows) -> OnlineModel {
    taught(method.regressor(2, 1).unwrap(), rows)
}

fn rmse(model: &impl Online, rows: &Rows) -> f64 {
    let square =
        |(point, target): &([f64; 2], f64)| (predict(model, point).unwrap()[0] - target).powi(2);
    (rows.iter().map(square).sum::<f64>() / rows.len() as f64).sqrt()
}

/// The value at a point of the plane that weighted ridge regression fits, by Gauss and Jordan's elimination.
fn least_squares(rows: &Rows, weight: impl Fn([f64; 2]) -> f64, ridge: f64, at: [f64; 2]) -> f64 {
    let mut system: [[f64; 4]; 3] =
        std::array::from_fn(|row| std::array::from_fn(|column| ridge * f64::from(row == column)));
    for &(point @ [a, b], target) in rows {
        let terms = [1.0, a, b, target];
        for (equation, term) in system.iter_mut().zip(terms) {
            equation
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, other)| *sum += weight(point) * term * other);
        }
    }
    for pivot in 0..3 {
        let unit = system[pivot].map(|entry| entry / system[pivot][pivot]);
        system = system.map(|row| std::array::from_fn(|at| row[at] - row[pivot] * unit[at]));
        system[pivot] = unit;
    }
    system[0][3] + system[1][3] * at[0] + system[2][3] * at[1]
}

#[test]
fn merged_rls_is_least_squares_on_all_rows() {
    let method = Method::new(Linear::default());
    for seed in 0..10 {
        let parts = [rows(20, -2.0, seed), rows(300, 0.5, seed + 10), rows(70, 3.0, seed + 20)];
        let raw = parts.each_ref().map(|rows| taught(method.start(2, 1).unwrap(), rows));
        let raw = Merging::default().learners(&raw).unwrap();
        // Each of these has a scale of its own, and so a slightly different ridge.
        let scaled = Merging::default().models(&parts.each_ref().map(|rows| site(&method, rows)));
        for point in points(5, seed) {
            let expected = [least_squares(&parts.concat(), |_| 1.0, 3e-3, point)];
            assert_close(&predict(&raw, &point).unwrap(), &expected, 1e-9);
            assert_close(&predict(scaled.as_ref().unwrap(), &point).unwrap(), &expected, 1e-3);
        }
    }
}

#[test]
fn with_equal_premises_each_rule_is_weighted_least_squares_on_all_rows() {
    let fixed = System {
        movement: Movement::None,
        adding: Arc::new(Distance(0.8)),
        max_rules: 2,
        ..System::default()
    };
    // With targets of 0, the rows that place the two rules leave their consequents at 0.
    let centres = vec![([-0.8, 0.0], 0.0), ([0.8, 0.0], 0.0)];
    let parts = [rows(150, -0.5, 1), rows(250, 0.5, 2)];
    let learn =
        |rows| taught(taught(Method::new(fixed.clone()).start(2, 1).unwrap(), &centres), rows);
    let joint = Merging { overlap: 2.0 }.learners(&parts.each_ref().map(learn)).unwrap();

    // The rules are 0.5 wide. The first row came when the left rule was alone.
    let left = |[a, _]: [f64; 2]| (1.0 + (6.4 * a).exp()).recip();
    let shares = |point| if point == centres[0].0 { 1.0 } else { left(point) };
    let all = [&centres[..], &centres, &parts[0], &parts[1]].concat();
    assert_eq!(joint.rule_count(), 2);
    for point in points(10, 3) {
        let expected = left(point) * least_squares(&all, shares, 2e-3, point)
            + (1.0 - left(point)) * least_squares(&all, |row| 1.0 - shares(row), 2e-3, point);
        assert_close(&predict(&joint, &point).unwrap(), &[expected], 1e-4);
    }
}

#[test]
fn each_of_the_34_systems_is_merged_well_or_refused_with_its_reason() {
    let systems =
        System::all().into_iter().map(|system| (system.name.clone(), Method::new(system)));
    let others = [
        ("almmo".to_owned(), Method::new(Almmo::default())),
        ("efunn".to_owned(), Method::new(Efunn::default())),
        ("sofis".to_owned(), Method::new(Sofis::default())),
    ];
    let methods: Vec<_> = systems.chain(others).collect();
    assert_eq!(methods.len(), 34);
    let parts = [rows(500, -1.0, 1), rows(500, 1.0, 2)];
    let test: Rows =
        rows(150, -1.0, 3).into_iter().zip(rows(150, 1.0, 4)).flat_map(<[_; 2]>::from).collect();
    for (name, method) in methods {
        let reason = match &*name {
            "esafis" | "panfis" | "rmcefs" | "sofnn" | "efs-slat" | "sefis" => "one RLS",
            "gsetsk" => "share their sets",
            "almmo" | "efunn" | "sofis" => "no way to pool",
            // The test of classes has it.
            "eclass0" => continue,
            _ => "",
        };
        if !reason.is_empty() {
            let mut model = method.classifier(2, 2).unwrap();
            model.learn(&[0.0, 1.0], &[1.0, 0.0]).unwrap();
            let refusal = Merging::default().models(&[model.clone(), model]).unwrap_err();
            assert!(refusal.to_string().contains(reason), "{name}: {refusal}");
            continue;
        }
        let sites = parts.each_ref().map(|rows| site(&method, rows));
        let joint = Merging::default().models(&sites).unwrap();
        let in_turns = parts[0].iter().zip(&parts[1]).flat_map(|(a, b)| [*a, *b]).collect();
        let [found, whole] = [&joint, &site(&method, &in_turns)].map(|model| rmse(model, &test));
        let best_site = rmse(&sites[0], &test).min(rmse(&sites[1], &test));
        assert!(found < (0.5 * best_site).min(1.5 * whole), "{name}: {found} {best_site} {whole}");
        // It survives saving, and learns on.
        let mut loaded = method.load(&to_raw_value(&joint).unwrap()).unwrap();
        assert!(
            loaded.is_consistent() && prequential(&mut loaded, &test, 300) < best_site,
            "{name}"
        );
    }
}

#[test]
fn it_makes_no_difference_how_often_the_sites_forgot_their_rows() {
    let method = Method::new(fcm_efs::evolving::named::Flexfis::default());
    let mut sites = [site(&method, &rows(300, -1.0, 1)), site(&method, &rows(300, 1.0, 2))];
    let answers = [0, 1, 2].map(|_| {
        let joint = Merging::default().models(&sites).unwrap();
        sites.iter_mut().for_each(Online::forget_rows);
        predict(&joint, &[0.3, 0.2])
    });
    assert!(answers[0].is_some() && answers.iter().all(|answer| *answer == answers[0]));
}

#[test]
fn the_cap_on_rules_holds() {
    let method = Method::new(System { max_rules: 5, ..System::default() });
    let sites = [-4.0, 0.0, 4.0].map(|middle| site(&method, &rows(300, middle, 1)));
    assert_eq!(sites.each_ref().map(Online::rule_count), [5; 3]);
    assert_eq!(Merging { overlap: 3.0 }.models(&sites).unwrap().rule_count(), 5);
}

#[test]
fn rules_with_projections_of_their_own_are_refused() {
    let mut model = Method::new(System::jecfs()).regressor(12, 1).unwrap();
    model.learn(&[0.5; 12], &[1.0]).unwrap();
    let refusal = Merging::default().models(&[model.clone(), model]).unwrap_err();
    assert!(refusal.to_string().contains("more than eight inputs"), "{refusal}");
}

#[test]
fn another_system_or_size_and_an_empty_model_are_refused() {
    let [flexfis, emg] = [System::flexfis(), System::emg()].map(Method::new);
    let first = site(&flexfis, &rows(50, 0.0, 1));
    for (other, part) in [
        (site(&emg, &rows(50, 0.0, 2)), "model 2 does not go with the first: its system's"),
        (flexfis.regressor(3, 1).unwrap(), "number 3 and 1, not 2 and 1"),
        (flexfis.regressor(2, 1).unwrap(), "model 2 cannot be merged: it has learned no row"),
    ] {
        let refusal = Merging::default().models(&[first.clone(), other]).unwrap_err();
        assert!(refusal.to_string().contains(part), "{refusal}");
    }
    assert_eq!(Merging::default().models(&[]).unwrap_err(), Unmergeable::NoModel);
}

/// A stream of the two columns in this order, whose classes are three bands of the first.
fn banded(method: &Method, order: [usize; 2], rows: &Rows) -> Stream {
    let columns = order.map(|at| ["a", "b"][at].to_owned()).to_vec();
    let layout = Layout { has_classes: true, ..Layout::new(columns, vec!["band".into()]) };
    let mut stream = Stream::new(layout, method).unwrap();
    for (point, _) in rows {
        stream.step(&order.map(|at| point[at]), Truth::Class(band(point[0]))).unwrap();
    }
    stream
}

fn band(value: f64) -> &'static str {
    ["low", "middle", "high"][usize::from(value > -1.0) + usize::from(value > 1.0)]
}

#[test]
fn streams_match_their_columns_and_classes_by_name() {
    let systems = [
        System::eclass0(),
        System::denfis(),
        System::enfm(),
        System::safis(),
        System::simpl_ets_plus(),
    ];
    for system in systems {
        let (name, method) = (system.name.clone(), Method::new(system));
        // Each site lacks a class.
        let [west, east] = [rows(400, -1.0, 1), rows(400, 1.0, 2)];
        let merged = |order| {
            let sites = [banded(&method, [0, 1], &west), banded(&method, order, &east)];
            Merging::default().streams(&sites).unwrap()
        };
        let (joint, swapped) = (merged([0, 1]), merged([1, 0]));
        assert_eq!(joint.learned(), 800);
        for point in [[-1.7, 0.2], [0.0, -0.3], [1.7, 0.1]] {
            let mut prediction = Prediction::default();
            let scores = swapped.model().predict(&point, &mut prediction).unwrap().unwrap();
            assert_eq!(swapped.output_names()[fcm_data::argmax(scores)], band(point[0]), "{name}");
            assert_close(scores, &predict(joint.model(), &point).unwrap(), 1e-6);
        }
    }
}
