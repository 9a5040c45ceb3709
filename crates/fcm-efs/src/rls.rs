//! Fuzzily weighted recursive least squares.

use faer::{Mat, MatRef};
use fcm_data::numeric::vectorised;
use fcm_data::numeric::{Cholesky, product};
use serde::{Deserialize, Serialize};

use crate::vector::{Scratch, add_scaled, dot, picked, picked_square};
use crate::{Affine, Dimensions, Rescaling};

/// Recursive least squares for any number of outputs, which share one covariance `P`.
///
/// With terms `u` and weight `λ`, a step is `g = P u`, `h = λ / (1 + λ uᵀg)`, `a += h g (y - uᵀa)` and
/// `P -= h g gᵀ`. These are the review's Eqs. 17 and 18, with the outer product that it misprints. One for
/// each rule is the local scheme. One over all rules' weighted terms, with `λ = 1`, is the global scheme.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rls {
    size: usize,
    /// The variance that a coefficient starts with.
    prior: f64,
    /// Output by output.
    coefficients: Vec<f64>,
    covariance: Vec<f64>,
    #[serde(skip)]
    gain: Scratch<Vec<f64>>,
}

impl Rls {
    /// Coefficients of 0 for `size` terms, at least one, each with the variance `prior` (Ω).
    pub fn new(size: usize, outputs: usize, prior: f64) -> Self {
        let size = size.max(1);
        let (coefficients, covariance) = (vec![0.0; size * outputs], vec![0.0; size * size]);
        let mut rls =
            Self { size, prior, coefficients, covariance, gain: Scratch(vec![0.0; size]) };
        rls.reset_covariance();
        rls
    }

    /// The number of terms.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Each output's coefficients.
    pub fn coefficients(&self) -> std::slice::ChunksExact<'_, f64> {
        self.coefficients.chunks_exact(self.size)
    }

    /// `P`, row by row. It is symmetric to the bit.
    pub fn covariance(&self) -> &[f64] {
        &self.covariance
    }

    /// Learns one sample. It panics unless there is a value for each term.
    #[inline]
    pub fn update(&mut self, terms: &[f64], targets: &[f64], weight: f64) {
        // With its size known, a small step unrolls and is three times as fast.
        let is_positive = match self.size {
            2 => self.small_step::<2>(terms, targets, weight),
            3 => self.small_step::<3>(terms, targets, weight),
            4 => self.small_step::<4>(terms, targets, weight),
            5 => self.small_step::<5>(terms, targets, weight),
            6 => self.small_step::<6>(terms, targets, weight),
            7 => self.small_step::<7>(terms, targets, weight),
            _ => self.large_step(terms, targets, weight),
        };
        // Rounding can cost a badly scaled covariance its positivity.
        if !is_positive {
            self.reset_covariance();
        }
    }

    /// Weighs all earlier samples by a factor up to 1. No variance grows past twice the prior, so a
    /// term that stays silent cannot wind the covariance up, and does not stop the others forgetting.
    #[inline]
    pub fn forget(&mut self, factor: f64) {
        if factor < 1.0 {
            self.covariance.iter_mut().for_each(|entry| *entry *= factor.recip());
            self.bound();
        }
    }

    /// Lets each coefficient take a random step of this variance, as a Kalman filter does.
    pub fn add_process_noise(&mut self, variance: f64) {
        self.covariance.iter_mut().step_by(self.size + 1).for_each(|entry| *entry += variance);
        self.bound();
    }

    /// Keeps the coefficients, and gives them the prior covariance again.
    pub fn reset_covariance(&mut self) {
        self.covariance.fill(0.0);
        self.covariance.iter_mut().step_by(self.size + 1).for_each(|entry| *entry = self.prior);
    }

    /// Adds terms whose coefficients start at 0, with this variance.
    pub fn extend(&mut self, count: usize, variance: f64) {
        let (old, size) = (self.size, self.size + count);
        let widened = |values: &[f64]| -> Vec<f64> {
            let rows = values.chunks_exact(old);
            rows.flat_map(|row| row.iter().copied().chain(std::iter::repeat_n(0.0, count)))
                .collect()
        };
        (self.coefficients, self.covariance) =
            (widened(&self.coefficients), widened(&self.covariance));
        self.covariance.resize(size * size, 0.0);
        self.size = size;
        self.gain.0.resize(size, 0.0);
        (old..size).for_each(|term| self.reset_variance(term, variance));
    }

    /// One that goes on from a regression with a column of coefficients for each output, and the covariance
    /// `noise * inverse`. Only the lower half of `inverse` is read.
    pub(crate) fn from_fit(
        coefficients: MatRef<'_, f64>,
        inverse: MatRef<'_, f64>,
        noise: f64,
        prior: f64,
    ) -> Self {
        let size = coefficients.nrows();
        let entry =
            |at: usize| noise * inverse[((at / size).max(at % size), (at / size).min(at % size))];
        Self {
            size,
            prior,
            coefficients: coefficients
                .col_iter()
                .flat_map(|column| column.iter().copied())
                .collect(),
            covariance: (0..size * size).map(entry).collect(),
            gain: Scratch(vec![0.0; size]),
        }
    }

    /// A column for each output.
    pub(crate) fn coefficient_matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.coefficients, self.size, self.dimensions().outputs)
    }

    /// A step whose size depends on the sample's leverage `uᵀ P u`. From that and the outputs' `residuals`, `rates`
    /// gives the factor on each residual's step along `P u`, and that on the covariance's.
    pub(crate) fn observe(
        &mut self,
        terms: &[f64],
        residuals: &[f64],
        rates: impl FnOnce(f64, &[f64]) -> [f64; 2],
    ) {
        let Self { size, coefficients, covariance, gain: Scratch(gain), .. } = self;
        gain.clear();
        gain.resize(*size, 0.0);
        let leverage = vectorised(
            #[inline(always)]
            || fill_gain(covariance, gain, &terms[..*size]),
        );
        // Rounding can cost a badly scaled covariance its positivity.
        if !(0.0..f64::MAX).contains(&leverage) {
            return self.reset_covariance();
        }
        let [step, shrink] = rates(leverage, residuals);
        for (row, residual) in coefficients.chunks_exact_mut(*size).zip(residuals) {
            add_scaled(row, step * residual, gain);
        }
        vectorised(
            #[inline(always)]
            || downdate(covariance, gain, shrink),
        );
    }

    /// Adds a term before the one with this index. Its coefficients start at 0, with this variance.
    pub(crate) fn insert(&mut self, term: usize, variance: f64) {
        self.extend(1, variance);
        let size = self.size;
        let rows =
            self.coefficients.chunks_exact_mut(size).chain(self.covariance.chunks_exact_mut(size));
        rows.for_each(|row| row[term..].rotate_right(1));
        self.covariance[term * size..].rotate_right(size);
    }

    /// For where the covariance is in the outputs' squared units, and those change.
    pub(crate) fn scale_covariance(&mut self, factor: f64) {
        self.covariance.iter_mut().for_each(|entry| *entry *= factor);
    }

    /// Adds an output whose coefficients start at 0.
    pub fn add_output(&mut self) {
        self.coefficients.resize(self.coefficients.len() + self.size, 0.0);
    }

    /// Its numbers of inputs and outputs, if the terms are 1 and the inputs.
    pub(crate) fn dimensions(&self) -> Dimensions {
        Dimensions::new(
            self.size.saturating_sub(1),
            self.coefficients.len().checked_div(self.size).unwrap_or(0),
        )
    }

    pub(crate) fn fits(&self, Dimensions { inputs, outputs }: Dimensions) -> bool {
        let size = inputs.saturating_add(1);
        self.size == size
            && Some(self.coefficients.len()) == size.checked_mul(outputs)
            && Some(self.covariance.len()) == size.checked_mul(size)
    }

    pub(crate) fn coefficients_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        self.coefficients.chunks_exact_mut(self.size)
    }

    /// Takes another's covariance for the terms that have a place in it.
    pub(crate) fn inherit(&mut self, other: &Self, places: &[Option<usize>]) {
        let kept = || {
            places.iter().enumerate().filter_map(|(term, place)| {
                Some((term, place.filter(|&place| place < other.size)?))
            })
        };
        for ((row, from_row), (column, from_column)) in
            kept().flat_map(|row| kept().map(move |column| (row, column)))
        {
            self.covariance[row * self.size + column] =
                other.covariance[from_row * other.size + from_column];
        }
    }

    /// What it would be had it also learned the samples of another with the same terms: `P⁻¹ = P₁⁻¹ + P₂⁻¹`, and
    /// `a = P (P₁⁻¹a₁ + P₂⁻¹a₂)`. `None` if rounding has cost the covariances their positivity.
    pub(crate) fn pooled(&self, other: &Self) -> Option<Self> {
        let size = self.size;
        let [first, second] =
            [self, other].map(|rls| MatRef::from_row_major_slice(&rls.covariance, size, size));
        // Solving with P₁ + P₂ needs neither inverse, so a term that both hold fixed needs only a stand-in.
        let sum = Mat::from_fn(size, size, |row, column| {
            let entry = first[(row, column)] + second[(row, column)];
            if row == column && entry == 0.0 { 1.0 } else { entry }
        });
        let mut gain = first.to_owned();
        Cholesky::new(sum.as_ref()).ok()?.solve(gain.as_mut());
        let (from, to) = (self.coefficient_matrix(), other.coefficient_matrix());
        let apart = Mat::from_fn(size, from.ncols(), |row, at| to[(row, at)] - from[(row, at)]);
        let step = product(gain.transpose(), apart.as_ref());
        let moved = Mat::from_fn(size, from.ncols(), |row, at| from[(row, at)] + step[(row, at)]);
        let covariance = product(gain.transpose(), second);
        Some(Self::from_fit(moved.as_ref(), covariance.as_ref(), 1.0, self.prior))
    }

    /// Its inputs and outputs become those that had these indices. Its terms are 1, and then the inputs or nothing.
    pub(crate) fn reorder(&mut self, inputs: &[usize], outputs: &[usize]) {
        let slopes = inputs.iter().map(|input| input + 1);
        let terms: Vec<_> = [0].into_iter().chain(slopes).take(self.size).collect();
        let row = |output: &usize| picked(&self.coefficients[output * self.size..], &terms);
        self.coefficients = outputs.iter().flat_map(row).collect();
        self.covariance = picked_square(&self.covariance, &terms);
    }

    /// Adds a share of another's coefficients to its own.
    pub(crate) fn blend(&mut self, share: f64, other: &Self) {
        add_scaled(&mut self.coefficients, share, &other.coefficients);
    }

    /// Adds its outputs, where the terms are 1 and then `inputs`.
    #[inline]
    pub(crate) fn add_values(&self, inputs: &[f64], weight: f64, values: &mut [f64]) {
        let mut rest = &self.coefficients[..];
        for value in values {
            let (row, others) = rest.split_at(self.size);
            (*value, rest) = (*value + weight * (row[0] + dot(&row[1..], inputs)), others);
        }
    }

    /// Gives a term a variance, and no covariance with the others. With 0 it never changes again.
    pub(crate) fn reset_variance(&mut self, term: usize, variance: f64) {
        self.covariance.iter_mut().skip(term).step_by(self.size).for_each(|entry| *entry = 0.0);
        self.covariance[term * self.size..][..self.size].fill(0.0);
        self.covariance[term * (self.size + 1)] = variance;
    }

    /// Sets a term's coefficients to 0, with this variance.
    pub(crate) fn clear(&mut self, term: usize, variance: f64) {
        self.reset_variance(term, variance);
        self.coefficients_mut().for_each(|row| row[term] = 0.0);
    }

    /// As [`clear`](Self::clear), but the other terms take over what they can of its part.
    pub(crate) fn retire(&mut self, term: usize, variance: f64) {
        let covariances = self.covariance[term * self.size..][..self.size].to_vec();
        if covariances[term] > 0.0 {
            self.coefficients_mut()
                .for_each(|row| add_scaled(row, -row[term] / covariances[term], &covariances));
            downdate(&mut self.covariance, &covariances, covariances[term].recip());
        }
        self.clear(term, variance);
    }

    /// The same function in new units, if its first terms are 1 and the inputs.
    pub(crate) fn rescale(&mut self, change: Rescaling<'_>) {
        self.rescale_blocks(change, self.size);
    }

    /// The same, where the terms are blocks of this length, each of them such terms times a rule's share.
    pub(crate) fn rescale_blocks(&mut self, change: Rescaling<'_>, length: usize) {
        for (row, output) in self.coefficients_mut().zip(change.outputs) {
            for block in row.chunks_exact_mut(length) {
                Affine::substitute(change.inputs, block);
                output.convert(block);
            }
        }
        let size = self.size;
        let on_rows = |matrix: &mut [f64]| {
            matrix.chunks_exact_mut(length).for_each(|row| Affine::substitute(change.inputs, row));
        };
        let pairs = || (0..size).flat_map(|a| (0..a).map(move |b| (a * size + b, b * size + a)));
        on_rows(&mut self.covariance);
        pairs().for_each(|(below, above)| self.covariance.swap(below, above));
        on_rows(&mut self.covariance);
        pairs().for_each(|(below, above)| self.covariance[above] = self.covariance[below]);
        self.bound();
    }

    /// Brings each variance that has doubled back to the prior, by observing the coefficient as it is.
    fn bound(&mut self) {
        for term in 0..self.size {
            let variance = self.covariance[term * (self.size + 1)];
            if variance > 1e9 * self.prior {
                self.reset_variance(term, self.prior);
            } else if variance > 2.0 * self.prior {
                self.gain.0.clear();
                self.gain.0.extend_from_slice(&self.covariance[term * self.size..][..self.size]);
                downdate(
                    &mut self.covariance,
                    &self.gain.0,
                    (1.0 - self.prior / variance) / variance,
                );
            }
        }
    }

    #[inline(always)]
    fn small_step<const N: usize>(&mut self, terms: &[f64], targets: &[f64], weight: f64) -> bool {
        let state = [&mut self.covariance[..N * N], &mut self.coefficients, &mut [0.0; N]];
        step(state, &terms[..N], targets, weight)
    }

    fn large_step(&mut self, terms: &[f64], targets: &[f64], weight: f64) -> bool {
        self.gain.0.clear();
        self.gain.0.resize(self.size, 0.0);
        let state = [&mut self.covariance[..], &mut self.coefficients, &mut self.gain.0];
        let terms = &terms[..self.size];
        // Every lane adds in the same order, so the instruction set does not change the bits.
        vectorised(
            #[inline(always)]
            || step(state, terms, targets, weight),
        )
    }
}

#[inline(always)]
fn step(
    [covariance, coefficients, gain]: [&mut [f64]; 3],
    terms: &[f64],
    targets: &[f64],
    weight: f64,
) -> bool {
    let size = terms.len();
    let gain = &mut gain[..size];
    let leverage = weight * fill_gain(covariance, gain, terms);
    if !(-1e-6..f64::MAX).contains(&leverage) {
        return false;
    }
    let rate = weight / (1.0 + leverage);
    for (row, target) in coefficients.chunks_exact_mut(size).zip(targets) {
        add_scaled(row, rate * (target - dot(row, terms)), gain);
    }
    downdate(covariance, gain, rate);
    true
}

/// Adds `P u` to `gain`, and gives `uᵀ gain`.
#[inline(always)]
fn fill_gain(covariance: &[f64], gain: &mut [f64], terms: &[f64]) -> f64 {
    let size = terms.len();
    let gain = &mut gain[..size];
    let (blocks, rest) = terms.as_chunks::<4>();
    for (block, factors) in blocks.iter().enumerate() {
        let row = |at: usize| &covariance[(4 * block + at) * size..][..size];
        let (a, b, c, d) = (row(0), row(1), row(2), row(3));
        for at in 0..size {
            gain[at] += (factors[0] * a[at] + factors[1] * b[at])
                + (factors[2] * c[at] + factors[3] * d[at]);
        }
    }
    for (row, &factor) in (4 * blocks.len()..).zip(rest) {
        add_scaled(gain, factor, &covariance[row * size..][..size]);
    }
    dot(terms, gain)
}

#[inline(always)]
fn downdate(covariance: &mut [f64], gain: &[f64], rate: f64) {
    for (row, &factor) in gain.iter().enumerate() {
        let entries = covariance[row * gain.len()..][..gain.len()].iter_mut().zip(gain);
        // The product of the gains comes first, so that mirrored entries round alike.
        entries.for_each(|(entry, other)| *entry -= factor * other * rate);
    }
}
