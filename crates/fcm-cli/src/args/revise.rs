use std::path::PathBuf;

use clap::Args;
use fcm_learn::{Drawn, NamedRange, Undrawn};
use fcm_tasks::revise::ReviseRequest;

use super::learn::edge;
use super::{Reading, Reasoning, Shown, choice, number, plot_help};
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("plot", plot_help("Draw the edits")))]
pub struct Revise {
    /// The map to edit; without one, a map of the targets' concepts is made
    pub map: Option<PathBuf>,

    /// The map to write; .json keeps what it meets, for later revisions
    #[arg(short, long, value_name = "MAP")]
    pub output: Option<PathBuf>,

    /// A statement such as "Fishing=0 and Wetlands=1: Algae falls". A concept rises, falls, stays, changes by V,
    /// ends LOW..HIGH, or moves more than OTHER; may be repeated
    #[arg(long, value_name = "STATEMENT", allow_hyphen_values = true)]
    expect: Vec<String>,

    /// A table of statements, with the columns when, concept and expected
    #[arg(long, value_name = "FILE")]
    pub statements: Option<PathBuf>,

    /// Where a concept must provably stay in the long run, from every start; may be repeated
    #[arg(long, value_name = "NAME=LOW..HIGH", allow_hyphen_values = true)]
    target: Vec<NamedRange>,

    /// A table of targets, with the columns concept, low and high
    #[arg(long, value_name = "FILE")]
    pub targets: Option<PathBuf>,

    /// For the targets: where a concept starts; * is every other; may be repeated [default: anywhere]
    #[arg(long, value_name = "NAME=LOW..HIGH", allow_hyphen_values = true)]
    start_range: Vec<NamedRange>,

    /// Drop the statements and targets that the map's file keeps from earlier revisions
    #[arg(long)]
    forget: bool,

    #[command(flatten)]
    pub shown: Shown,

    #[command(flatten)]
    allowed: Allowed,

    #[command(flatten)]
    reasoning: Reasoning,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "What may be changed")]
struct Allowed {
    /// What is kept of the map's edges
    #[arg(long, default_value = "sign")]
    #[arg(value_parser = choice([("sign", Drawn::Sign), ("weight", Drawn::Weight), ("free", Drawn::Free)]))]
    drawn: Drawn,

    /// Whether edges may be added [default: forbidden; free without a map]
    #[arg(long, value_parser = choice([("forbidden", Undrawn::Forbidden), ("free", Undrawn::Free)]))]
    undrawn: Option<Undrawn>,

    /// Bound an edge, as in `fcm learn`; may be repeated
    #[arg(long, value_name = "FROM->TO=V", value_parser = edge)]
    edge: Vec<NamedRange>,

    /// Keep every weight from -W to W [default: 1, or the map's largest]
    #[arg(long, value_name = "W", value_parser = number)]
    max_weight: Option<f64>,
}

impl Revise {
    /// Without what the tables hold.
    pub fn request(&self) -> Result<ReviseRequest, Failure> {
        let Allowed { drawn, undrawn, max_weight, .. } = self.allowed;
        Ok(ReviseRequest {
            expect: self.expect.clone(),
            target: self.target.clone(),
            start_range: self.start_range.clone(),
            forget: self.forget,
            edge: self.allowed.edge.clone(),
            reasoning: self.reasoning.request()?,
            drawn,
            undrawn,
            max_weight,
        })
    }
}
