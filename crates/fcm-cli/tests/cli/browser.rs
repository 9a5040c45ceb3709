//! Opens reports in Chromium.

use std::fs;
use std::process::Command;

use crate::Folder;
use crate::public_maps::{fetched, quoted, reference};

/// The page's DOM, and the browser's log.
fn open(folder: &Folder, name: &str) -> [String; 2] {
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
            "--dump-dom",
        ])
        .arg(format!("--user-data-dir={}", folder.path("profile").display()))
        .arg(folder.path(name))
        .output()
        .expect("chromium is installed");
    [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

#[test]
#[ignore = "needs chromium, `cargo xtask fetch` and FCM_REFERENCE_DIR"]
fn reports_have_no_overlap_nothing_cut_off_and_no_console_error() {
    let folder = Folder::with(&[]);
    folder.ok("example village");
    let inputs = [
        "village.csv --clamp 'Fertiliser use=0' --clamp Fishing=1".to_owned(),
        quoted(&fetched("mmp/kattegat.mmp")) + " --clamp '#3=1'",
        quoted(&fetched("matrices/pyfcm_13_participants.xlsx")) + " --clamp 'Concept 2=1'",
        quoted(&reference("data/maps/fcmconfr/large_conventional")) + " --clamp A:Guidance.docs=1",
    ];
    for input in inputs {
        folder.ok(&format!("report {input} -o report.html"));
        let ([dom, log], page) = (open(&folder, "report.html"), folder.read("report.html"));
        assert!(dom.contains("SHA-256") && !log.contains(":CONSOLE"), "{input}: {log}");
        let script = format!("<script>{}</script></body>", include_str!("inspect.js"));
        fs::write(
            folder.path("probe.html"),
            page.replace("default-src 'none'", "default-src 'unsafe-inline'")
                .replace("</body>", &script),
        )
        .unwrap();
        let [dom, log] = open(&folder, "probe.html");
        let found = dom.split("<body>").nth(1).unwrap_or_default();
        assert!(
            found.starts_with("Faults: []"),
            "{input}: {}\n{log}",
            found.chars().take(1000).collect::<String>()
        );
    }
}
