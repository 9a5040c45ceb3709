use crate::error::{check_finite, check_index, check_len};
use crate::{Error, Result};

/// A square matrix of finite weights, dense or sparse. Entry (i, j) is the edge from cause i to
/// effect j, and 0 means no edge. Two matrices are equal when their edges are, however stored.
#[derive(Clone, Debug)]
pub struct Matrix {
    size: usize,
    storage: Storage,
}

#[derive(Clone, Debug)]
enum Storage {
    /// Row by row.
    Dense(Vec<f64>),
    /// Non-zero entries, sorted by cause and then effect.
    Sparse(Vec<(usize, usize, f64)>),
}

impl Matrix {
    /// A dense matrix from `size * size` weights, row by row.
    ///
    /// # Errors
    /// If there are more or fewer, or one is not finite.
    pub fn dense(size: usize, mut weights: Vec<f64>) -> Result<Self> {
        check_len("weights", size.saturating_mul(size), weights.len())?;
        for (index, weight) in weights.iter_mut().enumerate() {
            check_weight(index / size, index % size, *weight)?;
            // Turns -0 into 0, so that "no edge" has one bit pattern.
            *weight += 0.0;
        }
        Ok(Self { size, storage: Storage::Dense(weights) })
    }

    /// A dense matrix from its rows.
    ///
    /// # Errors
    /// If it is not square, or a weight is not finite.
    pub fn from_rows<R: AsRef<[f64]>>(rows: &[R]) -> Result<Self> {
        for row in rows {
            check_len("weights in each row", rows.len(), row.as_ref().len())?;
        }
        Self::dense(rows.len(), rows.iter().flat_map(|row| row.as_ref()).copied().collect())
    }

    /// A sparse matrix from `(cause, effect, weight)` in any order. No edge may be given twice.
    ///
    /// # Errors
    /// If one is, or an index is out of range, or a weight is not finite.
    pub fn sparse(
        size: usize,
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self> {
        let mut edges: Vec<_> = edges.into_iter().collect();
        for &(from, to, weight) in &edges {
            check_index(from.max(to), size)?;
            check_weight(from, to, weight)?;
        }
        edges.sort_by_key(|&(from, to, _)| (from, to));
        if let Some(pair) = edges.windows(2).find(|p| (p[0].0, p[0].1) == (p[1].0, p[1].1)) {
            return Err(Error::DuplicateEdge { from: pair[0].0, to: pair[0].1 });
        }
        edges.retain(|edge| edge.2 != 0.0);
        Ok(Self { size, storage: Storage::Sparse(edges) })
    }

    /// The number of rows, which is also the number of columns.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The weight from `from` to `to`; 0 where there is no edge or no such concept.
    pub fn get(&self, from: usize, to: usize) -> f64 {
        match &self.storage {
            _ if from.max(to) >= self.size => 0.0,
            Storage::Dense(weights) => weights[from * self.size + to],
            Storage::Sparse(edges) => edges
                .binary_search_by_key(&(from, to), |&(from, to, _)| (from, to))
                .map_or(0.0, |index| edges[index].2),
        }
    }

    /// The non-zero entries as `(cause, effect, weight)`, row by row.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let (dense, sparse): (&[f64], &[_]) = match &self.storage {
            Storage::Dense(weights) => (weights, &[]),
            Storage::Sparse(edges) => (&[], edges),
        };
        let dense = dense.chunks(self.size.max(1)).enumerate().flat_map(|(from, row)| {
            row.iter().enumerate().map(move |(to, &weight)| (from, to, weight))
        });
        dense.filter(|edge| edge.2 != 0.0).chain(sparse.iter().copied())
    }

    /// The number of non-zero entries.
    pub fn edge_count(&self) -> usize {
        self.edges().count()
    }

    /// The matrix with `change` applied to each non-zero weight.
    pub fn map(&self, change: impl Fn(f64) -> f64) -> Result<Self> {
        match &self.storage {
            Storage::Dense(weights) => {
                let changed = weights.iter().map(|&w| if w == 0.0 { 0.0 } else { change(w) });
                Self::dense(self.size, changed.collect())
            }
            Storage::Sparse(edges) => {
                Self::sparse(self.size, edges.iter().map(|&(from, to, w)| (from, to, change(w))))
            }
        }
    }

    /// The matrix with `value` added to each entry of the diagonal.
    pub fn plus_diagonal(&self, value: f64) -> Result<Self> {
        match &self.storage {
            Storage::Dense(weights) => {
                let mut weights = weights.clone();
                weights.iter_mut().step_by(self.size + 1).for_each(|weight| *weight += value);
                Self::dense(self.size, weights)
            }
            Storage::Sparse(edges) => {
                let others = edges.iter().copied().filter(|(from, to, _)| from != to);
                let diagonal = (0..self.size).map(|i| (i, i, self.get(i, i) + value));
                Self::sparse(self.size, others.chain(diagonal))
            }
        }
    }

    pub(super) fn empty(size: usize) -> Self {
        Self { size, storage: Storage::Sparse(Vec::new()) }
    }

    /// The indices must be in range, and the weight finite.
    pub(super) fn set(&mut self, from: usize, to: usize, weight: f64) {
        match &mut self.storage {
            Storage::Dense(weights) => weights[from * self.size + to] = weight + 0.0,
            Storage::Sparse(edges) => {
                let found = edges.binary_search_by_key(&(from, to), |&(from, to, _)| (from, to));
                let old = found.map_or_else(|index| index..index, |index| index..index + 1);
                edges.splice(old, (weight != 0.0).then_some((from, to, weight)));
            }
        }
    }

    /// The edges whose ends have new indices. Those must keep their order, and be below `size`.
    pub(super) fn renumbered(&self, size: usize, new: impl Fn(usize) -> Option<usize>) -> Self {
        let edges =
            self.edges().filter_map(|(from, to, weight)| Some((new(from)?, new(to)?, weight)));
        Self { size, storage: Storage::Sparse(edges.collect()) }
    }
}

impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.edges().eq(other.edges())
    }
}

fn check_weight(from: usize, to: usize, weight: f64) -> Result<()> {
    check_finite(|| format!("the weight in row {}, column {}", from + 1, to + 1), weight)
}
