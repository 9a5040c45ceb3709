//! What a regression has in place of rows: their sums, in stretches that validation can leave out.
#![cfg_attr(not(feature = "federation"), allow(dead_code, reason = "only it has summaries"))]

use std::ops::Range;

use faer::Mat;
use fcm_data::numeric::{Moments, Standard};

use crate::Problem;
use crate::partitioned::PartitionedSteps;

/// A variance below this share of the mean square that it is taken from is only rounding.
const CANCELLED: f64 = 1e-12;

#[derive(Debug)]
pub(crate) struct SummedRows {
    sums: Sums,
    size: usize,
    /// Of each input and then each target: its centre, and its spread unless it is constant.
    standards: Vec<(f64, Option<f64>)>,
    pub(crate) source: Source,
}

/// Gram matrices of `[inputs | targets | 1]`. Among the targets only the diagonal is read.
#[derive(Debug)]
pub(crate) struct Sums {
    /// From 0, where each stretch ends among the steps.
    pub(crate) edges: Vec<usize>,
    pub(crate) stretches: Vec<Mat<f64>>,
    pub(crate) total: Mat<f64>,
    /// What was taken from each input and target.
    pub(crate) origins: Vec<f64>,
}

#[derive(Debug)]
pub(crate) enum Source {
    /// The rows can be asked again.
    Partitions(Box<PartitionedSteps>),
    /// The sums are all there is. If they are noisy, that gives each input's slope on each target this standard error.
    Summaries { noise: Option<Mat<f64>> },
}

impl SummedRows {
    pub(crate) fn new(sums: Sums, source: Source, problem: &Problem) -> Self {
        let standard = |(at, origin): (usize, &f64)| {
            let unbiased = if at < problem.inputs() { problem.lowering.shift } else { 0.0 };
            let centre = (!problem.has_bias).then_some(unbiased - origin);
            let (centre, spread) = centre_and_spread(&sums.total, at, centre);
            (origin + centre, spread)
        };
        let standards = sums.origins.iter().enumerate().map(standard).collect();
        Self { sums, size: problem.size(), standards, source }
    }

    pub(crate) fn steps(&self) -> usize {
        self.sums.edges.last().copied().unwrap_or(0)
    }

    /// From 0, where validation likes to cut the steps.
    pub(crate) fn run_ends(&self) -> &[usize] {
        match &self.source {
            Source::Partitions(steps) => &steps.run_ends,
            Source::Summaries { .. } => &self.sums.edges,
        }
    }

    /// Of each input and then each target.
    pub(crate) fn standards(&self) -> impl Iterator<Item = Standard> {
        self.standards
            .iter()
            .map(|&(mean, spread)| Standard { mean, deviation: spread.unwrap_or(1.0) })
    }

    /// The standardised moments of a block of whole stretches.
    pub(crate) fn moments(&self, block: &Range<usize>) -> Moments {
        let (means, ones) = (self.means(block), self.standards.len());
        let standard = |([centre, factor], origin): ([f64; 2], &f64)| [centre - origin, factor];
        let standards: Vec<_> =
            self.centres_and_factors().zip(&self.sums.origins).map(standard).collect();
        let moment = |i: usize, j: usize| {
            let ([centre_i, factor_i], [centre_j, factor_j]) = (standards[i], standards[j]);
            let shift = centre_i * means[(ones, j)] + centre_j * means[(ones, i)];
            (means[(i, j)] - shift + centre_i * centre_j) * (factor_i * factor_j)
        };
        let inputs = ones - self.size;
        Moments {
            gram: Mat::from_fn(inputs, inputs, moment),
            cross: Mat::from_fn(inputs, self.size, |input, target| moment(input, inputs + target)),
            squares: (inputs..ones).map(|target| moment(target, target)).collect(),
            rows: block.len(),
        }
    }

    /// What is taken from each input and target, and by what it is then multiplied.
    pub(crate) fn centres_and_factors(&self) -> impl Iterator<Item = [f64; 2]> {
        self.standards.iter().map(|&(centre, spread)| [centre, spread.map_or(0.0, f64::recip)])
    }

    fn means(&self, block: &Range<usize>) -> Mat<f64> {
        let (Sums { edges, stretches, total, .. }, ones) = (&self.sums, self.standards.len());
        let mut all = total.clone();
        if block.len() < self.steps() {
            all.fill(0.0);
            let within = stretches.iter().zip(edges).filter(|(_, edge)| block.contains(edge));
            within.for_each(|(sums, _)| all += sums);
        }
        &all * faer::Scale(all[(ones, ones)].recip())
    }
}

/// A column's mean, or the `centre` that is given, and its spread around that unless it has none.
pub(crate) fn centre_and_spread(
    sums: &Mat<f64>,
    column: usize,
    centre: Option<f64>,
) -> (f64, Option<f64>) {
    let ones = sums.nrows() - 1;
    let [mean, square] = [ones, column].map(|row| sums[(row, column)] / sums[(ones, ones)]);
    let centre = centre.unwrap_or(mean);
    let variance = square - 2.0 * centre * mean + centre * centre;
    let varies = variance > CANCELLED * square && Standard::varies(variance.sqrt());
    (centre, varies.then(|| variance.sqrt()))
}

/// Joins the stretches that end at these rising edges, from 0, into at most so many of about one size. Returns the
/// numbers of the stretches in each.
pub(crate) fn grouped(edges: &[usize], count: usize) -> Vec<Range<usize>> {
    let stretches = edges.len().saturating_sub(1);
    let (count, mut start) = (count.min(stretches), 0);
    let group = |number: usize| {
        let even = (number as f64 / count as f64 * edges[stretches] as f64) as usize;
        let allowed = start + 1..=stretches - (count - number);
        let end = allowed.rev().min_by_key(|&end| edges[end].abs_diff(even)).unwrap_or(stretches);
        std::mem::replace(&mut start, end)..end
    };
    (1..=count).map(group).collect()
}

/// From 0, where each of these lengths ends.
pub(crate) fn edges_of(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut edges = vec![0];
    lengths.into_iter().for_each(|length| edges.push(edges[edges.len() - 1] + length));
    edges
}
