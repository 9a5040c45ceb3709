//! From a request to the kind of map that is learned, and what is known of it.

use fcm_core::rule::Extended;
use fcm_core::{Map, Rule, SettingsSpec};
use fcm_io::MapFile;
use fcm_learn::{
    Constraints, Drawn, NamedRange, Prior, PriorUse, Scale, Setup, Undrawn, columns_as_map,
};

use super::LearnRequest;
use crate::{About, Context, Misuse, NoteKind, Result};

impl LearnRequest {
    pub(super) fn setup(
        &self,
        names: &[String],
        prior: Option<MapFile>,
        prior_use: PriorUse,
        context: &mut Context<'_>,
    ) -> Result<Setup> {
        let base = Setup { order: self.order, scale: self.scale, ..Setup::default() };
        self.setup_over(base, names, prior, prior_use, context)
    }

    /// With the order, the scale and the ranges of another setup, and its settings where the request has none.
    pub(super) fn setup_over(
        &self,
        mut setup: Setup,
        names: &[String],
        prior: Option<MapFile>,
        prior_use: PriorUse,
        context: &mut Context<'_>,
    ) -> Result<Setup> {
        let is_tuned = matches!(prior_use, PriorUse::TunesDrawn | PriorUse::TunesAll);
        let mut base = setup.settings.spec();
        if is_tuned {
            base.rule = Extended::default().named();
        }
        if let Some(MapFile { map, settings, .. }) = prior {
            // These methods go on with the expert's own map, so its settings count if its file has any.
            if prior_use != PriorUse::Bounds && settings != SettingsSpec::default() {
                base = settings;
            }
            if is_tuned && map.concepts().iter().all(|concept| concept.scaling.is_identity()) {
                setup.scale = Scale::None;
            }
            let drawn = self.drawn.unwrap_or(if is_tuned { Drawn::Free } else { Drawn::Sign });
            let adds_edges = prior_use == PriorUse::TunesAll;
            let undrawn = if adds_edges { Undrawn::Free } else { Undrawn::Forbidden };
            let prior = Prior { map, drawn, undrawn: self.undrawn.unwrap_or(undrawn) };
            note_undrawn_columns(&prior, names, context)?;
            setup.prior = Some(prior);
        }
        let spec = self.reasoning.apply(&base);
        self.reasoning.note_unused(&spec, context);
        let known = constraints(&self.edge, self.max_weight, &columns_as_map(names)?)?;
        Ok(Setup {
            constraints: if self.no_self_loops { known.without_self_loops() } else { known },
            settings: spec.resolve()?,
            horizon: self.error,
            has_bias: !self.no_bias,
            holdout: self.holdout,
            changes: self.changes,
            resamples: self
                .resamples
                .unwrap_or(if names.len().saturating_mul(setup.order) <= 100 { 50 } else { 20 }),
            ..setup
        })
    }
}

/// The bounds of a request's `edge` and `max_weight`.
pub(crate) fn constraints(
    edges: &[NamedRange],
    max_weight: Option<f64>,
    map: &Map,
) -> Result<Constraints> {
    let mut known = max_weight.into_iter().fold(Constraints::default(), Constraints::within);
    for edge in edges {
        let (from, to) = ends(&edge.name, map).about("edge")?;
        known = known.edges(from, to, edge.bounds);
    }
    Ok(known)
}

fn note_undrawn_columns(prior: &Prior, names: &[String], context: &mut Context<'_>) -> Result<()> {
    let drawn = prior.columns(names).about("prior")?;
    let others = (0..names.len()).filter(|column| !drawn.contains(column));
    context.notes_about("prior", others.map(|column| NoteKind::NotInPrior(names[column].clone())));
    Ok(())
}

/// A name may hold an arrow itself, so every arrow is tried.
fn ends(edge: &str, columns: &Map) -> Result<(Option<usize>, Option<usize>)> {
    let find = |name: &str| (name.trim() != "*").then(|| columns.find(name)).transpose();
    let split = |(at, _): (usize, _)| Ok((find(&edge[..at])?, find(&edge[at + 2..])?));
    let found = edge.match_indices("->").map(split).reduce(Result::or);
    found.unwrap_or_else(|| Err(Misuse::MustBe("written as FROM->TO=V").into()))
}
