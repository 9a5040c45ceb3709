use super::Random;

/// Points in the unit cube, with their costs.
#[derive(Clone, Debug)]
pub struct Generation {
    /// The number of values in a point.
    pub dimensions: usize,
    /// The points, end to end.
    pub points: Vec<f64>,
    /// Each point's cost. It is never NaN, which counts as infinite.
    pub costs: Vec<f64>,
}

impl Generation {
    /// The number of points.
    pub fn size(&self) -> usize {
        self.costs.len()
    }

    /// One point.
    pub fn point(&self, index: usize) -> &[f64] {
        &self.points[index * self.dimensions..][..self.dimensions]
    }

    /// The index of the cheapest point.
    pub fn best(&self) -> usize {
        (0..self.size()).min_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b])).unwrap_or(0)
    }

    /// Fills `order` with the indices, cheapest first.
    pub fn rank(&self, order: &mut Vec<usize>) {
        order.clear();
        order.extend(0..self.size());
        order.sort_unstable_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b]).then(a.cmp(&b)));
    }

    /// Puts point `from` of `other`, with its cost, in place of point `index`.
    pub fn replace(&mut self, index: usize, other: &Self, from: usize) {
        self.points[index * self.dimensions..][..self.dimensions]
            .copy_from_slice(other.point(from));
        self.costs[index] = other.costs[from];
    }

    /// The same, unless that costs more. Returns whether it costs less.
    pub(super) fn improve(&mut self, index: usize, other: &Self, from: usize) -> bool {
        let before = self.costs[index];
        if other.costs[from] <= before {
            self.replace(index, other, from);
        }
        other.costs[from] < before
    }

    pub(super) fn worst(&self) -> usize {
        (0..self.size()).max_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b])).unwrap_or(0)
    }

    /// Keeps the cheapest of its own points and the other's, up to so many.
    pub(super) fn absorb(&mut self, other: &Self, most: usize) {
        for from in 0..other.size() {
            if self.size() < most {
                self.points.extend_from_slice(other.point(from));
                self.costs.push(other.costs[from]);
            } else {
                self.improve(self.worst(), other, from);
            }
        }
    }

    pub(super) fn cheapest(&self, count: usize) -> Self {
        let mut kept = Self { dimensions: self.dimensions, points: Vec::new(), costs: Vec::new() };
        kept.absorb(self, count);
        kept
    }
}

pub(super) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// A geometric schedule, for a search of which the share `done` is over.
pub(super) fn falling(first: f64, last: f64, done: f64) -> f64 {
    first * (last / first).powf(done)
}

/// Shifts about this share of a point's values, and at least one.
pub(super) fn shift_some(
    point: &mut [f64],
    share: f64,
    random: &mut Random,
    shift: impl Fn(&mut Random) -> f64,
) {
    for _ in 0..(share * point.len() as f64).ceil() as usize {
        point[random.below(point.len())] += shift(random);
    }
}
