//! Bytes in and bytes out: encodings, formats, and the files that an output may replace.

mod encodings;
mod outputs;

use crate::Folder;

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
