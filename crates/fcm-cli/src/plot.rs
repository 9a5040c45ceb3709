//! What every `--plot` shares.

use std::path::Path;

use crate::console::Console;
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};

/// Where a chart goes, checked before any work is done.
pub struct PlotFile<'a> {
    file: OutputFile<'a>,
    is_png: bool,
}

impl<'a> PlotFile<'a> {
    /// The file of a `--plot`, if one was given.
    pub fn asked(
        path: Option<&'a Path>,
        inputs: &[&Path],
        console: &Console,
    ) -> Result<Option<Self>, Failure> {
        let Some(path) = path else { return Ok(None) };
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "svg" && extension != "png" {
            let path = path.display();
            return Err(Failure::Usage(format!("--plot {path}: end it in .svg or .png")));
        }
        let file = OutputFile::new(path, Kind::Chart, inputs, console)?;
        Ok(Some(Self { file, is_png: extension == "png" }))
    }

    pub fn save(&self, svg: String) -> Result<(), Failure> {
        let bytes = match self.is_png {
            true => fcm_plot::to_png(&svg)
                .map_err(|error| Failure::at(self.file.path().display(), error))?,
            false => svg.into_bytes(),
        };
        self.file.write(&bytes)
    }
}
