//! How sure each edge is, by a block bootstrap.

use std::ops::Range;

use faer::{Mat, Scale};
use fcm_core::Matrix;
use fcm_data::Random;
use fcm_data::numeric::{Moments, validation_blocks};
use rayon::prelude::*;

use super::{Design, prune, solvers};
use crate::{Fit, Problem, Result};

const BLOCKS: usize = 20;
const LEAST_BLOCKS: usize = 4;
const LEAST_ROWS: usize = 2 * LEAST_BLOCKS;
/// An edge is found if its weight lies so many standard errors from 0.
const FOUND: f64 = 2.0;
/// With more inputs than these, the blocks' moments would take too much memory.
const MOST_KEPT_INPUTS: usize = crate::partitioned::MAX_INPUTS;

/// For each lag and each edge of the fit, the share of resamples in which a regression finds that edge with
/// that sign. A resample draws blocks of neighbouring steps, which are whole runs where it can. It is empty if
/// the steps are too few.
pub(crate) fn confidence(problem: &Problem, fit: &Fit, resamples: usize) -> Result<Vec<Matrix>> {
    if resamples == 0 || problem.steps() < LEAST_ROWS {
        return Ok(Vec::new());
    }
    let (design, inputs) = (Design::new(problem, problem.bounds())?, problem.inputs());
    let blocks = match design.is_summarised() {
        true => design.summarised_blocks(LEAST_BLOCKS, BLOCKS),
        false => blocks(&design.run_ends),
    };
    if blocks.is_empty() {
        return Ok(Vec::new());
    }
    let kept: Vec<_> = blocks
        .iter()
        .filter(|_| inputs <= MOST_KEPT_INPUTS)
        .map(|block| design.moments_of(block))
        .collect();
    let mut edges = Vec::new();
    for (lag, weights) in fit.map.crisp_lags()?.iter().enumerate() {
        edges.extend(
            weights.edges().map(|(from, to, weight)| (lag * problem.size() + from, to, weight)),
        );
    }
    let found = |resample: usize| -> Result<Vec<u32>> {
        let mut random = Random::new(resample as u64);
        let drawn: Vec<_> = blocks.iter().map(|_| random.below(blocks.len())).collect();
        let moments = match kept.is_empty() {
            true => moments(&design, &drawn.iter().map(|&at| &blocks[at]).collect::<Vec<_>>()),
            false => joined(&drawn.iter().map(|&at| &kept[at]).collect::<Vec<_>>()),
        };
        let ridge = solvers::ridge(&moments, &design.bounds, design.light_penalty())?;
        let evidence = prune::evidence(&ridge);
        let is_found = |&(input, effect, weight): &(usize, usize, f64)| {
            evidence[(input, effect)] >= FOUND && weight * ridge.coefficients[(input, effect)] > 0.0
        };
        Ok(edges.iter().map(|edge| u32::from(is_found(edge))).collect())
    };
    let add = |sums: Vec<u32>, more: Vec<u32>| {
        Ok(sums.iter().zip(more).map(|(sum, term)| sum + term).collect())
    };
    let counts =
        (0..resamples).into_par_iter().map(found).try_reduce(|| vec![0; edges.len()], add)?;
    let mut shares = vec![0.0; inputs * problem.size()];
    for (&(input, effect, _), count) in edges.iter().zip(counts) {
        shares[effect * inputs + input] = f64::from(count) / resamples as f64;
    }
    problem.matrices(&shares)
}

pub(super) fn blocks(run_ends: &[usize]) -> Vec<Range<usize>> {
    let rows = run_ends.last().copied().unwrap_or(0);
    validation_blocks(rows, BLOCKS.min(rows / 2), run_ends)
}

fn moments(design: &Design<'_>, blocks: &[&Range<usize>]) -> Moments {
    let rows: Vec<_> = blocks.iter().copied().cloned().flatten().collect();
    let [inputs, targets] = [design.inputs(), design.targets()]
        .map(|all| Mat::from_fn(rows.len(), all.ncols(), |row, at| all[(rows[row], at)]));
    Moments::of(inputs.as_ref(), targets.as_ref())
}

fn joined(parts: &[&Moments]) -> Moments {
    let (rows, first) = (parts.iter().map(|part| part.rows).sum(), parts[0]);
    let mut all = Moments {
        gram: &first.gram * Scale(0.0),
        cross: &first.cross * Scale(0.0),
        squares: vec![0.0; first.squares.len()],
        rows,
    };
    for part in parts {
        let share = part.rows as f64 / rows as f64;
        for (sums, terms) in [(&mut all.gram, &part.gram), (&mut all.cross, &part.cross)] {
            faer::zip!(sums, terms).for_each(|faer::unzip!(sum, term)| *sum += share * term);
        }
        all.squares.iter_mut().zip(&part.squares).for_each(|(sum, term)| *sum += share * term);
    }
    all
}
