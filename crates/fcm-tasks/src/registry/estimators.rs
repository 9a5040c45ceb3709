//! Classifiers and regressors by name.

use std::any::Any;
use std::fmt::{self, Debug};

use fcm_data::Samples;
use fcm_data::model::{
    Chosen, Dataset, Estimator, HeldOutErrors, Intake, ModelNames, Predictor, Shape,
};
use fcm_data::observer::{Watch, unwatched};
use fcm_data::params::{NamedModel, Params, StoredModel};
use fcm_efs::boosted::RuleSum;
use fcm_efs::inference::RuleBase;
use fcm_efs::learners::{Oversampled, Sasyno};
use fcm_ml::InnerMap;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::shelf::read_state;
use super::{Entry, Kind, Listing, ModelSettings, Registry};
use crate::{Misuse, Result};

/// An [`Entry`] with what more is known of its estimator `E`.
pub struct EstimatorEntry<S, E: Estimator = S> {
    entry: Entry<S>,
    functions: Functions<S, E>,
}

/// The rules behind a model.
#[derive(Clone, Debug)]
pub struct ModelRules {
    /// The rules.
    pub base: RuleBase,
    /// Whether they alone give the model's predictions.
    pub is_exact: bool,
}

/// Any estimator of a registry, with its settings.
pub struct AnyEstimator<'a> {
    listing: &'a Listing,
    params: Params,
    is_tuned: bool,
    oversampling: Option<Sasyno>,
    intake: Intake,
    estimator: Box<dyn ErasedEstimator + 'a>,
}

/// Any fitted model of a registry, with the name and the settings that it was made by.
#[derive(Debug)]
pub struct AnyModel(NamedModel<Box<dyn ErasedModel>>);

type InnerMapOf<M> = fn(&M, &ModelNames) -> fcm_data::Result<InnerMap>;

struct Functions<S, E: Estimator> {
    build: fn(S, &Registry) -> Result<E>,
    /// The settings that tuning chose, where the estimator is its own settings.
    settings_of: fn(&E) -> Option<&S>,
    load: fn(&Listing, &StoredModel) -> Result<E::Model>,
    inner_map: Option<InnerMapOf<E::Model>>,
    rules: Option<fn(&E::Model) -> ModelRules>,
}

impl Registry {
    /// Adds a classifier or regressor, for every task that fits, tests, saves or applies one.
    ///
    /// ```
    /// use fcm_ml::baselines::Tree;
    /// use fcm_tasks::registry::{Entry, Evidence, Registry};
    ///
    /// let mut registry = Registry::built_in();
    /// registry.add_estimator(Entry::new("stump", Evidence::Ours, Tree { leaves: 2 }, "One split"))?;
    /// assert_eq!(registry.estimator("stump", &Default::default())?.params()["leaves"], 2);
    /// # Ok::<(), fcm_tasks::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Misuse::NameTaken`].
    pub fn add_estimator<S, E>(&mut self, entry: impl Into<EstimatorEntry<S, E>>) -> Result<()>
    where
        S: ModelSettings,
        E: Estimator<Model: Serialize> + 'static,
    {
        self.shelve_estimator(entry.into(), &[Kind::Fit])
    }

    pub(super) fn shelve_estimator<S, E>(
        &mut self,
        EstimatorEntry { entry, functions }: EstimatorEntry<S, E>,
        kinds: &'static [Kind],
    ) -> Result<()>
    where
        S: ModelSettings,
        E: Estimator<Model: Serialize> + 'static,
    {
        let listing = entry.listed_as(kinds);
        self.check_is_new(&listing)?;
        self.estimators.push(listing, Box::new(functions));
        Ok(())
    }

    /// The estimator with this name, and with these settings in place of its defaults.
    ///
    /// # Errors
    /// A [`Misuse`] for an unknown name or setting, or a value outside its range.
    pub fn estimator(&self, name: &str, params: &Params) -> Result<AnyEstimator<'_>> {
        let listing = self.find(Kind::Fit, name)?;
        self.estimators.get(listing.name())?.build(self, listing, params)
    }

    /// A model as a file holds it.
    ///
    /// # Errors
    /// [`NotRegistered`](crate::ErrorKind::NotRegistered), or
    /// [`Unreadable`](crate::ErrorKind::Unreadable) if its state is not of that entry's type.
    pub fn load_model(&self, stored: &StoredModel) -> Result<AnyModel> {
        let entry = self.estimators.get(&stored.name)?;
        Ok(AnyModel(stored.with_state(entry.load(self.find(Kind::Fit, &stored.name)?, stored)?)))
    }
}

impl<S: Estimator<Model: DeserializeOwned>> From<Entry<S>> for EstimatorEntry<S> {
    fn from(entry: Entry<S>) -> Self {
        let mut entry =
            Self::composed(entry, |settings, _| Ok(settings), |_, stored| read_state(stored));
        entry.functions.settings_of = |settings| Some(settings);
        entry
    }
}

impl<S: Estimator<Model: DeserializeOwned>> Entry<S> {
    /// Says how to get the model's map, which explanations show and export.
    pub fn with_inner_map(self, inner_map: InnerMapOf<S::Model>) -> EstimatorEntry<S> {
        EstimatorEntry::from(self).with_inner_map(inner_map)
    }

    /// Says how to get the model's rules, which explanations show and export.
    pub fn with_rules(self, rules: fn(&S::Model) -> ModelRules) -> EstimatorEntry<S> {
        EstimatorEntry::from(self).with_rules(rules)
    }
}

impl<S, E: Estimator> EstimatorEntry<S, E> {
    /// An entry whose estimator is built from its settings, perhaps with other entries as its parts.
    pub fn composed(
        entry: Entry<S>,
        build: fn(S, &Registry) -> Result<E>,
        load: fn(&Listing, &StoredModel) -> Result<E::Model>,
    ) -> Self {
        let functions =
            Functions { build, settings_of: |_| None, load, inner_map: None, rules: None };
        Self { entry, functions }
    }

    /// As [`Entry::with_inner_map`].
    #[must_use]
    pub fn with_inner_map(mut self, inner_map: InnerMapOf<E::Model>) -> Self {
        self.functions.inner_map = Some(inner_map);
        self
    }

    /// As [`Entry::with_rules`].
    #[must_use]
    pub fn with_rules(mut self, rules: fn(&E::Model) -> ModelRules) -> Self {
        self.functions.rules = Some(rules);
        self
    }
}

impl AnyEstimator<'_> {
    /// Its name in the registry.
    pub fn name(&self) -> &'static str {
        self.listing.name()
    }

    /// The value of each of its settings.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// The estimator that chooses among these settings and a few others. Its models hold the chosen ones.
    ///
    /// # Errors
    /// [`Misuse::NothingToTune`].
    pub fn tuned(self) -> Result<Self> {
        match self.estimator.is_tunable() {
            true => Ok(Self { is_tuned: true, ..self }),
            false => Err(Misuse::NothingToTune(self.name()).into()),
        }
    }

    /// The estimator that first brings each class of its training rows up to the size of the largest.
    #[must_use]
    pub fn oversampled(self, by: Sasyno) -> Self {
        let intake = Intake { depends_on_order: true, ..self.intake };
        Self { oversampling: Some(by), intake, ..self }
    }

    /// For one that never looks at its features: it then takes any table that another does.
    pub(crate) fn ignoring_features(self) -> Self {
        Self { intake: Intake { is_raw: true, ..self.intake }, ..self }
    }
}

impl Estimator for AnyEstimator<'_> {
    type Model = AnyModel;

    fn fit(&self, data: &Dataset) -> fcm_data::Result<AnyModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> fcm_data::Result<AnyModel> {
        if data.level_counts().is_some() && !self.intake.is_raw {
            return Err(fcm_data::Error::Unsupported(format!(
                "{} needs complete numbers, and not a raw dataset",
                self.name()
            )));
        }
        let (state, chosen) = match (self.is_tuned, self.oversampling) {
            (true, by) => self.estimator.tune(self.listing, by, data, watch)?,
            (false, Some(by)) => (self.estimator.fit(&by.balance(data)?, watch)?, None),
            (false, None) => (self.estimator.fit(data, watch)?, None),
        };
        let params = Some(chosen.unwrap_or_else(|| self.params.clone()));
        Ok(AnyModel(NamedModel { name: self.name().into(), params, state }))
    }

    fn intake(&self) -> Intake {
        self.intake
    }
}

impl Debug for AnyEstimator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple(self.name()).field(&self.params).finish()
    }
}

impl AnyModel {
    /// Its name in the registry.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The settings that it was fitted with. A file of format version 1 does not hold them.
    pub fn params(&self) -> Option<&Params> {
        self.0.params.as_ref()
    }

    /// Its map, if it has one.
    ///
    /// # Errors
    /// [`fcm_data::Error::Damaged`], or the map's error if the names are not those of its features.
    pub fn inner_map(&self, names: &ModelNames) -> fcm_data::Result<Option<InnerMap>> {
        self.shape().ok_or(fcm_data::Error::Damaged)?;
        self.0.state.inner_map(names).transpose()
    }

    /// The model itself, if it is a sum of rules.
    pub(crate) fn rule_sum(&self) -> Option<&RuleSum> {
        self.0.state.as_any().downcast_ref().filter(|_| self.shape().is_some())
    }

    /// The model itself, if it is a stream learner's.
    pub(crate) fn online(&self) -> Option<&fcm_efs::OnlineModel> {
        self.0.state.as_any().downcast_ref()
    }

    /// Its rules in these names, if it has any.
    pub fn rules(&self, names: &ModelNames) -> Option<ModelRules> {
        let rules = self.shape().and_then(|_| self.0.state.rules())?;
        let target = names.targets.first().filter(|_| !names.classes.is_empty());
        let base = rules.base.named(&names.features, names.outputs(), target.map(String::as_str));
        Some(ModelRules { base, ..rules })
    }
}

impl Predictor for AnyModel {
    fn shape(&self) -> Option<Shape> {
        self.0.state.predictor().shape()
    }

    fn scores(&self, features: &Samples) -> Samples {
        self.0.state.predictor().scores(features)
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        self.0.state.predictor().to_probabilities(scores)
    }

    fn holds_rows(&self) -> bool {
        self.0.state.predictor().holds_rows()
    }

    fn held_out_errors(&self) -> Option<&[HeldOutErrors]> {
        self.0.state.predictor().held_out_errors()
    }

    fn mean_scores(&self) -> Option<Vec<f64>> {
        self.0.state.predictor().mean_scores()
    }

    fn contributions(&self, features: &Samples) -> Option<Vec<Samples>> {
        self.0.state.predictor().contributions(features)
    }
}

impl Serialize for AnyModel {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.with_state(self.0.state.data()).serialize(out)
    }
}

// Each entry's types end behind these three traits.

/// A model, with its settings if tuning chose them.
type Fit = (Box<dyn ErasedModel>, Option<Params>);

pub(super) trait ErasedEntry: Send + Sync {
    fn build<'a>(
        &'a self,
        registry: &Registry,
        listing: &'a Listing,
        given: &Params,
    ) -> Result<AnyEstimator<'a>>;
    fn load(&self, listing: &Listing, stored: &StoredModel) -> Result<Box<dyn ErasedModel>>;
}

trait ErasedEstimator: Send + Sync {
    fn fit(&self, data: &Dataset, watch: Watch<'_>) -> fcm_data::Result<Box<dyn ErasedModel>>;
    fn is_tunable(&self) -> bool;
    fn tune(
        &self,
        listing: &Listing,
        oversampling: Option<Sasyno>,
        data: &Dataset,
        watch: Watch<'_>,
    ) -> fcm_data::Result<Fit>;
}

pub(super) trait ErasedModel: Debug + Send + Sync {
    fn predictor(&self) -> &dyn Predictor;
    fn as_any(&self) -> &dyn Any;
    fn data(&self) -> &dyn erased_serde::Serialize;
    fn inner_map(&self, names: &ModelNames) -> Option<fcm_data::Result<InnerMap>>;
    fn rules(&self) -> Option<ModelRules>;
}

struct TypedEstimator<'a, S, E: Estimator> {
    estimator: E,
    functions: &'a Functions<S, E>,
}

#[derive(Debug)]
struct TypedModel<M> {
    model: M,
    inner_map: Option<InnerMapOf<M>>,
    rules: Option<fn(&M) -> ModelRules>,
}

impl<S, E: Estimator<Model: Serialize> + 'static> Functions<S, E> {
    fn erase(&self, model: E::Model) -> Box<dyn ErasedModel> {
        Box::new(TypedModel { model, inner_map: self.inner_map, rules: self.rules })
    }
}

impl<S: ModelSettings, E: Estimator<Model: Serialize> + 'static> ErasedEntry for Functions<S, E> {
    fn build<'a>(
        &'a self,
        registry: &Registry,
        listing: &'a Listing,
        given: &Params,
    ) -> Result<AnyEstimator<'a>> {
        let settings: S = listing.settings(given)?;
        let params = listing.params_of(&settings);
        let estimator = (self.build)(settings, registry)?;
        let intake = estimator.intake();
        let estimator = Box::new(TypedEstimator { estimator, functions: self });
        Ok(AnyEstimator { listing, params, is_tuned: false, oversampling: None, intake, estimator })
    }

    fn load(&self, listing: &Listing, stored: &StoredModel) -> Result<Box<dyn ErasedModel>> {
        Ok(self.erase((self.load)(listing, stored)?))
    }
}

impl<S: Serialize, E: Estimator<Model: Serialize> + 'static> ErasedEstimator
    for TypedEstimator<'_, S, E>
{
    fn fit(&self, data: &Dataset, watch: Watch<'_>) -> fcm_data::Result<Box<dyn ErasedModel>> {
        Ok(self.functions.erase(self.estimator.fit_watched(data, watch)?))
    }

    fn is_tunable(&self) -> bool {
        !self.estimator.candidates().is_empty()
    }

    fn tune(
        &self,
        listing: &Listing,
        oversampling: Option<Sasyno>,
        data: &Dataset,
        watch: Watch<'_>,
    ) -> fcm_data::Result<Fit> {
        let Chosen { settings, model } = match oversampling {
            Some(by) => Oversampled::choose(&self.estimator, by, data, watch)?,
            None => self.estimator.tune(data, watch)?,
        };
        let params =
            (self.functions.settings_of)(&settings).map(|chosen| listing.params_of(chosen));
        Ok((self.functions.erase(model), params))
    }
}

impl<M: Predictor + Serialize + 'static> ErasedModel for TypedModel<M> {
    fn as_any(&self) -> &dyn Any {
        &self.model
    }

    fn predictor(&self) -> &dyn Predictor {
        &self.model
    }

    fn data(&self) -> &dyn erased_serde::Serialize {
        &self.model
    }

    fn inner_map(&self, names: &ModelNames) -> Option<fcm_data::Result<InnerMap>> {
        self.inner_map.map(|of| of(&self.model, names))
    }

    fn rules(&self) -> Option<ModelRules> {
        self.rules.map(|of| of(&self.model))
    }
}
