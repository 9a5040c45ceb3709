//! Numbers and counts as people are shown them.

/// A number with so many decimals, and no sign if it rounds to 0.
pub fn fixed(value: f64, decimals: u32, plus: &str) -> String {
    let (unit, width) = (10_u64.pow(decimals), decimals as usize);
    let digits = (value.abs() * unit as f64).round();
    let sign = if digits == 0.0 || value.is_nan() {
        ""
    } else if value < 0.0 {
        "-"
    } else {
        plus
    };
    match decimals > 0 && digits < 1e15 {
        true => format!("{sign}{}.{:0width$}", digits as u64 / unit, digits as u64 % unit),
        false => format!("{sign}{:.width$}", value.abs()),
    }
}

/// What [`fixed`] gives, followed by spaces, and its length. `None` unless it has a point and at most six digits.
///
/// It works on all digits at once, without a branch or an allocation, which matters for a million runs.
#[inline]
pub fn fixed_in_word(value: f64, decimals: u32, has_plus: bool) -> Option<([u8; 8], usize)> {
    let unit = [1e1, 1e2, 1e3, 1e4, 1e5].get((decimals as usize).checked_sub(1)?)?;
    // `round` is a slow call unless the processor is known.
    let scaled = Some(value.abs() * unit + 0.5_f64.next_down()).filter(|&scaled| scaled < 1e6)?;
    let number = scaled as u32;
    // Each step splits every group of digits in two. The first digit ends in the lowest byte.
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | (twos - 10 * tens) << 8;

    let (point, fraction) = (8 * (7 - decimals), u64::MAX << (8 * (8 - decimals)));
    let spread = (digits & fraction) | (digits & !fraction) >> 8;
    let skipped = (spread | 1 << (point - 8)).trailing_zeros() / 8;
    let text = ((spread | u64::from_le_bytes([b'0'; 8])) - (u64::from(b'0' - b'.') << point))
        >> (8 * skipped);
    let is_negative = value < 0.0;
    let has_sign = (number > 0) & (is_negative | has_plus);
    let sign = u64::from(has_sign) * u64::from(b'+' + (b'-' - b'+') * u8::from(is_negative));
    // Every one of these characters has the space's bit.
    let word = text << (8 * u32::from(has_sign)) | sign | u64::from_le_bytes([b' '; 8]);
    Some((word.to_le_bytes(), (8 - skipped) as usize + usize::from(has_sign)))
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
    use super::{fixed, fixed_in_word};

    #[test]
    fn a_word_holds_the_same_text() {
        for (decimals, unit) in (1..=5).zip([1e1, 1e2, 1e3, 1e4, 1e5]) {
            for digits in (0..2000).chain((2000..1_000_000).step_by(997)).chain([999_999]) {
                for (share, has_plus) in [(1.0, false), (1.0, true), (-1.0, false)] {
                    let value = share * (f64::from(digits) + 0.3) / unit;
                    let (word, length) = fixed_in_word(value, decimals, has_plus).unwrap();
                    let expected = fixed(value, decimals, if has_plus { "+" } else { "" });
                    assert_eq!(
                        (&word[..], length),
                        (format!("{expected:8}").as_bytes(), expected.len())
                    );
                }
            }
        }
        for (value, decimals) in [(100.0, 4), (f64::NAN, 2), (1.0, 0), (0.1, 6)] {
            assert_eq!(fixed_in_word(value, decimals, true), None);
        }
    }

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
