//! The published claims that we do not reproduce. Every other one must hold, whatever our last run gave.

use super::claim::Claim;

const COUNTEREXAMPLE: &str = "our map is a counterexample";
const UNSTATED: &str = "the paper does not give the model's settings, and ours are the usual ones";
const UNTESTED: &str = "the paper tests no difference, and ours is within chance";

/// Each with its experiment, the beginning of its row, and the reason.
const KNOWN: [(&str, &str, &str); 11] = [
    ("lambda-page", "Fixed points at the estimate", COUNTEREXAMPLE),
    ("survey-theorems", "Theorem 1:", COUNTEREXAMPLE),
    ("survey-theorems", "Theorem 4b:", COUNTEREXAMPLE),
    ("survey-theorems", "Theorems 5 and 6:", COUNTEREXAMPLE),
    ("survey-theorems", "Theorem 8:", COUNTEREXAMPLE),
    ("svm-fcm", "Tables 3 and 5: weighted k-NN", UNSTATED),
    ("svm-fcm", "LDA", UNSTATED),
    ("svm-fcm", "Classification tree", UNSTATED),
    ("svm-fcm", "McNemar's p", UNTESTED),
    ("svm-fcm", "Its gain in points / corrected t-test's p, with each", UNTESTED),
    ("svm-fcm", "Its gain in points / corrected t-test's p, with 10", UNTESTED),
];

/// What is wrong, if a claim fails without a known reason, or holds in spite of one.
pub fn surprise(experiment: &str, claim: &Claim) -> Option<String> {
    let known =
        KNOWN.iter().find(|(name, row, _)| *name == experiment && claim.what.starts_with(row));
    match (claim.holds?, known) {
        (false, None) => Some(format!(
            "{}: we no longer reproduce the published {}",
            claim.what, claim.published
        )),
        (true, Some((.., reason))) => {
            Some(format!("{}: it now holds, though {reason}", claim.what))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repro::claim::Measured;

    #[test]
    fn recording_a_wrong_figure_does_not_excuse_it() {
        let claim =
            |what, holds| Claim::new(what, "0.98", Measured::exact(&[0.5], &[0.5], 2), holds);
        assert!(claim("SVM-FCM", false).drift().is_none());
        assert!(surprise("svm-fcm", &claim("SVM-FCM", false)).is_some());
        assert!(surprise("svm-fcm", &claim("SVM-FCM", true)).is_none());
        assert!(surprise("svm-fcm", &claim("LDA", false)).is_none());
        assert!(surprise("svm-fcm", &claim("LDA", true)).is_some());
    }
}
