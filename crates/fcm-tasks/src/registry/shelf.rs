//! The entries of one kind.

use fcm_data::params::StoredModel;
use serde::de::DeserializeOwned;

use super::{Kind, Listing};
use crate::{ErrorKind, Result};

/// `T` holds the functions that build and load an entry's model, whose types are erased.
pub(super) struct Shelf<T> {
    kind: Kind,
    entries: Vec<(Listing, T)>,
}

impl<T> Shelf<T> {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, entries: Vec::new() }
    }

    pub(super) fn push(&mut self, listing: Listing, functions: T) {
        self.entries.push((listing, functions));
    }

    pub(super) fn listings(&self) -> impl Iterator<Item = &Listing> {
        self.entries.iter().map(|(listing, _)| listing)
    }

    /// The functions of the entry that a file or a listing names.
    pub(super) fn get(&self, name: &str) -> Result<&T> {
        let found = self.entries.iter().find(|(listing, _)| listing.name() == name);
        let missing = || ErrorKind::NotRegistered { kind: self.kind, name: name.into() }.into();
        found.map(|(_, functions)| functions).ok_or_else(missing)
    }
}

/// A stored model's state, as the type that its entry gives.
pub(super) fn read_state<M: DeserializeOwned>(stored: &StoredModel) -> Result<M> {
    serde_json::from_str(stored.state.get())
        .map_err(|error| ErrorKind::Unreadable { name: stored.name.clone(), error }.into())
}
