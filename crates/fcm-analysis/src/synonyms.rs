//! Names that mean one concept, and names that only look as if they did.

use std::collections::HashMap;

use fcm_core::name_key;

use crate::{Error, Result};

/// Names to merge, whether they are synonyms or the members of a wider group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Synonyms {
    /// From a name's key to the name as given and the name that it becomes.
    kept: HashMap<String, [String; 2]>,
}

impl Synonyms {
    /// From groups whose first name is the one to keep. That name may itself be merged into another.
    pub fn new<S: AsRef<str>>(groups: &[Vec<S>]) -> Result<Self> {
        let mut own = Self::default();
        for (first, others) in groups.iter().filter_map(|group| group.split_first()) {
            for name in others.iter().map(AsRef::as_ref) {
                let (kept, before) =
                    (own.resolve(first.as_ref()).to_owned(), own.resolve(name).to_owned());
                if name_key(&kept) == name_key(&before) {
                    continue;
                } else if own.kept.contains_key(&name_key(name)) {
                    return Err(Error::TwoGroups {
                        name: name.into(),
                        first: before,
                        second: kept,
                    });
                }
                own.kept.insert(name_key(name), [name.to_owned(), kept]);
            }
        }
        Ok(own)
    }

    /// The name that a concept goes by.
    pub fn resolve<'a>(&'a self, mut name: &'a str) -> &'a str {
        while let Some([_, next]) = self.kept.get(&name_key(name)) {
            name = next;
        }
        name
    }

    /// The names that it merges into others, sorted.
    pub fn merged(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.kept.values().map(|own| own[0].as_str()).collect();
        names.sort_unstable();
        names
    }
}

/// The pairs of names that differ only in punctuation, word order, a plural or a typing slip.
pub fn near_duplicates(names: &[String]) -> Vec<[usize; 2]> {
    let words = |name: &String| {
        let key: String = name_key(name).chars().take(100).collect();
        let all = key
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !["", "of", "the"].contains(word));
        all.map(|word| {
            word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned()
        })
        .collect::<Vec<_>>()
    };
    let forms = |name| {
        let mut words = words(name);
        // Numbered or lettered names, such as "Zone 1" and "Zone B", differ on purpose.
        let marks: Vec<_> = words
            .iter()
            .filter(|word| word.len() < 3 || word.contains(char::is_numeric))
            .cloned()
            .collect();
        let joined = words.concat();
        words.sort();
        (joined, words, marks)
    };
    let forms: Vec<_> = names.iter().map(forms).collect();
    let is_alike = |&[a, b]: &[usize; 2]| {
        let (a, b) = (&forms[a], &forms[b]);
        let slips = (a.0.len().min(b.0.len()) / 5).min(1) + usize::from(a.0.len() > 15);
        let is_close =
            || a.0.len().abs_diff(b.0.len()) <= slips && strsim::osa_distance(&a.0, &b.0) <= slips;
        !a.0.is_empty() && (a.0 == b.0 || a.1 == b.1 || (a.2 == b.2 && is_close()))
    };
    (0..names.len()).flat_map(|b| (0..b).map(move |a| [a, b])).filter(is_alike).collect()
}
