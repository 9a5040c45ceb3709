//! Shows how spellings of numbers are read in a table that gives no other clue.

use fcm_data::{Decimal, parse_number};

fn main() {
    for text in ["0.5", "0,5", "−5e-1", "50%", "1.234,5", "1,234", "NaN"] {
        match parse_number(text, Decimal::Unknown) {
            Ok(number) => println!("{text:>8} is {number}"),
            Err(problem) => println!("{text:>8} {problem}"),
        }
    }
}
