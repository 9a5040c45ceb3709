//! One feature, prepared for training.

use fcm_data::model::LEAST_BLANKS;

use super::chunk::{Chunk, ROWS, each, greater, lesser};
use super::knots;
use super::rule::{Extent, Set};

/// A bin's number fits a byte.
pub(super) const BINS: usize = 256;
/// The bin of a blank number, and of an unknown or rare level.
pub(super) const REST: usize = 0;
/// Knots are chosen on so many rows.
const KNOT_ROWS: usize = 20_000;
/// An outlier lies beyond the middle eight tenths by so many of their widths.
const FENCE: f64 = 1.5;

pub(super) struct Column {
    /// A number's place, or a level's index. NaN if it is blank.
    pub(super) values: Vec<Chunk>,
    /// [`REST`], or one more than the index of the nearest knot or of the level among the common ones.
    pub(super) bins: Vec<[u8; ROWS]>,
    pub(super) scale: Scale,
}

pub(super) enum Scale {
    Numbers(Knots),
    Levels(Levels),
}

pub(super) struct Knots {
    /// In the feature's own units.
    pub(super) values: Vec<f64>,
    /// The same, moved and stretched so that single precision tells them apart.
    pub(super) places: Vec<f32>,
    /// For each knot, the known rows' mean place once it is capped there, up to a constant.
    capped_means: Vec<f64>,
    /// Or 0, if the blanks are too few to learn from.
    pub(super) blank_share: f64,
    /// The knots between which all but far outliers lie.
    pub(super) bulk: [u8; 2],
}

pub(super) struct Levels {
    /// Of the known rows.
    pub(super) shares: Vec<f64>,
    /// The levels that have a bin.
    pub(super) common: Vec<u32>,
}

/// A set, ready to give degrees.
pub(super) enum Degrees {
    Ramp {
        start: f32,
        slope: f32,
        mean: f32,
    },
    Blank,
    /// The last is that of an unknown level.
    Levels(Vec<f32>),
}

impl Column {
    /// `cells` has a value for each of the chunks' rows, and `is_row` tells those that only pad a chunk.
    pub(super) fn numbers(cells: &[f64], is_row: &[bool], most_knots: usize) -> Self {
        let rows =
            || cells.iter().zip(is_row).filter(|(_, is_row)| **is_row).map(|(&cell, _)| cell);
        let known: Vec<_> = rows().filter(|cell| !cell.is_nan()).collect();
        let blanks = rows().count() - known.len();
        let blank_share =
            if blanks < LEAST_BLANKS { 0.0 } else { blanks as f64 / (blanks + known.len()) as f64 };
        // The rows are shuffled within their folds, so a stride takes a fair sample.
        let stride = known.len().div_ceil(KNOT_ROWS).max(1);
        let mut sorted: Vec<_> = known.iter().step_by(stride).copied().collect();
        if stride > 1 {
            let ends = |[low, high]: [f64; 2], &cell: &f64| [low.min(cell), high.max(cell)];
            sorted.extend(known.iter().fold([f64::MAX, f64::MIN], ends));
        }
        sorted.sort_unstable_by(f64::total_cmp);
        let mut values = knots::choose(&sorted, most_knots);
        let origin = values.get(values.len() / 2).copied().unwrap_or(0.0);
        let quarter = values.len() / 4;
        let unit = (values.iter().rev().nth(quarter).zip(values.get(quarter)))
            .map_or(1.0, |(high, low)| (high - low).max(1e-300));
        let place = |cell: f64| ((cell - origin) / unit).clamp(-1e15, 1e15) as f32;
        values.dedup_by(|next, last| {
            place(*next) - place(*last) <= 1e-15 + 1e-4 * place(*last).abs()
        });
        let places: Vec<_> = values.iter().map(|&value| place(value)).collect();

        let chunks: Vec<Chunk> =
            cells.as_chunks::<ROWS>().0.iter().map(|cells| cells.map(place)).collect();
        let (bins, capped_means) = bin(&chunks, is_row, &places);
        let bulk = bulk(&sorted, &values);
        let knots = Knots { values, places, capped_means, blank_share, bulk };
        Self { values: chunks, bins, scale: Scale::Numbers(knots) }
    }

    /// As [`numbers`](Self::numbers), for the indices of `count` levels.
    pub(super) fn levels(cells: &[f64], is_row: &[bool], count: usize) -> Self {
        let mut shares = vec![0.0; count];
        let known = cells.iter().zip(is_row).filter(|(cell, is_row)| **is_row && !cell.is_nan());
        known.for_each(|(&cell, _)| shares[cell as usize] += 1.0);
        let rows = shares.iter().sum::<f64>().max(1.0);
        shares.iter_mut().for_each(|share| *share /= rows);
        let mut common: Vec<_> =
            (0..count as u32).filter(|&level| shares[level as usize] > 0.0).collect();
        common.sort_by(|&a, &b| shares[b as usize].total_cmp(&shares[a as usize]));
        common.truncate(BINS - 1);
        let mut bin_of = vec![REST as u8; count];
        common.iter().zip(1..=u8::MAX).for_each(|(&level, bin)| bin_of[level as usize] = bin);
        let bin = |cell: f64| if cell.is_nan() { REST as u8 } else { bin_of[cell as usize] };
        let chunks = cells.as_chunks::<ROWS>().0;
        Self {
            values: chunks.iter().map(|cells| cells.map(|cell| cell as f32)).collect(),
            bins: chunks.iter().map(|cells| cells.map(bin)).collect(),
            scale: Scale::Levels(Levels { shares, common }),
        }
    }

    /// With [`REST`].
    pub(super) fn bin_count(&self) -> usize {
        1 + match &self.scale {
            Scale::Numbers(knots) => knots.places.len(),
            Scale::Levels(levels) => levels.common.len(),
        }
    }

    pub(super) fn has_blanks(&self) -> bool {
        matches!(&self.scale, Scale::Numbers(knots) if knots.blank_share > 0.0)
    }

    /// Whether any set tells its rows apart.
    pub(super) fn varies(&self) -> bool {
        self.bin_count() + usize::from(self.has_blanks()) > 2
    }

    /// A term's mean degree on the training rows.
    pub(super) fn mean(&self, extent: &Extent) -> f64 {
        let (inside, is_negated) = match (&self.scale, extent) {
            (Scale::Numbers(knots), &Extent::Range { rise, fall }) => {
                let mean = |[start, end]: [u8; 2]| knots.ramp_mean(start.into(), end.into());
                (rise.map_or(1.0, mean) - fall.map_or(0.0, mean), false)
            }
            (Scale::Numbers(knots), &Extent::Blank { is_negated }) => {
                (knots.blank_share, is_negated)
            }
            (Scale::Levels(Levels { shares, .. }), Extent::Levels { levels, is_negated }) => {
                (levels.iter().map(|&level| shares[level as usize]).sum(), *is_negated)
            }
            _ => (0.0, false),
        };
        f64::clamp(if is_negated { 1.0 - inside } else { inside }, 0.0, 1.0)
    }

    /// A set's mean degree on the rows that are `within` a term of this column. An unknown value gets it, so
    /// that it has each term's mean.
    pub(super) fn share(&self, set: &Set, within: Option<&Extent>) -> f64 {
        let whole = within.map_or(1.0, |within| self.mean(within));
        (self.mean(&set.narrow(within, true)) / whole.max(1e-12)).min(1.0)
    }

    /// `mean` is the degree of an unknown value.
    pub(super) fn degrees(&self, set: &Set, mean: f64) -> Degrees {
        let mean = mean as f32;
        match (&self.scale, set) {
            (Scale::Numbers(Knots { places, .. }), &Set::Ramp([start, end])) => {
                let (start, end) = (places[usize::from(start)], places[usize::from(end)]);
                Degrees::Ramp { start, slope: (end - start).recip(), mean }
            }
            (Scale::Levels(Levels { shares, .. }), Set::Levels(levels)) => {
                let mut degrees = vec![0.0; shares.len()];
                levels.iter().for_each(|&level| degrees[level as usize] = 1.0);
                degrees.push(mean);
                Degrees::Levels(degrees)
            }
            _ => Degrees::Blank,
        }
    }
}

impl Knots {
    fn ramp_mean(&self, start: usize, end: usize) -> f64 {
        let width = f64::from(self.places[end]) - f64::from(self.places[start]);
        ((self.capped_means[end] - self.capped_means[start]) / width).clamp(0.0, 1.0)
    }
}

impl Degrees {
    #[inline(always)]
    pub(super) fn of(&self, values: &Chunk) -> Chunk {
        match self {
            &Self::Ramp { start, slope, mean } => each(|row| {
                let degree = lesser(greater((values[row] - start) * slope, 0.0), 1.0);
                if values[row].is_nan() { mean } else { degree }
            }),
            Self::Blank => each(|row| f32::from(values[row].is_nan())),
            Self::Levels(degrees) => {
                let unknown = degrees.len() - 1;
                let levels = whole(values, unknown);
                each(|row| degrees[(levels[row] as usize).min(unknown)])
            }
        }
    }
}

/// Levels' indices as whole numbers, with `unknown` for a NaN.
#[inline(always)]
pub(super) fn whole(values: &Chunk, unknown: usize) -> [u32; ROWS] {
    // A cast would have to saturate, and so be scalar. This sum has the number in its last bits.
    const SHIFT: f32 = 8_388_608.0;
    let shifted = each(|row| lesser(values[row], unknown as f32) + SHIFT);
    shifted.map(|sum| sum.to_bits() - SHIFT.to_bits())
}

/// Each row's bin, and the knots' capped means, which count from the middle knot.
fn bin(chunks: &[Chunk], is_row: &[bool], places: &[f32]) -> (Vec<[u8; ROWS]>, Vec<f64>) {
    let mut padded = [f32::INFINITY; BINS];
    padded[..places.len()].copy_from_slice(places);
    // For each knot, the rows from it to the next, and how far past it they are in all.
    let (mut counts, mut passed) = ([0.0; BINS], [0.0; BINS]);
    let first_step = places.len().next_power_of_two() / 2;
    let mut bin_chunk = |(values, is_row): (&Chunk, &[bool])| {
        let (mut lefts, mut step) = ([0_u8; ROWS], first_step as u8);
        while step > 0 {
            for (left, &value) in lefts.iter_mut().zip(values) {
                *left += step * u8::from(padded[usize::from(*left | step)] <= value);
            }
            step /= 2;
        }
        std::array::from_fn(|row| {
            let (left, value) = (usize::from(lefts[row]), values[row]);
            if value.is_nan() || !is_row[row] {
                return REST as u8;
            }
            counts[left] += 1.0;
            passed[left] += f64::from(value - padded[left]).max(0.0);
            1 + lefts[row] + u8::from(value - padded[left] > padded[left + 1] - value)
        })
    };
    let bins = chunks.iter().zip(is_row.chunks(ROWS)).map(&mut bin_chunk).collect();
    let rows = counts.iter().sum::<f64>().max(1.0);
    let mut beyond = rows;
    let mut rise = |knot: usize| {
        beyond -= counts[knot];
        (passed[knot] + beyond * (f64::from(places[knot + 1]) - f64::from(places[knot]))) / rows
    };
    let rises: Vec<_> = (0..places.len().saturating_sub(1)).map(&mut rise).collect();
    // Summed outwards, so that a far outlier costs the other knots no digits.
    let (mut means, middle) = (vec![0.0; places.len()], places.len() / 2);
    (middle..rises.len()).for_each(|knot| means[knot + 1] = means[knot] + rises[knot]);
    (0..middle).rev().for_each(|knot| means[knot] = means[knot + 1] - rises[knot]);
    (bins, means)
}

fn bulk(sorted: &[f64], knots: &[f64]) -> [u8; 2] {
    let (tenth, last) = (sorted.len() / 10, knots.len().saturating_sub(1));
    let (Some(low), Some(high)) = (sorted.get(tenth), sorted.iter().rev().nth(tenth)) else {
        return [0, 0];
    };
    let reach = FENCE * (high - low);
    let start = knots.partition_point(|&knot| knot < low - reach);
    let end = knots.partition_point(|&knot| knot <= high + reach).saturating_sub(1);
    (if start < end { [start, end] } else { [0, last] }).map(|knot| knot as u8)
}
