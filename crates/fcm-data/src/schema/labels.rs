//! Settles which spellings are one label.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::Labels;

/// Pairs of letters that are answers, in whichever case they are typed.
const ANSWERS: [[&str; 2]; 7] =
    [["n", "y"], ["f", "t"], ["f", "m"], ["m", "w"], ["j", "n"], ["l", "r"], ["ja", "nej"]];

/// Whether labels that differ only in letter case are one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Case {
    /// `Yes` is `yes`.
    #[default]
    Ignore,
    /// `Aa` is not `aa`.
    Keep,
}

/// Finds known labels by the spellings of new rows.
#[derive(Debug)]
pub struct LabelIndex {
    case: Case,
    by_key: HashMap<String, usize>,
    /// `None` where several labels share a loose key.
    by_loose_key: HashMap<String, Option<usize>>,
}

impl Case {
    /// What all spellings of one label share.
    pub fn key(self, text: &str) -> String {
        match self {
            Self::Ignore => fold_label(text),
            Self::Keep => tidy(text),
        }
    }
}

impl LabelIndex {
    /// An index of these labels.
    pub fn new<'a>(labels: impl Iterator<Item = &'a str>, case: Case) -> Self {
        let mut index = Self { case, by_key: HashMap::new(), by_loose_key: HashMap::new() };
        for (at, label) in labels.enumerate() {
            index.by_key.entry(case.key(label)).or_insert(at);
            let entry = index.by_loose_key.entry(index.loose_key(label));
            entry.and_modify(|shared| *shared = None).or_insert(Some(at));
        }
        index
    }

    /// A spreadsheet turns `01` into `1`, which still finds it if no other label could be meant.
    pub fn find(&self, text: &str) -> Option<usize> {
        let exact = self.by_key.get(&self.case.key(text)).copied();
        exact.or_else(|| *self.by_loose_key.get(&self.loose_key(text))?)
    }

    fn loose_key(&self, text: &str) -> String {
        let key = loose_key(text);
        if self.case == Case::Ignore || key.parse::<f64>().is_ok() { key } else { tidy(text) }
    }
}

/// As [`Case::key`] without letter case, but any two spellings of a number share it too.
pub fn loose_key(text: &str) -> String {
    let key = fold_label(text.trim_matches('\''));
    match key.parse::<f64>() {
        Ok(number) if key.len() < 16 && !key.contains('e') => (number + 0.0).to_string(),
        _ => key,
    }
}

pub(crate) fn fold_label(text: &str) -> String {
    // Turkish has `I` for `ı`, and `İ` for `i`.
    tidy(text).replace(['ı', 'İ'], "i").to_lowercase()
}

/// Without extra spaces, a final full stop or `.0`, and with one form for each accent and width.
fn tidy(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    // Some exports end each line, and so each label of the last column, with a full stop.
    let text = text.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(&text);
    let whole = text.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
    whole.unwrap_or(text).nfkc().collect()
}

/// What the labels say of their letter case or, if it is unclear, two levels that show the doubt.
pub(super) fn infer_case(labels: &Labels) -> Result<Case, [usize; 2]> {
    let levels = labels.levels();
    let mut words = spellings(labels, Case::Ignore);
    for word in &mut words {
        word.sort_by_cached_key(|&level| tidy(&levels[level]));
        word.dedup_by_key(|level| tidy(&levels[*level]));
    }
    let mut keys: Vec<_> = words.iter().map(|word| fold_label(&levels[word[0]])).collect();
    keys.sort();
    let is_long =
        |text: &str| text.chars().filter(|c| c.is_alphabetic() || !c.is_ascii()).count() > 2;
    let is_word = |text: &str| is_long(text) && !is_one_letter(text);
    let irregular = |word: &[usize]| word.iter().filter(|&&at| !is_regular(&levels[at])).count();
    let varied: Vec<_> = words.iter().filter(|word| word.len() > 1).collect();
    let are_answers = ANSWERS.iter().any(|pair| keys == pair)
        || (keys.len() == 2 && keys.iter().any(|key| key == "no"));
    let are_words = 2 * keys.iter().filter(|key| is_word(key)).count() >= keys.len();
    // Symbols such as `Co` and `CO` are not written in small letters too, as typed codes are.
    let is_typed =
        |word: &&Vec<usize>| word.iter().any(|&level| !levels[level].contains(char::is_uppercase));
    let are_typed_codes = varied.iter().any(is_typed)
        && !varied.iter().any(|word| is_one_letter(&fold_label(&levels[word[0]])));
    let is_orderly = varied.iter().all(|word| irregular(word) < 2);
    match (&varied[..], &keys[..]) {
        ([], _) => Ok(Case::Ignore),
        // Without its case, the column would say nothing.
        ([word], [key]) if !is_word(key) || irregular(word) > 0 => Ok(Case::Keep),
        _ if are_answers || (is_orderly && (are_words || are_typed_codes)) => Ok(Case::Ignore),
        ([word, ..], _) => Err([word[0].max(word[1]), word[0].min(word[1])]),
    }
}

/// For each level, the level that names it: the most common spelling of its label.
pub(super) fn usual_spellings(labels: &Labels, case: Case) -> Vec<usize> {
    let (counts, mut usual) = (labels.counts(), vec![0; labels.levels().len()]);
    for word in spellings(labels, case) {
        let best = word.iter().rev().copied().max_by_key(|&level| counts[level]).unwrap_or(0);
        word.iter().for_each(|&level| usual[level] = best);
    }
    usual
}

/// The levels that share a key, in the order in which they first appear.
fn spellings(labels: &Labels, case: Case) -> Vec<Vec<usize>> {
    let (mut words, mut indices) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (level, text) in labels.levels().iter().enumerate() {
        let index = *indices.entry(case.key(text)).or_insert(words.len());
        words.resize_with(words.len().max(index + 1), Vec::new);
        words[index].push(level);
    }
    words
}

/// Whether each word is in capitals, or has none after its first letter.
fn is_regular(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).all(|word| {
        !word.contains(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase)
    })
}

/// Such as the rating `aaa`.
fn is_one_letter(text: &str) -> bool {
    text.chars().all(|c| text.starts_with(c))
}
