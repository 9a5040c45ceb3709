//! The page's files, and the examples that it offers.

use serde::Serialize;

use crate::{Bytes, NamedFile};

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../page/", $name)))),*]
    };
}

/// The name and the text of each file that a browser needs beside the engine.
pub const FILES: &[(&str, &str)] = files!(
    "index.html" "shell.css" "canvas.css" "views.css" "arrows.js" "camera.js" "canvas.js"
    "changes.js" "commands.js" "comparison.js" "controls.js" "dialog.js" "document.js" "dom.js"
    "drafts.js" "exporting.js" "format.js" "geometry.js" "gestures.js" "goal.js" "help.js" "host.js"
    "icons.js" "inspector.js" "keys.js" "lane.js" "main.js" "matrix.js" "opening.js" "overlays.js"
    "questions.js" "saving.js" "scenarios.js" "settings.js" "shell.js" "store.js" "structure.js"
    "verdict.js" "welcome.js" "what-if.js" "worker.js"
);

/// The file, the title and a line about each example.
const EXAMPLES: [(&str, &str, &str); 4] = [
    ("lake-study.json", "A lake", "Farming, water quality and tourism, with three scenarios"),
    ("traffic.json", "Town traffic", "Would road charges or cycle lanes clear the air?"),
    ("village.csv", "Twelve people's maps", "Their combined map, and each of theirs"),
    ("boom-bust.csv", "Boom and bust", "A loop of prices and harvests, which can oscillate"),
];

/// A map that the empty page offers.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    title: &'static str,
    about: &'static str,
    file: NamedFile,
}

/// The examples, whose files belong to the command. `read` gives one's content by its name.
///
/// # Errors
/// Those of `read`.
pub fn examples<E>(read: impl Fn(&str) -> Result<Vec<u8>, E>) -> Result<Vec<Example>, E> {
    let example = |(name, title, about): (&str, _, _)| {
        Ok(Example {
            title,
            about,
            file: NamedFile { name: name.into(), bytes: Bytes(read(name)?) },
        })
    };
    EXAMPLES.into_iter().map(example).collect()
}
