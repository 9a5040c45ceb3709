//! The layered ensemble, whose members are any of the built-in stream learners.

use fcm_data::params::Params;
use fcm_efs::Method;
use fcm_efs::learners::Meefis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::streams::MethodSettings;
use super::{Kind, Registry};
use crate::{Misuse, Result};

pub(super) const NAME: &str = "meefis";
const MAX_RULES: &str = "max_rules";

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct MeefisSettings {
    /// The stream learner that each member is: any that can predict numbers.
    member: String,
    /// That learner's own settings, each as NAME=VALUE.
    member_settings: Vec<String>,
    /// The share of the inputs that each of the first layer's four members sees.
    #[schemars(range(min = 0.25, max = 1))]
    input_share: f64,
    /// The most rules of the first layer. Every member, in any layer, may have a quarter of them.
    #[schemars(range(min = 4, max = 100_000))]
    max_rules: usize,
}

impl Default for MeefisSettings {
    fn default() -> Self {
        Self {
            member: "safl".into(),
            member_settings: Vec::new(),
            input_share: 0.5,
            max_rules: 200,
        }
    }
}

impl MethodSettings for MeefisSettings {
    /// A file's model is loaded with no registry at hand, so a program's own entries cannot be members by name.
    fn method(self) -> Result<Method> {
        let registry = Registry::shared();
        let listing = registry.find(Kind::Stream, &self.member)?;
        let mut params = Params::new();
        if listing.param(MAX_RULES).is_some() {
            params.insert(MAX_RULES.into(), (self.max_rules / Meefis::WIDTH).into());
        }
        for setting in &self.member_settings {
            let (name, value) =
                setting.split_once('=').ok_or_else(|| Misuse::MemberSetting(setting.clone()))?;
            if params.insert(name.trim().into(), value.trim().into()).is_some() {
                return Err(Misuse::RepeatedParam(name.trim().into()).into());
            }
        }
        let member = (listing.name() != NAME)
            .then(|| registry.stream_learner(listing.name(), &params))
            .transpose()?
            .filter(|member| !member.state.needs_classes())
            .ok_or(Misuse::UnfitMember(listing.name()))?;
        Ok(Method::new(Meefis { member: member.state, input_share: self.input_share }))
    }
}
