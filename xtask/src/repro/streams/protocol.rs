//! The streams' data, and how a learner is scored on it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fcm_data::numeric::Errors;
use fcm_data::{Samples, Scaler, argmax};
use fcm_efs::{Method, Online, Prediction};
use fcm_io::{FrameReader, Input};

use crate::repro::numbers;

/// Rows of inputs and then one target.
pub struct Case {
    pub training: Samples,
    /// Predicted by the frozen model. Without them, each training row is predicted and then learned.
    pub test: Option<Samples>,
    /// The input that is the target's last value.
    pub last: Option<usize>,
    /// The first rows, whose errors do not count.
    pub unscored: usize,
}

/// Whether a learner scales the data, as on the command line, or takes it raw, as in its paper.
#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    Scaled,
    Raw,
}

/// How a learner does on a case.
pub struct Score {
    pub errors: Errors,
    /// How many it ends with.
    pub rules: usize,
}

impl Case {
    pub fn mackey_glass() -> Result<Self> {
        let all = numbers(&path("MackeyGlass.xlsx")?)?;
        Ok(Self {
            training: part(&all, 0..3000),
            test: Some(part(&all, 4800..5300)),
            last: Some(0),
            unscored: 0,
        })
    }

    pub fn ailerons() -> Result<Self> {
        let [training, test] =
            ["train", "test"].map(|part| numbers(&path(&format!("deltaailerons_{part}"))?));
        Ok(Self { training: training?, test: Some(test?), last: None, unscored: 0 })
    }

    /// The closes from 1950 to 12 March 2009.
    pub fn sp500() -> Result<Self> {
        let closes = column("SP500.csv", "Close")?;
        Ok(Self {
            training: Samples::from_fn(14_893 - 5, 6, |row, at| closes[row + at]),
            test: None,
            last: Some(4),
            unscored: 0,
        })
    }

    /// Box and Jenkins's: the CO2 from its last value and the gas rate four steps back. The error is in shares of
    /// the range, as the papers give it; the learners scale the columns themselves.
    pub fn gas_furnace() -> Result<Self> {
        let series = numbers(&path("gas-furnace.csv")?)?;
        let series = Scaler::min_max(&series, [0.0, 1.0]).scaled(&series);
        let cells =
            |row: usize| [series.row(row + 2)[0], series.row(row + 5)[1], series.row(row + 6)[1]];
        let all = Samples::from_fn(290, 3, |row, at| cells(row)[at]);
        Ok(Self {
            training: part(&all, 0..200),
            test: Some(part(&all, 200..290)),
            last: Some(1),
            unscored: 0,
        })
    }

    /// A nonlinear plant of the second order, driven by a sine.
    pub fn plant() -> Self {
        let mut outputs = vec![0.0; 2];
        let drive = |step: usize| (std::f64::consts::TAU * step as f64 / 25.0).sin();
        for step in 0..5200 {
            let (before, last): (f64, f64) = (outputs[step], outputs[step + 1]);
            outputs.push(
                last * before * (last - 0.5) / (1.0 + last * last + before * before)
                    + drive(step + 1),
            );
        }
        let cells = |row: usize| [outputs[row + 1], outputs[row], drive(row + 1), outputs[row + 2]];
        let all = Samples::from_fn(5200, 4, |row, at| cells(row)[at]);
        Self {
            training: part(&all, 0..5000),
            test: Some(part(&all, 5000..5200)),
            last: Some(0),
            unscored: 0,
        }
    }

    /// 5,284 days up to 2020, and the 252 of 2021.
    pub fn stock(name: &str) -> Result<Self> {
        let prices =
            ["High", "Low", "Open", "Close"].map(|price| column(&format!("{name}.csv"), price));
        let prices = prices.into_iter().collect::<Result<Vec<_>>>()?;
        // The file is adjusted for a later split.
        let factor = if name == "WMT" { 3.0 } else { 1.0 };
        let all =
            Samples::from_fn(5283 + 252, 5, |row, at| factor * prices[at.min(3)][row + at / 4]);
        Ok(Self {
            training: part(&all, 0..5283),
            test: Some(part(&all, 5283..all.len())),
            last: Some(3),
            unscored: 0,
        })
    }

    /// The same, when learning begins so many rows later.
    pub fn without_first(&self, rows: usize) -> Self {
        let training = part(&self.training, rows..self.training.len());
        Self { training, test: self.test.clone(), ..*self }
    }

    pub fn inputs(&self) -> usize {
        self.training.width() - 1
    }

    pub fn last_value(&self) -> Option<Errors> {
        let (rows, last) = (self.test.as_ref().unwrap_or(&self.training).rows(), self.last?);
        Some(Errors::of(
            rows.skip(usize::from(self.test.is_none())).map(|row| (row[self.inputs()], row[last])),
        ))
    }

    pub fn score(&self, method: &Method, data: Data) -> Result<Score> {
        match data {
            Data::Raw if self.test.is_some() => {
                self.follow(method.fit_rows(&self.training, self.inputs())?, false)
            }
            Data::Raw => self.follow(method.start(self.inputs(), 1)?, true),
            Data::Scaled => self.follow(method.regressor(self.inputs(), 1)?, true),
        }
    }

    /// A model that is new first learns the training rows.
    pub fn follow(&self, mut model: impl Online, is_new: bool) -> Result<Score> {
        let (mut errors, mut prediction) = (Errors::default(), Prediction::default());
        let training = self.training.rows().filter(|_| is_new).map(|row| (row, true));
        let test = self.test.iter().flat_map(Samples::rows).map(|row| (row, false));
        for (at, (row, is_learned)) in training.chain(test).enumerate() {
            let (inputs, target) = row.split_at(self.inputs());
            if (!is_learned || self.test.is_none()) && model.rule_count() > 0 && at >= self.unscored
            {
                errors.add(
                    target[0],
                    model.predict(inputs, &mut prediction)?.context("no rule fired")?[0],
                );
            }
            if is_learned {
                model.learn(inputs, target)?;
            }
        }
        Ok(Score { errors, rules: model.rule_count() })
    }
}

/// Electricity and Weather, whose last column is 0 or 1.
pub fn labelled() -> Result<[Samples; 2]> {
    Ok([numbers(&path("elec.csv")?)?, numbers(&path("weather.csv")?)?])
}

/// The share of all rows but the first that are predicted rightly before they are learned, and the rules.
pub fn accuracy(method: &Method, rows: &Samples) -> Result<[f64; 2]> {
    let inputs = rows.width() - 1;
    let (mut model, mut prediction, mut right) =
        (method.classifier(inputs, 2)?, Prediction::default(), 0.0);
    for (row, label) in rows.rows().map(|row| (&row[..inputs], row[inputs])) {
        right += f64::from(
            model
                .predict(row, &mut prediction)?
                .is_some_and(|scores| argmax(scores) as f64 == label),
        );
        model.learn(row, &[1.0 - label, label])?;
    }
    Ok([right / (rows.len() - 1) as f64, model.rule_count() as f64])
}

fn path(name: &str) -> Result<PathBuf> {
    let name = format!("streams/{name}");
    Ok(crate::fetch::run(&name)?.join(name))
}

fn column(file: &str, name: &str) -> Result<Vec<f64>> {
    let reader = FrameReader::open(Input::open(&path(file)?)?, None)?;
    let at = reader.find(name)?;
    Ok(reader.read()?.frame.columns()[at].values.numbers().context("prices are numbers")?.to_vec())
}

fn part(all: &Samples, rows: std::ops::Range<usize>) -> Samples {
    all.pick(&rows.collect::<Vec<_>>())
}
