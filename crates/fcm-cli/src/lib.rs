//! The `fcm` command as a library: it parses flags, calls `fcm-tasks`, and prints.
//!
//! A program that adds models to the registry gets the whole command line for them:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     fcm_cli::run(&fcm_tasks::Registry::built_in())
//! }
//! ```

mod advice;
mod args;
mod check;
mod console;
mod convert;
mod edit;
pub mod embedding;
mod example;
mod failure;
mod fill;
mod forecast;
mod interrupt;
mod learn;
mod list_models;
mod merge;
mod models;
mod output;
mod panel;
mod plot;
mod print;
mod progress;
mod revise;
mod simulate;
mod sites;
mod solve;
mod stream;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use console::Console;
use failure::Failure;
use fcm_tasks::Registry;

/// Runs the process's command line with the models of this registry.
///
/// It prints any error itself. The exit code is 1 for bad input, 2 for flags that make no sense, and 3 if
/// only some of many series failed.
pub fn run(registry: &Registry) -> ExitCode {
    run_with(std::env::args_os(), registry).into()
}

/// As [`run`], for a program whose own arguments are others, such as an interpreter. The first is its name.
pub fn run_with(args: impl IntoIterator<Item = OsString>, registry: &Registry) -> u8 {
    console::hide_contained_panics();
    let cli = Cli::parse_from(args);
    let console = Console::for_command(&cli, registry);
    match dispatch(cli, &console) {
        Ok(()) => 0,
        Err(failure) if failure.is_closed_pipe() => 0,
        Err(failure) => {
            console.error(&failure);
            failure.exit_code()
        }
    }
}

fn dispatch(cli: Cli, console: &Console) -> Result<(), Failure> {
    if let Some(threads) = cli.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        pool.map_err(|error| Failure::Input(format!("cannot start {threads} threads: {error}")))?;
    }
    match cli.command {
        Command::Example(args) => example::run(&args, console),
        Command::Edit(args) => edit::run(&args, console),
        Command::Simulate(args) => simulate::run(&args, console),
        Command::Check(args) => check::run(&args, console),
        Command::Convert(args) => convert::run(&args, console),
        Command::Learn(args) => learn::run(&args, console),
        Command::Share(args) => sites::share(&args, console),
        Command::Key(args) => sites::key(&args, console),
        Command::Deal(args) => sites::deal(&args, console),
        Command::Federate(args) => sites::federate(&args, console),
        Command::Revise(args) => revise::run(&args, console),
        Command::Solve(args) => solve::run(&args, console),
        Command::Fit(args) => models::fit::run(&args, console),
        Command::Predict(args) => models::predict::run(&args, console),
        Command::Evaluate(args) => models::evaluate::run(&args, console),
        Command::Explain(args) => models::explain::run(&args, console),
        Command::Fill(args) => fill::run(&args, console),
        Command::Cluster(args) => models::whole_series::cluster(&args, console),
        Command::Bias(args) => models::bias::run(&args, console),
        Command::Forecast(args) => forecast::run(&args, console),
        Command::Stream(args) => stream::run(&args, console),
        Command::Describe(args) => panel::describe(&args, console),
        Command::Compare(args) => panel::compare(&args, console),
        Command::Aggregate(args) => panel::aggregate(&args, console),
        Command::Elicit(args) => panel::elicit(&args, console),
        Command::Uncertainty(args) => panel::uncertainty(&args, console),
        Command::Sensitivity(args) => panel::sensitivity(&args, console),
        Command::Report(args) => panel::report(&args, console),
        Command::Models(args) => list_models::run(&args, console),
        Command::Completions { shell } => {
            // clap_complete panics if its writer fails, so it never gets the real one.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fcm", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}
