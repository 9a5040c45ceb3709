//! Lists and draws the edges of a map whose edges bend.
//!
//! ```
//! use fcm_core::curves::{CurvedEdge, Curves, Response, TskRule};
//! use fcm_tasks::curves::{CurvedEdges, Shape};
//!
//! let rule = |centre, slope| TskRule { centre, deviation: 0.2, slope, intercept: -0.5 * slope };
//! let edges = vec![CurvedEdge::new(0, 1, vec![rule(0.0, 4.0), rule(1.0, -4.0)])];
//! let responses = vec![Response::default(), Response { edges, ..Response::default() }];
//! let concepts = fcm_core::Concept::numbered(["Rain", "Harvest"]);
//! let map = fcm_core::Map::curved(concepts, Curves { lags: 1, period: None, responses })?;
//! let found = CurvedEdges::of(&map, &Default::default())?.unwrap();
//! assert_eq!(found.edges[0].shape, Shape::Peak);
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod chart;
mod shape;

use fcm_core::curves::{CurvedEdge, CurvedStep, Curves, Seen};
use fcm_core::{Map, Settings};
use fcm_io::MapFile;
use fcm_plot::Style::{Fixed, Label, Plain, Signed};
use fcm_plot::numbers::counted;
use fcm_plot::{Block, ResultTable, cells};
use serde::Serialize;
pub use shape::Shape;

use crate::{NoteKind, Result};

const MOST_EDGES: usize = 20;
/// The points along one curve.
const POINTS: u32 = 41;

/// The edges of a map, where those are curves.
#[derive(Clone, Debug, Serialize)]
pub struct CurvedEdges {
    /// The concepts' labels.
    pub concepts: Vec<String>,
    /// The steepest first.
    pub edges: Vec<EdgeCurve>,
    /// After how many steps the outside causes repeat, if there are any.
    pub period: Option<usize>,
    /// The concepts on which those act.
    pub outside: Vec<String>,
    #[serde(skip)]
    map: Map,
    #[serde(skip)]
    curves: Curves,
    #[serde(skip)]
    step: CurvedStep,
}

/// One edge that may bend.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EdgeCurve {
    /// The cause.
    pub from: String,
    /// The effect.
    pub to: String,
    /// From 1.
    pub lag: usize,
    /// That of `points`.
    pub shape: Shape,
    /// Its mean slope over the data, in the units of a weight.
    pub mean_slope: f64,
    /// The mean of that slope's magnitude.
    pub mean_magnitude: f64,
    /// The cause over the range that the data held, and the effect's next value, in the user's units. The other
    /// causes are at their means. It is empty under an activation that couples concepts.
    pub points: Vec<[f64; 2]>,
    /// The effect, and the edge's place among its causes.
    #[serde(skip)]
    place: (usize, usize),
}

/// A cause that is held away from its mean, at an activation.
type Held<'a> = (&'a CurvedEdge, f64);

impl CurvedEdges {
    /// Those of a map, or `None` if it has weights.
    ///
    /// # Errors
    /// For settings under which curves cannot run.
    pub fn of(map: &Map, settings: &Settings) -> Result<Option<Self>> {
        let Some((curves, step)) = map.curves().zip(CurvedStep::of(map, settings)?) else {
            return Ok(None);
        };
        let driven = curves.responses.iter().zip(map.labels());
        let driven = driven.filter(|(response, _)| !response.outside.is_empty());
        let mut all = Self {
            concepts: map.labels().to_vec(),
            edges: Vec::new(),
            period: curves.period,
            outside: driven.map(|(_, label)| label.clone()).collect(),
            map: map.clone(),
            curves: curves.clone(),
            step,
        };
        let each = curves.responses.iter().enumerate();
        let places =
            each.flat_map(|(to, response)| (0..response.edges.len()).map(move |at| (to, at)));
        all.edges = places.map(|place| all.edge(place)).collect();
        all.edges.sort_by(|a, b| b.mean_magnitude.total_cmp(&a.mean_magnitude));
        Ok(Some(all))
    }

    /// The same under a file's own settings.
    ///
    /// # Errors
    /// As for [`of`](Self::of).
    pub(crate) fn of_file(file: &MapFile) -> Result<Option<Self>> {
        match file.map.curves() {
            Some(_) => Self::of(&file.map, &file.settings.resolve()?),
            None => Ok(None),
        }
    }

    /// The map.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// A row for each edge.
    pub fn table(&self) -> ResultTable {
        self.rows(["from", "to", "lag", "shape", "mean_slope", "mean_magnitude"], usize::MAX)
    }

    /// For people: the steepest edges, and any outside causes.
    pub fn blocks(&self) -> Vec<Block> {
        let heading = format!("The map has {}", counted(self.edges.len(), "curve"));
        let headings = ["From", "To", "Lag", "Shape", "Mean slope", "Mean magnitude"];
        let styles = [Label, Label, Plain, Label, Signed(3), Fixed(3)];
        let mut table = self.rows(headings, MOST_EDGES).styled(styles);
        table.columns.retain(|column| column.name != "Lag" || self.curves.lags > 1);
        let mut blocks = match self.edges.len() {
            0 => vec![Block::Heading("The map has no edge.".into())],
            1..=MOST_EDGES => vec![Block::Heading(heading + ":"), Block::Table(table)],
            _ => {
                let heading = format!("{heading}; the steepest {MOST_EDGES}:");
                vec![Block::Heading(heading), Block::Table(table)]
            }
        };
        let driven = self.outside.join(", ");
        let outside = |period| format!("Outside causes with a period of {period} act on: {driven}");
        blocks.extend(self.period.filter(|_| !driven.is_empty()).map(outside).map(Block::Text));
        blocks
    }

    fn rows(&self, headings: [&str; 6], most: usize) -> ResultTable {
        let rows = self.edges.iter().take(most).map(|edge| {
            let EdgeCurve { from, to, lag, shape, mean_slope, mean_magnitude, .. } = edge;
            cells![from, to, *lag, shape.name(), mean_slope, mean_magnitude]
        });
        ResultTable::from_rows(headings, rows)
    }

    fn edge(&self, (to, at): (usize, usize)) -> EdgeCurve {
        let response = &self.curves.responses[to];
        let edge = &response.edges[at];
        let points = self.curve(edge, to, None);
        let is_in_network = response.network.iter().any(|unit| unit.weights[at] != 0.0);
        let is_straight = edge.rules.len() == 1 && !is_in_network;
        EdgeCurve {
            from: self.concepts[edge.from].clone(),
            to: self.concepts[to].clone(),
            lag: edge.lag,
            shape: if is_straight { Shape::Straight } else { Shape::of(&points) },
            mean_slope: edge.mean_slope,
            mean_magnitude: edge.mean_magnitude,
            points,
            place: (to, at),
        }
    }

    fn curve(&self, edge: &CurvedEdge, to: usize, other: Option<Held<'_>>) -> Vec<[f64; 2]> {
        let Seen { low, high, .. } = self.curves.responses[edge.from].seen;
        let point = |at: u32| {
            let cause = low + (high - low) * f64::from(at) / f64::from(POINTS - 1);
            let held: Vec<_> = other.into_iter().chain([(edge, cause)]).collect();
            let effect = self.next_value(to, None, &held)?;
            Some([self.map.concepts()[edge.from].scaling.to_user(cause), effect])
        };
        (0..POINTS).filter_map(point).collect()
    }

    /// In the user's units, with all causes but the `held` ones at their means.
    fn next_value(&self, to: usize, row: Option<usize>, held: &[Held<'_>]) -> Option<f64> {
        let value = |from: usize, lag: usize| {
            let found = held.iter().find(|(edge, _)| (edge.from, edge.lag) == (from, lag));
            found.map_or(self.curves.responses[from].seen.mean, |&(_, level)| level)
        };
        Some(self.map.concepts()[to].scaling.to_user(self.step.response(to, row, value)?))
    }
}

/// The note on a clamp of a cause that lies more than a hundredth of its range outside the data.
pub(crate) fn clamp_beyond_data(
    map: &Map,
    curves: &Curves,
    concept: usize,
    level: f64,
) -> Option<NoteKind> {
    let Seen { low, high, .. } = curves.responses[concept].seen;
    let [low, high] = [low, high].map(|end| map.concepts()[concept].scaling.to_user(end));
    let is_beyond = (low - level).max(level - high) > 0.01 * (high - low);
    let acts_on_others = || curves.edges().any(|(edge, to)| edge.from == concept && to != concept);
    let concept = (is_beyond && acts_on_others()).then(|| map.labels()[concept].clone())?;
    Some(NoteKind::ClampBeyondData { concept, level, low, high })
}
