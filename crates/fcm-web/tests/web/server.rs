use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use fcm_io::{ReadOptions, WeightRange, checksum, replace_file};
use fcm_web::page::FILES;
use fcm_web::server::{GivenFile, Server};
use fcm_web::{MAX_MESSAGE_BYTES, Reading};
use serde_json::{Value, json};

use crate::FISHERY;

struct Client {
    host: String,
    token: String,
}

fn given(path: &Path, reading: Reading) -> Option<GivenFile> {
    Some(GivenFile { path: path.into(), reading, write: replace_file })
}

impl Client {
    fn of(file: Option<GivenFile>) -> Self {
        let server = Server::bind(file, Vec::new(), Some(0)).unwrap();
        let address = server.address();
        std::thread::spawn(|| server.run());
        let parts: Vec<_> = address.split('/').collect();
        Self { host: parts[2].into(), token: parts[3].into() }
    }

    /// The status, the headers and the body.
    fn exchange(&self, request: &str) -> (u16, String, String) {
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), String::new());
        stream
            .write_all(request.replacen("\r\n", "\r\nConnection: close\r\n", 1).as_bytes())
            .unwrap();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.into(), body.into())
    }

    fn send(&self, method: &str, path: &str, headers: &str, body: &str) -> (u16, String) {
        let (Self { host, token }, length) = (self, body.len());
        let (status, _, body) = self.exchange(&format!(
            "{method} /{token}/{path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n{headers}\r\n{body}"
        ));
        (status, body)
    }

    fn content(&self) -> Value {
        serde_json::from_str::<Value>(&self.send("GET", "host", "", "").1).unwrap()["given"]["content"].take()
    }

    fn save(&self, expected: &str, text: &str) -> (u16, String) {
        self.send("PUT", "file", &format!("If-Match: {expected}\r\n"), text)
    }
}

#[test]
fn only_its_own_page_with_the_token_is_answered() {
    let client = Client::of(None);
    let Client { host, token } = &client;
    assert!(
        host.starts_with("127.0.0.1:") && token.len() == 32 && *token != Client::of(None).token
    );
    let get = |path: &str, headers: &str| {
        client.exchange(&format!("GET {path} HTTP/1.1\r\n{headers}\r\n\r\n"))
    };
    let (page, ours) = (format!("/{token}/"), format!("Host: {host}"));
    let (status, head, _) = get(&page, &format!("{ours}\r\nOrigin: http://{host}"));
    assert!(
        status == 200 && head.contains("default-src 'none'") && !head.contains("access-control")
    );
    for path in
        ["/", "/main.js", "//host", &format!("/{}/", &token[1..]), &format!("/{token}0/host")]
    {
        let (status, _, body) = get(path, &ours);
        assert!(status == 403 && !body.contains(token), "{path}");
    }
    let others = [
        host.replace("127.0.0.1", "Host: rebound.example"),
        "Host: 127.0.0.1".into(),
        format!("{ours}\r\nOrigin: http://other.example"),
        format!("{ours}\r\nOrigin: http://127.0.0.1:1"),
        format!("{ours}\r\nOrigin: null"),
    ];
    others.iter().for_each(|headers| assert_eq!(get(&page, headers).0, 403, "{headers}"));
    for path in ["../Cargo.toml", "..%2FCargo.toml", "types.js", "file/other"] {
        assert_eq!(client.send("GET", path, "", "").0, 404, "{path}");
    }
    assert_eq!(client.save("", "text").0, 404);
    let long = format!("Content-Length: {}", MAX_MESSAGE_BYTES + 1);
    assert_eq!(
        client.exchange(&format!("POST {page}editors/a HTTP/1.1\r\n{ours}\r\n{long}\r\n\r\n")).0,
        413
    );
}

#[test]
fn each_page_has_its_own_editor_and_old_ones_go() {
    let client = Client::of(None);
    let is_open = |name: &str, message: Value| {
        client
            .send("POST", &format!("editors/{name}"), "", &message.to_string())
            .1
            .starts_with(r#"{"ok""#)
    };
    assert!(is_open("a", json!({"type": "restore", "snapshot": {}})));
    assert!(!is_open("b", json!({"type": "undo"})) && is_open("a", json!({"type": "undo"})));
    (0..100).for_each(|name| _ = is_open(&name.to_string(), json!({"type": "undo"})));
    assert!(!is_open("a", json!({"type": "undo"})));
}

#[test]
fn saving_replaces_only_the_file_that_was_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new.csv");
    let client = Client::of(given(&path, Reading::default()));
    assert_eq!(client.content()["checksum"], "");
    assert_eq!(client.save("", FISHERY), (200, checksum(FISHERY.as_bytes())));
    fs::write(&path, "theirs").unwrap();
    for stale in ["", &checksum(FISHERY.as_bytes())] {
        assert_eq!(client.save(stale, "ours"), (412, checksum(b"theirs")));
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
    assert_eq!(client.save(&checksum(b"theirs"), "ours").0, 200);
    assert_eq!(
        (fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        ("ours".into(), 1)
    );
}

#[test]
fn a_file_that_flags_reinterpret_is_never_written() {
    let folder = tempfile::tempdir().unwrap();
    let (path, plain) = (folder.path().join("map.csv"), ReadOptions::default);
    let cases = [
        (FISHERY, ReadOptions { weights: WeightRange::Scale(10.0), ..plain() }),
        (FISHERY, ReadOptions { transpose: Some(true), ..plain() }),
        (FISHERY, ReadOptions { range: Some("A1:C3".parse().unwrap()), ..plain() }),
        (
            "map,from,to,weight\nx,A,B,0.5\ny,A,B,1\n",
            ReadOptions { sheet: Some("y".into()), ..plain() },
        ),
    ];
    for (text, options) in cases {
        fs::write(&path, text).unwrap();
        let content = Client::of(given(&path, Reading { options, ..Reading::default() })).content();
        assert!(
            content["snapshot"]["text"].is_string() && content["format"].is_null(),
            "{content}"
        );
    }
}

#[test]
fn each_map_of_a_file_has_its_own_drafts() {
    let place = |sheet: &str| {
        let options = ReadOptions { sheet: Some(sheet.into()), ..ReadOptions::default() };
        let file = given(Path::new("people.csv"), Reading { options, ..Reading::default() });
        let host = Client::of(file).send("GET", "host", "", "").1;
        serde_json::from_str::<Value>(&host).unwrap()["place"].take()
    };
    assert!(place("x") == place("x") && place("x") != place("y"));
}

#[test]
fn a_file_that_holds_more_than_its_map_is_known() {
    let folder = tempfile::tempdir().unwrap();
    let told = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        let content = Client::of(given(&folder.path().join(name), Reading::default())).content();
        json!([content["holds_more"], content["format"]["is_edge_list"]])
    };
    assert_eq!(told("plain.csv", FISHERY), json!([false, false]));
    assert_eq!(told("titled.csv", &format!("Workshop of May\n{FISHERY}")), json!([true, false]));
    assert_eq!(
        told("list.csv", "from,to,weight,source text\nA,B,0.5,page 3 of the minutes\n"),
        json!([true, true])
    );
    assert_eq!(
        told("people.csv", "map,from,to,weight\nx,A,B,0.5\ny,A,B,1\n"),
        json!([false, null])
    );
    assert_eq!(told("plain.txt", FISHERY), json!([false, null]));
}

#[test]
fn every_file_of_the_page_is_served() {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("page")).unwrap();
    for name in folder.map(|entry| entry.unwrap().file_name()).filter(|name| name != "types.js") {
        assert!(FILES.iter().any(|(served, _)| name == *served), "{name:?}");
    }
}
