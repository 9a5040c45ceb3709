//! Predicts each row of a stream and then learns it, beside two baselines. Rows may have categories and gaps.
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
mod encoder;
mod follower;
mod layout;
mod merging;
mod replay;
mod step;
mod trace;

pub use comparison::Comparison;
use encoder::Encoder;
pub use encoder::{MAX_LEVELS, Value};
use fcm_data::argmax;
use fcm_data::numeric::Errors;
use fcm_data::resume::Ledger;
use fcm_data::schema::{Field, Schema, loose_key};
use follower::Follower;
use layout::Past;
pub use layout::{ColumnKind, Lagged, Layout, MAX_LAG};
use replay::Replay;
use serde::{Deserialize, Serialize};
use step::LastRow;
pub use trace::Trace;

use crate::inference::RuleBase;
use crate::learners::{Linear, LinearModel};
use crate::vector::Scratch;
use crate::{Dimensions, Error, Method, Online, OnlineMethod, OnlineModel, Result, Scaled};

/// A model with its columns, recent rows and running errors. Saving and loading it changes no later bit.
///
/// It is loaded as a `Stream<Box<RawValue>>`, whose model [`Method::load`] reads and [`restore`](Self::restore)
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
    /// Those of a later row that was taken for a glitch. Only the baseline of the last value repeats them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    last_glitch: Vec<f64>,
    learned: u64,
    scored: u64,
    /// For each target. A wrong class is an error of 1.
    errors: Vec<Comparison<Errors>>,
    model: M,
    plain: Scaled<LinearModel>,
    /// Older files have none, and only columns of numbers.
    #[serde(default)]
    encoder: Encoder,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    follower: Option<Follower>,
    /// Only where inputs may come that the learner cannot add.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replay: Option<Replay>,
    /// The targets that no learned row has had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unseen_targets: Vec<usize>,
    /// Whether it has forgotten its rows, and learned none since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lacks_rows: bool,
    #[serde(skip)]
    method: Method,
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
    /// A number for each. One that is NaN is unknown.
    Values(&'a [f64]),
    /// A class, which may be new. Spaces do not count, nor does letter case unless the schema says so.
    Class(&'a str),
}

impl<M> Stream<M> {
    /// The model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The same stream around another form of its model, to save it.
    pub fn with_model<N>(&self, model: N) -> Stream<N> {
        Stream {
            layout: self.layout.clone(),
            source: self.source.clone(),
            classes: self.classes.clone(),
            past: self.past.clone(),
            last: self.last.clone(),
            last_glitch: self.last_glitch.clone(),
            learned: self.learned,
            scored: self.scored,
            errors: self.errors.clone(),
            plain: self.plain.clone(),
            encoder: self.encoder.clone(),
            follower: self.follower.clone(),
            replay: self.replay.clone(),
            unseen_targets: self.unseen_targets.clone(),
            lacks_rows: self.lacks_rows,
            method: self.method.clone(),
            row: Scratch::default(),
            model,
        }
    }

    /// A stream that was loaded, with its model and the method that this was started by.
    ///
    /// # Errors
    /// [`Error::Damaged`] if its parts do not fit each other.
    pub fn restore(&self, model: OnlineModel, method: &Method) -> Result<Stream> {
        let mut stream = Stream { method: method.clone(), ..self.with_model(model) };
        if stream.encoder == Encoder::default() {
            stream.encoder = Encoder::with_means(&stream.layout, stream.plain.origins());
        }
        stream.is_consistent().then_some(stream).ok_or(Error::Damaged)
    }
}

impl Stream {
    /// A stream that has seen no row.
    ///
    /// # Errors
    /// If the layout makes no sense, or the method cannot start on it.
    pub fn new(layout: Layout, method: &Method) -> Result<Self> {
        layout.check()?;
        let (encoder, targets) = (Encoder::new(&layout), layout.targets.len());
        let outputs = if layout.has_classes { 0 } else { targets };
        let (model, plain) = (
            step::start(method, &layout, &encoder, outputs)?,
            Linear::default().start(encoder.width(), outputs)?,
        );
        let plain =
            if layout.has_classes { Scaled::classifier(plain) } else { Scaled::regressor(plain) };
        let can_follow =
            method.follows_last_target() && (!layout.has_classes || model.has_probabilities());
        Ok(Self {
            follower: can_follow.then(|| Follower::new(targets, layout.has_classes)),
            replay: (encoder.can_grow() && !model.clone().add_input()).then(Replay::default),
            plain: plain.with_indicators(encoder.indicators()),
            unseen_targets: (0..outputs).collect(),
            lacks_rows: false,
            method: method.clone(),
            model,
            encoder,
            errors: vec![Default::default(); layout.targets.len()],
            source: Source::default(),
            classes: Vec::new(),
            past: Past::default(),
            last: Vec::new(),
            last_glitch: Vec::new(),
            learned: 0,
            scored: 0,
            row: Scratch::default(),
            layout,
        })
    }

    fn is_consistent(&self) -> bool {
        let all = Dimensions::new(self.encoder.width(), self.output_names().len());
        let Dimensions { inputs, outputs } = self.model.dimensions();
        self.layout.check().is_ok()
            && self.encoder.fits(&self.layout)
            && self.model.is_consistent()
            && outputs == all.outputs
            && self
                .replay
                .as_ref()
                .map_or(inputs == all.inputs, |replay| inputs <= all.inputs && replay.fits(all))
            && self.plain.is_consistent()
            && self.plain.dimensions() == all
            && self
                .follower
                .as_ref()
                .is_none_or(|own| own.fits(self.layout.targets.len(), self.layout.has_classes))
            && (self.source.schema.is_empty()
                || self.source.schema.fields.len() >= self.layout.width())
            && self.unseen_targets.iter().all(|&target| target < outputs)
            && self.past.fits(&self.layout)
            && self.learned.max(self.scored) < u64::MAX / 2
            && self.errors.len() == self.layout.targets.len()
            && [0, outputs].contains(&self.last.len())
            && [0, outputs].contains(&self.last_glitch.len())
    }

    /// Drops every row that it keeps only to go on exactly, and all that tells a row's value. It predicts as
    /// before, and can learn on. Ask the model whether it still [holds rows](Online::holds_rows).
    pub fn forget_rows(&mut self) {
        self.interrupt();
        self.model.forget_rows();
        self.plain.forget_rows();
        self.encoder.forget_rows();
        self.replay.iter_mut().for_each(|replay| *replay = Replay::default());
        self.source.ledger.forget_rows();
        self.source.schema.blur_ranges();
        (self.row, self.lacks_rows) = (Scratch::default(), true);
    }

    /// Whether it has [forgotten its rows](Self::forget_rows), and learned none since.
    pub fn lacks_rows(&self) -> bool {
        self.lacks_rows
    }

    /// Adds a last column, which no row has had so far. It becomes an input with its first value.
    pub fn add_column(&mut self, field: Field) {
        let column = self.layout.add_column(field.name.clone());
        self.past.add_column(column);
        self.encoder.add_column();
        if !self.source.schema.is_empty() {
            self.source.schema.fields.insert(column, field);
        }
        if self.replay.is_none() && !self.model.clone().add_input() {
            self.replay = Some(Replay::default());
        }
    }

    /// Forgets the recent rows, before rows that do not follow them.
    pub fn interrupt(&mut self) {
        (self.past, self.last, self.last_glitch) = Default::default();
        self.follower.iter_mut().for_each(Follower::forget_rows);
    }

    /// The values, or the classes' scores, that were predicted for the last row. `None` if it was refused,
    /// or came before the model or the lags were ready. A target that has not yet had a value is NaN.
    pub fn prediction(&self) -> Option<&[f64]> {
        self.row.0.is_predicted.then_some(&self.row.0.values)
    }

    /// The class that was predicted for the last row.
    pub fn predicted_class(&self) -> Option<&str> {
        self.classes.get(argmax(self.prediction()?)).map(String::as_str)
    }

    /// The probability of each class that was known before the last row, if the model has those.
    pub fn probabilities(&self) -> Option<Vec<f64>> {
        let mut scores = self.prediction().filter(|_| self.model.has_probabilities())?.to_vec();
        crate::vector::softmax(&mut scores);
        Some(scores)
    }

    /// The weight of each rule in the last row's prediction.
    pub fn rule_weights(&self) -> Option<&[f64]> {
        self.row.0.is_predicted.then_some(&self.row.0.prediction.weights)
    }

    /// If the last row was not learned for a glitch, its index among the layout's columns and then its targets.
    pub fn glitch(&self) -> Option<usize> {
        self.row.0.glitch
    }

    /// The model's inputs for the last row, if it was predicted.
    pub fn inputs(&self) -> Option<&[f64]> {
        self.row.0.inputs.get(..self.model.dimensions().inputs).filter(|_| self.row.0.is_predicted)
    }

    /// What one of the layout's columns has shown itself to hold.
    pub fn kind(&self, column: usize) -> ColumnKind {
        self.encoder.kind(column)
    }

    /// Where the values of one of the model's inputs have lain, if its schema knows.
    pub fn range(&self, input: usize) -> Option<[f64; 2]> {
        let column =
            (input < self.encoder.width()).then(|| self.encoder.column_of(&self.layout, input))?;
        self.source.schema.fields.get(column)?.range.map(|range| [range.low, range.high])
    }

    /// Refuses a setting that names a class which has not come.
    ///
    /// # Errors
    /// [`Error::Setting`].
    pub fn check_class_names(&mut self) -> Result<()> {
        self.model.name_classes(&self.classes)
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
        let mut base =
            self.model.rules().named(&[], self.output_names(), target.map(String::as_str));
        self.encoder.describe(&self.layout, &mut base.inputs);
        base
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
}
