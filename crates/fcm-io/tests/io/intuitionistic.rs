//! Hesitancies and non-memberships, in edge lists and in workbooks.

use fcm_io::{Format, Input, LoadedMap, ReadOptions, WeightRange, read_map};

use crate::workbooks::bytes;
use crate::{assert_refused, fish, load};

fn edges(loaded: &LoadedMap) -> [Vec<f64>; 2] {
    [(0, 1), (1, 0)].map(|(from, to)| loaded.file.map.lags()[0].get(from, to))
}

#[test]
fn a_hesitancy_shrinks_its_weight() {
    for text in [
        "from,to,weight,hesitancy\nFish,Algae,-1,0.5\nAlgae,Fish,0.5,0.75\n",
        "Cause;Effect;Degree of hesitation;Strength;Sign\nFish;Algae;0,5;1;-\nAlgae;Fish;75%;0,5;+\n",
    ] {
        let loaded = load("m.csv", text);
        assert_eq!(loaded.file, fcm_io::MapFile::new(fish()));
        assert!(loaded.notes.iter().any(|note| note.contains("hesitancy")));
    }
    let ranged = load("m.csv", "from,to,lower,upper,hesitancy\nA,B,0.5,1,0.5\nB,A,0,0,\n");
    assert_eq!(edges(&ranged), [[0.25, 0.5], [0.0, 0.0]]);
    let sheets = [
        ("Hesitancy", ",Algae,Fish\nAlgae,0,0.75\nFish,0.5,0"),
        ("Sheet1", ",Fish,Algae\nFish,0,-1\nAlgae,0.5,0"),
    ];
    assert_eq!(load("w.xlsx", bytes(&sheets)).file.map, fish());
}

#[test]
fn a_pair_becomes_the_interval_that_it_leaves_open() {
    let sheets =
        [("membership", ",A,B\nA,0,0.5\nB,-0.25,0"), ("non-membership", ",A,B\nA,1,0.25\nB,0.5,0")];
    let mut all = vec![load("w.xlsx", bytes(&sheets))];
    for text in [
        "from,to,membership,non-membership\nA,B,0.5,0.25\nB,A,-0.25,0.5\n",
        "from,to,μ,ν,hesitancy,sign\nA,B,0.5,0.25,0.25,+\nB,A,0.25,0.5,0.25,-\n",
        "from,to,Nonmembership (ν),Membership (μ)\nA,B,0.25,0.5\nB,A,0.5,-0.25\n",
    ] {
        all.push(load("m.csv", text));
    }
    let column_roles = vec!["against=non-membership".parse().unwrap()];
    let options =
        ReadOptions { weights: WeightRange::Scale(4.0), column_roles, ..Default::default() };
    all.push(
        read_map(
            Input::from_bytes("m.csv", "from,to,weight,against\nA,B,2,1\nB,A,-1,2\n"),
            &options,
        )
        .unwrap(),
    );
    all.push(load("m.json", Format::Json.write(&all[0].file).unwrap()));
    for loaded in all {
        assert_eq!(edges(&loaded), [[0.5, 0.75], [-0.5, -0.25]]);
        assert!(
            loaded.file.settings.is_intuitionistic()
                && loaded.file.map.lags()[0].pairs().len() == 2
        );
    }
}

#[test]
fn faulty_degrees_are_refused_at_their_place() {
    for (text, parts) in [
        ("weight,hesitancy\nA,B,0.5,1.5", ["row 2, column 4", "from 0 to 1"]),
        ("weight,hesitancy\nA,B,0.5,", ["row 2, column 4", "no hesitancy"]),
        ("mu,nu\nA,B,0.7,0.4", ["row 2, column 4", "less the membership"]),
        ("mu,nu\nA,B,0.7,-0.1", ["row 2, column 4", "non-membership is -0.1"]),
        ("weight,mu,nu\nA,B,0.5,0.7,0.1", ["row 1, column 3", "could be the weight"]),
        ("lower,upper,nu\nA,B,0.1,0.2,0.3", ["one membership", "lower"]),
    ] {
        assert_refused("m.csv", format!("from,to,{text}\n"), &parts);
    }
    let sheets = [("mu", ",A,B\nA,0,0.9\nB,0,0"), ("nu", ",A,B\nA,0,0.2\nB,0,0")];
    assert_refused("w.xlsx", bytes(&sheets), &["sheet \"nu\"", "from \"A\" to \"B\""]);
}
