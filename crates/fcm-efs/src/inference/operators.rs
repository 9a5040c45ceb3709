use serde::{Deserialize, Serialize};

use super::builder::{Parsed, choose, unknown};

/// The operators of a rule base. The defaults are Mamdani's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operators {
    /// For AND.
    pub and: TNorm,
    /// For OR.
    pub or: Aggregation,
    /// Cuts an output's term by its rule's strength.
    pub implication: TNorm,
    /// Joins the cut terms, or the strengths for a class.
    pub aggregation: Aggregation,
    /// Makes a number of the joined terms.
    pub defuzzifier: Defuzzifier,
    /// Joins linear conclusions.
    pub combination: Combination,
}

/// Where one rule or one output departs from the rule base's [`Operators`]. A rule may set the first three,
/// and an output the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "each is as in `Operators`")]
pub struct OwnOperators {
    pub and: Option<TNorm>,
    pub or: Option<Aggregation>,
    pub implication: Option<TNorm>,
    pub aggregation: Option<Aggregation>,
    pub defuzzifier: Option<Defuzzifier>,
    pub combination: Option<Combination>,
}

/// How AND joins two degrees, and how a rule's strength cuts its output set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TNorm {
    /// The lesser. As an implication it is Mamdani's.
    #[default]
    Min,
    /// `a b`, as in Eq. 8. As an implication it is Larsen's.
    Product,
    /// `max(0, a + b - 1)`.
    Lukasiewicz,
    /// `a b / (2 - a - b + a b)`.
    Einstein,
    /// `a b / (a + b - a b)`.
    Hamacher,
    /// The lesser if the other is 1, and otherwise 0.
    Drastic,
    /// The lesser if their sum is above 1, and otherwise 0.
    Nilpotent,
}

/// How OR joins two degrees, and how the rules' output sets are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregation {
    /// The greater.
    #[default]
    Max,
    /// `a + b`, which may pass 1.
    Sum,
    /// `min(1, a + b)`.
    BoundedSum,
    /// `a + b - a b`.
    Probabilistic,
    /// `(a + b) / (1 + a b)`.
    Einstein,
    /// `(a + b - 2 a b) / (1 - a b)`.
    Hamacher,
    /// The greater if the other is 0, and otherwise 1.
    Drastic,
    /// The greater if their sum is below 1, and otherwise 1.
    Nilpotent,
}

/// How an output set becomes one number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Defuzzifier {
    /// The centre of its area.
    #[default]
    Centroid,
    /// The value that halves its area.
    Bisector,
    /// The mean of the values where it is highest.
    MeanOfMaxima,
    /// The least of those.
    SmallestOfMaxima,
    /// The greatest of those.
    LargestOfMaxima,
    /// The mean of the terms' values, by their degrees. A set that only rises or falls has the value at which
    /// it reaches its degree, as in Tsukamoto's method.
    WeightedAverage,
    /// The sum of those values times their degrees.
    WeightedSum,
}

/// How the values of Takagi-Sugeno rules are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Combination {
    /// Their mean, weighted by strength (Eqs. 6 and 7).
    #[default]
    Average,
    /// Their sum, weighted by strength.
    Sum,
    /// That of the strongest rule (Eq. 13).
    Winner,
}

impl Operators {
    pub(super) fn all(&self, degrees: impl Iterator<Item = f64>) -> f64 {
        degrees.reduce(|a, b| self.and.apply(a, b)).unwrap_or(1.0)
    }

    pub(super) fn any(&self, degrees: impl Iterator<Item = f64>) -> f64 {
        degrees.fold(0.0, |a, b| self.or.apply(a, b).min(1.0))
    }

    /// Those that are not as in `usual`.
    pub(super) fn beside(self, usual: Self) -> OwnOperators {
        fn other<T: PartialEq>(own: T, usual: T) -> Option<T> {
            (own != usual).then_some(own)
        }
        OwnOperators {
            and: other(self.and, usual.and),
            or: other(self.or, usual.or),
            implication: other(self.implication, usual.implication),
            aggregation: other(self.aggregation, usual.aggregation),
            defuzzifier: other(self.defuzzifier, usual.defuzzifier),
            combination: other(self.combination, usual.combination),
        }
    }
}

impl OwnOperators {
    pub(super) const NAMES: [&str; 6] =
        ["and", "or", "implication", "aggregation", "defuzzifier", "combination"];

    /// Whether it sets none.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// These, and the usual ones where it sets none.
    #[inline]
    pub fn over(self, usual: Operators) -> Operators {
        Operators {
            and: self.and.unwrap_or(usual.and),
            or: self.or.unwrap_or(usual.or),
            implication: self.implication.unwrap_or(usual.implication),
            aggregation: self.aggregation.unwrap_or(usual.aggregation),
            defuzzifier: self.defuzzifier.unwrap_or(usual.defuzzifier),
            combination: self.combination.unwrap_or(usual.combination),
        }
    }

    /// Sets one, if it is among the `allowed`.
    pub(super) fn set(&mut self, name: &str, value: &str, allowed: &[&str]) -> Parsed<()> {
        match allowed.contains(&name).then_some(name) {
            Some("and") => self.and = Some(choose("operator", value, &TNorm::ALL)?),
            Some("or") => self.or = Some(choose("operator", value, &Aggregation::ALL)?),
            Some("implication") => self.implication = Some(choose(name, value, &TNorm::ALL)?),
            Some("aggregation") => self.aggregation = Some(choose(name, value, &Aggregation::ALL)?),
            Some("defuzzifier") => self.defuzzifier = Some(choose(name, value, &Defuzzifier::ALL)?),
            Some("combination") => self.combination = Some(choose(name, value, &Combination::ALL)?),
            _ => return Err(unknown("setting", name, allowed.iter().copied())),
        }
        Ok(())
    }

    /// Each that it sets, as `NAME = VALUE`.
    pub(super) fn in_words(self) -> impl Iterator<Item = String> {
        let values = [
            self.and.and_then(|own| word_for(own, &TNorm::ALL)),
            self.or.and_then(|own| word_for(own, &Aggregation::ALL)),
            self.implication.and_then(|own| word_for(own, &TNorm::ALL)),
            self.aggregation.and_then(|own| word_for(own, &Aggregation::ALL)),
            self.defuzzifier.and_then(|own| word_for(own, &Defuzzifier::ALL)),
            self.combination.and_then(|own| word_for(own, &Combination::ALL)),
        ];
        Self::NAMES
            .into_iter()
            .zip(values)
            .filter_map(|(name, value)| Some(format!("{name} = {}", value?)))
    }
}

/// The first word that a table has for something.
pub(super) fn word_for<T: PartialEq>(value: T, all: &[(&'static str, T)]) -> Option<&'static str> {
    all.iter().find(|(_, known)| *known == value).map(|&(word, _)| word)
}

impl TNorm {
    /// Each with its name.
    pub const ALL: [(&str, Self); 7] = [
        ("min", Self::Min),
        ("product", Self::Product),
        ("lukasiewicz", Self::Lukasiewicz),
        ("einstein", Self::Einstein),
        ("hamacher", Self::Hamacher),
        ("drastic", Self::Drastic),
        ("nilpotent", Self::Nilpotent),
    ];

    /// The OR that goes with it by De Morgan's laws.
    pub fn dual(self) -> Aggregation {
        match self {
            Self::Min => Aggregation::Max,
            Self::Product => Aggregation::Probabilistic,
            Self::Lukasiewicz => Aggregation::BoundedSum,
            Self::Einstein => Aggregation::Einstein,
            Self::Hamacher => Aggregation::Hamacher,
            Self::Drastic => Aggregation::Drastic,
            Self::Nilpotent => Aggregation::Nilpotent,
        }
    }

    /// Joins two degrees.
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Min => a.min(b),
            Self::Product => a * b,
            Self::Lukasiewicz => (a + b - 1.0).max(0.0),
            Self::Einstein => a * b / (2.0 - a - b + a * b),
            Self::Hamacher if a + b > 0.0 => a * b / (a + b - a * b),
            Self::Drastic if a.max(b) >= 1.0 => a.min(b),
            Self::Nilpotent if a + b > 1.0 => a.min(b),
            Self::Hamacher | Self::Drastic | Self::Nilpotent => 0.0,
        }
    }
}

impl Aggregation {
    /// Each with its name.
    pub const ALL: [(&str, Self); 8] = [
        ("max", Self::Max),
        ("sum", Self::Sum),
        ("bounded-sum", Self::BoundedSum),
        ("probabilistic", Self::Probabilistic),
        ("einstein", Self::Einstein),
        ("hamacher", Self::Hamacher),
        ("drastic", Self::Drastic),
        ("nilpotent", Self::Nilpotent),
    ];

    /// Joins two degrees.
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Max => a.max(b),
            Self::Sum => a + b,
            Self::BoundedSum => (a + b).min(1.0),
            Self::Probabilistic => a + b - a * b,
            Self::Einstein => (a + b) / (1.0 + a * b),
            Self::Hamacher if a * b < 1.0 => (a + b - 2.0 * a * b) / (1.0 - a * b),
            Self::Drastic if a.min(b) <= 0.0 => a.max(b),
            Self::Nilpotent if a + b < 1.0 => a.max(b),
            Self::Hamacher | Self::Drastic | Self::Nilpotent => 1.0,
        }
    }
}

impl Combination {
    /// Each with its name.
    pub const ALL: [(&str, Self); 3] =
        [("average", Self::Average), ("sum", Self::Sum), ("winner", Self::Winner)];
}

impl Defuzzifier {
    /// Each with its name.
    pub const ALL: [(&str, Self); 7] = [
        ("centroid", Self::Centroid),
        ("bisector", Self::Bisector),
        ("mean-of-maxima", Self::MeanOfMaxima),
        ("smallest-of-maxima", Self::SmallestOfMaxima),
        ("largest-of-maxima", Self::LargestOfMaxima),
        ("weighted-average", Self::WeightedAverage),
        ("weighted-sum", Self::WeightedSum),
    ];

    /// Whether it takes single values, and no outline.
    pub(crate) fn is_weighted(self) -> bool {
        matches!(self, Self::WeightedAverage | Self::WeightedSum)
    }

    /// The number for some `[value, degree]` points. Unless it is weighted, they are in rising order, and the
    /// set runs straight between them. `None` if the set is empty.
    pub fn apply(self, outline: &[[f64; 2]]) -> Option<f64> {
        if self.is_weighted() {
            let sum: f64 = outline.iter().map(|[value, degree]| value * degree).sum();
            let degrees: f64 = outline.iter().map(|point| point[1]).sum();
            return (degrees > 0.0)
                .then(|| if self == Self::WeightedSum { sum } else { sum / degrees });
        }
        let height = outline.iter().map(|point| point[1]).fold(0.0, f64::max);
        let is_top = |point: &[f64; 2]| height > 0.0 && point[1] >= height * (1.0 - 1e-12);
        let mut tops = outline.iter().filter(|point| is_top(point)).map(|point| point[0]);
        // A weak rule's set is measured by its own height, so that its area does not underflow.
        let unit = height.recip();
        let pieces = || outline.windows(2).map(|pair| (pair[0], pair[1]));
        let area =
            |([a, left], [b, right]): ([f64; 2], [f64; 2])| (b - a) * (left + right) * (0.5 * unit);
        let total: f64 = pieces().map(area).sum();
        match self {
            Self::SmallestOfMaxima => tops.next(),
            Self::LargestOfMaxima => tops.next_back(),
            Self::Centroid if total > 0.0 => {
                let moment = |([a, left], [b, right]): ([f64; 2], [f64; 2])| {
                    (b - a) * (left * unit * (2.0 * a + b) + right * unit * (a + 2.0 * b))
                };
                Some(pieces().map(moment).sum::<f64>() / (6.0 * total))
            }
            Self::Bisector if total > 0.0 => {
                // Where a gap halves the area, the searches from both ends stop at its two edges.
                let mirrored =
                    pieces().rev().map(|([a, left], [b, right])| ([-b, right], [-a, left]));
                Some(reach(pieces(), total / 2.0, height)?.midpoint(-reach(
                    mirrored,
                    total / 2.0,
                    height,
                )?))
            }
            _ => {
                let flats = || {
                    pieces()
                        .filter(|(left, right)| is_top(left) && is_top(right))
                        .map(|(left, right)| [left[0], right[0]])
                };
                let (length, count) =
                    (flats().map(|[a, b]| b - a).sum::<f64>(), tops.clone().count());
                match length > 1e-9 * total {
                    true => {
                        Some(flats().map(|[a, b]| (b - a) * a.midpoint(b)).sum::<f64>() / length)
                    }
                    false => (count > 0).then(|| tops.sum::<f64>() / count as f64),
                }
            }
        }
    }
}

/// The value up to which the pieces, divided by `height`, have this area.
fn reach(
    pieces: impl Iterator<Item = ([f64; 2], [f64; 2])>,
    wanted: f64,
    height: f64,
) -> Option<f64> {
    let mut rest = wanted;
    for ([a, left], [b, right]) in pieces {
        let (left, right) = (left / height, right / height);
        let area = (b - a) * (left + right) / 2.0;
        if area > 0.0 && area >= rest - 1e-12 * wanted {
            let root = (left * left + 2.0 * rest * (right - left) / (b - a)).max(0.0).sqrt();
            return Some((a + 2.0 * rest / (left + root)).min(b));
        }
        rest -= area;
    }
    None
}
