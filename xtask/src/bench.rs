//! Prepares the peers and a release build, then hands over to `benches/`.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::{printed, succeed};

const INTRODUCTION: &str = "\
# Performance

`cargo xtask bench` writes this page, in about 45 minutes; with a section's name it only prints that one. It builds
in release mode, and installs the peers into Python environments under `target/`. Beside a peer, a time is the best
of the rounds in which the rivals take turns. From run to run, ratios move by 5 to 20%.

";

pub fn run(names: &[String]) -> Result<()> {
    for prefix in ["occupancy", "forecasting", "streams"] {
        crate::fetch::run(prefix)?;
    }
    let (python, old_python) = (
        environment("peers", "requirements.txt")?,
        environment("stream-peers", "requirements-numpy1.txt")?,
    );
    let mut install = Command::new(&python);
    install.args(["-m", "pip", "install", "--quiet", "--no-deps", "--force-reinstall"]);
    succeed(
        install.args(["fcmpy==0.0.21", "./crates/fcm-py"]).env("CARGO_TARGET_DIR", crate::target()),
    )?;
    succeed(Command::new(env!("CARGO")).args([
        "build",
        "--release",
        "-p=fcm-cli",
        "-p=fcm-benches",
    ]))?;
    if names.is_empty() || names.iter().any(|name| name == "editor") {
        crate::web::run()?;
        succeed(Command::new("npm").args(["ci", "--silent", "--prefix", "crates/fcm-web"]))?;
    }
    let mut benches = Command::new(crate::target().join("release/fcm-benches"));
    benches.arg("--python").arg(python).arg("--old-python").arg(old_python).args(names);
    let mut child = benches.current_dir(crate::root()).stdout(Stdio::piped()).spawn()?;
    let compiler = printed(Command::new("rustc").arg("--version"))?;
    let mut page = format!("{INTRODUCTION}- {compiler}");
    for line in BufReader::new(child.stdout.take().context("no output")?).lines() {
        let line = line?;
        println!("{line}");
        page += &(line + "\n");
    }
    ensure!(child.wait()?.success(), "a benchmark failed");
    if names.is_empty() {
        fcm_io::replace_file(&crate::root().join("docs/performance.md"), page.as_bytes())?;
    }
    Ok(())
}

/// The Python of a virtual environment that has these requirements.
fn environment(folder: &str, requirements: &str) -> Result<PathBuf> {
    let venv = crate::target().join(folder);
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        let system_python = if cfg!(windows) { "python" } else { "python3" };
        succeed(Command::new(system_python).args(["-m", "venv"]).arg(&venv))?;
    }
    succeed(
        Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "-r"])
            .arg(format!("benches/peers/{requirements}")),
    )?;
    Ok(python)
}
