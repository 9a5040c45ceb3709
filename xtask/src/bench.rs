//! Prepares the peers and a release build, then hands over to `benches/`.

use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn run(names: &[String]) -> Result<()> {
    let target = crate::target();
    let venv = target.join("peers");
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        let system_python = if cfg!(windows) { "python" } else { "python3" };
        succeed(Command::new(system_python).args(["-m", "venv"]).arg(&venv))?;
    }
    crate::fetch::run("occupancy")?;
    crate::fetch::run("forecasting")?;
    let requirements = "benches/peers/requirements.txt";
    succeed(Command::new(&python).args(["-m", "pip", "install", "--quiet", "-r", requirements]))?;
    succeed(Command::new(env!("CARGO")).args([
        "build",
        "--release",
        "-p=fcm-cli",
        "-p=fcm-benches",
    ]))?;
    succeed(
        Command::new(target.join("release/fcm-benches")).arg("--python").arg(&python).args(names),
    )
}

fn succeed(command: &mut Command) -> Result<()> {
    let status = command.current_dir(crate::root()).status();
    let status = status.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
