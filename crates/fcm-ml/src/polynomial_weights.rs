//! A map of one step whose weights depend on the features.

use faer::{Mat, MatRef};
use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::numeric::{PenaltySearch, gram, product, solve_ridge};
use fcm_data::observer::{Watch, part, report, step, unwatched};
use fcm_data::{Result, Samples, Scaler, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::{BLOCK, by_blocks, check_size, start};

/// The greatest comes first, and so wins a tie.
const PENALTIES: [f64; 8] = [1e3, 100.0, 10.0, 1.0, 0.1, 1e-2, 1e-3, LEAST_PENALTY];
const LEAST_PENALTY: f64 = 1e-4;
/// Folds are held out in turn, until they have had so many rows.
const VALIDATED_ROWS: usize = 500;
const FOLDS: usize = 5;
const MOST_UNKNOWNS: usize = 6000;
const MOST_COEFFICIENTS: usize = 10_000_000;

/// One step from the features to the outputs, where each weight is a polynomial of degree 1 in the
/// features. It is after the fuzzy cognitive network with functional weights, but has none of its
/// adaptation toward equilibria: the polynomials are fitted at once.
///
/// That is ridge regression on the standardised features, cut off at ±4, and their pairwise products.
/// With fewer rows than such terms it is solved in the space of the rows. One of the two counts must be at
/// most 6,000.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PolynomialWeights {
    /// The factor on the products' squared coefficients, beside the mean squared error; the other terms
    /// take a thousandth of it, and at least 0.0001. By default it is chosen on held-out training rows.
    #[schemars(range(min = 1e-4, max = 1e12))]
    #[serde(serialize_with = "params::optional_number")]
    pub penalty: Option<f64>,
}

/// A fitted [`PolynomialWeights`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolynomialWeightsModel {
    scaler: Scaler,
    targets: Scaler,
    /// For each output, the polynomial of each feature's weight as a row, and last the bias. Each product
    /// stands once, above the diagonal.
    polynomials: Vec<Samples>,
}

/// Scaled rows. The inputs end in a column of ones, so that every term is the product of two inputs.
struct Rows {
    inputs: Samples,
    targets: Samples,
}

/// What a ridge needs of some rows, whatever its penalty.
enum System<'a> {
    /// The mean products of the terms and the targets with each other.
    Terms { moments: Mat<f64>, width: usize },
    /// The rows' inner products, over the terms of degree 2 and over the others.
    Kernels { quadratic: Mat<f64>, linear: Mat<f64>, rows: &'a Rows },
}

impl Estimator for PolynomialWeights {
    type Model = PolynomialWeightsModel;

    fn fit(&self, data: &Dataset) -> Result<PolynomialWeightsModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<PolynomialWeightsModel> {
        params::check(self)?;
        let (width, outputs) = (data.features().width() + 1, data.outputs());
        let coefficients = width * width * outputs.width();
        check_size("coefficients of polynomial weights", coefficients, MOST_COEFFICIENTS)?;
        let unknowns = data.rows().min(term_count(width));
        check_size("rows or pairs of features, whichever are fewer", unknowns, MOST_UNKNOWNS)?;
        let scaler = Scaler::standard(data.features(), 1.0).within([-4.0, 4.0]);
        let targets = Scaler::standard(&outputs, 1.0);
        // The classes' indicators keep one unit, so that a rare class does not decide the penalty.
        let targets =
            if data.labels().is_some() { Scaler::identity(outputs.width()) } else { targets };
        let inputs =
            Samples::from_view(start(&scaler, data.features().view(), width, 1.0).as_ref());
        let rows = Rows { inputs, targets: targets.scaled(&outputs) };
        let penalty = match self.penalty {
            Some(penalty) => penalty,
            None => rows.best_penalty(data, &mut part(watch, 0.0..0.7))?,
        };
        let polynomials = System::of(&rows, &mut part(watch, 0.7..1.0))?.solve(penalty)?;
        Ok(PolynomialWeightsModel { scaler, targets, polynomials })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.penalty, Some(LEAST_PENALTY), Some(0.01), Some(1.0)]
            .map(|penalty| Self { penalty })
            .into()
    }
}

impl Predictor for PolynomialWeightsModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.scaler.width(), self.polynomials.len());
        let is_consistent = outputs > 0
            && self.targets.width() == outputs
            && self.polynomials.iter().all(|output| output.shape() == [features + 1; 2]);
        is_consistent.then_some(Shape { features, outputs })
    }

    fn scores(&self, features: &Samples) -> Samples {
        self.targets.unscaled(by_blocks(features, self.polynomials.len(), |rows| {
            outputs(&self.polynomials, start(&self.scaler, rows, rows.ncols() + 1, 1.0).as_ref())
        }))
    }
}

impl Rows {
    fn pick(&self, rows: &[usize]) -> Self {
        Self { inputs: self.inputs.pick(rows), targets: self.targets.pick(rows) }
    }

    /// The penalty of least squared error on held-out folds of `data`, whose rows these are.
    fn best_penalty(&self, data: &Dataset, watch: Watch<'_>) -> Result<f64> {
        let (folds, mut errors) = (data.folds(FOLDS), [0.0; PENALTIES.len()]);
        let count = (VALIDATED_ROWS * FOLDS).div_ceil(data.rows()).min(folds.count());
        for fold in (0..count).filter(|_| folds.count() > 1) {
            // Of blocks in time, the latest come first.
            let (training, test) = folds.split(folds.count() - 1 - fold);
            let (training, test) = (self.pick(&training), self.pick(&test));
            let watch = &mut step(watch, fold, count);
            let system = System::of(&training, &mut part(watch, 0.0..0.5))?;
            for (at, &penalty) in PENALTIES.iter().enumerate() {
                let predicted = outputs(&system.solve(penalty)?, test.inputs.view());
                errors[at] += (predicted - test.targets.view()).squared_norm_l2();
                report(watch, 0.5_f64.midpoint(0.5 + (at + 1) as f64 / PENALTIES.len() as f64))?;
            }
        }
        Ok(PENALTIES[PenaltySearch::over(&PENALTIES, &|at| errors[at]).best().unwrap_or(0)])
    }
}

impl<'a> System<'a> {
    fn of(rows: &'a Rows, watch: Watch<'_>) -> Result<Self> {
        report(watch, 0.0)?;
        match rows.inputs.len() < term_count(rows.inputs.width()) {
            true => Ok(Self::kernels(rows)),
            false => Self::terms(rows, watch),
        }
    }

    fn terms(rows: &Rows, watch: Watch<'_>) -> Result<Self> {
        let ([count, width], outputs) = (rows.inputs.shape(), rows.targets.width());
        let pairs: Vec<_> = pairs(width).collect();
        let mut moments = Mat::<f64>::zeros(pairs.len() + outputs, pairs.len() + outputs);
        for first in (0..count).step_by(4 * BLOCK) {
            let cell = |row: usize, at: usize| match (rows.inputs.row(first + row), pairs.get(at)) {
                (inputs, Some(&(i, j))) => inputs[i] * inputs[j],
                (_, None) => rows.targets.row(first + row)[at - pairs.len()],
            };
            let block = Mat::from_fn((count - first).min(4 * BLOCK), moments.ncols(), cell);
            moments += gram(block.as_ref());
            report(watch, (first + block.nrows()) as f64 / count as f64)?;
        }
        moments *= faer::Scale((count as f64).recip());
        Ok(Self::Terms { moments, width })
    }

    fn kernels(rows: &'a Rows) -> Self {
        let [count, width] = rows.inputs.shape();
        let features = rows.inputs.view().subcols(0, width - 1);
        let squares = Mat::from_fn(width - 1, count, |at, row| features[(row, at)].powi(2));
        let (mut linear, mut quadratic) = (gram(features.transpose()), gram(squares.as_ref()));
        // The square of an inner product has each pair of features twice, and each feature's square once.
        faer::zip!(&mut quadratic, &mut linear).for_each(|faer::unzip!(quadratic, linear)| {
            (*quadratic, *linear) = (quadratic.midpoint(*linear * *linear), *linear + 1.0);
        });
        Self::Kernels { quadratic, linear, rows }
    }

    fn solve(&self, penalty: f64) -> Result<Vec<Samples>> {
        let linear_penalty = (penalty / 1000.0).max(LEAST_PENALTY);
        let penalty_of =
            |j: usize, width: usize| if j + 1 < width { penalty } else { linear_penalty };
        match self {
            Self::Terms { moments, width } => {
                let (width, terms) = (*width, term_count(*width));
                let (gram, cross) = moments.subrows(0, terms).split_at_col(terms);
                let mut gram = gram.to_owned();
                pairs(width)
                    .enumerate()
                    .for_each(|(at, (_, j))| gram[(at, at)] += penalty_of(j, width));
                let solved = solve_ridge(gram.as_ref(), cross, 0.0, 0)?;
                let polynomial =
                    |output: usize| upper(width, |i, j| solved[(term_count(j) + i, output)]);
                Ok((0..cross.ncols()).map(polynomial).collect())
            }
            Self::Kernels { quadratic, linear, rows } => {
                let ([count, width], inputs) = (rows.inputs.shape(), rows.inputs.view());
                let kernel = Mat::from_fn(count, count, |i, j| {
                    quadratic[(i, j)] / penalty + linear[(i, j)] / linear_penalty
                });
                let duals = solve_ridge(kernel.as_ref(), rows.targets.view(), count as f64, count)?;
                let polynomial = |output: usize| {
                    let weighted = Mat::from_fn(count, width, |row, at| {
                        duals[(row, output)] * inputs[(row, at)]
                    });
                    let sums = product(inputs.transpose(), weighted.as_ref());
                    upper(width, |i, j| sums[(i, j)] / penalty_of(j, width))
                };
                Ok((0..duals.ncols()).map(polynomial).collect())
            }
        }
    }
}

/// Each output is the inputs times their weights, which are the inputs times its polynomials.
fn outputs(polynomials: &[Samples], inputs: MatRef<'_, f64>) -> Mat<f64> {
    let (inputs, mut outputs) = (inputs.to_owned(), Mat::zeros(inputs.nrows(), polynomials.len()));
    for (output, polynomials) in polynomials.iter().enumerate() {
        let weights = product(inputs.as_ref(), polynomials.view().transpose());
        for at in 0..inputs.ncols() {
            let terms = weights.col_as_slice(at).iter().zip(inputs.col_as_slice(at));
            let sums = outputs.col_as_slice_mut(output).iter_mut().zip(terms);
            sums.for_each(|(sum, (weight, input))| *sum += weight * input);
        }
    }
    outputs
}

/// The two inputs of each term. That of `(i, j)` stands at `term_count(j) + i`.
fn pairs(width: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..width).flat_map(|j| (0..=j).map(move |i| (i, j)))
}

fn term_count(width: usize) -> usize {
    width * (width + 1) / 2
}

fn upper(width: usize, cell: impl Fn(usize, usize) -> f64) -> Samples {
    Samples::from_fn(width, width, |i, j| if i <= j { cell(i, j) } else { 0.0 })
}

#[test]
fn both_spaces_give_the_same_polynomials() {
    let mut random = fcm_data::Random::new(1);
    let inputs = Samples::from_fn(12, 5, |_, at| if at < 4 { random.normal() } else { 1.0 });
    let rows = Rows { inputs, targets: Samples::from_fn(12, 2, |_, _| random.normal()) };
    for penalty in [1e-3, 10.0] {
        let [by_terms, by_rows] =
            [System::terms(&rows, unwatched()).unwrap(), System::kernels(&rows)]
                .map(|system| system.solve(penalty).unwrap());
        for (a, b) in by_terms.iter().zip(&by_rows) {
            assert!(a.view().norm_max() > 0.01 && (a.view() - b.view()).norm_max() < 1e-8);
        }
    }
}
