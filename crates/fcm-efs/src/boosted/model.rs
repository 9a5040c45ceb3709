//! A sum of rules, as it is stored.

use std::sync::OnceLock;

use fcm_data::Samples;
use fcm_data::model::{HeldOutErrors, Predictor, Shape};
use serde::{Deserialize, Serialize};

use super::scoring::Program;
use super::{MOST_CONDITIONS, Shares};

/// A fitted [`BoostedRules`](super::BoostedRules): for each output, a constant and a sum of rules.
///
/// Of two classes, each score is that class's log-odds. A blank, or an unknown level, has each term's mean
/// degree on the training rows, and so gets the mean score over the known values. Where training had blanks,
/// rules on those are added. The model holds no training row.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleSum {
    pub(super) link: Link,
    /// For each feature.
    pub(super) spans: Vec<Span>,
    pub(super) terms: Vec<Term>,
    pub(super) outputs: Vec<Output>,
    /// For each target that is a number.
    errors: Vec<HeldOutErrors>,
    /// `None` if its parts do not fit each other.
    #[serde(skip)]
    program: OnceLock<Option<Program>>,
}

/// What the sums are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Link {
    /// The targets.
    Identity,
    /// One sum: the log-odds of the second of two classes.
    LogOdds,
    /// The classes' logarithmic probabilities, up to a constant.
    Softmax,
}

/// Where a feature's training values lie.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Span {
    /// Between these, but for far outliers.
    Numbers([f64; 2]),
    /// Among so many levels.
    Levels(usize),
}

/// A fuzzy set of one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Term {
    pub(super) feature: usize,
    pub(super) set: TermSet,
    /// Of its degrees on the training rows.
    pub(super) mean: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum TermSet {
    /// It rises from 0 to 1 between these.
    Above([f64; 2]),
    /// It falls between these.
    Below([f64; 2]),
    /// It rises and then falls.
    Between([f64; 4]),
    Blank,
    Known,
    /// These levels, in rising order.
    Among(Vec<u32>),
    Except(Vec<u32>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Output {
    pub(super) intercept: f64,
    pub(super) rules: Vec<ProductRule>,
    pub(super) shares: Shares,
}

/// Adds `value` times the product of its terms' degrees. A file has it as a list, since there are many.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(Vec<u32>, f64, f64)", into = "(Vec<u32>, f64, f64)")]
pub(super) struct ProductRule {
    /// Each of another feature.
    pub(super) terms: Vec<u32>,
    pub(super) value: f64,
    /// That product's mean on the training rows.
    pub(super) support: f64,
}

impl RuleSum {
    pub(super) fn new(
        link: Link,
        spans: Vec<Span>,
        terms: Vec<Term>,
        outputs: Vec<Output>,
        errors: Vec<HeldOutErrors>,
    ) -> Self {
        Self { link, spans, terms, outputs, errors, program: OnceLock::new() }
    }

    /// The number of its rules.
    pub fn rule_count(&self) -> usize {
        self.outputs.iter().map(|output| output.rules.len()).sum()
    }

    /// The index of each class or target that has a sum of its own. Of two classes, only the second has. The
    /// methods that explain a sum count among these.
    pub fn summed_outputs(&self) -> std::ops::Range<usize> {
        if self.link == Link::LogOdds { 1..2 } else { 0..self.outputs.len() }
    }

    pub(super) fn program(&self) -> Option<&Program> {
        self.program.get_or_init(|| self.is_consistent().then(|| Program::new(self))).as_ref()
    }

    /// A score for each class or target, from each sum.
    pub(super) fn spread(&self, sums: impl Iterator<Item = f64>, scores: &mut [f64]) {
        scores[self.summed_outputs()].iter_mut().zip(sums).for_each(|(score, sum)| *score = sum);
        if self.link == Link::LogOdds {
            scores[0] = 0.0 - scores[1];
        }
    }

    fn is_consistent(&self) -> bool {
        let is_sound = |term: &Term| match (&term.set, self.spans.get(term.feature)) {
            (TermSet::Among(levels) | TermSet::Except(levels), Some(&Span::Levels(count))) => {
                levels.is_sorted() && levels.last().is_none_or(|&last| (last as usize) < count)
            }
            (TermSet::Among(_) | TermSet::Except(_), _) | (_, Some(Span::Levels(_)) | None) => {
                false
            }
            (set, _) => {
                set.corners().is_sorted() && set.corners().chunks(2).all(|ramp| ramp[0] < ramp[1])
            }
        };
        let has_terms = |rule: &ProductRule| {
            (1..=MOST_CONDITIONS).contains(&rule.terms.len())
                && rule.terms.iter().all(|&term| (term as usize) < self.terms.len())
        };
        let is_whole = |output: &Output| {
            output.rules.iter().all(has_terms)
                && output.shares.rules.iter().all(|&rule| rule < output.rules.len())
                && output
                    .shares
                    .pairs
                    .iter()
                    .flat_map(|pair| pair.features)
                    .all(|feature| feature < self.spans.len())
        };
        let shares = self.outputs.iter().flat_map(|Output { rules, shares, .. }| {
            let of_pairs = shares.pairs.iter().map(|pair| pair.share);
            rules.iter().map(|rule| rule.support).chain(of_pairs).chain([shares.curves])
        });
        self.terms.iter().all(is_sound)
            && shares
                .chain(self.terms.iter().map(|term| term.mean))
                .all(|share| (-0.01..=1.01).contains(&share))
            && self.outputs.iter().all(is_whole)
            && self.spans.iter().all(|span| !matches!(span, Span::Levels(0 | 4_194_305..)))
            && !self.outputs.is_empty()
            && self.outputs.len() == self.summed_outputs().len()
    }
}

impl TermSet {
    /// The values between which its degree is straight.
    pub(super) fn corners(&self) -> &[f64] {
        match self {
            Self::Above(corners) | Self::Below(corners) => corners,
            Self::Between(corners) => corners,
            _ => &[],
        }
    }
}

impl Predictor for RuleSum {
    fn shape(&self) -> Option<Shape> {
        self.program()
            .map(|_| Shape { features: self.spans.len(), outputs: self.summed_outputs().end })
    }

    fn scores(&self, features: &Samples) -> Samples {
        self.sum_rules(features)
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        // Two log-odds are each twice as far from their mean as a softmax's scores.
        let sharpness = match self.link {
            Link::Identity => return false,
            Link::LogOdds => 0.5,
            Link::Softmax => 1.0,
        };
        scores.iter_mut().for_each(|score| *score *= sharpness);
        crate::vector::softmax(scores);
        true
    }

    fn held_out_errors(&self) -> Option<&[HeldOutErrors]> {
        (!self.errors.is_empty()).then_some(&self.errors)
    }

    fn mean_scores(&self) -> Option<Vec<f64>> {
        let mean = |output: &Output| {
            output.intercept
                + output.rules.iter().map(|rule| rule.value * rule.support).sum::<f64>()
        };
        let mut scores = vec![0.0; self.shape()?.outputs];
        self.spread(self.outputs.iter().map(mean), &mut scores);
        Some(scores)
    }

    /// They are each rule's Shapley values, in closed form, for features that vary independently. What their
    /// dependence adds to a rule's mean is shared equally among them, so that they count from the training
    /// rows' own mean.
    fn contributions(&self, features: &Samples) -> Option<Vec<Samples>> {
        (self.shape()?.features == features.width()).then(|| self.shapley_values(features))
    }
}

impl From<(Vec<u32>, f64, f64)> for ProductRule {
    fn from((terms, value, support): (Vec<u32>, f64, f64)) -> Self {
        Self { terms, value, support }
    }
}

impl From<ProductRule> for (Vec<u32>, f64, f64) {
    fn from(rule: ProductRule) -> Self {
        (rule.terms, rule.value, rule.support)
    }
}
