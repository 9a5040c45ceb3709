use argmin::core::{CostFunction, Error, KV, Problem, Solver};

use super::genetic::{breed, choose_parents};
use super::{Scorer, SearchState, Space};

/// NSGA-II (Deb and others, 2002) for `M` objectives, with the crossover and mutation of
/// [`Genetic`](super::Genetic). argmin's state follows the first objective; the result is the
/// [`front`](Self::front).
pub struct Nsga2<const M: usize> {
    scorer: Scorer,
    size: usize,
    /// The survivors, best first. During a generation their children follow them.
    members: Vec<Member<M>>,
    /// The members that did not survive, whose storage the next children take.
    spare: Vec<Member<M>>,
    candidates: Vec<f64>,
    costs: Vec<[f64; M]>,
}

#[derive(Clone)]
struct Member<const M: usize> {
    shares: Vec<f64>,
    costs: [f64; M],
    /// 0 for the members that nobody beats.
    rank: usize,
    crowding: f64,
}

impl<const M: usize> Nsga2<M> {
    /// A solver that searches `space` with a population of at least four.
    pub fn new(space: Space, population: usize) -> Self {
        let (size, dimensions) = (population.max(4), space.dimensions());
        let blank =
            Member { shares: vec![0.0; dimensions], costs: [0.0; M], rank: 0, crowding: 0.0 };
        Self {
            scorer: Scorer::new(space, size),
            size,
            members: Vec::new(),
            spare: vec![blank; 2 * size],
            candidates: vec![0.0; size * dimensions],
            costs: vec![[0.0; M]; size],
        }
    }

    /// The points that no other beats, with their costs, by rising first objective.
    pub fn front(&self) -> Vec<(Vec<f64>, [f64; M])> {
        let best = self.members.iter().filter(|member| member.rank == 0);
        let mut front: Vec<_> = best.map(|member| (self.point(member), member.costs)).collect();
        front.sort_by(|a, b| order(&a.1, &b.1));
        front
    }

    fn point(&self, member: &Member<M>) -> Vec<f64> {
        let mut point = member.shares.clone();
        self.scorer.space().stretch(&member.shares, &mut point);
        point
    }

    fn survive(&mut self) {
        // In this order only an earlier member can beat a later one. A copy counts as beaten, or
        // copies would crowd out the rest.
        self.members.sort_unstable_by(|a, b| order(&a.costs, &b.costs));
        for index in 0..self.members.len() {
            let costs = self.members[index].costs;
            let beats = |other: &&Member<M>| other.costs.iter().zip(&costs).all(|(a, b)| a <= b);
            let ranks = self.members[..index].iter().filter(beats).map(|other| other.rank + 1);
            (self.members[index].rank, self.members[index].crowding) =
                (ranks.max().unwrap_or(0), 0.0);
        }
        self.members.sort_unstable_by_key(|member| member.rank);
        self.members.chunk_by_mut(|a, b| a.rank == b.rank).for_each(measure_crowding);
        self.members
            .sort_unstable_by(|a, b| a.rank.cmp(&b.rank).then(b.crowding.total_cmp(&a.crowding)));
        self.spare.extend(self.members.drain(self.size..));
    }
}

impl<O, const M: usize> Solver<O, SearchState> for Nsga2<M>
where
    O: CostFunction<Param = Vec<f64>, Output = [f64; M]> + Sync,
{
    fn name(&self) -> &str {
        "nsga2"
    }

    fn next_iter(
        &mut self,
        problem: &mut Problem<O>,
        state: SearchState,
    ) -> Result<(SearchState, Option<KV>), Error> {
        let dimensions = self.scorer.space().dimensions();
        if self.members.is_empty() {
            self.scorer.scatter(&mut self.candidates);
        } else {
            for child in self.candidates.chunks_exact_mut(dimensions) {
                let pair = choose_parents(self.size, |a, b| a < b, &mut self.scorer.random);
                breed(pair.map(|at| &self.members[at].shares[..]), child, &mut self.scorer.random);
            }
        }
        self.scorer.score(problem, &mut self.candidates, &mut self.costs)?;
        let children = self.candidates.chunks(dimensions).zip(&self.costs);
        for (mut member, (shares, costs)) in self.spare.drain(..self.size).zip(children) {
            member.shares.copy_from_slice(shares);
            member.costs = costs.map(|cost| if cost.is_nan() { f64::INFINITY } else { cost });
            self.members.push(member);
        }
        self.survive();
        let best = self.members.iter().min_by(|a, b| order(&a.costs, &b.costs));
        let best = best.and_then(|best| Some((self.point(best), *best.costs.first()?)));
        let (point, cost) = best.ok_or_else(|| Error::msg("NSGA-II needs an objective"))?;
        Ok((state.param(point).cost(cost), None))
    }
}

fn order(a: &[f64], b: &[f64]) -> std::cmp::Ordering {
    a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal)
}

/// The crowding distance within one front.
fn measure_crowding<const M: usize>(front: &mut [Member<M>]) {
    let last = front.len() - 1;
    for objective in 0..M {
        front.sort_unstable_by(|a, b| a.costs[objective].total_cmp(&b.costs[objective]));
        let span = front[last].costs[objective] - front[0].costs[objective];
        (front[0].crowding, front[last].crowding) = (f64::INFINITY, f64::INFINITY);
        for index in (1..last).filter(|_| span > 0.0 && span.is_finite()) {
            let gap = front[index + 1].costs[objective] - front[index - 1].costs[objective];
            front[index].crowding += gap / span;
        }
    }
}
