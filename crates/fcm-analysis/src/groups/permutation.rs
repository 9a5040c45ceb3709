//! Permutation tests of many variables at once, corrected by their largest statistic (Westfall and Young).
//!
//! A variable's statistic is its sum of squares between the groups, over its total one. That total is first
//! drawn towards the other variables' as far as they are alike (Smyth's moderation). It does not depend on
//! the grouping, so the test stays exact.

use fcm_data::Random;
use fcm_data::observer::Watch;
use rayon::prelude::*;

use crate::Result;
use crate::error::{check_limit, report};

/// The variables that are summed side by side.
const LANES: usize = 16;
/// The tiles of one task, and the tasks between two reports of progress.
const TILES: usize = 4;
const TASKS: usize = 16;
/// Statistics within this share of each other are ties that rounding has split.
const TIE: f32 = 1e-4;
const MOST_MASKS: usize = 1 << 29;

type Lanes = [f32; LANES];

/// One number for each person.
#[derive(Clone, Debug, Default)]
pub(super) struct Variable {
    /// Each `(person, value)`.
    pub(super) values: Vec<(usize, f64)>,
    /// Whether those without a value are left out. Otherwise they count as 0.
    pub(super) has_gaps: bool,
}

/// Ways to deal people into groups of fixed sizes. The first is the true one.
pub(super) struct Dealings {
    sizes: Vec<usize>,
    people: usize,
    count: usize,
    /// For each dealing, each group but the last, and each eight people: a bit for each who is in it.
    masks: Vec<u8>,
}

/// The tests of one family of variables.
pub(super) struct Tests {
    /// For each variable, corrected for their number.
    pub(super) p: Vec<f64>,
    /// Whether any of them differs.
    pub(super) overall: f64,
    /// The share of all their variance that lies between the groups.
    pub(super) explained: f64,
}

/// A variable less its median, which keeps sparse ones sparse and spares sums their rounding.
struct Centred {
    index: usize,
    values: Vec<(usize, f64)>,
    has_gaps: bool,
    squares: f64,
    degrees: f64,
    /// What its statistic is divided by.
    divisor: f64,
}

/// For each dealing, over some variables: the largest statistic, and the summed squares between groups.
struct Outcomes {
    largest: Vec<f32>,
    summed: Vec<f64>,
    /// Each variable's index, and its true statistic.
    observed: Vec<(usize, f32)>,
}

impl Dealings {
    /// `groups` has each person's, and these are numbered from 0 without a gap.
    pub(super) fn new(groups: &[usize], permutations: usize, seed: u64) -> Result<Self> {
        let mut sizes = vec![0; groups.iter().max().map_or(0, |last| last + 1)];
        groups.iter().for_each(|&group| sizes[group] += 1);
        let (octets, count) = (groups.len().div_ceil(8), permutations.saturating_add(1));
        let width = (sizes.len() - 1) * octets;
        check_limit("bytes of permutations", count.saturating_mul(width), MOST_MASKS)?;
        let mut masks = vec![0; count * width];
        masks.par_chunks_mut(256 * width).enumerate().for_each(|(chunk, masks)| {
            let (mut random, mut dealt) = (Random::branch(seed, chunk as u64), groups.to_vec());
            for (at, masks) in masks.chunks_mut(width).enumerate() {
                if chunk + at > 0 {
                    random.shuffle(&mut dealt);
                }
                for (person, &group) in dealt.iter().enumerate() {
                    let place = group.min(sizes.len() - 2) * octets + person / 8;
                    masks[place] |= u8::from(group + 1 < sizes.len()) << (person % 8);
                }
            }
        });
        Ok(Self { sizes, people: groups.len(), count, masks })
    }

    pub(super) fn test(&self, variables: &[Variable], watch: Watch<'_>) -> Result<Tests> {
        let centre = |(index, variable)| Centred::new(index, variable, self.people);
        let mut varying: Vec<_> = variables.par_iter().enumerate().filter_map(centre).collect();
        moderate(&mut varying);
        // Rare variables of the same few people then share a tile, which can skip everyone else.
        varying.sort_by_key(|variable| (variable.values.len().min(4), variable.values[0].0));
        let (mut all, mut done) = (Outcomes::new(self.count), 0);
        for variables in varying.chunks(TASKS * TILES * LANES) {
            let tasks = variables.par_chunks(TILES * LANES).map(|variables| self.deal(variables));
            tasks.collect::<Vec<_>>().into_iter().for_each(|outcomes| all.join(outcomes));
            done += variables.len();
            report(watch, done as f64 / varying.len() as f64)?;
        }
        let (largest, summed) =
            (all.largest.iter().map(|&value| value.into()), all.summed.iter().copied());
        let (largest, summed) = (Ranks::new(largest), Ranks::new(summed));
        let mut p = vec![1.0; variables.len()];
        all.observed
            .iter()
            .for_each(|&(at, statistic)| p[at] = largest.share_from(statistic.into()));
        // Many small differences show in the sum, and one large one in the maximum.
        let least = |at: usize| {
            largest.share_from(all.largest[at].into()).min(summed.share_from(all.summed[at]))
        };
        let observed = least(0);
        let overall =
            (0..self.count).filter(|&at| least(at) <= observed).count() as f64 / self.count as f64;
        let squares: f64 = varying.iter().map(|variable| variable.squares).sum();
        Ok(Tests {
            p,
            overall,
            explained: if squares > 0.0 { (all.summed[0] / squares).min(1.0) } else { 0.0 },
        })
    }

    fn deal(&self, variables: &[Centred]) -> Outcomes {
        let mut outcomes = Outcomes::new(self.count);
        for tile in variables.chunks(LANES) {
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || self.deal_tile(tile, &mut outcomes),
            );
        }
        outcomes
    }

    #[inline(always)]
    fn deal_tile(&self, tile: &[Centred], outcomes: &mut Outcomes) {
        let octets = self.people.div_ceil(8);
        let (mut values, mut presence) =
            (vec![[0.0; LANES]; 8 * octets], vec![[0.0; LANES]; 8 * octets]);
        let (mut divisors, unit) =
            ([0.0; LANES], tile.iter().fold(0.0, |most, one| one.divisor.max(most)));
        for (lane, variable) in tile.iter().enumerate() {
            divisors[lane] = (variable.divisor / unit) as f32;
            presence[..self.people]
                .iter_mut()
                .for_each(|lanes| lanes[lane] = f32::from(!variable.has_gaps));
            for &(person, value) in &variable.values {
                (values[person][lane], presence[person][lane]) =
                    ((value / variable.divisor.sqrt()) as f32, 1.0);
            }
        }
        let has_gaps = tile.iter().any(|variable| variable.has_gaps);
        let (sums, counts) =
            (SubsetSums::new(&values), SubsetSums::new(if has_gaps { &presence } else { &[] }));
        let everyone = if has_gaps { counts.total } else { [self.people as f32; LANES] };
        let mean = zipped(sums.total, everyone, |sum, count| sum / count.max(1.0));
        let add_squares = |between: Lanes, sum: Lanes, count: Lanes| -> Lanes {
            std::array::from_fn(|at| {
                between[at] + (sum[at] - count[at] * mean[at]).powi(2) / count[at].max(1.0)
            })
        };
        for (dealing, masks) in self.masks.chunks_exact((self.sizes.len() - 1) * octets).enumerate()
        {
            let (mut between, mut other_sum, mut other_count) =
                ([0.0; LANES], sums.total, everyone);
            for (masks, &size) in masks.chunks_exact(octets).zip(&self.sizes) {
                let (sum, count) = (
                    sums.of(masks),
                    if has_gaps { counts.of(masks) } else { [size as f32; LANES] },
                );
                between = add_squares(between, sum, count);
                other_sum = zipped(other_sum, sum, |all, these| all - these);
                other_count = zipped(other_count, count, |all, these| all - these);
            }
            let between = add_squares(between, other_sum, other_count);
            outcomes.largest[dealing] = larger(outcomes.largest[dealing], folded(between, larger));
            outcomes.summed[dealing] +=
                unit * f64::from(folded(zipped(between, divisors, |a, b| a * b), |a, b| a + b));
            if dealing == 0 {
                outcomes.observed.extend(tile.iter().map(|variable| variable.index).zip(between));
            }
        }
    }
}

/// For each eight people, the sums over all 256 subsets of them. A group's sum then takes an eighth of the
/// additions (the method of the four Russians).
struct SubsetSums {
    /// Those octets in which someone has a value, each with its sums.
    tables: Vec<(usize, Table)>,
    total: Lanes,
}

/// Aligned, so that each entry is one line of the cache.
#[repr(align(64))]
struct Table([Lanes; 256]);

impl SubsetSums {
    #[inline(always)]
    fn new(values: &[Lanes]) -> Self {
        let mut sums = Self { tables: Vec::with_capacity(values.len() / 8), total: [0.0; LANES] };
        for (octet, values) in values.chunks_exact(8).enumerate() {
            if values.as_flattened().iter().all(|&value| value == 0.0) {
                continue;
            }
            let mut table = [[0.0; LANES]; 256];
            for subset in 1..256_usize {
                let (first, others) =
                    (values[subset.trailing_zeros() as usize], table[subset & (subset - 1)]);
                table[subset] = zipped(first, others, |a, b| a + b);
            }
            sums.total = zipped(sums.total, table[255], |a, b| a + b);
            sums.tables.push((octet, Table(table)));
        }
        sums
    }

    #[inline(always)]
    fn of(&self, masks: &[u8]) -> Lanes {
        let mut sum = [0.0; LANES];
        for (octet, Table(table)) in &self.tables {
            sum = zipped(sum, table[usize::from(masks[*octet])], |a, b| a + b);
        }
        sum
    }
}

#[inline(always)]
fn zipped(a: Lanes, b: Lanes, join: impl Fn(f32, f32) -> f32) -> Lanes {
    std::array::from_fn(|lane| join(a[lane], b[lane]))
}

/// Unlike `f32::max`, one instruction.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// By halves, which the compiler can vectorise.
#[inline(always)]
fn folded(mut lanes: Lanes, join: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        (0..half).for_each(|lane| lanes[lane] = join(lanes[lane], lanes[lane + half]));
    }
    lanes[0]
}

impl Centred {
    /// `None` if everyone has the same value.
    fn new(index: usize, variable: &Variable, people: usize) -> Option<Self> {
        let Variable { values, has_gaps } = variable;
        let (mut values, count) = (values.clone(), if *has_gaps { values.len() } else { people });
        let plain_squares: f64 = values.iter().map(|(_, value)| value * value).sum();
        if values.len() == count && count > 0 {
            let mut sorted: Vec<_> = values.iter().map(|&(_, value)| value).collect();
            let median = *sorted.select_nth_unstable_by(count / 2, f64::total_cmp).1;
            values.iter_mut().for_each(|(_, value)| *value -= median);
        }
        let [sum, squares] =
            [1, 2].map(|power| values.iter().map(|(_, value)| value.powi(power)).sum::<f64>());
        let (squares, degrees) = (squares - sum * sum / count as f64, count as f64 - 1.0);
        let has_gaps = count < people;
        (squares > 1e-20 * plain_squares).then_some(Self {
            index,
            values,
            has_gaps,
            squares,
            degrees,
            divisor: 1.0,
        })
    }
}

/// Sets each divisor to the variable's variance, drawn towards the typical one. The more the logarithms of
/// the variances spread beyond what chance gives, the less.
fn moderate(variables: &mut [Centred]) {
    let count = variables.len() as f64;
    let mean = |term: &dyn Fn(&Centred) -> f64| variables.iter().map(term).sum::<f64>() / count;
    let logarithm = |variable: &Centred| (variable.squares / variable.degrees).ln();
    let typical = mean(&logarithm);
    let spread = mean(&|variable| (logarithm(variable) - typical).powi(2)) * count / (count - 1.0);
    let chance = mean(&|variable| 2.0 / variable.degrees + 2.0 / variable.degrees.powi(2));
    let prior = (2.0 / (spread - chance).max(1e-9)).min(2.0 * mean(&|variable| variable.degrees));
    for variable in variables {
        variable.divisor = (variable.squares + prior * typical.exp()) / (variable.degrees + prior);
    }
}

impl Outcomes {
    fn new(dealings: usize) -> Self {
        Self { largest: vec![0.0; dealings], summed: vec![0.0; dealings], observed: Vec::new() }
    }

    fn join(&mut self, other: Self) {
        self.largest.iter_mut().zip(other.largest).for_each(|(own, other)| *own = own.max(other));
        self.summed.iter_mut().zip(other.summed).for_each(|(own, other)| *own += other);
        self.observed.extend(other.observed);
    }
}

/// The dealings' statistics, sorted.
struct Ranks(Vec<f64>);

impl Ranks {
    fn new(statistics: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<_> = statistics.collect();
        sorted.sort_unstable_by(f64::total_cmp);
        Self(sorted)
    }

    /// The share of them that are at least this large.
    fn share_from(&self, statistic: f64) -> f64 {
        let below = self.0.partition_point(|&other| other < statistic * f64::from(1.0 - TIE));
        (self.0.len() - below) as f64 / self.0.len() as f64
    }
}
