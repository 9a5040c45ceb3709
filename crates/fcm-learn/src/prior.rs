use fcm_core::{Concept, Map};
use fcm_data::Bounds;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::constraints::BoundsTable;
use crate::error::check;
use crate::{Error, Result, columns_as_map};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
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
    ///
    /// # Errors
    /// [`Error::PriorConcept`] for one that matches no column, or that another has taken.
    pub fn columns(&self, names: &[String]) -> Result<Vec<usize>> {
        let (columns, mut is_taken) = (columns_as_map(names)?, vec![false; names.len()]);
        let column = |label: &String| {
            let cause = match columns.find(label) {
                Ok(column) if !std::mem::replace(&mut is_taken[column], true) => return Ok(column),
                Ok(_) => fcm_core::Error::SetTwice { what: "concept", concept: label.clone() },
                Err(cause) => cause,
            };
            Err(Error::PriorConcept { concept: label.clone(), cause: cause.into() })
        };
        self.map.labels().iter().map(column).collect()
    }

    /// Narrows the bounds, and gives the concepts their biases. Returns its weights, listed like the
    /// bounds. An uncertain weight is its mean.
    pub(crate) fn impose(
        &self,
        table: &mut BoundsTable<'_>,
        concepts: &mut [Concept],
    ) -> Result<Vec<f64>> {
        let (lags, columns) = (self.map.straight_lags()?, self.columns(table.names)?);
        let allowed = format!("at least the prior's {}", lags.len());
        check("the order", table.order as f64, lags.len() <= table.order, &allowed)?;
        self.narrow(&columns, table)?;
        let mut weights = vec![0.0; table.bounds.len()];
        for (lag, drawn) in lags.iter().enumerate() {
            let means = drawn.collapse(|parts| parts.iter().sum::<f64>() / parts.len() as f64)?;
            for (from, to, weight) in means.edges() {
                weights[table.place(lag, columns[from], columns[to])] = weight;
            }
        }
        for (&column, concept) in columns.iter().zip(self.map.concepts()) {
            concepts[column].bias = concept.bias;
        }
        Ok(weights)
    }

    fn narrow(&self, columns: &[usize], table: &mut BoundsTable<'_>) -> Result<()> {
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
                    for (lag, weight) in parts.iter().enumerate() {
                        table.narrow(lag, cause, effect, self.bounds(weight))?;
                    }
                }
            }
        }
        Ok(())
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
