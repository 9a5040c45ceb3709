//! How a map runs: what a request overrides, and how a result states its settings.

use std::borrow::Cow;
use std::fmt;

use fcm_core::{
    Conventions, Map, Named, Parameters, Preset, Settings, SettingsSpec, activation, rule,
};
use fcm_io::MapFile;
use serde::{Deserialize, Serialize};

use crate::{About, Context, Misuse, NoteKind, Result};

/// Overrides of the settings that a map's file states or implies. A preset replaces all of those, and
/// each other field then replaces one.
///
/// ```
/// use fcm_core::{Preset, SettingsSpec};
/// use fcm_tasks::reasoning::Reasoning;
///
/// let reasoning = Reasoning { preset: Some(Preset::Fcmpy), k1: Some(0.5), ..Default::default() };
/// let spec = reasoning.apply(&SettingsSpec::default());
/// assert_eq!(spec.rule.to_string(), "extended (k1 0.5, k2 1)");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(
    missing_docs,
    reason = "each is as in `Conventions`, or a parameter of a rule or activation"
)]
pub struct Reasoning {
    pub preset: Option<Preset>,
    pub rule: Option<String>,
    pub activation: Option<String>,
    pub lambda: Option<Lambda>,
    pub offset: Option<f64>,
    pub threshold: Option<f64>,
    pub beta: Option<f64>,
    pub levels: Option<f64>,
    pub lower: Option<f64>,
    pub phi: Option<f64>,
    pub k1: Option<f64>,
    pub k2: Option<f64>,
    pub start: Option<f64>,
    pub tolerance: Option<f64>,
    pub max_steps: Option<usize>,
    pub clamp_at_start: Option<bool>,
    pub hold_sources: Option<bool>,
    pub weight_threshold: Option<f64>,
    pub seed: Option<u64>,
}

/// The steepness of sigmoid and tanh. As data it is a number, or `"auto"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lambda {
    /// The steepest at which the map is nearly linear, and proved to converge.
    Auto,
    /// This one.
    #[serde(untagged)]
    Given(f64),
}

impl Reasoning {
    /// Checks the fields, which needs no map.
    ///
    /// # Errors
    /// [`Misuse::Reasoning`] for an unknown name, or a value out of range.
    pub fn check(&self) -> Result<()> {
        // Between them, these take every parameter.
        let pairs = [
            ("quasi", "sigmoid"),
            ("extended", "step"),
            ("classic", "exp-norm"),
            ("classic", "k-valued"),
        ];
        let mut specs = Vec::from(pairs.map(|(rule, activation)| {
            let (rule, activation) = (Some(rule.into()), Some(activation.into()));
            Self { rule, activation, ..self.clone() }.apply(&SettingsSpec::default())
        }));
        let rule = self.rule.clone().filter(|rule| rule != SettingsSpec::INTUITIONISTIC_RULE);
        specs.push(Self { rule, ..self.clone() }.apply(&SettingsSpec::default()));
        Ok(specs.iter().try_for_each(|spec| spec.resolve().map(drop)).map_err(Misuse::Reasoning)?)
    }

    /// The file's settings, or the preset's, with the overrides. An automatic lambda is 1 here.
    pub fn apply(&self, from_file: &SettingsSpec) -> SettingsSpec {
        let base = spelt_out(self.preset.map_or(from_file.clone(), |tool| tool.settings().spec()));
        // What suits pairs does not suit numbers, so a change between them begins from the defaults.
        let base = match self.rule.as_deref().map(|rule| rule == SettingsSpec::INTUITIONISTIC_RULE)
        {
            Some(true) if !base.is_intuitionistic() => SettingsSpec::intuitionistic(),
            Some(false) if base.is_intuitionistic() => SettingsSpec::default(),
            _ => base,
        };
        let mut spec = spelt_out(SettingsSpec {
            rule: self.rule.as_ref().map_or(base.rule.clone(), Named::new),
            activation: self.activation.as_ref().map_or(base.activation.clone(), Named::new),
            conventions: self.conventions(base.conventions),
        });
        let given: Parameters =
            self.parameters().map(|(name, value)| (name.into(), value)).collect();
        for (named, before) in
            [(&mut spec.rule, base.rule), (&mut spec.activation, base.activation)]
        {
            for (name, value) in &mut named.parameters {
                // A slope survives a change from sigmoid to tanh.
                *value = given.get(name).copied().unwrap_or(before.get_or(name, *value));
            }
        }
        spec
    }

    /// Makes the overrides a file's own settings, and those of its stored scenarios.
    ///
    /// # Errors
    /// As for [`check`](Self::check).
    pub fn store_in(&self, file: &mut MapFile, context: &mut Context<'_>) -> Result<()> {
        self.check()?;
        for spec in file.scenarios.iter_mut().filter_map(|stored| stored.settings.as_mut()) {
            *spec = self.apply(spec);
            self.choose_lambda(&file.map, spec)?;
        }
        file.settings = self.apply(&file.settings);
        if let Cow::Owned(map) = self.impose(&file.map, &mut file.settings, context)? {
            file.map = map;
        }
        Ok(())
    }

    /// A file's map and settings under the overrides. Errors are about the argument `map`.
    pub(crate) fn configure<'a>(
        &self,
        file: &'a MapFile,
        context: &mut Context<'_>,
    ) -> Result<(Cow<'a, Map>, Settings)> {
        self.check()?;
        let mut spec = self.apply(&file.settings);
        let map = self.impose(&file.map, &mut spec, context)?;
        Ok((map, spec.resolve().about("map")?))
    }

    /// Overrides the concepts' own parameters too, notes what has no effect, and works out an
    /// automatic lambda.
    pub(crate) fn impose<'a>(
        &self,
        map: &'a Map,
        spec: &mut SettingsSpec,
        context: &mut Context<'_>,
    ) -> Result<Cow<'a, Map>> {
        let mut map = Cow::Borrowed(map);
        for (name, _) in self.parameters() {
            let is_set = map.concepts().iter().any(|concept| concept.activation.contains_key(name));
            if is_set && spec.activation.parameters.contains_key(name) {
                map.to_mut().share_parameter(name);
            }
        }
        self.note_unused(spec, context);
        self.choose_lambda(&map, spec)?;
        Ok(map)
    }

    pub(crate) fn note_unused(&self, spec: &SettingsSpec, context: &mut Context<'_>) {
        let SettingsSpec { rule, activation, .. } = spec;
        for (name, _) in self.parameters() {
            if !rule.parameters.contains_key(name) && !activation.parameters.contains_key(name) {
                let (rule, activation) = (rule.name.clone(), activation.name.clone());
                context.note(NoteKind::UnusedParameter { name, rule, activation });
            }
        }
    }

    /// Puts the lambda for this map in place, if it is to be automatic.
    pub(crate) fn choose_lambda(&self, map: &Map, spec: &mut SettingsSpec) -> Result<()> {
        if self.lambda == Some(Lambda::Auto) {
            let lambda = fcm_theory::auto_lambda(map, &spec.resolve()?)?;
            spec.activation.parameters.extend(lambda.map(|lambda| ("lambda".to_owned(), lambda)));
        }
        Ok(())
    }

    /// The parameters of rules and activations that are overridden.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let lambda = |lambda| if let Lambda::Given(value) = lambda { value } else { 1.0 };
        let fields = [
            ("lambda", self.lambda.map(lambda)),
            ("offset", self.offset),
            ("threshold", self.threshold),
            ("beta", self.beta),
            ("levels", self.levels),
            ("lower", self.lower),
            ("phi", self.phi),
            ("k1", self.k1),
            ("k2", self.k2),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    fn conventions(&self, base: Conventions) -> Conventions {
        Conventions {
            start: self.start.or(base.start),
            tolerance: self.tolerance.unwrap_or(base.tolerance),
            max_steps: self.max_steps.unwrap_or(base.max_steps),
            clamp_at_start: self.clamp_at_start.unwrap_or(base.clamp_at_start),
            hold_sources: self.hold_sources.unwrap_or(base.hold_sources),
            weight_threshold: self.weight_threshold.unwrap_or(base.weight_threshold),
            seed: self.seed.unwrap_or(base.seed),
            reach: base.reach,
        }
    }
}

/// The settings with each built-in name in its usual spelling, and with all its parameters.
pub fn spelt_out(spec: SettingsSpec) -> SettingsSpec {
    SettingsSpec {
        rule: rule::built_in(&spec.rule).map_or(spec.rule, |rule| rule.named()),
        activation: activation::built_in(&spec.activation)
            .map_or(spec.activation, |activation| activation.named()),
        conventions: spec.conventions,
    }
}

/// The settings that a result states: in words, or as data with a key for each field of [`Reasoning`]
/// that applies.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StatedSettings {
    rule: String,
    activation: String,
    #[serde(flatten)]
    parameters: Parameters,
    #[serde(flatten)]
    conventions: Conventions,
    #[serde(skip_serializing_if = "Option::is_none")]
    nudged: Option<bool>,
    #[serde(skip)]
    words: String,
}

impl StatedSettings {
    /// The settings under which a map runs.
    pub fn new(map: &Map, settings: &Settings) -> Self {
        let (spec, concepts) = (settings.spec(), map.concepts());
        let mut words = spec.to_string();
        if concepts.iter().any(|concept| !concept.activation.is_empty()) {
            words += ", concepts' own activation parameters";
        }
        let SettingsSpec { rule, activation, mut conventions } = spec;
        if concepts.iter().all(|concept| concept.scaling.is_identity()) {
            let (low, high) = settings.activation.range();
            conventions.start.get_or_insert(low.midpoint(high));
        }
        let parameters = rule.parameters.into_iter().chain(activation.parameters).collect();
        let (rule, activation) = (rule.name, activation.name);
        Self { rule, activation, parameters, conventions, nudged: None, words }
    }

    /// As [`new`](Self::new), for settings as data, which may name the intuitionistic rule.
    ///
    /// # Errors
    /// If they do not [resolve](SettingsSpec::resolve) otherwise.
    pub fn of_spec(map: &Map, spec: &SettingsSpec) -> Result<Self> {
        if !spec.is_intuitionistic() {
            return Ok(Self::new(map, &spec.resolve()?));
        }
        let mut spec = spelt_out(spec.clone());
        spec.conventions.start.get_or_insert(0.5);
        let words = spec.to_string();
        let SettingsSpec { rule, activation: Named { name: activation, parameters }, conventions } =
            spec;
        Ok(Self { rule: rule.name, activation, parameters, conventions, nudged: None, words })
    }

    /// Also says whether a grey run began in a small interval around the default start.
    pub(crate) fn widened(mut self, is_widened: bool) -> Self {
        if is_widened {
            self.words += ", start widened to hold any nudge";
        }
        self
    }

    /// Also says whether runs began a nudge away from the default start.
    pub(crate) fn nudged(mut self, is_nudged: bool) -> Self {
        if is_nudged {
            self.words += &format!(", start nudged with seed {}", self.conventions.seed);
        }
        Self { nudged: Some(is_nudged), ..self }
    }
}

impl fmt::Display for StatedSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}
