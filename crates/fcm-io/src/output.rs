//! Writes files without putting what is there at risk.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::error::Within;
use crate::{Error, FileProblem, Result};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What a path leads to, through any links.
enum Target {
    /// A descriptor that the program was started with, as `/dev/stdout` names one.
    Descriptor(u32),
    /// A device or a pipe.
    Device,
    File {
        path: PathBuf,
        existing: Option<Metadata>,
    },
}

/// Writes a file so that it is either whole or untouched. An existing file keeps its permissions and
/// its owner, and links to it stay links. Where only writing in place can keep those, as with a hard
/// link, that is done once a copy has been written whole.
///
/// A device or a pipe is written to, and `/dev/stdout` goes on from where the output stands.
///
/// # Errors
/// If the path is a folder, is read-only or has no folder, or the system cannot write it.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).within(path.display())
}

/// Where a model's rows are: in `MODEL.rows` or, if a kill came while both were replaced, in `MODEL.rows.new`.
pub fn rows_paths(model: &Path) -> [PathBuf; 2] {
    ["rows", "rows.new"].map(|ending| model.with_added_extension(ending))
}

/// Replaces a model and its rows, which only their owner can read. Whenever that stops, one of the
/// [`rows_paths`] belongs to the model. A device or a pipe gets only the model.
///
/// # Errors
/// As for [`replace_file`].
pub fn replace_model_and_rows(path: &Path, model: &[u8], rows: &[u8]) -> Result<()> {
    if is_open_stream(path) {
        return replace_file(path, model);
    }
    let [settled, pending] = rows_paths(path);
    let write_rows =
        || private_draft(&pending, rows)?.persist(&pending).map(drop).map_err(io::Error::from);
    write_rows().within(settled.display())?;
    replace_file(path, model).inspect_err(|_| _ = fs::remove_file(&pending))?;
    fs::rename(&pending, &settled).within(settled.display())
}

/// Writes a new file that only its owner can read.
///
/// # Errors
/// If there is one already, or the system cannot write it.
pub fn create_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    let write =
        || private_draft(path, bytes)?.persist_noclobber(path).map(drop).map_err(io::Error::from);
    write().within(path.display())
}

/// Replaces such a file whole or not at all, through any links.
///
/// # Errors
/// If there is none, or the system cannot write it.
pub fn replace_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = |path: PathBuf| {
        private_draft(&path, bytes)?.persist(&path).map(drop).map_err(io::Error::from)
    };
    path.canonicalize().and_then(write).within(path.display())
}

/// Refuses a path that has a file, or at which none can be written.
pub fn ensure_new(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        let taken = io::Error::new(
            ErrorKind::AlreadyExists,
            "this file exists, and a key or pad replaces none; choose another name",
        );
        return Err(taken).within(path.display());
    }
    ensure_writable(path)
}

/// Refuses a path at which [`replace_file`] would fail, so that this shows before any long work.
pub fn ensure_writable(path: &Path) -> Result<()> {
    let probe = |target| match target {
        Target::File { path, existing } => draft(&path, existing.as_ref()).map(drop),
        Target::Descriptor(_) | Target::Device => Ok(()),
    };
    target(path).and_then(probe).within(path.display())
}

/// Refuses an output that is one of the inputs under any name. `-` is standard input.
pub fn ensure_not_input<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    if inputs.into_iter().any(|input| is_same_file(output, input)) {
        return Err(Error::from(FileProblem::OutputIsInput).within(output.display()));
    }
    Ok(())
}

/// Whether an output and an input are one plain file. An input of `-` is standard input.
pub fn is_same_file(output: &Path, input: &Path) -> bool {
    // Only plain files are opened, since opening a pipe could block or use it up.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(output) = handle(output) else { return false };
    Some(output) == if input == Path::new("-") { Handle::stdin().ok() } else { handle(input) }
}

/// Whether writing to this path replaces nothing, as with a pipe or `/dev/stdout`.
pub fn is_open_stream(path: &Path) -> bool {
    matches!(target(path), Ok(Target::Descriptor(_) | Target::Device))
}

/// Whether this is `-`, `/dev/stdout` or another name for it.
pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || matches!(target(path), Ok(Target::Descriptor(1)))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match target(path)? {
        // Opened anew, these would have a position of their own, and later output would overwrite this.
        Target::Descriptor(1) => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Target::Descriptor(2) => io::stderr().write_all(bytes),
        Target::Descriptor(_) => File::options().append(true).open(path)?.write_all(bytes),
        Target::Device => fs::write(path, bytes),
        Target::File { path, existing } => {
            let mut draft = draft(&path, existing.as_ref())?;
            let can_rename = existing.is_none_or(|old| take_identity(draft.as_file(), &old));
            draft.as_file_mut().write_all(bytes)?;
            draft.as_file().sync_all()?;
            if can_rename {
                return Ok(draft.persist(path).map(drop)?);
            }
            // The draft has shown that there is room, and now gives that room back.
            drop(draft);
            let mut file = File::create(path)?;
            file.write_all(bytes).and_then(|()| file.sync_all())
        }
    }
}

/// Follows links one by one, since the last may lead to no file yet, or to a descriptor.
fn target(path: &Path) -> io::Result<Target> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(ErrorKind::IsADirectory, "this is a folder; name a file"));
        }
        let folder = path.parent().filter(|folder| folder.is_dir());
        let missing = || io::Error::new(ErrorKind::NotFound, "its folder does not exist");
        let folder = folder.ok_or_else(missing)?;
        if let Some(number) = descriptor(folder, &path) {
            return fs::metadata(&path).map(|_| Target::Descriptor(number));
        }
        match (fs::read_link(&path), fs::metadata(&path)) {
            (Ok(next), _) => path = folder.join(next),
            (_, Ok(data)) if !data.is_file() => return Ok(Target::Device),
            (_, Err(error)) if error.kind() == ErrorKind::InvalidFilename => return Err(error),
            (_, existing) => return Ok(Target::File { path, existing: existing.ok() }),
        }
    }
    Err(io::Error::other("its links lead in a circle"))
}

fn descriptor(folder: &Path, path: &Path) -> Option<u32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    (folder.canonicalize().ok()? == Path::new("/dev/fd").canonicalize().ok()?).then_some(number)
}

/// An empty file beside `path`, which is removed unless it is kept.
fn draft(path: &Path, existing: Option<&Metadata>) -> io::Result<NamedTempFile> {
    if existing.is_some_and(|data| data.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    // Opened here, so that it gets a normal file's permissions and errors name no temporary path.
    let draft =
        tempfile::Builder::new().prefix(".fcm-").make_in(folder, |p| File::create_new(p))?;
    if let Some(data) = existing {
        draft.as_file().set_permissions(data.permissions())?;
    }
    Ok(draft)
}

/// A file beside `path` with these bytes. It is private from its first moment.
fn private_draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    let mut draft = tempfile::Builder::new().prefix(".fcm-").tempfile_in(folder)?;
    draft.write_all(bytes).and_then(|()| draft.as_file().sync_all()).map(|()| draft)
}

/// Gives a draft the old file's owner, and tells whether it can then stand in for that file.
#[cfg(unix)]
fn take_identity(draft: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    let has_owner =
        draft.metadata().is_ok_and(|new| (new.uid(), new.gid()) == (old.uid(), old.gid()));
    old.nlink() <= 1 && (has_owner || fchown(draft, Some(old.uid()), Some(old.gid())).is_ok())
}

#[cfg(not(unix))]
fn take_identity(_: &File, _: &Metadata) -> bool {
    true
}
