use super::labels::indicators;
use super::targets::{labelled_rows, values};
use super::{Pipeline, Task};
use crate::model::{Estimator, Folds, HeldOutErrors, Predictor, Targets};
use crate::numeric::{Confusion, Errors};
use crate::observer::{Watch, step, unwatched};
use crate::schema::{Case, Field, LabelIndex, Reading, Spelling};
use crate::{Column, Error, Frame, Note, Result, Samples, argmax};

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
    /// Of a regressor, for each target. Labels count as 0 and 1.
    Values(Vec<Errors>),
}

/// A model's results on rows that it was not fitted to.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// Of all those rows together.
    pub overall: Tally,
    /// Of each fold.
    pub folds: Vec<Tally>,
    /// Each of those rows, fold after fold.
    pub rows: Vec<HeldOutRow>,
    /// Whether a classifier's predictions are probabilities, and not just scores.
    pub has_probabilities: bool,
    /// What the model could not see, and how a test table's odd rows were treated.
    pub notes: Vec<Note>,
}

/// What a model made of one row that it was not fitted to.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOutRow {
    /// The fold that held it out. A test table is fold 0.
    pub fold: usize,
    /// Each target's value or, alone, the index of its class.
    pub truth: Vec<f64>,
    /// A value for each target, or a probability or score for each class that the model may have known.
    pub predicted: Vec<f64>,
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
    let mut all = Evaluation::of_none(empty.clone());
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
        let (pipeline, _) = pipeline?;
        all.folds.push(empty.clone());
        pipeline.tally(task.frame(), &rows, &mut all)?;
        if fold == 0 {
            all.notes = pipeline.notes();
        }
    }
    Ok(all)
}

impl<M: Predictor> Pipeline<M> {
    /// Gives a regressor intervals, from a cross-validation of its estimator on its training rows.
    pub fn keep_errors(&mut self, validation: &Evaluation) {
        let pairs = |at: usize| {
            validation
                .rows
                .iter()
                .filter_map(move |row| Some((*row.truth.get(at)?, *row.predicted.get(at)?)))
        };
        let targets = 0..if self.classes.is_empty() { self.targets.len() } else { 0 };
        self.errors = targets.map(|at| HeldOutErrors::of(pairs(at).collect())).collect();
    }

    /// Tests the model on another table, which must have the targets.
    ///
    /// # Errors
    /// Those of [`read`](Self::read), and [`Error::Empty`] if no row has a target.
    pub fn evaluate(&self, frame: &Frame) -> Result<Evaluation> {
        self.evaluate_spelt(frame, &Spelling::default())
    }

    /// As [`evaluate`](Self::evaluate), for a table of which more is known.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate).
    pub fn evaluate_spelt(&self, frame: &Frame, spelling: &Spelling) -> Result<Evaluation> {
        self.check()?;
        let Reading { frame, mut notes } = self.read_with_targets(frame, spelling)?;
        let frame = &frame;
        let rows = labelled_rows(frame, &self.target_columns(frame)?, &mut notes)?;
        let overall = match self.classes() {
            Some(names) => {
                Tally::Classes { names: names.to_vec(), confusion: Confusion::default() }
            }
            None => Tally::Values(vec![Errors::default(); self.targets.len()]),
        };
        let mut all = Evaluation::of_none(overall);
        let cells = self.tally(frame, &rows, &mut all)?;
        notes.extend(self.notes().into_iter().chain(self.odd_cells(frame, &rows, &cells)?));
        if let Tally::Classes { names, .. } = &all.overall {
            let unseen = names[self.classes.len()..].iter();
            notes.extend(unseen.map(|name| Note::UnseenClass { name: name.clone() }));
        }
        notes.extend(self.schema().far_values(frame));
        Ok(Evaluation { notes, ..all })
    }

    /// The rows of another table that have every target, as the model's features and then its outputs, for a
    /// model that learns on. A class is 1 in its own output, and 0 in the others.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate), and for a class that training did not show.
    pub fn further_rows(&self, frame: &Frame, spelling: &Spelling) -> Result<Samples> {
        let Reading { frame, mut notes } = self.read_with_targets(frame, spelling)?;
        let targets = self.target_columns(&frame)?;
        let rows = labelled_rows(&frame, &targets, &mut notes)?;
        let outputs = match self.classes() {
            None => self.target_values(&frame, &targets, &rows)?,
            Some(classes) => {
                let case = self.schema().fields[self.columns.len()].case();
                let index = LabelIndex::new(classes.iter().map(String::as_str), case);
                let class = |&row: &usize| {
                    let name = targets[0].values.text(row);
                    let unknown = || {
                        format!(
                            "the model was fitted without the class {name:?}, and cannot add it"
                        )
                    };
                    index.find(&name).ok_or_else(|| Error::Unsupported(unknown()))
                };
                let labels = rows.iter().map(class).collect::<Result<Vec<_>>>()?;
                Samples::from_fn(rows.len(), classes.len(), |row, at| f64::from(labels[row] == at))
            }
        };
        let features = self.features_in(&frame, &rows)?;
        Ok(Samples::from_fn(rows.len(), features.width() + outputs.width(), |row, at| {
            features
                .row(row)
                .get(at)
                .copied()
                .unwrap_or_else(|| outputs.row(row)[at - features.width()])
        }))
    }

    fn read_with_targets(&self, frame: &Frame, spelling: &Spelling) -> Result<Reading> {
        let mut schema = self.schema().into_owned();
        // A test table may have classes that are no numbers, though all in training were.
        let are_texts = self.classes().is_some() || self.answers().is_some();
        for field in schema.fields.iter_mut().skip(self.columns.len()).filter(|_| are_texts) {
            field.notation = crate::schema::Notation::Label(field.case());
        }
        schema.read(frame, spelling)
    }

    fn target_columns<'a>(&self, frame: &'a Frame) -> Result<Vec<&'a Column>> {
        self.targets.iter().map(|name| frame.column(name)).collect()
    }

    fn target_values(&self, frame: &Frame, columns: &[&Column], rows: &[usize]) -> Result<Samples> {
        match self.answers() {
            Some(_) => indicators(frame, columns, rows),
            None => values(frame, columns, rows),
        }
    }

    /// Adds some rows to an evaluation and to its last fold, and gives their cells.
    fn tally(&self, frame: &Frame, rows: &[usize], all: &mut Evaluation) -> Result<Samples> {
        let (cells, targets) = (self.cells(frame, rows)?, self.target_columns(frame)?);
        let (predicted, fold) = (self.predict(&cells)?, all.folds.len().saturating_sub(1));
        let held_out: Vec<_> = match &mut all.overall {
            Tally::Values(_) => {
                let truths = self.target_values(frame, &targets, rows)?;
                let row = |(truth, scores): (&[f64], &[f64])| HeldOutRow {
                    fold,
                    truth: truth.into(),
                    predicted: scores.into(),
                };
                truths.rows().zip(predicted.scores.rows()).map(row).collect()
            }
            Tally::Classes { names, .. } => {
                let case = self.schema.field(&self.targets[0]).map_or(Case::Ignore, Field::case);
                let (labels, width) = (targets[0].values.as_labels(), names.len());
                let known = class_indices(names, &self.classes, case)?;
                let actual = class_indices(names, labels.levels(), case)?;
                // A tree's or a vote's scores are shares, though it does not call them probabilities.
                let are_shares = |row: &[f64]| {
                    row.iter().all(|&score| score >= 0.0)
                        && (row.iter().sum::<f64>() - 1.0).abs() < 1e-9
                };
                let has_probabilities = predicted.ranking().rows().all(are_shares);
                all.has_probabilities &= has_probabilities;
                let row = |(code, scores): (u32, &[f64])| {
                    let mut predicted = vec![if has_probabilities { 0.0 } else { f64::MIN }; width];
                    known.iter().zip(scores).for_each(|(&class, &score)| predicted[class] = score);
                    HeldOutRow { fold, truth: vec![actual[code as usize] as f64], predicted }
                };
                let codes = rows.iter().filter_map(|&row| labels.codes()[row]);
                codes.zip(predicted.ranking().rows()).map(row).collect()
            }
        };
        for tally in [&mut all.overall].into_iter().chain(all.folds.last_mut()) {
            held_out.iter().for_each(|row| tally.add(row));
        }
        all.rows.extend(held_out);
        Ok(cells)
    }
}

impl Evaluation {
    fn of_none(overall: Tally) -> Self {
        let has_probabilities = matches!(overall, Tally::Classes { .. });
        Self { overall, folds: Vec::new(), rows: Vec::new(), has_probabilities, notes: Vec::new() }
    }
}

impl HeldOutRow {
    /// The index of its class.
    pub fn class(&self) -> usize {
        self.truth[0] as usize
    }
}

/// Each label's index among `names`, to which a new one is added.
///
/// # Errors
/// If there are more than 2,000 labels.
pub fn class_indices(names: &mut Vec<String>, labels: &[String], case: Case) -> Result<Vec<usize>> {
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
    fn add(&mut self, row: &HeldOutRow) {
        match self {
            Self::Classes { confusion, .. } => confusion.add(row.class(), argmax(&row.predicted)),
            Self::Values(errors) => {
                let pairs = row.truth.iter().zip(&row.predicted);
                errors
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(errors, (&truth, &score))| errors.add(truth, score));
            }
        }
    }

    fn empty(targets: &Targets) -> Self {
        match targets {
            Targets::Classes { names, .. } => {
                Self::Classes { names: names.clone(), confusion: Confusion::default() }
            }
            Targets::Values(values) => Self::Values(vec![Errors::default(); values.width()]),
        }
    }
}
