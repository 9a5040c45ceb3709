//! Numbers and lists in words.

use fcm_core::Map;

/// With a sign, unless it rounds to 0. NaN stands for a run that did not settle.
///
/// Unlike `fcm_plot::numbers::fixed` it rounds a tie, such as a mean weight of 0.125, to even.
pub(super) fn signed(value: f64, decimals: usize) -> String {
    match format!("{value:+.decimals$}") {
        _ if value.is_nan() => "unsettled".into(),
        text if text.parse() == Ok(0.0) => text[1..].into(),
        text => text,
    }
}

/// A change in a concept's units, with four decimals of its activation.
pub(super) fn change(map: &Map, concept: usize, value: f64) -> String {
    signed(
        value,
        (4.0 - map.concepts()[concept].scaling.factor.log10().floor()).clamp(0.0, 17.0) as usize,
    )
}

/// The first few, and how many more there are.
pub(super) fn listed<S: AsRef<str>>(
    items: impl ExactSizeIterator<Item = S>,
    most: usize,
) -> String {
    let more = items.len().saturating_sub(most);
    let shown: Vec<_> = items.take(most).map(|name| name.as_ref().to_owned()).collect();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

pub(super) fn arrows(map: &Map, concepts: impl IntoIterator<Item = usize>) -> String {
    concepts.into_iter().map(|at| map.labels()[at].as_str()).collect::<Vec<_>>().join(" → ")
}
