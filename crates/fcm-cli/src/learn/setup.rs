//! From flags to the kind of map that is learned, and what is known of it.

use fcm_core::rule::Extended;
use fcm_core::{Map, Rule, SettingsSpec};
use fcm_learn::{Constraints, Drawn, Prior, Scale, Setup, Undrawn};

use crate::args::{Learn, Method, Ranged};
use crate::console::Console;
use crate::failure::Failure;

pub(super) fn build(args: &Learn, columns: &Map, console: &Console) -> Result<Setup, Failure> {
    let (known, is_tuned) = (&args.knowledge, matches!(args.method, Method::Nhl | Method::Ahl));
    let (mut base, mut scale, mut prior) = (Setup::default().settings.spec(), args.scale, None);
    if is_tuned {
        base.rule = Extended::default().named();
    }
    if let Some(path) = &known.prior {
        let file = known.weights.load(path, (&known.prior_sheet, "--prior-sheet"), console)?.file;
        // These methods go on with the expert's own map, so its settings count if its file has any.
        if (is_tuned || args.method == Method::Nonsynaptic)
            && file.settings != SettingsSpec::default()
        {
            base = file.settings;
        }
        if is_tuned && file.map.concepts().iter().all(|own| own.scaling.is_identity()) {
            scale = Scale::None;
        }
        let drawn = known.drawn.unwrap_or(if is_tuned { Drawn::Free } else { Drawn::Sign });
        let undrawn = if args.method == Method::Ahl { Undrawn::Free } else { Undrawn::Forbidden };
        let own = Prior { map: file.map, drawn, undrawn: known.undrawn.unwrap_or(undrawn) };
        let mut is_drawn = vec![false; columns.size()];
        let names: Vec<_> = columns.concepts().iter().map(|own| own.name.clone()).collect();
        let found = own.columns(&names).map_err(|error| Failure::at(path.display(), error))?;
        found.into_iter().for_each(|column| is_drawn[column] = true);
        let others = names.iter().zip(is_drawn).filter(|(_, is_drawn)| !is_drawn);
        console.notes(
            &others
                .map(|(name, _)| {
                    format!("the prior has no {name:?}, so it says nothing of its edges")
                })
                .collect::<Vec<_>>(),
        );
        prior = Some(own);
    }
    let spec = args.reasoning.apply(&base);
    args.reasoning.note_unused(&spec, console);

    let mut constraints = Constraints::default();
    for edge in &known.edge {
        let [from, to] = ends(edge, columns)?;
        constraints = constraints.edges(from, to, edge.bounds);
    }
    constraints = known.max_weight.into_iter().fold(constraints, Constraints::within);
    if known.no_self_loops {
        constraints = constraints.without_self_loops();
    }
    let (settings, order) = (spec.resolve()?, args.order.into());
    Ok(Setup {
        settings,
        order,
        horizon: args.error,
        scale,
        has_bias: !args.no_bias,
        constraints,
        prior,
    })
}

/// A name may hold an arrow itself, so every arrow is tried.
fn ends(edge: &Ranged, columns: &Map) -> Result<[Option<usize>; 2], Failure> {
    let find = |name: &str| (name.trim() != "*").then(|| columns.find(name)).transpose();
    let split = |(at, _): (usize, _)| Ok([find(&edge.name[..at])?, find(&edge.name[at + 2..])?]);
    let found = edge
        .name
        .match_indices("->")
        .map(split)
        .reduce(|first: fcm_core::Result<_>, next| first.or(next));
    let found = found.ok_or_else(|| Failure::Usage("--edge: write it as \"FROM->TO=V\"".into()))?;
    found.map_err(|error| Failure::at("--edge", error))
}
