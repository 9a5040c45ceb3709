//! Several labels for a row.

use crate::Folder;

const TARGETS: &str = "--target Big --target Odd";

/// `Big` follows x, and `Odd` follows y.
fn table([no, yes]: [&str; 2]) -> String {
    let row = |row: u32| {
        let (x, y) = (f64::from(row * row).sin(), f64::from(7 * row).cos());
        let [big, odd] = [x > 0.0, y > 0.5].map(|has| if has { yes } else { no });
        format!("{x:.4},{y:.4},{big},{odd}\n")
    };
    "x,y,Big,Odd\n".to_owned() + &(0..80).map(row).collect::<String>()
}

#[test]
fn every_way_to_say_yes_gives_the_same_model_and_comes_back_as_written() {
    let mut scores = Vec::new();
    for [no, yes] in [["0", "1"], ["No", "Yes"], ["FALSE", "TRUE"], ["-1", "1"]] {
        let folder = Folder::with(&[("t.csv", &table([no, yes])), ("new.csv", "x,y\n0.9,-0.9\n")]);
        folder.ok(&format!("fit t.csv {TARGETS} --model pgcm -o m.json"));
        let row = folder.json("predict m.json new.csv")["rows"][0].take();
        assert_eq!([&row["prediction Big"], &row["prediction Odd"]], [yes, no]);
        scores.push(row["score Big"].as_f64().unwrap());
    }
    assert!(scores.iter().all(|&score| score == scores[0]), "{scores:?}");
}

#[test]
fn scores_match_a_hand_count_beside_the_majority() {
    let test = "x,y,Big,Odd\n0.9,0.9,yes,yes\n0.9,-0.9,yes,yes\n-0.9,-0.9,no,no\n-0.9,0.9,no,no\n";
    let folder = Folder::with(&[("t.csv", &table(["0", "1"])), ("test.csv", test)]);
    let found = folder.json(&format!("evaluate t.csv {TARGETS} --model ml-ltcn --test test.csv"));
    let scores = found["scores"].as_array().unwrap();
    // The second row's `Odd` is missed, and the last one's is a false alarm.
    for (key, value) in [("micro_f1", 0.75), ("hamming_loss", 0.25), ("exact_match", 0.5)] {
        assert_eq!(scores[0][key], value, "{key}");
    }
    assert_eq!([&found["by_label"][0]["f1"], &found["by_label"][1]["f1"]], [1.0, 0.5]);
    assert_eq!(scores[scores.len() - 1]["model"], "majority");
    assert_eq!(scores[scores.len() - 1]["hamming_loss"], 0.5);
    assert_eq!(found["comparisons"][0]["metric"], "hamming_loss");
}

#[test]
fn a_threshold_is_for_one_label_or_for_all() {
    let folder = Folder::with(&[("t.csv", &table(["no", "yes"])), ("new.csv", "x,y\n-0.9,-0.9\n")]);
    folder.ok(&format!("fit t.csv {TARGETS} --model linear -o m.json"));
    for (flag, answers) in
        [("", "no,no"), ("--threshold odd=0", "no,yes"), ("--threshold 0", "yes,yes")]
    {
        let printed = folder.ok(&format!("predict m.json new.csv {flag}")).stdout;
        assert!(printed.lines().nth(1).unwrap().starts_with(answers), "{printed}");
    }
    folder.fails(2, "predict m.json new.csv --threshold yes=0.2", &["Big", "Odd"]);
    folder.fails(2, "predict m.json new.csv --interval 90", &["intervals are for numbers"]);
}

#[test]
fn a_third_answer_is_refused_and_numbers_can_stay_numbers() {
    let unsure = table(["no", "yes"]) + "0.1,0.2,maybe,no\n";
    let folder = Folder::with(&[("t.csv", &table(["0", "1"])), ("unsure.csv", &unsure)]);
    folder.fails(
        1,
        &format!("evaluate unsure.csv {TARGETS}"),
        &["row 82, column 3", "neither yes nor no"],
    );
    let found = folder.json(&format!("evaluate t.csv {TARGETS} --model linear --task regression"));
    assert!(found["scores"][0]["rmse"].is_number());
}
