mod concept;
mod curved;
mod data;
mod edit;
mod matrix;
mod names;
mod weights;

use std::collections::HashSet;
use std::sync::OnceLock;

pub use concept::{Concept, Scaling};
pub use curved::CurvedLag;
pub use matrix::Matrix;
use names::Names;
pub use names::{name_key, nearest_name};
pub use weights::{Weight, Weights};

use crate::error::check_len;
use crate::{Error, Result};

/// A fuzzy cognitive map: concepts, and the weights between them for each lag.
#[derive(Clone, Debug)]
pub struct Map {
    concepts: Vec<Concept>,
    lags: Vec<Weights>,
    /// Built on first use, since learners and ensembles make many maps and look nothing up.
    names: OnceLock<Names>,
}

impl Map {
    /// A map from concepts and weights. `lags[k]` acts on the state `k + 1` steps back.
    ///
    /// # Errors
    /// If either list is empty, an id is repeated, a matrix has another size, a concept has a number
    /// out of range, or a weight has its parts out of order.
    pub fn new(concepts: Vec<Concept>, lags: Vec<Weights>) -> Result<Self> {
        if concepts.is_empty() {
            return Err(Error::Empty("concept"));
        }
        if lags.is_empty() {
            return Err(Error::Empty("weight matrix"));
        }
        let mut ids = HashSet::new();
        for concept in &concepts {
            concept.check()?;
            if !ids.insert(&concept.id) {
                return Err(Error::DuplicateId(concept.id.clone()));
            }
        }
        for weights in &lags {
            check_weights(weights, &concepts)?;
        }
        curved::check_whole(&lags)?;
        Ok(Self { concepts, lags, names: OnceLock::new() })
    }

    /// The plain case: names and a square matrix whose rows are causes.
    ///
    /// # Errors
    /// If there is not one row and one column for each name, or a weight is not finite.
    pub fn from_rows<S: Into<String>, R: AsRef<[f64]>>(
        names: impl IntoIterator<Item = S>,
        rows: &[R],
    ) -> Result<Self> {
        Self::new(Concept::numbered(names), vec![Matrix::from_rows(rows)?.into()])
    }

    /// A map whose concepts are named 1, 2, 3 and so on.
    pub fn unnamed(matrix: Matrix) -> Result<Self> {
        let names = (1..=matrix.size()).map(|number| number.to_string());
        Self::new(Concept::numbered(names), vec![matrix.into()])
    }

    /// The concepts and the weights, to change and hand back to [`new`](Self::new).
    pub fn into_parts(self) -> (Vec<Concept>, Vec<Weights>) {
        (self.concepts, self.lags)
    }

    /// The number of concepts, which is at least 1.
    pub fn size(&self) -> usize {
        self.concepts.len()
    }

    /// The concepts, in the order of the matrices' rows.
    pub fn concepts(&self) -> &[Concept] {
        &self.concepts
    }

    /// The weights of each lag; there is at least one. They may be [`Weights::Curved`], so code that
    /// computes with them takes [`straight_lags`](Self::straight_lags).
    pub fn lags(&self) -> &[Weights] {
        &self.lags
    }

    /// The matrix of each lag, or an error if the weights are intervals, triangles or curves.
    pub fn crisp_lags(&self) -> Result<Vec<&Matrix>> {
        self.straight_lags()?
            .iter()
            .map(|weights| match weights {
                Weights::Crisp(matrix) => Ok(matrix),
                fuzzy => Err(Error::NotCrisp(fuzzy.kind())),
            })
            .collect()
    }

    /// The crisp map of each weight's [centre](Weights::centre).
    pub fn centred(&self) -> Result<Self> {
        let lags = self.lags.iter().map(|lag| lag.collapse(Weights::centre).map(Weights::from));
        Self::new(self.concepts.clone(), lags.collect::<Result<_>>()?)
    }

    /// A unique label for each concept: its name, with ` #id` added if that is empty or shared.
    pub fn labels(&self) -> &[String] {
        &self.names().labels
    }

    /// The index of the concept with this name, label or `#id`. An exact match wins; otherwise
    /// names are compared by [`name_key`]. The error for an unknown name suggests the nearest.
    ///
    /// # Errors
    /// If it matches no concept, or several.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.names().find(name)
    }

    /// Every concept that [`find`](Self::find) would consider for `name`.
    pub fn matches(&self, name: &str) -> &[usize] {
        self.names().matches(name)
    }

    /// Converts a state from activations to the user's units.
    pub fn to_user_units(&self, state: &mut [f64]) {
        for (value, concept) in state.iter_mut().zip(&self.concepts) {
            *value = concept.scaling.to_user(*value);
        }
    }

    /// Makes every concept use the shared value of an activation parameter.
    pub fn share_parameter(&mut self, parameter: &str) {
        for concept in &mut self.concepts {
            concept.activation.remove(parameter);
        }
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::new(&self.concepts))
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.concepts == other.concepts && self.lags == other.lags
    }
}

fn check_weights(weights: &Weights, concepts: &[Concept]) -> Result<()> {
    for part in weights.parts() {
        check_len("rows of weights, one for each concept", concepts.len(), part.size())?;
    }
    if matches!(weights, Weights::Crisp(_) | Weights::Curved(_)) {
        return Ok(());
    }
    match weights.pairs().into_iter().find(|&(from, to)| !weights.get(from, to).is_sorted()) {
        Some((from, to)) => Err(Error::UnorderedWeight {
            from: concepts[from].name.clone(),
            to: concepts[to].name.clone(),
            parts: weights.get(from, to),
        }),
        None => Ok(()),
    }
}
