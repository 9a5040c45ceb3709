//! The variational mode decomposition of Dragomiretskiy and Zosso.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spectrum::{self, Complex64, LEAD_IN};
use super::{Decomposition, SearchSpace};

/// Modes that each keep near a frequency of their own, and what they leave over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Vmd {
    /// The modes of each column. Validation chooses them, unless they are given.
    #[schemars(range(min = 1, max = 10))]
    pub modes: usize,
}

/// How the modes are sought.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VmdSweeps {
    /// The penalty on each mode's bandwidth, α.
    pub narrowness: f64,
    /// The step τ of the multiplier that makes the modes add up to the signal.
    pub ascent: f64,
    /// Whether the first mode stays at the frequency 0.
    pub holds_first: bool,
    /// The most sweeps over all modes.
    pub sweeps: usize,
    /// They end once the modes' spectra change by no more than this mean square.
    pub tolerance: f64,
}

/// A signal's modes, slowest first.
#[derive(Clone, Debug, PartialEq)]
pub struct VariationalModes {
    /// Each along the signal.
    pub modes: Vec<Vec<f64>>,
    /// Each one's frequency, in cycles a step.
    pub centres: Vec<f64>,
}

/// A fixed count of sweeps keeps the modes of neighbouring windows alike.
const FOR_WINDOWS: VmdSweeps =
    VmdSweeps { narrowness: 200.0, ascent: 0.0, holds_first: true, sweeps: 20, tolerance: 0.0 };

impl Vmd {
    /// The modes of a signal.
    pub fn decompose(self, signal: &[f64], sweeps: VmdSweeps) -> VariationalModes {
        let (rows, count) = (signal.len(), self.modes);
        let mut centres: Vec<_> = (0..count).map(|mode| mode as f64 / (2 * count) as f64).collect();
        if rows == 0 {
            return VariationalModes { modes: vec![Vec::new(); count], centres };
        }
        let frequencies: Vec<_> = (0..rows).map(|bin| bin as f64 / (2 * rows) as f64).collect();
        // Every mode is the signal's spectrum times real gains, so only those are sought.
        let bins = spectrum::of_mirrored(signal);
        let powers: Vec<_> = bins[..rows].iter().map(Complex64::norm_sqr).collect();
        let (mut gains, mut left, mut multiplier) =
            (vec![vec![0.0; rows]; count], vec![1.0; rows], vec![0.0; rows]);
        for _ in 0..sweeps.sweeps {
            let mut change = 0.0;
            for (mode, (gains, centre)) in gains.iter_mut().zip(&mut centres).enumerate() {
                let (mut moment, mut power) = (0.0, 0.0);
                for bin in 0..rows {
                    let free = left[bin] + gains[bin];
                    let gain = (free - multiplier[bin] / 2.0)
                        / (1.0 + sweeps.narrowness * (frequencies[bin] - *centre).powi(2));
                    change += (gain - gains[bin]).powi(2) * powers[bin];
                    (gains[bin], left[bin]) = (gain, free - gain);
                    power += gain * gain * powers[bin];
                    moment += frequencies[bin] * gain * gain * powers[bin];
                }
                if power > 0.0 && (mode > 0 || !sweeps.holds_first) {
                    *centre = moment / power;
                }
            }
            multiplier
                .iter_mut()
                .zip(&left)
                .for_each(|(multiplier, left)| *multiplier -= sweeps.ascent * left);
            if change / (2 * rows) as f64 <= sweeps.tolerance {
                break;
            }
        }
        let mode = |gains: &Vec<f64>| {
            spectrum::to_window(
                bins.iter().zip(gains.iter().chain(&[0.0])).map(|(bin, gain)| bin * gain).collect(),
            )
        };
        VariationalModes { modes: gains.iter().map(mode).collect(), centres }
    }
}

impl Decomposition for Vmd {
    fn count(self) -> usize {
        self.modes + 1
    }

    fn lead_in(self) -> usize {
        LEAD_IN
    }

    fn split(self, mut rest: Vec<f64>, _learned: &[f64]) -> Vec<Vec<f64>> {
        let mut concepts = self.decompose(&rest, FOR_WINDOWS).modes;
        for mode in &concepts {
            rest.iter_mut().zip(mode).for_each(|(value, mode)| *value -= mode);
        }
        concepts.push(rest);
        concepts
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        (vec![Self { modes: 3 }, Self { modes: 5 }], &[2, 5, 8])
    }
}
