//! Oversampling, unlabelled rows, layers, and `fcm federate` on models.

use fcm_data::Random;

use crate::Folder;

/// Rows in which the shifts take turns in this order. The night adds 5.
fn site(shifts: [&str; 2], start: f64, seed: u64) -> String {
    let mut random = Random::new(seed);
    let row = |at: usize| {
        let (shift, flow) = (shifts[at % 2], start + 4.0 * random.uniform());
        format!("{flow:.4},{shift},{:.4}\n", 2.0 * flow + 5.0 * f64::from(shift == "night"))
    };
    format!("Flow,Shift,Load\n{}", (0..300).map(row).collect::<String>())
}

fn sites() -> Folder {
    let (north, south) = (site(["day", "night"], 0.0, 1), site(["night", "day"], 4.0, 2));
    Folder::with(&[
        ("north.csv", &north),
        ("south.csv", &south),
        ("renamed.csv", &south.replace("Flow", "Rate")),
        ("late.csv", &south.replace("night", "late")),
        ("new.csv", "Flow,Shift\n1,day\n1,night\n7,day\n7,night\n"),
        ("map.csv", crate::A_CAUSES_B),
    ])
}

#[test]
fn sites_whose_levels_came_in_another_order_are_merged_and_the_result_learns_on() {
    for model in ["rls", "flexfis"] {
        let folder = sites();
        for site in ["north", "south"] {
            folder.ok(&format!("stream {site}.csv --target Load --model {model} -o {site}.json"));
        }
        assert_eq!(folder.json("federate north.json south.json -o joint.json")["rows"], 600);
        let printed = folder.ok("predict joint.json new.csv --format csv").stdout;
        let found: Vec<f64> = printed.lines().skip(1).map(|line| line.parse().unwrap()).collect();
        crate::assert_close(&found.into(), &vec![2.0, 7.0, 14.0, 19.0].into(), 0.05);
        folder.ok("stream south.csv --resume joint.json -o later.json");
    }
}

#[test]
fn unlike_models_and_one_given_twice_are_refused_by_name() {
    let folder = sites();
    folder.ok("stream north.csv --target Load --model flexfis -o a.json");
    for (learning, parts) in [
        ("stream renamed.csv --model flexfis", ["a.json", "lacks the column \"Flow\""]),
        ("stream late.csv --model flexfis", ["a.json", "lacks the input \"Shift=night\""]),
        ("stream south.csv --model emg", ["a.json", "its learner is emg, not flexfis"]),
        (
            "stream south.csv --model flexfis --param width=0.7",
            ["a.json", "its width is 0.7, not 0.5"],
        ),
        ("stream north.csv --model flexfis", ["a.json", "twice"]),
        ("fit south.csv --model flexfis", ["fcm fit", "fcm stream -o"]),
    ] {
        folder.ok(&format!("{learning} --target Load -o b.json --force"));
        folder.fails(1, "federate a.json b.json -o joint.json", &["b.json", parts[0], parts[1]]);
    }
    folder.fails(1, "federate a.json a.json", &["a.json", "twice"]);
    folder.fails(1, "federate a.json map.csv", &["map.csv", "either maps or models"]);
    folder.fails(2, "federate a.json b.json --by median", &["--by is for maps"]);
    for site in ["north", "south"] {
        folder.ok(&format!("stream {site}.csv --target Load --model panfis -o {site}.json"));
    }
    folder.fails(1, "federate north.json south.json", &["north.json cannot be merged", "one RLS"]);
    assert!(!folder.path("joint.json").exists());
}

/// Two features of noise, and the class that a row's number gives.
fn noise(class: impl Fn(usize) -> &'static str) -> String {
    let mut random = Random::new(3);
    let row = |at| format!("{:.5},{:.5},{}\n", random.normal(), random.normal(), class(at));
    format!("Heat,Flow,State\n{}", (0..600).map(row).collect::<String>())
}

#[test]
fn oversampling_finds_nothing_in_noise_since_no_test_row_takes_part() {
    let folder =
        Folder::with(&[("n.csv", &noise(|at| if at % 10 == 0 { "fault" } else { "sound" }))]);
    let found =
        folder.json("evaluate n.csv --target State --model knn --oversample --baseline knn");
    let [oversampled, plain] = [0, 1].map(|at| &found["scores"][at]);
    assert_eq!([&oversampled["model"], &plain["model"]], ["knn (oversampled)", "knn"]);
    assert!(oversampled["balanced_accuracy"].as_f64().unwrap() < 0.6, "{oversampled}");
    assert!(oversampled["accuracy"].as_f64().unwrap() < plain["accuracy"].as_f64().unwrap() - 0.1);
    folder.fails(1, "fit n.csv --target Heat --oversample -o m.json", &["only classes"]);
}

#[test]
fn rows_with_a_blank_target_are_the_unlabelled_ones() {
    let folder = Folder::with(&[("n.csv", &noise(|at| ["up", "down", "", "", ""][at % 5]))]);
    let notes = folder.ok("fit n.csv --target State --model s3ofis -o m.json").stderr;
    assert!(notes.contains("learned as unlabelled, and never scored: 360"), "{notes}");
    let text = folder.read("m.json");
    let count =
        text.split_once("\"pseudo_labelled\":").unwrap().1.split(['}', ',']).next().unwrap();
    assert!((100..360).contains(&count.trim().parse::<usize>().unwrap()), "{count}");
    let notes = folder.ok("fit n.csv --target State --model sofis -o m.json").stderr;
    assert!(notes.contains("left out: 360"), "{notes}");
}

#[test]
fn a_member_that_cannot_serve_is_refused_by_name() {
    let folder = sites();
    for (setting, part) in [
        ("member=sofis", "sofis cannot be a member"),
        ("member=meefis", "meefis cannot be a member"),
        ("member_settings=forgetting", "NAME=VALUE"),
    ] {
        let arguments = format!("stream north.csv --target Load --model meefis --param {setting}");
        folder.fails(2, &arguments, &[part]);
    }
}
