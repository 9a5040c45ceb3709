use serde::{Deserialize, Serialize};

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

impl TNorm {
    /// Each with its name.
    pub const ALL: [(&str, Self); 3] =
        [("min", Self::Min), ("product", Self::Product), ("lukasiewicz", Self::Lukasiewicz)];

    /// Joins two degrees.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Min => a.min(b),
            Self::Product => a * b,
            Self::Lukasiewicz => (a + b - 1.0).max(0.0),
        }
    }
}

impl Aggregation {
    /// Each with its name.
    pub const ALL: [(&str, Self); 6] = [
        ("max", Self::Max),
        ("sum", Self::Sum),
        ("bounded-sum", Self::BoundedSum),
        ("probabilistic", Self::Probabilistic),
        ("einstein", Self::Einstein),
        ("hamacher", Self::Hamacher),
    ];

    /// Joins two degrees.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Max => a.max(b),
            Self::Sum => a + b,
            Self::BoundedSum => (a + b).min(1.0),
            Self::Probabilistic => a + b - a * b,
            Self::Einstein => (a + b) / (1.0 + a * b),
            Self::Hamacher if a * b >= 1.0 => 1.0,
            Self::Hamacher => (a + b - 2.0 * a * b) / (1.0 - a * b),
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
    pub const ALL: [(&str, Self); 5] = [
        ("centroid", Self::Centroid),
        ("bisector", Self::Bisector),
        ("mean-of-maxima", Self::MeanOfMaxima),
        ("smallest-of-maxima", Self::SmallestOfMaxima),
        ("largest-of-maxima", Self::LargestOfMaxima),
    ];

    /// The number for a set that runs straight between `[value, degree]` points in rising order.
    /// `None` if the set is empty.
    pub fn apply(self, outline: &[[f64; 2]]) -> Option<f64> {
        let height = outline.iter().map(|point| point[1]).fold(0.0, f64::max);
        let is_top = |point: &[f64; 2]| height > 0.0 && point[1] >= height * (1.0 - 1e-12);
        let mut tops = outline.iter().filter(|point| is_top(point)).map(|point| point[0]);
        let pieces = || outline.windows(2).map(|pair| (pair[0], pair[1]));
        let area = |([a, left], [b, right]): ([f64; 2], [f64; 2])| {
            (b - a) * (left + right) / (2.0 * height)
        };
        let total: f64 = pieces().map(area).sum();
        match self {
            Self::SmallestOfMaxima => tops.next(),
            Self::LargestOfMaxima => tops.next_back(),
            Self::Centroid if total > 0.0 => {
                let moment = |([a, left], [b, right]): ([f64; 2], [f64; 2])| {
                    (b - a) * (left / height * (2.0 * a + b) + right / height * (a + 2.0 * b)) / 6.0
                };
                Some(pieces().map(moment).sum::<f64>() / total)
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
