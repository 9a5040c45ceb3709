use super::{Candidate, Mae, Objective};

/// Eq. 17: `WMAE * (a1 + density * density + weakness * (1 - strong share) + dissonance * (1 - consonant share))`,
/// where the four factors add up to 1. The survey leaves open how influence passes along a walk; here a walk's
/// gain is the product of its weights, as in Silov's indicators. A candidate takes time in the cube of the concepts.
#[derive(Clone, Debug, PartialEq)]
pub struct Consonant {
    /// The error, with each concept's importance.
    pub error: Mae,
    /// a2.
    pub density: f64,
    /// a3.
    pub weakness: f64,
    /// a4.
    pub dissonance: f64,
}

impl Objective for Consonant {
    fn cost(&self, candidate: &Candidate<'_>) -> f64 {
        let shape = self.density * (1.0 - candidate.density())
            + self.weakness * candidate.strong_share()
            + self.dissonance * candidate.consonant_share();
        self.error.cost(candidate) * (1.0 - shape)
    }

    fn is_separable(&self) -> bool {
        false
    }
}

impl Candidate<'_> {
    /// For a whole map, the share of pairs of concepts whose consonance is above 0.5, which the survey calls SCR.
    /// So it is where the strongest walk of one sign has over three times the gain of the other's.
    pub fn consonant_share(&self) -> f64 {
        let [positive, negative] = strongest_walks(self.weights, self.squared.len());
        let is_consonant = |(a, b): &(&f64, &f64)| (*a - *b).abs() > 0.5 * (*a + *b);
        positive.iter().zip(&negative).filter(is_consonant).count() as f64 / positive.len() as f64
    }
}

/// For each effect and cause, the greatest magnitude of a positive walk's gain, and of a negative one's. This is
/// Floyd and Warshall's closure, which suits small dense maps. Lags add up, and weights past ±1 are scaled down.
fn strongest_walks(weights: &[f64], size: usize) -> [Vec<f64>; 2] {
    let mut summed = vec![0.0; size * size];
    for (sums, incoming) in summed.chunks_mut(size).zip(weights.chunks(weights.len() / size)) {
        incoming.iter().enumerate().for_each(|(input, weight)| sums[input % size] += weight);
    }
    let largest = summed.iter().fold(1.0, |largest, weight: &f64| weight.abs().max(largest));
    let [mut positive, mut negative] = [1.0, -1.0]
        .map(|sign| Vec::from_iter(summed.iter().map(|weight| (sign * weight / largest).max(0.0))));
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let mut into_pivot = vec![[0.0; 2]; size];
    for pivot in 0..size {
        // A walk may go once round a negative loop at the pivot, which turns its sign.
        let turn = negative[pivot * size + pivot];
        for (at, gains) in (pivot * size..).zip(&mut into_pivot) {
            *gains = [
                larger(positive[at], turn * negative[at]),
                larger(negative[at], turn * positive[at]),
            ];
        }
        for (plus, minus) in positive.chunks_mut(size).zip(negative.chunks_mut(size)) {
            let (keeps, flips) = (plus[pivot], minus[pivot]);
            for ((plus, minus), &[up, down]) in plus.iter_mut().zip(minus).zip(&into_pivot) {
                *plus = larger(*plus, larger(keeps * up, flips * down));
                *minus = larger(*minus, larger(keeps * down, flips * up));
            }
        }
    }
    [positive, negative]
}
