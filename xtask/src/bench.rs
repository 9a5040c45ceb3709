//! Prepares the peers and a release build, then hands over to `benches/`.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::{printed, succeed};

const INTRODUCTION: &str = "\
# Performance

`cargo xtask bench` writes this page, in about 80 minutes; with a section's name it only renews that one. It builds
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
    let mut measured = format!("{INTRODUCTION}- {compiler}");
    for line in BufReader::new(child.stdout.take().context("no output")?).lines() {
        let line = line?;
        println!("{line}");
        measured += &(line + "\n");
    }
    ensure!(child.wait()?.success(), "a benchmark failed");
    let path = crate::root().join("docs/performance.md");
    let page = if names.is_empty() {
        measured
    } else {
        renewed(&std::fs::read_to_string(&path)?, &measured)
    };
    Ok(fcm_io::replace_file(&path, page.as_bytes())?)
}

/// The page, with the introduction and those sections that were measured in place of its own.
fn renewed(page: &str, measured: &str) -> String {
    let mut sections: Vec<_> = page.split("\n## ").collect();
    for section in measured.split("\n## ") {
        match sections.iter_mut().find(|old| old.lines().next() == section.lines().next()) {
            Some(old) => *old = section,
            None => sections.push(section),
        }
    }
    sections.join("\n## ")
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

#[test]
fn only_measured_sections_are_renewed() {
    let page = renewed("# P\nold\n\n## a\n1\n\n## b\n2\n", "# P\nnew\n\n## a\n3\n\n## c\n4\n");
    assert_eq!(page, "# P\nnew\n\n## a\n3\n\n## b\n2\n\n## c\n4\n");
}
