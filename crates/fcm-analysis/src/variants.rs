//! Runs the same scenarios on many variants of a map.

use fcm_core::{Batch, EdgeChange, Engine, Map, Run, Scenario, Settings, Simulator, Weights};
use fcm_data::observer::{Watch, map_watched, unwatched};

use crate::error::{check_concept, check_limit, report, require};
use crate::lanes::{Kernel, may_need_nudge};
use crate::panel::matrix;
use crate::{Error, LaggedEdge, Result};

/// The edges that each thread tries removing between two reports of progress.
const REMOVALS_FOR_THREAD: usize = 48;
const MOST_VALUES: usize = 100_000_000;

/// A map whose weights and starts can be replaced, with the scenarios to run on it.
#[derive(Debug)]
pub struct Variants<'a> {
    map: &'a Map,
    settings: &'a Settings,
    edges: &'a [LaggedEdge],
    /// The baseline first.
    scenarios: Vec<Scenario>,
    batch: Batch,
}

/// One variant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// A finite weight for each edge.
    pub weights: Vec<f64>,
    /// Start values for the baseline, and for the concepts that a scenario does not start itself.
    pub starts: Vec<(usize, f64)>,
}

impl<'a> Variants<'a> {
    /// Variants of a map that have these edges and no others.
    ///
    /// # Errors
    /// For an edge, a scenario or settings that do not suit the map.
    pub fn new(
        map: &'a Map,
        settings: &'a Settings,
        edges: &'a [LaggedEdge],
        scenarios: &[Scenario],
    ) -> Result<Self> {
        edges.iter().try_for_each(|edge| check_concept(edge.from.max(edge.to), map.size()))?;
        let has_lags = edges.iter().all(|edge| edge.lag < map.lags().len());
        require(has_lags, "an edge has a lag that the map lacks")?;
        let scenarios = [&[Scenario::default()], scenarios].concat();
        let mut variants = Self { map, settings, edges, scenarios, batch: Batch::new(map.size()) };
        // A map without edges is never nudged under the default settings, and checks them all the same.
        let (bare, mut fixed) = (variants.with(&[])?, settings.clone());
        fixed.conventions.max_steps = 0;
        let nudged = Simulator::new(&bare, &fixed)?.batch(&variants.scenarios)?;
        for run in 0..nudged.len() {
            let mut start = nudged.anchor(run).to_vec();
            if settings.conventions.clamp_at_start {
                nudged.clamps(run).iter().for_each(|&(concept, level)| start[concept] = level);
            }
            variants.batch.push_anchored(&start, nudged.anchor(run), nudged.clamps(run))?;
        }
        Ok(variants)
    }

    /// For each of `count` variants, its baseline and then each scenario. `fill` gets a variant's number, and
    /// one whose weights are 0. The results do not depend on the number of threads.
    ///
    /// # Errors
    /// If the results would not fit in memory, or a variant lacks a finite weight for each edge.
    pub fn run(
        &self,
        count: usize,
        fill: impl Fn(usize, &mut Variant) + Sync,
    ) -> Result<Vec<Vec<Run>>> {
        self.run_watched(count, fill, unwatched())
    }

    /// As [`run`](Self::run), with an observer.
    ///
    /// # Errors
    /// Also [`Cancelled`](crate::Error::Cancelled).
    pub fn run_watched(
        &self,
        count: usize,
        fill: impl Fn(usize, &mut Variant) + Sync,
        watch: Watch<'_>,
    ) -> Result<Vec<Vec<Run>>> {
        let values =
            count.saturating_mul(self.scenarios.len()).saturating_mul(self.map.size() + 12);
        check_limit("values in all runs", values, MOST_VALUES)?;
        let kernel = Kernel::new(self.map, self.settings, self.edges);
        let at_once = kernel.as_ref().map_or(1, Kernel::capacity);
        let block = |block: usize| {
            let variant = |number| {
                let mut variant =
                    Variant { weights: vec![0.0; self.edges.len()], starts: Vec::new() };
                fill(number, &mut variant);
                variant
            };
            let numbers = block * at_once..count.min((block + 1) * at_once);
            self.run_block(kernel.as_ref(), &numbers.map(variant).collect::<Vec<_>>())
        };
        let blocks =
            map_watched(count.div_ceil(at_once), block, watch).map_err(|_| Error::Cancelled)?;
        Ok(blocks.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// As [`run_watched`](Self::run_watched), for variants that have these weights but for one edge each, or none.
    pub(crate) fn run_without(
        &self,
        weights: &[f64],
        removed: &[Option<usize>],
        watch: Watch<'_>,
    ) -> Result<Vec<Vec<Run>>> {
        let fill = |number: usize, variant: &mut Variant| {
            variant.weights = weights.to_vec();
            removed[number].into_iter().for_each(|edge| variant.weights[edge] = 0.0);
        };
        let Some(Kernel { lowering, .. }) = Kernel::new(self.map, self.settings, self.edges) else {
            return self.run_watched(removed.len(), fill, watch);
        };
        let (engine, mut all) = (Engine::new(&self.with(weights)?, self.settings)?, Vec::new());
        for edges in removed.chunks(REMOVALS_FOR_THREAD * rayon::current_num_threads()) {
            let mut batch = Batch::new(self.map.size());
            for (edge, run) in
                edges.iter().flat_map(|&edge| (0..self.batch.len()).map(move |run| (edge, run)))
            {
                batch.push_anchored(
                    self.batch.start(run),
                    self.batch.anchor(run),
                    self.batch.clamps(run),
                )?;
                if let Some(edge) = edge {
                    let (LaggedEdge { from, to, .. }, weight) =
                        (self.edges[edge], -lowering.gain * weights[edge]);
                    batch.change_edge(EdgeChange {
                        from,
                        to,
                        weight,
                        bias: -lowering.shift * weight,
                    })?;
                }
            }
            let mut runs = engine.settle(&batch, self.settings.conventions.stop())?;
            runs.each_state(|state| self.map.to_user_units(state));
            let mut runs = runs.iter();
            for _ in edges {
                let mut of_variant: Vec<_> = runs.by_ref().take(self.batch.len()).collect();
                if may_need_nudge(&of_variant[0]) {
                    let mut variant = Variant::default();
                    fill(all.len(), &mut variant);
                    of_variant = self.simulate(&variant)?;
                }
                all.push(of_variant);
            }
            report(watch, all.len() as f64 / removed.len() as f64)?;
        }
        Ok(all)
    }

    /// The engine runs whatever the kernel cannot.
    fn run_block(
        &self,
        kernel: Option<&Kernel<'_>>,
        variants: &[Variant],
    ) -> Result<Vec<Vec<Run>>> {
        let is_valid = |Variant { weights, .. }: &Variant| {
            let is_finite = weights.iter().fold(true, |all, weight| all & (weight.abs() < 1e100));
            is_finite && weights.len() == self.edges.len()
        };
        require(variants.iter().all(is_valid), "a variant needs a finite weight for each edge")?;
        let quick = kernel.map(|kernel| kernel.settle(variants, &self.batch));
        let each = quick.unwrap_or_else(|| vec![None; variants.len()]).into_iter().zip(variants);
        each.map(|(runs, variant)| runs.map_or_else(|| self.simulate(variant), Ok)).collect()
    }

    fn simulate(&self, variant: &Variant) -> Result<Vec<Run>> {
        let (map, mut scenarios) = (self.with(&variant.weights)?, self.scenarios.clone());
        let shared = Scenario { starts: variant.starts.clone(), ..Scenario::default() };
        scenarios.iter_mut().for_each(|scenario| scenario.fill_from(&shared));
        Ok(Simulator::new(&map, self.settings)?.run_all(&scenarios)?)
    }

    fn with(&self, weights: &[f64]) -> Result<Map> {
        let lag = |lag| matrix(self.map.size(), lag, self.edges, weights.iter().copied());
        let lags = (0..self.map.lags().len()).map(|at| lag(at).map(Weights::from));
        Ok(Map::new(self.map.concepts().to_vec(), lags.collect::<Result<_>>()?)?)
    }
}
