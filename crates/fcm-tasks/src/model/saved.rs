use fcm_io::Input;
use fcm_io::native::Document;

use super::Model;
use crate::rules::RuleModel;
use crate::whole_series::WholeSeriesModel;
use crate::{About, ErrorKind, Registry, Result, forecast, stream};

/// Whatever a file holds that predicts or can be explained.
#[derive(Debug)]
pub enum Saved {
    /// A classifier or regressor.
    Model(Box<Model>),
    /// A rule base in words, or a stream's model.
    Rules(RuleModel),
    /// A forecaster, still to be loaded.
    Forecaster(Document),
    /// A classifier of whole series.
    Series(Box<WholeSeriesModel>),
}

impl Saved {
    /// Opens a file, and tells its kind by its content.
    ///
    /// ```
    /// use fcm_tasks::{Registry, Saved};
    ///
    /// let table = fcm_io::Input::from_bytes("table.csv", "x,y\n1,2\n");
    /// assert!(Saved::open(table, &Registry::built_in()).is_err());
    /// ```
    ///
    /// # Errors
    /// If it is none of these, is damaged, or needs a model that the registry lacks.
    pub fn open(input: Input, registry: &Registry) -> Result<Self> {
        let document = match Document::open_or_text(input)? {
            Ok(document) => document,
            Err(text) => {
                let rules = text.parse().map_err(ErrorKind::NoRuleBase).about("saved")?;
                return Ok(Self::Rules(RuleModel::Rules(rules)));
            }
        };
        Ok(match document.kind().as_deref() {
            Some(forecast::KIND) => Self::Forecaster(document),
            Some(WholeSeriesModel::KIND) => {
                Self::Series(WholeSeriesModel::from_document(&document, registry)?.into())
            }
            Some(stream::KIND) => {
                let checkpoint = stream::Checkpoint::load(&document, registry).about("saved")?;
                Self::Rules(RuleModel::Stream(checkpoint.into()))
            }
            _ => Self::Model(Model::from_document(&document, registry)?.into()),
        })
    }
}
