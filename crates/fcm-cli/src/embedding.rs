//! The command's words and care, for a front end that carries it and takes its flags as keywords.

use std::path::Path;

use fcm_plot::Block;
use fcm_tasks::{ErrorKind, FileKind, NoteKind};

pub use crate::advice::Use;
pub use crate::console::hide_contained_panics;
pub use crate::output::kind_of;
use crate::{advice, example, output, plot, print};

/// What follows an error's message: the flags that settle it, if any do.
pub fn error_advice(kind: &ErrorKind, table_use: Use) -> String {
    advice::for_error(kind, table_use)
}

/// What follows a note's message.
pub fn note_advice(kind: &NoteKind) -> &'static str {
    advice::for_note(kind)
}

/// Words and aligned tables, as the command prints them.
pub fn text(blocks: &[Block]) -> String {
    let mut text = Vec::new();
    // Memory is always there to be written to.
    _ = print::compact(&mut text, blocks);
    String::from_utf8_lossy(&text).trim_matches('\n').to_owned()
}

/// An example's file name and its content.
///
/// # Errors
/// With the names that there are.
pub fn example(name: &str) -> Result<[&'static str; 2], String> {
    example::file(name).map_err(|failure| failure.to_string())
}

/// Refuses a path whose ending does not suit this kind of file or, unless that is forced, whose file is of
/// another kind. `resumed` is a model that may be replaced by its own later state.
///
/// # Errors
/// With the command's message.
pub fn check_output(
    path: &Path,
    kind: FileKind,
    resumed: Option<&Path>,
    is_forced: bool,
) -> Result<(), String> {
    let ending = if kind == FileKind::Chart { plot::check_extension(path) } else { Ok(()) };
    let checked = ending.and_then(|()| output::check(path, kind, &[], resumed, is_forced));
    checked.map_err(|failure| failure.to_string().trim_start_matches("-o ").to_owned())
}

/// A chart in the format that a path's ending asks for. `note` hears of a letter that no font has.
///
/// # Errors
/// With the command's message.
pub fn render(svg: String, path: &Path, note: impl FnOnce(String)) -> Result<Vec<u8>, String> {
    plot::render(svg, path, note).map_err(|failure| failure.to_string())
}
