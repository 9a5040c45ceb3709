//! Real maps. These tests are opt-in, and fail if their files are absent.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Folder, assert_close};

pub fn fetched(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets/cache/maps").join(path);
    assert!(path.exists(), "{} is absent; run cargo xtask fetch", path.display());
    path
}

pub fn reference(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("FCM_REFERENCE_DIR").expect("FCM_REFERENCE_DIR must be set"))
        .join(path)
}

pub fn quoted(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
#[ignore = "needs cargo xtask fetch and FCM_REFERENCE_DIR"]
fn mmp_files_give_mental_modelers_changes() {
    let golden = fs::read(reference("golden/maps/mentalmodeler_scenarios.json")).unwrap();
    let (golden, folder): (Value, _) =
        (serde_json::from_slice(&golden).unwrap(), Folder::with(&[]));
    assert_eq!(items(&golden["maps"]).len(), 13);
    for map in items(&golden["maps"]) {
        let path = quoted(&fetched(map["file"].as_str().unwrap()));
        for (squash, flag) in [("sigmoid", ""), ("hyperbolic tangent", "--activation tanh")] {
            let expected: Vec<_> =
                items(&map["results"]).iter().filter(|r| r["squash"] == squash).collect();
            let mut result = folder.simulate(&format!("{path} {flag}"));
            assert_eq!(result["concepts"], map["concepts"]);
            if expected[0]["stored_in_file"] == false {
                let first = result["ids"][0].as_str().unwrap();
                result = folder.simulate(&format!("{path} {flag} --clamp '#{first}=1'"));
            }
            assert_eq!(items(&result["runs"]).len(), expected.len(), "{path}");
            for (run, expected) in items(&result["runs"]).iter().zip(expected) {
                for (run, theirs) in
                    [(&result["baseline"], &expected["baseline"]), (run, &expected["scenario_run"])]
                {
                    assert_eq!(
                        run["outcome"],
                        if theirs.is_null() { "cycle" } else { "fixed-point" }
                    );
                    if !theirs.is_null() {
                        assert_close(&run["state"], &theirs["state"], 1e-12);
                    }
                }
                if !expected["difference"].is_null() {
                    assert_close(&run["change"], &expected["difference"], 1e-12);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs cargo xtask fetch"]
fn the_north_sea_maps_cycle_under_tanh() {
    let periods =
        [("kattegat", 4), ("norwegian_trench", 4), ("skagerrak", 4), ("southern_north_sea", 2)];
    for (name, period) in periods {
        let path = quoted(&fetched(&format!("mmp/{name}.mmp")));
        let result = Folder::with(&[]).simulate(&format!("{path} --activation tanh"));
        assert_eq!(result["baseline"]["period"], period);
    }
}

#[test]
#[ignore = "needs cargo xtask fetch"]
fn mmp_files_come_back_whole_from_json_and_mmp() {
    let (folder, files) = (Folder::with(&[]), files_in(&fetched("mmp")));
    assert_eq!(files.len(), 13);
    for path in files {
        for step in [&format!("{} a.json", quoted(&path)), "a.json b.mmp", "b.mmp c.json"] {
            folder.ok(&format!("convert {step}"));
        }
        assert_eq!(folder.read("a.json"), folder.read("c.json"), "{}", path.display());
    }
}

#[test]
#[ignore = "needs cargo xtask fetch"]
fn published_matrices_and_workbooks_open() {
    let folder = Folder::with(&[]);
    let size = |path: &str, flags: &str| {
        items(&folder.simulate(&format!("{} {flags}", quoted(&fetched(path))))["concepts"]).len()
    };
    let matrices =
        ["Kattegat_WKKEMSSP_2019_final", "NorwTrench_eng", "Skagerrak_190418", "SouthNS_dutch"];
    assert_eq!(matrices.map(|name| size(&format!("matrices/{name}.csv"), "")), [63, 28, 36, 22]);
    for sheet in 1..=13 {
        assert_eq!(size("matrices/pyfcm_13_participants.xlsx", &format!("--sheet {sheet}")), 40);
    }
    for sheet in 1..=5 {
        assert_eq!(
            size("fcmconfr/xlsx/sample_conventional_fcms.xlsx", &format!("--sheet fcm_{sheet}")),
            7
        );
    }
    for (name, kind) in [("ivfn", "interval"), ("tfn", "triangle")] {
        let path = quoted(&fetched(&format!("fcmconfr/xlsx/sample_{name}_fcm.xlsx")));
        folder.ok(&format!("convert {path} m.json"));
        assert!(folder.ok(&format!("simulate {path}")).stdout.contains(kind));
    }
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmconfrs_sample_matrices_and_edge_lists_open() {
    let folder = Folder::with(&[]);
    for (name, count, size) in
        [("doc_page", 6, 7), ("simple_conventional", 30, 7), ("large_conventional", 30, 46)]
    {
        let files = files_in(&reference(&format!("data/maps/fcmconfr/{name}")));
        assert_eq!(files.len(), count);
        for path in files {
            let result = folder.simulate(&quoted(&path));
            assert_eq!(
                (items(&result["concepts"]).len(), &result["baseline"]["outcome"]),
                (size, &json!("fixed-point"))
            );
        }
    }
    for name in ["simple_ivfn", "simple_tfn", "large_ivfn", "large_tfn"] {
        let path = quoted(&reference(&format!("data/maps/fcmconfr/{name}_edges.csv")));
        folder.ok(&format!("convert {path} m.xlsx --sheet 30"));
    }
}
