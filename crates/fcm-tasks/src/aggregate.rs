//! One map from many, ready to save.

use fcm_io::{COMBINED, MapFile};
use fcm_plot::numbers::counted;

use crate::panel::CombinedMaps;
use crate::{Context, NoteKind, Result};

/// The combined map with its settings and positions. It is marked, so that in a folder of maps it does
/// not count as one of them. [`PanelRequest`](crate::panel::PanelRequest) is the request.
///
/// # Errors
/// [`MapsDisagree`](crate::ErrorKind::MapsDisagree) if the files imply different settings.
pub fn run(maps: &CombinedMaps, context: &mut Context<'_>) -> Result<MapFile> {
    let mut file = MapFile { settings: maps.spec(context)?, ..MapFile::new(maps.map.clone()) };
    let origin = format!("{}, as {}", counted(maps.files.len(), "map"), maps.pooling_in_words());
    file.details.info.insert(COMBINED.into(), origin);
    for (at, position) in maps.positions().into_iter().enumerate() {
        file.details.concepts.entry(at).or_default().position = position;
    }
    if maps.files.len() > 1 && maps.request.absent.is_none() {
        context.note(NoteKind::AbsentEdges { other: maps.pooling.with_other_absent() });
    }
    Ok(file)
}
