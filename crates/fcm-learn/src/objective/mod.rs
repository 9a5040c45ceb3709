//! What a metaheuristic minimises. Equation numbers are the FCM survey's.

mod consonance;

use std::fmt::Debug;

pub use consonance::Consonant;

/// A candidate's errors and weights: of the whole map or, if the search is decomposed, of one concept.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    /// The index of its first concept.
    pub first: usize,
    /// Each concept's mean squared error in activation units, which is Eq. 13.
    pub squared: &'a [f64],
    /// Each concept's mean absolute error.
    pub absolute: &'a [f64],
    /// The number of rows that were predicted.
    pub rows: usize,
    /// The weights into those concepts.
    pub weights: &'a [f64],
}

/// The cost of a candidate.
pub trait Objective: Debug + Send + Sync {
    /// Lower is better. It is called very often, from many threads.
    fn cost(&self, candidate: &Candidate<'_>) -> f64;

    /// Whether it can judge one concept's incoming weights without the others'.
    fn is_separable(&self) -> bool {
        true
    }
}

/// The mean squared error, which is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mse;

/// The mean absolute error, with each concept's importance as in Eq. 12.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mae {
    /// By concept. Those past the end count 1.
    pub importance: Vec<f64>,
}

/// Eq. 16, with sums: `error * MSE + density * density + weakness * (1 - strong share)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Combined {
    /// α.
    pub error: f64,
    /// β.
    pub density: f64,
    /// γ.
    pub weakness: f64,
}

/// Eq. 18: `MAE * (a1 + density * density + weakness * (1 - strong share))`, where the three factors
/// add up to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScaledMae {
    /// a2.
    pub density: f64,
    /// a3.
    pub weakness: f64,
}

/// Eq. 19: `error * SSE / (2 * rows) + size * Σw² / 2`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regularised {
    /// α.
    pub error: f64,
    /// β.
    pub size: f64,
}

/// Eq. 20 with the L1 term that it lacks: `SSE + penalty * (l1_share * Σ|w| + (1 - l1_share) * Σw²)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elastic {
    /// γ.
    pub penalty: f64,
    /// α.
    pub l1_share: f64,
}

/// The Bayesian information criterion, as a factor on the mean squared error. It weighs edges against
/// error with no setting, whatever the error's scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bic;

impl Candidate<'_> {
    /// The mean squared error over its concepts.
    pub fn mse(&self) -> f64 {
        self.squared.iter().sum::<f64>() / self.squared.len() as f64
    }

    /// The sum of all squared errors.
    pub fn sse(&self) -> f64 {
        self.squared.iter().sum::<f64>() * self.rows as f64
    }

    /// The number of weights that are not 0, as in Eq. 15.
    pub fn edges(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight != 0.0).count()
    }

    /// Their share of all weights, as in Eq. 14.
    pub fn density(&self) -> f64 {
        self.edges() as f64 / self.weights.len() as f64
    }

    /// The share of weights whose magnitude is above 0.5, which the survey calls SIR.
    pub fn strong_share(&self) -> f64 {
        let strong = self.weights.iter().filter(|weight| weight.abs() > 0.5).count();
        strong as f64 / self.weights.len() as f64
    }

    fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.weights.iter().map(|&weight| term(weight)).sum()
    }
}

impl Objective for Mse {
    fn cost(&self, candidate: &Candidate<'_>) -> f64 {
        candidate.mse()
    }
}

impl Objective for Mae {
    fn cost(&self, candidate: &Candidate<'_>) -> f64 {
        let importance = (candidate.first..).map(|at| self.importance.get(at).unwrap_or(&1.0));
        let weighted =
            candidate.absolute.iter().zip(importance).map(|(error, weight)| error * weight);
        weighted.sum::<f64>() / candidate.absolute.len() as f64
    }
}

impl Objective for Combined {
    fn cost(&self, candidate: &Candidate<'_>) -> f64 {
        self.error * candidate.mse()
            + self.density * candidate.density()
            + self.weakness * (1.0 - candidate.strong_share())
    }
}

impl Objective for ScaledMae {
    fn cost(&self, candidate: &Candidate<'_>) -> f64 {
        let rest = 1.0 - self.density - self.weakness;
        let shape =
            self.density * candidate.density() + self.weakness * (1.0 - candidate.strong_share());
        Mae::default().cost(candidate) * (rest + shape)
    }
}

impl Objective for Regularised {
    fn cost(&self, candidate: &Candidate<'_>) -> f64 {
        (self.error * candidate.sse() / candidate.rows as f64
            + self.size * candidate.sum(|w| w * w))
            / 2.0
    }
}

impl Objective for Elastic {
    fn cost(&self, candidate: &Candidate<'_>) -> f64 {
        candidate.sse()
            + self.penalty
                * candidate.sum(|w| self.l1_share * w.abs() + (1.0 - self.l1_share) * w * w)
    }
}

impl Objective for Bic {
    fn cost(&self, candidate: &Candidate<'_>) -> f64 {
        Self::of(candidate.mse(), candidate.edges(), candidate.rows, candidate.squared.len())
    }
}

impl Bic {
    pub(crate) fn of(mse: f64, edges: usize, rows: usize, concepts: usize) -> f64 {
        let values = (rows * concepts) as f64;
        mse * (edges as f64 * values.ln().max(2.0) / values).exp()
    }
}
