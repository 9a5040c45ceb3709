use fcm_efs::evolutionary::{Evolutionary, SearchStep};
use fcm_efs::inference::RuleBase;
use fcm_efs::{Dataset, Samples, Targets};

use crate::{assert_close, points};

fn is_corner(point: &[f64; 2]) -> bool {
    point[0] > 0.3 && point[1] < -0.2
}

fn corner() -> Dataset {
    let all = points(300, 1);
    Dataset::classes(
        Samples::from_rows(&all).unwrap(),
        all.iter().map(|point| usize::from(is_corner(point))).collect(),
    )
    .unwrap()
}

fn error(rules: &RuleBase, seed: u64) -> f64 {
    points(300, seed)
        .iter()
        .filter(|point| rules.classify(*point).unwrap() != Some(usize::from(is_corner(point))))
        .count() as f64
        / 300.0
}

#[test]
fn wang_and_mendel_give_a_rule_for_each_cell_that_occurs() {
    let data = Dataset::classes(
        Samples::from_rows(&[[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 1.0]]).unwrap(),
        vec![0, 1, 0, 0],
    )
    .unwrap();
    let text = Evolutionary { terms: 2, ..Evolutionary::wang_mendel() }
        .rule_base(&data)
        .unwrap()
        .to_string();
    let expected = "IF x1 is high AND x2 is high THEN y1 is \"0\"\nIF x1 is low AND x2 is low THEN y1 is \"0\"\n\
        IF x1 is low AND x2 is high THEN y1 is \"1\"\nALWAYS y1 is \"0\" WITH 0.001\n";
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn each_step_improves_on_the_start() {
    let with = |steps: &[SearchStep], terms| {
        Evolutionary { steps: steps.into(), terms, evaluations: 1500, ..Evolutionary::default() }
            .rule_base(&corner())
            .unwrap()
    };
    use SearchStep::*;
    for step in [
        SelectRules,
        LearnPartitions,
        LearnRules,
        LearnBoth,
        TuneMemberships,
        TuneInference,
        TuneWeights,
    ] {
        // With two terms no rule of the start names the corner's class, and weights cannot add one.
        let terms = if step == SearchStep::TuneWeights { 3 } else { 2 };
        let (start, found) = (with(&[], terms), with(&[step], terms));
        // On a fixed partition the four rules are already the best, so there a step must get by with fewer.
        let is_shorter = matches!(step, SearchStep::SelectRules | SearchStep::LearnRules)
            && found.rules.len() < start.rules.len()
            && error(&found, 2) <= error(&start, 2);
        assert!(
            is_shorter || error(&found, 2) < error(&start, 2),
            "{step:?}: {} and {}\n{found:.2}",
            error(&found, 2),
            error(&start, 2)
        );
    }
    // The budget above is only enough to show that each step helps. Accuracy is promised of the defaults.
    assert!(error(&Evolutionary::default().rule_base(&corner()).unwrap(), 2) < 0.04);
}

#[test]
fn the_front_trades_rules_for_error_and_its_errors_are_those_of_its_rule_bases() {
    let front = Evolutionary { steps: Vec::new(), evaluations: 2000, ..Evolutionary::default() }
        .front(&corner())
        .unwrap();
    assert!(
        front.len() > 1
            && front.windows(2).all(|pair| pair[0].rules.rules.len() < pair[1].rules.rules.len()
                && pair[0].error > pair[1].error)
    );
    front.iter().for_each(|point| assert_close(&[error(&point.rules, 1)], &[point.error], 1e-12));
}

#[test]
fn numbers_are_fitted_in_their_own_units() {
    let (all, truth) = (points(400, 3), |point: &[f64; 2]| 1e6 + 100.0 * point[0].abs());
    let targets = Targets::Values(Samples::from_fn(400, 1, |row, _| truth(&all[row])));
    let rules = Evolutionary { evaluations: 2000, ..Evolutionary::default() }
        .rule_base(&Dataset::new(Samples::from_rows(&all).unwrap(), targets).unwrap())
        .unwrap();
    points(50, 4).iter().for_each(|point| {
        assert_close(&[rules.infer(point).unwrap()[0].unwrap()], &[truth(point)], 6.0)
    });
    assert!(rules.rules.len() <= 4 && rules.inputs[1].terms.is_empty(), "{rules:.3}");
}

#[test]
fn an_input_with_two_values_gets_two_terms() {
    let rows: Vec<_> =
        points(200, 1).iter().map(|point| [f64::from(point[0] > 0.0), point[1]]).collect();
    let labels = rows.iter().map(|row| usize::from(row[0] == 1.0 && row[1] > 0.0)).collect();
    let data = Dataset::classes(Samples::from_rows(&rows).unwrap(), labels).unwrap();
    let plan = Evolutionary { terms: 5, evaluations: 1500, ..Evolutionary::default() };
    let rules = plan.rule_base(&data).unwrap();
    assert_eq!([0, 1].map(|at| rules.inputs[at].terms.len()), [2, 5]);
    let classes = [[1.0, 0.8], [0.0, 0.8], [1.0, -0.8]].map(|row| rules.classify(&row).unwrap());
    assert_eq!(classes, [Some(1), Some(0), Some(0)]);
}
