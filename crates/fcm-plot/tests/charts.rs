//! Charts are well-formed, to scale, and keep text as text.

use fcm_plot::{Bar, BarChart, Caption, Mark, Panel, Vertical, XyChart, XySeries};
use roxmltree::Document;

const HOSTILE: &str = "<script>a && b</script>\u{0}";

fn bars(items: Vec<Bar>) -> String {
    let caption = Caption { title: HOSTILE.into(), notes: vec![HOSTILE.into()] };
    let labels = vec![HOSTILE.to_owned(); items.len()];
    BarChart { caption, labels, panels: vec![Panel::new(HOSTILE, HOSTILE, items)] }.to_svg()
}

fn xy(caption: Caption, panels: Vec<Panel<XySeries>>) -> String {
    XyChart {
        caption,
        x_label: HOSTILE.into(),
        vertical: Vertical::Shared,
        abreast: 3,
        labels: vec![HOSTILE.into()],
        panels,
    }
    .to_svg()
}

fn lines(values: Vec<f64>) -> String {
    let series =
        [Mark::Line, Mark::Dots, Mark::Area, Mark::Cells { size: [1.0; 2], shades: vec![0.5; 2] }]
            .map(|mark| XySeries { mark, ..XySeries::steps(values.clone()) });
    xy(Caption::default(), vec![Panel::new(HOSTILE, "", series.into())])
}

#[test]
fn names_stay_text() {
    for svg in [bars(vec![Bar::Remark(HOSTILE.into())]), lines(vec![0.0, 1.0])] {
        let document = Document::parse(&svg).unwrap();
        assert!(!document.descendants().any(|node| node.has_tag_name("script")));
        assert!(document.descendants().any(|node| node.text() == Some("<script>a && b</script> ")));
    }
}

#[test]
fn bars_are_to_scale_and_meet_at_zero() {
    let svg = bars(vec![Bar::Value(0.3), Bar::Value(-0.1)]);
    let document = Document::parse(&svg).unwrap();
    let [rise, fall] = ["#0072b2", "#d55e00"].map(|colour| {
        let bar =
            document.descendants().find(|node| node.attribute("fill") == Some(colour)).unwrap();
        ["x", "width"].map(|name| bar.attribute(name).unwrap().parse::<f64>().unwrap())
    });
    assert!((rise[1] / fall[1] - 3.0).abs() < 0.01);
    assert!((fall[0] + fall[1] - rise[0]).abs() < 0.2);
}

#[test]
fn odd_values_give_finite_pictures() {
    let cases = [vec![], vec![0.0], vec![5.0, 5.0], vec![f64::NAN, 1e-320], vec![-1e308, 1e308]];
    for values in cases {
        for svg in [bars(values.iter().copied().map(Bar::Value).collect()), lines(values)] {
            Document::parse(&svg).unwrap();
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        }
    }
}

#[cfg(feature = "png")]
#[test]
fn a_png_shows_its_text() {
    let png = |title: &str| {
        let caption = Caption { title: title.into(), notes: vec![] };
        fcm_plot::to_png(&xy(caption, vec![])).unwrap()
    };
    assert!(png("").starts_with(b"\x89PNG"));
    assert_ne!(png(""), png("Fish"));
}

#[cfg(feature = "pdf")]
#[test]
fn a_pdf_has_its_font() {
    let pdf = fcm_plot::to_pdf(&bars(vec![Bar::Value(0.3)])).unwrap();
    assert!(pdf.starts_with(b"%PDF") && String::from_utf8_lossy(&pdf).contains("DejaVuSans"));
}

#[test]
fn values_stand_in_one_column_whatever_their_ranges() {
    let ranged = |value, low, high| Bar::Ranged { value, low, high };
    let svg = bars(vec![ranged(0.31, 0.1, 0.9), ranged(-0.27, -0.5, 0.0)]);
    let document = Document::parse(&svg).unwrap();
    let x = |label| {
        document.descendants().find(|node| node.text() == Some(label)).unwrap().attribute("x")
    };
    assert!(x("0.31").is_some() && x("0.31") == x("−0.27"));
}

#[test]
fn a_grid_has_every_panel_within_a_page_s_width_and_brackets_what_is_unsure() {
    let items = vec![Bar::Ranged { value: 0.31, low: -0.1, high: 0.9 }, Bar::Value(-0.27)];
    let panels = (0..20).map(|at| Panel::new(format!("<b>{at}"), "", items.clone())).collect();
    let svg = BarChart { caption: Caption::default(), labels: vec![HOSTILE.into(); 2], panels }
        .to_compact_svg();
    let width =
        Document::parse(&svg).unwrap().root_element().attribute("width").unwrap().parse::<f64>();
    assert!(width.unwrap() <= 790.0 && svg.contains("&lt;b&gt;19<"));
    assert_eq!([">(0.31)<", ">−0.27<"].map(|cell| svg.matches(cell).count()), [20, 20]);
}

#[test]
fn a_panels_title_is_not_cut_to_fit_three_panels_on_a_page() {
    let title = |row| format!("Row {row}: Bloom is yes with 0.93");
    let panels = (1..=3).map(|row| Panel::new(title(row), "", vec![Bar::Value(0.5)])).collect();
    let labels = vec!["Phosphorus in the inflow".into()];
    let chart = BarChart { caption: Caption::default(), labels, panels };
    assert!(chart.to_svg().contains(&title(3)));
    assert!(!chart.to_compact_svg().contains('…'));
}
