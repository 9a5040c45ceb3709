//! The genes of each step, all from 0 to 1.

use super::SearchStep;
use super::design::{Antecedent, Design, TrainingSet};
use crate::inference::TNorm;

/// The most conditions of a rule that is learned.
pub(super) const CONDITIONS: usize = 3;
/// The share of an input's span that must lie between two peaks, so that its terms can be told apart.
const LEAST_GAP: f64 = 0.1;
/// With more inputs, only the partitions of those in use are learned.
const FEW_INPUTS: usize = 8;

pub(super) struct Genome<'a> {
    step: SearchStep,
    training: &'a TrainingSet,
    start: &'a Design,
    spans: Vec<[f64; 2]>,
    /// Besides the fallback.
    max_rules: usize,
    /// The inputs whose peaks are genes.
    inputs: Vec<usize>,
    /// The most terms of an input.
    terms: usize,
}

impl<'a> Genome<'a> {
    pub(super) fn new(
        step: SearchStep,
        training: &'a TrainingSet,
        start: &'a Design,
        max_rules: usize,
    ) -> Self {
        let spans: Vec<_> = (0..training.inputs.len()).map(|input| training.span(input)).collect();
        let mut inputs = match step {
            SearchStep::LearnBoth if spans.len() <= FEW_INPUTS => (0..spans.len()).collect(),
            SearchStep::LearnBoth | SearchStep::LearnPartitions | SearchStep::TuneMemberships => {
                start.used_inputs()
            }
            _ => Vec::new(),
        };
        inputs.retain(|&input| training.two_values(input).is_none());
        let terms = start.peaks.iter().map(Vec::len).max().unwrap_or(2);
        Self { step, training, start, spans, max_rules, inputs, terms }
    }

    /// The genes of the start, or of as much of it as they can hold.
    pub(super) fn first(&self) -> Vec<f64> {
        let Design { peaks, rules, and, adds_votes } = self.start;
        let shares = self.inputs.iter().flat_map(|&input| {
            peaks[input].iter().map(move |peak| {
                (peak - self.spans[input][0]) / (self.spans[input][1] - self.spans[input][0])
            })
        });
        let middle = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let condition = |(rule, at): (usize, usize)| match rules
            .get(rule)
            .and_then(|(premise, _)| premise.get(at))
        {
            Some(&(input, term)) => {
                let stretched = term * (self.terms - 1) / (peaks[input].len() - 1);
                [middle(input, peaks.len()), middle(stretched, self.terms + 1)]
            }
            None => [(0.618 * (rule * CONDITIONS + at) as f64).fract(), 1.0],
        };
        let others = match self.step {
            SearchStep::LearnRules | SearchStep::LearnBoth => (0..self.max_rules * CONDITIONS)
                .map(|at| (at / CONDITIONS, at % CONDITIONS))
                .flat_map(condition)
                .collect(),
            SearchStep::SelectRules => vec![0.75; rules.len()],
            SearchStep::TuneWeights => rules.iter().map(|&(_, factor)| factor).collect(),
            SearchStep::TuneInference => {
                vec![middle(*and as usize, TNorm::ALL.len()), middle(usize::from(*adds_votes), 2)]
            }
            SearchStep::LearnPartitions | SearchStep::TuneMemberships => Vec::new(),
        };
        shares.chain(others).collect()
    }

    pub(super) fn decode(&self, genes: &[f64]) -> Design {
        let (mut design, terms) = (self.start.clone(), self.terms);
        let (shares, genes) = genes.split_at(self.inputs.len() * terms);
        for (&input, shares) in self.inputs.iter().zip(shares.chunks(terms)) {
            let ([low, high], peaks) = (self.spans[input], &mut design.peaks[input]);
            peaks.copy_from_slice(shares);
            peaks.sort_by(f64::total_cmp);
            (1..terms).for_each(|at| peaks[at] = peaks[at].max(peaks[at - 1] + LEAST_GAP));
            peaks.iter_mut().for_each(|peak| *peak = low + *peak * (high - low));
        }
        let pick = |gene: f64, count: usize| ((gene * count as f64) as usize).min(count - 1);
        match self.step {
            SearchStep::LearnRules | SearchStep::LearnBoth => {
                design.rules.clear();
                for genes in genes.chunks(2 * CONDITIONS) {
                    // One past the last term leaves the condition out.
                    let mut premise: Antecedent = genes
                        .chunks(2)
                        .map(|pair| (pick(pair[0], self.spans.len()), pick(pair[1], terms + 1)))
                        .filter(|&(_, term)| term < terms)
                        .map(|(input, term)| (input, term * design.peaks[input].len() / terms))
                        .collect();
                    premise.sort_by_key(|&(input, _)| input);
                    premise.dedup_by_key(|&mut (input, _)| input);
                    design.add_if_new(premise, 1.0);
                }
            }
            SearchStep::SelectRules => {
                design.rules = design
                    .rules
                    .into_iter()
                    .zip(genes)
                    .filter(|&(_, gene)| *gene > 0.5)
                    .map(|(rule, _)| rule)
                    .collect()
            }
            SearchStep::TuneWeights => {
                design.rules.iter_mut().zip(genes).for_each(|(rule, &gene)| rule.1 = gene)
            }
            SearchStep::TuneInference => {
                (design.and, design.adds_votes) =
                    (TNorm::ALL[pick(genes[0], TNorm::ALL.len())].1, genes[1] > 0.5)
            }
            SearchStep::LearnPartitions => {
                design.rules =
                    self.training.cells(&design.peaks, &self.start.used_inputs(), self.max_rules)
            }
            SearchStep::TuneMemberships => {}
        }
        design
    }
}
