//! Runs other programs, in the repository's root unless they name a folder.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn succeed(command: &mut Command) -> Result<()> {
    printed(command.stdout(Stdio::inherit())).map(drop)
}

pub fn printed(command: &mut Command) -> Result<String> {
    if command.get_current_dir().is_none() {
        command.current_dir(crate::root());
    }
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
