//! Slopes of chords from a fixed point, which vary less than tangents do.

use fcm_core::{Batch, Engine, Outcome, Stop};

use crate::bounds::raw_range;
use crate::{Interval, System};

/// The pieces into which each side of the fixed point is cut.
const PIECES: usize = 24;

/// The raw inputs at a fixed point, to within a residual of 1e-12, if the baseline reaches one.
pub(super) fn fixed_point_inputs(system: &System) -> Option<Vec<f64>> {
    let held = system.held.iter().enumerate();
    let clamps: Vec<_> =
        held.filter_map(|(concept, level)| Some((concept, level.as_ref()?.low))).collect();
    let mut batch = Batch::new(system.size());
    batch.push(&system.baseline_start, &clamps).ok()?;
    let stop = Stop { tolerance: 1e-12, max_steps: 1500 };
    let run = Engine::from_step(&system.step).settle(&batch, stop).ok()?.iter().next()?;
    let state: Vec<_> = run.state.into_iter().map(Interval::point).collect();
    let inputs = (0..system.size()).map(|concept| raw_range(system, concept, |_| &state).middle());
    (run.outcome == Outcome::FixedPoint).then(|| inputs.collect())
}

/// The range of (f(x) − f(centre)) / (x − centre) for x in `raw`.
///
/// A chord's slope is the mean of the tangents' along it. So each further piece moves it from its
/// value at the piece's start toward that piece's own slopes, and no further than their share.
pub(super) fn chord_slopes(
    system: &System,
    concept: usize,
    centre: f64,
    raw: Interval,
) -> Interval {
    let raw = raw.hull(Interval::point(centre));
    let tangents = system.slopes(concept, raw);
    // On a short range, differences of f would be mostly rounding.
    if tangents.width() <= 1e-3 * tangents.magnitude() {
        return tangents;
    }
    let mut chords = system.slopes(concept, Interval::point(centre).widened(1e-6));
    for end in [raw.low, raw.high].into_iter().filter(|end| (end - centre).abs() > 1e-6) {
        // Pieces grow with their distance, since the nearest ones matter most.
        let at: [f64; PIECES + 1] =
            std::array::from_fn(|k| centre + (end - centre) * (k as f64 / PIECES as f64).powi(2));
        let mut values = at;
        system.step.activation(concept).apply(&mut values);
        for k in 0..PIECES {
            let rise = Interval::point(system.step.phi() * (values[k] - values[0]))
                .widened(f64::from(k > 0) * 4e-15);
            let further = system
                .slopes(concept, Interval::between(at[k], at[k + 1]))
                .scaled(at[k + 1] - at[k]);
            chords = chords.hull((rise + further).scaled((at[k + 1] - centre).recip()));
        }
    }
    chords.meet(tangents)
}
