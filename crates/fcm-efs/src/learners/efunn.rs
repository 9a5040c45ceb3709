use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inference::{Conclusion, FuzzyRule, Premise, RuleBase};
use crate::method::check_start;
use crate::vector::{Scratch, approach, least};
use crate::{Affine, Dimensions, Online, OnlineMethod, Prediction, Rescaling, Result};

/// The triangles that cover each column.
const TERMS: usize = 3;
/// The outer triangles peak at first at the ends of the usual range of scaled data.
const FIRST_SPAN: [f64; 2] = [-2.0, 2.0];
/// A span that a value has left grows this share of itself past that value, so that it seldom has to.
const HEADROOM: f64 = 0.05;
/// The memberships that all rules together may hold.
const MOST_NUMBERS: usize = 4_000_000;

/// EFuNN (Kasabov, 2001): rules are points in the space of memberships, and the most active one answers.
///
/// A sample makes a rule if it activates none enough, or if the winner's answer is too far from its targets. Near
/// rules are aggregated, and old ones that never won again are pruned. All rules share one sensitivity, where the
/// paper lets each have its own. The three triangles of a column widen when a value falls outside them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Efunn {
    /// A sample makes a rule if it activates none by this much.
    #[schemars(range(min = 0, max = 1))]
    pub sensitivity: f64,
    /// A sample makes a rule if its targets' memberships differ from the winner's by more than this.
    #[schemars(range(min = 0, max = 1))]
    pub max_error: f64,
    /// How far the winner moves towards a sample.
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
    /// Rules that agree are aggregated if a ball of this radius holds both.
    #[schemars(range(min = 0, max = 1))]
    pub max_radius: f64,
    /// A rule that has won no sample but its own goes after so many samples.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub grace: f64,
    /// The most rules. At the cap, a sample that would make one is treated as any other.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
}

/// What [`Efunn`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EfunnModel {
    settings: Efunn,
    inputs: usize,
    /// Where the outer triangles peak, for each input and then each target.
    spans: Vec<[f64; 2]>,
    nodes: Vec<Node>,
    count: f64,
    #[serde(skip)]
    sample: Scratch<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Node {
    /// Column by column.
    memberships: Vec<f64>,
    support: f64,
    born: f64,
}

impl Default for Efunn {
    fn default() -> Self {
        Self {
            sensitivity: 0.9,
            max_error: 0.1,
            rate: 0.1,
            max_radius: 0.01,
            grace: 3000.0,
            max_rules: 2000,
        }
    }
}

impl OnlineMethod for Efunn {
    type Learner = EfunnModel;

    fn start(&self, inputs: usize, outputs: usize) -> Result<EfunnModel> {
        check_start(self, inputs, outputs)?;
        let max_rules = self.max_rules.min(MOST_NUMBERS / (TERMS * (inputs + outputs)));
        Ok(EfunnModel {
            settings: Self { max_rules, ..*self },
            inputs,
            spans: vec![FIRST_SPAN; inputs + outputs],
            nodes: Vec::new(),
            count: 0.0,
            sample: Scratch::default(),
        })
    }
}

impl EfunnModel {
    /// Widens the spans to hold a sample. Each rule keeps its place in the data's units.
    fn cover<'a>(&mut self, sample: impl Iterator<Item = &'a f64>) {
        for (column, (span, &value)) in self.spans.iter_mut().zip(sample).enumerate() {
            let old @ [low, high] = *span;
            if (low..=high).contains(&value) {
                continue;
            }
            let headroom = HEADROOM * (high.max(value) - low.min(value));
            *span = if value < low { [value - headroom, high] } else { [low, value + headroom] };
            for node in &mut self.nodes {
                let memberships = &mut node.memberships[TERMS * column..][..TERMS];
                memberships.copy_from_slice(&fuzzify(defuzzify(memberships, old), *span));
            }
        }
    }

    /// The fuzzy distance of each rule's inputs from a point's.
    fn distances(&self, point: &[f64]) -> impl Iterator<Item = f64> {
        self.nodes
            .iter()
            .map(move |node| distance(&node.memberships, &point[..TERMS * self.inputs]))
    }

    /// The greatest fuzzy distance along one target, so that many classes cannot hide a wrong one.
    fn disagreement(&self, a: &[f64], b: &[f64]) -> f64 {
        let each = a.chunks_exact(TERMS).zip(b.chunks_exact(TERMS)).skip(self.inputs);
        each.map(|(a, b)| distance(a, b)).fold(0.0, f64::max)
    }

    fn values<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = f64> + 'a {
        let columns = node.memberships.chunks_exact(TERMS).zip(&self.spans);
        columns.map(|(memberships, &span)| defuzzify(memberships, span))
    }

    fn aggregate(&mut self, winner: usize) {
        let Efunn { max_radius, max_error, .. } = self.settings;
        let own = &self.nodes[winner].memberships;
        let is_near = |&(other, distance): &(usize, f64)| {
            other != winner
                && distance < 2.0 * max_radius
                && self.disagreement(own, &self.nodes[other].memberships) < max_error / 2.0
        };
        let Some((other, _)) = self.distances(own).enumerate().find(is_near) else { return };
        let removed = self.nodes.remove(other);
        let node = &mut self.nodes[winner - usize::from(other < winner)];
        node.support += removed.support;
        approach(&mut node.memberships, &removed.memberships, removed.support / node.support);
        node.born = node.born.min(removed.born);
    }
}

impl Online for EfunnModel {
    fn dimensions(&self) -> Dimensions {
        Dimensions::new(self.inputs, self.spans.len().saturating_sub(self.inputs))
    }

    fn is_consistent(&self) -> bool {
        self.inputs <= self.spans.len()
            && self.dimensions().check().is_ok()
            && self.nodes.iter().all(|node| node.memberships.len() == TERMS * self.spans.len())
    }

    /// Takes both steps, since a rule's answer is a part of its place.
    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        let Efunn { sensitivity, max_error, rate, grace, max_rules, .. } = self.settings;
        self.count += 1.0;
        self.cover(inputs.iter().chain(targets));
        let mut sample = std::mem::take(&mut self.sample.0);
        fuzzify_all(inputs.iter().chain(targets), &self.spans, &mut sample);
        let (winner, distance) = least(self.distances(&sample));
        let is_novel = |node: &Node| {
            1.0 - distance < sensitivity
                || self.disagreement(&node.memberships, &sample) > max_error
        };
        if self.nodes.get(winner).is_none_or(|node| self.nodes.len() < max_rules && is_novel(node))
        {
            self.nodes.push(Node { memberships: sample.clone(), support: 1.0, born: self.count });
        } else {
            let (node, split) = (&mut self.nodes[winner], TERMS * self.inputs);
            node.support += 1.0;
            approach(&mut node.memberships[..split], &sample, rate);
            approach(&mut node.memberships[split..], &sample[split..], rate * (1.0 - distance));
            self.aggregate(winner);
        }
        self.nodes.retain(|node| node.support > 1.0 || self.count - node.born <= grace);
        self.sample.0 = sample;
    }

    fn adapt(&mut self, _: &[f64], _: &[f64]) {}

    fn infer(&self, inputs: &[f64], Prediction { values, weights, scratch, .. }: &mut Prediction) {
        fuzzify_all(inputs.iter(), &self.spans, scratch);
        let (winner, _) = least(self.distances(scratch));
        let Some(node) = self.nodes.get(winner) else { return };
        weights.resize(self.nodes.len(), 0.0);
        weights[winner] = 1.0;
        values
            .iter_mut()
            .zip(self.values(node).skip(self.inputs))
            .for_each(|(sum, own)| *sum += own);
    }

    fn rule_count(&self) -> usize {
        self.nodes.len()
    }

    fn rules(&self) -> RuleBase {
        let reach = (1.0 - self.settings.sensitivity) / 2.0;
        let rule = |node: &Node| {
            let values: Vec<_> = self.values(node).collect();
            let widths = self.spans.iter().map(|[low, high]| reach * (high - low));
            let constants =
                values[self.inputs..].iter().map(|&value| Conclusion::Linear(vec![value]));
            FuzzyRule::new(
                Premise::near(&values[..self.inputs], widths),
                constants.enumerate().collect(),
            )
            .supported_by(node.support)
        };
        RuleBase::numbered(self.dimensions(), self.nodes.iter().map(rule).collect())
    }

    fn add_output(&mut self) {
        self.spans.push(FIRST_SPAN);
        self.nodes.iter_mut().for_each(|node| node.memberships.extend(fuzzify(0.0, FIRST_SPAN)));
    }

    fn max_range(&self) -> Option<f64> {
        Some(FIRST_SPAN[1] - FIRST_SPAN[0])
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        let changes = change.inputs.iter().chain(change.outputs);
        let renew =
            |(span, change): (&mut [f64; 2], &Affine)| *span = span.map(|end| change.apply(end));
        self.spans.iter_mut().zip(changes).for_each(renew);
        true
    }
}

/// The memberships in three triangles, which sum to 1.
fn fuzzify(value: f64, [low, high]: [f64; 2]) -> [f64; TERMS] {
    let place =
        if high > low { (2.0 * (value - low) / (high - low) - 1.0).clamp(-1.0, 1.0) } else { 0.0 };
    [(-place).max(0.0), 1.0 - place.abs(), place.max(0.0)]
}

fn fuzzify_all<'a>(values: impl Iterator<Item = &'a f64>, spans: &[[f64; 2]], all: &mut Vec<f64>) {
    all.clear();
    all.extend(values.zip(spans).flat_map(|(&value, &span)| fuzzify(value, span)));
}

/// The mean of the peaks, weighted by the memberships.
fn defuzzify(memberships: &[f64], [low, high]: [f64; 2]) -> f64 {
    low.midpoint(high) + (memberships[2] - memberships[0]) * (high - low) / 2.0
}

/// The normalised fuzzy distance `Σ|a - b| / Σ(a + b)`, over the columns of `b`. Each column's memberships sum to 1.
#[inline]
fn distance(a: &[f64], b: &[f64]) -> f64 {
    let columns = a.as_chunks::<TERMS>().0.iter().zip(b.as_chunks::<TERMS>().0);
    let apart = |(a, b): (&[f64; TERMS], &[f64; TERMS])| {
        (a[0] - b[0]).abs() + (a[1] - b[1]).abs() + (a[2] - b[2]).abs()
    };
    columns.map(apart).sum::<f64>() * (TERMS as f64 / (2 * b.len()) as f64)
}
