//! What reports and figures show, and what they keep to themselves.

use std::fs;

use serde_json::json;

use crate::Folder;

/// Everyone's weights on jobs and on health. The last disagrees alone.
const PEOPLE: [(&str, f64, f64); 6] = [
    ("Ada", 0.5, 0.2),
    ("Ben", 0.6, 0.3),
    ("Cal", 0.7, 0.1),
    ("Dee", 0.8, 0.2),
    ("Eli", 0.4, 0.3),
    ("Fay", -0.2, -0.9),
];

fn report(folder: &Folder, arguments: &str) -> String {
    folder.ok(&format!("report {arguments} -o r.html"));
    folder.read("r.html")
}

/// A table's row, as the page has it.
fn row(label: &str, numbers: &[&str]) -> String {
    let cells: String =
        numbers.iter().map(|number| format!("<td class=\"number\">{number}</td>")).collect();
    format!("<tr><td>{label}</td>{cells}</tr>")
}

#[test]
fn a_report_names_nobody_and_shows_no_one_s_weight_unless_asked() {
    let folder = Folder::with(&[]);
    fs::create_dir(folder.path("maps")).unwrap();
    for (name, jobs, health) in PEOPLE {
        let text = format!("from,to,weight,notes\nMine,Jobs,{jobs},x\nMine,Health,{health},y\n");
        fs::write(folder.path(&format!("maps/{name} Example.csv")), text).unwrap();
    }
    let flags = "maps --clamp Mine=1 --weight 'Fay Example=2'";
    let (anonymous, named) = (report(&folder, flags), report(&folder, &format!("{flags} --names")));
    for private in ["Example", "-0.90", "Similarity to the others", "Cluster 2"] {
        assert!(named.contains(private) && !anonymous.contains(private), "{private}");
    }
    folder.ok("aggregate maps --weight 'Fay Example=2' -o all.json");
    assert!(!folder.read("all.json").contains("Example"));
}

#[test]
fn a_report_describes_no_group_of_fewer_than_three() {
    let page = |sizes: &[usize], flags: &str| {
        let groups = ["Growers", "Traders", "Officials", "Clergy"]
            .iter()
            .zip(sizes)
            .flat_map(|(name, &size)| vec![name; size]);
        let rows = groups
            .enumerate()
            .map(|(at, group)| format!("P{at},{group},Rain,Crop,0.{}\n", at + 11));
        report(
            &Folder::with(&[(
                "m.csv",
                &("map,sector,from,to,weight\n".to_owned() + &rows.collect::<String>()),
            )]),
            &format!("m.csv --by sector {flags}"),
        )
    };
    // With the growers and the traders known, the combined map would give the official away.
    let joined = page(&[4, 3, 1], "");
    assert!(
        joined.contains("Traders and others")
            && joined.contains(&row("People", &["4", "4", ""]))
            && !joined.contains("Officials")
    );
    assert!(page(&[3, 3, 2, 1], "").contains(&row("People", &["3", "3", "3", ""])));
    let withheld = page(&[3, 2], "");
    assert!(
        withheld.contains("not compared")
            && !withheld.contains("Growers")
            && !withheld.contains("Traders")
    );
    assert!(page(&[4, 3, 1], "--names").contains(&row("People", &["4", "3", "1", ""])));
}

#[test]
fn whoever_never_mentioned_a_concept_is_counted_apart() {
    let list = "map,from,to,weight\nP1,Theft,Harvest,-0.6\nP1,Rain,Harvest,0.5\nP2,Theft,Harvest,-0.4\n\
                P2,Rain,Harvest,0.5\nP3,Rain,Harvest,0.7\nP4,Rain,Harvest,0.3\nP5,Rain,Harvest,0.6\n";
    // A row without an effect lists a concept, as a matrix with everyone's concepts does.
    for text in [list.to_owned(), format!("{list}P3,Theft,,\nP4,Theft,,\n")] {
        let page = report(&Folder::with(&[("m.csv", &text)]), "m.csv --clamp Theft=1");
        assert!(
            page.contains("Not in their map")
                && page.contains(&row("Harvest", &["0", "2", "0", "3"]))
        );
    }
}

#[test]
fn a_small_panel_gets_no_interval_and_no_verdict() {
    let folder =
        Folder::with(&[("m.csv", "map,from,to,weight\nAnn,Rain,Crop,0.8\nBen,Rain,Crop,0.6\n")]);
    let run = &folder.json("uncertainty m.csv --clamp Rain=1 --plot u.svg")["runs"][0];
    assert!(
        run["low"][1].is_null()
            && run["high"][1].is_null()
            && run["change"][1].as_f64().unwrap() > 0.06
    );
    let (text, page) = (
        folder.ok("uncertainty m.csv --clamp Rain=1").stdout,
        report(&folder, "m.csv --clamp Rain=1"),
    );
    assert!(
        text.contains("no verdict")
            && !text.contains("rises")
            && !page.contains("Rising")
            && !page.contains("rises")
    );
    folder.ok("example village");
    assert_eq!(
        folder.json("uncertainty village.csv --clamp Fishing=1 --weight 'Guide 1=9'")["runs"][0]["has_interval"],
        false
    );
}

#[test]
fn the_threshold_holds_in_the_file_the_drawing_and_the_counts() {
    let folder = Folder::with(&[(
        "m.csv",
        "map,from,to,weight\nP1,Rain,Harvest,0.8\nP1,Moon,Harvest,0.1\nP2,Rain,Harvest,0.6\n",
    )]);
    assert!(
        folder
            .ok("aggregate m.csv --weight-threshold 0.2 -o o.csv --plot o.svg")
            .stdout
            .contains(", 1 edge,")
    );
    assert_eq!(folder.json("describe o.csv")["structure"]["edges"], 1);
    let page = report(&folder, "m.csv --weight-threshold 0.2 --names");
    assert!(page.contains("3 concepts and 1 edge.") && page.contains("1 fell below the threshold"));
    assert_eq!(
        [page, folder.read("o.svg")].map(|drawn| drawn.matches("class=\"link").count()),
        [1, 1]
    );
}

#[test]
fn an_edge_that_cancels_out_is_accounted_for() {
    let folder = Folder::with(&[(
        "m.csv",
        "map,from,to,weight\nP1,Rain,Crop,0.5\nP2,Rain,Crop,-0.5\nP1,Sun,Crop,0.4\nP2,Sun,Crop,0.4\n",
    )]);
    assert!(
        folder
            .ok("describe m.csv")
            .stdout
            .contains("drew 2 different edges. The combined map has 1, since 1 cancelled out.")
    );
}

#[test]
fn concepts_that_the_median_leaves_loose_can_be_dropped() {
    let text = "map,from,to,weight\nP1,Rain,Harvest,0.8\nP1,Moon,Harvest,0.4\nP2,Rain,Harvest,0.6\n\
                P2,Tide,Harvest,0.2\nP3,Rain,Harvest,0.4\nP3,Luck,Harvest,0.9\n";
    let folder = Folder::with(&[("m.csv", text)]);
    let found = folder.json("describe m.csv --average median --drop-isolated --plot m.svg");
    assert_eq!(
        json!([found["concepts"], found["structure"]["density"]]),
        json!([["Rain", "Harvest"], 0.25])
    );
    assert!(!folder.read("m.svg").contains("Moon"));
}

#[test]
fn a_chart_has_no_rows_of_zeros_unless_they_are_chosen() {
    let folder = Folder::with(&[(
        "m.csv",
        "from,to,weight\nRain,Harvest,0.5\nMoon,Tide,0.3\nLuck,Mood,0.3\n",
    )]);
    let rows = |flags: &str| {
        folder.ok(&format!("simulate m.csv --clamp Rain=1 --plot c.svg {flags}"));
        ["Harvest", "Tide", "Mood", "Ours"]
            .map(|name| folder.read("c.svg").contains(&format!(">{name}<")))
    };
    assert_eq!(
        [rows(""), rows("--show tide --title Ours")],
        [[true, false, false, false], [false, true, false, true]]
    );
    folder.fails(1, "simulate m.csv --clamp Rain=1 --plot c.svg --show Tides", &["--show", "Tide"]);
}

#[test]
fn a_large_map_shows_what_most_people_drew_and_says_what_it_leaves_out() {
    let rows = (0..90).map(|at| format!("P{},Topic {at},Topic {},0.9\n", at % 9, (at + 1) % 90));
    let shared = (0..9).map(|at| format!("P{at},Rain,Crop,0.3\n"));
    let folder = Folder::with(&[(
        "m.csv",
        &("map,from,to,weight\n".to_owned() + &rows.chain(shared).collect::<String>()),
    )]);
    let drawn = |flags: &str| {
        folder.ok(&format!("describe m.csv --absent skip --plot m.svg {flags}"));
        let svg = folder.read("m.svg");
        (svg.matches("class=\"node").count(), svg)
    };
    let (boxes, svg) = drawn("");
    assert!(
        boxes <= 36
            && svg.contains(">Rain<")
            && svg.contains(&format!("leaves out {} of 92 concepts", 92 - boxes))
    );
    assert_eq!(drawn("--show-all").0, 92);
    let (boxes, svg) = drawn("--show Rain --show Crop --show-weights");
    assert!(boxes == 2 && svg.contains(">+0.30<"));
}

#[test]
fn a_written_mmp_has_a_layout_and_keeps_groups_whose_colours_are_drawn() {
    let chain: String = (0..12).map(|at| format!("C{at},C{},0.5\n", (at + 5) % 13)).collect();
    let folder = Folder::with(&[("m.csv", &format!("from,to,weight\n{chain}"))]);
    folder.ok("convert m.csv m.mmp");
    let file =
        fcm_io::read_map(fcm_io::Input::open(&folder.path("m.mmp")).unwrap(), &Default::default())
            .unwrap()
            .file;
    let apart = |(a, b): (usize, usize)| {
        let [[x, y], [other_x, other_y]] =
            [a, b].map(|at| file.details.concepts[&at].position.unwrap());
        (x - other_x).hypot(y - other_y)
    };
    let linked = file.map.lags()[0].pairs().into_iter().map(apart).sum::<f64>() / 12.0;
    let any = (0..169).map(|at| apart((at / 13, at % 13))).sum::<f64>() / 156.0;
    assert!(linked < 0.6 * any, "{linked} and {any}");

    let named = "<groupNames>\n<groupName index=\"2\">Weather</groupName>";
    let sorted = folder
        .read("m.mmp")
        .replacen("<group><![CDATA[0", "<group><![CDATA[2", 1)
        .replace("<groupNames>", named);
    fs::write(folder.path("m.mmp"), sorted).unwrap();
    folder.ok("aggregate m.mmp -o all.json");
    folder.ok("describe all.json --plot m.svg");
    assert!(
        folder.read("m.svg").contains(">Weather<")
            && folder.read("m.svg").matches("#cde8d6").count() == 2
    );
    for _ in 0..2 {
        folder.ok("describe all.json --plot m.pdf");
    }
    assert!(fs::read(folder.path("m.pdf")).unwrap().starts_with(b"%PDF"));
    fs::write(folder.path("paper.pdf"), "%PDF-1.7 A paper").unwrap();
    folder.fails(1, "describe all.json --plot paper.pdf", &["--force"]);
}

/// Ten growers, three traders and a mayor, who alone draws one edge.
fn town() -> Folder {
    let groups = [&["Growers"; 10][..], &["Traders"; 3], &["Mayor"]].concat();
    let rows: String = groups
        .iter()
        .enumerate()
        .map(|(at, group)| format!("Zq{at},{group},Rain,Crop,0.{}\n", at + 11))
        .collect();
    Folder::with(&[(
        "m.csv",
        &format!("map,sector,from,to,weight\n{rows}Zq13,Mayor,Graft,Crop,-0.83\n"),
    )])
}

#[test]
fn no_choice_of_groups_gives_a_small_one_away() {
    let folder = town();
    for flags in ["--only Mayor", "--equal-groups"] {
        folder.fails(
            1,
            &format!("report m.csv --by sector {flags} -o r.html"),
            &["\"Mayor\"", "--names"],
        );
        report(&folder, &format!("m.csv --by sector {flags} --names"));
    }
    assert!(
        report(&folder, "m.csv --by sector --only Traders")
            .contains("Only these groups count: Traders.")
    );
    assert!(!report(&folder, "m.csv --sheet Zq13").contains("Zq"));
    let page = report(&folder, "m.csv --by sector --absent skip --clamp Graft=1");
    let groups =
        page.split("<h2").find(|section| section.contains(">How the groups differ</h2>")).unwrap();
    assert!(
        groups.contains("Rain → Crop")
            && !groups.contains("Graft →")
            && !groups.contains("Graft = 1")
    );
}

#[test]
fn a_report_s_title_is_no_person_s_folder() {
    let folder = Folder::with(&[]);
    for (name, jobs, _) in PEOPLE {
        fs::create_dir_all(folder.path(&format!("study/{name}"))).unwrap();
        fs::write(
            folder.path(&format!("study/{name}/{jobs}.csv")),
            format!("from,to,weight\nMine,Jobs,{jobs}\n"),
        )
        .unwrap();
    }
    let page = report(
        &folder,
        &PEOPLE.map(|(name, jobs, _)| format!("study/{name}/{jobs}.csv")).join(" "),
    );
    assert!(page.contains("<h1>Fuzzy cognitive map: study</h1>") && !page.contains("Ada"));
}

#[test]
fn a_letter_that_no_font_has_is_pointed_out() {
    let folder = Folder::with(&[
        ("m.csv", "from,to,weight\nPluie d'été,\u{10fffd},0.5\n"),
        ("n.csv", "from,to,weight\nÉté,Дождь,0.5\n"),
    ]);
    assert!(folder.ok("describe m.csv --plot m.pdf").stderr.contains("no font here"));
    assert_eq!(folder.ok("describe n.csv --plot n.png").stderr, "");
}
