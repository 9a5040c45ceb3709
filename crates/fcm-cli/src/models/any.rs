//! The models of both libraries as one type, and the files that hold them.

use std::path::Path;

use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::pipeline::Pipeline;
use fcm_data::{Result, Samples};
use fcm_efs::Online;
use fcm_efs::inference::RuleBase;
use fcm_efs::stream::Stream;
use fcm_io::native::{self, Document};
use fcm_io::{Input, Problem};

use crate::failure::Failure;
use crate::output::OutputFile;

/// The `kind` of each library's files.
pub const MAP_KIND: &str = "model";
pub const FUZZY_KIND: &str = "fuzzy-model";

#[derive(Debug)]
pub enum Method {
    Map(Box<fcm_ml::Method>),
    Fuzzy(fcm_efs::Method),
}

#[derive(Debug)]
pub enum Model {
    Map(Box<fcm_ml::Model>),
    Fuzzy(Box<fcm_efs::Model>),
}

/// Whatever `predict` and `explain` are given.
pub enum Saved {
    Fitted(Pipeline<Model>),
    Stream(Box<Stream>),
    Rules(RuleBase),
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
                return text.parse().map(Self::Rules).map_err(refuse);
            }
        };
        let pipeline = if document.is(fcm_tasks::forecast::KIND) {
            return Ok(Self::Forecaster(document));
        } else if document.is(crate::stream::KIND) {
            return Ok(Self::Stream(crate::stream::load(&document, path)?.into()));
        } else if document.is(FUZZY_KIND) {
            let own: Pipeline<fcm_efs::Model> = document.content(FUZZY_KIND)?;
            own.with_model(Model::Fuzzy(own.model().clone().into()))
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
        Model::Fuzzy(own) => native::save(FUZZY_KIND, &pipeline.with_model(own.clone())),
    };
    output.save(bytes)
}

/// A fuzzy model with its rules, in the table's names.
pub fn rules(pipeline: &Pipeline<Model>) -> Option<(&fcm_efs::Model, RuleBase)> {
    let Model::Fuzzy(own) = pipeline.model() else { return None };
    let target = pipeline.classes().map(|_| pipeline.target_names()[0].as_str());
    Some((own, own.rules().named(&pipeline.feature_names(), pipeline.output_names(), target)))
}

impl Model {
    pub fn name(&self) -> &str {
        match self {
            Self::Map(own) => own.name(),
            Self::Fuzzy(own) => own.learner().name(),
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
