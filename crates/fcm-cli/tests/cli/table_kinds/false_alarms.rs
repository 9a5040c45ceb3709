//! Ordinary tables that resemble a fault, and must be read as they stand.

use crate::Folder;

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..rows).map(row).collect::<Vec<_>>().join("\n"))
}

/// Spread over `0..size` without a pattern.
fn scattered(row: usize, size: usize) -> usize {
    (row * row * 7919 + row * 104_729 + 13) % 10_007 % size
}

#[track_caller]
fn assert_plain(text: &str) {
    let output = Folder::with(&[("t.csv", text)])
        .ok("evaluate t.csv --target y --model linear --baseline trivial --task regression");
    assert!(
        output.stdout.contains(&format!(" {} rows", text.lines().count() - 1)),
        "{}",
        output.stdout
    );
    assert!(!output.stderr.contains("; see --"), "{}", output.stderr);
}

#[test]
fn products_with_a_price_each_are_no_subjects() {
    assert_plain(&table("product,price,stock,count,y", 200, |row| {
        let (product, count) = (scattered(row, 30), scattered(row + 500, 9));
        let price = 20 + scattered(product, 80);
        format!(
            "P{product},{price},{},{count},{}.{}",
            scattered(product + 90, 50),
            price + count,
            row % 7
        )
    }));
}

#[test]
fn a_price_of_999_and_a_debit_of_999_are_values() {
    let price = |row| [9, 19, 29, 49, 999][scattered(row, 5)];
    assert_plain(&table("price,y", 60, |row| format!("{},{row}.5", price(row))));
    let balance = |row| if row == 7 { -999 } else { scattered(row, 600) as i64 - 300 };
    assert_plain(&table("balance,y", 60, |row| format!("{},{row}.5", balance(row))));
}

#[test]
fn years_can_be_headings_and_a_first_record_is_no_row_of_units() {
    let rows = |row| {
        format!(
            "S{},{},{},{}.5",
            row % 3,
            scattered(row, 90),
            scattered(row + 99, 9),
            scattered(row, 90)
        )
    };
    let folder = Folder::with(&[
        ("t.csv", &table("shop,2021,2022,y", 40, rows)),
        ("new.csv", "shop,2021,2022\nS1,5,6\n"),
    ]);
    folder.ok("fit t.csv --target y --model linear -o m.json");
    assert_eq!(folder.ok("predict m.json new.csv").stdout.lines().count(), 2);

    let folder = Folder::with(&[
        ("t.csv", &table("shop,a,b,y", 40, rows)),
        ("new.csv", "shop,a,b\nS2,unknown,unknown\nS0,1,2\nS1,5,6\n"),
    ]);
    folder.ok("fit t.csv --target y --model linear -o m.json");
    assert_eq!(folder.ok("predict m.json new.csv --missing unknown").stdout.lines().count(), 4);
}

#[test]
fn names_such_as_4g_and_a_category_that_decides_the_class_stay_categories() {
    let network = |row| {
        format!("{}G,{},{}.{}", 3 + row % 3, scattered(row, 90), [5, 50, 9][row % 3], row % 7)
    };
    let odours = ["almond", "anise", "fishy", "foul", "musty", "none", "pungent", "spicy", "tar"];
    let mushroom = |row| {
        format!(
            "{},{},{}",
            odours[row % 9],
            scattered(row, 90),
            ["edible", "poisonous"][row % 9 % 2]
        )
    };
    let folder = Folder::with(&[
        ("n.csv", &table("kind,x,y", 60, network)),
        ("m.csv", &table("kind,x,y", 200, mushroom)),
    ]);
    for file in ["n.csv", "m.csv"] {
        let fitted = super::oracle::result(
            &folder,
            &format!("fit {file} --target y --model linear -o m.json"),
        );
        assert_eq!(fitted["roles"]["kind"], "category");
    }
}

#[test]
fn a_population_of_a_billion_is_no_time() {
    let people = |row| {
        format!(
            "{},{}",
            scattered(row, 90),
            1_200_000_000 + 11_000_000 * row + scattered(row, 9000)
        )
    };
    let folder = Folder::with(&[("t.csv", &table("x,Population", 40, people))]);
    let forecast = super::oracle::result(&folder, "forecast t.csv --horizon 1 --model last-value");
    assert_eq!(forecast["columns"][1]["name"], "Population");
}

#[test]
fn a_row_of_zeros_that_is_common_is_no_copy() {
    let row = |row: usize| match row % 3 {
        0 => "0,0,0,0".to_owned(),
        _ => {
            format!("{row}.5,{},{},{}.5", scattered(row, 900), scattered(row + 400, 900), row % 50)
        }
    };
    let output = Folder::with(&[("t.csv", &table("a,b,c,y", 300, row))])
        .ok("evaluate t.csv --target y --model linear --baseline trivial");
    assert_eq!(output.stderr, "");
}
