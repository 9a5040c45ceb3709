//! Fitting text without a font at hand. Widths err on the wide side of DejaVu Sans.

use unicode_width::UnicodeWidthChar;

pub(crate) fn width(text: &str, size: f64) -> f64 {
    size * text.chars().map(advance).sum::<f64>()
}

/// The text, cut with an ellipsis if it is wider than `room`.
pub(crate) fn fit(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.to_owned();
    }
    let mut used = size;
    let fits = |&character: &char| {
        used += size * advance(character);
        used <= room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Lines no wider than `room`, broken at spaces.
pub(crate) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line, size) + width(word, size) + size * advance(' ') <= room => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(fit(word, size, room)),
        }
    }
    lines
}

/// At most `most` lines of about this `room`. It breaks at spaces and after punctuation, and inside a word
/// only if that is far too long.
pub(crate) fn label_lines(label: &str, size: f64, room: f64, most: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    let label: Vec<_> = label.trim().chars().take(200).collect();
    // A number such as -0.5 stays whole.
    let words = label.chunk_by(|mark, next| {
        !mark.is_whitespace() && (!"._-/:".contains(*mark) || next.is_numeric())
    });
    for piece in words.flat_map(|word| word.chunks(20)).map(String::from_iter) {
        let has_room = |line: &&mut String| {
            line.chars().count() < 3 || width(&format!("{line}{}", piece.trim_end()), size) <= room
        };
        match lines.last_mut().filter(has_room) {
            Some(line) => line.push_str(&piece),
            None => lines.push(piece),
        }
    }
    if lines.len() > most {
        lines[most - 1] = format!("{}…", lines[most - 1].trim_end());
    }
    lines.iter().take(most).map(|line| line.trim().to_owned()).collect()
}

/// The same, with each line cut to the `room`.
pub(crate) fn fitted_lines(label: &str, size: f64, room: f64, most: usize) -> Vec<String> {
    if width(label, size) <= room {
        return vec![label.to_owned()];
    }
    label_lines(label, size, room, most).iter().map(|line| fit(line, size, room)).collect()
}

/// The text on one line, safe inside an XML element.
pub(crate) fn escape(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn advance(character: char) -> f64 {
    match character {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' => 0.33,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' => 0.42,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 1.0,
        '+' | '=' | '<' | '>' | '#' | '&' | '−' => 0.84,
        _ if character.is_uppercase() => 0.78,
        _ if character.is_ascii() => 0.64,
        _ => [0.0, 0.72, 1.05][character.width().unwrap_or(1).min(2)],
    }
}
