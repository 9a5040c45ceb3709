use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use super::*;

/// The SHA-256 of "abc", from FIPS 180-2.
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// An entry for "abc" at a loopback server that gives one reply.
fn served(status: &'static str, length: usize, body: &'static str) -> Entry {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/abc.txt", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
    });
    entry(url)
}

fn entry(url: String) -> Entry {
    let (licence, credit) = Default::default();
    Entry {
        path: "a/abc.txt".into(),
        url,
        sha256: ABC.into(),
        mirror_sha256: None,
        licence,
        credit,
    }
}

#[test]
fn a_file_is_downloaded_once_and_a_damaged_copy_replaced() {
    let (cache, web) = (tempfile::tempdir().unwrap(), Source::web(None));
    let (entry, target) = (served("200 OK", 3, "abc"), cache.path().join("a/abc.txt"));
    assert!(fetch(&entry, &web, cache.path()).unwrap());
    assert!(!fetch(&entry, &web, cache.path()).unwrap());

    fs::write(&target, "ab").unwrap();
    assert!(fetch(&served("200 OK", 3, "abc"), &web, cache.path()).unwrap());
    assert_eq!(fs::read(target).unwrap(), b"abc");
    assert_eq!(fs::read_dir(cache.path().join("a")).unwrap().count(), 1);
}

#[test]
fn a_failed_download_leaves_nothing() {
    let cache = tempfile::tempdir().unwrap();
    let failures = [
        (served("200 OK", 3, "abd"), "SHA-256"),
        (served("200 OK", 3, "ab"), "cannot download"),
        (served("404 Not Found", 0, ""), "404"),
    ];
    for (entry, cause) in failures {
        let error = fetch(&entry, &Source::web(None), cache.path()).unwrap_err();
        assert!(format!("{error:#}").contains(cause), "{error:#}");
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
    }
}

#[test]
fn a_mirror_is_verified_too() {
    let (cache, mirror) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::create_dir(mirror.path().join("a")).unwrap();
    fs::write(mirror.path().join("a/abc.txt"), "abc").unwrap();
    let source = Source::Mirror(mirror.path().into());
    let mut entry = Entry { sha256: "0".repeat(64), ..entry(String::new()) };
    assert!(fetch(&entry, &source, cache.path()).is_err());
    entry.mirror_sha256 = Some(ABC.into());
    assert!(fetch(&entry, &source, cache.path()).unwrap());
}

#[test]
fn every_entry_is_pinned_and_credited() {
    let is_hex =
        |text: &str, length| text.len() == length && text.bytes().all(|b| b.is_ascii_hexdigit());
    for entry in manifest().unwrap().file {
        assert!(
            entry.url.starts_with("https://") && entry.url.split('/').any(|part| is_hex(part, 40))
        );
        assert!(is_hex(&entry.sha256, 64));
        assert!(!entry.licence.is_empty() && !entry.credit.is_empty());
        assert!(!entry.path.starts_with('/') && !entry.path.contains(".."));
    }
}
