//! Prints the map in a file, or a small one of its own, in Graphviz's language.

use std::io::Write;

use fcm_io::{Format, Input, ReadOptions, read_map};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let input = match std::env::args_os().nth(1) {
        Some(path) => Input::open(path.as_ref())?,
        None => Input::from_bytes("example.csv", "from,to,weight\nRain,Harvest,0.9\n"),
    };
    let loaded = read_map(input, &ReadOptions::default())?;
    Ok(std::io::stdout().write_all(&Format::Dot.write(&loaded.file)?)?)
}
