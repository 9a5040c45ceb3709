//! What every learner is given.

mod lowering;
mod setup;
pub(crate) mod start;

use std::ops::Range;
use std::sync::Arc;

use fcm_core::rule::Lowering;
use fcm_core::{Concept, Map, Matrix, Settings};
use fcm_data::statistics::critical_t;
use fcm_data::{Bounds, Series, SeriesRun};
pub(crate) use lowering::learnable;
pub(crate) use setup::MAX_ORDER;
pub use setup::{Horizon, MAX_INPUTS, MAX_VALUES, Scale, Setup};

use crate::rollout::Windows;
use crate::summed::SummedRows;
use crate::{Error, Fit, FrontPoint, Remark, Result};

/// A series in activation units, with the form of the map and the bounds of its weights.
///
/// An *input* is one concept at one lag: input `lag * size + concept`, where lag 0 is the last step.
/// Weights and their bounds are listed effect by effect, each with all its inputs.
#[derive(Clone, Debug)]
pub struct Problem {
    concepts: Vec<Concept>,
    settings: Settings,
    series: Series,
    order: usize,
    pub(crate) horizon: Horizon,
    pub(crate) has_bias: bool,
    pub(crate) bounds: Vec<Bounds>,
    pub(crate) lowering: Lowering,
    /// The prior's weights, or `None` without one.
    prior: Option<Vec<f64>>,
    /// Where each weight begins, if [`Setup::starts`] say so.
    starts: Vec<Option<f64>>,
    pub(crate) means: Vec<f64>,
    pub(crate) is_constant: Vec<bool>,
    /// The least t statistic with which an edge survives pruning, whatever validation says.
    pub(crate) least_evidence: f64,
    /// What stands in for rows that lie elsewhere. The series then holds only each column's two ends.
    pub(crate) summed: Option<Arc<SummedRows>>,
}

impl Problem {
    /// Scales the series and checks the setup against it.
    ///
    /// # Errors
    /// A setup that cannot be learned, such as [`Error::NotSmooth`] or [`Error::Contradiction`], or that
    /// does not suit the series, such as [`Error::OutsideRange`] or [`Error::PriorConcept`].
    pub fn new(series: &Series, setup: &Setup) -> Result<Self> {
        setup.check(series)?;
        Self::with_concepts(series, setup, setup.concepts(series, &series.ranges())?)
    }

    /// The same with other scalings, for a setup that has been checked.
    pub(crate) fn with_concepts(
        series: &Series,
        setup: &Setup,
        mut concepts: Vec<Concept>,
    ) -> Result<Self> {
        let (names, size, order) = (series.names(), series.width(), setup.order);
        let mut settings = setup.settings.clone();
        // Either would make the saved map run otherwise than it was fitted.
        (settings.conventions.hold_sources, settings.conventions.weight_threshold) = (false, 0.0);
        let ranges = series.ranges();
        setup.check_ranges(&concepts, &ranges)?;
        let mut table = setup.constraints.table(names, order)?;
        let prior = setup.prior.as_ref().map(|prior| prior.impose(&mut table, &mut concepts));
        let prior = prior.transpose()?;
        let series = in_activation_units(series, &concepts)?;
        let (mut means, rows) = (vec![0.0; size], series.lengths().sum::<usize>() as f64);
        for row in series.rows() {
            means.iter_mut().zip(row).for_each(|(mean, value)| *mean += value / rows);
        }
        Ok(Self {
            lowering: lowering::learnable(&settings, order)?,
            is_constant: ranges.iter().map(|[low, high]| low == high && rows > 1.0).collect(),
            starts: start::mean_weights(&setup.starts, &concepts, order)?,
            horizon: setup.horizon,
            has_bias: setup.has_bias,
            bounds: table.bounds,
            concepts,
            settings,
            series,
            order,
            prior,
            means,
            least_evidence: 0.0,
            summed: None,
        }
        .without_edges_of_constants())
    }

    /// Asks for so much evidence of each edge that, among all, one passes by `chance` that often.
    pub(crate) fn wary(self, chance: f64) -> Self {
        let (edges, freedom) = (
            self.size() * (self.inputs() - 1),
            self.steps().saturating_sub(self.inputs() + 1).max(self.steps() / 2),
        );
        Self { least_evidence: critical_t(chance / edges.max(1) as f64, freedom as f64), ..self }
    }

    pub(crate) fn with_summed_rows(self, summed: SummedRows) -> Self {
        Self { summed: Some(summed.into()), ..self }
    }

    pub(crate) fn concepts(&self) -> &[Concept] {
        &self.concepts
    }

    /// The number of concepts.
    pub fn size(&self) -> usize {
        self.concepts.len()
    }

    /// The concept with this name, as [`Map::find`] finds it.
    ///
    /// # Errors
    /// No such concept, with the nearest name.
    pub fn find(&self, name: &str) -> Result<usize> {
        Ok(columns_as_map(self.series.names())?.find(name)?)
    }

    /// The number of lags.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The number of weights into each concept.
    pub fn inputs(&self) -> usize {
        self.size() * self.order
    }

    /// The number of rows that follow enough others to be predicted.
    pub fn steps(&self) -> usize {
        match &self.summed {
            Some(summed) => summed.steps(),
            None => self.series.lengths().map(|rows| rows.saturating_sub(self.order)).sum(),
        }
    }

    /// The series, in activation units.
    pub fn series(&self) -> &Series {
        &self.series
    }

    /// The rule and the activation that the map will run with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether the map may have a bias.
    pub fn has_bias(&self) -> bool {
        self.has_bias
    }

    /// Which error to minimise.
    pub fn horizon(&self) -> Horizon {
        self.horizon
    }

    /// The bounds of every weight.
    pub fn bounds(&self) -> &[Bounds] {
        &self.bounds
    }

    /// Where learning may begin: the weights of any starts or of the prior, or else 0, moved within the bounds.
    pub fn start(&self) -> Vec<f64> {
        let prior = |at: usize| self.prior.as_ref().map_or(0.0, |weights| weights[at]);
        let start = |at: usize| self.starts.get(at).copied().flatten().unwrap_or_else(|| prior(at));
        self.bounds.iter().enumerate().map(|(at, bounds)| bounds.nearest(start(at))).collect()
    }

    /// Whether it starts from maps that were learned before.
    pub(crate) fn goes_on(&self) -> bool {
        !self.starts.is_empty()
    }

    /// The fit with these weights, and this bias for each concept.
    ///
    /// # Errors
    /// Too few or too many values, or one that is not finite.
    pub fn fit(&self, weights: &[f64], biases: &[f64]) -> Result<Fit> {
        Ok(Fit::new(self.map(weights, biases)?, self.settings.clone()))
    }

    /// The mean squared error of these weights and biases in activation units, under the problem's
    /// rule, activation and horizon.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn error(&self, weights: &[f64], biases: &[f64]) -> Result<f64> {
        Ok(self.scored(self.map(weights, biases)?)?.error)
    }

    /// One of this problem's maps, with its edges counted and its error measured.
    pub(crate) fn scored(&self, map: Map) -> Result<FrontPoint> {
        let (mut concepts, lags) = map.clone().into_parts();
        concepts.iter_mut().for_each(|concept| concept.scaling = Default::default());
        let unscaled = Map::new(concepts, lags)?;
        let all = crate::predict(&unscaled, &self.settings, &self.series, self.horizon(), &[])?;
        let edges = map.crisp_lags()?.iter().map(|lag| lag.edge_count()).sum();
        Ok(FrontPoint { edges, error: all.overall_errors().map.powi(2), map })
    }

    fn map(&self, weights: &[f64], biases: &[f64]) -> Result<Map> {
        let expected = self.bounds.len() + self.size();
        if (weights.len(), biases.len()) != (self.bounds.len(), self.size()) {
            let (what, found) = ("weights and biases", weights.len() + biases.len());
            return Err(fcm_core::Error::Shape { what, expected, found }.into());
        }
        let mut concepts = self.concepts.clone();
        concepts.iter_mut().zip(biases).for_each(|(concept, &bias)| concept.bias = bias);
        let lags = self.matrices(weights)?.into_iter().map(Into::into).collect();
        Ok(Map::new(concepts, lags)?)
    }

    /// One matrix for each lag, from values that are listed like the weights.
    pub(crate) fn matrices(&self, values: &[f64]) -> Result<Vec<Matrix>> {
        let (size, inputs) = (self.size(), self.inputs());
        let is_sparse = 4 * values.iter().filter(|&&value| value != 0.0).count() < values.len();
        let matrix = |lag: usize| {
            let pairs = (0..size).flat_map(|from| (0..size).map(move |to| (from, to)));
            let all = pairs.map(|(from, to)| (from, to, values[to * inputs + lag * size + from]));
            match is_sparse {
                true => Matrix::sparse(size, all.filter(|edge| edge.2 != 0.0)),
                false => Matrix::dense(size, all.map(|edge| edge.2).collect()),
            }
        };
        Ok((0..self.order).map(matrix).collect::<Result<_, _>>()?)
    }

    /// The prior's biases, for the learners that adjust its map and leave those alone.
    pub(crate) fn prior_biases(&self) -> Result<Vec<f64>> {
        let needed = "this method adjusts an expert's map, so it needs a prior";
        self.prior.as_ref().ok_or(Error::Unsupported(needed))?;
        Ok(self
            .concepts
            .iter()
            .map(|concept| if self.has_bias { concept.bias } else { 0.0 })
            .collect())
    }

    /// Where the weights into these concepts lie in the list.
    pub(crate) fn span(&self, effects: &Range<usize>) -> Range<usize> {
        effects.start * self.inputs()..effects.end * self.inputs()
    }

    /// Refuses a run that has no step to learn from.
    pub(crate) fn check_steps(&self) -> Result<()> {
        check_lengths(&self.series, self.order)
    }

    pub(crate) fn windows(&self, horizon: Horizon) -> Result<Windows> {
        self.check_steps()?;
        Ok(Windows::new(&self.series, self.order, horizon, |_| 0))
    }

    pub(crate) fn remarks(&self) -> Vec<Remark> {
        let constant =
            self.concepts.iter().zip(&self.is_constant).filter(|(_, is_constant)| **is_constant);
        let mut remarks: Vec<_> = constant
            .map(|(concept, _)| Remark::Constant { concept: concept.name.clone() })
            .collect();
        let free = |bounds: &[Bounds]| bounds.iter().filter(|bounds| !bounds.is_fixed()).count();
        let most = self.bounds.chunks(self.inputs()).map(free).max().unwrap_or(0);
        let (steps, unknowns) = (self.steps(), most + usize::from(self.has_bias));
        remarks.extend((steps < unknowns).then_some(Remark::TooFewSteps { steps, unknowns }));
        remarks
    }

    /// A bias does all that such an edge could, so only chance would set its weight.
    fn without_edges_of_constants(mut self) -> Self {
        if self.has_bias && self.is_constant.contains(&true) {
            let (size, inputs, start) = (self.size(), self.inputs(), self.start());
            for (at, bounds) in self.bounds.iter_mut().enumerate() {
                if self.is_constant[at / inputs] || self.is_constant[at % size] {
                    *bounds = bounds.pinned_near(start[at]);
                }
            }
        }
        self
    }
}

/// A series' columns as a map without edges, in which names are found as in any other.
///
/// # Errors
/// Those of [`Map::new`].
pub fn columns_as_map(names: &[String]) -> fcm_core::Result<Map> {
    Map::new(Concept::numbered(names), vec![Matrix::sparse(names.len(), [])?.into()])
}

pub(crate) fn check_lengths(series: &Series, order: usize) -> Result<()> {
    match series.runs().iter().zip(series.lengths()).find(|&(_, rows)| rows <= order) {
        Some((run, rows)) => Err(Error::ShortRun { run: run.name.clone(), rows, order }),
        None => Ok(()),
    }
}

pub(crate) fn in_activation_units(series: &Series, concepts: &[Concept]) -> Result<Series> {
    let scaled = |run: &SeriesRun| {
        let values = run.values.iter().zip(concepts.iter().cycle());
        let values = values.map(|(&value, concept)| concept.scaling.to_activation(value));
        SeriesRun { name: run.name.clone(), values: values.collect() }
    };
    Ok(Series::new(series.names().to_vec(), series.runs().iter().map(scaled).collect())?)
}
