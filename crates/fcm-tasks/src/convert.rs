//! Writes a map in another format, and says what that loses.

use fcm_core::{Named, Preset, SettingsSpec, Weights};
use fcm_io::{ExportLoss, Format, MapFile};
use serde::{Deserialize, Serialize};

use crate::layout::{place_loose, shift_into_view};
use crate::reasoning::{Reasoning, spelt_out};
use crate::{About, Context, ErrorKind, Result};

/// How to write a map.
///
/// ```
/// use fcm_tasks::{Context, convert::ConvertRequest};
///
/// let file = fcm_io::MapFile::new(fcm_core::Map::from_rows(["A"], &[[0.5]])?);
/// let export = ConvertRequest::default().run(file, fcm_io::Format::Json, &mut Context::default())?;
/// assert!(export.losses.is_empty() && export.overrides.is_empty());
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConvertRequest {
    /// Whether to write even what would be read as another model.
    pub force: bool,
    /// Overrides the settings of the file, and of its stored scenarios.
    pub reasoning: Reasoning,
}

/// A map in some format.
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    /// What its file holds.
    pub bytes: Vec<u8>,
    /// What the format cannot hold.
    pub losses: Vec<ExportLoss>,
    /// The fewest overrides under which it runs as the source does.
    pub overrides: Vec<Override>,
}

/// A field of [`Reasoning`] with its value, or `any_weights` for reading weights outside ±1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    /// Such as `max_steps`.
    pub name: String,
    /// As text. A mere switch has none.
    pub value: Option<String>,
}

impl ConvertRequest {
    /// Writes a file's map under the overrides.
    ///
    /// # Errors
    /// [`ErrorKind::Lossy`] if the format cannot hold the model, unless that is forced.
    pub fn run(
        &self,
        mut file: MapFile,
        format: Format,
        context: &mut Context<'_>,
    ) -> Result<Export> {
        self.reasoning.store_in(&mut file, context)?;
        Export::new(&file, format, self.force)
    }
}

impl Export {
    /// Writes a map. A format that cannot hold its weights' ranges as a matrix gets an edge list.
    ///
    /// # Errors
    /// [`ErrorKind::Lossy`] if neither can hold the model.
    pub fn intact(file: &MapFile, format: Format) -> Result<Self> {
        let holds =
            |format: &Format| !format.losses(file).iter().any(|loss| loss.changes_the_model());
        let chosen = [format].into_iter().chain(format.as_edge_list()).find(holds);
        Self::new(file, chosen.unwrap_or(format), false)
    }

    fn new(file: &MapFile, format: Format, is_forced: bool) -> Result<Self> {
        let losses = format.losses(file);
        let grave: Vec<_> =
            losses.iter().copied().filter(|loss| loss.changes_the_model()).collect();
        if !grave.is_empty() && !is_forced {
            return Err(ErrorKind::Lossy(grave)).about("output");
        }
        let mut placed = (format == Format::Mmp).then(|| file.clone());
        if let Some(file) = &mut placed {
            shift_into_view(file);
            place_loose(file);
        }
        let bytes = format.write(placed.as_ref().unwrap_or(file)).about("output")?;
        Ok(Self { bytes, losses, overrides: overrides_to_run(file, format) })
    }
}

/// The fewest overrides under which a map, once written in a format, runs as it does now.
pub fn overrides_to_run(file: &MapFile, format: Format) -> Vec<Override> {
    let Some(implied) = format.settings_on_reading(file) else { return Vec::new() };
    let wanted = spelt_out(file.settings.clone());
    let from_presets = Preset::ALL.map(|preset| {
        let chosen = Override { name: "preset".into(), value: Some(preset.name().into()) };
        Some([vec![chosen], differences(&preset.settings().spec(), &wanted)?].concat())
    });
    let choices = [differences(&spelt_out(implied), &wanted)].into_iter().chain(from_presets);
    let mut overrides = choices.flatten().min_by_key(Vec::len).unwrap_or_default();
    let mut edges = file.map.lags().iter().flat_map(Weights::parts).flat_map(|part| part.edges());
    if format != Format::Json && edges.any(|(_, _, weight)| weight.abs() > 1.0) {
        overrides.push(Override { name: "any_weights".into(), value: None });
    }
    overrides
}

/// `None` if no override can undo the base's start.
fn differences(base: &SettingsSpec, wanted: &SettingsSpec) -> Option<Vec<Override>> {
    // Naming that rule brings its own defaults.
    let of_pairs = SettingsSpec { rule: base.rule.clone(), ..SettingsSpec::intuitionistic() };
    let base = if wanted.is_intuitionistic() { &of_pairs } else { base };
    let can_be_reached = wanted.conventions.start.is_some() || base.conventions.start.is_none();
    let mut overrides = as_overrides(wanted);
    let base = as_overrides(base);
    overrides.retain(|setting| !base.contains(setting));
    can_be_reached.then_some(overrides)
}

fn as_overrides(spec: &SettingsSpec) -> Vec<Override> {
    let mut all = Vec::new();
    let mut add = |name: &str, value| all.push(Override { name: name.into(), value: Some(value) });
    for (kind, Named { name, parameters }) in
        [("rule", &spec.rule), ("activation", &spec.activation)]
    {
        add(kind, name.clone());
        parameters.iter().for_each(|(name, value)| add(name, value.to_string()));
    }
    let conventions = spec.conventions;
    conventions.start.iter().for_each(|start| add("start", start.to_string()));
    add("tolerance", format!("{:e}", conventions.tolerance));
    add("max_steps", conventions.max_steps.to_string());
    add("clamp_at_start", conventions.clamp_at_start.to_string());
    add("hold_sources", conventions.hold_sources.to_string());
    add("weight_threshold", conventions.weight_threshold.to_string());
    add("seed", conventions.seed.to_string());
    all
}
