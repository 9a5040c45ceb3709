//! How much of a model its curves and surfaces hold.

use std::collections::HashMap;

use fcm_data::model::Predictor;
use fcm_data::{Result, Samples, spread_indices};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::effects::PairParts;
use super::model::RuleSum;
use super::scoring::{Block, Cells, ROWS};
use super::training::vectorised;
use crate::vector::{add_scaled, dot};

/// Shares are measured on from so many to so many training rows: on as many as make about so many firings.
const SAMPLE_ROWS: [usize; 2] = [6 * ROWS, 64 * ROWS];
const FIRINGS: usize = 12_000_000;
/// So many pairs are measured, of those with the largest rules.
const TRIED_PAIRS: usize = 12;
/// So many of the largest rules are measured, and so many of them kept.
const TRIED_RULES: usize = 400;
const KEPT_RULES: usize = 200;
/// A rule is strong if it holds this share.
const LEAST_RULE_SHARE: f64 = 0.0005;
/// A pair is strong if it holds this share.
const LEAST_SHARE: f64 = 0.005;

/// The shares of one sum's variance, on training rows, that its parts explain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shares {
    /// That of all curves together.
    pub curves: f64,
    /// The strong pairs, the strongest first.
    pub pairs: Vec<PairShare>,
    /// The indices of the rules that covary most with the sum, the strongest first.
    pub(super) rules: Vec<usize>,
}

/// What a pair's surface explains, beyond the curves and the stronger pairs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PairShare {
    /// The features' indices.
    pub features: [usize; 2],
    /// Its share.
    pub share: f64,
}

impl RuleSum {
    /// The shares of one of the [sums](Self::summed_outputs). It panics if there is no such sum.
    pub fn shares(&self, sum: usize) -> &Shares {
        &self.outputs[sum].shares
    }

    pub(super) fn with_shares(mut self, training: &Samples) -> Result<Self> {
        let count = (FIRINGS / (self.rule_count() + 4 * training.width()))
            .clamp(SAMPLE_ROWS[0], SAMPLE_ROWS[1]);
        let rows = training.pick(&spread_indices(training.len(), count));
        let (scores, blocks) = (
            self.predict(&rows)?,
            rows.values()
                .chunks(ROWS * rows.width())
                .map(|rows| self.cells(rows))
                .collect::<Vec<_>>(),
        );
        let measure = |(sum, output)| self.measure(sum, scores.column(output).collect(), &blocks);
        let all: Vec<_> = self.summed_outputs().into_par_iter().enumerate().map(measure).collect();
        self.outputs.iter_mut().zip(all).for_each(|(output, shares)| output.shares = shares);
        Ok(self)
    }

    fn measure(&self, sum: usize, mut left: Vec<f64>, blocks: &[Vec<Cells>]) -> Shares {
        let (whole, rules) = (squares(&left), self.leading_rules(sum, &left, blocks));
        let measure_pairs = || {
            let tried = self.likely_pairs(sum);
            let surfaces = self
                .pair_parts(sum, &tried)
                .into_par_iter()
                .map(|parts| self.surface_on(parts, blocks));
            tried.iter().copied().zip(surfaces.collect::<Vec<_>>()).collect::<Vec<_>>()
        };
        let measure_curves = || {
            let parts: Vec<_> =
                (0..).zip(self.single_parts(sum)).filter(|&(_, factor)| factor != 0.0).collect();
            blocks
                .iter()
                .flat_map(|cells| {
                    vectorised(
                        #[inline(always)]
                        || self.weighted_deviations(parts.iter().copied(), cells),
                    )
                    .0
                })
                .collect::<Vec<_>>()
        };
        let (mut surfaces, curves) = rayon::join(measure_pairs, measure_curves);
        add_scaled(&mut left, -1.0, &curves);
        let unexplained =
            |left: &[f64]| if whole > 0.0 { (squares(left) / whole).min(1.0) } else { 0.0 };
        let mut shares = Shares { curves: 1.0 - unexplained(&left), pairs: Vec::new(), rules };
        loop {
            let without =
                |surface: &[f64]| left.iter().zip(surface).map(|(a, b)| a - b).collect::<Vec<_>>();
            let gains = surfaces
                .iter()
                .map(|(_, surface)| unexplained(&left) - unexplained(&without(surface)));
            let best = gains.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((at, share)) = best.filter(|&(_, share)| share >= LEAST_SHARE) else {
                return shares;
            };
            let (features, surface) = surfaces.remove(at);
            left = without(&surface);
            shares.pairs.push(PairShare { features, share });
        }
    }

    /// A large rule may only undo another, so it is its covariance with the `scores` that counts.
    fn leading_rules(&self, sum: usize, scores: &[f64], blocks: &[Vec<Cells>]) -> Vec<usize> {
        let rules = &self.outputs[sum].rules;
        let size = |at: usize| {
            rules[at].value.abs() * (rules[at].support * (1.0 - rules[at].support)).abs().sqrt()
        };
        let mut largest: Vec<_> = (0..rules.len()).map(|at| (at, size(at))).collect();
        largest.sort_by(|a, b| b.1.total_cmp(&a.1));
        largest.truncate(TRIED_RULES);
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let centred: Vec<_> = scores.iter().map(|score| score - mean).collect();
        for (at, covariance) in &mut largest {
            let of_block = |(cells, scores): (&Vec<Cells>, &[f64])| {
                let terms = rules[*at].terms.iter().map(|&term| &self.terms[term as usize]);
                let times = |product: Block, degrees: Block| {
                    Block::of(|row| product.0[row] * degrees.0[row])
                };
                dot(
                    &terms
                        .map(|term| term.degrees(&cells[term.feature]))
                        .fold(Block([1.0; ROWS]), times)
                        .0,
                    scores,
                )
            };
            *covariance = rules[*at].value
                * blocks.iter().zip(centred.chunks(ROWS)).map(of_block).sum::<f64>();
        }
        let least = LEAST_RULE_SHARE * dot(&centred, &centred);
        largest.retain(|&(_, covariance)| covariance > least);
        largest.sort_by(|a, b| b.1.total_cmp(&a.1));
        largest.into_iter().take(KEPT_RULES).map(|(at, _)| at).collect()
    }

    /// The pairs whose parts are largest in sum, each times the most that its deviations can vary.
    fn likely_pairs(&self, sum: usize) -> Vec<[usize; 2]> {
        let mut sizes = HashMap::new();
        self.visit_pairs(sum, |terms, factor| {
            let [a, b] = terms.map(|term| &self.terms[term as usize]);
            let variance = a.mean * (1.0 - a.mean) * b.mean * (1.0 - b.mean);
            let key = (a.feature as u64) << 32 | b.feature as u64;
            sizes.entry(key).or_insert(([a.feature, b.feature], terms, 0.0)).2 +=
                factor().abs() * variance.abs().sqrt();
        });
        let mut sizes: Vec<_> = sizes.into_values().collect();
        sizes.sort_unstable_by(|a, b| b.2.total_cmp(&a.2).then(a.1.cmp(&b.1)));
        sizes.into_iter().take(TRIED_PAIRS).map(|(features, ..)| features).collect()
    }

    fn surface_on(&self, mut parts: PairParts, blocks: &[Vec<Cells>]) -> Vec<f64> {
        parts.sort_by_key(|&(terms, _)| terms);
        let merge =
            |same: &[([u32; 2], f64)]| (same[0].0, same.iter().map(|(_, factor)| factor).sum());
        let parts: PairParts = parts.chunk_by(|a, b| a.0 == b.0).map(merge).collect();
        let of_block = |cells: &Vec<Cells>| {
            vectorised(
                #[inline(always)]
                || {
                    let mut surface = Block([0.0; ROWS]);
                    for alike in parts.chunk_by(|a, b| a.0[0] == b.0[0]) {
                        let across = self.weighted_deviations(
                            alike.iter().map(|&([_, second], factor)| (second, factor)),
                            cells,
                        );
                        let down =
                            self.weighted_deviations([(alike[0].0[0], 1.0)].into_iter(), cells);
                        surface = Block::of(|row| surface.0[row] + down.0[row] * across.0[row]);
                    }
                    surface.0
                },
            )
        };
        blocks.iter().flat_map(of_block).collect()
    }

    /// The sum of some terms' deviations, each times a factor.
    #[inline(always)]
    fn weighted_deviations(
        &self,
        parts: impl Iterator<Item = (u32, f64)>,
        cells: &[Cells],
    ) -> Block {
        let mut sum = Block([0.0; ROWS]);
        for (term, factor) in parts {
            let term = &self.terms[term as usize];
            let (degrees, mean) = (term.degrees(&cells[term.feature]), term.mean);
            sum = Block::of(|row| sum.0[row] + factor * (degrees.0[row] - mean));
        }
        sum
    }
}

/// Around their mean.
fn squares(values: &[f64]) -> f64 {
    let centred: Vec<_> = values.iter().map(|value| value - values[0]).collect();
    (dot(&centred, &centred) - centred.iter().sum::<f64>().powi(2) / values.len() as f64).max(0.0)
}
