//! Runs sixteen variants of a map side by side, where the engine runs many scenarios of one.

use fcm_core::rule::{self, Lowering};
use fcm_core::{Batch, Map, Outcome, Run, Settings};

use crate::{LaggedEdge, Variant};

pub(crate) const LANES: usize = 16;
/// A run that takes longer may be a cycle, which is left to the engine.
const MOST_STEPS: usize = 200;

type Lanes = [f64; LANES];

/// The step of a map whose variants differ in their weights alone.
pub(crate) struct Kernel<'a> {
    map: &'a Map,
    settings: &'a Settings,
    /// Each `(cause, edge)`, in the order of the effects.
    causes: Vec<(usize, usize)>,
    /// Where each effect's causes end.
    ends: Vec<usize>,
    lowering: Lowering,
}

impl<'a> Kernel<'a> {
    /// `None` for settings under which more than the weights may differ from one variant to the next.
    pub(crate) fn new(map: &'a Map, settings: &'a Settings, edges: &[LaggedEdge]) -> Option<Self> {
        let is_plain = map.lags().len() == 1
            && map.concepts().iter().all(|concept| concept.activation.is_empty())
            && ["sigmoid", "tanh"].contains(&settings.activation.named().name.as_str())
            && rule::NAMES.contains(&settings.rule.named().name.as_str())
            && !settings.conventions.hold_sources
            && settings.conventions.weight_threshold == 0.0;
        let lowering = Lowering::of(settings.rule.as_ref(), 1).ok()?.filter(|_| is_plain)?;
        let mut order: Vec<_> = (0..edges.len()).collect();
        order.sort_by_key(|&edge| edges[edge].to);
        Some(Self {
            map,
            settings,
            ends: (0..map.size())
                .map(|effect| order.partition_point(|&edge| edges[edge].to <= effect))
                .collect(),
            causes: order.into_iter().map(|edge| (edges[edge].from, edge)).collect(),
            lowering,
        })
    }

    /// For each variant, each run of the batch, or `None` if one of them needs the engine.
    pub(crate) fn settle(&self, variants: &[Variant], batch: &Batch) -> Vec<Option<Vec<Run>>> {
        let lanes = |&(_, edge): &(usize, usize)| {
            std::array::from_fn(|lane| {
                variants.get(lane).map_or(0.0, |variant| variant.weights[edge])
            })
        };
        let weights: Vec<Lanes> = self.causes.iter().map(lanes).collect();
        let mut results: Vec<_> =
            variants.iter().map(|variant| variant.starts.is_empty().then(Vec::new)).collect();
        for run in 0..batch.len() {
            let mut finals: Vec<_> = results.iter().map(|runs| (runs.is_some(), None)).collect();
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || self.follow(&weights, batch, run, &mut finals),
            );
            for (result, (_, found)) in results.iter_mut().zip(finals) {
                // A default start that does not move may have to be nudged.
                let found = found.filter(|found| run > 0 || found.steps > 1);
                *result = result.take().zip(found).map(|(mut all, found)| {
                    all.push(found);
                    all
                });
            }
        }
        results
    }

    /// `finals` has, for each lane, whether it is still wanted, and its fixed point.
    #[inline(always)]
    fn follow(
        &self,
        weights: &[Lanes],
        batch: &Batch,
        run: usize,
        finals: &mut [(bool, Option<Run>)],
    ) {
        let mut state: Vec<Lanes> = batch.start(run).iter().map(|&level| [level; LANES]).collect();
        let (mut next, stop) = (state.clone(), self.settings.conventions.stop());
        let Lowering { gain, shift, memory, constant, phi } = self.lowering;
        for steps in 1..=stop.max_steps.min(MOST_STEPS) {
            if finals.iter().all(|(is_wanted, _)| !is_wanted) {
                return;
            }
            let mut first = 0;
            for (effect, &end) in self.ends.iter().enumerate() {
                let mut sum = [0.0; LANES];
                for (weight, &(cause, _)) in
                    weights[first..end].iter().zip(&self.causes[first..end])
                {
                    let cause = &state[cause];
                    for lane in 0..LANES {
                        sum[lane] += weight[lane] * (cause[lane] - shift);
                    }
                }
                let bias = constant + self.map.concepts()[effect].bias;
                for lane in 0..LANES {
                    next[effect][lane] = gain * sum[lane] + memory * state[effect][lane] + bias;
                }
                first = end;
            }
            self.settings.activation.apply(next.as_flattened_mut());
            for (lanes, anchor) in next.iter_mut().zip(batch.anchor(run)) {
                lanes.iter_mut().for_each(|level| *level = phi * *level + (1.0 - phi) * anchor);
            }
            batch.clamps(run).iter().for_each(|&(concept, level)| next[concept] = [level; LANES]);
            let mut moves = [0.0; LANES];
            for (new, old) in next.iter().zip(&state) {
                for lane in 0..LANES {
                    let moved = (new[lane] - old[lane]).abs();
                    moves[lane] = if moved > moves[lane] { moved } else { moves[lane] };
                }
            }
            std::mem::swap(&mut state, &mut next);
            for (lane, (is_wanted, found)) in finals.iter_mut().enumerate() {
                if *is_wanted && moves[lane] <= stop.tolerance {
                    let mut state: Vec<_> = state.iter().map(|lanes| lanes[lane]).collect();
                    self.map.to_user_units(&mut state);
                    *found = Some(Run { outcome: Outcome::FixedPoint, steps, state, range: None });
                    *is_wanted = false;
                }
            }
        }
    }
}
