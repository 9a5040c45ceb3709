//! Grey, intuitionistic and k-valued maps.

use serde_json::json;

use crate::{A_CAUSES_B, Folder, assert_close};

const PAIRS: &str = "from,to,membership,non-membership\nA,B,0.6,0.2\n";
const SWAP: &str = ",A,B\nA,0,1\nB,1,0\n";

fn chain(concepts: usize) -> String {
    let edges = (1..concepts).map(|at| format!("C{at},C{},1\n", at + 1));
    format!("from,to,weight\n{}", edges.collect::<String>())
}

#[test]
fn an_interval_in_a_flag_or_a_table_makes_a_grey_run() {
    let table = "name;A\nwide;0,2..0,6\nbracketed;\"[0,2; 0,6]\"\nsharp;0,2\n";
    let folder = Folder::with(&[("m.csv", A_CAUSES_B), ("s.csv", table)]);
    let (flags, low, high) =
        ("m.csv --rule classic --activation tanh", 0.2_f64.tanh(), 0.6_f64.tanh());
    let run = &folder.simulate(&format!("{flags} --clamp A=0.2..0.6 --whitening 1"))["runs"][0];
    assert_close(&run["high"], &json!([0.6, high]), 1e-12);
    assert_close(&run["whitened"], &json!([0.2, low]), 1e-12);
    assert_close(&run["greyness"], &json!([0.2, (high - low) / 2.0]), 1e-12);
    let runs = &folder.simulate(&format!("{flags} --grey --scenarios s.csv"))["runs"];
    assert_eq!(
        [&runs[0]["high"], &runs[1]["high"], &runs[2]["high"]],
        [&run["high"], &run["high"], &run["low"]]
    );

    let csv =
        folder.ok(&format!("simulate {flags} --set A=0.2..0.6 --trajectory --format csv")).stdout;
    assert!(csv.starts_with("name,outcome,step,period,concept,low,high,whitened,greyness\n"));
    assert!(csv.contains("\nA starts at 0.2..0.6,fixed-point,0,,A,0.2,0.6,"), "{csv}");
}

#[test]
fn a_grey_run_of_crisp_stored_scenarios_is_the_crisp_run() {
    let folder = Folder::with(&[]);
    folder.ok("example traffic");
    let [crisp, grey] = ["", "--grey"].map(|flag| folder.simulate(&format!("traffic.json {flag}")));
    assert_eq!(grey["runs"][1]["name"], crisp["runs"][1]["name"]);
    assert_close(&grey["runs"][1]["low"], &crisp["runs"][1]["state"], 1e-8);
    assert_close(&grey["runs"][1]["change"], &crisp["runs"][1]["change"], 1e-8);
}

#[test]
fn a_map_of_pairs_runs_as_one_also_once_converted() {
    let folder = Folder::with(&[("m.csv", PAIRS)]);
    let flags = "--clamp A=0.5/0.25 --set B=0.2/0.5 --trajectory";
    let found = folder.simulate(&format!("m.csv {flags}"));
    let step = &found["runs"][0]["trajectory"][1];
    assert_close(&step["membership"], &json!([0.5, 0.44_f64.tanh()]), 1e-12);
    assert_close(&step["non_membership"], &json!([0.25, 0.2_f64.tanh()]), 1e-12);

    folder.ok("convert m.csv m.json");
    assert_eq!(folder.simulate(&format!("m.json {flags}")), found);
    assert!(
        folder.ok("convert m.csv e.csv --edges").stdout.ends_with("with: --rule intuitionistic\n")
    );
    assert_eq!(folder.simulate(&format!("e.csv --rule intuitionistic {flags}")), found);
    assert_eq!(
        folder.simulate("m.csv --rule quasi")["settings"],
        folder.simulate("e.csv")["settings"]
    );
}

#[test]
fn what_does_not_suit_the_kind_of_map_is_refused() {
    let folder = Folder::with(&[
        ("m.csv", A_CAUSES_B),
        ("p.csv", PAIRS),
        ("s.csv", "A\n0.6..0.2\n"),
        ("t.csv", "A,Other\n1,0..1\n"),
    ]);
    for (code, arguments, part) in [
        (1, "simulate m.csv --clamp A=0.6/0.3", "takes numbers and intervals"),
        (1, "simulate m.csv --scenarios s.csv", "--grey"),
        (1, "simulate m.csv --scenarios s.csv --grey", "row 2: the lower end of \"A\""),
        (1, "simulate m.csv --scenarios t.csv --grey", "no concept \"Other\""),
        (1, "simulate m.csv --clamp A=0..2", "from -1 to 1"),
        (2, "simulate m.csv --clamp A=0..", "is not a number"),
        (2, "simulate m.csv --whitening 2", "from 0 to 1"),
        (2, "simulate m.csv --grey --combine A=1", "--combine"),
        (2, "simulate m.csv --each --clamp A=0..1", "one map"),
        (1, "simulate p.csv --clamp A=0.2..0.6", "pairs such as"),
        (1, "simulate p.csv --clamp A=0.8/0.3", "less the membership"),
        (1, "simulate p.csv --activation sigmoid", "only tanh"),
        (2, "simulate p.csv --grey", "no intervals"),
        (2, "simulate p.csv --lambda auto", "must be a number"),
        (1, "check p.csv", "a state is a pair"),
        (1, "check m.csv --basins", "discrete activation"),
        (2, "check m.csv --activation k-valued --levels 1", "from 2 to 1000"),
    ] {
        folder.fails(code, arguments, &[part]);
    }
}

#[test]
fn check_lists_every_attractor_with_its_basin() {
    let folder = Folder::with(&[("m.csv", SWAP)]);
    let csv =
        folder.ok("check m.csv --rule classic --activation bivalent --basins --format csv").stdout;
    let rows =
        "1,2,2,0.5,0,1.0,0.0\n1,2,2,0.5,1,0.0,1.0\n2,1,1,0.25,0,0.0,0.0\n3,1,1,0.25,0,1.0,1.0\n";
    assert_eq!(csv, format!("attractor,period,basin,share,step,A,B\n{rows}"));

    // Of k² states, k are fixed and the others swap in pairs. That is more than one piece of a table.
    let flags = "check m.csv --rule classic --activation k-valued --levels 70";
    let found = folder.json(flags);
    assert_eq!(
        (found["basins"].as_array().unwrap().len(), &found["starts"]),
        (70 + 70 * 69 / 2, &json!(4900))
    );
    assert_eq!(folder.ok(&format!("{flags} --basins --format csv")).stdout.lines().count(), 4901);
    assert!(folder.ok(flags).stdout.contains("first 100 of the 4900 states on 2485 attractors"));

    let clamped = folder.json("check m.csv --rule classic --activation trivalent --clamp A=-1");
    let only = json!({"outcome": "fixed-point", "period": null, "size": 3, "share": 1.0, "states": [[-1.0, -1.0]]});
    assert_eq!(clamped["basins"], json!([only]));
}

#[test]
fn the_baselines_basins_stand_beside_a_cycle_under_another_anchor() {
    let folder = Folder::with(&[]);
    folder.ok("example lake");
    let flags = "check lake.csv --activation k-valued --levels 5";
    let (found, text) = (folder.json(flags), folder.ok(flags).stdout);
    assert_eq!(
        (&found["verdict"], &found["basins"][0]["size"]),
        (&json!("cycle"), &json!(5_u32.pow(9)))
    );
    assert!(text.contains("fixed point  1953125  100.0%") && text.contains("its own a⁰"), "{text}");
}

#[test]
fn too_many_states_are_refused_unless_a_search_may_stand_in() {
    let folder = Folder::with(&[("m.csv", &chain(25))]);
    folder.fails(
        1,
        "check m.csv --activation k-valued --levels 2",
        &["33554432 states", "--sample"],
    );
    folder.fails(1, "check m.csv --activation bivalent --basins", &["33554432 states"]);
    assert!(folder.json("check m.csv --activation k-valued --sample")["basins"].is_null());
    assert!(folder.ok("check m.csv --activation bivalent").stderr.contains("sampled starts"));
}
