//! Predicts each row of a stream and then learns it, beside two baselines.
//!
//! ```
//! use fcm_efs::Method;
//! use fcm_efs::stream::{Layout, Stream, Truth};
//!
//! let layout = Layout::new(vec!["Flow".into()], vec!["Level".into()]);
//! let mut stream = Stream::new(layout, &Method::default())?;
//! for flow in (0..100).map(|row| f64::from(row % 7)) {
//!     stream.step(&[flow], Truth::Values(&[2.0 * flow]))?;
//! }
//! stream.step(&[2.5], Truth::Unknown)?;
//! assert!((stream.prediction().unwrap()[0] - 5.0).abs() < 0.01);
//! # Ok::<(), fcm_efs::Error>(())
//! ```

mod comparison;
mod layout;
mod trace;

pub use comparison::Comparison;
use fcm_data::argmax;
use fcm_data::numeric::Errors;
use fcm_data::resume::Ledger;
use fcm_data::schema::{Schema, loose_key};
use layout::Past;
pub use layout::{Lagged, Layout, MAX_LAG};
use serde::{Deserialize, Serialize};
pub use trace::Trace;

use crate::inference::RuleBase;
use crate::learners::{Linear, LinearModel};
use crate::online::check;
use crate::vector::Scratch;
use crate::{
    Dimensions, Error, MAX_OUTPUTS, Method, Online, OnlineMethod, OnlineModel, Prediction, Result,
    Scaled,
};

/// A model with its columns, recent rows and running errors. Saving and loading it changes no later bit.
///
/// It is loaded as a `Stream<Box<RawValue>>`, whose model [`Method::load`] reads and [`with_model`](Self::with_model)
/// puts back.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stream<M = OnlineModel> {
    layout: Layout,
    #[serde(default, skip_serializing_if = "Source::is_unknown")]
    source: Source,
    /// Each as it was first spelt.
    classes: Vec<String>,
    past: Past,
    /// The outputs of the last row that had a target.
    last: Vec<f64>,
    learned: u64,
    scored: u64,
    /// For each target. A wrong class is an error of 1.
    errors: Vec<Comparison<Errors>>,
    model: M,
    plain: Scaled<LinearModel>,
    #[serde(skip)]
    row: Scratch<LastRow>,
}

/// What a stream knows of the table that its rows come from. Its caller keeps that up to date.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// How the layout's columns and targets are written, and then any time. It may be empty.
    pub schema: Schema,
    /// The rows that it has learned.
    pub ledger: Ledger,
}

impl Source {
    fn is_unknown(&self) -> bool {
        self.schema.is_empty() && self.ledger.is_empty()
    }
}

/// What is known of a row's targets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truth<'a> {
    /// Nothing: the row is predicted, and not learned.
    Unknown,
    /// A number for each.
    Values(&'a [f64]),
    /// A class, which may be new. Spaces do not count, nor does letter case unless the schema says so.
    Class(&'a str),
}

#[derive(Clone, Debug, Default)]
struct LastRow {
    inputs: Vec<f64>,
    outputs: Vec<f64>,
    prediction: Prediction,
    plain: Prediction,
    is_predicted: bool,
    glitch: Option<usize>,
}

impl<M> Stream<M> {
    /// The model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The same stream around another form of its model, to save or to load it.
    pub fn with_model<N>(&self, model: N) -> Stream<N> {
        Stream {
            layout: self.layout.clone(),
            source: self.source.clone(),
            classes: self.classes.clone(),
            past: self.past.clone(),
            last: self.last.clone(),
            learned: self.learned,
            scored: self.scored,
            errors: self.errors.clone(),
            plain: self.plain.clone(),
            row: Scratch::default(),
            model,
        }
    }
}

impl Stream {
    /// A stream that has seen no row.
    ///
    /// # Errors
    /// If the layout makes no sense, or the method cannot start on it.
    pub fn new(layout: Layout, method: &Method) -> Result<Self> {
        layout.check()?;
        let (inputs, targets) = (layout.inputs.len(), layout.targets.len());
        let plain = |outputs| Linear::default().start(inputs, outputs);
        let (model, plain) = match layout.has_classes {
            true => (method.classifier(inputs, 0)?, Scaled::classifier(plain(0)?)),
            false => (method.regressor(inputs, targets)?, Scaled::regressor(plain(targets)?)),
        };
        Ok(Self {
            model,
            plain,
            errors: vec![Default::default(); layout.targets.len()],
            source: Source::default(),
            classes: Vec::new(),
            past: Past::default(),
            last: Vec::new(),
            learned: 0,
            scored: 0,
            row: Scratch::default(),
            layout,
        })
    }

    /// Refuses a stream whose parts do not fit each other. Call it on one that was loaded.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn check(&self) -> Result<()> {
        let dimensions = Dimensions::new(self.layout.inputs.len(), self.output_names().len());
        let fits = |model: &dyn Online| model.is_consistent() && model.dimensions() == dimensions;
        let is_consistent = self.layout.check().is_ok()
            && fits(&self.model)
            && fits(&self.plain)
            && (self.source.schema.is_empty()
                || self.source.schema.fields.len() >= self.layout.width())
            && self.past.fits(&self.layout)
            && self.learned.max(self.scored) < u64::MAX / 2
            && self.errors.len() == self.layout.targets.len()
            && [0, dimensions.outputs].contains(&self.last.len());
        if is_consistent { Ok(()) } else { Err(Error::Damaged) }
    }

    /// Predicts a row from its columns' values, and then learns it. A row that is refused changes nothing.
    ///
    /// # Errors
    /// If the row does not fit the layout, has a value that is not finite, or brings one class too many.
    pub fn step(&mut self, columns: &[f64], truth: Truth<'_>) -> Result<()> {
        let has_inputs = self.check_and_predict(columns, truth)?;
        if let Truth::Class(name) = truth
            && self.class(name).is_none()
        {
            self.classes.push(name.to_owned());
            self.last.extend((!self.last.is_empty()).then_some(0.0));
            self.model.add_output();
            self.plain.add_output();
        }
        self.encode(truth);
        if truth != Truth::Unknown && has_inputs {
            let LastRow { inputs, outputs, glitch, .. } = &mut self.row.0;
            self.model.learn(inputs, outputs)?;
            self.plain.learn(inputs, outputs)?;
            *glitch = self.model.glitch();
            let is_in_target = glitch.is_some_and(|column| column >= inputs.len());
            self.learned += u64::from(glitch.is_none());
            // A flood is as rare as a glitch, and a score without it would flatter.
            self.score();
            if is_in_target {
                self.row.0.outputs.clear();
            }
        }
        self.remember(columns);
        Ok(())
    }

    /// Predicts a row and learns nothing. The row still serves later ones as their past.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn pass(&mut self, columns: &[f64], truth: Truth<'_>) -> Result<()> {
        self.check_and_predict(columns, truth)?;
        self.encode(truth);
        self.remember(columns);
        Ok(())
    }

    /// Forgets the recent rows, before rows that do not follow them.
    pub fn interrupt(&mut self) {
        (self.past, self.last) = Default::default();
    }

    /// The values, or the classes' scores, that were predicted for the last row. `None` if it was refused,
    /// or came before the model or the lags were ready.
    pub fn prediction(&self) -> Option<&[f64]> {
        self.row.0.is_predicted.then_some(&self.row.0.prediction.values)
    }

    /// The class that was predicted for the last row.
    pub fn predicted_class(&self) -> Option<&str> {
        self.classes.get(argmax(self.prediction()?)).map(String::as_str)
    }

    /// If the last row was not learned for a glitch, the name of that input or target.
    pub fn glitch(&self) -> Option<String> {
        self.row.0.glitch.and_then(|at| {
            self.layout.input_names().iter().chain(&self.layout.targets).nth(at).cloned()
        })
    }

    /// The model's inputs for the last row, if it was predicted.
    pub fn inputs(&self) -> Option<&[f64]> {
        self.row.0.is_predicted.then_some(&self.row.0.inputs)
    }

    /// For each target, the errors so far. For classes,
    /// the mean absolute error is the share that were wrong.
    pub fn errors(&self) -> &[Comparison<Errors>] {
        &self.errors
    }

    /// How many rows it has learned.
    pub fn learned(&self) -> u64 {
        self.learned
    }

    /// How many rows its errors count.
    pub fn scored(&self) -> u64 {
        self.scored
    }

    /// Its columns.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// What it knows of the table that its rows come from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The same, to bring up to date.
    pub fn source_mut(&mut self) -> &mut Source {
        &mut self.source
    }

    /// The name of each class, or of each target.
    pub fn output_names(&self) -> &[String] {
        if self.layout.has_classes { &self.classes } else { &self.layout.targets }
    }

    /// The model's rules, in the columns' names and units.
    pub fn rules(&self) -> RuleBase {
        let target = self.layout.targets.first().filter(|_| self.layout.has_classes);
        self.model.rules().named(
            &self.layout.input_names(),
            self.output_names(),
            target.map(String::as_str),
        )
    }

    /// Checks a row and predicts it. Returns whether its inputs all have values.
    fn check_and_predict(&mut self, columns: &[f64], truth: Truth<'_>) -> Result<bool> {
        (self.row.0.is_predicted, self.row.0.glitch) = (false, None);
        check("columns", self.layout.columns.len(), columns)?;
        match (truth, self.layout.has_classes) {
            (Truth::Unknown, _) => {}
            (Truth::Values(values), false) => check("targets", self.layout.targets.len(), values)?,
            (Truth::Class(name), true)
                if self.classes.len() >= MAX_OUTPUTS && self.class(name).is_none() =>
            {
                fcm_data::TooLarge::check("classes", MAX_OUTPUTS + 1, MAX_OUTPUTS)?;
            }
            (Truth::Class(_), true) => {}
            _ => return Err(Error::Unsupported("the target is of the other kind".into())),
        }
        let LastRow { inputs, prediction, plain, is_predicted, .. } = &mut self.row.0;
        let has_inputs = self.past.fill(&self.layout, columns, inputs);
        *is_predicted = has_inputs
            && self.model.predict(inputs, prediction)?.is_some()
            && self.plain.predict(inputs, plain)?.is_some();
        Ok(has_inputs)
    }

    /// The number of a class that it has seen.
    pub fn class(&self, name: &str) -> Option<usize> {
        self.classes.iter().position(|class| class == name).or_else(|| {
            let field = self.source.schema.fields.get(self.layout.columns.len());
            let key = |label: &str| {
                field.map_or_else(|| loose_key(label), |field| field.case().key(label))
            };
            let wanted = key(name);
            self.classes.iter().position(|class| key(class) == wanted)
        })
    }

    /// Sets the row's outputs, which stay empty if they are unknown.
    fn encode(&mut self, truth: Truth<'_>) {
        let class = if let Truth::Class(name) = truth { self.class(name) } else { None };
        let outputs = &mut self.row.0.outputs;
        outputs.clear();
        outputs.extend(
            class
                .iter()
                .flat_map(|&class| (0..self.classes.len()).map(move |at| f64::from(at == class))),
        );
        if let Truth::Values(values) = truth {
            outputs.extend_from_slice(values);
        }
    }

    fn score(&mut self) {
        let LastRow { outputs, prediction, plain, is_predicted, .. } = &self.row.0;
        if !is_predicted || self.last.is_empty() {
            return;
        }
        self.scored += 1;
        for (target, errors) in self.errors.iter_mut().enumerate() {
            let add = |errors: &mut Errors, predicted: &[f64]| match self.layout.has_classes {
                true => errors.add(0.0, f64::from(argmax(predicted) != argmax(outputs))),
                false => errors.add(outputs[target], predicted[target].clamp(-1e140, 1e140)),
            };
            add(&mut errors.model, &prediction.values);
            add(&mut errors.last_value, &self.last);
            add(&mut errors.rls, &plain.values);
        }
    }

    /// An unknown target enters the past as its prediction, or else as its last value.
    fn remember(&mut self, columns: &[f64]) {
        let LastRow { outputs, prediction, is_predicted, .. } = &self.row.0;
        if !outputs.is_empty() {
            self.last.clone_from(outputs);
        }
        let targets =
            if outputs.is_empty() && *is_predicted { &prediction.values } else { &self.last };
        let class = [argmax(targets) as f64];
        if !targets.is_empty()
            || self.layout.inputs.iter().all(|input| input.column < columns.len())
        {
            let targets = if self.layout.has_classes { &class[..] } else { targets };
            let bounded =
                targets.iter().map(|target| target.clamp(-crate::MAX_VALUE, crate::MAX_VALUE));
            let row = columns.iter().copied().chain(bounded).chain(std::iter::repeat(0.0));
            self.past.push(&self.layout, row.take(self.layout.width()));
        }
    }
}
