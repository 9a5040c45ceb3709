//! Weights for classes, as the setting `class-weights` gives them.

use fcm_data::schema::loose_key;
use fcm_data::{Decimal, parse_number};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The weights of a stream's classes. Adding their logarithms to log-probabilities is the same as
/// weighting the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ClassWeights {
    given: Vec<String>,
    is_balanced: bool,
    /// For each class, its given weight and its rows.
    factors: Vec<f64>,
    counts: Vec<f64>,
}

/// One item of the setting.
pub(crate) enum ClassWeight<'a> {
    Balanced,
    Of(&'a str, f64),
}

impl<'a> ClassWeight<'a> {
    /// The items in a text. They stand between commas, unless it names one of `classes` as a whole.
    pub(crate) fn all_in(text: &'a str, classes: &[String]) -> Result<Vec<Self>> {
        match Self::parse(text) {
            Some(whole @ Self::Of(name, _)) if find(name, classes).is_some() => Ok(vec![whole]),
            whole => (text.split(',').map(Self::parse).collect::<Option<_>>())
                .or(whole.map(|whole| vec![whole]))
                .ok_or_else(|| refusal(text, classes)),
        }
    }

    fn parse(text: &'a str) -> Option<Self> {
        if text.trim().eq_ignore_ascii_case("balanced") {
            return Some(Self::Balanced);
        }
        let (name, weight) = text.rsplit_once([':', '='])?;
        let weight = parse_number(weight, Decimal::Unknown)
            .ok()
            .filter(|weight| (1e-6..=1e6).contains(weight))?;
        Some(Self::Of(name.trim(), weight))
    }
}

impl ClassWeights {
    pub(crate) fn new(given: &[String], classes: usize) -> Result<Self> {
        let mut is_balanced = false;
        for text in given {
            let all = ClassWeight::all_in(text, &[])?;
            is_balanced |= all.iter().any(|item| matches!(item, ClassWeight::Balanced));
        }
        let (factors, counts) = (vec![1.0; classes], vec![0.0; classes]);
        Ok(Self { given: given.to_vec(), is_balanced, factors, counts })
    }

    pub(crate) fn refuse_for_numbers(given: &[String]) -> Result<()> {
        let allowed = "empty where the target holds numbers";
        given.first().map_or(Ok(()), |text| Err(setting(text, allowed.into())))
    }

    pub(crate) fn fits(&self, classes: usize) -> bool {
        [self.factors.len(), self.counts.len()] == [classes; 2]
    }

    pub(crate) fn add_class(&mut self) {
        self.factors.push(1.0);
        self.counts.push(0.0);
    }

    /// Takes a row's 0 or 1 for each class.
    pub(crate) fn count(&mut self, targets: &[f64]) {
        if self.is_balanced {
            self.counts.iter_mut().zip(targets).for_each(|(count, target)| *count += target);
        }
    }

    /// Gives these classes their weights. It is an error, after that, if a weight names none of them.
    pub(crate) fn name(&mut self, classes: &[String]) -> Result<()> {
        let mut result = Ok(());
        self.factors.fill(1.0);
        for text in &self.given {
            for item in ClassWeight::all_in(text, classes)? {
                let ClassWeight::Of(name, weight) = item else { continue };
                match find(name, classes).and_then(|class| self.factors.get_mut(class)) {
                    Some(factor) => *factor *= weight,
                    None => result = Err(refusal(text, classes)),
                }
            }
        }
        result
    }

    pub(crate) fn of(&self, class: usize) -> f64 {
        self.factors[class] / (1.0 + self.counts[class])
    }

    pub(crate) fn add_to(&self, scores: &mut [f64]) {
        if !self.given.is_empty() {
            scores.iter_mut().enumerate().for_each(|(class, score)| *score += self.of(class).ln());
        }
    }
}

/// As it is written, or else in any letter case.
pub(crate) fn find(name: &str, names: &[String]) -> Option<usize> {
    let exact = names.iter().position(|other| other == name);
    exact.or_else(|| names.iter().position(|other| loose_key(other) == loose_key(name)))
}

pub(crate) fn refusal(text: &str, classes: &[String]) -> Error {
    let example = classes.first().map(|class| format!(" and a class such as {class:?}"));
    let example = example.unwrap_or_default();
    setting(text, format!("balanced, or CLASS:WEIGHT with a weight from 1e-6 to 1e6{example}"))
}

fn setting(text: &str, allowed: String) -> Error {
    Error::Setting { name: "class-weights".into(), value: format!("{text:?}"), allowed }
}
