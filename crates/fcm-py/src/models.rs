//! Classifiers, regressors, streams and rule bases.

use std::path::PathBuf;
use std::sync::Arc;

use fcm_cli::embedding::Use;
use fcm_data::schema::Spelling;
use fcm_efs::Online;
use fcm_efs::inference::{Fallback, RuleFormat};
use fcm_io::{Input, StreamReader};
use fcm_plot::Block;
use fcm_tasks::evaluate::{EvaluateRequest, Scoreboard};
use fcm_tasks::explain::{Contributions, ExplainRequest, Explanation};
use fcm_tasks::fit::FitRequest;
use fcm_tasks::models::ListModels;
use fcm_tasks::predict::PredictRequest;
use fcm_tasks::registry::Kind;
use fcm_tasks::rules::{DIGITS_SHOWN, Firings, RuleListing, RuleModel};
use fcm_tasks::stream::{Checkpoint, StreamRequest};
use fcm_tasks::{Context, FileKind, Misuse, NoteKind, Saved};
use numpy::PyArray2;
use pyo3::prelude::*;
use serde_json::json;

use crate::answer::Answer;
use crate::calls::{Call, REGISTRY, guarded, perform};
use crate::failure::{Failure, Result};
use crate::files::{write, write_with_rows};
use crate::maps::Map;
use crate::options::{Options, to_json};
use crate::reading::TableReading;
use crate::tables::{Frame, Source, to_columns, to_matrix};

/// People are shown the contributions to so many rows.
const MOST_ROWS_SHOWN: usize = 5;

/// Whatever predicts rows.
#[pyclass(frozen, from_py_object, module = "fcmkit._native")]
#[derive(Clone)]
pub struct Model(Predictor);

#[derive(Clone)]
enum Predictor {
    Fitted(Arc<fcm_tasks::Model>),
    Rules(Arc<RuleModel>),
}

type Scores<'py> = (Bound<'py, PyArray2<f64>>, Option<Bound<'py, PyArray2<f64>>>);

impl Model {
    pub fn of_saved(saved: Saved) -> Result<Self> {
        match saved {
            Saved::Model(model) => Ok(Self(Predictor::Fitted(model.into()))),
            Saved::Rules(rules) => Ok(Self(Predictor::Rules(rules.into()))),
            Saved::Forecaster(_) => Err(Failure::Value("this is a forecaster".into())),
            Saved::Series(_) => Err(Failure::Value("this classifies whole series".into())),
        }
    }

    pub fn of_stream(checkpoint: Checkpoint) -> Self {
        Self(Predictor::Rules(RuleModel::Stream(checkpoint.into()).into()))
    }

    pub fn checkpoint(&self) -> Result<&Checkpoint> {
        match &self.0 {
            Predictor::Rules(rules) if let RuleModel::Stream(checkpoint) = &**rules => {
                Ok(checkpoint)
            }
            _ => Err(Failure::Value(
                "this is no stream's model, so a stream cannot go on from it".into(),
            )),
        }
    }

    fn fitted(&self) -> Result<Arc<fcm_tasks::Model>> {
        match &self.0 {
            Predictor::Fitted(model) => Ok(Arc::clone(model)),
            Predictor::Rules(_) => {
                Err(Failure::Value("this needs a model that was fitted to a whole table".into()))
            }
        }
    }

    fn rule_text(&self, format: RuleFormat, context: &mut Context<'_>) -> Result<String> {
        match &self.0 {
            Predictor::Fitted(model) => model
                .rule_file(format, context)?
                .ok_or_else(|| Failure::Value(format!("a {} has no rules", model.name()))),
            Predictor::Rules(rules) => Ok(rules.listing().export(format, context)?),
        }
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        match (&self.0, self.checkpoint()) {
            (Predictor::Fitted(model), _) => Ok(model.to_bytes(&REGISTRY)?),
            (_, Ok(checkpoint)) => Ok(checkpoint.to_bytes(&REGISTRY)?),
            _ => Ok(self.rule_text(RuleFormat::default(), &mut Context::default())?.into()),
        }
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, bytes: Vec<u8>) -> PyResult<Self> {
        perform(py, Use::NewRows, |_| {
            Self::of_saved(Saved::open(Input::from_bytes("rules", bytes), &REGISTRY)?)
        })
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        let model = self.clone();
        perform(py, Use::NewRows, move |_| Ok((model.to_bytes()?,)))
    }

    #[staticmethod]
    fn of_rules(py: Python<'_>, text: String) -> PyResult<Self> {
        perform(py, Use::NewRows, move |_| {
            let rules = text.parse().map_err(|error| Failure::Value(format!("{error}")))?;
            Self::of_saved(Saved::Rules(RuleModel::Rules(rules)))
        })
    }

    /// A share for each of the outline's columns.
    fn relevance(&self, py: Python<'_>) -> PyResult<Vec<f64>> {
        let model = self.clone();
        perform(py, Use::NewRows, move |_| Ok(model.fitted()?.pipeline().relevance().to_vec()))
    }

    /// What it is, and what it predicts from what, as JSON.
    fn outline(&self) -> PyResult<Vec<u8>> {
        let outline = || match (&self.0, self.checkpoint()) {
            (Predictor::Fitted(model), _) => {
                let pipeline = model.pipeline();
                let columns: Vec<_> = pipeline.columns().map(|(name, _)| name).collect();
                json!({
                    "kind": "model", "name": model.name(), "params": model.params(),
                    "targets": pipeline.target_names(), "classes": pipeline.classes(), "columns": columns,
                    "has_probabilities": pipeline.has_probabilities(), "answers": pipeline.answers(),
                })
            }
            (_, Ok(saved)) => {
                let (stream, layout) = (saved.stream(), saved.stream().layout());
                json!({
                    "kind": "stream", "name": saved.name(), "params": saved.params(), "targets": layout.targets,
                    "classes": layout.has_classes.then(|| stream.output_names()), "columns": layout.columns,
                    "has_probabilities": stream.model().has_probabilities(), "uses_earlier_rows": layout.depth() > 0,
                })
            }
            (Predictor::Rules(rules), _) => {
                let outputs = rules.listing().rule_base.outputs;
                let repeats =
                    outputs.iter().any(|output| matches!(output.fallback, Fallback::Previous(_)));
                json!({"kind": "rules", "targets": rules.targets(), "uses_earlier_rows": repeats})
            }
        };
        Ok(guarded(|| to_json(&outline()))?)
    }

    /// Each row's scores and any probabilities, for a model that was fitted to a whole table.
    fn scores<'py>(
        &self,
        py: Python<'py>,
        data: Source,
        mut options: Options,
    ) -> PyResult<Scores<'py>> {
        let model = self.fitted()?;
        let found = perform(py, Use::NewRows, move |call| {
            let reading = options.table_reading()?;
            Ok(options.into_request::<PredictRequest>()?.run(
                &model,
                data.observations(&reading)?,
                &mut call.context,
            )?)
        })?;
        let matrix = |rows: fcm_data::Samples| to_matrix(py, rows.values().to_vec(), rows.width());
        Ok((matrix(found.scores)?, found.probabilities.map(matrix).transpose()?))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        data: Source,
        mut options: Options,
    ) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let Self(predictor) = self.clone();
        let table = perform(py, Use::NewRows, move |call| {
            let reading = options.table_reading()?;
            match predictor {
                Predictor::Fitted(model) => {
                    let request: PredictRequest = options.into_request()?;
                    Ok(request
                        .run(&model, data.observations(&reading)?, &mut call.context)?
                        .table())
                }
                Predictor::Rules(mut rules) => {
                    if matches!(*rules, RuleModel::Rules(_))
                        && let Some(fallback) = options.parsed("otherwise")?
                    {
                        Arc::make_mut(&mut rules).set_fallback(fallback);
                    }
                    let (copy, spelling) =
                        (options.names("copy")?.unwrap_or_default(), options.into_request()?);
                    Ok(rules.predict(
                        &mut open_rows(&data, &reading, call)?,
                        &copy,
                        &spelling,
                        &mut call.context,
                    )?)
                }
            }
        })?;
        to_columns(py, table)
    }

    fn learning_on(&self, py: Python<'_>, data: &Frame, options: Options) -> PyResult<Self> {
        let (model, frame) = (self.fitted()?, data.columns());
        perform(py, Use::Stream, move |call| {
            let spelling: Spelling = options.into_request()?;
            Ok(Self(Predictor::Fitted(
                model.learning_on(&frame, &spelling, &mut call.context)?.into(),
            )))
        })
    }

    fn explain(&self, py: Python<'_>, options: Options) -> PyResult<Answer> {
        options.finish()?;
        let Self(predictor) = self.clone();
        perform(py, Use::NewRows, move |_| match predictor {
            Predictor::Fitted(model) => {
                let forms =
                    Answer::of(model.explain()?, |found: &Explanation| found.summary.table());
                let forms = forms.blocks(|found| {
                    [found.blocks(), found.rules.iter().flat_map(rule_blocks).collect()].concat()
                });
                Ok(forms.chart(|found, _| Ok(found.figure(&found.summary.model))))
            }
            Predictor::Rules(rules) => {
                let forms = Answer::of(rules.listing(), RuleListing::table).blocks(rule_blocks);
                Ok(forms.chart(move |found, _| {
                    Ok(rules.figure(found.model.as_deref().unwrap_or("rules"))?)
                }))
            }
        })
    }

    fn explain_rows(
        &self,
        py: Python<'_>,
        data: Source,
        background: Option<Source>,
        mut options: Options,
    ) -> PyResult<Answer> {
        let Self(predictor) = self.clone();
        perform(py, Use::NewRows, move |call| {
            let (reading, source) = (options.table_reading()?, data.name());
            let model = match predictor {
                Predictor::Fitted(model) => model,
                Predictor::Rules(_) if background.is_some() => {
                    return Err(Failure::Value(
                        "background: rules are explained by how they fire, without one".into(),
                    ));
                }
                Predictor::Rules(rules) => {
                    let found = rules.fire(
                        &mut open_rows(&data, &reading, call)?,
                        &options.into_request()?,
                        &mut call.context,
                    )?;
                    let forms = Answer::of(found, Firings::table).blocks(move |found| {
                        let rows = found.rows.iter().take(MOST_ROWS_SHOWN).cloned().collect();
                        Firings { rules: found.rules.clone(), rows }.blocks(&rules.listing())
                    });
                    return Ok(forms.without_chart());
                }
            };
            let (request, data) =
                (options.into_request::<ExplainRequest>()?, data.observations(&reading)?);
            let found = match &background {
                Some(rows) => request.run_against(
                    &model,
                    data,
                    rows.observations(&reading)?,
                    &mut call.context,
                )?,
                None => request.run(&model, data, &mut call.context)?,
            };
            let forms = Answer::of(found, Contributions::table).blocks(|found| {
                let rows = found.rows.iter().take(MOST_ROWS_SHOWN);
                rows.flat_map(|row| {
                    [Block::Subheading(row.heading()), Block::Table(found.breakdown(row))]
                })
                .collect()
            });
            Ok(forms.chart(move |found, _| Ok(found.chart(&source).to_svg())))
        })
    }

    fn rules(&self, py: Python<'_>) -> PyResult<String> {
        let model = self.clone();
        perform(py, Use::NewRows, move |call| {
            model.rule_text(RuleFormat::default(), &mut call.context)
        })
    }

    fn inner_map(&self, py: Python<'_>) -> PyResult<Map> {
        let model = self.fitted()?;
        perform(py, Use::NewRows, move |_| {
            Ok(Map::named(model.explain()?.map_file()?, model.name()))
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        let model = self.clone();
        perform(py, Use::NewRows, move |call| match (&model.0, model.checkpoint()) {
            (Predictor::Fitted(_), _) => write(&path, FileKind::Model, force, &model.to_bytes()?),
            (_, Ok(saved)) => {
                call.notes(
                    saved.is_made_of_rows().then(|| NoteKind::HoldsRows(saved.name().into())),
                );
                write_with_rows(&path, FileKind::Checkpoint, force, &saved.to_files(&REGISTRY)?)
            }
            _ => {
                let format = RuleFormat::of_extension(
                    &path.extension().unwrap_or_default().to_string_lossy(),
                );
                write(
                    &path,
                    FileKind::Rules,
                    force,
                    model.rule_text(format, &mut call.context)?.as_bytes(),
                )
            }
        })
    }
}

fn rule_blocks(listing: &RuleListing) -> Vec<Block> {
    format!("{:.DIGITS_SHOWN$}", listing.abridged())
        .lines()
        .map(|line| Block::Text(line.into()))
        .collect()
}

fn open_rows(data: &Source, reading: &TableReading, call: &Call<'_>) -> Result<StreamReader> {
    let rows = StreamReader::open_with(data.open(reading.text)?, &reading.table)?;
    call.table_notes("data", rows.notes().iter().cloned());
    Ok(rows)
}

/// Any keywords that are no field of the request are the model's settings.
fn fit_request(mut options: Options, prior: Option<Map>) -> Result<FitRequest> {
    let group = options.column_choice("group")?;
    let mut request = FitRequest { group, ..options.take()? };
    options.into_params(&mut request.params)?;
    if let Some(prior) = prior {
        let model = REGISTRY.find(Kind::Fit, &request.model)?;
        let refusal =
            || Failure::Value(format!("prior: {} takes none, as rltcn does", model.name()));
        let (name, value) = model.expert_param(&prior.file.map).ok_or_else(refusal)?;
        if request.params.insert(name.clone(), value).is_some() {
            return Err(Misuse::RepeatedParam(name).into());
        }
    }
    Ok(request)
}

#[pyfunction]
pub fn fit(
    py: Python<'_>,
    data: Source,
    prior: Option<Map>,
    mut options: Options,
) -> PyResult<Model> {
    perform(py, Use::Training, move |call| {
        let reading = options.table_reading()?;
        let model = fit_request(options, prior)?
            .run_lazily(data.observations(&reading)?, &mut call.context)?;
        Ok(Model(Predictor::Fitted(model.into())))
    })
}

#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    data: Source,
    test: Option<Source>,
    prior: Option<Map>,
    mut options: Options,
) -> PyResult<Answer> {
    perform(py, Use::Training, move |call| {
        let (reading, folds, baselines) =
            (options.table_reading()?, options.take_one("folds")?, options.names("baseline")?);
        let request = EvaluateRequest {
            training: fit_request(options, prior)?,
            folds,
            baselines: baselines.unwrap_or_default(),
        };
        let (rows, plain) = (
            data.observations(&reading)?,
            TableReading { text: reading.text, ..TableReading::default() },
        );
        let found = match &test {
            Some(test) => {
                request.run_with_test(rows, test.observations(&plain)?, &mut call.context)?
            }
            None => request.run(rows, &mut call.context)?,
        };
        Ok(scores(found, &data, test.as_ref()))
    })
}

pub fn scores(found: Scoreboard, data: &Source, test: Option<&Source>) -> Answer {
    let names = [data.name(), test.map(Source::name).unwrap_or_default()];
    let [source, test] = names.clone();
    let forms =
        Answer::of(found, Scoreboard::table).blocks(move |found| found.blocks(&source, &test));
    forms.chart(move |found, _| Ok(found.figure(&names[0], &names[1])))
}

#[pyfunction]
pub fn stream(
    py: Python<'_>,
    data: Source,
    resume: Option<Model>,
    mut options: Options,
) -> PyResult<(Model, Answer)> {
    perform(py, Use::Stream, move |call| {
        let (reading, source) = (options.table_reading()?, data.name());
        let mut request: StreamRequest = options.take()?;
        options.into_params(&mut request.params)?;
        let saved = resume.as_ref().map(Model::checkpoint).transpose()?.cloned();
        let found =
            request.run(&mut open_rows(&data, &reading, call)?, saved, &mut call.context)?;
        let model = Model::of_stream(found.checkpoint.clone());
        let forms = Answer::of(found, |found: &fcm_tasks::stream::StreamResult| found.rows.clone());
        let forms = forms.blocks(|found| {
            vec![Block::Text(found.summary.headline()), Block::Table(found.summary.table())]
        });
        Ok((model, forms.chart(move |found, _| Ok(found.chart(&source).to_svg()))))
    })
}

/// The registry's entries as JSON, or those of one name.
#[pyfunction]
pub fn list_models(name: Option<String>) -> PyResult<Vec<u8>> {
    Ok(guarded(|| to_json(&ListModels { name }.run(&Context::new(&REGISTRY))?))?)
}
