//! Formats that are not read, so that a refusal can name them.

use crate::{Error, FileProblem};

/// A format that is known, and what to do with such a file.
#[derive(Clone, Copy)]
pub(crate) struct Foreign {
    name: &'static str,
    remedy: &'static str,
}

const fn data(name: &'static str) -> Foreign {
    Foreign { name, remedy: "export the table as CSV" }
}

const fn document(name: &'static str) -> Foreign {
    Foreign { name, remedy: "put the table in a spreadsheet or a CSV file" }
}

const fn archive(name: &'static str) -> Foreign {
    Foreign { name, remedy: "unpack it first" }
}

const R_DATA: Foreign = Foreign { name: "an R data file", remedy: "save it with write.csv" };
const NUMPY: Foreign = Foreign { name: "a NumPy file", remedy: "save it with numpy.savetxt" };
const PICKLE: Foreign = data("a Python pickle");

/// How each begins. The crates that sniff types know few of the formats for statistics.
const MAGIC: &[(&[u8], Foreign)] = &[
    (b"\x93NUMPY", NUMPY),
    (b"MATLAB 5.0 MAT", data("a MATLAB file")),
    (b"MATLAB 7.3 MAT", data("a MATLAB file")),
    (b"\x89HDF\r\n", data("an HDF5 file")),
    (b"CDF\x01", data("a NetCDF file")),
    (b"CDF\x02", data("a NetCDF file")),
    (b"$FL2", data("an SPSS file")),
    (b"$FL3", data("an SPSS file")),
    (b"<stata_dta>", data("a Stata file")),
    (b"\x72\x02\x01\0", data("a Stata file")),
    (b"\x73\x02\x01\0", data("a Stata file")),
    (b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60", data("a SAS file")),
    (b"HEADER RECORD*******", data("a SAS transport file")),
    (b"X\n\0\0\0", R_DATA),
    (b"RDX2\n", R_DATA),
    (b"RDX3\n", R_DATA),
    (b"ARROW1\0", data("an Arrow or Feather file")),
    (b"SQLite format 3\0", data("an SQLite database")),
    (b"\0\x01\0\0Standard ", data("an Access database")),
    (b"\x80\x04\x95", PICKLE),
    (b"\x80\x05\x95", PICKLE),
    (b"%PDF-", document("a PDF document")),
    (b"{\\rtf", document("an RTF document")),
    (b"\x89PNG", document("a PNG picture")),
    (b"\xff\xd8\xff", document("a JPEG picture")),
    (b"BZh", archive("a bzip2 archive")),
    (b"\xfd7zXZ", archive("an xz archive")),
    (b"\x28\xb5\x2f\xfd", archive("a Zstandard archive")),
    (b"7z\xbc\xaf", archive("a 7-Zip archive")),
    (b"Rar!\x1a", archive("a RAR archive")),
    (b"PK\x05\x06", archive("an empty ZIP archive")),
    (super::gzip::MAGIC, archive("gzip inside gzip")),
];

impl Foreign {
    /// The format of a file that begins so.
    pub(super) fn of(head: &[u8]) -> Option<Self> {
        let is_tar = head.get(257..262) == Some(b"ustar") && head.contains(&0);
        let known = MAGIC.iter().find(|(magic, _)| has_magic(head, magic));
        known.map(|&(_, format)| format).or(is_tar.then_some(archive("a tar archive")))
    }

    /// Whether more bytes than these few could show such a format.
    pub(super) fn may_begin_with(first: &[u8]) -> bool {
        MAGIC.iter().any(|(magic, _)| magic.starts_with(first) || first.starts_with(magic))
    }

    /// The format of a ZIP file that has these entries and is no workbook.
    #[cfg(feature = "workbook")]
    pub(crate) fn of_zip(entries: &[String]) -> Self {
        let format = |entry: &String| match entry.as_str() {
            "word/document.xml" => Some(document("a Word document")),
            "ppt/presentation.xml" => Some(document("a PowerPoint presentation")),
            "content.xml" => Some(document("an OpenDocument text or presentation")),
            "Index/Document.iwa" => Some(data("an Apple Numbers or Pages file")),
            name => name.ends_with(".npy").then_some(NUMPY),
        };
        entries.iter().find_map(format).unwrap_or(archive("a ZIP archive"))
    }
}

impl From<Foreign> for Error {
    fn from(Foreign { name, remedy }: Foreign) -> Self {
        FileProblem::Unsupported { format: name, remedy }.into()
    }
}

/// A mark of a few letters could also begin a heading, so it counts only in a file that is not text.
pub(super) fn has_magic(head: &[u8], magic: &[u8]) -> bool {
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let could_be_text = magic.len() <= 4 && magic.iter().all(u8::is_ascii_graphic);
    head.starts_with(magic) && (!could_be_text || head.iter().any(is_binary))
}
