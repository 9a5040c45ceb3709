//! Finds the best set of one column for one node, from its histogram.

use std::ops::Range;

use super::column::{BINS, Column, Knots, Levels, REST, Scale};
use super::rule::{Extent, Set};

/// A level's own mean is shrunk by so many times the ridge, since the best of many is mostly chance.
const LEVEL_SHRINKAGE: f32 = 10.0;

/// A ramp's gain counts this much more for each doubling of its width, so that a near tie goes to the smoother.
const WIDTH_FAVOUR: f64 = 0.03;

/// What holds a split back. All are in the units of the hessians.
#[derive(Clone, Copy)]
pub(super) struct Penalties {
    /// On the square of each side's value.
    pub(super) ridge: f32,
    /// What each side needs.
    pub(super) least_hessian: f32,
    /// The gain that one value fitted to noise would have.
    pub(super) noise: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Split {
    pub(super) set: Set,
    pub(super) fit: Fit,
}

/// The Newton step for the values outside a set and inside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub(super) values: [f64; 2],
    /// Beyond that of one value for the whole node.
    pub(super) gain: f64,
}

/// For residuals g, hessians h, and degrees or places u: Σg, Σgu, Σh, Σhu and Σhu².
#[derive(Clone, Copy, Default)]
struct Moments([f64; 5]);

/// A crisp cut.
pub(super) struct Cut {
    /// The last bin of its lower side.
    knot: usize,
    pub(super) gain: f32,
}

/// `within` is the node's term of this column, if it has one. `direction` is the sign that the slope of a ramp's
/// effect must have, or 0.
pub(super) fn best(
    column: &Column,
    bins: &[[f32; 2]],
    within: Option<&Extent>,
    direction: f64,
    penalties: &Penalties,
) -> Option<Split> {
    let all = Moments::of(bins);
    match &column.scale {
        Scale::Numbers(knots) => {
            let blank = all.with_inside(Moments::of_bin(bins[REST], 1.0)).fit(penalties);
            let blank = blank
                .filter(|_| column.has_blanks() && within.is_none())
                .map(|fit| Split { set: Set::Blank, fit });
            let ramp = best_ramp(column, knots, bins, all, within, direction, penalties);
            blank.into_iter().chain(ramp).max_by(|a, b| a.fit.gain.total_cmp(&b.fit.gain))
        }
        Scale::Levels(levels) => best_levels(levels, bins, all, penalties),
    }
}

/// Tries the ramps that span the best crisp cut. Their widths are powers of two, and they begin at fixed
/// knots, so that the same ones recur and their rules merge.
fn best_ramp(
    column: &Column,
    knots: &Knots,
    bins: &[[f32; 2]],
    all: Moments,
    within: Option<&Extent>,
    direction: f64,
    penalties: &Penalties,
) -> Option<Split> {
    let (blank, bins) = (bins[REST], &bins[REST + 1..]);
    let room = within.map_or(0..bins.len().saturating_sub(1), |extent| extent.plateau(bins.len()));
    let cut = best_cut(bins, room.clone(), direction as f32, penalties)?.knot;
    let place = |knot: usize| f64::from(knots.places[knot]) - f64::from(knots.places[cut]);
    // The moments of each stretch from the cut outwards, where no far outlier costs the nearer ones digits.
    let mut outwards = vec![Moments::default(); bins.len()];
    let mut extend = |sum: Moments, knot: usize| {
        let sum = sum.plus(Moments::of_bin(bins[knot], place(knot)));
        outwards[knot] = sum;
        sum
    };
    (room.start..=cut).rev().fold(Moments::default(), &mut extend);
    let upper = (cut + 1..bins.len()).fold(Moments::default(), extend);
    let fit = |start: usize, end: usize| {
        let Moments([g, gx, h, hx, hxx]) = outwards[start].plus(outwards[end]);
        let (from, slope) = (place(start), (place(end) - place(start)).recip());
        let (top_g, top_h) = (upper.0[0] - outwards[end].0[0], upper.0[2] - outwards[end].0[2]);
        let squares = (hxx - 2.0 * from * hx + from * from * h) * slope * slope;
        let inside = Moments([
            0.0,
            top_g + (gx - from * g) * slope,
            0.0,
            top_h + (hx - from * h) * slope,
            top_h + squares,
        ]);
        let unknown = if blank[1] > 0.0 {
            column.share(&Set::Ramp([start as u8, end as u8]), within)
        } else {
            0.0
        };
        let fit = all.with_inside(inside.plus(Moments::of_bin(blank, unknown))).fit(penalties);
        fit.filter(|fit| direction * (fit.values[1] - fit.values[0]) >= 0.0)
    };
    let (mut best, mut best_merit) = (None, 0.0);
    for power in 0..=bins.len().next_power_of_two().ilog2() + 1 {
        let (width, favour) = (1_usize << power, 1.0 + WIDTH_FAVOUR * f64::from(power));
        let stride = (width / 2).max(1);
        for end in (cut / stride + 1..=(cut + width) / stride).map(|step| step * stride) {
            let (start, end) = (end.saturating_sub(width).max(room.start), end.min(room.end));
            if let Some(fit) = fit(start, end).filter(|fit| fit.gain * favour > best_merit) {
                (best, best_merit) = (
                    Some(Split { set: Set::Ramp([start as u8, end as u8]), fit }),
                    fit.gain * favour,
                );
            }
        }
    }
    best
}

/// The best cut after one of the knots in `room`.
pub(super) fn best_cut(
    bins: &[[f32; 2]],
    room: Range<usize>,
    direction: f32,
    penalties: &Penalties,
) -> Option<Cut> {
    if room.is_empty() {
        return None;
    }
    let Penalties { ridge, least_hessian, .. } = *penalties;
    let (mut sums, mut all) = ([[0.0; BINS]; 2], [0.0; 2]);
    for (knot, bin) in bins.iter().enumerate().take(BINS) {
        all = [all[0] + bin[0], all[1] + bin[1]];
        [sums[0][knot], sums[1][knot]] = all;
    }
    let mut gains = [0.0; BINS];
    for ((gain, &a), &low) in
        gains[room.clone()].iter_mut().zip(&sums[0][room.clone()]).zip(&sums[1][room.clone()])
    {
        let (b, high) = (all[0] - a, all[1] - low);
        let (below, above) = (a / (low + ridge), b / (high + ridge));
        let is_allowed =
            (low >= least_hessian) & (high >= least_hessian) & (direction * (above - below) >= 0.0);
        *gain = if is_allowed { a * below + b * above } else { 0.0 };
    }
    // Numbers above 0 have the order of their bits, whose greatest takes one vector loop.
    let best = gains[room.clone()]
        .iter()
        .map(|gain| gain.to_bits().cast_signed())
        .max()
        .filter(|&bits| bits > 0)?;
    let knot = room.into_iter().find(|&knot| gains[knot].to_bits().cast_signed() == best)?;
    Some(Cut { knot, gain: gains[knot] - all[0] * all[0] / (all[1] + ridge) })
}

/// Orders the levels by their shrunken distance from the node's mean, and cuts that order.
fn best_levels(
    levels: &Levels,
    bins: &[[f32; 2]],
    all: Moments,
    penalties: &Penalties,
) -> Option<Split> {
    let (mean, bins) =
        ((all.0[0] / (all.0[2] + f64::from(penalties.ridge))) as f32, &bins[REST + 1..]);
    let shrinkage = LEVEL_SHRINKAGE * penalties.ridge;
    let distance = |(bin, [g, h]): (usize, &[f32; 2])| (bin, (g - mean * h) / (h + shrinkage));
    let mut order: Vec<_> = bins.iter().enumerate().map(distance).collect();
    order.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut inside, mut best) = (Moments::default(), None::<(usize, Fit)>);
    for (at, &(bin, _)) in order.iter().enumerate() {
        inside = inside.plus(Moments::of_bin(bins[bin], 1.0));
        let fit = all.with_inside(inside).fit(penalties);
        if let Some(fit) = fit.filter(|fit| best.is_none_or(|(_, best)| fit.gain > best.gain)) {
            best = Some((at + 1, fit));
        }
    }
    let (count, mut fit) = best?;
    // The lighter side is named, so that a level which the node never saw goes with the majority.
    let mut named = &order[..count];
    let moments = |levels: &[(usize, f32)]| {
        levels
            .iter()
            .fold(Moments::default(), |sum, &(bin, _)| sum.plus(Moments::of_bin(bins[bin], 1.0)))
    };
    if 2.0 * moments(named).0[2] > all.0[2] {
        named = &order[count..];
        fit = all.with_inside(moments(named)).fit(penalties)?;
    }
    let mut set: Vec<_> = named
        .iter()
        .filter(|&&(bin, _)| bins[bin][1] > 0.0)
        .map(|&(bin, _)| levels.common[bin])
        .collect();
    set.sort_unstable();
    Some(Split { set: Set::Levels(set), fit })
}

impl Moments {
    /// Of a bin's rows, which have the degree or place `u`.
    fn of_bin([g, h]: [f32; 2], u: f64) -> Self {
        let (g, h) = (f64::from(g), f64::from(h));
        Self([g, g * u, h, h * u, h * u * u])
    }

    /// Of all bins, with the degree 0.
    fn of(bins: &[[f32; 2]]) -> Self {
        bins.iter().fold(Self::default(), |sum, &bin| sum.plus(Self::of_bin(bin, 0.0)))
    }

    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }

    /// These rows, where those `inside` have their degrees.
    fn with_inside(self, Self([_, gu, _, hu, huu]): Self) -> Self {
        Self([self.0[0], gu, self.0[2], hu, huu])
    }

    /// Solves for `a(1 - u) + bu`, unless a side is too light.
    fn fit(self, penalties: &Penalties) -> Option<Fit> {
        let (Self([g, gu, h, hu, huu]), ridge) = (self, f64::from(penalties.ridge));
        if hu.min(h - hu) < f64::from(penalties.least_hessian) {
            return None;
        }
        let (outside, cross, inside) = (h - 2.0 * hu + huu + ridge, hu - huu, huu + ridge);
        let inverse = (outside * inside - cross * cross).recip();
        let values = [
            ((g - gu) * inside - gu * cross) * inverse,
            (gu * outside - (g - gu) * cross) * inverse,
        ];
        let gain = values[0] * (g - gu) + values[1] * gu - g * g / (h + ridge);
        (gain > 0.0).then_some(Fit { values, gain })
    }
}
