//! Edges that bend: what stands in for the weighted sum of a concept's causes.
//!
//! A map holds them as [`Weights::Curved`](crate::Weights::Curved). All numbers are in activation units.
//!
//! ```
//! use fcm_core::curves::{CurvedEdge, Curves, Response, TskRule};
//! use fcm_core::{Concept, Map, Scenario, Settings, Simulator};
//!
//! // If rain is low, more of it helps; if it is high, more of it harms.
//! let rule = |centre, slope, intercept| TskRule { centre, deviation: 0.2, slope, intercept };
//! let rain = CurvedEdge::new(0, 1, vec![rule(0.0, 4.0, -1.0), rule(1.0, -4.0, 3.0)]);
//! let responses = vec![Response::default(), Response { edges: vec![rain], ..Response::default() }];
//! let curves = Curves { lags: 1, period: None, responses };
//! let map = Map::curved(Concept::numbered(["Rain", "Harvest"]), curves)?;
//!
//! let simulator = Simulator::new(&map, &Settings::default())?;
//! let harvest = |rain| simulator.run(&Scenario::new("").clamp(0, rain)).map(|run| run.state[1]);
//! assert!(harvest(0.5)? > harvest(0.0)?.max(harvest(1.0)?));
//! assert!(map.crisp_lags().is_err());
//! # Ok::<(), fcm_core::Error>(())
//! ```

mod check;
mod step;

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};
pub use step::CurvedStep;

/// How every concept of a map responds to its causes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Curves {
    /// How many past states act on the next.
    pub lags: usize,
    /// After how many steps the outside causes repeat, if there are any.
    pub period: Option<usize>,
    /// One for each concept.
    pub responses: Vec<Response>,
}

/// One concept's input: the sum of its edges' rule bases, its network and its outside causes. `Id` names a cause.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Response<Id = usize> {
    /// The values of this concept from which the curves were learned.
    pub seen: Seen,
    /// Its causes.
    pub edges: Vec<CurvedEdge<Id>>,
    /// One hidden layer, which reads all the causes together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub network: Vec<HiddenUnit>,
    /// The amplitudes of the sine and the cosine that turn once in the period, twice, and so on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<[f64; 2]>,
}

/// The values of a concept that the data held. Beyond them, a curve from it is a guess.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seen {
    /// The least.
    pub low: f64,
    /// Their mean.
    pub mean: f64,
    /// The greatest.
    pub high: f64,
}

/// One cause of a concept, at one lag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CurvedEdge<Id = usize> {
    /// The cause.
    pub from: Id,
    /// From 1.
    pub lag: usize,
    /// The mean of its slope over the data. It describes the edge, and no run uses it.
    pub mean_slope: f64,
    /// The same for the slope's magnitude. A U has a large one, and a mean slope near 0.
    pub mean_magnitude: f64,
    /// Its own rule base. With one rule it is straight; with none it acts only through the network.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<TskRule>,
}

/// "If the cause is near `centre`, the edge gives `slope * cause + intercept`."
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TskRule {
    /// The middle of its Gaussian set.
    pub centre: f64,
    /// That set's standard deviation; above 0.
    pub deviation: f64,
    /// Of its line.
    pub slope: f64,
    /// Of its line.
    pub intercept: f64,
}

/// `output * tanh(Σ weight * cause + bias)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HiddenUnit {
    /// One for each of the concept's edges.
    pub weights: Vec<f64>,
    /// Added before the tanh.
    pub bias: f64,
    /// Multiplies the tanh.
    pub output: f64,
}

impl Curves {
    /// The longest period.
    pub const MAX_PERIOD: usize = 100_000;

    /// The sine and cosine of each harmonic of a period, at a row that is counted from 0.
    pub fn waves(period: usize, row: usize) -> impl Iterator<Item = [f64; 2]> {
        let angle = TAU * row.checked_rem(period).unwrap_or(0) as f64 / period.max(1) as f64;
        (1_u32..).map(move |harmonic| (f64::from(harmonic) * angle).sin_cos().into())
    }

    /// Each edge with its effect.
    pub fn edges(&self) -> impl Iterator<Item = (&CurvedEdge, usize)> {
        let each = self.responses.iter().enumerate();
        each.flat_map(|(to, response)| response.edges.iter().map(move |edge| (edge, to)))
    }
}

impl<Id> Response<Id> {
    /// What its edges and its network add up to. `cause` gives the value at the start of an edge.
    pub fn input(&self, cause: impl Fn(&CurvedEdge<Id>) -> f64) -> f64 {
        let own: f64 = self.edges.iter().map(|edge| edge.value_and_slope(cause(edge)).0).sum();
        let joint = self.network.iter().map(|unit| unit.output * self.hidden(unit, &cause));
        own + joint.sum::<f64>()
    }

    /// The slope of [`input`](Self::input) along each edge.
    pub fn slopes(&self, cause: impl Fn(&CurvedEdge<Id>) -> f64) -> Vec<f64> {
        let mut slopes: Vec<_> =
            self.edges.iter().map(|edge| edge.value_and_slope(cause(edge)).1).collect();
        for unit in &self.network {
            let passed = unit.output * (1.0 - self.hidden(unit, &cause).powi(2));
            slopes.iter_mut().zip(&unit.weights).for_each(|(slope, w)| *slope += passed * w);
        }
        slopes
    }

    /// What the outside causes add to the concept's input at this row.
    pub fn outside_input(&self, period: usize, row: usize) -> f64 {
        let terms = self.outside.iter().zip(Curves::waves(period, row));
        terms.map(|([a, b], [sine, cosine])| a * sine + b * cosine).sum()
    }

    /// The same with other names for its causes.
    ///
    /// # Errors
    /// The first of `rename`.
    pub fn renamed<New, E>(
        self,
        rename: impl Fn(Id) -> Result<New, E>,
    ) -> Result<Response<New>, E> {
        let Self { seen, edges, network, outside } = self;
        let edge = |CurvedEdge { from, lag, mean_slope, mean_magnitude, rules }| {
            Ok(CurvedEdge { from: rename(from)?, lag, mean_slope, mean_magnitude, rules })
        };
        let edges = edges.into_iter().map(edge).collect::<Result<_, E>>()?;
        Ok(Response { seen, edges, network, outside })
    }

    fn hidden(&self, unit: &HiddenUnit, cause: impl Fn(&CurvedEdge<Id>) -> f64) -> f64 {
        let terms = unit.weights.iter().zip(&self.edges).map(|(weight, edge)| weight * cause(edge));
        (unit.bias + terms.sum::<f64>()).tanh()
    }
}

impl<Id> CurvedEdge<Id> {
    /// An edge whose slopes have not been measured.
    pub fn new(from: Id, lag: usize, rules: Vec<TskRule>) -> Self {
        Self { from, lag, mean_slope: 0.0, mean_magnitude: 0.0, rules }
    }

    /// The mean of its rules' lines, weighted by their memberships, and the slope of that.
    pub(crate) fn value_and_slope(&self, cause: f64) -> (f64, f64) {
        match self.rules[..] {
            [] => return (0.0, 0.0),
            [only] => return (only.line(cause), only.slope),
            _ => {}
        }
        let (mut total, mut value, mut slope, mut drift) = (0.0, 0.0, 0.0, 0.0);
        for (rule, firing) in self.rules.iter().zip(TskRule::firings(&self.rules, cause)) {
            let log_slope = (rule.centre - cause) / rule.deviation.powi(2);
            total += firing;
            value += firing * rule.line(cause);
            slope += firing * (rule.slope + log_slope * rule.line(cause));
            drift += firing * log_slope;
        }
        (value / total, (slope - drift * value / total) / total)
    }
}

impl TskRule {
    /// The one rule of a straight edge.
    pub fn straight(slope: f64) -> Self {
        Self { centre: 0.0, deviation: 1.0, slope, intercept: 0.0 }
    }

    /// Each rule's membership over the greatest, so that far from all sets they do not all round to 0.
    pub fn firings(rules: &[Self], cause: f64) -> impl Iterator<Item = f64> + Clone {
        let exponent =
            move |rule: &Self| (((cause - rule.centre) / rule.deviation).powi(2) / 2.0).min(1e300);
        let least = rules.iter().map(exponent).fold(f64::INFINITY, f64::min);
        rules.iter().map(move |rule| (least - exponent(rule)).exp())
    }

    fn line(&self, cause: f64) -> f64 {
        self.slope * cause + self.intercept
    }
}

impl Default for Seen {
    fn default() -> Self {
        Self { low: 0.0, mean: 0.5, high: 1.0 }
    }
}
