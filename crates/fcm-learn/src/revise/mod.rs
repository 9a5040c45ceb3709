//! Learning without data: the smallest edits with which a map does what an expert says, or provably stays within
//! target intervals.
//!
//! Statements are ours, after an idea in the survey's section 6.3. Targets are the zero-data learning that it
//! describes, with a loss of our own. Many maps would do as well, so the weights found need not be the true causes.
//!
//! ```
//! use fcm_core::{Map, Scenario, Settings};
//! use fcm_learn::revise::{Expected, Revision, Statement};
//!
//! // Rain helps the harvest, but also the pests that harm it.
//! let map = Map::from_rows(["Rain", "Pests", "Harvest"], &[[0.0, 0.9, 0.1], [0.0, 0.0, -0.9], [0.0; 3]])?;
//! let said = Statement { scenario: Scenario::default().clamp(0, 1.0), concept: 2, expected: Expected::Rises };
//! let revised = Revision { statements: vec![said], ..Revision::default() }.apply(&map, &Settings::default())?;
//! assert!(revised.verdicts[0].before < 0.0 && revised.verdicts[0].is_met);
//! # Ok::<(), fcm_learn::Error>(())
//! ```

mod editable;
mod obstacles;
mod search;
mod statements;
mod targets;

use editable::Editable;
use fcm_core::{Map, Scenario, Settings};
use fcm_data::Bounds;
use fcm_data::observer::unwatched;
use search::Search;
pub use targets::PROVED_FROM_STEP;

use crate::{Constraints, Drawn, Error, Result, Undrawn, Watch};

/// What a map should do, and what may be changed for that. Values are in the user's units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revision {
    /// What should hold where runs settle.
    pub statements: Vec<Statement>,
    /// Concepts, each with the interval in which it should stay at all late steps, from every start.
    pub targets: Vec<(usize, Bounds)>,
    /// For the targets: where some concepts start. The others may start anywhere in the activation's range.
    pub starts: Vec<(usize, Bounds)>,
    /// What is kept of the map's edges; by default their signs.
    pub drawn: Drawn,
    /// Whether edges may be added; by default not. A self-loop never is.
    pub undrawn: Undrawn,
    /// Further bounds. A weight without any keeps within ±1, or the map's largest magnitude if that is more.
    pub constraints: Constraints,
}

/// "Under this scenario, that concept does so."
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Changes are measured from the baseline.
    pub scenario: Scenario,
    /// Its index.
    pub concept: usize,
    /// What it does.
    pub expected: Expected,
}

/// What a concept does under a scenario. Less than 0.00005 of an activation counts as no change and as no miss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    /// It ends above its baseline.
    Rises,
    /// It ends below.
    Falls,
    /// Its change lies here.
    ChangesBy(Bounds),
    /// It ends here.
    Ends(Bounds),
    /// Its change is larger than that concept's, in activation units and whatever their signs.
    MovesMoreThan(usize),
}

/// The edited map, and what it does.
#[derive(Clone, Debug, PartialEq)]
pub struct Revised {
    /// The map.
    pub map: Map,
    /// The weights that changed, the largest change first.
    pub edits: Vec<Edit>,
    /// One for each statement.
    pub verdicts: Vec<Verdict>,
    /// One for each target.
    pub proofs: Vec<Proof>,
}

/// One changed weight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the edge from cause to effect, with its weights")]
pub struct Edit {
    /// From 0.
    pub lag: usize,
    pub from: usize,
    pub to: usize,
    pub before: f64,
    pub after: f64,
}

/// How one statement fares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// What it speaks of, in the map as it was: the change, the level, or by how much the move is the larger.
    pub before: f64,
    /// The same in the edited map.
    pub after: f64,
    /// Whether it held in the map as it was.
    pub was_met: bool,
    /// Whether it holds in the edited map, by runs that settle.
    pub is_met: bool,
    /// If not, why.
    pub obstacle: Option<Obstacle>,
}

/// Why a statement stays unmet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The scenario holds that very concept.
    Held,
    /// No path leads to it from what the scenario sets.
    NoPath,
    /// Every such path moves it the other way.
    OtherSign,
    /// The activation cannot give that value.
    OutOfRange,
    /// It contradicts the statement with this index.
    Contradicts(usize),
    /// Its run, or the baseline, does not settle.
    Unsettled,
    /// No edit was found that meets it beside the others. That is evidence, and no proof.
    NotFound,
}

/// What interval arithmetic shows of one target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proof {
    /// Where the concept lies from step [`PROVED_FROM_STEP`] times the lags on, whatever the start.
    pub range: Bounds,
    /// Whether that is within the target.
    pub is_proved: bool,
}

impl Revision {
    /// Minimises the squared misses plus the squared edits, which count ever less until all is met. A statement that
    /// stays unmet is then left out, so that no edit is spent on it.
    ///
    /// # Errors
    /// Nothing to meet, settings without a gradient, bounds that contradict each other, or
    /// [`Error::ImpossibleTarget`]. What is merely not met is no error.
    pub fn apply(&self, map: &Map, settings: &Settings) -> Result<Revised> {
        self.apply_watched(map, settings, unwatched())
    }

    /// As [`apply`](Self::apply), with an observer.
    ///
    /// # Errors
    /// Also [`fcm_data::Error::Cancelled`].
    pub fn apply_watched(
        &self,
        map: &Map,
        settings: &Settings,
        watch: Watch<'_>,
    ) -> Result<Revised> {
        if self.statements.is_empty() && self.targets.is_empty() {
            return Err(Error::Unsupported("there must be at least one statement or target"));
        }
        Search::new(self, Editable::new(self, map, settings)?)?.run(watch)
    }
}
