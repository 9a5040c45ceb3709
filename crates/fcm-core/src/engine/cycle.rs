//! Telling a cycle from an oscillation that is dying away.

use crate::CycleRange;

/// A state has recurred only if its gap is this small beside the gaps at shorter periods. A damped
/// oscillation also returns to within any tolerance, but its swing shrinks along with the gap.
pub(super) const SHARPNESS: f64 = 1e-7;

/// Follows one run for one more turn of what looks like a cycle.
#[derive(Clone, Debug, Default)]
pub(super) struct Lap {
    length: usize,
    walked: usize,
    /// The stacked state in which the lap began.
    first: Vec<f64>,
    sums: Vec<f64>,
    low: Vec<f64>,
    high: Vec<f64>,
    /// The least gap at any shorter period that divides the length.
    shorter_gap: f64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Unfinished,
    NoCycle,
    Cycle { period: usize },
}

impl Lap {
    pub(super) fn begin(&mut self, length: usize, stack: &[f64], size: usize) {
        (self.length, self.walked, self.shorter_gap) = (length, 0, f64::INFINITY);
        stack.clone_into(&mut self.first);
        stack[..size].clone_into(&mut self.low);
        stack[..size].clone_into(&mut self.high);
        self.sums.clear();
        self.sums.resize(size, 0.0);
    }

    pub(super) fn walk(&mut self, stack: &[f64], tolerance: f64) -> Verdict {
        self.walked += 1;
        for (concept, sum) in self.sums.iter_mut().enumerate() {
            // Summing offsets keeps the mean of a constant, such as a clamp, exact.
            *sum += stack[concept] - self.first[concept];
            self.low[concept] = self.low[concept].min(stack[concept]);
            self.high[concept] = self.high[concept].max(stack[concept]);
        }
        if !self.length.is_multiple_of(self.walked) {
            return Verdict::Unfinished;
        }
        let gaps = stack.iter().zip(&self.first).map(|(now, then)| (now - then).abs());
        let gap = gaps.max_by(f64::total_cmp).unwrap_or_default();
        if gap <= tolerance {
            let is_cycle = self.walked > 1 && gap <= SHARPNESS * self.shorter_gap;
            return if is_cycle {
                Verdict::Cycle { period: self.walked }
            } else {
                Verdict::NoCycle
            };
        }
        self.shorter_gap = self.shorter_gap.min(gap);
        if self.walked == self.length { Verdict::NoCycle } else { Verdict::Unfinished }
    }

    /// Whether no concept has moved by more than this.
    pub(super) fn is_still(&self, tolerance: f64) -> bool {
        self.low.iter().zip(&self.high).all(|(low, high)| high - low <= tolerance)
    }

    /// Writes the mean over the period, and returns the range.
    pub(super) fn finish(&self, mean: &mut [f64]) -> CycleRange {
        for ((mean, first), sum) in mean.iter_mut().zip(&self.first).zip(&self.sums) {
            *mean = first + sum / self.walked as f64;
        }
        CycleRange { low: self.low.clone(), high: self.high.clone() }
    }
}
