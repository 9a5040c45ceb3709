//! Finding concepts by what people type.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::Concept;
use crate::{Error, Result};

/// What two spellings of one name share: it ignores letter case, outer and repeated spaces, and
/// how a character is encoded (Unicode's NFKC).
pub fn name_key(name: &str) -> String {
    let name: String = name.nfkc().collect();
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The candidate that `name` most resembles, if any is close enough to be what was meant.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // Edit distance is quadratic, and a typing slip shows in a name's beginning.
    let head = |name: &str| name_key(name).chars().take(64).collect::<String>();
    let wanted = head(name);
    let likeness = |candidate: &str| {
        let candidate = head(candidate);
        let likeness = strsim::normalized_damerau_levenshtein(&wanted, &candidate);
        let is_part = wanted.len() >= 3 && candidate.contains(&wanted);
        if is_part { 0.5 + likeness / 2.0 } else { likeness }
    };
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|&(likeness, _)| likeness >= 0.5)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, candidate)| candidate)
}

#[derive(Clone, Debug)]
pub(super) struct Names {
    pub(super) labels: Vec<String>,
    by_label: HashMap<String, usize>,
    by_key: HashMap<String, Vec<usize>>,
}

impl Names {
    pub(super) fn new(concepts: &[Concept]) -> Self {
        let labels = unique_labels(concepts);
        let by_label = labels.iter().cloned().zip(0..).collect();
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        for (index, (concept, label)) in concepts.iter().zip(&labels).enumerate() {
            let mut keys = vec![name_key(&concept.name), name_key(label)];
            keys.dedup();
            for key in keys.into_iter().filter(|key| !key.is_empty()) {
                by_key.entry(key).or_default().push(index);
            }
        }
        for (index, concept) in concepts.iter().enumerate() {
            by_key.entry(name_key(&format!("#{}", concept.id))).or_insert_with(|| vec![index]);
        }
        Self { labels, by_label, by_key }
    }

    pub(super) fn matches(&self, name: &str) -> &[usize] {
        match self.by_label.get(name.trim()) {
            Some(index) => std::slice::from_ref(index),
            None => self.by_key.get(&name_key(name)).map_or(&[], Vec::as_slice),
        }
    }

    pub(super) fn find(&self, name: &str) -> Result<usize> {
        match self.matches(name) {
            [only] => Ok(*only),
            [] => Err(Error::UnknownConcept {
                name: name.to_owned(),
                nearest: nearest_name(name, self.labels.iter().map(String::as_str))
                    .map(str::to_owned),
            }),
            several => Err(Error::AmbiguousConcept {
                name: name.to_owned(),
                labels: several.iter().map(|&index| self.labels[index].clone()).collect(),
            }),
        }
    }
}

fn unique_labels(concepts: &[Concept]) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for concept in concepts {
        *uses.entry(concept.name.trim()).or_default() += 1;
    }
    let mut taken: HashSet<String> = uses.keys().map(|&name| name.to_owned()).collect();
    let label = |concept: &Concept| {
        let name = concept.name.trim();
        if !name.is_empty() && uses[name] == 1 {
            return name.to_owned();
        }
        let mut label = format!("{name} #{}", concept.id).trim().to_owned();
        while !taken.insert(label.clone()) {
            label.push('\'');
        }
        label
    };
    concepts.iter().map(label).collect()
}
