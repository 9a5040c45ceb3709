//! Streams whose targets are skewed or sparse, or whose first rows mislead.

use std::io::{BufRead, BufReader, Read, Write};

use crate::stream_cases::{column, rmse_from, table};
use crate::table_kinds::oracle::result;
use crate::{Folder, Output};

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Sends the header and one row of `t.csv`, and the rest only after the answer.
fn live(folder: &Folder, flags: &str) -> Output {
    let text = folder.read("t.csv");
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut child = folder.command(&format!("stream - {flags}")).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    input.write_all(lines[..2].concat().as_bytes()).unwrap();
    let mut stdout = String::new();
    (0..2).for_each(|_| _ = output.read_line(&mut stdout).unwrap());
    input.write_all(lines[2..].concat().as_bytes()).unwrap();
    drop(input);
    output.read_to_string(&mut stdout).unwrap();
    let end = child.wait_with_output().unwrap();
    Output {
        code: end.status.code().unwrap(),
        stdout,
        stderr: String::from_utf8(end.stderr).unwrap(),
    }
}

#[test]
fn a_peak_that_keeps_coming_is_learned() {
    for (first, is_constant) in [(0, false), (500, false), (0, true)] {
        let folder = table("Flag,x,y", 1500, |row, random| {
            let (is_peak, x) = (row > first && row % 30 == 29, random.normal());
            let usual = 230.0 + x + 0.3 * random.normal();
            let y = if !is_peak {
                usual
            } else if is_constant {
                0.0
            } else {
                usual + 2000.0
            };
            format!("{},{x:.3},{y:.3}", u8::from(is_peak))
        });
        for model in ["short-rules", "rls"] {
            let error = rmse_from(
                &result(&folder, &format!("stream t.csv --target y --model {model}")),
                1000,
            );
            assert!(error < 2.0, "{model} {first} {is_constant}: {error}");
        }
    }
}

#[test]
fn a_code_that_keeps_coming_stays_a_glitch() {
    let folder = table("x,y", 1500, |row, random| {
        let x = random.normal();
        format!("{x:.3},{:.3}", if row % 100 == 50 { 65535.0 } else { 50.0 + x })
    });
    let predictions =
        column(&result(&folder, "stream t.csv --target y --not-missing 65535"), "prediction");
    assert!(predictions[300..].iter().all(|value| (value - 50.0).abs() < 6.0));
}

#[test]
fn a_dropout_leaves_no_trace_also_right_after_a_peak() {
    for (peak, code) in [(0.0, -7777.0), (50.0, -7777.0), (50.0, 7777.0)] {
        let folder = table("Flag,x,y", 1500, |row, random| {
            let (is_peak, x) = (row % 100 == 99, random.uniform());
            let y = 5.0 + x + 0.02 * random.normal() + peak * f64::from(is_peak);
            let y = if (500..540).contains(&row) { code } else { y };
            format!("{},{x:.3},{y:.3}", u8::from(is_peak))
        });
        let error = rmse_from(&result(&folder, "stream t.csv --target y"), 1000);
        assert!(error < 0.1, "{peak} {code}: {error}");
    }
}

#[test]
fn a_far_shift_is_learned_soon_and_the_baseline_repeats_it_at_once() {
    let folder = table("x,y", 1600, |row, random| {
        let x = random.normal();
        format!("{x:.3},{:.3}", 2.0 * x + 0.2 * random.normal() + 1000.0 * f64::from(row >= 800))
    });
    let found = result(&folder, "stream t.csv --target y");
    assert!(rmse_from(&found, 1100) < 0.25, "{}", rmse_from(&found, 1100));
    let steps: Vec<_> =
        column(&found, "actual").windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).collect();
    let baseline = column(&found, "rmse_last_value")[1599];
    assert!((baseline - mean(&steps).sqrt()).abs() < 1e-3, "{baseline}");
}

#[test]
fn a_target_that_is_mostly_zero_is_predicted_at_its_mean() {
    let folder = table("x,y", 4000, |_, random| {
        let claim = f64::from(random.uniform() < 0.05) * (7.0 + 0.7 * random.normal()).exp();
        format!("{:.3},{claim:.2}", random.normal())
    });
    let found = result(&folder, "stream t.csv --target y --task regression");
    let ratio =
        mean(&column(&found, "prediction")[1000..]) / mean(&column(&found, "actual")[1000..]);
    assert!((0.8..1.2).contains(&ratio), "{ratio}");
}

#[test]
fn a_second_target_may_start_late_and_come_seldom() {
    let folder = table("a,b,y,z", 1600, |row, random| {
        let (a, b) = (random.normal(), random.normal());
        let z = (row > 400 && row % 10 == 0)
            .then(|| format!("{:.2}", 5000.0 + 100.0 * a + random.normal()));
        format!("{a:.3},{b:.3},{:.3},{}", a * b + 0.1 * random.normal(), z.unwrap_or_default())
    });
    let whole = folder.ok("stream t.csv --target y --target z").stdout;
    let rows: Vec<Vec<f64>> = (whole.lines().skip(1))
        .map(|line| line.split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect())
        .collect();
    assert!(rows[1..400].iter().all(|row| row[0].is_finite() && row[1].is_nan()));
    for (target, most) in [(0, 0.2), (1, 4.0)] {
        let errors = rows[1100..].iter().map(|row| (row[target] - row[target + 2]).powi(2));
        let error = mean(&errors.filter(|error| !error.is_nan()).collect::<Vec<_>>()).sqrt();
        assert!(error < most, "{target}: {error}");
    }

    let text = folder.read("t.csv");
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    for stop in [100, 1000] {
        std::fs::write(folder.path("first.csv"), lines[..stop].concat()).unwrap();
        std::fs::write(folder.path("rest.csv"), [&lines[..1], &lines[stop..]].concat().concat())
            .unwrap();
        folder.ok("stream first.csv --target y --target z -o m.json --force");
        let resumed = folder.ok("stream rest.csv --resume m.json").stdout;
        assert_eq!(resumed.lines().last(), whole.lines().last());
    }
}

#[test]
fn a_live_stream_looks_at_its_columns_again() {
    let folder = table("x,b,y", 150, |row, random| {
        let (x, b) = (random.normal(), random.normal());
        let cell = if row == 0 { "ERR".into() } else { format!("{x:.3}") };
        format!("{cell},{b:.3},{:.3}", 5.0 * x + b)
    });
    let output = live(&folder, "--target y");
    assert!(output.stderr.contains("\"x\" is not of the kind"), "{}", output.stderr);
    let whole = folder.ok("stream t.csv --target y").stdout;
    assert_eq!(output.stdout.lines().count(), 151);
    assert!(output.stdout.lines().skip(21).eq(whole.lines().skip(21)));
}

#[test]
fn a_target_that_proves_to_be_of_the_other_kind_names_the_flag() {
    let with_first = |first: &'static str, rest: fn(f64) -> String| {
        table("x,y", 80, move |row, random| {
            let x = random.normal();
            format!("{x:.3},{}", if row == 0 { first.into() } else { rest(x) })
        })
    };
    let cases = [
        (with_first("starting", |x| format!("{x:.3}")), "--task regression"),
        (with_first("", |x| if x > 0.0 { "ok" } else { "bad" }.into()), "--task classification"),
    ];
    for (folder, flag) in cases {
        let output = live(&folder, "--target y");
        assert!(output.code == 1 && output.stderr.contains(flag), "{}", output.stderr);
        assert_eq!(live(&folder, &format!("--target y {flag}")).code, 0);
    }
}
