//! Indented JSON that keeps each item of a list on one line, so that a matrix reads as one.

/// Lays out valid JSON. It works on text, so a part that was already JSON is laid out like the rest.
pub(super) fn lay_out(json: &[u8]) -> Vec<u8> {
    let mut page = Page { text: Vec::with_capacity(json.len() + json.len() / 8), open: Vec::new() };
    let (mut at, mut has_just_opened) = (0, false);
    while let Some(&byte) = json.get(at) {
        let token = &json[at..at + token_len(&json[at..])];
        at += token.len();
        match byte {
            _ if byte.is_ascii_whitespace() => continue,
            b']' | b'}' => page.close(!has_just_opened),
            _ if has_just_opened => page.separate(b""),
            _ => {}
        }
        page.text.extend_from_slice(token);
        has_just_opened = matches!(byte, b'[' | b'{');
        match byte {
            b'[' | b'{' => page.open.push(byte),
            b',' => page.separate(b" "),
            b':' => page.text.push(b' '),
            _ => {}
        }
    }
    page.text.push(b'\n');
    page.text
}

struct Page {
    text: Vec<u8>,
    /// The brackets that are not yet closed.
    open: Vec<u8>,
}

impl Page {
    /// Whether the innermost object or array is outside every list's items.
    fn breaks_lines(&self) -> bool {
        !self.open.iter().rev().skip(1).any(|&bracket| bracket == b'[')
    }

    fn new_line(&mut self) {
        self.text.push(b'\n');
        self.text.resize(self.text.len() + 2 * self.open.len(), b' ');
    }

    fn separate(&mut self, within_line: &[u8]) {
        if self.breaks_lines() { self.new_line() } else { self.text.extend(within_line) }
    }

    fn close(&mut self, has_items: bool) {
        let breaks_lines = self.breaks_lines();
        self.open.pop();
        if has_items && breaks_lines {
            self.new_line();
        }
    }
}

/// The length of the string, number, word or mark with which `json` begins.
fn token_len(json: &[u8]) -> usize {
    if json[0] != b'"' {
        let ends = |byte: &u8| matches!(byte, b',' | b':' | b'[' | b']' | b'{' | b'}' | ..=b' ');
        return json.iter().position(ends).unwrap_or(json.len()).max(1);
    }
    let mut end = 1;
    while json[end] != b'"' {
        end += if json[end] == b'\\' { 2 } else { 1 };
    }
    end + 1
}
