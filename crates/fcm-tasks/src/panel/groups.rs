//! Puts a panel's people into groups.

use fcm_analysis::{Panel, near_duplicates};
use fcm_core::name_key;
use fcm_io::MapFile;
use serde::{Deserialize, Serialize};

use super::map_lookup;
use crate::{About, ErrorKind, Misuse, Result};

/// Which groups the people are in, and what follows from that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grouping {
    /// Without any, there are no groups. Otherwise every map needs one.
    pub people: Vec<Membership>,
    /// Whether to pass over those of them who have no map.
    pub skip_unmapped: bool,
    /// If there are any, only the people of these groups count.
    pub only: Vec<String>,
    /// Whether each group counts the same in the combined map, however many people it has.
    pub equal_groups: bool,
}

/// One person's group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Membership {
    /// Their map's name.
    pub name: String,
    /// `None` if it is blank.
    pub group: Option<String>,
}

impl Grouping {
    /// For each map that counts, its group, which is empty if there are none.
    pub(super) fn assign(&self, files: &[(String, MapFile)]) -> Result<Vec<Option<String>>> {
        if self.people.is_empty() {
            let field = if self.equal_groups { "equal_groups" } else { "only" };
            return match self.equal_groups || !self.only.is_empty() {
                true => Err(Misuse::NoPeopleGroups).about(field),
                false => Ok(vec![Some(String::new()); files.len()]),
            };
        }
        let (find, mut groups, mut unmapped) =
            (map_lookup(files), vec![None::<&String>; files.len()], Vec::new());
        for Membership { name, group } in &self.people {
            match (find(name), group) {
                (None, _) => unmapped.extend((!self.skip_unmapped).then(|| name.clone())),
                (Some(_), None) => {}
                (Some(person), Some(group)) => {
                    let first = *groups[person].get_or_insert(group);
                    if name_key(first) != name_key(group) {
                        return Err(ErrorKind::InTwoGroups(
                            name.clone(),
                            first.clone(),
                            group.clone(),
                        )
                        .into());
                    }
                }
            }
        }
        let ungrouped = files.iter().zip(&groups).filter(|(_, group)| group.is_none());
        let ungrouped: Vec<_> = ungrouped.map(|((name, _), _)| name.clone()).collect();
        match (ungrouped.is_empty(), unmapped.is_empty()) {
            (true, true) => self.select(groups.into_iter().flatten().collect()),
            (true, false) => Err(ErrorKind::WithoutMap(unmapped).into()),
            (false, true) => Err(ErrorKind::InNoGroup(ungrouped).into()),
            (false, false) => Err(ErrorKind::Unmatched(ungrouped, unmapped).into()),
        }
    }

    fn select(&self, groups: Vec<&String>) -> Result<Vec<Option<String>>> {
        let is_same = |one: &str, other: &str| name_key(one) == name_key(other);
        if let Some(name) =
            self.only.iter().find(|name| !groups.iter().any(|group| is_same(group, name)))
        {
            let mut known: Vec<_> = groups.into_iter().cloned().collect();
            known.sort();
            known.dedup();
            return Err(ErrorKind::UnknownGroup { name: name.clone(), known }).about("only");
        }
        let counts = |group: &&String| {
            self.only.is_empty() || self.only.iter().any(|name| is_same(group, name))
        };
        Ok(groups.into_iter().map(|group| Some(group).filter(counts).cloned()).collect())
    }

    /// `groups` are those of the panel's people.
    pub(super) fn apply(&self, groups: &[String], panel: &mut Panel) -> Result<()> {
        if !self.people.is_empty() {
            panel.set_groups(groups).about("by")?;
            check_spelling(panel).about("people")?;
        }
        if self.equal_groups {
            panel.weigh_groups_equally();
        }
        Ok(())
    }
}

/// A slip of the keyboard would make a group of one, and take that person out of the tests.
fn check_spelling(panel: &Panel) -> Result<()> {
    let (names, people) = (panel.groups(), panel.people());
    for [one, other] in near_duplicates(names).into_iter().flat_map(|[a, b]| [[b, a], [a, b]]) {
        let members: Vec<_> =
            people.iter().filter(|person| panel.group_of(person) == Some(&names[one])).collect();
        if let [alone] = members[..] {
            let (person, group, like) =
                (alone.name().into(), names[one].clone(), names[other].clone());
            return Err(ErrorKind::MisspeltGroup { person, group, like }.into());
        }
    }
    Ok(())
}
