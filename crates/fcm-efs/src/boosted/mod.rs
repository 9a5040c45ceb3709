//! Boosted fuzzy rules: a model for tables that is a sum of short rules, and so can be read.
//!
//! ```
//! use fcm_efs::boosted::BoostedRules;
//! use fcm_efs::{Dataset, Estimator, Predictor, Samples, Targets};
//!
//! // The yield rises with the rain, up to 5.
//! let rain = Samples::from_fn(200, 1, |row, _| row as f64 / 20.0);
//! let yields = Samples::from_fn(200, 1, |row, _| rain.row(row)[0].min(5.0));
//! let model = BoostedRules::default().fit(&Dataset::new(rain, Targets::Values(yields))?)?;
//!
//! let predicted = model.predict(&Samples::from_rows(&[[2.0], [8.0]])?)?;
//! assert!((predicted.row(0)[0] - 2.0).abs() < 0.05 && (predicted.row(1)[0] - 5.0).abs() < 0.05);
//! assert!(model.shares(0).curves > 0.999);
//! # Ok::<(), fcm_efs::Error>(())
//! ```

mod effects;
mod export;
mod extrapolation;
mod model;
mod scoring;
mod shares;
mod training;

use crate::class_weights::{ClassWeight, ClassWeights, find, refusal};
pub use effects::{Curve, Grid, Surface};
pub use export::StrongRule;
use fcm_data::model::{Dataset, Estimator, Intake};
use fcm_data::observer::{Watch, report, unwatched};
use fcm_data::{Error, Result, params};
pub use model::RuleSum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use shares::{PairShare, Shares};

/// The most conditions that a rule can have.
const MOST_CONDITIONS: usize = 8;

/// The settings of boosted fuzzy rules, for classes or for one or more numbers.
///
/// Each rule is a product of terms, such as "Wind is above (3 to 6)" or "Shore is farm", and adds a constant to
/// one score. Three ensembles are blended by their held-out loss, which is the squared error or the log-loss: a
/// linear one, an additive one, and one of fuzzy trees. Each is the mean of one model for each fold, boosted
/// side by side by Newton's method until their joint held-out loss stops falling.
///
/// It takes a [raw](Dataset::raw) or a plain dataset, and heeds its [weights](Dataset::weighted). Neither the
/// order of the features nor the number of threads changes the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BoostedRules {
    /// The most conditions in a rule. With 1, the model is one curve for each column; with 2, also one surface
    /// for each pair.
    #[schemars(range(min = 1, max = MOST_CONDITIONS))]
    pub conditions: usize,
    /// Columns with which the prediction may never fall; of dates, their trend. Of two classes, it is the second one's probability.
    pub rising: Vec<String>,
    /// Columns with which it may never rise.
    pub falling: Vec<String>,
    /// `balanced`, which gives each class the same weight in all, or CLASS:WEIGHT for some classes.
    pub class_weights: Vec<String>,
    /// The share of each tree that is added. From 3,000 rows on it grows, to twice this at 48,000.
    #[schemars(range(min = 0.001, max = 1))]
    pub rate: f64,
    /// The most rounds of boosting. It stops earlier once the held-out loss no longer falls.
    #[schemars(range(min = 1, max = 10_000))]
    pub rounds: usize,
    /// Seeds the folds, and the rows and columns of each tree.
    pub seed: u64,
}

impl Default for BoostedRules {
    fn default() -> Self {
        let (rising, falling, class_weights) = Default::default();
        Self { conditions: 6, rising, falling, class_weights, rate: 0.12, rounds: 600, seed: 0 }
    }
}

impl Estimator for BoostedRules {
    type Model = RuleSum;

    fn fit(&self, data: &Dataset) -> Result<RuleSum> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<RuleSum> {
        params::check(self)?;
        report(watch, 0.0)?;
        let model = training::fit(self, data, watch)?;
        model.with_shares(data.features())
    }

    fn intake(&self) -> Intake {
        Intake { is_raw: true, takes_weights: true, ..Intake::default() }
    }

    /// These settings beside shorter rules, and a slower rate.
    fn candidates(&self) -> Vec<Self> {
        let shorter = Self { conditions: self.conditions.min(2), ..self.clone() };
        let slower = Self {
            rate: (self.rate / 3.0).max(0.001),
            rounds: (3 * self.rounds).min(10_000),
            ..self.clone()
        };
        let mut all = vec![self.clone(), shorter, slower];
        all.dedup();
        all
    }
}

impl BoostedRules {
    /// For each feature: 1 if its effect must rise, -1 if it must fall, or 0.
    fn directions(&self, data: &Dataset) -> Result<Vec<i8>> {
        let mut directions = vec![0; data.features().width()];
        for (setting, names, direction) in
            [("rising", &self.rising, 1), ("falling", &self.falling, -1)]
        {
            let features = data.feature_names();
            for name in names.iter().flat_map(|given| parts(given, find(given, features).is_some()))
            {
                let refused = |allowed: &str| Error::Setting {
                    name: setting.into(),
                    value: format!("{name:?}"),
                    allowed: allowed.into(),
                };
                let found =
                    find(name, features).or_else(|| find(&format!("{name}: trend"), features));
                let is_number =
                    |&at: &usize| data.level_counts().is_none_or(|counts| counts[at].is_none());
                let feature = found
                    .filter(is_number)
                    .ok_or_else(|| refused("a column of numbers or dates that the model reads"))?;
                if data.labels().is_some() && data.output_names().len() > 2 {
                    return Err(refused(
                        "empty where there are more than two classes, as those have no order",
                    ));
                } else if std::mem::replace(&mut directions[feature], direction) == -direction {
                    return Err(refused("a column that is not also rising"));
                }
            }
        }
        Ok(directions)
    }

    /// Each row's own weight, times its class's.
    fn row_weights(&self, data: &Dataset) -> Result<Vec<f64>> {
        let mut weights = data.weights().map_or_else(|| vec![1.0; data.rows()], <[_]>::to_vec);
        let Some(labels) = data.labels() else {
            return ClassWeights::refuse_for_numbers(&self.class_weights).map(|()| weights);
        };
        let classes = data.output_names();
        for given in &self.class_weights {
            for item in ClassWeight::all_in(given, classes)? {
                let mut factors = vec![1.0; classes.len()];
                match item {
                    ClassWeight::Balanced => {
                        let mut sums = vec![0.0; classes.len()];
                        labels
                            .iter()
                            .zip(&weights)
                            .for_each(|(&label, weight)| sums[label] += weight);
                        factors = sums
                            .iter()
                            .map(|&sum| if sum > 0.0 { 1.0 / sum } else { 1.0 })
                            .collect();
                    }
                    ClassWeight::Of(name, factor) => {
                        factors[find(name, classes).ok_or_else(|| refusal(given, classes))?] =
                            factor;
                    }
                }
                weights
                    .iter_mut()
                    .zip(labels)
                    .for_each(|(weight, &label)| *weight *= factors[label]);
            }
        }
        Ok(weights)
    }
}

/// A list's parts between commas, unless it is known as a whole: a name may hold a comma.
fn parts(given: &str, is_known: bool) -> Vec<&str> {
    if is_known { vec![given] } else { given.split(',').collect() }
}
