//! Flags that give a range: `NAME=V`, `NAME=LOW..HIGH`, `NAME>=V` and `NAME<=V`.

use fcm_core::Map;
use fcm_data::Bounds;

use super::number;
use crate::failure::Failure;

#[derive(Clone)]
pub struct Ranged {
    pub name: String,
    pub bounds: Bounds,
}

/// The `(concept, bounds)` of each of a flag's values.
pub fn resolve_ranges(
    map: &Map,
    flag: &str,
    all: &[Ranged],
) -> Result<Vec<(usize, Bounds)>, Failure> {
    let find = |own: &Ranged| map.find(&own.name).map(|concept| (concept, own.bounds));
    all.iter().map(find).collect::<Result<_, _>>().map_err(|error| Failure::at(flag, error))
}

pub(super) fn ranged(text: &str) -> Result<Ranged, String> {
    let (name, value) =
        text.rsplit_once('=').ok_or("write it as NAME=V, NAME=LOW..HIGH or NAME>=V")?;
    let (name, ends) = match (name.strip_suffix('>'), name.strip_suffix('<')) {
        (Some(name), _) => (name, (value, "")),
        (_, Some(name)) => (name, ("", value)),
        _ => (name, value.split_once("..").unwrap_or((value, value))),
    };
    let end = |text: &str, open: f64| if text.trim().is_empty() { Ok(open) } else { number(text) };
    let bounds = match value.trim() {
        "" => return Err("a value must follow the =".into()),
        "+" => Some(Bounds::POSITIVE),
        "-" => Some(Bounds::NEGATIVE),
        _ => Bounds::new(end(ends.0, f64::NEG_INFINITY)?, end(ends.1, f64::INFINITY)?),
    };
    Ok(Ranged { name: name.to_owned(), bounds: bounds.ok_or("the low end must come first")? })
}

/// As [`ranged`], but a bare name allows anything.
pub(super) fn perhaps_ranged(text: &str) -> Result<Ranged, String> {
    if text.contains('=') {
        ranged(text)
    } else {
        Ok(Ranged { name: text.to_owned(), bounds: Bounds::FREE })
    }
}
