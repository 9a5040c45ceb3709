//! The default learner on streams whose truth is known.

use std::f64::consts::PI;

use fcm_data::Random;
use fcm_efs::Method;
use fcm_efs::inference::{FuzzySet, Premise, RuleBase};
use fcm_efs::stream::{Layout, Stream, Truth};

fn stream(inputs: usize, targets: usize, has_classes: bool) -> Stream {
    let names = |letter: &str, count| (0..count).map(|at| format!("{letter}{at}")).collect();
    let layout = Layout { has_classes, ..Layout::new(names("x", inputs), names("y", targets)) };
    Stream::new(layout, &Method::default()).unwrap()
}

/// The RMSE against the noiseless truth over the last 500 rows, for each target.
fn learn<const N: usize>(
    stream: &mut Stream,
    rows: usize,
    noises: [f64; N],
    truth: impl Fn(usize, &[f64]) -> [f64; N],
) -> [f64; N] {
    let (mut random, mut squares) = (Random::new(3), [0.0; N]);
    for row in 0..rows {
        let inputs: Vec<_> = stream.layout().columns.iter().map(|_| random.uniform()).collect();
        let clean = truth(row, &inputs);
        let noisy: [f64; N] = std::array::from_fn(|at| clean[at] + noises[at] * random.normal());
        stream.step(&inputs, Truth::Values(&noisy)).unwrap();
        for at in (0..N).filter(|_| row + 500 >= rows) {
            squares[at] += (stream.prediction().unwrap()[at] - clean[at]).powi(2) / 500.0;
        }
    }
    squares.map(f64::sqrt)
}

/// The share that is right in these rows.
fn classify(
    rows: std::ops::Range<usize>,
    class: impl Fn(usize, &[f64], &mut Random) -> usize,
) -> f64 {
    let (mut stream, mut random, mut right) = (stream(4, 1, true), Random::new(4), 0);
    for row in 0..rows.end {
        let inputs = [(); 4].map(|()| random.uniform());
        let class = ["a", "b", "c"][class(row, &inputs, &mut random)];
        stream.step(&inputs, Truth::Class(class)).unwrap();
        right += usize::from(rows.contains(&row) && stream.predicted_class() == Some(class));
    }
    right as f64 / rows.len() as f64
}

fn named_inputs(rules: &RuleBase) -> Vec<usize> {
    let of_premise = |premise: &Premise| match premise {
        Premise::Near(prototype) => prototype.axes.iter().map(|axis| axis.0).collect(),
        Premise::All(all) => all.iter().map(|condition| condition.input).collect(),
        _ => Vec::new(),
    };
    rules.rules.iter().flat_map(|rule| of_premise(&rule.premise)).collect()
}

#[test]
fn friedmans_function_gets_few_rules_on_the_inputs_that_bend_it() {
    let mut stream = stream(10, 1, false);
    let [error] = learn(&mut stream, 3000, [1.0], |_, x| {
        [10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4]]
    });
    let (rules, inputs) = (stream.rules().rules.len(), named_inputs(&stream.rules()));
    assert!(error < 0.45 && rules <= 10, "{error} {rules}");
    assert!(5 * inputs.iter().filter(|&&input| input > 2).count() <= inputs.len(), "{inputs:?}");
}

#[test]
fn wild_targets_get_no_rule_of_their_own() {
    for seed in 0..3 {
        let (mut stream, mut random) = (stream(6, 1, false), Random::new(seed));
        let truth = |x: &[f64]| 10.0 * (PI * x[0] * x[1]).sin() + 5.0 * x[2];
        for row in 0..2500 {
            let inputs = [(); 6].map(|()| random.uniform());
            let slip = if row % 150 == 77 { 80.0 * random.signed().signum() } else { 0.0 };
            let target = truth(&inputs) + random.normal() + slip;
            stream.step(&inputs, Truth::Values(&[target])).unwrap();
        }
        let (rules, mut squares) = (stream.rules(), 0.0);
        for inputs in (0..2000).map(|_| [(); 6].map(|()| random.uniform())) {
            squares +=
                (rules.infer(&inputs).unwrap()[0].unwrap() - truth(&inputs)).powi(2) / 2000.0;
        }
        // The best line has 1.9.
        assert!(squares.sqrt() < 0.5, "{seed}: {}", squares.sqrt());
    }
}

#[test]
fn a_line_and_pure_noise_get_no_rule() {
    for slope in [0.0, 3.0] {
        let mut stream = stream(6, 1, false);
        let [error] = learn(&mut stream, 2500, [1.0], |_, x| [slope * (x[0] - x[1])]);
        assert!(error < 0.12 && stream.rules().rules.len() == 1, "{slope}: {error}");
    }
}

#[test]
fn a_threshold_is_found_where_it_is() {
    let mut stream = stream(3, 1, false);
    let [error] = learn(&mut stream, 2000, [0.1], |_, x| [5.0 * f64::from(x[1] > 0.37)]);
    let is_there = |set: &FuzzySet| matches!(set, FuzzySet::Sigmoid([centre, _]) if (centre - 0.37).abs() < 0.005);
    assert!(
        error < 0.3 && stream.rules().inputs[1].terms.iter().any(|term| is_there(&term.1)),
        "{error}"
    );
}

#[test]
fn a_quiet_target_beside_a_noisy_one_gets_its_rules() {
    let errors = learn(&mut stream(3, 2, false), 2000, [0.01, 300.0], |_, x| {
        [(6.0 * x[0]).sin(), 1000.0 * x[1]]
    });
    assert!(errors[0] < 0.02 && errors[1] < 70.0, "{errors:?}");
}

#[test]
fn a_relation_that_turns_around_is_learned_again_quickly() {
    let turned = |row: usize, x: &[f64]| [(6.0 * x[0]).sin() * if row < 1500 { 1.0 } else { -1.0 }];
    assert!(learn(&mut stream(3, 1, false), 2150, [0.1], turned)[0] < 0.06);
    assert!(
        classify(1550..1750, |row, x, _| usize::from((x[1] > x[0] * x[0]) == (row < 1500))) > 0.9
    );
}

#[test]
fn boxes_of_three_classes_are_told_apart() {
    let class = |_, x: &[f64], _: &mut Random| {
        if x[0] > 0.6 && x[1] < 0.7 { 2 } else { usize::from(x[2] > 0.3) }
    };
    assert!(classify(1500..2500, class) > 0.97);
}

#[test]
fn a_class_that_keeps_coming_is_followed() {
    let last = std::cell::Cell::new(0);
    let sticky = |_, _: &[f64], random: &mut Random| {
        last.set(if random.uniform() < 0.1 { random.below(3) } else { last.get() });
        last.get()
    };
    // The last label is right in 93% of the rows.
    assert!(classify(200..2000, sticky) > 0.91);
}

#[test]
fn no_rule_is_centred_on_a_row() {
    let (mut stream, mut random, mut rows) = (stream(2, 1, false), Random::new(5), Vec::new());
    for _ in 0..300 {
        let inputs = [random.normal(), random.normal()];
        stream
            .step(&inputs, Truth::Values(&[(-inputs[0].hypot(inputs[1]).powi(2)).exp()]))
            .unwrap();
        rows.push(inputs);
        for rule in stream.rules().rules {
            let Premise::Near(prototype) = rule.premise else { continue };
            let is_centre = |row: &[f64; 2]| {
                prototype
                    .axes
                    .iter()
                    .all(|(input, [centre, _])| (row[*input] - centre).abs() < 1e-7)
            };
            assert!(!rows.iter().any(is_centre));
        }
    }
    assert!(stream.rules().rules.len() > 1);
}
