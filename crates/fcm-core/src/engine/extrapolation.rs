//! Reduced rank extrapolation, which is Anderson's acceleration with restarts.
//!
//! After each round of steps, a run jumps to the mix of its last states whose moves cancel best. That
//! removes the few slow modes which hold a run back.

use pulp::{Arch, Simd, WithSimd};

use super::tile::Tile;
use crate::simd::{Aligned, GROUP};

/// The steps between two jumps. The first ones let the fast modes die out.
const ROUND: usize = 8;
/// The moves that are mixed.
const MOVES: usize = 5;
/// Moves that almost repeat each other are damped by this share of their size.
const RIDGE: f64 = 1e-13;

type Lanes = [f64; GROUP];

pub(super) struct Extrapolation {
    /// The last states of a round, oldest first.
    states: [Aligned; MOVES + 1],
}

impl Extrapolation {
    pub(super) fn new(rows: usize, width: usize) -> Self {
        Self { states: std::array::from_fn(|_| Aligned::zeros(rows * width)) }
    }

    /// Hears of each step, from 1. Returns whether it ended a round, after which the tile may be narrowed.
    pub(super) fn follow(&mut self, tile: &mut Tile<'_>, step: usize) -> bool {
        let Some(place) = ((step - 1) % ROUND).checked_sub(ROUND - MOVES - 1) else { return false };
        self.states[place][..tile.current().len()].copy_from_slice(tile.current());
        if place < MOVES {
            return false;
        }
        let groups = tile.width() / GROUP;
        let current = tile.current_mut().as_chunks_mut().0;
        Arch::new().dispatch(Jumps { extrapolation: self, current, groups });
        true
    }

    #[inline(always)]
    fn jump(&self, current: &mut [Lanes], group: usize, groups: usize) {
        let states = self.states.each_ref().map(|state| state.as_chunks::<GROUP>().0);
        let (mut gram, mut moves) = ([[[0.0; GROUP]; MOVES]; MOVES], [[0.0; GROUP]; MOVES]);
        let places = (group..current.len()).step_by(groups);
        for at in places.clone() {
            for number in 0..MOVES {
                for lane in 0..GROUP {
                    moves[number][lane] = states[number + 1][at][lane] - states[number][at][lane];
                }
                for earlier in 0..=number {
                    for lane in 0..GROUP {
                        gram[number][earlier][lane] += moves[number][lane] * moves[earlier][lane];
                    }
                }
            }
        }
        let shares: [_; GROUP] = std::array::from_fn(|lane| {
            best_shares(std::array::from_fn(|a| {
                std::array::from_fn(|b| gram[a.max(b)][a.min(b)][lane])
            }))
        });
        // Differences from the last state leave a concept that stands still exactly where it is.
        for at in places {
            for number in 0..MOVES - 1 {
                for lane in 0..GROUP {
                    let back = states[number + 1][at][lane] - states[MOVES][at][lane];
                    current[at][lane] += shares[lane][number] * back;
                }
            }
        }
    }
}

struct Jumps<'a> {
    extrapolation: &'a Extrapolation,
    current: &'a mut [Lanes],
    groups: usize,
}

impl WithSimd for Jumps<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        for group in 0..self.groups {
            self.extrapolation.jump(self.current, group, self.groups);
        }
    }
}

/// The shares, which sum to 1, of the shortest mix of moves that have these products. All 0 if there is none.
fn best_shares(mut gram: [[f64; MOVES]; MOVES]) -> [f64; MOVES] {
    let mut shares = [1.0; MOVES];
    (0..MOVES).for_each(|at| gram[at][at] *= 1.0 + RIDGE);
    for pivot in 0..MOVES {
        let (pivot_row, pivot_share) = (gram[pivot], shares[pivot]);
        for row in (0..MOVES).filter(|&row| row != pivot) {
            let factor = gram[row][pivot] / pivot_row[pivot];
            gram[row].iter_mut().zip(pivot_row).for_each(|(entry, other)| *entry -= factor * other);
            shares[row] -= factor * pivot_share;
        }
    }
    (0..MOVES).for_each(|at| shares[at] /= gram[at][at]);
    let total: f64 = shares.iter().sum();
    shares = shares.map(|share| share / total);
    if shares.iter().all(|share| share.abs() < 1e9) { shares } else { [0.0; MOVES] }
}
