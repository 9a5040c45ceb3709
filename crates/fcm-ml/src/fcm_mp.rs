use faer::{Mat, Scale};
use fcm_core::Activation;
use fcm_core::activation::Sigmoid;
use fcm_data::model::{Dataset, Estimator, ModelNames, Predictor, Shape};
use fcm_data::numeric::{product, pseudoinverse};
use fcm_data::{Result, Samples, Scaler, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inner::{self, Inner};
use crate::network::{InnerMap, MAX_STEPS, Network, concepts};
use crate::support::{by_blocks, check_range, refused, scaled};

/// FCM-MP, the regressor of the FCM survey's Eqs. 21 and 22. A map of the features runs for some steps,
/// and a pseudoinverse links its last state to sigmoid outputs. Those weights are then brought within
/// ±1, and the outputs' slopes make up for it.
///
/// Unlike in the `fcm-mp` package, the slope and offset also enter the inverse, and a target at an end
/// of its range gives no NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FcmMp {
    /// The weights: an expert's, or else pairwise slopes with a zero diagonal, over the largest.
    pub inner: Inner,
    /// The map's steps; 10 by default.
    #[schemars(range(min = 0, max = MAX_STEPS))]
    pub steps: usize,
    /// The share of each step that does not come from the row; 0.8 by default. At 1, every row would
    /// reach the same state.
    #[schemars(range(min = 0, max = 0.999))]
    pub phi: f64,
    /// The slope of every concept's sigmoid; 1 by default.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub slope: f64,
    /// The raw input at that sigmoid's middle; 0 by default.
    pub offset: f64,
    /// Whether features and targets are scaled from 0.1 to 0.9, as by default. If not, the targets must
    /// lie from 0 to 1.
    pub scales: bool,
}

/// A fitted [`FcmMp`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FcmMpModel {
    features: Scaler,
    targets: Scaler,
    network: Network,
    outer: Samples,
    /// Each output's `[slope, offset]`.
    shapes: Vec<[f64; 2]>,
    /// Each concept's mean `[start, last state]` in training.
    means: Vec<[f64; 2]>,
}

impl Default for FcmMp {
    fn default() -> Self {
        Self { inner: Inner::Estimated, steps: 10, phi: 0.8, slope: 1.0, offset: 0.0, scales: true }
    }
}

impl Estimator for FcmMp {
    type Model = FcmMpModel;

    fn fit(&self, data: &Dataset) -> Result<FcmMpModel> {
        let values = data.values_for("fcm-mp")?;
        params::check(self)?;
        let sigmoid = Sigmoid { lambda: self.slope, offset: self.offset };
        sigmoid.check().map_err(refused)?;
        let [features, targets] = [data.features(), values].map(|samples| match self.scales {
            true => Scaler::min_max(samples, [0.1, 0.9]),
            false => Scaler::identity(samples.width()),
        });
        let weights = Samples::from_view(self.inner_weights(data, &features)?.as_ref());
        let network = Network::new(weights, sigmoid.named(), self.phi, self.steps);
        let start = scaled(&features, data.features().view());
        let last = network.advance(start.as_ref(), self.steps);

        let mut raws = targets.scaled(values);
        raws.values()
            .iter()
            .try_for_each(|&target| check_range("an unscaled target", target, [0.0, 1.0]))?;
        raws.values_mut().iter_mut().for_each(|target| *target = target.clamp(1e-3, 1.0 - 1e-3));
        sigmoid.inverse(raws.values_mut());
        let outer = pseudoinverse(last.as_ref(), raws.view(), 1e-13)?;
        let largest = outer.norm_max().max(1.0);
        let mean = |all: &Mat<f64>, at: usize| all.col(at).sum() / all.nrows() as f64;
        Ok(FcmMpModel {
            outer: Samples::from_fn(outer.nrows(), outer.ncols(), |i, j| outer[(i, j)] / largest),
            shapes: vec![[self.slope * largest, self.offset / largest]; values.width()],
            means: (0..features.width()).map(|at| [mean(&start, at), mean(&last, at)]).collect(),
            features,
            targets,
            network,
        })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.phi, 0.2, 0.5, 0.95].map(|phi| Self { phi, ..self.clone() }).into()
    }
}

impl FcmMp {
    fn inner_weights(&self, data: &Dataset, scaler: &Scaler) -> Result<Mat<f64>> {
        if let Inner::Expert(map) = &self.inner {
            return inner::expert(map, data.feature_names());
        }
        let mut slopes = inner::pairwise(&inner::covariance(data.features(), scaler));
        slopes.diagonal_mut().fill(0.0);
        let largest = slopes.norm_max().max(f64::MIN_POSITIVE);
        Ok(slopes * Scale(largest.recip()))
    }
}

impl FcmMpModel {
    /// The weights between the features, with a row for each cause.
    pub fn inner_weights(&self) -> &Samples {
        &self.network.weights
    }

    /// The weights from the features to the outputs, and each output's `[slope, offset]`.
    pub fn outer_weights(&self) -> (&Samples, &[[f64; 2]]) {
        (&self.outer, &self.shapes)
    }

    /// For each outer weight, `1 - |weight| * the feature's mean`. The higher, the safer to remove.
    pub fn removal_scores(&self) -> Samples {
        Samples::from_fn(self.outer.len(), self.outer.width(), |i, j| {
            1.0 - self.outer.row(i)[j].abs() * self.means[i][0]
        })
    }

    /// Sets an outer weight to 0, and moves its mean effect into the output's offset. Like indexing, it
    /// panics if there is no such weight.
    pub fn remove(&mut self, feature: usize, output: usize) {
        let at = feature * self.shapes.len() + output;
        self.shapes[output][1] -=
            std::mem::take(&mut self.outer.values_mut()[at]) * self.means[feature][1];
    }

    /// The map of the features.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        self.network.export(concepts(&names.features, &[&self.features]))
    }
}

impl Predictor for FcmMpModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.network.size()?, self.shapes.len());
        let is_consistent = self.outer.shape() == [features, outputs]
            && self.features.width() == features
            && self.targets.width() == outputs
            && self.means.len() == features;
        is_consistent.then_some(Shape { features, outputs })
    }

    fn scores(&self, features: &Samples) -> Samples {
        self.targets.unscaled(by_blocks(features, self.shapes.len(), |rows| {
            let last =
                self.network.advance(scaled(&self.features, rows).as_ref(), self.network.steps);
            let mut outputs = product(last.as_ref(), self.outer.view());
            for (at, &[lambda, offset]) in self.shapes.iter().enumerate() {
                Sigmoid { lambda, offset }.apply(outputs.col_as_slice_mut(at));
            }
            outputs
        }))
    }
}
