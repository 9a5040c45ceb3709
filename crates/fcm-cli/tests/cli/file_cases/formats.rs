use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use super::{cells, sample};
use crate::{A_CAUSES_B, Folder};

const HARVEST: &str =
    "Rain,Crop yield,0.8 Rain,Income,0.125 Crop yield,Income,0.6 Income,Rain,-0.3";

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn packed_and_open_document_maps_are_read() {
    let folder = Folder::with(&[]);
    for name in ["map.csv.gz", "map.ods"] {
        folder.put(name, sample(name));
        assert_eq!(folder.edge_line(name), HARVEST);
    }
}

#[test]
fn gzip_may_hold_any_format_in_several_members() {
    let folder = Folder::with(&[("m.csv", A_CAUSES_B)]);
    folder.ok("convert m.csv m.json");
    folder.put("json.gz", gzip(folder.read("m.json")));
    folder.put("joined", [gzip("from,to,weight\n"), gzip("A,B,1\n")].concat());
    assert_eq!([folder.edge_line("json.gz"), folder.edge_line("joined")], ["A,B,1"; 2]);
    assert_eq!(cells("t.csv.GZ", gzip("[kg],b\n1,2\n")), "[kg]|b / 1|2");
}

#[test]
fn a_stream_is_unpacked_from_a_file_or_a_pipe() {
    let folder = Folder::with(&[]);
    folder.ok("example pump");
    folder.put("pump.csv.gz", gzip(folder.read("pump.csv")));
    let plain = folder.ok("stream pump.csv --target Pressure").stdout;
    assert_eq!(folder.ok("stream pump.csv.gz --target Pressure").stdout, plain);
    let packed = std::fs::File::open(folder.path("pump.csv.gz")).unwrap();
    let piped = folder.command("stream - --target Pressure").stdin(packed).output().unwrap();
    assert_eq!(String::from_utf8(piped.stdout).unwrap(), plain);
}

#[test]
fn cut_and_endless_gzip_is_refused() {
    let folder = Folder::with(&[]);
    let whole = gzip("from,to,weight\nA,B,1\nB,C,1\n");
    folder.put("cut.csv.gz", &whole[..whole.len() - 6]);
    folder.fails(1, "describe cut.csv.gz", &["cut.csv.gz", "damaged or cut off"]);
    let blanks = gzip((" ".repeat(9_999) + "\n").repeat(100)).repeat(2000);
    folder.put("bomb.csv.gz", [gzip("x,y\n1,2\n2,3\n"), blanks].concat());
    folder.fails(1, "fit bomb.csv.gz --target y -o m.json", &["limit"]);
}

#[test]
fn other_formats_are_named() {
    let folder = Folder::with(&[]);
    let zipped = |name: &str| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.finish().unwrap().into_inner()
    };
    for (bytes, name) in [
        (b"\x93NUMPY\x01\0v\0{'descr'".to_vec(), "NumPy"),
        (b"MATLAB 5.0 MAT-file, Platform: posix\0".to_vec(), "MATLAB"),
        (b"$FL2@(#) IBM SPSS STATISTICS\x02\0\0\0".to_vec(), "SPSS"),
        (gzip(b"X\n\0\0\0\x03\0\x04"), "R data"),
        (b"%PDF-1.7\n1 0 obj\n".to_vec(), "PDF"),
        (b"<stata_dta><header>".to_vec(), "Stata"),
        (b"BZh91AY&SY\x01\x02".to_vec(), "bzip2"),
        (zipped("word/document.xml"), "Word"),
        (zipped("weights.npy"), "NumPy"),
        (zipped("map.csv"), "ZIP archive"),
    ] {
        folder.put("data.csv", bytes);
        folder.fails(1, "simulate data.csv", &[name]);
        folder.fails(1, "stream data.csv --target y", &[name]);
    }
    assert_eq!(cells("t", "PAR1,BZh\n1,2\n"), "PAR1|BZh / 1|2");
}

#[cfg(not(feature = "parquet"))]
#[test]
fn parquet_is_named_with_its_feature() {
    let folder = Folder::with(&[]);
    folder.put("map.parquet", sample("map.parquet"));
    folder.fails(1, "simulate map.parquet", &["Parquet", "--features parquet"]);
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_is_read_by_its_types() {
    let folder = Folder::with(&[]);
    for name in ["map.parquet", "indexed.parquet", "nested.parquet"] {
        folder.put(name, sample(name));
    }
    assert_eq!(folder.edge_line("map.parquet"), HARVEST);
    assert_eq!(folder.edge_line("indexed.parquet"), "A,B,0.5");
    folder.fails(1, "simulate nested.parquet", &["\"x\"", "lists"]);
    assert_eq!(
        cells("t", sample("types.parquet")),
        "day|at|x|code|ok|price|id / \
         2024-02-01|2024-02-01 09:30:00.25|0.1|007|TRUE|1.25|1152921504606846977 / \
         |2024-02-02||NA|FALSE|-3|2"
    );
}
