//! Runs the same scenarios on many variants of a map.

use std::ops::ControlFlow;

use fcm_core::{Batch, Map, Matrix, Run, Scenario, Settings, Simulator, Weights};
use rayon::prelude::*;

use crate::error::{check_concept, check_limit, require};
use crate::lanes::{Kernel, LANES};
use crate::{Error, Result};

/// The variants between two reports of progress.
const CHUNK: usize = 32 * LANES;
const MOST_VALUES: usize = 100_000_000;

/// Is told how many variants are done, and may cancel the rest.
pub type Watch<'a> = &'a mut dyn FnMut(usize) -> ControlFlow<()>;

/// A map whose weights and starts can be replaced, with the scenarios to run on it.
#[derive(Debug)]
pub struct Variants<'a> {
    map: &'a Map,
    settings: &'a Settings,
    edges: &'a [[usize; 3]],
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
    /// Variants of a map that have these `[lag, cause, effect]` edges and no others.
    pub fn new(
        map: &'a Map,
        settings: &'a Settings,
        edges: &'a [[usize; 3]],
        scenarios: &[Scenario],
    ) -> Result<Self> {
        edges.iter().try_for_each(|own| check_concept(own[1].max(own[2]), map.size()))?;
        require(
            edges.iter().all(|own| own[0] < map.lags().len()),
            "an edge has a lag that the map lacks",
        )?;
        let scenarios = [&[Scenario::default()], scenarios].concat();
        let mut own = Self { map, settings, edges, scenarios, batch: Batch::new(map.size()) };
        // A map without edges is never nudged under the default settings, and checks them all the same.
        let (bare, mut fixed) = (own.with(&[])?, settings.clone());
        fixed.conventions.max_steps = 0;
        let nudged = Simulator::new(&bare, &fixed)?.batch(&own.scenarios)?;
        for run in 0..nudged.len() {
            let mut start = nudged.anchor(run).to_vec();
            nudged
                .clamps(run)
                .iter()
                .filter(|_| settings.conventions.clamp_at_start)
                .for_each(|own| start[own.0] = own.1);
            own.batch.push_anchored(&start, nudged.anchor(run), nudged.clamps(run))?;
        }
        Ok(own)
    }

    /// For each of `count` variants, its baseline and then each scenario. `fill` gets a variant's number, and
    /// one whose weights are 0. The results do not depend on the number of threads.
    pub fn run(
        &self,
        count: usize,
        fill: impl Fn(usize, &mut Variant) + Sync,
        watch: Watch<'_>,
    ) -> Result<Vec<Vec<Run>>> {
        let values =
            count.saturating_mul(self.scenarios.len()).saturating_mul(self.map.size() + 12);
        check_limit("values in all runs", values, MOST_VALUES)?;
        let (kernel, mut all) =
            (Kernel::new(self.map, self.settings, self.edges), Vec::with_capacity(count));
        let block = |first: usize| {
            let mut variants =
                vec![
                    Variant { weights: vec![0.0; self.edges.len()], starts: Vec::new() };
                    LANES.min(count - first)
                ];
            (first..).zip(&mut variants).for_each(|(number, own)| fill(number, own));
            let is_valid = |own: &Variant| {
                own.weights.len() == self.edges.len()
                    && own.weights.iter().fold(true, |all, own| all & (own.abs() < 1e100))
            };
            require(
                variants.iter().all(is_valid),
                "a variant needs a finite weight for each edge",
            )?;
            let quick = kernel.as_ref().map_or_else(
                || vec![None; variants.len()],
                |own| own.settle(&variants, &self.batch),
            );
            quick
                .into_iter()
                .zip(&variants)
                .map(|(runs, own)| runs.map_or_else(|| self.simulate(own), Ok))
                .collect::<Result<Vec<_>>>()
        };
        while all.len() < count {
            let firsts = (all.len()..count.min(all.len() + CHUNK)).into_par_iter().step_by(LANES);
            all.extend(firsts.map(block).collect::<Result<Vec<_>>>()?.into_iter().flatten());
            if watch(all.len()).is_break() {
                return Err(Error::Cancelled);
            }
        }
        Ok(all)
    }

    fn simulate(&self, variant: &Variant) -> Result<Vec<Run>> {
        let (map, mut scenarios) = (self.with(&variant.weights)?, self.scenarios.clone());
        let shared = Scenario { starts: variant.starts.clone(), ..Scenario::default() };
        scenarios.iter_mut().for_each(|own| own.fill_from(&shared));
        Ok(Simulator::new(&map, self.settings)?.run_all(&scenarios)?)
    }

    fn with(&self, weights: &[f64]) -> Result<Map> {
        let lag = |lag: usize| {
            let edges = self.edges.iter().zip(weights).filter(|own| own.0[0] == lag);
            Matrix::sparse(self.map.size(), edges.map(|(edge, &weight)| (edge[1], edge[2], weight)))
                .map(Weights::from)
        };
        Ok(Map::new(
            self.map.concepts().to_vec(),
            (0..self.map.lags().len()).map(lag).collect::<Result<_, _>>()?,
        )?)
    }
}

/// For work that nobody watches.
pub(crate) fn unwatched(_: usize) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
