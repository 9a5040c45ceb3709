//! The Fourier transform of a window that is mirrored at both ends, so that they do not wrap around.

use std::cell::RefCell;

use realfft::RealFftPlanner;
pub(super) use realfft::num_complex::Complex64;

/// A window has so many rows besides those whose concepts the map reads.
pub(super) const LEAD_IN: usize = 40;

thread_local! {
    /// It keeps each length's plan, which costs more than a transform.
    static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::new(RealFftPlanner::new());
}

/// The bins from 0 to Nyquist's.
pub(super) fn transform(mut values: Vec<f64>) -> Vec<Complex64> {
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(values.len()));
    let mut bins = plan.make_output_vec();
    plan.process(&mut values, &mut bins).expect("the plan made the buffer");
    bins
}

/// One bin more than the window has values.
pub(super) fn of_mirrored(window: &[f64]) -> Vec<Complex64> {
    let (first, second) = window.split_at(window.len() / 2);
    transform(first.iter().rev().chain(window).chain(second.iter().rev()).copied().collect())
}

/// The window that has these bins.
pub(super) fn to_window(mut bins: Vec<Complex64>) -> Vec<f64> {
    let rows = bins.len() - 1;
    (bins[0].im, bins[rows].im) = (0.0, 0.0);
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(2 * rows));
    let mut values = plan.make_output_vec();
    plan.process(&mut bins, &mut values)
        .expect("the plan made the buffer, and both end bins are real");
    values[rows / 2..][..rows].iter().map(|value| value / (2 * rows) as f64).collect()
}
