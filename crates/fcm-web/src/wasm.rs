//! The editor in a browser's worker.

use wasm_bindgen::prelude::wasm_bindgen;

/// An [`Editor`](crate::Editor) for JavaScript.
#[wasm_bindgen]
#[derive(Default)]
pub struct Engine(crate::Editor);

#[wasm_bindgen]
impl Engine {
    /// Nothing is open yet. A panic, as of a library on a damaged workbook, becomes an exception.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        Self::default()
    }

    /// As [`Editor::answer`](crate::Editor::answer).
    pub fn answer(&mut self, message: &str) -> String {
        self.0.answer(message)
    }
}
