use fcm_data::Series;
use fcm_data::schema::Schema;
use fcm_io::MapFile;
use fcm_learn::{Fit, LearnedMap, PredictedRows, Rmse, Setup};
use fcm_plot::{ResultTable, cells};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::curves::CurvedEdges;
use crate::reasoning::StatedSettings;
use crate::{Error, ErrorKind};

/// A learned map, and how well its method predicted. It serialises as a summary with the edges.
#[derive(Clone, Debug)]
pub struct LearnResult {
    /// The method's name.
    pub method: &'static str,
    /// The map and its test.
    pub learned: LearnedMap,
    /// What the request came to, with the method's defaults.
    pub setup: Setup,
    /// The runs that were used.
    pub series: Series,
    /// What the columns of their table were.
    pub schema: Schema,
}

/// One weight of a learned map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LearnedEdge<'a> {
    /// The cause.
    pub from: &'a str,
    /// The effect.
    pub to: &'a str,
    /// From 1.
    pub lag: usize,
    /// It acts on scaled values.
    pub weight: f64,
    /// A regression's standardised weight, before any edge was dropped.
    pub standardised: Option<f64>,
    /// The share of resamples in which a regression finds it with this sign.
    pub confidence: Option<f64>,
}

#[derive(Serialize)]
struct HeldOutErrors {
    rows: usize,
    one_step: PredictionErrors,
    free_running: PredictionErrors,
}

#[derive(Serialize)]
struct PredictionErrors {
    #[serde(flatten)]
    overall: Rmse,
    concepts: Rmse<Vec<f64>>,
}

#[derive(Serialize)]
struct FrontRow {
    edges: usize,
    rmse: f64,
}

impl LearnResult {
    /// The map with its settings, ready to be written or simulated.
    pub fn map_file(&self) -> MapFile {
        map_file(&self.learned.fit)
    }

    /// The settings under which the map predicts the series.
    pub fn settings(&self) -> StatedSettings {
        StatedSettings::new(&self.learned.fit.map, &self.learned.fit.settings)
    }

    /// Whether it predicted the held-out rows better than the last step does, if there were any.
    pub fn beats_last_step(&self) -> Option<bool> {
        let rmse = self.learned.held_out.as_ref()?.one_step.overall_errors();
        Some(rmse.map < rmse.last_step)
    }

    /// The weights that are not 0, lag by lag. A map whose edges bend has [`curves`](Self::curves) in their place.
    pub fn edges(&self) -> Vec<LearnedEdge<'_>> {
        edges_of(&self.learned.fit)
    }

    /// The edges, if they bend.
    pub fn curves(&self) -> Option<CurvedEdges> {
        CurvedEdges::of(&self.learned.fit.map, &self.learned.fit.settings).ok().flatten()
    }

    /// A row for each concept, with its held-out errors in its own units.
    pub fn table(&self) -> ResultTable {
        let LearnedMap { fit, held_out, .. } = &self.learned;
        let mut rows: Vec<_> = fit.map.labels().iter().map(|name| cells![name]).collect();
        for predicted in held_out.iter().flat_map(|test| [&test.one_step, &test.free_running]) {
            for (row, rmse) in rows.iter_mut().zip(predicted.errors()) {
                row.extend(cells![rmse.map, rmse.last_step]);
            }
        }
        let headings = ["concept", "rmse", "last_step_rmse", "free_rmse", "free_last_step_rmse"];
        ResultTable::from_rows(headings, rows)
    }
}

pub(super) fn map_file(fit: &Fit) -> MapFile {
    MapFile { settings: fit.settings.spec(), ..MapFile::new(fit.map.clone()) }
}

pub(super) fn edges_of(fit: &Fit) -> Vec<LearnedEdge<'_>> {
    let mut edges = Vec::new();
    let labels = fit.map.labels();
    for (lag, weights) in fit.map.straight_lags().unwrap_or_default().iter().enumerate() {
        edges.extend(weights.parts()[0].edges().map(|(from, to, weight)| {
            let standardised = fit.strengths.get(lag).map(|matrix| matrix.get(from, to));
            let confidence = fit.confidence.get(lag).map(|matrix| matrix.get(from, to));
            let (from, to) = (&labels[from], &labels[to]);
            LearnedEdge { from, to, lag: lag + 1, weight, standardised, confidence }
        }));
    }
    edges
}

impl Error {
    /// The best map so far, if learning was cancelled.
    ///
    /// # Errors
    /// Any other error, as it is.
    pub fn best_map(self) -> Result<LearnResult, Self> {
        match *self.kind {
            ErrorKind::LearningCancelled { best } => Ok(*best),
            _ => Err(self),
        }
    }
}

impl Serialize for LearnResult {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let LearnedMap { fit, held_out, is_refitted } = &self.learned;
        let held_out = held_out.as_ref().map(|test| HeldOutErrors {
            rows: test.one_step.rows.len(),
            one_step: PredictionErrors::of(&test.one_step),
            free_running: PredictionErrors::of(&test.free_running),
        });
        let front =
            fit.front.iter().map(|point| FrontRow { edges: point.edges, rmse: point.error.sqrt() });
        let mut summary = out.serialize_struct("LearnResult", 11)?;
        summary.serialize_field("roles", &self.schema.roles())?;
        summary.serialize_field("concepts", fit.map.labels())?;
        summary.serialize_field("method", self.method)?;
        summary.serialize_field("penalty", &fit.penalty)?;
        summary.serialize_field("settings", &self.settings())?;
        summary.serialize_field("held_out", &held_out)?;
        summary.serialize_field("refitted", is_refitted)?;
        summary.serialize_field("interrupted", &fit.is_cancelled)?;
        match self.curves() {
            Some(curves) => summary.serialize_field("edges", &curves.edges)?,
            None => summary.serialize_field("edges", &self.edges())?,
        }
        summary.serialize_field("loss", &fit.losses.last())?;
        summary.serialize_field("front", &front.collect::<Vec<_>>())?;
        if fit.alternatives.len() > 1 {
            let row = |point: &fcm_learn::FrontPoint| {
                let edges = Fit::new(point.map.clone(), fit.settings.clone());
                serde_json::json!({"rmse": point.error.sqrt(), "edges": edges_of(&edges)})
            };
            summary.serialize_field(
                "alternatives",
                &Vec::from_iter(fit.alternatives.iter().map(row)),
            )?;
        }
        summary.end()
    }
}

impl PredictionErrors {
    fn of(predicted: &PredictedRows) -> Self {
        let (map, last_step) =
            predicted.errors().iter().map(|rmse| (rmse.map, rmse.last_step)).unzip();
        Self { overall: predicted.overall_errors(), concepts: Rmse { map, last_step } }
    }
}
