//! Results of other programs.

use fcm_core::{Map, Named};
use fcm_ml::forecast::{AnyForecaster, Lstcn, LstcnModel, Transfer};
use fcm_ml::rltcn::Readout;
use fcm_ml::{Dataset, Estimator, FcmMp, Inner, Predictor, Rltcn, Samples, Targets};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::gap;

pub fn get<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn samples(rows: &Value) -> Samples {
    Samples::from_rows(&get::<Vec<Vec<f64>>>(rows)).unwrap()
}

#[test]
fn rltcn_gives_the_ltcn_packages_model() {
    let golden: Value = serde_json::from_str(include_str!("../fixtures/ltcn.json")).unwrap();
    let (data, test) = (
        Dataset::classes(samples(&golden["x_train"]), get(&golden["y_train"])).unwrap(),
        samples(&golden["x_test"]),
    );
    let cases = golden["cases"].as_array().unwrap();
    for case in cases {
        let (given, name) = (&case["params"], &case["name"]);
        let readout = if given["method"] == "ridge" {
            Readout::Ridge(get(&given["alpha"]))
        } else {
            Readout::Pseudoinverse
        };
        let (steps, activation) = (get(&given["T"]), Named::new(get::<String>(&given["function"])));
        let settings =
            Rltcn { steps, activation, phi: get(&given["phi"]), readout, ..Rltcn::package() };
        assert!(name != "defaults" || settings == Rltcn::package());
        let model = settings.fit(&data).unwrap();
        assert!(
            gap(model.inner_weights().values(), samples(&case["w_inner"]).values()) < 1e-12,
            "{name}"
        );
        assert!(
            gap(model.states(&test).unwrap().row(0), &get::<Vec<f64>>(&case["first_states"]))
                < 1e-12,
            "{name}"
        );
        // The package's own scores are rounding noise in the one case that has no tolerance.
        let allowed = case["scores_abs_tolerance"].as_f64().unwrap_or(f64::INFINITY);
        assert!(
            gap(model.scores(&test).values(), samples(&case["scores_test"]).values()) < allowed,
            "{name}"
        );
    }
    assert_eq!(cases.len(), 7);
}

#[test]
fn fcm_mp_matches_its_package_where_that_is_right() {
    let golden: Value = serde_json::from_str(include_str!("../fixtures/fcm_mp.json")).unwrap();
    let (features, test) = (samples(&golden["x_train"]), samples(&golden["x_test"]));
    for case in golden["cases"].as_array().unwrap() {
        let (given, name, targets) = (&case["params"], &case["name"], samples(&case["y_train"]));
        let data = Dataset::new(features.clone(), Targets::Values(targets.clone())).unwrap();
        let expert = get::<Option<Vec<Vec<f64>>>>(&case["w_inner_given"])
            .map(|rows| Map::from_rows(data.feature_names(), &rows).unwrap());
        let inner = expert.map_or(Inner::Estimated, Inner::Expert);
        let mut model = FcmMp {
            inner,
            steps: get(&given["T"]),
            phi: get(&given["phi"]),
            slope: get(&given["slope"]),
            offset: get(&given["offset"]),
            scales: false,
        }
        .fit(&data)
        .unwrap();
        let assert_same = |found: &[f64], key: &str| {
            assert!(gap(found, samples(&case[key]).values()) < 1e-9, "{name}: {key}")
        };
        assert_same(model.inner_weights().values(), "w_inner");
        let misfit = |model: &dyn Predictor| {
            fcm_data::numeric::Errors::of(
                targets.values().iter().copied().zip(model.scores(&features).values().to_vec()),
            )
            .rmse()
        };
        if name == "peer_bug_slope_offset" {
            // The package is wrong here, so there is no figure to match, and the mean is the yardstick.
            let mean = fcm_ml::baselines::Trivial.fit(&data).unwrap();
            assert!(misfit(&model) < 0.3 * misfit(&mean), "{} {}", misfit(&model), misfit(&mean));
            continue;
        }
        assert_same(model.outer_weights().0.values(), "w_outer");
        assert_same(model.removal_scores().values(), "removal_scores");
        assert_same(model.scores(&test).values(), "prediction_test");
        assert!(
            (model.outer_weights().1[0][0] - get::<f64>(&case["output_slope"][0])).abs() < 1e-9
        );

        // Removing a weight keeps the output's mean raw input.
        let raw = |model: &dyn Predictor| {
            model.scores(&features).column(1).map(|score| (score / (1.0 - score)).ln()).sum::<f64>()
        };
        let before = raw(&model);
        model.remove(3, 1);
        assert!((raw(&model) - before).abs() < 1e-9 && model.outer_weights().0.row(3)[1] == 0.0);
    }
}

#[test]
fn targets_at_the_ends_of_the_range_give_no_nan() {
    let data = crate::values(crate::uniform(30, 2, 1), |row| [f64::from(row[0] > 0.0)]);
    let scores =
        FcmMp { scales: false, ..FcmMp::default() }.fit(&data).unwrap().scores(data.features());
    assert!(scores.values().iter().all(|score| (0.0..=1.0).contains(score)));
    assert!(FcmMp { phi: 1.0, ..FcmMp::default() }.fit(&data).is_err());
}

#[test]
fn lstcn_gives_the_lstcn_packages_model() {
    let golden: Value = serde_json::from_str(include_str!("../fixtures/lstcn.json")).unwrap();
    let cases = golden["cases"].as_array().unwrap();
    for case in cases {
        let (given, name) = (&case["params"], &case["name"]);
        let series = Samples::from_view(
            samples(&golden["series"]).view().subcols(0, get(&given["n_features"])),
        );
        let steps = get(&given["n_steps"]);
        let settings = Lstcn {
            activation: Named::new(if given["function"] == "sigmoid" { "sigmoid" } else { "tanh" }),
            transfer: Transfer::Blocks(get(&given["n_blocks"])),
            penalty: get(&given["alpha"]),
            ..Lstcn::package(steps)
        };
        let model = AnyForecaster::new("lstcn", settings).fit(&series, 106, steps).unwrap();
        let origins: Vec<_> = (106 + steps..=series.len() - steps).collect();
        let found = model.forecast(&series, &origins, steps).unwrap();
        assert!(gap(found.values(), samples(&case["prediction_test"]).values()) < 1e-9, "{name}");
        let network: &LstcnModel = (model.model() as &dyn std::any::Any).downcast_ref().unwrap();
        for (found, key) in [(network.prior().unwrap(), "w1"), (network.weights(), "w2")] {
            assert!(
                gap(found.values(), samples(&case["last_block"][key]).values()) < 1e-9,
                "{name}"
            );
        }
    }
    assert_eq!(cases.len(), 4);
}
