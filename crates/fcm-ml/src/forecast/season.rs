use fcm_data::Samples;
use fcm_data::statistics::correlation;

use super::Past;

/// The period, of up to 400 rows, at which the autocorrelation of the columns' differences peaks, if it
/// clearly does. A multiple must be clearly better than the period itself.
pub fn find_season(series: &Samples) -> Option<usize> {
    let recent = Past::of(series).tail(4000);
    let rows = recent.rows();
    let columns: Vec<Vec<_>> =
        (0..series.width().min(10)).map(|column| recent.differences(column).collect()).collect();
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
