//! Writes files without putting what is there at risk.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use same_file::Handle;

use crate::error::Within;
use crate::{Error, Problem, Result};

/// Writes a file so that it is either whole or untouched. An existing file keeps its permissions,
/// and a link to one stays a link.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).within(path.display())
}

/// Refuses an output that is one of the inputs under any name. `-` is standard input.
pub fn ensure_not_input<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    // Only plain files are opened, since opening a pipe could block or use it up.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(target) = handle(output) else { return Ok(()) };
    let mut inputs = inputs.into_iter().filter_map(|path| {
        if path == Path::new("-") { Handle::stdin().ok() } else { handle(path) }
    });
    if inputs.any(|input| input == target) {
        return Err(Error::from(Problem::OutputIsInput).within(output.display()));
    }
    Ok(())
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    match &existing {
        // A device or a pipe is written to, never replaced.
        Some(data) if !data.is_file() => return fs::write(path, bytes),
        Some(data) if data.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        _ => {}
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(Path::new("."));
    // Opened here, so that it gets a normal file's permissions and errors name no temporary path.
    let mut file = tempfile::Builder::new()
        .prefix(".fcm-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(data) = existing {
        file.as_file().set_permissions(data.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}
