//! How genes become weights, and how a candidate is scored.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fcm_data::Bounds;

use super::Budget;
use crate::error::{check, check_size};
use crate::objective::Candidate;
use crate::optimise::Space;
use crate::regression::closed;
use crate::rollout::{Rollout, Windows};
use crate::{Fit, Problem, Result};

/// The most numbers that all searches together may hold.
const MAX_FOOTPRINT: usize = 200_000_000;
/// The multiplications in one candidate of every part, above which threads pay off.
const LEAST_THREADED: usize = 20_000;
/// How far from 0 a gene gives no edge. Its weight then reaches the bound within 1.
const DEAD_ZONE: f64 = 0.5;

/// A problem cut into searches that do not depend on each other.
pub(super) struct Parts<'a> {
    pub(super) problem: &'a Problem,
    pub(super) windows: Windows,
    pub(super) genomes: Vec<Genome<'a>>,
    budget: Budget,
}

/// The genes for some effects: their free weights, and then their levels.
pub(super) struct Genome<'a> {
    problem: &'a Problem,
    effects: Range<usize>,
    /// Every weight into the effects, as the search begins.
    start: Vec<f64>,
    free: Vec<Gene>,
    ends: Vec<[f64; 2]>,
}

/// The gene of one weight. If the weight may vanish, it is 0 over a stretch of the gene and then grows
/// with a square, so that a single mutation can bring in a weak edge.
struct Gene {
    at: usize,
    bounds: Bounds,
    may_vanish: bool,
}

/// Scores candidates in buffers that each thread keeps.
pub(super) struct Scoring<'a> {
    genome: &'a Genome<'a>,
    windows: &'a Windows,
    by_thread: Vec<Mutex<Option<Buffers<'a>>>>,
}

struct Buffers<'a> {
    rollout: Rollout<'a>,
    weights: Vec<f64>,
    squared: Vec<f64>,
    absolute: Vec<f64>,
}

impl<'a> Parts<'a> {
    pub(super) fn new(
        problem: &'a Problem,
        budget: Budget,
        selects_edges: bool,
        footprint: impl Fn(usize) -> usize,
    ) -> Result<Self> {
        let evaluations = budget.evaluations.unwrap_or(1);
        check("the number of evaluations", evaluations as f64, evaluations > 0, "at least 1")?;
        let windows = problem.windows(problem.horizon)?;
        let (bounds, start) = (weight_bounds(problem)?, problem.start());
        let width = if budget.decomposes && windows.steps() == 1 { 1 } else { problem.size() };
        let genome = |first: usize| {
            let effects = first..first + width;
            let span = problem.span(&effects);
            Genome::new(problem, effects, &bounds[span.clone()], &start[span], selects_edges)
        };
        let genomes: Vec<_> = (0..problem.size()).step_by(width).map(genome).collect();
        let held = genomes
            .iter()
            .fold(0_usize, |sum, genome| sum.saturating_add(footprint(genome.ends.len())));
        let advice = "forbid some edges, or take a regression";
        check_size("numbers in the search", [held, MAX_FOOTPRINT], advice)?;
        Ok(Self { problem, windows, genomes, budget })
    }

    pub(super) fn space(&self, genome: &Genome<'_>) -> Result<Space> {
        let start = genome.encode(&genome.start, &vec![0.0; genome.effects.len()]);
        // Wider draws would drive every concept to an end of its range, where all look equally bad.
        let spread = 0.5 / (genome.free.len() as f64 / genome.effects.len() as f64).sqrt().max(1.0);
        let spread =
            if genome.free.iter().any(|gene| gene.may_vanish) { spread.max(0.2) } else { spread };
        // From a map that is nearly right, no far draw would be better, and the search would stay where it began.
        let spread = if self.problem.goes_on() { spread / 10.0 } else { spread };
        let seed =
            self.problem.settings().conventions.seed.rotate_left(32) ^ genome.effects.start as u64;
        let space = Space::new(genome.ends.clone())?.around(&start, spread).seeded(seed);
        let is_alone = self.genomes.len() == 1;
        Ok(if is_alone && self.is_worth_threads() { space } else { space.on_one_thread() })
    }

    pub(super) fn evaluations(&self, genome: &Genome<'_>) -> usize {
        // A concept without a free weight has only its level to find.
        let least = if genome.free.is_empty() { 1000 } else { 15_000 };
        self.budget.evaluations.unwrap_or((100 * genome.ends.len()).max(least))
    }

    pub(super) fn is_worth_threads(&self) -> bool {
        self.windows.rows() * self.problem.bounds().len() >= LEAST_THREADED
    }

    /// The fit for each part's genes.
    pub(super) fn fit<'g>(&self, genes: impl Iterator<Item = &'g [f64]>) -> Result<Fit> {
        let [weights, levels] = self.express(genes);
        self.problem.fit_at_levels(&weights, &levels)
    }

    /// All weights and levels, from each part's genes.
    pub(super) fn express<'g>(&self, genes: impl Iterator<Item = &'g [f64]>) -> [Vec<f64>; 2] {
        let (mut weights, mut levels) = (vec![0.0; self.problem.bounds().len()], Vec::new());
        for (genome, genes) in self.genomes.iter().zip(genes) {
            levels.extend(genome.express(genes, &mut weights[self.problem.span(&genome.effects)]));
        }
        [weights, levels]
    }

    /// The genes with which one part comes nearest to what a part of these weights and levels has.
    pub(super) fn genes(&self, [of, like]: [usize; 2], [weights, levels]: [&[f64]; 2]) -> Vec<f64> {
        let effects = &self.genomes[like].effects;
        self.genomes[of].encode(&weights[self.problem.span(effects)], &levels[effects.clone()])
    }

    /// What the search keeps each weight within, and then each level.
    pub(super) fn bounds(&self) -> Result<Vec<Bounds>> {
        let mut bounds = weight_bounds(self.problem)?;
        let reach = level_reach(self.problem);
        bounds
            .extend(vec![Bounds::new(-reach, reach).unwrap_or(Bounds::ZERO); self.problem.size()]);
        Ok(bounds)
    }
}

impl<'a> Genome<'a> {
    fn new(
        problem: &'a Problem,
        effects: Range<usize>,
        bounds: &[Bounds],
        start: &[f64],
        selects_edges: bool,
    ) -> Self {
        let gene = |at: usize| Gene {
            at,
            bounds: bounds[at],
            may_vanish: selects_edges && bounds[at].contains(0.0),
        };
        let free: Vec<_> =
            (0..bounds.len()).filter(|&at| !bounds[at].is_fixed()).map(gene).collect();
        let reach = level_reach(problem);
        let ends_of =
            |gene: &Gene| [gene.encode(gene.bounds.low()), gene.encode(gene.bounds.high())];
        let mut ends: Vec<_> = free.iter().map(ends_of).collect();
        ends.extend(effects.clone().map(|_| [-reach, reach]));
        Self { problem, effects, start: start.to_vec(), free, ends }
    }

    fn encode(&self, weights: &[f64], levels: &[f64]) -> Vec<f64> {
        let genes = self.free.iter().map(|gene| gene.encode(gene.bounds.nearest(weights[gene.at])));
        genes.chain(levels.iter().copied()).collect()
    }

    /// Fills in the weights, and returns the levels.
    fn express<'g>(&self, genes: &'g [f64], weights: &mut [f64]) -> &'g [f64] {
        weights.copy_from_slice(&self.start);
        for (gene, &value) in self.free.iter().zip(genes) {
            weights[gene.at] = gene.decode(value);
        }
        &genes[self.free.len()..]
    }
}

impl Gene {
    fn encode(&self, weight: f64) -> f64 {
        match self.may_vanish && weight != 0.0 {
            true => (DEAD_ZONE + (weight / self.end(weight)).sqrt()).copysign(weight),
            false => weight,
        }
    }

    fn decode(&self, value: f64) -> f64 {
        match self.may_vanish {
            true => self.end(value) * (value.abs() - DEAD_ZONE).clamp(0.0, 1.0).powi(2),
            false => value,
        }
    }

    fn end(&self, side: f64) -> f64 {
        if side < 0.0 { self.bounds.low() } else { self.bounds.high() }
    }
}

impl<'a> Scoring<'a> {
    pub(super) fn new(genome: &'a Genome<'a>, windows: &'a Windows) -> Self {
        let threads = if genome.effects.len() > 1 { rayon::current_num_threads() } else { 1 };
        Self { genome, windows, by_thread: (0..threads).map(|_| Mutex::default()).collect() }
    }

    pub(super) fn score<T>(&self, genes: &[f64], verdict: impl FnOnce(&Candidate<'_>) -> T) -> T {
        let (Genome { problem, effects, start, .. }, windows) = (self.genome, self.windows);
        let buffers =
            &self.by_thread[rayon::current_thread_index().unwrap_or(0) % self.by_thread.len()];
        let mut buffers = buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let Buffers { rollout, weights, squared, absolute } =
            buffers.get_or_insert_with(|| Buffers {
                rollout: Rollout::new(windows, effects.clone(), problem.lowering.phi),
                weights: start.clone(),
                squared: vec![0.0; effects.len()],
                absolute: vec![0.0; effects.len()],
            });
        let levels = self.genome.express(genes, weights);
        problem.lower(effects.clone(), [weights, levels], &mut rollout.matrix, &mut rollout.biases);
        rollout.forward(|block, _| problem.settings().activation.apply(block));
        for (at, effect) in effects.clone().enumerate() {
            let (mut squares, mut sizes) = (0.0, 0.0);
            for step in 0..windows.steps() {
                for (state, target) in
                    rollout.column(step, at).iter().zip(windows.targets(step, effect))
                {
                    squares += (state - target) * (state - target);
                    sizes += (state - target).abs();
                }
            }
            [squared[at], absolute[at]] = [squares, sizes].map(|sum| sum / windows.rows() as f64);
        }
        let rows = windows.rows();
        verdict(&Candidate { first: effects.start, squared, absolute, rows, weights })
    }
}

fn weight_bounds(problem: &Problem) -> Result<Vec<Bounds>> {
    closed(problem.bounds(), 1.25 * problem.unit_weight())
}

fn level_reach(problem: &Problem) -> f64 {
    if problem.has_bias { (problem.raw_at(0.9) - problem.raw_at(0.1)) / 2.0 } else { 0.0 }
}
