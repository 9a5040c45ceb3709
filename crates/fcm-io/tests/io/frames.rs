use fcm_io::{FrameReader, Input};

/// The columns' names, and the number of rows.
fn shape(text: &str) -> (String, usize) {
    let reader = FrameReader::open(Input::from_bytes("a.csv", text.to_owned()), None).unwrap();
    (reader.names().join(","), reader.read().unwrap().frame.rows())
}

#[test]
fn no_row_of_data_passes_for_a_header_title_or_footer() {
    for (text, names, rows) in [
        ("z,city,k\n1,a,u\n,b,v\n", "z,city,k", 2),
        (",b,v\n1,a,u\n2,a,u\n", "1,2,3", 3),
        ("red,S,yes\nblue,S,no\nred,M,no\nblue,M,yes\n", "1,2,3", 4),
        ("colour,size\nred,S\ncolour,size\nblue,M\n", "colour,size", 3),
        ("Exported,2024\nsite,fish\na,1\nb,2\nc,4\nSource: a survey\n", "site,fish", 3),
    ] {
        assert_eq!(shape(text), (names.to_owned(), rows), "{text}");
    }
}

#[test]
fn a_point_among_semicolons_may_separate_thousands() {
    let input = Input::from_bytes("a.csv", "a;b\n1.725;3\n980;4\n");
    let error = FrameReader::open(input, None).unwrap().read().unwrap_err();
    assert!(error.to_string().contains("thousands separator"));
    assert_eq!(shape("a;b\n1.725;3\n0.5;4\n").1, 2);
}

#[test]
fn a_stream_from_a_file_knows_how_far_it_is() {
    let text = format!("x,y\n{}", "1.5,2\n".repeat(4000));
    let mut reader =
        fcm_io::StreamReader::open(fcm_io::Input::from_bytes("s.csv", text), None).unwrap();
    for row in 0..4000 {
        assert!((reader.share_given().unwrap() - f64::from(row) / 4000.0).abs() < 0.01, "{row}");
        reader.next(std::time::Duration::MAX).unwrap();
    }
}
