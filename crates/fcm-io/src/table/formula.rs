//! Keeps text in a CSV file from being run as a formula by a spreadsheet.

use std::borrow::Cow;

/// Text for a CSV cell. If a spreadsheet would take it for a formula, it gets a leading apostrophe,
/// which this crate's readers remove again.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// Text that looks guarded already is guarded again, so that it comes back unchanged.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}
