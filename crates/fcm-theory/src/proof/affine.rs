//! Bounds that follow effects over several steps, so that opposite paths can cancel.
//!
//! Eqs. 8 to 11 forget at each step how concepts depend on each other. Here a state is
//! `centre + generators · ξ` with each ξ in [-1, 1], and each activation is a straight line plus an
//! error, which becomes a new generator. This is affine arithmetic.

use faer::{Col, Mat};

use crate::bounds::Enclosure;
use crate::{Interval, System};

/// How many steps' errors are followed before they are merged with the newest.
const MEMORY: usize = 8;
/// The pieces on which an activation's distance from its line is bounded.
const PIECES: usize = 8;

/// Narrows the enclosure for up to `steps` steps. Meant for crisp weights of one lag.
pub(super) fn tighten(system: &System, enclosure: &mut Enclosure, steps: usize) {
    let size = system.size();
    let weights = &system.step.matrices()[0];
    let matrix = Mat::from_fn(size, size, |effect, cause| weights.get(cause, effect));
    let mut centre = Col::from_fn(size, |at| enclosure.state[at].middle());
    let mut generators = Mat::zeros(size, MEMORY * size);
    (0..size).for_each(|at| generators[(at, at)] = enclosure.state[at].width() / 2.0);
    let total_width =
        |enclosure: &Enclosure| enclosure.raw.iter().map(|raw| raw.width()).sum::<f64>();
    let mut earlier = total_width(enclosure);

    for step in 1..=steps {
        (centre, generators) = (&matrix * &centre, &matrix * &generators);
        let oldest = step % MEMORY * size;
        for at in 0..size {
            let (middle, radius) = (centre[at] + system.bias[at].low, generators.row(at).norm_l1());
            let margin = 1e-11 * (1.0 + radius + middle.abs() + matrix.row(at).norm_l1());
            let raw = enclosure.raw[at].meet(Interval::point(middle).widened(radius + margin));
            enclosure.raw[at] = raw;

            let (slope, rest) = line(system, at, raw);
            let rest = system.blend(at, rest);
            let slope = if system.held[at].is_some() { 0.0 } else { system.step.phi() * slope };
            centre[at] = slope * middle + rest.middle();
            let mut row = generators.row_mut(at);
            row *= slope;
            let mut merged = row.subcols_mut(oldest, size);
            let error = merged.norm_l1() + rest.width() / 2.0 + slope.abs() * margin;
            merged.fill(0.0);
            merged[at] = error;
        }
        enclosure.step(system);
        if step % MEMORY == 0 {
            let now = total_width(enclosure);
            if now > 0.995 * earlier || now < 1e-4 {
                break;
            }
            earlier = now;
        }
    }
}

/// A slope k, and the range of f(x) − k·x over `raw`.
fn line(system: &System, concept: usize, raw: Interval) -> (f64, Interval) {
    let (activation, image) = (system.step.activation(concept), system.image(concept, raw));
    if raw.width() < 1e-9 || !activation.is_monotone() {
        return (0.0, image.widened(1e-14));
    }
    let slope = image.width() / raw.width();
    let at: [f64; PIECES + 1] =
        std::array::from_fn(|k| raw.low + raw.width() * k as f64 / PIECES as f64);
    let mut values = at;
    activation.apply(&mut values);
    let mut rest = Interval::point(values[0] - slope * at[0]);
    for k in 0..PIECES {
        let Some((least, most)) = activation.slope_range(at[k], at[k + 1]) else {
            return (0.0, image.widened(1e-14));
        };
        // Between two points, a function strays from their chord by at most this.
        let bulge = (at[k + 1] - at[k]) * (most - least) / 4.0;
        let ends = Interval::between(values[k] - slope * at[k], values[k + 1] - slope * at[k + 1]);
        // On a wide piece it is tighter to use that f is monotone.
        let apart = Interval::between(values[k], values[k + 1])
            + Interval::between(at[k], at[k + 1]).scaled(-slope);
        rest = rest.hull(ends.widened(bulge).meet(apart));
    }
    (slope, rest.widened(1e-14 * (1.0 + slope * raw.magnitude())))
}
