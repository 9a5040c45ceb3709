use std::fmt::Debug;

use fcm_core::{Map, Matrix, Settings};
use fcm_data::numeric::Trial;
use fcm_data::observer::{Watch, unwatched};

use crate::{Problem, Result};

/// A way to learn a map. The settings are the implementing type; the result is a [`Fit`].
pub trait Learner: Debug + Send + Sync {
    /// Lower case with hyphens.
    fn name(&self) -> &'static str;

    /// Learns a map that honours the problem's bounds. Once `watch` breaks, it soon returns the best
    /// map so far, with [`Fit::is_cancelled`] set.
    ///
    /// # Errors
    /// Those of [`check`](Self::check), or a problem that this method cannot take.
    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit>;

    /// Learns a map to the end.
    ///
    /// # Errors
    /// As [`fit_watched`](Self::fit_watched).
    fn fit(&self, problem: &Problem) -> Result<Fit> {
        self.fit_watched(problem, unwatched())
    }

    /// Checks how the settings go together, before there is any data.
    ///
    /// # Errors
    /// What is wrong with them.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// What it does with an expert's map.
    fn prior_use(&self) -> PriorUse {
        PriorUse::Bounds
    }

    /// Whether it fits the weights to predict each next row, as a classifier's training needs.
    fn fits_targets(&self) -> bool {
        self.prior_use() == PriorUse::Bounds
    }

    /// Whether it is a linear regression on standardised values, which can learn on [changes](crate::Changes).
    fn is_regression(&self) -> bool {
        false
    }

    /// Whether the moments of the rows are all that it needs, so that it can learn from
    /// [partitions](crate::partitioned). Only this crate's regressions can read them there.
    fn takes_moments(&self) -> bool {
        false
    }

    /// Whether its maps have [curves](crate::curved) in place of weights.
    fn learns_curves(&self) -> bool {
        false
    }

    /// Whether it searches at random, so that fitting again to more rows would give an unrelated map.
    fn is_random(&self) -> bool {
        false
    }

    /// Whether it learns from the series' steps. If not, one row to start from is enough.
    fn needs_steps(&self) -> bool {
        true
    }
}

/// What a learner does with an expert's map. All but `Bounds` need one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriorUse {
    /// It learns from the series, within what the map allows.
    Bounds,
    /// It keeps the weights, and fits the activations.
    KeepsWeights,
    /// It tunes the weights that were drawn.
    TunesDrawn,
    /// It tunes all weights.
    TunesAll,
}

/// A learned map, and how it came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The map, with its bias and its scaling to the user's units.
    pub map: Map,
    /// The settings under which it predicts the series.
    pub settings: Settings,
    /// The least loss after each iteration, if the learner iterates.
    pub losses: Vec<f64>,
    /// A regression's penalty, unless each concept has its own.
    pub penalty: Option<f64>,
    /// The validation error at each penalty that was tried.
    pub validation: Vec<Trial>,
    /// A regression's standardised weights before any edge was dropped, for each lag. Their
    /// magnitudes rank the edges.
    pub strengths: Vec<Matrix>,
    /// For each lag and edge, the share of [resamples](crate::Setup::resamples) in which a regression finds
    /// it with its sign. Only [`learn`](crate::learn) gives it.
    pub confidence: Vec<Matrix>,
    /// The best maps by number of edges, fewest first, if the learner traces that front.
    pub front: Vec<FrontPoint>,
    /// Distinct maps that fit nearly as well as each other, the best first, if the learner keeps several.
    pub alternatives: Vec<FrontPoint>,
    /// What the user should know.
    pub remarks: Vec<Remark>,
    /// Whether the watcher stopped it.
    pub is_cancelled: bool,
}

/// One of several maps that a search found, with what tells it from the others.
#[derive(Clone, Debug, PartialEq)]
pub struct FrontPoint {
    /// Its number of edges.
    pub edges: usize,
    /// Its mean squared error on the training rows, in activation units.
    pub error: f64,
    /// The map.
    pub map: Map,
}

/// Something about the data or the fit that limits what the map says.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Remark {
    #[error("{concept:?} is constant, so the series cannot show its edges")]
    Constant { concept: String },
    #[error(
        "too few rows to identify the weights: {steps} steps for up to {unknowns} unknowns \
         of a concept, so many maps fit as well as this one"
    )]
    TooFewSteps { steps: usize, unknowns: usize },
    #[error(
        "some columns move together or hardly move, so the series cannot tell their edges \
         apart; short runs from different starts would"
    )]
    Collinear,
    #[error(
        "{values} values lie at or past an end of what the map can reach, and were moved just inside"
    )]
    Clipped { values: usize },
    #[error(
        "{} {} learned on changes, for wandering or growing; the map passes such a level on, so its runs \
         need not settle",
        first_few(concepts),
        if concepts.len() == 1 { "was" } else { "were" }
    )]
    OnChanges { concepts: Vec<String> },
    #[error(
        "{} may wander or grow, and agreed ranges hold levels, which then seem to explain each other; \
         changes in their place would not",
        first_few(concepts)
    )]
    WandersInRanges { concepts: Vec<String> },
    #[error(
        "about {people} people are too few to learn anything through this much noise; \
         it takes about {needed}"
    )]
    TooFewPeople { people: usize, needed: usize },
    #[error(
        "{} may wander or grow, and curves are learned on levels, which then seem to explain each other; \
         give their changes in their place",
        first_few(concepts)
    )]
    CurvesOfLevels { concepts: Vec<String> },
    #[error(
        "a sign or a bound is that of a weight, so the edges that have one ({edges}) stay straight"
    )]
    BoundedEdgesAreStraight { edges: usize },
    #[error("this method fits single steps, not free runs")]
    OneStepOnly,
    #[error("there are too few steps to choose a penalty by validation, so it is 1")]
    NotValidated,
    #[error("there are too few rows to hold any out, so the map is untested")]
    NothingHeldOut,
    #[error("the goals were not met within {rounds} rounds")]
    GoalsNotMet { rounds: usize },
    #[error("{setting} has no effect under this objective")]
    Idle { setting: &'static str },
}

pub(crate) fn first_few(names: &[String]) -> String {
    let shown = names.iter().take(6).map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ");
    if names.len() > 6 { format!("{shown} and {} more", names.len() - 6) } else { shown }
}

impl Fit {
    /// A fit that is only a map and its settings.
    pub fn new(map: Map, settings: Settings) -> Self {
        Self {
            map,
            settings,
            losses: Vec::new(),
            penalty: None,
            validation: Vec::new(),
            strengths: Vec::new(),
            confidence: Vec::new(),
            front: Vec::new(),
            alternatives: Vec::new(),
            remarks: Vec::new(),
            is_cancelled: false,
        }
    }
}
