//! One map from many, ready to save.

use fcm_analysis::{Disclosure, thinned};
use fcm_core::Map;
use fcm_io::{COMBINED, MapFile};
use fcm_learn::gradient::Consensus;
use fcm_plot::numbers::{counted, significant};

use crate::panel::CombinedMaps;
use crate::{About, Context, Misuse, NoteKind, Result};

/// The combined map with its settings, positions, groups and preferred states. It is marked, so that in a folder of maps it does
/// not count as one of them. [`PanelRequest`](crate::panel::PanelRequest) is the request.
///
/// # Errors
/// [`MapsDisagree`](crate::ErrorKind::MapsDisagree) if the files imply different settings.
pub fn run(maps: &CombinedMaps, context: &mut Context<'_>) -> Result<MapFile> {
    let (settings, details) = (maps.spec(context)?, maps.details());
    let mut file = MapFile { settings, details, ..MapFile::new(maps.map.clone()) };
    // The file is passed on.
    let weights = maps.pooling_in_words(Disclosure::Anonymous);
    file.details
        .info
        .insert(COMBINED.into(), format!("{}, as {weights}", counted(maps.files.len(), "map")));
    if maps.files.len() > 1 && maps.request.absent.is_none() && maps.learned.is_none() {
        context.note(NoteKind::AbsentEdges { other: maps.pooling.with_other_absent() });
    }
    Ok(file)
}

/// Replaces the combined map with one that is learned to run as the people's maps do on average, and says
/// how well it does. `balance` is that of [`Consensus`].
///
/// # Errors
/// For one map, weights that are ranges, or those of [`Consensus::learn`].
pub fn learn(
    maps: &mut CombinedMaps,
    balance: Option<f64>,
    context: &mut Context<'_>,
) -> Result<String> {
    if maps.files.len() < 2 || !maps.panel.is_crisp() {
        return Err(Misuse::NothingToLearnFrom).about("learn");
    }
    let (settings, usual) = (maps.spec(&mut Context::default())?.resolve()?, Consensus::default());
    let people: Vec<_> = maps.panel.matrices()?.into_iter().zip(maps.panel.shares()).collect();
    let consensus = Consensus { balance: balance.unwrap_or(usual.balance) };
    let found = consensus.learn_watched(&people, &settings, context.watch()).about("learn")?;
    maps.map = thinned(
        &Map::new(maps.map.concepts().to_vec(), vec![found.weights.into()])?,
        maps.threshold,
    )?;
    maps.pooling = Default::default();
    maps.learned = Some(format!("learned with a balance of {}, starting", consensus.balance));
    Ok(format!(
        "From fresh starts it misses the people's mean trajectory by {} (RMSE), where the mean map misses by {}",
        significant(found.error),
        significant(found.error_of_mean)
    ))
}
