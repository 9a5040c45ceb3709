use std::sync::Arc;

use super::Activation;
use crate::{Concept, Error, Result};

/// An activation fitted to the concepts of one map.
#[derive(Clone, Debug)]
pub(crate) enum BoundActivation {
    Shared(Arc<dyn Activation>),
    PerConcept(Vec<Arc<dyn Activation>>),
}

impl BoundActivation {
    pub(crate) fn new(
        shared: &Arc<dyn Activation>,
        concepts: &[Concept],
        incoming: &[f64],
    ) -> Result<Self> {
        shared.check()?;
        let fitted: Vec<_> = (concepts.iter().zip(incoming))
            .map(|(concept, &incoming)| shared.for_concept(&concept.activation, incoming))
            .collect();
        if shared.couples_concepts() || fitted.iter().all(Option::is_none) {
            return Ok(Self::Shared(shared.clone()));
        }
        let checked = fitted.into_iter().zip(concepts).map(|(activation, concept)| {
            let activation = activation.unwrap_or_else(|| shared.clone());
            match activation.check() {
                Err(Error::Invalid { what, value, allowed }) => {
                    Err(Error::invalid(format!("the {what} of {:?}", concept.name), value, allowed))
                }
                checked => checked.map(|()| activation),
            }
        });
        Ok(Self::PerConcept(checked.collect::<Result<_>>()?))
    }

    pub(crate) fn of(&self, concept: usize) -> &dyn Activation {
        match self {
            Self::Shared(shared) => shared.as_ref(),
            Self::PerConcept(each) => each[concept].as_ref(),
        }
    }

    pub(crate) fn apply_to_state(&self, state: &mut [f64]) {
        match self {
            Self::Shared(shared) => shared.apply(state),
            Self::PerConcept(each) => {
                each.iter()
                    .zip(state.chunks_mut(1))
                    .for_each(|(activation, value)| activation.apply(value));
            }
        }
    }

    /// `tile` has a row of `width` runs for each concept; `state` is scratch for one run.
    pub(crate) fn apply_to_tile(&self, tile: &mut [f64], width: usize, state: &mut [f64]) {
        match self {
            Self::Shared(shared) if shared.couples_concepts() => {
                for lane in 0..width {
                    state.iter_mut().zip(tile.chunks(width)).for_each(|(v, row)| *v = row[lane]);
                    shared.apply(state);
                    state.iter().zip(tile.chunks_mut(width)).for_each(|(v, row)| row[lane] = *v);
                }
            }
            Self::Shared(shared) => shared.apply(tile),
            Self::PerConcept(each) => {
                each.iter()
                    .zip(tile.chunks_mut(width))
                    .for_each(|(activation, row)| activation.apply(row));
            }
        }
    }
}
