//! The protocol and the server, without a browser.

mod edits;
mod files;
mod history;
mod questions;
mod server;

use fcm_io::{Input, MapFile, ReadOptions, read_map};
use fcm_web::{Bytes, Editor};
use serde_json::{Value, json};

/// Nets lower fish, which raise income and, through it, nets.
const FISHERY: &str = ",Nets,Fish,Income\nNets,0,-0.8,0.1\nFish,0,0,0.5\nIncome,0.4,0,0\n";

/// An editor with its last state.
struct Page {
    editor: Editor,
    state: Value,
}

impl Page {
    fn empty() -> Self {
        let mut page = Self { editor: Editor::default(), state: Value::Null };
        page.send(json!({"type": "restore", "snapshot": {}})).unwrap();
        page
    }

    fn of(text: &str) -> Self {
        let mut page = Self::empty();
        page.open(&[("map.csv", text.as_bytes())], json!({})).unwrap();
        page
    }

    /// The answer, or the error.
    fn send(&mut self, message: Value) -> Result<Value, Value> {
        let mut answer: Value =
            serde_json::from_str(&self.editor.answer(&message.to_string())).unwrap();
        let found = answer.get_mut("ok").map(Value::take).ok_or_else(|| answer["error"].take())?;
        if message["type"] != "ask" {
            self.state = found.clone();
        }
        Ok(found)
    }

    fn open(&mut self, files: &[(&str, &[u8])], reading: Value) -> Result<Value, Value> {
        let file =
            |&(name, bytes): &(&str, &[u8])| json!({"name": name, "bytes": Bytes(bytes.into())});
        let files: Vec<_> = files.iter().map(file).collect();
        self.send(json!({"type": "open", "files": files, "reading": reading}))
    }

    #[track_caller]
    fn edit(&mut self, edit: Value) {
        self.send(json!({"type": "edit", "edits": [edit]})).unwrap();
    }

    /// Asserts that some edits change nothing, and a part of the reason.
    #[track_caller]
    fn refuses(&mut self, edits: Value, reason: &str) {
        let before = self.send(json!({"type": "edit", "edits": []})).unwrap();
        let error = self.send(json!({"type": "edit", "edits": edits})).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(reason), "{error}");
        assert_eq!(self.send(json!({"type": "edit", "edits": []})).unwrap(), before);
    }

    /// Adds a scenario with these clamps.
    #[track_caller]
    fn hold(&mut self, levels: &[(&str, f64)]) {
        let index = items(&self.state["map"]["scenarios"]).len();
        self.edit(json!({"op": "add_scenario"}));
        for (id, level) in levels {
            let change = json!({"op": "hold", "id": id, "level": level});
            self.edit(json!({"op": "scenario", "index": index, "change": change}));
        }
    }

    #[track_caller]
    fn ask(&mut self, scenario: Option<usize>, question: Value) -> Value {
        self.send(json!({"type": "ask", "scenario": scenario, "question": question})).unwrap()
    }

    /// The bytes in a format, and what it cannot hold.
    #[track_caller]
    fn written(&mut self, extension: &str) -> (Vec<u8>, Value) {
        let format = json!({"extension": extension, "is_edge_list": false});
        let mut file = self.ask(None, json!({"about": "file", "format": format}));
        (serde_json::from_value::<Bytes>(file["bytes"].take()).unwrap().0, file["losses"].take())
    }

    fn file(&self) -> MapFile {
        read(self.state["text"].as_str().unwrap().as_bytes())
    }

    /// Each as `from to weight`, by id.
    fn edges(&self) -> Vec<String> {
        let edge = |edge: &Value| {
            let weight = edge.get("parts").unwrap_or(&edge["weight"]);
            format!("{} {} {weight}", edge["from"], edge["to"]).replace('"', "")
        };
        items(&self.state["map"]["edges"]).iter().map(edge).collect()
    }
}

fn read(bytes: &[u8]) -> MapFile {
    read_map(Input::from_bytes("map", bytes), &ReadOptions::default()).unwrap().file
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn set_edge(from: &str, to: &str, weight: &str) -> Value {
    json!({"op": "set_edge", "from": from, "to": to, "weight": weight})
}
