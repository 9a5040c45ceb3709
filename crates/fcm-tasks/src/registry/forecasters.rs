//! The registry's forecasters.

use fcm_data::params::Params;
use fcm_ml::forecast::{AnyForecaster, Forecaster};

use super::{Entry, Kind, Listing, Registry};
use crate::Result;

pub(super) type Build = fn(&Listing, &Params) -> Result<AnyForecaster>;

impl Registry {
    /// Adds a forecaster. Asked for by name, it is validated, backtested, given intervals and saved.
    ///
    /// # Errors
    /// [`Misuse::NameTaken`](crate::Misuse::NameTaken).
    pub fn add_forecaster<S: Forecaster>(&mut self, entry: Entry<S>) -> Result<()> {
        let listing = entry.listed_as(&[Kind::Forecast]);
        self.check_is_new(&listing)?;
        self.forecasters.push(listing, |listing, params| {
            Ok(AnyForecaster::new(listing.name(), listing.settings::<S>(params)?))
        });
        Ok(())
    }

    /// The forecaster with this name. Validation keeps the given settings, and may vary the others.
    ///
    /// # Errors
    /// A [`Misuse`](crate::Misuse) if the name or a setting is unknown, or a value is out of range.
    pub fn forecaster(&self, name: &str, params: &Params) -> Result<AnyForecaster> {
        let listing = self.find(Kind::Forecast, name)?;
        let fixed = params.keys().filter_map(|name| Some(listing.param(name)?.name)).collect();
        Ok(self.forecasters.get(listing.name())?(listing, params)?.fixing(fixed))
    }

    /// A forecaster's settings by name.
    ///
    /// # Errors
    /// If it is not in this registry.
    pub fn forecaster_params(&self, forecaster: &AnyForecaster) -> Result<Params> {
        Ok(self.find(Kind::Forecast, forecaster.name())?.params_of(&forecaster.settings()))
    }

    /// The forecaster that a file names.
    pub(crate) fn stored_forecaster(&self, name: &str, params: &Params) -> Result<AnyForecaster> {
        let build = self.forecasters.get(name)?;
        let damaged = |error| crate::ErrorKind::Unreadable {
            name: name.into(),
            error: serde::de::Error::custom(error),
        };
        Ok(build(self.find(Kind::Forecast, name)?, params).map_err(damaged)?)
    }
}
