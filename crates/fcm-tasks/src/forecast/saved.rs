//! A forecaster with what it knows of its table, and its file.

use fcm_data::Timeline;
use fcm_data::params::{NamedModel, Params, StoredModel};
use fcm_data::resume::Ledger;
use fcm_data::schema::Schema;
use fcm_data::series::{HistoryHints, Learned};
use fcm_io::native::{self, Document};
use fcm_ml::forecast::FittedForecaster;
use serde::{Deserialize, Serialize};

use crate::{About, ErrorKind, Registry, Result};

/// The `kind` of a saved forecaster's file.
pub const KIND: &str = "forecaster";

/// A fitted forecaster with its columns and its place in time: all that resuming needs.
#[derive(Debug)]
pub struct SavedForecaster {
    pub(super) names: Vec<String>,
    pub(super) learned: Learned,
    pub(super) fitted: FittedForecaster,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File<M> {
    names: Vec<String>,
    timeline: Timeline,
    /// Format version 1 has neither of these.
    #[serde(default, skip_serializing_if = "Schema::is_empty")]
    schema: Schema,
    #[serde(default, skip_serializing_if = "Ledger::is_empty")]
    ledger: Ledger,
    #[serde(rename = "outlook")]
    fitted: FittedForecaster<M>,
}

impl SavedForecaster {
    /// Its name in the registry.
    pub fn name(&self) -> &'static str {
        self.fitted.chosen().name()
    }

    /// The settings that were given or chosen.
    ///
    /// # Errors
    /// If it is not in this registry.
    pub fn params(&self, registry: &Registry) -> Result<Params> {
        registry.forecaster_params(self.fitted.chosen())
    }

    /// The forecaster itself.
    pub fn fitted(&self) -> &FittedForecaster {
        &self.fitted
    }

    /// How [`history`](fcm_data::series::history) reads its new rows, alone or in the whole grown table.
    pub fn hints(&self) -> HistoryHints {
        HistoryHints {
            columns: self.names.clone(),
            after: Some(self.learned.clone()),
            ..Default::default()
        }
    }

    /// Its file.
    ///
    /// # Errors
    /// If this registry would not load it back with the same settings.
    pub fn to_bytes(&self, registry: &Registry) -> Result<Vec<u8>> {
        let (name, Learned { timeline, schema, ledger }) = (self.name(), self.learned.clone());
        let state = self.fitted.model().model();
        let model = NamedModel { name: name.into(), params: Some(self.params(registry)?), state };
        let (names, fitted) = (self.names.clone(), self.fitted.with_model(model));
        native::save_verified(KIND, &File { names, timeline, schema, ledger, fitted }, |document| {
            let settings = Self::load(document, registry)?.fitted.chosen().settings();
            let is_same = settings == self.fitted.chosen().settings();
            is_same.then_some(()).ok_or_else(|| ErrorKind::ReloadsAsAnother(name.into()).into())
        })
    }

    /// Reads a file of any version.
    ///
    /// # Errors
    /// If it is damaged or of another kind, or its forecaster is not in the registry.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>, registry: &Registry) -> Result<Self> {
        Self::load(&Document::from_bytes(KIND, bytes)?, registry)
    }

    /// As [`from_bytes`](Self::from_bytes), for a file that is open.
    ///
    /// # Errors
    /// The same. One that does not name the file is about `forecaster`.
    pub fn load(document: &Document, registry: &Registry) -> Result<Self> {
        let File::<StoredModel> { names, timeline, schema, ledger, fitted } =
            document.content(KIND)?;
        let NamedModel { name, params, state } = fitted.model();
        let forecaster = match params {
            Some(params) => registry.stored_forecaster(name, params),
            None => super::version_1::forecaster(document, registry),
        };
        let fitted = fitted.with_model(forecaster.about(KIND)?.load(state).about(KIND)?);
        if fitted.check().is_err() || names.len() != fitted.recent().width() {
            return Err(fcm_data::Error::Damaged).about(KIND);
        }
        Ok(Self { names, learned: Learned { timeline, schema, ledger }, fitted })
    }
}
