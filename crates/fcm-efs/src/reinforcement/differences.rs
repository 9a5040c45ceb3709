//! The tests' check of a gradient step.

/// The length of the step that is checked.
pub(super) const RATE: f64 = 1e-7;

/// Returns which parameters have a slope.
#[track_caller]
fn check_ascent<Model: Clone>(
    start: &Model,
    parameters: fn(&mut Model) -> Vec<&mut f64>,
    objective: impl Fn(&Model) -> f64,
    step: impl FnOnce(&mut Model),
) -> Vec<bool> {
    let (mut start, mut stepped) = (start.clone(), start.clone());
    step(&mut stepped);
    let check = |(at, after): (usize, &mut f64)| {
        let moved_by = |change: f64| {
            let mut moved = start.clone();
            *parameters(&mut moved)[at] += change;
            objective(&moved)
        };
        let slope = (moved_by(1e-6) - moved_by(-1e-6)) / 2e-6;
        let found = (*after - *parameters(&mut start)[at]) / RATE;
        assert!((found - slope).abs() < 1e-5, "parameter {at} moved by {found}, not {slope}");
        slope.abs() > 1e-3
    };
    parameters(&mut stepped).into_iter().enumerate().map(check).collect()
}

/// Holds a step of [`RATE`] times an objective's gradient to central differences, at many seeded states of two senses.
/// Every parameter must have a slope at one of them.
#[track_caller]
pub(super) fn assert_ascends<Model: Clone>(
    start: &Model,
    parameters: fn(&mut Model) -> Vec<&mut f64>,
    objective: impl Fn(&Model, &[f64]) -> f64,
    step: impl Fn(&mut Model, &[f64]),
) {
    let mut random = fcm_data::Random::new(1);
    let mut has_slope = vec![false; parameters(&mut start.clone()).len()];
    for _ in 0..60 {
        let state = [0.9 * random.signed(), 0.9 * random.signed()];
        let objective = |model: &Model| objective(model, &state);
        let slopes = check_ascent(start, parameters, objective, |model| step(model, &state));
        has_slope.iter_mut().zip(slopes).for_each(|(ever, now)| *ever |= now);
    }
    assert!(has_slope.iter().all(|&has| has), "some parameters were not tried: {has_slope:?}");
}
