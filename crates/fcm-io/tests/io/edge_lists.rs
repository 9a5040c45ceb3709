use fcm_io::{Input, ReadOptions, read_map};

use crate::{assert_refused, fish, load, try_load};

#[test]
fn every_ordinary_spelling_gives_the_same_map() {
    let spellings = [
        "from,to,weight\nFish,Algae,-0.5\nAlgae,Fish,0.125\n",
        "Weight;Target;Source\n-0,5;Algae;Fish\n0,125;fish ;ALGAE\n",
        "Edges\n\nsource_node\ttarget node\tweight\tlag\tnote\nFish\tAlgae\t-0.5\t1\ta, b\nAlgae\tFish\t0.125\t\t\n",
        ",cause,effect,strength\n0,Fish,Algae,-0.5\n1,Algae,Fish,0.125\n",
        "Cause,Effect,Strength,Source,Sign\nFish,Algae,-0.5,A book,-\nAlgae,Fish,0.125,A paper,+\n",
        "Fish,Algae,-0.5\nAlgae,Fish,0.125\n",
        "from,to,weight,expert\nFish,Algae,-0.5,x\nAlgae,Fish,0.125,x\n",
        "from,to,weight\nFish,,\nAlgae,Fish,0.125\nFish,Algae,-0.5\n",
    ];
    for text in spellings {
        assert_eq!(try_load("e.csv", text).map(|l| l.file.map).ok(), Some(fish()), "{text:?}");
    }
}

#[test]
fn concepts_may_be_numbers() {
    let map = load("e.csv", "from,to,weight\n7,3,0.5\n3,1,1\n").file.map;
    assert_eq!(map.labels(), ["7", "3", "1"]);
}

#[test]
fn lags_ranges_and_several_maps_are_read() {
    let text = "map,from,to,lower,upper,lag\nx,A,B,0,0.5,1\ny,B,C,-0.6,0,2\n";
    let first = load("e.csv", text);
    assert_eq!((first.sheet.as_deref(), first.is_first_of_several), (Some("x"), true));
    let options = ReadOptions { sheet: Some("Y".into()), ..ReadOptions::default() };
    let second = read_map(Input::from_bytes("e.csv", text), &options).unwrap().file.map;
    assert_eq!(second.labels(), ["B", "C"]);
    assert_eq!([0, 1].map(|lag| second.lags()[lag].get(0, 1)), [[0.0, 0.0], [-0.6, 0.0]]);
}

#[test]
fn doubtful_names_are_pointed_out() {
    let text =
        "from,to,weight\nPollution,Zone A,1\nPolution,Zone B,1\nzone a,Zone B,1\nSource: us,,\n";
    let notes = load("e.csv", text).notes;
    let ends = [": \"zone a\"", ": \"Source: us\"", ": \"Pollution\", \"Polution\""];
    assert!(
        notes.len() == 3 && notes.iter().zip(ends).all(|(n, end)| n.ends_with(end)),
        "{notes:?}"
    );
}

#[test]
fn faults_are_named_with_their_place() {
    let cases: [(_, &[_]); 12] = [
        ("from,to,weight\nA,B,1\nA,B,0.5\n", &["row 3", "also in row 2"]),
        ("from,to,weight\nA,B,\n", &["row 2, column 3", "no weight"]),
        ("from,to,weight\nA,B,1\nB,C", &["row 3", "cut off"]),
        ("from,to,weight\nA,B,0,5\n", &["row 2, column 4"]),
        ("from,to,weight\nA,B,1\nB.,A,1\n", &["row 3, column 1", "punctuation"]),
        ("from,to,weight,direction\nA,B,1,up\nB,A,1,down\n", &["column 4", "signs"]),
        ("from,to,influence,strength\nA,B,1,0.5\n", &["column 4", "could be the weight"]),
        ("from,to\nA,B\n", &["no column \"weight\""]),
        ("from,to,weight,sign\nA,B,1,-\nB,A,-1,+\n", &["column 4", "sign"]),
        ("from,to,lower,upper\nA,B,0.5,0.1\n", &["row 2, column 3", "lower to upper"]),
        ("from,to,weight,lag\nA,B,1,1e9\n", &["row 2, column 4", "from 1 to 100"]),
        ("van,naar,gewicht\nA,B,1\nB,C,1\n", &["from, to, weight"]),
    ];
    for (text, parts) in cases {
        assert_refused("e.csv", text, parts);
    }
}
