//! Learns a map from a table whose partitions lie on many machines.
//!
//! A front end finds the [`PartitionColumns`] from the first rows, has each partition make its
//! [`PartitionSummary`], and then carries [`Job`](fcm_learn::partitioned::Job)s and their answers.

use std::sync::Arc;

use fcm_data::Frame;
use fcm_data::series::{PartitionColumns, PartitionRuns};
use fcm_io::MapFile;
use fcm_learn::partitioned::{Outline, PartitionedFit, Partitions, TAIL_ROWS, learn_partitioned};
use fcm_learn::{Rmse, Setup};
use fcm_plot::{Block, ResultTable};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::result::{edges_of, map_file};
use super::{LearnRequest, tables};
use crate::reasoning::StatedSettings;
use crate::{About, Context, Misuse, NoteKind, Result};

/// What the first pass finds in one partition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartitionSummary {
    rows: usize,
    runs: PartitionRuns,
    last_rows: Vec<f64>,
}

/// A table in partitions.
#[derive(Debug)]
pub struct PartitionedInput {
    /// What its columns are.
    pub columns: PartitionColumns,
    /// One for each partition, in the table's order.
    pub summaries: Vec<PartitionSummary>,
    /// The way to the rows.
    pub partitions: Arc<dyn Partitions>,
    /// An expert's map of some or all of the columns.
    pub prior: Option<MapFile>,
}

/// A map that was learned from partitions. It serialises as a [`LearnResult`](super::LearnResult), less what
/// needs the rows.
#[derive(Clone, Debug)]
pub struct PartitionedResult {
    /// The method's name.
    pub method: &'static str,
    /// The map and its test.
    pub learned: PartitionedFit,
    setup: Setup,
    runs: usize,
    rows: usize,
}

impl PartitionSummary {
    /// Reads one partition.
    ///
    /// # Errors
    /// If a row has no run or no time, or a variable has a gap.
    pub fn of(frame: &Frame, columns: &PartitionColumns) -> Result<Self> {
        let values = columns.values(frame).about("series")?;
        let last_rows =
            values[values.len().saturating_sub(TAIL_ROWS * columns.names.len())..].to_vec();
        Ok(Self { rows: frame.rows(), runs: columns.runs_in(frame).about("series")?, last_rows })
    }
}

impl LearnRequest {
    /// As [`run`](Self::run), with the same map up to rounding.
    ///
    /// # Errors
    /// Also those of [`learn_partitioned`] and of [`PartitionColumns::run_lengths`].
    pub fn run_partitioned(
        &self,
        input: PartitionedInput,
        context: &mut Context<'_>,
    ) -> Result<PartitionedResult> {
        let PartitionedInput { columns, summaries, partitions, prior } = input;
        let learner = self.learner(context.registry(), prior.is_some())?;
        let method = context.registry().method_name(&self.method, learner.as_ref())?;
        if self.filter.is_some() {
            return Err(Misuse::MustBe("left out, as it needs all rows in one place"))
                .about("filter");
        }
        let setup = self.setup(&columns.names, prior, learner.prior_use(), context)?;
        let lengths = columns
            .run_lengths(summaries.iter().map(|summary| summary.runs.clone()))
            .about("series")?;
        let (runs, rows) = (lengths.len(), lengths.iter().sum());
        let mut outline = Outline::new(columns.names, lengths);
        summaries
            .into_iter()
            .for_each(|summary| outline.push_partition(summary.rows, &summary.last_rows));
        let learned = learn_partitioned(outline, partitions, &setup, &*learner, context.watch())?;
        learned.fit.remarks.iter().for_each(|remark| context.note(NoteKind::Fit(remark.clone())));
        Ok(PartitionedResult { method, learned, setup, runs, rows })
    }
}

impl PartitionedResult {
    /// The map with its settings, ready to be written or simulated.
    pub fn map_file(&self) -> MapFile {
        map_file(&self.learned.fit)
    }

    /// A row for each concept, with its held-out errors in its own units.
    pub fn table(&self) -> ResultTable {
        let PartitionedFit { fit, held_out } = &self.learned;
        tables::one_step_errors(fit, held_out.as_deref(), ["rmse", "last_step_rmse"])
    }

    /// For people: the data, which `source` names, the method, its errors and the strongest edges.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let PartitionedFit { fit, held_out } = &self.learned;
        let mut blocks = tables::heading(
            source,
            &tables::size_in_words(self.runs, self.rows),
            self.method,
            fit,
            &self.setup,
        );
        if let Some(errors) = held_out {
            blocks.extend(tables::errors(
                fit.map.labels(),
                errors.clone(),
                &[],
                "the held-out rows",
            ));
        }
        blocks.extend(tables::edges(fit, self.setup.order, false));
        blocks
    }
}

impl Serialize for PartitionedResult {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let PartitionedFit { fit, held_out } = &self.learned;
        let held_out = held_out.as_ref().map(|errors| {
            let (map, last_step) = errors.iter().map(|rmse| (rmse.map, rmse.last_step)).unzip();
            serde_json::json!({"one_step": {"concepts": Rmse::<Vec<f64>> { map, last_step }}})
        });
        let mut summary = out.serialize_struct("PartitionedResult", 6)?;
        summary.serialize_field("concepts", fit.map.labels())?;
        summary.serialize_field("method", self.method)?;
        summary.serialize_field("penalty", &fit.penalty)?;
        summary.serialize_field("settings", &StatedSettings::new(&fit.map, &fit.settings))?;
        summary.serialize_field("held_out", &held_out)?;
        summary.serialize_field("edges", &edges_of(fit))?;
        summary.end()
    }
}
