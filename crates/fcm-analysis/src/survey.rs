//! A map from experts' linguistic ratings of its edges.
//!
//! Each term's set is cut by the share of the experts who chose it. The cut sets are joined, and defuzzified
//! on a grid with steps of 0.05.

use std::collections::{BTreeMap, HashMap};

use fcm_core::{Concept, Map, Matrix, name_key};
pub use fcm_efs::inference::{Aggregation, Defuzzifier, FuzzySet, TNorm};
use serde::{Deserialize, Serialize};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TermShape {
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

/// A map from ratings.
#[derive(Clone, Debug, PartialEq)]
pub struct Elicited {
    /// Its concepts are sorted by name.
    pub map: Map,
    /// Each edge that has an answer.
    pub edges: Vec<RatedEdge>,
}

/// What the experts said of one edge.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RatedEdge {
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

impl TermShape {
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
        let negative = (0..5).rev().map(|step| term(-1.0, step));
        negative.chain((0..5).map(|step| term(1.0, step))).collect()
    }
}

impl Default for Elicitation {
    fn default() -> Self {
        Self {
            terms: TermShape::Triangle.terms(),
            implication: TNorm::Min,
            aggregation: Aggregation::Max,
            defuzzifier: Defuzzifier::Centroid,
            fcmpy_experts: None,
        }
    }
}

impl Elicitation {
    /// Makes a map of the answers.
    ///
    /// ```
    /// use fcm_analysis::survey::{Answer, Elicitation};
    ///
    /// let answers = ["+H", "unsure"].map(|term| Answer { from: "Rain", to: "Floods", term });
    /// let edge = &Elicitation::default().run(&answers)?.edges[0];
    /// assert!((edge.weight - 0.75).abs() < 1e-9 && edge.unsure == 1);
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownTerm`], or for a term's set whose numbers are out of order.
    pub fn run(&self, answers: &[Answer<'_>]) -> Result<Elicited> {
        let are_valid = self.terms.iter().all(|(_, set)| set.is_valid());
        require(are_valid, "a term's set has numbers out of order")?;
        let mut names = BTreeMap::new();
        for name in answers.iter().flat_map(|answer| [answer.from, answer.to]) {
            names.entry(name_key(name)).or_insert(name);
        }
        check_limit("concepts", names.len(), MAX_CONCEPTS)?;
        let index: HashMap<_, _> = names.keys().zip(0_usize..).collect();
        let mut votes = BTreeMap::<_, BTreeMap<Choice, usize>>::new();
        for (at, answer) in answers.iter().enumerate() {
            let choice = self.choice(answer.term).ok_or_else(|| self.unknown(at, answer.term))?;
            let ends = [answer.from, answer.to].map(|name| index[&name_key(name)]);
            *votes.entry(ends).or_default().entry(choice).or_default() += 1;
        }
        let edges: Vec<_> = votes.iter().map(|(&ends, counts)| self.rate(ends, counts)).collect();
        let weights = edges.iter().map(|edge| (edge.from, edge.to, edge.weight));
        let matrix = Matrix::sparse(names.len(), weights)?;
        let map = Map::new(Concept::numbered(names.values().copied()), vec![matrix.into()])?;
        Ok(Elicited { map, edges })
    }

    fn unknown(&self, answer: usize, term: &str) -> Error {
        let names = self.terms.iter().map(|(name, _)| name.as_str());
        let known = names.chain(["no causality", "unsure"]).collect::<Vec<_>>().join(", ");
        Error::UnknownTerm { answer, term: term.chars().take(60).collect(), known }
    }

    fn choice(&self, term: &str) -> Option<Choice> {
        let key = |text: &str| {
            name_key(text).replace(['−', '–'], "-").replace('’', "'").replace([' ', '_', '+'], "")
        };
        let signed = key(term);
        let word = signed.strip_prefix('-').unwrap_or(&signed);
        let find = |wanted: &str| self.terms.iter().position(|(name, _)| key(name) == wanted);
        let is_spelt_out =
            |all: &[&str; 3]| !word.is_empty() && all.contains(&&*word.replace('-', ""));
        let short =
            || Some(signed.replace(word, STRENGTHS[SPELT_OUT.iter().position(is_spelt_out)?]));
        match word {
            _ if NO_CAUSE.contains(&word) => Some(Choice::NoCause),
            _ if UNSURE.contains(&word) => Some(Choice::Unsure),
            _ => find(&signed).or_else(|| find(&key(&short()?))).map(Choice::Term),
        }
    }

    fn rate(&self, [from, to]: [usize; 2], counts: &BTreeMap<Choice, usize>) -> RatedEdge {
        let count = |choice| counts.get(&choice).copied().unwrap_or(0);
        let (denied, unsure) = (count(Choice::NoCause), count(Choice::Unsure));
        let all: usize = counts.values().sum();
        let rated = all - denied - unsure;
        let (experts, support) = match self.fcmpy_experts {
            Some(experts) => (experts, 1.0),
            None => (rated, rated as f64 / (rated + denied).max(1) as f64),
        };
        let weight = support * self.defuzzify(&self.outline(counts, experts)).unwrap_or(0.0);
        let weight = if weight.abs() < 1e-12 { 0.0 } else { weight };
        let shares = counts.values().map(|&count| count as f64 / all as f64);
        let entropy = shares.fold(0.0, |sum, share| sum - share * share.log2());
        RatedEdge { from, to, weight, rated, denied, unsure, entropy }
    }

    /// The `[weight, membership]` of the cut and joined terms, on the grid.
    fn outline(&self, counts: &BTreeMap<Choice, usize>, experts: usize) -> Vec<[f64; 2]> {
        let membership = |weight: f64| {
            let cut = counts.iter().filter_map(|(&choice, &count)| {
                let Choice::Term(term) = choice else { return None };
                let (share, (_, set)) = (count as f64 / experts.max(1) as f64, &self.terms[term]);
                Some(self.implication.apply(share, set.membership(weight)))
            });
            cut.fold(0.0, |a, b| self.aggregation.apply(a, b))
        };
        let grid = (-20..=20).map(|step| f64::from(step) / 20.0);
        grid.map(|weight| [weight, membership(weight)]).collect()
    }

    fn defuzzify(&self, outline: &[[f64; 2]]) -> Option<f64> {
        if self.defuzzifier != Defuzzifier::MeanOfMaxima {
            return self.defuzzifier.apply(outline);
        }
        // On a grid this coarse, a lone highest point counts as much as each point of a flat top.
        let height = outline.iter().map(|&[_, degree]| degree).fold(0.0, f64::max);
        let tops = outline.iter().filter(|&&[_, degree]| degree >= height * (1.0 - 1e-12));
        let tops: Vec<_> = tops.map(|&[weight, _]| weight).collect();
        (height > 0.0).then(|| tops.iter().sum::<f64>() / tops.len() as f64)
    }
}
