use fcm_core::Map;
use fcm_data::model::{contributions, relevance};
use fcm_learn::optimise::Random;
use fcm_ml::rltcn::Readout;
use fcm_ml::{Dataset, Estimator, Inner, Predictor, Rltcn, Samples, Shape, Tuned};

use crate::{accuracy, classes, gap, uniform, values};

#[test]
fn hidden_concepts_learn_an_interaction_and_find_the_features_that_matter() {
    let xor = |seed| classes(uniform(800, 4, seed), |row| usize::from(row[0] * row[1] > 0.0));
    let hidden = Rltcn { hidden: 300, ..Rltcn::default() };
    let model = hidden.fit(&xor(1)).unwrap();
    assert!(accuracy(&model, &xor(2)) > 0.9);
    let shares =
        relevance(&model, &[0, 1, 2, 3].map(|at| vec![at]), xor(2).features(), &[1.0]).unwrap();
    assert!(shares[0].min(shares[1]) > 3.0 * shares[2].max(shares[3]), "{shares:?}");
    assert!(accuracy(&Tuned(hidden).fit(&xor(1)).unwrap(), &xor(2)) > 0.9);
}

#[test]
fn probabilities_are_calibrated() {
    let chance = |row: &[f64]| 1.0 / (1.0 + (1.5 - 5.0 * row[0] * row[0] - row[1]).exp());
    let mut random = Random::new(1);
    let model = Rltcn::default()
        .fit(&classes(uniform(4000, 2, 2), |row| usize::from(random.uniform() < chance(row))))
        .unwrap();
    let (test, mut misses) = (uniform(500, 2, 3), 0.0);
    for (scores, row) in model.scores(&test).rows_mut().zip(test.rows()) {
        assert!(model.to_probabilities(scores));
        misses += (scores[1] - chance(row)).abs() / 500.0;
    }
    assert!(misses < 0.035, "{misses}");
}

#[test]
fn noise_is_not_learned_by_heart_even_in_ordered_rows() {
    let mut random = Random::new(1);
    let data = values(uniform(300, 5, 2), |_| [random.normal()]);
    assert!(
        Rltcn::default()
            .fit(&data)
            .unwrap()
            .scores(data.features())
            .values()
            .iter()
            .all(|score| score.abs() < 0.4)
    );

    // Each row stands ten times in a row, so leaving out one row would reward memory.
    let repeated = data.pick(&(0..600).map(|row| row / 10).collect::<Vec<_>>()).unwrap();
    let reach = |data: Dataset| {
        gap(Rltcn::default().fit(&data).unwrap().scores(&uniform(200, 5, 3)).values(), &[0.0; 200])
    };
    assert!(reach(repeated.clone().ordered(true)) < 0.7 && reach(repeated) > 2.0);
}

#[test]
fn streamed_moments_give_the_pseudoinverses_fit() {
    let data = values(uniform(2500, 3, 1), |row| [1e3 + row[0] * row[1], row[2].exp()]);
    let scores = |readout| {
        Rltcn { hidden: 10, steps: Some(0), readout, ..Rltcn::default() }
            .fit(&data)
            .unwrap()
            .scores(data.features())
    };
    assert!(
        gap(scores(Readout::Ridge(1e-12)).values(), scores(Readout::Pseudoinverse).values()) < 1e-4
    );
}

#[test]
fn a_line_is_followed_past_the_training_range() {
    let model =
        Rltcn::default().fit(&values(uniform(100, 2, 1), |row| [3.0 * row[0] - row[1]])).unwrap();
    let far = model.scores(&Samples::from_rows(&[[2.0, 0.0]]).unwrap()).row(0)[0];
    assert!((far - 6.0).abs() < 0.6, "{far}");
}

#[test]
fn an_experts_map_is_matched_by_name() {
    let data = classes(uniform(50, 3, 1), |row| usize::from(row[0] > 0.0));
    let fit = |names| {
        Rltcn {
            inner: Inner::Expert(Map::from_rows(names, &[[0.0, 0.7], [0.0, 0.0]]).unwrap()),
            ..Rltcn::default()
        }
        .fit(&data)
    };
    let model = fit(["X3", "x1"]).unwrap();
    assert_eq!(model.inner_weights().values(), [0., 0., 0., 0., 0., 0., 0.7, 0., 0.]);
    assert_eq!(model.weight_relevance().len(), 3);
    assert!(fit(["x1", "x9"]).unwrap_err().to_string().contains("\"x9\""));
}

#[test]
fn contributions_add_up_and_are_shapleys_values() {
    #[derive(Debug)]
    struct Formula;
    impl Predictor for Formula {
        fn shape(&self) -> Option<Shape> {
            Some(Shape { features: 4, outputs: 1 })
        }
        fn scores(&self, all: &Samples) -> Samples {
            Samples::from_fn(all.len(), 1, |row, _| {
                all.row(row)[0] * all.row(row)[1] + all.row(row)[2] + all.row(row)[3]
            })
        }
    }
    let (groups, zeros) = ([vec![0], vec![1], vec![2, 3]], Samples::zeros(2, 4));
    let shares =
        contributions(&|rows| Formula.predict(rows), &groups, &zeros, &[2.0, 3.0, 4.0, 1.0])
            .unwrap();
    assert!(gap(shares.values(), &[3.0, 3.0, 5.0]) < 1e-12);

    let data = classes(uniform(200, 5, 1), |row| usize::from(row[0] * row[1] > row[2]));
    let (model, groups): (_, Vec<_>) =
        (Rltcn::default().fit(&data).unwrap(), (0..5).map(|at| vec![at]).collect());
    let (rows, scores) = (data.features(), model.scores(data.features()));
    let shares = contributions(&|rows| model.predict(rows), &groups, rows, rows.row(1)).unwrap();
    assert!((scores.means()[1] + shares.column(1).sum::<f64>() - scores.row(1)[1]).abs() < 1e-10);
}

#[test]
fn a_line_goes_on_beyond_the_training_rows() {
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let features = Samples::from_fn(300, 1, |_, _| random.normal());
        let data = values(features, |row| [2.0 * row[0] + 0.1 * random.normal()]);
        let far = Samples::new(1, vec![-9.0, 4.5, 100.0]).unwrap();
        let found = Rltcn::default().fit(&data).unwrap().scores(&far);
        assert!(gap(found.values(), &[-18.0, 9.0, 200.0]) < 2.0, "{seed}: {found:?}");
    }
}

#[test]
fn an_outlier_does_not_blur_the_other_rows() {
    let mut features = uniform(400, 2, 1);
    features.values_mut()[0] = 99_999.0;
    let sign = |row: &[f64]| usize::from(row[0] > 0.0);
    let model = Rltcn::default().fit(&classes(features, sign)).unwrap();
    assert!(accuracy(&model, &classes(uniform(400, 2, 2), sign)) > 0.96);
}
