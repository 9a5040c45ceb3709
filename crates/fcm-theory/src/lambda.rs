//! Choosing the slope λ of the sigmoid and tanh.

use fcm_core::{Error, Map, Result, Settings, activation};

use crate::proof::loops::{Group, groups};
use crate::proof::{allows_dense, norm, sector};
use crate::system::mean;
use crate::{Interval, System};

/// No λ above this is suggested. The activation is as good as a step there.
pub const MAX_LAMBDA: f64 = 100.0;
/// At the very edge of what is proved, a run could take millions of steps to settle.
const HEADROOM: f64 = 0.9991;
/// The most concepts in a group of loops for which the sector test is searched over λ.
const MOST_SEARCHED: usize = 150;

/// The estimate of fcmconfr's help page: the largest λ that keeps each concept's input where the
/// activation is nearly linear, capped by the classic rule's Frobenius bound.
///
/// It takes the sums of *incoming* weights, and the means of interval or triangular ones. It knows
/// nothing of the rule, and so is no proof: see [`safe_lambda`]. `None` for other activations than
/// the sigmoid and tanh.
///
/// # Errors
/// If the mean of a weight's parts overflows.
pub fn near_linear_lambda(map: &Map, settings: &Settings) -> Result<Option<f64>> {
    let (mut rising, mut falling, mut frobenius) =
        (vec![0.0; map.size()], vec![0.0; map.size()], 0.0);
    for weights in map.lags() {
        for (_, effect, weight) in weights.collapse(mean)?.edges() {
            *(if weight > 0.0 { &mut rising[effect] } else { &mut falling[effect] }) +=
                weight.abs();
            frobenius = weight.hypot(frobenius);
        }
    }
    let largest = |input: fn(f64, f64) -> f64| {
        rising.iter().zip(&falling).map(|(&p, &q)| input(p, q)).fold(0.0, f64::max)
    };
    let lambda = match settings.activation.named().name.as_str() {
        // The sigmoid is nearly linear for inputs within ±1.317, where it runs from 0.211 to 0.789.
        "sigmoid" => {
            let input =
                largest(|p, q| (0.211 * p - 0.789 * q).abs().max((0.789 * p - 0.211 * q).abs()));
            (4.0 / frobenius).min(1.317 / input)
        }
        "tanh" => (1.0 / frobenius).min(1.0 / largest(|p, q| p + q)),
        _ => return Ok(None),
    };
    Ok(Some(lambda.min(MAX_LAMBDA)))
}

/// The largest λ, less 0.1% and rounded down, that is proved safe under the settings' rule: at it and
/// at every smaller one the map converges, from every start and whatever is clamped. Uncertain
/// weights count with their largest magnitudes.
///
/// One set of clamps may well converge at a larger λ, which [`certify`](crate::certify) can show.
/// `None` for other activations than the sigmoid and tanh.
///
/// ```
/// use fcm_core::{Map, Settings, activation::Tanh, rule::Classic};
/// use fcm_theory::safe_lambda;
///
/// let map = Map::from_rows(["A", "B"], &[[0.0, 1.0], [1.0, 0.0]])?;
/// assert_eq!(safe_lambda(&map, &Settings::new(Classic, Tanh::new(1.0)))?, Some(0.999));
/// # Ok::<(), fcm_core::Error>(())
/// ```
///
/// # Errors
/// As for [`System::new`].
pub fn safe_lambda(map: &Map, settings: &Settings) -> Result<Option<f64>> {
    let Ok((map, settings)) = with_lambda(map, settings, 1.0) else { return Ok(None) };
    let system = System::new(&map, &settings, &[])?;
    let slopes: Vec<_> = (0..system.size()).map(|at| system.slopes(at, Interval::ALL)).collect();
    let limits = groups(&system, &slopes).into_iter().map(|group| limit(&system, &group));
    Ok(Some(rounded_down(limits.fold(f64::INFINITY, f64::min) * HEADROOM).min(MAX_LAMBDA)))
}

/// The smaller of [`near_linear_lambda`] and [`safe_lambda`].
///
/// # Errors
/// As for [`System::new`].
pub fn auto_lambda(map: &Map, settings: &Settings) -> Result<Option<f64>> {
    let both = near_linear_lambda(map, settings)?.zip(safe_lambda(map, settings)?);
    Ok(both.map(|(near_linear, safe)| near_linear.min(safe)))
}

/// The map and settings with one λ for every concept.
///
/// # Errors
/// If the activation has no λ, or this one is out of range.
pub fn with_lambda(map: &Map, settings: &Settings, lambda: f64) -> Result<(Map, Settings)> {
    let named = settings.activation.named();
    if !named.parameters.contains_key("lambda") {
        return Err(Error::UnknownParameter { owner: named.name, name: "lambda".into() });
    }
    let activation = activation::built_in(&named.with("lambda", lambda))?;
    let mut map = map.clone();
    map.share_parameter("lambda");
    Ok((map, Settings { activation, ..settings.clone() }))
}

/// The factor by which a group's slopes, which run from 0, can grow while some test passes.
fn limit(system: &System, group: &Group) -> f64 {
    let mut proved =
        group.absolute_radius(|radius| radius.width() < 1e-9 * radius.high).high.recip();
    if !allows_dense(system, group) {
        return proved;
    }
    proved = proved.max(norm::least_norm(group).recip());
    if group.size() > MOST_SEARCHED || proved > MAX_LAMBDA {
        return proved;
    }
    let mut failed = 2.0 * proved;
    for _ in 0..10 {
        let (trial, mut steeper) = (proved.midpoint(failed), group.clone());
        steeper.slopes.iter_mut().for_each(|slopes| *slopes = slopes.scaled(trial));
        *(if sector::passes(&steeper) { &mut proved } else { &mut failed }) = trial;
    }
    proved
}

/// To three digits, or four from 1 on, so that the printed value is itself safe.
fn rounded_down(lambda: f64) -> f64 {
    if !(1e-290..=MAX_LAMBDA).contains(&lambda) {
        return lambda;
    }
    let unit = 10_f64.powf((2.0 - lambda.log10().floor()).max(3.0));
    (lambda * unit).floor() / unit
}
