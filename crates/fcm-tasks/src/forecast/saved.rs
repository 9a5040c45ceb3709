//! Forecasters with what they know of their table, and their file.

use fcm_data::Timeline;
use fcm_data::params::{NamedModel, StoredModel};
use fcm_data::resume::Ledger;
use fcm_data::schema::Schema;
use fcm_data::series::{HistoryHints, KnownColumn, Learned, LearnedPart};
use fcm_io::native::{self, Document};
use fcm_ml::forecast::{AnyForecastModel, FittedForecaster, MAX_STEPS};
use serde::{Deserialize, Serialize};

use super::BLEND;
use crate::{About, Error, ErrorKind, Registry, Result, SavedFiles};

/// The `kind` of a saved forecaster's file.
pub const KIND: &str = "forecaster";

/// A fitted forecaster for each part of a table's series, with its columns and its place in time: all that
/// resuming needs.
#[derive(Debug)]
pub struct SavedForecaster {
    pub(super) learned: Learned,
    pub(super) horizon: usize,
    /// One for each of the learned parts.
    pub(super) fitted: Vec<FittedForecaster>,
}

/// The first part stands at the top, as the only one of format version 1 does.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "M: Deserialize<'de>"))]
struct File<M> {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    key: Vec<String>,
    names: Vec<String>,
    timeline: Timeline,
    #[serde(default, skip_serializing_if = "Schema::is_empty")]
    schema: Schema,
    #[serde(default, skip_serializing_if = "Ledger::is_empty")]
    ledger: Ledger,
    #[serde(rename = "outlook")]
    fitted: FittedForecaster<M>,
    #[serde(default)]
    horizon: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    series: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    known: Vec<KnownColumn>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_missing_zero: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    further_parts: Vec<Part<M>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "M: Deserialize<'de>"))]
struct Part<M> {
    key: Vec<String>,
    names: Vec<String>,
    timeline: Timeline,
    ledger: Ledger,
    fitted: FittedForecaster<M>,
}

impl SavedForecaster {
    /// Its name in the registry, or [`BLEND`] if it has several.
    pub fn name(&self) -> &'static str {
        let mut names = self.models().map(|model| model.forecaster().name());
        names.next().filter(|first| names.all(|name| name == *first)).unwrap_or(BLEND)
    }

    /// The forecaster of each part of each series.
    pub fn fitted(&self) -> &[FittedForecaster] {
        &self.fitted
    }

    /// What it knows of its table.
    pub fn learned(&self) -> &Learned {
        &self.learned
    }

    /// How [`histories`](fcm_data::series::histories) reads its new rows, alone or in the whole grown table.
    pub fn hints(&self) -> HistoryHints {
        HistoryHints { after: Some(self.learned.clone()), ..Default::default() }
    }

    /// Its two files.
    ///
    /// # Errors
    /// As for [`to_bytes`](Self::to_bytes).
    pub fn to_files(&self, registry: &Registry) -> Result<SavedFiles> {
        let mut learned = self.learned.clone();
        learned.schema.blur_ranges();
        for part in &mut learned.parts {
            (part.ledger, part.lacks_rows) = (Ledger::default(), true);
        }
        Ok(SavedFiles::new(self.write(learned, registry)?, self.to_bytes(registry)?)?)
    }

    /// One file, with its rows.
    ///
    /// # Errors
    /// If no forecaster was kept, or this registry would not load it back with the same settings.
    pub fn to_bytes(&self, registry: &Registry) -> Result<Vec<u8>> {
        self.write(self.learned.clone(), registry)
    }

    fn write(&self, learned: Learned, registry: &Registry) -> Result<Vec<u8>> {
        let Learned { schema, series, known, is_missing_zero, parts } = learned;
        let mut further_parts = Vec::new();
        for (LearnedPart { key, names, timeline, ledger, lacks_rows }, fitted) in
            parts.into_iter().zip(&self.fitted)
        {
            let mut fitted = fitted.with_models(|model| {
                let (name, params) = (
                    model.forecaster().name().into(),
                    registry.forecaster_params(model.forecaster())?,
                );
                Ok::<_, Error>(NamedModel { name, params: Some(params), state: model.model() })
            })?;
            if lacks_rows {
                fitted.forget_rows();
            }
            further_parts.push(Part { key, names, timeline, ledger, fitted });
        }
        let first = (!further_parts.is_empty()).then(|| further_parts.remove(0));
        let Part { key, names, timeline, ledger, fitted } =
            first.ok_or(fcm_data::Error::Empty("forecaster that was kept"))?;
        let horizon = Some(self.horizon);
        let file = File {
            key,
            names,
            timeline,
            schema,
            ledger,
            fitted,
            horizon,
            series,
            known,
            is_missing_zero,
            further_parts,
        };
        native::save_verified(KIND, &file, |document| {
            let settings = |model: &AnyForecastModel| model.forecaster().settings();
            let is_same = Self::load(document, registry)?
                .models()
                .map(settings)
                .eq(self.models().map(settings));
            is_same
                .then_some(())
                .ok_or_else(|| ErrorKind::ReloadsAsAnother(self.name().into()).into())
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
        let File::<StoredModel> {
            key,
            names,
            timeline,
            schema,
            ledger,
            fitted,
            horizon,
            series,
            known,
            is_missing_zero,
            further_parts,
        } = document.content(KIND)?;
        let load = |NamedModel { name, params, state }: &StoredModel| {
            let forecaster = match params {
                Some(params) => registry.stored_forecaster(name, params),
                None => super::version_1::forecaster(document, registry),
            };
            forecaster.about(KIND)?.load(state).about(KIND)
        };
        let learned = Learned { schema, series, known, is_missing_zero, parts: Vec::new() };
        let mut saved = Self { learned, horizon: 0, fitted: Vec::new() };
        for Part { key, names, timeline, ledger, fitted } in
            [Part { key, names, timeline, ledger, fitted }].into_iter().chain(further_parts)
        {
            let fitted = fitted.with_models(load)?;
            if fitted.check().is_err()
                || names.len() != fitted.columns()
                || key.len() != saved.learned.series.len()
            {
                return Err(fcm_data::Error::Damaged).about(KIND);
            }
            let lacks_rows = fitted.lacks_rows();
            saved.push(LearnedPart { key, names, timeline, ledger, lacks_rows }, fitted);
        }
        saved.horizon = horizon.unwrap_or(saved.fitted[0].horizon());
        (1..=MAX_STEPS)
            .contains(&saved.horizon)
            .then_some(saved)
            .ok_or(fcm_data::Error::Damaged)
            .about(KIND)
    }

    pub(super) fn push(&mut self, learned: LearnedPart, fitted: FittedForecaster) {
        self.learned.parts.push(learned);
        self.fitted.push(fitted);
    }

    fn models(&self) -> impl Iterator<Item = &AnyForecastModel> {
        self.fitted.iter().flat_map(FittedForecaster::models)
    }
}
