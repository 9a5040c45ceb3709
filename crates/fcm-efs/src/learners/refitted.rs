use fcm_data::Samples;
use serde::{Deserialize, Serialize};

use super::{Linear, PsoAlmmo};
use crate::inference::RuleBase;
use crate::online::check_dimensions;
use crate::{Affine, Learner, Online, Prediction, Rescaling, Result};

/// The rows that it keeps, and how many pass between two fits.
const WINDOW: usize = 1000;
/// The first fit comes after so many rows, once a scale has been settled on.
const FIRST_FIT: usize = 300;

/// A method that needs all of its rows at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant holds the type that it is named after")]
pub enum Offline {
    PsoAlmmo(PsoAlmmo),
    #[cfg(feature = "evolutionary")]
    Evolutionary(crate::evolutionary::Evolutionary),
}

/// An [`Offline`] method on a stream. It is fitted after 300 rows, and at every 1,000 to the last 1,000,
/// which it keeps. Until the first fit, plain RLS predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refitted {
    method: Offline,
    model: Box<Learner>,
    count: usize,
    /// The rows since the last full window, end to end.
    rows: Vec<f64>,
}

impl Offline {
    /// Its name, in lower case with hyphens.
    pub fn name(&self) -> &'static str {
        match self {
            Self::PsoAlmmo(_) => "pso-almmo",
            #[cfg(feature = "evolutionary")]
            Self::Evolutionary(own) => own.name(),
        }
    }

    /// A model for so many inputs and outputs.
    pub fn start(&self, inputs: usize, outputs: usize) -> Result<Refitted> {
        check_dimensions([inputs, outputs])?;
        #[cfg(feature = "evolutionary")]
        if let Self::Evolutionary(own) = self {
            own.check()?;
        }
        let model = Box::new(Learner::Rls(Linear::default().start(inputs, outputs)?));
        Ok(Refitted { method: self.clone(), model, count: 0, rows: Vec::new() })
    }
}

impl Refitted {
    pub(crate) fn name(&self) -> &'static str {
        self.method.name()
    }

    /// Fits to rows of inputs and then targets.
    pub(crate) fn fit(&mut self, rows: &Samples) -> Result<()> {
        let inputs = self.dimensions()[0];
        *self.model = match &self.method {
            Offline::PsoAlmmo(own) => Learner::Almmo(own.train(rows, inputs)?),
            #[cfg(feature = "evolutionary")]
            Offline::Evolutionary(own) => {
                let names_a_class = |own: &[f64]| {
                    own.iter().all(|own| [0.0, 1.0].contains(own)) && own.iter().sum::<f64>() == 1.0
                };
                Learner::Fixed(super::Fixed(own.train(
                    rows,
                    inputs,
                    rows.rows().all(|row| names_a_class(&row[inputs..])),
                )?))
            }
        };
        Ok(())
    }

    fn width(&self) -> usize {
        self.dimensions().iter().sum()
    }
}

impl Online for Refitted {
    fn dimensions(&self) -> [usize; 2] {
        self.model.dimensions()
    }

    fn is_whole(&self) -> bool {
        self.model.is_whole() && self.rows.len().checked_rem(self.width()) == Some(0)
    }

    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        self.rows.reserve((WINDOW * self.width()).saturating_sub(self.rows.len()));
        self.rows.extend(inputs.iter().chain(targets));
        self.count = self.count.saturating_add(1);
        let is_full = self.rows.len() >= WINDOW * self.width();
        if is_full || self.count == FIRST_FIT {
            // If these rows cannot be fitted, the last model stays.
            let _ = Samples::new(self.width(), self.rows.clone()).and_then(|rows| self.fit(&rows));
        }
        if is_full {
            self.rows.clear();
        }
    }

    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        if let Learner::Rls(own) = &mut *self.model {
            own.evolve(inputs, targets);
            own.adapt(inputs, targets);
        }
    }

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        self.model.infer(inputs, prediction);
    }

    fn rule_count(&self) -> usize {
        self.model.rule_count()
    }

    fn rules(&self) -> RuleBase {
        self.model.rules()
    }

    fn has_exact_rules(&self) -> bool {
        self.model.has_exact_rules()
    }

    fn add_output(&mut self) {
        self.rows = self
            .rows
            .chunks(self.width())
            .flat_map(|row| row.iter().copied().chain([0.0]))
            .collect();
        self.model.add_output();
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        let (changes, is_done) =
            ([change.inputs, change.outputs].concat(), self.model.rescale(change));
        self.rows
            .chunks_mut(changes.len())
            .filter(|_| is_done)
            .for_each(|row| Affine::apply_each(&changes, row));
        is_done
    }
}
