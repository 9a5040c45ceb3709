//! Learners of one row at a time, by name.

use fcm_data::params::{NamedModel, Params, StoredModel};
use fcm_efs::{Method, Online, OnlineMethod, OnlineModel};

use super::{Entry, EstimatorEntry, Kind, Listing, ModelRules, ModelSettings, Registry};
use crate::{ErrorKind, Result};

/// Gives an entry's method for some settings, and the value of each setting.
pub(super) type Build = fn(&Listing, &Params) -> Result<(Method, Params)>;

/// Settings that are a method, or make one of other entries.
pub(super) trait MethodSettings: ModelSettings {
    fn method(self) -> Result<Method>;
}

impl<S: ModelSettings + OnlineMethod> MethodSettings for S {
    fn method(self) -> Result<Method> {
        Ok(Method::new(self))
    }
}

impl Registry {
    /// Adds a learner of one row at a time, for streams and for every task that fits a model.
    ///
    /// An evolving system with parts of your own is registered by its
    /// [`SystemSettings`](fcm_efs::evolving::SystemSettings).
    ///
    /// ```
    /// use fcm_efs::learners::Linear;
    /// use fcm_tasks::registry::{Entry, Evidence, Registry};
    ///
    /// let mut registry = Registry::built_in();
    /// let settings = Linear { forgetting: 0.9 };
    /// registry.add_stream_learner(Entry::new("nimble", Evidence::Ours, settings, "RLS that forgets"))?;
    /// assert_eq!(registry.estimator("nimble", &Default::default())?.params()["forgetting"], 0.9);
    /// # Ok::<(), fcm_tasks::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Misuse::NameTaken`](crate::Misuse::NameTaken).
    pub fn add_stream_learner<S: ModelSettings + OnlineMethod>(
        &mut self,
        entry: Entry<S>,
    ) -> Result<()> {
        self.add_method(entry)
    }

    pub(super) fn add_method<S: MethodSettings>(&mut self, entry: Entry<S>) -> Result<()> {
        let name = entry.name();
        let estimator = EstimatorEntry::composed(
            entry,
            |settings, _| settings.method(),
            |listing, stored| load(build::<S>, listing, stored).map(|(model, _)| model),
        );
        self.shelve_estimator(estimator.with_rules(rules), &[Kind::Fit, Kind::Stream])?;
        self.streams.insert(name, build::<S>);
        Ok(())
    }

    /// The stream learner with this name, and with these settings in place of its defaults.
    ///
    /// # Errors
    /// A [`Misuse`](crate::Misuse) for an unknown name or setting, or a value outside its range.
    pub fn stream_learner(&self, name: &str, params: &Params) -> Result<NamedModel<Method>> {
        let listing = self.find(Kind::Stream, name)?;
        let (method, params) = self.stream_builder(listing.name())?(listing, params)?;
        Ok(NamedModel { name: listing.name().into(), params: Some(params), state: method })
    }

    pub(crate) fn load_stream_model(&self, stored: &StoredModel) -> Result<(OnlineModel, Method)> {
        load(self.stream_builder(&stored.name)?, self.find(Kind::Stream, &stored.name)?, stored)
    }

    fn stream_builder(&self, name: &str) -> Result<Build> {
        let missing = || ErrorKind::NotRegistered { kind: Kind::Stream, name: name.into() }.into();
        self.streams.get(name).copied().ok_or_else(missing)
    }
}

fn build<S: MethodSettings>(listing: &Listing, given: &Params) -> Result<(Method, Params)> {
    let settings: S = listing.settings(given)?;
    let params = listing.params_of(&settings);
    Ok((settings.method()?, params))
}

/// The saved settings make again any part that the state lacks.
fn load(build: Build, listing: &Listing, stored: &StoredModel) -> Result<(OnlineModel, Method)> {
    let unreadable = |error| ErrorKind::Unreadable { name: stored.name.clone(), error };
    let (method, _) = build(listing, &stored.params.clone().unwrap_or_default())
        .map_err(|error| unreadable(serde::de::Error::custom(error)))?;
    Ok((method.load(&stored.state).map_err(unreadable)?, method))
}

fn rules(model: &OnlineModel) -> ModelRules {
    ModelRules { base: model.rules(), is_exact: model.has_exact_rules() }
}
