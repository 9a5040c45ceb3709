use fcm_core::activation::Sigmoid;
use fcm_core::rule::Classic;
use fcm_core::{Concept, Map, Scaling, Settings};
use fcm_data::Series;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{check, check_size};
use crate::{Changes, ConceptRange, Constraints, Error, Prior, Result};

/// The most concepts times lags.
pub const MAX_INPUTS: usize = 5000;
/// The most values in a series, times lags.
pub const MAX_VALUES: usize = 100_000_000;
pub(crate) const MAX_ORDER: usize = 100;

/// The kind of map to learn, and what is known of it.
#[derive(Clone, Debug)]
pub struct Setup {
    /// Any rule that lowers, and any activation with a derivative and an inverse. By default the
    /// classic rule and a sigmoid. No concept is held and no weight left out, whatever the conventions.
    pub settings: Settings,
    /// How many past states act on the next; 1 by default.
    pub order: usize,
    /// Which error to minimise.
    pub horizon: Horizon,
    /// How the user's units become activations.
    pub scale: Scale,
    /// Ranges that scale the columns in place of their own, so that maps from different rows can be compared.
    /// Every column then needs one, and is learned on its levels.
    pub ranges: Vec<ConceptRange>,
    /// Whether each concept gets a bias, as by default.
    pub has_bias: bool,
    /// Bounds on weights.
    pub constraints: Constraints,
    /// An expert's map, which adds bounds and a start.
    pub prior: Option<Prior>,
    /// Maps of any concepts, scaled as these are. A search or a descent begins each weight at its mean among
    /// those that have both of its ends.
    pub starts: Vec<Map>,
    /// The share of the steps, up to 0.9, on which [`learn`](crate::learn) tests the method; 0.2 by default.
    pub holdout: f64,
    /// Which columns [`learn`](crate::learn) learns on their changes.
    pub changes: Changes,
    /// From how many resamples it measures each edge's [confidence](crate::Fit::confidence); none by default.
    pub resamples: usize,
}

/// How far a map runs on its own before it is set back to the data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Horizon {
    /// Each row is predicted from the observed rows before it.
    #[default]
    OneStep,
    /// Each run is cut into stretches of so many steps.
    Steps(usize),
    /// Each run is predicted from its first rows alone.
    FreeRunning,
}

/// How the user's units become activations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// Each column's range fills the middle half of the activation's. There the activation is nearly
    /// linear, and later values have room to exceed the range. A prior's own scaling is kept.
    #[default]
    Middle,
    /// The values are activations already. Only so can a known map be recovered exactly.
    None,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            settings: Settings::new(Classic, Sigmoid::new(1.0)),
            order: 1,
            horizon: Horizon::default(),
            scale: Scale::default(),
            ranges: Vec::new(),
            starts: Vec::new(),
            has_bias: true,
            constraints: Constraints::default(),
            prior: None,
            holdout: 0.2,
            changes: Changes::default(),
            resamples: 0,
        }
    }
}

impl Horizon {
    pub(crate) fn steps(self) -> usize {
        match self {
            Self::OneStep => 1,
            Self::Steps(steps) => steps.max(1),
            Self::FreeRunning => usize::MAX,
        }
    }
}

impl Setup {
    pub(super) fn check(&self, series: &Series) -> Result<()> {
        self.settings.check()?;
        let is_allowed = (1..=MAX_ORDER).contains(&self.order);
        check("the order", self.order as f64, is_allowed, &format!("from 1 to {MAX_ORDER}"))?;
        check("the resamples", self.resamples as f64, self.resamples <= 10_000, "at most 10,000")?;
        let (inputs, rows) = (series.width() * self.order, series.lengths().sum::<usize>());
        let advice = "use fewer columns or a lower order";
        check_size("concepts times lags", [inputs, MAX_INPUTS], advice)?;
        check_size("values times lags", [inputs.saturating_mul(rows), MAX_VALUES], advice)?;

        let activation = &self.settings.activation;
        let (low, high) = activation.range();
        let probe = &mut [low.midpoint(high)];
        let is_smooth =
            activation.inverse(probe).and_then(|()| activation.derivative(probe)).is_some();
        let varies = activation.for_concept(&Default::default(), 1.0).is_some();
        if !is_smooth || varies || activation.couples_concepts() || !(high - low).is_finite() {
            return Err(Error::NotSmooth(activation.named().name));
        }
        Ok(())
    }

    /// The concepts with their scalings, for columns that span these ranges.
    pub(super) fn concepts(&self, series: &Series, ranges: &[[f64; 2]]) -> Result<Vec<Concept>> {
        let (low, high) = self.settings.activation.range();
        let mut concepts = Concept::numbered(series.names());
        let agreed = self.agreed_ranges(series.names(), ranges)?;
        if self.scale == Scale::Middle {
            for (concept, &[least, most]) in
                concepts.iter_mut().zip(agreed.as_deref().unwrap_or(ranges))
            {
                let span = if least < most { most - least } else { least.abs().max(1.0) };
                let factor = 2.0 * span / (high - low);
                let offset = least.midpoint(most) - factor * low.midpoint(high);
                concept.scaling = Scaling { offset, factor };
            }
            if let (Some(prior), None) = (&self.prior, agreed) {
                let drawn = prior.map.concepts().iter().zip(prior.columns(series.names())?);
                for (concept, column) in drawn.filter(|(concept, _)| !concept.scaling.is_identity())
                {
                    concepts[column].scaling = concept.scaling;
                }
            }
        }
        Ok(concepts)
    }

    /// The agreed range of each column, if there are any, once its own is found to lie near enough.
    fn agreed_ranges(&self, names: &[String], own: &[[f64; 2]]) -> Result<Option<Vec<[f64; 2]>>> {
        if self.ranges.is_empty() {
            return Ok(None);
        }
        let agreed = |(place, ends): (usize, &[f64; 2])| {
            let range = &self.ranges[place];
            ends.iter()
                .try_for_each(|&end| range.check_value(end))
                .map(|()| [range.low, range.high])
        };
        let places = ConceptRange::places(&self.ranges, names)?;
        places.into_iter().zip(own).map(agreed).collect::<Result<_>>().map(Some)
    }

    /// Refuses columns that these scalings leave outside the activation's range.
    pub(super) fn check_ranges(&self, concepts: &[Concept], ranges: &[[f64; 2]]) -> Result<()> {
        let (low, high) = self.settings.activation.range();
        // Noise may carry a value a little past an end.
        let allowed = low - (high - low) / 2.0..=high + (high - low) / 2.0;
        for (Concept { name, scaling, .. }, range) in concepts.iter().zip(ranges) {
            let is_outside = |&&end: &&f64| !allowed.contains(&scaling.to_activation(end));
            if !scaling.offset.is_finite() || !scaling.factor.is_normal() {
                return Err(fcm_data::Error::Numerical.into());
            } else if let Some(&value) = range.iter().find(is_outside) {
                let [low, high] = [low, high].map(|end| scaling.to_user(end));
                return Err(Error::OutsideRange { concept: name.clone(), value, low, high });
            }
        }
        Ok(())
    }
}
