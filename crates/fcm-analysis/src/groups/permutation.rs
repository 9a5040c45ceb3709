//! Permutation tests of many variables at once, corrected by their largest statistic (Westfall and Young).
//!
//! A variable's statistic is its sum of squares between the groups, over its total one. That total is first
//! drawn towards the other variables' as far as they are alike (Smyth's moderation). It does not depend on
//! the grouping, so the test stays exact.

use fcm_data::Random;
use fcm_data::observer::Watch;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::Result;
use crate::error::{check_limit, report};

/// The dealings that are summed side by side.
const LANES: usize = 32;
/// The blocks of dealings between two reports of progress.
const BLOCKS: usize = 64;
/// Statistics within this share of each other are ties that rounding has split.
const TIE: f64 = 1e-5;
const MOST_PLACES: usize = 1 << 29;

/// A number for each dealing of a block. Aligned, so that no load spans two lines of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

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
    /// For each block and each person, their group in each of its dealings.
    groups: Vec<[u8; LANES]>,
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
    /// Each `(person, value)`, in units of its own deviation.
    values: Vec<(u32, f32)>,
    has_gaps: bool,
    sum: f32,
    variance: f64,
    degrees: f64,
    /// What turns its squares into its statistic.
    factor: f32,
}

/// For each dealing of a block, over all variables: the largest statistic, and the summed squares between groups.
struct Outcomes {
    largest: [f32; LANES],
    summed: [f64; LANES],
    /// Each variable's statistic in the first dealing, if this is the first block.
    observed: Vec<f32>,
}

impl Dealings {
    /// `groups` has each person's, and these are numbered from 0 without a gap.
    pub(super) fn new(groups: &[usize], permutations: usize, seed: u64) -> Result<Self> {
        let mut sizes = vec![0; groups.iter().max().map_or(0, |last| last + 1)];
        groups.iter().for_each(|&group| sizes[group] += 1);
        let (people, count, last) = (groups.len(), permutations.saturating_add(1), sizes.len() - 1);
        check_limit("people times permutations", count.saturating_mul(people), MOST_PLACES)?;
        // Whoever is not drawn for another group is in the last.
        let seats: Vec<_> = (0..last).flat_map(|group| vec![group as u8; sizes[group]]).collect();
        let mut dealt = vec![[last as u8; LANES]; count.div_ceil(LANES) * people];
        dealt.par_chunks_mut(people).enumerate().for_each(|(number, block)| {
            let (mut random, mut everyone) =
                (Random::branch(seed, number as u64), Vec::from_iter(0..people));
            (0..LANES).for_each(|lane| {
                let drawn = random.draw(&mut everyone, seats.len());
                drawn.iter().zip(&seats).for_each(|(&person, &group)| block[person][lane] = group);
            });
        });
        dealt.iter_mut().zip(groups).for_each(|(lanes, &group)| lanes[0] = group as u8);
        Ok(Self { sizes, people, count, groups: dealt })
    }

    pub(super) fn test(&self, variables: &[Variable], watch: Watch<'_>) -> Result<Tests> {
        let centre = |(index, variable)| Centred::new(index, variable, self.people);
        let mut varying: Vec<_> = variables.par_iter().enumerate().filter_map(centre).collect();
        moderate(&mut varying);
        let mut blocks = Vec::new();
        for some in self.groups.chunks(BLOCKS * self.people) {
            let is_first = blocks.is_empty();
            blocks.par_extend(some.par_chunks(self.people).enumerate().map(|(number, block)| {
                let keeps_observed = is_first && number == 0;
                pulp::Arch::new().dispatch(Deal {
                    dealings: self,
                    variables: &varying,
                    block,
                    keeps_observed,
                })
            }));
            report(watch, (blocks.len() * self.people) as f64 / self.groups.len() as f64)?;
        }
        let largest = blocks.iter().flat_map(|block| block.largest.map(f64::from)).take(self.count);
        let summed = blocks.iter().flat_map(|block| block.summed).take(self.count);
        let (largest, summed) = (Ranks::new(largest), Ranks::new(summed));
        let mut p = vec![1.0; variables.len()];
        for (variable, &statistic) in varying.iter().zip(&blocks[0].observed) {
            p[variable.index] = largest.share_from(statistic.into());
        }
        // Many small differences show in the sum, and one large one in the maximum.
        let least: Vec<_> =
            largest.shares.iter().zip(&summed.shares).map(|(a, b)| a.min(*b)).collect();
        let overall =
            least.iter().filter(|&&other| other <= least[0]).count() as f64 / self.count as f64;
        let squares: f64 =
            varying.iter().map(|variable| variable.variance * variable.degrees).sum();
        let explained = if squares > 0.0 { (blocks[0].summed[0] / squares).min(1.0) } else { 0.0 };
        Ok(Tests { p, overall, explained })
    }
}

/// One block of dealings for all variables. The work grows with the values that are not 0, which in real maps
/// are few.
struct Deal<'a> {
    dealings: &'a Dealings,
    variables: &'a [Centred],
    block: &'a [[u8; LANES]],
    keeps_observed: bool,
}

impl WithSimd for Deal<'_> {
    type Output = Outcomes;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Outcomes {
        let Self { dealings: Dealings { sizes, people, .. }, variables, block, keeps_observed } =
            self;
        let mut members = Vec::with_capacity((sizes.len() - 1) * people);
        for group in 0..sizes.len() as u8 - 1 {
            for groups in block {
                members.push(Lanes::from_fn(|lane| if groups[lane] == group { 1.0 } else { 0.0 }));
            }
        }
        let shares: Vec<_> =
            sizes.iter().map(|&size| [size as f32, (size as f32).recip()]).collect();
        let (mut largest, mut summed, mut observed) = (Lanes::ZERO, [0.0; LANES], Vec::new());
        for variable in variables {
            let Lanes(between) = match variable.has_gaps {
                true => variable.squares_with_gaps(simd, members.chunks_exact(*people)),
                false => variable.squares(simd, members.chunks_exact(*people), &shares),
            };
            largest = Lanes::from_fn(|lane| {
                let statistic = variable.factor * between[lane];
                if statistic > largest.0[lane] { statistic } else { largest.0[lane] }
            });
            for (summed, between) in summed.iter_mut().zip(between) {
                *summed += variable.variance * f64::from(between);
            }
            if keeps_observed {
                observed.push(variable.factor * between[0]);
            }
        }
        Outcomes { largest: largest.0, summed, observed }
    }
}

impl Lanes {
    const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut lanes = Self::ZERO;
        for (lane, place) in lanes.0.iter_mut().enumerate() {
            *place = value(lane);
        }
        lanes
    }

    /// In each dealing, the sum of a `term` of the members' values. `members` is 1 where a person is one.
    #[inline(always)]
    fn sum_over(
        simd: impl Simd,
        members: &[Self],
        values: &[(u32, f32)],
        term: impl Fn(f32) -> f32,
    ) -> Self {
        // Several sums, so that an addition need not wait for the last.
        let ((fours, rest), mut sums) = (values.as_chunks::<4>(), [Self::ZERO; 4]);
        for four in fours {
            for (sum, &(person, value)) in sums.iter_mut().zip(four) {
                sum.add(simd, term(value), &members[person as usize]);
            }
        }
        for &(person, value) in rest {
            sums[0].add(simd, term(value), &members[person as usize]);
        }
        Self::from_fn(|lane| {
            (sums[0].0[lane] + sums[1].0[lane]) + (sums[2].0[lane] + sums[3].0[lane])
        })
    }

    /// A product with 0 or 1 is exact, so it is the same whether or not the processor fuses it with the sum.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, term: f32, member: &Self) {
        let (sums, member) = (S::as_mut_simd_f32s(&mut self.0).0, S::as_simd_f32s(&member.0).0);
        for (sum, &member) in sums.iter_mut().zip(member) {
            *sum = simd.mul_add_e_f32s(simd.splat_f32s(term), member, *sum);
        }
    }
}

impl Centred {
    /// `None` if everyone has the same value.
    fn new(index: usize, Variable { values, has_gaps }: &Variable, people: usize) -> Option<Self> {
        let (count, mut numbers) = (
            if *has_gaps { values.len() } else { people },
            Vec::from_iter(values.iter().map(|&(_, value)| value)),
        );
        let plain_squares: f64 = numbers.iter().map(|value| value * value).sum();
        let is_full = numbers.len() == count && count > 0;
        let median = if is_full {
            *numbers.select_nth_unstable_by(count / 2, f64::total_cmp).1
        } else {
            0.0
        };
        let offsets = numbers.iter().map(|value| value - median);
        let (sum, squares) = offsets
            .fold((0.0, 0.0), |(sum, squares), offset| (sum + offset, squares + offset * offset));
        let (squares, degrees, has_gaps) =
            (squares - sum * sum / count as f64, count as f64 - 1.0, count < people);
        (squares > 1e-20 * plain_squares).then(|| {
            let (variance, kept) = (
                squares / degrees,
                values.iter().filter(|&&(_, value)| has_gaps || value != median),
            );
            let scale = variance.sqrt().recip();
            let scaled = |value: f64| (value * scale) as f32;
            let mut values = Vec::with_capacity(numbers.len());
            values.extend(kept.map(|&(person, value)| (person as u32, scaled(value - median))));
            Self { index, values, has_gaps, sum: scaled(sum), variance, degrees, factor: 1.0 }
        })
    }

    /// Its sum of squares between the groups. `sizes` has each group's, and one over that; `groups` has the
    /// members of all but the last.
    #[inline(always)]
    fn squares<'a>(
        &self,
        simd: impl Simd,
        groups: impl Iterator<Item = &'a [Lanes]>,
        sizes: &[[f32; 2]],
    ) -> Lanes {
        let (mean, mut between, mut others) =
            (self.sum / (self.degrees as f32 + 1.0), Lanes::ZERO, Lanes::ZERO);
        for (members, &[size, share]) in groups.zip(sizes) {
            let sum = Lanes::sum_over(simd, members, &self.values, |value| value);
            let excess = Lanes::from_fn(|lane| sum.0[lane] - size * mean);
            between = Lanes::from_fn(|lane| between.0[lane] + excess.0[lane].powi(2) * share);
            others = Lanes::from_fn(|lane| others.0[lane] + excess.0[lane]);
        }
        let [_, last_share] = sizes[sizes.len() - 1];
        Lanes::from_fn(|lane| between.0[lane] + others.0[lane].powi(2) * last_share)
    }

    /// The same where the number of a group's values differs from one dealing to the next.
    #[inline(always)]
    fn squares_with_gaps<'a>(
        &self,
        simd: impl Simd,
        groups: impl Iterator<Item = &'a [Lanes]>,
    ) -> Lanes {
        let (count, mut between, mut others) = (self.values.len() as f32, Lanes::ZERO, Lanes::ZERO);
        let (mean, mut left) = (self.sum / count, Lanes([count; LANES]));
        for members in groups {
            let excess = Lanes::sum_over(simd, members, &self.values, |value| value - mean);
            let size = Lanes::sum_over(simd, members, &self.values, |_| 1.0);
            between = Lanes::from_fn(|lane| {
                between.0[lane] + excess.0[lane].powi(2) / size.0[lane].max(1.0)
            });
            others = Lanes::from_fn(|lane| others.0[lane] + excess.0[lane]);
            left = Lanes::from_fn(|lane| left.0[lane] - size.0[lane]);
        }
        Lanes::from_fn(|lane| between.0[lane] + others.0[lane].powi(2) / left.0[lane].max(1.0))
    }
}

/// Sets each factor so that the statistic is over the variable's variance, drawn towards the typical one. The more the logarithms of
/// the variances spread beyond what chance gives, the less.
fn moderate(variables: &mut [Centred]) {
    let count = variables.len() as f64;
    let mean = |term: &dyn Fn(&Centred) -> f64| variables.iter().map(term).sum::<f64>() / count;
    let logarithm = |variable: &Centred| variable.variance.ln();
    let typical = mean(&logarithm);
    let spread = mean(&|variable| (logarithm(variable) - typical).powi(2)) * count / (count - 1.0);
    let chance = mean(&|variable| 2.0 / variable.degrees + 2.0 / variable.degrees.powi(2));
    let prior = (2.0 / (spread - chance).max(1e-9)).min(2.0 * mean(&|variable| variable.degrees));
    for variable in variables {
        let drawn = (variable.degrees * variable.variance + prior * typical.exp())
            / (variable.degrees + prior);
        variable.factor = (variable.variance / drawn) as f32;
    }
}

/// The dealings' statistics.
struct Ranks {
    sorted: Vec<f64>,
    /// For each dealing, the share of all that are at least as large.
    shares: Vec<f64>,
}

impl Ranks {
    fn new(statistics: impl Iterator<Item = f64>) -> Self {
        let mut order: Vec<_> = statistics.zip(0..).collect();
        order.sort_unstable_by_key(|(statistic, _)| statistic.to_bits());
        let (mut shares, mut below) = (vec![0.0; order.len()], 0);
        for &(statistic, dealing) in &order {
            below += order[below..]
                .iter()
                .take_while(|(other, _)| *other < least_tie(statistic))
                .count();
            shares[dealing] = (order.len() - below) as f64 / order.len() as f64;
        }
        Self { sorted: order.into_iter().map(|(statistic, _)| statistic).collect(), shares }
    }

    fn share_from(&self, statistic: f64) -> f64 {
        let below = self.sorted.partition_point(|&other| other < least_tie(statistic));
        (self.sorted.len() - below) as f64 / self.sorted.len() as f64
    }
}

fn least_tie(statistic: f64) -> f64 {
    statistic * (1.0 - TIE)
}
