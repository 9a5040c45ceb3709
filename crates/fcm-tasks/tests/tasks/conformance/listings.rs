//! What every entry says of itself, and how it refuses settings.

use std::ops::Bound;

use fcm_data::params::{Domain, Params};
use fcm_tasks::registry::{Kind, Listing};
use serde_json::{Value, json};

use super::REGISTRY;

#[test]
fn names_are_lower_case_with_hyphens_and_descriptions_are_one_line() {
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9'))
    };
    for listing in REGISTRY.listings() {
        let (name, about) = (listing.name(), listing.about());
        assert!(name.split('-').all(is_word), "{name}");
        assert!(!about.trim().is_empty() && !about.contains('\n'), "{name}: {about:?}");
    }
}

#[test]
fn every_setting_has_help_and_admits_its_default() {
    for listing in REGISTRY.listings() {
        let (name, defaults) = (listing.name(), listing.defaults());
        for param in listing.params() {
            assert!(!param.about.trim().is_empty(), "{name}: {} has no help", param.name);
            let default = defaults.get(&param.name).unwrap_or_default();
            assert_eq!(param.admit(default).as_ref(), Ok(default), "{name}: {}", param.name);
        }
    }
}

/// Values just outside a domain.
fn outside(domain: &Domain) -> Vec<Value> {
    let beyond = |bound: Bound<f64>, step: f64| match bound {
        Bound::Included(limit) => Some(json!(limit + step * limit.abs().max(1.0))),
        Bound::Excluded(limit) => Some(json!(limit)),
        Bound::Unbounded => None,
    };
    match domain {
        Domain::Whole((low, high)) | Domain::Number((low, high)) => {
            [beyond(*low, -1.0), beyond(*high, 1.0), Some(json!("NaN"))]
                .into_iter()
                .flatten()
                .collect()
        }
        Domain::None | Domain::Flag | Domain::Word(_) => vec![json!("no-such-word")],
        Domain::Tagged(tag, content) => {
            outside(content).into_iter().map(|value| json!({ tag: value })).collect()
        }
        Domain::List(item) => outside(item).into_iter().map(|value| json!([value])).collect(),
        Domain::Either(all) => {
            all.iter().flat_map(outside).filter(|value| domain.admit(value).is_none()).collect()
        }
        _ => Vec::new(),
    }
}

#[track_caller]
fn assert_refused_by_name(listing: &Listing, setting: &str, value: Value) {
    let (name, params) = (listing.name(), Params::from_iter([(setting.to_owned(), value)]));
    for kind in listing.kinds() {
        let refusal = match kind {
            Kind::Fit => REGISTRY.estimator(name, &params).err(),
            Kind::Stream => REGISTRY.stream_learner(name, &params).err(),
            Kind::Forecast => REGISTRY.forecaster(name, &params).err(),
            Kind::Series => REGISTRY.series_classifier(name, &params).err(),
            Kind::Learn => REGISTRY.map_learner(name, &params).err(),
        };
        let message = refusal.unwrap_or_else(|| panic!("{name} took {params:?}")).to_string();
        assert!(message.contains(setting), "{name}, {params:?}: {message}");
    }
}

#[test]
fn an_unknown_setting_and_a_value_out_of_range_are_refused_by_name() {
    for listing in REGISTRY.listings() {
        assert_refused_by_name(listing, "no_such_setting", json!(1));
        for param in listing.params() {
            for value in outside(&param.domain) {
                assert_refused_by_name(listing, &param.name, value);
            }
        }
    }
}
