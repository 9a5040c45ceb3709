//! Predicts each row of a table as it arrives, and then learns it.
//!
//! ```
//! use fcm_data::{Decimal, Row};
//! use fcm_io::StreamReader;
//! use fcm_tasks::Context;
//! use fcm_tasks::stream::StreamRequest;
//!
//! let row = |line: usize| Row::from_cells(line, [1, 2].map(|k| format!("{}.25", k * (line * 3 % 7))));
//! let first_rows = StreamReader::from_rows("pump", [Row::from_cells(1, ["Flow", "Level"]), row(2)])?;
//! let request = StreamRequest { targets: vec!["Level".into()], has_more_rows: true, ..Default::default() };
//! let context = &mut Context::default();
//! let mut session = request.start(&first_rows, context)?;
//! for line in 2..100 {
//!     session.step(&row(line), Decimal::Point)?;
//! }
//! let rmse = session.summary().scores[0];
//! assert!(rmse.model < rmse.last_value);
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod chart;
mod checkpoint;
pub(crate) mod columns;
mod guesses;
mod inputs;
mod named;
pub(crate) mod record;
mod resume;
mod session;
mod summary;
pub(crate) mod tally;
pub(crate) mod upgrade;

use std::time::Duration;

pub use checkpoint::{Checkpoint, KIND};
pub use columns::RowFault;
use fcm_data::params::Params;
use fcm_data::pipeline::TaskKind;
use fcm_data::resume::KnownRows;
use fcm_data::schema::Spelling;
use fcm_efs::stream::{Stream, Trace};
use fcm_io::{Arrival, StreamReader};
use fcm_plot::{ResultTable, XyChart};
pub use named::NamedStream;
pub use resume::Mismatch;
use serde::{Deserialize, Serialize};
pub use session::{RowCounts, Session};
pub use summary::{StreamMeasure, StreamSummary};

use crate::present::title;
use crate::registry::Kind;
use crate::{About, Context, Result};

/// The learner of a request that names none.
pub const DEFAULT_MODEL: &str = "short-rules";

/// What to predict, from what, and by which learner. Columns are named by heading, or by number from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StreamRequest {
    /// One column of classes, or any number of numeric ones.
    pub targets: Vec<String>,
    /// The learner's name in the registry.
    pub model: Option<String>,
    /// Its settings, where they are not the defaults.
    pub params: Params,
    /// Seeds a learner that searches.
    pub seed: Option<u64>,
    /// How many of the targets' last values are inputs too.
    pub lags: Option<u16>,
    /// Earlier values of any columns that are inputs too.
    pub column_lags: Vec<ColumnLags>,
    /// Whether the previous row, targets included, takes the place of the row's own values.
    pub past_only: bool,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to use, though they look like an ID or a clock.
    pub keep: Vec<String>,
    /// What the target is, unless its values are to tell.
    pub task: Option<TaskKind>,
    /// How the table is written.
    pub spelling: Spelling,
    /// On resuming, what becomes of rows that seem known.
    pub known_rows: Option<KnownRows>,
    /// Columns to copy into each row's result.
    pub copy: Vec<String>,
    /// Whether the session will be given rows beyond the reader's, as when that holds only the first.
    pub has_more_rows: bool,
}

/// A column's values so many rows ago.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnLags {
    /// The column.
    pub column: String,
    /// Each from 1 to 10,000.
    pub lags: Vec<usize>,
}

/// What came of a whole table.
#[derive(Clone, Debug, Serialize)]
pub struct StreamResult {
    /// A [`line`](Session::line) for each record.
    pub rows: ResultTable,
    /// The scores at the end.
    pub summary: StreamSummary,
    /// The model at the end.
    #[serde(skip)]
    pub checkpoint: Checkpoint,
    #[serde(skip)]
    trace: Trace<chart::Point>,
}

impl StreamResult {
    /// As [`Session::chart`].
    pub fn chart(&self, source: &str) -> XyChart {
        chart::draw(&self.trace, &self.checkpoint.stream, &self.summary, title("Stream", source))
    }
}

impl StreamRequest {
    /// A session with a new model. The table's first rows settle what its columns are, and are still to be given.
    ///
    /// # Errors
    /// For an unknown learner, setting or column, first rows that cannot be read, or if no input is left.
    pub fn start(&self, table: &StreamReader, context: &mut Context<'_>) -> Result<Session> {
        let listing = context
            .registry()
            .find(Kind::Stream, self.model.as_deref().unwrap_or(DEFAULT_MODEL))?;
        let method = context
            .registry()
            .stream_learner(listing.name(), &listing.seeded(&self.params, self.seed))?;
        let task = self.task.or(method.state.needs_classes().then_some(TaskKind::Classification));
        let inferred = self.infer(table, &self.targets, task)?;
        let choice = self.choose_inputs(table, &inferred, &self.targets)?;
        context.notes_about("data", choice.notes);
        let mut stream = Stream::new(choice.layout, &method.state).about("data")?;
        stream.source_mut().schema = choice.schema;
        let second_look = guesses::SecondLook::of(self, &stream, method.state, table);
        let checkpoint = Checkpoint { name: method.name, params: method.params, stream };
        let session = Session::new(self, checkpoint, table, Some(inferred))?;
        Ok(session.checking(second_look, task.is_none().then(Default::default)))
    }

    /// Learns a whole table, with a new model or one that was saved.
    ///
    /// # Errors
    /// Those of [`start`](Self::start) or [`resume`](Self::resume) and of the [`Session`], or if it is cancelled.
    pub fn run(
        &self,
        table: &mut StreamReader,
        saved: Option<Checkpoint>,
        context: &mut Context<'_>,
    ) -> Result<StreamResult> {
        let mut session = match saved {
            Some(saved) => self.resume(saved, table, context)?,
            None => self.start(table, context)?,
        };
        let mut lines = Vec::new();
        loop {
            fcm_data::observer::report(context.watch(), table.share_given().unwrap_or(0.0))?;
            match table.next(Duration::MAX)? {
                Arrival::Row(row) => session.step(&row, table.decimal())?,
                Arrival::Fault(error) => session.skip(&error),
                Arrival::Pause | Arrival::End => break,
            }
            lines.push(session.line().to_vec());
        }
        session.end_of_rows()?;
        session.conclude(false, context)?;
        let rows = ResultTable::from_rows(session.headings(), lines);
        Ok(StreamResult {
            rows,
            summary: session.summary(),
            checkpoint: session.checkpoint()?.clone(),
            trace: session.trace,
        })
    }
}
