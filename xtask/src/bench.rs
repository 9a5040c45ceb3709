//! Prepares the peers and a release build, then hands over to `benches/`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn run(names: &[String]) -> Result<()> {
    for prefix in ["occupancy", "forecasting", "streams"] {
        crate::fetch::run(prefix)?;
    }
    let (python, old_python) = (
        environment("peers", "requirements.txt")?,
        environment("stream-peers", "requirements-numpy1.txt")?,
    );
    succeed(Command::new(env!("CARGO")).args([
        "build",
        "--release",
        "-p=fcm-cli",
        "-p=fcm-benches",
    ]))?;
    let mut benches = Command::new(crate::target().join("release/fcm-benches"));
    succeed(benches.arg("--python").arg(python).arg("--old-python").arg(old_python).args(names))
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

fn succeed(command: &mut Command) -> Result<()> {
    let status = command.current_dir(crate::root()).status();
    let status = status.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
