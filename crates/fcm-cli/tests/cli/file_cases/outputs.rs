use crate::{A_CAUSES_B, Folder};

const TABLE: &str = "day,count\n1,5\n2,7\n3,6\n4,9\n";
const FIT: &str = "fit d.csv --target y";
const FORECAST: &str = "forecast d.csv --horizon 1";
const STREAM: &str = "stream d.csv --target y";

fn prepared() -> Folder {
    let rows = (0..40).map(|at| format!("{}.5,{}.25\n", at * 7 % 11, at * 5 % 13));
    Folder::with(&[("d.csv", &format!("x,y\n{}", rows.collect::<String>())), ("m.csv", A_CAUSES_B)])
}

#[test]
fn a_model_is_not_saved_under_a_tables_name() {
    let folder = prepared();
    folder.put("x.csv", TABLE);
    for command in [FIT, FORECAST, STREAM] {
        for path in ["x.csv", "x.csv --force", "new.XLSX"] {
            folder.fails(2, &format!("{command} -o {path}"), &["end it in .json"]);
        }
    }
    assert_eq!(folder.read("x.csv"), TABLE);
}

#[test]
fn a_path_that_cannot_be_written_fails_before_the_data_is_read() {
    let folder = Folder::with(&[("d.csv", "")]);
    std::fs::create_dir(folder.path("folder.json")).unwrap();
    for command in [FIT, FORECAST, STREAM, "learn d.csv", "elicit d.csv"] {
        folder.fails(1, &format!("{command} -o none/m.json"), &["its folder does not exist"]);
        folder.fails(1, &format!("{command} -o folder.json"), &["this is a folder"]);
        folder.fails(1, &format!("{command} -o m.json --plot none/p.svg"), &["its folder"]);
    }
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn one_kind_replaces_another_only_by_force() {
    let folder = prepared();
    let commands = [FIT, FORECAST, STREAM, "aggregate m.csv"];
    for (first, second) in commands.into_iter().zip(commands.into_iter().cycle().skip(1)) {
        folder.ok(&format!("{first} -o out.json --force"));
        let saved = folder.read("out.json");
        folder.fails(1, &format!("{second} -o out.json"), &["this holds", "--force"]);
        assert_eq!(folder.read("out.json"), saved);
    }
}

#[test]
fn what_fcm_did_not_write_is_kept() {
    let folder = prepared();
    folder.ok(&format!("{STREAM} -o s.json"));
    for (command, name, text) in [
        ("convert m.csv", "counts.csv", TABLE),
        ("aggregate m.csv -o", "panel.csv", "map,from,to,weight\nP,A,B,1\nQ,A,B,0.5\n"),
        ("learn d.csv -o", "package.json", "{\"name\": \"site\"}"),
        ("explain s.json -o", "notes.txt", "Call the lab.\n"),
        ("simulate m.csv --plot", "table.svg", TABLE),
        ("report m.csv -o", "table.html", TABLE),
    ] {
        folder.put(name, text);
        folder.fails(1, &format!("{command} {name}"), &[name, "--force"]);
        assert_eq!(folder.read(name), text);
        folder.ok(&format!("{command} {name} --force"));
        assert_ne!(folder.read(name), text);
        folder.ok(&format!("{command} {name}"));
    }
}

#[test]
fn a_command_can_be_run_again() {
    let folder = prepared();
    folder.put("ranges.csv", "from,to,lower,upper\nA,B,0.2,0.4\n");
    folder.put("made-by-mktemp", "");
    let conversions = ["json", "tsv", "xlsx", "mmp", "graphml", "dot"];
    let commands = conversions.map(|extension| format!("convert m.csv o.{extension}"));
    for command in commands.into_iter().chain([
        "convert ranges.csv ranges.xlsx".into(),
        "convert m.csv edges.xlsx --edges".into(),
        format!("{FIT} -o made-by-mktemp --plot p.png"),
        format!("{FORECAST} -o f.json"),
    ]) {
        assert_eq!(folder.ok(&command).stdout, folder.ok(&command).stdout);
    }
}

#[test]
fn a_checkpoint_is_replaced_only_by_its_own_continuation() {
    let folder = prepared();
    folder.put("more.csv", "x,y\n1.25,2.5\n3.75,1.5\n");
    folder.ok(&format!("{STREAM} -o a.json"));
    folder.ok(&format!("{STREAM} -o b.json"));
    let saved = folder.read("a.json");
    folder.fails(1, &format!("{STREAM} -o a.json"), &["--resume", "--force"]);
    folder.fails(1, "stream more.csv --resume b.json -o a.json", &["--force"]);
    assert_eq!(folder.read("a.json"), saved);
    folder.ok("stream more.csv --resume a.json -o ./a.json");
    assert_ne!(folder.read("a.json"), saved);
}

#[cfg(unix)]
#[test]
fn standard_output_is_written_where_it_stands() {
    let folder = prepared();
    std::os::unix::fs::symlink("/dev/stdout", folder.path("link")).unwrap();
    for name in ["/dev/stdout", "/dev/fd/1", "link"] {
        folder.put("log", "kept\n");
        let log = std::fs::File::options().append(true).open(folder.path("log")).unwrap();
        let mut command = folder.command(&format!("convert m.csv {name} --to csv --lambda 2"));
        assert!(command.stdout(log).output().unwrap().status.success());
        assert_eq!(folder.read("log"), format!("kept\n{A_CAUSES_B}"));
    }
    folder.put("log", "kept\n");
    let log = std::fs::File::options().append(true).open(folder.path("log")).unwrap();
    folder.command(&format!("{FIT} -q -o /dev/stderr")).stderr(log).output().unwrap();
    assert!(folder.read("log").starts_with("kept\n{"));
}

#[cfg(unix)]
#[test]
fn links_are_written_through() {
    use std::os::unix::fs::symlink;
    let folder = prepared();
    std::fs::create_dir(folder.path("sub")).unwrap();
    symlink("../new.csv", folder.path("sub/inner.csv")).unwrap();
    symlink("sub/inner.csv", folder.path("link.csv")).unwrap();
    folder.ok("convert m.csv link.csv");
    assert!(folder.path("link.csv").is_symlink());
    assert_eq!(folder.read("new.csv"), A_CAUSES_B);

    std::fs::hard_link(folder.path("new.csv"), folder.path("twin.csv")).unwrap();
    folder.ok("convert m.csv new.csv --edges");
    assert_eq!(folder.read("twin.csv"), "from,to,weight\nA,B,1\n");

    symlink("loop.csv", folder.path("loop.csv")).unwrap();
    folder.fails(1, "convert m.csv loop.csv", &["circle"]);
}
