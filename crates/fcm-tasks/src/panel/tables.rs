//! The tables that go with a panel's maps.

use fcm_io::{Input, LoadedMaps};

use super::{Membership, PanelRequest, concept_lookup, map_lookup};
use crate::Result;
use crate::scenario::Assignment;

/// Tables whose names are told by those of the maps and their concepts.
#[derive(Debug, Default)]
pub struct PanelTables {
    /// Names to merge.
    pub synonyms: Option<Input>,
    /// The column of that table whose names are kept.
    pub merge_into: Option<String>,
    /// How much each map counts.
    pub weights: Option<Input>,
    /// Each person's group.
    pub people: Option<Input>,
    /// The column of that table that has the groups.
    pub by: Option<String>,
    /// Without that table, whether the maps were read with a column of groups.
    pub has_group_column: bool,
}

impl PanelRequest {
    /// The request with what the tables say, before what it says itself.
    ///
    /// # Errors
    /// If a table cannot be read.
    pub fn with_tables(mut self, tables: PanelTables, loaded: &LoadedMaps) -> Result<Self> {
        let find = map_lookup(&loaded.maps);
        let is_map = |name: &str| find(name).is_some();
        if let Some(input) = tables.synonyms {
            let merges = fcm_io::read_synonyms(
                input,
                tables.merge_into.as_deref(),
                concept_lookup(&loaded.maps),
            )?;
            self.synonyms.splice(..0, merges.groups);
            self.opposites.splice(..0, merges.opposites);
        }
        if let Some(input) = tables.weights {
            let listed = fcm_io::read_named_numbers(input, is_map)?;
            self.weights
                .splice(..0, listed.into_iter().map(|(name, value)| Assignment { name, value }));
        }
        let people = match tables.people {
            Some(input) => fcm_io::read_people(input, tables.by.as_deref(), is_map)?,
            None if tables.has_group_column => loaded
                .maps
                .iter()
                .map(|(name, _)| name.clone())
                .zip(loaded.groups.clone())
                .collect(),
            None => Vec::new(),
        };
        self.grouping
            .people
            .splice(..0, people.into_iter().map(|(name, group)| Membership { name, group }));
        Ok(self)
    }
}
