//! A map from experts' linguistic ratings of its edges.
//!
//! Each term's set is cut by the share of the experts who chose it. The cut sets are joined, and defuzzified
//! on a grid with steps of 0.05.

use std::collections::{BTreeMap, HashMap};

use fcm_core::{Concept, Map, Matrix, name_key};
pub use fcm_efs::inference::{Aggregation, Defuzzifier, FuzzySet, TNorm};
use serde::Serialize;

use crate::error::{check_limit, require};
use crate::{Error, MAX_CONCEPTS, Result};

const STRENGTHS: [&str; 5] = ["VL", "L", "M", "H", "VH"];
const SPELT_OUT: [[&str; 3]; 5] = [
    ["verylow", "veryweak", ""],
    ["low", "weak", ""],
    ["medium", "moderate", "med"],
    ["high", "strong", ""],
    ["veryhigh", "verystrong", ""],
];
const NO_CAUSE: [&str; 7] = ["na", "nocausality", "none", "no", "noeffect", "zero", "0"];
const UNSURE: [&str; 5] = ["unsure", "notsure", "don'tknow", "dontknow", "?"];

/// One expert's rating of one edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer<'a> {
    /// The cause.
    pub from: &'a str,
    /// The effect.
    pub to: &'a str,
    /// Such as `+H`, `-very low`, `no causality` or `unsure`. The last two may have a sign, which is ignored.
    pub term: &'a str,
}

/// The shape of the usual terms, from -VH to +VH, which peak at steps of 0.25.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// With a half-width of 0.25.
    #[default]
    Triangle,
    /// The same, with a top of 0.1.
    Trapezoid,
    /// With a width of 0.1.
    Gaussian,
}

/// How ratings become weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Elicitation {
    /// Each term's name, with its sign, and its set on the weights from -1 to 1.
    pub terms: Vec<(String, FuzzySet)>,
    /// Cuts a term by its share.
    pub implication: TNorm,
    /// Joins the terms.
    pub aggregation: Aggregation,
    /// Makes a weight of them.
    pub defuzzifier: Defuzzifier,
    /// By default, shares are among those who rated an edge, and its weight is then multiplied by their share
    /// among those who rated it or denied it. FCMpy takes shares of all experts, and ignores denials; give
    /// their number for its results.
    pub fcmpy_experts: Option<usize>,
}

/// What the experts said of one edge.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rated {
    /// The cause.
    pub from: usize,
    /// The effect.
    pub to: usize,
    /// The result.
    pub weight: f64,
    /// How many gave it a strength.
    pub rated: usize,
    /// How many said that there is no such edge.
    pub denied: usize,
    /// How many were unsure.
    pub unsure: usize,
    /// The entropy of all those answers, in bits. It is 0 if they agree.
    pub entropy: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Choice {
    Term(usize),
    NoCause,
    Unsure,
}

impl Shape {
    /// The ten terms.
    pub fn terms(self) -> Vec<(String, FuzzySet)> {
        let term = |sign: f64, step: usize| {
            let corner = |hundredths: i32| {
                sign * f64::from((25 * step as i32 + hundredths).clamp(0, 100)) / 100.0
            };
            let mut corners = [-25, -5, 5, 25].map(corner);
            corners.sort_by(f64::total_cmp);
            let set = match self {
                Self::Triangle => FuzzySet::Triangle([corners[0], corner(0), corners[3]]),
                Self::Trapezoid => FuzzySet::Trapezoid(corners),
                Self::Gaussian => FuzzySet::Gaussian([corner(0), 0.1]),
            };
            (format!("{}{}", if sign < 0.0 { '-' } else { '+' }, STRENGTHS[step]), set)
        };
        (0..5)
            .rev()
            .map(|step| term(-1.0, step))
            .chain((0..5).map(|step| term(1.0, step)))
            .collect()
    }
}

impl Default for Elicitation {
    fn default() -> Self {
        Self {
            terms: Shape::Triangle.terms(),
            implication: TNorm::Min,
            aggregation: Aggregation::Max,
            defuzzifier: Defuzzifier::Centroid,
            fcmpy_experts: None,
        }
    }
}

impl Elicitation {
    /// The map, whose concepts are sorted by name, and each edge that has an answer.
    pub fn run(&self, answers: &[Answer<'_>]) -> Result<(Map, Vec<Rated>)> {
        require(
            self.terms.iter().all(|own| own.1.is_valid()),
            "a term's set has numbers out of order",
        )?;
        let mut names = BTreeMap::new();
        answers
            .iter()
            .flat_map(|own| [own.from, own.to])
            .for_each(|name| _ = names.entry(name_key(name)).or_insert(name));
        check_limit("concepts", names.len(), MAX_CONCEPTS)?;
        let index: HashMap<_, _> = names.keys().zip(0_usize..).collect();
        let mut votes = BTreeMap::<_, BTreeMap<Choice, usize>>::new();
        for (at, answer) in answers.iter().enumerate() {
            let known = || {
                self.terms
                    .iter()
                    .map(|own| own.0.as_str())
                    .chain(["no causality", "unsure"])
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            let unknown = || Error::UnknownTerm {
                answer: at,
                term: answer.term.chars().take(60).collect(),
                known: known(),
            };
            let choice = self.choice(answer.term).ok_or_else(unknown)?;
            *votes
                .entry([answer.from, answer.to].map(|name| index[&name_key(name)]))
                .or_default()
                .entry(choice)
                .or_default() += 1;
        }
        let rated: Vec<_> = votes.iter().map(|(&edge, counts)| self.rate(edge, counts)).collect();
        let matrix =
            Matrix::sparse(names.len(), rated.iter().map(|own| (own.from, own.to, own.weight)))?;
        Ok((Map::new(Concept::numbered(names.values().copied()), vec![matrix.into()])?, rated))
    }

    fn choice(&self, term: &str) -> Option<Choice> {
        let key = |text: &str| {
            name_key(text).replace(['−', '–'], "-").replace('’', "'").replace([' ', '_', '+'], "")
        };
        let signed = key(term);
        let word = signed.strip_prefix('-').unwrap_or(&signed);
        let find = |wanted: &str| {
            self.terms.iter().position(|own| key(&own.0) == wanted).map(Choice::Term)
        };
        let short = SPELT_OUT
            .iter()
            .position(|all| !word.is_empty() && all.contains(&word.replace('-', "").as_str()));
        let words = [(&NO_CAUSE[..], Choice::NoCause), (&UNSURE, Choice::Unsure)]
            .into_iter()
            .find(|own| own.0.contains(&word));
        words
            .map(|own| own.1)
            .or_else(|| find(&signed))
            .or_else(|| find(&key(&signed.replace(word, STRENGTHS[short?]))))
    }

    fn rate(&self, [from, to]: [usize; 2], counts: &BTreeMap<Choice, usize>) -> Rated {
        let [denied, unsure] =
            [Choice::NoCause, Choice::Unsure].map(|own| counts.get(&own).copied().unwrap_or(0));
        let all: usize = counts.values().sum();
        let (rated, total) = (
            all - denied - unsure,
            self.fcmpy_experts.unwrap_or(all - denied - unsure).max(1) as f64,
        );
        let degree = |value: f64| {
            let cut = |(choice, &count): (&Choice, &usize)| match choice {
                Choice::Term(term) => Some(
                    self.implication
                        .apply(count as f64 / total, self.terms[*term].1.membership(value)),
                ),
                _ => None,
            };
            counts.iter().filter_map(cut).fold(0.0, |a, b| self.aggregation.apply(a, b))
        };
        let outline: Vec<_> = (-20..=20)
            .map(|step| f64::from(step) / 20.0)
            .map(|value| [value, degree(value)])
            .collect();
        let support = if self.fcmpy_experts.is_some() {
            1.0
        } else {
            rated as f64 / (rated + denied).max(1) as f64
        };
        let weight = support * self.defuzzify(&outline).unwrap_or(0.0);
        let entropy = counts
            .values()
            .map(|&own| own as f64 / all as f64)
            .fold(0.0, |sum, own| sum - own * own.log2());
        Rated {
            from,
            to,
            weight: if weight.abs() < 1e-12 { 0.0 } else { weight },
            rated,
            denied,
            unsure,
            entropy,
        }
    }

    fn defuzzify(&self, outline: &[[f64; 2]]) -> Option<f64> {
        if self.defuzzifier != Defuzzifier::MeanOfMaxima {
            return self.defuzzifier.apply(outline);
        }
        // On a grid this coarse, a lone highest point counts as much as each point of a flat top.
        let height = outline.iter().map(|own| own[1]).fold(0.0, f64::max);
        let tops: Vec<_> = outline
            .iter()
            .filter(|own| own[1] >= height * (1.0 - 1e-12))
            .map(|own| own[0])
            .collect();
        (height > 0.0).then(|| tops.iter().sum::<f64>() / tops.len() as f64)
    }
}
