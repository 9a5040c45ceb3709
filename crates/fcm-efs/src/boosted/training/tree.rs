//! Grows one fuzzy tree, and turns it into rules.
//!
//! Each level fits what the levels above have left, so a deep node is shrunk toward its parent.

use super::chunk::{Chunk, ROWS, each, total, vectorised};
use super::column::Degrees;
use super::histogram::{Choice, Search};
use super::loss::Slopes;
use super::rule::{Condition, Extent, Rule, Set};
use super::split::{self, Penalties};
use super::table::Table;

/// At most so many nodes of a level are split.
const LANES: usize = 8;
/// So many chunks go through a tree together.
const BLOCK: usize = 4;

/// Fork `i` has the children `2i + 1`, outside its set, and `2i + 2`, inside. The root is node 0.
#[derive(Default)]
pub(super) struct Tree {
    forks: Vec<Fork>,
}

struct Fork {
    node: usize,
    column: usize,
    degrees: Degrees,
    /// Outside the set and inside: what it adds, and the conditions of getting there.
    values: [f64; 2],
    paths: [Vec<Condition>; 2],
    /// The sign that values below each side need, as for a [`Leaf`]. `None` if no sign would do.
    signs: [Option<f64>; 2],
    /// The side that is rarer among the node's values of this column.
    rare_side: usize,
    gain: f64,
}

/// A node that may still be split.
pub(super) struct Leaf {
    node: usize,
    pub(super) conditions: Vec<Condition>,
    /// The sign that its values need for its monotone columns' sake, or 0.
    sign: f64,
    /// Of the sampled rows.
    pub(super) memberships: Vec<Chunk>,
}

/// Working memory, which is kept from tree to tree.
#[derive(Default)]
pub(super) struct Grower {
    spare: Vec<Vec<Chunk>>,
    choices: [Choice; LANES],
    scratch: Vec<f32>,
    nodes: Vec<[Chunk; BLOCK]>,
}

/// What one tree is grown on.
pub(super) struct Sample<'a> {
    pub(super) table: &'a Table,
    pub(super) chunks: &'a [usize],
    /// The columns to try at each level.
    pub(super) tried: &'a [Vec<usize>],
    pub(super) most_conditions: usize,
    pub(super) penalties: Penalties,
}

impl Leaf {
    pub(super) fn extent_of(&self, column: usize) -> Option<&Extent> {
        self.conditions
            .iter()
            .find(|condition| condition.column == column)
            .map(|condition| &condition.extent)
    }

    fn fork(&self, sample: &Sample<'_>, choice: &Choice) -> Option<Fork> {
        let (index, table) = (choice.column?, sample.table);
        let (column, within, direction) =
            (&table.columns[index], self.extent_of(index), f64::from(table.directions[index]));
        let split::Split { set, fit } =
            split::best(column, &choice.bins, within, direction, &sample.penalties)?;
        if self.node > 0
            && fit.gain <= least_gain(table.row_count) * f64::from(sample.penalties.noise)
        {
            return None;
        }
        let path = |is_inside: bool| {
            let others =
                self.conditions.iter().filter(|condition| condition.column != index).cloned();
            others
                .chain([Condition { column: index, extent: set.narrow(within, is_inside) }])
                .collect()
        };
        let sign = |side: f64| match side * direction {
            sign if sign == 0.0 || set == Set::Blank => Some(self.sign),
            sign => (sign * self.sign >= 0.0).then_some(sign),
        };
        let share = column.share(&set, within);
        Some(Fork {
            node: self.node,
            column: index,
            degrees: column.degrees(&set, share),
            values: fit.values.map(|value| if value * self.sign < 0.0 { 0.0 } else { value }),
            paths: [false, true].map(path),
            signs: [-1.0, 1.0].map(sign),
            rare_side: usize::from(share <= 0.5),
            gain: fit.gain,
        })
    }
}

/// What a fork below the root must gain, in gains of noise. A small table does best with many weak rules, whose
/// errors cancel; a large one does as well with far fewer.
fn least_gain(rows: usize) -> f64 {
    (rows as f64 / 2000.0).clamp(0.75, 12.0)
}

impl Grower {
    /// It leaves what the tree's upper levels do not explain in `slopes`.
    pub(super) fn grow(&mut self, sample: &Sample<'_>, slopes: &mut Slopes) -> Tree {
        let (mut tree, mut memberships) = (Tree::default(), self.spare.pop().unwrap_or_default());
        memberships.clear();
        memberships.resize(sample.chunks.len(), [1.0; ROWS]);
        let mut leaves = vec![Leaf { node: 0, conditions: Vec::new(), sign: 0.0, memberships }];
        for (level, tried) in sample.tried.iter().enumerate() {
            self.choose_columns(sample, tried, slopes, &leaves);
            let (first, mut parents) = (tree.forks.len(), Vec::new());
            for (leaf, choice) in leaves.iter().zip(&self.choices) {
                if let Some(fork) = leaf.fork(sample, choice) {
                    tree.forks.push(fork);
                    parents.push(leaf);
                }
            }
            if parents.is_empty() || level + 1 == sample.tried.len() {
                break;
            }
            let children = self.descend(sample, first, &tree.forks[first..], &parents, slopes);
            self.spare.extend(
                std::mem::replace(&mut leaves, children).into_iter().map(|leaf| leaf.memberships),
            );
        }
        self.spare.extend(leaves.into_iter().map(|leaf| leaf.memberships));
        tree
    }

    fn choose_columns(
        &mut self,
        sample: &Sample<'_>,
        tried: &[usize],
        slopes: &Slopes,
        leaves: &[Leaf],
    ) {
        let &Sample { table, chunks, ref penalties, most_conditions, .. } = sample;
        let search = Search {
            columns: &table.columns,
            directions: &table.directions,
            tried,
            most_conditions,
            chunks,
            slopes,
            penalties,
        };
        let (choices, scratch) = (&mut self.choices, &mut self.scratch);
        choices.iter_mut().for_each(|choice| (choice.gain, choice.column) = (0.0, None));
        match leaves.len() {
            0 => {}
            1..=2 => vectorised(
                #[inline(always)]
                || search.run::<2>(leaves, choices, scratch),
            ),
            3..=4 => vectorised(
                #[inline(always)]
                || search.run::<4>(leaves, choices, scratch),
            ),
            _ => vectorised(
                #[inline(always)]
                || search.run::<LANES>(leaves, choices, scratch),
            ),
        }
    }

    /// Takes a level's fits off the residuals, and gives the children of its best forks. The first of these
    /// forks has the index `first`.
    fn descend(
        &mut self,
        sample: &Sample<'_>,
        first: usize,
        forks: &[Fork],
        parents: &[&Leaf],
        slopes: &mut Slopes,
    ) -> Vec<Leaf> {
        let mut children = Vec::new();
        for (at, (fork, parent)) in forks.iter().zip(parents).enumerate() {
            let (cells, [outside, inside]) =
                (&sample.table.columns[fork.column].values, fork.values.map(|value| value as f32));
            let mut sides = [(); 2].map(|()| self.spare.pop().unwrap_or_default());
            sides.iter_mut().for_each(|side| side.resize(sample.chunks.len(), [0.0; ROWS]));
            vectorised(
                #[inline(always)]
                || {
                    for (at, &chunk) in sample.chunks.iter().enumerate() {
                        let [low, high] = fork.sides(&parent.memberships[at], &cells[chunk]);
                        let (residuals, hessians) =
                            (&mut slopes.residuals[at], &slopes.hessians[at]);
                        *residuals = each(|row| {
                            residuals[row]
                                - hessians[row] * (outside * low[row] + inside * high[row])
                        });
                        (sides[0][at], sides[1][at]) = (low, high);
                    }
                },
            );
            let is_among_best =
                forks.iter().filter(|other| other.gain > fork.gain).count() < LANES / 2;
            for (side, memberships) in sides.into_iter().enumerate() {
                match fork.signs[side].filter(|_| is_among_best && children.len() < LANES) {
                    Some(sign) => children.push(Leaf {
                        node: 2 * (first + at) + 1 + side,
                        conditions: fork.paths[side].clone(),
                        sign,
                        memberships,
                    }),
                    None => self.spare.push(memberships),
                }
            }
        }
        children
    }

    /// Adds `rate` times a tree to the scores of all rows, and gives the same as rules: one for the rarer side
    /// of each fork, and a constant.
    pub(super) fn apply(
        &mut self,
        tree: Tree,
        table: &Table,
        rate: f64,
        output: usize,
        scores: &mut [Chunk],
    ) -> impl Iterator<Item = Rule> + use<> {
        // From the leaves up, each node takes over the value of its common side.
        let (mut totals, mut values) =
            (vec![0.0; 1 + 2 * tree.forks.len()], vec![0.0; tree.forks.len()]);
        for (index, fork) in tree.forks.iter().enumerate().rev() {
            let sides = [0, 1].map(|side| rate * fork.values[side] + totals[2 * index + 1 + side]);
            totals[fork.node] = sides[1 - fork.rare_side];
            values[index] = sides[fork.rare_side] - totals[fork.node];
        }
        self.nodes.resize(self.nodes.len().max(totals.len()), [[0.0; ROWS]; BLOCK]);
        let sums = vectorised(
            #[inline(always)]
            || tree.add_to_scores(table, totals[0], &values, &mut self.nodes, scores),
        );
        let rows = table.row_count as f64;
        let rule = move |((mut fork, value), sum): ((Fork, f64), f64)| Rule {
            conditions: std::mem::take(&mut fork.paths[fork.rare_side]),
            output,
            value,
            support: sum / rows,
        };
        tree.forks
            .into_iter()
            .zip(values)
            .zip(sums)
            .map(rule)
            .chain([Rule::constant(output, totals[0])])
    }
}

impl Fork {
    /// The memberships outside its set and inside.
    #[inline(always)]
    fn sides(&self, parent: &Chunk, cells: &Chunk) -> [Chunk; 2] {
        let degrees = self.degrees.of(cells);
        let high = each(|row| parent[row] * degrees[row]);
        [each(|row| parent[row] - high[row]), high]
    }
}

impl Tree {
    /// Each fork's column and gain.
    pub(super) fn gains(&self) -> impl Iterator<Item = (usize, f64)> {
        self.forks.iter().map(|fork| (fork.column, fork.gain))
    }

    /// Gives the sum of each rare side's memberships.
    #[inline(always)]
    fn add_to_scores(
        &self,
        table: &Table,
        constant: f64,
        values: &[f64],
        nodes: &mut [[Chunk; BLOCK]],
        scores: &mut [Chunk],
    ) -> Vec<f64> {
        // Single precision would lose digits in longer sums.
        const BLOCKS_IN_A_SUM: usize = 32;
        let (mut sums, mut recent) =
            (vec![0.0; self.forks.len()], vec![[0.0; ROWS]; self.forks.len()]);
        let blocks = scores.len().div_ceil(BLOCK);
        for (block, scores) in scores.chunks_mut(BLOCK).enumerate() {
            let chunks = block * BLOCK..block * BLOCK + scores.len();
            for (at, scores) in scores.iter_mut().enumerate() {
                nodes[0][at] = table.presence[chunks.start + at];
                *scores = each(|row| scores[row] + constant as f32);
            }
            for (index, fork) in self.forks.iter().enumerate() {
                let (above, below) = nodes.split_at_mut(2 * index + 1);
                let (value, mut sum) = (values[index] as f32, recent[index]);
                let cells = &table.columns[fork.column].values[chunks.clone()];
                for (at, (scores, cells)) in scores.iter_mut().zip(cells).enumerate() {
                    [below[0][at], below[1][at]] = fork.sides(&above[fork.node][at], cells);
                    let side = &below[fork.rare_side][at];
                    *scores = each(|row| scores[row] + value * side[row]);
                    sum = each(|row| sum[row] + side[row]);
                }
                recent[index] = sum;
            }
            if (block + 1) % BLOCKS_IN_A_SUM == 0 || block + 1 == blocks {
                for (sum, recent) in sums.iter_mut().zip(&mut recent) {
                    *sum += total(&std::mem::replace(recent, [0.0; ROWS]));
                }
            }
        }
        sums
    }
}
