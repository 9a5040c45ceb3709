use crate::{A_CAUSES_B, Folder};

#[test]
fn the_printed_flags_give_the_sources_results() {
    let folder = Folder::with(&[("m.csv", ",A,B,C\nA,0,1,0.1\nB,0,0,-0.7\nC,0,0.4,0\n")]);
    let sources = [
        "",
        "--preset mental-modeler",
        "--preset fcmpy --k2 0.5 --activation step --threshold -0.1",
        "--rule rescaled --activation tanh --offset -0.2 --seed 4 --clamp-at-start false --weight-threshold 0.2",
    ];
    for settings in sources {
        folder.ok(&format!("convert m.csv source.json {settings}"));
        let expected = folder.simulate("source.json --clamp B=0.9");
        for target in ["t.csv", "t.TSV", "t.xlsx", "t.mmp", "t.json"] {
            let advice = folder.ok(&format!("convert source.json {target}")).stdout;
            let flags = advice.split_once("with: ").map_or("", |(_, flags)| flags.trim());
            assert_eq!(
                folder.simulate(&format!("{target} --clamp B=0.9 {flags}")),
                expected,
                "{advice}"
            );
        }
    }
}

#[test]
fn losing_part_of_the_model_needs_force() {
    let folder = Folder::with(&[("t.csv", "precious")]);
    folder.ok("example traffic");
    folder.fails(1, "convert traffic.json t.csv", &["biases", "--force"]);
    assert_eq!(folder.read("t.csv"), "precious");
    let notes = folder.ok("convert traffic.json t.csv --force").stderr;
    assert!(notes.contains("biases") && notes.contains("2 of the stored scenarios"), "{notes}");
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::with(&[("m.csv", A_CAUSES_B), ("m.svg", A_CAUSES_B)]);
    folder.fails(1, "convert m.csv ./m.csv --edges --force", &["also an input"]);
    folder.fails(1, "simulate m.svg --plot m.svg", &["also an input"]);
    let input = std::fs::File::open(folder.path("m.csv")).unwrap();
    let redirected = folder.command("convert - m.csv --edges").stdin(input).output().unwrap();
    assert_eq!(redirected.status.code(), Some(1));
    assert_eq!([folder.read("m.csv"), folder.read("m.svg")], [A_CAUSES_B; 2]);
}

#[test]
fn a_map_goes_through_pipes() {
    let output = Folder::with(&[]).pipe("convert - - --to csv --edges", A_CAUSES_B);
    assert_eq!(output.stdout, "from,to,weight\nA,B,1\n");
}
