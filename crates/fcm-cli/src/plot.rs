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
        if !has_extension(path, &["svg", "png", "pdf"]) {
            let path = path.display();
            return Err(Failure::Usage(format!("--plot {path}: end it in .svg, .png or .pdf")));
        }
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
        let (svg, path) = (chart()?, file.path());
        if !has_extension(path, &["svg"])
            && let Some(letter) = fcm_plot::first_without_font(&svg)
        {
            let path = path.display();
            self.1.note(format!("{path}: no font here has {letter:?}, so it shows as a box; install one, or draw .svg"));
        }
        let bytes = match path {
            _ if has_extension(path, &["png"]) => fcm_plot::to_png(&svg),
            _ if has_extension(path, &["pdf"]) => fcm_plot::to_pdf(&svg),
            _ => Ok(svg.into_bytes()),
        };
        file.write(&bytes.map_err(|error| Failure::at(path.display(), error))?)
    }
}
