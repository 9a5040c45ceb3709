//! Checks that the Python package installs in each way that its guide offers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::{printed, succeed};

const SCENARIO: &str = "import fcmkit; lake = fcmkit.read_map('lake.csv'); \
    print(lake.simulate({'Fertiliser use': 0}).outcome)";

/// From the sdist, from a wheel and from the last commit, each into a new environment.
pub fn run() -> Result<()> {
    let outside = tempfile::tempdir()?;
    let (folder, package) = (outside.path(), crate::root().join("crates/fcm-py"));
    let tools = installed(folder, "tools", "maturin")?;
    let build = |task: &[&str]| -> Result<String> {
        let (mut maturin, out) = (tool(&tools, "maturin"), folder.join(task[0]));
        succeed(maturin.current_dir(&package).args(task).arg("--out").arg(&out))?;
        let made = fs::read_dir(out)?.next().context("maturin made no file")??;
        Ok(made.path().display().to_string())
    };
    let git = format!("git+file://{}#subdirectory=crates/fcm-py", crate::root().display());
    for (way, source) in
        [("sdist", build(&["sdist"])?), ("wheel", build(&["build"])?), ("git", git)]
    {
        let environment = installed(folder, way, &source)?;
        printed(tool(&environment, "fcm").args(["example", "lake"]))?;
        let outcome = printed(tool(&environment, "python").args(["-c", SCENARIO]))?;
        ensure!(outcome.trim() == "fixed-point", "installed from {source}, it printed {outcome}");
        println!("fcmkit installs from its {way} and runs a scenario.");
    }
    Ok(())
}

fn installed(folder: &Path, name: &str, requirement: &str) -> Result<PathBuf> {
    let environment = folder.join(format!("with-{name}"));
    succeed(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    succeed(tool(&environment, "pip").args(["install", "--quiet", requirement]))?;
    Ok(environment)
}

/// The builds share their dependencies, and are not optimised.
fn tool(environment: &Path, name: &str) -> Command {
    let mut command = Command::new(environment.join("bin").join(name));
    command.current_dir(environment).env("CARGO_TARGET_DIR", environment.with_file_name("target"));
    command.envs([
        ("MATURIN_PEP517_ARGS", "--profile dev"),
        ("CARGO_PROFILE_DEV_OPT_LEVEL", "0"),
        ("CARGO_PROFILE_DEV_DEBUG", "false"),
    ]);
    command
}
