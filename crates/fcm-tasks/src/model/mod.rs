//! A fitted classifier or regressor, and the files that hold one.

mod file_kind;
mod files;
mod saved;
mod source;
mod summary;
mod upgrade;

use std::path::Path;

use fcm_data::model::Predictor;
use fcm_data::observer::{report, unwatched};
use fcm_data::params::{NamedModel, Params};
use fcm_data::pipeline::Pipeline;
use fcm_data::schema::Spelling;
use fcm_data::{Frame, Samples};
use fcm_efs::Online;
use fcm_io::Input;
use fcm_io::native::{self, Document};
pub use file_kind::FileKind;
pub use files::SavedFiles;
pub use saved::Saved;
pub(crate) use source::Also;
pub use source::TableSource;
pub use summary::ModelSummary;
pub(crate) use summary::targets_in_words;

use crate::fit::FitRequest;
use crate::predict::{PredictRequest, Predictions};
use crate::registry::AnyModel;
use crate::{About, Context, ErrorKind, Misuse, Registry, Result};

/// A fitted classifier or regressor, with how it reads a table.
///
/// The [crate's example](crate) fits, applies, saves and loads one.
#[derive(Debug)]
pub struct Model {
    pub(crate) pipeline: Pipeline<AnyModel>,
}

impl Model {
    /// The `kind` of its files.
    pub const KIND: &str = "model";

    /// Fits the default model to predict one column from the others. A [`FitRequest`] has the choices, and
    /// tells what was assumed.
    ///
    /// # Errors
    /// As [`FitRequest::run`].
    pub fn fit(frame: &Frame, target: &str) -> Result<Self> {
        let request = FitRequest { target: vec![target.into()], ..FitRequest::default() };
        Ok(request.run(frame, &mut Context::default())?.model)
    }

    /// Predicts each row of a frame, whose columns are matched by name.
    ///
    /// # Errors
    /// As [`PredictRequest::run`].
    pub fn predict(&self, frame: &Frame) -> Result<Predictions> {
        PredictRequest::default().run(self, frame, &mut Context::default())
    }

    /// The model once it has learned further rows, in their order. It reads them as it did its first ones.
    ///
    /// # Errors
    /// Unless it is a stream learner's; also for a cell that cannot be read, or a new class.
    pub fn learning_on(
        &self,
        frame: &Frame,
        spelling: &Spelling,
        context: &mut Context<'_>,
    ) -> Result<Self> {
        let model = self.pipeline.model();
        let mut online =
            model.online().ok_or_else(|| Misuse::CannotLearnOn(self.name().into()))?.clone();
        // It is that of the rows to which the model was fitted.
        self.pipeline.relevance_watched(unwatched())?;
        let rows = self.pipeline.further_rows(frame, spelling).about("data")?;
        for (index, row) in rows.rows().enumerate() {
            report(context.watch(), index as f64 / rows.len() as f64)?;
            let (inputs, targets) = row.split_at(online.dimensions().inputs.min(row.len()));
            online.learn(inputs, targets).about("data")?;
        }
        let unsavable = |error| ErrorKind::Unsavable { name: self.name().into(), error };
        let state = serde_json::value::to_raw_value(&online).map_err(unsavable)?;
        let stored = NamedModel { name: self.name().into(), params: self.params().cloned(), state };
        Ok(Self { pipeline: self.pipeline.with_model(context.registry().load_model(&stored)?) })
    }

    /// Writes a built-in model to a file, whole or not at all.
    ///
    /// # Errors
    /// Those of [`to_bytes`](Self::to_bytes), or if the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(fcm_io::replace_file(path.as_ref(), &self.to_bytes(Registry::shared())?)?)
    }

    /// Reads a built-in model from a file.
    ///
    /// # Errors
    /// Those of [`from_bytes`](Self::from_bytes), or if the file cannot be read.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_document(&Document::open(Input::open(path.as_ref())?)?, Registry::shared())
    }

    /// Its file, which has been loaded back through this registry to be sure of it.
    ///
    /// # Errors
    /// Those of loading it, and [`ErrorKind::ReloadsAsAnother`] if it would then predict otherwise.
    pub fn to_bytes(&self, registry: &Registry) -> Result<Vec<u8>> {
        self.pipeline.relevance_watched(unwatched())?;
        native::save_verified(Self::KIND, &self.pipeline, |document| {
            match Self::from_document(document, registry)?.probe() == self.probe() {
                true => Ok(()),
                false => Err(ErrorKind::ReloadsAsAnother(self.name().into()).into()),
            }
        })
    }

    /// The model in a file of any format version.
    ///
    /// # Errors
    /// [`ErrorKind::NotRegistered`] with the name of a model that the registry lacks, or if the file is
    /// damaged or holds something else.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>, registry: &Registry) -> Result<Self> {
        Self::from_document(&Document::open(Input::from_bytes("model", bytes.into()))?, registry)
    }

    /// Whether a file of this kind holds a model.
    pub fn is_kind(kind: &str) -> bool {
        [Self::KIND, upgrade::FUZZY_KIND].contains(&kind)
    }

    /// Its name in the registry.
    pub fn name(&self) -> &str {
        self.pipeline.model().name()
    }

    /// The settings that it was fitted with. A file of format version 1 does not hold them.
    pub fn params(&self) -> Option<&Params> {
        self.pipeline.model().params()
    }

    /// Its columns, classes and schema, and the model of their features.
    pub fn pipeline(&self) -> &Pipeline<AnyModel> {
        &self.pipeline
    }

    fn from_document(document: &Document, registry: &Registry) -> Result<Self> {
        let stored = upgrade::stored_pipeline(document)?;
        let pipeline = stored.with_model(registry.load_model(stored.model()).about("saved")?);
        pipeline.check().about("saved")?;
        Ok(Self { pipeline })
    }

    /// The bits of its scores for the average row and for two others.
    fn probe(&self) -> Vec<u64> {
        let average = self.pipeline.average_row();
        let factors = [1.0, 0.9, 1.3];
        let rows = Samples::from_fn(3, average.len(), |row, at| {
            factors[(row * (at + 1)) % 3] * average[at] + 0.01 * row as f64
        });
        self.pipeline.model().scores(&rows).values().iter().map(|score| score.to_bits()).collect()
    }
}
