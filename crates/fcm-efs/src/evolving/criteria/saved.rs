//! Criteria as a file holds them.

use std::sync::Arc;

use serde::de::Deserializer;
use serde::ser::{Error, Serializer};
use serde::{Deserialize, Serialize};

use super::{Criterion, OnError, OnLife, OnPair, OnSample, Situation};

/// Any combination of the built-in criteria, as data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each variant stands for the criterion that it is named after")]
pub enum SavedCriterion {
    Sample(OnSample),
    Error(OnError),
    Pair(OnPair),
    Life(OnLife),
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
}

impl Criterion for SavedCriterion {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        match self {
            Self::Sample(criterion) => criterion.holds(rule, now),
            Self::Error(criterion) => criterion.holds(rule, now),
            Self::Pair(criterion) => criterion.holds(rule, now),
            Self::Life(criterion) => criterion.holds(rule, now),
            Self::All(criteria) => criteria.iter().all(|criterion| criterion.holds(rule, now)),
            Self::Any(criteria) => criteria.iter().any(|criterion| criterion.holds(rule, now)),
            Self::Not(criterion) => !criterion.holds(rule, now),
        }
    }

    fn saved(&self) -> Option<Self> {
        Some(self.clone())
    }
}

/// A field of a system that holds a criterion, or may hold one. This module is its `#[serde(with)]`.
pub(in crate::evolving) trait Stage: Sized {
    fn criterion(&self) -> Option<&dyn Criterion>;
    fn holding(criterion: Option<Arc<dyn Criterion>>) -> Option<Self>;
}

impl Stage for Arc<dyn Criterion> {
    fn criterion(&self) -> Option<&dyn Criterion> {
        Some(&**self)
    }

    fn holding(criterion: Option<Self>) -> Option<Self> {
        criterion
    }
}

impl Stage for Option<Arc<dyn Criterion>> {
    fn criterion(&self) -> Option<&dyn Criterion> {
        self.as_deref()
    }

    fn holding(criterion: Self) -> Option<Self> {
        Some(criterion)
    }
}

pub(in crate::evolving) fn serialize<S: Serializer>(
    stage: &impl Stage,
    out: S,
) -> Result<S::Ok, S::Error> {
    let Some(criterion) = stage.criterion() else { return out.serialize_none() };
    let advice = "give its system settings (`SystemSettings`), and register those under a name";
    let refusal =
        || S::Error::custom(format!("the criterion {criterion:?} cannot be saved; {advice}"));
    out.serialize_some(&criterion.saved().ok_or_else(refusal)?)
}

pub(in crate::evolving) fn deserialize<'de, D: Deserializer<'de>, T: Stage>(
    input: D,
) -> Result<T, D::Error> {
    let saved = Option::<SavedCriterion>::deserialize(input)?;
    T::holding(saved.map(|criterion| Arc::new(criterion) as _))
        .ok_or_else(|| serde::de::Error::custom("a system needs a criterion for adding"))
}
