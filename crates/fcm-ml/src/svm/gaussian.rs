//! An SVM with a Gaussian kernel, by sequential minimal optimisation with the second-order choice of Fan, Chen
//! and Lin (2005). A row has one signed coefficient, so classes and numbers share the solver.

use fcm_data::numeric::vectorised;
use fcm_data::observer::{Watch, report};
use fcm_data::{Result, Samples};

use super::kernel::{Kernel, LANES, Lanes};
use super::{Machine, TUBE};
use crate::support::check_size;

/// The time grows with their square.
const MOST_ROWS: usize = 100_000;
/// The margins may break their conditions by this much.
const TOLERANCE: f64 = 1e-3;
const MOST_STEPS: usize = 10_000_000;
const STEPS_BETWEEN_REPORTS: usize = 256;
/// Two equal rows have no curvature between them.
const LEAST_CURVATURE: f64 = 1e-12;

struct Solver<'a> {
    machine: &'a Machine,
    cost: f64,
    coefficients: Vec<f64>,
    /// What each row wants, less what the machine gives it without the bias.
    residuals: Vec<Lanes>,
    /// With its residual, the least bias at which a row's coefficient would not rise, and the greatest at which
    /// it would not fall. They are infinite at its bounds.
    floors: Vec<Lanes>,
    ceilings: Vec<Lanes>,
}

/// Each row's signed coefficient, and the bias. `factor` weighs the squared distances.
pub(super) fn solve(
    all: &Samples,
    machine: &Machine,
    cost: f64,
    factor: f64,
    watch: Watch<'_>,
) -> Result<(Vec<f64>, f64)> {
    check_size("rows for a kernel SVM", machine.rows.len(), MOST_ROWS)?;
    let (mut solver, mut kernel) =
        (Solver::new(machine, cost), Kernel::new(all, &machine.rows, factor));
    for step in 0..MOST_STEPS {
        let ((rising, floor), ceiling) = (solver.highest_floor(), solver.lowest_ceiling());
        if floor - ceiling < TOLERANCE {
            break;
        }
        if step % STEPS_BETWEEN_REPORTS == 0 {
            report(
                watch,
                step as f64 / (step + solver.violations(floor.midpoint(ceiling))).max(1) as f64,
            )?;
        }
        let falling = solver.best_partner(floor, kernel.column(rising));
        solver.trade([rising, falling], kernel.columns([rising, falling]));
    }
    let bias = solver.bias();
    Ok((solver.coefficients, bias))
}

impl<'a> Solver<'a> {
    fn new(machine: &'a Machine, cost: f64) -> Self {
        let (rows, blocks) = (machine.rows.len(), machine.rows.len().div_ceil(LANES));
        let mut solver = Self {
            machine,
            cost,
            coefficients: vec![0.0; rows],
            residuals: vec![[0.0; LANES]; blocks],
            floors: vec![[f64::NEG_INFINITY; LANES]; blocks],
            ceilings: vec![[f64::INFINITY; LANES]; blocks],
        };
        solver.residuals.as_flattened_mut()[..rows].copy_from_slice(&machine.wanted);
        (0..rows).for_each(|row| solver.set(row, 0.0));
        solver
    }

    /// How far a coefficient may fall and rise before it meets a bound, or the tube's kink at 0.
    fn stretch(&self, row: usize) -> [f64; 2] {
        let ([low, high], value) = (self.machine.bounds(row, self.cost), self.coefficients[row]);
        [if value > 0.0 { 0.0 } else { low }, if value < 0.0 { 0.0 } else { high }]
    }

    fn set(&mut self, row: usize, value: f64) {
        let ([low, high], tube) = (
            self.machine.bounds(row, self.cost),
            if self.machine.is_regression { TUBE } else { 0.0 },
        );
        let edge = |is_inward: bool| if is_inward { -tube } else { tube };
        self.coefficients[row] = value;
        self.floors.as_flattened_mut()[row] =
            if value < high { -edge(value < 0.0) } else { f64::NEG_INFINITY };
        self.ceilings.as_flattened_mut()[row] =
            if value > low { edge(value > 0.0) } else { f64::INFINITY };
    }

    fn floor(&self, row: usize) -> f64 {
        self.residuals.as_flattened()[row] + self.floors.as_flattened()[row]
    }

    fn ceiling(&self, row: usize) -> f64 {
        self.residuals.as_flattened()[row] + self.ceilings.as_flattened()[row]
    }

    fn highest_floor(&self) -> (usize, f64) {
        greatest(self.residuals.iter().zip(&self.floors), |(residuals, floors), lane| {
            residuals[lane] + floors[lane]
        })
    }

    fn lowest_ceiling(&self) -> f64 {
        let blocks = self.residuals.iter().zip(&self.ceilings);
        -greatest(blocks, |(residuals, ceilings), lane| -(residuals[lane] + ceilings[lane])).1
    }

    /// The row whose trade with the rising one, which has this floor and this column, gains most.
    fn best_partner(&self, floor: f64, column: &[[f32; LANES]]) -> usize {
        let blocks = self.residuals.iter().zip(&self.ceilings).zip(column);
        let gain = |((residuals, ceilings), column): ((&Lanes, &Lanes), &[f32; LANES]),
                    lane: usize| {
            let gap = floor - (residuals[lane] + ceilings[lane]);
            gap * gap.abs() / curvature(column[lane])
        };
        greatest(blocks, gain).0
    }

    /// Raises one coefficient and lowers the other by as much as pays.
    fn trade(&mut self, [rising, falling]: [usize; 2], [up, down]: [&[[f32; LANES]]; 2]) {
        let ([_, top], [bottom, _]) = (self.stretch(rising), self.stretch(falling));
        let (room_up, room_down) =
            (top - self.coefficients[rising], self.coefficients[falling] - bottom);
        let ideal =
            (self.floor(rising) - self.ceiling(falling)) / curvature(up.as_flattened()[falling]);
        let amount = ideal.min(room_up).min(room_down);
        self.set(rising, if amount < room_up { self.coefficients[rising] + amount } else { top });
        self.set(
            falling,
            if amount < room_down { self.coefficients[falling] - amount } else { bottom },
        );
        let columns = up.as_flattened().iter().zip(down.as_flattened());
        vectorised(
            #[inline(always)]
            || {
                for (residual, (&up, &down)) in
                    self.residuals.as_flattened_mut().iter_mut().zip(columns)
                {
                    *residual -= amount * (f64::from(up) - f64::from(down));
                }
            },
        );
    }

    /// How many rows are not content with this bias.
    fn violations(&self, bias: f64) -> usize {
        (0..self.coefficients.len())
            .filter(|&row| self.floor(row) > bias || self.ceiling(row) < bias)
            .count()
    }

    /// The mean that the rows on the margin ask for or, without any, the middle of what the others allow.
    fn bias(&self) -> f64 {
        let is_free = |&row: &usize| self.floor(row) == self.ceiling(row);
        let free: Vec<_> =
            (0..self.coefficients.len()).filter(is_free).map(|row| self.floor(row)).collect();
        let bias = match free.len() {
            0 => self.highest_floor().1.midpoint(self.lowest_ceiling()),
            count => free.iter().sum::<f64>() / count as f64,
        };
        if bias.is_finite() { bias } else { 0.0 }
    }
}

#[inline(always)]
fn curvature(similarity: f32) -> f64 {
    2.0 - 2.0 * f64::from(similarity) + LEAST_CURVATURE
}

/// The row with the greatest value, and that value.
fn greatest<B: Copy>(
    blocks: impl Iterator<Item = B>,
    value: impl Fn(B, usize) -> f64,
) -> (usize, f64) {
    let (best, places) = vectorised(
        #[inline(always)]
        || {
            let (mut best, mut places) = ([f64::NEG_INFINITY; LANES], [0; LANES]);
            for (place, block) in blocks.enumerate() {
                for lane in 0..LANES {
                    let value = value(block, lane);
                    places[lane] = if value > best[lane] { place } else { places[lane] };
                    best[lane] = if value > best[lane] { value } else { best[lane] };
                }
            }
            (best, places)
        },
    );
    let lane = fcm_data::argmax(&best);
    (places[lane] * LANES + lane, best[lane])
}
