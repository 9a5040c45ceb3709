//! What the registry knows of an entry of any kind, and how settings are chosen by name.

use std::fmt;

use fcm_data::params::{Domain, Param, Params, as_typed};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Evidence;
use crate::{Misuse, Result};

const PRESET: &str = "preset";

type AnySettings = Box<dyn erased_serde::Serialize + Send + Sync>;

/// The task that an entry serves. It displays as what such an entry is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A classifier or regressor.
    Fit,
    /// A learner of one row at a time.
    Stream,
    /// A forecaster.
    Forecast,
    /// A classifier of whole series.
    Series,
    /// A way to learn a map.
    Learn,
}

/// One entry of the registry, whatever its type.
pub struct Listing {
    name: &'static str,
    about: &'static str,
    evidence: Evidence,
    defaults: AnySettings,
    /// Called only for the entry in use, so that a command starts at once.
    describe: fn() -> &'static [Param],
    pub(super) kinds: &'static [Kind],
    pub(super) other_names: &'static [&'static str],
    pub(super) fixed: &'static [&'static str],
    pub(super) presets: Vec<(&'static str, AnySettings)>,
}

impl Listing {
    pub(super) fn new(
        name: &'static str,
        evidence: Evidence,
        defaults: AnySettings,
        about: &'static str,
        describe: fn() -> &'static [Param],
    ) -> Self {
        let (kinds, other_names, fixed, presets) = Default::default();
        Self { name, about, evidence, defaults, describe, kinds, other_names, fixed, presets }
    }

    /// What files and results call it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it is, in one line.
    pub fn about(&self) -> &'static str {
        self.about
    }

    /// The tasks that it serves.
    pub fn kinds(&self) -> &'static [Kind] {
        self.kinds
    }

    /// Its kinds in words, such as `fit, stream`.
    pub fn commands(&self) -> String {
        as_typed(&json!(self.kinds)).replace(',', ", ")
    }

    /// What shows that it deserves its name.
    pub fn evidence(&self) -> Evidence {
        self.evidence
    }

    /// The settings that can be chosen.
    pub fn params(&self) -> Vec<Param> {
        let presets = self.presets.iter().map(|(name, _)| Domain::Word((*name).into()));
        let preset = (!self.presets.is_empty()).then(|| Param {
            name: PRESET.into(),
            path: vec![PRESET.into()],
            about: "Other defaults to begin from.".into(),
            domain: Domain::Either(presets.chain([Domain::None]).collect()),
        });
        self.free_params().cloned().chain(preset).collect()
    }

    /// The setting with this name, in any letter case, and with hyphens or underscores.
    pub fn param(&self, name: &str) -> Option<Param> {
        let name = name.trim().to_lowercase().replace('-', "_");
        self.params().into_iter().find(|param| param.name == name || param.path.join(".") == name)
    }

    /// The default of each setting.
    pub fn defaults(&self) -> Params {
        self.params_of(&*self.defaults)
    }

    /// A setting's default, as a person would type it.
    pub fn default_text(&self, param: &Param) -> String {
        as_typed(self.defaults().get(&param.name).unwrap_or_default())
    }

    /// The setting that takes an expert's map, with its value for this one. An enum has one if its variant
    /// `Expert` holds a `Map`.
    pub fn expert_param(&self, map: &fcm_core::Map) -> Option<(String, Value)> {
        let is_expert =
            |domain: &Domain| matches!(domain, Domain::Tagged(tag, _) if tag == "expert");
        let takes_map = |param: &&Param| matches!(&param.domain, Domain::Either(all) if all.iter().any(is_expert));
        self.free_params().find(takes_map).map(|param| (param.name.clone(), json!({"expert": map})))
    }

    /// The given settings, with this seed if the model takes one and they name none.
    pub(crate) fn seeded(&self, given: &Params, seed: Option<u64>) -> Params {
        let mut params = given.clone();
        if let Some(seed) = seed.filter(|_| self.param("seed").is_some()) {
            params.entry("seed").or_insert(seed.into());
        }
        params
    }

    /// The defaults with the given settings in their place. A value may be given as text.
    pub(super) fn settings<S: DeserializeOwned>(&self, given: &Params) -> Result<S> {
        serde_json::from_value(self.settings_as_json(given)?)
            .map_err(|error| Misuse::BadSettings { model: self.name.into(), error }.into())
    }

    /// The value of each setting that can be chosen, as a file holds them.
    pub(super) fn params_of(&self, settings: &dyn erased_serde::Serialize) -> Params {
        let settings = serde_json::to_value(settings).unwrap_or_default();
        let value = |param: &Param| (param.name.clone(), param.value_in(&settings).clone());
        self.free_params().map(value).collect()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.other_names.iter().copied())
    }

    pub(super) fn is_called(&self, name: &str) -> bool {
        self.names().any(|known| known.eq_ignore_ascii_case(name.trim()))
    }

    fn free_params(&self) -> impl Iterator<Item = &'static Param> {
        let is_fixed = |field: &String| self.fixed.contains(&field.as_str());
        (self.describe)().iter().filter(move |param| !param.path.iter().any(is_fixed))
    }

    fn settings_as_json(&self, given: &Params) -> Result<Value> {
        let mut chosen: Vec<(Param, Value)> = Vec::new();
        for (name, value) in given {
            let param = self.param(name).ok_or_else(|| self.unknown(name))?;
            if chosen.iter().any(|(earlier, _)| earlier.name == param.name) {
                return Err(Misuse::RepeatedParam(param.name).into());
            }
            let bad = |error| Misuse::BadParam { model: self.name.into(), error };
            let value = param.admit(value).map_err(bad)?;
            chosen.push((param, value));
        }
        let is_preset = |(param, _): &mut (Param, Value)| param.name == PRESET;
        let preset = chosen.extract_if(.., is_preset).next().map(|(_, name)| name);
        let base = self.presets.iter().find(|(name, _)| preset == Some(json!(name)));
        let mut settings = serde_json::to_value(base.map_or(&self.defaults, |(_, base)| base))
            .map_err(|error| Misuse::BadSettings { model: self.name.into(), error })?;
        for (param, value) in chosen {
            *param.path.iter().fold(&mut settings, |parent, field| &mut parent[field]) = value;
        }
        Ok(settings)
    }

    fn unknown(&self, name: &str) -> Misuse {
        let known: Vec<_> = self.params().into_iter().map(|param| param.name).collect();
        let nearest = fcm_core::nearest_name(name, known.iter().map(String::as_str));
        let nearest = nearest.and_then(|name| self.param(name));
        let nearest = nearest.map(|param| (param.name, param.domain.to_string()));
        Misuse::UnknownParam { model: self.name.into(), name: name.into(), nearest, known }
    }
}

impl Serialize for Listing {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let defaults = self.defaults();
        let described = |Param { name, about, domain, .. }| {
            let param = json!({"about": about, "default": defaults.get(&name), "values": domain.to_string()});
            (name, param)
        };
        let params: Params = self.params().into_iter().map(described).collect();
        let Self { name, about, evidence, kinds, .. } = self;
        json!({"name": name, "about": about, "kinds": kinds, "evidence": evidence, "params": params})
            .serialize(out)
    }
}

impl Kind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Fit => "model",
            Self::Stream => "stream learner",
            Self::Forecast => "forecaster",
            Self::Series => "classifier of series",
            Self::Learn => "method",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.noun())
    }
}
