//! Weighs a linear rule, the rules, and the corrected rules by their recent errors.

use crate::Rls;
use crate::vector::{add_scaled, shares_by_error};

/// Each part's weight in a prediction.
pub(super) struct Shares {
    pub(super) plain: f64,
    pub(super) rules: f64,
    pub(super) correction: f64,
}

impl Shares {
    /// From the errors of the linear rule alone, of the rules, and of the corrected rules.
    pub(super) fn of(errors: [f64; 3]) -> Self {
        let [plain, rules, corrected] = shares_by_error(errors);
        Self { plain, rules: rules + corrected, correction: corrected }
    }

    /// The weighted sum of those three parts' linear coefficients.
    pub(super) fn linear(&self, parts: [&Rls; 3]) -> Rls {
        let mut linear = Rls::new(parts[0].size(), parts[0].dimensions().outputs, 0.0);
        for (part, share) in parts.into_iter().zip([self.plain, self.rules, self.correction]) {
            let rows = linear.coefficients_mut().zip(part.coefficients());
            rows.for_each(|(sum, row)| add_scaled(sum, share, row));
        }
        linear
    }
}
