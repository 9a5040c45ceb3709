use fcm_io::{Input, LoadedSeries, Result, SeriesOptions, TimeColumn, read_series};

fn read(files: &[&str], options: &SeriesOptions) -> Result<LoadedSeries> {
    let input = |(at, text): (usize, &&str)| {
        let extension = if text.contains("@data") { "arff" } else { "csv" };
        Ok(Input::from_bytes(format!("{at}.{extension}"), text.to_string()))
    };
    read_series(files.iter().enumerate().map(input), options)
}

#[track_caller]
fn runs(files: &[&str], options: &SeriesOptions) -> Vec<Vec<f64>> {
    let series = read(files, options).unwrap_or_else(|error| panic!("{files:?}: {error}")).series;
    assert_eq!(series.names(), ["A", "B"], "{files:?}");
    series.runs().iter().map(|run| run.values.clone()).collect()
}

#[test]
fn every_ordinary_spelling_gives_the_same_series() {
    let spellings = [
        "A,B\n0.5,7\n0.25,3\n0.75,9\n0.1,4\n",
        "Survey\nSaved;2024\n\nA;B\r\n0,5;7\r\n0,25;3\r\n\r\n0,75;9\r\n0,1;4\r\nSource: us\r\n",
        "A,B\n(kg),(m)\n0.5,7\n0.25,3\n0.75,9\n0.1,4\n",
        ",A,B\n3,0.5,7\n2,0.25,3\n1,0.75,9\n0,0.1,4\n",
        ",When,A,B\n1,2003,0.1,4\n2,2002,0.75,9\n3,2001,0.25,3\n4,2000,0.5,7\n",
        "at,A,B\n1700000180,0.1,4\n1700000120,0.75,9\n1700000060,0.25,3\n1700000000,0.5,7\n",
        "Year,Quarter,A,B\n2023,3,0.5,7\n2023,4,0.25,3\n2024,1,0.75,9\n2024,2,0.1,4\n",
        "Date,Hour,A,B\n2024-01-01,22,0.5,7\n2024-01-01,23,0.25,3\n2024-01-02,0,0.75,9\n2024-01-02,1,0.1,4\n",
        "# A B\n0.5 7\n0.25 3\n0.75 9\n0.1 4\n",
        "A,B\ndegC,%\nfloat,float\n0.5,7\n0.25,3\n0.75,9\n0.1,4\n",
        "% Ours\n@RELATION r\n@attribute 'A' real\n@attribute B NUMERIC\n@data\n0.5, 7\n{0 0.25, 1 3}\n0.75,9 % wet\n0.1,4",
        "A,B\n-,-\n0.5,7\n0.25,3\n0.75,9\n0.1,4\n",
        ",A,B\n0,0.5,7\n1,0.25,3\n2,0.75,9\n3,0.1,4\n",
        "A B\n\"1\" 0.5 7\n\"2\" 0.25 3\n\"3\" 0.75 9\n\"4\" 0.1 4\n",
        "# A,B\n0.5,7\n0.25,3\n0.75,9\n0.1,4\n",
        "A,Visit,B,Remarks\n0.5,11,7,\n0.25,12,3,wet\n0.75,13,9,\n0.1,14,4,dry\n",
        "Time (s),A,B\n0,0.5,7\n0.5,0.25,3\n1,0.75,9\n1.5,0.1,4\nTotal,1.6,23\n",
        "When,A,B\n2024-04-30,0.1,4\n2024-03-31,0.75,9\n2024-02-29,0.25,3\n2024-01-31,0.5,7\n",
        "When,A,B\n02/01/2024,0.75,9\n01/30/2024,0.5,7\n02/02/2024,0.1,4\n01/31/2024,0.25,3\n",
        "When,A,B\n4 Jan 2024,0.5,7\n5 Jan 2024,0.25,3\n8 Jan 2024,0.75,9\n9 Jan 2024,0.1,4\n",
        "When,A,B\n01/01/2024,0.5,7\n01/02/2024,0.25,3\n01/03/2024,0.75,9\n01/04/2024,0.1,4\n",
        "year,month,A,B\n2024,2,0.1,4\n2024,1,0.75,9\n2023,12,0.25,3\n2023,11,0.5,7\n",
        "month,A,B\n11,0.5,7\n12,0.25,3\n1,0.75,9\n2,0.1,4\n",
        "date,A,B\n202311,0.5,7\n202312,0.25,3\n202401,0.75,9\n202402,0.1,4\n",
        "Day,At,A,B\n2024-01-01,22:00,0.5,7\n2024-01-01,23:00,0.25,3\n2024-01-02,0:00,0.75,9\n2024-01-02,1:00,0.1,4\n",
    ];
    for text in spellings {
        assert_eq!(
            runs(&[text], &SeriesOptions::default()),
            [[0.5, 7., 0.25, 3., 0.75, 9., 0.1, 4.]],
            "{text:?}"
        );
    }
}

#[test]
fn runs_come_from_files_a_column_a_restart_or_a_gap() {
    let usual = SeriesOptions::default();
    let by_site = SeriesOptions { runs: vec!["site".into()], ..usual.clone() };
    let split = SeriesOptions { splits_at_gaps: true, ..usual.clone() };
    let cases: [(&[&str], _); 9] = [
        (&["Replicate,A,B\n1,5,1\n1,2,7\n2,8,3\n2,4,6\n"], &usual),
        (&["A,B\n5,1\n2,7\n,\n8,3\n4,6\n"], &split),
        (&["A,B\n5,1\n2,7\n", "b, A\n3,8\n6,4\n"], &usual),
        (&["Run,A,B\n1,5,1\n1,2,7\n2,8,3\n2,4,6\n"], &usual),
        (&["Site,t,A,B\neast,0,5,1\nwest,0,8,3\nEast,1,2,7\nwest,1,4,6\n"], &by_site),
        (&["step,A,B\n0,5,1\n1,2,7\n\n0,8,3\n1,4,6\n"], &usual),
        (
            &[
                "name,outcome,step,period,A,B\nx,cycle,0,2,5,1\nx,cycle,1,2,2,7\ny,undecided,0,,8,3\ny,undecided,1,,4,6\n",
            ],
            &usual,
        ),
        (&["A,B\n5,1\n2,7\nNA,2\n8,3\n4,6\n"], &split),
        (&["year,A,B\n2001,5,1\n2002,2,7\n2005,8,3\n2006,4,6\n"], &split),
    ];
    for (files, options) in cases {
        assert_eq!(runs(files, options), [[5., 1., 2., 7.], [8., 3., 4., 6.]], "{files:?}");
    }
}

#[test]
fn a_name_that_comes_back_begins_another_run() {
    let text = "replicate,A,B\n1,5,1\n1,2,7\n2,8,3\n2,4,6\n1,9,9\n1,3,2\n";
    assert_eq!(runs(&[text], &SeriesOptions::default()).len(), 3);
}

#[test]
fn a_variable_is_not_taken_for_the_time() {
    let names = |text, time| {
        read(&[text], &SeriesOptions { time, ..Default::default() })
            .unwrap()
            .series
            .names()
            .to_vec()
    };
    assert_eq!(
        names("T,Time spent\n19,3.5\n18,1.2\n20,8.1\n19,2\n17,3\n", TimeColumn::Recognised),
        ["T", "Time spent"]
    );
    assert_eq!(names("Age,B\n1,3\n2,1\n3,8\n4,2\n", TimeColumn::Absent), ["Age", "B"]);
    assert_eq!(names("0.5,3\n0.2,1\n", TimeColumn::Recognised), ["1", "2"]);
}

#[test]
fn faults_are_named_with_their_place() {
    let cases: [(&[&str], &[&str]); 16] = [
        (&["Pond,A\n1,5\n1,1\n1,4\n2,2\n2,7\n2,3\n"], &["\"Pond\" may name 2 runs"]),
        (&["@relation r\n@attribute A real\n@data\n1\n2,3\n"], &["row 5", "2 values for 1"]),
        (&["@relation r\n@attribute 'A real\n@data\n1\n"], &["row 2", "quote"]),
        (&["A,B\n1,2\n5,high\n3,4\n"], &["row 3, column 2", "\"high\""]),
        (&["A,B\n1,2\n5,\n3,4\n"], &["row 3, column 2", "\"B\" has no value"]),
        (&["A,B\n1,2\n5,6\n3"], &["row 4", "cut off"]),
        (&["A,B\n1,2\n5,6,7\n3,4\n"], &["row 3, column 3"]),
        (&["A,A\n1,2\n5,6\n"], &["two columns are named"]),
        (&["A,B\n1,<2\n5,<6\n"], &["row 2, column 2", "neither a number nor a date"]),
        (
            &["year,A\n2001,5\n2002,1\n2003,4\n2005,2\n"],
            &["row 5, column 1", "\"2005\" from \"2003\""],
        ),
        (&["date,A\n2024-01-01,5\n2024-01-02,1\n2024-01-02,4\n"], &["row 4", "also in row 3"]),
        (&["date,A\n2024-01-01,5\n2024-02-30,1\n2024-03-01,4\n"], &["row 3", "not a date"]),
        (&["date,A\n01/02/2024,5\n02/01/2024,1\n"], &["day-first or month-first"]),
        (&["Lake,A\nx,5\nx,1\nx,4\ny,2\ny,7\ny,3\n"], &["\"Lake\" may name 2 runs"]),
        (&["A,B\n1,2\n5,6\n", "A,C\n1,2\n5,6\n"], &["1.csv", "no variable \"B\", which 0.csv has"]),
        (&["A\n1\n5\n", "A,C\n1,2\n5,6\n"], &["1.csv", "\"C\" is not in 0.csv"]),
    ];
    for (files, parts) in cases {
        let message = read(files, &SeriesOptions::default())
            .map(|loaded| loaded.series)
            .expect_err(files[0])
            .to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}
