use super::{CurvedLag, Matrix};
use crate::{Error, Result};

/// The edges of one lag.
#[derive(Clone, Debug, PartialEq)]
pub enum Weights {
    /// One number for each edge.
    Crisp(Matrix),
    /// A range for each edge.
    Interval {
        /// The least value of each weight.
        lower: Matrix,
        /// The greatest value of each weight.
        upper: Matrix,
    },
    /// A triangular fuzzy number for each edge.
    Triangular {
        /// The least value of each weight.
        lower: Matrix,
        /// The most plausible value of each weight.
        mode: Matrix,
        /// The greatest value of each weight.
        upper: Matrix,
    },
    /// A [curve](crate::curves) for each edge. Its one part holds their mean slopes, which describe the map
    /// and are no weights: [`collapse`](Self::collapse) and [`Map::straight_lags`](crate::Map::straight_lags) refuse it.
    Curved(CurvedLag),
}

/// The weight of one edge. A number converts to a crisp one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the parts are those of `Weights`")]
pub enum Weight {
    Crisp(f64),
    Interval { lower: f64, upper: f64 },
    Triangular { lower: f64, mode: f64, upper: f64 },
}

impl Weights {
    /// Crisp, interval or triangular weights from one, two or three matrices, lowest first.
    pub fn from_parts(parts: Vec<Matrix>) -> Option<Self> {
        let mut parts = parts.into_iter();
        match (parts.next()?, parts.next(), parts.next(), parts.next()) {
            (only, None, ..) => Some(Self::Crisp(only)),
            (lower, Some(upper), None, _) => Some(Self::Interval { lower, upper }),
            (lower, Some(mode), Some(upper), None) => Some(Self::Triangular { lower, mode, upper }),
            _ => None,
        }
    }

    /// The one, two or three matrices, lowest first.
    pub fn parts(&self) -> Vec<&Matrix> {
        match self {
            Self::Crisp(only) => vec![only],
            Self::Interval { lower, upper } => vec![lower, upper],
            Self::Triangular { lower, mode, upper } => vec![lower, mode, upper],
            Self::Curved(lag) => vec![&lag.mean_slopes],
        }
    }

    /// What the matrices of [`parts`](Self::parts) are called.
    pub fn part_names(&self) -> &'static [&'static str] {
        match self {
            Self::Crisp(_) => &["weight"],
            Self::Interval { .. } => &["lower", "upper"],
            Self::Triangular { .. } => &["lower", "mode", "upper"],
            Self::Curved(_) => &["mean_slope"],
        }
    }

    /// `crisp`, `interval`, `triangular` or `curved`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Crisp(_) => "crisp",
            Self::Interval { .. } => "interval",
            Self::Triangular { .. } => "triangular",
            Self::Curved(_) => "curved",
        }
    }

    /// Each `(cause, effect)` with a non-zero part or a curve, row by row.
    pub fn pairs(&self) -> Vec<(usize, usize)> {
        let edges = self.parts().into_iter().flat_map(Matrix::edges);
        let mut pairs = match self {
            Self::Curved(lag) => lag.pairs(),
            _ => edges.map(|(from, to, _)| (from, to)).collect(),
        };
        pairs.sort();
        pairs.dedup();
        pairs
    }

    /// One number for each edge, which `choose` makes of its parts.
    ///
    /// # Errors
    /// [`Error::Curved`] for curves, or if a number is not finite.
    pub fn collapse(&self, choose: impl Fn(&[f64]) -> f64) -> Result<Matrix> {
        match self {
            Self::Crisp(matrix) => return matrix.map(|weight| choose(&[weight])),
            Self::Curved(_) => return Err(Error::Curved),
            _ => {}
        }
        let edges = self.pairs().into_iter().map(|(i, j)| (i, j, choose(&self.get(i, j))));
        Matrix::sparse(self.parts()[0].size(), edges)
    }

    /// The number that stands for a weight's parts: a triangle's mode, or an interval's middle.
    pub fn centre(parts: &[f64]) -> f64 {
        match *parts {
            [only] | [_, only, _] => only,
            [lower, upper] => lower.midpoint(upper),
            _ => 0.0,
        }
    }

    /// The parts of one edge's weight, lowest first.
    pub fn get(&self, from: usize, to: usize) -> Vec<f64> {
        self.parts().iter().map(|part| part.get(from, to)).collect()
    }

    pub(super) fn parts_mut(&mut self) -> Vec<&mut Matrix> {
        match self {
            Self::Crisp(only) => vec![only],
            Self::Interval { lower, upper } => vec![lower, upper],
            Self::Triangular { lower, mode, upper } => vec![lower, mode, upper],
            Self::Curved(lag) => vec![&mut lag.mean_slopes],
        }
    }

    pub(super) fn has_edges(&self) -> bool {
        self.parts().iter().any(|part| part.edges().next().is_some())
    }

    /// Sets an edge to parts that are finite and in order, and changes the kind to suit.
    pub(super) fn set(&mut self, from: usize, to: usize, parts: &[f64]) {
        if parts.len() > self.parts().len() {
            *self = self.widened(parts.len());
        }
        let (lower, upper) = (parts[0], parts[parts.len() - 1]);
        let values: &[f64] = match self {
            Self::Triangular { .. } => &[lower, Self::centre(parts), upper],
            _ => &[lower, upper],
        };
        self.parts_mut()
            .into_iter()
            .zip(values)
            .for_each(|(part, &value)| part.set(from, to, value));
        if let Self::Interval { lower, upper } | Self::Triangular { lower, upper, .. } = self
            && lower == upper
        {
            *self = Self::Crisp(lower.clone());
        }
    }

    /// The same weights as intervals, for two parts, or as triangles.
    fn widened(&self, part_count: usize) -> Self {
        let parts = self.parts();
        let (lower, upper) = (parts[0].clone(), parts[parts.len() - 1].clone());
        if part_count == 2 {
            return Self::Interval { lower, upper };
        }
        let mut mode = Matrix::empty(lower.size());
        for (from, to) in self.pairs() {
            mode.set(from, to, Self::centre(&self.get(from, to)));
        }
        Self::Triangular { lower, mode, upper }
    }
}

impl Weight {
    pub(super) fn parts(self) -> Vec<f64> {
        match self {
            Self::Crisp(only) => vec![only],
            Self::Interval { lower, upper } => vec![lower, upper],
            Self::Triangular { lower, mode, upper } => vec![lower, mode, upper],
        }
    }
}

impl From<f64> for Weight {
    fn from(weight: f64) -> Self {
        Self::Crisp(weight)
    }
}

impl From<Matrix> for Weights {
    fn from(matrix: Matrix) -> Self {
        Self::Crisp(matrix)
    }
}
