//! Finds the column on which each node is best split.
//!
//! A row belongs to several nodes, so the rows are never partitioned. Each node has a lane of a vector, and
//! one addition for each row and column fills the histograms of all nodes.

use super::chunk::{ROWS, greater, keep_lanes};
use super::column::{BINS, Column, REST, Scale};
use super::loss::Slopes;
use super::rule::Extent;
use super::split::{self, Penalties};
use super::tree::Leaf;

/// So many columns share a pass, so that no addition waits for the one before.
pub(super) const ABREAST: usize = 4;

/// For each of `N` nodes, a sum of residuals and then one of hessians.
type Sums<const N: usize> = [[f32; N]; 2];

/// A node's best column so far.
#[derive(Clone, Default)]
pub(super) struct Choice {
    pub(super) gain: f32,
    pub(super) column: Option<usize>,
    /// Each of its bins' sums of residuals and of hessians.
    pub(super) bins: Vec<[f32; 2]>,
    spare: Vec<[f32; 2]>,
}

/// What one level of a tree is searched on.
pub(super) struct Search<'a> {
    pub(super) columns: &'a [Column],
    pub(super) directions: &'a [i8],
    /// The columns to try.
    pub(super) tried: &'a [usize],
    /// The most that a rule may have.
    pub(super) most_conditions: usize,
    pub(super) chunks: &'a [usize],
    pub(super) slopes: &'a Slopes,
    pub(super) penalties: &'a Penalties,
}

impl Search<'_> {
    /// Fills a choice for each of up to `N` nodes. `scratch` is working memory.
    #[inline(always)]
    pub(super) fn run<const N: usize>(
        &self,
        nodes: &[Leaf],
        choices: &mut [Choice],
        scratch: &mut Vec<f32>,
    ) {
        let (rows, histograms) = lanes::<N>(scratch, self.chunks.len());
        self.weigh(nodes, rows);
        for group in self.tried.chunks(ABREAST) {
            let columns: [_; ABREAST] =
                std::array::from_fn(|at| &self.columns[group[at % group.len()]]);
            for (histogram, column) in histograms.iter_mut().zip(columns) {
                histogram[..column.bin_count()].fill([[0.0; N]; 2]);
            }
            for (rows, &chunk) in rows.iter().zip(self.chunks) {
                let bins = [0, 1, 2, 3].map(|at| &columns[at].bins[chunk]);
                for (row, &addend) in rows.iter().enumerate() {
                    for at in 0..ABREAST {
                        let sums = &mut histograms[at][usize::from(bins[at][row])];
                        *sums = add(*sums, addend);
                    }
                }
            }
            for (&index, histogram) in group.iter().zip(histograms.iter()) {
                let column = &self.columns[index];
                let histogram = &histogram[..column.bin_count()];
                let gains = match column.scale {
                    Scale::Numbers(_) => self.best_cuts(histogram, self.directions[index].into()),
                    Scale::Levels(_) => self.best_sets(histogram),
                };
                for (lane, (node, choice)) in nodes.iter().zip(choices.iter_mut()).enumerate() {
                    if gains[lane] > choice.gain {
                        let bins = histogram.iter().map(|sums| [sums[0][lane], sums[1][lane]]);
                        self.offer(node, index, gains[lane], bins, choice);
                    }
                }
            }
        }
    }

    /// Makes a column a node's choice, if its conditions allow that and the gain is still the best.
    fn offer(
        &self,
        node: &Leaf,
        column: usize,
        gain: f32,
        bins: impl Iterator<Item = [f32; 2]>,
        choice: &mut Choice,
    ) {
        choice.spare.clear();
        choice.spare.extend(bins);
        let gain = match node.extent_of(column) {
            None if node.conditions.len() < self.most_conditions => gain,
            Some(Extent::Levels { .. }) => gain,
            // Two ramps on one side of a monotone column would make a hump.
            Some(extent @ Extent::Range { .. }) if self.directions[column] == 0 => {
                let bins = &choice.spare[REST + 1..];
                split::best_cut(bins, extent.plateau(bins.len()), 0.0, self.penalties)
                    .map_or(0.0, |cut| cut.gain)
            }
            _ => 0.0,
        };
        if gain > choice.gain {
            (choice.gain, choice.column) = (gain, Some(column));
            std::mem::swap(&mut choice.bins, &mut choice.spare);
        }
    }

    /// Each row's residual and hessian, weighed by its membership m in each node. One node alone would weigh the
    /// hessian by m², and nodes that all move alike by m. This takes the middle.
    #[inline(always)]
    fn weigh<const N: usize>(&self, nodes: &[Leaf], rows: &mut [[Sums<N>; ROWS]]) {
        for (at, rows) in rows.iter_mut().enumerate() {
            let memberships: [_; N] =
                std::array::from_fn(|lane| &nodes[lane.min(nodes.len() - 1)].memberships[at]);
            let (residuals, hessians) = (&self.slopes.residuals[at], &self.slopes.hessians[at]);
            for (row, sums) in rows.iter_mut().enumerate() {
                keep_lanes();
                let degrees = lanewise::<N>(|lane| memberships[lane][row]);
                *sums = [
                    lanewise(|lane| degrees[lane] * residuals[row]),
                    lanewise(|lane| degrees[lane] * (0.5 + 0.5 * degrees[lane]) * hessians[row]),
                ];
            }
        }
    }

    /// The gain of the best crisp cut, or of setting the blanks apart.
    #[inline(always)]
    fn best_cuts<const N: usize>(&self, histogram: &[Sums<N>], direction: f32) -> [f32; N] {
        let known = sum(&histogram[1..]);
        let (mut low, mut best) = ([[0.0; N]; 2], [0.0; N]);
        for &bin in &histogram[1..] {
            keep_lanes();
            low = add(low, bin);
            let gains = self.gains(low, known, direction);
            best = lanewise(|lane| greater(gains[lane], best[lane]));
        }
        let (apart, unsplit) =
            (self.gains(histogram[REST], add(known, histogram[REST]), 0.0), self.unsplit(known));
        let whole = self.unsplit(add(known, histogram[REST]));
        lanewise(|lane| greater(best[lane] - unsplit[lane], apart[lane] - whole[lane]))
    }

    /// The gain of parting the levels above the node's mean from the others, less what chance would give.
    #[inline(always)]
    fn best_sets<const N: usize>(&self, histogram: &[Sums<N>]) -> [f32; N] {
        let all = sum(histogram);
        let means = lanewise::<N>(|lane| all[0][lane] / (all[1][lane] + self.penalties.ridge));
        let (mut above, mut alone, mut levels) = ([[0.0; N]; 2], [0.0; N], [0.0; N]);
        for &bin in &histogram[1..] {
            keep_lanes();
            let is_above =
                lanewise::<N>(|lane| f32::from(bin[0][lane] > means[lane] * bin[1][lane]));
            above =
                add(above, [0, 1].map(|side| lanewise(|lane| is_above[lane] * bin[side][lane])));
            let gains = self.gains(bin, all, 0.0);
            alone = lanewise(|lane| greater(gains[lane], alone[lane]));
            levels = lanewise(|lane| {
                levels[lane] + bin[1][lane] / (bin[1][lane] + self.penalties.least_hessian)
            });
        }
        let (parted, whole) = (self.gains(above, all, 0.0), self.unsplit(all));
        let chance = self.penalties.noise;
        lanewise(|lane| {
            greater(parted[lane] - chance * greater(levels[lane] - 2.0, 0.0), alone[lane])
                - whole[lane]
        })
    }

    /// What fitting a part and the rest of `all` gains, or 0 if that split is not allowed.
    #[inline(always)]
    fn gains<const N: usize>(&self, part: Sums<N>, all: Sums<N>, direction: f32) -> [f32; N] {
        let Penalties { ridge, least_hessian, .. } = *self.penalties;
        lanewise(|lane| {
            let ([a, low], [b, high]) = (
                [part[0][lane], part[1][lane]],
                [all[0][lane] - part[0][lane], all[1][lane] - part[1][lane]],
            );
            let (for_a, for_b) = (a * (high + ridge), b * (low + ridge));
            let gain = (a * for_a + b * for_b) / ((low + ridge) * (high + ridge));
            let is_allowed = (low >= least_hessian)
                & (high >= least_hessian)
                & (direction * (for_b - for_a) >= 0.0);
            if is_allowed { gain } else { 0.0 }
        })
    }

    #[inline(always)]
    fn unsplit<const N: usize>(&self, all: Sums<N>) -> [f32; N] {
        lanewise(|lane| all[0][lane] * all[0][lane] / (all[1][lane] + self.penalties.ridge))
    }
}

/// Room for the rows' sums and for the histograms. It begins at a line of the cache, so that no vector straddles two.
#[inline(always)]
fn lanes<const N: usize>(
    scratch: &mut Vec<f32>,
    chunks: usize,
) -> (&mut [[Sums<N>; ROWS]], &mut [[Sums<N>; BINS]; ABREAST]) {
    const LINE: usize = 16;
    let needed = 2 * N * (ABREAST * BINS + chunks * ROWS);
    scratch.resize(scratch.len().max(needed + LINE), 0.0);
    let offset = scratch.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE);
    let sums = scratch[offset..][..needed].as_chunks_mut::<N>().0.as_chunks_mut::<2>().0;
    let (histograms, rows) = sums.split_at_mut(ABREAST * BINS);
    (rows.as_chunks_mut().0, &mut histograms.as_chunks_mut().0.as_chunks_mut().0[0])
}

#[inline(always)]
fn lanewise<const N: usize>(value: impl Fn(usize) -> f32) -> [f32; N] {
    let mut lanes = [0.0; N];
    for (lane, cell) in lanes.iter_mut().enumerate() {
        *cell = value(lane);
    }
    lanes
}

#[inline(always)]
fn add<const N: usize>(a: Sums<N>, b: Sums<N>) -> Sums<N> {
    [lanewise(|lane| a[0][lane] + b[0][lane]), lanewise(|lane| a[1][lane] + b[1][lane])]
}

#[inline(always)]
fn sum<const N: usize>(bins: &[Sums<N>]) -> Sums<N> {
    let mut all = [[0.0; N]; 2];
    for &bin in bins {
        keep_lanes();
        all = add(all, bin);
    }
    all
}
