use std::ops::ControlFlow;

use fcm_data::model::Folds;
use fcm_data::pipeline::{
    Pipeline, Tally, Task, TaskOptions, cross_validate, cross_validate_watched,
};
use fcm_data::{Frame, Labels, Values};
use fcm_learn::optimise::Random;
use fcm_ml::baselines::{Neighbours, Trivial};
use fcm_ml::{Predictor, Rltcn, Targets};

fn predicting(target: &str) -> TaskOptions {
    TaskOptions { targets: vec![target.into()], ..TaskOptions::default() }
}

fn numbers(rows: usize, value: impl FnMut(usize) -> f64) -> Values {
    Values::Numbers((0..rows).map(value).collect())
}

fn labels(rows: usize, text: impl FnMut(usize) -> String) -> Values {
    Values::Labels((0..rows).map(text).collect())
}

fn accuracy(task: &Task) -> f64 {
    let found = cross_validate(task, &task.folds(5, None), &Neighbours::default());
    let Tally::Classes { confusion, .. } = found.unwrap().overall else { unreachable!() };
    confusion.accuracy()
}

#[test]
fn ids_do_not_leak_the_classes_of_a_sorted_file() {
    let mut random = Random::new(1);
    let columns = [
        ("Visit", numbers(200, |row| row as f64 + 1.0)),
        ("patient_id", numbers(200, |row| 1000.0 + 7.0 * row as f64)),
        ("Code", labels(200, |row| format!("P{row}"))),
        ("Noise", numbers(200, |_| random.normal())),
        ("Class", labels(200, |row| (row / 100).to_string())),
    ];
    let frame = Frame::new(columns).unwrap();
    let task = Task::new(&frame, &predicting("class")).unwrap();
    assert_eq!((task.columns(), task.notes().len(), task.is_ordered()), (1, 3, false));
    assert!(accuracy(&task) < 0.6);
    assert!(
        accuracy(
            &Task::new(&frame, &TaskOptions { keep: vec!["Visit".into()], ..predicting("Class") })
                .unwrap()
        ) > 0.9
    );
}

#[test]
fn rows_that_change_slowly_are_held_out_in_blocks() {
    // The class changes at random every 20 rows, and the features only tell the time.
    let mut random = Random::new(1);
    let spells: Vec<_> = (0..60).map(|_| random.below(2).to_string()).collect();
    let wave = |period: f64| numbers(1200, move |row| (row as f64 / period).sin());
    let frame = Frame::new([
        ("a", wave(37.0)),
        ("b", wave(101.0)),
        ("c", wave(290.0)),
        ("y", labels(1200, |row| spells[row / 20].clone())),
    ])
    .unwrap();
    assert!(accuracy(&Task::new(&frame, &predicting("y")).unwrap()) < 0.65);
    assert!(
        accuracy(
            &Task::new(&frame, &TaskOptions { is_ordered: Some(false), ..predicting("y") })
                .unwrap()
        ) > 0.9
    );
}

#[test]
fn nothing_is_learned_from_a_folds_test_rows() {
    let errors = |last: f64| {
        let x = numbers(40, |row| {
            if row % 7 == 0 {
                f64::NAN
            } else if row == 39 {
                last
            } else {
                (row as f64 * 1.7).sin()
            }
        });
        let frame =
            Frame::new([("x", x), ("y", numbers(40, |row| (row as f64 * 1.7).sin() + 0.5))])
                .unwrap();
        let task = Task::new(&frame, &predicting("y")).unwrap();
        // The first fold tests the last row alone, and must agree with a fit that never saw it.
        let rows: Vec<_> = (0..39).collect();
        let training = Frame::new(frame.columns().iter().map(|column| {
            (
                column.name.clone(),
                Values::Numbers(
                    rows.iter().map(|&row| column.values.numbers().unwrap()[row]).collect(),
                ),
            )
        }));
        let alone = Pipeline::fit(
            &Task::new(&training.unwrap(), &predicting("y")).unwrap(),
            &Rltcn::default(),
        )
        .unwrap();
        let predicted = alone.model().scores(&alone.encode(&frame).unwrap().features).row(39)[0];
        let folds = Folds::new((0..40).map(|row| if row < 39 { 1 + row % 2 } else { 0 }).collect());
        let stop = &mut |_| ControlFlow::Break(());
        let stopped = cross_validate_watched(&task, &folds, &Rltcn::default(), stop);
        assert_eq!(stopped, Err(fcm_data::Error::Cancelled));
        let found = cross_validate(&task, &folds, &Rltcn::default()).unwrap();
        let Tally::Values(errors) = &found.folds[0] else { unreachable!() };
        (errors[0].mae(), (predicted - (39.0_f64 * 1.7).sin() - 0.5).abs())
    };
    for last in [0.3, 1e6] {
        let (in_fold, alone) = errors(last);
        assert!((in_fold - alone).abs() <= 1e-9 * alone.max(1.0));
    }
}

#[test]
fn categories_dates_and_gaps_become_features() {
    let mut colours: Labels = ["red", "Red ", "blue", "RED", "blue"].into_iter().collect();
    colours.push(None);
    let columns = [
        ("Colour", Values::Labels(colours)),
        ("Size", Values::Numbers(vec![1.0, f64::NAN, 9.0, 2.0, 4.0, 7.0])),
        ("When", labels(6, |row| format!("{}/01/2024", [13, 5, 6, 8, 7, 9][row]))),
        ("Kind", Values::Labels(["bee", "ant", "Bee", "bee", "ant", "ant"].into_iter().collect())),
    ];
    let frame = Frame::new(columns).unwrap();
    let task = Task::new(&frame, &predicting("Kind")).unwrap();
    assert_eq!(
        task.targets(),
        &Targets::Classes {
            labels: vec![1, 0, 1, 1, 0, 0],
            names: vec!["ant".into(), "bee".into()]
        }
    );
    let pipeline = Pipeline::fit(&task, &Trivial).unwrap();
    assert_eq!(
        pipeline.feature_names(),
        ["Colour=red", "Colour=blue", "Size", "when: weekend", "when: trend"]
    );
    // The trend counts years from Monday 5 January 1970. 5 January 2024 is 54 years on, 13 of them leap years.
    let trend = |days_later: f64| {
        1970.0 + (54.0 * 365.0 + 13.0 + days_later) * 86_400.0 / (365.2425 * 86_400.0)
    };
    assert_eq!(pipeline.encode(&frame).unwrap().features.row(1), [1.0, 0.0, 4.0, 0.0, trend(0.0)]);

    // Training showed that days come first: 4 February was a Sunday, and 2 April a Tuesday.
    let later = [
        ("when", labels(1, |_| "04/02/2024".into())),
        ("SIZE", numbers(1, |_| 3.0)),
        ("Colour", labels(1, |_| "green".into())),
    ];
    let encoded = pipeline.encode(&Frame::new(later).unwrap()).unwrap();
    // Training spans eight days, so the trend stops eight days after its last.
    let furthest = trend(8.0) + (trend(8.0) - trend(0.0));
    assert_eq!(encoded.features.row(0), [0.5, 2.0 / 6.0, 3.0, 1.0, furthest]);
    assert!(encoded.notes[1].to_string().contains("far outside the training dates"));
    assert!(encoded.notes[0].to_string().contains("\"green\" in row 1"));

    // One blank says too little, and a third of the rows are features of their own.
    let columns = [
        ("Colour", Values::Labels((0..18).map(|row| ["red", "blue", ""][row % 3]).collect())),
        ("Size", numbers(18, |row| if row % 3 == 1 { f64::NAN } else { (row as f64).sin() })),
        ("Kind", labels(18, |row| ["ant", "bee"][row % 2].into())),
    ];
    let task = Task::new(&Frame::new(columns).unwrap(), &predicting("Kind")).unwrap();
    let names = Pipeline::fit(&task, &Trivial).unwrap().feature_names();
    assert_eq!(names, ["Colour=", "Colour=blue", "Colour=red", "Size", "Size is missing"]);
}

#[test]
fn folds_are_stratified_or_blocked() {
    let of = |labels: Vec<usize>| Targets::Classes { labels, names: vec!["a".into(), "b".into()] };
    let mixed = of(vec![0, 1, 1, 0, 0, 1, 0, 1]);
    assert_eq!(Folds::stratified(&mixed, 2, None).split(1).1, [2, 3, 6, 7]);
    assert_eq!(Folds::blocked(&mixed, 2).split(1).1, [4, 5, 6, 7]);
    assert_eq!(Folds::blocked(&of(vec![0, 0, 0, 0, 1, 1, 1, 1]), 2).split(1).1, [2, 3, 6, 7]);
    let shuffled = Folds::stratified(&mixed, 2, Some(1));
    assert!(shuffled != Folds::stratified(&mixed, 2, None) && shuffled.split(0).1.len() == 4);
}

#[test]
fn a_subjects_rows_are_held_out_together() {
    // Height tells the patient, whose class is chance.
    let mut random = Random::new(1);
    let patients: Vec<_> = (0..100).map(|_| (random.normal(), random.below(2))).collect();
    let of_row: Vec<_> = (0..2000).map(|_| random.below(100)).collect();
    let frame = Frame::new([
        ("patient_id", numbers(2000, |row| of_row[row] as f64)),
        ("Height", numbers(2000, |row| patients[of_row[row]].0)),
        ("Class", labels(2000, |row| patients[of_row[row]].1.to_string())),
    ])
    .unwrap();
    let task = Task::new(&frame, &predicting("Class")).unwrap();
    assert!(task.is_grouped() && task.columns() == 1 && accuracy(&task) < 0.65);
    let mixed = TaskOptions { is_ordered: Some(false), ..predicting("Class") };
    assert!(accuracy(&Task::new(&frame, &mixed).unwrap()) > 0.9);
}

#[test]
fn years_and_counts_are_no_ids() {
    let frame = Frame::new([
        ("Year", numbers(50, |row| 1950.0 + row as f64)),
        ("no_of_visits", numbers(50, |row| (row * 7 % 50) as f64)),
        ("CustomerID", numbers(50, |row| (3 * row.max(1)) as f64)),
        ("y", numbers(50, |row| (row as f64).sqrt())),
    ])
    .unwrap();
    let pipeline = Pipeline::fit(&Task::new(&frame, &predicting("y")).unwrap(), &Trivial).unwrap();
    assert_eq!(pipeline.feature_names(), ["Year", "no_of_visits"]);
}
