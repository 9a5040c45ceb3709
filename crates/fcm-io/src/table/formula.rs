//! Keeps text in a CSV file from being run as a formula by a spreadsheet.

use std::borrow::Cow;

/// Text for a CSV cell. If a spreadsheet would take it for a formula, it gets a leading apostrophe,
/// which this crate's readers remove again.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if !needs_guard(text) || is_quoted(text) {
        return Cow::Borrowed(text);
    }
    // A final apostrophe is doubled, or the result would pass for a quoted label.
    Cow::Owned(format!("'{text}{}", if text.ends_with('\'') { "'" } else { "" }))
}

pub(super) fn unguarded(text: &str) -> &str {
    match text.strip_prefix('\'').filter(|rest| needs_guard(rest) && !is_quoted(text)) {
        Some(rest) => rest.strip_suffix('\'').unwrap_or(rest),
        None => text,
    }
}

/// A label such as `'-1'`, whose apostrophes are a pair and belong to it.
fn is_quoted(text: &str) -> bool {
    text.starts_with('\'') && text.ends_with('\'') && !text.ends_with("''")
}

/// Text that looks guarded already is guarded again, so that it comes back unchanged.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}
