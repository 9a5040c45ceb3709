use std::fs;

use fcm_io::{ensure_not_input, replace_file};

#[test]
fn a_file_is_replaced_and_nothing_else_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.csv");
    for text in ["a long first version", "short"] {
        replace_file(&path, text.as_bytes()).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    let error = replace_file(&folder.path().join("no/map.csv"), b"").unwrap_err().to_string();
    assert!(error.contains("map.csv") && !error.contains(".fcm-"), "{error}");
}

#[test]
fn an_input_is_known_under_another_name() {
    let folder = tempfile::tempdir().unwrap();
    let [input, link, other] = ["in", "link", "other"].map(|name| folder.path().join(name));
    fs::write(&input, "x").unwrap();
    fs::hard_link(&input, &link).unwrap();
    assert!(ensure_not_input(&link, [&*other, &*input]).is_err());
    assert!(ensure_not_input(&other, [&*input]).is_ok());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["target", "link"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    replace_file(&link, b"new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&target, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(replace_file(&target, b"newer").is_err());
    assert_eq!(fs::read(&target).unwrap(), b"new");
}
