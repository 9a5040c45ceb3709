//! Penalised regression of the stored rows on the rules' terms.

use faer::{Mat, MatRef};
use fcm_data::numeric::{Cholesky, add_gram, set_product};
use serde::{Deserialize, Serialize};

use super::loss::{LEAST_NOISE, Loss, curvature};
use super::premise::ShortRule;
use super::rows::Rows;
use crate::vector::{dot, softmax};
use crate::{Result, Rls};

/// Keeps the normal equations solvable where the noise is next to nothing.
const LEAST_PENALTY: f64 = 1e-9;
/// The prior variance of the intercept, and the most that any coefficient keeps in a filter.
pub(super) const VAGUE: f64 = 100.0;
/// A target that only some rows have needs so many to show its noise.
const LEAST_KNOWN: f64 = 8.0;
/// A classifier's conjugate steps stop once one gains less deviance than this.
const LEAST_GAIN: f64 = 0.3;
/// Its curvature is measured again, a few times, while a step gains so much.
const LEAST_NEWTON_GAIN: f64 = 3.0;
const MOST_NEWTON_STEPS: usize = 4;
/// The conjugate steps that reuse one curvature, which is exact only for two classes.
const CONJUGATE_STEPS: usize = 3;

/// The variances of a slope of the linear rule, of a local rule's coefficient, and of each target's noise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Variances {
    pub(super) linear: f64,
    pub(super) local: f64,
    /// 1 for each class.
    pub(super) noises: Vec<f64>,
}

/// The best coefficients for some rules.
pub(super) struct Fit {
    pub(super) rules: Vec<ShortRule>,
    /// A row for each stored row: 1, the inputs, and the rules' terms.
    pub(super) terms: Mat<f64>,
    /// A column for each output.
    pub(super) coefficients: Mat<f64>,
    pub(super) state: State,
    /// For classes, the terms with each row times the root of its curvature.
    weighted: Option<Mat<f64>>,
    /// The lower half of their products.
    gram: Mat<f64>,
    /// Of the penalised normal equations.
    pub(super) normal: Cholesky,
    penalties: Vec<f64>,
}

/// How some coefficients do on the rows.
pub(super) struct State {
    /// The targets less the values or probabilities, with a column for each row.
    pub(super) residuals: Mat<f64>,
    /// For each row, the root of the loss's curvature.
    pub(super) roots: Vec<f64>,
    /// Minus twice the log of the posterior, but for a constant.
    pub(super) deviance: f64,
}

impl Variances {
    /// Before any row. Scores of classes range more widely than standardised numbers.
    pub(super) fn first(loss: Loss, outputs: usize) -> Self {
        let [linear, local] = if loss == Loss::Squares { [0.5, 1.0] } else { [1.0, 4.0] };
        Self { linear, local, noises: vec![1.0; outputs] }
    }

    /// The geometric mean of the noises, by which all outputs share one covariance.
    pub(super) fn noise(&self) -> f64 {
        let logs: f64 = self.noises.iter().map(|noise| noise.ln()).sum();
        (logs / self.noises.len().max(1) as f64).exp()
    }

    /// The ridge penalty on a local rule's coefficient.
    pub(super) fn local_penalty(&self) -> f64 {
        self.noise() / self.local + LEAST_PENALTY
    }

    pub(super) fn penalties(&self, noise: f64, inputs: usize, size: usize) -> Vec<f64> {
        let mut penalties = vec![noise / self.local + LEAST_PENALTY; size];
        penalties[0] = noise / VAGUE + LEAST_PENALTY;
        penalties[1..=inputs].fill(noise / self.linear + LEAST_PENALTY);
        penalties
    }
}

impl Fit {
    /// Begins from `start`, which has a row for each of the rules' terms.
    pub(super) fn new(
        rows: &Rows,
        rules: Vec<ShortRule>,
        start: Mat<f64>,
        variances: &Variances,
    ) -> Result<Self> {
        let terms = rows.terms(&rules);
        Self::on_terms(rows, rules, terms, None, start, variances)
    }

    /// The same with other variances or targets.
    pub(super) fn again(self, rows: &Rows, variances: &Variances) -> Result<Self> {
        let gram = (rows.loss == Loss::Squares).then_some(self.gram);
        Self::on_terms(rows, self.rules, self.terms, gram, self.coefficients, variances)
    }

    fn on_terms(
        rows: &Rows,
        rules: Vec<ShortRule>,
        terms: Mat<f64>,
        mut known_gram: Option<Mat<f64>>,
        mut coefficients: Mat<f64>,
        variances: &Variances,
    ) -> Result<Self> {
        let penalties = variances.penalties(variances.noise(), rows.spreads.len(), terms.ncols());
        let problem = Problem { rows, terms: terms.as_ref(), penalties: &penalties, variances };
        let mut state = problem.state(coefficients.as_ref());
        let mut steps_left = MOST_NEWTON_STEPS;
        loop {
            let (weighted, before) = (weigh(rows.loss, &terms, &state.roots), state.deviance);
            let gram = known_gram
                .take()
                .unwrap_or_else(|| lower_gram(weighted.as_ref().unwrap_or(&terms).as_ref()));
            let mut normal = gram.clone();
            penalties.iter().enumerate().for_each(|(at, penalty)| normal[(at, at)] += penalty);
            let normal = Cholesky::new(normal.as_ref())?;
            let roots = state.roots.clone();
            problem.descend(&normal, &mut coefficients, &mut state);
            steps_left -= 1;
            if rows.loss == Loss::Squares
                || steps_left == 0
                || before - state.deviance < LEAST_NEWTON_GAIN
            {
                state.roots = roots;
                return Ok(Self {
                    rules,
                    terms,
                    coefficients,
                    state,
                    weighted,
                    gram,
                    normal,
                    penalties,
                });
            }
        }
    }

    /// Where each rule's terms lie.
    pub(super) fn spans(&self) -> Vec<std::ops::Range<usize>> {
        let mut end = self.terms.ncols() - self.rules.iter().map(ShortRule::size).sum::<usize>();
        let span = |rule: &ShortRule| {
            end += rule.size();
            end - rule.size()..end
        };
        self.rules.iter().map(span).collect()
    }

    /// The variances under which the rows are likelier, by one step of MacKay's evidence iteration.
    pub(super) fn likelier(&self, rows: &Rows, old: &Variances) -> Variances {
        let (inverse, linear) = (self.normal.inverse(), 1 + rows.spreads.len());
        let used = |terms: std::ops::Range<usize>| {
            terms.map(|at| (1.0 - self.penalties[at] * inverse[(at, at)]).max(0.0)).sum::<f64>()
        };
        // One coefficient's worth of the usual variance keeps the estimate away from 0.
        let variance = |terms: std::ops::Range<usize>, usual: f64| {
            let squares = self.coefficients.subrows(terms.start, terms.len()).squared_norm_l2();
            (squares + usual) / (rows.free_outputs() * used(terms) + 1.0)
        };
        let (size, count) = (self.terms.ncols(), rows.len() as f64);
        let tuned: usize = self.rules.iter().map(|rule| 2 * rule.sloped().count()).sum();
        let freedom = (count - used(0..size) - tuned as f64).max(count / 4.0);
        let noise = |(output, residuals): (usize, faer::RowRef<'_, f64>)| {
            let share = rows.known_share(output);
            let freedom = (count - (count - freedom) / share).max(count / 4.0);
            match share < 1.0 && share * count < LEAST_KNOWN {
                true => old.noises[output],
                false => (residuals.squared_norm_l2() / freedom).max(LEAST_NOISE),
            }
        };
        match rows.loss {
            Loss::Squares => Variances {
                linear: variance(1..linear, 0.05).min(VAGUE),
                local: old.local,
                noises: self.state.residuals.row_iter().enumerate().map(noise).collect(),
            },
            Loss::CrossEntropy => Variances {
                linear: variance(1..linear, 1.0).min(VAGUE),
                local: variance(linear..size, Variances::first(rows.loss, 0).local)
                    .clamp(1.0, VAGUE),
                noises: old.noises.clone(),
            },
        }
    }

    /// A Kalman filter that goes on from here.
    pub(super) fn filter(&self, variances: &Variances) -> Rls {
        let covariance = self.normal.inverse();
        Rls::from_fit(self.coefficients.as_ref(), covariance.as_ref(), variances.noise(), VAGUE)
    }

    /// For further terms `T`: these with the rows' weights, `FᵀT`, and the coefficients by which the present terms
    /// `F` stand in for them. What is new in them is `TᵀT` less the product of the last two.
    pub(super) fn project(&self, mut others: Mat<f64>) -> [Mat<f64>; 3] {
        if self.weighted.is_some() {
            scale_rows(&mut others, &self.state.roots);
        }
        let cross =
            product(self.weighted.as_ref().unwrap_or(&self.terms).transpose(), others.as_ref());
        let mut solved = cross.clone();
        self.normal.solve(solved.as_mut());
        [others, cross, solved]
    }
}

struct Problem<'a> {
    rows: &'a Rows,
    terms: MatRef<'a, f64>,
    penalties: &'a [f64],
    variances: &'a Variances,
}

impl Problem<'_> {
    fn state(&self, coefficients: MatRef<'_, f64>) -> State {
        let mut residuals = product(coefficients.transpose(), self.terms.transpose());
        let (mut roots, mut deviance) = (vec![1.0; self.rows.len()], 0.0);
        for (row, root) in roots.iter_mut().enumerate() {
            let (scores, targets) =
                (residuals.col_as_slice_mut(row), self.rows.targets.col_as_slice(row));
            if self.rows.loss == Loss::CrossEntropy {
                softmax(scores);
                deviance -= 2.0 * dot(scores, targets).max(1e-300).ln();
                *root = curvature(scores).max(1e-12).sqrt();
            }
            scores.iter_mut().zip(targets).for_each(|(score, target)| *score = target - *score);
        }
        for (output, noise) in self.variances.noises.iter().enumerate() {
            let each = coefficients.col(output).iter().zip(self.penalties);
            deviance += each.map(|(value, penalty)| penalty * value * value).sum::<f64>() / noise;
            if self.rows.loss == Loss::Squares {
                deviance += residuals.row(output).squared_norm_l2() / noise;
            }
        }
        State { residuals, roots, deviance }
    }

    /// Takes Newton's step, and for classes a few conjugate ones that reuse its curvature.
    fn descend(&self, normal: &Cholesky, coefficients: &mut Mat<f64>, state: &mut State) {
        let mut previous: Option<(Mat<f64>, f64)> = None;
        for _ in 0..if self.rows.free_outputs() > 1.0 { CONJUGATE_STEPS } else { 1 } {
            let mut gradient = product(self.terms.transpose(), state.residuals.transpose());
            for output in 0..gradient.ncols() {
                let each = gradient.col_as_slice_mut(output).iter_mut().zip(self.penalties);
                for ((slope, penalty), value) in each.zip(coefficients.col_as_slice(output)) {
                    *slope -= penalty * value;
                }
            }
            let mut direction = gradient.clone();
            normal.solve(direction.as_mut());
            if self.rows.loss == Loss::Squares {
                *coefficients = moved(coefficients, 1.0, &direction);
                *state = self.state(coefficients.as_ref());
                return;
            }
            let promise = inner(&gradient, &direction);
            if let Some((last, promised)) = &previous {
                direction = moved(&direction, promise / promised, last);
            }
            let mut length = inner(&gradient, &direction) / self.bend(&direction, state);
            let mut lengths = (0..6).map(|_| {
                let trial = moved(coefficients, length, &direction);
                length /= 3.0;
                (self.state(trial.as_ref()), trial)
            });
            let Some(better) = lengths.find(|(trial, _)| trial.deviance < state.deviance) else {
                return;
            };
            let gain = state.deviance - better.0.deviance;
            ((*state, *coefficients), previous) = (better, Some((direction, promise)));
            if gain < LEAST_GAIN {
                return;
            }
        }
    }

    /// The second derivative of a classifier's penalised loss along a direction.
    fn bend(&self, direction: &Mat<f64>, state: &State) -> f64 {
        let changes = product(direction.transpose(), self.terms.transpose());
        let of_row = |row: usize| {
            let targets = self.rows.targets.col_as_slice(row).iter();
            let probabilities = targets.zip(state.residuals.col_as_slice(row)).map(|(a, b)| a - b);
            let [mean, square] = probabilities
                .zip(changes.col_as_slice(row))
                .fold([0.0; 2], |[mean, square], (p, change)| {
                    [mean + p * change, square + p * change * change]
                });
            square - mean * mean
        };
        let penalised = direction.row_iter().zip(self.penalties);
        (0..self.rows.len()).map(of_row).sum::<f64>()
            + penalised.map(|(row, penalty)| penalty * row.squared_norm_l2()).sum::<f64>()
    }
}

/// On this thread, since a review is too short to share.
pub(super) fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    set_product(result.as_mut(), left, right);
    result
}

/// The lower half of `XᵀX`.
pub(super) fn lower_gram(terms: MatRef<'_, f64>) -> Mat<f64> {
    let mut gram = Mat::zeros(terms.ncols(), terms.ncols());
    add_gram(gram.as_mut(), terms);
    gram
}

fn weigh(loss: Loss, terms: &Mat<f64>, roots: &[f64]) -> Option<Mat<f64>> {
    let mut weighted =
        (loss == Loss::CrossEntropy).then(|| Mat::zeros(terms.nrows(), terms.ncols()))?;
    (0..terms.ncols())
        .for_each(|at| weighted.col_as_slice_mut(at).copy_from_slice(terms.col_as_slice(at)));
    scale_rows(&mut weighted, roots);
    Some(weighted)
}

fn scale_rows(terms: &mut Mat<f64>, factors: &[f64]) {
    for column in 0..terms.ncols() {
        terms
            .col_as_slice_mut(column)
            .iter_mut()
            .zip(factors)
            .for_each(|(term, factor)| *term *= factor);
    }
}

fn moved(from: &Mat<f64>, length: f64, direction: &Mat<f64>) -> Mat<f64> {
    Mat::from_fn(from.nrows(), from.ncols(), |row, at| {
        from[(row, at)] + length * direction[(row, at)]
    })
}

fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    (0..a.ncols()).map(|column| dot(a.col_as_slice(column), b.col_as_slice(column))).sum()
}
