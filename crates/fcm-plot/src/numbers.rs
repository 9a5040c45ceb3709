//! Numbers and counts as people are shown them.

/// A number with so many decimals, and no sign if it rounds to 0. Writing the digits of a whole number is
/// many times faster than `{:.4}`, which matters for a million runs.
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
    let (mut reversed, mut length, mut rest) = ([b'.'; 24], 0, digits as u64);
    while rest > 0 || length <= width {
        length += usize::from(length == width);
        reversed[length] = b'0' + (rest % 10) as u8;
        (length, rest) = (length + 1, rest / 10);
    }
    let mut text = String::with_capacity(sign.len() + length);
    text.push_str(sign);
    text.extend(reversed[..length].iter().rev().copied().map(char::from));
    text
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

#[cfg(test)]
mod tests {
    use super::fixed;

    #[test]
    fn fixed_writes_what_the_formatter_does() {
        for decimals in 0..=12 {
            for value in [0.0, 0.000_731, 0.0962, 0.999_999_7, 1.0, 20.307, 987_654.321_09, 3e17] {
                let expected = format!("{value:.0$}", decimals as usize);
                let is_zero = expected.parse() == Ok(0.0);
                if value * 10_f64.powi(decimals as i32) < 1e14 || value > 1e15 {
                    assert_eq!(fixed(value, decimals, ""), expected);
                    let sign = if is_zero { "" } else { "-" };
                    assert_eq!(fixed(-value, decimals, "+"), format!("{sign}{expected}"));
                }
            }
        }
    }
}
