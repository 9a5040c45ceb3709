use super::cells;
use crate::Folder;

fn arff(second: &str, data: &str) -> String {
    format!("@relation r\n@attribute x numeric\n@attribute y {second}\n@data\n{data}")
}

#[track_caller]
fn assert_read(second: &str, data: &str, expected: &str) {
    assert_eq!(cells("t.arff", arff(second, data)), format!("x|y / {expected}"));
}

#[track_caller]
fn assert_refused(second: &str, data: &str, parts: &[&str]) {
    Folder::with(&[("t.arff", &arff(second, data))]).fails(
        1,
        "fit t.arff --target x -o m.json",
        parts,
    );
}

#[test]
fn only_a_bare_question_mark_is_missing() {
    assert_read("{NA,'?'}", "?,NA\n1,'?'\n2,?\n", "|NA / 1|? / 2|");
    assert_read("{a,b}", "{0 ?}\n{1 ?}\n", "|a / 0|");
}

#[test]
fn a_value_must_be_declared() {
    assert_refused("{a,b}", "1,a\n2,bb\n", &["row 6", "\"bb\"", "\"a\", \"b\""]);
    assert_refused("{a,b}", "1,A\n", &["row 5", "\"A\""]);
    assert_refused("{a,b}", "{0 1, 1 c}\n", &["row 5", "\"c\""]);
    assert_read(
        "{ 'a, b' , \"c}\",New York } % kinds",
        "1,'a, b'\n2,'c}'\n3, New York\n",
        "1|a, b / 2|c} / 3|New York",
    );
}

#[test]
fn spaces_may_separate_values() {
    assert_read("{a,b}", "0.0 a\n3.1  b % last\n", "0|a / 3.1|b");
    assert_read("{a 'b c'}", "1 'b c'\n2\ta\n", "1|b c / 2|a");
}

#[test]
fn lines_may_end_in_a_carriage_return() {
    assert_eq!(cells("t.arff", arff("{a,b}", "1,a\n2,b\n").replace('\n', "\r")), "x|y / 1|a / 2|b");
}

#[test]
fn rows_must_weigh_the_same() {
    assert_read("{a,b}", "0,a,{2}\n3,b,{2}\n", "0|a / 3|b");
    assert_read("{a,b}", "0 a {1.0}\n{1 b}, {1}\n3,b\n", "0|a / 0|b / 3|b");
    assert_refused("{a,b}", "0,a\n3,b,{2}\n", &["row 6", "weights"]);
    assert_refused("{a,b}", "{0 1}, {0.5}\n{0 2}\n", &["row 6", "weights"]);
}

#[test]
fn dates_follow_their_declared_pattern() {
    for (pattern, value, expected) in [
        ("\"dd/MM/yyyy\"", "01/02/2020", "2020-02-01"),
        ("\"M/d/yy h:mm a\"", "'1/2/20 3:05 PM'", "2020-01-02 15:05:00"),
        ("yyyyMMdd", "20200201", "2020-02-01"),
        (
            "\"dd MMM yyyy 'at' HH:mm:ss.SSS\"",
            "'01 Feb 2020 at 09:00:00.250'",
            "2020-02-01 09:00:00.25",
        ),
        ("\"yyyy-MM-dd'T'HH:mmZ\"", "2020-02-01T09:00+0100", "2020-02-01 09:00:00+01:00"),
        ("yyyy-MM", "2020-02", "2020-02-01"),
        ("HH:mm", "09:30", "09:30:00"),
        ("", "2020-02-01T09:00:00", "2020-02-01T09:00:00"),
    ] {
        assert_read(&format!("date {pattern}"), &format!("1,{value}\n"), &format!("1|{expected}"));
    }
    assert_refused("date dd/MM/yyyy", "1,02/13/2020\n", &["row 5", "dd/MM/yyyy"]);
    assert_refused("date yyyy-ww", "1,2020-07\n", &["row 3", "\"ww\""]);
}

#[test]
fn a_comment_in_another_encoding_needs_the_flag() {
    let folder = Folder::with(&[]);
    let rows: String =
        (0..10).map(|at| format!("{}.5,{}\n", at * 7 % 10, ["a", "b"][at % 2])).collect();
    folder.put("t.arff", [b"% Mesur\xE9\n", arff("{a,b}", &rows).as_bytes()].concat());
    folder.fails(1, "fit t.arff --target y -o m.json", &["--encoding"]);
    folder.ok("fit t.arff --target y -o m.json --encoding latin1");
}

#[test]
fn a_declared_pattern_settles_day_and_month_for_a_forecast() {
    let rows: String =
        (1..=12).map(|month| format!("01/{month:02}/2020,{}\n", month % 5)).collect();
    let head = "@relation r\n@attribute day date \"dd/MM/yyyy\"\n@attribute level numeric\n@data\n";
    let folder = Folder::with(&[("d.arff", &format!("{head}{rows}"))]);
    let csv = folder.ok("forecast d.arff --horizon 1 --format csv").stdout;
    assert!(csv.contains("\n2021-01"), "{csv}");
}
