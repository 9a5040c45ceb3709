//! One row's way through a stream.

use fcm_data::argmax;
use fcm_data::numeric::Errors;
use fcm_data::schema::{Case, Field};

use super::{ColumnKind, Encoder, Layout, Stream, Truth, Value};
use crate::{Error, MAX_OUTPUTS, MAX_VALUE, Method, Online, OnlineModel, Prediction, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct LastRow {
    /// Each column as a number or a level's index.
    numbers: Vec<f64>,
    pub(super) inputs: Vec<f64>,
    /// Empty if all are unknown, and otherwise NaN for one that is.
    outputs: Vec<f64>,
    /// The model's own, and that without its class weights.
    pub(super) prediction: Prediction,
    unweighted: Vec<f64>,
    /// With any correction by the last targets.
    pub(super) values: Vec<f64>,
    plain: Prediction,
    pub(super) is_predicted: bool,
    /// Among the layout's columns and targets.
    pub(super) glitch: Option<usize>,
}

/// Whether a row follows the one before, and is to be learned.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Step,
    Pass,
}

/// A model for all the inputs that there are by now.
pub(super) fn start(
    method: &Method,
    layout: &Layout,
    encoder: &Encoder,
    outputs: usize,
) -> Result<OnlineModel> {
    let start = if layout.has_classes { Method::classifier } else { Method::regressor };
    Ok(start(method, encoder.width(), outputs)?.with_indicators(encoder.indicators()))
}

impl Stream {
    /// Predicts a row from its columns' values, and then learns it. A row that is refused changes nothing.
    ///
    /// # Errors
    /// If the row does not fit the layout, has a value that is infinite, or brings one class too many.
    pub fn step<'a>(
        &mut self,
        columns: &[impl Into<Value<'a>> + Copy],
        truth: Truth<'_>,
    ) -> Result<()> {
        let cells = || columns.iter().map(|&cell| cell.into());
        self.check_row(&mut cells(), truth)?;
        if self.encoder.can_grow() {
            cells().enumerate().for_each(|(column, cell)| self.admit(column, cell));
        }
        let has_inputs = self.predict(&mut cells(), Turn::Step)?;
        if let Truth::Class(name) = truth
            && self.class(name).is_none()
        {
            self.add_class(name);
        }
        self.encode(truth);
        if has_inputs && !self.row.0.outputs.is_empty() {
            self.learn(truth)?;
        } else {
            self.follower.iter_mut().for_each(|follower| follower.skip());
        }
        for (column, (cell, &number)) in cells().zip(&self.row.0.numbers).enumerate() {
            let is_trusted = self.row.0.glitch != Some(column);
            self.encoder.record(column, if is_trusted { cell } else { Value::Missing }, number);
        }
        self.remember();
        Ok(())
    }

    /// Predicts a row by the rules alone, and learns nothing. The row still serves later ones as their lags.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn pass<'a>(
        &mut self,
        columns: &[impl Into<Value<'a>> + Copy],
        truth: Truth<'_>,
    ) -> Result<()> {
        let cells = || columns.iter().map(|&cell| cell.into());
        self.check_row(&mut cells(), truth)?;
        self.predict(&mut cells(), Turn::Pass)?;
        self.encode(truth);
        self.remember();
        Ok(())
    }

    /// Predicts a row as [`step`](Self::step) would, and changes nothing else.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn peek<'a>(&mut self, columns: &[impl Into<Value<'a>> + Copy]) -> Result<()> {
        let cells = || columns.iter().map(|&cell| cell.into());
        self.check_row(&mut cells(), Truth::Unknown)?;
        self.predict(&mut cells(), Turn::Step).map(drop)
    }

    fn check_row(
        &mut self,
        cells: &mut dyn ExactSizeIterator<Item = Value<'_>>,
        truth: Truth<'_>,
    ) -> Result<()> {
        (self.row.0.is_predicted, self.row.0.glitch) = (false, None);
        let check_size = |what, expected: usize, found: usize| {
            if expected == found { Ok(()) } else { Err(Error::Shape { what, expected, found }) }
        };
        let check_number = |at: usize, value: f64| match value {
            _ if value.is_infinite() => Err(Error::NotFinite { row: 1, column: at + 1, value }),
            _ if value.abs() > MAX_VALUE => Err(Error::Numerical),
            _ => Ok(()),
        };
        let other_kind = |what: &str| {
            Err(Error::Unsupported(format!("{what} is a text where numbers were, or the reverse")))
        };
        check_size("columns", self.layout.columns.len(), cells.len())?;
        for (at, cell) in cells.enumerate() {
            match (cell, self.encoder.kind(at)) {
                (Value::Number(_), ColumnKind::Category)
                | (Value::Label(_), ColumnKind::Numbers) => {
                    return other_kind(&format!("the value of {:?}", self.layout.columns[at]));
                }
                (Value::Number(number), _) if number.is_nan() => {
                    return Err(Error::NotFinite { row: 1, column: at + 1, value: number });
                }
                (Value::Number(number), _) => check_number(at, number)?,
                _ => {}
            }
        }
        match (truth, self.layout.has_classes) {
            (Truth::Unknown, _) => Ok(()),
            (Truth::Values(values), false) => {
                check_size("targets", self.layout.targets.len(), values.len())?;
                values.iter().enumerate().try_for_each(|(at, &value)| check_number(at, value))
            }
            (Truth::Class(name), true)
                if self.classes.len() >= MAX_OUTPUTS && self.class(name).is_none() =>
            {
                Ok(fcm_data::TooLarge::check("classes", MAX_OUTPUTS + 1, MAX_OUTPUTS)?)
            }
            (Truth::Class(_), true) => Ok(()),
            _ => other_kind("the target"),
        }
    }

    fn case(&self, column: usize) -> Case {
        self.source.schema.fields.get(column).map_or(Case::Ignore, Field::case)
    }

    /// Adds the inputs for a new level, or for a column that starts.
    fn admit(&mut self, column: usize, cell: Value<'_>) {
        for earlier in self.encoder.admit(&self.layout, column, cell, self.case(column)) {
            earlier.into_iter().for_each(|value| self.past.backfill(column, value));
            self.plain.add_column(earlier);
            match &mut self.replay {
                Some(replay) => replay.add_input(earlier.unwrap_or(0.0)),
                None => _ = self.model.add_column(earlier),
            }
        }
    }

    fn add_class(&mut self, name: &str) {
        self.classes.push(name.to_owned());
        self.last.extend((!self.last.is_empty()).then_some(0.0));
        self.model.add_output();
        self.plain.add_output();
        self.replay.iter_mut().for_each(|replay| replay.add_output());
        // A class that a setting names may be still to come.
        _ = self.check_class_names();
    }

    /// Returns whether the row's inputs all have values.
    fn predict(&mut self, cells: &mut dyn Iterator<Item = Value<'_>>, turn: Turn) -> Result<bool> {
        let (mut numbers, mut is_whole) = (std::mem::take(&mut self.row.0.numbers), true);
        numbers.clear();
        for (at, cell) in cells.enumerate() {
            let number = self.encoder.number(at, cell, self.case(at), turn == Turn::Step);
            is_whole &= number.is_some();
            numbers.push(number.unwrap_or(f64::NAN));
        }
        let (row, known) = (&mut self.row.0, self.model.dimensions().inputs);
        row.numbers = numbers;
        let has_inputs =
            is_whole && self.encoder.fill(&self.layout, &self.past, &row.numbers, &mut row.inputs);
        row.is_predicted =
            has_inputs && self.model.predict(&row.inputs[..known], &mut row.prediction)?.is_some();
        if !row.is_predicted {
            return Ok(has_inputs);
        }
        if self.plain.predict(&row.inputs, &mut row.plain)?.is_none() {
            row.plain.values.fill(0.0);
        }
        match self.follower.as_mut().filter(|_| turn == Turn::Step) {
            Some(follower) => {
                let weights = || (0..).map(|class| self.model.class_weight(class).ln());
                row.unweighted.clear();
                row.unweighted.extend(
                    row.prediction
                        .values
                        .iter()
                        .zip(weights())
                        .map(|(score, weight)| score - weight),
                );
                follower.correct(&row.unweighted, &mut row.values);
                row.values.iter_mut().zip(weights()).for_each(|(score, weight)| *score += weight);
            }
            None => row.values.clone_from(&row.prediction.values),
        }
        self.unseen_targets.iter().for_each(|&target| row.values[target] = f64::NAN);
        Ok(true)
    }

    /// Sets the row's outputs.
    fn encode(&mut self, truth: Truth<'_>) {
        let class = if let Truth::Class(name) = truth { self.class(name) } else { None };
        let outputs = &mut self.row.0.outputs;
        outputs.clear();
        match (truth, class) {
            (Truth::Values(known), _) if known.iter().any(|value| !value.is_nan()) => {
                outputs.extend_from_slice(known)
            }
            (_, Some(class)) => {
                outputs.extend((0..self.classes.len()).map(|at| f64::from(at == class)))
            }
            _ => {}
        }
    }

    fn learn(&mut self, truth: Truth<'_>) -> Result<()> {
        // A flood is as rare as a glitch, and a score without it would flatter.
        self.score(truth);
        let (row, known) = (&mut self.row.0, self.model.dimensions().inputs);
        self.model.evolve(&row.inputs[..known], &row.outputs);
        self.plain.evolve(&row.inputs, &row.outputs);
        row.glitch = self.model.glitch().map(|at| match at.checked_sub(known) {
            Some(target) => self.layout.columns.len() + target,
            None => self.encoder.column_of(&self.layout, at),
        });
        self.last_glitch.clear();
        if self.model.glitch().is_some_and(|at| at >= known) {
            let or_last = |(at, &output): (usize, &f64)| match output.is_nan() {
                true => self.last.get(at).copied().unwrap_or(0.0),
                false => output,
            };
            self.last_glitch.extend(row.outputs.iter().enumerate().map(or_last));
            row.outputs.clear();
        }
        if row.glitch.is_some() {
            return Ok(());
        }
        (self.learned, self.lacks_rows) = (self.learned + 1, false);
        self.unseen_targets.retain(|&target| row.outputs[target].is_nan());
        if let Some(follower) = self.follower.as_mut().filter(|_| row.is_predicted) {
            follower.learn(&row.unweighted, &row.outputs);
        }
        if let Some(replay) = &mut self.replay
            && replay.push([&row.inputs, &row.outputs], known, self.learned)
        {
            let mut model = start(&self.method, &self.layout, &self.encoder, row.outputs.len())?;
            replay.teach(&mut model);
            self.model = model;
        }
        Ok(())
    }

    fn score(&mut self, truth: Truth<'_>) {
        let LastRow { outputs, values, plain, is_predicted, .. } = &self.row.0;
        if !is_predicted {
            return;
        }
        self.scored += 1;
        // Where there is no last value, that baseline says what plain RLS does.
        let last = [&self.last_glitch, &self.last].into_iter().find(|last| !last.is_empty());
        let last = last.unwrap_or(&plain.values);
        for (target, errors) in self.errors.iter_mut().enumerate() {
            let add = |errors: &mut Errors, predicted: &[f64]| match truth {
                Truth::Values(known) if known[target].is_nan() || values[target].is_nan() => {}
                Truth::Values(known) => {
                    errors.add(known[target], predicted[target].clamp(-1e140, 1e140))
                }
                _ => errors.add(0.0, f64::from(argmax(predicted) != argmax(outputs))),
            };
            add(&mut errors.model, values);
            add(&mut errors.last_value, last);
            add(&mut errors.rls, &plain.values);
        }
    }

    /// An unknown target enters the past as its prediction, or else as its last value.
    fn remember(&mut self) {
        let LastRow { numbers, outputs, values, is_predicted, .. } = &self.row.0;
        if !outputs.is_empty() {
            self.last.resize(outputs.len(), 0.0);
            let known = self.last.iter_mut().zip(outputs).filter(|(_, output)| !output.is_nan());
            known.for_each(|(last, &output)| *last = output);
        }
        let targets = if outputs.is_empty() && *is_predicted { values } else { &self.last };
        let class = [argmax(targets) as f64];
        let has_targets = !targets.is_empty()
            || self.layout.inputs.iter().all(|input| input.column < numbers.len());
        if has_targets && numbers.iter().all(|number| !number.is_nan()) {
            let targets = if self.layout.has_classes { &class[..] } else { targets };
            let bounded = targets.iter().enumerate().map(|(at, &target)| {
                let is_unknown = *is_predicted && outputs.get(at).is_some_and(|own| own.is_nan());
                let value = if is_unknown { values[at] } else { target };
                if value.is_nan() { 0.0 } else { value.clamp(-MAX_VALUE, MAX_VALUE) }
            });
            let row = numbers.iter().copied().chain(bounded).chain(std::iter::repeat(0.0));
            self.past.push(&self.layout, row.take(self.layout.width()));
        }
    }
}
