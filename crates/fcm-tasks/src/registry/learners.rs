//! The registry's map learners.

use fcm_data::params::Params;
use fcm_learn::Learner;

use super::{Entry, Kind, Listing, ModelSettings, Registry};
use crate::{Misuse, Result};

pub(super) type Build = fn(&Listing, &Params) -> Result<Box<dyn Learner>>;

impl Registry {
    /// Adds a way to learn maps. Asked for by name, it gets the held-out test, priors and bounds.
    ///
    /// ```
    /// use fcm_learn::regression::Ridge;
    /// use fcm_tasks::registry::{Entry, Evidence, Registry};
    ///
    /// let mut registry = Registry::built_in();
    /// let dense = Ridge { prunes: false, ..Ridge::default() };
    /// registry.add_map_learner(Entry::new("dense", Evidence::Ours, dense, "Keeps every edge"))?;
    /// # Ok::<(), fcm_tasks::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Misuse::NameTaken`].
    pub fn add_map_learner<S: Learner + ModelSettings>(&mut self, entry: Entry<S>) -> Result<()> {
        let listing = entry.listed_as(&[Kind::Learn]);
        self.check_is_new(&listing)?;
        self.learners.push(listing, |listing, params| Ok(Box::new(listing.settings::<S>(params)?)));
        Ok(())
    }

    /// The map learner with this name and these settings.
    ///
    /// # Errors
    /// A [`Misuse`] if the name or a setting is unknown, or the settings cannot work.
    pub fn map_learner(&self, name: &str, params: &Params) -> Result<Box<dyn Learner>> {
        let listing = self.find(Kind::Learn, name)?;
        let learner = self.learners.get(listing.name())?(listing, params)?;
        learner.check().map_err(Misuse::Learner)?;
        Ok(learner)
    }

    /// The entry's name, unless the settings made another method of it, as a lasso of an elastic net.
    pub(crate) fn method_name(&self, entry: &str, learner: &dyn Learner) -> Result<&'static str> {
        let listing = self.find(Kind::Learn, entry)?;
        let usual = self.learners.get(listing.name())?(listing, &Params::new())?;
        Ok(if usual.name() == learner.name() { listing.name() } else { learner.name() })
    }
}
