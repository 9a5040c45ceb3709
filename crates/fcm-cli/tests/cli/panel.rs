use std::fs;

use serde_json::{Value, json};

use crate::public_maps::{quoted, reference};
use crate::{Folder, assert_close};

fn with_maps(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[]);
    fs::create_dir_all(folder.path("maps/one")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
    folder
}

#[test]
fn a_folder_is_combined_by_name_with_synonyms_and_weights() {
    let folder = with_maps(&[
        ("maps/ann.csv", ",Nets,Fish\nNets,0,-0.8\nFish,0,0\n"),
        ("maps/bo.csv", "from;to;weight\nnets;Fishes;-0,2\n"),
        ("maps/~$lock.xlsx", "x"),
        ("maps/notes.md", "x"),
        ("maps/same.csv", "Synonym,Name\nFishes,Fish\n"),
        ("weights.csv", "Who counts\nmap,weight\nANN,3\n"),
    ]);
    let output =
        folder.ok("aggregate maps --synonyms maps/same.csv --weights weights.csv -o maps/all.json");
    assert!(
        output.stdout.contains("2 concepts, 1 edge, from 2 maps")
            && output.stderr.contains("notes.md"),
        "{}",
        output.stderr
    );
    assert!(folder.ok("convert maps/all.json - --to csv").stdout.contains("-0.65"));
    assert_eq!(folder.json("describe maps --synonyms maps/same.csv")["maps"], json!(["ann", "bo"]));
    folder.fails(1, "describe maps", &["same.csv"]);
    folder.fails(1, "aggregate maps/ann.csv maps/bo.csv -o maps/bo.csv", &["also an input"]);
    folder.fails(1, "describe maps/ann.csv maps/./ann.csv", &["twice"]);
}

#[test]
fn files_of_lower_and_upper_ends_make_one_map_with_true_ranges() {
    let matrix = |weight| format!("A,B\n0,{weight}\n0,0\n");
    let folder = with_maps(&[
        ("maps/one/m_lower.csv", &matrix(0.2)),
        ("maps/one/m_upper.csv", &matrix(0.8)),
        ("bad.csv", "from,to,lower,upper\nA,B,0.5,0.1\n"),
    ]);
    folder.ok("aggregate maps -o m.csv");
    let run = &folder.simulate("m.csv --clamp A=1 --rule classic --activation tanh")["runs"][0];
    assert_close(&run["change_bounds"][1], &json!([0.2_f64.tanh(), 0.8_f64.tanh()]), 1e-9);
    assert_close(&run["change"], &json!([1.0, 0.5_f64.tanh()]), 1e-9);
    assert!(
        folder
            .ok("simulate m.csv --clamp A=1 --preset fcmconfr")
            .stdout
            .contains("do not hold every result")
    );
    folder.fails(1, "uncertainty bad.csv --clamp A=1", &["bad.csv", "row 2"]);
}

#[test]
fn intervals_do_not_depend_on_threads_and_do_not_shrink_with_more_samples() {
    let folder = Folder::with(&[]);
    folder.ok("example village");
    let [one, two, many] = ["--threads 1", "--threads 2", "--samples 8000"].map(|flags| {
        folder.json(&format!("uncertainty village.csv --clamp 'Fertiliser use=0' {flags}"))
    });
    let width = |result: &Value| {
        result["runs"][0]["high"][1].as_f64().unwrap()
            - result["runs"][0]["low"][1].as_f64().unwrap()
    };
    assert!(one == two && (0.8..1.25).contains(&(width(&many) / width(&one))));
}

#[test]
fn names_stay_text_in_every_output() {
    let folder = Folder::with(&[(
        "m.csv",
        "map,from,to,weight\n<b>,<script>,=1+1,0.5\n<b>,=1+1,<script>,0.5\n=2,<script>,=1+1,0.9\n",
    )]);
    folder.ok("report m.csv --clamp '<script>=1' --title '</title><script>' -o r.html");
    assert!(!folder.read("r.html").contains("<script") && !folder.read("r.html").contains("<b>"));
    for command in [
        "describe m.csv",
        "uncertainty m.csv --clamp '=1+1=1'",
        "sensitivity m.csv --clamp '=1+1=1'",
        "sensitivity m.csv --impact '=1+1=1'",
    ] {
        let text = folder.ok(&format!("{command} --format csv --plot p.svg")).stdout;
        assert!(text.contains("'=1+1") && !text.contains(",=") && !text.contains("\n="), "{text}");
        assert!(
            roxmltree::Document::parse(&folder.read("p.svg"))
                .unwrap()
                .descendants()
                .all(|node| !node.has_tag_name("script"))
        );
    }
}

#[test]
fn a_surveys_sign_is_its_last_bracket_and_a_slip_has_its_place() {
    let folder = Folder::with(&[
        ("s.csv", "Expert;Cost (EUR) -> B (+);B -> C (-)\n1;H;NA\n2;;vh\n"),
        ("bad.csv", "A -> B (+)\nH\nhihg\n"),
    ]);
    let edges = &folder.json("elicit s.csv -o m.json")["edges"];
    assert_close(
        &json!([edges[0]["weight"], edges[1]["weight"]]),
        &json!([-11.0 / 24.0, 0.75]),
        1e-12,
    );
    folder.fails(1, "elicit bad.csv -o m.json", &["bad.csv: row 3, column 1", "hihg"]);
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmpys_survey_files_give_its_weights() {
    let all: Value =
        serde_json::from_slice(&fs::read(reference("golden/maps/fcmpy_survey.json")).unwrap())
            .unwrap();
    for case in all["files"].as_array().unwrap() {
        let path =
            quoted(&reference(&format!("data/maps/fcmpy/{}", case["file"].as_str().unwrap())));
        let found = Folder::with(&[]).json(&format!("elicit {path} --preset fcmpy -o m.json"));
        let size = case["concepts"].as_array().unwrap().len();
        let mut weights = vec![vec![0.0; size]; size];
        for edge in found["edges"].as_array().unwrap() {
            weights[edge["from"].as_u64().unwrap() as usize]
                [edge["to"].as_u64().unwrap() as usize] = edge["weight"].as_f64().unwrap();
        }
        (0..size).for_each(|row| assert_close(&json!(weights[row]), &case["weights"][row], 1e-9));
    }
}

#[test]
fn nobody_counts_twice_and_a_table_of_groups_may_have_more_columns() {
    let folder = with_maps(&[
        ("maps/ann.csv", "from,to,weight\nRain,Crop,0.8\n"),
        ("maps/bo.csv", "from,to,weight\nRain,Crop,0.2\n"),
        ("g.csv", "No,Concept,Group,Notes\n1,Crop,Farm,x\n2,Rain,Weather,\n"),
        ("w.csv", "Ann,O.5\nBo,1\n"),
    ]);
    assert_eq!(folder.json("describe maps --groups g.csv")["concepts"], json!(["Weather", "Farm"]));
    folder.fails(1, "describe maps --weights w.csv", &["w.csv", "O.5"]);
    for text in ["map,weight\nann,n/a\nbob,2\n", "ann,\nbob,2\n"] {
        let folder = Folder::with(&[
            ("ann.csv", crate::A_CAUSES_B),
            ("bob.csv", crate::A_CAUSES_B),
            ("w.csv", text),
        ]);
        folder.fails(1, "describe ann.csv bob.csv --weights w.csv", &["w.csv", "row"]);
    }
    folder.fails(1, "describe maps --weight ann=2 --weight Ann=3", &["twice"]);
    folder.ok("report maps --clamp Rain=1 --weight ann=2 --names -o r.html");
    assert!(
        ["too few", "ann counts 2"].iter().all(|phrase| folder.read("r.html").contains(phrase))
    );
    folder.ok("convert maps/ann.csv maps/ann.xlsx");
    folder.fails(1, "describe maps", &["saved twice"]);
}
