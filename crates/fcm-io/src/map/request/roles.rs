//! What the columns of a map's table hold, as the user says or as their headings do.

use std::str::FromStr;

use fcm_core::name_key;

use crate::error::quoted;
use crate::{Error, Result};

/// The user's word on what a column holds. It is written `HEADING=ROLE`, as in `Farmer=map`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnRole {
    /// The column's heading or, if it has none, its number from 1.
    pub column: String,
    /// What it holds.
    pub role: MapRole,
}

/// What a column of a map's table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapRole {
    /// Each edge's cause.
    From,
    /// Each edge's effect.
    To,
    /// Each edge's weight.
    Weight,
    /// How far each edge is in doubt, from 0 to 1. Its weight shrinks by that share.
    Hesitancy,
    /// How far each edge does not hold. The weight is then its membership.
    NonMembership,
    /// Each edge's sign.
    Sign,
    /// Whether each edge is directed, mutual or reversed.
    Direction,
    /// How many steps back each cause is read.
    Lag,
    /// Which map, or whose, each edge is in.
    Map,
    /// Which group the person is in.
    Group,
    /// In a matrix, the names that its codes stand for.
    Name,
    /// Nothing that counts.
    Skip,
}

const ROLES: [(&str, MapRole); 13] = [
    ("from", MapRole::From),
    ("to", MapRole::To),
    ("weight", MapRole::Weight),
    ("hesitancy", MapRole::Hesitancy),
    ("non-membership", MapRole::NonMembership),
    ("sign", MapRole::Sign),
    ("direction", MapRole::Direction),
    ("lag", MapRole::Lag),
    ("map", MapRole::Map),
    ("person", MapRole::Map),
    ("group", MapRole::Group),
    ("name", MapRole::Name),
    ("skip", MapRole::Skip),
];

impl FromStr for ColumnRole {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.rsplit_once('=').and_then(|(column, role)| {
            let &(_, role) = ROLES.iter().find(|(name, _)| *name == name_key(role))?;
            Some(Self { column: column.trim().to_owned(), role })
        });
        parsed.ok_or_else(|| {
            let roles = ROLES.map(|(name, _)| name).join(", ");
            Error::malformed(format!("{} is not COLUMN=ROLE, with one of {roles}", quoted(text)))
        })
    }
}
