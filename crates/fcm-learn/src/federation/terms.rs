use fcm_core::{Named, SettingsSpec, name_key};
use serde::{Deserialize, Serialize};

use super::{Privacy, Refusal};
use crate::{ConceptRange, Result, Scale, Setup};

/// What the sites agree on beforehand. None of it may come from their rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    /// The concepts. Sites may list them in any order.
    pub ranges: Vec<ConceptRange>,
    /// How many past states act on the next.
    pub order: usize,
    /// How the ranges become activations.
    pub scale: Scale,
    /// The map's rule.
    pub rule: Named,
    /// Its activation.
    pub activation: Named,
    /// The guarantee that each site's noise gives its people, if there is noise.
    pub privacy: Option<Privacy>,
}

impl Terms {
    /// These concepts, with the defaults of [`Setup`] and without noise.
    pub fn new(ranges: Vec<ConceptRange>) -> Self {
        Self::of(&Setup { ranges, ..Setup::default() })
    }

    /// The ranges, order, scale, rule and activation of a setup, without noise.
    pub fn of(setup: &Setup) -> Self {
        let SettingsSpec { rule, activation, .. } = setup.settings.spec();
        let (ranges, order, scale) = (setup.ranges.clone(), setup.order, setup.scale);
        Self { ranges, order, scale, rule, activation, privacy: None }
    }

    /// The default setup on these terms.
    ///
    /// # Errors
    /// A rule or an activation that is not built in.
    pub fn setup(&self) -> Result<Setup> {
        let (rule, activation) = (self.rule.clone(), self.activation.clone());
        let settings =
            SettingsSpec { rule, activation, conventions: Default::default() }.resolve()?;
        let (ranges, order, scale) = (self.ranges.clone(), self.order, self.scale);
        Ok(Setup { settings, ranges, order, scale, ..Setup::default() })
    }

    /// Refuses a setup on other terms. It need not have any ranges.
    ///
    /// # Errors
    /// [`Refusal::Settled`].
    pub fn check_setup(&self, setup: &Setup) -> Result<()> {
        let (agreed, asked) = (Self::of(&self.setup()?), Self::of(setup));
        let has_other_ranges =
            !asked.ranges.is_empty() && asked.canonical().ranges != agreed.canonical().ranges;
        match agreed
            .other_setting(&asked)
            .map(|[own, _]| own)
            .or(has_other_ranges.then(|| "other ranges".into()))
        {
            Some(settled) => Err(Refusal::Settled(settled).into()),
            None => Ok(()),
        }
    }

    /// The concepts' names.
    pub fn names(&self) -> Vec<String> {
        self.ranges.iter().map(|range| range.concept.clone()).collect()
    }

    /// The fewest steps whose plain sums are not taken to give them away: twice the columns of the regression, and
    /// at least 20. With fewer steps than columns, anyone could test whether a row is among them.
    pub(crate) fn least_steps(&self) -> usize {
        (2 * (1 + self.ranges.len() * (self.order + 1))).max(20)
    }

    /// The same at every site whose terms mean the same.
    pub(super) fn canonical(&self) -> Self {
        let keyed = |range: &ConceptRange| {
            // Adding 0 turns -0 into 0.
            ConceptRange::new(name_key(&range.concept), [range.low + 0.0, range.high + 0.0])
        };
        let mut ranges: Vec<_> = self.ranges.iter().map(keyed).collect();
        ranges.sort_by(|a, b| a.concept.cmp(&b.concept));
        Self { ranges, ..self.clone() }
    }

    /// The first way in which these differ from the `first`, in words.
    pub(super) fn difference(&self, first: &Self) -> Option<String> {
        if self == first || self.canonical() == first.canonical() {
            return None;
        }
        let like = |terms: &'_ Self, range: &ConceptRange| {
            terms
                .ranges
                .iter()
                .find(|other| name_key(&other.concept) == name_key(&range.concept))
                .cloned()
        };
        let of_range = |wanted: &ConceptRange| match like(self, wanted) {
            None => Some(format!("it lacks the concept {:?}", wanted.concept)),
            Some(ConceptRange { concept, low, high }) => ((low, high) != (wanted.low, wanted.high))
                .then(|| {
                    format!(
                        "its range of {concept:?} is {low} to {high}, not {} to {}",
                        wanted.low, wanted.high
                    )
                }),
        };
        let further = || {
            let range = self.ranges.iter().find(|range| like(first, range).is_none())?;
            Some(format!("it has the further concept {:?}", range.concept))
        };
        let setting =
            || self.other_setting(first).map(|[own, wanted]| format!("it has {own}, not {wanted}"));
        let found = first.ranges.iter().find_map(of_range).or_else(further).or_else(setting);
        found.or_else(|| Some("it has a concept twice".into()))
    }

    /// The first setting in which they differ, in words: its own, and the other's.
    fn other_setting(&self, other: &Self) -> Option<[String; 2]> {
        let mut pairs = self.settings_in_words().into_iter().zip(other.settings_in_words());
        pairs.find(|(own, other)| own != other).map(Into::into)
    }

    fn settings_in_words(&self) -> [String; 5] {
        [
            format!("order {}", self.order),
            if self.scale == Scale::None { "no scaling" } else { "scaling" }.into(),
            format!("the rule {}", self.rule),
            format!("the activation {}", self.activation),
            self.privacy.map_or("no noise".into(), |privacy| format!("noise for {privacy}")),
        ]
    }
}
