use super::Matrix;
use crate::Result;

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
        }
    }

    /// What the matrices of [`parts`](Self::parts) are called.
    pub fn part_names(&self) -> &'static [&'static str] {
        match self {
            Self::Crisp(_) => &["weight"],
            Self::Interval { .. } => &["lower", "upper"],
            Self::Triangular { .. } => &["lower", "mode", "upper"],
        }
    }

    /// `crisp`, `interval` or `triangular`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Crisp(_) => "crisp",
            Self::Interval { .. } => "interval",
            Self::Triangular { .. } => "triangular",
        }
    }

    /// Each `(cause, effect)` with a non-zero part, row by row.
    pub fn pairs(&self) -> Vec<(usize, usize)> {
        let edges = self.parts().into_iter().flat_map(Matrix::edges);
        let mut pairs: Vec<_> = edges.map(|(from, to, _)| (from, to)).collect();
        pairs.sort();
        pairs.dedup();
        pairs
    }

    /// One number for each edge, which `choose` makes of its parts.
    pub fn collapse(&self, choose: impl Fn(&[f64]) -> f64) -> Result<Matrix> {
        if let Self::Crisp(matrix) = self {
            return matrix.map(|weight| choose(&[weight]));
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
}

impl From<Matrix> for Weights {
    fn from(matrix: Matrix) -> Self {
        Self::Crisp(matrix)
    }
}
