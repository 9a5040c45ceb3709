use fcm_core::{Concept, Map, Matrix, Weights};
use fcm_data::Bounds;

use crate::constraints::BoundsTable;
use crate::{Error, Result};

/// An expert's map, and how far learning may depart from it. Its concepts are matched to the series'
/// columns by name. It says nothing about the other columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Prior {
    /// The sketch. Interval and triangular weights bound their edges, unless those are `Free`.
    pub map: Map,
    /// What is kept of its edges.
    pub drawn: Drawn,
    /// What may become of the edges that it lacks.
    pub undrawn: Undrawn,
}

/// What is kept of a prior's edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Drawn {
    /// Their signs. They may still shrink to 0.
    #[default]
    Sign,
    /// Their weights.
    Weight,
    /// Nothing.
    Free,
}

/// What may become of the edges that a prior lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Undrawn {
    /// They stay 0, except each concept's edge to itself. People seldom draw that one, and a series
    /// that changes slowly cannot be predicted without it.
    #[default]
    Forbidden,
    /// They are learned.
    Free,
}

impl Prior {
    /// A prior whose edges keep their signs, and which forbids other edges.
    pub fn new(map: Map) -> Self {
        Self { map, drawn: Drawn::default(), undrawn: Undrawn::default() }
    }

    /// The column of each of its concepts.
    pub fn columns(&self, names: &[String]) -> Result<Vec<usize>> {
        let blank = Matrix::sparse(names.len(), [])?;
        let columns = Map::new(Concept::numbered(names), vec![blank.into()])?;
        let mut is_taken = vec![false; names.len()];
        let column = |label: &String| {
            let twice = || fcm_core::Error::SetTwice { what: "concept", concept: label.clone() };
            let found = columns.find(label).and_then(|column| {
                if std::mem::replace(&mut is_taken[column], true) {
                    Err(twice())
                } else {
                    Ok(column)
                }
            });
            found.map_err(|cause| Error::PriorConcept {
                concept: label.clone(),
                cause: cause.into(),
            })
        };
        self.map.labels().iter().map(column).collect()
    }

    pub(crate) fn narrow(&self, columns: &[usize], table: &mut BoundsTable<'_>) -> Result<()> {
        let lags = self.map.lags();
        for (from, &cause) in columns.iter().enumerate() {
            for (to, &effect) in columns.iter().enumerate() {
                let parts: Vec<_> = lags.iter().map(|weights| weights.get(from, to)).collect();
                let is_drawn = parts.iter().flatten().any(|&part| part != 0.0);
                if !is_drawn && self.undrawn == Undrawn::Forbidden && from != to {
                    table.narrow_edge(cause, effect, Bounds::ZERO)?;
                } else if is_drawn && lags.len() == 1 {
                    table.narrow_edge(cause, effect, self.bounds(&parts[0]))?;
                } else if is_drawn {
                    let mut each = parts.iter().enumerate();
                    each.try_for_each(|(lag, own)| {
                        table.narrow(lag, cause, effect, self.bounds(own))
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Each `(lag, cause, effect, weight)` in the series' columns. An uncertain weight is its mean.
    pub(crate) fn edges(&self, columns: &[usize]) -> Result<Vec<(usize, usize, usize, f64)>> {
        let mean =
            |own: &Weights| own.collapse(|parts| parts.iter().sum::<f64>() / parts.len() as f64);
        let mut edges = Vec::new();
        for (lag, weights) in self.map.lags().iter().enumerate() {
            edges.extend(mean(weights)?.edges().map(|(i, j, w)| (lag, columns[i], columns[j], w)));
        }
        Ok(edges)
    }

    fn bounds(&self, parts: &[f64]) -> Bounds {
        match (self.drawn, parts) {
            (Drawn::Sign, &[weight]) if weight > 0.0 => Bounds::POSITIVE,
            (Drawn::Sign, &[weight]) if weight < 0.0 => Bounds::NEGATIVE,
            (Drawn::Free, _) => Bounds::FREE,
            _ => Bounds::new(parts[0], parts[parts.len() - 1]).unwrap_or(Bounds::FREE),
        }
    }
}
