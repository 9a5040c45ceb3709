//! How a map holds curves, and keeps them from being taken for weights.

use std::sync::Arc;

use super::{Concept, Map, Matrix, Weights};
use crate::curves::Curves;
use crate::error::check_len;
use crate::{Error, Result};

/// One lag of a map whose edges bend. Only [`Map::curved`] makes it.
#[derive(Clone, Debug, PartialEq)]
pub struct CurvedLag {
    /// Those of the whole map, since a network reads all lags together.
    curves: Arc<Curves>,
    lag: usize,
    pub(super) mean_slopes: Matrix,
}

impl Map {
    /// A map whose edges are [curves](crate::curves).
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if the curves name an unknown concept or lag, give an edge twice, or
    /// have a number out of range.
    pub fn curved(concepts: Vec<Concept>, curves: Curves) -> Result<Self> {
        curves.check(&concepts)?;
        let curves = Arc::new(curves);
        let lag = |lag| {
            let edges = curves.edges().filter(|(edge, _)| edge.lag == lag);
            let slopes = edges.map(|(edge, to)| (edge.from, to, edge.mean_slope));
            let mean_slopes = Matrix::sparse(concepts.len(), slopes)?;
            Ok(Weights::Curved(CurvedLag { curves: Arc::clone(&curves), lag, mean_slopes }))
        };
        let lags = (1..=curves.lags).map(lag).collect::<Result<_>>()?;
        Self::new(concepts, lags)
    }

    /// Its curves, if its edges bend.
    pub fn curves(&self) -> Option<&Curves> {
        self.shared_curves().map(Arc::as_ref)
    }

    /// The weights of each lag, for whatever computes with them or writes them out.
    ///
    /// # Errors
    /// [`Error::Curved`] if the edges bend.
    pub fn straight_lags(&self) -> Result<&[Weights]> {
        if self.curves().is_some() { Err(Error::Curved) } else { Ok(&self.lags) }
    }

    pub(crate) fn shared_curves(&self) -> Option<&Arc<Curves>> {
        self.lags.first()?.curved().map(|first| &first.curves)
    }
}

impl Weights {
    fn curved(&self) -> Option<&CurvedLag> {
        if let Self::Curved(lag) = self { Some(lag) } else { None }
    }
}

impl CurvedLag {
    /// Each `(cause, effect)`, whatever its mean slope.
    pub(super) fn pairs(&self) -> Vec<(usize, usize)> {
        let edges = self.curves.edges().filter(|(edge, _)| edge.lag == self.lag);
        edges.map(|(edge, to)| (edge.from, to)).collect()
    }
}

/// Curved lags only come whole: all those of one map, in their order.
pub(super) fn check_whole(lags: &[Weights]) -> Result<()> {
    let Some(first) = lags.iter().find_map(Weights::curved) else { return Ok(()) };
    check_len("lags of the curves", first.curves.lags, lags.len())?;
    let is_in_place = |(lag, weights): (usize, &Weights)| {
        weights.curved().is_some_and(|found| {
            found.lag == lag
                && (Arc::ptr_eq(&found.curves, &first.curves) || found.curves == first.curves)
        })
    };
    if (1..).zip(lags).all(is_in_place) { Ok(()) } else { Err(Error::Curved) }
}
