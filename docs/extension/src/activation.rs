use fcm_core::{Activation, Named};

/// `x / (1 + |x|)`.
#[derive(Debug)]
pub struct Softsign;

fn slope(x: f64) -> f64 {
    (1.0 + x.abs()).powi(-2)
}

impl Activation for Softsign {
    fn named(&self) -> Named {
        Named::new("softsign")
    }

    fn range(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn apply(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|x| *x /= 1.0 + x.abs());
    }

    // The rest is optional. These two allow proofs.

    fn is_monotone(&self) -> bool {
        true
    }

    fn slope_range(&self, low: f64, high: f64) -> Option<(f64, f64)> {
        Some((slope(low).min(slope(high)), slope(low.max(high.min(0.0)))))
    }

    // These two allow learning by gradients and by regression.

    fn derivative(&self, values: &mut [f64]) -> Option<()> {
        values.iter_mut().for_each(|x| *x = slope(*x));
        Some(())
    }

    fn inverse(&self, values: &mut [f64]) -> Option<()> {
        values.iter_mut().for_each(|y| *y /= 1.0 - y.abs());
        Some(())
    }
}
