//! The findings, as data and as a table.

use fcm_core::{Map, Outcome, Settings};
use fcm_plot::{ResultTable, cells};
use fcm_theory::{
    Attractor, AttractorSearch, Basins, ConvergenceReport, Interval, Proof, SweepPoint,
};
use serde::{Serialize, Serializer};

use super::basins::BasinRecords;
use crate::present::ends;
use crate::reasoning::StatedSettings;

/// What a check found.
#[derive(Clone, Debug)]
pub struct Convergence {
    /// The map, under the overrides.
    pub map: Map,
    /// How it ran.
    pub settings: Settings,
    /// Each `(concept, level)` that was held.
    pub clamps: Vec<(usize, f64)>,
    /// The verdict, with its proof or its attractors.
    pub report: ConvergenceReport,
    /// Up to which lambda the map is well behaved.
    pub lambda: LambdaLimits,
    /// Empty unless a sweep was asked for.
    pub sweep: Vec<SweepPoint>,
    /// Every attractor, if every state was followed.
    pub basins: Option<Basins>,
    /// Whether those are what the table and the chart show.
    pub(super) lists_basins: bool,
    /// Whether the report's attractors are theirs, and not cycles under another a⁰.
    pub(super) rests_on_basins: bool,
}

/// The greatest lambdas with some property. Each is `None` for an activation without a lambda.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LambdaLimits {
    /// The map is nearly linear.
    pub near_linear: Option<f64>,
    /// It provably converges, whatever is clamped.
    pub safe: Option<f64>,
    /// Both.
    pub auto: Option<f64>,
}

/// How many attractors of each kind a search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each counts what it is named after")]
pub struct AttractorCounts {
    pub fixed_points: usize,
    pub cycles: usize,
}

impl AttractorCounts {
    /// Counts a search's attractors.
    pub fn of(search: &AttractorSearch) -> Self {
        let is_point = |found: &&Attractor| found.run.outcome == Outcome::FixedPoint;
        let fixed_points = search.attractors.iter().filter(is_point).count();
        Self { fixed_points, cycles: search.attractors.len() - fixed_points }
    }
}

impl Convergence {
    /// The settings and the clamps.
    pub fn settings_in_words(&self) -> String {
        let labels = self.map.labels();
        let clamps = self.clamps.iter().map(|&(at, level)| format!(", {} = {level}", labels[at]));
        StatedSettings::new(&self.map, &self.settings).to_string() + &clamps.collect::<String>()
    }

    /// A row for each concept; or, if they were asked for, for each lambda or each state of each attractor.
    pub fn table(&self) -> ResultTable {
        if let Some(basins) = self.listed_basins() {
            return self.basin_table(super::basins::rows(basins));
        }
        if self.sweep.is_empty() {
            let verdict = self.report.verdict.name();
            let row =
                |(label, bounds): (_, &Interval)| cells![label, verdict, bounds.low, bounds.high];
            let rows = self.map.labels().iter().zip(&self.report.bounds).map(row);
            return ResultTable::from_rows(["concept", "verdict", "low", "high"], rows);
        }
        let rows = self.sweep.iter().map(|point| {
            let counts = AttractorCounts::of(&point.search);
            cells![point.lambda, point.verdict.name(), counts.fixed_points, counts.cycles]
        });
        ResultTable::from_rows(["lambda", "verdict", "fixed_points", "cycles"], rows)
    }
}

#[derive(Serialize)]
struct Record<'a> {
    concepts: Vec<&'a str>,
    ids: Vec<&'a str>,
    settings: StatedSettings,
    verdict: &'a str,
    proof: Option<String>,
    proof_for_baseline: Option<String>,
    bounds: Vec<[f64; 2]>,
    lambda: LambdaLimits,
    unproved: &'a [usize],
    starts: usize,
    unsettled: usize,
    attractors: Vec<AttractorRecord<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sweep: Vec<PointRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    basins: Option<BasinRecords<'a>>,
}

#[derive(Serialize)]
struct PointRecord<'a> {
    lambda: f64,
    verdict: &'a str,
    attractors: Vec<AttractorRecord<'a>>,
}

#[derive(Serialize)]
struct AttractorRecord<'a> {
    outcome: &'a str,
    period: Option<usize>,
    share: f64,
    start: &'a [f64],
    anchor: &'a [f64],
    state: &'a [f64],
    #[serde(skip_serializing_if = "Option::is_none")]
    low: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    high: Option<&'a [f64]>,
}

impl Serialize for Convergence {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (report, concepts) = (&self.report, self.map.concepts());
        let name = |proof: Proof| {
            [if proof.needs_affine_bounds { "affine-" } else { "" }, proof.test.name()].concat()
        };
        let sweep = self.sweep.iter().map(|point| PointRecord {
            lambda: point.lambda,
            verdict: point.verdict.name(),
            attractors: attractors(&point.search),
        });
        let record = Record {
            concepts: concepts.iter().map(|concept| concept.name.as_str()).collect(),
            ids: concepts.iter().map(|concept| concept.id.as_str()).collect(),
            settings: StatedSettings::new(&self.map, &self.settings),
            verdict: report.verdict.name(),
            proof: report.proof.map(name),
            proof_for_baseline: report.proof_for_baseline.map(name),
            bounds: ends(&report.bounds),
            lambda: self.lambda,
            unproved: &report.unproved,
            starts: report.search.starts,
            unsettled: report.search.unsettled.len(),
            attractors: attractors(&report.search),
            sweep: sweep.collect(),
            basins: self.basins.as_ref().map(BasinRecords),
        };
        record.serialize(out)
    }
}

fn attractors(search: &AttractorSearch) -> Vec<AttractorRecord<'_>> {
    let records = search.attractors.iter().map(|Attractor { run, start, anchor, share }| {
        let (low, high) = run.range.as_ref().map(|range| (&*range.low, &*range.high)).unzip();
        let (outcome, period, state) = (run.outcome.name(), run.outcome.period(), &run.state);
        AttractorRecord { outcome, period, share: *share, start, anchor, state, low, high }
    });
    records.collect()
}
