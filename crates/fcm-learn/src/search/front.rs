use argmin::core::{CostFunction, State};
use fcm_data::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::genome::{Parts, Scoring};
use super::{Budget, run_in_step};
use crate::objective::Bic;
use crate::optimise::{Driver, Nsga2, SearchState};
use crate::{Error, Fit, FrontPoint, Learner, Problem, Result, Watch};

/// A fit keeps about this many maps of its front, spread along it.
const MOST_KEPT: usize = 40;

/// Traces the front of mean squared error against the number of edges with NSGA-II: for the whole
/// map (the survey's Eq. 14) or, decomposed, for each concept (Eq. 15). The concepts' fronts are then
/// joined by always adding the edges that help most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Front {
    /// The size of a generation.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
    /// The map is the front's best with at most so many edges. With none, it is the best by BIC.
    pub max_edges: Option<usize>,
    /// How much to search, and how.
    pub budget: Budget,
}

struct Costs<'a>(Scoring<'a>);

/// Genes with their `[error, edges]`, fewest edges first.
type PartFront = Vec<(Vec<f64>, [f64; 2])>;

/// A choice of one point from each part's front.
struct Joined {
    choices: Vec<usize>,
    error: f64,
    edges: usize,
}

impl Default for Front {
    fn default() -> Self {
        Self { population: 60, max_edges: None, budget: Budget::default() }
    }
}

impl Learner for Front {
    fn name(&self) -> &'static str {
        "nsga2"
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        let footprint = |genes: usize| genes.saturating_mul(self.population.saturating_mul(4));
        let parts = Parts::new(problem, self.budget, true, footprint)?;
        let begin = |genome| {
            let solver = Nsga2::new(parts.space(genome)?, self.population);
            Driver::new(Costs(Scoring::new(genome, &parts.windows)), solver, SearchState::new())
        };
        let mut drivers = parts.genomes.iter().map(begin).collect::<Result<Vec<_>>>()?;
        let (losses, is_cancelled) = run_in_step(&mut drivers, &parts, |_, _| Ok(()), watch)?;
        let fronts: Vec<PartFront> = drivers
            .iter()
            .map(|driver| driver.solver.front().into_iter().rev().collect())
            .collect();
        let joined = join(&fronts);

        let criterion = |point: &Joined| {
            Bic::of(point.error, point.edges, parts.windows.rows(), problem.size())
        };
        let chosen = match self.max_edges {
            Some(most) => joined.iter().rposition(|point| point.edges <= most),
            None => (0..joined.len())
                .min_by(|&a, &b| criterion(&joined[a]).total_cmp(&criterion(&joined[b]))),
        };
        let chosen = chosen.ok_or(Error::Unsupported("no map on the front has so few edges"))?;
        let fit = |point: &Joined| {
            parts.fit(fronts.iter().zip(&point.choices).map(|(all, &at)| &all[at].0[..]))
        };
        let stride = joined.len().div_ceil(MOST_KEPT);
        let is_kept = |&at: &usize| at % stride == 0 || at == chosen || at + 1 == joined.len();
        let point = |at: usize| {
            let Joined { error, edges, .. } = joined[at];
            Ok(FrontPoint { edges, error, map: fit(&joined[at])?.map })
        };
        let front = (0..joined.len()).filter(is_kept).map(point).collect::<Result<_>>()?;
        Ok(Fit { losses, is_cancelled, front, ..fit(&joined[chosen])? })
    }

    fn is_random(&self) -> bool {
        true
    }
}

impl CostFunction for Costs<'_> {
    type Param = Vec<f64>;
    type Output = [f64; 2];

    fn cost(&self, genes: &Vec<f64>) -> Result<[f64; 2], argmin::core::Error> {
        Ok(self.0.score(genes, |candidate| [candidate.mse(), candidate.edges() as f64]))
    }
}

fn join(fronts: &[PartFront]) -> Vec<Joined> {
    let (mut choices, mut joined) = (vec![0; fronts.len()], Vec::new());
    loop {
        let sum = |which: usize| {
            fronts.iter().zip(&choices).map(|(front, &at)| front[at].1[which]).sum::<f64>()
        };
        let (error, edges) = (sum(0) / fronts.len() as f64, sum(1) as usize);
        joined.push(Joined { choices: choices.clone(), error, edges });
        // An edge may help only together with the next, so every later point is considered.
        let gains = fronts.iter().zip(&choices).enumerate().flat_map(|(part, (front, &at))| {
            let [error, edges] = front[at].1;
            front[at + 1..]
                .iter()
                .map(move |(_, later)| ((error - later[0]) / (later[1] - edges), part))
        });
        match gains.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, part)) => choices[part] += 1,
            None => return joined,
        }
    }
}
