//! Premises with hedges, brackets or outputs in them.

use serde::{Deserialize, Serialize};

use super::set::{intensify, soften};
use super::{Condition, Operators, Premise};

/// The deepest that brackets nest, and the most hedges on one term.
pub const MOST_DEPTH: usize = 50;

/// Whether a variable is an input or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is what it is named after")]
pub enum Side {
    Input,
    Output,
}

/// A word that changes a degree `d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hedge {
    /// `1 - d`.
    Not,
    /// `d²`.
    Very,
    /// `√d`.
    Somewhat,
    /// `2 d²` up to ½, and `1 - 2 (1 - d)²` above.
    Extremely,
    /// The inverse of `extremely`.
    Seldom,
}

/// A statement on variables, or several that are joined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Clause {
    /// A variable is one of its terms.
    Is(Statement),
    /// 1 less another's degree.
    Not(Box<Self>),
    /// Joined by AND. With none it is true.
    All(Vec<Self>),
    /// Joined by OR.
    Any(Vec<Self>),
}

/// A variable is one of its terms. An output is so as far as the rules above have concluded that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    /// Which kind of variable it is.
    pub side: Side,
    /// The variable's index.
    pub variable: usize,
    /// The index of its term.
    pub term: usize,
    /// As they are written, so the last acts first.
    pub hedges: Vec<Hedge>,
}

impl Hedge {
    /// Each with its name.
    pub const ALL: [(&str, Self); 5] = [
        ("not", Self::Not),
        ("very", Self::Very),
        ("somewhat", Self::Somewhat),
        ("extremely", Self::Extremely),
        ("seldom", Self::Seldom),
    ];

    /// A degree under hedges, of which the last acts first.
    pub fn apply(hedges: &[Self], degree: f64) -> f64 {
        hedges.iter().rfold(degree, |degree, hedge| match hedge {
            Self::Not => 1.0 - degree,
            Self::Very => degree * degree,
            Self::Somewhat => degree.sqrt(),
            Self::Extremely => intensify(degree),
            Self::Seldom => soften(degree),
        })
    }

    pub(super) fn named(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, hedge)| hedge)
    }
}

impl Clause {
    /// `degree` gives that of a statement without its hedges.
    pub(super) fn degree(&self, degree: &dyn Fn(&Statement) -> f64, operators: &Operators) -> f64 {
        let of = |clause: &Self| clause.degree(degree, operators);
        match self {
            Self::Is(statement) => Hedge::apply(&statement.hedges, degree(statement)),
            Self::Not(clause) => 1.0 - of(clause),
            Self::All(all) => operators.all(all.iter().map(of)),
            Self::Any(any) => operators.any(any.iter().map(of)),
        }
    }

    /// Whether this holds of it or of any clause within it.
    pub(super) fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Is(_) => false,
                Self::Not(clause) => clause.has(test),
                Self::All(clauses) | Self::Any(clauses) => clauses.iter().any(|own| own.has(test)),
            }
    }

    /// A plain list of conditions where that can say it.
    pub(super) fn into_premise(self) -> Premise {
        let plain = |clause: &Self| match *clause {
            Self::Is(Statement { side: Side::Input, variable, term, ref hedges })
                if matches!(hedges[..], [] | [Hedge::Not]) =>
            {
                Some(Condition { input: variable, term, is_negated: !hedges.is_empty() })
            }
            _ => None,
        };
        let premise = match &self {
            Self::All(all) => all.iter().map(plain).collect::<Option<_>>().map(Premise::All),
            Self::Any(any) => any.iter().map(plain).collect::<Option<_>>().map(Premise::Any),
            single => plain(single).map(|condition| Premise::All(vec![condition])),
        };
        premise.unwrap_or(Premise::Clause(self))
    }
}

impl From<&Condition> for Clause {
    fn from(&Condition { input, term, is_negated }: &Condition) -> Self {
        let hedges = if is_negated { vec![Hedge::Not] } else { Vec::new() };
        Self::Is(Statement { side: Side::Input, variable: input, term, hedges })
    }
}
