//! A sum of rules as curves, surfaces and its strongest rules, in the user's units.

use fcm_data::pipeline::{DatePart, Feature, Pipeline};
use fcm_efs::Predictor;
use fcm_efs::boosted::{Curve, Grid, RuleSum, StrongRule};
use serde::Serialize;

use crate::registry::AnyModel;

/// So many rules of one condition are listed, and as many of several.
const STRONGEST: usize = 5;

/// What moves one score.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effects {
    /// The class or target. Of two classes only the second is given, since the first has its opposite.
    pub output: String,
    /// What the score is, such as `the log-odds of yes`.
    pub score: String,
    /// Its mean on the training rows.
    pub base: f64,
    /// The share of its variance that the curves hold.
    pub curves_share: f64,
    /// For each feature that has an effect, those of the most relevant column first.
    pub curves: Vec<FeatureCurve>,
    /// For each strong pair, the strongest first.
    pub surfaces: Vec<PairSurface>,
    /// The rules that move it most: first those of one condition, and then those of several.
    pub strongest: Vec<StrongRule>,
}

/// Some values of a column, or of a part of its dates.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FeatureValues {
    /// The column's name, and for a date's part also that.
    pub name: String,
    /// The values.
    pub values: Points,
}

/// Values of one kind. They serialise as numbers or as texts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Points {
    /// In rising order.
    Numbers(Vec<f64>),
    /// Likewise, as a [`DatePart::Trend`].
    Dates(#[serde(serialize_with = "days")] Vec<f64>),
    /// The most common first, or the weekdays in their order.
    Levels(Vec<String>),
}

/// What one feature adds to the score, on average over the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FeatureCurve {
    /// They span the training rows. Between two numbers the curve is straight.
    #[serde(flatten)]
    pub at: FeatureValues,
    /// For each of those.
    pub effects: Vec<f64>,
    /// That of a blank number, if training had those.
    pub blank: Option<f64>,
    /// The numbers between which the training rows lie, but for far outliers.
    #[serde(skip)]
    pub usual: Option<[f64; 2]>,
}

/// What two features add together, beyond their curves.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PairSurface {
    /// The values of each.
    pub features: [FeatureValues; 2],
    /// A row for each value of the first.
    pub effects: Vec<Vec<f64>>,
    /// The share of the score's variance that it holds.
    pub share: f64,
}

impl Effects {
    /// One for each of a model's sums.
    pub(super) fn of(model: &RuleSum, pipeline: &Pipeline<AnyModel>) -> Vec<Self> {
        let (features, bases) = (pipeline.features(), model.mean_scores().unwrap_or_default());
        let relevance: std::collections::HashMap<_, _> =
            pipeline.columns().map(|(name, _)| name).zip(pipeline.relevance()).collect();
        let mut ranked: Vec<_> = (0..features.len()).collect();
        let share =
            |at: usize| relevance.get(features[at].column.as_str()).map_or(0.0, |&&share| share);
        ranked.sort_by(|&a, &b| share(b).total_cmp(&share(a)));
        let of_sum = |(sum, output): (usize, usize)| {
            let (curves, name) = (model.curves(sum), &pipeline.output_names()[output]);
            let used = ranked.iter().filter(|&&at| {
                curves[at].blank.is_some() || curves[at].effects.iter().any(|&effect| effect != 0.0)
            });
            let surface = |pair: &fcm_efs::boosted::PairShare| {
                // Levels' names have more room beside a plot than below it.
                let mut order = pair.features;
                order.sort_by_key(|&at| {
                    (std::cmp::Reverse(features[at].levels.as_ref().map(Vec::len)), at)
                });
                let found = model.surface(sum, order);
                let features =
                    [0, 1].map(|side| values(&features[order[side]], &found.grids[side]));
                PairSurface { features, effects: found.effects, share: pair.share }
            };
            let mut strongest = model.strongest_rules(sum, &features, 1..=1, STRONGEST);
            strongest.extend(model.strongest_rules(sum, &features, 2..=usize::MAX, STRONGEST));
            Self {
                output: name.clone(),
                score: match pipeline.classes().map(<[_]>::len) {
                    Some(2) => format!("the log-odds of {name}"),
                    Some(_) => format!("the score of {name}"),
                    None => name.clone(),
                },
                base: bases[output],
                curves_share: model.shares(sum).curves,
                curves: used.map(|&at| FeatureCurve::new(&features[at], &curves[at])).collect(),
                surfaces: model.shares(sum).pairs.iter().map(surface).collect(),
                strongest,
            }
        };
        model.summed_outputs().enumerate().map(of_sum).collect()
    }
}

impl FeatureCurve {
    fn new(feature: &Feature, curve: &Curve) -> Self {
        Self {
            at: values(feature, &curve.grid),
            effects: curve.effects.clone(),
            blank: curve.blank,
            usual: curve.usual,
        }
    }
}

fn values(feature: &Feature, grid: &Grid) -> FeatureValues {
    let level = |at: usize| match feature.levels.as_ref().and_then(|levels| levels.get(at)) {
        Some(name) if !name.is_empty() => name.clone(),
        _ => "(blank)".into(),
    };
    let values = match grid {
        Grid::Levels(count) => Points::Levels((0..*count).map(level).collect()),
        Grid::Numbers(years) if feature.date_part == Some(DatePart::Trend) => {
            Points::Dates(years.clone())
        }
        Grid::Numbers(numbers) => Points::Numbers(numbers.clone()),
    };
    FeatureValues { name: feature.name.clone(), values }
}

fn days<S: serde::Serializer>(years: &[f64], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(years.iter().map(|&years| DatePart::day_of_trend(years)))
}
