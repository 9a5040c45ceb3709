//! Tests of the public interface.

mod conformance;
#[cfg(feature = "evolutionary")]
mod evolutionary;
mod evolving;
mod inference;
mod pitfalls;
mod reference;
mod reinforcement;
mod rls;

use fcm_data::Random;
use fcm_data::numeric::Errors;
use fcm_efs::evolving::{Consequents, System};
use fcm_efs::learners::{Almmo, Almmo0, CloudDensity, Layered, Linear, PsoAlmmo, Safl, Sofis};
use fcm_efs::{Method, Online, OnlineMethod, Prediction};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A method whose settings can be changed by name.
struct Case {
    settings: Value,
    build: fn(Value) -> Method,
}

impl Case {
    fn of<M: OnlineMethod + Serialize + DeserializeOwned>(settings: M) -> Self {
        let build = |settings| Method::new(serde_json::from_value::<M>(settings).unwrap());
        Self { settings: json!(settings), build }
    }

    fn method(&self) -> Method {
        (self.build)(self.settings.clone())
    }

    /// `None` if it has no such setting.
    fn with(&self, name: &str, value: Value) -> Option<Method> {
        let mut settings = self.settings.clone();
        *settings.get_mut(name)? = value;
        Some((self.build)(settings))
    }

    fn is_offline(&self) -> bool {
        self.settings.get("seed").is_some()
    }

    fn has_kalman_filter(&self) -> bool {
        let consequents = serde_json::from_value(self.settings["consequents"].clone());
        matches!(consequents, Ok(Consequents::Kalman(_)))
    }
}

/// Every method, with small budgets.
fn cases() -> Vec<Case> {
    let mut all = vec![
        Case::of(Layered::default()),
        Case::of(Linear::default()),
        Case::of(Almmo::default()),
        Case::of(Almmo {
            density: CloudDensity::Gaussian,
            selects_inputs: true,
            ..Almmo::default()
        }),
        Case::of(Safl::default()),
        Case::of(Almmo0::default()),
        Case::of(Sofis::default()),
        Case::of(PsoAlmmo { particles: 6, iterations: 4, ..PsoAlmmo::default() }),
    ];
    all.extend(System::all().into_iter().map(Case::of));
    #[cfg(feature = "evolutionary")]
    all.push(Case::of(fcm_efs::evolutionary::Evolutionary {
        evaluations: 200,
        ..Default::default()
    }));
    all
}

fn methods() -> Vec<Method> {
    cases().iter().map(Case::method).collect()
}

fn regressors() -> impl Iterator<Item = Method> {
    methods().into_iter().filter(|method| !method.needs_classes())
}

/// All that a model holds, to the bit.
fn saved(model: &impl Serialize) -> String {
    serde_json::to_string(model).unwrap()
}

/// Points of the square from -1 to 1.
fn points(count: usize, seed: u64) -> Vec<[f64; 2]> {
    let mut random = Random::new(seed);
    (0..count).map(|_| [random.signed(), random.signed()]).collect()
}

fn predict(model: &impl Online, inputs: &[f64]) -> Option<Vec<f64>> {
    model.predict(inputs, &mut Prediction::default()).unwrap().map(<[_]>::to_vec)
}

/// Predicts and then learns each row, and gives the RMSE on the last `scored`.
fn prequential<const N: usize>(
    model: &mut impl Online,
    rows: &[([f64; N], f64)],
    scored: usize,
) -> f64 {
    let mut errors = Errors::default();
    for (at, (inputs, target)) in rows.iter().enumerate() {
        if at + scored >= rows.len() {
            errors.add(*target, predict(model, inputs).unwrap()[0]);
        }
        model.learn(inputs, &[*target]).unwrap();
    }
    errors.rmse()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "found {found:?}, expected {expected:?}");
}
