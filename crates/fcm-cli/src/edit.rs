//! `fcm edit`.

use std::io::{self, Write};
use std::path::Path;

use fcm_io::Format;
use fcm_web::server::{GivenFile, Server};

use crate::console::Console;
use crate::failure::Failure;
use crate::{args, example, interrupt};

pub fn run(args: &args::Edit, console: &Console) -> Result<(), Failure> {
    let file = args.map.as_deref().map(|path| given(path, args, console)).transpose()?;
    let examples =
        fcm_web::page::examples(|name| example::file(name).map(|[_, text]| text.into()))?;
    let server = Server::bind(file, examples, args.port).map_err(|error| match args.port {
        Some(port) => Failure::at(format!("--port {port}"), error),
        None => Failure::at("cannot listen on 127.0.0.1", error),
    })?;
    writeln!(io::stdout(), "{}", server.address())?;
    if !args.no_open {
        let address = server.address();
        // Where there is no desktop, the opener may be slow to give up, and the address is still good.
        std::thread::spawn(move || open::that_detached(address));
    }
    console.note("the editor is at this address until you press Ctrl-C");
    server.run().map_err(|error| Failure::at("cannot serve the editor", error))
}

fn given(path: &Path, args: &args::Edit, console: &Console) -> Result<GivenFile, Failure> {
    if path == Path::new("-") || fcm_io::is_open_stream(path) {
        return Err(Failure::Usage("the editor needs a file to save to, and not a pipe".into()));
    }
    if !path.exists() {
        if Format::from_path(path).is_none_or(|format| format == Format::Dot) {
            return Err(Failure::at(
                path.display(),
                "there is no such file; to begin a map, end its name in .json",
            ));
        }
        fcm_io::ensure_writable(path)?;
        console.note(format!("{} is new, and will be written when you save", path.display()));
    }
    let reading = fcm_web::Reading {
        options: args.reading.options(console)?,
        text: console.text_options(),
        preset: args.preset,
    };
    let write =
        |path: &Path, bytes: &[u8]| interrupt::replace(path, || fcm_io::replace_file(path, bytes));
    let file = GivenFile { path: path.into(), reading, write };
    let can_be_saved_to = file.check().map_err(|error| match error {
        fcm_web::Error::Task(error) => console.failure(error),
        error => Failure::at(path.display(), error),
    })?;
    if !can_be_saved_to {
        console.note(format!("{} is only read, and saving downloads a copy", path.display()));
    }
    Ok(file)
}
