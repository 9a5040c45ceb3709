//! From a site's rows, as they come, to the columns of its steps.

use fcm_core::rule::Lowering;

use super::Refusal;
use super::coding::{Coded, Coding};
use crate::{ConceptRange, Result};

#[derive(Clone, Debug)]
pub(super) struct Steps {
    pub(super) coding: Coding,
    /// Each concept's place in a row.
    columns: Vec<usize>,
    /// Each concept's least value that is taken as it is, and then each one's greatest.
    allowed: [Vec<f64>; 2],
    /// From values to activations, from those to inputs, and from raw inputs to targets.
    to_levels: Affine,
    to_inputs: Affine,
    to_targets: Affine,
    /// Whether any other value is moved to the nearest of those, and not refused.
    clips: bool,
    pub(super) clipped: usize,
    /// The run's rows so far.
    position: usize,
    /// Its first row, in activation units.
    anchor: Vec<f64>,
    /// Its latest rows: their activations, and the raw inputs that give those.
    levels: Vec<f64>,
    raws: Vec<f64>,
    /// The steps that nobody has taken yet, end to end.
    pub(super) ready: Vec<f64>,
}

/// What is taken from each concept, and by what it is then multiplied. Apart, these lists make vectors.
#[derive(Clone, Debug)]
struct Affine {
    origins: Vec<f64>,
    factors: Vec<f64>,
}

impl Affine {
    fn new(coding: &Coding, origin_and_unit: impl Fn(&Coded) -> [f64; 2]) -> Self {
        let each = coding.concepts.iter().map(origin_and_unit);
        let (origins, factors) = each.map(|[origin, unit]| (origin, unit.recip())).unzip();
        Self { origins, factors }
    }

    fn apply(&self, values: &mut [f64]) {
        let each = values.iter_mut().zip(&self.origins).zip(&self.factors);
        each.for_each(|((value, origin), factor)| *value = (*value - origin) * factor);
    }
}

impl Steps {
    /// For rows with these columns, which must be just the concepts.
    pub(super) fn new(coding: Coding, names: &[String], clips: bool) -> Result<Self> {
        let allowed =
            |range: &ConceptRange| if clips { [range.low, range.high] } else { range.tolerated() };
        let mut steps = Self {
            allowed: [0, 1].map(|end| {
                coding.concepts.iter().map(|coded| allowed(&coded.range)[end]).collect()
            }),
            to_levels: Affine::new(&coding, |coded| [coded.scaling.offset, coded.scaling.factor]),
            to_inputs: Affine::new(&coding, |coded| coded.input),
            to_targets: Affine::new(&coding, |coded| coded.target),
            coding,
            columns: Vec::new(),
            clips,
            clipped: 0,
            position: 0,
            anchor: Vec::new(),
            levels: Vec::new(),
            raws: Vec::new(),
            ready: Vec::new(),
        };
        steps.set_columns(names).map(|()| steps)
    }

    pub(super) fn set_columns(&mut self, names: &[String]) -> Result<()> {
        let ranges: Vec<_> = self.coding.concepts.iter().map(|coded| coded.range.clone()).collect();
        let mut columns = vec![None; ranges.len()];
        for (column, place) in ConceptRange::places(&ranges, names)?.into_iter().enumerate() {
            let range = &ranges[place];
            if columns[place].replace(column).is_some() {
                return Err(fcm_core::Error::SetTwice {
                    what: "column",
                    concept: range.concept.clone(),
                }
                .into());
            }
        }
        let lacking = self.coding.places.iter().filter(|&&place| columns[place].is_none());
        let lacking: Vec<_> = lacking.map(|&place| ranges[place].concept.clone()).collect();
        self.columns =
            columns.into_iter().collect::<Option<_>>().ok_or(Refusal::NoColumn(lacking))?;
        Ok(())
    }

    pub(super) fn begin_run(&mut self) {
        self.position = 0;
        self.levels.clear();
        self.raws.clear();
    }

    /// How many more rows the run needs before one is a step.
    pub(super) fn warm_up(&self) -> usize {
        self.coding.order.saturating_sub(self.position)
    }

    /// Takes further rows of the run, and gives their steps, which it also adds to those that are ready.
    pub(super) fn push(&mut self, rows: &[f64]) -> Result<&[f64]> {
        let (size, order) = (self.coding.size(), self.coding.order);
        let (kept, first_new) = (self.levels.len(), self.ready.len());
        for row in rows.chunks_exact(size) {
            self.push_levels(row)?;
            self.push_shares()?;
            self.position += 1;
        }
        self.coding.settings.activation.inverse(&mut self.raws[kept..]);
        (order..self.levels.len() / size).for_each(|row| self.push_step(row));
        let spent = self.levels.len().saturating_sub(order * size);
        self.levels.drain(..spent);
        self.raws.drain(..spent);
        Ok(&self.ready[first_new..])
    }

    fn push_levels(&mut self, row: &[f64]) -> Result<()> {
        let (first, [lows, highs]) = (self.levels.len(), &self.allowed);
        self.levels.extend(self.columns.iter().map(|&column| row[column]));
        let (values, ends) = (&mut self.levels[first..], || lows.iter().zip(highs));
        if !values
            .iter()
            .zip(ends())
            .fold(true, |all, (value, (low, high))| all & (low <= value) & (value <= high))
        {
            for ((value, (&low, &high)), coded) in
                values.iter_mut().zip(ends()).zip(&self.coding.concepts)
            {
                if !self.clips {
                    coded.range.check_value(*value)?;
                }
                self.clipped += usize::from(!(low..=high).contains(value));
                // Unlike `clamp`, this leaves no NaN.
                *value = value.max(low).min(high);
            }
        }
        self.to_levels.apply(values);
        if self.position == 0 {
            self.anchor.clone_from(&self.levels);
        }
        Ok(())
    }

    /// The activations that the latest row needs, less what the rule takes from the run's first.
    fn push_shares(&mut self) -> Result<()> {
        let (phi, first) = (self.coding.lowering.phi, self.raws.len());
        let levels = &self.levels[first..];
        match phi < 1.0 {
            true => self.raws.extend(
                levels
                    .iter()
                    .zip(&self.anchor)
                    .map(|(level, anchor)| (level - (1.0 - phi) * anchor) / phi),
            ),
            false => self.raws.extend_from_slice(levels),
        }
        let ((low, high), shares) =
            (self.coding.settings.activation.range(), &mut self.raws[first..]);
        if self.clips
            || !shares.iter().fold(true, |all, &share| all & (low < share) & (share < high))
        {
            let is_target = !self.clips && self.position >= self.coding.order;
            if let Some(at) =
                shares.iter().position(|&share| is_target && !(low < share && share < high))
            {
                let coded = &self.coding.concepts[at];
                let (concept, value) =
                    (coded.range.concept.clone(), coded.scaling.to_user(levels[at]));
                return Err(Refusal::NoInverse { concept, value }.into());
            }
            let [least, most] = self.coding.invertible();
            shares.iter_mut().for_each(|share| *share = share.clamp(least, most));
        }
        Ok(())
    }

    fn push_step(&mut self, row: usize) {
        let Coding { concepts, order, lowering, .. } = &self.coding;
        let size = concepts.len();
        let [levels, raws] = [&self.levels, &self.raws]
            .map(|all| move |back: usize| &all[(row - back) * size..][..size]);
        self.ready.push(1.0);
        for back in 1..=*order {
            let first = self.ready.len();
            self.ready.extend_from_slice(levels(back));
            self.to_inputs.apply(&mut self.ready[first..]);
        }
        let (first, Lowering { memory, constant, .. }) = (self.ready.len(), *lowering);
        self.ready.extend(
            raws(0).iter().zip(levels(1)).map(|(raw, last)| raw - memory * last - constant),
        );
        self.to_targets.apply(&mut self.ready[first..]);
        let each = raws(0).iter().zip(raws(1)).zip(&self.to_targets.factors);
        self.ready.extend(each.map(|((raw, last), factor)| (raw - last) * factor));
    }
}
