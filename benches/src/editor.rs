//! The editor in a real browser, which a script beside its tests drives.

use std::process::Command;

use anyhow::{Result, ensure};

pub fn run() -> Result<()> {
    let fcm = std::env::current_exe()?.with_file_name("fcm");
    println!();
    let status =
        Command::new("node").arg("crates/fcm-web/browser/bench.js").env("FCM", fcm).status()?;
    ensure!(status.success(), "the editor's benchmark failed");
    Ok(())
}
