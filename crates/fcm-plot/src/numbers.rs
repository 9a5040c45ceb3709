//! Numbers and counts as people are shown them.

/// A number with so many decimals, and no sign if it rounds to 0. Going through a whole number is
/// several times faster than `{:.4}`, which matters for a million runs.
pub fn fixed(value: f64, decimals: u32, plus: &str) -> String {
    let (unit, width) = (10_u64.pow(decimals), decimals as usize);
    let digits = (value.abs() * unit as f64).round();
    let sign = if digits == 0.0 {
        ""
    } else if value < 0.0 {
        "-"
    } else {
        plus
    };
    if decimals == 0 || digits >= 1e15 {
        return format!("{sign}{:.width$}", value.abs());
    }
    format!("{sign}{}.{:0width$}", digits as u64 / unit, digits as u64 % unit)
}

/// A number with three significant digits, or more before the point.
pub fn significant(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if (1e-4..1e9).contains(&size) => {
            fixed(value, (2.0 - size.log10().floor()).max(0.0) as u32, "")
        }
        _ => format!("{value:.2e}"),
    }
}

/// A count with its noun, such as `1 row` or `3 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
