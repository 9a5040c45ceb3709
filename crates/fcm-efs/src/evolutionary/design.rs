//! A linguistic system as the search sees it, and how well it fits some rows.

use std::collections::BTreeMap;

use faer::Mat;
use fcm_data::numeric::Cholesky;
use fcm_data::{Samples, argmax};

use crate::Dimensions;
use crate::inference::{
    Aggregation, Conclusion, Condition, FuzzyRule, Premise, RuleBase, TNorm, partition,
};
use crate::vector::{add_scaled, dot};

/// The weight of the rule that always fires, so that every row gets an answer.
const FALLBACK: f64 = 0.001;

/// Each `(input, term)` of a premise, by input.
pub(super) type Antecedent = Vec<(usize, usize)>;

/// Rows, column by column.
pub(super) struct TrainingSet {
    pub(super) inputs: Vec<Vec<f64>>,
    outputs: Vec<Vec<f64>>,
    has_classes: bool,
    means: Vec<f64>,
    variances: Vec<f64>,
}

/// Everything but the conclusions, which follow from the rows.
#[derive(Clone, Debug)]
pub(super) struct Design {
    /// For each input, where its terms peak.
    pub(super) peaks: Vec<Vec<f64>>,
    /// Each with a factor on its weight.
    pub(super) rules: Vec<(Antecedent, f64)>,
    pub(super) and: TNorm,
    /// Whether the rules of a class add up, or only its strongest counts.
    pub(super) adds_votes: bool,
}

pub(super) struct Fit {
    /// For each rule and then the fallback: its weight, and its values or its class as a 1.
    rules: Vec<(f64, Vec<f64>)>,
    /// The share of wrong classes, or of the variance that is left.
    pub(super) error: f64,
    /// For classes it also counts how narrowly they win, which gives the search a slope.
    pub(super) loss: f64,
}

impl TrainingSet {
    /// From rows of inputs and then outputs.
    pub(super) fn new(rows: &Samples, inputs: usize, has_classes: bool) -> Self {
        let mut columns: Vec<Vec<_>> =
            (0..rows.width()).map(|at| rows.column(at).collect()).collect();
        let (outputs, means) = (columns.split_off(inputs), rows.means().split_off(inputs));
        let variance = |(column, mean): (&Vec<f64>, &f64)| {
            (column.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / rows.len() as f64)
                .max(1e-300)
        };
        Self {
            inputs: columns,
            variances: outputs.iter().zip(&means).map(variance).collect(),
            outputs,
            has_classes,
            means,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.inputs[0].len()
    }

    /// The values that leave out the lowest and highest 2% of an input or, where those are equal, all of its range.
    pub(super) fn span(&self, input: usize) -> [f64; 2] {
        let mut all = self.inputs[input].clone();
        all.sort_unstable_by(f64::total_cmp);
        let spans = [all.len() / 50, 0].map(|cut| [all[cut], all[all.len() - 1 - cut]]);
        spans
            .into_iter()
            .find(|[low, high]| high - low > 1e-9 * high.abs().max(1e-100))
            .unwrap_or([all[0], all[0] + all[0].abs().max(1.0)])
    }

    /// The two values of an input that has no others, such as a category's flag.
    pub(super) fn two_values(&self, input: usize) -> Option<[f64; 2]> {
        let all = &self.inputs[input];
        let other = *all.iter().find(|&&value| value != all[0])?;
        let is_flag = all.iter().all(|&value| value == all[0] || value == other);
        is_flag.then(|| [all[0].min(other), all[0].max(other)])
    }

    /// Wang and Mendel's premises: the best term of each of these inputs, for each row. The most common come first.
    pub(super) fn cells(
        &self,
        peaks: &[Vec<f64>],
        inputs: &[usize],
        most: usize,
    ) -> Vec<(Antecedent, f64)> {
        let mut counts = BTreeMap::<Antecedent, usize>::new();
        for row in 0..self.rows() {
            let condition = |&input: &usize| {
                let borders = peaks[input].windows(2).map(|pair| pair[0].midpoint(pair[1]));
                (input, borders.filter(|&border| border < self.inputs[input][row]).count())
            };
            *counts.entry(inputs.iter().map(condition).collect()).or_default() += 1;
        }
        let mut all: Vec<_> = counts.into_iter().collect();
        all.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        all.into_iter().take(most).map(|(premise, _)| (premise, 1.0)).collect()
    }

    /// So many inputs, in order, whose terms alone fit best.
    pub(super) fn best_inputs(&self, design: &Design, count: usize) -> Vec<usize> {
        let alone = |input: usize| {
            let rules = self.cells(&design.peaks, &[input], usize::MAX);
            self.fit(&Design { rules, ..design.clone() }).loss
        };
        let mut all: Vec<_> = (0..self.inputs.len()).map(|input| (alone(input), input)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best: Vec<_> = all.into_iter().take(count).map(|(_, input)| input).collect();
        best.sort_unstable();
        best
    }

    pub(super) fn fit(&self, design: &Design) -> Fit {
        let firing = design.rules.iter().map(|(premise, _)| self.firing(design, premise));
        if self.has_classes {
            self.fit_classes(design, firing)
        } else {
            self.fit_values(design, firing)
        }
    }

    /// The rules that have a say, with the fallback last.
    pub(super) fn rule_base(&self, design: &Design) -> RuleBase {
        let condition =
            |&(input, term): &(usize, usize)| Condition { input, term, is_negated: false };
        let constant = |value| Conclusion::Linear(vec![value]);
        let dimensions = Dimensions::new(self.inputs.len(), self.outputs.len());
        let mut base = RuleBase::numbered(dimensions, Vec::new());
        let premises = design.rules.iter().map(|(premise, _)| &premise[..]).chain([&[][..]]);
        for (premise, (weight, values)) in premises.zip(self.fit(design).rules) {
            let conclusions = match self.has_classes {
                true => vec![(argmax(&values), Conclusion::Class)],
                false => values.into_iter().map(constant).enumerate().collect(),
            };
            let premise = Premise::All(premise.iter().map(condition).collect());
            base.rules.push(FuzzyRule { weight, ..FuzzyRule::new(premise, conclusions) });
        }
        base.rules.retain(|rule| rule.weight > 0.0);
        for input in design.used_inputs() {
            base.inputs[input].terms = partition(&design.peaks[input]);
        }
        (base.reasoning.and, base.reasoning.aggregation) =
            (design.and, if design.adds_votes { Aggregation::Sum } else { Aggregation::Max });
        base
    }

    fn firing(&self, design: &Design, antecedent: &Antecedent) -> Vec<f64> {
        let mut firing = vec![1.0; self.rows()];
        for &(input, term) in antecedent {
            let (peaks, peak) = (&design.peaks[input], design.peaks[input][term]);
            let [left, right] = [term.wrapping_sub(1), term + 1]
                .map(|other| peaks.get(other).map_or(0.0, |neighbour| (neighbour - peak).recip()));
            let degree = |value: &f64| {
                larger(1.0 - larger((value - peak) * left, (value - peak) * right), 0.0)
            };
            let each = firing.iter_mut().zip(self.inputs[input].iter().map(degree));
            // The match is outside the loops, so that they vectorise.
            match design.and {
                TNorm::Product => each.for_each(|(strength, degree)| *strength *= degree),
                other => {
                    each.for_each(|(strength, degree)| *strength = other.apply(*strength, degree))
                }
            }
        }
        firing
    }

    /// A rule has the class that it fires most for. Its weight is how much purer it is than an even mix.
    fn fit_classes(&self, design: &Design, firing: impl Iterator<Item = Vec<f64>>) -> Fit {
        let (classes, common) = (self.outputs.len(), argmax(&self.means));
        let one = |class: usize| (0..classes).map(|at| f64::from(at == class)).collect();
        let (mut scores, mut rules) = (vec![vec![0.0; self.rows()]; classes], Vec::new());
        scores[common].fill(FALLBACK);
        for (firing, (_, factor)) in firing.zip(&design.rules) {
            let sums: Vec<_> = self.outputs.iter().map(|flags| long_dot(flags, &firing)).collect();
            let (class, total) = (argmax(&sums), sums.iter().sum::<f64>());
            let purity = (sums[class] / total * classes as f64 - 1.0) / (classes - 1).max(1) as f64;
            let weight = if total > 0.0 { factor * purity.clamp(0.0, 1.0) } else { 0.0 };
            let votes = scores[class].iter_mut().zip(&firing);
            match design.adds_votes {
                true => votes.for_each(|(score, fired)| *score += weight * fired),
                false => votes.for_each(|(score, fired)| *score = larger(*score, weight * fired)),
            }
            rules.push((weight, one(class)));
        }
        rules.push((FALLBACK, one(common)));
        self.judge_scores(rules, &scores)
    }

    /// From each class's score on each row.
    fn judge_scores(&self, rules: Vec<(f64, Vec<f64>)>, scores: &[Vec<f64>]) -> Fit {
        let (mut right, mut rival) = (vec![0.0; self.rows()], vec![0.0; self.rows()]);
        for (scores, flags) in scores.iter().zip(&self.outputs) {
            for ((right, rival), (score, flag)) in
                right.iter_mut().zip(&mut rival).zip(scores.iter().zip(flags))
            {
                (*right, *rival) = (*right + flag * score, larger(*rival, (1.0 - flag) * score));
            }
        }
        let pairs = || right.iter().zip(&rival);
        let error =
            pairs().filter(|(right, rival)| right <= rival).count() as f64 / self.rows() as f64;
        let margin_loss = pairs()
            .map(|(right, rival)| ((rival + 0.02) / (right + rival + 0.04)).powi(2))
            .sum::<f64>()
            / self.rows() as f64;
        Fit { rules, error, loss: 0.25 * error + margin_loss }
    }

    /// A rule's values are fitted by least squares, and drawn a little towards the mean of the rows that it fires for.
    fn fit_values(&self, design: &Design, firing: impl Iterator<Item = Vec<f64>>) -> Fit {
        let weights: Vec<_> =
            design.rules.iter().map(|&(_, factor)| factor).chain([FALLBACK]).collect();
        let (mut shares, mut totals): (Vec<_>, _) =
            (firing.chain([vec![1.0; self.rows()]]).collect(), vec![0.0; self.rows()]);
        for (column, &weight) in shares.iter().zip(&weights) {
            add_scaled(&mut totals, weight, column);
        }
        totals.iter_mut().for_each(|total| *total = total.recip());
        shares.iter_mut().zip(&weights).for_each(|(column, weight)| {
            column.iter_mut().zip(&totals).for_each(|(share, total)| *share *= weight * total)
        });
        let count = shares.len();
        let gram = Mat::from_fn(count, count, |a, b| {
            if a >= b { long_dot(&shares[a], &shares[b]) + f64::from(a == b) } else { 0.0 }
        });
        let pulled = |rule: usize, output: usize| {
            let (sum, size) =
                (long_dot(&shares[rule], &self.outputs[output]), shares[rule].iter().sum::<f64>());
            sum + (sum + 1e-9 * self.means[output]) / (size + 1e-9)
        };
        let mut values = Mat::from_fn(count, self.outputs.len(), pulled);
        match Cholesky::new(gram.as_ref()) {
            Ok(factors) => factors.solve(values.as_mut()),
            Err(_) => values.fill(0.0),
        }
        let left = |(output, targets): (usize, &Vec<f64>)| {
            let mut residuals = targets.clone();
            shares.iter().enumerate().for_each(|(rule, column)| {
                add_scaled(&mut residuals, -values[(rule, output)], column)
            });
            long_dot(&residuals, &residuals) / self.variances[output]
        };
        let error = self.outputs.iter().enumerate().map(left).sum::<f64>()
            / (self.rows() * self.outputs.len()) as f64;
        let values_of = |rule: usize| values.row(rule).iter().copied().collect();
        let rules = weights.into_iter().zip((0..count).map(values_of)).collect();
        Fit { rules, error, loss: error }
    }
}

impl Design {
    /// Without the conditions on an input, in one rule or else in all. Rules that become empty or equal go.
    pub(super) fn without(&self, input: usize, rule: Option<usize>) -> Self {
        let mut shorter = Self { rules: Vec::new(), ..self.clone() };
        for (index, (mut premise, factor)) in self.rules.iter().cloned().enumerate() {
            premise.retain(|&(other, _)| other != input || rule.is_some_and(|rule| rule != index));
            shorter.add_if_new(premise, factor);
        }
        shorter
    }

    pub(super) fn add_if_new(&mut self, premise: Antecedent, factor: f64) {
        if !premise.is_empty() && self.rules.iter().all(|(other, _)| *other != premise) {
            self.rules.push((premise, factor));
        }
    }

    pub(super) fn used_inputs(&self) -> Vec<usize> {
        let conditions = || self.rules.iter().flat_map(|(premise, _)| premise);
        (0..self.peaks.len())
            .filter(|&input| conditions().any(|&(used, _)| used == input))
            .collect()
    }

    pub(super) fn conditions(&self) -> usize {
        self.rules.iter().map(|(premise, _)| premise.len()).sum()
    }
}

/// Unlike `f64::max`, this vectorises.
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// In eight sums at once, which vectorises too.
fn long_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    a.iter().zip(b).for_each(|(a, b)| (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]));
    sums.iter().sum::<f64>() + dot(a_rest, b_rest)
}
