//! Bytes in and bytes out: encodings, formats, and the files that an output may replace.

mod arff;
mod encodings;
mod formats;
mod outputs;
#[cfg(unix)]
mod signals;
mod text;
mod workbooks;

use std::path::Path;

use fcm_io::{Input, TableReader};

use crate::Folder;

fn sample(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/file_cases/files");
    std::fs::read(folder.join(name)).unwrap()
}

/// A table's cells, as `a|b / 1|2`.
#[track_caller]
fn cells(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    joined(TableReader::open(Input::from_bytes(name, bytes), None).unwrap())
}

fn joined(reader: TableReader) -> String {
    let rows = reader.into_table().unwrap().into_rows().into_iter();
    let texts =
        rows.map(|row| (0..row.width()).map(|at| row.text(at)).collect::<Vec<_>>().join("|"));
    texts.collect::<Vec<_>>().join(" / ")
}

impl Folder {
    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// The edges of a map, as `from,to,weight` joined by spaces.
    #[track_caller]
    fn edge_line(&self, arguments: &str) -> String {
        let list = self.ok(&format!("convert {arguments} - --to csv --edges")).stdout;
        list.lines().skip(1).filter(|line| !line.ends_with(",,")).collect::<Vec<_>>().join(" ")
    }
}
