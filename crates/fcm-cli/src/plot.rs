//! What every `--plot` shares.

use std::path::Path;

use fcm_tasks::FileKind;

use crate::console::Console;
use crate::failure::Failure;
use crate::output::{OutputFile, has_extension};

/// Where a chart goes, if one was asked for. It is checked before any work is done.
pub struct PlotFile<'a>(Option<OutputFile<'a>>, &'a Console<'a>);

impl<'a> PlotFile<'a> {
    pub fn new(
        path: Option<&'a Path>,
        inputs: &[&Path],
        console: &'a Console,
    ) -> Result<Self, Failure> {
        let Some(path) = path else { return Ok(Self(None, console)) };
        check_extension(path).map_err(|why| Failure::Usage(format!("--plot {why}")))?;
        Ok(Self(Some(OutputFile::new(path, FileKind::Chart, inputs, console)?), console))
    }

    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Saves the SVG that `chart` gives, which is only called if it is wanted.
    pub fn draw(&self, chart: impl FnOnce() -> String) -> Result<(), Failure> {
        self.try_draw(|| Ok(chart()))
    }

    pub fn try_draw(&self, chart: impl FnOnce() -> Result<String, Failure>) -> Result<(), Failure> {
        let Some(file) = self.0 else { return Ok(()) };
        file.write(&render(chart()?, file.path(), |note| self.1.note(note))?)
    }
}

pub fn check_extension(path: &Path) -> Result<(), Failure> {
    let is_known = has_extension(path, &["svg", "png", "pdf"]);
    is_known
        .then_some(())
        .ok_or_else(|| Failure::at(path.display(), "end it in .svg, .png or .pdf"))
}

/// A chart in the format that a path's ending asks for.
pub fn render(svg: String, path: &Path, note: impl FnOnce(String)) -> Result<Vec<u8>, Failure> {
    if !has_extension(path, &["svg"])
        && let Some(letter) = fcm_plot::first_without_font(&svg)
    {
        let path = path.display();
        note(format!(
            "{path}: no font here has {letter:?}, so it shows as a box; install one, or draw .svg"
        ));
    }
    let bytes = match path {
        _ if has_extension(path, &["png"]) => fcm_plot::to_png(&svg),
        _ if has_extension(path, &["pdf"]) => fcm_plot::to_pdf(&svg),
        _ => Ok(svg.into_bytes()),
    };
    bytes.map_err(|error| Failure::at(path.display(), error))
}
