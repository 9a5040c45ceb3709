//! The map of information flows.

use fcm_data::Random;
use fcm_ml::baselines::Trivial;
use fcm_ml::{Dataset, Error, Estimator, IfFcm, Predictor, Samples};

use crate::{accuracy, classes, uniform};

/// The first feature drifts and sets the class. The second echoes it a step later, and so is correlated
/// with the class without causing it. The third is noise.
pub(crate) fn series(rows: usize, seed: u64) -> Dataset {
    let (mut random, mut cause, mut values) = (Random::new(seed), 0.0, Vec::new());
    for _ in 0..rows {
        let echo = cause + 0.5 * random.normal();
        cause = 0.8 * cause + random.normal();
        values.extend([cause, echo, random.normal()]);
    }
    classes(Samples::new(3, values).unwrap(), |row| usize::from(row[0] > 0.5)).ordered(true)
}

#[test]
fn a_cause_gets_edges_and_its_echo_none_to_the_classes() {
    for seed in 0..3 {
        let data = series(600, seed);
        let model = IfFcm { confidence: 0.999, ..IfFcm::default() }.fit(&data).unwrap();
        let inner = model.inner_map(&data.names()).unwrap();
        let weight = |from, to| inner.map.crisp_lags().unwrap()[0].get(from, to);
        assert!(weight(0, 1) != 0.0 && weight(0, 4) > weight(0, 3), "{seed}: {model:?}");
        for (from, to) in [(1, 0), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4), (4, 3)] {
            assert_eq!(weight(from, to), 0.0, "{seed}: from {from} to {to}");
        }
        let found = accuracy(&model, &series(300, 9));
        assert!(found > 0.9, "{seed}: {found}");
    }
}

#[test]
fn three_classes_stay_active_and_far_above_the_majority() {
    for seed in 0..3 {
        let [training, test] = [seed, 9].map(|seed| {
            let grade = |row: &[f64]| usize::from(row[0] > -0.7) + usize::from(row[0] > 1.2);
            classes(series(500, seed).features().clone(), grade).ordered(true)
        });
        let found = accuracy(&IfFcm::default().fit(&training).unwrap(), &test);
        let majority = accuracy(&Trivial.fit(&training).unwrap(), &test);
        assert!(found > majority + 0.25, "{seed}: {found} beside {majority}");
    }
}

#[test]
fn without_any_flow_the_most_common_class_wins() {
    let data = classes(uniform(200, 2, 1), |row| usize::from(row[0] > -0.5)).ordered(true);
    let model = IfFcm::default().fit(&data).unwrap();
    assert_eq!(model.classify(data.features()).unwrap(), [1; 200]);
}

#[test]
fn rows_out_of_time_order_and_too_few_rows_are_refused() {
    let refusal = |data: Dataset| IfFcm::default().fit(&data).unwrap_err();
    assert_eq!(refusal(series(100, 1).ordered(false)), Error::NotInTimeOrder("if-fcm"));
    let short = Dataset::classes(uniform(6, 3, 1), vec![0, 1, 0, 1, 1, 0]).unwrap().ordered(true);
    assert!(refusal(short).to_string().contains("at least 7 rows"));
}
