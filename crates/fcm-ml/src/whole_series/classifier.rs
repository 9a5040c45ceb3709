//! Tells a series' class from its maps.

use fcm_data::model::Shape;
use fcm_data::observer::{Watch, part};
use fcm_data::{Error, Result, Samples};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::concepts::{one_step_error, stretch};
use super::readout::{self, Readout};
use super::{
    Concepts, MOST_CLASSES, SeriesEstimator, SeriesMaps, SeriesPredictor, WholeSeries,
    are_labelled, by_least_cost, class_count, row_for_each,
};

/// A classifier of whole series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesClassifier {
    /// How maps lead to a class.
    pub decision: Decision,
    /// How each series is turned into maps.
    pub maps: SeriesMaps,
}

/// How maps lead to a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// Ridge regression on the weights, with the penalty that is best when each series is left out in turn.
    #[default]
    MapWeights,
    /// The class of the training series with the nearest weights.
    NearestMap,
    /// The class whose own map predicts the series' next steps best.
    ClassMaps,
    /// The class of the training series whose map predicts them best.
    SeriesMaps,
}

/// A fitted [`SeriesClassifier`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeriesModel {
    concepts: Concepts,
    classes: usize,
    scorer: Scorer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum Scorer {
    Linear { slopes: Samples, intercepts: Vec<f64> },
    Distance { weights: Samples, labels: Vec<usize>, factors: Vec<f64> },
    OneStepError { weights: Samples, labels: Vec<usize> },
}

impl SeriesClassifier {
    /// The default maps, with this way to a class.
    pub fn by(decision: Decision) -> Self {
        Self { decision, ..Self::default() }
    }
}

impl SeriesEstimator for SeriesClassifier {
    type Model = SeriesModel;

    fn fit_watched(
        &self,
        all: &[WholeSeries],
        labels: &[usize],
        watch: Watch<'_>,
    ) -> Result<SeriesModel> {
        let classes = class_count(all, labels)?;
        let (concepts, mut weights) = self.maps.fit(all, &mut part(watch, 0.0..0.9))?;
        let factors = concepts.balancing_factors(&weights);
        let scorer = match self.decision {
            Decision::MapWeights => {
                stretch(&mut weights, &factors);
                let Readout { mut slopes, intercepts } = readout::fit(&weights, labels, classes)?;
                stretch(&mut slopes, &factors);
                Scorer::Linear { slopes, intercepts }
            }
            Decision::NearestMap => Scorer::Distance { weights, labels: labels.into(), factors },
            Decision::ClassMaps => class_maps(&concepts, all, labels, classes)?,
            Decision::SeriesMaps => Scorer::OneStepError { weights, labels: labels.into() },
        };
        Ok(SeriesModel { concepts, classes, scorer })
    }
}

impl SeriesPredictor for SeriesModel {
    fn shape(&self) -> Option<Shape> {
        let width = self.concepts.weight_count();
        let are_maps = |weights: &Samples, labels: &[usize]| {
            weights.width() == width && are_labelled(weights, labels, self.classes)
        };
        let fits = match &self.scorer {
            Scorer::Linear { slopes, intercepts } => {
                slopes.shape() == [self.classes, width] && intercepts.len() == self.classes
            }
            Scorer::Distance { weights, labels, factors } => {
                are_maps(weights, labels) && factors.len() == width
            }
            Scorer::OneStepError { weights, labels } => are_maps(weights, labels),
        };
        (fits && (2..=MOST_CLASSES).contains(&self.classes) && self.concepts.is_consistent())
            .then(|| Shape { features: self.concepts.width(), outputs: self.classes })
    }

    fn scores(&self, all: &[WholeSeries], watch: Watch<'_>) -> Result<Samples> {
        self.shape().ok_or(Error::Damaged)?;
        row_for_each(all, self.classes, watch, |series| self.score(series))
    }
}

impl SeriesModel {
    /// The concepts that its maps share.
    pub fn concepts(&self) -> &Concepts {
        &self.concepts
    }

    fn score(&self, series: &WholeSeries) -> Result<Vec<f64>> {
        Ok(match &self.scorer {
            Scorer::Linear { slopes, intercepts } => {
                let own = self.concepts.weights(series)?;
                let score = |(slopes, intercept): (&[f64], &f64)| {
                    intercept + slopes.iter().zip(&own).map(|(a, b)| a * b).sum::<f64>()
                };
                slopes.rows().zip(intercepts).map(score).collect()
            }
            Scorer::Distance { weights, labels, factors } => {
                let own = self.concepts.weights(series)?;
                by_least_cost(labels, self.classes, |example| {
                    let pairs = weights.row(example).iter().zip(&own);
                    pairs.zip(factors).map(|((a, b), factor)| ((a - b) * factor).powi(2)).sum()
                })
            }
            Scorer::OneStepError { weights, labels } => {
                let moves: Vec<_> = self.concepts.transitions(series)?.collect();
                by_least_cost(labels, self.classes, |map| one_step_error(&moves, weights.row(map)))
            }
        })
    }
}

fn class_maps(
    concepts: &Concepts,
    all: &[WholeSeries],
    labels: &[usize],
    classes: usize,
) -> Result<Scorer> {
    let present: Vec<_> = (0..classes).filter(|class| labels.contains(class)).collect();
    let of_class = |class: &usize| {
        let members = all.iter().zip(labels).filter(|(_, label)| *label == class);
        concepts.joint_weights(members.map(|(series, _)| series))
    };
    let maps = present.par_iter().map(of_class).collect::<Result<Vec<_>>>()?;
    Ok(Scorer::OneStepError { weights: Samples::from_rows(&maps)?, labels: present })
}
