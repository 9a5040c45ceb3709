//! From levels to changes, and from a fit on those back to a map of levels.

use fcm_core::{Concept, Matrix};
use fcm_data::{Series, SeriesRun};

use super::wandering::{Motion, drifts};
use crate::{Error, Fit, Problem, Remark, Result};

/// Which columns act by their changes, and which of those are predicted by theirs.
pub(super) struct Form {
    /// A change is a value less this share of the one before, both counted from the middle of the range.
    /// It is 0 for a steady column, and above 1 for one that grows.
    pub(super) carried: Vec<f64>,
    pub(super) free: Vec<bool>,
}

impl Form {
    pub(super) fn of(motions: &[Motion]) -> Self {
        let form = |motion: &Motion| match *motion {
            Motion::Steady => (0.0, false),
            Motion::Anchored => (1.0, false),
            Motion::Free(factor) => (factor, true),
        };
        let (carried, free) = motions.iter().map(form).unzip();
        Self { carried, free }
    }

    /// Without each run's first row, and with the changes of the columns that wander.
    pub(super) fn differenced(
        &self,
        series: &Series,
        concepts: &[Concept],
        middle: f64,
    ) -> Result<Series> {
        let change = |((before, value), (&carried, concept)): ((&f64, &f64), (&f64, &Concept))| {
            let centre = concept.scaling.to_user(middle);
            if carried > 0.0 { (value - centre) - carried * (before - centre) } else { *value }
        };
        let differenced = |run: &SeriesRun| {
            let pairs = run.values.iter().zip(&run.values[series.width()..]);
            let values = pairs.zip(self.carried.iter().zip(concepts).cycle()).map(change);
            SeriesRun { name: run.name.clone(), values: values.collect() }
        };
        Ok(Series::new(series.names().to_vec(), series.runs().iter().map(differenced).collect())?)
    }

    /// One map of the levels, with each free column's edges from the fit on changes.
    pub(super) fn in_levels(
        &self,
        mut concepts: Vec<Concept>,
        changes: &Problem,
        on_changes: &Fit,
        on_levels: Option<&Fit>,
    ) -> Result<Fit> {
        let (middle, unit, fits) =
            (changes.middle(), changes.straight_weight(), [on_levels, Some(on_changes)]);
        let edges_by = |matrices: &dyn Fn(&Fit) -> Result<Vec<Matrix>>| {
            let mut all = Vec::new();
            for (is_free, fit) in [false, true].into_iter().zip(fits) {
                for (lag, matrix) in fit.map(matrices).transpose()?.iter().flatten().enumerate() {
                    all.extend(
                        matrix
                            .edges()
                            .filter(|&(_, to, _)| self.free[to] == is_free)
                            .map(|(from, to, value)| (lag, from, to, value)),
                    );
                }
            }
            Ok::<_, Error>(all)
        };
        let is_of_change = |&&(_, from, to, _): &&Edge| self.free[to] && self.carried[from] > 0.0;
        let mut edges = edges_by(&|fit| Ok(fit.map.crisp_lags()?.into_iter().cloned().collect()))?;
        for (at, concept) in concepts.iter_mut().enumerate() {
            concept.bias =
                fits[usize::from(self.free[at])].map_or(0.0, |fit| fit.map.concepts()[at].bias);
        }
        let (mut is_bare, opposites): (_, Vec<_>) = (
            self.free.clone(),
            edges
                .iter()
                .filter(is_of_change)
                .map(|&(lag, from, to, weight)| (lag + 1, from, to, -weight * self.carried[from]))
                .collect(),
        );
        edges.iter().for_each(|&(_, _, to, _)| is_bare[to] = false);
        opposites.iter().for_each(|&(_, _, to, opposite)| concepts[to].bias -= opposite * middle);
        edges.extend(opposites);
        for at in (0..concepts.len()).filter(|&at| self.free[at]) {
            let steps = changes.series().rows().map(|row| row[at] - middle).collect();
            let bias =
                if is_bare[at] && !drifts(steps) { changes.raw_at(0.5) } else { concepts[at].bias };
            concepts[at].bias = bias - unit * self.carried[at] * middle;
            edges.push((0, at, at, unit * self.carried[at]));
        }
        let (size, order) = (
            concepts.len(),
            1 + edges.iter().map(|&(lag, ..)| lag).fold(changes.order() - 1, usize::max),
        );
        let lags = matrices(edges, size, order)?.into_iter().map(Into::into).collect();
        let mut sure = edges_by(&|fit| Ok(fit.confidence.clone()))?;
        let last_lag = |&&(lag, ..): &&Edge| lag + 1 == changes.order() && order > changes.order();
        sure.extend(Vec::from_iter(
            sure.iter()
                .filter(is_of_change)
                .filter(last_lag)
                .map(|&(lag, from, to, share)| (lag + 1, from, to, share)),
        ));
        // That a level is passed on is assumed, and not found.
        sure.retain(|&(lag, from, to, _)| !(lag == 0 && from == to && self.free[to]));
        sure.extend((0..size).filter(|&at| self.free[at]).map(|at| (0, at, at, 1.0)));

        let names = concepts
            .iter()
            .zip(&self.free)
            .filter(|(_, is_free)| **is_free)
            .map(|(concept, _)| concept.name.clone());
        let mut remarks = vec![Remark::OnChanges { concepts: names.collect() }];
        remarks.extend(on_changes.remarks.iter().cloned());
        Ok(Fit {
            strengths: matrices(
                edges_by(&|fit| Ok(fit.strengths.clone()))?,
                size,
                changes.order(),
            )?,
            confidence: if on_changes.confidence.is_empty() {
                Vec::new()
            } else {
                matrices(sure, size, order)?
            },
            is_cancelled: fits.into_iter().flatten().any(|fit| fit.is_cancelled),
            map: fcm_core::Map::new(concepts, lags)?,
            remarks,
            ..on_changes.clone()
        })
    }
}

/// Its lag from 0, its ends and its value.
type Edge = (usize, usize, usize, f64);

/// One for each lag. The values of an edge that comes twice add up.
fn matrices(mut edges: Vec<Edge>, size: usize, order: usize) -> Result<Vec<Matrix>> {
    edges.sort_by_key(|&(lag, from, to, _)| (lag, from, to));
    edges.dedup_by(|later, kept| {
        let is_same = (later.0, later.1, later.2) == (kept.0, kept.1, kept.2);
        kept.3 += if is_same { later.3 } else { 0.0 };
        is_same
    });
    let matrix = |lag| {
        Matrix::sparse(
            size,
            edges
                .iter()
                .filter(|edge| edge.0 == lag)
                .map(|&(_, from, to, value)| (from, to, value)),
        )
    };
    Ok((0..order).map(matrix).collect::<Result<_, _>>()?)
}
