//! From a request to the plan for each series.

use std::sync::Arc;

use fcm_data::params::Params;
use fcm_data::series::{Histories, History};
use fcm_data::{Samples, spread_indices};
use fcm_ml::forecast::{AnyForecaster, MAX_STEPS, Plan, PriorWeights, SharedLstcn};

use super::ForecastRequest;
use crate::registry::Kind;
use crate::{About, ErrorKind, Misuse, Registry, Result};

/// What all of a table's series have in common.
pub(super) struct Planner<'a> {
    request: &'a ForecastRequest,
    registry: &'a Registry,
    names: &'a [String],
    common: Plan,
    /// An expert's weights between all variables.
    prior: Option<Samples>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        request: &'a ForecastRequest,
        table: &'a Histories,
        registry: &'a Registry,
    ) -> Result<Self> {
        let ForecastRequest { horizon, look_back, season, outliers, allow_negative, .. } = *request;
        for (name, rows) in [("horizon", horizon), ("look_back", look_back), ("season", season)] {
            if let Some(rows) = rows.filter(|rows| !(1..=MAX_STEPS).contains(rows)) {
                return Err(Misuse::RowsOutOfRange(rows)).about(name);
            }
        }
        let also_given = [
            ("look_back", look_back.is_some()),
            ("order", look_back.is_some()),
            ("season", season.is_some()),
            ("prior", request.prior.is_some()),
        ];
        for (name, _) in also_given.into_iter().filter(|(_, is_given)| *is_given) {
            if request
                .params
                .keys()
                .any(|key| key.trim().replace('-', "_").eq_ignore_ascii_case(name))
            {
                return Err(Misuse::RepeatedParam(name.into()).into());
            }
        }
        let prior = match request
            .prior
            .as_ref()
            .map(|map| PriorWeights::from_map(map, &table.names))
            .transpose()
            .about("prior")?
        {
            Some(PriorWeights::Expert(weights)) => Some(weights),
            _ => None,
        };
        let common = Plan {
            look_back,
            season,
            outliers,
            allows_negative: allow_negative,
            ..Plan::new(horizon.unwrap_or(1))
        };
        let mut planner = Self { request, registry, names: &table.names, common, prior };
        planner.common.forecasters = planner.forecasters(&table.names)?;
        Ok(planner)
    }

    pub(super) fn horizon(&self) -> usize {
        self.common.horizon
    }

    /// Trains the network that the series share, if one is asked for, on the first `rows` of each.
    pub(super) fn share(
        &mut self,
        table: &Histories,
        rows: impl Fn(&Plan, usize) -> usize,
    ) -> Result<()> {
        if !self.request.share_lstcn {
            return Ok(());
        } else if self
            .request
            .model
            .as_ref()
            .is_some_and(|name| !name.eq_ignore_ascii_case("lstcn"))
            || self.prior.is_some()
        {
            return Err(Misuse::MustBe(
                "used with the default model or with lstcn, and without a prior",
            ))
            .about("share_lstcn");
        }
        let picked = spread_indices(table.count(), SharedLstcn::ENOUGH_SERIES).into_iter();
        let parts: Vec<_> = picked
            .filter_map(|series| table.series(series).ok())
            .flat_map(|series| series.parts)
            .collect();
        let Some(plan) = parts.first().map(|first| self.with_seasons(first)) else { return Ok(()) };
        let head = |part: &History| {
            Samples::from_view(part.values.view().subrows(0, rows(&plan, part.values.len())))
        };
        self.common.shared = Some(Arc::new(
            SharedLstcn::fit(&parts.iter().map(head).collect::<Vec<_>>(), &plan).about("series")?,
        ));
        Ok(())
    }

    /// A part that ends early is validated further ahead, as far as its rows allow.
    pub(super) fn plan(&self, part: &History) -> Result<Plan> {
        let (mut plan, rows) = (self.with_seasons(part), part.values.len());
        if part.steps_behind > rows {
            return Err(ErrorKind::LongOver {
                column: part.learned.names[0].clone(),
                steps: part.steps_behind,
            }
            .into());
        } else if plan.shared.is_none() {
            plan.horizon =
                (plan.horizon + part.steps_behind).min(rows / 3).min(MAX_STEPS).max(plan.horizon);
        }
        if self.prior.is_some() && part.learned.names != self.names {
            plan.forecasters = self.forecasters(&part.learned.names)?;
        }
        Ok(plan)
    }

    fn with_seasons(&self, part: &History) -> Plan {
        let (calendar, given) = (&part.learned.timeline.calendar, self.common.season);
        let long_season = calendar.long_season().filter(|_| given.is_none());
        Plan { season: given.or(calendar.season()), long_season, ..self.common.clone() }
    }

    fn forecasters(&self, names: &[String]) -> Result<Vec<AnyForecaster>> {
        let (request, mut params) = (self.request, self.request.params.clone());
        if let Some(weights) = &self.prior {
            let places: Vec<_> = names
                .iter()
                .filter_map(|name| self.names.iter().position(|known| known == name))
                .collect();
            let among = Samples::from_fn(places.len(), places.len(), |from, to| {
                weights.row(places[from])[places[to]]
            });
            params.insert("prior".into(), serde_json::json!(PriorWeights::Expert(among)));
        }
        match request.model.as_deref().or(self.prior.as_ref().map(|_| "lstcn")) {
            Some(name) => {
                let params =
                    self.registry.find(Kind::Forecast, name)?.seeded(&params, request.seed);
                Ok(vec![self.registry.forecaster(name, &params)?])
            }
            None => blend_with(&params, self.registry),
        }
    }
}

/// Gives each member of the default blend those of the settings that it has. One that only the wavelet map
/// has brings that in.
fn blend_with(params: &Params, registry: &Registry) -> Result<Vec<AnyForecaster>> {
    let (mut members, mut unused) = (Vec::new(), params.clone());
    let usual = Plan::new(1).forecasters.into_iter().map(|member| (member.name(), true));
    for (name, is_usual) in usual.chain([("wavelet-hfcm", false)]) {
        if is_usual || !unused.is_empty() {
            let (listing, mut taken) = (registry.find(Kind::Forecast, name)?, params.clone());
            taken.retain(|name, _| listing.param(name).is_some());
            unused.retain(|name, _| !taken.contains_key(name));
            members.push(registry.forecaster(name, &taken)?);
        }
    }
    unused
        .into_iter()
        .next()
        .map_or(Ok(members), |(name, _)| Err(Misuse::NoCompetitorHas(name).into()))
}
