//! What the other tools call shapes and operators.

use crate::inference::builder::Parsed;
use crate::inference::{Aggregation, Defuzzifier, FuzzySet, TNorm};

/// A shape's name, ours for it, and where each of our numbers stands among its own.
pub(super) type Shape = (&'static str, (&'static str, &'static [usize]));

pub(super) const FLL_SHAPES: [Shape; 17] = [
    ("Triangle", ("triangle", &[0, 1, 2])),
    ("Trapezoid", ("trapezoid", &[0, 1, 2, 3])),
    ("Rectangle", ("trapezoid", &[0, 0, 1, 1])),
    ("Ramp", ("rising", &[0, 1])),
    ("Gaussian", ("gaussian", &[0, 1])),
    ("GaussianProduct", ("two-sided-gaussian", &[0, 1, 2, 3])),
    ("Bell", ("bell", &[0, 1, 2])),
    ("Cosine", ("cosine", &[0, 1])),
    ("Spike", ("spike", &[0, 1])),
    ("Sigmoid", ("sigmoid", &[0, 1])),
    ("SigmoidProduct", ("sigmoid-product", &[0, 1, 3, 2])),
    ("SigmoidDifference", ("sigmoid-difference", &[0, 1, 3, 2])),
    ("SShape", ("s-curve", &[0, 1])),
    ("ZShape", ("z-curve", &[0, 1])),
    ("PiShape", ("pi-curve", &[0, 1, 2, 3])),
    ("Concave", ("concave", &[0, 1])),
    ("Discrete", ("points", &[])),
];

pub(super) const MATLAB_SHAPES: [Shape; 13] = [
    ("trimf", ("triangle", &[0, 1, 2])),
    ("trapmf", ("trapezoid", &[0, 1, 2, 3])),
    ("linsmf", ("rising", &[0, 1])),
    ("linzmf", ("falling", &[0, 1])),
    ("gaussmf", ("gaussian", &[1, 0])),
    ("gauss2mf", ("two-sided-gaussian", &[1, 0, 3, 2])),
    ("gbellmf", ("bell", &[2, 0, 1])),
    ("sigmf", ("sigmoid", &[1, 0])),
    ("psigmf", ("sigmoid-product", &[1, 0, 3, 2])),
    ("dsigmf", ("sigmoid-difference", &[1, 0, 3, 2])),
    ("smf", ("s-curve", &[0, 1])),
    ("zmf", ("z-curve", &[0, 1])),
    ("pimf", ("pi-curve", &[0, 1, 2, 3])),
];
/// What fuzzylite adds to FIS.
pub(super) const FURTHER_FIS_SHAPES: [Shape; 6] = [
    ("rampmf", ("rising", &[0, 1])),
    ("rectmf", ("trapezoid", &[0, 0, 1, 1])),
    ("cosinemf", ("cosine", &[0, 1])),
    ("spikemf", ("spike", &[0, 1])),
    ("concavemf", ("concave", &[0, 1])),
    ("discretemf", ("points", &[])),
];
/// jFuzzyLogic's, in FCL.
pub(super) const FCL_SHAPES: [Shape; 5] = [
    ("TRIAN", ("triangle", &[0, 1, 2])),
    ("TRAPE", ("trapezoid", &[0, 1, 2, 3])),
    ("GAUSS", ("gaussian", &[0, 1])),
    ("GBELL", ("bell", &[2, 0, 1])),
    ("SIGM", ("sigmoid", &[1, 0])),
];

/// Each operator's names in FLL, FIS and FCL. One that a format lacks is empty.
type Spellings<T> = ([&'static str; 3], T);

pub(super) const T_NORMS: [Spellings<TNorm>; 7] = [
    (["Minimum", "min", "MIN"], TNorm::Min),
    (["AlgebraicProduct", "prod", "PROD"], TNorm::Product),
    (["BoundedDifference", "bounded_difference", "BDIF"], TNorm::Lukasiewicz),
    (["EinsteinProduct", "einstein_product", "EPROD"], TNorm::Einstein),
    (["HamacherProduct", "hamacher_product", "HPROD"], TNorm::Hamacher),
    (["DrasticProduct", "drastic_product", "DPROD"], TNorm::Drastic),
    (["NilpotentMinimum", "nilpotent_minimum", "NMIN"], TNorm::Nilpotent),
];
pub(super) const S_NORMS: [Spellings<Aggregation>; 10] = [
    (["Maximum", "max", "MAX"], Aggregation::Max),
    (["UnboundedSum", "sum", "SUM"], Aggregation::Sum),
    (["AlgebraicSum", "probor", "ASUM"], Aggregation::Probabilistic),
    (["", "algebraic_sum", "PROBOR"], Aggregation::Probabilistic),
    (["BoundedSum", "bounded_sum", "BSUM"], Aggregation::BoundedSum),
    // fuzzylite divides each sum of two by itself where it is above 1.
    (["NormalizedSum", "normalized_sum", "NSUM"], Aggregation::BoundedSum),
    (["EinsteinSum", "einstein_sum", "ESUM"], Aggregation::Einstein),
    (["HamacherSum", "hamacher_sum", "HSUM"], Aggregation::Hamacher),
    (["DrasticSum", "drastic_sum", "DSUM"], Aggregation::Drastic),
    (["NilpotentMaximum", "nilpotent_maximum", "NMAX"], Aggregation::Nilpotent),
];
pub(super) const DEFUZZIFIERS: [Spellings<Defuzzifier>; 7] = [
    (["Centroid", "centroid", "COG"], Defuzzifier::Centroid),
    (["Bisector", "bisector", "COA"], Defuzzifier::Bisector),
    (["MeanOfMaximum", "mom", "MM"], Defuzzifier::MeanOfMaxima),
    (["SmallestOfMaximum", "som", "LM"], Defuzzifier::SmallestOfMaxima),
    (["LargestOfMaximum", "lom", "RM"], Defuzzifier::LargestOfMaxima),
    (["WeightedAverage", "wtaver", "COGS"], Defuzzifier::WeightedAverage),
    (["WeightedSum", "wtsum", "COGSS"], Defuzzifier::WeightedSum),
];

/// Which of an operator's spellings a format uses.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Fll,
    Fis,
    Fcl,
}

impl Spelling {
    pub(super) fn find<T: Copy>(self, kind: &str, name: &str, all: &[Spellings<T>]) -> Parsed<T> {
        find(kind, name, all.iter().map(|&(names, value)| (names[self as usize], value)))
    }

    pub(super) fn of<T: PartialEq>(self, value: T, all: &[Spellings<T>]) -> &'static str {
        all.iter().find(|(_, known)| *known == value).map_or("", |(names, _)| names[self as usize])
    }
}

/// In any letter case.
pub(super) fn find<T>(
    kind: &str,
    name: &str,
    all: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Parsed<T> {
    let all = all.filter(|(known, _)| !known.is_empty());
    all.clone()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, value)| value)
        .ok_or_else(|| {
            let known: Vec<_> = all.map(|(known, _)| known).collect();
            let name: String = name.chars().take(60).collect();
            format!("the {kind} {name:?} is not supported; fcm has {}", known.join(", "))
        })
}

/// A set from another tool's shape and numbers.
pub(super) fn set(
    name: &str,
    numbers: &[f64],
    shapes: impl Iterator<Item = Shape> + Clone,
) -> Parsed<FuzzySet> {
    let (shape, places) = find("shape", name, shapes)?;
    let count = places.iter().max().map_or(numbers.len() / 2 * 2, |last| last + 1);
    match numbers.get(count..) {
        Some([] | [1.0]) if count > 0 => {}
        Some([height]) if count > 0 && (0.0..1.0).contains(height) => {
            return Err(format!(
                "{name} takes {count} numbers; a height after them is not supported"
            ));
        }
        _ if places.is_empty() => {
            return Err(format!("{name} takes pairs of a value and a degree"));
        }
        _ => {
            return Err(format!(
                "{name} takes {count} numbers, not {}; decimals take a point",
                numbers.len()
            ));
        }
    }
    let ours: Vec<_> = if places.is_empty() {
        numbers[..count].into()
    } else {
        places.iter().map(|&at| numbers[at]).collect()
    };
    Ok(match FuzzySet::from_parts(shape, &ours).ok_or("the shape has other numbers")? {
        FuzzySet::Rising([start, end])
            if start > end && name.to_lowercase().starts_with("ramp") =>
        {
            FuzzySet::Falling([end, start])
        }
        // A shoulder may be written with a corner at infinity.
        FuzzySet::Triangle([f64::NEG_INFINITY, a, b])
        | FuzzySet::Trapezoid([f64::NEG_INFINITY, _, a, b]) => FuzzySet::Falling([a, b]),
        FuzzySet::Triangle([a, b, f64::INFINITY])
        | FuzzySet::Trapezoid([a, b, _, f64::INFINITY]) => FuzzySet::Rising([a, b]),
        // Only the width's square counts, and training may leave it negative.
        FuzzySet::Gaussian([centre, width]) => FuzzySet::Gaussian([centre, width.abs()]),
        FuzzySet::Bell([centre, width, power]) => FuzzySet::Bell([centre, width.abs(), power]),
        set => set,
    })
}

/// The first of these shapes that is a set's, and the set's numbers in its order.
pub(super) fn spelt(
    set: &FuzzySet,
    mut shapes: impl Iterator<Item = Shape>,
) -> Option<(&'static str, Vec<f64>)> {
    let (shape, ours) = set.parts();
    let (name, (_, places)) = shapes.find(|(_, (known, _))| *known == shape)?;
    let mut numbers = ours.to_vec();
    places.iter().zip(ours).for_each(|(&at, &number)| numbers[at] = number);
    Some((name, numbers))
}

/// Numbers between spaces, commas or brackets. They may be `nan` or `inf`.
pub(super) fn numbers(text: &str) -> Parsed<Vec<f64>> {
    let words = text.split(|c: char| c.is_whitespace() || ",()[]".contains(c));
    words.filter(|word| !word.is_empty()).map(number).collect()
}

pub(super) fn number(text: &str) -> Parsed<f64> {
    text.trim().parse().map_err(|_| {
        let advice = if text.contains(',') { "; decimals take a point" } else { "" };
        format!(
            "expected a number, found {:?}{advice}",
            text.trim().chars().take(60).collect::<String>()
        )
    })
}
