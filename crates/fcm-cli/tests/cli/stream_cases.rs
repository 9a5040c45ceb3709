//! Streams as they really come: with categories, gaps, rare values and people in them.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use fcm_data::Random;
use serde_json::Value;

use crate::Folder;
use crate::table_cases::cases;
use crate::table_kinds::oracle::result;

/// A column of the result, with NaN for a blank.
pub fn column(found: &Value, name: &str) -> Vec<f64> {
    found["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[name].as_f64().unwrap_or(f64::NAN))
        .collect()
}

/// It is NaN if any of those rows lacks a prediction.
pub fn rmse_from(found: &Value, first: usize) -> f64 {
    let (predicted, actual) = (column(found, "prediction"), column(found, "actual"));
    let squares: f64 =
        predicted.iter().zip(&actual).skip(first).map(|(a, b)| (a - b).powi(2)).sum();
    (squares / (actual.len() - first) as f64).sqrt()
}

pub fn table(
    header: &str,
    rows: usize,
    mut cells: impl FnMut(usize, &mut Random) -> String,
) -> Folder {
    let mut random = Random::new(1);
    let body: String = (0..rows).map(|row| cells(row, &mut random) + "\n").collect();
    Folder::with(&[("t.csv", &format!("{header}\n{body}"))])
}

/// A third shift begins in row 1,200, and a sensor in row 400. `x` is sometimes blank, where it does not matter.
fn plant(rows: usize) -> Folder {
    table("Shift,x,Sensor,y", rows, |row, random| {
        let (shift, x, sensor) = (
            random.below(if row < 1200 { 2 } else { 3 }),
            random.uniform(),
            900.0 + 50.0 * random.signed(),
        );
        let y = [0.0, 10.0, -8.0][shift] + 3.0 * x + 0.1 * random.normal();
        let name = [["day", "Day"], ["night"; 2], ["weekend"; 2]][shift][row % 2];
        match row {
            ..400 => format!("{name},{x:.3},,{y:.3}"),
            _ => format!("{name},{x:.3},{sensor:.2},{:.3}", y + 0.04 * (sensor - 900.0)),
        }
    })
}

#[test]
fn an_input_that_is_seldom_not_zero_throws_no_prediction_far() {
    let found =
        result(&cases(&["stream-rare-input.csv"]), "stream stream-rare-input.csv --target price");
    assert!(column(&found, "prediction")[1..].iter().all(|price| (50.0..650.0).contains(price)));
}

#[test]
fn a_dead_sensor_gets_one_note_and_every_row_is_predicted_and_scored() {
    let folder = cases(&["stream-dead-sensor.csv"]);
    for model in ["short-rules", "layered", "almmo", "rls"] {
        let command = format!("stream stream-dead-sensor.csv --target y --model {model}");
        let (found, notes) = (result(&folder, &command), folder.ok(&command).stderr);
        assert!(rmse_from(&found, 50) < 0.15, "{model}");
        assert_eq!(found["summary"]["scored"], column(&found, "actual").len() - 1);
        assert!(notes.matches("humidity").count() == 1 && notes.contains("99 more"), "{notes}");
    }
}

#[test]
fn a_category_is_learned() {
    let found =
        result(&cases(&["stream-category.csv"]), "stream stream-category.csv --target power");
    assert!(rmse_from(&found, 20) < 0.34);
}

#[test]
fn a_slow_target_is_followed_and_predict_needs_no_target() {
    let folder = cases(&["stream-slow-target.csv"]);
    let found = result(&folder, "stream stream-slow-target.csv --target level -o m.json");
    let scores = &found["summary"]["scores"][0];
    assert!(scores[0].as_f64().unwrap() < 1.03 * scores[1].as_f64().unwrap(), "{scores}");
    assert!(
        folder
            .pipe("predict m.json -", "wind\n0.5\n")
            .stdout
            .lines()
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .is_ok()
    );
}

#[test]
fn every_learner_takes_a_late_level_and_a_late_column() {
    let folder = plant(1700);
    for model in ["short-rules", "rls", "layered", "almmo", "safl", "ets"] {
        let found = result(&folder, &format!("stream t.csv --target y --model {model}"));
        assert!(rmse_from(&found, 1).is_finite(), "{model}");
        // Without the sensor it would be 1.2, and without the new shift over 5.
        assert!(rmse_from(&found, 1500) < 0.4, "{model}: {}", rmse_from(&found, 1500));
    }
}

#[test]
fn a_pipe_that_shows_one_row_and_a_resumed_stream_give_the_whole_files_result() {
    let folder = plant(1300);
    let text = folder.read("t.csv");
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    fs::write(folder.path("rest.csv"), [&lines[..1], &lines[300..]].concat().concat()).unwrap();
    for model in ["short-rules", "almmo"] {
        let flags = format!("--target y --model {model} --force");
        let whole = folder.ok(&format!("stream t.csv {flags}")).stdout;
        let mut child = folder.command(&format!("stream - {flags} -o m.json")).spawn().unwrap();
        let (mut input, mut output) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        input.write_all(lines[..2].concat().as_bytes()).unwrap();
        let mut printed: Vec<_> = output.by_ref().take(2).map(Result::unwrap).collect();
        input.write_all(lines[2..300].concat().as_bytes()).unwrap();
        drop(input);
        printed.extend(output.map(Result::unwrap));
        assert!(child.wait().unwrap().success());
        printed.extend(
            folder.ok("stream rest.csv --resume m.json").stdout.lines().skip(1).map(String::from),
        );
        assert!(whole.lines().eq(&printed), "{model}");
    }
}

#[test]
fn exported_rules_read_categories_and_blanks_as_their_model_does() {
    let folder = plant(1300);
    folder.ok("stream t.csv --target y -o m.json");
    folder.ok("explain m.json -o rules.txt");
    fs::write(folder.path("new.csv"), "Shift,x,Sensor\nNIGHT,0.5,910\nholiday,,880\n,40,\n")
        .unwrap();
    let [model, rules] = ["m.json", "rules.txt"]
        .map(|file| column(&result(&folder, &format!("predict {file} new.csv")), "prediction"));
    assert!((model[0] - 11.9).abs() < 0.2, "{model:?}");
    crate::assert_close(&model.into(), &rules.into(), 1e-9);
    folder.fails(1, "explain m.json -o rules.fis", &["FIS cannot hold categories", "Shift"]);
}

#[test]
fn a_row_with_one_of_two_targets_is_scored_on_that_and_an_unreadable_cell_is_missing() {
    let folder = table("x,a,b", 300, |row, random| match (row % 3, random.uniform()) {
        _ if row == 200 => "broken,1.5,0.5".into(),
        (1, x) => format!("{x:.3},{:.3},", 3.0 * x),
        (_, x) => format!("{x:.3},{:.3},{:.3}", 3.0 * x, 1.0 - x),
    });
    let command = "stream t.csv --target a --target b";
    let found = result(&folder, command);
    assert_eq!([&found["summary"]["scored"], &found["summary"]["learned"]], [299, 300]);
    assert!((column(&found, "prediction a")[200] - 1.5).abs() < 0.2);
    assert!(
        (column(&found, "prediction b")[298] - 1.0 + column(&found, "actual a")[298] / 3.0).abs()
            < 0.02
    );
    assert!(folder.ok(command).stderr.contains("row 202, column 1"));
}

#[test]
fn probabilities_are_calibrated_and_weights_find_a_rare_class() {
    let mut chances = Vec::new();
    let folder = table("x,Fault", 3000, |_, random| {
        let x = random.normal();
        chances.push((1.0 + (4.0 - 2.0 * x).exp()).recip());
        format!(
            "{x:.3},{}",
            if random.uniform() < chances[chances.len() - 1] { "yes" } else { "no" }
        )
    });
    let recall = |flags: &str| {
        let found = result(&folder, &format!("stream t.csv --target Fault {flags}"));
        let rare: Vec<_> =
            found["rows"].as_array().unwrap().iter().filter(|row| row["actual"] == "yes").collect();
        (
            rare.iter().filter(|row| row["prediction"] == "yes").count() as f64 / rare.len() as f64,
            found.clone(),
        )
    };
    let (plain, found) = recall("");
    let said = column(&found, "probability yes");
    assert!(
        said.iter().zip(&chances).skip(1000).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2000.0
            < 0.015
    );
    assert!(
        plain < 0.4
            && recall("--param class-weights=balanced").0 > 0.7
            && recall("--param class-weights=YES:15").0 > 0.7
    );
    assert!(
        folder
            .ok("stream t.csv --target Fault --param class-weights=maybe:2")
            .stderr
            .contains("has not come")
    );
    folder.fails(1, "stream t.csv --target x --param class-weights=balanced", &["class-weights"]);
}

/// Every number in a file.
fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values().flat_map(numbers).collect(),
        other => other.as_f64().into_iter().collect(),
    }
}

fn has(folder: &Folder, file: &str, value: f64) -> bool {
    numbers(&serde_json::from_str(&folder.read(file)).unwrap())
        .iter()
        .any(|number| (number - value).abs() < 1e-6)
}

#[test]
fn a_model_holds_no_row_and_learns_on_without_its_rows() {
    let folder = cases(&["private-rows.csv"]);
    folder.ok("stream private-rows.csv --target Ill --lag Salary=2 -o m.json");
    for row in folder.read("private-rows.csv").lines().skip(1) {
        for value in row.split(',').skip(1).take(2).map(|cell| cell.parse().unwrap()) {
            assert!(!has(&folder, "m.json", value), "{value}");
        }
    }
    assert!(has(&folder, "m.json.rows", 63335.0));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&folder.path("m.json.rows").metadata().unwrap())
            & 0o777,
        0o600
    );
    assert!(
        folder
            .ok("stream private-rows.csv --target Ill --model layered -o other.json")
            .stderr
            .contains("holds training rows")
    );

    let folder = plant(2000);
    let text = folder.read("t.csv");
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    fs::write(folder.path("first.csv"), lines[..800].concat()).unwrap();
    fs::write(folder.path("rest.csv"), [&lines[..1], &lines[800..]].concat().concat()).unwrap();
    folder.ok("stream first.csv --target y -o m.json");
    fs::remove_file(folder.path("m.json.rows")).unwrap();
    let found = result(&folder, "stream rest.csv --resume m.json");
    assert!(
        (column(&found, "prediction")[0] - column(&found, "actual")[0]).abs() < 0.4
            && rmse_from(&found, 700) < 0.13
    );
}

#[test]
fn names_on_a_live_pipe_stay_out_of_the_model_and_a_file_of_another_kind_keeps_its_place() {
    let folder = table("Name,x,y", 90, |row, random| {
        format!("Person{row},{:.2},{:.2}", random.uniform(), random.uniform())
    });
    folder.ok("stream t.csv --target y --keep Name -o m.json");
    assert!(!folder.read("m.json").to_lowercase().contains("person"));
    fs::write(folder.path("n.json.rows"), "mine").unwrap();
    folder.fails(1, "stream t.csv --target y -o n.json", &["n.json.rows", "--force"]);
}

#[test]
fn a_forecaster_holds_no_row_and_takes_its_past_from_the_table() {
    let value = |row: usize| {
        1000.123 + 7.0 * row as f64 + [0.0, 90.0, 30.0, -60.0][row % 4] + (row * row % 7) as f64
    };
    let folder = table("Quarter,y", 48, |row, _| {
        format!("{}-Q{},{}", 2000 + row / 4, row % 4 + 1, value(row))
    });
    let text = folder.read("t.csv");
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    fs::write(folder.path("first.csv"), lines[..45].concat()).unwrap();
    fs::write(folder.path("rest.csv"), [&lines[..1], &lines[45..]].concat().concat()).unwrap();
    folder.ok("forecast first.csv --horizon 4 -o m.json");
    assert!(
        (1..43).all(|row| !has(&folder, "m.json", value(row)))
            && has(&folder, "m.json.rows", value(30))
    );
    let forecast = |file: &str| {
        result(&folder, &format!("forecast {file} --resume m.json"))["columns"][0]["forecast"]
            .clone()
    };
    let exact = forecast("rest.csv");
    fs::remove_file(folder.path("m.json.rows")).unwrap();
    crate::assert_close(&forecast("t.csv"), &exact, 1.0);
    folder.ok("explain m.json");
    folder.fails(1, "forecast rest.csv --resume m.json", &["file of rows"]);
}
