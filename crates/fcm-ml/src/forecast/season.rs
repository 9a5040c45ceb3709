use fcm_data::Samples;
use fcm_data::statistics::{correlation, nth_largest};

use super::Past;

/// The period, of up to 400 rows, at which the autocorrelation of the columns' differences peaks, if it
/// clearly does. A multiple must be clearly better than the period itself.
pub fn find_season(series: &Samples) -> Option<usize> {
    let recent = Past::of(series).tail(4000);
    let rows = recent.rows();
    let columns: Vec<_> =
        (0..series.width().min(10)).map(|column| tame(recent.differences(column))).collect();
    let autocorrelation = |lag: usize| {
        let of_column = |differences: &Vec<f64>| {
            correlation(differences.iter().copied(), differences[lag..].iter().copied()).r
        };
        columns.iter().map(of_column).sum::<f64>() / columns.len() as f64
    };
    let lags = (rows / 3 + 2).min(402).min(rows.saturating_sub(1));
    let by_lag: Vec<_> = (0..lags).map(autocorrelation).collect();
    let is_peak = |&lag: &usize| by_lag[lag] > by_lag[lag - 1] && by_lag[lag] >= by_lag[lag + 1];
    let mut peaks = (2..lags.saturating_sub(1)).filter(is_peak);
    let highest = peaks.clone().map(|lag| by_lag[lag]).fold(0.0, f64::max);
    let noise = (4.0 / (rows as f64).sqrt()).clamp(0.15, 0.6);
    peaks.find(|&lag| by_lag[lag] >= 0.8 * highest && by_lag[lag] > noise)
}

/// Missing differences count as 0, and the few largest as the next one, so that a spike hides no season.
fn tame(differences: impl Iterator<Item = f64>) -> Vec<f64> {
    let all: Vec<_> = differences.map(|step| if step.is_nan() { 0.0 } else { step }).collect();
    let limit = nth_largest(all.iter().map(|step| step.abs()), 4);
    let limit = limit.filter(|&limit| limit > 0.0).unwrap_or(f64::MAX);
    all.iter().map(|step| step.clamp(-limit, limit)).collect()
}
