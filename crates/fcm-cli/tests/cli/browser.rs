//! Opens reports in Chromium.

use std::fs;
use std::process::Command;

use crate::Folder;
use crate::public_maps::{fetched, quoted, reference};

/// The page's DOM, and the browser's log.
fn open(folder: &Folder, name: &str, action: &str) -> [String; 2] {
    let output = Command::new("chromium")
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--no-first-run",
            "--disable-background-networking",
        ])
        .args([
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--window-size=1280,900",
            "--enable-logging=stderr",
            action,
        ])
        .arg(format!("--user-data-dir={}", folder.path("profile").display()))
        .arg(folder.path(name))
        .current_dir(folder.path(""))
        .output()
        .expect("chromium is installed");
    [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

#[test]
#[ignore = "needs chromium, `cargo xtask fetch` and FCM_REFERENCE_DIR"]
fn reports_have_no_overlap_nothing_cut_off_or_small_few_pages_and_no_console_error() {
    let folder = Folder::with(&[]);
    folder.ok("example village");
    folder.ok("example village-people");
    // Three clamps that are each on or off make seven scenarios.
    let combined =
        |concepts: [&str; 3]| concepts.map(|concept| format!(" --combine '{concept}=1'")).concat();
    let inputs = [
        "village.csv --people village-people.csv --by trade".to_owned()
            + &combined(["Fertiliser use", "Fishing", "Wetlands"]),
        quoted(&fetched("mmp/kattegat.mmp")) + &combined(["#3", "MPAs", "Shipping"]),
        quoted(&fetched("matrices/pyfcm_13_participants.xlsx"))
            + &combined(["Concept 2", "Concept 3", "Concept 12"]),
        quoted(&reference("data/maps/fcmconfr/large_conventional"))
            + &combined(["A:Guidance.docs", "A:Consensus", "A:Regulation"]),
    ];
    for input in inputs {
        folder.ok(&format!("report {input} -o report.html"));
        let ([dom, log], page) =
            (open(&folder, "report.html", "--dump-dom"), folder.read("report.html"));
        assert!(dom.contains("SHA-256") && !log.contains(":CONSOLE"), "{input}: {log}");
        open(&folder, "report.html", "--print-to-pdf=report.pdf");
        let pages = String::from_utf8_lossy(&fs::read(folder.path("report.pdf")).unwrap())
            .matches("/Type /Page\n")
            .count();
        assert!((3..=10).contains(&pages), "{input}: {pages} pages");
        let script = format!("<script>{}</script></body>", include_str!("inspect.js"));
        fs::write(
            folder.path("probe.html"),
            page.replace("default-src 'none'", "default-src 'unsafe-inline'")
                .replace("</body>", &script),
        )
        .unwrap();
        let [dom, log] = open(&folder, "probe.html", "--dump-dom");
        let found = dom.split("<body>").nth(1).unwrap_or_default();
        assert!(
            found.starts_with("Faults: []"),
            "{input}: {}\n{log}",
            found.chars().take(1000).collect::<String>()
        );
    }
}
