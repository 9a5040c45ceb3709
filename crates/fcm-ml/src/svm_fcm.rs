//! The SVM-FCM hybrid (ICEIS 2017).

use fcm_data::model::{Dataset, Estimator, Intake, ModelNames, Predictor, Shape};
use fcm_data::{Result, Samples};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::svm::{Svm, SvmModel};
use crate::{CorrelationMap, CorrelationModel, InnerMap};

/// The hybrid: the map's outputs join the features as inputs of an SVM.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SvmFcm {
    /// The map.
    pub map: CorrelationMap,
    /// The SVM.
    pub svm: Svm,
    /// The features, counted from 0, that the SVM does not see.
    pub map_only: Vec<usize>,
}

/// A fitted [`SvmFcm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SvmFcmModel {
    map: CorrelationModel,
    /// The features that the SVM sees.
    seen: Vec<usize>,
    svm: SvmModel,
}

impl Estimator for SvmFcm {
    type Model = SvmFcmModel;

    fn intake(&self) -> Intake {
        Intake { depends_on_order: self.svm.intake().depends_on_order, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<SvmFcmModel> {
        let (map, latents) = self.map.fit_with_latents(data)?;
        let seen: Vec<_> =
            (0..data.features().width()).filter(|at| !self.map_only.contains(at)).collect();
        let svm = self.svm.fit(&data.with_features(joined(&seen, data.features(), &latents))?)?;
        Ok(SvmFcmModel { map, seen, svm })
    }

    fn candidates(&self) -> Vec<Self> {
        let with_costs = |map: CorrelationMap| {
            self.svm.with_other_costs().map(|svm| Self { map: map.clone(), svm, ..self.clone() })
        };
        self.map.candidates().into_iter().flat_map(with_costs).collect()
    }
}

impl SvmFcmModel {
    /// The map, which also predicts on its own.
    pub fn map(&self) -> &CorrelationModel {
        &self.map
    }

    /// That map, to run with `fcm-core`.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        self.map.inner_map(names)
    }
}

impl Predictor for SvmFcmModel {
    fn shape(&self) -> Option<Shape> {
        let shape = self.map.shape()?;
        let features = self.seen.len() + self.map.weights().len() - shape.features;
        let is_consistent = self.svm.shape()? == Shape { features, ..shape }
            && self.seen.iter().all(|&feature| feature < shape.features);
        is_consistent.then_some(shape)
    }

    fn holds_rows(&self) -> bool {
        self.svm.holds_rows()
    }

    fn scores(&self, features: &Samples) -> Samples {
        self.svm.scores(&joined(&self.seen, features, &self.map.run(features)))
    }
}

fn joined(seen: &[usize], features: &Samples, latents: &Samples) -> Samples {
    Samples::from_fn(features.len(), seen.len() + latents.width(), |row, at| match seen.get(at) {
        Some(&feature) => features.row(row)[feature],
        None => latents.row(row)[at - seen.len()],
    })
}
