//! What the charts and tables of several tasks share.

use std::path::Path;

use fcm_core::Map;
use fcm_plot::Caption;

/// A chart is passed on, so its title names the source without its folders.
pub fn title(what: &str, source: &str) -> String {
    format!("{what}: {}", Path::new(source).file_name().unwrap_or_default().display())
}

/// The `most` concepts with the largest sizes, largest first. The caption owns up to the rest.
pub fn largest(sizes: &[f64], most: usize, caption: &mut Caption) -> Vec<usize> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    if order.len() > most {
        let note = format!("The {most} of {} concepts that vary most are drawn.", order.len());
        caption.notes.push(note);
        order.truncate(most);
    }
    order
}

/// For each concept, enough decimals to show four of its activation in the user's units.
pub fn decimals(map: &Map) -> Vec<u32> {
    let factors = map.concepts().iter().map(|concept| concept.scaling.factor);
    factors.map(|factor| (4.0 - factor.log10().floor()).clamp(0.0, 17.0) as u32).collect()
}
