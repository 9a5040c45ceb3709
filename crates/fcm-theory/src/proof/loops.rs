//! The feedback loops of a system, one strongly connected group of concepts at a time.
//!
//! Groups feed each other without feeding back, so if each forgets its own past, all do.

use faer::Mat;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{Interval, System};

/// Slopes are enlarged by this share, so that rounding cannot turn a failure into a proof.
pub(crate) const MARGIN: f64 = 1e-9;

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) concepts: Vec<usize>,
    pub(crate) slopes: Vec<Interval>,
    /// `(cause, effect, weight)` within the group, by position in `concepts`.
    edges: Vec<(usize, usize, Interval)>,
}

/// The groups that have a loop. A concept whose slope is 0 passes nothing on, and breaks its loops.
pub(crate) fn groups(system: &System, slopes: &[Interval]) -> Vec<Group> {
    let is_live = |concept: usize| slopes[concept].magnitude() > 0.0;
    let mut graph = DiGraph::<(), ()>::with_capacity(system.size(), 0);
    (0..system.size()).for_each(|_| _ = graph.add_node(()));
    for (effect, edges) in system.incoming.iter().enumerate().filter(|(effect, _)| is_live(*effect))
    {
        for edge in edges {
            graph.add_edge(NodeIndex::new(edge.cause), NodeIndex::new(effect), ());
        }
    }
    // Kosaraju's algorithm, since petgraph's Tarjan recurses as deep as the longest path.
    let components = petgraph::algo::kosaraju_scc(&graph);
    let mut places = vec![(0, 0); system.size()];
    for (component, nodes) in components.iter().enumerate() {
        nodes.iter().enumerate().for_each(|(at, node)| places[node.index()] = (component, at));
    }
    let group = |(component, nodes): (usize, Vec<NodeIndex>)| {
        let concepts: Vec<_> = nodes.into_iter().map(NodeIndex::index).collect();
        let mut edges = Vec::new();
        for (effect, &concept) in concepts.iter().enumerate().filter(|(_, c)| is_live(**c)) {
            let inner =
                system.incoming[concept].iter().filter(|edge| places[edge.cause].0 == component);
            edges.extend(inner.map(|edge| (places[edge.cause].1, effect, edge.weight)));
        }
        let with_margin = |&at: &usize| slopes[at].widened(MARGIN * slopes[at].magnitude());
        let slopes = concepts.iter().map(with_margin).collect();
        (!edges.is_empty()).then_some(Group { concepts, slopes, edges })
    };
    components.into_iter().enumerate().filter_map(group).collect()
}

impl Group {
    pub(crate) fn size(&self) -> usize {
        self.concepts.len()
    }

    /// G = Mᵀ, whose rows are effects. Meant for crisp weights of one lag.
    pub(crate) fn matrix(&self) -> Mat<f64> {
        let mut matrix = Mat::zeros(self.size(), self.size());
        self.edges.iter().for_each(|&(cause, effect, weight)| matrix[(effect, cause)] = weight.low);
        matrix
    }

    pub(crate) fn steepest(&self) -> Vec<f64> {
        self.slopes.iter().map(|slopes| slopes.magnitude()).collect()
    }

    /// Brackets ρ(D·|G|), summed over lags, until `is_enough` holds or the work runs out.
    ///
    /// For any positive x, ρ lies between the least and the greatest of (D·|G|·x)ᵢ / xᵢ.
    pub(crate) fn absolute_radius(&self, is_enough: impl Fn(Interval) -> bool) -> Interval {
        let steepest = self.steepest();
        let mut bracket = Interval { low: 0.0, high: f64::INFINITY };
        if steepest.iter().any(|slope| !slope.is_finite()) {
            return bracket;
        }
        let (mut x, mut y) = (vec![1.0; self.size()], vec![0.0; self.size()]);
        for _ in 0..(200_000_000 / self.edges.len()).clamp(20, 5000) {
            y.fill(0.0);
            for &(cause, effect, weight) in &self.edges {
                y[effect] += steepest[effect] * weight.magnitude() * x[cause];
            }
            let ratios = y.iter().zip(&x).map(|(y, x)| Interval::point(y / x));
            bracket = ratios.reduce(Interval::hull).map_or(bracket, |ratios| bracket.meet(ratios));
            if is_enough(bracket) {
                break;
            }
            // A geometric mean with the last x converges on a ring too, where y alone would rotate.
            x.iter_mut().zip(&y).for_each(|(x, y)| *x = x.sqrt() * y.sqrt());
            let largest = x.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            x.iter_mut().for_each(|x| *x = (*x / largest).max(1e-100));
        }
        bracket
    }
}
