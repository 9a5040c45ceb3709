//! Which runs of two tiles agree.

use pulp::{Arch, Simd, WithSimd};

/// Appends to `found` each watched lane in which no row of `a` and `b` differs by more than
/// `tolerance`. `watched` has all bits set for such a lane, and is 0 for the others.
///
/// Most runs are still moving, and one row usually shows it. `witnesses` remembers that row for
/// each vector, so that the next call seldom reads another.
pub(crate) fn close_lanes(
    [a, b]: [&[f64]; 2],
    tolerance: f64,
    watched: &[u64],
    witnesses: &mut [usize],
    found: &mut Vec<usize>,
) {
    Arch::new().dispatch(CloseLanes { a, b, tolerance, watched, witnesses, found });
}

struct CloseLanes<'a> {
    a: &'a [f64],
    b: &'a [f64],
    tolerance: f64,
    watched: &'a [u64],
    witnesses: &'a mut [usize],
    found: &'a mut Vec<usize>,
}

impl WithSimd for CloseLanes<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (a, b) = (S::as_simd_f64s(self.a).0, S::as_simd_f64s(self.b).0);
        let watched = S::as_simd_u64s(self.watched).0;
        let (vectors, rows) = (watched.len(), a.len() / watched.len());
        let (tolerance, zero) = (simd.splat_f64s(self.tolerance), simd.splat_u64s(0));
        'vectors: for (vector, (&watched, witness)) in
            watched.iter().zip(self.witnesses).enumerate()
        {
            let mut close = simd.greater_than_u64s(watched, zero);
            let mut row = *witness;
            for _ in 0..rows {
                let at = row * vectors + vector;
                let gap = simd.abs_f64s(simd.sub_f64s(a[at], b[at]));
                // A NaN fails this comparison, and so never counts as settled.
                close = simd.and_m64s(close, simd.less_than_or_equal_f64s(gap, tolerance));
                if simd.first_true_m64s(close) >= S::F64_LANES {
                    *witness = row;
                    continue 'vectors;
                }
                row = if row + 1 == rows { 0 } else { row + 1 };
            }
            let close = [simd.select_u64s(close, watched, zero)];
            for (lane, &flag) in pulp::bytemuck::cast_slice::<_, u64>(&close).iter().enumerate() {
                if flag != 0 {
                    self.found.push(vector * S::F64_LANES + lane);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::instruction_sets;

    #[test]
    fn only_watched_lanes_that_agree_in_every_row_are_found() {
        let (a, mut b) = (vec![0.0; 3 * 16], vec![0.0; 3 * 16]);
        (b[1], b[16 + 2], b[32 + 9], b[3]) = (0.2, -0.2, f64::NAN, 0.1);
        let watched: Vec<_> =
            (0..16).map(|lane| if lane % 5 == 0 { 0 } else { u64::MAX }).collect();
        for arch in instruction_sets() {
            let (witnesses, found) = (&mut [1; 16], &mut Vec::new());
            let (a, b, watched) = (&a, &b, &watched);
            arch.dispatch(CloseLanes { a, b, tolerance: 0.1, watched, witnesses, found });
            assert_eq!(found, &[3, 4, 6, 7, 8, 11, 12, 13, 14], "{arch:?}");
        }
    }
}
