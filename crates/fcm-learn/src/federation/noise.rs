//! Gaussian noise for integer sums.
//!
//! Noise that is computed in floating point leaks through the values that it can never take. Here a normal deviate
//! is drawn by Karney's method, with nothing but comparisons of random integers, and is rounded to a whole number.
//! A whole sum plus that is the rounded result of the Gaussian mechanism, so its guarantee holds as it stands.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::Refusal;
use crate::Result;

/// A cryptographic stream of integers.
pub(super) struct Stream(ChaCha20Rng);

pub(super) struct Noise {
    stream: Stream,
    deviation: u64,
}

/// Bytes from the operating system. No seed has a say in them.
pub(super) fn fresh_secret() -> Result<[u8; 32]> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| Refusal::NoRandomness(error.to_string()))?;
    Ok(secret)
}

impl Stream {
    pub(super) fn new(key: [u8; 32]) -> Self {
        Self(ChaCha20Rng::from_seed(key))
    }

    pub(super) fn word(&mut self) -> i128 {
        self.fraction().cast_signed()
    }

    /// Uniform from 0 up to 1, in 2⁻¹²⁸ths.
    fn fraction(&mut self) -> u128 {
        u128::from(self.0.next_u64()) << 64 | u128::from(self.0.next_u64())
    }

    fn is_one_in(&mut self, count: u128) -> bool {
        self.fraction().is_multiple_of(count)
    }

    /// True with the chance `exp(-p)`, given a `coin` that is true with the chance `p`.
    fn survives(&mut self, mut coin: impl FnMut(&mut Self) -> bool) -> bool {
        let mut count = 1;
        while coin(self) && self.is_one_in(count) {
            count += 1;
        }
        count % 2 == 1
    }
}

impl Noise {
    pub(super) fn new(deviation: u64) -> Result<Self> {
        Ok(Self { stream: Stream::new(fresh_secret()?), deviation })
    }

    pub(super) fn sample(&mut self) -> i128 {
        let ((whole, fraction), deviation) = (self.half_normal(), u128::from(self.deviation));
        let scaled =
            deviation * (fraction >> 64) + ((deviation * u128::from(fraction as u64)) >> 64);
        let size = (deviation * whole + ((scaled + (1 << 63)) >> 64)).cast_signed();
        if self.stream.is_one_in(2) { size } else { -size }
    }

    /// The whole part `k` and the fraction `x` of a normal deviate's magnitude. Their density is in proportion to
    /// `exp(-k/2) * exp(-k(k - 1)/2) * exp(-x)^k * exp(-x²/2)`, and each factor is a series of coins.
    fn half_normal(&mut self) -> (u128, u128) {
        let stream = &mut self.stream;
        let survives_half = |stream: &mut Stream| stream.survives(|stream| stream.is_one_in(2));
        loop {
            let mut whole = 0_u128;
            while survives_half(stream) {
                whole += 1;
            }
            let fraction = stream.fraction();
            let is_below = |stream: &mut Stream| stream.fraction() < fraction;
            if (0..whole * whole.saturating_sub(1)).all(|_| survives_half(stream))
                && (0..whole).all(|_| stream.survives(is_below))
                && stream
                    .survives(|stream| is_below(stream) && is_below(stream) && stream.is_one_in(2))
            {
                return (whole, fraction);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;

    #[test]
    fn each_whole_number_comes_as_often_as_a_normal_deviate_rounds_to_it() {
        let (mut noise, draws) = (Noise { stream: Stream::new([7; 32]), deviation: 3 }, 400_000);
        let mut counts = [0.0; 25];
        (0..draws).for_each(|_| counts[(noise.sample().clamp(-12, 12) + 12) as usize] += 1.0);
        let below = |edge: usize| match edge {
            0 => 0.0,
            25 => 1.0,
            _ => Normal::standard().cdf((edge as f64 - 12.5) / 3.0),
        };
        let misfit = |(at, count): (usize, &f64)| {
            let expected = f64::from(draws) * (below(at + 1) - below(at));
            (count - expected).powi(2) / expected
        };
        // With 24 degrees of freedom, chance passes this once in 1,000 times.
        assert!(counts.iter().enumerate().map(misfit).sum::<f64>() < 51.2);
    }

    #[test]
    fn a_wide_deviation_reaches_the_lowest_bit() {
        let mut noise = Noise { stream: Stream::new([7; 32]), deviation: 1 << 42 };
        let draws: Vec<_> = (0..40_000).map(|_| noise.sample()).collect();
        let variance =
            draws.iter().map(|&draw| (draw as f64 / 2_f64.powi(42)).powi(2)).sum::<f64>() / 4e4;
        assert!((variance - 1.0).abs() < 0.03, "{variance}");
        assert!(draws.iter().filter(|&draw| draw % 2 == 0).count().abs_diff(20_000) < 400);
    }
}
