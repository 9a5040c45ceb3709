//! The rows and columns that one tree is grown on.

use fcm_data::Random;

use super::histogram::ABREAST;
use super::table::Table;

/// Fewer chunks than these are all taken.
const FEW_CHUNKS: usize = 64;
/// Of more, a tree takes this share, but only so many times their square root: its rate leaves room for noise.
const ROW_SHARE: f64 = 0.8;
const ROW_ROOTS: f64 = 10.5;
/// The same for the columns of each level.
const COLUMN_SHARE: f64 = 0.5;
const COLUMN_ROOTS: f64 = 3.0;

pub(super) struct Sampler {
    chunks: Vec<usize>,
    /// Those that vary.
    columns: Vec<usize>,
    /// What each of the table's columns has gained so far.
    gains: Vec<f64>,
    random: Random,
}

impl Sampler {
    pub(super) fn new(table: &Table, fold: usize, random: Random) -> Self {
        let columns = (0..table.columns.len()).filter(|&at| table.columns[at].varies()).collect();
        Self {
            chunks: table.training_chunks(fold),
            columns,
            gains: vec![0.0; table.columns.len()],
            random,
        }
    }

    /// Some chunks, in rising order.
    pub(super) fn chunks(&mut self) -> Vec<usize> {
        let all = self.chunks.len();
        if all < FEW_CHUNKS {
            return self.chunks.clone();
        }
        let count = (all as f64 * ROW_SHARE).min(ROW_ROOTS * (all as f64).sqrt()) as usize;
        for at in 0..count {
            self.chunks.swap(at, at + self.random.below(all - at));
        }
        let mut chunks = self.chunks[..count].to_vec();
        chunks.sort_unstable();
        chunks
    }

    /// Some columns for each level. Half are drawn by what they have gained, which finds the partner of a
    /// column that matters among many that do not.
    pub(super) fn columns(&mut self, levels: usize) -> Vec<Vec<usize>> {
        let all = self.columns.len();
        let share = (all as f64 * COLUMN_SHARE).min(COLUMN_ROOTS * (all as f64).sqrt());
        let count = ((share / ABREAST as f64).round().max(1.0) as usize * ABREAST).min(all);
        let running = |sum: &mut f64, gain: &f64| Some(*sum + gain).inspect(|next| *sum = *next);
        let sums: Vec<_> = self.gains.iter().scan(0.0, running).collect();
        let gained = sums.last().copied().unwrap_or(0.0);
        let mut drawn_at = vec![usize::MAX; self.gains.len()];
        let mut draw = |level: usize| {
            let mut drawn = Vec::with_capacity(count);
            for turn in 0..count / 2 + all {
                let column = match turn.checked_sub(count / 2) {
                    _ if drawn.len() == count => break,
                    Some(at) => {
                        self.columns.swap(at, at + self.random.below(all - at));
                        self.columns[at]
                    }
                    None if gained > 0.0 => {
                        let reach = self.random.uniform() * gained;
                        sums.partition_point(|&sum| sum <= reach).min(sums.len() - 1)
                    }
                    None => continue,
                };
                if std::mem::replace(&mut drawn_at[column], level) != level {
                    drawn.push(column);
                }
            }
            drawn
        };
        (0..levels).map(&mut draw).collect()
    }

    pub(super) fn reward(&mut self, column: usize, gain: f64) {
        self.gains[column] += gain;
    }
}
