use faer::{Mat, MatRef};
use fcm_core::Activation;
use fcm_core::activation::GeneralisedSigmoid;
use fcm_data::model::{Dataset, Estimator, ModelNames, Predictor, Shape};
use fcm_data::numeric::{RidgeSolver, product};
use fcm_data::observer::{Watch, unwatched};
use fcm_data::{Bounds, Result, Samples, Scaler, params, spread_indices};
use fcm_learn::gradient::LossFunction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inner::{self, Inner};
use crate::network::{InnerMap, Network, concepts};
use crate::support::{by_blocks, minimise, scaled, start};

/// Features and targets have this standard deviation as activations, so that nearly all lie in ±0.8.
const SPREAD: f64 = 0.2;
/// Three numbers for each concept need no more rows than this.
const MOST_ROWS: usize = 5000;
const SHARED: GeneralisedSigmoid =
    GeneralisedSigmoid { lambda: 1.0, offset: 0.0, skew: 1.0, lower: -1.0 };

/// A long-term cognitive network, as a regressor. It is built from published descriptions alone.
///
/// Features and targets are concepts of one map, whose weights stay as they are. It runs from each
/// row's features, and backpropagation fits each concept's generalised sigmoid so that the targets'
/// last states match. At most 5,000 rows, evenly spread, take part in that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ltcn {
    /// The weights: an expert's map of features and targets, or else each concept's regression on the
    /// features.
    pub inner: Inner,
    /// The map's steps; 3 by default.
    #[schemars(range(min = 1, max = 50))]
    pub steps: usize,
    /// The share of each step that does not come from the row; 0.8 by default.
    #[schemars(range(min = 0.1, max = 1))]
    pub phi: f64,
    /// The steps of L-BFGS; 150 by default.
    pub iterations: usize,
}

/// A fitted [`Ltcn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LtcnModel {
    features: Scaler,
    targets: Scaler,
    network: Network,
    /// Each concept's `[ln lambda, offset, ln skew]`, end to end.
    shapes: Vec<f64>,
}

struct SquaredError<'a> {
    network: &'a Network,
    start: Mat<f64>,
    wanted: Mat<f64>,
}

impl Default for Ltcn {
    fn default() -> Self {
        Self { inner: Inner::Estimated, steps: 3, phi: 0.8, iterations: 150 }
    }
}

impl Estimator for Ltcn {
    type Model = LtcnModel;

    fn fit(&self, data: &Dataset) -> Result<LtcnModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<LtcnModel> {
        let values = data.values_for("ltcn")?;
        params::check(self)?;
        let features = Scaler::standard(data.features(), SPREAD);
        let targets = Scaler::standard(values, SPREAD * self.phi);
        let (width, size) = (features.width(), features.width() + targets.width());
        let rows = spread_indices(data.rows(), MOST_ROWS);
        let start = start(&features, data.features().pick(&rows).view(), size, 0.0);
        let wanted = scaled(&targets, values.pick(&rows).view());
        let weights = match &self.inner {
            Inner::Expert(map) => {
                inner::expert(map, &[data.feature_names(), data.target_names()].concat())?
            }
            _ => estimate(start.subcols(0, width), wanted.as_ref())?,
        };
        let weights = Samples::from_view(weights.as_ref());
        let network = Network::new(weights, SHARED.named(), self.phi, self.steps);

        // Features begin flat, and so keep only their start's share. The targets' slope undoes that.
        let kept = if self.steps == 1 { 1.0 } else { (1.0 - self.phi).max(0.1) };
        let slope = |at: usize| if at < width { 0.05_f64 } else { 2.0 / (self.phi * kept) };
        let first: Vec<_> = (0..size).flat_map(|at| [slope(at).ln(), 0.0, 0.0]).collect();
        let bounds = [(-7.0, 7.0), (-10.0, 10.0), (-3.0, 3.0)]
            .map(|(low, high)| Bounds::new(low, high).unwrap_or(Bounds::FREE));
        let mut loss = SquaredError { network: &network, start, wanted };
        let shapes = minimise(&mut loss, &first, &bounds.repeat(size), self.iterations, watch)?;
        Ok(LtcnModel { features, targets, network, shapes })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.steps, 1, 2, 5].map(|steps| Self { steps, ..self.clone() }).into()
    }
}

impl LtcnModel {
    /// The map of the features and then the targets, which start at their means.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        let mut concepts =
            concepts(names.features.iter().chain(&names.targets), &[&self.features, &self.targets]);
        for (concept, shape) in concepts.iter_mut().zip(shapes(&self.shapes)) {
            concept.activation = shape.named().parameters;
            concept.activation.remove("lower");
        }
        self.network.export(concepts)
    }
}

impl Predictor for LtcnModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.features.width(), self.targets.width());
        let size = self.network.size()?;
        (size == features + outputs && self.shapes.len() == 3 * size)
            .then_some(Shape { features, outputs })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let (shapes, width): (Vec<_>, _) = (shapes(&self.shapes).collect(), self.features.width());
        self.targets.unscaled(by_blocks(features, self.targets.width(), |rows| {
            let last =
                run(&self.network, &shapes, &start(&self.features, rows, shapes.len(), 0.0)).0;
            last.subcols(width, shapes.len() - width).to_owned()
        }))
    }
}

impl LossFunction for SquaredError<'_> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let (shapes, [rows, outputs]): (Vec<_>, _) =
            (shapes(point).collect(), [self.wanted.nrows(), self.wanted.ncols()]);
        let (last, raws) = run(self.network, &shapes, &self.start);
        let (first_output, count) = (shapes.len() - outputs, (rows * outputs) as f64);
        let residuals = last.subcols(first_output, outputs) - &self.wanted;
        let mut deltas = Mat::from_fn(rows, shapes.len(), |row, at| {
            at.checked_sub(first_output).map_or(0.0, |at| 2.0 * residuals[(row, at)] / count)
        });
        gradient.fill(0.0);
        for raw in raws.iter().rev() {
            deltas *= faer::Scale(self.network.phi);
            for (at, (shape, sums)) in shapes.iter().zip(gradient.chunks_mut(3)).enumerate() {
                let slopes = shape.pull_back(raw.col_as_slice(at), deltas.col_as_slice_mut(at));
                sums.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
            }
            deltas = product(deltas.as_ref(), self.network.weights.view().transpose());
        }
        residuals.squared_norm_l2() / count
    }
}

/// The last state, and the raw inputs of each step.
fn run(
    network: &Network,
    shapes: &[GeneralisedSigmoid],
    start: &Mat<f64>,
) -> (Mat<f64>, Vec<Mat<f64>>) {
    let (mut state, mut raws) = (start.clone(), vec![start.clone(); network.steps]);
    for raw in &mut raws {
        network.raw(state.as_ref(), raw.as_mut());
        state.copy_from(&*raw);
        for (at, shape) in shapes.iter().enumerate() {
            let column = state.col_as_slice_mut(at);
            shape.apply(column);
            column
                .iter_mut()
                .zip(start.col_as_slice(at))
                .for_each(|(state, start)| *state += (1.0 - network.phi) * (start - *state));
        }
    }
    (state, raws)
}

fn shapes(point: &[f64]) -> impl Iterator<Item = GeneralisedSigmoid> {
    point.chunks(3).map(|shape| SHARED.with_logarithms([shape[0], shape[1], shape[2]]))
}

/// Each feature hears itself, which lets its activation bend it, and the others by Eq. 23.
fn estimate(features: MatRef<'_, f64>, targets: MatRef<'_, f64>) -> Result<Mat<f64>> {
    let (width, share) = (features.ncols(), faer::Scale((features.nrows() as f64).recip()));
    let (covariance, cross) = (
        product(features.transpose(), features) * share,
        product(features.transpose(), targets) * share,
    );
    let between = inner::regressions(&covariance, SPREAD * SPREAD)?;
    let outer =
        RidgeSolver::new(covariance.as_ref(), 1e-3 * SPREAD * SPREAD)?.solve(cross.as_ref());
    let size = width + targets.ncols();
    Ok(Mat::from_fn(size, size, |from, to| match (from < width, to < width) {
        (true, true) => f64::from(from == to).midpoint(between[(from, to)]),
        (true, false) => outer[(from, to - width)],
        (false, _) => 0.0,
    }))
}

#[test]
fn the_gradient_is_exact() {
    let noise = |rows, columns| Mat::from_fn(rows, columns, |i, j| ((7 * i + 3 * j) as f64).sin());
    let weights = Samples::from_view(noise(4, 4).as_ref());
    let network = Network::new(weights, SHARED.named(), 0.8, 3);
    let point = (0..12).map(|at| 0.5 * f64::from(at).cos()).collect();
    crate::support::assert_gradient(
        &mut SquaredError { network: &network, start: noise(6, 4), wanted: noise(6, 2) },
        point,
    );
}
