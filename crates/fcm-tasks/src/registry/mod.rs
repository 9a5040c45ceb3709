//! Every model by its name: help, settings, saving and the conformance tests all come from here.

mod built_in;
mod entry;
mod estimators;
mod forecasters;
mod learners;
mod listing;
mod low_level;
mod meefis;
mod series;
mod shelf;
mod streams;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use entry::{Entry, Evidence, ModelSettings};
pub use estimators::{AnyEstimator, AnyModel, EstimatorEntry, ModelRules};
pub use listing::{Kind, Listing};
pub use series::{AnySeriesEstimator, AnySeriesModel, SavableSeriesPredictor};
use shelf::Shelf;

use crate::{Misuse, Result};

/// The estimators, forecasters, stream learners, map learners and classifiers of series that tasks can use.
pub struct Registry {
    estimators: Shelf<Box<dyn estimators::ErasedEntry>>,

    /// Their listings stand among the estimators'.
    streams: BTreeMap<&'static str, streams::Build>,

    forecasters: Shelf<forecasters::Build>,

    series: Shelf<series::Functions>,

    learners: Shelf<learners::Build>,
}

impl Registry {
    /// A registry with no model.
    pub fn empty() -> Self {
        Self {
            estimators: Shelf::new(Kind::Fit),
            streams: BTreeMap::new(),
            forecasters: Shelf::new(Kind::Forecast),
            series: Shelf::new(Kind::Series),
            learners: Shelf::new(Kind::Learn),
        }
    }

    /// The built-in models, to which a program may add its own.
    pub fn built_in() -> Self {
        let mut registry = Self::empty();
        built_in::add_all(&mut registry).expect("the built-in models have different names");
        registry
    }

    pub(crate) fn shared() -> &'static Self {
        static BUILT_IN: LazyLock<Registry> = LazyLock::new(Registry::built_in);
        &BUILT_IN
    }

    /// Every entry, kind by kind.
    pub fn listings(&self) -> impl Iterator<Item = &Listing> {
        self.estimators
            .listings()
            .chain(self.forecasters.listings().chain(self.learners.listings()))
            .chain(self.series.listings())
    }

    /// The entry of this kind with this name, in any letter case.
    ///
    /// # Errors
    /// [`Misuse::UnknownModel`], with the nearest name, or [`Misuse::OtherKind`].
    pub fn find(&self, kind: Kind, name: &str) -> Result<&Listing> {
        let of_kind = || self.listings().filter(|listing| listing.kinds().contains(&kind));
        let is_named = |listing: &&Listing| listing.is_called(name);
        let misuse = || match self.listings().find(is_named) {
            Some(other) => Misuse::OtherKind {
                name: other.name(),
                commands: other.commands(),
                kind: kind.noun(),
            },
            None => unknown(kind.noun(), name, &mut of_kind()),
        };
        Ok(of_kind().find(is_named).ok_or_else(misuse)?)
    }

    /// Every entry with this name. Those of different kinds may share one.
    ///
    /// # Errors
    /// [`Misuse::UnknownModel`], with the nearest name.
    pub fn find_all(&self, name: &str) -> Result<Vec<&Listing>> {
        let found: Vec<_> = self.listings().filter(|listing| listing.is_called(name)).collect();
        match found.is_empty() {
            true => Err(unknown("model", name, &mut self.listings()).into()),
            false => Ok(found),
        }
    }

    /// A file names its model, so no two of one kind may share a name.
    fn check_is_new(&self, new: &Listing) -> Result<()> {
        for &kind in new.kinds() {
            if let Some(name) = new.names().find(|name| self.has(kind, name)) {
                return Err(Misuse::NameTaken { kind, name: name.into() }.into());
            }
        }
        Ok(())
    }

    fn has(&self, kind: Kind, name: &str) -> bool {
        self.listings().any(|listing| listing.is_called(name) && listing.kinds().contains(&kind))
    }
}

fn unknown(kind: &'static str, name: &str, known: &mut dyn Iterator<Item = &Listing>) -> Misuse {
    let nearest = fcm_core::nearest_name(name, known.map(|listing| listing.name()));
    Misuse::UnknownModel { kind, name: name.into(), nearest: nearest.map(Into::into) }
}
