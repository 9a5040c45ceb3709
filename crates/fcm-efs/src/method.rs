//! The settings of a learner: a trait for each, and one handle to choose among them at run time.

use std::fmt::Debug;
use std::sync::Arc;

use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::observer::{self, Watch};
use fcm_data::{Random, params};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::learners::ShortRules;
use crate::online::{check, require};
use crate::{AnyLearner, Dimensions, Online, Prediction, Result, Samples, Scaled};

const ROWS_BETWEEN_REPORTS: usize = 32;

/// The settings of a learner that takes one sample at a time.
pub trait OnlineMethod: Debug + Send + Sync + 'static {
    /// What it learns.
    type Learner: Online + Clone + Serialize + DeserializeOwned + 'static;

    /// A learner that has seen nothing, and takes its data unscaled.
    ///
    /// # Errors
    /// If a setting is out of its range, or the inputs or outputs are too many.
    fn start(&self, inputs: usize, outputs: usize) -> Result<Self::Learner>;

    /// As [`start`](Self::start), where the outputs are classes.
    ///
    /// # Errors
    /// The same.
    fn start_classifier(&self, inputs: usize, classes: usize) -> Result<Self::Learner> {
        self.start(inputs, classes)
    }

    /// Whether a stream should correct its predictions by the last targets, where that helps. For classes
    /// that needs [probabilities](Online::has_probabilities).
    fn follows_last_target(&self) -> bool {
        false
    }

    /// Whether it predicts only classes.
    fn needs_classes(&self) -> bool {
        false
    }

    /// Whether another order of the inputs would give another model, as where they are dealt random numbers.
    fn depends_on_order(&self) -> bool {
        false
    }

    /// Learns rows of `inputs` inputs and then the targets, which are all at hand. By default, each once.
    ///
    /// # Errors
    /// Those of [`start`](Self::start) and [`Online::learn`], or if it is cancelled.
    fn fit_rows(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<Self::Learner> {
        let mut learner = self.start(inputs, rows.width().saturating_sub(inputs))?;
        learn_rows(&mut learner, rows, watch).map(|()| learner)
    }

    /// As [`fit_rows`](Self::fit_rows), where the targets are 0 or 1 for each class.
    ///
    /// # Errors
    /// The same.
    fn fit_classifier(
        &self,
        rows: &Samples,
        inputs: usize,
        watch: Watch<'_>,
    ) -> Result<Self::Learner> {
        self.fit_rows(rows, inputs, watch)
    }

    /// Reads a learner that was saved as JSON. Override it to restore parts that a file cannot hold.
    ///
    /// # Errors
    /// If the JSON is not such a learner.
    fn load(&self, saved: &RawValue) -> serde_json::Result<Self::Learner> {
        serde_json::from_str(saved.get())
    }
}

/// Any [`OnlineMethod`]. The default is [`ShortRules`].
///
/// As an [`Estimator`] it takes its scale from the training rows, and learns each once: in their order if
/// they are ordered, and otherwise shuffled.
///
/// ```
/// use fcm_efs::learners::Safl;
/// use fcm_efs::{Method, Online};
///
/// let method = Method::new(Safl { max_rules: 20, ..Safl::default() });
/// let mut model = method.regressor(1, 1)?;
/// model.learn(&[0.5], &[1.0])?;
/// let saved = serde_json::value::to_raw_value(&model)?;
/// assert_eq!(method.load(&saved)?.rule_count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Method(Arc<dyn ErasedMethod>);

/// What a [`Method`] learns, in the caller's units.
pub type OnlineModel = Scaled<AnyLearner>;

trait ErasedMethod: Debug + Send + Sync {
    fn needs_any_classes(&self) -> bool;
    fn depends_on_any_order(&self) -> bool;
    fn start_any(&self, inputs: usize, outputs: usize) -> Result<AnyLearner>;
    fn fit_any(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<AnyLearner>;
    fn follows_any_target(&self) -> bool;
    fn start_any_classifier(&self, inputs: usize, classes: usize) -> Result<AnyLearner>;
    fn fit_any_classifier(
        &self,
        rows: &Samples,
        inputs: usize,
        watch: Watch<'_>,
    ) -> Result<AnyLearner>;
    fn load_any(&self, saved: &RawValue) -> serde_json::Result<AnyLearner>;
}

impl<M: OnlineMethod> ErasedMethod for M {
    fn needs_any_classes(&self) -> bool {
        self.needs_classes()
    }

    fn depends_on_any_order(&self) -> bool {
        self.depends_on_order()
    }

    fn start_any(&self, inputs: usize, outputs: usize) -> Result<AnyLearner> {
        self.start(inputs, outputs).map(AnyLearner::new)
    }

    fn fit_any(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<AnyLearner> {
        self.fit_rows(rows, inputs, watch).map(AnyLearner::new)
    }

    fn follows_any_target(&self) -> bool {
        self.follows_last_target()
    }

    fn start_any_classifier(&self, inputs: usize, classes: usize) -> Result<AnyLearner> {
        self.start_classifier(inputs, classes).map(AnyLearner::new)
    }

    fn fit_any_classifier(
        &self,
        rows: &Samples,
        inputs: usize,
        watch: Watch<'_>,
    ) -> Result<AnyLearner> {
        self.fit_classifier(rows, inputs, watch).map(AnyLearner::new)
    }

    fn load_any(&self, saved: &RawValue) -> serde_json::Result<AnyLearner> {
        self.load(saved).map(AnyLearner::new)
    }
}

impl Default for Method {
    fn default() -> Self {
        Self::new(ShortRules::default())
    }
}

impl Method {
    /// The method with these settings.
    pub fn new(settings: impl OnlineMethod) -> Self {
        Self(Arc::new(settings))
    }

    /// Whether it predicts only classes.
    pub fn needs_classes(&self) -> bool {
        self.0.needs_any_classes()
    }

    pub(crate) fn follows_last_target(&self) -> bool {
        self.0.follows_any_target()
    }

    /// A learner that takes its data unscaled, as the papers' experiments do.
    ///
    /// # Errors
    /// Those of [`OnlineMethod::start`].
    pub fn start(&self, inputs: usize, outputs: usize) -> Result<AnyLearner> {
        self.0.start_any(inputs, outputs)
    }

    /// A learner of rows that are all at hand, unscaled.
    ///
    /// # Errors
    /// Those of [`OnlineMethod::fit_rows`].
    pub fn fit_rows(&self, rows: &Samples, inputs: usize) -> Result<AnyLearner> {
        self.0.fit_any(rows, inputs, observer::unwatched())
    }

    /// A model that predicts so many numbers, and scales its data itself.
    ///
    /// # Errors
    /// Those of [`OnlineMethod::start`], or if it predicts only classes.
    pub fn regressor(&self, inputs: usize, targets: usize) -> Result<OnlineModel> {
        let learner = self.start(inputs, targets)?;
        require(
            !self.needs_classes(),
            "this model predicts classes, and the target holds numbers",
        )?;
        Ok(Scaled::regressor(learner))
    }

    /// A model that tells so many classes apart, and scales its inputs itself.
    ///
    /// # Errors
    /// Those of [`OnlineMethod::start`].
    pub fn classifier(&self, inputs: usize, classes: usize) -> Result<OnlineModel> {
        Ok(Scaled::classifier(self.0.start_any_classifier(inputs, classes)?))
    }

    pub(crate) fn load_learner(&self, saved: &RawValue) -> serde_json::Result<AnyLearner> {
        self.0.load_any(saved)
    }

    /// Reads a model of this method that was saved as JSON. Ask it whether it [`Online::is_consistent`].
    ///
    /// # Errors
    /// If the JSON is not such a model.
    pub fn load(&self, saved: &RawValue) -> serde_json::Result<OnlineModel> {
        let model: Scaled<&RawValue> = serde_json::from_str(saved.get())?;
        model.try_map(&|learner| self.0.load_any(learner))
    }
}

impl Estimator for Method {
    type Model = OnlineModel;

    fn fit(&self, data: &Dataset) -> Result<OnlineModel> {
        self.fit_watched(data, observer::unwatched())
    }

    fn intake(&self) -> Intake {
        Intake { depends_on_order: self.0.depends_on_any_order(), ..Intake::default() }
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<OnlineModel> {
        let (inputs, outputs) = (data.features().width(), data.output_names().len());
        let model = match data.labels() {
            Some(_) => self.classifier(inputs, outputs)?,
            None => self.regressor(inputs, outputs)?,
        };
        let order = match data.is_ordered() {
            true => (0..data.rows()).collect(),
            false => Random::new(0).permutation(data.rows()),
        };
        let rows = data.rows_with_outputs(&order);
        rows.rows().try_for_each(|row| check("values", row.len(), row))?;
        if data.labels().is_none() {
            return model.fitted(&rows, |scaled| self.0.fit_any(scaled, inputs, watch));
        }
        let mut model =
            model.fitted(&rows, |scaled| self.0.fit_any_classifier(scaled, inputs, watch))?;
        model.name_classes(data.output_names()).map(|()| model)
    }
}

impl Predictor for OnlineModel {
    fn shape(&self) -> Option<Shape> {
        let Dimensions { inputs, outputs } = self.dimensions();
        (self.is_consistent() && outputs > 0).then_some(Shape { features: inputs, outputs })
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        self.has_probabilities().then(|| crate::vector::softmax(scores)).is_some()
    }

    fn holds_rows(&self) -> bool {
        Online::holds_rows(self)
    }

    fn scores(&self, features: &Samples) -> Samples {
        let (outputs, mut prediction) = (self.dimensions().outputs, Prediction::default());
        Samples::from_fn(features.len(), outputs, |row, output| {
            if output == 0 {
                prediction.reset(outputs);
                self.infer(features.row(row), &mut prediction);
            }
            prediction.values[output]
        })
    }
}

/// What every built-in method checks before it starts.
pub(crate) fn check_start(
    settings: &(impl Serialize + JsonSchema + 'static),
    inputs: usize,
    outputs: usize,
) -> Result<()> {
    Dimensions::new(inputs, outputs).check()?;
    params::check(settings)
}

pub(crate) fn learn_rows(learner: &mut dyn Online, rows: &Samples, watch: Watch<'_>) -> Result<()> {
    learn_rows_noting(learner, rows, watch, |_, _| {})
}

/// `note` sees the learner after each row, with that row's index.
pub(crate) fn learn_rows_noting<L: Online + ?Sized>(
    learner: &mut L,
    rows: &Samples,
    watch: Watch<'_>,
    mut note: impl FnMut(&L, usize),
) -> Result<()> {
    let inputs = learner.dimensions().inputs;
    for (index, row) in rows.rows().enumerate() {
        if index % ROWS_BETWEEN_REPORTS == 0 {
            observer::report(watch, index as f64 / rows.len() as f64)?;
        }
        let (inputs, targets) = row.split_at(inputs.min(row.len()));
        learner.learn(inputs, targets)?;
        note(learner, index);
    }
    Ok(())
}
