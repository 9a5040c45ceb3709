//! Runs variants of a map that differ in their weights, where the engine runs many scenarios of one map.
//!
//! Sixteen variants of a small or sparse map go side by side. Those of a large dense one would leave the cache,
//! so they go one by one, with two of their runs side by side.

use fcm_core::rule::{self, Lowering};
use fcm_core::{Batch, Map, Outcome, Run, Settings};
use fcm_data::numeric::vectorised;
use pulp::{Arch, Simd, WithSimd};

use crate::{LaggedEdge, Variant};

const LANES: usize = 16;
/// A run that takes longer may be a cycle, which is left to the engine.
const MOST_STEPS: usize = 400;
/// Sixteen variants with more edges outgrow the second-level cache.
const MOST_CACHED_EDGES: usize = 4096;
/// The causes that one pass over a dense map's sums adds.
const CAUSES_AT_ONCE: usize = 4;

/// The step of a map whose variants differ in their weights alone.
pub(crate) struct Kernel<'a> {
    map: &'a Map,
    settings: &'a Settings,
    layout: Layout,
    pub(crate) lowering: Lowering,
}

enum Layout {
    Sparse {
        /// Each `(cause, edge)`, in the order of the effects.
        causes: Vec<(usize, usize)>,
        /// Where each effect's causes end.
        ends: Vec<usize>,
    },
    Dense {
        /// Each edge's place in a matrix with a row for each cause.
        places: Vec<u32>,
        /// The length of a row, and their number. It is padded to whole vectors.
        side: usize,
    },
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
        Some(Self { map, settings, layout: Layout::new(map.size(), edges), lowering })
    }

    /// How many variants [`settle`](Self::settle) takes at once.
    pub(crate) fn capacity(&self) -> usize {
        if let Layout::Sparse { .. } = self.layout { LANES } else { 1 }
    }

    /// For each variant, each run of the batch, or `None` if one of them needs the engine.
    pub(crate) fn settle(&self, variants: &[Variant], batch: &Batch) -> Vec<Option<Vec<Run>>> {
        let mut results = match &self.layout {
            Layout::Sparse { causes, ends } => {
                self.settle_side_by_side(causes, ends, variants, batch)
            }
            Layout::Dense { places, side } => variants
                .iter()
                .map(|variant| self.settle_dense(places, *side, variant, batch))
                .collect(),
        };
        results.iter_mut().for_each(|runs| _ = runs.take_if(|runs| may_need_nudge(&runs[0])));
        results
    }

    fn settle_side_by_side(
        &self,
        causes: &[(usize, usize)],
        ends: &[usize],
        variants: &[Variant],
        batch: &Batch,
    ) -> Vec<Option<Vec<Run>>> {
        let lanes = |&(_, edge): &(usize, usize)| {
            std::array::from_fn(|lane| {
                variants.get(lane).map_or(0.0, |variant| variant.weights[edge])
            })
        };
        let (weights, shift): (Vec<[f64; LANES]>, _) =
            (causes.iter().map(lanes).collect(), self.lowering.shift);
        let mut results: Vec<_> =
            variants.iter().map(|variant| variant.starts.is_empty().then(Vec::new)).collect();
        for run in 0..batch.len() {
            let wanted = std::array::from_fn(|lane| results.get(lane).is_some_and(Option::is_some));
            let finals = self.follow::<LANES>(
                batch,
                [run; LANES],
                wanted,
                #[inline(always)]
                |state, sums| {
                    let mut first = 0;
                    for (of_effect, &end) in sums.iter_mut().zip(ends) {
                        let mut sum = [0.0; LANES];
                        for (weight, &(cause, _)) in
                            weights[first..end].iter().zip(&causes[first..end])
                        {
                            let cause = &state[cause];
                            for lane in 0..LANES {
                                sum[lane] += weight[lane] * (cause[lane] - shift);
                            }
                        }
                        (*of_effect, first) = (sum, end);
                    }
                },
            );
            for (result, found) in results.iter_mut().zip(finals) {
                *result = result.take().zip(found).map(|(mut all, found)| {
                    all.push(found);
                    all
                });
            }
        }
        results
    }

    fn settle_dense(
        &self,
        places: &[u32],
        side: usize,
        variant: &Variant,
        batch: &Batch,
    ) -> Option<Vec<Run>> {
        variant.starts.is_empty().then_some(())?;
        let (mut memory, mut sums_memory) = (vec![0.0; side * side + 8], vec![0.0; 2 * side + 8]);
        let (matrix, planar) = (on_cache_line(&mut memory), on_cache_line(&mut sums_memory));
        places
            .iter()
            .zip(&variant.weights)
            .for_each(|(&place, &weight)| matrix[place as usize] = weight);
        let (mut levels, mut runs, mut is_backward) = (vec![[0.0; 2]; side], Vec::new(), false);
        for first in (0..batch.len()).step_by(2) {
            let pair = [first, (first + 1).min(batch.len() - 1)];
            let finals = self.follow::<2>(batch, pair, [true; 2], |state, sums| {
                for (shifted, levels) in levels.iter_mut().zip(state) {
                    *shifted = levels.map(|level| level - self.lowering.shift);
                }
                is_backward = !is_backward;
                Arch::new().dispatch(PairProduct {
                    matrix,
                    levels: &levels,
                    sums: planar,
                    is_backward,
                });
                sums.iter_mut()
                    .enumerate()
                    .for_each(|(at, sum)| *sum = [planar[at], planar[side + at]]);
            });
            for found in finals.into_iter().take(batch.len() - first) {
                runs.push(found?);
            }
        }
        Some(runs)
    }

    /// The fixed point of each wanted lane, which follows one of the batch's runs. `weigh` gives each concept's
    /// weighted sum of a state less the rule's shift.
    fn follow<const WIDTH: usize>(
        &self,
        batch: &Batch,
        runs: [usize; WIDTH],
        mut wanted: [bool; WIDTH],
        mut weigh: impl FnMut(&[[f64; WIDTH]], &mut [[f64; WIDTH]]),
    ) -> [Option<Run>; WIDTH] {
        let side_by_side = |states: [&[f64]; WIDTH]| {
            Vec::from_iter((0..self.map.size()).map(|at| states.map(|state| state[at])))
        };
        let anchors = side_by_side(runs.map(|run| batch.anchor(run)));
        let mut state = side_by_side(runs.map(|run| batch.start(run)));
        let clamps = runs.map(|run| batch.clamps(run));
        let (mut next, stop, mut finals) =
            (state.clone(), self.settings.conventions.stop(), [const { None }; WIDTH]);
        let Lowering { gain, memory, constant, phi, .. } = self.lowering;
        vectorised(
            #[inline(always)]
            || {
                for steps in 1..=stop.max_steps.min(MOST_STEPS) {
                    if !wanted.contains(&true) {
                        return;
                    }
                    weigh(&state, &mut next);
                    for ((sums, levels), concept) in
                        next.iter_mut().zip(&state).zip(self.map.concepts())
                    {
                        let (levels, bias) = (*levels, constant + concept.bias);
                        for lane in 0..WIDTH {
                            sums[lane] = gain * sums[lane] + memory * levels[lane] + bias;
                        }
                    }
                    self.settings.activation.apply(next.as_flattened_mut());
                    for (level, anchor) in
                        next.as_flattened_mut().iter_mut().zip(anchors.as_flattened())
                    {
                        *level = phi * *level + (1.0 - phi) * anchor;
                    }
                    for (lane, clamps) in clamps.iter().enumerate() {
                        clamps.iter().for_each(|&(concept, level)| next[concept][lane] = level);
                    }
                    let moves = largest_moves(&next, &state);
                    std::mem::swap(&mut state, &mut next);
                    for lane in 0..WIDTH {
                        if wanted[lane] && moves[lane] <= stop.tolerance {
                            let mut state: Vec<_> = state.iter().map(|lanes| lanes[lane]).collect();
                            self.map.to_user_units(&mut state);
                            finals[lane] = Some(Run {
                                outcome: Outcome::FixedPoint,
                                steps,
                                state,
                                range: None,
                            });
                            wanted[lane] = false;
                        }
                    }
                }
            },
        );
        finals
    }
}

/// A default start that does not move may have to be nudged.
pub(crate) fn may_need_nudge(baseline: &Run) -> bool {
    baseline.steps <= 1
}

impl Layout {
    fn new(size: usize, edges: &[LaggedEdge]) -> Self {
        if edges.len() > MOST_CACHED_EDGES && 4 * edges.len() >= size * size {
            let side = size.next_multiple_of(8);
            return Self::Dense {
                places: edges.iter().map(|edge| (edge.from * side + edge.to) as u32).collect(),
                side,
            };
        }
        let mut order: Vec<_> = (0..edges.len()).collect();
        order.sort_by_key(|&edge| edges[edge].to);
        Self::Sparse {
            ends: (0..size)
                .map(|effect| order.partition_point(|&edge| edges[edge].to <= effect))
                .collect(),
            causes: order.into_iter().map(|edge| (edges[edge].from, edge)).collect(),
        }
    }
}

#[inline(always)]
fn largest_moves<const WIDTH: usize>(new: &[[f64; WIDTH]], old: &[[f64; WIDTH]]) -> [f64; WIDTH] {
    let mut moves = [0.0; WIDTH];
    for (new, old) in new.iter().zip(old) {
        for lane in 0..WIDTH {
            let moved = (new[lane] - old[lane]).abs();
            moves[lane] = if moved > moves[lane] { moved } else { moves[lane] };
        }
    }
    moves
}

/// All but eight of the values, from where no vector straddles two cache lines.
fn on_cache_line(values: &mut [f64]) -> &mut [f64] {
    let (start, length) = (values.as_ptr().align_offset(64).min(8), values.len() - 8);
    &mut values[start..start + length]
}

/// Two states times a square matrix, which is read once and straight through.
struct PairProduct<'a> {
    matrix: &'a [f64],
    levels: &'a [[f64; 2]],
    /// One state's, and then the other's.
    sums: &'a mut [f64],
    /// Products go down and up by turns, so that each begins with the rows that are still in cache.
    is_backward: bool,
}

impl WithSimd for PairProduct<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.sums.fill(0.0);
        let sums = S::as_mut_simd_f64s(self.sums).0;
        let (left, right) = sums.split_at_mut(sums.len() / 2);
        let (vectors, causes) = (left.len(), self.levels.as_chunks::<CAUSES_AT_ONCE>().0);
        let matrix = S::as_simd_f64s(self.matrix).0;
        for turn in 0..causes.len() {
            let number = if self.is_backward { causes.len() - 1 - turn } else { turn };
            let (block, levels) = (&matrix[number * CAUSES_AT_ONCE * vectors..], causes[number]);
            let rows: [_; CAUSES_AT_ONCE] =
                std::array::from_fn(|row| &block[row * vectors..][..vectors]);
            for (at, (left, right)) in left.iter_mut().zip(&mut *right).enumerate() {
                let mut sums = [*left, *right];
                for (row, levels) in rows.iter().zip(&levels) {
                    for (sum, &level) in sums.iter_mut().zip(levels) {
                        *sum = simd.mul_add_e_f64s(row[at], simd.splat_f64s(level), *sum);
                    }
                }
                [*left, *right] = sums;
            }
        }
    }
}
