use crate::Folder;

const WESTERN: &[u8] = b";P\xEAche;Revenu\nP\xEAche;0;0,5\nRevenu;0;0\n";

#[test]
fn a_refusal_names_the_flag_that_reads_the_file() {
    let folder = Folder::with(&[]);
    folder.put("m.csv", WESTERN);
    folder.fails(1, "describe m.csv", &["row 1", "not UTF-8", "--encoding windows-1252"]);
    folder.fails(1, "describe m.csv --encoding utf-8", &["not UTF-8"]);
    folder.fails(2, "describe m.csv --encoding western", &["no encoding", "windows-1252"]);
    assert!(folder.ok("describe m.csv --encoding windows-1252").stdout.contains("Pêche"));
    assert_eq!(folder.edge_line("m.csv --encoding latin1"), "Pêche,Revenu,0.5");
}

#[test]
fn json_and_marked_files_keep_their_encoding() {
    let folder = Folder::with(&[("marked.csv", "\u{feff}from,to,weight\nPêche,Revenu,0.5\n")]);
    folder.ok("convert marked.csv m.json");
    for arguments in ["marked.csv", "m.json"] {
        for name in ["windows-1252", "utf-16le"] {
            let edges = folder.edge_line(&format!("{arguments} --encoding {name}"));
            assert_eq!(edges, "Pêche,Revenu,0.5");
        }
    }
}

#[test]
fn encodings_of_several_bytes_are_read() {
    let folder = Folder::with(&[]);
    folder.put("japanese.csv", b"from,to,weight\n\x89\x4A,\x95\x5C,1\n");
    assert_eq!(folder.edge_line("japanese.csv --encoding shift_jis"), "雨,表,1");
    let wide = "from\tto\tweight\né\tb\t1\n".encode_utf16().flat_map(u16::to_le_bytes);
    folder.put("wide.txt", wide.collect::<Vec<_>>());
    assert_eq!(folder.edge_line("wide.txt --encoding utf-16le"), "é,b,1");
}

#[test]
fn every_command_for_data_takes_the_encoding() {
    let folder = Folder::with(&[]);
    let rows = (0..40).map(|at| format!("{}.5,{}.25\n", at * 7 % 11, at * 5 % 13));
    folder.put("d.csv", [b"D\xE9bit,y\n", rows.collect::<String>().as_bytes()].concat());
    for command in [
        "fit d.csv --target y -o fit.json",
        "predict fit.json d.csv --copy Débit",
        "stream d.csv --target y --copy Débit -o stream.json",
        "predict stream.json d.csv --copy Débit",
        "forecast d.csv --horizon 1",
        "learn d.csv",
    ] {
        folder.fails(1, command, &["--encoding"]);
        let printed = folder.ok(&format!("{command} --encoding cp1252")).stdout;
        assert!(printed.contains("Débit"), "{command}: {printed}");
    }
}
