//! Each feature's curve, and each pair's surface.
//!
//! A degree is its mean plus a deviation. Multiplied out, a rule is then a constant, a part for each of its
//! features, one for each pair, and so on. A curve is the sum of a feature's parts, and a surface of a pair's.

use std::collections::BTreeMap;

use super::model::{RuleSum, Span, TermSet};
use super::scoring::{Cells, ROWS};

/// A surface is given at so many values of a number, or for so many of the first levels.
const GRID_STEPS: usize = 32;

/// The values of one feature at which an effect is given.
#[derive(Clone, Debug, PartialEq)]
pub enum Grid {
    /// Rising numbers.
    Numbers(Vec<f64>),
    /// The levels with the first so many indices.
    Levels(usize),
}

/// What one feature adds to a sum, on average over the others. Its mean on the training rows is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// It spans the training rows. Between two numbers the curve is straight.
    pub grid: Grid,
    /// For each of those.
    pub effects: Vec<f64>,
    /// That of a blank, if rules speak of those.
    pub blank: Option<f64>,
    /// The numbers between which the training rows lie, but for far outliers.
    pub usual: Option<[f64; 2]>,
}

/// What two features add together, beyond their curves.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// For each, equal steps across its usual numbers, or its first levels.
    pub grids: [Grid; 2],
    /// A row for each value of the first.
    pub effects: Vec<Vec<f64>>,
}

/// For two features, the factor on the product of each two terms' deviations.
pub(super) type PairParts = Vec<([u32; 2], f64)>;

impl Grid {
    fn values(&self) -> Vec<f64> {
        match self {
            Self::Numbers(numbers) => numbers.clone(),
            Self::Levels(count) => (0..*count).map(|level| level as f64).collect(),
        }
    }
}

impl RuleSum {
    /// Each feature's curve in one of the [sums](Self::summed_outputs). It panics if there is no such sum, or
    /// the model has no [`shape`](crate::Predictor::shape).
    pub fn curves(&self, sum: usize) -> Vec<Curve> {
        let mut parts = vec![Vec::new(); self.spans.len()];
        for (term, factor) in (0..).zip(self.single_parts(sum)).filter(|&(_, factor)| factor != 0.0)
        {
            parts[self.terms[term as usize].feature].push((term, factor));
        }
        parts.iter().zip(&self.spans).map(|(parts, &span)| self.curve(parts, span)).collect()
    }

    /// The surface of two features. It panics as [`curves`](Self::curves) does, or if there is no such feature.
    pub fn surface(&self, sum: usize, features: [usize; 2]) -> Surface {
        let grids = features.map(|feature| self.surface_grid(feature));
        let [first, second] = [0, 1].map(|side| grids[side].values());
        let mut effects = vec![vec![0.0; second.len()]; first.len()];
        for ([a, b], factor) in self.pair_parts(sum, &[features]).swap_remove(0) {
            let across = self.deviations(b, &second);
            for (row, down) in effects.iter_mut().zip(self.deviations(a, &first)) {
                crate::vector::add_scaled(row, factor * down, &across);
            }
        }
        Surface { grids, effects }
    }

    /// For each term, the factor on its deviation.
    pub(super) fn single_parts(&self, sum: usize) -> Vec<f64> {
        let mut factors = vec![0.0; self.terms.len()];
        for rule in &self.outputs[sum].rules {
            for &term in &rule.terms {
                factors[term as usize] += rule.value * self.mean_without(&rule.terms, [term; 2]);
            }
        }
        factors
    }

    /// Calls `visit` with each two terms that share a rule, the earlier term first, and that rule's factor on them.
    pub(super) fn visit_pairs(
        &self,
        sum: usize,
        mut visit: impl FnMut([u32; 2], &dyn Fn() -> f64),
    ) {
        for rule in &self.outputs[sum].rules {
            for (at, &a) in rule.terms.iter().enumerate() {
                for &b in &rule.terms[at + 1..] {
                    visit([a.min(b), a.max(b)], &|| {
                        rule.value * self.mean_without(&rule.terms, [a, b])
                    });
                }
            }
        }
    }

    pub(super) fn pair_parts(&self, sum: usize, pairs: &[[usize; 2]]) -> Vec<PairParts> {
        let mut places = BTreeMap::new();
        for (at, &[first, second]) in pairs.iter().enumerate() {
            places.extend([([first, second], (at, false)), ([second, first], (at, true))]);
        }
        let mut parts = vec![Vec::new(); pairs.len()];
        self.visit_pairs(sum, |[a, b], factor| {
            if let Some(&(at, is_swapped)) =
                places.get(&[a, b].map(|term| self.terms[term as usize].feature))
            {
                parts[at].push((if is_swapped { [b, a] } else { [a, b] }, factor()));
            }
        });
        parts
    }

    /// A term's degree less its mean, at each value.
    fn deviations(&self, term: u32, values: &[f64]) -> Vec<f64> {
        let term = &self.terms[term as usize];
        let mut deviations = Vec::with_capacity(values.len() + ROWS);
        for values in values.chunks(ROWS) {
            let cells = Cells::new(self.spans[term.feature], values.iter().copied());
            deviations.extend(term.degrees(&cells).0.map(|degree| degree - term.mean));
        }
        deviations.truncate(values.len());
        deviations
    }

    fn mean_without(&self, terms: &[u32], left_out: [u32; 2]) -> f64 {
        terms
            .iter()
            .filter(|term| !left_out.contains(term))
            .map(|&term| self.terms[term as usize].mean)
            .product()
    }

    fn curve(&self, parts: &[(u32, f64)], span: Span) -> Curve {
        // A term that no training row has only carries a linear rule on beyond them.
        let sets = parts
            .iter()
            .map(|&(term, _)| &self.terms[term as usize])
            .filter(|term| term.mean > 0.0)
            .map(|term| &term.set);
        let (grid, usual) = match span {
            Span::Levels(count) => (Grid::Levels(count), None),
            Span::Numbers(usual) => (
                Grid::Numbers(distinct(
                    sets.clone().flat_map(TermSet::corners).copied().chain(usual),
                )),
                Some(usual),
            ),
        };
        let values = [grid.values(), vec![f64::NAN]].concat();
        let (mut effects, mut common) = (vec![0.0; values.len()], 0.0);
        for &(term, factor) in parts {
            match &self.terms[term as usize] {
                // With a term for each of many levels, evaluating each at every level would take their square.
                super::model::Term { set: TermSet::Among(levels), mean, .. } => {
                    levels.iter().for_each(|&level| effects[level as usize] += factor);
                    common -= factor * mean;
                }
                _ => {
                    crate::vector::add_scaled(&mut effects, factor, &self.deviations(term, &values))
                }
            }
        }
        let blank = effects
            .pop()
            .filter(|_| sets.clone().any(|set| matches!(set, TermSet::Blank | TermSet::Known)));
        Curve {
            grid,
            effects: effects.into_iter().map(|effect| effect + common).collect(),
            blank,
            usual,
        }
    }

    fn surface_grid(&self, feature: usize) -> Grid {
        let [low, high] = match self.spans[feature] {
            Span::Levels(count) => return Grid::Levels(count.min(GRID_STEPS)),
            Span::Numbers(usual) => usual,
        };
        let step = |at: usize| low + (high - low) * (at as f64 / (GRID_STEPS - 1) as f64);
        Grid::Numbers(distinct((0..GRID_STEPS).map(step)))
    }
}

fn distinct(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values
}
