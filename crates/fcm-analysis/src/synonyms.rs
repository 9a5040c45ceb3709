//! Names that mean one concept, and names that only look as if they did.

use std::collections::{HashMap, HashSet};

use fcm_core::name_key;

use crate::{Error, Result};

/// Names to merge, whether they are synonyms or the members of a wider group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Synonyms {
    /// By the key of the name that is merged.
    merges: HashMap<String, Merge>,
    /// The keys of the names that mean the opposite of what they are merged into.
    opposites: HashSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
struct Merge {
    name: String,
    into: String,
    /// What it was merged into, before that was itself resolved.
    given: String,
}

impl Synonyms {
    /// From groups whose first name is the one to keep. That name may itself be merged into another.
    ///
    /// ```
    /// let synonyms = fcm_analysis::Synonyms::new(&[vec!["Fish", "Cod", "Eel"]])?;
    /// assert_eq!(synonyms.resolve("cod"), "Fish");
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TwoGroups`] if a name would be merged into two.
    pub fn new<S: AsRef<str>>(groups: &[Vec<S>]) -> Result<Self> {
        let mut synonyms = Self::default();
        for (first, others) in groups.iter().filter_map(|group| group.split_first()) {
            for name in others.iter().map(AsRef::as_ref) {
                let (kept, before) = (
                    synonyms.resolve(first.as_ref()).to_owned(),
                    synonyms.resolve(name).to_owned(),
                );
                if name_key(&kept) == name_key(&before) {
                    continue;
                } else if synonyms.merges.contains_key(&name_key(name)) {
                    return Err(Error::TwoGroups {
                        name: name.into(),
                        first: before,
                        second: kept,
                    });
                }
                let merge = Merge { name: name.into(), into: kept, given: first.as_ref().into() };
                synonyms.merges.insert(name_key(name), merge);
            }
        }
        Ok(synonyms)
    }

    /// Makes a name the opposite of what it is merged into, so that its edges change sign.
    ///
    /// ```
    /// let mut synonyms = fcm_analysis::Synonyms::new(&[vec!["Forest", "Logging"]])?;
    /// synonyms.oppose("logging")?;
    /// assert_eq!(synonyms.sign("Logging"), -1.0);
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NotMerged`] if it is merged into nothing.
    pub fn oppose(&mut self, name: &str) -> Result<()> {
        if !self.merges.contains_key(&name_key(name)) {
            return Err(Error::NotMerged(name.into()));
        }
        self.opposites.insert(name_key(name));
        Ok(())
    }

    /// -1 if a name means the opposite of the one that it goes by, and otherwise 1.
    pub fn sign(&self, name: &str) -> f64 {
        let wider = |key: &String| self.merges.get(key).map(|merge| name_key(&merge.given));
        let chain = std::iter::successors(Some(name_key(name)), wider);
        if chain.filter(|key| self.opposites.contains(key)).count() % 2 == 1 { -1.0 } else { 1.0 }
    }

    /// The name that a concept goes by.
    pub fn resolve<'a>(&'a self, mut name: &'a str) -> &'a str {
        while let Some(merge) = self.merges.get(&name_key(name)) {
            name = &merge.into;
        }
        name
    }

    /// The names that it merges into others, sorted.
    pub fn merged(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.merges.values().map(|merge| merge.name.as_str()).collect();
        names.sort_unstable();
        names
    }
}

/// The pairs of names that differ only in punctuation, word order, a plural or a typing slip.
pub fn near_duplicates(names: &[String]) -> Vec<[usize; 2]> {
    let spellings: Vec<_> = names.iter().map(|name| Spelling::of(name)).collect();
    let pairs = (0..names.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    pairs.filter(|&[a, b]| spellings[a].is_like(&spellings[b])).collect()
}

/// A name's words, without plurals, "of" and "the".
struct Spelling {
    joined: String,
    sorted: Vec<String>,
    /// Numbered or lettered names, such as "Zone 1" and "Zone B", differ on purpose.
    marks: Vec<String>,
}

impl Spelling {
    fn of(name: &str) -> Self {
        let key: String = name_key(name).chars().take(100).collect();
        let singular = |word: &str| {
            word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned()
        };
        let words = key.split(|c: char| !c.is_alphanumeric());
        let mut words: Vec<_> =
            words.filter(|word| !["", "of", "the"].contains(word)).map(singular).collect();
        let is_mark = |word: &&String| word.len() < 3 || word.contains(char::is_numeric);
        let (joined, marks) = (words.concat(), words.iter().filter(is_mark).cloned().collect());
        words.sort();
        Self { joined, sorted: words, marks }
    }

    fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (&self.joined, &other.joined);
        let slips = (a.len().min(b.len()) / 5).min(1) + usize::from(a.len() > 15);
        let is_close = || a.len().abs_diff(b.len()) <= slips && strsim::osa_distance(a, b) <= slips;
        let is_same = a == b || self.sorted == other.sorted;
        !a.is_empty() && (is_same || (self.marks == other.marks && is_close()))
    }
}
