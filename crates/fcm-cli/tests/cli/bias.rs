//! `fcm bias`.

use crate::Folder;

const PERMITS: &str = include_str!("../../examples/permits.csv");
const BIAS: &str = "bias p.csv --protected Origin --shuffles 39";

#[test]
fn the_proxies_stand_out_and_every_form_has_the_control_and_the_caveat() {
    let folder = Folder::with(&[("p.csv", PERMITS)]);
    let found = folder.json(BIAS);
    let ties = found["protected"][0]["features"].as_array().unwrap().iter();
    let proxies = ties.filter(|tie| tie["association"]["p"].as_f64().unwrap() <= 0.05);
    let mut proxies: Vec<_> = proxies.map(|tie| tie["column"].as_str().unwrap()).collect();
    proxies.sort_unstable();
    assert_eq!(proxies, ["District", "Granted", "Years waiting"]);

    let (text, csv) =
        (folder.ok(&format!("{BIAS} --plot b.svg")), folder.ok(&format!("{BIAS} --format csv")));
    for form in [found.to_string(), text.stdout, csv.stdout + &csv.stderr, folder.read("b.svg")] {
        assert!(form.contains("association in the") && form.contains("huffled"), "{form}");
    }
}

#[test]
fn a_start_of_one_column_at_1_is_that_columns_own_score() {
    let found = Folder::with(&[("p.csv", PERMITS)]).json(&format!("{BIAS} --set age=1"));
    let origin = &found["protected"][0];
    let age = origin["features"].as_array().unwrap().iter().find(|tie| tie["column"] == "Age");
    assert_eq!(origin["scenario"], age.unwrap()["score"]);
}

#[test]
fn what_cannot_be_measured_is_refused_with_the_cause() {
    let folder = Folder::with(&[("p.csv", PERMITS), ("same.csv", "Sex,Pay\nf,3\nf,9\nf,4\n")]);
    folder.fails(1, "bias same.csv --protected Sex", &["\"Sex\" never varies"]);
    folder.fails(1, "bias same.csv --protected Pay --ignore Sex", &["not protected"]);
    folder.fails(1, "bias p.csv --protected Race", &["Race"]);
    folder.fails(2, &format!("{BIAS} --set Origin=1"), &["two uses"]);
    folder.fails(2, &format!("{BIAS} --set Age=40"), &["from 0 to 1"]);
    folder.fails(2, "bias p.csv --protected Origin --shuffles 0", &["from 19"]);
}
