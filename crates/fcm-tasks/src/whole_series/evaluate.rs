//! Scores a classifier of whole series beside baselines, on series that it was not fitted to.

use std::collections::HashMap;

use fcm_data::model::{Folds, Targets};
use fcm_data::numeric::Confusion;
use fcm_data::observer::{Watch, part, step};
use fcm_data::params::Params;
use fcm_data::pipeline::{Evaluation, HeldOutRow, Tally, class_indices};
use fcm_data::schema::{Case, Field};
use fcm_data::series::CollectionHints;
use fcm_data::{Error, Labels, Note, Samples, argmax};
use fcm_ml::whole_series::WholeSeries;
use serde::{Deserialize, Serialize};

use super::SeriesFitRequest;
use super::fit::Examples;
use super::reading::SeriesTable;
use crate::evaluate::{Scoreboard, Split, fold_count};
use crate::registry::{AnySeriesEstimator, Kind};
use crate::{About, Context, Registry, Result, TableSource};

const USUAL_BASELINE: &str = "nearest-series";
const MAJORITY: &str = "majority";

/// A classifier of whole series, and how to test it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesEvaluateRequest {
    /// The model, and what it predicts.
    pub training: SeriesFitRequest,
    /// The number of folds, from 2 to 1,000.
    pub folds: Option<usize>,
    /// The models to set beside it and the majority class. By default that is `nearest-series`.
    pub baselines: Vec<String>,
}

/// Series with their classes.
struct Labelled {
    series: Vec<WholeSeries>,
    labels: Vec<usize>,
}

/// Each model's results so far, and last the majority class's.
struct Contest {
    models: Vec<AnySeriesEstimator>,
    /// The training series' classes, and then any that only the test series have.
    classes: Vec<String>,
    known_classes: usize,
    rows: Vec<Vec<HeldOutRow>>,
}

impl SeriesEvaluateRequest {
    /// Tests by cross-validation, or on the series of a `test` table.
    ///
    /// # Errors
    /// As [`SeriesFitRequest::run`], if there are too few series for the folds, or if the test table lacks a column.
    pub fn run(
        &self,
        data: TableSource<'_>,
        test: Option<TableSource<'_>>,
        context: &mut Context<'_>,
    ) -> Result<Scoreboard> {
        let models = self.models(context.registry())?;
        let examples = self.training.read(data, context)?;
        let (summary, classes) = (examples.summary(), examples.layout.classes.clone());
        let rows = vec![Vec::new(); models.len() + 1];
        let mut contest = Contest { models, known_classes: classes.len(), classes, rows };
        let split = match test {
            Some(test) => {
                let test = self.read_test(test, &examples, &mut contest.classes, context)?;
                contest.round(0, &examples.into(), &test, context.watch()).about("data")?;
                Split::Test
            }
            None => {
                let folds = self.folds(&examples)?;
                contest.on_folds(&examples.into(), &folds, context.watch()).about("data")?;
                if self.training.group.is_some() { Split::Grouped } else { Split::Stratified }
            }
        };
        let names = contest.models.iter().map(|model| model.name()).chain([MAJORITY]);
        let names: Vec<_> = names.map(String::from).collect();
        Ok(Scoreboard::new(summary, split, &names, &contest.evaluations(split)))
    }

    /// The chosen one comes first.
    fn models(&self, registry: &Registry) -> Result<Vec<AnySeriesEstimator>> {
        let mut models = vec![self.training.estimator(registry)?];
        let is_usual =
            self.baselines.is_empty() && registry.find(Kind::Series, USUAL_BASELINE).is_ok();
        let names =
            self.baselines.iter().map(String::as_str).chain(is_usual.then_some(USUAL_BASELINE));
        for name in names.filter(|name| *name != MAJORITY) {
            let baseline = registry.series_classifier(name, &Params::new()).about("baseline")?;
            if models.iter().all(|model| model.name() != baseline.name()) {
                models.push(baseline);
            }
        }
        Ok(models)
    }

    fn folds(&self, examples: &Examples) -> Result<Folds> {
        let count = fold_count(self.folds)?;
        let (labels, names) = (examples.labels.clone(), examples.layout.classes.clone());
        let targets = Targets::Classes { labels, names };
        if self.training.group.is_none() {
            return Ok(Folds::stratified(&targets, count, self.training.seed));
        }
        let (members, mut firsts) = (&examples.table.collection.members, HashMap::new());
        let groups = members.iter().enumerate().map(|(at, member)| match &member.group {
            Some(subject) => *firsts.entry(subject).or_insert(at),
            None => at,
        });
        let deal = |firsts: &Targets| Folds::stratified(firsts, count, self.training.seed);
        Ok(Folds::of_groups(&targets, Some(&groups.collect::<Vec<_>>()), deal))
    }

    /// Adds the classes that training did not show.
    fn read_test(
        &self,
        test: TableSource<'_>,
        examples: &Examples,
        classes: &mut Vec<String>,
        context: &mut Context<'_>,
    ) -> Result<Labelled> {
        let hints = examples.layout.hints(&test, &self.training.columns.spelling);
        let hints = CollectionHints { class: Some(examples.table.target.clone()), ..hints };
        let mut table = SeriesTable::read(test, hints, &[], "test", context)?;
        table.keep_examples(context)?;
        let found: Labels =
            table.collection.members.iter().filter_map(|member| member.class.as_deref()).collect();
        let case = examples
            .table
            .collection
            .schema
            .field(&examples.table.target)
            .map_or(Case::Ignore, Field::case);
        let indices = class_indices(classes, found.levels(), case).about("test")?;
        let labels = found.codes().iter().flatten().map(|&code| indices[code as usize]).collect();
        let unseen = classes[examples.layout.classes.len()..].iter().cloned();
        context.notes_about("test", unseen.map(|name| Note::UnseenClass { name }));
        Ok(Labelled { series: table.series, labels })
    }
}

impl From<Examples> for Labelled {
    fn from(examples: Examples) -> Self {
        Self { series: examples.table.series, labels: examples.labels }
    }
}

impl Labelled {
    fn pick(&self, places: &[usize]) -> Self {
        let (series, labels) =
            places.iter().map(|&at| (self.series[at].clone(), self.labels[at])).unzip();
        Self { series, labels }
    }
}

impl Contest {
    fn on_folds(
        &mut self,
        all: &Labelled,
        folds: &Folds,
        watch: Watch<'_>,
    ) -> fcm_data::Result<()> {
        for fold in 0..folds.count() {
            let (training, test) = folds.split(fold);
            if training.iter().all(|&at| all.labels[at] == all.labels[training[0]]) {
                let problem =
                    "there are too few series, or subjects, of each class to cross-validate";
                return Err(Error::Unsupported(problem.into()));
            }
            let watch = &mut step(watch, fold, folds.count());
            self.round(fold, &all.pick(&training), &all.pick(&test), watch)?;
        }
        Ok(())
    }

    /// Fits every model afresh, concepts and scales included.
    fn round(
        &mut self,
        fold: usize,
        training: &Labelled,
        test: &Labelled,
        watch: Watch<'_>,
    ) -> fcm_data::Result<()> {
        let mut all_scores = Vec::new();
        for (at, model) in self.models.iter().enumerate() {
            let watch = &mut step(watch, at, self.models.len());
            let fitted =
                model.fit(&training.series, &training.labels, &mut part(watch, 0.0..0.7))?;
            all_scores.push(fitted.state.scores(&test.series, &mut part(watch, 0.7..1.0))?);
        }
        let mut counts = vec![0.0; self.known_classes];
        training.labels.iter().for_each(|&label| counts[label] += 1.0);
        all_scores
            .push(Samples::from_fn(test.labels.len(), counts.len(), |_, class| counts[class]));
        for (rows, scores) in self.rows.iter_mut().zip(all_scores) {
            rows.extend(scores.rows().zip(&test.labels).map(|(scores, &label)| {
                // A fold may lack the last classes.
                let mut predicted = scores.to_vec();
                predicted.resize(self.known_classes, f64::MIN);
                HeldOutRow { fold, truth: vec![label as f64], predicted }
            }));
        }
        Ok(())
    }

    fn evaluations(self, split: Split) -> Vec<Evaluation> {
        let tally = |rows: &[HeldOutRow]| Tally::Classes {
            names: self.classes.clone(),
            confusion: Confusion::of(rows.iter().map(|row| (row.class(), argmax(&row.predicted)))),
        };
        let evaluation = |rows: Vec<HeldOutRow>| {
            let folds = rows.chunk_by(|a, b| a.fold == b.fold).filter(|_| split != Split::Test);
            let (overall, folds) = (tally(&rows), folds.map(tally).collect());
            Evaluation { overall, folds, rows, has_probabilities: false, notes: Vec::new() }
        };
        self.rows.into_iter().map(evaluation).collect()
    }
}
