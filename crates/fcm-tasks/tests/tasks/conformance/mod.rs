//! What holds for every entry of the registry. A new entry is tested with no edit here.

mod estimators;
mod forecasters;
mod learners;
mod listings;
mod streams;
mod tables;

use std::sync::LazyLock;

use fcm_data::Random;
use fcm_data::params::Params;
use fcm_tasks::Registry;
use fcm_tasks::registry::{Kind, Listing};
use serde::Serialize;
use serde_json::Value;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::built_in);

/// An entry, and the settings that it is tested with.
struct Case {
    listing: &'static Listing,
    params: Params,
}

impl Case {
    fn name(&self) -> &'static str {
        self.listing.name()
    }

    /// With those of these settings that the entry has.
    fn with(mut self, settings: &Value) -> Self {
        let mut settings = settings.as_object().unwrap().clone();
        settings.retain(|name, _| self.listing.param(name).is_some());
        self.params.extend(settings);
        self
    }
}

/// Each entry of a kind, and then the variants, all with those of the `common` settings that they have.
fn cases(kind: Kind, common: &Value, variants: &[(&str, Value)]) -> Vec<Case> {
    let case = |listing| Case { listing, params: Params::new() }.with(common);
    let entries = REGISTRY.listings().filter(|listing| listing.kinds().contains(&kind));
    let mut cases: Vec<_> = entries.map(case).collect();
    assert!(!cases.is_empty());
    for (name, settings) in variants {
        let mut variant = case(REGISTRY.find(kind, name).unwrap());
        variant.params.extend(settings.as_object().unwrap().clone());
        cases.push(variant);
    }
    cases
}

/// The rows of a series, for a model that needs time order. It goes through all rows four times, roughly by
/// their levels, so that each row tells of the next.
fn as_series(levels: &[f64]) -> Vec<usize> {
    let (mut random, mut series) = (Random::new(1), Vec::new());
    for _ in 0..4 {
        let rank = |level: f64| levels.iter().filter(|&&other| other < level).count() as f64;
        let place = |&level: &f64| rank(level) / levels.len() as f64 + 0.2 * random.normal();
        let mut places: Vec<_> = levels.iter().map(place).zip(0..levels.len()).collect();
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        series.extend(places.into_iter().map(|(_, row)| row));
    }
    series
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// All that a model holds, to the bit.
fn saved(model: &impl Serialize) -> String {
    serde_json::to_string(model).unwrap()
}

/// The largest difference.
fn gap(a: &[f64], b: &[f64]) -> f64 {
    assert!(a.len() == b.len() && a.iter().chain(b).all(|value| value.is_finite()));
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
