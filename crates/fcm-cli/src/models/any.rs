//! The models of both libraries as one type, and the files that hold them.

use std::path::Path;

use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::pipeline::Pipeline;
use fcm_data::{Result, Samples};
use fcm_io::native::{self, Document};
use fcm_io::{Input, Problem};
use fcm_tasks::Registry;
use fcm_tasks::registry::{AnyEstimator, AnyModel, Kind};
use fcm_tasks::rules::{RuleListing, RuleModel};
use fcm_tasks::stream::{self, Checkpoint};
use serde_json::Value;

use crate::failure::Failure;
use crate::output::OutputFile;

/// The `kind` of each library's files.
pub const MAP_KIND: &str = "model";
pub const FUZZY_KIND: &str = "fuzzy-model";

pub static REGISTRY: std::sync::LazyLock<Registry> = std::sync::LazyLock::new(Registry::built_in);

pub fn fuzzy_names() -> impl Iterator<Item = &'static str> {
    REGISTRY
        .listings()
        .filter(|listing| listing.kinds().contains(&Kind::Stream))
        .map(|listing| listing.name())
}

#[derive(Debug)]
pub enum Method {
    Map(Box<fcm_ml::Method>),
    Fuzzy(AnyEstimator<'static>),
}

#[derive(Debug)]
pub enum Model {
    Map(Box<fcm_ml::Model>),
    Fuzzy(Box<AnyModel>),
}

/// Whatever `predict` and `explain` are given.
pub enum Saved {
    Fitted(Pipeline<Model>),
    Rules(RuleModel),
    Forecaster(Document),
}

impl Saved {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        // fcm writes these itself, so the encoding of the user's tables does not apply.
        let opened =
            Document::open_or_text(Input::open(path)?).map_err(|error| match error.problem() {
                Problem::Encoding => {
                    Failure::Input(format!("{error}, as a model or a rule base must be"))
                }
                _ => error.into(),
            });
        let document = match opened? {
            Ok(document) => document,
            Err(text) => {
                let refuse =
                    |error| Failure::at(path.display(), format!("as a rule base, {error}"));
                return text.parse().map(RuleModel::Rules).map(Self::Rules).map_err(refuse);
            }
        };
        let pipeline = if document.is(fcm_tasks::forecast::KIND) {
            return Ok(Self::Forecaster(document));
        } else if document.is(stream::KIND) {
            let saved = Checkpoint::load(&document, &REGISTRY)
                .map_err(|error| Failure::at(path.display(), error.kind))?;
            return Ok(Self::Rules(RuleModel::Stream(saved.into())));
        } else if document.is(FUZZY_KIND) {
            let saved: Pipeline<Value> = document.content(FUZZY_KIND)?;
            let named = stream::upgrade::named_model(saved.model().clone())
                .unwrap_or(saved.model().clone());
            let stored = serde_json::from_value(named)
                .map_err(|error| Failure::at(path.display(), error))?;
            let model =
                REGISTRY.load_model(&stored).map_err(|error| Failure::at(path.display(), error))?;
            saved.with_model(Model::Fuzzy(model.into()))
        } else {
            let own: Pipeline<fcm_ml::Model> = document.content(MAP_KIND)?;
            own.with_model(Model::Map(own.model().clone().into()))
        };
        pipeline
            .check()
            .map(|()| Self::Fitted(pipeline))
            .map_err(|error| Failure::at(path.display(), error))
    }
}

pub fn save(pipeline: &Pipeline<Model>, output: OutputFile<'_>) -> Result<(), Failure> {
    let bytes = match pipeline.model() {
        Model::Map(own) => native::save(MAP_KIND, &pipeline.with_model(own.clone())),
        Model::Fuzzy(own) => native::save(FUZZY_KIND, &pipeline.with_model(serde_json::json!(own))),
    };
    output.save(bytes)
}

/// A fuzzy model with its rules, in the table's names.
pub fn rules(pipeline: &Pipeline<Model>) -> Option<RuleListing> {
    let Model::Fuzzy(model) = pipeline.model() else { return None };
    let rules = model.rules(&pipeline.names())?;
    Some(RuleListing::new(Some(model.name()), rules.base, rules.is_exact))
}

impl Model {
    pub fn name(&self) -> &str {
        match self {
            Self::Map(own) => own.name(),
            Self::Fuzzy(own) => own.name(),
        }
    }

    fn inner(&self) -> &dyn Predictor {
        match self {
            Self::Map(own) => &**own,
            Self::Fuzzy(own) => &**own,
        }
    }
}

impl Estimator for Method {
    type Model = Model;

    fn fit(&self, data: &Dataset) -> Result<Model> {
        Ok(match self {
            Self::Map(own) => Model::Map(own.fit(data)?.into()),
            Self::Fuzzy(own) => Model::Fuzzy(own.fit(data)?.into()),
        })
    }
}

impl Predictor for Model {
    fn shape(&self) -> Option<Shape> {
        self.inner().shape()
    }

    fn scores(&self, features: &Samples) -> Samples {
        self.inner().scores(features)
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        self.inner().to_probabilities(scores)
    }
}
