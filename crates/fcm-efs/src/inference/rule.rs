use serde::{Deserialize, Serialize};

use super::{Clause, Hedge, Operators, OwnOperators, Side, Statement, Variable};
use crate::Rls;

/// IF a premise THEN some conclusions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FuzzyRule {
    /// When it fires.
    pub premise: Premise,
    /// Each with the index of its output.
    pub conclusions: Vec<(usize, Conclusion)>,
    /// A factor on its strength, from 0 to 1.
    pub weight: f64,
    /// How many samples it has won, if it was learned.
    pub support: Option<u64>,
    /// Its own AND, OR or implication.
    #[serde(default, skip_serializing_if = "OwnOperators::is_empty")]
    pub operators: OwnOperators,
}

/// When a rule fires.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Premise {
    /// Conditions joined by AND. With none it always fires.
    All(Vec<Condition>),
    /// Conditions joined by OR.
    Any(Vec<Condition>),
    /// AnYa's: the inputs are near a prototype (Eqs. 4 and 5).
    Near(Prototype),
    /// One with hedges, brackets or outputs.
    Clause(Clause),
}

/// An input is, or is not, one of its terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// The input's index.
    pub input: usize,
    /// The index of its term.
    pub term: usize,
    /// Whether the degree is taken from 1.
    pub is_negated: bool,
}

/// A point among the inputs. With `z` the distance from it in widths, its strength is `exp(-z² / 2)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prototype {
    /// For each input that counts: its index, and `[centre, width]`.
    pub axes: Vec<(usize, [f64; 2])>,
    /// Whether the strength is `1 / (1 + z²)` instead.
    pub is_cauchy: bool,
}

/// What a rule says of one output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Conclusion {
    /// Mamdani's: the output is its term with this index (Eq. 2).
    Term(usize),
    /// Takagi and Sugeno's: an intercept, and then slopes for the first inputs (Eq. 3).
    Linear(Vec<f64>),
    /// The output is a class, and the rule's strength counts for it (Eq. 13).
    Class,
    /// As [`Term`](Self::Term), with hedges on the rule's strength. The last acts first.
    Hedged(Vec<Hedge>, usize),
}

impl FuzzyRule {
    /// A rule of full weight.
    pub fn new(premise: Premise, conclusions: Vec<(usize, Conclusion)>) -> Self {
        Self {
            premise,
            conclusions,
            weight: 1.0,
            support: None,
            operators: OwnOperators::default(),
        }
    }

    pub(crate) fn linear(premise: Premise, consequents: &Rls, support: f64) -> Self {
        let conclusions = consequents.coefficients().map(|row| Conclusion::Linear(row.to_vec()));
        Self::new(premise, conclusions.enumerate().collect()).supported_by(support)
    }

    pub(crate) fn supported_by(self, samples: f64) -> Self {
        Self { support: Some(samples as u64), ..self }
    }
}

impl Premise {
    /// It always fires.
    pub const ALWAYS: Self = Self::All(Vec::new());

    /// A Gaussian prototype with a centre and a width for every input.
    pub fn near(centre: &[f64], widths: impl IntoIterator<Item = f64>) -> Self {
        let axes = centre.iter().zip(widths).map(|(&centre, width)| [centre, width.max(1e-12)]);
        Self::Near(Prototype { axes: axes.enumerate().collect(), is_cauchy: false })
    }

    /// The same as a clause, unless it is a prototype.
    pub fn clause(&self) -> Option<Clause> {
        match self {
            Self::All(all) => Some(Clause::All(all.iter().map(Into::into).collect())),
            Self::Any(any) => Some(Clause::Any(any.iter().map(Into::into).collect())),
            Self::Clause(clause) => Some(clause.clone()),
            Self::Near(_) => None,
        }
    }

    pub(super) fn reads_outputs(&self) -> bool {
        let is_output =
            |clause: &Clause| matches!(clause, Clause::Is(own) if own.side == Side::Output);
        matches!(self, Self::Clause(clause) if clause.has(&is_output))
    }

    /// `degree_of` gives that of a clause's statement.
    pub(super) fn strength(
        &self,
        inputs: &[f64],
        variables: &[Variable],
        degree_of: &dyn Fn(&Statement) -> f64,
        reasoning: &Operators,
    ) -> f64 {
        let degree = |condition: &Condition| {
            let degree = variables[condition.input].degree(condition.term, inputs[condition.input]);
            if condition.is_negated { 1.0 - degree } else { degree }
        };
        match self {
            Self::All(all) => reasoning.all(all.iter().map(degree)),
            Self::Any(any) => reasoning.any(any.iter().map(degree)),
            Self::Clause(clause) => clause.degree(degree_of, reasoning),
            Self::Near(prototype) if prototype.is_cauchy => {
                (1.0 + prototype.distance(inputs)).recip()
            }
            Self::Near(prototype) => (-0.5 * prototype.distance(inputs)).exp(),
        }
    }
}

impl Prototype {
    /// Squared, in widths.
    pub(super) fn distance(&self, inputs: &[f64]) -> f64 {
        self.axes
            .iter()
            .map(|&(input, [centre, width])| ((inputs[input] - centre) / width).powi(2))
            .sum()
    }
}

impl Conclusion {
    /// The value of a linear conclusion.
    pub fn value(&self, inputs: &[f64]) -> Option<f64> {
        if let Self::Linear(coefficients) = self {
            Some(linear_value(coefficients, inputs))
        } else {
            None
        }
    }

    /// The index of the output's term, if it names one.
    pub fn term(&self) -> Option<usize> {
        if let Self::Term(term) | Self::Hedged(_, term) = self { Some(*term) } else { None }
    }

    pub(super) fn hedged(hedges: Vec<Hedge>, term: usize) -> Self {
        if hedges.is_empty() { Self::Term(term) } else { Self::Hedged(hedges, term) }
    }

    pub(super) fn hedges(&self) -> &[Hedge] {
        if let Self::Hedged(hedges, _) = self { hedges } else { &[] }
    }
}

/// From an intercept, and slopes for the first inputs.
pub(super) fn linear_value(coefficients: &[f64], inputs: &[f64]) -> f64 {
    let Some((intercept, slopes)) = coefficients.split_first() else { return f64::NAN };
    // An unknown input must not spoil a sum that does not name it.
    let named = slopes.iter().zip(inputs).filter(|&(slope, _)| *slope != 0.0);
    intercept + named.map(|(slope, input)| slope * input).sum::<f64>()
}
