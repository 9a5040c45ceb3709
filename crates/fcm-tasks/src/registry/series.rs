//! The registry's classifiers of whole series.

use std::fmt;

use fcm_data::observer::Watch;
use fcm_data::params::{NamedModel, Params, StoredModel};
use fcm_ml::whole_series::{SeriesEstimator, SeriesPredictor, WholeSeries};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::shelf::read_state;
use super::{Entry, Kind, Listing, ModelSettings, Registry};
use crate::Result;

/// A classifier of whole series with its settings, whatever its type.
pub struct AnySeriesEstimator {
    name: &'static str,
    params: Params,
    fit: Fit,
}

/// What an [`AnySeriesEstimator`] has fitted.
pub type AnySeriesModel = NamedModel<Box<dyn SavableSeriesPredictor>>;

/// A fitted classifier of whole series that a file can hold.
pub trait SavableSeriesPredictor:
    SeriesPredictor + erased_serde::Serialize + fmt::Debug + Send + Sync
{
}

impl<M: SeriesPredictor + Serialize + fmt::Debug + Send + Sync> SavableSeriesPredictor for M {}

erased_serde::serialize_trait_object!(SavableSeriesPredictor);

type State = Box<dyn SavableSeriesPredictor>;
type Fit =
    Box<dyn Fn(&[WholeSeries], &[usize], Watch<'_>) -> fcm_data::Result<State> + Send + Sync>;

pub(super) struct Functions {
    build: fn(&Listing, &Params) -> Result<AnySeriesEstimator>,
    load: fn(&StoredModel) -> Result<State>,
}

impl Registry {
    /// Adds a classifier of whole series. Asked for by name, it is fitted, evaluated, saved and applied.
    ///
    /// # Errors
    /// [`Misuse::NameTaken`](crate::Misuse::NameTaken).
    pub fn add_series_classifier<S>(&mut self, entry: Entry<S>) -> Result<()>
    where
        S: SeriesEstimator + ModelSettings,
        S::Model: SavableSeriesPredictor + DeserializeOwned + 'static,
    {
        let listing = entry.listed_as(&[Kind::Series]);
        self.check_is_new(&listing)?;
        let functions = Functions {
            build: |listing, params| {
                let settings = listing.settings::<S>(params)?;
                let (name, params) = (listing.name(), listing.params_of(&settings));
                let fit: Fit = Box::new(move |all, labels, watch| {
                    Ok(Box::new(settings.fit_watched(all, labels, watch)?))
                });
                Ok(AnySeriesEstimator { name, params, fit })
            },
            load: |stored| Ok(Box::new(read_state::<S::Model>(stored)?)),
        };
        self.series.push(listing, functions);
        Ok(())
    }

    /// The classifier of whole series with this name.
    ///
    /// # Errors
    /// A [`Misuse`](crate::Misuse) if the name or a setting is unknown, or a value is out of range.
    pub fn series_classifier(&self, name: &str, params: &Params) -> Result<AnySeriesEstimator> {
        let listing = self.find(Kind::Series, name)?;
        (self.series.get(listing.name())?.build)(listing, params)
    }

    pub(crate) fn load_series_model(&self, stored: &StoredModel) -> Result<AnySeriesModel> {
        Ok(stored.with_state((self.series.get(&stored.name)?.load)(stored)?))
    }
}

impl AnySeriesEstimator {
    /// Its name in the registry.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Fits to series whose classes are counted from 0.
    ///
    /// # Errors
    /// As [`SeriesEstimator::fit_watched`].
    pub fn fit(
        &self,
        all: &[WholeSeries],
        labels: &[usize],
        watch: Watch<'_>,
    ) -> fcm_data::Result<AnySeriesModel> {
        let state = (self.fit)(all, labels, watch)?;
        Ok(NamedModel { name: self.name.into(), params: Some(self.params.clone()), state })
    }
}
