//! Places for concepts that nobody has drawn.

use std::collections::BTreeSet;

use fcm_core::Weights;
use fcm_io::MapFile;
use fcm_plot::{Link, place_boxes};

/// The width and height of a concept in the editor, which are about those in Mental Modeler.
pub const BOX: [f64; 2] = [132.0, 56.0];
/// Room for an arrow and its weight.
const GAP: f64 = 44.0;

/// Gives a place to each concept that has none, to the right of those that have one. Past
/// [`MAX_CONCEPTS`](fcm_analysis::MAX_CONCEPTS) of them that takes too long, and nothing is placed.
pub fn place_loose(file: &mut MapFile) {
    let position = |at: usize| file.details.concepts.get(&at)?.position;
    let loose: Vec<_> = (0..file.map.size()).filter(|&at| position(at).is_none()).collect();
    if !(1..=fcm_analysis::MAX_CONCEPTS).contains(&loose.len()) {
        return;
    }
    let placed = (0..file.map.size()).filter_map(position);
    let left = placed.map(|[x, _]| x + BOX[0] + GAP).fold(GAP, f64::max);
    place(file, &loose, [left, GAP]);
}

/// Lays these concepts out anew by their edges with each other, from the top left corner of where they are.
pub fn arrange(file: &mut MapFile, concepts: &BTreeSet<usize>) {
    let positions = concepts.iter().filter_map(|at| file.details.concepts.get(at)?.position);
    let corner = top_left(positions).unwrap_or([GAP; 2]);
    place(file, &Vec::from_iter(concepts.range(..file.map.size()).copied()), corner);
}

/// Moves the whole drawing so that nothing lies above or left of 0, where Mental Modeler's page begins.
pub fn shift_into_view(file: &mut MapFile) {
    let concepts = &mut file.details.concepts;
    let positions = concepts.values().filter_map(|concept| concept.position);
    let least = top_left(positions.chain([[0.0; 2]])).unwrap_or_default();
    for position in concepts.values_mut().filter_map(|concept| concept.position.as_mut()) {
        *position = [0, 1].map(|axis| position[axis] - least[axis]);
    }
}

/// The `concepts` are sorted.
fn place(file: &mut MapFile, concepts: &[usize], corner: [f64; 2]) {
    let index = |concept| concepts.binary_search(&concept).ok();
    let links = file.map.lags().iter().flat_map(|weights| {
        weights.pairs().into_iter().filter_map(move |(from, to)| {
            let weight = Weights::centre(&weights.get(from, to));
            Some(Link { from: index(from)?, to: index(to)?, weight })
        })
    });
    let centres = place_boxes(concepts.len(), BOX, GAP, &links.collect::<Vec<_>>());
    let least = top_left(centres.iter().copied()).unwrap_or_default();
    for (&at, centre) in concepts.iter().zip(centres) {
        let position = [0, 1].map(|axis| (corner[axis] + centre[axis] - least[axis]).round());
        file.details.concepts.entry(at).or_default().position = Some(position);
    }
}

fn top_left(points: impl Iterator<Item = [f64; 2]>) -> Option<[f64; 2]> {
    points.reduce(|least, point| [least[0].min(point[0]), least[1].min(point[1])])
}
