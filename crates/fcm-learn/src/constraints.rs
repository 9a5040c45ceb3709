use fcm_data::Bounds;

use crate::error::{check, check_index};
use crate::{Error, Result};

/// What is known of the weights before any data. Every learner honours it exactly.
///
/// ```
/// use fcm_learn::{Bounds, Constraints};
///
/// let known = Constraints::default()
///     .edge(0, 1, Bounds::POSITIVE)
///     .edge(1, 0, Bounds::ZERO)
///     .edges(None, Some(2), Bounds::new(-0.5, 0.5).unwrap());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constraints {
    rules: Vec<EdgeRule>,
    limit: Option<f64>,
    forbids_self_loops: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct EdgeRule {
    from: Option<usize>,
    to: Option<usize>,
    bounds: Bounds,
}

/// The bounds of every weight: for each effect, of each lag's causes.
pub(crate) struct BoundsTable<'a> {
    pub(crate) bounds: Vec<Bounds>,
    pub(crate) names: &'a [String],
    pub(crate) order: usize,
}

impl Constraints {
    /// Bounds the edge from cause `from` to effect `to`. Bounds that allow 0 hold at every lag.
    /// Others hold at the first lag, and leave the edge no weight at later ones.
    #[must_use]
    pub fn edge(self, from: usize, to: usize, bounds: Bounds) -> Self {
        self.edges(Some(from), Some(to), bounds)
    }

    /// As [`edge`](Self::edge). `None` stands for every concept but the one at the other end.
    #[must_use]
    pub fn edges(mut self, from: Option<usize>, to: Option<usize>, bounds: Bounds) -> Self {
        self.rules.push(EdgeRule { from, to, bounds });
        self
    }

    /// Keeps every weight from `-limit` to `limit`.
    #[must_use]
    pub fn within(self, limit: f64) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Forbids each concept's edge to itself.
    #[must_use]
    pub fn without_self_loops(self) -> Self {
        Self { forbids_self_loops: true, ..self }
    }

    pub(crate) fn table<'a>(&self, names: &'a [String], order: usize) -> Result<BoundsTable<'a>> {
        let (size, limit) = (names.len(), self.limit.unwrap_or(f64::INFINITY));
        self.limit
            .map_or(Ok(()), |most| check("the largest weight", most, most > 0.0, "above 0"))?;
        let common = Bounds::new(-limit, limit).unwrap_or(Bounds::FREE);
        let mut table = BoundsTable { bounds: vec![common; size * size * order], names, order };
        for concept in (0..size).filter(|_| self.forbids_self_loops) {
            table.narrow_edge(concept, concept, Bounds::ZERO)?;
        }
        for &EdgeRule { from, to, bounds } in &self.rules {
            from.into_iter().chain(to).try_for_each(|concept| check_index(concept, size))?;
            let ends = |end: Option<usize>| end.map_or(0..size, |concept| concept..concept + 1);
            let pairs = ends(from).flat_map(|cause| ends(to).map(move |effect| (cause, effect)));
            for (cause, effect) in pairs.filter(|(a, b)| a != b || from.and(to).is_some()) {
                table.narrow_edge(cause, effect, bounds)?;
            }
        }
        Ok(table)
    }
}

impl BoundsTable<'_> {
    pub(crate) fn place(&self, lag: usize, from: usize, to: usize) -> usize {
        (to * self.order + lag) * self.names.len() + from
    }

    pub(crate) fn narrow_edge(&mut self, from: usize, to: usize, bounds: Bounds) -> Result<()> {
        let later = if bounds.contains(0.0) { bounds } else { Bounds::ZERO };
        self.narrow(0, from, to, bounds)?;
        (1..self.order).try_for_each(|lag| self.narrow(lag, from, to, later))
    }

    pub(crate) fn narrow(
        &mut self,
        lag: usize,
        from: usize,
        to: usize,
        second: Bounds,
    ) -> Result<()> {
        let place = self.place(lag, from, to);
        let first = &mut self.bounds[place];
        *first = first.intersect(second).ok_or_else(|| {
            let [from, to] = [from, to].map(|concept| self.names[concept].clone());
            Error::Contradiction { from, to, first: *first, second }
        })?;
        Ok(())
    }
}
