//! Arithmetic on whole columns of the stored rows. Each lane rounds alike, so the instruction set changes no bit.

use fcm_data::numeric::vectorised;

use std::f64::consts::{LN_2, LOG2_E};

use super::premise::{Condition, LEAST_STRENGTH, Shape};

const LANES: usize = 8;

/// Multiplies each strength by the condition's degree for its value.
pub(super) fn apply(condition: &Condition, values: &[f64], strengths: &mut [f64]) {
    let (centre, gain) = (condition.centre, condition.width.recip());
    let gain = if condition.shape == Shape::Below { -gain } else { gain };
    let kept = |strength: f64| if strength > LEAST_STRENGTH { strength } else { 0.0 };
    let each = strengths.iter_mut().zip(values);
    vectorised(
        #[inline(always)]
        || {
            if condition.shape == Shape::Near {
                for (strength, value) in each {
                    let z = (value - centre) * gain;
                    *strength = kept(*strength * exp(-0.5 * z * z));
                }
            } else {
                for (strength, value) in each {
                    *strength = kept(*strength / (1.0 + exp((centre - value) * gain)));
                }
            }
        },
    );
}

/// The sums of `d a`, `d b` and `d² c` over the degrees `d`.
pub(super) fn moments(degrees: &[f64], [a, b, c]: [&[f64]; 3]) -> [f64; 3] {
    let whole = degrees.len() / LANES * LANES;
    let mut sums = [[0.0; LANES]; 3];
    vectorised(
        #[inline(always)]
        || {
            let [d, a, b, c] = [degrees, a, b, c].map(|all| all[..whole].as_chunks::<LANES>().0);
            for (((d, a), b), c) in d.iter().zip(a).zip(b).zip(c) {
                for lane in 0..LANES {
                    sums[0][lane] += d[lane] * a[lane];
                    sums[1][lane] += d[lane] * b[lane];
                    sums[2][lane] += d[lane] * d[lane] * c[lane];
                }
            }
        },
    );
    let rest = (whole..degrees.len())
        .map(|at| [a[at], b[at], degrees[at] * c[at]].map(|own| degrees[at] * own));
    rest.fold(sums.map(|lanes| lanes.iter().sum()), |sums, own| {
        [0, 1, 2].map(|at| sums[at] + own[at])
    })
}

/// `eˣ` to 13 digits, with `x` held between -100 and 100. Unlike the library's, it has no branch or call.
#[inline(always)]
fn exp(x: f64) -> f64 {
    /// Adding this rounds to a whole number, and leaves that in the lowest bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let x = x.clamp(-100.0, 100.0);
    let shifted = x * LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * LN_2;
    let (mut sum, mut order) = (1.0, 11.0);
    for _ in 0..11 {
        (sum, order) = (1.0 + sum * (rest * (1.0 / order)), order - 1.0);
    }
    sum * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::short_rules::premise::ShortRule;

    #[test]
    fn a_column_has_the_strengths_of_its_rows() {
        let values: Vec<_> = (-300..300).map(|step| f64::from(step) / 37.0).collect();
        for shape in [Shape::Near, Shape::Above, Shape::Below] {
            let condition =
                Condition { input: 0, shape, centre: 0.3, width: 0.2, slope_unit: None };
            let mut strengths = vec![1.0; values.len()];
            apply(&condition, &values, &mut strengths);
            for (&value, found) in values.iter().zip(&strengths) {
                let expected = ShortRule::new(vec![condition]).strength(&[value]);
                assert!((found - expected).abs() <= 1e-12 * expected, "{shape:?} {value}");
            }
        }
    }

    #[test]
    fn moments_count_the_rows_beyond_the_last_lane() {
        assert_eq!(moments(&[2.0; 11], [&[1.0; 11], &[3.0; 11], &[5.0; 11]]), [22.0, 66.0, 220.0]);
    }
}
