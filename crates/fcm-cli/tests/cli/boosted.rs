//! The default model for tables, and what `predict`, `evaluate` and `explain` do with any.

use std::fmt::Write;
use std::fs;

use fcm_data::Random;
use serde_json::Value;

use crate::Folder;
use crate::table_cases::cases;

const MODELS: [&str; 2] = ["boosted-rules", "rltcn"];

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.ok(&format!("{arguments} --format json")).stdout).unwrap()
}

fn numbers(list: &Value, key: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|item| item[key].as_f64().unwrap()).collect()
}

fn leading_score(name: &str, flags: &str, key: &str) -> f64 {
    json(&cases(&[name]), &format!("evaluate {name} {flags} --baseline trivial"))["scores"][0][key]
        .as_f64()
        .unwrap()
}

/// A shop's days, with dates written day first, decimal commas, a category and blanks.
fn shop(days: usize, seed: u64) -> String {
    let (mut table, mut random) =
        ("Day;Weather;Price;Visits;Sales;Busy\n".to_owned(), Random::new(seed));
    for _ in 0..days {
        let (day, weather, price) = (1 + random.below(28), random.below(3), 2.0 + random.uniform());
        // 1 March 2024 was a Friday.
        let sales = 40.0 - 8.0 * price
            + 9.0 * f64::from(day % 7 == 1)
            + 3.0 * price * weather as f64
            + random.normal();
        let price = if random.below(12) == 0 { String::new() } else { format!("{price:.2}") };
        let (weather, busy) =
            (["rain", "fog", "Sun"][weather], if sales > 29.0 { "yes" } else { "no" });
        writeln!(
            table,
            "{day:02}/03/2024;{weather};{price};{};{sales:.2};{busy}",
            1 + random.below(9)
        )
        .unwrap();
    }
    table.replace('.', ",")
}

fn shop_folder() -> Folder {
    let odd = "13/04/2024;snow;2,5;3;0;no\n;;;;;\n;rain;;3;0;no\n";
    Folder::with(&[
        ("shop.csv", &shop(300, 1)),
        ("new.csv", &(shop(60, 2) + odd)),
        ("test.csv", &shop(1500, 3)),
    ])
}

#[test]
fn an_unseen_category_that_has_no_effect_changes_nothing() {
    let folder = cases(&["category.csv", "category-new.csv"]);
    for model in MODELS {
        folder.ok(&format!("fit category.csv --target price --model {model} -o m.json"));
        let predicted =
            numbers(&json(&folder, "predict m.json category-new.csv")["rows"], "prediction");
        let mean = predicted[..3].iter().sum::<f64>() / 3.0;
        assert!(predicted[3..].iter().all(|price| (price - mean).abs() < 0.3), "{predicted:?}");

        let training = numbers(&json(&folder, "predict m.json category.csv")["rows"], "prediction");
        let mean = training.iter().sum::<f64>() / training.len() as f64;
        for background in ["", "--background category.csv"] {
            let row = &json(
                &folder,
                &format!("explain m.json category-new.csv --row 1 {background}"),
            )["rows"][0];
            let [base, clerk] =
                [&row["base"], &row["contributions"][2]].map(|number| number.as_f64().unwrap());
            assert!(
                (base - mean).abs() < if model == "rltcn" { 2.0 } else { 1e-4 }
                    && clerk.abs() < 2.0,
                "{row}"
            );
        }
    }
}

#[test]
fn near_copies_share_their_relevance_and_stand_in_for_each_other() {
    let folder = cases(&["twins.csv", "twins-new.csv"]);
    for model in MODELS {
        let fitted =
            json(&folder, &format!("fit twins.csv --target left --model {model} -o m.json"));
        assert!(fitted["relevance"][1].as_f64().unwrap() > 0.6, "{fitted}");
        let chances =
            numbers(&json(&folder, "predict m.json twins-new.csv")["rows"], "probability no");
        assert!(chances.len() == 4 && chances.iter().all(|&chance| chance > 0.99), "{chances:?}");
    }
}

#[test]
fn it_learns_many_categories_weekdays_trends_and_a_hidden_interaction() {
    assert!(leading_score("many-categories.csv", "--target sales", "r2") > 0.98);
    assert!(leading_score("weekday.csv", "--target sales", "r2") > 0.98);
    assert!(leading_score("trend-date.csv", "--target Sales", "r2") > 0.99);
    assert!(leading_score("noise-columns.csv", "--target y --folds 3", "accuracy") > 0.9);
    let notes = cases(&["many-categories.csv"])
        .ok("fit many-categories.csv --target sales --model linear -o m.json")
        .stderr;
    assert!(notes.contains("only the 50 most common"), "{notes}");
}

#[test]
fn a_threshold_or_class_weights_find_a_rare_class() {
    let folder = cases(&["rare-class.csv"]);
    let said_bad = |flags: &str| {
        let rows = json(&folder, &format!("predict m.json rare-class.csv {flags}"))["rows"].take();
        let is_bad = rows.as_array().unwrap().iter().map(|row| row["prediction"] == "bad");
        is_bad.zip(numbers(&rows, "probability bad")).collect::<Vec<_>>()
    };
    folder.ok("fit rare-class.csv --target outcome -o m.json");
    for flags in ["--threshold 0.08", "--threshold BAD=0,08", "--threshold good=0.92"] {
        let rows = said_bad(flags);
        assert!(
            rows.iter().all(|&(is_bad, chance)| is_bad == (chance >= 0.08))
                && rows.iter().any(|row| row.0)
        );
    }
    folder.fails(2, "predict m.json rare-class.csv --threshold awful=0.1", &["\"bad\", \"good\""]);
    folder.fails(2, "predict m.json rare-class.csv --threshold 8", &["from 0 to 1"]);
    folder.fails(2, "predict m.json rare-class.csv --interval 90", &["predicts classes"]);
    let balanced = |flags| {
        leading_score("rare-class.csv", &format!("--target outcome {flags}"), "balanced_accuracy")
    };
    assert!(balanced("") < 0.55 && balanced("--param class-weights=balanced") > 0.65);
}

#[test]
fn scores_and_the_paired_test_match_a_hand_calculation() {
    // The stump gives the low rows "a" at 3/4, and the high ones "b" for certain.
    let training = "x,y\n1.5,a\n1.5,b\n1.5,a\n1.5,a\n7.5,b\n7.5,b\n7.5,b\n";
    let test = "x,y\n1.5,a\n1.5,a\n1.5,a\n1.5,b\n7.5,b\n";
    let folder = Folder::with(&[("t.csv", training), ("u.csv", test)]);
    let found = json(
        &folder,
        "evaluate t.csv --target y --test u.csv --model tree --baseline trivial --plot p.svg",
    );
    let log_loss = -(3.0 * 0.75_f64.ln() + 0.25_f64.ln()) / 5.0;
    for (key, expected) in [("auc", 0.75), ("balanced_accuracy", 0.75), ("log_loss", log_loss)] {
        assert!(
            (found["scores"][0][key].as_f64().unwrap() - expected).abs() < 1e-12,
            "{key}: {found}"
        );
    }
    // It wins three rows and loses one, as 10 of 16 ways would.
    let comparison = &found["comparisons"][0];
    assert!(
        comparison["baseline"] == "majority"
            && (comparison["p"].as_f64().unwrap() - 0.625).abs() < 1e-12,
        "{comparison}"
    );
    assert_eq!(
        found["calibration"],
        serde_json::json!([{"predicted": 0.4, "observed": 0.4, "rows": 5}])
    );
    assert!(folder.read("p.svg").contains("Calibration"));
}

#[test]
fn intervals_hold_their_share_for_any_model() {
    // With fewer training rows, the share itself varies by more than 3%.
    let folder = Folder::with(&[("shop.csv", &shop(1200, 1)), ("test.csv", &shop(1500, 3))]);
    let truth: Vec<f64> = folder
        .read("test.csv")
        .lines()
        .skip(1)
        .map(|line| line.split(';').nth(4).unwrap().replace(',', ".").parse().unwrap())
        .collect();
    for flags in ["", "--model rltcn", "--model tree --intervals"] {
        folder.ok(&format!("fit shop.csv --target Sales --ignore Busy -o m.json {flags}"));
        let rows = &json(&folder, "predict m.json test.csv --interval 90")["rows"];
        let ends = numbers(rows, "low").into_iter().zip(numbers(rows, "high"));
        let share =
            ends.zip(&truth).filter(|&((low, high), truth)| (low..=high).contains(truth)).count()
                as f64
                / 1500.0;
        assert!((0.87..=0.93).contains(&share), "{flags}: {share}");
    }
    folder.ok("fit shop.csv --target Sales --ignore Busy -o m.json --model tree");
    folder.fails(1, "predict m.json test.csv --interval 90", &["--intervals"]);
}

#[test]
fn the_exported_rules_predict_the_same_from_the_same_table() {
    let folder = shop_folder();
    for (target, other) in [("Sales", "Busy"), ("Busy", "Sales")] {
        folder.ok(&format!("fit shop.csv --target {target} --ignore {other} -o m.json"));
        folder.ok("explain m.json -o rules.txt");
        let [ours, rules] = ["m.json", "rules.txt"]
            .map(|file| json(&folder, &format!("predict {file} new.csv"))["rows"].take());
        assert_eq!(rules.as_array().unwrap().len(), 63);
        for (a, b) in ours.as_array().unwrap().iter().zip(rules.as_array().unwrap()) {
            let (a, b) = (&a["prediction"], &b["prediction"]);
            assert!(
                a == b || (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-8,
                "{a} and {b}"
            );
        }
    }
}

#[test]
fn effects_are_in_the_tables_own_units_and_words() {
    let folder = shop_folder();
    fs::write(folder.path("shop.csv"), shop(1000, 1).replace("fog", "<fog&>")).unwrap();
    folder.ok("fit shop.csv --target Sales --ignore Busy -o m.json --param conditions=2 --param falling=price");
    let effects = &json(&folder, "explain m.json --plot e.svg")["effects"][0];
    let curve = |name: &str| {
        effects["curves"].as_array().unwrap().iter().find(|curve| curve["name"] == name).unwrap()
    };
    let (weekday, price) = (curve("Day: weekday"), curve("Price")["effects"].as_array().unwrap());
    assert!(
        weekday["values"][4] == "Friday"
            && (weekday["effects"][4].as_f64().unwrap() - 9.0 * 6.0 / 7.0).abs() < 0.5,
        "{weekday}"
    );
    let fall = price[0].as_f64().unwrap() - price[price.len() - 1].as_f64().unwrap();
    assert!(
        (fall - 5.0).abs() < 1.0
            && price.is_sorted_by(|a, b| a.as_f64().unwrap() >= b.as_f64().unwrap() - 1e-9),
        "{price:?}"
    );
    assert!(effects["strongest"].to_string().contains("Day: weekday is Friday"), "{effects}");
    assert!(folder.read("e.svg").contains("&lt;fog&amp;&gt;"));
}

#[test]
fn a_far_value_is_noted_though_the_training_file_had_it_in_a_row_without_a_target() {
    let rows = (0..40)
        .map(|row| f64::from(row * 17 % 40) / 4.0)
        .map(|dose| format!("{dose},{}\n", 3.1 * dose));
    let folder =
        Folder::with(&[("t.csv", &format!("Dose,y\n{}30.5,\n", rows.collect::<String>()))]);
    for model in MODELS {
        folder.ok(&format!("fit t.csv --target y --model {model} -o m.json"));
        let notes = folder.ok("predict m.json t.csv").stderr;
        assert!(notes.contains("30.5 lies far outside the training range, 0 to 9.75"), "{notes}");
    }
}

#[test]
fn a_column_of_weights_is_no_input() {
    let rows = (0..40).map(|row| {
        format!("{},{},{}\n", ["a", "b"][row / 2 % 2], [0.5, 10.5][row % 2], [1, 4][row % 2])
    });
    let table = format!("Kind,y,Count\n{}", rows.collect::<String>());
    let folder = Folder::with(&[
        ("t.csv", &table),
        ("bad.csv", &format!("{table}a,0.5,-2\n")),
        ("new.csv", "Kind\na\n"),
    ]);
    folder.ok("fit t.csv --target y --task regression --weight count -o m.json");
    let predicted = numbers(&json(&folder, "predict m.json new.csv")["rows"], "prediction");
    assert!((predicted[0] - 8.5).abs() < 0.3, "{predicted:?}");
    folder.fails(1, "fit bad.csv --target y --weight Count -o m.json", &["row 42", "no weight"]);
    folder.fails(
        2,
        "fit t.csv --target y --weight Count --model knn -o m.json",
        &["takes no weights"],
    );
    folder.fails(2, "fit t.csv --target y --weight y -o m.json", &["--weight"]);
}

#[test]
fn the_default_file_holds_no_ones_salary() {
    let folder = cases(&["private-rows.csv"]);
    let table = folder.read("private-rows.csv");
    let mut salaries: Vec<u32> = table
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(1).unwrap().parse().unwrap())
        .collect();
    salaries.sort_unstable();
    assert!(
        !folder
            .ok("fit private-rows.csv --target Ill -o m.json")
            .stderr
            .contains("holds training rows")
    );
    let file = folder.read("m.json");
    // The least, the median and the greatest are the column's, and say nothing of whose they are.
    salaries.retain(|salary| file.contains(&format!("{salary}.0")));
    assert!(salaries.len() <= 3, "{salaries:?}");
    assert!(
        folder
            .ok("fit private-rows.csv --target Ill --model layered -o m.json")
            .stderr
            .contains("holds training rows")
    );
}

#[test]
fn a_table_too_wide_for_the_baselines_is_still_evaluated() {
    let mut random = Random::new(1);
    let mut table = (0..2100).fold("y".to_owned(), |line, at| line + &format!(",g{at}"));
    for row in 0..16 {
        table += ["\na", "\nb"][row % 2];
        (0..2100).for_each(|at| {
            write!(table, ",{:.2}", random.normal() + f64::from(at < 300 && row % 2 == 1) * 2.0)
                .unwrap()
        });
    }
    let folder = Folder::with(&[("t.csv", &table)]);
    let scores = &json(&folder, "evaluate t.csv --target y --folds 2 --param rounds=10")["scores"];
    assert!(scores[0]["accuracy"] == 1.0 && scores[1]["model"] == "majority", "{scores}");
    folder.fails(
        1,
        "evaluate t.csv --target y --folds 2 --param rounds=10 --baseline lda",
        &["limit is 2000"],
    );
}

#[test]
fn flags_of_a_map_ask_for_the_model_that_has_one() {
    let folder = shop_folder();
    for (flags, model) in [("", "boosted-rules"), ("--package", "rltcn"), ("--hidden 5", "rltcn")] {
        assert_eq!(
            json(&folder, &format!("fit shop.csv --target Busy --ignore Sales -o m.json {flags}"))
                ["model"],
            model
        );
    }
}
