//! The flags that are short for a fuzzy system's settings, in `stream`, `fit` and `evaluate`.

use super::params::Shorthand::{self, Repeated, Same, Switch};

pub fn shorthands() -> Vec<Shorthand> {
    vec![
        Same("max-rules"),
        Same("forgetting"),
        Same("radius"),
        Switch("select-inputs", "selects_inputs", "true"),
        Same("granularity"),
        Same("terms"),
        Repeated("evolve", "steps"),
    ]
}
