//! `fcm federate`, where the sites' files are models.

use std::path::{Path, PathBuf};

use fcm_io::native::Document;
use fcm_tasks::stream::{self, Checkpoint};
use fcm_tasks::{FileKind, Model, NoteKind};

use crate::args::Federate;
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{OutputFile, kind_of};
use crate::print;

/// A pipe can be read only once, so it is not asked.
pub fn is_model(path: &Path) -> bool {
    path.is_file() && matches!(kind_of(path), Some(FileKind::Checkpoint | FileKind::Model))
}

pub fn run(args: &Federate, inputs: &[&Path], console: &Console) -> Result<(), Failure> {
    let request = args.merge_request()?;
    let output = args.output.as_deref();
    let output = output.map(|path| OutputFile::new(path, FileKind::Checkpoint, inputs, console));
    let output = output.transpose()?;
    let read = |path: &PathBuf| Ok((path.display().to_string(), read_stream(path, console)?));
    let sites = args.maps.iter().map(read).collect::<Result<Vec<_>, Failure>>()?;
    let result = console.perform(|_| request.run(&sites))?;
    if let Some(output) = output {
        let files = result.checkpoint.to_files(console.registry());
        output.write_both(&files.map_err(|error| console.failure(error))?)?;
        if result.checkpoint.is_made_of_rows() {
            console.note(NoteKind::HoldsRows(result.model.clone()));
        }
    }
    print::show(
        args.shown.format,
        &result,
        || result.table(),
        |out| print::compact(out, &result.blocks()),
    )
}

fn read_stream(path: &Path, console: &Console) -> Result<Checkpoint, Failure> {
    let document = Document::open_or_text(console.open(path)?)?.ok();
    let problem = match document.as_ref().and_then(|document| Some((document, document.kind()?))) {
        Some((document, kind)) if kind == stream::KIND => {
            console.name_input("saved", path.display());
            return Checkpoint::load(document, console.registry())
                .map_err(|error| console.failure(error));
        }
        Some((_, kind)) if Model::is_kind(&kind) => {
            "a model of `fcm fit` cannot be merged; learn each site's with `fcm stream -o`"
        }
        _ => "this is no stream's model; give either maps or models",
    };
    Err(Failure::at(path.display(), problem))
}
