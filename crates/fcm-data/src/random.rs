use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Beta, StandardNormal};

/// Seeded random numbers, which are the same on every machine.
#[derive(Clone, Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// A generator with this seed.
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// One of a seed's independent generators, so that parallel work does not depend on its order.
    pub fn branch(seed: u64, number: u64) -> Self {
        let mut random = Self::new(seed);
        random.0.set_stream(number);
        random
    }

    /// From 0 up to 1.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        f64::from(self.0.random::<u32>()) / 4_294_967_296.0
    }

    /// From -1 up to 1.
    #[inline]
    pub fn signed(&mut self) -> f64 {
        2.0 * self.uniform() - 1.0
    }

    /// From the standard normal distribution.
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// From the Beta distribution, unless a parameter is not above 0 and finite.
    pub fn beta(&mut self, a: f64, b: f64) -> Option<f64> {
        Beta::new(a, b).ok().filter(|_| (a + b).is_finite()).map(|beta| self.0.sample(beta))
    }

    /// An index below `count`.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    /// An index below `count` other than `taken`.
    pub fn other_than(&mut self, taken: usize, count: usize) -> usize {
        (taken + 1 + self.below(count.saturating_sub(1))) % count.max(1)
    }

    /// The indices below `count`, in a random order.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..count).collect();
        order.shuffle(&mut self.0);
        order
    }

    /// So many of the items, in a random order. The others are moved too.
    pub fn draw<'a>(&mut self, items: &'a mut [usize], count: usize) -> &'a [usize] {
        items.partial_shuffle(&mut self.0, count).0
    }
}
