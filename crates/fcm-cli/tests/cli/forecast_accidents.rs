//! Series whose true future is known, after a clock change, a closure or an odd plan.

use fcm_data::Random;
use serde_json::{Value, json};

use crate::{Folder, assert_close};

const WEEK: [f64; 7] = [100.0, 90.0, 95.0, 110.0, 140.0, 200.0, 60.0];

/// So many days after Monday, 1 January 2024, within that year.
fn date(mut day: usize) -> String {
    let mut lengths = (1..).zip([31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
    let month =
        lengths.find(|&(_, length)| day.checked_sub(length).map(|rest| day = rest).is_none());
    format!("2024-{:02}-{:02}", month.unwrap().0, day + 1)
}

/// `cells` gets a day and its noisy sales.
fn shop(header: &str, days: usize, cells: impl Fn(usize, f64) -> String) -> Folder {
    let mut random = Random::new(1);
    let row = |day| {
        format!("{},{}\n", date(day), cells(day, (WEEK[day % 7] + 3.0 * random.normal()).round()))
    };
    Folder::with(&[("t.csv", &format!("{header}\n{}", (0..days).map(row).collect::<String>()))])
}

fn forecast(folder: &Folder, flags: &str) -> (Value, String) {
    let output = folder.ok(&format!("forecast t.csv --format json {flags}"));
    (serde_json::from_str(&output.stdout).unwrap(), output.stderr)
}

/// Hours in Berlin from this day on, with a load of 200 from 8 to 17 on the local clock or in UTC, and else 100.
fn load(first_day: usize, days: usize, follows_clock: bool, has_offsets: bool) -> String {
    let (mut random, summer) = (Random::new(2), 90 * 24 + 1..300 * 24 + 1);
    let row = |hour: usize| {
        let offset = 1 + usize::from(summer.contains(&hour));
        let (local, zone) =
            (hour + offset, if has_offsets { format!("+0{offset}:00") } else { String::new() });
        let is_busy = (8..17).contains(&(if follows_clock { local } else { hour } % 24));
        let value = if is_busy { 200.0 } else { 100.0 } + 2.0 * random.normal();
        format!("{}T{:02}:00:00{zone},{value:.1}\n", date(local / 24), local % 24)
    };
    format!("Time,Load\n{}", (24 * first_day..24 * (first_day + days)).map(row).collect::<String>())
}

#[test]
fn a_daily_pattern_stays_in_its_place_after_a_clock_change() {
    // Each ends at midnight in UTC, three days after a change.
    for (first_day, offset, has_offsets) in
        [(66, 2, true), (66, 2, false), (276, 1, true), (276, 1, false)]
    {
        for follows_clock in [true, false] {
            let text = load(first_day, 28, follows_clock, has_offsets);
            let shift = if follows_clock { offset } else { 0 };
            let expected: Vec<_> = (0..18)
                .map(|hour| if (8..17).contains(&(hour + shift)) { 200 } else { 100 })
                .collect();
            let folder = Folder::with(&[("t.csv", &text)]);
            assert_close(
                &forecast(&folder, "--horizon 18").0["columns"][0]["forecast"],
                &json!(expected),
                12.0,
            );
            if follows_clock {
                std::fs::write(folder.path("early.csv"), load(first_day, 22, true, has_offsets))
                    .unwrap();
                folder.ok("forecast early.csv --horizon 18 -o m.json");
                assert_close(
                    &forecast(&folder, "--resume m.json").0["columns"][0]["forecast"],
                    &json!(expected),
                    12.0,
                );
            }
        }
    }
}

#[test]
fn a_shop_that_has_reopened_has_its_usual_week() {
    for days in [142, 147] {
        let folder = shop("Day,Sales", days, |day, sales| {
            if (126..140).contains(&day) { 0.0 } else { sales }.to_string()
        });
        let expected: Vec<_> = (days..days + 7).map(|day| WEEK[day % 7]).collect();
        assert_close(
            &forecast(&folder, "--horizon 7").0["columns"][0]["forecast"],
            &json!(expected),
            8.0,
        );
    }
}

#[test]
fn the_day_after_two_holidays_a_week_apart_is_no_new_level() {
    let folder = shop("Day,Sales", 140, |day, sales| {
        if [70, 77].contains(&day) { 0.0 } else { sales }.to_string()
    });
    let notes = forecast(&folder, "--horizon 7").1;
    assert!(!notes.contains("new level"), "{notes}");
}

#[test]
fn a_weekday_that_is_always_blank_is_closed() {
    let folder =
        shop(
            "Day,Sales",
            140,
            |day, sales| if day % 7 == 6 { String::new() } else { sales.to_string() },
        );
    let found = forecast(&folder, "--horizon 7").0;
    assert_close(&found["columns"][0]["forecast"], &json!([100, 90, 95, 110, 140, 200, 100]), 6.0);
    assert_eq!(found["times"][6], date(147));
}

#[test]
fn plans_that_the_past_has_not_seen_are_named() {
    let planned = |past: [&'static str; 2], future: &'static str| {
        shop("Day,Sales,Offer", 147, move |day, sales| match (day, day % 5 == 0) {
            (140.., _) => format!(",{}", if day == 141 { future } else { past[0] }),
            (_, true) => format!("{},{}", sales + 50.0, past[1]),
            (_, false) => format!("{sales},{}", past[0]),
        })
    };
    let flags = "--horizon 7 --known Offer";
    planned(["none", "tv"], "radio").fails(
        1,
        &format!("forecast t.csv {flags}"),
        &["\"radio\"", &date(141)],
    );
    assert!(forecast(&planned(["0", "0"], "1"), flags).1.contains("never varied"));
    assert!(forecast(&planned(["2.5", "2"], "250"), flags).1.contains("has 250 for"));
    let ticked = forecast(&planned(["", "1"], "1"), flags).0;
    assert_close(&ticked["columns"][0]["forecast"], &json!([100, 140, 95, 110, 140, 200, 60]), 8.0);
}

#[test]
fn learning_names_a_value_that_is_far_from_all_others() {
    let folder = shop("Day,Sales,Visits", 60, |day, sales| {
        format!("{},{}", if day == 30 { 1e5 } else { sales }, day * day % 11)
    });
    assert!(folder.ok("learn t.csv").stderr.contains("\"Sales\" is 100000 in step 31"));
}
