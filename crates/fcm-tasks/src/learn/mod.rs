//! Learns a map from time series, and tests the method on rows that it did not see.
//!
//! ```
//! use fcm_learn::synthetic::{Sampling, random_map, sample};
//! use fcm_tasks::Context;
//! use fcm_tasks::learn::{LearnInput, LearnRequest};
//!
//! let sampling = Sampling { runs: 40, steps: 3, noise: 0.01, seed: 1 };
//! let series = sample(&random_map(4, 0.5, 1)?, &fcm_learn::Setup::default().settings, sampling)?;
//! let request = LearnRequest { method: "lasso".into(), ..Default::default() };
//! let result = request.run(LearnInput::new(series), &mut Context::default())?;
//! assert_eq!(result.beats_last_step(), Some(true));
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod chart;
mod joint;
mod partitioned;
mod result;
mod setup;
mod tables;

use fcm_data::params::Params;
use fcm_data::schema::Schema;
use fcm_data::series::{SeriesHints, arrange};
use fcm_data::statistics::nth_largest;
use fcm_data::{Frame, Series, SeriesRun};
use fcm_io::MapFile;
use fcm_learn::flow::Filtered;
use fcm_learn::{
    Changes, ConceptRange, Drawn, Horizon, Learner, NamedRange, PriorUse, Scale, Setup, Undrawn,
};
pub use joint::{JointInput, JointResult};
pub use partitioned::{PartitionSummary, PartitionedInput, PartitionedResult};
pub use result::{LearnResult, LearnedEdge};
use serde::{Deserialize, Serialize};
pub(crate) use setup::constraints;

use crate::reasoning::{Lambda, Reasoning};
use crate::{About, Context, ErrorKind, Misuse, NoteKind, Registry, Result};

/// How to learn a map, and what is known of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LearnRequest {
    /// A map learner of the registry; `ridge` by default.
    pub method: String,
    /// Its settings.
    pub params: Params,
    /// How many past steps act on the next.
    pub order: usize,
    /// The error to minimise.
    pub error: Horizon,
    /// How the columns become activations.
    pub scale: Scale,
    /// Whether the concepts get no bias.
    pub no_bias: bool,
    /// The share of the data, from its end, on which the method is tested; 0.2 by default.
    pub holdout: f64,
    /// Which columns are learned on their changes.
    pub changes: Changes,
    /// From how many resamples each edge's confidence comes. By default 50, or 20 past 100 concepts times lags.
    pub resamples: Option<usize>,
    /// Whether runs that are too short for the order are left out, and not refused.
    pub skip_short_runs: bool,
    /// What is kept of the prior's edges: by default their signs, or nothing if the method tunes or bends them.
    pub drawn: Option<Drawn>,
    /// What may become of the edges that it lacks: by default nothing, unless the method tunes all.
    pub undrawn: Option<Undrawn>,
    /// Bounds of edges, each named `FROM->TO`. `*` is every other concept.
    pub edge: Vec<NamedRange>,
    /// The largest magnitude of a weight.
    pub max_weight: Option<f64>,
    /// Whether each concept's edge to itself is forbidden.
    pub no_self_loops: bool,
    /// Allows only edges whose Liang-Kleeman flow is significant at this confidence.
    pub filter: Option<f64>,
    /// The rule and activation of the map, and the seed of any search.
    pub reasoning: Reasoning,
}

/// What a map is learned from.
#[derive(Clone, Debug)]
pub struct LearnInput {
    /// A column for each concept.
    pub series: Series,
    /// What the columns of its table were, if it had one.
    pub schema: Schema,
    /// An expert's map of some or all of the columns.
    pub prior: Option<MapFile>,
    /// Agreed ranges, which scale the columns in place of their own.
    pub ranges: Vec<ConceptRange>,
    /// Maps from which a search or a descent goes on: from their mean, if there are several.
    pub starts: Vec<fcm_core::Map>,
}

impl Default for LearnRequest {
    fn default() -> Self {
        let Setup { order, horizon, scale, has_bias, holdout, changes, .. } = Setup::default();
        Self {
            method: "ridge".into(),
            params: Params::new(),
            order,
            error: horizon,
            scale,
            no_bias: !has_bias,
            holdout,
            changes,
            resamples: None,
            skip_short_runs: false,
            drawn: None,
            undrawn: None,
            edge: Vec::new(),
            max_weight: None,
            no_self_loops: false,
            filter: None,
            reasoning: Reasoning::default(),
        }
    }
}

impl LearnInput {
    /// A series without a prior.
    pub fn new(series: Series) -> Self {
        Self {
            series,
            schema: Schema::default(),
            prior: None,
            ranges: Vec::new(),
            starts: Vec::new(),
        }
    }

    /// Finds a table's runs, its time and its variables.
    ///
    /// # Errors
    /// A table that is no series, or that the hints leave unclear.
    pub fn from_frame(
        frame: &Frame,
        hints: &SeriesHints,
        context: &mut Context<'_>,
    ) -> Result<Self> {
        let table = arrange(frame, hints).about("series")?;
        context.notes_about("series", table.notes);
        let runs = table.stretches.into_iter().map(|stretch| SeriesRun {
            name: format!("the run in rows {} to {}", stretch.first_line, stretch.last_line),
            values: stretch.values,
        });
        let series = Series::new(table.names, runs.collect()).about("series")?;
        Ok(Self { schema: table.schema, ..Self::new(series) })
    }
}

impl LearnRequest {
    /// Learns the map.
    ///
    /// # Errors
    /// Those of [`learner`](Self::learner) and of [`fcm_learn::learn`], or a name that is no column's.
    /// Once cancelled it gives [`ErrorKind::LearningCancelled`], which carries the best map so far.
    pub fn run(&self, input: LearnInput, context: &mut Context<'_>) -> Result<LearnResult> {
        let LearnInput { series, schema, prior, ranges, starts } = input;
        let mut learner = self.learner(context.registry(), prior.is_some())?;
        let method = context.registry().method_name(&self.method, learner.as_ref())?;
        let series = self.without_short_runs(series, context)?;
        context.notes_about(
            "series",
            (0..series.width()).filter_map(|column| lone_value(&series, column)),
        );
        let takes_no_start =
            learner.is_regression() || learner.takes_moments() || learner.learns_curves();
        context.notes_about(
            "from",
            (takes_no_start && !starts.is_empty()).then_some(NoteKind::IdleStarts(method)),
        );
        let starts = if takes_no_start { Vec::new() } else { starts };
        // With their signs kept, all of an expert's edges would be straight.
        let drawn = self.drawn.or(learner.learns_curves().then_some(Drawn::Free));
        let setup = Setup {
            ranges,
            starts,
            ..Self { drawn, ..self.clone() }.setup(
                series.names(),
                prior,
                learner.prior_use(),
                context,
            )?
        };
        if let Some(confidence) = self.filter {
            learner = Box::new(Filtered { learner, confidence });
        }
        let learned = match fcm_learn::learn_watched(&series, &setup, &*learner, context.watch()) {
            Err(fcm_learn::Error::Cancelled { best }) => *best,
            finished => finished?,
        };
        learned.fit.remarks.iter().for_each(|remark| context.note(NoteKind::Fit(remark.clone())));
        let result = LearnResult { method, learned, setup, series, schema };
        match result.learned.fit.is_cancelled {
            true => Err(ErrorKind::LearningCancelled { best: result.into() }.into()),
            false => Ok(result),
        }
    }

    /// The method with its settings, once all is checked that needs no data.
    ///
    /// # Errors
    /// A [`Misuse`] for an unknown method or setting, a value out of range, or a missing prior.
    pub fn learner(&self, registry: &Registry, has_prior: bool) -> Result<Box<dyn Learner>> {
        self.reasoning.check()?;
        let is_share = |confidence: f64| 0.0 < confidence && confidence < 1.0;
        let is_automatic = self.reasoning.lambda == Some(Lambda::Auto);
        let rules = [
            ("lambda", !is_automatic, "a number, as auto needs a map"),
            ("holdout", (0.0..=0.9).contains(&self.holdout), "from 0 to 0.9"),
            ("max_weight", self.max_weight.is_none_or(|most| most > 0.0), "above 0"),
            ("filter", self.filter.is_none_or(is_share), "between 0 and 1"),
        ];
        if let Some((field, _, allowed)) = rules.into_iter().find(|(_, holds, _)| !holds) {
            return Err(Misuse::MustBe(allowed)).about(field);
        }
        let learner = registry.map_learner(&self.method, &self.params)?;
        match has_prior || learner.prior_use() == PriorUse::Bounds {
            true => Ok(learner),
            false => Err(Misuse::NeedsPrior.into()),
        }
    }

    /// Whether this learner's map can be weights alone: no bias, scaling, lag or fitted activation.
    pub fn gives_plain_map(&self, learner: &dyn Learner) -> bool {
        match learner.prior_use() {
            _ if learner.learns_curves() => false,
            PriorUse::Bounds => self.no_bias && self.scale == Scale::None && self.order == 1,
            PriorUse::KeepsWeights => false,
            PriorUse::TunesDrawn | PriorUse::TunesAll => true,
        }
    }

    fn without_short_runs(&self, series: Series, context: &mut Context<'_>) -> Result<Series> {
        let kept = series.lengths().map(|rows| if rows > self.order { rows } else { 0 });
        let kept: Vec<_> = kept.collect();
        let short = kept.iter().filter(|&&rows| rows == 0).count();
        if !self.skip_short_runs || short == 0 || short == kept.len() {
            return Ok(series);
        }
        context.note(NoteKind::ShortRuns(short));
        Ok(series.heads(&kept)?)
    }
}

/// A column's one value that lies over ten times the range of the others outside it.
fn lone_value(series: &Series, column: usize) -> Option<NoteKind> {
    let values = || series.rows().map(|row| row[column]);
    let second = |side: f64| Some(side * nth_largest(values().map(|value| side * value), 2)?);
    let (low, high) = (second(-1.0)?, second(1.0)?);
    let is_far = |value: f64| low < high && (value - high).max(low - value) > 10.0 * (high - low);
    let runs = if series.lengths().sum::<usize>() >= 20 { series.runs() } else { &[] };
    runs.iter().find_map(|run| {
        let mut values = (1..).zip(run.values.iter().copied().skip(column).step_by(series.width()));
        let (step, value) = values.find(|&(_, value)| is_far(value))?;
        Some(NoteKind::LoneValue {
            column: series.names()[column].clone(),
            value,
            step,
            run: run.name.clone(),
        })
    })
}
