//! The low-level classifier whose classes are centres among the outputs.

use faer::{Mat, MatRef};
use fcm_core::activation::Sigmoid;
use fcm_core::{Activation, Named};
use fcm_data::model::{Dataset, Estimator, ModelNames, Predictor, Shape};
use fcm_data::{Result, Samples, Scaler, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::layer::Layer;
use crate::network::{InnerMap, Network, columns, concepts};
use crate::support::{by_blocks, scaled, unit_scaler};

/// The low-level classifier of the FCM survey's clustering approach, built from its description.
///
/// Held features drive an output for each class through one sigmoid step. Least squares fits a value y to
/// each class's indicator, and the output is σ(4y − 2). A class's centre is its mean output in training,
/// and the nearest centre wins. So a class that lies between others can win, though its own output is
/// never the most active.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClusterCentres {
    /// The factor on the standardised features' squared weights, beside the mean squared error; 0.0001 by default.
    #[schemars(range(min = 1e-10, max = 1e12))]
    pub penalty: f64,
}

/// A fitted [`ClusterCentres`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClusterCentresModel {
    scaler: Scaler,
    layer: Layer,
    centres: Samples,
}

impl Default for ClusterCentres {
    fn default() -> Self {
        Self { penalty: 1e-4 }
    }
}

impl Estimator for ClusterCentres {
    type Model = ClusterCentresModel;

    fn fit(&self, data: &Dataset) -> Result<ClusterCentresModel> {
        let (labels, classes) = (data.labels_for("cluster-centres")?, data.output_names().len());
        params::check(self)?;
        // A concept can only be held within the sigmoid's range.
        let scaler = unit_scaler(data.features());
        let rows = scaled(&scaler, data.features().view());
        let layer = Layer::ridge(rows.as_ref(), data.outputs().view(), self.penalty)?;
        let layer = layer.rescaled(4.0, -2.0);
        let (outputs, mut counts) = (outputs(&layer, rows.as_ref()), vec![0.0; classes]);
        labels.iter().for_each(|&label| counts[label] += 1.0);
        let mut centres = Samples::zeros(classes, classes);
        for (row, &label) in labels.iter().enumerate() {
            let centre = centres.row_mut(label).iter_mut().enumerate();
            centre.for_each(|(at, mean)| *mean += outputs[(row, at)] / counts[label]);
        }
        Ok(ClusterCentresModel { scaler, layer, centres })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.penalty, 0.01, 1.0].map(|penalty| Self { penalty }).into()
    }
}

impl ClusterCentresModel {
    /// Each class's mean outputs in training.
    pub fn centres(&self) -> &Samples {
        &self.centres
    }

    /// The map of the features and then the outputs. The centres are no part of it.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        let Layer { weights, biases } = &self.layer;
        let (width, size) = (weights.len(), weights.len() + biases.len());
        let weight = |from: usize, to: usize| match from < width && to >= width {
            true => weights.row(from)[to - width],
            false => 0.0,
        };
        let mut network =
            Network::new(Samples::from_fn(size, size, weight), Named::new("sigmoid"), 1.0, 1);
        network.biases[width..].copy_from_slice(biases);
        let concepts = concepts(names.features.iter().chain(&names.classes), &[&self.scaler]);
        Ok(InnerMap { clamps_features: true, ..network.export(concepts)? })
    }
}

impl Predictor for ClusterCentresModel {
    fn shape(&self) -> Option<Shape> {
        let shape = self.layer.shape(self.scaler.width())?;
        (self.centres.shape() == [shape.outputs; 2]).then_some(shape)
    }

    /// Minus the distance to each centre.
    fn scores(&self, features: &Samples) -> Samples {
        by_blocks(features, self.centres.len(), |rows| {
            let outputs = outputs(&self.layer, scaled(&self.scaler, rows).as_ref());
            Mat::from_fn(rows.nrows(), self.centres.len(), |row, class| {
                let centre = self.centres.row(class).iter().enumerate();
                -centre.map(|(at, mean)| (outputs[(row, at)] - mean).powi(2)).sum::<f64>().sqrt()
            })
        })
    }
}

fn outputs(layer: &Layer, rows: MatRef<'_, f64>) -> Mat<f64> {
    let mut outputs = layer.raw(rows);
    columns(outputs.as_mut()).for_each(|column| Sigmoid::new(1.0).apply(column));
    outputs
}
