#![doc = include_str!("../README.md")]

pub mod activation;
pub mod curves;
mod engine;
mod error;
mod map;
mod named;
mod preset;
pub mod rule;
mod run;
mod scenario;
mod settings;
mod simd;
mod simulator;
mod step;

pub use activation::Activation;
pub use engine::{Batch, EdgeChange, Engine, Product, Runs, Stop};
pub use error::{Error, Result};
pub use map::{Concept, CurvedLag, Map, Matrix, Scaling, Weight, Weights, name_key, nearest_name};
pub use named::{Named, Parameters};
pub use preset::Preset;
pub use rule::Rule;
pub use run::{CycleRange, Outcome, Run};
pub use scenario::Scenario;
pub use settings::{Conventions, DEFAULT_SEED, Settings, SettingsSpec};
pub use simulator::Simulator;
pub use step::Step;
