//! A fitted classifier of whole series, and its file.

use fcm_data::model::Shape;
use fcm_data::params::StoredModel;
use fcm_data::schema::{ColumnChoice, Schema, Spelling};
use fcm_data::series::CollectionHints;
use fcm_io::Input;
use fcm_io::native::{self, Document};
use serde::{Deserialize, Serialize};

use super::reading::SeriesTable;
use crate::registry::AnySeriesModel;
use crate::{About, Registry, Result, TableSource};

/// A fitted classifier of whole series, with how it reads a table.
#[derive(Debug)]
pub struct WholeSeriesModel {
    pub(super) layout: Layout,
    pub(super) model: AnySeriesModel,
}

/// What the training table's columns were.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layout {
    series: Vec<String>,
    time: ColumnChoice,
    variables: Schema,
    target: String,
    pub(super) classes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File<L, M> {
    layout: L,
    model: M,
}

impl WholeSeriesModel {
    /// The `kind` of its files.
    pub const KIND: &str = "series-model";

    /// Its name in the registry.
    pub fn name(&self) -> &str {
        &self.model.name
    }

    /// The column that it predicts.
    pub fn target(&self) -> &str {
        &self.layout.target
    }

    /// The classes that it tells apart.
    pub fn classes(&self) -> &[String] {
        &self.layout.classes
    }

    /// Its file, which has been loaded back through this registry to be sure of it.
    ///
    /// # Errors
    /// Those of loading it.
    pub fn to_bytes(&self, registry: &Registry) -> Result<Vec<u8>> {
        let file = File { layout: &self.layout, model: &self.model };
        native::save_verified(Self::KIND, &file, |saved| Self::from_document(saved, registry))
    }

    /// The model in a file.
    ///
    /// # Errors
    /// If it is damaged, holds something else, or needs a model that the registry lacks.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>, registry: &Registry) -> Result<Self> {
        Self::from_document(&Document::open(Input::from_bytes("model", bytes.into()))?, registry)
    }

    pub(crate) fn from_document(document: &Document, registry: &Registry) -> Result<Self> {
        let File { layout, model } = document.content::<File<Layout, StoredModel>>(Self::KIND)?;
        let model = registry.load_series_model(&model).about("saved")?;
        let shape =
            Shape { features: layout.variables.fields.len(), outputs: layout.classes.len() };
        match model.state.shape() == Some(shape) {
            true => Ok(Self { layout, model }),
            false => Err(fcm_data::Error::Damaged).about("saved"),
        }
    }
}

impl Layout {
    pub(super) fn of(table: &SeriesTable, classes: Vec<String>) -> Self {
        let (series, target) = (table.key_columns.clone(), table.target.clone());
        let mut variables = table.collection.variables.clone();
        variables.blur_ranges();
        Self { series, time: table.collection.time.clone(), variables, target, classes }
    }

    /// How to read another table, without its classes. A `.ts` file has its own series and steps.
    pub(super) fn hints(&self, data: &TableSource<'_>, spelling: &Spelling) -> CollectionHints {
        let (series, time) = match data.series_column() {
            Some(own) => (vec![own.into()], ColumnChoice::Recognised),
            None => (self.series.clone(), self.time.clone()),
        };
        let (spelling, variables) = (spelling.clone(), Some(self.variables.clone()));
        CollectionHints { spelling, series, time, variables, ..CollectionHints::default() }
    }
}
