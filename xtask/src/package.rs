//! Checks what a release would give to someone without the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::process::{printed, succeed};

#[derive(Deserialize)]
struct Manifest {
    package: Package,
    #[serde(default)]
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
}

pub fn run() -> Result<()> {
    let mut crates = Vec::<Manifest>::new();
    for entry in fs::read_dir(crate::root().join("crates"))? {
        crates.push(toml::from_str(&fs::read_to_string(entry?.path().join("Cargo.toml"))?)?);
    }
    // That one is released as a wheel.
    crates.retain(|manifest| manifest.package.name != "fcm-py");
    crates.sort_by(|a, b| a.package.name.cmp(&b.package.name));
    let names = crates.iter().map(|manifest| format!("-p={}", manifest.package.name));
    // Building the unpacked crates below is the verification.
    succeed(cargo("package").arg("--no-verify").args(names))?;

    let outside = tempfile::tempdir()?;
    let patches = unpack(&crates, outside.path())?;
    let mut install = cargo("install");
    install.arg("--path").arg(outside.path().join("fcm-cli")).args(patches);
    try_installed(&mut install, &outside.path().join("from-packages"))?;
    let mut install = cargo("install");
    install.args(["--locked", "--git", &format!("file://{}", crate::root().display()), "fcm-cli"]);
    try_installed(&mut install, &outside.path().join("from-git"))?;

    println!("| Crate | Features | Dependencies |\n|---|---|---:|");
    crates.iter().try_for_each(build_alone)
}

fn cargo(task: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args([task, "--quiet"]).env("CARGO_TARGET_DIR", crate::target());
    command
}

/// Gives the flags that make the unpacked crates stand in for the registry's.
fn unpack(crates: &[Manifest], folder: &Path) -> Result<Vec<String>> {
    let mut patches = Vec::new();
    for Package { name, version } in crates.iter().map(|manifest| &manifest.package) {
        let archive = crate::target().join(format!("package/{name}-{version}.crate"));
        succeed(Command::new("tar").arg("-xf").arg(archive).current_dir(folder))?;
        let unpacked = folder.join(name);
        fs::rename(folder.join(format!("{name}-{version}")), &unpacked)?;
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            let size = fs::metadata(unpacked.join(file)).map_or(0, |metadata| metadata.len());
            ensure!(size > 100, "the package {name} lacks {file}");
        }
        if unpacked.join("src/lib.rs").exists() {
            patches.push(format!("--config=patch.crates-io.{name}.path='{}'", unpacked.display()));
        }
    }
    Ok(patches)
}

fn try_installed(install: &mut Command, folder: &Path) -> Result<()> {
    // In the workspace's own build folder, cargo would take old builds of our crates for these.
    install.env("CARGO_TARGET_DIR", folder.with_file_name("target"));
    install.envs([("CARGO_PROFILE_DEV_OPT_LEVEL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "false")]);
    succeed(install.args(["--debug", "--root"]).arg(folder))?;
    let fcm = |args: &[&str]| {
        printed(Command::new(folder.join("bin/fcm")).args(args).current_dir(folder))
    };
    fcm(&["example", "lake"])?;
    let result = fcm(&["simulate", "lake.csv", "--clamp", "Fertiliser use=0"])?;
    ensure!(result.contains("fixed point"), "the installed command printed {result}");
    Ok(())
}

/// With no feature, and with each one.
fn build_alone(manifest: &Manifest) -> Result<()> {
    let name = &manifest.package.name;
    for feature in [""].into_iter().chain(manifest.features.keys().map(String::as_str)) {
        let chosen = ["--package", name, "--no-default-features", "--features", feature];
        succeed(cargo("clippy").args(chosen).args(["--", "-D", "warnings"]))?;
        let tree = printed(cargo("tree").args(chosen).args(["--edges=normal", "--prefix=none"]))?;
        let crates: BTreeSet<_> = tree.lines().filter_map(|line| line.split(" (").next()).collect();
        println!("| `{name}` | {feature} | {} |", crates.len() - 1);
    }
    Ok(())
}
