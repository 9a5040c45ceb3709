use std::fmt::Debug;

use fcm_data::Samples;
use fcm_data::observer::{Watch, unwatched};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Linear, LinearModel};
use crate::inference::RuleBase;
use crate::{Affine, Dimensions, Online, OnlineMethod, Prediction, Rescaling, Result};

/// The rows that it keeps, and how many pass between two fits.
const WINDOW: usize = 1000;
/// The first fit comes after so many rows, once a scale has been settled on.
const FIRST_FIT: usize = 300;

/// A method that needs all of its rows at once. [`Refitted`] runs it on a stream.
pub trait OfflineMethod: Clone + Debug + Send + Sync {
    /// What it fits.
    type Fitted: Online + Clone + Serialize + DeserializeOwned;

    /// Fits rows that hold `inputs` inputs and then the targets.
    ///
    /// # Errors
    /// If a setting is out of its range, the rows cannot be fitted, or it is cancelled.
    fn train_watched(
        &self,
        rows: &Samples,
        inputs: usize,
        watch: Watch<'_>,
    ) -> Result<Self::Fitted>;

    /// The same without an observer.
    ///
    /// # Errors
    /// As [`train_watched`](Self::train_watched).
    fn train(&self, rows: &Samples, inputs: usize) -> Result<Self::Fitted> {
        self.train_watched(rows, inputs, unwatched())
    }
}

/// An [`OfflineMethod`] on a stream. It is fitted after 300 rows, and at every 1,000 to the last 1,000,
/// which it keeps. Until the first fit, plain RLS predicts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refitted<M: OfflineMethod> {
    method: M,
    #[serde(bound = "")]
    model: Current<M::Fitted>,
    count: usize,
    /// The rows since the last full window, end to end.
    rows: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Current<F> {
    Rls(LinearModel),
    Fitted(F),
}

impl<M: OfflineMethod> Refitted<M> {
    /// One that has seen no row.
    ///
    /// # Errors
    /// If there is no input, or the inputs or outputs are too many.
    pub fn new(method: &M, inputs: usize, outputs: usize) -> Result<Self> {
        let model = Current::Rls(Linear::default().start(inputs, outputs)?);
        Ok(Self { method: method.clone(), model, count: 0, rows: Vec::new() })
    }

    /// One that is fitted to rows of `inputs` inputs and then the targets.
    ///
    /// # Errors
    /// Those of [`OfflineMethod::train_watched`].
    pub fn fitted(method: &M, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<Self> {
        let model = Current::Fitted(method.train_watched(rows, inputs, watch)?);
        Ok(Self { method: method.clone(), model, count: 0, rows: Vec::new() })
    }

    fn model(&self) -> &dyn Online {
        match &self.model {
            Current::Rls(plain) => plain,
            Current::Fitted(fitted) => fitted,
        }
    }

    fn model_mut(&mut self) -> &mut dyn Online {
        match &mut self.model {
            Current::Rls(plain) => plain,
            Current::Fitted(fitted) => fitted,
        }
    }

    /// If the rows cannot be fitted, the last model stays.
    fn refit(&mut self) {
        let rows = Samples::new(self.width(), self.rows.clone());
        if let Ok(fitted) = rows.and_then(|rows| self.method.train(&rows, self.dimensions().inputs))
        {
            self.model = Current::Fitted(fitted);
        }
    }

    fn width(&self) -> usize {
        self.dimensions().total()
    }
}

impl<M: OfflineMethod> Online for Refitted<M> {
    fn dimensions(&self) -> Dimensions {
        self.model().dimensions()
    }

    fn is_consistent(&self) -> bool {
        self.model().is_consistent() && self.rows.len().checked_rem(self.width()) == Some(0)
    }

    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        self.rows.reserve((WINDOW * self.width()).saturating_sub(self.rows.len()));
        self.rows.extend(inputs.iter().chain(targets));
        self.count = self.count.saturating_add(1);
        let is_full = self.rows.len() >= WINDOW * self.width();
        if is_full || self.count == FIRST_FIT {
            self.refit();
        }
        if is_full {
            self.rows.clear();
        }
    }

    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        if let Current::Rls(plain) = &mut self.model {
            plain.evolve(inputs, targets);
            plain.adapt(inputs, targets);
        }
    }

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        self.model().infer(inputs, prediction);
    }

    fn rule_count(&self) -> usize {
        self.model().rule_count()
    }

    fn rules(&self) -> RuleBase {
        self.model().rules()
    }

    fn holds_rows(&self) -> bool {
        !self.rows.is_empty() || self.model().holds_rows()
    }

    fn forget_rows(&mut self) {
        // The first fit then waits for as many rows as it would have had.
        self.count = if self.count < FIRST_FIT { 0 } else { self.count };
        self.rows.clear();
    }

    fn has_exact_rules(&self) -> bool {
        self.model().has_exact_rules()
    }

    fn add_output(&mut self) {
        self.rows = self
            .rows
            .chunks(self.width())
            .flat_map(|row| row.iter().copied().chain([0.0]))
            .collect();
        self.model_mut().add_output();
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        let (changes, is_done) =
            ([change.inputs, change.outputs].concat(), self.model_mut().rescale(change));
        for row in self.rows.chunks_mut(changes.len()).filter(|_| is_done) {
            Affine::apply_each(&changes, row);
        }
        is_done
    }
}
