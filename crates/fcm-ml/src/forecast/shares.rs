//! How much each forecaster counts in a blend.

use fcm_data::Samples;

use super::rolling::Origins;
use super::screen::is_intermittent;
use super::{
    AnyForecaster, Autoregression, Intermittent, LastValue, SeasonalNaive, Smoothing, Theta,
};

/// A smaller share is dropped.
const LEAST_SHARE: f64 = 0.03;

/// A row for each forecaster, with its share in each column.
///
/// Shares start from a prior, and follow a power of the errors in validation. The power grows with the
/// horizons that validation spans: a few say little, and many may give one forecaster all.
pub(super) fn shares(origins: &Origins<'_>, validated: &[(&AnyForecaster, &Samples)]) -> Samples {
    let horizons = origins.span() as f64 / origins.horizon as f64;
    let power = (horizons.powf(0.7) * (origins.span() as f64 / 30.0).powf(0.3)).max(1.0);
    let mut shares = Samples::zeros(validated.len(), origins.series.width());
    for column in 0..origins.series.width() {
        // Absolute errors resist outliers, but where demand is rare they would reward a forecast of 0.
        let is_rare = is_intermittent(origins.series.column(column));
        let error = |(_, forecasts): &(_, &Samples)| {
            let sizes = origins.outcomes(forecasts, column).map(|outcome| outcome.error.abs());
            if is_rare { sizes.map(|size| size * size).sum() } else { sizes.sum::<f64>() }
        };
        let errors: Vec<_> = validated.iter().map(error).collect();
        let least = errors.iter().copied().fold(f64::MAX, f64::min);
        let weight = |((forecaster, _), error): (&(&AnyForecaster, _), &f64)| {
            prior(forecaster) * if *error > least { (least / error).powf(power) } else { 1.0 }
        };
        let mut weights: Vec<_> = validated.iter().zip(&errors).map(weight).collect();
        let least = LEAST_SHARE * weights.iter().sum::<f64>();
        weights.iter_mut().filter(|weight| **weight < least).for_each(|weight| *weight = 0.0);
        let total: f64 = weights.iter().sum();
        shares.rows_mut().zip(weights).for_each(|(row, weight)| row[column] = weight / total);
    }
    shares
}

/// What a forecaster counts before any evidence. Those whose settings validation chose look better
/// there than they are.
fn prior(forecaster: &AnyForecaster) -> f64 {
    let priors = [
        (forecaster.is::<Smoothing>(), 1.0),
        (forecaster.is::<Theta>(), 0.5),
        (forecaster.is::<Intermittent>(), 1.0),
        (forecaster.is::<Autoregression>(), 0.3),
        (forecaster.is::<SeasonalNaive>(), 0.2),
        (forecaster.is::<LastValue>(), 0.1),
    ];
    priors.into_iter().find(|(is_it, _)| *is_it).map_or(0.4, |(_, prior)| prior)
}

/// Adds a forecaster's rows of forecasts to the blend's, by its share in each column.
pub(super) fn add_share(blend: &mut Samples, forecasts: &Samples, shares: &[f64]) {
    let terms = forecasts.values().iter().zip(shares.iter().cycle());
    blend
        .values_mut()
        .iter_mut()
        .zip(terms)
        .for_each(|(sum, (value, share))| *sum += share * value);
}
