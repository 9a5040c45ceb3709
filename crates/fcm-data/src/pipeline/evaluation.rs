use std::collections::HashMap;
use std::ops::ControlFlow;

use super::reading::{as_labels, key};
use super::targets::{labelled_rows, values};
use super::{Pipeline, Task, encoder, find};
use crate::model::{Confusion, Errors, Estimator, Folds, Predictor, Targets};
use crate::{Error, Frame, Result, argmax};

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
    pub notes: Vec<String>,
}

/// Fits a whole pipeline for each fold, and tests it on the rest. `watch` hears of each fold that is
/// done, and may end the work there.
pub fn cross_validate(
    task: &Task<'_>,
    folds: &Folds,
    estimator: &impl Estimator,
    watch: &mut dyn FnMut() -> ControlFlow<()>,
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
        let pipeline = match Pipeline::fit_rows(task, &training, estimator) {
            Err(Error::OneClass(_)) => Err(Error::Unsupported(
                "a fold has one class only; the other classes need more rows".into(),
            )),
            _ if training.len() < 2 => {
                Err(Error::Unsupported("there are too few rows to cross-validate".into()))
            }
            fitted => fitted,
        };
        let (rows, mut own): (Vec<_>, _) =
            (test.iter().map(|&at| task.rows()[at]).collect(), empty.clone());
        pipeline?.0.tally(task.frame(), &rows, &mut [&mut own, &mut all.overall])?;
        all.folds.push(own);
        if watch().is_break() {
            break;
        }
    }
    Ok(all)
}

impl<M: Predictor> Pipeline<M> {
    /// Tests the model on another table, which must have the targets.
    pub fn evaluate(&self, frame: &Frame) -> Result<Evaluation> {
        self.check()?;
        let targets = self.targets.iter().map(|name| Ok(&frame.columns()[find(frame, name)?]));
        let mut notes = Vec::new();
        let rows = labelled_rows(frame, &targets.collect::<Result<Vec<_>>>()?, &mut notes)?;
        let mut overall = match self.classes() {
            Some(names) => {
                Tally::Classes { names: names.to_vec(), confusion: Confusion::default() }
            }
            None => Tally::Values(vec![Errors::default(); self.targets.len()]),
        };
        notes.extend(self.tally(frame, &rows, &mut [&mut overall])?);
        if let Tally::Classes { names, .. } = &overall {
            let unseen = names[self.classes.len()..].iter();
            notes.extend(
                unseen.map(|name| format!("the class {name:?} was not in the training rows")),
            );
        }
        Ok(Evaluation { overall, folds: Vec::new(), notes })
    }

    fn tally(
        &self,
        frame: &Frame,
        rows: &[usize],
        tallies: &mut [&mut Tally],
    ) -> Result<Vec<String>> {
        let encoded = encoder::encode(&self.columns, frame, rows)?;
        let scores = self.model.scores(&encoded.features);
        let targets = self.targets.iter().map(|name| Ok(&frame.columns()[find(frame, name)?]));
        let targets = targets.collect::<Result<Vec<_>>>()?;
        for tally in tallies {
            match tally {
                Tally::Values(errors) => {
                    let pairs = values(frame, &targets, rows)?;
                    for (at, (&truth, &own)) in
                        pairs.values().iter().zip(scores.values()).enumerate()
                    {
                        errors[at % targets.len()].add(truth, own);
                    }
                }
                Tally::Classes { names, confusion } => {
                    let mut known: HashMap<_, _> =
                        names.iter().enumerate().map(|(at, own)| (key(own), at)).collect();
                    let mut index = |name: &String| {
                        *known.entry(key(name)).or_insert_with(|| {
                            names.push(name.clone());
                            names.len() - 1
                        })
                    };
                    let labels = as_labels(&targets[0].values);
                    let [said, truly] = [&self.classes, labels.levels()]
                        .map(|own| own.iter().map(&mut index).collect::<Vec<_>>());
                    if names.len() > 2000 {
                        return Err(Error::TooLarge {
                            what: "classes",
                            found: names.len(),
                            limit: 2000,
                        });
                    }
                    let codes = rows.iter().filter_map(|&row| labels.codes()[row]);
                    codes.zip(scores.rows()).for_each(|(code, own)| {
                        confusion.add(truly[code as usize], said[argmax(own)])
                    });
                }
            }
        }
        Ok(encoded.notes)
    }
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
