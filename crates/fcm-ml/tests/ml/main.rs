//! Tests of the public interface.

mod baselines;
mod bias;
mod decompositions;
mod disturbed;
mod forecast;
mod if_fcm;
mod labels;
mod low_level;
mod models;
mod neighbours;
mod pipeline;
mod reference;
mod rltcn;
mod rough;
mod stcn;
mod svm;
mod whole_series;

use fcm_data::numeric::Confusion;
use fcm_learn::optimise::Random;
use fcm_ml::{Dataset, Predictor, Samples, Targets};

fn uniform(rows: usize, width: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    Samples::from_fn(rows, width, |_, _| random.signed())
}

fn classes(features: Samples, label: impl FnMut(&[f64]) -> usize) -> Dataset {
    let labels = features.rows().map(label).collect();
    Dataset::classes(features, labels).unwrap()
}

fn values<const N: usize>(features: Samples, targets: impl FnMut(&[f64]) -> [f64; N]) -> Dataset {
    let targets = Samples::new(N, features.rows().flat_map(targets).collect()).unwrap();
    Dataset::new(features, Targets::Values(targets)).unwrap()
}

fn accuracy(model: &impl Predictor, data: &Dataset) -> f64 {
    Confusion::of(
        data.labels().unwrap().iter().copied().zip(model.classify(data.features()).unwrap()),
    )
    .accuracy()
}

/// The largest difference.
fn gap(a: &[f64], b: &[f64]) -> f64 {
    assert!(a.len() == b.len() && a.iter().chain(b).all(|value| value.is_finite()));
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
