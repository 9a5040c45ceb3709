//! Scores and contributions, for a block of rows at a time.

use fcm_data::Samples;
use rayon::prelude::*;

use super::MOST_CONDITIONS;
use super::model::{Output, ProductRule, RuleSum, Span, Term, TermSet};
use super::training::{keep_lanes, vectorised};

/// The rows of a block.
pub(super) const ROWS: usize = 64;

/// One number for each, on a line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Block(pub(super) [f64; ROWS]);

/// One feature's values in those rows.
pub(super) struct Cells {
    values: Block,
    /// For a category's first 64 levels, a word in which only that bit is set, so that a set is tested at once.
    bits: [u64; ROWS],
}

/// For one to four points, each one's place and weight in Gauss and Legendre's integral from 0 to 1.
const QUADRATURES: [&[[f64; 2]]; MOST_CONDITIONS / 2] = [
    &[[0.5, 1.0]],
    &[[0.211_324_865_405_187_1, 0.5], [0.788_675_134_594_812_9, 0.5]],
    &[
        [0.112_701_665_379_258_3, 5.0 / 18.0],
        [0.5, 8.0 / 18.0],
        [0.887_298_334_620_741_7, 5.0 / 18.0],
    ],
    &[
        [0.069_431_844_202_973_71, 0.173_927_422_568_726_93],
        [0.330_009_478_207_571_87, 0.326_072_577_431_273_07],
        [0.669_990_521_792_428_1, 0.326_072_577_431_273_07],
        [0.930_568_155_797_026_3, 0.173_927_422_568_726_93],
    ],
];

/// For each sum, its rules as steps through a tree of their products, so that a shared beginning is multiplied once.
#[derive(Clone, Debug)]
pub(super) struct Program(Vec<Vec<Step>>);

/// Multiplies the product of `depth` terms by one more, and adds `value` times that.
#[derive(Clone, Copy, Debug)]
struct Step {
    depth: u32,
    term: u32,
    value: f64,
    /// The term again, if it is a trapezoid. Looking that up would take longer than the step itself.
    trapezoid: Option<Trapezoid>,
}

/// The lesser of two lines, each given by its zero and its slope, kept from 0 to 1.
#[derive(Clone, Copy, Debug)]
struct Trapezoid {
    feature: usize,
    sides: [[f64; 2]; 2],
    mean: f64,
}

impl Program {
    pub(super) fn new(model: &RuleSum) -> Self {
        let steps = model.outputs.iter().map(|output| {
            let (mut steps, mut last) = (Vec::new(), &[][..]);
            for rule in &output.rules {
                let shared = rule
                    .terms
                    .iter()
                    .zip(last)
                    .take_while(|(a, b)| a == b)
                    .count()
                    .min(rule.terms.len() - 1);
                let value = |depth: u32| {
                    if depth as usize + 1 == rule.terms.len() { rule.value } else { 0.0 }
                };
                steps.extend((0..).zip(&rule.terms).skip(shared).map(|(depth, &term)| Step {
                    depth,
                    term,
                    value: value(depth),
                    trapezoid: model.terms[term as usize].trapezoid(),
                }));
                last = &rule.terms;
            }
            steps
        });
        Self(steps.collect())
    }
}

impl Block {
    /// `cell(row)` for each row.
    #[inline(always)]
    pub(super) fn of(cell: impl Fn(usize) -> f64) -> Self {
        keep_lanes();
        let mut block = Self([0.0; ROWS]);
        for (row, value) in block.0.iter_mut().enumerate() {
            *value = cell(row);
        }
        block
    }
}

impl Cells {
    /// A value that is no level's index becomes unknown.
    pub(super) fn new(span: Span, values: impl Iterator<Item = f64>) -> Self {
        let mut cells = Self { values: Block([0.0; ROWS]), bits: [0; ROWS] };
        cells.values.0.iter_mut().zip(values).for_each(|(cell, value)| *cell = value);
        if let Span::Levels(count) = span {
            for (cell, bit) in cells.values.0.iter_mut().zip(&mut cells.bits) {
                let level = *cell as u32;
                match f64::from(level) == *cell && (level as usize) < count {
                    true => *bit = 1_u64.unbounded_shl(level),
                    false => *cell = f64::NAN,
                }
            }
        }
        cells
    }
}

impl Trapezoid {
    #[inline(always)]
    fn degrees(self, Block(values): &Block) -> Block {
        let [[left, up], [right, down]] = self.sides;
        Block::of(|row| {
            let (rise, fall) = ((values[row] - left) * up, (values[row] - right) * down);
            let degree = if rise < fall { rise } else { fall };
            let degree = if degree > 0.0 { degree } else { 0.0 };
            let degree = if degree < 1.0 { degree } else { 1.0 };
            if values[row].is_nan() { self.mean } else { degree }
        })
    }
}

impl Term {
    #[inline(always)]
    fn trapezoid(&self) -> Option<Trapezoid> {
        let side = |foot: f64, top: f64| [foot, (top - foot).recip()];
        let sides = match self.set {
            TermSet::Above([foot, top]) | TermSet::Below([top, foot]) => [side(foot, top); 2],
            TermSet::Between([a, b, c, d]) => [side(a, b), side(d, c)],
            _ => return None,
        };
        Some(Trapezoid { feature: self.feature, sides, mean: self.mean })
    }

    #[inline(always)]
    pub(super) fn degrees(&self, cells: &Cells) -> Block {
        if let Some(trapezoid) = self.trapezoid() {
            return trapezoid.degrees(&cells.values);
        }
        let (Block(values), bits) = (&cells.values, &cells.bits);
        let known = |row: usize, degree: f64| if values[row].is_nan() { self.mean } else { degree };
        match &self.set {
            TermSet::Among(levels) | TermSet::Except(levels) => {
                let (inside, mut mask) = (f64::from(matches!(self.set, TermSet::Among(_))), 0);
                for &level in levels {
                    mask |= 1_u64.unbounded_shl(level);
                }
                let mut degrees = Block::of(|row| {
                    known(row, if bits[row] & mask != 0 { inside } else { 1.0 - inside })
                });
                for &level in levels.iter().rev().take_while(|&&level| level >= u64::BITS) {
                    degrees = Block::of(|row| {
                        if values[row] == f64::from(level) { inside } else { degrees.0[row] }
                    });
                }
                degrees
            }
            set => {
                Block::of(|row| f64::from(values[row].is_nan() == matches!(set, TermSet::Blank)))
            }
        }
    }
}

impl RuleSum {
    pub(super) fn sum_rules(&self, features: &Samples) -> Samples {
        let width = self.summed_outputs().end;
        let mut scores = Samples::zeros(features.len(), width);
        let Some(Program(program)) = self.program() else { return scores };
        let blocks = scores
            .values_mut()
            .par_chunks_mut(ROWS * width)
            .zip(features.values().par_chunks(ROWS * features.width()));
        blocks.for_each(|(scores, rows)| {
            let cells = self.cells(rows);
            let sum = |(steps, output): (&Vec<Step>, &Output)| {
                vectorised(
                    #[inline(always)]
                    || self.run(steps, &cells, output.intercept),
                )
            };
            let sums: Vec<_> = program.iter().zip(&self.outputs).map(sum).collect();
            for (row, scores) in scores.chunks_mut(width).enumerate() {
                self.spread(sums.iter().map(|sum| sum.0[row]), scores);
            }
        });
        scores
    }

    /// For each row, a row for each feature.
    pub(super) fn shapley_values(&self, features: &Samples) -> Vec<Samples> {
        let of_block = |rows: &[f64]| {
            let cells = self.cells(rows);
            let of_output = |output: &Output| {
                let mut parts = vec![Block([0.0; ROWS]); self.spans.len()];
                vectorised(
                    #[inline(always)]
                    || self.add_shapley_values(&output.rules, &cells, &mut parts),
                );
                parts
            };
            let parts: Vec<_> = self.outputs.iter().map(of_output).collect();
            let of_row = |row: usize| {
                let mut all = Samples::zeros(self.spans.len(), self.summed_outputs().end);
                for (feature, scores) in all.rows_mut().enumerate() {
                    self.spread(parts.iter().map(|parts| parts[feature].0[row]), scores);
                }
                all
            };
            (0..rows.len() / features.width()).map(of_row).collect::<Vec<_>>()
        };
        features.values().par_chunks(ROWS * features.width()).flat_map_iter(of_block).collect()
    }

    /// Each feature's, for up to [`ROWS`] rows.
    pub(super) fn cells(&self, rows: &[f64]) -> Vec<Cells> {
        let cells = |(feature, &span): (usize, &Span)| {
            Cells::new(span, rows.iter().skip(feature).step_by(self.spans.len()).copied())
        };
        self.spans.iter().enumerate().map(cells).collect()
    }

    #[inline(always)]
    fn run(&self, steps: &[Step], cells: &[Cells], intercept: f64) -> Block {
        let (mut products, mut sum) =
            ([Block([1.0; ROWS]); MOST_CONDITIONS + 1], Block([intercept; ROWS]));
        for &Step { depth, term, value, trapezoid } in steps {
            let degrees = if let Some(trapezoid) = trapezoid {
                trapezoid.degrees(&cells[trapezoid.feature].values)
            } else {
                let term = &self.terms[term as usize];
                term.degrees(&cells[term.feature])
            };
            let depth = depth as usize % MOST_CONDITIONS;
            let product = Block::of(|row| products[depth].0[row] * degrees.0[row]);
            sum = Block::of(|row| sum.0[row] + value * product.0[row]);
            products[depth + 1] = product;
        }
        sum
    }

    /// In a product, a term's Shapley value is its degree's distance from its mean, times the mean of the
    /// others' product as they all go from their means to their degrees.
    #[inline(always)]
    fn add_shapley_values(&self, rules: &[ProductRule], cells: &[Cells], parts: &mut [Block]) {
        let [mut distances, mut before] = [[Block([0.0; ROWS]); MOST_CONDITIONS]; 2];
        for rule in rules {
            let (count, term) =
                (rule.terms.len(), |at: usize| &self.terms[rule.terms[at] as usize]);
            let mut independent = 1.0;
            for (at, distance) in distances[..count].iter_mut().enumerate() {
                let (degrees, mean) = (term(at).degrees(&cells[term(at).feature]), term(at).mean);
                *distance = Block::of(|row| degrees.0[row] - mean);
                independent *= mean;
            }
            let offset = rule.value * (independent - rule.support) / count as f64;
            for &[place, weight] in QUADRATURES[(count - 1) / 2] {
                let mut product = Block([weight * rule.value; ROWS]);
                for at in 0..count {
                    let mean = term(at).mean;
                    before[at] = product;
                    product =
                        Block::of(|row| product.0[row] * (mean + place * distances[at].0[row]));
                }
                let mut after = Block([1.0; ROWS]);
                for at in (0..count).rev() {
                    let (mean, distance, part) =
                        (term(at).mean, &distances[at].0, &mut parts[term(at).feature]);
                    *part = Block::of(|row| {
                        part.0[row]
                            + weight * offset
                            + distance[row] * before[at].0[row] * after.0[row]
                    });
                    after = Block::of(|row| after.0[row] * (mean + place * distance[row]));
                }
            }
        }
    }
}
