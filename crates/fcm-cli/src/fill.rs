//! `fcm fill`.

use std::io::{self, Write};

use fcm_io::{FrameReader, KeptTable};
use fcm_tasks::FileKind;
use fcm_tasks::fill::FillResult;

use crate::args::Fill;
use crate::console::Console;
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::print::{self, CsvRows};

pub fn run(args: &Fill, console: &Console) -> Result<(), Failure> {
    let (inputs, options) = ([args.data.as_path()], args.table.options());
    let output = |path| OutputFile::new(path, FileKind::Table, &inputs, console);
    let output = args.output.as_deref().map(output).transpose()?;
    let plot = args.shown.plot(&inputs, console)?;
    let file = KeptTable::read(console.open(&args.data)?)?;
    let reader = FrameReader::open_with(file.input(), &options)?;
    let place = reader.place().to_owned();
    console.name_input("data", &place);
    let found = console.perform(|context| args.request().run(reader, context))?;

    // A transposed table's places are not its file's.
    let file = (!options.selection.transpose).then_some(&file);
    if let Some(output) = output {
        output.write(&filled_text(file, &found)?)?;
    }
    plot.draw(|| found.chart(&place).to_svg())?;
    if args.shown.is_csv() {
        let filled: Vec<_> = found.columns.iter().filter(|column| column.blanks > 0).collect();
        console.notes_in(&place, &filled);
        let mut out = io::stdout().lock();
        out.write_all(&filled_text(file, &found)?)?;
        return Ok(out.flush()?);
    }
    let text = |out: &mut dyn Write| print::compact(out, &found.blocks(&place));
    print::show(args.shown.format, &found, || found.table(), text)
}

/// The user's own text with the new cells in it or, for another format, CSV.
fn filled_text(file: Option<&KeptTable>, found: &FillResult) -> Result<Vec<u8>, Failure> {
    let cells = found.cells.iter().map(|cell| (cell.place, cell.text.as_str()));
    if let Some(text) = file.map(|file| file.with_cells(cells)).transpose()?.flatten() {
        return Ok(text);
    }
    let mut text = Vec::new();
    CsvRows::new(&mut text).table(&found.table())?;
    Ok(text)
}
