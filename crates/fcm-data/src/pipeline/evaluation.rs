use super::targets::{labelled_rows, values};
use super::{Pipeline, Task, encoder};
use crate::model::{Estimator, Folds, Predictor, Targets};
use crate::numeric::{Confusion, Errors};
use crate::observer::{Watch, step, unwatched};
use crate::schema::{Case, Field, LabelIndex, Reading, Spelling};
use crate::{Column, Error, Frame, Note, Result, argmax};

/// With those that only a test table has.
const MOST_CLASSES: usize = 2000;

/// How well predictions matched the truth.
#[derive(Clone, Debug, PartialEq)]
pub enum Tally {
    /// Of a classifier.
    Classes {
        /// The classes, by which the confusion is indexed.
        names: Vec<String>,
        /// The counts.
        confusion: Confusion,
    },
    /// Of a regressor, for each target.
    Values(Vec<Errors>),
}

/// A model's results on rows that it was not fitted to.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// Of all those rows together.
    pub overall: Tally,
    /// Of each fold.
    pub folds: Vec<Tally>,
    /// How a test table's odd rows were treated.
    pub notes: Vec<Note>,
}

/// Fits a whole pipeline for each fold, and tests it on the rest.
///
/// # Errors
/// Those of the estimator, and [`Error::Unsupported`] if a fold is left with one class or one row.
pub fn cross_validate(
    task: &Task,
    folds: &Folds,
    estimator: &impl Estimator,
) -> Result<Evaluation> {
    cross_validate_watched(task, folds, estimator, unwatched())
}

/// As [`cross_validate`], with an observer.
///
/// # Errors
/// Also [`Error::Cancelled`].
pub fn cross_validate_watched(
    task: &Task,
    folds: &Folds,
    estimator: &impl Estimator,
    watch: Watch<'_>,
) -> Result<Evaluation> {
    let empty = Tally::empty(task.targets());
    let mut all = Evaluation { overall: empty.clone(), folds: Vec::new(), notes: Vec::new() };
    for fold in 0..folds.count() {
        let (training, test) = folds.split(fold);
        crate::error::check_len(
            "rows in the folds",
            task.rows().len(),
            training.len() + test.len(),
        )?;
        let watch = &mut step(watch, fold, folds.count());
        let pipeline = match Pipeline::fit_rows(task, &training, estimator, watch) {
            Err(Error::OneClass(_)) => Err(Error::Unsupported(
                "a fold has one class only; the other classes need more rows".into(),
            )),
            _ if training.len() < 2 => {
                Err(Error::Unsupported("there are too few rows to cross-validate".into()))
            }
            fitted => fitted,
        };
        let rows: Vec<_> = test.iter().map(|&at| task.rows()[at]).collect();
        let mut of_fold = empty.clone();
        pipeline?.0.tally(task.frame(), &rows, &mut [&mut of_fold, &mut all.overall])?;
        all.folds.push(of_fold);
    }
    Ok(all)
}

impl<M: Predictor> Pipeline<M> {
    /// Tests the model on another table, which must have the targets.
    ///
    /// # Errors
    /// Those of [`encode`](Self::encode), and [`Error::Empty`] if no row has a target.
    pub fn evaluate(&self, frame: &Frame) -> Result<Evaluation> {
        self.evaluate_spelt(frame, &Spelling::default())
    }

    /// As [`evaluate`](Self::evaluate), for a table of which more is known.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate).
    pub fn evaluate_spelt(&self, frame: &Frame, spelling: &Spelling) -> Result<Evaluation> {
        self.check()?;
        let mut schema = self.schema().into_owned();
        // A test table may have classes that are no numbers, though all in training were.
        for field in
            schema.fields.iter_mut().skip(self.columns.len()).filter(|_| self.classes().is_some())
        {
            field.notation = crate::schema::Notation::Label(field.case());
        }
        let Reading { frame, mut notes } = schema.read(frame, spelling)?;
        let frame = &frame;
        let rows = labelled_rows(frame, &self.target_columns(frame)?, &mut notes)?;
        let mut overall = match self.classes() {
            Some(names) => {
                Tally::Classes { names: names.to_vec(), confusion: Confusion::default() }
            }
            None => Tally::Values(vec![Errors::default(); self.targets.len()]),
        };
        notes.extend(self.tally(frame, &rows, &mut [&mut overall])?);
        if let Tally::Classes { names, .. } = &overall {
            let unseen = names[self.classes.len()..].iter();
            notes.extend(unseen.map(|name| Note::UnseenClass { name: name.clone() }));
        }
        notes.extend(schema.far_values(frame));
        Ok(Evaluation { overall, folds: Vec::new(), notes })
    }

    fn target_columns<'a>(&self, frame: &'a Frame) -> Result<Vec<&'a Column>> {
        self.targets.iter().map(|name| frame.column(name)).collect()
    }

    fn tally(
        &self,
        frame: &Frame,
        rows: &[usize],
        tallies: &mut [&mut Tally],
    ) -> Result<Vec<Note>> {
        let (features, notes) = encoder::encode(&self.columns, &self.schema, frame, rows)?;
        let (scores, targets) = (self.model.predict(&features)?, self.target_columns(frame)?);
        for tally in tallies {
            match tally {
                Tally::Values(errors) => {
                    let pairs = values(frame, &targets, rows)?;
                    for (at, (&truth, &score)) in
                        pairs.values().iter().zip(scores.values()).enumerate()
                    {
                        errors[at % targets.len()].add(truth, score);
                    }
                }
                Tally::Classes { names, confusion } => {
                    let case =
                        self.schema.field(&self.targets[0]).map_or(Case::Ignore, Field::case);
                    let labels = targets[0].values.as_labels();
                    let predicted = class_indices(names, &self.classes, case)?;
                    let actual = class_indices(names, labels.levels(), case)?;
                    let codes = rows.iter().filter_map(|&row| labels.codes()[row]);
                    codes.zip(scores.rows()).for_each(|(code, scores)| {
                        confusion.add(actual[code as usize], predicted[argmax(scores)])
                    });
                }
            }
        }
        Ok(notes)
    }
}

/// Each label's index among `names`, to which a new one is added.
fn class_indices(names: &mut Vec<String>, labels: &[String], case: Case) -> Result<Vec<usize>> {
    crate::TooLarge::check("classes", labels.len(), MOST_CLASSES)?;
    let (known, mut new) =
        (LabelIndex::new(names.iter().map(String::as_str), case), std::collections::HashMap::new());
    let index = |label: &String| {
        known.find(label).unwrap_or_else(|| {
            *new.entry(case.key(label)).or_insert_with(|| {
                names.push(label.clone());
                names.len() - 1
            })
        })
    };
    Ok(labels.iter().map(index).collect())
}

impl Tally {
    fn empty(targets: &Targets) -> Self {
        match targets {
            Targets::Classes { names, .. } => {
                Self::Classes { names: names.clone(), confusion: Confusion::default() }
            }
            Targets::Values(values) => Self::Values(vec![Errors::default(); values.width()]),
        }
    }
}
