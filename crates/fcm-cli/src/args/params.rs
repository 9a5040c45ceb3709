//! `--param NAME=VALUE`, and the flags that are short for one.

use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use fcm_data::params::{Domain, Param, Params};
use fcm_tasks::Misuse;
use fcm_tasks::registry::Listing;
use serde_json::Value;

use crate::console::Console;
use crate::failure::Failure;

/// A flag that stands for a `--param`. `fcm models NAME` lists the settings, so `--help` does not.
#[derive(Clone, Copy)]
pub enum Shorthand {
    /// `--max-rules N` is `--param max-rules=N`.
    Same(&'static str),
    /// This flag takes no value, and gives a setting this one.
    Switch(&'static str, &'static str, &'static str),
    /// This flag may be repeated, for a setting that is a list.
    Repeated(&'static str, &'static str),
}

/// The shorthands of one command.
pub trait Shorthands {
    fn all() -> Vec<Shorthand>;
}

pub struct ParamFlags<S> {
    params: Vec<(String, String)>,
    shorthands: Vec<(Shorthand, Value)>,
    command: PhantomData<S>,
}

impl<S> ParamFlags<S> {
    /// The settings that were given. A shorthand that the model has no use for gets a note.
    pub fn given(&self, model: &Listing, console: &Console) -> Result<Params, Failure> {
        self.given_to(Some(model), console)
    }

    /// The same where the task may choose the model, which then gets every shorthand.
    pub fn given_to(&self, model: Option<&Listing>, console: &Console) -> Result<Params, Failure> {
        let mut all: Vec<_> =
            self.params.iter().map(|(name, text)| (name.clone(), text.as_str().into())).collect();
        for (shorthand, value) in &self.shorthands {
            let (flag, name) = shorthand.names();
            let Some(model) = model else {
                all.push((name.into(), value.clone()));
                continue;
            };
            match model.param(name).filter(|param| shorthand.suits(param, value)) {
                Some(param) => all.push((param.name, value.clone())),
                None => console.note(format!("--{flag} has no effect with {}", model_flag(model))),
            }
        }
        let mut params = Params::new();
        for (name, value) in all {
            if params.insert(name.clone(), value).is_some() {
                return Err(console.failure(Misuse::RepeatedParam(name)));
            }
        }
        Ok(params)
    }

    /// The flags that were given, for where no model is chosen.
    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        let shorthands = self.shorthands.iter().map(|(shorthand, _)| shorthand.names().0);
        shorthands.chain(self.params.first().map(|_| "param"))
    }
}

/// The flag that chooses this entry.
pub fn model_flag(model: &Listing) -> String {
    let is_method = model.kinds() == [fcm_tasks::registry::Kind::Learn];
    format!("--{} {}", if is_method { "method" } else { "model" }, model.name())
}

impl Shorthand {
    /// Its flag and its setting.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Same(name) => (name, name),
            Self::Switch(flag, param, _) | Self::Repeated(flag, param) => (flag, param),
        }
    }

    /// Whether the setting is this flag's, and does not merely share its name.
    fn suits(self, param: &Param, value: &Value) -> bool {
        match self {
            Self::Switch(..) => param.admit(value).is_ok(),
            _ => matches!(self, Self::Repeated(..)) == matches!(param.domain, Domain::List(_)),
        }
    }

    fn arg(self) -> Arg {
        let arg = Arg::new(self.names().0).long(self.names().0).hide(true);
        match self {
            Self::Switch(..) => arg.action(ArgAction::SetTrue),
            Self::Repeated(..) => arg.action(ArgAction::Append),
            _ => arg.allow_negative_numbers(true),
        }
    }

    fn value(self, matches: &ArgMatches) -> Option<Value> {
        match self {
            Self::Switch(flag, _, value) => matches.get_flag(flag).then(|| value.into()),
            Self::Repeated(flag, _) => Some(matches.get_many::<String>(flag)?.cloned().collect()),
            _ => Some(matches.get_one::<String>(self.names().0)?.as_str().into()),
        }
    }
}

impl<S: Shorthands> Args for ParamFlags<S> {
    fn augment_args(command: Command) -> Command {
        let pair = |text: &str| match text.split_once('=') {
            Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
            None => Err("write it as NAME=VALUE, such as k=5"),
        };
        let param = (Arg::new("param").long("param").value_name("NAME=VALUE"))
            .help("One of its settings, which `fcm models NAME` lists; may be repeated")
            .action(ArgAction::Append)
            .value_parser(pair);
        command.arg(param).args(S::all().into_iter().map(Shorthand::arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Shorthands> FromArgMatches for ParamFlags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |shorthand: Shorthand| Some((shorthand, shorthand.value(matches)?));
        Ok(Self {
            params: matches.get_many("param").into_iter().flatten().cloned().collect(),
            shorthands: S::all().into_iter().filter_map(given).collect(),
            command: PhantomData,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
