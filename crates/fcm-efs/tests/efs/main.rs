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
use fcm_efs::learners::{Almmo, Almmo0, Density, Linear, Offline, PsoAlmmo, Safl, Sofis};
use fcm_efs::{Method, Online, Prediction};

/// Every method, with small budgets.
fn methods() -> Vec<Method> {
    let mut all = vec![
        Method::default(),
        Method::Linear(Linear::default()),
        Method::Almmo(Almmo::default()),
        Method::Almmo(Almmo {
            density: Density::Gaussian,
            selects_inputs: true,
            ..Almmo::default()
        }),
        Method::Safl(Safl::default()),
        Method::Almmo0(Almmo0::default()),
        Method::Sofis(Sofis::default()),
        Method::Offline(Offline::PsoAlmmo(PsoAlmmo {
            particles: 6,
            iterations: 4,
            ..PsoAlmmo::default()
        })),
    ];
    all.extend(fcm_efs::evolving::System::all().map(Method::Evolving));
    #[cfg(feature = "evolutionary")]
    all.push(Method::Offline(Offline::Evolutionary(fcm_efs::evolutionary::Evolutionary {
        evaluations: 200,
        ..Default::default()
    })));
    all
}

fn regressors() -> impl Iterator<Item = Method> {
    methods().into_iter().filter(|own| !own.needs_classes())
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
