//! A stream's model, and its file.

use fcm_data::params::{NamedModel, Params, StoredModel};
use fcm_efs::Online;
use fcm_efs::stream::Stream;
use fcm_io::native::{self, Document};
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::upgrade;
use crate::{About, ErrorKind, Registry, Result, SavedFiles};

/// The `kind` of a saved stream's file.
pub const KIND: &str = "stream";

/// A stream as it stands, with the name and the settings of its learner.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub(super) name: String,
    pub(super) params: Option<Params>,
    pub(crate) stream: Stream,
}

impl Checkpoint {
    /// Reads a saved stream of any format version.
    ///
    /// # Errors
    /// If the file is of another kind or damaged, or its learner is [not registered](ErrorKind::NotRegistered).
    pub fn load(document: &Document, registry: &Registry) -> Result<Self> {
        let mut content: Value = document.content(KIND)?;
        upgrade::stream(&mut content).about("saved")?;
        let unreadable = |error| ErrorKind::Unreadable { name: KIND.into(), error };
        let stored = serde_json::from_value(content).map_err(unreadable).about("saved")?;
        Self::restore(&stored, registry).about("saved")
    }

    /// Its two files.
    ///
    /// # Errors
    /// As for [`to_bytes`](Self::to_bytes).
    pub fn to_files(&self, registry: &Registry) -> Result<SavedFiles> {
        Ok(SavedFiles::new(self.without_rows().to_bytes(registry)?, self.to_bytes(registry)?)?)
    }

    /// Whether even its file without rows gives some away, as a prototype or the mean of one or two does.
    pub fn is_made_of_rows(&self) -> bool {
        self.stream.learned() < 3 || self.without_rows().stream.model().holds_rows()
    }

    fn without_rows(&self) -> Self {
        let mut bare = self.clone();
        bare.stream.forget_rows();
        bare
    }

    /// One file, with its rows. Going on from that gives the same bits as never stopping.
    ///
    /// # Errors
    /// If a part cannot be saved, or the registry would not load it again.
    pub fn to_bytes(&self, registry: &Registry) -> Result<Vec<u8>> {
        let state = to_raw_value(self.stream.model())
            .map_err(|error| ErrorKind::Unsavable { name: self.name.clone(), error })?;
        let model = NamedModel { name: self.name.clone(), params: self.params.clone(), state };
        let stored = self.stream.with_model(model);
        Self::restore(&stored, registry)?;
        Ok(native::save(KIND, &stored)?)
    }

    /// Its learner's name in the registry.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its learner's settings. An older file does not hold them.
    pub fn params(&self) -> Option<&Params> {
        self.params.as_ref()
    }

    /// The model, with its columns, recent rows and errors.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    fn restore(stored: &Stream<StoredModel>, registry: &Registry) -> Result<Self> {
        let NamedModel { name, params, .. } = stored.model();
        let (model, method) = registry.load_stream_model(stored.model())?;
        let stream = stored.restore(model, &method)?;
        Ok(Self { name: name.clone(), params: params.clone(), stream })
    }
}
