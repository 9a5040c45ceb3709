use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::{Result, Samples, Scaler, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Gives a row the class whose mean is nearest.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NearestCentroid {
    /// The power of the distance: 1 is Manhattan's, and 2 Euclid's.
    #[schemars(range(min = 1, max = 10))]
    pub power: f64,
}

/// What [`NearestCentroid`] learns.
#[derive(Debug, Serialize, Deserialize)]
pub struct Centroids {
    power: f64,
    scaler: Scaler,
    /// Each class's mean, or none if the training rows lack that class.
    means: Vec<Option<Vec<f64>>>,
}

impl Estimator for NearestCentroid {
    type Model = Centroids;

    fn fit(&self, data: &Dataset) -> Result<Centroids> {
        params::check(self)?;
        let labels = data.labels_for("nearest-centroid")?;
        let scaler = Scaler::standard(data.features(), 1.0);
        let scaled = scaler.scaled(data.features());
        let mean = |class| {
            let members = scaled.rows().zip(labels).filter(|&(_, &label)| label == class);
            let rows: Vec<_> = members.map(|(row, _)| row).collect();
            Samples::from_rows(&rows).ok().map(|rows| rows.means())
        };
        let means = (0..data.output_names().len()).map(mean).collect();
        Ok(Centroids { power: self.power, scaler, means })
    }
}

impl Predictor for Centroids {
    fn shape(&self) -> Option<Shape> {
        let features = self.scaler.width();
        let parts_fit = self.means.iter().flatten().all(|mean| mean.len() == features);
        parts_fit.then_some(Shape { features, outputs: self.means.len() })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let scaled = self.scaler.scaled(features);
        Samples::from_fn(scaled.len(), self.means.len(), |row, class| {
            let Some(mean) = &self.means[class] else { return f64::MIN };
            let gaps = scaled.row(row).iter().zip(mean).map(|(value, mean)| (value - mean).abs());
            -gaps.map(|gap| gap.powf(self.power)).sum::<f64>()
        })
    }
}
