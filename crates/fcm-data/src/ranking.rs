//! How well scores rank the true cases above the rest. Equal scores count as one threshold.

/// The area under the ROC curve: the chance that a true case outranks a false one, with ties as half.
/// `None` unless there are cases of both kinds.
pub fn auroc(cases: &[(f64, bool)]) -> Option<f64> {
    let (mut area, mut hits, mut misses) = (0.0, 0.0, 0.0);
    for Threshold { true_cases, false_cases } in thresholds(cases) {
        area += false_cases * (hits + true_cases / 2.0);
        (hits, misses) = (hits + true_cases, misses + false_cases);
    }
    (hits * misses > 0.0).then(|| area / (hits * misses))
}

/// The area under the precision-recall curve, as average precision. `None` without a true case.
pub fn average_precision(cases: &[(f64, bool)]) -> Option<f64> {
    let (mut area, mut hits, mut taken) = (0.0, 0.0, 0.0);
    for Threshold { true_cases, false_cases } in thresholds(cases) {
        (hits, taken) = (hits + true_cases, taken + true_cases + false_cases);
        area += true_cases * hits / taken;
    }
    (hits > 0.0).then(|| area / hits)
}

/// The cases that share one score.
struct Threshold {
    true_cases: f64,
    false_cases: f64,
}

/// Highest first.
fn thresholds(cases: &[(f64, bool)]) -> Vec<Threshold> {
    let mut cases = cases.to_vec();
    cases.sort_by(|a, b| b.0.total_cmp(&a.0));
    let count = |tied: &[(f64, bool)]| {
        let true_cases = tied.iter().filter(|(_, is_true)| *is_true).count() as f64;
        Threshold { true_cases, false_cases: tied.len() as f64 - true_cases }
    };
    cases.chunk_by(|a, b| a.0 == b.0).map(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_match_a_hand_calculation_with_a_tie() {
        let cases = [(0.1, false), (0.9, true), (0.5, false), (0.5, true), (0.7, false)];
        assert_eq!((auroc(&cases), average_precision(&cases)), (Some(4.5 / 6.0), Some(0.75)));
        assert_eq!(auroc(&cases[..1]), None);
    }
}
