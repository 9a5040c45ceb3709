//! Which sums a summary holds, and in which units.
//!
//! A step has the columns `[1 | inputs | targets | changes]`. An input is a concept at one lag, counted from the
//! middle of its range in half widths. A target is what the weights must supply, in units that pass such an input
//! on unchanged. A change is what "same as the last step" misses that target by. Concepts are sorted by name.

use faer::{Mat, MatRef};
use fcm_core::rule::Lowering;
use fcm_core::{Scaling, Settings, name_key};
use fcm_data::Series;
use fcm_data::numeric::set_product;

use super::Terms;
use crate::error::check_size;
use crate::partitioned::MAX_INPUTS;
use crate::{ConceptRange, Problem, Result};

/// Sums are integers that count in 2⁻⁸⁰ths, which leaves room for totals up to 1e14.
pub(super) const FRACTION_BITS: u32 = 80;
pub(super) const UNIT: f64 = (1_u128 << FRACTION_BITS) as f64;
/// The ends of the activation's range have no inverse, so what must have one stays this share inside.
const MARGIN: f64 = 0.01;

#[derive(Clone, Debug)]
pub(super) struct Coding {
    pub(super) concepts: Vec<Coded>,
    /// The place of each concept, in the order of the terms.
    pub(super) places: Vec<usize>,
    pub(super) order: usize,
    pub(super) settings: Settings,
    pub(super) lowering: Lowering,
}

#[derive(Clone, Debug)]
pub(super) struct Coded {
    pub(super) range: ConceptRange,
    pub(super) scaling: Scaling,
    /// As an input and as a target: what is taken from it, and the unit of the rest.
    pub(super) input: [f64; 2],
    pub(super) target: [f64; 2],
}

impl Coding {
    pub(super) fn new(terms: &Terms) -> Result<Self> {
        let inputs = terms.ranges.len().saturating_mul(terms.order);
        check_size(
            "concepts times lags",
            [inputs, MAX_INPUTS],
            "use fewer concepts or a lower order",
        )?;
        terms.privacy.map_or(Ok(()), |privacy| privacy.check())?;
        let ends = terms
            .ranges
            .iter()
            .map(|range| range.low)
            .chain(terms.ranges.iter().map(|range| range.high));
        let problem =
            Problem::new(&Series::from_runs(terms.names(), [ends.collect()])?, &terms.setup()?)?;
        let (settings, lowering) = (problem.settings().clone(), problem.lowering);
        let mut coding = Self {
            concepts: Vec::new(),
            places: vec![0; problem.size()],
            order: terms.order,
            settings,
            lowering,
        };
        let mut sorted: Vec<_> = (0..problem.size()).collect();
        sorted.sort_by_cached_key(|&listed| name_key(&terms.ranges[listed].concept));
        for (place, listed) in sorted.into_iter().enumerate() {
            let coded = coding.coded(&terms.ranges[listed], problem.concepts()[listed].scaling);
            coding.concepts.push(coded);
            coding.places[listed] = place;
        }
        Ok(coding)
    }

    fn coded(&self, range: &ConceptRange, scaling: Scaling) -> Coded {
        let [low, high] = [range.low, range.high].map(|end| scaling.to_activation(end));
        let (centre, half, [least, most]) =
            (low.midpoint(high), (high - low) / 2.0, self.invertible());
        let (inside, nudge) = (centre.clamp(least, most), 1e-3 * (most - least));
        let raws = &mut [inside - nudge, inside, inside + nudge];
        self.settings.activation.inverse(raws);
        // Rounded, so that sites whose logarithms differ in the last bit still agree.
        let [raw, slope] =
            [raws[1], (raws[2] - raws[0]) / (2.0 * nudge)].map(|value| f64::from(value as f32));
        let origin = raw - self.lowering.memory * centre - self.lowering.constant;
        Coded {
            range: range.clone(),
            scaling,
            input: [centre, half],
            target: [origin, slope * half],
        }
    }

    /// The activations that are safely inside its range.
    pub(super) fn invertible(&self) -> [f64; 2] {
        let (low, high) = self.settings.activation.range();
        [low + MARGIN * (high - low), high - MARGIN * (high - low)]
    }

    pub(super) fn size(&self) -> usize {
        self.concepts.len()
    }

    /// The column of the first target.
    pub(super) fn targets(&self) -> usize {
        1 + self.size() * self.order
    }

    /// The column of the first change.
    pub(super) fn changes(&self) -> usize {
        self.targets() + self.size()
    }

    pub(super) fn width(&self) -> usize {
        self.changes() + self.size()
    }

    /// The concept of any column but the first.
    pub(super) fn concept_of(&self, column: usize) -> usize {
        (column - 1) % self.size()
    }

    /// The two columns whose products each sum adds up. No regression needs those of two different targets.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let targets = self.targets();
        let crossed =
            (0..self.changes()).flat_map(move |b| (0..targets.min(b + 1)).map(move |a| (a, b)));
        crossed.chain((targets..self.width()).map(|column| (column, column)))
    }

    /// The numbers in a block: a sum for each pair, and lastly the number of runs.
    pub(super) fn block_len(&self) -> usize {
        let targets = self.targets();
        targets * (targets + 1) / 2 + (targets + 2) * self.size() + 1
    }

    /// Memory for [`add_steps`](Self::add_steps).
    pub(super) fn scratch(&self) -> Mat<f64> {
        Mat::zeros(self.targets(), self.changes())
    }

    /// Adds the products of some steps, which lie end to end, to a block's sums.
    pub(super) fn add_steps(&self, steps: &[f64], scratch: &mut Mat<f64>, sums: &mut [f64]) {
        let (width, targets) = (self.width(), self.targets());
        let columns = MatRef::from_column_major_slice(steps, width, steps.len() / width);
        set_product(
            scratch.as_mut(),
            columns.subrows(0, targets),
            columns.subrows(0, self.changes()).transpose(),
        );
        let mut rest = sums;
        for column in 0..self.changes() {
            let own;
            (own, rest) = rest.split_at_mut(targets.min(column + 1));
            own.iter_mut().zip(scratch.col_as_slice(column)).for_each(|(sum, term)| *sum += term);
        }
        for step in steps.chunks_exact(width) {
            rest.iter_mut().zip(&step[targets..]).for_each(|(sum, value)| *sum += value * value);
        }
    }

    /// A block's sums as a symmetric matrix over all columns, with 0 where there is none.
    pub(super) fn unpacked(&self, sums: impl IntoIterator<Item = f64>) -> Mat<f64> {
        let mut all = Mat::zeros(self.width(), self.width());
        self.pairs().zip(sums).for_each(|((a, b), sum)| (all[(a, b)], all[(b, a)]) = (sum, sum));
        all
    }
}
