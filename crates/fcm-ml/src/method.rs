//! Every model as one type, to choose at run time and to save.

use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::{Result, Samples};
use serde::{Deserialize, Serialize};

use crate::baselines::{
    Lda, LdaModel, Neighbours, NeighboursModel, Tree, TreeModel, Trivial, TrivialModel,
};
use crate::rltcn::BestOf;
use crate::svm::{Kernel, Svm, SvmModel};
use crate::{
    CorrelationMap, CorrelationModel, Edges, FcmMp, FcmMpModel, Frcn, FrcnModel, InnerMap,
    LowLevel, LowLevelModel, Ltcn, LtcnModel, Rltcn, RltcnModel, SvmFcm, SvmFcmModel, Szwed,
    SzwedModel,
};

/// The settings of any model.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant holds the type that it is named after")]
pub enum Method {
    Rltcn(Rltcn),
    BestOf(BestOf),
    Ltcn(Ltcn),
    FcmMp(FcmMp),
    Szwed(Szwed),
    LowLevel(LowLevel),
    Frcn(Frcn),
    SvmFcm(SvmFcm),
    CorrelationMap(CorrelationMap),
    Svm(Svm),
    Neighbours(Neighbours),
    Lda(Lda),
    Tree(Tree),
    Trivial,
    Tuned(Vec<Self>),
}

/// Any fitted model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant holds the model that it is named after")]
pub enum Model {
    Rltcn(RltcnModel),
    Ltcn(LtcnModel),
    FcmMp(FcmMpModel),
    Szwed(SzwedModel),
    LowLevel(LowLevelModel),
    Frcn(FrcnModel),
    SvmFcm(SvmFcmModel),
    CorrelationMap(CorrelationModel),
    Svm(SvmModel),
    Knn(NeighboursModel),
    Lda(LdaModel),
    Tree(TreeModel),
    Trivial(TrivialModel),
}

impl Method {
    /// The method that chooses among these settings and a few others, on the training rows alone.
    #[must_use]
    pub fn tuned(self) -> Self {
        let costs = |svm: Svm| [1.0, 0.1, 10.0].map(|by| Svm { c: by * svm.c, ..svm });
        let others: Vec<_> = match &self {
            Self::Rltcn(own) => return Self::BestOf(own.tuned()),
            Self::Ltcn(own) => {
                [1, 2, 5].map(|steps| Self::Ltcn(Ltcn { steps, ..own.clone() })).into()
            }
            Self::FcmMp(own) => {
                [0.2, 0.5, 0.95].map(|phi| Self::FcmMp(FcmMp { phi, ..own.clone() })).into()
            }
            Self::Szwed(own) => [0.1, 10.0]
                .map(|by| Self::Szwed(Szwed { penalty: by * own.penalty, ..*own }))
                .into(),
            Self::Frcn(_) => [1, 2].map(|steps| Self::Frcn(Frcn { steps })).into(),
            Self::SvmFcm(own) => {
                let maps = [own.map.clone()].into_iter().chain(strongest(&own.map));
                maps.flat_map(|map| {
                    costs(own.svm)
                        .map(|svm| Self::SvmFcm(SvmFcm { map: map.clone(), svm, ..own.clone() }))
                })
                .skip(1)
                .collect()
            }
            Self::CorrelationMap(own) => {
                strongest(own).map(Self::CorrelationMap).into_iter().collect()
            }
            Self::Svm(own @ Svm { kernel: Kernel::Gaussian { gamma }, .. }) => {
                let wider = [0.3, 3.0].map(|by| Svm {
                    c: 10.0 * own.c,
                    kernel: Kernel::Gaussian { gamma: by * gamma },
                });
                costs(*own).into_iter().skip(1).chain(wider).map(Self::Svm).collect()
            }
            Self::Svm(own) => costs(*own).into_iter().skip(1).map(Self::Svm).collect(),
            Self::Neighbours(_) => {
                [1, 4, 30].map(|count| Self::Neighbours(Neighbours { count })).into()
            }
            Self::Lda(_) => [0.1, 1.0].map(|shrinkage| Self::Lda(Lda { shrinkage })).into(),
            Self::Tree(_) => [4, 20, 400].map(|leaves| Self::Tree(Tree { leaves })).into(),
            Self::BestOf(_) | Self::LowLevel(_) | Self::Trivial | Self::Tuned(_) => return self,
        };
        Self::Tuned([self].into_iter().chain(others).collect())
    }
}

fn strongest(map: &CorrelationMap) -> Option<CorrelationMap> {
    (map.edges == Edges::Significant)
        .then(|| CorrelationMap { edges: Edges::Strongest, ..map.clone() })
}

impl Estimator for Method {
    type Model = Model;

    fn fit(&self, data: &Dataset) -> Result<Model> {
        match self {
            Self::Rltcn(own) => own.fit(data).map(Model::Rltcn),
            Self::BestOf(own) => own.fit(data).map(Model::Rltcn),
            Self::Ltcn(own) => own.fit(data).map(Model::Ltcn),
            Self::FcmMp(own) => own.fit(data).map(Model::FcmMp),
            Self::Szwed(own) => own.fit(data).map(Model::Szwed),
            Self::LowLevel(own) => own.fit(data).map(Model::LowLevel),
            Self::Frcn(own) => own.fit(data).map(Model::Frcn),
            Self::SvmFcm(own) => own.fit(data).map(Model::SvmFcm),
            Self::CorrelationMap(own) => own.fit(data).map(Model::CorrelationMap),
            Self::Svm(own) => own.fit(data).map(Model::Svm),
            Self::Neighbours(own) => own.fit(data).map(Model::Knn),
            Self::Lda(own) => own.fit(data).map(Model::Lda),
            Self::Tree(own) => own.fit(data).map(Model::Tree),
            Self::Trivial => Trivial.fit(data).map(Model::Trivial),
            Self::Tuned(_) => Ok(self.tune(data, fcm_data::observer::unwatched())?.model),
        }
    }

    fn candidates(&self) -> Vec<Self> {
        if let Self::Tuned(candidates) = self { candidates.clone() } else { Vec::new() }
    }
}

impl Model {
    /// What kind of model it is, in lower case with hyphens.
    pub fn name(&self) -> &'static str {
        self.parts().0
    }

    /// The model's map, if it has one, given the names of its features, of its classes or targets, and of
    /// its target columns.
    pub fn inner_map(
        &self,
        features: &[String],
        outputs: &[String],
        targets: &[String],
    ) -> Result<Option<InnerMap>> {
        self.shape().ok_or(fcm_data::Error::Damaged)?;
        let map = match self {
            Self::Rltcn(own) => own.inner_map(features),
            Self::Ltcn(own) => own.inner_map(features, targets),
            Self::FcmMp(own) => own.inner_map(features),
            Self::Szwed(own) => own.inner_map(features, outputs),
            Self::LowLevel(own) => own.inner_map(features, outputs, targets),
            Self::Frcn(own) => own.inner_map(outputs),
            Self::SvmFcm(own) => own.map().inner_map(features, outputs, targets),
            Self::CorrelationMap(own) => own.inner_map(features, outputs, targets),
            _ => return Ok(None),
        };
        map.map(Some)
    }

    fn parts(&self) -> (&'static str, &dyn Predictor) {
        match self {
            Self::Rltcn(own) => ("rltcn", own),
            Self::Ltcn(own) => ("ltcn", own),
            Self::FcmMp(own) => ("fcm-mp", own),
            Self::Szwed(own) => ("szwed", own),
            Self::LowLevel(own) if own.thresholds().is_empty() => ("class-per-output", own),
            Self::LowLevel(own) => ("thresholds", own),
            Self::Frcn(own) => ("frcn", own),
            Self::SvmFcm(own) => ("svm-fcm", own),
            Self::CorrelationMap(own) => ("correlation-map", own),
            Self::Svm(own) if own.linear_weights().is_some() => ("linear-svm", own),
            Self::Svm(own) => ("kernel-svm", own),
            Self::Knn(own) => ("knn", own),
            Self::Lda(own) => ("lda", own),
            Self::Tree(own) => ("tree", own),
            Self::Trivial(own) => ("trivial", own),
        }
    }
}

impl Predictor for Model {
    fn shape(&self) -> Option<Shape> {
        self.parts().1.shape()
    }

    fn scores(&self, features: &Samples) -> Samples {
        self.parts().1.scores(features)
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        self.parts().1.to_probabilities(scores)
    }
}
