//! Files of format version 1 tag a forecaster's settings and state with its type, and not its name.

use fcm_data::params::Params;
use fcm_io::native::Document;
use fcm_ml::forecast::AnyForecaster;
use serde::Deserialize;

use crate::{Registry, Result};

#[derive(Deserialize)]
struct File {
    outlook: Fitted,
}

#[derive(Deserialize)]
struct Fitted {
    forecaster: Settings,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Settings {
    Naive(usize),
    Autoregression(Params),
    Lstcn(Params),
    Hfcm(Params),
    Randomised(Params),
}

pub(super) fn forecaster(document: &Document, registry: &Registry) -> Result<AnyForecaster> {
    let (name, params) = match document.content::<File>(super::KIND)?.outlook.forecaster {
        Settings::Naive(1) => ("last-value", Params::new()),
        Settings::Naive(season) => {
            ("seasonal-naive", Params::from_iter([("season".into(), season.into())]))
        }
        Settings::Autoregression(params) => ("linear", params),
        Settings::Lstcn(mut params) => {
            params.entry("activation").and_modify(|named| *named = named.to_string().into());
            ("lstcn", params)
        }
        Settings::Hfcm(params) => high_order_map(params),
        Settings::Randomised(params) => ("r-hfcm", params),
    };
    registry.stored_forecaster(name, &params)
}

fn high_order_map(mut params: Params) -> (&'static str, Params) {
    let concepts = params.remove("concepts").unwrap_or_default();
    for (tag, name, param) in [
        ("haar", "wavelet-hfcm", "levels"),
        ("modes", "emd-hfcm", "modes"),
        ("clusters", "cmeans-hfcm", "clusters"),
    ] {
        if let Some(count) = concepts.get(tag) {
            params.insert(param.into(), count.clone());
            return (name, params);
        }
    }
    ("hfcm", params)
}
